//! The value of a position, and a first guess at the value of each move from it.
//!
//! In each future, every route gets the weight `2^(points / temperature)`. The logarithm of their
//! sum is a soft maximum: about the best route's points, plus a bonus for having many good ones.
//! A position's value is the mean of that over the futures.

use super::features::{Supply, sure_points};
use super::futures::{FEEDS, FUTURES, Lanes};
use super::grid::{CELLS, CROSS, Cells, bit, each};
use super::odds::{self, Log, OCTAVE};
use super::position::{DESTROY_COST, ENTRY_POINTS, Position};
use super::routes::{Needs, Route, Sampled};
use super::weights::Weights;

/// A route of the pool that is still in the running at some position.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: u32,
    /// As in `Sampled`, but growing as the search thins the sample.
    pub stands_for: f32,
}

/// A member, with its part of the position's weight (all parts add up to 1) after each kind of move.
#[derive(Clone, Copy)]
pub struct Prospect {
    pub member: Member,
    /// Its part now, and once the tile is on `urgent`.
    pub share: f32,
    /// The first cell on the ooze's way that the tile would serve.
    urgent: Cells,
    /// Other cells that need this very tile.
    exact: (Cells, f32),
    /// Cells that need a straight, if the tile is a cross.
    straight: (Cells, f32),
    /// Empty cells off the route.
    free: (Cells, f32),
    tail: (Cells, f32),
    /// Cells where the tile costs a destroy, now or later.
    costly: (Cells, f32),
}

impl Prospect {
    #[inline(always)]
    fn outcomes(&self) -> [(Cells, f32); 6] {
        [
            (self.urgent, self.share),
            self.exact,
            self.straight,
            self.free,
            self.tail,
            self.costly,
        ]
    }

    /// The route's part of the weight once the tile is on `cell`.
    #[inline(always)]
    pub fn share_after(&self, cell: u8) -> f32 {
        let mut total = 0;
        for (cells, share) in self.outcomes() {
            total |= share.to_bits() * (cells >> cell & 1) as u32;
        }
        f32::from_bits(total)
    }
}

/// What stays the same through one search.
pub struct Appraiser<'a> {
    pub pool: &'a [Sampled],
    pub weights: &'a Weights,
    /// Subtracted from every logarithm, in octaves, to keep weights in range.
    level: f32,
    /// Octaves to a point.
    sharpness: f32,
    destroy: Log,
    full_destroy: Log,
    mean_destroy: Log,
    risk: Log,
    late_cost: u8,
}

/// A position's value, and the total weight in each future behind it.
#[derive(Clone, Copy)]
pub struct Appraisal {
    pub value: f32,
    totals: Lanes<f32>,
}

impl<'a> Appraiser<'a> {
    #[inline(always)]
    pub fn new(pool: &'a [Sampled], root: &Position, weights: &'a Weights) -> Self {
        // Below this temperature, `MOST_DESTROYS` would overflow a `Log`.
        let sharpness = 1.0 / weights.temperature.max(0.5);
        let mut highest = root.score_by_waiting() as f32 * sharpness;
        for sampled in pool {
            highest = highest.max(sampled.route.points() as f32 * sharpness + sampled.stands_for);
        }
        Appraiser {
            pool,
            weights,
            level: highest - 90.0,
            sharpness,
            destroy: (weights.overflow * sharpness * OCTAVE) as Log,
            full_destroy: (DESTROY_COST as f32 * sharpness * OCTAVE) as Log,
            mean_destroy: (weights.mean_overflow * sharpness * OCTAVE / FUTURES as f32) as Log,
            risk: (weights.risk * sharpness * OCTAVE / FUTURES as f32) as Log,
            late_cost: (weights.late / weights.overflow + 0.5) as u8,
        }
    }

    pub fn room(&self, position: &Position, cell: u8) -> f32 {
        super::features::room_points(position.empty & !bit(cell), self.weights)
            - super::features::room_points(position.empty, self.weights)
    }

