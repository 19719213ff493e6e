//! How the command line spells the settings and choices that the lower layers define.

use std::fmt;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::entrants::kits::Language;
use crate::protocol::{Clock, OnIllegal};
use crate::records::{FaultScore, KeepLogs, RankBy, Setting};
use crate::statistics::Measure;

/// A message names a setting by its flag.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, name) = Self::ALL
            .iter()
            .find(|(setting, _)| setting == self)
            .ok_or(fmt::Error)?;
        write!(f, "--{}", name.replace(' ', "-"))
    }
}

/// Lets a flag take one of an enum's variants. Any calls after a name are to its `PossibleValue`.
macro_rules! choices {
    ($($choice:ty { $($variant:ident: $name:literal $(.$method:ident($argument:expr))*,)+ })+) => {$(
        impl ValueEnum for $choice {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.$method($argument))*,)+
                })
            }
        }
    )+};
}

choices! {
    Clock { Wall: "wall", Cpu: "cpu", }
    OnIllegal { End: "end", Reject: "reject", }
    KeepLogs { All: "all", Faults: "faults", None: "none", }
    RankBy {
        Points: "points".help("Round-robin points: 1 for each rival beaten on a deal, a half for a tie"),
        Mean: "mean".help("The mean score"),
        Worst: "worst".help("The worst score"),
    }
    FaultScore {
        Keep: "keep".help("A bot that faults keeps the points that it had"),
        Zero: "zero".help("A faulted game scores 0"),
    }
    Measure {
        Wins: "wins".help("Who wins more deals"),
        Mean: "mean".help("Who has the higher mean score, which takes many more deals to prove"),
    }
    Language {
        Python: "python".aliases(["py", "python3"]),
        Java: "java",
        Cpp: "cpp".alias("c++"),
        Javascript: "javascript".aliases(["js", "node"]),
        Rust: "rust".alias("rs"),
    }
}
