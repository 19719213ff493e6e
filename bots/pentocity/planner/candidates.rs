//! Every place where a building fits, cut to a shortlist by a cheap rule.

use super::features::Terrain;
use super::grid::{Rows, Site, VECTOR_ROWS};
use super::pieces::{Outline, Piece};
use super::position::{Contacts, Position};
use super::roads::{Distances, LONGEST_ROAD};
use super::settings::Breadth;
use super::weights::POINT;

// The cheap rule. It only has to get the best places into the shortlist.
/// For each side that touches a building.
const BUILDING_CONTACT: i32 = 512;
/// For each side that touches a road or the edge.
const ROAD_CONTACT: i32 = 400;
/// For each side that touches water or park.
const AMENITY_CONTACT: i32 = 400;
/// For each point of bonus.
const BONUS_POINT: i32 = 1024;
/// Against each cell of road needed.
const ROAD_CELL: i32 = 400;
/// Against each point that the covered cells were expected to earn.
const COVERED_POINT: i32 = 512;

/// With fewer places than this, those that need a long road are considered too.
const PLENTY: usize = 16;

/// What the rule sets differ in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowances {
    pub factories_earn_bonuses: bool,
    pub second_ring_is_served: bool,
}

impl Allowances {
    pub fn earns_bonuses(self, piece: &Piece) -> bool {
        piece.terrain == Terrain::Residence || self.factories_earn_bonuses
    }
}

/// A building's place. Candidates sort best first, and no two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate(u64);

impl Candidate {
    #[inline(always)]
    pub fn new(rotation: usize, corner: Site, road_length: usize) -> Self {
        Candidate(u64::from(corner.0) << 16 | (rotation << 8 | road_length) as u64)
    }

    #[inline(always)]
    pub fn scored(self, score: i32) -> Self {
        Candidate(u64::from(i32::MAX.abs_diff(score)) << 32 | self.0 & 0xffff_ffff)
    }

    pub fn score(self) -> i32 {
        i32::MAX.wrapping_sub((self.0 >> 32) as i32)
    }

    pub fn corner(self) -> Site {
        Site((self.0 >> 16) as u16)
    }

