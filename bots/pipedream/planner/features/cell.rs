//! Features of one cell: what it holds, and what the routes want there.

use super::board::{CENTRE, CORNERS, RIM};
use super::declare::features;
use super::observation::{KNOWN, Observation};
use super::tile::{CLASH_KEEPS, SPARE_KEEPS, TileFeatures, rank};
use crate::bots::pipedream::planner::board::{
    CROSS, Cells, HORIZONTAL, LEFT_UP, NO_TILE, SOURCE, TILES, UP, VERTICAL, bit, is_open,
    neighbour,
};
use crate::bots::pipedream::planner::log_probability;

features! {
    /// A tile is *wanted* by the share of the routes that lack it on this cell.
    CellFeatures {
        /// 1 if it is empty,
        empty,
        /// or if it holds a cross, a straight or a bend.
        holds[3],
        /// 1 if the ooze has entered it,
        flooded,
        /// if it will as the board stands,
        piped,
        /// and if it is the head of that pipe.
        head,
        /// 1 if it is on the rim,
        rim,
        /// in a corner,
        corner,
        /// or among the eight round the source.
        centre,
        /// Half its empty neighbours,
        empty_beside,
        /// and half the pipes that lead into it.
        fed,
        /// The square roots of the four greatest wants. A root makes a rare choice visible.
        favourites[4],
        /// How much each tile of the queue is wanted,
        wants_queued[KNOWN],
        /// and the logarithm of the weight that would remain if it went here.
        ease_queued[KNOWN],
        /// How much a cross is wanted,
        wants_cross,
        /// the square root of that,
        wants_cross_root,
        /// and how much a straight is.
        wants_straight,
        /// The squares of the wants, summed,
        focus,
        /// and their square roots.
        variety,
        /// The wants, each times how many of the tile the routes need beyond the queue,
        scarcity,
        /// times how near this cell comes to being the tile's home,
        best_cell_share,
        /// and if the queue holds the tile.
        in_view,
        /// Largest where the routes are split on having a pipe on each side.
        side_split,
        /// If it is empty, the votes to leave it out of the route,
        spare,
        /// and their square root.
        spare_root,
        /// If it holds a dry tile, the votes to leave that out,
        left_out,
        /// to replace it,
        to_replace,
        /// and a number that is largest where the routes are split on keeping it.
        split,
        /// If it holds a cross, the votes against passing it twice,
        wasted_cross,
        /// and the same as `split`.
        cross_split,
        /// The votes to end here.
        tail,
        /// From 0 to 1, how soon the ooze comes.
        soonness,
        /// Rises steeply with that, if a tile is wanted,
        danger,
        /// and if it is not in the queue.
        blind_danger,
        /// The square root of its part of the demands' `pressure`.
        pressure,
    }
}

/// What the cells of one position have in common.
pub struct CellContext {
    /// The cells from the ooze to the head.
    piped: Cells,
    pub head: u8,
    pub homes: [TileFeatures; TILES],
}

impl CellContext {
    /// The caller fills in `homes`.
    #[inline(always)]
    pub fn of(observation: &Observation) -> Self {
        let (mut head, mut piped) = (observation.position.ooze, 0);
        while let Some(next) = head.next_on(&observation.position.layout) {
            (piped, head) = (piped | bit(head.cell), next);
        }
        CellContext {
            piped,
            head: head.cell,
            homes: [TileFeatures::default(); TILES],
        }
    }
}

/// The votes on one cell.
pub struct Wants {
    /// How much each tile is wanted, and the square root of that.
    pub tiles: [f32; TILES],
    pub roots: [f32; TILES],
    /// The votes for a pipe on each side.
    pub sides: [f32; 4],
    /// The votes for the tile that it holds.
    kept: f32,
    /// From 0 to 1, how much about the cell is still open.
    pub stake: f32,
}

