//! What the beam remembers of a sketch, and of the way to it.

use super::super::patch::Stored;
use super::super::vector::Lanes;
use super::catalogue::SHAPES;
use super::sketch::{Planes, Sketch};
use super::stamps::{Stamp, Use};

/// The most plots that wait for a bonus at once.
const WAITING: usize = 8;

/// A step from one sketch to the next.
#[derive(Clone, Copy, Default)]
pub struct Stroke {
    pub road: Stored,
    pub stamp: u32,
    pub parent: u32,
    /// The prices, bonuses and costs of all strokes up to this one.
    pub gain: i32,
}

/// A sketch that has been extended.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub planes: Planes,
    pub stroke: Stroke,
    /// The stamps of the plots that lack a bonus and have an empty cell beside them.
    waiting: [u32; WAITING],
    waiters: u8,
    /// How many plots it has for each shape, and in all.
    pub plots: [u8; SHAPES],
    pub total: u8,
}

impl Node {
    /// The node that `stroke` leads to. `earns` says whether plots earn bonuses.
    #[inline(always)]
    pub fn after<L: Lanes>(&self, stroke: &Stroke, stamps: &[Stamp], earns: bool) -> Node {
        let (stamp, mut sketch) = (
            &stamps[stroke.stamp as usize],
            Sketch::<L>::load(&self.planes),
        );
        let (waiting, waiters) = self.waiting(stamps);
        sketch.draw(stamp, stroke.road.load(), earns, &waiting[..waiters]);
        let mut node = Node {
            planes: sketch.store(),
            stroke: *stroke,
            waiters: 0,
            ..*self
        };
        if let Use::Plot { shape, .. } = stamp.purpose {
            node.plots[usize::from(shape)] += 1;
            node.total += 1;
        }
        let hopeful = (sketch.lacking[0] | sketch.lacking[1]) & sketch.usable.beside();
        for &plot in [stroke.stamp].iter().chain(&self.waiting[..waiters]) {
            if node.can_wait() && !(stamps[plot as usize].cells.load() & hopeful).is_empty() {
                node.wait(plot);
            }
        }
        node
    }

    #[inline(always)]
    pub fn can_wait(&self) -> bool {
        usize::from(self.waiters) < WAITING
    }

    #[inline(always)]
    pub fn wait(&mut self, plot: u32) {
        self.waiting[usize::from(self.waiters)] = plot;
        self.waiters += 1;
    }

    /// The cells of its waiting plots, and how many those are.
    #[inline(always)]
    pub fn waiting(&self, stamps: &[Stamp]) -> ([Stored; WAITING], usize) {
        let cells = |plot| {
            stamps
                .get(plot as usize)
                .map_or(Stored::default(), |it| it.cells)
        };
        (self.waiting.map(cells), self.waiters.into())
    }
}
