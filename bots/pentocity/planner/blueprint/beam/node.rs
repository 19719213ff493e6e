//! What the beam remembers of a state, and of the way to it.

use crate::bots::pentocity::planner::blueprint::demand::SHAPES;
use crate::bots::pentocity::planner::blueprint::layout::{Action, BeamState, Purpose, StoredState};
use crate::bots::pentocity::planner::board::StoredPatch;
use crate::bots::simd::Lanes;

/// The most plots that wait for a bonus at once.
const WAITING: usize = 8;

/// A step from one state to the next.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub road: StoredPatch,
    pub action: u32,
    pub parent: u32,
    /// The prices, bonuses and costs of all edges up to this one.
    pub gain: i32,
}

/// A state that has been extended.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub stored: StoredState,
    pub edge: Edge,
    /// The actions of the plots that lack a bonus and have an empty cell beside them.
    waiting: [u32; WAITING],
    waiters: u8,
    /// How many plots it has for each shape, and in all.
    pub plots: [u8; SHAPES],
    pub total: u8,
}

impl Node {
    /// The node that `edge` leads to. `earns` says whether plots earn bonuses.
    #[inline(always)]
    pub fn after<L: Lanes>(&self, edge: &Edge, actions: &[Action], earns: bool) -> Node {
        let (action, mut state) = (
            &actions[edge.action as usize],
            BeamState::<L>::load(&self.stored),
        );
        let (waiting, waiters) = self.waiting(actions);
        state.apply(action, edge.road.load(), earns, &waiting[..waiters]);
        let mut node = Node {
            stored: state.store(),
            edge: *edge,
            waiters: 0,
            ..*self
        };
        if let Purpose::Plot { shape, .. } = action.purpose {
            node.plots[usize::from(shape)] += 1;
            node.total += 1;
        }
        let hopeful = (state.lacking[0] | state.lacking[1]) & state.usable.beside();
        for &plot in [edge.action].iter().chain(&self.waiting[..waiters]) {
            if node.can_wait() && !(actions[plot as usize].cells.load() & hopeful).is_empty() {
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
    pub fn waiting(&self, actions: &[Action]) -> ([StoredPatch; WAITING], usize) {
        let cells = |plot| {
            actions
                .get(plot as usize)
                .map_or(StoredPatch::default(), |it| it.cells)
        };
        (self.waiting.map(cells), self.waiters.into())
    }
}