impl Wants {
    #[inline(always)]
    pub fn of(observation: &Observation, cell: usize) -> Self {
        let (position, votes) = (&observation.position, &observation.votes);
        let held = position.layout[cell % 64];
        let mut it = Wants {
            tiles: [0.0; TILES],
            roots: [0.0; TILES],
            sides: [0.0; 4],
            kept: votes.part(held.into(), cell),
            stake: f32::from(position.empty >> cell & 1 == 1),
        };
        let is_dry = position.dry() >> cell & 1 == 1;
        if held != NO_TILE && (is_dry || held == CROSS) {
            let lost = (observation.route_features.route_share - it.kept).max(0.0);
            it.stake = if is_dry { lost } else { lost.min(it.kept) };
        }
        if it.stake < 0.02 {
            return it;
        }
        for tile in 0..TILES {
            it.tiles[tile] = observation.wanted(tile, cell);
            it.roots[tile] = it.tiles[tile].sqrt();
            for side in (0..4).filter(|&side| is_open(tile, side)) {
                it.sides[side] += votes.part(tile, cell);
            }
        }
        it
    }
}

impl CellFeatures {
    #[inline(always)]
    pub fn of(
        observation: &Observation,
        context: &CellContext,
        cell: usize,
        wants: &Wants,
    ) -> Self {
        let mut it = CellFeatures::on_board(observation, context, cell);
        let (votes, held) = (&observation.votes, observation.position.layout[cell % 64]);
        let mut all_wants = 0.0;
        for (tile, homes) in context.homes.iter().enumerate() {
            let wanted = wants.tiles[tile];
            rank(&mut it.favourites, wants.roots[tile]);
            it.focus += wanted * wanted;
            it.variety += wants.roots[tile] / 2.0;
            it.scarcity += wanted * observation.demands[tile].unseen / 4.0;
            it.best_cell_share += wanted * wanted / (homes.homes[0] + wanted + 0.01) * 2.0;
            it.in_view += if homes.queued > 0.0 { wanted } else { 0.0 };
            all_wants += wanted;
        }
        let (spare, split) = (votes.spare(cell), 4.0 * wants.kept * (1.0 - wants.kept));
        for (place, &tile) in observation.queue.iter().enumerate() {
            let wanted = wants.tiles[usize::from(tile) % TILES];
            it.wants_queued[place] = wanted;
            it.ease_queued[place] =
                log_probability::log2(1.0 + (wanted + SPARE_KEEPS * spare) / CLASH_KEEPS) / 4.0;
        }
        it.wants_cross = wants.tiles[usize::from(CROSS)];
        it.wants_cross_root = wants.roots[usize::from(CROSS)];
        it.wants_straight =
            wants.tiles[usize::from(VERTICAL)] + wants.tiles[usize::from(HORIZONTAL)];
        it.side_split = wants.sides.iter().map(|piped| piped * (1.0 - piped)).sum();
        (it.tail, it.soonness) = (votes.tail(cell), votes.soonness(cell));
        it.pressure = 2.0 * votes.pressure(cell);
        let steep = it.soonness * it.soonness * it.soonness;
        (it.danger, it.blind_danger) = (steep * all_wants, steep * (all_wants - it.in_view));
        if held == CROSS {
            (it.wasted_cross, it.cross_split) = (1.0 - wants.kept, split);
        }
        if held == NO_TILE {
            (it.spare, it.spare_root) = (spare, spare.sqrt());
        } else if it.flooded == 0.0 {
            (it.left_out, it.to_replace, it.split) = (spare, all_wants, split);
        }
        it
    }

    /// The features that need no votes.
    #[inline(always)]
    fn on_board(observation: &Observation, context: &CellContext, cell: usize) -> Self {
        let position = &observation.position;
        let held = position.layout[cell % 64];
        let is_in = |cells: Cells| f32::from(cells >> cell & 1 == 1);
        let mut it = CellFeatures {
            empty: is_in(position.empty),
            holds: [
                held == CROSS,
                matches!(held, VERTICAL | HORIZONTAL),
                (LEFT_UP..NO_TILE).contains(&held),
            ]
            .map(f32::from),
            flooded: is_in(position.flooded),
            piped: is_in(context.piped),
            head: f32::from(cell == usize::from(context.head)),
            rim: is_in(RIM),
            corner: is_in(CORNERS),
            centre: is_in(CENTRE),
            ..CellFeatures::default()
        };
        for side in 0..4 {
            let (other, facing) = (neighbour(cell, side), side ^ 2);
            let is_source = other == usize::from(SOURCE) && facing == usize::from(UP);
            let feeds = is_open(position.layout[other % 64].into(), facing) | is_source;
            it.empty_beside += 0.5 * f32::from(position.empty >> other & 1 == 1);
            it.fed += 0.5 * f32::from(feeds);
        }
        it
    }
}
