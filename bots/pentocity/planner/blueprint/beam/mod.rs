//! Lays out a stretch of land by beam search.
//!
//! The cells are settled in a fixed order. States that have reached the same cell, their
//! *anchor*, compete in one bucket; the best are extended in every way that covers that cell.

mod action_generator;
mod bucket;
mod features;
mod input;
mod node;
pub mod weights;

use self::action_generator::ActionGenerator;
use self::bucket::Bucket;
pub use self::features::{FEATURES, STEPS};
pub use self::input::BeamInput;
use self::node::{Edge, Node};
pub use self::weights::DraftWeights;
use crate::bots::pentocity::planner::blueprint::layout::{
    Action, BeamState, MOST_CELLS, Purpose, StoredState,
};
use crate::bots::pentocity::planner::board::{Patch, Scene, StoredPatch};
use crate::bots::pentocity::planner::evaluation::{POINT, WeightedSum, steps_from};
use crate::bots::simd::{Kernel, Lanes};

/// The longest road that one action may lay.
const REACH: usize = 9;
/// A state this far behind the best of its bucket is not extended.
const MARGIN: i32 = 4 * POINT;
/// An upper bound on the actions that cover one cell, even with every shape in demand.
const ACTIONS_PER_CELL: usize = 256;

/// A beam search. It keeps its buffers from draft to draft.
pub struct Beam {
    pub actions: Vec<Action>,
    pub nodes: Vec<Node>,
    /// The best draft, in order.
    pub edges: Vec<Edge>,
    /// How many states have been valued.
    pub work: u64,
    generator: ActionGenerator,
    buckets: Vec<Bucket<Edge>>,
    /// Each anchor, and what remains of the strip from it on.
    anchors: Vec<[StoredPatch; 2]>,
    fitting: Vec<u32>,
    children: Vec<Child>,
}

#[derive(Clone, Copy)]
struct Child {
    stored: StoredState,
    edge: Edge,
    anchor: usize,
    score: i32,
}

impl Beam {
    pub fn new() -> Self {
        Beam {
            actions: Vec::new(),
            nodes: Vec::new(),
            edges: Vec::new(),
            work: 0,
            generator: ActionGenerator::new(),
            buckets: (0..=MOST_CELLS).map(|_| Bucket::with_room(0)).collect(),
            anchors: Vec::new(),
            fitting: Vec::new(),
            children: Vec::new(),
        }
    }

    /// Sizes the lists for searches up to `width`, so that none has to allocate.
    pub fn make_room(&mut self, width: usize) {
        if width > 0 {
            self.buckets.fill_with(|| Bucket::with_room(width));
            self.nodes.reserve(MOST_CELLS * width + 1);
            self.actions.reserve(MOST_CELLS * ACTIONS_PER_CELL);
            self.children.reserve(ACTIONS_PER_CELL);
            self.fitting.reserve(ACTIONS_PER_CELL);
            self.anchors.reserve(MOST_CELLS + 1);
            self.edges.reserve(MOST_CELLS);
        }
    }

    pub fn search(&mut self, input: &BeamInput) {
        input.land.instructions.run(Search { beam: self, input });
    }

    /// Makes the first node, from the land and the plots in stock.
    #[inline(always)]
    fn begin<L: Lanes>(&mut self, input: &BeamInput) {
        let window = input.stretch.window;
        self.buckets.iter_mut().for_each(|it| it.reset(input.width));
        self.anchors.clear();
        let (mut ahead, mut focus) = (window.cut::<L>(input.strip), Patch::none());
        for &(site, _) in &input.stretch.order {
            let anchor = window.patch::<L>([site]);
            self.anchors.push([anchor.store(), ahead.store()]);
            (ahead, focus) = (ahead - anchor, focus | anchor);
        }
        self.anchors.push([StoredPatch::default(), ahead.store()]);

        let mut state = BeamState::new(&Scene::<L>::new(input.land, window), input.catalogue.kind);
        let mut root = Node::default();
        self.actions.clear();
        for plot in input.stock.iter().rev().filter(|_| input.earns()) {
            let (outline, corner) = (
                plot.place.outline(input.catalogue.piece(plot.shape)),
                plot.place.corner,
            );
            let rim = window.patch::<L>(outline.rim_at(corner));
            let is_shown = outline.rim_at(corner).all(|site| window.shows(site));
            if is_shown && !(rim & focus).is_empty() && root.can_wait() {
                let cells = window.patch::<L>(outline.at(corner)).store();
                let action = Action {
                    cells,
                    rim: rim.store(),
                    purpose: Purpose::Waste,
                    corner,
                    anchor: 0,
                };
                if state.add_plot(&action) < 2 {
                    root.wait(self.actions.len() as u32);
                    self.actions.push(action);
                }
            }
        }
        root.stored = state.store();
        self.nodes.clear();
        self.nodes.push(root);
    }

    /// Makes nodes of the edges in a bucket.
    #[inline(always)]
    fn promote<L: Lanes>(&mut self, input: &BeamInput, anchor: usize) {
        let bucket = &self.buckets[anchor];
        let floor = bucket.best().map_or(0, |(score, _)| score - MARGIN);
        for (&score, edge) in bucket.scores.iter().zip(&bucket.items) {
            if score < floor {
                continue;
            }
            let node =
                self.nodes[edge.parent as usize].after::<L>(edge, &self.actions, input.earns());
            self.nodes.push(node);
        }
    }

