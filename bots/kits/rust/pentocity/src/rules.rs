//! The rules of Pentocity. `after` and `imagine` leave a `State` as it is, and return a new one.
#![allow(dead_code)] // A bot need not use all of it.

mod land;

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use land::{at_origin, flood, shifted, Bits, Roads};
pub use land::{border, neighbours, Cell};

pub const EMPTY: u8 = b'.';
pub const RESIDENCE: u8 = b'R';
pub const FACTORY: u8 = b'F';
pub const ROAD: u8 = b'#';
pub const WATER: u8 = b'W';
pub const PARK: u8 = b'P';
pub const OFF_LAND: u8 = b' ';

/// Each residence's name, then its rows.
const PENTOMINOES: &str = "
    F .## ##. .#.,  Fm ##. .## .#.,  I # # # # #,    L #. #. #. ##,   Lm .# .# .# ##,
    N .# .# ## #.,  Nm #. #. ## .#,  P ## ## #.,     Pm ## ## .#,     T ### .#. .#.,
    U #.# ###,      V #.. #.. ###,   W #.. ##. .##,  X .#. ### .#.,   Y .# ## .# .#,
    Ym #. ## #. #., Z ##. .#. .##,   Zm .## .#. ##.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// Whether the base is `columbia-2016`.
    pub is_columbia: bool,
    pub side: i32,
    /// This many end the game.
    pub rejections: u32,
    pub pond_bonus: i32,
    pub field_bonus: i32,
    /// Whether the road round the land serves buildings on the edge.
    pub ring_road: bool,
}

impl Rules {
    /// A variant changes some of these.
    pub const STANDARD: Rules = Rules {
        is_columbia: false,
        side: 50,
        rejections: 3,
        pond_bonus: 2,
        field_bonus: 2,
        ring_road: true,
    };
}

/// A building to place.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// Its name, such as `Lm` or `3x4`.
    pub shape: String,
    /// If not, it is a residence.
    pub is_factory: bool,
    /// Its orientations, each sorted and at the origin.
    pub rotations: Vec<Vec<Cell>>,
}