    pub fn rotation(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    /// The length of the shortest road that would serve it.
    pub fn road_length(self) -> usize {
        usize::from(self.0 as u8)
    }
}

/// Keeps the `count` best of `items`, which sort best first, in no order.
pub fn keep_best<T: Ord>(items: &mut Vec<T>, count: usize) {
    if items.len() > count {
        items.select_nth_unstable(count);
        items.truncate(count);
    }
}

/// The bonus for touching `contacts`.
#[inline(always)]
pub fn bonus(contacts: Contacts) -> i32 {
    let touches = |terrain| contacts.with(terrain).min(1);
    2 * POINT * (touches(Terrain::Water) + touches(Terrain::Park))
}

/// Fills `candidates` with the likeliest places for `piece` outside `reserved`, and `roads` with
/// the distances that their roads need.
#[inline(always)]
pub fn shortlist(
    position: &Position,
    piece: &Piece,
    allowances: Allowances,
    (breadth, reserved): (&Breadth, &Rows),
    roads: &mut Distances,
    candidates: &mut Vec<Candidate>,
) {
    let rival = position.terrain(match piece.terrain {
        Terrain::Residence => Terrain::Factory,
        _ => Terrain::Residence,
    });
    let allowed = Rows::build(|row| position.empty.0[row] & !rival.beside(row) & !reserved.0[row]);
    // A building that touches nothing is never better than the same one pushed against something.
    let edge = Rows::build(|row| {
        let rows = &allowed.0;
        !(rows[row - 1] & rows[row + 1] & rows[row] << 1 & rows[row] >> 1)
    });
    let mut waiting = [Rows::NONE; 4];
    for (corners, outline) in waiting.iter_mut().zip(&piece.outlines) {
        let (fits, touches) = (all_in(outline, &allowed), any_in(outline, &edge));
        *corners = Rows::build(|row| fits.0[row] & touches.0[row]);
    }
    let mut served = position.served();
    roads.restart(served.clone());
    if allowances.second_ring_is_served {
        served = Rows::build(|row| served.0[row] | !Rows::INSIDE_TWO_RINGS.0[row]);
    }
    let earns_bonuses = allowances.earns_bonuses(piece);
    candidates.clear();
    for length in 0..=LONGEST_ROAD {
        let near = match length {
            0 => &served,
            _ => roads.within(length),
        };
        for (rotation, outline) in piece.outlines.iter().enumerate() {
            let reached = any_in(outline, near);
            let corners = &mut waiting[rotation];
            let fresh = Rows::build(|row| corners.0[row] & reached.0[row]);
            *corners = Rows::build(|row| corners.0[row] & !reached.0[row]);
            fresh.for_each(
                #[inline(always)]
                |corner| {
                    let contacts = position.contacts(outline, corner);
                    let with = |terrain| contacts.with(terrain);
                    let covered: i32 = outline.at(corner).map(|site| position.value(site)).sum();
                    let promise = BUILDING_CONTACT * with(piece.terrain)
                        + ROAD_CONTACT * (with(Terrain::Road) + with(Terrain::Outside))
                        + AMENITY_CONTACT * (with(Terrain::Water) + with(Terrain::Park))
                        + BONUS_POINT * i32::from(earns_bonuses) * (bonus(contacts) / POINT)
                        - ROAD_CELL * length as i32
                        - COVERED_POINT * covered / POINT;
                    candidates.push(Candidate::new(rotation, corner, length).scored(promise));
                },
            );
        }
        let grew = roads.grow(&position.empty);
        if !grew || length >= breadth.reach && candidates.len() >= PLENTY {
            break;
        }
    }
    keep_best(candidates, breadth.places);
}

/// The corners at which every cell of `outline` is in `set`.
#[inline(always)]
pub fn all_in(outline: &Outline, set: &Rows) -> Rows {
    fold_cells(outline, set, Rows::LAND, |a, b| a & b)
}

/// The corners at which some cell of `outline` is in `set`.
#[inline(always)]
fn any_in(outline: &Outline, set: &Rows) -> Rows {
    fold_cells(outline, set, Rows::NONE, |a, b| a | b)
}

#[inline(always)]
fn fold_cells(
    outline: &Outline,
    set: &Rows,
    mut all: Rows,
    join: impl Fn(u64, u64) -> u64,
) -> Rows {
    for cell in outline.at(Site(0)) {
        let below = &set.0[cell.row().min(4)..];
        for row in VECTOR_ROWS {
            all.0[row] = join(all.0[row], below[row] >> cell.column());
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::super::vector::Instructions;
    use super::*;

    #[test]
    fn candidates_sort_best_first_and_keep_their_fields() {
        let place = Candidate::new(3, Site::on_land(49, 49), 31);
        assert!(place.scored(7) < place.scored(-7));
        let scored = place.scored(-7);
        assert_eq!(
            (scored.score(), scored.rotation(), scored.road_length()),
            (-7, 3, 31)
        );
        assert_eq!(scored.corner(), Site::on_land(49, 49));
    }

    #[test]
    fn a_factory_keeps_a_gap_from_residences() {
        let mut position = Position::new(Instructions::detect());
        let in_yard = |site: Site| site.row().max(site.column()) < Site::on_land(3, 3).row();
        position.reset(|site| (!in_yard(site)).then_some(Terrain::Residence));
        let places = |side| {
            let (piece, mut found) = (Piece::factory(side, side), Vec::new());
            let (limits, roads) = ((&Breadth::QUICK, &Rows::NONE), &mut Distances::new());
            shortlist(
                &position,
                &piece,
                Allowances::default(),
                limits,
                roads,
                &mut found,
            );
            found.len()
        };
        assert_eq!([1, 2, 3].map(places), [4, 1, 0]);
    }
}
