//! Figures that explain a game's score.

use serde_json::Value;

use super::Game;

/// What a game has to say about how it was played.
pub trait Facts: Game {
    /// What is counted along the way, because the last board does not show it.
    type Tally: Default;

    /// Counts a turn, with the game as that turn left it. `made` is `None` for a refused move.
    fn count_turn(
        &self,
        tally: &mut Self::Tally,
        turn: u32,
        item: Self::Item,
        made: Option<&Self::Move>,
    );

    /// Bounds on the score of any game under these rules, however early it ends.
    fn score_range(&self) -> Option<[i32; 2]> {
        None
    }

    /// Named numbers and texts. The names and their order are the same for every game.
    fn facts(&self, tally: &Self::Tally) -> Vec<(&'static str, Value)>;

    /// Parts that add up to the score, each named so that it reads well after "+12 from".
    fn score_parts(&self, tally: &Self::Tally) -> Vec<(&'static str, i32)>;
}
