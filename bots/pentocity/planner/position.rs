//! The land and its value, kept up to date as things are laid on it and taken back.
//!
//! The value of the land is the sum, over its usable cells, of the points that the network expects
//! each to earn.

use super::access::stranded;
use super::evaluation::{Apply, Cells, Change, Prepare, Revalue, Stamp, Try, boxed};
use super::features::{Context, Terrain};
use super::grid::{Rows, SITES, Site};
use super::pieces::Outline;
use super::vector::Instructions;
use super::weights::{Network, Weights};

/// The most cells of road, water or park that are valued in one pass.
const GROUP: usize = 4;
/// How many sides of an outline touch each terrain, five bits apiece.
#[derive(Clone, Copy)]
pub struct Contacts(u32);

impl Contacts {
    #[inline(always)]
    pub fn with(self, terrain: Terrain) -> i32 {
        (self.0 >> (5 * terrain as u32) & 31) as i32
    }
}

/// A point in the position's history, to undo to.
#[derive(Clone, Copy)]
pub struct Mark {
    taken: usize,
    revalued: usize,
}

/// A site that stopped being usable or empty.
struct Taken {
    site: Site,
    /// `None` if it was only cut off from the roads.
    by: Option<Terrain>,
    was_usable: bool,
}

pub struct Position {
    pub instructions: Instructions,
    pub empty: Rows,
    /// The empty cells that a road can still reach.
    pub usable: Rows,
    terrain: [Rows; Terrain::ALL.len()],
    /// Each site as a count of one in [`Contacts`].
    tags: Box<[u32; SITES]>,
    network: Box<Network>,
    cells: Cells,
    taken: Vec<Taken>,
}

impl Position {
    /// An empty land. It has no value until `revalue`.
    pub fn new(instructions: Instructions) -> Self {
        let mut position = Position {
            instructions,
            empty: Rows::NONE,
            usable: Rows::NONE,
            terrain: [Rows::NONE; Terrain::ALL.len()],
            tags: boxed(0),
            network: Network::zero(),
            cells: Cells::new(),
            taken: Vec::new(),
        };
        position.reset(|_| None);
        position
    }

    /// Replaces the land. It has no value until `revalue`.
    pub fn reset(&mut self, terrain_at: impl Fn(Site) -> Option<Terrain>) {
        self.terrain.fill(Rows::NONE);
        self.empty = Rows::LAND;
        self.tags.fill(0);
        for site in (0..SITES as u16).map(Site) {
            if !Rows::LAND.has(site) {
                self.take(site, Terrain::Outside);
            } else if let Some(terrain) = terrain_at(site) {
                self.take(site, terrain);
            }
        }
        self.usable = self.empty.clone();
        self.write_off_stranded();
        self.commit();
    }

    pub fn terrain(&self, terrain: Terrain) -> &Rows {
        &self.terrain[terrain as usize]
    }

    /// What stands on `site`, if anything.
    #[inline(always)]
    pub fn terrain_at(&self, site: Site) -> Option<Terrain> {
        let field = self.tags[site.index()].trailing_zeros() / 5;
        Terrain::ALL.get(field as usize).copied()
    }

    #[inline(always)]
    pub fn contacts(&self, outline: &Outline, corner: Site) -> Contacts {
        let tags = outline.rim_at(corner).map(|site| self.tags[site.index()]);
        Contacts(tags.sum())
    }

    /// The points expected of one cell.
    #[inline(always)]
    pub fn value(&self, site: Site) -> i32 {
        self.cells.value(site)
    }

    /// The empty cells on which a building has its road already.
    #[inline(always)]
    pub fn served(&self) -> Rows {
        let roads = self.terrain(Terrain::Road);
        Rows::build(|row| self.empty.0[row] & (roads.beside(row) | !Rows::INSIDE_RING.0[row]))
    }

    /// Values every cell anew, with the weights of `context`.
    pub fn revalue(&mut self, weights: &Weights, context: &Context) {
        self.instructions.run(
            #[inline(always)]
            || self.network.set(weights, context),
        );
        self.instructions.run_kernel(Revalue {
            network: &self.network,
            empty: &self.empty,
            usable: &self.usable,
            terrain_at: |site: Site| self.tags[site.index()].trailing_zeros() as usize / 5,
            cells: &mut self.cells,
        });
    }

    pub fn prepare(&self, stamp: &mut Stamp, terrain: Terrain, outline: &Outline) {
        self.instructions.run_kernel(Prepare {
            network: &self.network,
            stamp,
            terrain,
            outline,
        });
    }

    /// How the land's value would change with a building at `corner`.
    #[inline(always)]
    pub fn try_building(&self, stamp: &Stamp, outline: &Outline, corner: Site) -> i32 {
        let lost: i32 = outline.at(corner).map(|site| self.value(site)).sum();
        let change = Change::of_stamp(&self.network, &self.usable, stamp, corner);
        self.instructions.run_kernel(Try(change, &self.cells)) - lost
    }

    /// Lays a building, and returns the change in the land's value.
    pub fn lay_building(
        &mut self,
        stamp: &Stamp,
        terrain: Terrain,
        outline: &Outline,
        corner: Site,
    ) -> i32 {
        let lost: i32 = outline.at(corner).map(|s| self.take(s, terrain)).sum();
        let change = Change::of_stamp(&self.network, &self.usable, stamp, corner);
        self.instructions.run_kernel(Apply(change, &mut self.cells)) - lost
    }

