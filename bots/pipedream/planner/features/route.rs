//! Features of the good routes: what they still need, and how safe they are.

use super::declare::features;
use super::votes::Votes;
use crate::bots::pipedream::planner::board::{
    CROSS, DESTROY_COST, FLOW_PERIOD, HORIZONTAL, LEFT_UP, Position, TILES, VERTICAL, bit, each,
};
use crate::bots::pipedream::planner::evaluation::{Evaluation, Evaluator, FUTURES, Rating};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::pipedream::planner::routes::{HORIZON, Route};

features! {
    /// Means over the routes, by their shares, unless they say otherwise.
    RouteFeatures {
        /// The score of the pipe as it is laid.
        laid_points,
        /// What the evaluation expects beyond that,
        expected_gain,
        /// and the same up to `SMALL_GAIN`, the range in which it may be better to stop.
        small_gain,
        /// What the finished route scores beyond it.
        route_gain,
        /// Cells that the route uses.
        length,
        /// Empty cells that it does not.
        room,
        /// Crosses still to be placed,
        needed_crosses,
        /// straights,
        needed_straights,
        /// and bends.
        needed_bends,
        /// The greatest need of one tile, beyond those in the queue.
        greatest_need,
        /// Grows as the needs bunch on a few kinds of tile.
        imbalance,
        /// Needed crosses, squared, for each empty cell.
        cross_crowding,
        /// Needed tiles that are in the queue.
        in_view,
        /// Cells that hold a wrong tile,
        blocked,
        /// and 1 if there is none.
        unblocked,
        /// Destroys that only make room for surplus tiles, in an average future,
        overflow,
        /// and their square root.
        overflow_root,
        /// The share of the futures in which the ooze outruns the route.
        late,
        /// The square root of that mean, which is more sensitive to a small risk.
        late_root,
        /// Cells that lack their tile among the ooze's next 3,
        gaps_in_3,
        /// its next 8,
        gaps_in_8,
        /// and its next 14.
        gaps_in_14,
        /// 1 if the route's last cell is empty.
        open_tail,
        /// The entropy of the weight over all routes, in bits,
        entropy,
        /// and over the sample. If that is low, the evaluation is noisy.
        sample_entropy,
        /// The share of the weight that is for a route at all, and not for waiting.
        route_share,
        /// How far a future's points lie from the evaluation, on average.
        spread,
        /// The share of the futures that lie more than each of `SETBACKS` below it,
        setbacks[SETBACKS.len()],
        /// and by how much they lie below the last, on average.
        tail_loss,
        /// What the evaluation loses if each route is worth its mean in every future,
        hindsight,
        /// and if only the best route counts.
        alternatives_bonus,
        /// The standard deviation of the routes' scores.
        route_gain_spread,
        /// The least `late` of any route.
        least_late,
    }
}

features! {
    /// What the routes ask of one kind of tile: means, by their shares.
    DemandFeatures {
        /// How many are still to be placed.
        needed,
        /// That beyond those in the queue,
        unseen,
        /// and its square.
        unseen_squared,
        /// 1 if none is needed,
        unwanted,
        /// if the queue holds more than are,
        surplus,
        /// if it holds enough,
        covered,
        /// and if more of no other tile are `unseen`.
        scarcest,
        /// For each cell in the ooze's way that lacks the tile, about the chance that none is dealt
        /// in time, summed.
        pressure,
    }
}

const SMALL_GAIN: f32 = 8.0;
/// In points. A negative one lies above the evaluation.
const SETBACKS: [f32; 3] = [-8.0, 8.0, 25.0];
/// The base-2 logarithm of 6/7, the chance that a tile dealt is not a given one.
pub const MISS: f32 = -0.222;

/// `DemandFeatures` for all tiles at once, a lane each, so that a route is added in a few
/// instructions.
#[derive(Default)]
struct Demands {
    sums: [[f32; 8]; 7],
    pressure: [f32; 8],
}

impl Demands {
    /// Returns the greatest number of one tile that the route needs beyond the queue.
    #[inline(always)]
    fn add(&mut self, needed: [f32; 8], in_view: [f32; 8], part: f32) -> f32 {
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let mut most = 0.0;
        for tile in 0..TILES {
            most = greater(needed[tile] - in_view[tile], most);
        }
        for tile in 0..8 {
            let short = needed[tile] - in_view[tile];
            let unseen = greater(short, 0.0);
            let given = |holds: bool| if holds { part } else { 0.0 };
            self.sums[0][tile] += part * needed[tile];
            self.sums[1][tile] += part * unseen;
            self.sums[2][tile] += part * unseen * unseen;
            self.sums[3][tile] += given(needed[tile] == 0.0);
            self.sums[4][tile] += given(short < 0.0);
            self.sums[5][tile] += given(short <= 0.0);
            self.sums[6][tile] += given(short == most);
        }
        most
    }

    #[inline(always)]
    fn of(&self, tile: usize) -> DemandFeatures {
        DemandFeatures {
            needed: self.sums[0][tile],
            unseen: self.sums[1][tile],
            unseen_squared: self.sums[2][tile],
            unwanted: self.sums[3][tile],
            surplus: self.sums[4][tile],
            covered: self.sums[5][tile],
            scarcest: self.sums[6][tile],
            pressure: self.pressure[tile],
        }
    }
}

#[inline(always)]
fn lanes(counts: &[u8; TILES]) -> [f32; 8] {
    let mut bytes = [0; 8];
    bytes[..TILES].copy_from_slice(counts);
    bytes.map(f32::from)
}

