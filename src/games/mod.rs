//! The games, with no I/O. [`State`] plays any of them, a move at a time.
//!
//! A game is a type with one trait for each job:
//!
//! | Trait | Job |
//! |---|---|
//! | [`Game`] | The rules |
//! | [`Catalogue`] | Its built-in generators and suites |
//! | `Wire` | Its part of a turn and of an answer |
//! | `Log` | A move's cells in a log |
//! | `Drawing` | Pictures for the terminal and the viewer |
//! | `Facts` | Figures that explain a score |
//!
//! The last four are the referee's, and are not part of the API.

mod catalogue;
#[cfg(feature = "cli")]
pub(crate) mod facts;
mod game;
pub mod generator;
#[cfg(feature = "cli")]
pub(crate) mod log;
pub mod pentocity;
pub mod pipedream;
pub(crate) mod rule_set;
#[cfg(feature = "cli")]
pub(crate) mod scene;
mod state;
#[cfg(all(test, feature = "cli"))]
mod tests;
pub(crate) mod turn;
pub(crate) mod wire;

pub use catalogue::{Catalogue, Suite};
pub use game::{Game, Refusal, Token};
pub use rule_set::{BadRules, Parameter, RuleSet};
pub use state::{PlayError, State};
#[doc(hidden)]
pub use wire::Wire;

/// Evaluates an expression once for each game, into an array. A game is registered here.
#[doc(hidden)]
#[macro_export]
macro_rules! each_game {
    ($G:ident => $body:expr) => {
        $crate::each_game!($G => $body;
            pentocity::Pentocity,
            pipedream::PipeDream,
        )
    };
    ($G:ident => $body:expr; $($module:ident::$game:ident,)+) => {
        [$({
            #[allow(unused_imports)]
            use $crate::games::{Catalogue as _, Game as _, Wire as _};
            type $G = $crate::games::$module::$game;
            $body
        }),+]
    };
}
#[doc(hidden)]
pub use each_game;

/// The name of every game.
pub const GAME_NAMES: &[&str] = &each_game!(G => G::NAME);

/// A game with every trait that the referee needs.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub trait FullGame:
    Game<View: schemars::JsonSchema>
    + Catalogue
    + Wire<Answer: schemars::JsonSchema>
    + log::Log
    + scene::Drawing
    + facts::Facts<Tally: Send>
{
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/adding-a-game.md")]
struct Guide;
