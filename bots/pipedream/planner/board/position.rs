//! The board and the ooze, in a form that is cheap to copy and play forward.

use tilejudge::games::pipedream;

use super::grid::{Cells, Entry, Layout, NO_TILE, PLAYABLE, TILES, bit};

pub const ENTRY_POINTS: i32 = pipedream::ENTRY_POINTS;
/// What the second pass through a cross earns, its entry included.
pub const CROSSING_POINTS: i32 = ENTRY_POINTS + pipedream::CROSSING_BONUS;
pub const DESTROY_COST: i32 = pipedream::DESTROY_COST;
pub const FLOW_PERIOD: i32 = pipedream::FLOW_PERIOD as i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub layout: Layout,
    /// The cells that hold each tile.
    pub tiles: [Cells; TILES],
    pub empty: Cells,
    pub flooded: Cells,
    /// Where the ooze goes next.
    pub ooze: Entry,
    /// Actions left before it does.
    pub countdown: i32,
    /// Entries that the ooze has made since the search began.
    pub entries: i32,
    /// Tiles destroyed since the search began.
    pub destroyed: i32,
    pub spilled: bool,
}

impl Position {
    pub fn new(layout: Layout, flooded: Cells, ooze: Entry, countdown: i32) -> Self {
        let mut tiles = [0; TILES];
        for (cell, &tile) in layout.iter().enumerate() {
            if tile != NO_TILE {
                tiles[usize::from(tile)] |= 1 << cell;
            }
        }
        Position {
            layout,
            tiles,
            empty: tiles.iter().fold(PLAYABLE, |empty, held| empty & !held),
            flooded,
            ooze,
            countdown,
            entries: 0,
            destroyed: 0,
            spilled: false,
        }
    }

    /// The start of a game.
    pub fn opening() -> Self {
        Position::new([NO_TILE; 64], 0, Entry::FIRST, pipedream::FIRST_FLOW as i32)
    }

    /// The cells where a tile can go, at once or after a destroy.
    pub fn dry(&self) -> Cells {
        PLAYABLE & !self.flooded
    }

    /// Puts `tile` on a dry cell, first destroying what is there.
    pub fn with(mut self, cell: u8, tile: u8) -> Self {
        let old = std::mem::replace(&mut self.layout[usize::from(cell)], NO_TILE);
        if old != NO_TILE {
            self.tiles[usize::from(old)] &= !bit(cell);
            self.destroyed += 1;
            self.tick();
        }
        if !self.spilled {
            self.layout[usize::from(cell)] = tile;
            self.tiles[usize::from(tile)] |= bit(cell);
            self.empty &= !bit(cell);
            self.tick();
        }
        self
    }

    fn tick(&mut self) {
        self.countdown -= 1;
        if self.countdown > 0 {
            return;
        }
        match self.ooze.next_on(&self.layout) {
            Some(next) => {
                self.flooded |= bit(self.ooze.cell);
                self.ooze = next;
                self.entries += 1;
                self.countdown = FLOW_PERIOD;
            }
            None => self.spilled = true,
        }
    }

    /// Where the pipe that is laid ends, and how many actions are left before the ooze gets there.
    pub fn end_of_pipe(&self) -> (Entry, i32) {
        let (mut end, mut actions) = (self.ooze, self.countdown);
        while let Some(next) = end.next_on(&self.layout) {
            (end, actions) = (next, actions + FLOW_PERIOD);
        }
        (end, actions)
    }

    /// The final score if the bot only waits from here, less the destroys made in the search.
    pub fn score_by_waiting(&self) -> i32 {
        let mut score = -DESTROY_COST * self.destroyed;
        let (mut entry, mut wet) = (Entry::FIRST, 0);
        while let Some(next) = entry.next_on(&self.layout) {
            let again = wet & bit(entry.cell) != 0;
            score += if again { CROSSING_POINTS } else { ENTRY_POINTS };
            wet |= bit(entry.cell);
            entry = next;
        }
        score
    }
}