impl Request {
    /// The 18 residences, then the 25 factories.
    pub fn all() -> &'static [Request] {
        static ALL: OnceLock<Vec<Request>> = OnceLock::new();
        let residences = PENTOMINOES.split(',').map(|entry| {
            let words: Vec<&str> = entry.split_whitespace().collect();
            Request::new(words[0], false, &words[1..])
        });
        let factories = (0..25).map(|n| {
            let (rows, cols) = (n / 5 + 1, n % 5 + 1);
            let row = &"#####"[..cols];
            Request::new(&format!("{rows}x{cols}"), true, &vec![row; rows])
        });
        ALL.get_or_init(|| residences.chain(factories).collect())
    }

    pub fn named(shape: &str) -> Option<&'static Request> {
        Request::all().iter().find(|request| request.shape == shape)
    }

    fn new(shape: &str, is_factory: bool, rows: &[&str]) -> Request {
        let (mut cells, mut rotations) = (Vec::new(), Vec::new());
        for (row, line) in (0..).zip(rows) {
            cells.extend(line.match_indices('#').map(|(col, _)| [row, col as i32]));
        }
        while !rotations.contains(&at_origin(&cells)) {
            rotations.push(at_origin(&cells));
            cells = cells.iter().map(|&[row, col]| [col, -row]).collect();
        }
        Request {
            shape: shape.to_owned(),
            is_factory,
            rotations,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Action {
    Place,
    #[default]
    Reject,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move {
    pub action: Action,
    /// The building, on the land.
    pub cells: Vec<Cell>,
    pub road: Vec<Cell>,
    pub water: Vec<Cell>,
    pub park: Vec<Cell>,
    /// Shown in the log and the replay.
    pub note: Option<String>,
}

impl Move {
    pub fn place(cells: Vec<Cell>, road: Vec<Cell>) -> Move {
        Move {
            action: Action::Place,
            cells,
            road,
            ..Move::default()
        }
    }

    pub fn reject() -> Move {
        Move::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub rules: Rules,
    pub request: &'static Request,
    /// Row after row. Read it with `at`.
    pub board: Vec<u8>,
    pub score: i32,
    pub rejections: u32,
}

impl State {
    /// A new game, to play without the referee.
    pub fn start(rules: Rules, request: &'static Request) -> State {
        State {
            rules,
            request,
            board: vec![EMPTY; (rules.side * rules.side) as usize],
            score: 0,
            rejections: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.rejections >= self.rules.rejections
    }

    /// What a cell holds, or `OFF_LAND`.
    pub fn at(&self, cell: Cell) -> u8 {
        match self.depth(cell) {
            0.. => self.board[self.index(cell)],
            _ => OFF_LAND,
        }
    }

    /// Row by row, from the top left.
    pub fn empty_cells(&self) -> Vec<Cell> {
        self.holding(EMPTY).cells()
    }

    /// Whether any of the cells is beside one that holds `symbol`.
    pub fn touches(&self, cells: &[Cell], symbol: u8) -> bool {
        let mut around = cells.iter().copied().flat_map(neighbours);
        around.any(|cell| self.at(cell) == symbol)
    }

    pub fn is_pond(&self, cell: Cell) -> bool {
        self.is_in_group(cell, WATER)
    }

    pub fn is_field(&self, cell: Cell) -> bool {
        self.is_in_group(cell, PARK)
    }

    /// Every legal place for the request, each with its shortest road and no water or park.
    pub fn placements(&self) -> impl Iterator<Item = Move> + '_ {
        self.placements_at(self.empty_cells())
    }

    /// Those whose building has its first cell on one of the spots, in the spots' order.
    pub fn placements_at(&self, spots: Vec<Cell>) -> impl Iterator<Item = Move> + '_ {
        let rotations = self.fit_rotations();
        let count = if self.is_over() { 0 } else { rotations.len() };
        let spots = spots.into_iter();
        let tries = spots.flat_map(move |spot| (0..count).map(move |n| (spot, n)));
        let mut roads = None; // until a building needs a new road
        tries.filter_map(move |(spot, n)| {
            let rotation = Some(&rotations[n]).filter(|rotation| rotation.fits.has(spot))?;
            let cells = shifted(&rotation.cells, spot);
            if rotation.has_road.has(spot) {
                return Some(Move::place(cells, Vec::new()));
            }
            let roads = roads.get_or_insert_with(|| self.roads());
            let road = self.clear_of(&cells, roads.shortest(spot, &rotation.border)?)?;
            Some(Move::place(cells, road))
        })
    }

    /// The fewest new road cells that serve a building not yet placed, if any do.
    pub fn shortest_road(&self, building: &[Cell]) -> Option<Vec<Cell>> {
        if self.has_road(building) {
            return Some(Vec::new());
        }
        self.clear_of(building, self.roads().shortest_to(building)?)
    }

    /// The name of the first rule that the move breaks, or `None` if it is legal.
    pub fn broken_rule(&self, chosen: &Move) -> Option<&'static str> {
        let Move { cells, road, .. } = chosen;
        let named = [&cells[..], road, &chosen.water, &chosen.park].concat();
        let is_laid = |cell| road.contains(&cell);
        if self.is_over() {
            Some("game_over")
        } else if chosen.action == Action::Reject {
            None
        } else if !self.request.rotations.contains(&at_origin(cells)) {
            Some("wrong_shape")
        } else if named.iter().any(|&cell| self.at(cell) == OFF_LAND) {
            Some("out_of_bounds")
        } else if !self.is_empty(&named) || HashSet::<_>::from_iter(&named).len() < named.len() {
            Some("occupied")
        } else if flood(self.joined_to_roads(road.clone()), is_laid).len() < road.len() {
            Some("road_disconnected")
        } else if self.touches(cells, self.unwelcome()) {
            Some("factory_beside_residence")
        } else if !self.has_road(cells) && !border(cells).into_iter().any(is_laid) {
            Some("no_road")
        } else {
            None
        }
    }

    /// What the move would earn: 0 if it is illegal.
    pub fn points(&self, chosen: &Move) -> i32 {
        self.after(chosen).map_or(0, |next| next.score - self.score)
    }

    /// The state after the move, or the rule that it breaks.
    /// The request stays the same until you imagine another.
    pub fn after(&self, chosen: &Move) -> Result<State, &'static str> {
        if let Some(rule) = self.broken_rule(chosen) {
            return Err(rule);
        }
        let mut next = self.clone();
        if chosen.action == Action::Reject {
            next.rejections += 1;
            return Ok(next);
        }
        let is_factory = self.request.is_factory;
        next.lay(&chosen.cells, if is_factory { FACTORY } else { RESIDENCE });
        next.lay(&chosen.road, ROAD);
        next.lay(&chosen.water, WATER);
        next.lay(&chosen.park, PARK);
        next.score += chosen.cells.len() as i32;
        if !is_factory || self.rules.is_columbia {
            let around = border(&chosen.cells);
            if around.iter().any(|&cell| next.is_pond(cell)) {
                next.score += self.rules.pond_bonus;
            }
            if around.iter().any(|&cell| next.is_field(cell)) {
                next.score += self.rules.field_bonus;
            }
        }
        Ok(next)
    }

    /// The same land with another request, from `Request::all` or `Request::named`.
    #[must_use]
    pub fn imagine(&self, request: &'static Request) -> State {
        let mut next = self.clone();
        next.request = request;
        next
    }

    fn lay(&mut self, cells: &[Cell], symbol: u8) {
        for &cell in cells {
            let index = self.index(cell);
            self.board[index] = symbol;
        }
    }

    fn index(&self, [row, col]: Cell) -> usize {
        (row * self.rules.side + col) as usize
    }

    /// How far a cell is from the edge: 0 on the outermost ring.
    fn depth(&self, [row, col]: Cell) -> i32 {
        row.min(col).min(self.rules.side - 1 - row.max(col))
    }

    fn is_empty(&self, cells: &[Cell]) -> bool {
        cells.iter().all(|&cell| self.at(cell) == EMPTY)
    }

    fn is_in_group(&self, start: Cell, symbol: u8) -> bool {
        let holds = |cell| self.at(cell) == symbol;
        holds(start) && flood(vec![start], holds).len() >= 4
    }

    /// The kind of building that the request may not stand beside.
    fn unwelcome(&self) -> u8 {
        match self.request.is_factory {
            true => RESIDENCE,
            false => FACTORY,
        }
    }

    /// How many of the outermost rings the road round the land serves.
    fn served_rings(&self) -> i32 {
        match (self.rules.ring_road, self.rules.is_columbia) {
            (false, _) => 0,
            (true, false) => 1,
            (true, true) => 2,
        }
    }

    fn has_road(&self, building: &[Cell]) -> bool {
        let is_served = |&cell| self.depth(cell) < self.served_rings();
        (self.rules.ring_road && building.iter().any(is_served)) || self.touches(building, ROAD)
    }

    /// Those of the cells that are on the outermost ring or beside a road.
    fn joined_to_roads(&self, mut cells: Vec<Cell>) -> Vec<Cell> {
        cells.retain(|&cell| self.depth(cell) == 0 || self.touches(&[cell], ROAD));
        cells
    }

    fn holding(&self, symbol: u8) -> Bits {
        Bits::holding(&self.board, self.rules.side, symbol)
    }

    /// Tries each orientation on every spot at once.
    fn fit_rotations(&self) -> Vec<Rotation> {
        let allowed = self.holding(EMPTY) & !self.holding(self.unwelcome()).beside();
        let served = self.holding(ROAD).beside() | Bits::edge(self.rules.side, self.served_rings());
        let fit = |at_origin: &Vec<Cell>| {
            let cells = shifted(at_origin, at_origin[0].map(|n| -n));
            Rotation {
                border: Roads::numbered(&border(&cells)),
                fits: allowed.reached_by_all(&cells),
                has_road: served.reached_by_any(&cells),
                cells,
            }
        };
        self.request.rotations.iter().map(fit).collect()
    }

    fn find_roads(&self, avoid: &[Cell]) -> Roads {
        let mut free = self.holding(EMPTY);
        avoid.iter().for_each(|&cell| free.remove(cell));
        let starts = self.holding(ROAD).beside() | Bits::edge(self.rules.side, 1);
        Roads::search(starts, free)
    }

    /// The last search is kept beside its board, and not in the state, as you may change `board`.
    fn roads(&self) -> Arc<Roads> {
        thread_local!(static LAST: RefCell<Option<(Vec<u8>, Arc<Roads>)>> = RefCell::default());
        LAST.with_borrow_mut(|last| match last {
            Some((board, roads)) if *board == self.board => Arc::clone(roads),
            _ => {
                let roads = Arc::new(self.find_roads(&[]));
                *last = Some((self.board.clone(), Arc::clone(&roads)));
                roads
            }
        })
    }

    /// A shortest road can run under its building only by beginning there, on the outermost ring.
    /// Then the search is redone.
    fn clear_of(&self, building: &[Cell], road: Vec<Cell>) -> Option<Vec<Cell>> {
        if self.rules.ring_road || !building.contains(&road[0]) {
            return Some(road);
        }
        self.find_roads(building).shortest_to(building)
    }
}

/// One orientation of a request. A spot is where its first cell goes.
struct Rotation {
    /// As steps from the spot, like `border`.
    cells: Vec<Cell>,
    border: Vec<isize>,
    /// The spots where it is on empty land, and clashes with nothing.
    fits: Bits,
    /// The spots where it needs no new road.
    has_road: Bits,
}
