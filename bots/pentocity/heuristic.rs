//! `heuristic` for Pentocity: a bot to learn from. docs/tutorial.md builds it up in Python.
//!
//! It looks at one request at a time, and remembers nothing:
//!
//! 1. [`Search::shortlist`] picks a few snug places. Residences fill the land from the top and
//!    factories from the bottom, so the gap between the two kinds is needed only once.
//! 2. [`Search::value`] scores each: the points that it earns, less what it does to the empty land.
//! 3. [`Search::with_amenity`] tries a pond and a field on the best of them.
//!
//! It also shows its thinking in replays, with [`Bot::metrics`] and [`Bot::marks`].

use tilejudge::bot::{Bot, Mark, Turn};
use tilejudge::games::pentocity::{
    Cell, Kind, Land, Move, Pentocity, Placement, Rows, Shape, Terrain, Variant, View, beside,
};

/// The places that are looked at, those of them that are valued, and those that get amenities.
const PLACES: usize = 100;
const SHORTLIST: usize = 16;
const FINALISTS: usize = 2;
/// In the shortlist, a road, a pond or a field counts as much as this many touching sides.
const ATTRACTION: usize = 3;

// What a move does to the land, in points. Empty land is worth about a point a cell.
/// Each side of the building that faces an empty cell. Fewer sides mean a tighter fit.
const OPEN_SIDE: f32 = -0.6;
/// Each new cell of road, and each side of it where a later building could stand.
const ROAD_CELL: f32 = -0.5;
const OPEN_ROADSIDE: f32 = 0.3;
/// Each side of a road that the building takes. It needs only one.
const TAKEN_ROADSIDE: f32 = -0.2;
/// Each new cell of water or park, and each side of it where a later residence could stand.
const AMENITY_CELL: f32 = -0.9;
const OPEN_SHORE: f32 = 0.1;
/// Each row between the building and its kind's end of the land.
const ROW: f32 = -0.2;
/// Each side of the move that faces a dead end, which few shapes can fill.
const DEAD_END: f32 = -0.3;

/// This many joined cells make a pond or a field.
const AMENITY_SIZE: usize = 4;
const STEPS: [Cell; 4] = [
    Cell::new(-1, 0),
    Cell::new(0, -1),
    Cell::new(0, 1),
    Cell::new(1, 0),
];

pub struct Heuristic {
    rules: Variant,
    /// What the last search found, kept only to be shown.
    metrics: Vec<(String, f64)>,
    marks: Vec<Mark>,
}

impl Heuristic {
    pub fn new(rules: Variant) -> Self {
        Self {
            rules,
            metrics: Vec::new(),
            marks: Vec::new(),
        }
    }
}

impl Bot<Pentocity> for Heuristic {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let search = Search {
            rules: &self.rules,
            land: &turn.view.board,
            request: turn.view.request,
        };
        let places = search.shortlist();
        let mut choices: Vec<Choice> = places.filter_map(|place| search.value(place)).collect();
        choices.sort_by(|a, b| b.value.total_cmp(&a.value));
        self.metrics = vec![("choices".into(), choices.len() as f64)];
        let finalists = choices.into_iter().take(FINALISTS);
        let mut finalists: Vec<Choice> = finalists
            .map(|choice| search.with_amenity(choice, Terrain::Water))
            .map(|choice| search.with_amenity(choice, Terrain::Park))
            .collect();
        finalists.sort_by(|a, b| b.value.total_cmp(&a.value));
        let mut finalists = finalists.into_iter();
        let best = finalists.next();
        self.metrics.extend(
            best.as_ref()
                .map(|best| ("value".into(), best.value.into())),
        );
        self.marks = finalists.map(Choice::into_mark).collect();
        best.map_or(Move::Reject, |choice| Move::Place(choice.placement))
    }

    /// How many places it had to choose from, and what the best was worth.
    fn metrics(&mut self) -> Vec<(String, f64)> {
        std::mem::take(&mut self.metrics)
    }

    /// Where it would have built otherwise.
    fn marks(&mut self) -> Vec<Mark> {
        std::mem::take(&mut self.marks)
    }
}

/// A legal placement, and what it is worth.
struct Choice {
    placement: Placement,
    value: f32,
}

impl Choice {
    fn into_mark(self) -> Mark {
        let label = format!("runner-up, worth {:.1}", self.value);
        Mark::new(self.placement.cells).color("#c0c").label(label)
    }

    fn or_better(self, other: Self) -> Self {
        if other.value > self.value {
            other
        } else {
            self
        }
    }
}

/// The search for one move.
struct Search<'a> {
    rules: &'a Variant,
    land: &'a Land,
    request: Shape,
}

