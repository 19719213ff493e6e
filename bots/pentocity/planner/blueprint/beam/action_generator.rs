//! Lists the actions that can cover one cell.

use super::input::BeamInput;
use crate::bots::pentocity::planner::blueprint::layout::{Action, Purpose, ShapeMask};
use crate::bots::pentocity::planner::board::{Outline, Patch, TETROMINOES};
use crate::bots::simd::Lanes;

/// The masks that every draft has.
pub struct ActionGenerator {
    dot: ShapeMask,
    /// One more cell for a pond or a field, and then new ones; each with its size.
    groups: Vec<(ShapeMask, u8)>,
}

impl ActionGenerator {
    pub fn new() -> Self {
        let dot: &[(i16, i16)] = &[(0, 0)];
        // The last tetromino, the square, has too short a shore to be worth trying.
        let shapes = [dot]
            .into_iter()
            .chain(TETROMINOES[..6].iter().map(|cells| &cells[..]));
        let groups: Vec<_> = shapes
            .flat_map(Outline::rotations)
            .map(|outline| (ShapeMask::new(&outline), outline.cells.len() as u8))
            .collect();
        ActionGenerator {
            dot: groups[0].0.clone(),
            groups,
        }
    }

    /// Adds every action that covers an anchor and lies within `open`. No plot takes `barred`
    /// cells.
    #[inline(always)]
    pub fn cover<L: Lanes>(
        &self,
        input: &BeamInput,
        anchor: usize,
        (open, barred): (Patch<L>, Patch<L>),
        actions: &mut Vec<Action>,
    ) {
        let (site, is_optional) = input.stretch.order[anchor];
        let (window, at) = (input.stretch.window, (anchor, site));
        for ((shape, entry), price) in (0..).zip(&input.catalogue.entries).zip(input.prices) {
            for (rotation, mask) in (0..).zip(&entry.masks).filter(|_| price.is_some()) {
                let purpose = Purpose::Plot { shape, rotation };
                mask.cover((window, open - barred), at, purpose, actions);
            }
        }
        if input.earns() {
            let first = actions.len();
            for &(ref mask, size) in &self.groups {
                mask.cover(
                    (window, open),
                    at,
                    Purpose::Amenity { kind: 0, size },
                    actions,
                );
            }
            // A field fits wherever a pond does.
            let ponds = first..actions.len();
            actions.extend_from_within(ponds.clone());
            for action in &mut actions[ponds] {
                if let Purpose::Amenity { kind, .. } = &mut action.purpose {
                    *kind = 1;
                }
            }
        }
        for &purpose in
            &[Purpose::Road, Purpose::Waste, Purpose::Leave][..2 + usize::from(is_optional)]
        {
            self.dot.cover((window, open), at, purpose, actions);
        }
    }
}
