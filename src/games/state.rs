//! A game in progress, played a move at a time.

use std::sync::Arc;

use super::turn::Turn;
use super::{BadRules, Game, Refusal};

/// A game in progress, under the referee's own rules. No order of calls makes it panic.
///
/// It holds the items that are still to come, and deals them as they are wanted. A clone shares
/// them, so it allocates nothing.
///
/// ```
/// use tilejudge::games::pipedream::{Move, PipeDream, Tile};
/// use tilejudge::games::{Catalogue, State};
///
/// // The referee's side: a whole deal.
/// let deal = PipeDream::generator("uniform").unwrap().items(7);
/// let state = State::<PipeDream>::from_deal("standard", deal)?;
/// let turn = state.turn().unwrap();
///
/// // A bot's side: the turn that it was sent, and a guess at the tiles that it cannot see.
/// let mut trial = State::<PipeDream>::from_turn("standard", &turn)?;
/// trial.imagine(std::iter::repeat(Tile::Cross));
/// assert!(trial.check(&Move::Place { x: 3, y: 3 }).is_err()); // The source is there.
/// trial.play(&Move::Place { x: 0, y: 0 })?;
/// assert_eq!(trial.dealt()[4], Tile::Cross);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct State<G: Game> {
    game: G,
    turns: u32,
    future: Arc<[G::Item]>,
    /// How much of `future` has been dealt.
    drawn: usize,
}

/// Why a move was not played. The state is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    #[error("the game is over")]
    Over,
    #[error("there is no item to play: deal or imagine one first")]
    NeedsItem,
    #[error("{} ({})", .0.message, .0.rule)]
    Refused(Refusal),
}

impl<G: Game> State<G> {
    /// A game with nothing dealt. `rules` is written as `--rules` takes it.
    pub fn new(rules: &str) -> Result<Self, BadRules> {
        Ok(Self {
            game: G::new(rules)?,
            turns: 0,
            future: Arc::default(),
            drawn: 0,
        })
    }

    /// A game on its first turn. The deal may be endless.
    pub fn from_deal(
        rules: &str,
        deal: impl IntoIterator<Item = G::Item>,
    ) -> Result<Self, BadRules> {
        let mut state = Self::new(rules)?;
        state.imagine(deal);
        Ok(state)
    }

    /// The game as a bot was shown it. Only the items in the turn are known.
    pub fn from_turn(rules: &str, turn: &Turn<G::View>) -> Result<Self, BadRules> {
        let mut state = Self::new(rules)?;
        state.game.restore(turn);
        state.turns = turn.turn.saturating_sub(1);
        Ok(state)
    }

    /// Replaces the items that the bot has not seen. They may be endless.
    pub fn imagine(&mut self, items: impl IntoIterator<Item = G::Item>) {
        self.future = items.into_iter().take(self.longest_deal()).collect();
        self.drawn = 0;
        self.deal_from_future();
    }

    /// Deals `item` if the game wants one, and returns whether it did.
    #[inline]
    pub fn deal(&mut self, item: G::Item) -> bool {
        let is_wanted = self.items_wanted() > 0;
        if is_wanted {
            self.game.deal(item);
        }
        is_wanted
    }

    #[inline]
    fn deal_from_future(&mut self) {
        while let Some(&item) = self.future.get(self.drawn)
            && self.deal(item)
        {
            self.drawn += 1;
        }
    }

    /// The points that a move would earn.
    pub fn check(&self, chosen: &G::Move) -> Result<i32, PlayError> {
        play(&mut self.game.clone(), chosen)
    }

    /// Plays a move, and gives the points that it earned.
    ///
    /// Where the referee refuses a move and goes on, it plays the default move instead.
    #[inline]
    pub fn play(&mut self, chosen: &G::Move) -> Result<i32, PlayError> {
        let points = play(&mut self.game, chosen)?;
        self.turns = self.turns.saturating_add(1);
        self.deal_from_future();
        Ok(points)
    }

    /// What a bot would be sent, or `None` if the game is over or items are wanted.
    pub fn turn(&self) -> Option<Turn<G::View>> {
        (!self.is_over() && self.items_wanted() == 0)
            .then(|| Turn::new(self.turns.saturating_add(1), self.score(), self.view()))
    }

    /// The board, at any time. Of its items, only those in [`dealt`](Self::dealt) mean anything.
    pub fn view(&self) -> G::View {
        self.game.view()
    }

    /// The items that the bot can see. The next move uses the first.
    #[inline]
    pub fn dealt(&self) -> &[G::Item] {
        self.game.dealt()
    }

    /// The items that are still to be dealt.
    pub fn unseen(&self) -> &[G::Item] {
        &self.future[self.drawn..]
    }

    /// How many more items the next turn shows. It is 0 until the deal runs out.
    #[inline]
    pub fn items_wanted(&self) -> usize {
        if self.is_over() {
            0
        } else {
            self.game.items_wanted()
        }
    }

    /// No game under these rules uses more items than this.
    pub fn longest_deal(&self) -> usize {
        self.game.longest_deal()
    }

    /// How many moves have been played.
    #[inline]
    pub fn turns(&self) -> u32 {
        self.turns
    }

    /// The points so far.
    #[inline]
    pub fn score(&self) -> i32 {
        self.game.score()
    }

    /// Why the game is over, as the protocol's `end` says it.
    #[inline]
    pub fn end_reason(&self) -> Option<&'static str> {
        self.game.end_reason()
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.end_reason().is_some()
    }

    /// The game's own type, for what only that game has.
    #[inline]
    pub fn game(&self) -> &G {
        &self.game
    }
}

#[inline]
fn play<G: Game>(game: &mut G, chosen: &G::Move) -> Result<i32, PlayError> {
    if game.end_reason().is_some() {
        return Err(PlayError::Over);
    } else if game.dealt().is_empty() {
        return Err(PlayError::NeedsItem);
    }
    let before = game.score();
    game.play(chosen).map_err(PlayError::Refused)?;
    Ok(game.score() - before)
}
