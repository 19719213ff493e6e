//! A quick guess at every cell for the next tile, to pick the few that are valued in full.
//!
//! To one route there are only six kinds of cell, so one pass over the routes tells what part of
//! the position's weight each cell would keep.

use crate::bots::pipedream::planner::board::{
    CELLS, CROSS, Cells, DESTROY_COST, ENTRY_POINTS, PLAYABLE, Position, bit, each,
};
use crate::bots::pipedream::planner::evaluation::{
    Evaluation, Evaluator, FEEDS, Member, Rating, Supply, Weighing, share,
};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::pipedream::planner::log_probability::DOUBLING;
use crate::bots::pipedream::planner::network::Hints;
use crate::bots::pipedream::planner::routes::POOL_CAPACITY;
use crate::bots::pipedream::planner::settings::Settings;

/// A route with less of the weight than this is dropped.
const NEGLIGIBLE: f32 = 1e-6;
/// The points by which an evaluation may fall short of its guess in the usual way.
const USUAL_SHORTFALL: f32 = 3.0;

/// A member, with its part of the position's weight. The parts add up to 1.
#[derive(Clone, Copy)]
pub struct RouteOutcomes {
    pub member: Member,
    pub share: f32,
    /// Each kind of cell, and what the share becomes if the tile goes there. On any other cell, the
    /// tile would replace one that the route uses.
    outcomes: [(Cells, f32); 6],
}

/// The guesses for one position and tile.
pub struct Shortlister {
    pub prospects: Vec<RouteOutcomes>,
    /// The weight that each cell keeps, as a part of the position's.
    kept: [f32; CELLS],
    /// The position's evaluation, and the temperature of that.
    points: f32,
    temperature: f32,
}

impl Shortlister {
    pub fn new() -> Self {
        Shortlister {
            prospects: Vec::with_capacity(POOL_CAPACITY),
            kept: [0.0; CELLS],
            points: 0.0,
            temperature: 0.0,
        }
    }

    #[inline(always)]
    pub fn guess_all(&mut self, input: &ShortlistInput) {
        self.kept = [0.0; CELLS];
        self.points = input.evaluation.points;
        self.temperature = input.evaluator.settings.temperature;
        self.prospects.clear();
        for rating in &input.evaluation.ratings {
            let Some(prospect) = input.prospect(rating) else {
                continue;
            };
            for (cells, share) in prospect.outcomes {
                for cell in each(cells) {
                    self.kept[cell] += share;
                }
            }
            self.prospects.push(prospect);
        }
    }

    /// About the points that the tile gains on `cell`, before the network's hint.
    #[inline(always)]
    pub fn guess(&self, cell: usize, settings: &Settings) -> f32 {
        settings.guessing * settings.temperature * log_probability::log2(self.kept[cell])
    }

    /// The `count` most promising cells, of those within `reach` points of the best.
    #[inline(always)]
    pub fn shortlist(
        &self,
        input: &ShortlistInput,
        hints: &Hints,
        count: usize,
        reach: f32,
    ) -> Cells {
        let mut guesses = [0.0; CELLS];
        let (mut open, mut highest) = (0, f32::MIN);
        for cell in each(input.position.dry()).filter(|&cell| self.kept[cell] > 0.0) {
            guesses[cell] = self.guess(cell, &input.evaluator.settings) + hints[cell];
            highest = highest.max(guesses[cell]);
            open |= 1 << cell;
        }
        let mut chosen = 0;
        for _ in 0..count {
            let best = each(open & !chosen).max_by(|&a, &b| guesses[a].total_cmp(&guesses[b]));
            match best.filter(|&cell| guesses[cell] >= highest - reach) {
                Some(cell) => chosen |= 1 << cell,
                None => break,
            }
        }
        chosen
    }

