//! The plan for one kind of building: the plots in stock, and the draft that carries on from them.

use super::beam::{Beam, BeamInput, DraftWeights};
use super::demand::{Catalogue, Pricing, SHAPES};
use super::draft::Draft;
use super::layout::{Plot, PlotBuilder, Purpose, Stretch, Strip, Sweep};
use crate::bots::pentocity::planner::board::{Bitboard, Move, Position, Terrain};
use crate::bots::pentocity::planner::deadline::Deadline;
use crate::bots::pentocity::planner::evaluation::POINT;
use crate::bots::pentocity::planner::forecast::Favourites;

/// What a draft loses for each cell that it settles before a plot for the latest request.
const DELAY_COST: i32 = POINT / 40;
/// A plot is given up when fewer requests than this are expected for its shape.
const STALE: f32 = 0.3;
/// The most stretches that are drafted for one request.
const STRETCHES: usize = 3;

/// What a district needs in order to draft.
pub struct DraftContext<'a> {
    pub beam: &'a mut Beam,
    pub weights: &'a DraftWeights,
    pub favourites: &'a Favourites,
    /// The other kind's strip.
    pub claimed: &'a Bitboard,
    pub width: usize,
    pub deadline: Deadline,
}

pub struct District {
    pub catalogue: Catalogue,
    /// The plots that are fixed but not built, oldest first.
    pub stock: Vec<Plot>,
    /// How many more requests of this kind the land is likely to last for.
    pub requests_left: f32,
    pub strip: Strip,
    stretch: Stretch,
    draft: Draft,
    /// The cells that drafts have settled, those left empty too.
    settled: Bitboard,
    premiums: [f32; SHAPES],
}

impl District {
    pub fn new(kind: Terrain) -> Self {
        District {
            catalogue: Catalogue::new(kind),
            stock: Vec::new(),
            requests_left: f32::MAX,
            strip: Strip::none(Sweep(kind)),
            stretch: Stretch::default(),
            draft: Draft::default(),
            settled: Bitboard::NONE,
            premiums: [0.0; SHAPES],
        }
    }

    /// Whether the last draft found no land.
    pub fn is_full(&self) -> bool {
        self.has_begun() && self.strip.cells == Bitboard::NONE && self.stretch.order.is_empty()
    }

    pub fn has_begun(&self) -> bool {
        self.settled != Bitboard::NONE
    }

    fn pricing(&self) -> Pricing<'_> {
        let mut stock = [0_u8; SHAPES];
        for plot in &self.stock {
            stock[plot.shape] = stock[plot.shape].saturating_add(1);
        }
        Pricing {
            catalogue: &self.catalogue,
            stock,
            requests_left: self.requests_left,
        }
    }

    /// Builds the latest request on the oldest plot in stock for it. `land` is the planned land.
    pub fn take_stocked(&mut self, real: &Position, land: &mut Position) -> Option<Move> {
        let (shape, catalogue) = (self.catalogue.latest, &self.catalogue);
        let mut plots = (self.stock.iter().enumerate()).filter(|(_, plot)| plot.shape == shape);
        let (index, built) = plots.find_map(|(index, plot)| {
            self.draft.fix_amenities(plot, catalogue, land);
            let builder = PlotBuilder {
                real,
                planned: land,
            };
            Some((index, builder.build(catalogue.piece(shape), &plot.place)?))
        })?;
        land.write_off_stranded();
        self.stock.remove(index);
        Some(built)
    }

    /// Builds it on the draft's first plot for it, unless the plots before that one, which must go
    /// into stock, stand to waste more than `tolerance` cells.
    pub fn take_drafted(
        &mut self,
        real: &Position,
        land: &mut Position,
        tolerance: f32,
    ) -> Option<Move> {
        let (mut pricing, mut risk) = (self.pricing(), 0.0);
        let last = self.draft.steps.iter().position(|step| match step.plot() {
            Some(plot) if plot.shape == self.catalogue.latest => true,
            Some(plot) => {
                risk += pricing.risk(plot.shape);
                pricing.stock[plot.shape] = pricing.stock[plot.shape].saturating_add(1);
                false
            }
            None => false,
        })?;
        if risk > tolerance {
            return None;
        }
        self.fix(last + 1, land);
        self.take_stocked(real, land)
    }

    /// Fixes the draft's first `count` steps. If one no longer fits, it drops the rest.
    fn fix(&mut self, count: usize, land: &mut Position) {
        let mut dropped = count;
        for step in &self.draft.steps[..count] {
            if !self.draft.fix(step, &self.catalogue, land) {
                dropped = self.draft.steps.len();
                break;
            }
            self.stock.extend(step.plot());
            self.strip.cells.remove(step.anchor);
            if step.action.purpose != Purpose::Leave {
                self.settled.insert(step.anchor);
            }
        }
        self.draft.steps.drain(..dropped);
        land.write_off_stranded();
    }

    /// Drafts afresh, with an early plot for the latest request. It moves on past the end of a
    /// strip that has no room for one.
    pub fn redraft(&mut self, land: &mut Position, context: &mut DraftContext) {
        for _ in 0..STRETCHES {
            if !self.find_stretch(land, context.claimed) {
                return self.draft.steps.clear();
            }
            let mut premiums = self.premiums;
            let prices = self.pricing().prices(&mut premiums);
            self.premiums = premiums;
            let signals = self
                .catalogue
                .signals(!context.favourites.is_empty())
                .map(|(_, value)| value);
            context.beam.search(&BeamInput {
                land,
                stretch: &self.stretch,
                strip: &self.strip.cells,
                catalogue: &self.catalogue,
                prices: &prices,
                delay_cost: DELAY_COST,
                stock: &self.stock,
                weights: &context.weights.in_context(&signals),
                favourites: context.favourites,
                width: context.width,
                deadline: context.deadline,
            });
            self.draft
                .adopt(context.beam, &self.stretch, self.catalogue.latest);
            let mut plots = self
                .draft
                .steps
                .iter()
                .filter_map(|step| step.plot())
                .peekable();
            let has_no_plots = plots.peek().is_none();
            if plots.any(|plot| plot.shape == self.catalogue.latest)
                || !(has_no_plots || self.stretch.ends_strip)
                || context.deadline.has_passed()
            {
                return;
            }
            self.fix(self.draft.steps.len(), land);
        }
    }

    fn find_stretch(&mut self, land: &Position, claimed: &Bitboard) -> bool {
        self.strip.next_stretch(&land.usable, &mut self.stretch) || {
            let free =
                Bitboard::build(|row| land.usable.0[row] & !self.settled.0[row] & !claimed.0[row]);
            self.strip = Strip::cut(Sweep(self.catalogue.kind), &free);
            self.strip.next_stretch(&land.usable, &mut self.stretch)
        }
    }

    /// Gives up the plots whose requests are unlikely to come, and says if there were any.
    pub fn release_stale(&mut self) -> bool {
        let (before, chances) = (self.stock.len(), self.catalogue.chances());
        self.stock
            .retain(|plot| chances[plot.shape] * self.requests_left >= STALE);
        self.stock.len() < before
    }

    /// Lays on `land` the plots in stock that it still allows, as they were `planned`.
    pub fn replan(&mut self, land: &mut Position, planned: &Position) {
        self.draft.steps.clear();
        self.stock.retain(|plot| {
            let piece = self.catalogue.piece(plot.shape);
            let built = PlotBuilder {
                real: land,
                planned,
            }
            .build(piece, &plot.place);
            built.inspect(|built| land.lay(piece, built)).is_some()
        });
    }
}
