//! Draws distinct routes from the lattice, favouring those whose pieces have a large product of
//! weights.
//!
//! A backward pass finds the exact total weight behind every state. A forward pass then extends a
//! population of partial routes cell by cell, as a particle filter would. When there are too many,
//! heavy ones stay for certain and light ones at random, each then standing for those that were
//! dropped. So the sample holds the heaviest routes, has no repeats, and estimates any sum over all
//! routes without bias.

use super::lattice::{LATTICE, PIECES, Piece, piece};
use super::route::{Route, Sampled};
use crate::bots::pipedream::planner::board::{CELLS, Entry, NO_TILE};
use crate::bots::pipedream::planner::log_probability;
use crate::bots::random::Rng;

/// The weight of each piece in each cell; zero forbids it.
pub type PieceWeights = [[f32; PIECES]; CELLS];

/// A draw may overshoot its count, but stops short of this.
pub const MOST_DRAWN: usize = 4_096;
/// The routes kept from one draw to the next when the grid is full. Late in the game few are good,
/// and they are hard to draw again. For each empty cell, three fewer are kept.
pub const MOST_CARRIED: usize = 160;
/// Buffers of routes are made this large, so that they never grow.
pub const POOL_CAPACITY: usize = MOST_DRAWN + MOST_CARRIED;
/// No layer has more states. A power of two, so that a mask can replace a bounds check.
const MAX_STATES: usize = 4096;
/// A chance of 1, in the fixed point that resampling uses.
const CERTAIN: u32 = 1 << 16;
/// `CERTAIN` divided by the golden ratio.
const GOLDEN_STEP: u32 = 40503;
/// Routes read back side by side, so that their look-ups overlap.
const BATCH: usize = 16;

pub struct Sampler {
    /// For each layer and state, the total weight of all ways to finish a route.
    finishes: Vec<[f32; MAX_STATES]>,
    /// For each layer, group and choice, the piece's weight, scaled to keep totals in range.
    choices: [[[f32; 4]; 4]; CELLS],
    /// The partial routes are the first `count` of `partials`.
    partials: Box<[Partial; MOST_DRAWN]>,
    count: usize,
    children: Box<[Partial; MOST_DRAWN]>,
    /// For each cell, how each partial route came about.
    history: Vec<[Link; MOST_DRAWN]>,
}

/// A route that is decided up to some cell.
#[derive(Clone, Copy, Default)]
struct Partial {
    state: u16,
    /// The probability with which it survived its last resampling.
    chance: u32,
    /// The product of its pieces' weights and of `stands_for`.
    weight: f32,
    stands_for: f32,
}

/// The index of a partial route's parent, and in the low four bits the piece that it added.
#[derive(Clone, Copy, Default)]
struct Link(u32);

impl Sampler {
    pub fn new() -> Self {
        assert!(LATTICE.iter().all(|layer| layer.next.len() <= MAX_STATES));
        let mut finishes = vec![[0.0; MAX_STATES]; CELLS + 1];
        finishes[CELLS][1] = 1.0;
        Sampler {
            finishes,
            choices: [[[0.0; 4]; 4]; CELLS],
            partials: Box::new([Partial::default(); MOST_DRAWN]),
            count: 0,
            children: Box::new([Partial::default(); MOST_DRAWN]),
            history: vec![[Link::default(); MOST_DRAWN]; CELLS],
        }
    }

    /// Sums the weights of all routes, from the last cell back to the first.
    #[inline(always)]
    pub fn weigh(&mut self, weights: &PieceWeights) {
        let mut scale = 1.0;
        for (cell, layer) in LATTICE.iter().enumerate().rev() {
            let (here, later) = self.finishes.split_at_mut(cell + 1);
            let (here, later) = (&mut here[cell], &later[0]);
            for group in 0..4 {
                let choices: [f32; 4] = std::array::from_fn(|choice| {
                    scale * weights[cell][usize::from(piece(group, choice))]
                });
                self.choices[cell][group] = choices;
                let states = layer.bounds[group]..layer.bounds[group + 1];
                if choices == [0.0; 4] {
                    here[states].fill(0.0);
                    continue;
                }
                for (total, next) in here[states.clone()].iter_mut().zip(&layer.next[states]) {
                    let term = |c: usize| choices[c] * later[usize::from(next[c]) % MAX_STATES];
                    *total = (term(0) + term(1)) + (term(2) + term(3));
                }
            }
            let largest = here[..layer.next.len()]
                .iter()
                .map(|&total| log_probability::log(total))
                .max();
            scale = 1.0 / log_probability::weight(largest.unwrap_or(0));
        }
    }

