//! What a check found, a step at a time.

use std::collections::BTreeMap;
use std::fmt;

use anstyle::{AnsiColor, Style};
use serde::{Serialize, Serializer};

/// The steps, in the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Start,
    Flush,
    LegalMove,
    FieldNames,
    Annotations,
    UnknownField,
    UnknownMessage,
    End,
    SecondRun,
    Reuse,
    Answers,
    SameSeed,
    AfterAnotherGame,
    MalformedMove,
    Quitting,
    Legend,
}

impl Step {
    pub const OF_A_GAME: &[(Self, &str)] = &[
        (Self::Answers, "answers"),
        (Self::SameSeed, "same seed"),
        (Self::AfterAnotherGame, "another game"),
        (Self::MalformedMove, "malformed move"),
        (Self::Quitting, "quitting"),
        (Self::Legend, "legend"),
    ];
    const OF_A_BOT: &[(Self, &str)] = &[
        (Self::Start, "start"),
        (Self::Flush, "flush"),
        (Self::LegalMove, "legal move"),
        (Self::FieldNames, "field names"),
        (Self::Annotations, "metrics, marks"),
        (Self::UnknownField, "unknown field"),
        (Self::UnknownMessage, "unknown message"),
        (Self::End, "end"),
        (Self::SecondRun, "second run"),
        (Self::Reuse, "reuse"),
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warning,
    Failed,
    /// An earlier failure made the step pointless.
    #[default]
    Skipped,
}

/// In colour, and always of one width.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, style) = match self {
            Self::Ok => ("ok", AnsiColor::Green.on_default()),
            Self::Warning => ("warning", AnsiColor::Yellow.on_default()),
            Self::Failed => ("FAILED", AnsiColor::Red.on_default().bold()),
            Self::Skipped => ("skipped", Style::new().dimmed()),
        };
        write!(f, "{style}{word:<7}{style:#}")
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// What happened.
    pub detail: String,
    /// What to do about a failure or a warning.
    pub fix: Option<String>,
    /// Lines that show it: a part of the board, or the bot's or the compiler's last words.
    pub evidence: Vec<String>,
}

impl Finding {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Ok,
            detail: detail.into(),
            ..Self::default()
        }
    }

    pub fn skipped(detail: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Skipped,
            ..Self::ok(detail)
        }
    }

    pub fn failed(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Failed,
            fix: Some(fix.into()),
            ..Self::ok(detail)
        }
    }

    pub fn warning(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Warning,
            ..Self::failed(detail, fix)
        }
    }
}

/// What was found, and the steps to show with their names.
pub struct Findings(BTreeMap<Step, Finding>, &'static [(Step, &'static str)]);

impl Default for Findings {
    fn default() -> Self {
        Self::of(Step::OF_A_BOT)
    }
}

impl Findings {
    pub fn of(steps: &'static [(Step, &str)]) -> Self {
        Self(BTreeMap::new(), steps)
    }

    pub fn set(&mut self, step: Step, finding: Finding) {
        self.0.insert(step, finding);
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        let steps = self.steps();
        steps.filter(|step| step.finding.verdict == verdict).count()
    }

    /// The first failure, or else the first warning, or else how the game went.
    pub fn headline(&self) -> Finding {
        let first = |verdict| self.0.values().find(|finding| finding.verdict == verdict);
        let worst = first(Verdict::Failed).or(first(Verdict::Warning));
        (worst.or(self.0.get(&Step::LegalMove)).cloned()).unwrap_or_default()
    }

    fn steps(&self) -> impl Iterator<Item = Named> {
        self.1.iter().map(|&(step, name)| Named {
            step: name,
            finding: self.0.get(&step).cloned().unwrap_or_default(),
        })
    }
}

#[derive(Serialize)]
struct Named {
    step: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steps())
    }
}

/// A line a step, in colour, with its evidence and its fix below it.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENT: &str = "         ";
        for Named { step, finding } in self.steps() {
            let line = format!("{}  {step:<15}  {}", finding.verdict, finding.detail);
            writeln!(f, "{}", line.trim_end())?;
            for line in &finding.evidence {
                writeln!(f, "{INDENT}| {line}")?;
            }
            if let Some(fix) = &finding.fix {
                writeln!(f, "{INDENT}fix: {fix}")?;
            }
        }
        Ok(())
    }
}
