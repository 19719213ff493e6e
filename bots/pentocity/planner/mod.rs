//! `planner` for Pentocity. docs/strategy.md explains the method and what each part is worth.
//!
//! A small learned network says how many points each empty cell can be expected to earn. A move is
//! worth its points plus the change in that total, and the search looks for the move worth most.

pub mod access;
pub mod amenities;
pub mod candidates;
pub mod cycles;
pub mod evaluation;
pub mod features;
pub mod forecast;
pub mod grid;
pub mod lookahead;
pub mod pace;
pub mod pieces;
pub mod position;
pub mod roads;
pub mod search;
pub mod settings;
pub mod stripes;
pub mod symmetry;
#[cfg(test)]
mod tests;
pub mod vector;
pub mod weights;

use candidates::Allowances;
use features::{Context, Terrain};
use forecast::Forecast;
use grid::{MARGIN, SIDE, Site};
use lookahead::Lookahead;
use pace::Deadline;
use pieces::{Class, Piece};
use position::Position;
use search::{Choice, Search};
use settings::Settings;
use stripes::Stripes;
use tilejudge::bot::{Bot, Limits, Start, Turn};
use tilejudge::games::pentocity::{
    self as game, Cell, Kind, Land, Move, Pentocity, Placement, Rules, Shape, View,
};
use vector::Instructions;
use weights::Weights;

/// The effort of a plain `planner`.
pub const DEFAULT_EFFORT: u32 = 10;

/// The cells requested between updates of the context, once the first few requests are in.
const CONTEXT_PERIOD: usize = 80;

/// The game's name for each terrain on the land.
const TERRAINS: [(game::Terrain, Terrain); 5] = [
    (game::Terrain::Residence, Terrain::Residence),
    (game::Terrain::Factory, Terrain::Factory),
    (game::Terrain::Road, Terrain::Road),
    (game::Terrain::Water, Terrain::Water),
    (game::Terrain::Park, Terrain::Park),
];

pub struct Planner<'w> {
    weights: &'w Weights,
    effort: u32,
    limits: Limits,
    pub settings: Settings,
    pub forecast: Forecast,
    pub position: Position,
    pub search: Search,
    lookahead: Lookahead,
    stripes: Stripes,
    /// The piece of each shape seen so far.
    pieces: Vec<Option<Piece>>,
    /// The context in which `position` is valued, and the rejections at that time.
    pub valued_in: Option<(Context, u32)>,
    /// The cells requested so far, and the count at which the context is next due.
    requested: (usize, usize),
}

impl Planner<'static> {
    pub fn new(start: &Start, effort: u32) -> Self {
        Planner::with(start, effort, Weights::tuned(), Instructions::detect())
    }
}

impl<'w> Planner<'w> {
    /// A planner with other weights or instructions, for tuning and measuring.
    pub fn with(
        start: &Start,
        effort: u32,
        weights: &'w Weights,
        instructions: Instructions,
    ) -> Self {
        let lenient = Rules::from_name(&start.rules) == Some(Rules::Columbia2016);
        Planner {
            weights,
            effort: effort.max(1),
            limits: start.limits,
            settings: Settings::for_effort(effort),
            forecast: Forecast::default(),
            position: Position::new(instructions),
            search: Search::new(Allowances {
                factories_earn_bonuses: lenient,
                second_ring_is_served: lenient,
            }),
            lookahead: Lookahead::new(start.bot_seed.into()),
            stripes: Stripes::new(),
            pieces: vec![None; Shape::COUNT],
            valued_in: None,
            requested: (0, 0),
        }
    }

    /// The move to make, or `None` to reject. The land stays as it is.
    pub fn decide(&mut self, turn: &Turn<View>) -> Option<Choice> {
        let view = &turn.view;
        let piece = self.pieces[view.request.index()].get_or_insert_with(|| piece(view.request));
        self.forecast.observe(piece);
        self.follow(&view.board);
        let moves_left = self.position.usable.count() as f32 / self.forecast.mean_area();
        let deadline = Deadline::new(
            &self.limits,
            turn.time_left_ms,
            moves_left as u32,
            self.effort,
        );
        self.update_context(view.rejections);

        if self.settings.stripes && self.stripes.suit(&self.forecast) {
            let piece = self.forecast.latest();
            let choice = if piece.class == Class::Straight {
                self.stripes.next_move(&self.position, piece)
            } else {
                self.search.reserved = Some(self.stripes.reserved(&self.forecast));
                self.best_move(deadline)
            };
            self.search.reserved = None;
            if choice.is_some() {
                return choice;
            }
        }
        self.best_move(deadline)
    }

    /// Lays the move that `decide` gave.
    pub fn make(&mut self, choice: &Choice) -> Placement {
        let piece = self.forecast.latest();
        self.search.play(&mut self.position, piece, choice);
        self.position.commit();
        placement(piece, choice)
    }

    fn best_move(&mut self, deadline: Deadline) -> Option<Choice> {
        let settings = match deadline {
            Deadline::Now => Settings::for_effort(1),
            _ => self.settings,
        };
        let (search, position) = (&mut self.search, &mut self.position);
        (self.lookahead).best_move(search, position, &self.forecast, &settings, deadline)
    }

    /// Takes the referee's land if it is not the one expected, as when a game is joined midway.
    fn follow(&mut self, land: &Land) {
        let agrees = TERRAINS.iter().all(|&(theirs, ours)| {
            let ours = &self.position.terrain(ours).0[MARGIN..][..SIDE];
            (land.rows(theirs).iter().zip(ours)).all(|(theirs, ours)| theirs << MARGIN == *ours)
        });
        if !agrees {
            self.position.reset(|site| {
                let found = land.get(cell(site))?;
                let known = TERRAINS.iter().find(|(theirs, _)| *theirs == found);
                known.map(|&(_, ours)| ours)
            });
            self.valued_in = None;
        }
    }

    fn update_context(&mut self, rejections: u32) {
        let (requested, due) = &mut self.requested;
        *requested += self.forecast.latest().area();
        if requested >= due || self.valued_in.is_none_or(|(_, then)| then != rejections) {
            *due = *requested + CONTEXT_PERIOD.min(10 + *requested / 2);
            let context = Context::new(&self.forecast, &self.position.usable, rejections);
            self.position.revalue(self.weights, &context);
            self.valued_in = Some((context, rejections));
        }
    }
}

impl Bot<Pentocity> for Planner<'_> {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        match self.decide(turn) {
            Some(choice) => Move::Place(self.make(&choice)),
            None => Move::Reject,
        }
    }
}

fn piece(shape: Shape) -> Piece {
    let cells = shape.cells().iter();
    let cells: Vec<_> = cells.map(|at| (at.row as i16, at.col as i16)).collect();
    match (shape.kind(), cells.last()) {
        (Kind::Factory, Some(&(row, column))) => Piece::factory(row + 1, column + 1),
        _ => Piece::residence(&cells),
    }
}

fn cell(site: Site) -> Cell {
    Cell::new(
        (site.row() - MARGIN) as i64,
        (site.column() - MARGIN) as i64,
    )
}

fn placement(piece: &Piece, choice: &Choice) -> Placement {
    let cells = |sites: &[Site]| sites.iter().copied().map(cell).collect();
    let outline = &piece.outlines[choice.place.rotation()];
    Placement {
        cells: outline.at(choice.place.corner()).map(cell).collect(),
        road: cells(&choice.road),
        water: cells(&choice.amenities[0]),
        park: cells(&choice.amenities[1]),
    }
}
