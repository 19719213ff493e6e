//! What the routes say that a position is worth.
//!
//! In each future, every route gets the weight `2^(points / temperature)`. The logarithm of their
//! sum is a soft maximum: about the best route's points, plus a bonus for having many good ones.
//! A position's evaluation is the mean of that over the futures.

mod futures;
mod supply;
mod tile_mix;

pub use self::futures::{Arrivals, FEEDS, FUTURES, Futures, proportional};
use self::futures::{FutureSet, Lanes};
use self::supply::sure_points;
pub use self::supply::{Supply, tiles_within};
pub use self::tile_mix::TileMix;
use crate::bots::pipedream::planner::board::Position;
use crate::bots::pipedream::planner::log_probability;
use crate::bots::pipedream::planner::log_probability::{DOUBLING, Log};
use crate::bots::pipedream::planner::routes::{Needs, POOL_CAPACITY, Route, Sampled};
use crate::bots::pipedream::planner::settings::{Schedule, Settings};

/// A route that needs more destroys is as good as lost. With `LEAST_TEMPERATURE`, the cap keeps a
/// `Log` from overflowing.
const MOST_DESTROYS: u8 = 30;
const LEAST_TEMPERATURE: f32 = 0.5;
/// The base-2 logarithm of the greatest weight. It leaves room in an `f32` to sum many weights.
const HEADROOM: f32 = 90.0;

/// A route of the pool that can still be finished from some position.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: u32,
    /// As in `Sampled`, but growing as the search thins the sample.
    pub stands_for: f32,
}

/// What one route needs, and what it is worth, from one position.
pub struct Rating {
    pub member: Member,
    pub needs: Needs,
    /// The weight of the points that are the same in every future.
    pub sure: Log,
    /// The futures in which the ooze outruns it.
    pub late: FutureSet,
    pub weighing: Weighing,
    /// Its part of the position's weight, as a mean over the futures.
    pub share: f32,
}

/// A route's weight in each future, as a weight and the number of destroys to take from it.
pub struct Weighing {
    base: Log,
    destroy: Log,
    destroys: Lanes<u8>,
    /// The destroys that only make room for surplus tiles, summed over the futures.
    pub overflow: u16,
}

impl Weighing {
    #[inline(always)]
    fn weight(&self, future: usize) -> f32 {
        log_probability::weight(self.base - Log::from(self.destroys[future]) * self.destroy)
    }
}

/// The routes of one position. It is reused, so that `ratings` keeps its memory.
pub struct Evaluation {
    pub points: f32,
    pub ratings: Vec<Rating>,
    /// The weight of all routes in each future, and one over that.
    pub totals: Lanes<f32>,
    pub scales: Lanes<f32>,
}

impl Evaluation {
    pub fn new() -> Self {
        Evaluation {
            points: 0.0,
            ratings: Vec::with_capacity(POOL_CAPACITY),
            totals: [0.0; FUTURES],
            scales: [0.0; FUTURES],
        }
    }

    /// Fills in the ratings' shares.
    #[inline(always)]
    pub fn share_out(&mut self) {
        for rating in &mut self.ratings {
            rating.share = share(&rating.weighing, &self.scales);
        }
    }
}

/// A route's mean part of the weight, over the futures.
#[inline(always)]
pub fn share(weighing: &Weighing, scales: &Lanes<f32>) -> f32 {
    // Sixteen running sums fix the order of additions, whatever the width of the vectors.
    let mut sums = [0.0; 16];
    for block in 0..FUTURES / 16 {
        for (lane, sum) in sums.iter_mut().enumerate() {
            let future = block * 16 + lane;
            *sum += weighing.weight(future) * scales[future];
        }
    }
    // Without `black_box`, the compiler narrows the vectors of the loop above to suit the one
    // below.
    let mut sums = std::hint::black_box(sums);
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            sums[lane] += sums[lane + width];
        }
    }
    sums[0] / FUTURES as f32
}