    /// How the land's value would change with `terrain` on `sites`, which are a path or a group
    /// of at most four.
    pub fn try_ground(&mut self, terrain: Terrain, sites: &[Site]) -> i32 {
        let lost: i32 = sites.iter().map(|&site| self.value(site)).sum();
        match *sites {
            [] => 0,
            [a] => self.try_group(terrain, [a]) - lost,
            [a, b] => self.try_group(terrain, [a, b]) - lost,
            [a, b, c] => self.try_group(terrain, [a, b, c]) - lost,
            [a, b, c, d] => self.try_group(terrain, [a, b, c, d]) - lost,
            _ => {
                let mark = self.mark();
                let change = self.lay_ground(terrain, sites);
                self.undo(mark);
                change
            }
        }
    }

    /// Lays what `try_ground` tries, and returns the change in the land's value.
    pub fn lay_ground(&mut self, terrain: Terrain, sites: &[Site]) -> i32 {
        let lay = |group: &[Site]| match *group {
            [a] => self.lay_group(terrain, [a]),
            [a, b] => self.lay_group(terrain, [a, b]),
            [a, b, c] => self.lay_group(terrain, [a, b, c]),
            [a, b, c, d] => self.lay_group(terrain, [a, b, c, d]),
            _ => unreachable!("a chunk has one to four sites"),
        };
        sites.chunks(GROUP).map(lay).sum()
    }

    /// Gives up the cells that no road can reach any more, and returns the change in value.
    pub fn write_off_stranded(&mut self) -> i32 {
        let mut lost = 0;
        stranded(self).for_each(|site| lost += self.write_off(site, None));
        -lost
    }

    pub fn mark(&self) -> Mark {
        Mark {
            taken: self.taken.len(),
            revalued: self.cells.journal_len(),
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for taken in self.taken.drain(mark.taken..).rev() {
            if let Some(terrain) = taken.by {
                self.terrain[terrain as usize].remove(taken.site);
                self.empty.insert(taken.site);
                self.tags[taken.site.index()] = 0;
            }
            if taken.was_usable {
                self.usable.insert(taken.site);
            }
        }
        self.instructions.run(
            #[inline(always)]
            || self.cells.undo(mark.revalued),
        );
    }

    /// Forgets how to undo what has been laid.
    pub fn commit(&mut self) {
        self.taken.clear();
        self.cells.forget(0);
    }

    /// Puts `terrain` on a site, and returns the value that the site had.
    fn take(&mut self, site: Site, terrain: Terrain) -> i32 {
        self.terrain[terrain as usize].insert(site);
        self.empty.remove(site);
        self.tags[site.index()] = 1 << (5 * terrain as u32);
        self.write_off(site, Some(terrain))
    }

    fn write_off(&mut self, site: Site, by: Option<Terrain>) -> i32 {
        let value = self.value(site);
        let was_usable = self.usable.has(site);
        self.taken.push(Taken {
            site,
            by,
            was_usable,
        });
        if was_usable {
            self.usable.remove(site);
            self.cells.write_off(site);
        }
        value
    }

    #[inline(always)]
    fn try_group<const N: usize>(&self, terrain: Terrain, sites: [Site; N]) -> i32 {
        let change = Change::of_group(&self.network, &self.usable, terrain, sites);
        self.instructions.run_kernel(Try(change, &self.cells))
    }

    fn lay_group<const N: usize>(&mut self, terrain: Terrain, sites: [Site; N]) -> i32 {
        let lost: i32 = sites.iter().map(|&site| self.take(site, terrain)).sum();
        let change = Change::of_group(&self.network, &self.usable, terrain, sites);
        self.instructions.run_kernel(Apply(change, &mut self.cells)) - lost
    }
}

#[cfg(test)]
mod tests {
    use super::super::forecast::Forecast;
    use super::super::pieces::Piece;
    use super::*;

    fn values(position: &Position) -> Vec<i32> {
        (0..SITES as u16)
            .map(|site| position.value(Site(site)))
            .collect()
    }

    #[test]
    fn trying_laying_and_valuing_anew_agree_and_undo_restores() {
        let context = Context::new(&Forecast::default(), &Rows::LAND, 0);
        let mut position = Position::new(Instructions::detect());
        position.revalue(Weights::tuned(), &context);
        let (before, mark) = (values(&position), position.mark());

        let (piece, corner) = (Piece::factory(4, 5), Site::on_land(2, 45));
        let (outline, mut stamp) = (&piece.outlines[0], Stamp::BLANK);
        position.prepare(&mut stamp, piece.terrain, outline);
        let tried = position.try_building(&stamp, outline, corner);
        assert_eq!(
            tried,
            position.lay_building(&stamp, piece.terrain, outline, corner)
        );
        for length in 1..=6 {
            let road: Vec<Site> = (0..length)
                .map(|row| Site::on_land(row, 45 - length))
                .collect();
            let tried = position.try_ground(Terrain::Road, &road);
            assert_eq!(tried, position.lay_ground(Terrain::Road, &road));
        }
        let stepwise = values(&position);
        assert_ne!(stepwise, before);
        position.revalue(Weights::tuned(), &context);
        assert_eq!(values(&position), stepwise);
        position.undo(mark);
        assert_eq!((values(&position), &position.empty), (before, &Rows::LAND));
    }
}
