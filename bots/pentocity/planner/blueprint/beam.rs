//! Lays out a stretch of land by beam search.
//!
//! The cells are settled in a fixed order. Sketches that have reached the same cell, their
//! *anchor*, compete in one bucket; the best are extended in every way that covers that cell.

use super::super::evaluation::{POINT, Weigher};
use super::super::features::steps_from;
use super::super::patch::{Patch, Stored};
use super::super::vector::{Kernel, Lanes};
use super::super::window::Scene;
use super::brief::Brief;
use super::bucket::Bucket;
use super::features;
use super::node::{Node, Stroke};
use super::sketch::{Planes, Sketch};
use super::stamps::{Kit, Stamp, Use};
use super::strips::MOST_CELLS;

/// A stamp gets no longer road.
const REACH: usize = 9;
/// A sketch this far behind the best of its bucket is not extended.
const MARGIN: i32 = 4 * POINT;
/// More stamps than cover one cell, even with every shape in demand.
const STAMPS_PER_CELL: usize = 256;

/// Its lists are kept from draft to draft.
pub struct Beam {
    pub stamps: Vec<Stamp>,
    pub nodes: Vec<Node>,
    /// The best draft, in order.
    pub strokes: Vec<Stroke>,
    /// How many sketches have been valued.
    pub work: u64,
    kit: Kit,
    buckets: Vec<Bucket<Stroke>>,
    /// Each anchor, and what remains of the strip from it on.
    anchors: Vec<[Stored; 2]>,
    fitting: Vec<u32>,
    children: Vec<Child>,
}

#[derive(Clone, Copy)]
struct Child {
    planes: Planes,
    stroke: Stroke,
    anchor: usize,
    score: i32,
}

impl Beam {
    pub fn new() -> Self {
        Beam {
            stamps: Vec::new(),
            nodes: Vec::new(),
            strokes: Vec::new(),
            work: 0,
            kit: Kit::new(),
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
            self.stamps.reserve(MOST_CELLS * STAMPS_PER_CELL);
            self.children.reserve(STAMPS_PER_CELL);
            self.fitting.reserve(STAMPS_PER_CELL);
            self.anchors.reserve(MOST_CELLS + 1);
            self.strokes.reserve(MOST_CELLS);
        }
    }

    pub fn search(&mut self, brief: &Brief) {
        brief.land.instructions.run(Search { beam: self, brief });
    }

    /// Makes the first node, from the land and the plots in stock.
    #[inline(always)]
    fn begin<L: Lanes>(&mut self, brief: &Brief) {
        let window = brief.stretch.window;
        self.buckets.iter_mut().for_each(|it| it.reset(brief.width));
        self.anchors.clear();
        let (mut ahead, mut focus) = (window.cut::<L>(brief.strip), Patch::none());
        for &(site, _) in &brief.stretch.order {
            let anchor = window.patch::<L>([site]);
            self.anchors.push([anchor.store(), ahead.store()]);
            (ahead, focus) = (ahead - anchor, focus | anchor);
        }
        self.anchors.push([Stored::default(), ahead.store()]);

        let mut sketch = Sketch::new(&Scene::<L>::new(brief.land, window), brief.catalogue.kind);
        let mut root = Node::default();
        self.stamps.clear();
        for plot in brief.stock.iter().rev().filter(|_| brief.earns()) {
            let (outline, corner) = (
                plot.place.outline(brief.catalogue.piece(plot.shape)),
                plot.place.corner,
            );
            let rim = window.patch::<L>(outline.rim_at(corner));
            let is_shown = outline.rim_at(corner).all(|site| window.shows(site));
            if is_shown && !(rim & focus).is_empty() && root.can_wait() {
                let cells = window.patch::<L>(outline.at(corner)).store();
                let stamp = Stamp {
                    cells,
                    rim: rim.store(),
                    purpose: Use::Waste,
                    corner,
                    anchor: 0,
                };
                if sketch.enrol(&stamp) < 2 {
                    root.wait(self.stamps.len() as u32);
                    self.stamps.push(stamp);
                }
            }
        }
        root.planes = sketch.store();
        self.nodes.clear();
        self.nodes.push(root);
    }

    /// Makes nodes of the strokes in a bucket.
    #[inline(always)]
    fn promote<L: Lanes>(&mut self, brief: &Brief, anchor: usize) {
        let bucket = &self.buckets[anchor];
        let floor = bucket.best().map_or(0, |(score, _)| score - MARGIN);
        for (&score, stroke) in bucket.scores.iter().zip(&bucket.items) {
            if score < floor {
                continue;
            }
            let node =
                self.nodes[stroke.parent as usize].after::<L>(stroke, &self.stamps, brief.earns());
            self.nodes.push(node);
        }
    }