    /// Hands over about `count` routes, or all that there are.
    #[inline(always)]
    pub fn draw(
        &mut self,
        count: usize,
        rng: &mut Rng,
        ooze: Entry,
        mut keep: impl FnMut(Sampled),
    ) {
        if self.finishes[0][1] < 1e-25 {
            return;
        }
        self.count = 1;
        self.partials[0] = Partial {
            state: 1,
            chance: CERTAIN,
            weight: 1.0 / self.finishes[0][1],
            stands_for: 1.0,
        };
        // A partial route with this many times less than the whole weight is left to chance.
        let mut reach = 100.0 * count as f32;
        for cell in 0..CELLS {
            self.extend(cell, reach, rng.fraction());
            let excess = (self.count as f32 / count as f32).max(1.0);
            reach /= excess * excess.sqrt();
        }

        for first in (0..self.count).step_by(BATCH) {
            let partials = &self.partials[first..self.count.min(first + BATCH)];
            let mut indices: [usize; BATCH] =
                std::array::from_fn(|lane| first + lane % partials.len());
            let mut pieces = [[0; 16]; BATCH];
            let mut layouts = [[NO_TILE; 64]; BATCH];
            for (cell, links) in self.history.iter().enumerate().rev() {
                for lane in 0..BATCH {
                    let Link(link) = links[indices[lane] % MOST_DRAWN];
                    let piece = (link & 15) as Piece;
                    indices[lane] = (link >> 4) as usize;
                    pieces[lane][usize::from(piece)] |= 1 << cell;
                    layouts[lane][cell % 64] = piece.min(NO_TILE);
                }
            }
            for (lane, partial) in partials.iter().enumerate() {
                keep(Sampled {
                    route: Route::new(&pieces[lane], &layouts[lane], ooze),
                    stands_for: log_probability::log2(partial.stands_for),
                });
            }
        }
    }

    /// Fills `cell` in every way whose part of the whole weight is at least `1 / reach`, and in
    /// other ways at random.
    #[inline(always)]
    fn extend(&mut self, cell: usize, reach: f32, shift: f32) {
        let (layer, later) = (&LATTICE[cell], &self.finishes[cell + 1]);
        let (links, children) = (&mut self.history[cell], &mut self.children);
        let mut child_count = 0;
        let mut ticket = (shift * CERTAIN as f32) as u32;
        for (parent, partial) in (0..).zip(&self.partials[..self.count]) {
            if child_count + 4 > MOST_DRAWN {
                break;
            }
            let state = usize::from(partial.state);
            let group = (1..4)
                .map(|g| usize::from(state >= layer.bounds[g]))
                .sum::<usize>()
                & 3;
            let next = &layer.next[state];
            let weights = self.choices[cell][group].map(|weight| weight * partial.weight);
            let finishes = next.map(|state| later[usize::from(state) % MAX_STATES]);
            let chances: [u32; 4] =
                std::array::from_fn(|c| chance(weights[c] * finishes[c] * reach));

            // Systematic resampling: the choices share one random `ticket`, so a light parent has
            // at most one child, and the parents' tickets are spread evenly.
            ticket = (ticket + GOLDEN_STEP) % CERTAIN;
            let mut due = ticket;
            // Every child is written, and only a survivor is counted. A branch would often be
            // mispredicted.
            let mut add_child = |choice: usize| {
                children[child_count % MOST_DRAWN] = Partial {
                    state: next[choice],
                    chance: chances[choice],
                    weight: weights[choice],
                    stands_for: partial.stands_for,
                };
                links[child_count % MOST_DRAWN] =
                    Link(parent << 4 | u32::from(piece(group, choice)));
                due = due % CERTAIN + chances[choice];
                child_count += (due / CERTAIN) as usize;
            };
            (0..2).for_each(&mut add_child);
            // The last two choices end the route, which most have done already.
            if chances[2] | chances[3] != 0 {
                (2..4).for_each(&mut add_child);
            }
        }
        for child in &mut children[..child_count] {
            let boost = CERTAIN as f32 / child.chance as i32 as f32;
            child.weight *= boost;
            child.stands_for *= boost;
        }
        self.count = child_count;
        std::mem::swap(&mut self.partials, &mut self.children);
    }
}

