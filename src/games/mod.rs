//! The games: rules, built-in generators, wire types and drawing, with no I/O.

#[doc(hidden)]
pub mod generator;
pub mod pentocity;
pub mod pipedream;
#[doc(hidden)]
pub mod scene;
pub(crate) mod wire;

use std::fmt::{Debug, Display};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use generator::{Generator, Suite};

/// Evaluates an expression once for each game, into an array. A game is registered here.
macro_rules! each_game {
    ($G:ident => $body:expr) => {
        $crate::games::each_game!($G => $body;
            pentocity::Pentocity,
            pipedream::PipeDream,
        )
    };
    ($G:ident => $body:expr; $($module:ident::$game:ident,)+) => {
        [$({ type $G = $crate::games::$module::$game; $body }),+]
    };
}
pub(crate) use each_game;

/// The name of every game.
#[doc(hidden)]
pub const GAME_NAMES: &[&str] = &each_game!(G => G::NAME);

/// A single-player game in which the referee deals items and a bot answers with moves.
///
/// A bot uses [`NAME`](Self::NAME), [`View`](Self::View) and [`Move`](Self::Move). The hidden
/// members are the referee's, so the trait is not for implementing outside this crate.
pub trait Game: Clone + Send + 'static {
    /// The game's name on the command line and in the protocol.
    const NAME: &'static str;
    /// The state that a bot is shown on each turn.
    type View: Serialize + DeserializeOwned + JsonSchema;
    /// A well-formed move, which may still be against the rules.
    type Move: Serialize + Clone + Debug + Default + PartialEq + Send;

    /// What a generator deals.
    #[doc(hidden)]
    type Item: Token;
    /// An answer as it is read from the wire.
    #[doc(hidden)]
    type Answer: DeserializeOwned + JsonSchema;
    /// Draws the game for the viewer.
    #[doc(hidden)]
    type Artist: scene::Artist<Self>;

    #[doc(hidden)]
    const TITLE: &'static str;
    /// Names and descriptions. The first is the default.
    #[doc(hidden)]
    const RULE_SETS: &'static [(&'static str, &'static str)];
    /// The first is the default.
    #[doc(hidden)]
    const GENERATORS: &'static [Generator<Self::Item>];
    /// The first is what a tournament plays when it is given no deals.
    #[doc(hidden)]
    const SUITES: &'static [Suite];
    /// No game uses more items than this.
    #[doc(hidden)]
    const LONGEST_DEAL: usize;
    /// The fields of a move, on the wire and in a log. The first is `action`.
    #[doc(hidden)]
    const MOVE_FIELDS: &'static [&'static str];

    /// A game with nothing dealt yet, or `None` for an unknown rule set.
    #[doc(hidden)]
    fn new(rules: &str) -> Option<Self>;
    /// How many items must be dealt before the next turn.
    #[doc(hidden)]
    fn items_wanted(&self) -> usize;
    #[doc(hidden)]
    fn deal(&mut self, item: Self::Item);
    /// The items that the bot can see, oldest first.
    #[doc(hidden)]
    fn dealt(&self) -> &[Self::Item];
    #[doc(hidden)]
    fn view(&self) -> Self::View;
    /// Appends the members of [`view`](Self::view) as serde would, without the braces, but faster.
    #[doc(hidden)]
    fn write_view(&self, out: &mut Vec<u8>);
    /// Splits an answer into its move and its note, or says what it lacks.
    #[doc(hidden)]
    fn read_answer(answer: Self::Answer) -> Result<(Self::Move, Option<String>), String>;
    /// Judges and makes a move. An illegal one changes nothing.
    #[doc(hidden)]
    fn play(&mut self, chosen: &Self::Move) -> Result<(), Refusal>;
    /// Whether two moves do the same, however they are written.
    #[doc(hidden)]
    fn is_same_move(one: &Self::Move, other: &Self::Move) -> bool {
        one == other
    }
    #[doc(hidden)]
    fn score(&self) -> i32;
    #[doc(hidden)]
    fn end_reason(&self) -> Option<&'static str>;

    /// Appends the log's cell for `MOVE_FIELDS[field]`. It needs no quoting.
    #[doc(hidden)]
    fn write_move_field(chosen: &Self::Move, field: usize, out: &mut Vec<u8>);
    /// Reads a move from a log's cells, reusing the buffers of `into`.
    #[doc(hidden)]
    fn read_move_fields<'a>(
        field: impl Fn(usize) -> &'a [u8],
        into: &mut Self::Move,
    ) -> Result<(), String>;

    /// The board as text with ANSI colours.
    #[doc(hidden)]
    fn draw(&self) -> String;
    /// The part of the board where an illegal move was tried.
    #[doc(hidden)]
    fn draw_illegal(&self, _chosen: &Self::Move, _refusal: &Refusal) -> String {
        self.draw()
    }
}

/// Something dealt, and its written form.
#[doc(hidden)]
pub trait Token: Copy + Eq + Debug + Display + Send + Sync + 'static {
    /// Named sets of items, for mixes.
    fn groups() -> Vec<(&'static str, Vec<Self>)>;
    fn token(self) -> &'static str;
    /// The token without its orientation.
    fn family(self) -> &'static str {
        self.token()
    }
    /// Reads a token in any letter case, or says what is wrong with it.
    fn parse(text: &str) -> Result<Self, String>;
}

/// Why a move was not made.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub rule: &'static str,
    pub message: String,
    /// The cells at fault, as `[row, column]`.
    pub cells: Vec<[i64; 2]>,
    /// An illegal move is a fault. Any other refused move only wastes the turn.
    /// Under `--on-illegal reject` the default move is played in its place.
    pub illegal: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds_the_contract<G: Game>() {
        for generator in G::GENERATORS {
            let mut game = G::new(G::RULE_SETS[0].0).unwrap();
            let mut items = (generator.start)(7);
            while game.end_reason().is_none() {
                (0..game.items_wanted()).for_each(|_| game.deal(items()));
                let mut fast = b"{".to_vec();
                game.write_view(&mut fast);
                fast.push(b'}');
                let fast = String::from_utf8(fast).unwrap();
                assert_eq!(fast, serde_json::to_string(&game.view()).unwrap());
                let read: G::View = serde_json::from_str(&fast).unwrap();
                assert_eq!(fast, serde_json::to_string(&read).unwrap());
                game.play(&G::Move::default()).unwrap();
            }
            assert_eq!(game.score(), 0);

            let deal = |seed| generator.take(seed, G::LONGEST_DEAL);
            assert_eq!(deal(1), deal(1));
            assert_eq!(deal(1) != deal(2), generator.seeded, "{}", generator.name);
            for item in deal(u64::MAX) {
                assert_eq!(G::Item::parse(&item.token().to_uppercase()), Ok(item));
            }
        }
        for name in G::SUITES.iter().flat_map(|suite| suite.generators) {
            assert!(G::GENERATORS.iter().any(|known| known.name == *name));
        }
        assert!(G::new("no-such-rules").is_none());
    }

    #[test]
    fn every_game_holds_the_contract() {
        each_game!(G => holds_the_contract::<G>());
    }
}
