//! Traits of the routes' votes: whether the tiles to come have cells that the routes agree on.
//!
//! An appraisal lets each future pick its own route, but the bot must place a tile before it knows
//! the future. That costs little where the routes agree, and these traits measure how far they do.

use super::grid::{CROSS, NO_TILE, TILES, bit, each};
use super::odds;
use super::outlook::{by_family, surplus};
use super::position::Position;
use super::traits::traits;
use super::votes::Votes;

traits! {
    /// A tile's *home* is the empty cell with the most votes for it. Votes are parts of 1.
    Homes {
        /// The votes for a cross at its home,
        cross_home,
        /// summed over the straights,
        straight_home,
        /// and over the bends.
        bend_home,
        /// The logarithm of the part of the weight that outlasts a cross on its best cell,
        cross_ease,
        /// summed over the straights,
        straight_ease,
        /// and over the bends.
        bend_ease,
        /// The squares of the votes for a cross, summed over the empty cells;
        cross_focus,
        /// for the straights,
        straight_focus,
        /// and for the bends.
        bend_focus,
        /// `cross_home` for the crosses in the queue, against an average queue;
        queued_cross_home,
        /// and the same for the other tiles in it.
        queued_home,
        /// Likewise for ease,
        queued_cross_ease,
        /// for the other tiles' ease,
        queued_ease,
        /// and for their focus.
        queued_focus,
        /// The ease of the second best cell, for each tile that the queue holds twice.
        repeat_ease,
        /// The most votes for any one tile at the head of the pipe, if that is dry,
        head_focus,
        /// and all the votes there for tiles in the queue.
        head_in_view,
        /// Votes to leave a cell out of the route, summed over the empty cells;
        spare,
        /// their squares;
        spare_focus,
        /// and the most on any one, which is the place for a useless tile.
        spare_home,
        /// The votes for each empty cell's favourite tile, summed.
        agreement,
        /// The roots of all votes on empty cells, summed. It grows with the choices left open.
        variety,
        /// Votes to leave out a tile that is laid, summed over the dry ones.
        junk,
        /// Largest where the routes are split on keeping a laid tile.
        doubt,
        /// The squares of the votes to replace a laid tile.
        condemned,
        /// Votes against passing a laid cross twice.
        wasted_crosses,
        /// As `doubt`, for the crosses alone.
        cross_doubt,
        /// The most votes to replace any one tile with a cross,
        cross_replacement,
        /// and the same summed over the other tiles.
        replacement,
    }
}

/// What is left of a route's weight when a tile is wasted on a cell that it does not use,
const SPARE_KEEPS: f32 = 0.4;
/// and on one that it does.
const CLASH_KEEPS: f32 = 0.06;

impl Homes {
    #[inline(always)]
    pub fn of(position: &Position, in_view: &[u8; TILES], votes: &Votes) -> Self {
        let mut it = Homes::default();
        it.add_empty_cells(position, in_view, votes);
        it.add_laid_tiles(position, votes);
        let (head, _) = position.end_of_pipe();
        if position.dry() & bit(head.cell) != 0 {
            for (tile, &queued) in in_view.iter().enumerate() {
                let part = votes.part(tile, head.cell.into());
                it.head_focus = it.head_focus.max(part);
                it.head_in_view += part * f32::from(queued > 0);
            }
        }
        it
    }

    #[inline(always)]
    fn add_empty_cells(&mut self, position: &Position, in_view: &[u8; TILES], votes: &Votes) {
        let [mut home, mut kept, mut runner_up, mut focus] = [[0.0_f32; TILES]; 4];
        for cell in each(position.empty) {
            let spare = votes.part(NO_TILE.into(), cell);
            self.spare += spare;
            self.spare_focus += spare * spare;
            self.spare_home = self.spare_home.max(spare);
            let mut favourite = 0.0_f32;
            for tile in 0..TILES {
                let part = votes.part(tile, cell);
                let keeps = part + SPARE_KEEPS * spare;
                home[tile] = home[tile].max(part);
                runner_up[tile] = runner_up[tile].max(keeps.min(kept[tile]));
                kept[tile] = kept[tile].max(keeps);
                focus[tile] += part * part;
                favourite = favourite.max(part);
                self.variety += part.sqrt();
            }
            self.agreement += favourite;
        }
        let ease_of = |kept: f32| odds::log2(kept + CLASH_KEEPS);
        let ease = kept.map(ease_of);
        [self.cross_home, self.straight_home, self.bend_home] = by_family(home);
        [self.cross_ease, self.straight_ease, self.bend_ease] = by_family(ease);
        [self.cross_focus, self.straight_focus, self.bend_focus] = by_family(focus);

        let (surplus, cross) = (surplus(in_view), usize::from(CROSS));
        self.queued_cross_home = surplus[cross] * home[cross];
        self.queued_cross_ease = surplus[cross] * ease[cross];
        for tile in cross + 1..TILES {
            self.queued_home += surplus[tile] * home[tile];
            self.queued_ease += surplus[tile] * ease[tile];
            self.queued_focus += surplus[tile] * focus[tile];
        }
        for tile in (0..TILES).filter(|&tile| in_view[tile] > 1) {
            self.repeat_ease += ease_of(runner_up[tile]);
        }
    }

    #[inline(always)]
    fn add_laid_tiles(&mut self, position: &Position, votes: &Votes) {
        let mut replacements = [0.0_f32; TILES];
        for cell in each(position.dry() & !position.empty) {
            let held = position.layout[cell];
            let keep = votes.part(held.into(), cell);
            self.junk += votes.part(NO_TILE.into(), cell);
            self.doubt += keep * (1.0 - keep);
            if held == CROSS {
                self.wasted_crosses += 1.0 - keep;
                self.cross_doubt += keep * (1.0 - keep);
                continue;
            }
            let mut against = 0.0;
            for (tile, most) in replacements.iter_mut().enumerate() {
                let part = votes.part(tile, cell) * f32::from(tile != usize::from(held));
                *most = most.max(part);
                against += part;
            }
            self.condemned += against * against;
        }
        let [cross, straights, bends] = by_family(replacements);
        (self.cross_replacement, self.replacement) = (cross, straights + bends);
    }
}
