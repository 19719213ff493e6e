//! Pentocity in pictures.

mod lessons;

use super::{Cell, Kind, Land, Move, Pentocity, Placement, Rows, SIDE, Shape, Terrain, drawing};
use crate::games::scene::{self, Art, Attempt, CELL, Drawing, Frame, Look, Piece, Sprite};
use crate::games::{Catalogue, Refusal};

// The sprites are the buildings, by `Shape::index`, and then these single cells.
const RESIDENCE: u16 = Shape::COUNT as u16;
const FACTORY: u16 = RESIDENCE + 1;
const ROAD: u16 = RESIDENCE + 2;
const WATER: u16 = RESIDENCE + 3;
const POND: u16 = RESIDENCE + 4;
const PARK: u16 = RESIDENCE + 5;
const FIELD: u16 = RESIDENCE + 6;

/// The name, the tally and the markup of each of those cells.
const SINGLES: [(&str, u8, &str); 7] = [
    (
        "Residence",
        0,
        "<path class='residence' d='M11 11H89V89H11z'/>",
    ),
    ("Factory", 0, "<path class='factory' d='M11 11H89V89H11z'/>"),
    ("Road", 1, "<path class='road' d='M0 0H100V100H0z'/>"),
    (
        "Water",
        2,
        "<circle class='puddle' cx='50' cy='50' r='29'/>",
    ),
    (
        "Pond",
        2,
        "<path class='pond' d='M0 0H100V100H0z'/><path class='wave' d='M20 50q15-22 30 0t30 0'/>",
    ),
    ("Park", 3, "<path class='sapling' d='M50 20L81 78H19z'/>"),
    (
        "Field",
        3,
        "<path class='field' d='M0 0H100V100H0z'/><path class='tree' d='M50 24L74 72H26z'/>",
    ),
];

/// The gap between a building's outline and the edge of its cells.
const INSET: i64 = 11;

#[derive(Clone)]
pub struct Shown {
    /// Water and park in groups that are still too small for a bonus.
    ungrouped: Vec<(Cell, Terrain)>,
    score: i32,
    unreachable: Rows,
}

impl Shown {
    /// Draws new cells one by one, and redraws the water and park that they made large enough.
    fn draw_cells(
        &mut self,
        land: &Land,
        laid: impl Iterator<Item = (Cell, Terrain)>,
        frame: &mut Frame,
    ) {
        let piece = |(cell, terrain)| at(cell_sprite(land, cell, terrain), cell);
        let is_ungrouped = |laid| matches!(piece(laid).sprite, WATER | PARK);
        let grown = self.ungrouped.extract_if(.., |old| !is_ungrouped(*old));
        frame.changed.extend(grown.map(piece));
        for laid in laid {
            frame.laid.push(piece(laid));
            self.ungrouped.extend(is_ungrouped(laid).then_some(laid));
        }
    }
}

fn cell_sprite(land: &Land, cell: Cell, terrain: Terrain) -> u16 {
    match terrain {
        Terrain::Residence => RESIDENCE,
        Terrain::Factory => FACTORY,
        Terrain::Road => ROAD,
        Terrain::Water if land.is_pond(cell) => POND,
        Terrain::Water => WATER,
        Terrain::Park if land.is_field(cell) => FIELD,
        Terrain::Park => PARK,
    }
}

impl Drawing for Pentocity {
    type Shown = Shown;

    fn draw(&self) -> String {
        drawing::whole_land(&self.land)
    }

    fn draw_illegal(&self, chosen: &Move, refusal: &Refusal) -> String {
        match chosen {
            Move::Place(tried) => drawing::attempt(&self.land, self.request, tried, &refusal.cells),
            Move::Reject => self.draw(),
        }
    }

    fn art(&self) -> Art {
        let side = self.variant.side as i32;
        let look = Look {
            rows: side,
            cols: side,
            margin: 150 + 2 * side,
            coordinates: "[{row},{col}]",
            offer: "Request",
            gauge: "Rejections",
            earnings: &["for cells", "for a pond", "for a field"],
            ground: "land",
            tally: &["Buildings", "Road", "Water", "Park"],
            legend: &[
                (RESIDENCE, "Residence"),
                (FACTORY, "Factory"),
                (ROAD, "Road"),
                (POND, "Pond"),
                (WATER, "Water, too small"),
                (FIELD, "Field"),
                (PARK, "Park, too small"),
            ],
            // A variant keeps the name, whatever its number of rejections.
            endings: &[("three_rejections", "no rejections left")],
            pace: 10,
            style: include_str!("../../../../web/games/pentocity/scene.css"),
            controls: include_str!("../../../../web/games/pentocity/controls.js"),
        };
        let singles = SINGLES.map(|(name, tally, svg)| Sprite::single(name, Some(tally), svg));
        Art {
            title: Self::TITLE.into(),
            look,
            sprites: Shape::all().map(building).chain(singles).collect(),
            backdrop: backdrop(side, self.variant.ring_road),
            lessons: lessons::all(&self.variant),
        }
    }

