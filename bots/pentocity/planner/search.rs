//! The best moves for one request, found in stages that each keep fewer and look closer: places,
//! then roads, then ponds and fields, then a survey of the whole land.

use super::access::{STEP_COST, remoteness};
use super::amenities::{AMENITIES, Amenities, Amenity, TETROMINOES};
use super::candidates::{Allowances, Candidate, bonus, keep_best, shortlist};
use super::evaluation::Stamp;
use super::features::Terrain;
use super::grid::Rows;
use super::pieces::Piece;
use super::position::Position;
use super::roads::{Distances, LONGEST_ROAD, Road};
use super::settings::Breadth;
use super::weights::POINT;
use std::cmp::Reverse;

/// What a cell of road is taken to cost before the road is chosen.
const ROAD_GUESS: i32 = 400;
/// What a missing bonus is taken to be worth before ponds and fields are tried.
const AMENITY_GUESS: i32 = 300;
/// The roads kept for each place. More would fill the finalists with one place.
const ROADS_KEPT: usize = 2;

/// A whole move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub place: Candidate,
    pub road: Road,
    /// The water and the park.
    pub amenities: [Amenity; 2],
    /// The points that it scores, plus the change in the land's value.
    pub worth: i32,
}

pub struct Search {
    pub allowances: Allowances,
    /// Added to the worth of laying a pond or field. The tuner starts above zero, because a
    /// network that has seen none cannot know what they are worth.
    pub amenity_subsidy: i32,
    /// What the land loses for each step of its `remoteness`.
    pub step_cost: i32,
    /// Land that no building may take.
    pub reserved: Option<Rows>,
    pub amenities: Amenities,
    stamps: Box<[Stamp; 4]>,
    distances: Distances,
    candidates: Vec<Candidate>,
    roads: Vec<Road>,
    groups: Vec<Amenity>,
    extensions: Vec<Amenity>,
    options: Vec<(i32, usize, Amenity)>,
    routed: Vec<Choice>,
    /// Sort keys of `routed`, best first.
    order: Vec<(Reverse<i32>, usize)>,
    best: Vec<Choice>,
}

impl Search {
    pub fn new(allowances: Allowances) -> Self {
        Search {
            allowances,
            amenity_subsidy: 0,
            step_cost: STEP_COST,
            reserved: None,
            stamps: Box::new([Stamp::BLANK; 4]),
            distances: Distances::new(),
            amenities: Amenities::new(&TETROMINOES),
            candidates: Vec::new(),
            roads: Vec::new(),
            groups: Vec::new(),
            extensions: Vec::new(),
            options: Vec::new(),
            routed: Vec::new(),
            order: Vec::new(),
            best: Vec::new(),
        }
    }

    /// Up to `count` moves for `piece`, best first. `position` is left as it was.
    pub fn best_moves(
        &mut self,
        position: &mut Position,
        piece: &Piece,
        breadth: &Breadth,
        count: usize,
    ) -> &[Choice] {
        for (stamp, outline) in self.stamps.iter_mut().zip(&piece.outlines) {
            position.prepare(stamp, piece.terrain, outline);
        }
        let breadth = &breadth.for_area(piece.area());
        self.value_places(position, piece, breadth);
        self.add_roads(position, piece, breadth);
        if self.allowances.earns_bonuses(piece) {
            self.add_amenities(position, piece, breadth);
        }
        self.survey(position, piece, breadth.surveyed, count);
        &self.best
    }

    /// Lays a move.
    pub fn play(&mut self, position: &mut Position, piece: &Piece, choice: &Choice) {
        let rotation = choice.place.rotation();
        position.prepare(
            &mut self.stamps[rotation],
            piece.terrain,
            &piece.outlines[rotation],
        );
        self.lay(position, piece, choice);
        position.write_off_stranded();
    }

    fn lay_building(&self, position: &mut Position, piece: &Piece, place: Candidate) -> i32 {
        let rotation = place.rotation();
        let (stamp, outline) = (&self.stamps[rotation], &piece.outlines[rotation]);
        position.lay_building(stamp, piece.terrain, outline, place.corner())
    }

    fn lay(&self, position: &mut Position, piece: &Piece, choice: &Choice) -> i32 {
        self.lay_building(position, piece, choice.place)
            + position.lay_ground(Terrain::Road, &choice.road)
            + position.lay_ground(Terrain::Water, &choice.amenities[0])
            + position.lay_ground(Terrain::Park, &choice.amenities[1])
    }

    /// Values the shortlisted places with the building alone, and a guess for its road.
    fn value_places(&mut self, position: &Position, piece: &Piece, breadth: &Breadth) {
        let earns_bonuses = self.allowances.earns_bonuses(piece);
        position.instructions.run(
            #[inline(always)]
            || {
                let limits = (breadth, self.reserved.as_ref().unwrap_or(&Rows::NONE));
                let (roads, candidates) = (&mut self.distances, &mut self.candidates);
                shortlist(position, piece, self.allowances, limits, roads, candidates);
                for place in candidates.iter_mut() {
                    let (rotation, corner) = (place.rotation(), place.corner());
                    let outline = &piece.outlines[rotation];
                    let mut worth = position.try_building(&self.stamps[rotation], outline, corner);
                    if earns_bonuses {
                        worth += bonus(position.contacts(outline, corner));
                    }
                    *place = place.scored(worth - ROAD_GUESS * place.road_length() as i32);
                }
            },
        );
        keep_best(&mut self.candidates, breadth.routed);
    }

