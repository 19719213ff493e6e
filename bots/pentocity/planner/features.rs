//! What the evaluation sees.
//!
//! Each empty cell is valued from two things: what stands on the 7 x 7 cells around it
//! ([`Terrain`]), and the [`Context`] of the whole game, which sets the weights.

use super::forecast::Forecast;
use super::grid::Rows;
use super::pieces::Class;

/// How far a cell sees in each direction.
pub const RADIUS: usize = 3;
/// The side of the square that a cell sees.
pub const SIGHT: usize = 2 * RADIUS + 1;

/// What can stand on a cell. An empty cell gives no input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    /// Shuts factories out of the cells beside it.
    Residence,
    /// Shuts residences out of the cells beside it.
    Factory,
    /// Serves the cells beside it, and is where new road starts.
    Road,
    /// Worth 2 to each later residence beside it: the planner lays whole ponds only.
    Water,
    /// Worth 2 likewise.
    Park,
    /// Beyond the edge: a wall that also serves as a road.
    Outside,
}

impl Terrain {
    pub const ALL: [Terrain; 6] = [
        Terrain::Residence,
        Terrain::Factory,
        Terrain::Road,
        Terrain::Water,
        Terrain::Park,
        Terrain::Outside,
    ];
}

/// The eight cells that touch a cell, as (row, column) steps. Which of them are taken is the
/// cell's *pattern*, and each of the 256 patterns has output weights of its own.
pub const PATTERN: [(i16, i16); 8] = [
    (-1, -1),
    (-1, 0),
    (-1, 1),
    (0, -1),
    (0, 1),
    (1, -1),
    (1, 0),
    (1, 1),
];

/// The number of features in a [`Context`].
pub const CONTEXT_FEATURES: usize = 16;

/// Each feature's usual value, which is taken from it. The first set of weights then plays a
/// typical game by itself, and the others hold only what is different.
const USUAL: [f32; CONTEXT_FEATURES] = [
    0.0, 0.4, 0.2, 0.2, 0.1, 0.1, 0.1, 0.2, 0.5, 0.2, 0.15, 0.3, 0.45, 0.15, 0.1, 0.05,
];

/// What kind of requests to expect and how far the game has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Context(pub [f32; CONTEXT_FEATURES]);

impl Context {
    /// `usable` is the empty land that a road can still reach.
    pub fn new(forecast: &Forecast, usable: &Rows, rejections: u32) -> Self {
        let requests = |class| forecast.share_of_requests(class);
        let area = |class| forecast.share_of_area(class);
        let residences = area(Class::Cross)
            + area(Class::Straight)
            + area(Class::Compact)
            + area(Class::Long)
            + area(Class::Twisted);
        let among_residences = |class| area(class) / (residences + 0.02);
        let open = open_cells(usable) as f32;
        let late = (1.0 - open / 700.0).max(0.0);
        let large = area(Class::LargeFactory).sqrt();
        // Each runs from 0 to 1.
        let features = [
            // Always on: the weights that every game shares.
            1.0,
            // Factories' share of the area requested: they earn no bonus and need a gap.
            1.0 - residences,
            // Hardly any factories, so every gap can go to a residence.
            (4.0 * residences - 3.0).max(0.0),
            // X among residences: it fits no straight wall and no corner.
            among_residences(Class::Cross),
            // Nearly all residences are X, which packs only on its own lattice.
            (3.0 * among_residences(Class::Cross) - 2.0).max(0.0),
            // I among residences: it wants straight lanes.
            among_residences(Class::Straight),
            // P among residences: it fills blunt corners.
            among_residences(Class::Compact),
            // L, N and Y among residences: they fill long notches.
            among_residences(Class::Long),
            // How many residence shapes are about: with more, an odd hole finds its filler.
            forecast.residence_variety(),
            // Factories of one or two cells, which fill any hole that has a road.
            requests(Class::TinyFactory).sqrt(),
            // Factories one cell wide, which fill slits.
            requests(Class::ThinFactory).sqrt(),
            // Factories of 4 x 4 and more, which end the game when no square is left.
            large,
            // The share of the land that is still open.
            open / 2304.0,
            // Rises over the last third of the open land: investments have less time to pay.
            late,
            // Rises over the last few open cells, and with each rejection.
            0.6 * (1.0 - open / 200.0).max(0.0) + 0.2 * rejections.min(2) as f32,
            // Late with large factories about, so small holes will stay empty.
            late * large,
        ];
        Context(std::array::from_fn(|index| features[index] - USUAL[index]))
    }
}

/// How many cells are the middle of a usable 3 x 3 square.
fn open_cells(usable: &Rows) -> u32 {
    Rows::build(|row| {
        let column = usable.0[row - 1] & usable.0[row] & usable.0[row + 1];
        column & column << 1 & column >> 1
    })
    .count()
}

#[cfg(test)]
mod tests {
    use super::super::pieces::Piece;
    use super::*;

    #[test]
    fn features_stay_in_range_and_follow_the_stream() {
        let mut forecast = Forecast::default();
        let before = Context::new(&forecast, &Rows::LAND, 0);
        for _ in 0..100 {
            forecast.observe(&Piece::factory(5, 5));
        }
        let after = Context::new(&forecast, &Rows::NONE, 2);
        for feature in before.0.into_iter().chain(after.0) {
            assert!((-1.0..=1.0).contains(&feature), "{feature}");
        }
        assert!(after.0[1] > before.0[1] + 0.4);
    }
}