    fn sprite_of(item: Shape) -> u16 {
        item.index() as u16
    }

    fn draw_opening(&self, frame: &mut Frame) -> Shown {
        let mut shown = Shown {
            ungrouped: Vec::new(),
            score: self.score,
            unreachable: [0; SIDE],
        };
        // A board does not say where one building ends, so each cell is drawn alone.
        shown.draw_cells(&self.land, self.land.filled(), frame);
        frame.gauge = Some([self.rejections, self.variant.rejections]);
        shown
    }

    fn draw_move(&self, shown: &mut Shown, item: Shape, made: Option<&Move>, frame: &mut Frame) {
        let Some(Move::Place(placement)) = made else {
            frame.verb = if made.is_none() { "Tried" } else { "Rejected" };
            frame.gauge = Some([self.rejections, self.variant.rejections]);
            return;
        };
        frame.verb = "Placed";
        let points = self.score - std::mem::replace(&mut shown.score, self.score);
        frame.laid.push(built(self, item, placement, points));
        let extras = placement.laid(item).skip(placement.cells.len());
        shown.draw_cells(&self.land, extras, frame);
        let before = std::mem::replace(&mut shown.unreachable, self.land.unreachable());
        let cut_off = std::array::from_fn(|row| shown.unreachable[row] & !before[row]);
        frame.cut_off = Cell::each_in(&cut_off).map(Into::into).collect();
    }

    fn draw_attempt(&self, item: Shape, chosen: &Move, refusal: &Refusal) -> Attempt {
        let laid = match chosen {
            Move::Place(placement) => placement.laid(item).collect(),
            Move::Reject => Vec::new(),
        };
        let mut land = self.land.clone();
        for &(cell, terrain) in &laid {
            if matches!(terrain, Terrain::Water | Terrain::Park) {
                land.lay(cell, terrain);
            }
        }
        let piece = |(cell, terrain)| at(cell_sprite(&land, cell, terrain), cell);
        Attempt::new(refusal, laid.into_iter().map(piece).collect(), land.side())
    }
}

fn backdrop(side: i32, has_ring_road: bool) -> String {
    // A small board is drawn larger, so its numbers take fewer units.
    let grid = scene::grid_markup([side; 2], 5, 125 + side);
    let grid = format!("<g font-size='{}'>{grid}</g>", 34 + side);
    if !has_ring_road {
        return grid;
    }
    let size = side * CELL + 180;
    format!("<rect class='ring' x='-90' y='-90' width='{size}' height='{size}' rx='60'/>{grid}")
}

fn at(sprite: u16, cell: Cell) -> Piece {
    Piece::new(sprite, cell.row, cell.col)
}

/// The building of a legal placement, with its `points` split by what earned them.
fn built(game: &Pentocity, request: Shape, placement: &Placement, points: i32) -> Piece {
    let cells = &placement.cells;
    let corner = cells.iter().fold(cells[0], |corner, cell| {
        Cell::new(corner.row.min(cell.row), corner.col.min(cell.col))
    });
    let mut rotations = request.rotations().iter().copied();
    let shape = rotations
        .find(|shape| shape.cells_at(corner).all(|cell| cells.contains(&cell)))
        .unwrap_or(request);
    let mut around = cells.iter().flat_map(|cell| cell.neighbours());
    let bonus = points - cells.len() as i32;
    // Under rules that give this building no bonus, `bonus` is 0.
    let has_pond = around.any(|cell| game.land.is_pond(cell));
    let pond = bonus.min(game.variant.pond_bonus * i32::from(has_pond));
    Piece {
        earned: [cells.len() as u8, pond as u8, (bonus - pond) as u8],
        ..at(shape.index() as u16, corner)
    }
}