    fn add_roads(&mut self, position: &mut Position, piece: &Piece, breadth: &Breadth) {
        self.routed.clear();
        for &place in &self.candidates {
            let length = place.road_length();
            let bare = Choice {
                place,
                road: Road::NONE,
                amenities: [Amenity::NONE; 2],
                worth: place.score() + ROAD_GUESS * length as i32 + POINT * piece.area() as i32,
            };
            if length == 0 {
                self.routed.push(bare);
                continue;
            }
            let mark = position.mark();
            self.lay_building(position, piece, place);
            let building = (&piece.outlines[place.rotation()], place.corner());
            self.roads.clear();
            for length in length..=LONGEST_ROAD.min(length + 1) {
                let roads = &mut self.roads;
                (self.distances).paths(&position.empty, building, length, breadth.roads, roads);
            }
            let first = self.routed.len();
            for &road in &self.roads {
                let worth = bare.worth + position.try_ground(Terrain::Road, &road);
                self.routed.push(Choice {
                    road,
                    worth,
                    ..bare
                });
            }
            position.undo(mark);
            self.routed[first..].sort_by_key(|choice| Reverse(choice.worth));
            self.routed.truncate(first + ROADS_KEPT);
        }
    }

    fn rank(&mut self, extra: impl Fn(&Choice) -> i32) {
        let keys = self.routed.iter().map(|c| Reverse(c.worth + extra(c)));
        self.order.clear();
        self.order.extend(keys.zip(0..));
        self.order.sort_unstable();
    }

    fn add_amenities(&mut self, position: &mut Position, piece: &Piece, breadth: &Breadth) {
        position.instructions.run(
            #[inline(always)]
            || self.amenities.survey(position),
        );
        let building = |choice: &Choice| {
            let place = choice.place;
            (&piece.outlines[place.rotation()], place.corner())
        };
        self.rank(|choice| {
            let (outline, corner) = building(choice);
            -AMENITY_GUESS * (bonus(position.contacts(outline, corner)) / (2 * POINT))
        });
        for rank in 0..self.order.len().min(breadth.finalists) {
            let mut choice = self.routed[self.order[rank].1];
            let (outline, corner) = building(&choice);
            let contacts = position.contacts(outline, corner);
            let wanted = AMENITIES.map(|terrain| contacts.with(terrain) == 0);
            if wanted == [false; 2] {
                continue;
            }
            let mark = position.mark();
            self.lay(position, piece, &choice);
            position.instructions.run(
                #[inline(always)]
                || {
                    let groups = &mut self.groups;
                    (self.amenities).new_groups(position, (outline, corner), breadth.ponds, groups)
                },
            );
            self.options.clear();
            for kind in (0..2).filter(|&kind| wanted[kind]) {
                let (limit, paths) = (breadth.extensions, &mut self.extensions);
                (self.amenities).extensions(position, (outline, corner), kind, limit, paths);
                let options = paths.iter().chain(&self.groups);
                self.options.extend(options.map(|&sites| (0, kind, sites)));
            }
            if self.choose_amenities(position, &mut choice) {
                // The plain move stays too, in case this one walls something off.
                self.routed.push(choice);
            }
            position.undo(mark);
        }
    }

    /// Adds the best of `options` to `choice` if it pays, then the best of the other kind.
    fn choose_amenities(&mut self, position: &mut Position, choice: &mut Choice) -> bool {
        let mut added = false;
        loop {
            for (gain, kind, sites) in &mut self.options {
                *gain = position.try_ground(AMENITIES[*kind], sites);
                *gain += 2 * POINT + self.amenity_subsidy;
            }
            let best = self.options.iter().max_by_key(|option| option.0);
            let Some(&(gain @ 1.., kind, sites)) = best else {
                return added;
            };
            added = true;
            choice.worth += gain;
            choice.amenities[kind] = sites;
            self.options.retain(|(gain, other, others)| {
                *other != kind && *gain > -POINT && !others.iter().any(|s| sites.contains(s))
            });
            if !self.options.is_empty() {
                position.lay_ground(AMENITIES[kind], &sites);
            }
        }
    }

    /// Charges the leading moves for the land that they strand or leave further from a road: the
    /// first `at_least`, and then any that may still be among the `count` best.
    fn survey(&mut self, position: &mut Position, piece: &Piece, at_least: usize, count: usize) {
        self.rank(|_| 0);
        self.best.clear();
        let before = remoteness(position);
        for (rank, &(_, index)) in self.order.iter().enumerate() {
            let mut choice = self.routed[index];
            if rank >= at_least
                && (self.best.get(count - 1)).is_some_and(|last| last.worth >= choice.worth)
            {
                break;
            }
            let mark = position.mark();
            self.lay(position, piece, &choice);
            choice.worth += position.write_off_stranded();
            choice.worth += self.step_cost * (before - remoteness(position));
            position.undo(mark);
            let rank = self
                .best
                .partition_point(|other| other.worth >= choice.worth);
            self.best.insert(rank, choice);
        }
        self.best.truncate(count);
    }
}