impl RouteFeatures {
    #[inline(always)]
    pub fn of(
        evaluator: &Evaluator,
        position: &Position,
        in_view: &[u8; TILES],
        evaluation: &Evaluation,
    ) -> (Self, [DemandFeatures; TILES], Votes) {
        let (mut it, mut demands) = (RouteFeatures::default(), Demands::default());
        let mut pressures = [0.0; 64];
        it.least_late = 1.0;
        let in_view = lanes(in_view);
        let misses: [f32; HORIZON] = std::array::from_fn(|step| {
            let actions = position.countdown + FLOW_PERIOD * (step as i32 - position.entries);
            log_probability::exp2(MISS * actions as f32)
        });
        let mut votes = Votes::poll(
            evaluator,
            evaluation,
            position.entries as usize,
            #[inline(always)]
            |route, rating, part| {
                it.greatest_need += part * demands.add(lanes(&rating.needs.counts), in_view, part);
                let gaps = route.gaps(&rating.needs);
                for step in each(gaps).map(|step| step % HORIZON) {
                    let cell = usize::from(route.ahead[step]) % 64;
                    demands.pressure[usize::from(route.layout[cell]) % 8] += part * misses[step];
                    pressures[cell] += part * misses[step];
                }
                it.add_route(position, route, rating, gaps >> position.entries, part);
            },
        );
        votes.set_pressures(&pressures);
        let demands = std::array::from_fn(|tile| demands.of(tile));
        it.add_demands(position, &demands);
        it.add_futures(evaluator, evaluation);

        let waiting = position.score_by_waiting();
        it.laid_points = (waiting + DESTROY_COST * position.destroyed) as f32;
        it.expected_gain = evaluation.points - waiting as f32;
        it.small_gain = it.expected_gain.min(SMALL_GAIN);
        let mean_points = it.route_gain / it.route_share.max(0.001);
        it.route_gain_spread = (it.route_gain_spread - it.route_gain * mean_points)
            .max(0.0)
            .sqrt();
        it.route_gain -= it.route_share * it.laid_points;
        let [all, best] = evaluator.without_hindsight(position, evaluation);
        (it.hindsight, it.alternatives_bonus) = (evaluation.points - all, all - best);
        it.entropy += it.sample_entropy;
        it.late_root = it.late.sqrt();
        (it, demands, votes)
    }

    #[inline(always)]
    fn add_route(
        &mut self,
        position: &Position,
        route: &Route,
        rating: &Rating,
        gaps: u64,
        part: f32,
    ) {
        let count = |cells: u64| part * cells.count_ones() as f32;
        let overflow = f32::from(rating.weighing.overflow) / FUTURES as f32;
        let (route_gain, late) = (
            route.points() as f32,
            rating.late.len() as f32 / FUTURES as f32,
        );
        self.route_gain += part * route_gain;
        self.route_gain_spread += part * route_gain * route_gain;
        self.least_late = if late < self.least_late {
            late
        } else {
            self.least_late
        };
        self.length += count(route.cells);
        self.room += count(position.empty & !route.cells);
        self.blocked += part * f32::from(rating.needs.blocked);
        self.unblocked += part * f32::from(rating.needs.blocked == 0);
        self.overflow += part * overflow;
        self.overflow_root += part * overflow.sqrt();
        self.late += part * late;
        self.gaps_in_3 += count(gaps & 0b111);
        self.gaps_in_8 += count(gaps & 0xff);
        self.gaps_in_14 += count(gaps & 0x3fff);
        self.open_tail += count(position.empty & bit(route.tail.cell));
        self.entropy += part * rating.member.stands_for;
        self.sample_entropy -= part * log_probability::log2(rating.share);
        self.route_share += part;
    }

    #[inline(always)]
    fn add_demands(&mut self, position: &Position, demands: &[DemandFeatures; TILES]) {
        let needed = demands.map(|demand| demand.needed);
        self.needed_crosses = needed[usize::from(CROSS)];
        self.needed_straights = needed[usize::from(VERTICAL)] + needed[usize::from(HORIZONTAL)];
        self.needed_bends = needed[usize::from(LEFT_UP)..].iter().sum();
        for demand in demands {
            self.in_view += demand.needed - demand.unseen;
            self.imbalance += demand.unseen_squared;
        }
        self.imbalance /= 1.0 + needed.iter().sum::<f32>();
        self.cross_crowding =
            self.needed_crosses * self.needed_crosses / (4 + position.empty.count_ones()) as f32;
    }

    #[inline(always)]
    fn add_futures(&mut self, evaluator: &Evaluator, evaluation: &Evaluation) {
        // In whole 64ths of a point, so that the sums need no fixed order.
        let unit = log_probability::DOUBLING * evaluator.sharpness / 64.0;
        let mean = evaluator.log_of(evaluation.points);
        let shortfalls = (evaluation.totals)
            .map(|total| ((mean - log_probability::log(total)) as f32 / unit) as i32);
        let beyond = |points: f32| {
            shortfalls
                .iter()
                .map(move |short| short - (64.0 * points) as i32)
        };
        let in_points = |sum: i32| sum as f32 / (64 * FUTURES) as f32;
        self.spread = in_points(beyond(0.0).map(i32::abs).sum());
        self.tail_loss = in_points(beyond(SETBACKS[2]).map(|short| short.max(0)).sum());
        for (part, points) in self.setbacks.iter_mut().zip(SETBACKS) {
            *part = in_points(beyond(points).map(|short| 64 * i32::from(short > 0)).sum());
        }
    }
}
