//! Plans the city ahead of the requests.
//!
//! A request may go anywhere, so a layout can be made first, from whichever shapes pack best, and
//! its plots handed out as their shapes come. That packs far better than placing one shape at a
//! time. Residences and factories each have a `District`; what they have no plot for is left to
//! the search, which plays on the planned land.
//!
//! A district takes the land a *strip* at a time. The [`beam`] search lays out the next *stretch*
//! of the strip, about 100 cells, and its result is a *draft*. The draft is *fixed* only as far as
//! the plot for the latest request; the plots before that one go into *stock*. [`demand`] sets a
//! price on each shape, which keeps the stock in step with the requests. Planned road, water and
//! park are laid only when a building needs them, so a plan costs nothing to give up.

pub mod beam;
pub mod demand;
mod district;
mod draft;
pub mod layout;

use self::beam::{Beam, DraftWeights};
use self::demand::ChangePointModel;
use self::district::{District, DraftContext};
use self::layout::{PlotBuilder, Sweep};
use crate::bots::pentocity::planner::board::{Class, Move, Piece, Position, SIDE, Terrain};
use crate::bots::pentocity::planner::deadline::Deadline;
use crate::bots::pentocity::planner::forecast::Favourites;
use crate::bots::pentocity::planner::search::Reserve;
use crate::bots::pentocity::planner::settings::Settings;

pub const KINDS: [Terrain; 2] = [Terrain::Residence, Terrain::Factory];

/// Nothing is planned when X is this much of the residences: it packs best on a slant, which the
/// search finds and strips do not.
const MOST_CROSSES: f32 = 0.68;
/// Each kind is left to the search once so few open cells remain, because later plots would often
/// stay empty. An open cell is the middle of an empty 3 x 3 square.
const LAST_OPEN: [f32; 2] = [120.0, 400.0];
/// The cells that will be used for each open cell.
const FILLED: f32 = 1.3;
/// Using a plot puts the draft's earlier plots in stock. This is the waste to accept from that, in
/// cells: for an old draft, which can be made again, and for a new one.
const TOLERANCES: [f32; 2] = [2.5, 5.3];
/// One draft may use the unspent budget divided by this.
const DRAFTS_IN_HAND: u64 = 4;
/// The budget starts as if this many cells had been planned for.
const ADVANCE: u64 = 150;
/// A guess at the work of a draft, for each unit of its width.
const FIRST_COST: u64 = 3000;

pub struct Blueprint<'w> {
    /// The real land, with all that is fixed of the plan.
    pub land: Position,
    pub districts: [District; 2],
    pub beam: Beam,
    pub weights: &'w [DraftWeights; 2],
    /// Whether a move was made without regard to the plan.
    pub is_outdated: bool,
    /// The kind of the latest request, as a place in `KINDS`, and the chance of each.
    kind: usize,
    kinds: ChangePointModel,
    /// Whether each kind is planned at present.
    is_planned: [bool; 2],
    /// The residences' part of the land to come.
    residential: f32,
    /// The cells of the requests that were planned for.
    served: u64,
    /// What each kind's last draft cost for each unit of width.
    costs: [u64; 2],
    /// The widest beam that the time limit seems to allow.
    affordable: u64,
}

impl<'w> Blueprint<'w> {
    pub fn new(land: Position, weights: &'w [DraftWeights; 2]) -> Self {
        Blueprint {
            land,
            districts: KINDS.map(District::new),
            beam: Beam::new(),
            weights,
            is_outdated: false,
            kind: 0,
            kinds: ChangePointModel::new(2),
            is_planned: [true; 2],
            residential: 0.5,
            served: 0,
            costs: [FIRST_COST; 2],
            affordable: u64::MAX,
        }
    }

    pub fn observe(&mut self, piece: &Piece) {
        self.kind = usize::from(piece.terrain == Terrain::Factory);
        self.kinds.observe(self.kind);
        self.districts[self.kind].catalogue.observe(piece);
    }