fn building(shape: Shape) -> Sprite {
    let (title, open, close) = match shape.kind() {
        Kind::Residence => ("Residence ", "<path class='residence' d='", "z'/>"),
        Kind::Factory => (
            "Factory ",
            "<path class='factory' d='",
            "z'/><path class='works' d='M28 72V46l16 12V46l16 12V28h12V72z'/>",
        ),
    };
    let mut svg = String::with_capacity(160);
    svg += open;
    trace_outline(shape.cells(), &mut svg);
    svg += close;
    let rotations = shape.rotations();
    Sprite {
        name: [title, shape.name()].concat(),
        svg,
        cells: shape.cells().iter().map(|&cell| cell.into()).collect(),
        tally: Some(0),
        turned: Some(rotations[1 % rotations.len()].index() as u16),
    }
}

/// Appends the path round a building's sorted `cells`, clockwise from the first one's top edge.
fn trace_outline(cells: &[Cell], path: &mut String) {
    let left_of = |heading: Cell| Cell::new(-heading.col, heading.row);
    let right_of = |heading: Cell| Cell::new(heading.col, -heading.row);
    let start = (cells[0], Cell::new(0, 1));
    let (mut cell, mut heading) = start;
    let mut command = 'M';
    loop {
        // The wall is on the left. At a corner, the outline passes `reach` ahead of the centre.
        let (ahead, wall) = (cell.shifted(heading), left_of(heading));
        let half = i64::from(CELL) / 2;
        let mut corner = |reach: i64| {
            let along = |cell: i64, heading: i64, wall: i64| {
                cell * 2 * half + half + heading * reach + wall * (half - INSET)
            };
            let mut digits = itoa::Buffer::new();
            path.push(std::mem::replace(&mut command, ' '));
            path.push_str(digits.format(along(cell.col, heading.col, wall.col)));
            path.push(',');
            path.push_str(digits.format(along(cell.row, heading.row, wall.row)));
        };
        if !cells.contains(&ahead) {
            corner(half - INSET);
            heading = right_of(heading);
        } else if cells.contains(&ahead.shifted(wall)) {
            corner(half + INSET);
            (cell, heading) = (ahead.shifted(wall), wall);
        } else {
            cell = ahead;
        }
        if (cell, heading) == start {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Game, Token};

    fn cells(list: &[(i64, i64)]) -> Vec<Cell> {
        list.iter().map(|&(row, col)| Cell::new(row, col)).collect()
    }

    #[test]
    fn an_outline_has_a_point_at_each_corner() {
        let outline = |token| {
            let mut path = String::new();
            trace_outline(Shape::parse(token).unwrap().cells(), &mut path);
            path
        };
        assert_eq!(outline("1x2"), "M189,11 189,89 11,89 11,11");
        assert_eq!(outline("V"), "M89,11 89,211 289,211 289,289 11,289 11,11");
        assert_eq!(outline("X").split(' ').count(), 12);
    }

    #[test]
    fn the_fourth_cell_turns_water_into_a_pond_that_pays() {
        let mut game = Pentocity::new("standard").unwrap();
        let mut shown = game.draw_opening(&mut Frame::default());
        let upright = Shape::parse("I").unwrap();
        let mut play = |col, water: &[(i64, i64)], park: &[(i64, i64)]| {
            let chosen = Move::Place(Placement {
                water: cells(water),
                park: cells(park),
                ..Placement::of(upright, Cell::new(0, col))
            });
            game.deal(upright);
            game.play(&chosen).unwrap();
            let mut frame = Frame::default();
            game.draw_move(&mut shown, upright, Some(&chosen), &mut frame);
            frame
        };
        let sprites = |pieces: &[Piece]| pieces.iter().map(|p| p.sprite).collect::<Vec<_>>();

        let first = play(0, &[(0, 1), (1, 1), (2, 1)], &[]);
        assert_eq!(first.laid[0].earned, [5, 0, 0]);
        assert_eq!(sprites(&first.laid[1..]), [WATER; 3]);

        let second = play(2, &[(3, 1)], &[]);
        assert_eq!(second.laid[0].earned, [5, 2, 0]);
        assert_eq!(sprites(&second.laid[1..]), [POND]);
        assert_eq!(sprites(&second.changed), [POND; 3]);

        let third = play(9, &[], &[(0, 8), (1, 8), (2, 8), (3, 8)]);
        assert_eq!(third.laid[0].earned, [5, 0, 2]);
        assert_eq!(sprites(&third.laid[1..]), [FIELD; 4]);
    }
}