    /// Lists the children of a node, by the actions from `first` on.
    #[inline(always)]
    fn extend<L: Lanes>(&mut self, input: &BeamInput, parent: usize, anchor: usize, first: usize) {
        let node = &self.nodes[parent];
        let state = BeamState::<L>::load(&node.stored);
        let (waiting, waiters) = node.waiting(&self.actions);
        let rings: [_; REACH] = steps_from(state.roads, state.usable);
        let mut fits = 0;
        for (index, action) in (first as u32..).zip(&self.actions[first..]) {
            self.fitting[fits] = index;
            fits += usize::from((action.cells.load() - state.usable).is_empty());
        }
        self.children.clear();
        for &index in &self.fitting[..fits] {
            let action = &self.actions[index as usize];
            let mut length = 0;
            match action.purpose {
                Purpose::Amenity { kind, size } if !state.can_use(action, kind, size) => continue,
                Purpose::Plot { .. } | Purpose::Road => {
                    while length < REACH && (action.cells.load() & rings[length]).is_empty() {
                        length += 1;
                    }
                }
                _ => {}
            }
            if length == REACH {
                continue;
            }
            let (mut child, road) = (state, road_from(action.rim.load(), &rings[..length]));
            let bonuses = child.apply(action, road, input.earns(), &waiting[..waiters]);
            let mut next = anchor + 1;
            while next < input.stretch.order.len()
                && (self.anchors[next][0].load() & child.usable).is_empty()
            {
                next += 1;
            }
            let gain =
                2 * POINT * bonuses + input.gain(node, action.purpose, length, next - anchor);
            let edge = Edge {
                road: road.store(),
                action: index,
                parent: parent as u32,
                gain: node.edge.gain + gain,
            };
            self.children.push(Child {
                stored: child.store(),
                edge,
                anchor: next,
                score: 0,
            });
        }
    }

    /// Values the children, in a loop with no branches, and offers them to their buckets.
    #[inline(always)]
    fn judge<L: Lanes>(&mut self, input: &BeamInput) {
        // Trying out favourites makes the features slower.
        self.work += (self.children.len() * (16 + input.favourites.len()) / 16) as u64;
        for child in &mut self.children {
            let mut sum = WeightedSum::new(input.weights);
            let (state, ahead) = (
                BeamState::<L>::load(&child.stored),
                self.anchors[child.anchor][1].load(),
            );
            features::count(
                input.catalogue.kind,
                &state,
                ahead,
                input.favourites,
                &mut sum,
            );
            child.score = child.edge.gain + sum.total();
        }
        for child in &self.children {
            let bucket = &mut self.buckets[child.anchor];
            if child.score > bucket.floor {
                bucket.offer(
                    child.score,
                    BeamState::<L>::load(&child.stored).key(),
                    child.edge,
                );
            }
        }
    }

    /// What remains of the strip from an anchor on.
    pub fn ahead(&self, anchor: usize) -> StoredPatch {
        self.anchors[anchor][1]
    }
}

/// A road from an action's `rim`, with a cell in each of `rings`. The action is beyond them all, so
/// the road cannot run through it.
#[inline(always)]
fn road_from<L: Lanes>(rim: Patch<L>, rings: &[Patch<L>]) -> Patch<L> {
    let (mut road, mut next) = (Patch::none(), rim);
    for &ring in rings.iter().rev() {
        let cell = (next & ring).first();
        (road, next) = (road | cell, cell.beside());
    }
    road
}

struct Search<'a> {
    beam: &'a mut Beam,
    input: &'a BeamInput<'a>,
}

impl Kernel for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Search { beam, input } = self;
        beam.begin::<L>(input);
        let barred = BeamState::<L>::load(&beam.nodes[0].stored).barred;
        let (mut extended, mut end) = (0, input.stretch.order.len());
        for anchor in 0..input.stretch.order.len() {
            // Out of time, the draft stops where it has got to.
            if input.deadline.has_passed() {
                end = anchor;
                break;
            }
            beam.promote::<L>(input, anchor);
            let nodes = extended..beam.nodes.len();
            if nodes.is_empty() {
                continue;
            }
            extended = nodes.end;
            let (first, mut open) = (beam.actions.len(), Patch::<L>::none());
            for node in &beam.nodes[nodes.clone()] {
                open = open | BeamState::<L>::load(&node.stored).usable;
            }
            beam.generator
                .cover(input, anchor, (open, barred), &mut beam.actions);
            beam.fitting
                .resize(beam.fitting.len().max(beam.actions.len() - first), 0);
            for node in nodes {
                beam.extend::<L>(input, node, anchor, first);
                beam.judge::<L>(input);
                if input.deadline.has_passed() {
                    break;
                }
            }
        }
        beam.edges.clear();
        let best = beam.buckets[end..].iter().find_map(Bucket::best);
        let mut last = best.map(|(_, edge)| *edge);
        while let Some(edge) = last {
            beam.edges.push(edge);
            last = (edge.parent > 0).then(|| beam.nodes[edge.parent as usize].edge);
        }
        beam.edges.reverse();
    }
}