impl Search<'_> {
    /// How far a row is from the end of the land where this kind of building starts.
    fn depth(&self, row: i64) -> i64 {
        match self.request.kind() {
            Kind::Residence => row,
            Kind::Factory => self.land.side() as i64 - 1 - row,
        }
    }

    /// The first places where the request fits, row by row: a rotation, and its top left corner.
    fn first_places(&self) -> Vec<(Shape, Cell)> {
        let corners: Vec<Rows> = self.rules.corners(self.land, self.request).collect();
        let side = self.land.side() as i64;
        let mut places = Vec::new();
        for row in (0..side).map(|depth| self.depth(depth)) {
            for (&shape, corners) in self.request.rotations().iter().zip(&corners) {
                let cells = (0..side).map(|col| Cell::new(row, col));
                places.extend(
                    cells
                        .filter(|cell| cell.is_in(corners))
                        .map(|cell| (shape, cell)),
                );
            }
            if places.len() >= PLACES {
                break;
            }
        }
        places
    }

    /// The places that touch the most, each with its shortest road. This is much cheaper than
    /// `value`, because it finds no road until it has chosen.
    fn shortlist(&self) -> impl Iterator<Item = Placement> {
        let mut attractions = vec![self.land.road_starts()];
        if self.request.kind() == Kind::Residence {
            for amenity in [Terrain::Water, Terrain::Park] {
                let cells = self.land.rows(amenity);
                attractions.push(std::array::from_fn(|row| beside(cells, row)));
            }
        }
        let mut places = self.first_places();
        places.sort_by_cached_key(|&(shape, corner)| {
            let cells = || shape.cells_at(corner);
            let touching = cells()
                .flat_map(around)
                .filter(|&cell| !self.land.is_empty(cell));
            let near = |cells_near: &&Rows| cells().any(|cell| cell.is_in(cells_near));
            std::cmp::Reverse(
                touching.count() + ATTRACTION * attractions.iter().filter(near).count(),
            )
        });
        let best = places.into_iter().take(SHORTLIST);
        best.filter_map(|(shape, corner)| self.rules.site(self.land, shape, corner))
    }

    /// What a placement earns, plus what it does to the land. `None` if it is illegal.
    fn value(&self, placement: Placement) -> Option<Choice> {
        let mut after = self.land.clone();
        let earnings = self
            .rules
            .place(&mut after, self.request, &placement)
            .ok()?;
        let Placement {
            cells,
            road,
            water,
            park,
        } = &placement;
        let laid = [cells.as_slice(), road, water, park].concat();

        let is_empty = |cell: Cell| after.is_empty(cell);
        let is_road = |cell: Cell| cell.is_in(after.rows(Terrain::Road));
        let is_dead_end = |cell: Cell| is_empty(cell) && sides(&[cell], is_empty) < 2;
        let depth: i64 = cells.iter().map(|cell| self.depth(cell.row)).sum();

        let value = earnings.points() as f32
            + OPEN_SIDE * sides(cells, is_empty) as f32
            + ROAD_CELL * road.len() as f32
            + OPEN_ROADSIDE * sides(road, is_empty) as f32
            + TAKEN_ROADSIDE * sides(cells, is_road) as f32
            + AMENITY_CELL * (water.len() + park.len()) as f32
            + OPEN_SHORE * (sides(water, is_empty) + sides(park, is_empty)) as f32
            + ROW * depth as f32 / cells.len() as f32
            + DEAD_END * sides(&laid, is_dead_end) as f32;
        Some(Choice { placement, value })
    }

    /// `plain` with the best line of water or of park added, or as it is if none pays.
    fn with_amenity(&self, plain: Choice, amenity: Terrain) -> Choice {
        let mut after = self.land.clone();
        let Ok(earnings) = self.rules.place(&mut after, self.request, &plain.placement) else {
            return plain;
        };
        let has_bonus = match amenity {
            Terrain::Water => earnings.pond,
            _ => earnings.field,
        };
        if has_bonus || self.request.kind() == Kind::Factory {
            return plain;
        }
        let placement = plain.placement.clone();
        let starts = placement.cells.iter().copied().flat_map(around);
        let lines = starts.flat_map(|start| STEPS.map(|step| line(&after, amenity, start, step)));
        let options = lines.flatten().filter_map(|line| {
            let mut placement = placement.clone();
            match amenity {
                Terrain::Water => placement.water = line,
                _ => placement.park = line,
            }
            self.value(placement)
        });
        options.fold(plain, Choice::or_better)
    }
}

/// Empty cells in a straight line from `start`, until they are enough for a pond or a field, or
/// they join one. A straight line has the longest edge for later residences to touch.
fn line(land: &Land, amenity: Terrain, start: Cell, step: Cell) -> Option<Vec<Cell>> {
    let (mut cells, mut cell) = (Vec::new(), start);
    while land.is_empty(cell) {
        cells.push(cell);
        let joins = sides(&[cell], |other| other.is_in(land.rows(amenity))) > 0;
        if joins || cells.len() == AMENITY_SIZE {
            return Some(cells);
        }
        cell = cell.shifted(step);
    }
    None
}

/// The four cells beside one, even those off the land.
fn around(cell: Cell) -> [Cell; 4] {
    STEPS.map(|step| cell.shifted(step))
}

/// How many sides of `cells` face a cell that passes `test`.
fn sides(cells: &[Cell], test: impl Fn(Cell) -> bool) -> usize {
    let facing = cells.iter().copied().flat_map(around);
    facing.filter(|&cell| test(cell)).count()
}