/// Evaluates positions with some number of empty cells, on one pool of routes.
pub struct Evaluator<'a> {
    pool: &'a [Sampled],
    schedule: &'a Schedule,
    pub settings: Settings,
    /// Roughly the points of the heaviest route.
    highest: f32,
    /// One over the temperature: how often a point doubles a route's weight.
    pub sharpness: f32,
    /// Subtracted from every base-2 logarithm, to keep weights in range.
    level: f32,
    /// The settings of the same names, as logarithms. The last two count for each future.
    overflow: Log,
    mean_overflow: i64,
    risk: i64,
    /// The setting of that name, in destroys.
    late: u8,
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub fn new(pool: &'a [Sampled], root: &Position, schedule: &'a Schedule) -> Self {
        let temperature = Settings::at(schedule, root.empty.count_ones()).temperature;
        let mut highest = root.score_by_waiting() as f32;
        for sampled in pool {
            highest = highest.max(sampled.route.points() as f32 + temperature * sampled.stands_for);
        }
        Evaluator::below(highest, pool, root, schedule)
    }

    /// The same for a `position` a few tiles on. With the root's settings, a rollout that fills a
    /// cell and one that destroys would not be measured as the network has learnt.
    #[inline(always)]
    pub fn at(&self, position: &Position) -> Self {
        Evaluator::below(self.highest, self.pool, position, self.schedule)
    }

    #[inline(always)]
    fn below(
        highest: f32,
        pool: &'a [Sampled],
        position: &Position,
        schedule: &'a Schedule,
    ) -> Self {
        let settings = Settings::at(schedule, position.empty.count_ones());
        let sharpness = 1.0 / settings.temperature.max(LEAST_TEMPERATURE);
        let log = |points: f32| (points * sharpness * DOUBLING) as Log;
        let overflow = settings.overflow.clamp(1.0, 4.0);
        Evaluator {
            pool,
            schedule,
            settings,
            highest,
            sharpness,
            level: highest * sharpness - HEADROOM,
            overflow: log(overflow),
            mean_overflow: log(settings.mean_overflow.max(0.0) / FUTURES as f32).into(),
            risk: log(settings.risk.max(0.0) / FUTURES as f32).into(),
            late: ((settings.late / overflow + 0.5) as u8).min(MOST_DESTROYS),
        }
    }

    #[inline(always)]
    pub fn route(&self, member: Member) -> &'a Route {
        &self.pool[member.index as usize].route
    }

    /// The points that a sum of weights stands for.
    #[inline(always)]
    fn points(&self, weight: f32) -> f32 {
        (log_probability::log2(weight) + self.level) / self.sharpness
    }

    /// The logarithm of the weight that stands for `points`.
    #[inline(always)]
    pub fn log_of(&self, points: f32) -> Log {
        log_probability::from_log2(points * self.sharpness - self.level)
    }

    /// The weight of only waiting from `position`, which is always a choice.
    #[inline(always)]
    fn waiting(&self, position: &Position) -> f32 {
        log_probability::weight(self.log_of(position.score_by_waiting() as f32))
    }

    /// Rates the members that can still be finished from `position`, all but their shares.
    #[inline(always)]
    pub fn evaluate(
        &self,
        position: &Position,
        supply: &Supply,
        members: &[Member],
        evaluation: &mut Evaluation,
    ) {
        let mut totals = [self.waiting(position); FUTURES];
        evaluation.ratings.clear();
        for &member in if position.spilled { &[] } else { members } {
            let Some(rating) = self.rate(member, position, supply) else {
                continue;
            };
            for (future, total) in totals.iter_mut().enumerate() {
                *total += rating.weighing.weight(future);
            }
            evaluation.ratings.push(rating);
        }
        let logs: i64 = totals
            .iter()
            .map(|&total| i64::from(log_probability::log(total)))
            .sum();
        evaluation.points = self.points(log_probability::weight((logs / FUTURES as i64) as Log));
        evaluation.totals = totals;
        evaluation.scales = totals.map(|total| 1.0 / total);
    }

    /// The points of `evaluation` if each route were worth its mean in every future: from all the
    /// routes, and from the best alone.
    #[inline(always)]
    pub fn without_hindsight(&self, position: &Position, evaluation: &Evaluation) -> [f32; 2] {
        let mut all = self.waiting(position);
        let mut best = log_probability::log(all);
        for rating in &evaluation.ratings {
            let late = rating.late.len() * u32::from(self.late);
            let destroys = i64::from(late + u32::from(rating.weighing.overflow));
            let cost = destroys * i64::from(self.overflow) / FUTURES as i64;
            let mean = (i64::from(rating.weighing.base) - cost).max(0) as Log;
            all += log_probability::weight(mean);
            best = best.max(mean - (rating.member.stands_for * DOUBLING) as Log);
        }
        [all, log_probability::weight(best)].map(|weight| self.points(weight))
    }

    /// `None` if the ooze has left the member's route, or outruns it in every future.
    #[inline(always)]
    fn rate(&self, member: Member, position: &Position, supply: &Supply) -> Option<Rating> {
        let route = self.route(member);
        let needs = route.needs(position);
        if needs.cells & position.flooded != 0 {
            return None;
        }
        let late = supply.lateness(route, &needs, position)?;
        let points = sure_points(route, &needs, position, supply, &self.settings);
        let sure =
            log_probability::from_log2(points * self.sharpness + member.stands_for - self.level);
        Some(Rating {
            member,
            needs,
            sure,
            late,
            weighing: self.weigh(
                sure,
                &supply.overflow(&needs, position),
                needs.blocked,
                late,
            ),
            share: 0.0,
        })
    }

    /// Subtracts from `sure` each future's own costs, and a share of their mean over all futures.
    #[inline(always)]
    pub fn weigh(&self, sure: Log, overflow: &Lanes<u8>, blocked: u8, late: FutureSet) -> Weighing {
        let mut destroys = late.lanes(self.late);
        let mut all_extra = 0_u16;
        for future in 0..FUTURES {
            // Clearing a blocked cell, which is paid for already, also makes room for a tile.
            let extra = overflow[future].saturating_sub(blocked).min(MOST_DESTROYS);
            destroys[future] = (destroys[future] + extra).min(MOST_DESTROYS);
            all_extra += u16::from(extra);
        }
        let shared = i64::from(all_extra) * self.mean_overflow + i64::from(late.len()) * self.risk;
        Weighing {
            base: (i64::from(sure) - shared).max(0) as Log,
            destroy: self.overflow,
            destroys,
            overflow: all_extra,
        }
    }
}
