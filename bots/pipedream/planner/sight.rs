//! All that the network is shown of a position, just after a placement.

use super::appraisal::{Appraisal, Appraiser};
use super::grid::{CELLS, CROSS, HORIZONTAL, QUEUE, TILES, VERTICAL, bit, opposite, tally};
use super::homes::Homes;
use super::layers::add;
use super::outlook::{Demand, Outlook};
use super::position::Position;
use super::shape::Shape;
use super::site::{FIRST_SYMMETRIC, Site};
use super::votes::Votes;

/// The tiles that are known between a placement and the next deal.
pub const KNOWN: usize = QUEUE - 1;

pub const BOARD_INPUTS: usize = Shape::COUNT + Outlook::COUNT + Site::COUNT - FIRST_SYMMETRIC;
pub const TILE_INPUTS: usize = Homes::COUNT + Demand::COUNT;
pub const CELL_INPUTS: usize = Site::COUNT;

/// A position, and what its appraisal found. It is small enough for the tuner to keep millions.
#[derive(Clone)]
pub struct Sight {
    pub position: Position,
    pub queue: [u8; KNOWN],
    /// The appraisal.
    pub points: f32,
    pub outlook: Outlook,
    pub demands: [Demand; TILES],
    pub votes: Votes,
}

/// The traits of a `Sight`, laid out for the network.
#[derive(Clone)]
pub struct Inputs {
    /// `Shape`, `Outlook`, and the sums of the symmetric traits of each `Site`.
    pub board: [f32; BOARD_INPUTS],
    /// `Homes` and `Demand`.
    pub tiles: [[f32; TILE_INPUTS]; TILES],
    pub cells: [[f32; CELL_INPUTS]; CELLS],
}

impl Inputs {
    pub const BLANK: Self = Inputs {
        board: [0.0; BOARD_INPUTS],
        tiles: [[0.0; TILE_INPUTS]; TILES],
        cells: [[0.0; CELL_INPUTS]; CELLS],
    };
}

impl Sight {
    #[inline(always)]
    pub fn new(
        appraiser: &Appraiser,
        position: &Position,
        queue: [u8; KNOWN],
        appraisal: &Appraisal,
    ) -> Self {
        let (outlook, demands, votes) = Outlook::of(appraiser, position, &tally(&queue), appraisal);
        Sight {
            position: *position,
            queue,
            points: appraisal.points,
            outlook,
            demands,
            votes,
        }
    }

    /// The part of the routes that lack `tile` on `cell`.
    #[inline(always)]
    pub fn wanted(&self, tile: usize, cell: usize) -> f32 {
        let (held, wanted) = (self.position.layout[cell % 64], tile as u8);
        let is_served =
            (held == wanted) | (held == CROSS) & matches!(wanted, VERTICAL | HORIZONTAL);
        self.votes.part(tile, cell) * f32::from(!is_served)
    }

    /// Writes the traits of the position, or of its mirror image, which is worth the same. The tiles'
    /// traits tell no tile from its image, so they keep their order.
    #[inline(always)]
    pub fn describe(&self, mirrored: bool, inputs: &mut Inputs) {
        let (mut head, mut piped) = (self.position.ooze, 0);
        while let Some(next) = head.next_on(&self.position.layout) {
            (piped, head) = (piped | bit(head.cell), next);
        }
        let mut homes = [Homes::default(); TILES];
        for (tile, row) in inputs.tiles.iter_mut().enumerate() {
            homes[tile] = Homes::of(self, tile as u8, head.cell);
            join(row, [&homes[tile].values(), &self.demands[tile].values()]);
        }
        for cell in 0..CELLS {
            let site = Site::of(self, &homes, cell, piped, head.cell);
            if mirrored {
                inputs.cells[opposite(cell)] = site.mirrored().values();
            } else {
                inputs.cells[cell] = site.values();
            }
        }

        let mut sums = [0.0; CELL_INPUTS - FIRST_SYMMETRIC];
        for site in &inputs.cells {
            add(&mut sums, &site[FIRST_SYMMETRIC..]);
        }
        let shape = Shape::of(&self.position);
        join(
            &mut inputs.board,
            [&shape.values(), &self.outlook.values(), &sums],
        );
    }
}

/// Writes the parts end to end.
#[inline(always)]
fn join<const PARTS: usize>(mut row: &mut [f32], parts: [&[f32]; PARTS]) {
    for part in parts {
        row[..part.len()].copy_from_slice(part);
        row = &mut row[part.len()..];
    }
}
