//! Pipe Dream: lay pipe ahead of the ooze on a 7 x 7 grid.

#[cfg(feature = "cli")]
mod drawing;
#[cfg(feature = "cli")]
mod facts;
mod generators;
#[cfg(feature = "cli")]
mod log;
#[cfg(feature = "cli")]
mod scene;
#[cfg(test)]
mod tests;
mod tile;
mod variant;
mod wire;

pub use tile::{Side, Tile};
pub use variant::Variant;
pub use wire::{Move, Ooze, View};

use super::turn::Turn;
use super::{BadRules, Game, Parameter, Refusal};

/// The grid is this many cells each way.
pub const SIDE: usize = 7;
/// The `(x, y)` of the source, which points up.
pub const SOURCE: (i32, i32) = (3, 3);
/// How many tiles a bot can see.
pub const QUEUE_LENGTH: usize = 5;
/// The time at which the ooze enters its first cell.
pub const FIRST_FLOW: u32 = 9;
/// The time between entries after that.
pub const FLOW_PERIOD: u32 = 3;
/// What each entry of the ooze scores.
pub const ENTRY_POINTS: i32 = 2;
/// What the second pass through a cross scores on top of that.
pub const CROSSING_BONUS: i32 = 5;
/// What destroying a tile costs.
pub const DESTROY_COST: i32 = 3;

/// A value for each cell, indexed `[y][x]`.
pub type Grid<T> = [[T; SIDE]; SIDE];

/// The indices of `(x, y)` in a [`Grid`], as `(x, y)`, or `None` if it is off the grid.
#[inline]
pub fn on_grid(x: i32, y: i32) -> Option<(usize, usize)> {
    let index = |value| usize::try_from(value).ok().filter(|&index| index < SIDE);
    index(x).zip(index(y))
}

/// The game of Pipe Dream.
#[derive(Clone)]
pub struct PipeDream {
    variant: Variant,
    view: View,
    /// How much of the queue has been dealt.
    queued: usize,
    score: i32,
    end_reason: Option<&'static str>,
}

impl PipeDream {
    /// The rules in force.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// What [`Game::view`] gives, without the copy.
    pub fn as_view(&self) -> &View {
        &self.view
    }

    /// Does the action, or says which rule stops it and why.
    #[inline]
    fn act(&mut self, chosen: Move) -> Result<(), Refusal> {
        let (Move::Place { x, y } | Move::Destroy { x, y }) = chosen else {
            return Ok(());
        };
        let refuse = |rule, problem| {
            Err(Refusal {
                rule,
                message: format!("({x}, {y}) {problem}"),
                cells: vec![[y.into(), x.into()]],
                illegal: false,
            })
        };
        let Some((col, row)) = on_grid(x, y) else {
            return refuse("out_of_bounds", "is off the grid");
        };
        let is_source = (x, y) == SOURCE;
        let cell = &mut self.view.board[row][col];
        if let Move::Place { .. } = chosen {
            if is_source || cell.is_some() {
                return refuse("occupied", "is not empty");
            }
            *cell = Some(self.view.queue[0]);
            self.view.queue.copy_within(1.., 0);
            self.queued = self.queued.saturating_sub(1);
        } else if is_source {
            return refuse("source", "is the source and cannot be destroyed");
        } else if cell.is_none() {
            return refuse("empty", "has no tile to destroy");
        } else if self.view.flooded[row][col] > 0 {
            return refuse("flooded", "has ooze in it and cannot be destroyed");
        } else {
            *cell = None;
            self.score = self.score.saturating_sub(self.variant.destroy_cost);
        }
        Ok(())
    }

    /// Moves the ooze into its next cell, or says why it cannot enter.
    #[inline]
    fn flow(&mut self) -> Result<(), &'static str> {
        let Ooze { x, y, from, .. } = self.view.ooze;
        let (col, row) = on_grid(x, y).ok_or("off_grid")?;
        let closed = if (x, y) == SOURCE {
            "wrong_pipe"
        } else {
            "no_pipe"
        };
        let tile = self.view.board[row][col].ok_or(closed)?;
        let exit = tile.exit(from).ok_or("wrong_pipe")?;
        let passes = &mut self.view.flooded[row][col];
        *passes = passes.saturating_add(1);
        let points =
            self.variant.entry_points + self.variant.crossing_bonus * i32::from(*passes == 2);
        self.score = self.score.saturating_add(points);
        let (x, y) = exit.of(x, y);
        self.view.ooze = Ooze {
            x,
            y,
            from: exit.opposite(),
            actions_left: self.variant.flow_period,
        };
        Ok(())
    }

    /// How many cells the ooze has entered at least `times` times.
    fn cells_entered(&self, times: u8) -> i32 {
        let passes = self.view.flooded.as_flattened().iter();
        passes.filter(|&&passes| passes >= times).count() as i32
    }
}

#[cfg(feature = "cli")]
impl super::FullGame for PipeDream {}

impl Game for PipeDream {
    const NAME: &'static str = "pipedream";
    const RULE_SETS: &'static [(&'static str, &'static str)] =
        &[("standard", "the published rules")];
    const PARAMETERS: &'static [Parameter] = variant::PARAMETERS;

    type View = View;
    type Move = Move;
    type Item = Tile;

    fn new(rules: &str) -> Result<Self, BadRules> {
        let variant = Variant::parse(rules)?;
        let (x, y) = Side::Up.of(SOURCE.0, SOURCE.1);
        let view = View {
            time: 0,
            queue: [Tile::Cross; QUEUE_LENGTH],
            board: Grid::default(),
            flooded: Grid::default(),
            ooze: Ooze {
                x,
                y,
                from: Side::Down,
                actions_left: variant.first_flow,
            },
        };
        Ok(Self {
            variant,
            view,
            queued: 0,
            score: 0,
            end_reason: None,
        })
    }

    fn restore(&mut self, turn: &Turn<View>) {
        (self.view, self.score) = (turn.view.clone(), turn.score);
        (self.queued, self.end_reason) = (QUEUE_LENGTH, None);
    }

    fn longest_deal(&self) -> usize {
        // The ooze enters each cell twice at most, and every action until then may use a tile.
        self.variant.first_flow as usize
            + self.variant.flow_period as usize * 2 * (SIDE * SIDE - 1)
            + QUEUE_LENGTH
    }

    #[inline]
    fn items_wanted(&self) -> usize {
        QUEUE_LENGTH - self.queued
    }

    #[inline]
    fn deal(&mut self, item: Tile) {
        if let Some(slot) = self.view.queue.get_mut(self.queued) {
            *slot = item;
            self.queued += 1;
        }
    }

    #[inline]
    fn dealt(&self) -> &[Tile] {
        &self.view.queue[..self.queued]
    }

    fn view(&self) -> View {
        self.view.clone()
    }

    #[inline]
    fn play(&mut self, chosen: &Move) -> Result<(), Refusal> {
        self.act(*chosen)?;
        self.view.time = self.view.time.saturating_add(1);
        self.view.ooze.actions_left = self.view.ooze.actions_left.saturating_sub(1);
        if self.view.ooze.actions_left == 0
            && let Err(reason) = self.flow()
        {
            let is_full = self.cells_entered(1) as usize == SIDE * SIDE - 1;
            self.end_reason = Some(if is_full { "grid_full" } else { reason });
        }
        Ok(())
    }

    #[inline]
    fn score(&self) -> i32 {
        self.score
    }

    #[inline]
    fn end_reason(&self) -> Option<&'static str> {
        self.end_reason
    }
}