    /// The points that a factor in weight is worth.
    pub fn points(&self, factor: f32) -> f32 {
        odds::log2(factor) / self.sharpness
    }

    /// The member's route, its needs and its weight before destroys, unless the ooze has left it.
    #[inline(always)]
    fn look_up(
        &self,
        member: Member,
        position: &Position,
        supply: &Supply,
    ) -> Option<(&Route, Needs, Log)> {
        let route = &self.pool[member.index as usize].route;
        let needs = route.needs(position);
        if needs.cells & position.flooded != 0 {
            return None;
        }
        let points = sure_points(route, &needs, position, supply, self.weights);
        let octaves = points * self.sharpness + member.stands_for - self.level;
        Some((route, needs, odds::log_of_octaves(octaves)))
    }

    /// Splits a route's costs into those that it bears in every future and those of each future.
    #[inline(always)]
    fn costs(
        &self,
        sure: Log,
        overflow: &Lanes<u8>,
        blocked: u8,
        late: &Lanes<u8>,
    ) -> (Log, Lanes<u8>) {
        let mut each = [0; FUTURES];
        let (mut all, mut lates) = (0_u16, 0_u8);
        for future in 0..FUTURES {
            let destroys = overflow[future].max(blocked).min(40);
            let is_late = late[future].min(1);
            all += u16::from(destroys - blocked);
            lates += is_late;
            each[future] =
                (destroys - blocked + if is_late == 0 { 0 } else { self.late_cost }).min(40);
        }
        let shared = i64::from(all) * i64::from(self.mean_destroy)
            + i64::from(lates) * i64::from(self.risk)
            + i64::from(blocked) * i64::from(self.full_destroy);
        ((i64::from(sure) - shared).max(0) as Log, each)
    }

