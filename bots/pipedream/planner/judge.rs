//! Turns an appraisal and a position's traits into a value, by the learnt weights.
//!
//! The weights are fitted to the differences between the moves of one turn. So a value says how
//! much better one move is than another, in points, and nothing about the final score.

use super::appraisal::{Appraisal, Appraiser};
use super::grid::{CELLS, Cells, TILES, WIDTH, each};
use super::homes::Homes;
use super::outlook::Outlook;
use super::position::Position;
use super::shape::Shape;

/// A weight has a value at each of these numbers of empty cells, and is linear between them.
pub const PHASES: [u32; 4] = [48, 26, 10, 0];
pub type Phased = [f32; PHASES.len()];

pub const TRAITS: usize = Shape::COUNT + Outlook::COUNT + Homes::COUNT;
/// The columns up to the middle one. The right half of the grid mirrors the left.
pub const HALF_WIDTH: usize = WIDTH.div_ceil(2);

/// What each part of a `Verdict` counts for once the search has looked ahead. Some traits only
/// guess at what the look-ahead finds out, so neither counts in full.
const BLEND: [f32; 3] = [1.0, 0.65, 0.75];

/// All that the tuner learns.
#[derive(Clone)]
pub struct Weights {
    /// For a point of the appraisal.
    pub appraisal: Phased,
    /// For `Shape`, `Outlook` and `Homes`, in that order.
    pub traits: [(&'static str, Phased); TRAITS],
    /// `[tile][row][column]`: for a tile on that cell. These fade as the grid fills.
    pub spots: [[[f32; HALF_WIDTH]; WIDTH]; TILES],
}

/// What the search makes of a move.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// The appraisal of the position after it, times its weight.
    pub appraised: f32,
    /// What that position's traits add.
    pub correction: f32,
    /// What placing the rest of the queue adds to both.
    pub foresight: f32,
}

impl Verdict {
    pub fn parts(self) -> [f32; 3] {
        [self.appraised, self.correction, self.foresight]
    }
}

/// How much each phase counts with so many cells empty. The parts add up to 1.
pub fn phase_parts(empty_cells: u32) -> Phased {
    let later = (1..PHASES.len())
        .find(|&phase| PHASES[phase] <= empty_cells)
        .unwrap_or(1);
    let part = (empty_cells - PHASES[later]) as f32 / (PHASES[later - 1] - PHASES[later]) as f32;
    let mut parts = Phased::default();
    (parts[later - 1], parts[later]) = (part, 1.0 - part);
    parts
}

/// What is left of the weights of spots.
pub fn spot_fading(empty_cells: u32) -> f32 {
    empty_cells as f32 / PHASES[0] as f32
}

/// The index in the flattened `Weights::spots` for `tile` on `cell`.
pub fn spot(tile: usize, cell: usize) -> usize {
    const MIRRORED: [usize; TILES] = [0, 1, 2, 4, 3, 6, 5];
    let (x, y) = (cell % WIDTH, cell / WIDTH);
    let (x, tile) = (x, tile).min((WIDTH - 1 - x, MIRRORED[tile]));
    (tile * WIDTH + y) * HALF_WIDTH + x
}

#[inline(always)]
pub fn traits_of(
    appraiser: &Appraiser,
    position: &Position,
    in_view: &[u8; TILES],
    appraisal: &Appraisal,
) -> [f32; TRAITS] {
    let (outlook, votes) = Outlook::of(appraiser, position, in_view, appraisal);
    let mut traits = [0.0; TRAITS];
    let (shape_part, rest) = traits.split_at_mut(Shape::COUNT);
    let (outlook_part, homes_part) = rest.split_at_mut(Outlook::COUNT);
    shape_part.copy_from_slice(&Shape::of(position).values());
    outlook_part.copy_from_slice(&outlook.values());
    homes_part.copy_from_slice(&Homes::of(position, in_view, &votes).values());
    traits
}

/// The weights for one turn.
pub struct Judge {
    pub appraisal: f32,
    pub blend: [f32; 3],
    traits: [f32; TRAITS],
    spots: [[f32; CELLS]; TILES],
    /// The tiles of the root, whose spots count for all moves alike.
    laid: [Cells; TILES],
}

impl Judge {
    pub fn new(weights: &Weights, root: &Position) -> Self {
        let empty_cells = root.empty.count_ones();
        let (parts, fading) = (phase_parts(empty_cells), spot_fading(empty_cells));
        let now = |phased: Phased| dot(&phased, &parts);
        let spots = weights.spots.as_flattened().as_flattened();
        let mut judge = Judge {
            appraisal: now(weights.appraisal),
            blend: BLEND,
            traits: weights.traits.map(|(_, phased)| now(phased)),
            spots: std::array::from_fn(|tile| {
                std::array::from_fn(|cell| fading * spots[spot(tile, cell)])
            }),
            laid: root.tiles,
        };
        if empty_cells == 0 {
            // Now a move must also be weighed against stopping, which takes true points.
            (judge.appraisal, judge.blend, judge.traits) = (1.0, [1.0; 3], [0.0; TRAITS]);
        }
        judge
    }

    /// What a position's traits add to its value. `traits` may be those of its `Shape` alone.
    #[inline(always)]
    pub fn correction(&self, position: &Position, traits: &[f32]) -> f32 {
        let mut sum = dot(traits, &self.traits);
        for (tile, spots) in self.spots.iter().enumerate() {
            for cell in each(position.tiles[tile] & !self.laid[tile]) {
                sum += spots[cell];
            }
        }
        sum
    }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The traits' names, in the order of their weights.
#[allow(dead_code, reason = "the tuner calls it")]
pub fn names() -> impl Iterator<Item = &'static str> {
    [Shape::NAMES, Outlook::NAMES, Homes::NAMES]
        .into_iter()
        .flatten()
        .copied()
}

#[cfg(test)]
mod tests {
    use super::super::grid::{DOWN_LEFT, RIGHT_DOWN};
    use super::super::weights::TUNED;
    use super::*;

    #[test]
    fn the_weights_are_those_of_these_traits() {
        assert!(
            names().eq(TUNED.traits.map(|(name, _)| name)),
            "run the tuner again"
        );
    }

    #[test]
    fn phases_blend_into_each_other() {
        assert_eq!(phase_parts(48), [1.0, 0.0, 0.0, 0.0]);
        assert_eq!(phase_parts(18), [0.0, 0.5, 0.5, 0.0]);
        assert_eq!(phase_parts(0), [0.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn mirror_images_share_a_spot() {
        let (c, z) = (usize::from(RIGHT_DOWN), usize::from(DOWN_LEFT));
        assert_eq!([spot(c, 0), spot(c, 3)], [spot(z, 6), spot(z, 3)]);
        assert_ne!(spot(c, 0), spot(z, 0));
    }
}
