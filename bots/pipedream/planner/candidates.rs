//! A quick guess at every cell for the next tile, to pick the few that are valued in full.
//!
//! To one route there are only six kinds of cell, so one pass over the routes tells what part of
//! the position's weight each cell would keep.

use super::appraisal::{Appraisal, Appraiser, Member, Rating, Weighing, share};
use super::features::Supply;
use super::futures::FEEDS;
use super::grid::{CELLS, CROSS, Cells, PLAYABLE, bit, each};
use super::judge::Hints;
use super::odds::{self, OCTAVE};
use super::pool::POOL_CAPACITY;
use super::position::{DESTROY_COST, ENTRY_POINTS, Position};
use super::settings::Settings;

/// A route with less of the weight than this is dropped.
const NEGLIGIBLE: f32 = 1e-6;
/// The points by which an appraisal may fall short of its guess in the usual way.
const LETDOWN: f32 = 3.0;

/// A member, with its part of the position's weight. The parts add up to 1.
#[derive(Clone, Copy)]
pub struct Prospect {
    pub member: Member,
    pub share: f32,
    /// Each kind of cell, and what the share becomes if the tile goes there. On any other cell, the
    /// tile would replace one that the route uses.
    outcomes: [(Cells, f32); 6],
}

/// The guesses for one position and tile.
pub struct Candidates {
    pub prospects: Vec<Prospect>,
    /// The weight that each cell keeps, as a part of the position's.
    kept: [f32; CELLS],
    /// The position's appraisal, and the temperature of that.
    points: f32,
    temperature: f32,
}

impl Candidates {
    pub fn new() -> Self {
        Candidates {
            prospects: Vec::with_capacity(POOL_CAPACITY),
            kept: [0.0; CELLS],
            points: 0.0,
            temperature: 0.0,
        }
    }

    #[inline(always)]
    pub fn survey(&mut self, survey: &Survey) {
        self.kept = [0.0; CELLS];
        self.points = survey.appraisal.points;
        self.temperature = survey.appraiser.settings.temperature;
        self.prospects.clear();
        for rating in &survey.appraisal.ratings {
            let Some(prospect) = survey.prospect(rating) else {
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
        settings.guessing * settings.temperature * odds::log2(self.kept[cell])
    }

    /// The `count` most promising cells, of those within `reach` points of the best.
    #[inline(always)]
    pub fn shortlist(&self, survey: &Survey, hints: &Hints, count: usize, reach: f32) -> Cells {
        let mut guesses = [0.0; CELLS];
        let (mut open, mut highest) = (0, f32::MIN);
        for cell in each(survey.position.dry()).filter(|&cell| self.kept[cell] > 0.0) {
            guesses[cell] = self.guess(cell, &survey.appraiser.settings) + hints[cell];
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

    /// A cell outside `tried` that is guessed to be appraised well above the `best` of those. A guess
    /// overlooks the time that a destroy takes, so the favourites may all turn out to be fatal.
    #[inline(always)]
    fn overlooked(&self, tried: Cells, best: f32) -> Option<usize> {
        let others = each(PLAYABLE & !tried).filter(|&cell| self.kept[cell] > 0.0);
        let cell = others.max_by_key(|&cell| odds::log(self.kept[cell]))?;
        let guess = self.points + self.temperature * odds::log2(self.kept[cell]);
        (guess > best + LETDOWN).then_some(cell)
    }

    /// Picks at most about `count` members for the position after a tile on `cell`. A route with a
    /// small share gets in only by chance, and then stands for those that did not. Cells thinned
    /// with the same `shift` (0 to 1) share some of their luck.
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
                    stands_for: prospect.member.stands_for - odds::log2(chance),
                });
            }
        }
    }
}

/// Hands out the cells to judge: the favourites, and then a few that were overlooked.
pub struct Entrants {
    /// The favourites, and the latecomers so far.
    pub cells: Cells,
    waiting: Cells,
    spare_places: usize,
    /// The best appraisal so far.
    highest: f32,
}

