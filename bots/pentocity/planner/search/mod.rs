//! The best moves for one request, found in stages that each keep fewer and look closer: places,
//! then roads, then ponds and fields, then the roads' access to the whole land.

mod amenities;
mod lookahead;
mod roads;
mod shortlist;

use std::cmp::Reverse;

pub use self::amenities::Amenities;
pub use self::lookahead::Lookahead;
use self::roads::Distances;
use self::shortlist::Shortlist;
use crate::bots::pentocity::planner::board::{
    Amenity, Bitboard, LONGEST_ROAD, Move, Piece, Position, Road, TETROMINOES,
};
use crate::bots::pentocity::planner::evaluation::Evaluator;
use crate::bots::pentocity::planner::settings::Breadth;

/// The options tried for a second bonus, once the first is chosen.
const SECOND_OPTIONS: usize = 4;

/// What a search costs besides its evaluations, in evaluations.
const OVERHEAD: u64 = 30;

/// A move, and the points that it scores plus the change in the land's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub tried: Move,
    pub worth: i32,
}

/// Land that is kept for other requests.
pub struct Reserve {
    pub land: Bitboard,
    pub is_for: fn(&Piece) -> bool,
}

/// Its lists are kept from move to move, so that a search allocates nothing.
pub struct Search {
    pub evaluator: Evaluator,
    pub amenities: Amenities,
    /// Land that no building may take.
    pub reserved: Option<Reserve>,
    distances: Distances,
    places: Vec<Move>,
    roads: Vec<Road>,
    options: Vec<(Reverse<i32>, usize)>,
    choices: Vec<Choice>,
    /// Sort keys of the leading `choices`, best first.
    order: Vec<(Reverse<i32>, usize)>,
    best: Vec<Choice>,
}

impl Search {
    pub fn new() -> Self {
        Search {
            evaluator: Evaluator::new(),
            amenities: Amenities::new(&TETROMINOES),
            reserved: None,
            distances: Distances::new(),
            places: Vec::new(),
            roads: Vec::new(),
            options: Vec::new(),
            choices: Vec::new(),
            order: Vec::new(),
            best: Vec::new(),
        }
    }

    /// Up to `count` moves for `piece`, best first.
    pub fn best_moves(
        &mut self,
        position: &Position,
        piece: &Piece,
        breadth: &Breadth,
        count: usize,
    ) -> &[Choice] {
        let breadth = &breadth.for_area(piece.area());
        self.evaluator.work += OVERHEAD;
        self.value_places(position, piece, breadth);
        self.vary_roads(position, piece, breadth);
        if position.earns_bonuses(piece) {
            self.add_amenities(position, piece, breadth);
        }
        self.charge_for_access(position, piece, breadth.surveyed, count);
        &self.best
    }

    /// Values each shortlisted place with one of its shortest roads.
    fn value_places(&mut self, position: &Position, piece: &Piece, breadth: &Breadth) {
        position.instructions.run(Shortlist {
            position,
            piece,
            breadth,
            reserved: self
                .reserved
                .as_ref()
                .map_or(&Bitboard::NONE, |it| &it.land),
            roads: &mut self.distances,
            places: &mut self.places,
        });
        self.choices.clear();
        for tried in &mut self.places {
            self.distances.add_shortest_road(position, piece, tried);
            let worth = self.evaluator.worth(position, piece, tried);
            self.choices.push(Choice {
                tried: *tried,
                worth,
            });
        }
    }

    /// Gives each leading place the best of its shortest roads and those one cell longer.
    fn vary_roads(&mut self, position: &Position, piece: &Piece, breadth: &Breadth) {
        self.rank(breadth.routed);
        for &(_, index) in &self.order {
            let choice = &mut self.choices[index];
            let first = choice.tried;
            if first.road.is_empty() {
                continue;
            }
            self.roads.clear();
            for length in first.road.len()..=LONGEST_ROAD.min(first.road.len() + 1) {
                let building = (first.outline(piece), first.corner);
                (self.distances).paths(building, length, breadth.roads, &mut self.roads);
            }
            for &road in self.roads.iter().filter(|&&road| road != first.road) {
                let tried = Move { road, ..first };
                let worth = self.evaluator.worth(position, piece, &tried);
                if worth > choice.worth {
                    *choice = Choice { tried, worth };
                }
            }
        }
    }

    /// Puts the `count` best choices in `order`.
    fn rank(&mut self, count: usize) {
        self.order.clear();
        (self.order).extend(self.choices.iter().map(|it| Reverse(it.worth)).zip(0..));
        if self.order.len() > count {
            self.order.select_nth_unstable(count);
            self.order.truncate(count);
        }
        self.order.sort_unstable();
    }

    /// Tries ponds and fields on the leading choices that lack one. The plain move stays too, in
    /// case the other walls something off.
    fn add_amenities(&mut self, position: &Position, piece: &Piece, breadth: &Breadth) {
        self.rank(2 * breadth.finalists);
        let mut left = breadth.finalists;
        for rank in 0..self.order.len() {
            let plain = self.choices[self.order[rank].1];
            self.amenities.find(position, piece, &plain.tried, breadth);
            if self.amenities.options.is_empty() {
                continue;
            }
            let best = self.with_amenities(position, piece, plain);
            if best.worth > plain.worth {
                self.choices.push(best);
            }
            left -= 1;
            if left == 0 {
                break;
            }
        }
    }

    /// The best option alone, or with one of the best of the other kind.
    fn with_amenities(&mut self, position: &Position, piece: &Piece, plain: Choice) -> Choice {
        let mut with = |mut tried: Move, (kind, sites): (usize, Amenity)| {
            tried.amenities[kind] = sites;
            let worth = self.evaluator.worth(position, piece, &tried);
            Choice { tried, worth }
        };
        let options = &self.amenities.options;
        let worths = options
            .iter()
            .map(|&it| Reverse(with(plain.tried, it).worth));
        self.options.clear();
        self.options.extend(worths.zip(0..));
        self.options.sort_unstable();

        let (Reverse(worth), first) = self.options[0];
        let (kind, sites) = options[first];
        let mut single = Choice { worth, ..plain };
        single.tried.amenities[kind] = sites;
        let seconds =
            (self.options.iter().map(|&(_, index)| options[index])).filter(|(other, others)| {
                *other != kind && !others.iter().any(|it| sites.contains(it))
            });
        let pairs = seconds
            .take(SECOND_OPTIONS)
            .map(|it| with(single.tried, it));
        pairs.fold(
            single,
            |best, it| if it.worth > best.worth { it } else { best },
        )
    }

    /// Charges the leading moves for the land that they strand or leave further from a road: the
    /// first `at_least`, and then any that may still be among the `count` best.
    fn charge_for_access(
        &mut self,
        position: &Position,
        piece: &Piece,
        at_least: usize,
        count: usize,
    ) {
        self.rank(at_least.max(count) + 2);
        self.best.clear();
        for rank in 0..self.choices.len() {
            if rank == self.order.len() {
                self.rank(usize::MAX);
            }
            let mut choice = self.choices[self.order[rank].1];
            let last = self.best.get(count - 1);
            if rank >= at_least && last.is_some_and(|last| last.worth >= choice.worth) {
                break;
            }
            choice.worth += (self.evaluator).worth_of_access(position, piece, &choice.tried);
            let rank = self.best.partition_point(|it| it.worth >= choice.worth);
            self.best.insert(rank, choice);
        }
        self.best.truncate(count);
    }
}
