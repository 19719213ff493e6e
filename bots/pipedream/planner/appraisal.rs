//! The value of a position.
//!
//! In each future, every route gets the weight `2^(points / temperature)`. The logarithm of their
//! sum is a soft maximum: about the best route's points, plus a bonus for having many good ones.
//! A position's value is the mean of that over the futures.

use super::features::{IMMINENT, Supply, room_points, sure_points};
use super::futures::{FUTURES, Lanes};
use super::odds::{self, Log, OCTAVE};
use super::position::Position;
use super::routes::{Needs, Route, Sampled};
use super::weights::Weights;

/// A route that needs more destroys is as good as lost. With `LEAST_TEMPERATURE`, the cap keeps a
/// `Log` from overflowing.
const MOST_DESTROYS: u8 = 30;
const LEAST_TEMPERATURE: f32 = 0.5;
/// The greatest weight, in octaves, which leaves room to add many up.
const HEADROOM: f32 = 90.0;

/// A route of the pool that is still in the running at some position.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: u32,
    /// As in `Sampled`, but growing as the search thins the sample.
    pub stands_for: f32,
}

#[derive(Clone, Copy)]
pub struct Appraisal {
    pub value: f32,
    /// The weight of all routes in each future.
    pub totals: Lanes<f32>,
}

/// A route as seen from a position.
pub struct Outlook<'a> {
    pub route: &'a Route,
    pub needs: Needs,
    /// The weight of its sure points.
    pub sure: Log,
    pub overflow: Lanes<u8>,
    pub late: Lanes<u8>,
}

/// A route's weight in each future, as a weight and the number of destroys to take from it.
pub struct Weighing {
    base: Log,
    destroy: Log,
    destroys: Lanes<u8>,
}

impl Weighing {
    #[inline(always)]
    pub fn weight(&self, future: usize) -> f32 {
        odds::weight(self.base - Log::from(self.destroys[future]) * self.destroy)
    }
}

/// Values positions on one pool of routes.
pub struct Appraiser<'a> {
    pool: &'a [Sampled],
    pub weights: &'a Weights,
    /// Octaves to a point.
    pub sharpness: f32,
    /// Subtracted from every logarithm, in octaves, to keep weights in range.
    level: f32,
    /// The weights of the same names, as logarithms. The last two count for each future.
    overflow: Log,
    mean_overflow: i64,
    risk: i64,
    /// The weight of that name, in destroys.
    late: u8,
}

impl<'a> Appraiser<'a> {
    #[inline(always)]
    pub fn new(pool: &'a [Sampled], root: &Position, weights: &'a Weights) -> Self {
        let sharpness = 1.0 / weights.temperature.max(LEAST_TEMPERATURE);
        let mut highest = root.score_by_waiting() as f32 * sharpness;
        for sampled in pool {
            highest = highest.max(sampled.route.points() as f32 * sharpness + sampled.stands_for);
        }
        let log = |points: f32| (points * sharpness * OCTAVE) as Log;
        let overflow = weights.overflow.clamp(1.0, 4.0);
        Appraiser {
            pool,
            weights,
            sharpness,
            level: highest - HEADROOM,
            overflow: log(overflow),
            mean_overflow: log(weights.mean_overflow.max(0.0) / FUTURES as f32).into(),
            risk: log(weights.risk.max(0.0) / FUTURES as f32 / f32::from(IMMINENT)).into(),
            late: ((weights.late / overflow + 0.5) as u8).min(MOST_DESTROYS),
        }
    }

    /// Values `position`, and drops the members that can no longer be finished.
    #[inline(always)]
    pub fn appraise(
        &self,
        position: &Position,
        supply: &Supply,
        members: &mut Vec<Member>,
    ) -> Appraisal {
        let waiting = position.score_by_waiting() as f32 * self.sharpness - self.level;
        let mut totals = [odds::exp2(waiting); FUTURES];
        let mut kept = 0;
        for index in 0..members.len() {
            let Some(outlook) = self.outlook(members[index], position, supply) else {
                continue;
            };
            let weighing = self.weigh(
                outlook.sure,
                &outlook.overflow,
                outlook.needs.blocked,
                &outlook.late,
            );
            for (future, total) in totals.iter_mut().enumerate() {
                *total += weighing.weight(future);
            }
            members[kept] = members[index];
            kept += 1;
        }
        members.truncate(kept);
        let logs: i64 = totals
            .iter()
            .map(|&total| i64::from(odds::log(total)))
            .sum();
        let octaves = odds::log2(odds::weight((logs / FUTURES as i64) as Log));
        Appraisal {
            value: (octaves + self.level) / self.sharpness
                + room_points(position.empty, self.weights),
            totals,
        }
    }

    /// `None` if the ooze has left the member's route, or is sure to outrun it.
    #[inline(always)]
    pub fn outlook(
        &self,
        member: Member,
        position: &Position,
        supply: &Supply,
    ) -> Option<Outlook<'a>> {
        let route = &self.pool[member.index as usize].route;
        let needs = route.needs(position);
        if needs.cells & position.flooded != 0 {
            return None;
        }
        let points = sure_points(route, &needs, position, supply, self.weights);
        Some(Outlook {
            route,
            needs,
            sure: odds::log_of_octaves(points * self.sharpness + member.stands_for - self.level),
            late: supply.lateness(route, &needs, position, self.weights)?,
            overflow: supply.overflow(&needs, position),
        })
    }

    /// Takes from `sure` the costs of each future, and in every future a part of their mean.
    #[inline(always)]
    pub fn weigh(
        &self,
        sure: Log,
        overflow: &Lanes<u8>,
        blocked: u8,
        late: &Lanes<u8>,
    ) -> Weighing {
        let mut destroys = [0; FUTURES];
        let (mut all_extra, mut all_late) = (0_u16, 0_u16);
        for future in 0..FUTURES {
            // Clearing a blocked cell, which is paid for already, also makes room for a tile.
            let extra = overflow[future].saturating_sub(blocked).min(MOST_DESTROYS);
            let penalty = if late[future] == 0 { 0 } else { self.late };
            destroys[future] = (extra + penalty).min(MOST_DESTROYS);
            all_extra += u16::from(extra);
            all_late += u16::from(late[future]);
        }
        let shared = i64::from(all_extra) * self.mean_overflow + i64::from(all_late) * self.risk;
        Weighing {
            base: (i64::from(sure) - shared).max(0) as Log,
            destroy: self.overflow,
            destroys,
        }
    }
}
