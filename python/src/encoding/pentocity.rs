//! Pentocity's planes and actions. docs/python.md lists them.

use tilejudge::games::Game;
use tilejudge::games::generator::Draws;
use tilejudge::games::pentocity::{
    Cell, Kind, Land, Move, Pentocity, Placement, Rows, Shape, Terrain,
};

use super::{Encoding, Spaces};
use crate::actions::Actions;

const TERRAINS: [Terrain; 5] = [
    Terrain::Residence,
    Terrain::Factory,
    Terrain::Road,
    Terrain::Water,
    Terrain::Park,
];

// The planes of an observation are the terrains, and then these.
const DRAFTED: usize = 5;
const REQUEST: usize = 6;
const REJECTIONS_LEFT: usize = 7;
const PLANES: usize = 8;

// The actions are a plane for each rotation, then one for each of these, then the rejection.
const ROTATIONS: usize = 4;
const DRAFTABLE: [Terrain; 3] = [Terrain::Road, Terrain::Water, Terrain::Park];

/// Road, water and park that will be laid with the next building.
#[derive(Default)]
pub struct Draft {
    cells: Placement,
    /// The land with those cells, once there are any.
    land: Option<Box<Land>>,
}

impl Draft {
    fn land<'a>(&'a self, game: &'a Pentocity) -> &'a Land {
        self.land.as_deref().unwrap_or(game.land())
    }
}

/// Spreads bit rows over a plane, eight cells at a time.
fn spread<T: Copy>(rows: &Rows, side: usize, plane: &mut [T], bytes: &[[T; 8]; 256]) {
    for (&row, line) in rows
        .iter()
        .zip(plane.chunks_exact_mut(side))
        .filter(|(row, _)| **row != 0)
    {
        // The last eight cells overlap those before them. A side is at least ten.
        line[side - 8..].copy_from_slice(&bytes[usize::from((row >> (side - 8)) as u8)]);
        for (eight, byte) in line.as_chunks_mut().0.iter_mut().zip(row.to_le_bytes()) {
            *eight = bytes[usize::from(byte)];
        }
    }
}

/// Each byte's bits, from the lowest.
const fn bits<T: Copy>(zero: T, one: T) -> [[T; 8]; 256] {
    let (mut bytes, mut index) = ([[zero; 8]; 256], 0);
    while index < 256 * 8 {
        if (index / 8) >> (index % 8) & 1 == 1 {
            bytes[index / 8][index % 8] = one;
        }
        index += 1;
    }
    bytes
}

static NUMBERS: [[u8; 8]; 256] = bits(0, 1);
static FLAGS: [[bool; 8]; 256] = bits(false, true);

/// The plane and the cell of an action.
fn split(side: usize, action: usize) -> (usize, Cell) {
    let (row, col) = (action / side % side, action % side);
    (action / (side * side), Cell::new(row as i64, col as i64))
}

fn join(side: usize, plane: usize, cell: Cell) -> usize {
    (plane * side + cell.row as usize) * side + cell.col as usize
}

impl Encoding for Pentocity {
    type Draft = Draft;

    fn spaces(&self) -> Spaces {
        let side = self.land().side();
        Spaces {
            observation: [PLANES, side, side],
            actions: (ROTATIONS + DRAFTABLE.len()) * side * side + 1,
        }
    }

    fn observe(&self, draft: &Draft, observation: &mut [u8], mask: &mut [bool]) {
        let land = draft.land(self);
        let (side, area) = (land.side(), land.side().pow(2));
        let drafted = std::array::from_fn(|row| land.taken()[row] ^ self.land().taken()[row]);
        let terrains = TERRAINS
            .map(|terrain| land.rows(terrain))
            .into_iter()
            .enumerate();
        for (plane, rows) in terrains.chain([(DRAFTED, &drafted)]) {
            spread(
                rows,
                side,
                &mut observation[plane * area..][..area],
                &NUMBERS,
            );
        }
        let left = self.variant().rejections.saturating_sub(self.rejections());
        observation[REJECTIONS_LEFT * area..][..area.min(left as usize)].fill(1);
        mask[mask.len() - 1] = true;

        let Some(&request) = self.dealt().first() else {
            return;
        };
        let left = if request.kind() == Kind::Factory {
            5
        } else {
            0
        };
        for cell in request.cells_at(Cell::new(0, left)) {
            observation[join(side, REQUEST, cell)] = 1;
        }
        let empty = land.taken().map(|row| !row);
        let draftable = (ROTATIONS..).zip([land.road_starts(), empty]);
        for (plane, rows) in self
            .variant()
            .corners(land, request)
            .enumerate()
            .chain(draftable)
        {
            spread(&rows, side, &mut mask[plane * area..][..area], &FLAGS);
        }
        // Park can go wherever water can.
        let water = (ROTATIONS + 1) * area;
        mask.copy_within(water..water + area, water + area);
    }

