//! The Pentocity `planner`. docs/strategy.md has its scores, and what each part is worth.
//!
//! # One turn
//!
//! `Planner::decide` is the place to start reading. It adds the request to the forecast, and then
//! takes the first of three ways to place it that gives a move:
//!
//! 1. **A fixed layout**, for the two narrow streams that one repeated pattern suits best.
//! 2. **The blueprint.** A building may go anywhere, so the land can be laid out ahead of the
//!    requests, from whichever shapes pack best. A beam search drafts such a layout, a strip at a
//!    time. Each planned building is a *plot*, which waits in *stock* until its shape is requested.
//! 3. **The search**, which places one building. It shortlists places by a cheap rule, gives each a
//!    road, a pond and a field, and ranks the moves by a linear evaluation: the points that a move
//!    scores, plus the change in a weighted count of features of the land around it. Above
//!    effort 1, the best few are played on against guessed requests (Monte Carlo rollouts).
//!
//! Both the beam search and the evaluation look at a *window* of 24 x 20 cells. A set of a window's
//! cells is a *patch* of 512 bits, so counting a feature takes a few vector instructions.
//!
//! The weights are not fixed. Each is a linear function of a few *signals*, such as the share of
//! factories and how full the land is. The tuner in `../tuner` learns those functions by evolution
//! strategies.
//!
//! # The modules
//!
//! Each uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `settings`, `deadline` | How much work an effort buys, and when a time limit cuts it short |
//! | `board` | The land as bitboards; pieces, moves, windows and patches |
//! | `forecast` | The likely next requests, and the signals |
//! | `evaluation` | The features, their weights, and a cache of values |
//! | `search` | The best moves for one request, and the rollouts that choose among them |
//! | `fixed_layouts` | Stripes for I, and a comb of roads for 1x1 |
//! | `blueprint` | The layout ahead of the requests: demand, beam search and stock |
//!
//! Effort counts evaluations, not time, so a seed gives the same game on every CPU. A search reuses
//! its buffers, and allocates nothing once they have grown.

pub mod blueprint;
pub mod board;
pub mod deadline;
pub mod evaluation;
pub mod fixed_layouts;
pub mod forecast;
pub mod search;
pub mod settings;

#[cfg(test)]
mod tests;

use tilejudge::bot::{Bot, Limits, Start, Turn};
use tilejudge::games::pentocity::{
    self as game, Cell, Kind, Land, Pentocity, Placement, Rules, Shape, View,
};

use self::blueprint::Blueprint;
use self::board::{Bits, Class, MARGIN, Move, Piece, Position, RuleFlags, SIDE, Site, Terrain};
use self::deadline::Deadline;
use self::evaluation::Weights;
use self::fixed_layouts::FixedLayout;
use self::forecast::{Context, Forecast};
use self::search::{Lookahead, Reserve, Search};
use self::settings::Settings;
use crate::bots::simd::Instructions;

/// The effort of a plain `planner`.
pub const DEFAULT_EFFORT: u32 = 28;

/// The cells requested between updates of the context, once the first few requests are in.
const CONTEXT_PERIOD: usize = 40;

/// The game's name for each terrain on the land.
const TERRAINS: [(game::Terrain, Terrain); 5] = [
    (game::Terrain::Residence, Terrain::Residence),
    (game::Terrain::Factory, Terrain::Factory),
    (game::Terrain::Road, Terrain::Road),
    (game::Terrain::Water, Terrain::Water),
    (game::Terrain::Park, Terrain::Park),
];

/// The land that a search plays on.
#[derive(Clone, Copy)]
enum Ground {
    Real,
    /// With the blueprint's plots, roads, ponds and fields standing.
    Planned,
}

pub struct Planner<'w> {
    weights: &'w Weights,
    effort: u32,
    limits: Limits,
    pub settings: Settings,
    pub forecast: Forecast,
    pub position: Position,
    pub search: Search,
    pub blueprint: Blueprint<'w>,
    lookahead: Lookahead,
    stripes: FixedLayout,
    comb: FixedLayout,
    /// The piece of each shape seen so far.
    pieces: Vec<Option<Piece>>,
    /// The context that set the weights in use.
    pub context: Option<Context>,
    /// The cells requested so far, and the count at which the context is next due.
    requested: (usize, usize),
}