    /// Works out how long the land will last and what is worth planning, and mends the plan.
    pub fn review(&mut self, real: &Position, settings: &Settings) {
        if std::mem::take(&mut self.is_outdated) {
            self.replan(real);
        }
        let [residences, factories] = [0, 1].map(|kind| &self.districts[kind].catalogue);
        // With their parts of the roads, ponds and fields.
        let sizes = [7.0, factories.mean(|piece| piece.area() as f32) + 0.7];
        let needs = [0, 1].map(|kind| self.kinds.chances[kind] * sizes[kind]);
        let need = needs[0] + needs[1];
        let open = self.land.usable.middles().count() as f32;
        let stocked: f32 = (0..2)
            .map(|kind| self.districts[kind].stock.len() as f32 * sizes[kind])
            .sum();
        let requests_left = (FILLED * open + stocked) / need;

        let has_strips = residences.share(Class::Cross) < MOST_CROSSES;
        let is_narrow =
            factories.requests == 0 || factories.sameness() > 1.0 / settings.factory_shapes;
        // Drafts of factories ignore bonuses, so they are not used where factories earn them.
        let is_plain = !real.rule_flags.factories_earn_bonuses;
        self.is_planned = [
            has_strips && open > LAST_OPEN[0],
            has_strips && is_narrow && is_plain && open > LAST_OPEN[1],
        ];
        self.residential = needs[0] / need;
        let mut released = false;
        for (district, chance) in self.districts.iter_mut().zip(self.kinds.chances) {
            district.requests_left = chance * requests_left;
            released |= district.release_stale();
        }
        if released {
            self.replan(real);
        }
    }

    /// Plans the `real` land anew, with those plots in stock that it still allows.
    fn replan(&mut self, real: &Position) {
        let planned = std::mem::replace(&mut self.land, real.clone());
        for district in &mut self.districts {
            district.replan(&mut self.land, &planned);
        }
    }

    /// The move that builds the latest request on a plot, if one is to be had.
    pub fn planned_move(
        &mut self,
        real: &Position,
        favourites: &Favourites,
        settings: &Settings,
        deadline: Deadline,
    ) -> Option<Move> {
        let [residences, factories] = &mut self.districts;
        let (district, other) = match self.kind {
            0 => (residences, factories),
            _ => (factories, residences),
        };
        let (land, is_planned) = (&mut self.land, self.is_planned[self.kind]);
        if is_planned {
            let piece = district.catalogue.piece(district.catalogue.latest);
            self.served += piece.area() as u64 + if self.kind == 0 { 2 } else { 1 };
        }
        let stocked = district.take_stocked(real, land);
        if stocked.is_some() || !is_planned {
            return stocked;
        }
        let drafted = district.take_drafted(real, land, TOLERANCES[0]);
        if drafted.is_some() || deadline == Deadline::Now {
            return drafted;
        }
        let before = self.beam.work;
        let in_hand = settings
            .drafting
            .saturating_mul(self.served + ADVANCE)
            .saturating_sub(before);
        let width = (in_hand / DRAFTS_IN_HAND / self.costs[self.kind])
            .clamp(1, settings.widest.min(self.affordable));
        let mut context = DraftContext {
            beam: &mut self.beam,
            weights: &self.weights[self.kind],
            favourites,
            claimed: &other.strip.cells,
            width: width as usize,
            deadline,
        };
        district.redraft(land, &mut context);
        self.affordable = match deadline.has_passed() {
            true => width.div_ceil(2),
            false => self.affordable.saturating_add(1),
        };
        let cost = &mut self.costs[self.kind];
        *cost = (*cost + (self.beam.work - before) / width).div_ceil(2);
        district.take_drafted(real, land, TOLERANCES[1])
    }

    /// The land that the residences' strips will need, if a factory is about to be placed by the
    /// search.
    pub fn reserve(&self) -> Option<Reserve> {
        let usable = &self.land.usable;
        // A column at the edge is too good to keep for residences that would not fill it.
        let area = ((self.residential * usable.count() as f32) as usize).saturating_sub(SIDE);
        let has_strips = self.is_planned == [true, false] && self.districts[0].has_begun();
        (self.kind == 1 && has_strips && area > 0).then(|| Reserve {
            land: Sweep(Terrain::Residence).reserve(usable, area),
            is_for: |piece| piece.terrain == Terrain::Residence,
        })
    }

    /// Turns a move that the search made on the planned land into one for the `real` land.
    pub fn improvise(&mut self, real: &Position, piece: &Piece, found: &Move) -> Option<Move> {
        self.land.lay(piece, found);
        PlotBuilder {
            real,
            planned: &self.land,
        }
        .build(piece, found)
    }
}