    /// Lists the children of a node, by the stamps from `first` on.
    #[inline(always)]
    fn extend<L: Lanes>(&mut self, brief: &Brief, parent: usize, anchor: usize, first: usize) {
        let node = &self.nodes[parent];
        let sketch = Sketch::<L>::load(&node.planes);
        let (waiting, waiters) = node.waiting(&self.stamps);
        let rings: [_; REACH] = steps_from(sketch.roads, sketch.usable);
        let mut fits = 0;
        for (index, stamp) in (first as u32..).zip(&self.stamps[first..]) {
            self.fitting[fits] = index;
            fits += usize::from((stamp.cells.load() - sketch.usable).is_empty());
        }
        self.children.clear();
        for &index in &self.fitting[..fits] {
            let stamp = &self.stamps[index as usize];
            let mut length = 0;
            match stamp.purpose {
                Use::Amenity { kind, size } if !sketch.can_use(stamp, kind, size) => continue,
                Use::Plot { .. } | Use::Road => {
                    while length < REACH && (stamp.cells.load() & rings[length]).is_empty() {
                        length += 1;
                    }
                }
                _ => {}
            }
            if length == REACH {
                continue;
            }
            let (mut child, road) = (sketch, road_from(stamp.rim.load(), &rings[..length]));
            let bonuses = child.draw(stamp, road, brief.earns(), &waiting[..waiters]);
            let mut next = anchor + 1;
            while next < brief.stretch.order.len()
                && (self.anchors[next][0].load() & child.usable).is_empty()
            {
                next += 1;
            }
            let gain = 2 * POINT * bonuses + brief.gain(node, stamp.purpose, length, next - anchor);
            let stroke = Stroke {
                road: road.store(),
                stamp: index,
                parent: parent as u32,
                gain: node.stroke.gain + gain,
            };
            self.children.push(Child {
                planes: child.store(),
                stroke,
                anchor: next,
                score: 0,
            });
        }
    }

    /// Values the children, in a loop with no branch to hold it up, and offers them to their buckets.
    #[inline(always)]
    fn judge<L: Lanes>(&mut self, brief: &Brief) {
        // Trying out favourites makes the features slower.
        self.work += (self.children.len() * (16 + brief.favourites.len()) / 16) as u64;
        for child in &mut self.children {
            let mut weigher = Weigher::new(brief.weights);
            let (sketch, ahead) = (
                Sketch::<L>::load(&child.planes),
                self.anchors[child.anchor][1].load(),
            );
            features::count(
                brief.catalogue.kind,
                &sketch,
                ahead,
                brief.favourites,
                &mut weigher,
            );
            child.score = child.stroke.gain + weigher.total();
        }
        for child in &self.children {
            let bucket = &mut self.buckets[child.anchor];
            if child.score > bucket.floor {
                bucket.offer(
                    child.score,
                    Sketch::<L>::load(&child.planes).key(),
                    child.stroke,
                );
            }
        }
    }

    /// What remains of the strip from an anchor on.
    #[allow(dead_code, reason = "the tuner calls it")]
    pub fn ahead(&self, anchor: usize) -> Stored {
        self.anchors[anchor][1]
    }
}

/// A road from a stamp's `rim`, with a cell in each of `rings`. The stamp is beyond them all, so the
/// road cannot run through it.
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
    brief: &'a Brief<'a>,
}

impl Kernel for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Search { beam, brief } = self;
        beam.begin::<L>(brief);
        let barred = Sketch::<L>::load(&beam.nodes[0].planes).barred;
        let (mut extended, mut end) = (0, brief.stretch.order.len());
        for anchor in 0..brief.stretch.order.len() {
            // Out of time, the draft stops where it has got to.
            if brief.deadline.has_passed() {
                end = anchor;
                break;
            }
            beam.promote::<L>(brief, anchor);
            let nodes = extended..beam.nodes.len();
            if nodes.is_empty() {
                continue;
            }
            extended = nodes.end;
            let (first, mut open) = (beam.stamps.len(), Patch::<L>::none());
            for node in &beam.nodes[nodes.clone()] {
                open = open | Sketch::<L>::load(&node.planes).usable;
            }
            beam.kit
                .cover(brief, anchor, (open, barred), &mut beam.stamps);
            beam.fitting
                .resize(beam.fitting.len().max(beam.stamps.len() - first), 0);
            for node in nodes {
                beam.extend::<L>(brief, node, anchor, first);
                beam.judge::<L>(brief);
                if brief.deadline.has_passed() {
                    break;
                }
            }
        }
        beam.strokes.clear();
        let best = beam.buckets[end..].iter().find_map(Bucket::best);
        let mut last = best.map(|(_, stroke)| *stroke);
        while let Some(stroke) = last {
            beam.strokes.push(stroke);
            last = (stroke.parent > 0).then(|| beam.nodes[stroke.parent as usize].stroke);
        }
        beam.strokes.reverse();
    }
}