    /// A cell outside `tried` that is guessed to be evaluated well above the `best` of those. A
    /// guess overlooks the time that a destroy takes, so the favourites may all turn out to be
    /// fatal.
    #[inline(always)]
    fn overlooked(&self, tried: Cells, best: f32) -> Option<usize> {
        let others = each(PLAYABLE & !tried).filter(|&cell| self.kept[cell] > 0.0);
        let cell = others.max_by_key(|&cell| log_probability::log(self.kept[cell]))?;
        let guess = self.points + self.temperature * log_probability::log2(self.kept[cell]);
        (guess > best + USUAL_SHORTFALL).then_some(cell)
    }

    /// Picks at most about `count` members for the position after a tile on `cell`. A route with a
    /// small share gets in only by chance, and then stands for those that did not. Cells that use
    /// the same `shift` (0 to 1) get similar samples, so they can be compared with less noise.
    #[inline(always)]
    pub fn thin(&self, cell: u8, count: usize, shift: f32, members: &mut Vec<Member>) {
        members.clear();
        let scale = count as f32 / self.kept[usize::from(cell)].max(NEGLIGIBLE);
        let mut due = shift;
        for prospect in &self.prospects {
            let mut share = 0;
            for (cells, after) in prospect.outcomes {
                share |= after.to_bits() * (cells >> cell & 1) as u32;
            }
            let chance = (f32::from_bits(share) * scale).min(1.0);
            due += chance;
            if due >= 1.0 {
                due -= 1.0;
                members.push(Member {
                    index: prospect.member.index,
                    stands_for: prospect.member.stands_for - log_probability::log2(chance),
                });
            }
        }
    }
}

/// Hands out the cells to value: the favourites, and then a few that were overlooked.
pub struct CellQueue {
    /// The favourites, and the latecomers so far.
    pub cells: Cells,
    waiting: Cells,
    spare_places: usize,
    /// The best evaluation so far.
    highest: f32,
}

impl CellQueue {
    pub fn new(favourites: Cells, spare_places: usize) -> Self {
        CellQueue {
            cells: favourites,
            waiting: favourites,
            spare_places,
            highest: f32::MIN,
        }
    }

    #[inline(always)]
    pub fn next(&mut self, shortlister: &Shortlister) -> Option<usize> {
        if let Some(cell) = each(self.waiting).next() {
            self.waiting &= !(1 << cell);
            return Some(cell);
        }
        self.spare_places = self.spare_places.checked_sub(1)?;
        let cell = shortlister.overlooked(self.cells, self.highest)?;
        self.cells |= 1 << cell;
        Some(cell)
    }

    /// Notes the `points` at which a cell was evaluated.
    #[inline(always)]
    pub fn evaluated(&mut self, points: f32) {
        self.highest = self.highest.max(points);
    }
}

/// What all routes have in common when `tile` is placed on `position`.
pub struct ShortlistInput<'a> {
    evaluator: &'a Evaluator<'a>,
    position: &'a Position,
    tile: u8,
    supply: Supply<'a>,
    /// The supply if the tile is of no use, and if it is a cross spent as a straight.
    wasted: Supply<'a>,
    cross_spent: Supply<'a>,
    evaluation: &'a Evaluation,
}

impl<'a> ShortlistInput<'a> {
    #[inline(always)]
    pub fn new(
        evaluator: &'a Evaluator,
        position: &'a Position,
        evaluation: &'a Evaluation,
        supply: Supply<'a>,
        tile: u8,
    ) -> Self {
        ShortlistInput {
            evaluator,
            position,
            tile,
            supply,
            wasted: supply.wasting(FEEDS[usize::from(tile)]),
            cross_spent: supply.wasting(1 << CROSS),
            evaluation,
        }
    }