/// `probability`, at most 1, in fixed point. From 128 up, an `f32` counts in steps of 2^-16.
#[inline(always)]
fn chance(probability: f32) -> u32 {
    // Each test is one instruction, and the first turns a NaN into 0.
    let probability = if probability > 0.0 { probability } else { 0.0 };
    (128.0 + if probability < 1.0 { probability } else { 1.0 }).to_bits() - 128.0_f32.to_bits()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::bots::pipedream::planner::board::{
        CROSS, Cells, Layout, OUTSIDE, SOURCE, TILES, UP, bit,
    };
    use crate::bots::pipedream::planner::routes::TAIL;

    use super::*;

    /// Columns 1 to 4 of rows 0 to 2.
    const REGION: Cells = 0b11110 | 0b11110 << 7 | 0b11110 << 14;

    fn draw(count: usize) -> Vec<Sampled> {
        let mut weights = [[0.0; PIECES]; CELLS];
        for (cell, pieces) in weights.iter_mut().enumerate() {
            *pieces = [f32::from(REGION >> cell & 1 == 1); PIECES];
            pieces[usize::from(NO_TILE)] = 1.0;
        }
        weights[usize::from(SOURCE)][usize::from(TAIL + UP)] = 1.0;
        let (mut sampler, mut drawn) = (Sampler::new(), Vec::new());
        sampler.weigh(&weights);
        sampler.draw(count, &mut Rng::new(!1), Entry::FIRST, |sampled| {
            drawn.push(sampled)
        });
        drawn
    }

    /// Every route in the region, by following the ooze. `single` has the crosses passed once.
    fn walk(entry: Entry, layout: &mut Layout, single: Cells, found: &mut HashSet<(Layout, u8)>) {
        let cell = usize::from(entry.cell);
        if single & bit(entry.cell) != 0 {
            let single = single & !bit(entry.cell);
            if single == 0 {
                found.insert((*layout, OUTSIDE));
            }
            walk(entry.through(CROSS).unwrap(), layout, single, found);
        } else if REGION & bit(entry.cell) != 0 && layout[cell] == NO_TILE {
            if single == 0 {
                found.insert((*layout, entry.cell));
            }
            for tile in 0..TILES as u8 {
                if let Some(next) = entry.through(tile) {
                    layout[cell] = tile;
                    walk(
                        next,
                        layout,
                        single | u64::from(tile == CROSS) << cell,
                        found,
                    );
                    layout[cell] = NO_TILE;
                }
            }
        }
    }

    #[test]
    fn a_large_draw_is_every_route_once() {
        let mut expected = HashSet::new();
        walk(Entry::FIRST, &mut [NO_TILE; 64], 0, &mut expected);
        let drawn = draw(100_000);
        assert!(drawn.iter().all(|sampled| sampled.stands_for == 0.0));
        let found = drawn
            .iter()
            .map(|Sampled { route, .. }| (route.layout, route.tail.cell));
        assert_eq!(drawn.len(), expected.len());
        assert!(found.collect::<HashSet<_>>() == expected);
    }

    #[test]
    fn a_small_draw_stands_for_all_routes() {
        let (all, drawn) = (draw(100_000).len() as f32, draw(100));
        assert!(drawn.len() < 150 && all > 300.0, "{} of {all}", drawn.len());
        let estimate: f32 = drawn
            .iter()
            .map(|sampled| log_probability::exp2(sampled.stands_for))
            .sum();
        assert!((estimate / all - 1.0).abs() < 0.2, "{estimate} for {all}");
    }
}
