//! Traits of one cell: what it holds, and what the routes want there.

use super::grid::{CROSS, Cells, MIRRORED, NO_TILE, TILES};
use super::homes::{Homes, rank};
use super::sight::{KNOWN, Sight};
use super::traits::traits;

traits! {
    /// A tile is *wanted* by the part of the routes that lack it on this cell.
    Site {
        /// 1 for the tile that it holds.
        holds[TILES],
        /// The root of how much each tile is wanted, which shows up rare choices.
        wants[TILES],
        /// 1 if it is empty,
        empty,
        /// if the ooze has entered it,
        flooded,
        /// if the ooze will as the board stands,
        piped,
        /// and if it is the head of that pipe.
        head,
        /// How much each tile of the queue is wanted,
        wants_queued[KNOWN],
        /// a cross,
        wants_cross,
        /// and the favourite tile.
        favourite,
        /// The squares of the wants, summed.
        focus,
        /// The wants, each times how many of the tile the routes need beyond the queue,
        scarcity,
        /// times how near this cell comes to being the tile's home,
        homeliness,
        /// and if the queue holds the tile.
        in_view,
        /// If it is empty, the votes to leave it out of the route.
        spare,
        /// If it holds a dry tile, the votes to leave that out,
        junk,
        /// to replace it,
        condemned,
        /// and a number that is largest where the routes are split on keeping it.
        doubt,
        /// If it holds a cross, the votes against passing it twice,
        wasted_cross,
        /// and the same as `doubt`.
        cross_doubt,
        /// The votes to end here.
        tail,
        /// From 0 to 1, how soon the ooze comes.
        soonness,
        /// Rises steeply with that, if a tile is wanted,
        danger,
        /// and if it is not in the queue.
        blind_danger,
    }
}

/// The traits before this one name tiles, and so change in a mirror.
pub const FIRST_SYMMETRIC: usize = 2 * TILES;

impl Site {
    /// `piped` has the cells from the ooze to the `head`.
    #[inline(always)]
    pub fn of(sight: &Sight, homes: &[Homes; TILES], cell: usize, piped: Cells, head: u8) -> Self {
        let (position, votes) = (&sight.position, &sight.votes);
        let held = position.layout[cell];
        let is_in = |cells: Cells| f32::from(cells >> cell & 1 == 1);
        let mut it = Site {
            holds: std::array::from_fn(|tile| f32::from(tile == usize::from(held))),
            empty: is_in(position.empty),
            flooded: is_in(position.flooded),
            piped: is_in(piped),
            head: f32::from(cell == usize::from(head)),
            tail: votes.tail(cell),
            soonness: votes.soonness(cell),
            ..Site::default()
        };
        let kept = votes.part(held.into(), cell);
        if held == CROSS {
            (it.wasted_cross, it.cross_doubt) = (1.0 - kept, 4.0 * kept * (1.0 - kept));
        }
        if position.dry() >> cell & 1 == 0 {
            return it;
        }

        let mut all_wants = 0.0;
        for (tile, homes) in homes.iter().enumerate() {
            let wanted = sight.wanted(tile, cell);
            it.wants[tile] = wanted.sqrt();
            rank(std::array::from_mut(&mut it.favourite), wanted);
            it.focus += wanted * wanted;
            it.scarcity += wanted * sight.demands[tile].unseen / 4.0;
            it.homeliness += wanted * wanted / (homes.homes[0] + wanted + 0.01) * 2.0;
            it.in_view += if homes.queued > 0.0 { wanted } else { 0.0 };
            all_wants += wanted;
        }
        it.wants_queued = sight.queue.map(|tile| sight.wanted(tile.into(), cell));
        it.wants_cross = sight.wanted(CROSS.into(), cell);
        let steep = it.soonness * it.soonness * it.soonness;
        (it.danger, it.blind_danger) = (steep * all_wants, steep * (all_wants - it.in_view));
        if held == NO_TILE {
            it.spare = votes.spare(cell);
        } else {
            (it.junk, it.condemned) = (votes.spare(cell), all_wants);
            it.doubt = 4.0 * kept * (1.0 - kept);
        }
        it
    }

    /// The same traits in the mirror image of the position.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        Site {
            holds: MIRRORED.map(|tile| self.holds[tile]),
            wants: MIRRORED.map(|tile| self.wants[tile]),
            ..self
        }
    }
}