    #[inline(always)]
    fn prospect(&self, rating: &Rating) -> Option<RouteOutcomes> {
        let ShortlistInput {
            evaluator,
            position,
            tile,
            ..
        } = *self;
        let Rating {
            member,
            needs,
            sure,
            late,
            share,
            ..
        } = *rating;
        let route = evaluator.route(member);
        if share < NEGLIGIBLE {
            return None;
        }
        let served = route.served_by(tile) & needs.cells;
        let exact = route.tiles[usize::from(tile)] & needs.cells;
        let ahead = route.ahead.iter().map(|&cell| bit(cell & 63) & served);
        let urgent = ahead
            .rev()
            .fold(0, |later, cell| if cell == 0 { later } else { cell });

        let mut as_straight = 0.0;
        if served != exact {
            let overflow = self.cross_spent.overflow(&needs, position);
            as_straight = self.share(&evaluator.weigh(sure, &overflow, needs.blocked, late));
        }
        // Anywhere but on the first cell that it serves, the tile is no help against the ooze.
        let (mut delay, mut free, mut costly) = (0.0, 0.0, 0.0);
        if let Some(later) = self.wasted.lateness(route, &needs, position) {
            delay = 1.0;
            if later != late && served != urgent {
                let overflow = self.supply.overflow(&needs, position);
                delay = self.share(&evaluator.weigh(sure, &overflow, needs.blocked, later)) / share;
            }
            let overflow = self.wasted.overflow(&needs, position);
            free = self.share(&evaluator.weigh(sure, &overflow, needs.blocked, later));
            let paid = sure
                - (DESTROY_COST as f32 * evaluator.sharpness * DOUBLING) as log_probability::Log;
            costly = self.share(&evaluator.weigh(paid, &overflow, needs.blocked + 1, later));
        }

        // The changes in `sure_points`.
        let settings = &evaluator.settings;
        let gain = |points: f32| log_probability::exp2(points * evaluator.sharpness);
        let (in_view, unplaced) = match tile {
            CROSS => (
                settings.cross_in_view,
                settings.unplaced + settings.unplaced_cross,
            ),
            _ => (settings.in_view, settings.unplaced),
        };
        let missed = needs.counts[usize::from(tile)] >= self.supply.in_view[usize::from(tile)];
        let unused = gain(if missed { -in_view } else { 0.0 });
        let as_exact = share * gain(unplaced - in_view);
        let as_straight = as_straight * gain(settings.unplaced) * unused;
        let tail_points = ENTRY_POINTS * i32::from(route.tail.through(tile).is_some());

        let tail = bit(route.tail.cell) & position.empty;
        let spare = position.dry() & !route.cells;
        Some(RouteOutcomes {
            member,
            share,
            outcomes: [
                (
                    urgent,
                    if urgent & exact == 0 {
                        as_straight
                    } else {
                        as_exact
                    },
                ),
                (exact & !urgent, as_exact * delay),
                (served & !exact & !urgent, as_straight * delay),
                (spare & position.empty & !tail, free * unused),
                (
                    tail,
                    free * unused * gain(tail_points as f32 - settings.open_tail),
                ),
                (
                    needs.cells & !served | spare & !position.empty,
                    costly * unused,
                ),
            ],
        })
    }

    #[inline(always)]
    fn share(&self, weighing: &Weighing) -> f32 {
        share(weighing, &self.evaluation.scales)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_cell_is_tried_only_if_the_favourites_fall_well_short_of_its_guess() {
        let mut it = Shortlister::new();
        (it.points, it.temperature) = (100.0, 2.0);
        it.kept[..3].copy_from_slice(&[0.5, 1.0 / 64.0, 1.0 / 16.0]);
        // Cell 2 is guessed at 92 points, and cell 1 at 88.
        assert_eq!(it.overlooked(bit(0), 91.0), None);
        assert_eq!(it.overlooked(bit(0), 40.0), Some(2));
        assert_eq!(it.overlooked(bit(0) | bit(2), 40.0), Some(1));
        assert_eq!(it.overlooked(bit(0) | bit(1) | bit(2), 40.0), None);
    }
}
