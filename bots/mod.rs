//! The built-in bots. They use only the library's documented API, as any other bot would.
//!
//! ```
//! use tilejudge::bot::Start;
//! use tilejudge::games::{Game, pipedream::PipeDream};
//!
//! let start = Start::new(PipeDream::NAME, "standard", 7);
//! let bot = tilejudge::bots::create::<PipeDream>("planner", &start, Some(1))?;
//! # Ok::<(), tilejudge::bots::Error>(())
//! ```

#![allow(
    clippy::new_without_default,
    clippy::len_without_is_empty,
    clippy::should_implement_trait,
    reason = "these are for public APIs, which the planners' parts are not"
)]

mod names;
#[cfg(test)]
mod tests;

// These are public for the tuners and benchmarks, and may change in any release.
#[doc(hidden)]
pub mod pentocity;
#[doc(hidden)]
pub mod pipedream;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub mod simd;

use std::any::Any;

use tilejudge::bot::{Bot, End, Mark, Start, Turn};
use tilejudge::games::pentocity::Pentocity;
use tilejudge::games::pipedream::PipeDream;
use tilejudge::games::{BadRules, Game, RuleSet};

/// A bot that [`create`] can make, for every game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltIn {
    /// Its name on the command line.
    pub name: &'static str,
    /// A description in one line.
    pub about: &'static str,
    /// Whether it takes an effort, which sets how much it searches.
    pub has_effort: bool,
    /// The only rule sets that it plays, if it cannot follow variants.
    fixed_rules: Option<&'static [&'static str]>,
}

/// The built-in bots, weakest first.
pub const ALL: &[BuiltIn] = &[
    BuiltIn {
        name: "random",
        about: "Any legal move",
        has_effort: false,
        fixed_rules: None,
    },
    BuiltIn {
        name: "greedy",
        about: "The first good move, with no plan",
        has_effort: false,
        fixed_rules: None,
    },
    BuiltIn {
        name: "heuristic",
        about: "A good player in one short file, written to be read",
        has_effort: false,
        fixed_rules: None,
    },
    BuiltIn {
        name: "planner",
        about: "The strong one: searches ahead",
        has_effort: true,
        fixed_rules: Some(&["standard", "columbia-2016"]),
    },
];

/// Why a built-in bot cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No built-in bot has this name.
    #[error("there is no built-in bot `{0}`: choose one of {names}", names = names(|_| true))]
    UnknownBot(String),
    /// The game has no built-in bots.
    #[error("there are no built-in bots for the game `{0}`")]
    UnknownGame(&'static str),
    /// The game has no such rules.
    #[error(transparent)]
    BadRules(#[from] BadRules),
    /// The bot was tuned for other rules.
    #[error(
        "`{bot}` does not know the rules `{rules}`: use the standard rules, or one of the bots {}",
        names(|bot| bot.fixed_rules.is_none())
    )]
    UnknownRules {
        /// The bot's name.
        bot: &'static str,
        /// The rules that it was asked to play.
        rules: String,
    },
    /// An effort was given to a bot that does not search.
    #[error("`{0}` takes no effort: leave it out")]
    NoEffort(&'static str),
}

fn names(keep: fn(&&BuiltIn) -> bool) -> String {
    let names: Vec<_> = ALL.iter().filter(keep).map(|bot| bot.name).collect();
    names.join(", ")
}

impl BuiltIn {
    /// The built-in bot of this name.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = ALL.iter().find(|bot| bot.name == name);
        found.ok_or_else(|| Error::UnknownBot(name.to_owned()))
    }

    /// Refuses `rules`, as `start` would name them, if this bot cannot follow them.
    pub fn check_rules(&self, rules: &str) -> Result<(), Error> {
        match self.fixed_rules {
            Some(known) if !known.contains(&rules) => Err(Error::UnknownRules {
                bot: self.name,
                rules: rules.to_owned(),
            }),
            _ => Ok(()),
        }
    }
}

/// Makes the built-in bot `name` for one game of `G`. With no `effort`, it uses its default.
///
/// A bot may join a game at any turn. `planner` learns from each turn, so it plays best when it is
/// shown them all, in order.
pub fn create<G: Game>(
    name: &str,
    start: &Start,
    effort: Option<u32>,
) -> Result<Box<dyn Bot<G> + Send>, Error> {
    let bot = BuiltIn::named(name)?;
    let mut start = start.clone();
    start.rules = RuleSet::parse::<G>(&start.rules)?.to_string();
    bot.check_rules(&start.rules)?;
    if effort.is_some() && !bot.has_effort {
        return Err(Error::NoEffort(bot.name));
    }
    // The constructor whose type matches `G` is the one for this game.
    let constructors: [&dyn Any; 2] = [
        &(pentocity::create as Constructor<Pentocity>),
        &(pipedream::create as Constructor<PipeDream>),
    ];
    let constructor: &Constructor<G> = (constructors.into_iter())
        .find_map(|constructor| constructor.downcast_ref())
        .ok_or(Error::UnknownGame(G::NAME))?;
    constructor(name, &start, effort)
}

type Constructor<G> = fn(&str, &Start, Option<u32>) -> Result<Box<dyn Bot<G> + Send>, Error>;

impl<G: Game> Bot<G> for Box<dyn Bot<G> + Send> {
    fn play(&mut self, turn: &Turn<G::View>) -> G::Move {
        self.as_mut().play(turn)
    }

    fn note(&mut self) -> Option<String> {
        self.as_mut().note()
    }

    fn metrics(&mut self) -> Vec<(String, f64)> {
        self.as_mut().metrics()
    }

    fn marks(&mut self) -> Vec<Mark> {
        self.as_mut().marks()
    }

    fn end(&mut self, end: &End) {
        self.as_mut().end(end);
    }
}
