//! Turns a spot for a building into a legal placement, with a road if it needs one.

use std::collections::VecDeque;

use tilejudge::games::pentocity::{Cell, Land, Placement, Rule, Rules, SIDE, Shape, Terrain};

/// Places some rotation of `request` with its top left at `corner`, if the rules allow it.
pub fn place_at(land: &Land, rules: Rules, request: Shape, corner: Cell) -> Option<Placement> {
    let rotations = request.rotations().iter();
    let mut fitting =
        rotations.filter(|shape| shape.cells_at(corner).all(|cell| land.is_empty(cell)));
    fitting.find_map(|&shape| {
        let mut placement = Placement::of(shape, corner);
        if let Err(violation) = land.check(rules, request, &placement) {
            // A missing road is checked last, so a road is then all that it lacks.
            if violation.rule != Rule::NoRoad {
                return None;
            }
            placement.road = shortest_road(land, &placement.cells)?;
        }
        Some(placement)
    })
}

/// Searches outwards from the building until it meets a road or the edge of the land.
fn shortest_road(land: &Land, building: &[Cell]) -> Option<Vec<Cell>> {
    let mut came_from = [[None; SIDE]; SIDE];
    let mut frontier: VecDeque<Cell> = building.iter().copied().collect();
    while let Some(from) = frontier.pop_front() {
        for cell in from
            .neighbours()
            .filter(|cell| land.is_empty(*cell) && !building.contains(cell))
        {
            let step = &mut came_from[cell.row as usize][cell.col as usize];
            if step.is_some() {
                continue;
            }
            *step = Some(from);
            let is_on_edge = cell.neighbours().count() < 4;
            if is_on_edge
                || cell
                    .neighbours()
                    .any(|next| next.is_in(land.rows(Terrain::Road)))
            {
                let back = |cell: &Cell| came_from[cell.row as usize][cell.col as usize];
                let path = std::iter::successors(Some(cell), back);
                return Some(path.take_while(|cell| !building.contains(cell)).collect());
            }
            frontier.push_back(cell);
        }
    }
    None
}
