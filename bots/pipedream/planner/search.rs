//! Chooses a cell for the current tile: draws a pool of routes, then runs a beam search that places
//! all five tiles of the queue.

use super::appraisal::{Appraisal, Appraiser, Member, Prospect};
use super::features::Supply;
use super::futures::Futures;
use super::grid::{QUEUE, TILES, each};
use super::odds;
use super::position::Position;
use super::prices::Prices;
use super::random::Random;
use super::routes::Sampled;
use super::sampler::Sampler;
use super::weights::Weights;

/// How much work one search does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Routes drawn only to set the prices.
    pub trial_routes: usize,
    pub routes: usize,
    /// About how many of them a position below the root is valued on.
    pub members: usize,
    /// Positions valued at each depth.
    pub tried: usize,
    /// Those of them that the search goes on from.
    pub kept: usize,
    pub depth: usize,
    /// The best routes go into the next pool, up to this many.
    pub carried: usize,
}

impl Size {
    pub fn of(effort: u32) -> Self {
        let effort = effort.min(200) as usize;
        Size {
            trial_routes: 0,
            routes: 500 * effort,
            members: 300 * effort,
            tried: 6,
            kept: 1,
            depth: 1,
            carried: 150,
        }
    }
}

struct Node {
    position: Position,
    /// Where the current tile went on the way here.
    first: Option<u8>,
    appraisal: Appraisal,
    /// The weighted values of the positions on the way here.
    trail: f32,
    /// The part of the line's value that this position and later ones decide.
    sway: f32,
    members: Vec<Member>,
    prospects: Vec<Prospect>,
}

impl Node {
    fn line(&self, value: f32) -> f32 {
        self.trail + self.sway * value
    }
    fn onward(&self, weights: &Weights) -> (f32, f32) {
        if self.first.is_none() {
            return (0.0, 1.0);
        }
        (
            self.trail + self.sway * (1.0 - weights.foresight) * self.appraisal.value,
            self.sway * weights.foresight,
        )
    }
    fn line_on(&self, weights: &Weights, value: f32) -> f32 {
        let (t, s) = self.onward(weights);
        t + s * value
    }
}

/// A placement that has a guessed value, but no node yet.
#[derive(Clone, Copy)]
struct Candidate {
    guess: f32,
    parent: usize,
    cell: u8,
    /// The part of the parent's weight that it keeps.
    left: f32,
}

/// What the search keeps between turns: prices, good routes, and buffers to save allocations.
pub struct Search {
    random: Random,
    sampler: Sampler,
    prices: Prices,
    futures: Futures,
    pool: Vec<Sampled>,
    carried: Vec<Sampled>,
    fingerprints: Vec<u64>,
    beam: Beam,
}

#[derive(Default)]
struct Beam {
    nodes: Vec<Node>,
    children: Vec<Node>,
    candidates: Vec<Candidate>,
    spare: Vec<(Vec<Member>, Vec<Prospect>)>,
}

impl Search {
    pub fn new(seed: u64) -> Self {
        Search {
            random: Random::new(seed),
            sampler: Sampler::new(),
            prices: Prices::new(),
            futures: Futures::new(),
            pool: Vec::new(),
            carried: Vec::new(),
            fingerprints: Vec::new(),
            beam: Beam::default(),
        }
    }

    /// The cell for the current tile, or `None` if it is best to wait for the end.
    #[inline(always)]
    pub fn choose(
        &mut self,
        root: &Position,
        queue: &[u8; QUEUE],
        mix: &[f32; TILES],
        size: Size,
        weights: &Weights,
    ) -> Option<u8> {
        let empty = root.empty.count_ones() as usize;
        self.futures.deal(queue, mix, empty, &mut self.random);
        for routes in [size.trial_routes, size.routes] {
            if routes > 0 {
                self.fill_pool(root, routes, weights);
                self.start_beam(root, queue, size, weights);
            }
        }

        let appraiser = Appraiser::new(&self.pool, root, weights);
        let mut best = Best::default();
        best.offer(
            root.score_by_waiting() as f32 + weights.stopping_if(root),
            None,
        );
        for depth in 1..=size.depth {
            let supply = Supply::new(&self.futures, queue, depth);
            let tile = queue[depth - 1];
            self.beam
                .deepen(&appraiser, &supply, tile, size, &mut self.random, &mut best);
            if depth < size.depth {
                self.beam.survey(&appraiser, &supply, queue[depth]);
            }
        }
        if let Some(leaf) = self.beam.nodes.first() {
            best.offer(leaf.line(leaf.appraisal.value), leaf.first);
        }
        best.first
    }

    /// The carried routes that the ooze can still follow, then newly drawn ones.
    #[inline(always)]
    fn fill_pool(&mut self, root: &Position, routes: usize, weights: &Weights) {
        self.pool.clear();
        self.fingerprints.clear();
        self.carried.retain(|sampled| {
            let route = &sampled.route;
            root.flooded & (route.needs(root).cells | !route.cells) == 0
        });
        for sampled in &mut self.carried {
            sampled.route.follow(&sampled.route.layout(), root.ooze);
            sampled.stands_for = 0.0;
            self.pool.push(*sampled);
            self.fingerprints.push(sampled.route.fingerprint());
        }
        self.fingerprints.sort_unstable();

        self.sampler
            .weigh(&self.prices.piece_weights(root, weights));
        let (pool, known) = (&mut self.pool, &self.fingerprints);
        self.sampler
            .draw(routes, &mut self.random, root.ooze, |mut sampled| {
                if known.binary_search(&sampled.route.fingerprint()).is_err() {
                    sampled.stands_for *= weights.breadth;
                    pool.push(sampled);
                }
            });
    }