impl Entrants {
    pub fn new(favourites: Cells, spare_places: usize) -> Self {
        Entrants {
            cells: favourites,
            waiting: favourites,
            spare_places,
            highest: f32::MIN,
        }
    }

    #[inline(always)]
    pub fn next(&mut self, candidates: &Candidates) -> Option<usize> {
        if let Some(cell) = each(self.waiting).next() {
            self.waiting &= !(1 << cell);
            return Some(cell);
        }
        self.spare_places = self.spare_places.checked_sub(1)?;
        let cell = candidates.overlooked(self.cells, self.highest)?;
        self.cells |= 1 << cell;
        Some(cell)
    }

    /// Notes the `points` at which a cell was appraised.
    #[inline(always)]
    pub fn appraised(&mut self, points: f32) {
        self.highest = self.highest.max(points);
    }
}

/// What all routes have in common when `tile` is placed on `position`.
pub struct Survey<'a> {
    appraiser: &'a Appraiser<'a>,
    position: &'a Position,
    tile: u8,
    supply: Supply<'a>,
    /// The supply if the tile is of no use, and if it is a cross spent as a straight.
    wasted: Supply<'a>,
    cross_spent: Supply<'a>,
    appraisal: &'a Appraisal,
}

impl<'a> Survey<'a> {
    #[inline(always)]
    pub fn new(
        appraiser: &'a Appraiser,
        position: &'a Position,
        appraisal: &'a Appraisal,
        supply: Supply<'a>,
        tile: u8,
    ) -> Self {
        Survey {
            appraiser,
            position,
            tile,
            supply,
            wasted: supply.wasting(FEEDS[usize::from(tile)]),
            cross_spent: supply.wasting(1 << CROSS),
            appraisal,
        }
    }

    #[inline(always)]
    fn prospect(&self, rating: &Rating) -> Option<Prospect> {
        let Survey {
            appraiser,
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
        let route = appraiser.route(member);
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
            as_straight = self.share(&appraiser.weigh(sure, &overflow, needs.blocked, late));
        }
        // Anywhere but on the first cell that it serves, the tile is no help against the ooze.
        let (mut delay, mut free, mut costly) = (0.0, 0.0, 0.0);
        if let Some(later) = self.wasted.lateness(route, &needs, position) {
            delay = 1.0;
            if later != late && served != urgent {
                let overflow = self.supply.overflow(&needs, position);
                delay = self.share(&appraiser.weigh(sure, &overflow, needs.blocked, later)) / share;
            }
            let overflow = self.wasted.overflow(&needs, position);
            free = self.share(&appraiser.weigh(sure, &overflow, needs.blocked, later));
            let paid = sure - (DESTROY_COST as f32 * appraiser.sharpness * OCTAVE) as odds::Log;
            costly = self.share(&appraiser.weigh(paid, &overflow, needs.blocked + 1, later));
        }

        // The changes in `sure_points`.
        let settings = &appraiser.settings;
        let gain = |points: f32| odds::exp2(points * appraiser.sharpness);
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
        Some(Prospect {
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
        share(weighing, &self.appraisal.scales)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_cell_is_tried_only_if_the_favourites_fall_well_short_of_its_guess() {
        let mut it = Candidates::new();
        (it.points, it.temperature) = (100.0, 2.0);
        it.kept[..3].copy_from_slice(&[0.5, 1.0 / 64.0, 1.0 / 16.0]);
        // Cell 2 is guessed at 92 points, and cell 1 at 88.
        assert_eq!(it.overlooked(bit(0), 91.0), None);
        assert_eq!(it.overlooked(bit(0), 40.0), Some(2));
        assert_eq!(it.overlooked(bit(0) | bit(2), 40.0), Some(1));
        assert_eq!(it.overlooked(bit(0) | bit(1) | bit(2), 40.0), None);
    }
}
