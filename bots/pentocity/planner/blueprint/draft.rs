//! The part of a plan that is not yet fixed: the steps of the latest search, in order. A step is
//! fixed only when a request takes its plot or a later one; the rest may be searched again.

use super::beam::Beam;
use super::demand::Catalogue;
use super::layout::{Action, Plot, Purpose, Stretch};
use crate::bots::pentocity::planner::board::{
    AMENITIES, Move, Position, SIDES, Site, StoredPatch, Terrain, Window,
};

/// The percentage of a stretch whose plots are offered to later requests.
const TRUSTED: usize = 75;

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    road: StoredPatch,
    /// The cell that it settles.
    pub anchor: Site,
}

impl Step {
    pub fn plot(&self) -> Option<Plot> {
        let Purpose::Plot { shape, rotation } = self.action.purpose else {
            return None;
        };
        Some(Plot {
            shape: shape.into(),
            place: Move::bare(rotation.into(), self.action.corner),
        })
    }

    fn terrain(&self, building: Terrain) -> Option<Terrain> {
        match self.action.purpose {
            Purpose::Plot { .. } => Some(building),
            Purpose::Amenity { kind, .. } => Some(AMENITIES[usize::from(kind)]),
            Purpose::Road => Some(Terrain::Road),
            Purpose::Waste | Purpose::Leave => None,
        }
    }
}

#[derive(Default)]
pub struct Draft {
    pub steps: Vec<Step>,
    window: Window,
}

impl Draft {
    /// Takes the beam's result. The plots near the end of a stretch were chosen without a look at
    /// what follows, so they are left out, unless the shape that is `due` has no earlier one.
    pub fn adopt(&mut self, beam: &Beam, stretch: &Stretch, due: usize) {
        let trusted = if stretch.ends_strip {
            usize::MAX
        } else {
            stretch.order.len() * TRUSTED / 100
        };
        let mut is_due = true;
        self.window = stretch.window;
        self.steps.clear();
        for edge in &beam.edges {
            let action = beam.actions[edge.action as usize];
            let step = Step {
                action,
                road: edge.road,
                anchor: stretch.order[action.anchor].0,
            };
            // Ponds and fields stay, since they may serve earlier plots.
            if action.anchor < trusted
                || is_due
                || matches!(action.purpose, Purpose::Amenity { .. })
            {
                self.steps.push(step);
            }
            is_due &= step.plot().is_none_or(|plot| plot.shape != due);
        }
    }

    /// Puts a step on the planned `land`, unless other moves have got in its way.
    pub fn fix(&self, step: &Step, catalogue: &Catalogue, land: &mut Position) -> bool {
        let Some(terrain) = step.terrain(catalogue.kind) else {
            return true;
        };
        let (cells, road) = (
            self.window.sites(&step.action.cells),
            self.window.sites(&step.road),
        );
        let is_barred = step.plot().is_some_and(|plot| {
            let piece = catalogue.piece(plot.shape);
            land.touches(piece, &plot.place, piece.forbidden_neighbour())
        });
        if is_barred
            || !cells
                .clone()
                .chain(road.clone())
                .all(|site| land.is_empty(site))
        {
            return false;
        }
        cells.for_each(|site| land.put(terrain, site));
        road.for_each(|site| land.put(Terrain::Road, site));
        true
    }

    /// Fixes, ahead of their turn, the pond and the field that later steps give to a plot.
    pub fn fix_amenities(&mut self, plot: &Plot, catalogue: &Catalogue, land: &mut Position) {
        let piece = catalogue.piece(plot.shape);
        for (kind, terrain) in (0..).zip(AMENITIES) {
            if land.earns_bonuses(piece) && !land.touches(piece, &plot.place, terrain) {
                self.fix_amenity(kind, &mut plot.place.rim(piece), catalogue, land);
            }
        }
    }

    /// Fixes the first step that puts water or park on `rim`, after any step that it only extends.
    fn fix_amenity(
        &mut self,
        kind: u8,
        rim: &mut dyn Iterator<Item = Site>,
        catalogue: &Catalogue,
        land: &mut Position,
    ) -> bool {
        let covering = |site| {
            self.steps.iter().position(|step| {
                matches!(step.action.purpose, Purpose::Amenity { kind: its, .. } if its == kind)
                    && self.window.has(&step.action.cells.0, site)
            })
        };
        let Some(index) = rim.filter_map(covering).min() else {
            return false;
        };
        let step = self.steps.remove(index);
        let mut beside = SIDES.map(|side| step.anchor.offset(side)).into_iter();
        let stands = matches!(step.action.purpose, Purpose::Amenity { size: 4, .. })
            || beside
                .clone()
                .any(|site| land.terrain(AMENITIES[usize::from(kind)]).has(site))
            || self.fix_amenity(kind, &mut beside, catalogue, land);
        stands && self.fix(&step, catalogue, land)
    }
}