    /// Values the root, and learns from it which prices to set and which routes to carry.
    #[inline(always)]
    fn start_beam(&mut self, root: &Position, queue: &[u8; QUEUE], size: Size, weights: &Weights) {
        let appraiser = Appraiser::new(&self.pool, root, weights);
        let supply = Supply::new(&self.futures, queue, 0);
        let beam = &mut self.beam;
        beam.keep(0);
        let (mut members, prospects) = beam.spare.pop().unwrap_or_default();
        members.clear();
        members.extend(self.pool.iter().zip(0..).map(|(sampled, index)| Member {
            index,
            stands_for: sampled.stands_for,
        }));
        beam.nodes.push(Node {
            position: *root,
            first: None,
            trail: 0.0,
            sway: 1.0,
            appraisal: appraiser.appraise(root, &supply, &mut members),
            members,
            prospects,
        });
        beam.survey(&appraiser, &supply, queue[0]);

        let prospects = &mut beam.nodes[0].prospects;
        let drawn = &self.pool[self.carried.len()..];
        self.prices
            .adjust(root, drawn, (&self.pool, prospects), weights);

        let mut shares: Vec<(i32, u32)> = prospects
            .iter()
            .map(|p| (-odds::log(p.share), p.member.index))
            .collect();
        shares.sort_unstable();
        shares.truncate(size.carried);
        self.carried.clear();
        self.carried
            .extend(shares.iter().map(|&(_, index)| self.pool[index as usize]));
    }
}

/// The best line so far, by its first placement.
#[derive(Default)]
struct Best {
    value: Option<f32>,
    first: Option<u8>,
}

impl Best {
    fn offer(&mut self, value: f32, first: Option<u8>) {
        if self.value.is_none_or(|best| value > best) {
            (self.value, self.first) = (Some(value), first);
        }
    }
}

impl Beam {
    /// Drops all but the first `count` nodes.
    fn keep(&mut self, count: usize) {
        let dropped = self.nodes.drain(count.min(self.nodes.len())..);
        self.spare
            .extend(dropped.map(|node| (node.members, node.prospects)));
    }

    /// Lists the placements of `tile` from every node, the most promising first.
    #[inline(always)]
    fn survey(&mut self, appraiser: &Appraiser, supply: &Supply, tile: u8) {
        self.candidates.clear();
        for (parent, node) in self.nodes.iter_mut().enumerate() {
            let valued = (&node.members[..], &node.appraisal);
            let left = appraiser.survey(&node.position, supply, tile, valued, &mut node.prospects);
            self.candidates
                .extend(each(node.position.dry()).map(|cell| Candidate {
                    guess: node.line_on(
                        appraiser.weights,
                        node.appraisal.value
                            + appraiser.points(left[cell])
                            + appraiser.room(&node.position, cell as u8),
                    ),
                    parent,
                    cell: cell as u8,
                    left: left[cell],
                }));
        }
        self.candidates.sort_unstable_by(|a, b| {
            (b.guess.total_cmp(&a.guess)).then((a.parent, a.cell).cmp(&(b.parent, b.cell)))
        });
    }

    /// Replaces the nodes with the best of the candidates, best first.
    #[inline(always)]
    fn deepen(
        &mut self,
        appraiser: &Appraiser,
        supply: &Supply,
        tile: u8,
        size: Size,
        random: &mut Random,
        best: &mut Best,
    ) {
        let shift = random.fraction();
        for candidate in &self.candidates {
            if self.children.len() == size.tried {
                break;
            }
            let parent = &self.nodes[candidate.parent];
            let position = parent.position.with(candidate.cell, tile);
            if self.children.iter().any(|child| child.position == position) {
                continue;
            }
            let first = parent.first.or(Some(candidate.cell));
            let stopping = appraiser.weights.stopping_if(&position);
            let (trail, sway) = parent.onward(appraiser.weights);
            best.offer(
                trail + sway * (position.score_by_waiting() as f32 + stopping),
                first,
            );
            if position.spilled {
                continue;
            }
            let (mut members, prospects) = self.spare.pop().unwrap_or_default();
            thin(
                &parent.prospects,
                candidate,
                size.members,
                shift,
                &mut members,
            );
            self.children.push(Node {
                position,
                first,
                trail,
                sway,
                appraisal: appraiser.appraise(&position, supply, &mut members),
                members,
                prospects,
            });
        }
        self.keep(0);
        std::mem::swap(&mut self.nodes, &mut self.children);
        self.nodes.sort_by(|a, b| {
            b.line(b.appraisal.value)
                .total_cmp(&a.line(a.appraisal.value))
        });
        self.keep(size.kept);
    }
}

/// Picks at most about `count` members for a candidate. A route with a small share gets in only by
/// chance, and then stands for those that did not.
#[inline(always)]
fn thin(
    prospects: &[Prospect],
    candidate: &Candidate,
    count: usize,
    shift: f32,
    members: &mut Vec<Member>,
) {
    members.clear();
    let scale = count as f32 / candidate.left.max(f32::MIN_POSITIVE * 1e10);
    let mut due = shift;
    for prospect in prospects {
        let chance = (prospect.share_after(candidate.cell) * scale).min(1.0);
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