impl Planner<'static> {
    pub fn new(start: &Start, effort: u32) -> Self {
        Planner::with(start, effort, &evaluation::TUNED, Instructions::detect())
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
        let rule_flags = RuleFlags {
            factories_earn_bonuses: lenient,
            second_ring_is_served: lenient,
        };
        let position = Position::new(instructions, rule_flags);
        let settings = Settings::for_effort(effort);
        let mut blueprint = Blueprint::new(position.clone(), &blueprint::beam::weights::TUNED);
        blueprint.beam.make_room(settings.widest as usize);
        Planner {
            weights,
            effort: effort.max(1),
            limits: start.limits,
            settings,
            forecast: Forecast::default(),
            blueprint,
            position,
            search: Search::new(),
            lookahead: Lookahead::new(start.bot_seed.into()),
            stripes: FixedLayout::stripes(),
            comb: FixedLayout::comb(),
            pieces: vec![None; Shape::COUNT],
            context: None,
            requested: (0, 0),
        }
    }

    /// The move to make, or `None` to reject.
    fn decide(&mut self, turn: &Turn<View>) -> Option<Move> {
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
        self.update_context();

        let plans = self.settings.drafting > 0;
        if plans {
            self.blueprint.observe(self.forecast.latest());
        }
        let mut choice = self.fixed_layout_move(deadline);
        let has_begun = self.blueprint.districts.iter().any(|it| it.has_begun());
        if choice.is_none() && plans && (has_begun || deadline != Deadline::Now) {
            choice = self.planned_move(deadline);
            if choice.is_some() {
                return choice;
            }
        }
        self.blueprint.is_outdated = true;
        choice.or_else(|| self.best_move(Ground::Real, None, deadline))
    }

    /// The move of a fixed layout, if the stream suits one.
    fn fixed_layout_move(&mut self, deadline: Deadline) -> Option<Move> {
        let piece = self.forecast.latest();
        if self.settings.comb
            && piece.area() == 1
            && self.forecast.is_one_shape()
            && !self.blueprint.districts[1].has_begun()
            && let Some(planned) = self.comb.next_move(&self.position, piece)
        {
            return Some(planned);
        }
        if !self.settings.stripes
            || !self
                .stripes
                .suits_stream(&self.forecast, self.settings.stripes_beside_crosses)
            || self.blueprint.districts[0].has_begun()
        {
            return None;
        }
        if piece.class == Class::Straight {
            return self.stripes.next_move(&self.position, piece);
        }
        let land = self.stripes.reserved(&self.position, &self.forecast);
        let reserve = Reserve {
            land,
            is_for: |it| it.class == Class::Straight,
        };
        self.best_move(Ground::Real, Some(reserve), deadline)
    }

    /// A move that keeps to the blueprint: on one of its plots, or else on the land that it leaves.
    fn planned_move(&mut self, deadline: Deadline) -> Option<Move> {
        self.blueprint.review(&self.position, &self.settings);
        let favourites = self.forecast.favourites();
        let on_plot =
            self.blueprint
                .planned_move(&self.position, &favourites, &self.settings, deadline);
        on_plot.or_else(|| {
            let reserve = self.blueprint.reserve();
            let found = reserve
                .and_then(|it| self.best_move(Ground::Planned, Some(it), deadline))
                .or_else(|| self.best_move(Ground::Planned, None, deadline))?;
            self.blueprint
                .improvise(&self.position, self.forecast.latest(), &found)
        })
    }

    fn best_move(
        &mut self,
        ground: Ground,
        reserve: Option<Reserve>,
        deadline: Deadline,
    ) -> Option<Move> {
        let settings = match deadline.has_passed() {
            true => Settings::for_effort(1),
            false => self.settings,
        };
        let position = match ground {
            Ground::Real => &self.position,
            Ground::Planned => &self.blueprint.land,
        };
        self.search.reserved = reserve;
        let (search, forecast) = (&mut self.search, &self.forecast);
        let best = (self.lookahead).best_move(search, position, forecast, &settings, deadline);
        search.reserved = None;
        best
    }

    /// Takes the referee's land if it is not the one expected, as when a game is joined midway.
    fn follow(&mut self, land: &Land) {
        let agrees = TERRAINS.iter().all(|&(theirs, ours)| {
            let ours = &self.position.terrain(ours).0[MARGIN..][..SIDE];
            (land.rows(theirs).iter().zip(ours)).all(|(theirs, ours)| theirs << MARGIN == *ours)
        });
        if !agrees {
            self.position = Position::new(self.position.instructions, self.position.rule_flags);
            for (theirs, ours) in TERRAINS {
                for (row, &bits) in land.rows(theirs).iter().enumerate() {
                    Bits(bits)
                        .for_each(|column| self.position.put(ours, Site::on_land(row, column)));
                }
            }
            self.position.write_off_stranded();
            self.blueprint.is_outdated = true;
        }
    }

    fn update_context(&mut self) {
        let (requested, due) = &mut self.requested;
        *requested += self.forecast.latest().area();
        if requested >= due {
            *due = *requested + CONTEXT_PERIOD.min(*requested / 2);
            let assumed = Forecast::default();
            let forecast = if self.settings.adapts {
                &self.forecast
            } else {
                &assumed
            };
            let context = Context::new(forecast, &self.position.usable);
            let weights = self.weights.in_context(&context.0);
            self.search.evaluator.set(weights, forecast.favourites());
            self.context = Some(context);
        }
    }
}

impl Bot<Pentocity> for Planner<'_> {
    fn play(&mut self, turn: &Turn<View>) -> game::Move {
        let Some(chosen) = self.decide(turn) else {
            return game::Move::Reject;
        };
        self.position.lay(self.forecast.latest(), &chosen);
        game::Move::Place(placement(self.forecast.latest(), &chosen))
    }
}

pub fn piece(shape: Shape) -> Piece {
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

fn placement(piece: &Piece, chosen: &Move) -> Placement {
    let cells = |sites: &[Site]| sites.iter().copied().map(cell).collect();
    Placement {
        cells: chosen.building(piece).map(cell).collect(),
        road: cells(&chosen.road),
        water: cells(&chosen.amenities[0]),
        park: cells(&chosen.amenities[1]),
    }
}
