//! The rules of a game, as a trait.

use std::fmt::{Debug, Display};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::turn::Turn;
use super::{BadRules, Parameter};

/// A single-player game in which the referee deals items and a bot answers with moves.
///
/// A bot needs only the name and the types. To play a game, use [`State`](super::State), which
/// calls these methods in the right order. The trait may gain members in any release, so it is
/// not for implementing outside this crate.
pub trait Game: Clone + Send + Sync + 'static {
    /// The game's name on the command line and in the protocol.
    const NAME: &'static str;
    /// The names and descriptions of its rule sets. The first is the default.
    const RULE_SETS: &'static [(&'static str, &'static str)];
    /// What a variant of a rule set may change.
    const PARAMETERS: &'static [Parameter];

    /// The state that a bot is shown on each turn.
    type View: Serialize + DeserializeOwned;
    /// A well-formed move, which may still be against the rules. The default is always legal.
    type Move: Serialize + Clone + Debug + Default + PartialEq + Send;
    /// What a generator deals.
    type Item: Token;

    /// A game with nothing dealt yet.
    fn new(rules: &str) -> Result<Self, BadRules>;
    /// Puts the game where a turn shows it.
    fn restore(&mut self, turn: &Turn<Self::View>);
    /// No game under these rules uses more items than this.
    fn longest_deal(&self) -> usize;
    /// How many items must be dealt before the next turn.
    fn items_wanted(&self) -> usize;
    /// Deals the next item. Called only while `items_wanted` is above 0.
    fn deal(&mut self, item: Self::Item);
    /// The items that the bot can see, oldest first.
    fn dealt(&self) -> &[Self::Item];
    /// What the bot is shown, once no item is wanted.
    fn view(&self) -> Self::View;
    /// Judges and makes a move with the oldest item. A refused move changes nothing.
    fn play(&mut self, chosen: &Self::Move) -> Result<(), Refusal>;
    /// Whether two moves do the same, however they are written.
    fn is_same_move(one: &Self::Move, other: &Self::Move) -> bool {
        one == other
    }
    /// The points so far.
    fn score(&self) -> i32;
    /// Why the game is over, if it is.
    fn end_reason(&self) -> Option<&'static str>;
}

/// An item that a generator deals, and how it is written.
pub trait Token: Copy + Eq + Debug + Display + Send + Sync + 'static {
    /// Named sets of items, for mixes.
    fn groups() -> Vec<(&'static str, Vec<Self>)>;
    /// How lists and logs write it.
    fn token(self) -> &'static str;
    /// The token without its orientation.
    fn family(self) -> &'static str {
        self.token()
    }
    /// Reads a token in any letter case, or says what is wrong with it.
    fn parse(text: &str) -> Result<Self, String>;
}

/// Why a move was not made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The broken rule's name in the protocol and in logs.
    pub rule: &'static str,
    /// What was wrong, in a line.
    pub message: String,
    /// The cells at fault, as `[row, column]`.
    pub cells: Vec<[i64; 2]>,
    /// Whether the referee counts it as a fault. If not, it plays the default move instead.
    pub illegal: bool,
}