    fn add_to_draft(&self, draft: &mut Draft, action: usize) -> bool {
        let (plane, cell) = split(self.land().side(), action);
        let Some(&terrain) = DRAFTABLE.get(plane.wrapping_sub(ROTATIONS)) else {
            return false;
        };
        let land = draft
            .land
            .get_or_insert_with(|| Box::new(self.land().clone()));
        let list = match terrain {
            Terrain::Road if !cell.is_in(&land.road_starts()) => return false,
            Terrain::Road => &mut draft.cells.road,
            Terrain::Water => &mut draft.cells.water,
            _ => &mut draft.cells.park,
        };
        let is_laid = land.lay(cell, terrain);
        list.extend(is_laid.then_some(cell));
        is_laid
    }

    fn move_of(&self, draft: &Draft, action: usize) -> Option<Move> {
        let (plane, corner) = split(self.land().side(), action);
        if plane == ROTATIONS + DRAFTABLE.len() {
            return Some(Move::Reject);
        }
        let shape = *self.dealt().first()?.rotations().get(plane)?;
        let sited = self.variant().site(draft.land(self), shape, corner);
        // Where the building cannot go, the referee names the rule.
        let sited = sited.unwrap_or_else(|| Placement::of(shape, corner));
        let mut placement = Placement {
            cells: sited.cells,
            ..draft.cells.clone()
        };
        placement.road.extend(sited.road);
        Some(Move::Place(placement))
    }

    fn legal_actions(&self) -> Actions {
        let side = self.land().side();
        let mut rows = vec![0; (ROTATIONS + DRAFTABLE.len()) * side + 1];
        if let Some(&request) = self.dealt().first() {
            let corners = self.variant().corners(self.land(), request);
            for (plane, corners) in rows.chunks_mut(side).zip(corners) {
                plane.copy_from_slice(&corners[..side]);
            }
        }
        rows[(ROTATIONS + DRAFTABLE.len()) * side] = 1;
        Actions::new(rows, side)
    }

    fn random_placement(&self, draws: &mut Draws) -> Move {
        // The rejection comes last, so it is drawn only if it is alone.
        let actions = self.legal_actions();
        let action = actions.get(draws.below(actions.len() as u64 - 1) as usize);
        let chosen = action.and_then(|action| self.move_of(&Draft::default(), action));
        chosen.unwrap_or_default()
    }

    fn actions_of(&self, played: &Move) -> Vec<usize> {
        let (Move::Place(placement), Some(request)) = (played, self.dealt().first()) else {
            return vec![self.spaces().actions - 1];
        };
        let side = self.land().side();
        let cells = placement.cells.iter().copied();
        let corner = cells
            .reduce(|a, b| Cell::new(a.row.min(b.row), a.col.min(b.col)))
            .unwrap_or(Cell::new(0, 0));
        let shape = Shape::from_cells(request.kind(), &placement.cells);
        let rotation = request
            .rotations()
            .iter()
            .position(|&each| Some(each) == shape);
        let place = join(side, rotation.unwrap_or(0), corner);

        let on = |plane, cells: &[Cell]| {
            Vec::from_iter(
                cells
                    .iter()
                    .map(|&cell| join(side, ROTATIONS + plane, cell)),
            )
        };
        let (mut draft, mut actions) = (
            Draft::default(),
            [on(1, &placement.water), on(2, &placement.park)].concat(),
        );
        actions.retain(|&action| self.add_to_draft(&mut draft, action));
        // The road is free if it is the shortest. If not, it is drafted outwards from the old roads.
        if !self
            .move_of(&draft, place)
            .is_some_and(|free| Self::is_same_move(&free, played))
        {
            let mut road = on(0, &placement.road);
            while let Some(index) = road
                .iter()
                .position(|&action| self.add_to_draft(&mut draft, action))
            {
                actions.push(road.swap_remove(index));
            }
        }
        actions.push(place);
        actions
    }
}