    #[inline(always)]
    fn weight(&self, sure: Log, destroys: u8) -> f32 {
        odds::weight(sure - Log::from(destroys) * self.destroy)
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
            let member = members[index];
            let Some((route, needs, sure)) = self.look_up(member, position, supply) else {
                continue;
            };
            let Some(late) = supply.lateness(route, &needs, position) else {
                continue;
            };
            let overflow = supply.overflow(&needs, position);
            let (sure, destroys) = self.costs(sure, &overflow, needs.blocked, &late);
            for future in 0..FUTURES {
                totals[future] += self.weight(sure, destroys[future]);
            }
            members[kept] = member;
            kept += 1;
        }
        members.truncate(kept);
        let logs: i64 = totals
            .iter()
            .map(|&total| i64::from(odds::log(total)))
            .sum();
        let octaves = odds::log2(odds::weight((logs / FUTURES as i64) as Log));
        let annealed = odds::log2(totals.iter().sum::<f32>() / FUTURES as f32);
        let octaves = octaves + self.weights.hope * (annealed - octaves);
        Appraisal {
            value: (octaves + self.level) / self.sharpness
                + super::features::room_points(position.empty, self.weights),
            totals,
        }
    }

    /// Fills `prospects` for placing `tile`, and returns the weight that is left after placing it
    /// on each cell, as a part of the present weight.
    #[inline(always)]
    pub fn survey(
        &self,
        position: &Position,
        supply: &Supply,
        tile: u8,
        (members, appraisal): (&[Member], &Appraisal),
        prospects: &mut Vec<Prospect>,
    ) -> [f32; CELLS] {
        let scales = appraisal.totals.map(|total| 1.0 / FUTURES as f32 / total);
        let wasted = supply.wasting(FEEDS[usize::from(tile)]);
        let cross_wasted = supply.wasting(1);
        let gain = |points: f32| odds::exp2(points * self.sharpness);
        let weights = self.weights;
        let seen = if tile == CROSS {
            weights.cross_in_view
        } else {
            weights.in_view
        };
        let unseen = gain(-seen);
        let placed = gain(
            weights.unplaced - seen
                + if tile < 3 {
                    weights.unplaced_straight
                } else {
                    0.0
                },
        );
        let placed_cross = gain(if tile == CROSS {
            weights.unplaced_cross - weights.unplaced_straight
        } else {
            0.0
        });
        let tail_gains = [-weights.open_tail, ENTRY_POINTS as f32 - weights.open_tail].map(gain);

        let mut left = [0.0; CELLS];
        prospects.clear();
        for &member in members {
            let Some((route, needs, sure)) = self.look_up(member, position, supply) else {
                continue;
            };
            let Some(late) = supply.lateness(route, &needs, position) else {
                continue;
            };
            let overflow = supply.overflow(&needs, position);
            let share = self.share(sure, (&overflow, needs.blocked, &late), &scales);
            if share < NEGLIGIBLE {
                continue;
            }

            let served = route.served_by(tile) & needs.cells;
            let exact = route.tiles[usize::from(tile)] & needs.cells;
            let urgent = (route.ahead[position.entries..].iter())
                .map(|&(cell, _)| bit(cell) & served)
                .find(|&cell| cell != 0)
                .unwrap_or(0);
            let as_straight = if served == exact {
                0.0
            } else {
                let overflow = cross_wasted.overflow(&needs, position);
                self.share(sure, (&overflow, needs.blocked, &late), &scales)
            };
            // Anywhere but on the urgent cell, the tile is no help against the ooze.
            let (mut delayed, mut free, mut costly) = (0.0, 0.0, 0.0);
            if let Some(later) = wasted.lateness(route, &needs, position) {
                delayed = if urgent == 0 || served == urgent {
                    1.0
                } else {
                    self.share(sure, (&overflow, needs.blocked, &later), &scales) / share
                };
                let overflow = wasted.overflow(&needs, position);
                free = self.share(sure, (&overflow, needs.blocked, &later), &scales);
                costly = self.share(sure, (&overflow, needs.blocked + 1, &later), &scales);
            }
            if needs.counts[usize::from(tile)] >= supply.in_view[usize::from(tile)] {
                (free, costly) = (free * unseen, costly * unseen);
            }
            let tail = bit(route.tail.cell) & position.empty;
            let free_cells = position.empty & !route.cells & !tail;
            let tail_gain = tail_gains[usize::from(route.tail.through(tile).is_some())];
            let (as_exact, as_straight) = (share * placed * placed_cross, as_straight * placed);
            let prospect = Prospect {
                member,
                share: if urgent & !exact == 0 {
                    as_exact
                } else {
                    as_straight
                },
                urgent,
                exact: (exact & !urgent, as_exact * delayed),
                straight: (served & !exact & !urgent, as_straight * delayed),
                free: (free_cells, free),
                tail: (tail, free * tail_gain),
                costly: (
                    position.dry() & !served & (needs.cells | !route.cells & !position.empty),
                    costly,
                ),
            };
            for (cells, share) in prospect.outcomes() {
                each(cells).for_each(|cell| left[cell] += share);
            }
            prospects.push(prospect);
        }
        left
    }

    /// A route's mean part of the weight, over the futures.
    #[inline(always)]
    fn share(
        &self,
        sure: Log,
        (overflow, blocked, late): (&Lanes<u8>, u8, &Lanes<u8>),
        scales: &Lanes<f32>,
    ) -> f32 {
        let (sure, destroys) = self.costs(sure, overflow, blocked, late);
        // Sixteen running sums fix the order of additions, whatever the width of the vectors.
        let mut sums = [0.0; 16];
        for block in 0..FUTURES / 16 {
            for (lane, sum) in sums.iter_mut().enumerate() {
                let future = block * 16 + lane;
                *sum += self.weight(sure, destroys[future]) * scales[future];
            }
        }
        let mut width = 16;
        while width > 1 {
            width /= 2;
            for lane in 0..width {
                sums[lane] += sums[lane + width];
            }
        }
        sums[0]
    }
}

/// A route with less of the weight than this is dropped.
const NEGLIGIBLE: f32 = 1e-6;
