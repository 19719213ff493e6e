//! What to expect next, judged only from the requests seen so far.

mod context;
mod cycles;

use std::ops::Deref;

pub use self::context::{Context, SIGNALS};
use self::cycles::{Cycles, Request};
use crate::bots::pentocity::planner::board::{Class, Piece, Site, Terrain};
use crate::bots::random::Rng;

/// What is left of a request's weight one turn later, so that a shifting stream is followed.
const MEMORY: f32 = 0.982;
/// The broad mix assumed at the start, worth two requests: a class, its weight and its mean area.
const PRIOR: [(Class, f32, f32); 9] = [
    (Class::Cross, 0.08, 5.0),
    (Class::Straight, 0.08, 5.0),
    (Class::Compact, 0.16, 5.0),
    (Class::Long, 0.46, 5.0),
    (Class::Twisted, 0.62, 5.0),
    (Class::TinyFactory, 0.07, 1.7),
    (Class::ThinFactory, 0.14, 4.0),
    (Class::MediumFactory, 0.29, 9.0),
    (Class::LargeFactory, 0.10, 20.0),
];

/// A residence is a favourite if it has this share of them.
const FAVOURED: f32 = 0.15;

/// The rotations of the commonest residences, as many as are worth the time to try out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Favourites {
    rotations: [[Site; 5]; 9],
    len: usize,
    /// Their share of the residences.
    pub share: f32,
}

impl Deref for Favourites {
    type Target = [[Site; 5]];

    #[inline(always)]
    fn deref(&self) -> &[[Site; 5]] {
        &self.rotations[..self.len]
    }
}

/// The requests seen, with the recent ones weighted most.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// The distinct pieces; a piece's number is its place here.
    pieces: Vec<Piece>,
    weights: Vec<f32>,
    prior: f32,
    cycles: Cycles,
    latest: usize,
}

impl Default for Forecast {
    fn default() -> Self {
        Forecast {
            pieces: Vec::new(),
            weights: Vec::new(),
            prior: 1.0,
            cycles: Cycles::default(),
            latest: 0,
        }
    }
}

impl Forecast {
    pub fn observe(&mut self, piece: &Piece) {
        let known = self.pieces.iter().position(|seen| seen == piece);
        let number = known.unwrap_or_else(|| {
            self.pieces.push(piece.clone());
            self.weights.push(0.0);
            self.pieces.len() - 1
        });
        self.weights.iter_mut().for_each(|weight| *weight *= MEMORY);
        self.prior *= MEMORY * MEMORY;
        self.weights[number] += 1.0;
        self.latest = number;
        self.cycles.observe(Request {
            number,
            is_residence: piece.terrain == Terrain::Residence,
        });
    }

    pub fn piece(&self, number: usize) -> &Piece {
        &self.pieces[number]
    }

    /// The piece last observed.
    pub fn latest(&self) -> &Piece {
        &self.pieces[self.latest]
    }

    /// Fills `future` with the numbers of `length` likely requests.
    pub fn guess(&self, rng: &mut Rng, length: usize, cyclic: bool, future: &mut Vec<usize>) {
        let cycles = cyclic.then_some(&self.cycles);
        let mut guessed = [0; 2];
        future.clear();
        for step in 0..length {
            let kind = cycles.and_then(|cycles| cycles.kind_after(step));
            let drawn = self.draw(rng, kind);
            let is_residence = self.pieces[drawn].terrain == Terrain::Residence;
            let skipped = &mut guessed[usize::from(is_residence)];
            let known = cycles.and_then(|cycles| cycles.number_after(is_residence, *skipped));
            future.push(known.unwrap_or(drawn));
            *skipped += 1;
        }
    }

    /// Whether all the requests so far are alike, and more of them than chance would make so.
    pub fn is_one_shape(&self) -> bool {
        matches!(self.weights[..], [weight] if weight > 7.0)
    }

    /// Whether cycles predict every request to come.
    pub fn is_certain(&self) -> bool {
        self.cycles.predict_all()
    }

    /// A request by its weight: a residence, a factory or either, as `is_residence` says.
    fn draw(&self, rng: &mut Rng, is_residence: Option<bool>) -> usize {
        const GRAIN: usize = 1 << 20;
        let weights = (self.pieces.iter().zip(&self.weights)).map(|(piece, &weight)| {
            let excluded = is_residence == Some(piece.terrain != Terrain::Residence);
            if excluded { 0.0 } else { weight }
        });
        let mut left = weights.clone().sum::<f32>() * rng.below(GRAIN) as f32 / GRAIN as f32;
        let mut weights = weights;
        let found = weights.position(|weight| {
            left -= weight;
            left < 0.0
        });
        found.unwrap_or(self.latest)
    }

    /// The mean number of cells in a request.
    pub fn mean_area(&self) -> f32 {
        let areas = self.pieces.iter().zip(&self.weights);
        let area: f32 = areas
            .map(|(piece, weight)| piece.area() as f32 * weight)
            .sum();
        (area + 1.0) / (self.weights.iter().sum::<f32>() + 1.0)
    }

    /// A class's share of the residences seen, with nothing assumed.
    pub fn share_of_residences(&self, class: Class) -> f32 {
        let (mut part, mut whole) = (0.0, f32::MIN_POSITIVE);
        for (piece, weight) in self.pieces.iter().zip(&self.weights) {
            if piece.terrain == Terrain::Residence {
                whole += weight;
                part += if piece.class == class { *weight } else { 0.0 };
            }
        }
        part / whole
    }

    pub fn share_of_requests(&self, class: Class) -> f32 {
        self.share(class, |_| 1.0)
    }

    pub fn share_of_area(&self, class: Class) -> f32 {
        self.share(class, |area| area)
    }

    fn share(&self, wanted: Class, measure: impl Fn(f32) -> f32) -> f32 {
        let prior = PRIOR.map(|(class, weight, area)| (class, weight * self.prior, area));
        let seen = (self.pieces.iter().zip(&self.weights))
            .map(|(piece, &weight)| (piece.class, weight, piece.area() as f32));
        let (mut part, mut whole) = (0.0, 0.0);
        for (class, weight, area) in seen.chain(prior) {
            whole += weight * measure(area);
            if class == wanted {
                part += weight * measure(area);
            }
        }
        part / whole
    }

    /// None unless they make up most of the residences.
    pub fn favourites(&self) -> Favourites {
        let residences = (self.pieces.iter().zip(&self.weights))
            .filter(|(piece, _)| piece.terrain == Terrain::Residence);
        let all = residences.clone().map(|it| it.1).sum::<f32>() + self.prior;
        let (mut favourites, mut below) = (Favourites::default(), f32::MAX);
        while let Some((piece, &weight)) = (residences.clone())
            .filter(|it| (FAVOURED * all..below).contains(it.1))
            .max_by(|a, b| a.1.total_cmp(b.1))
            .filter(|it| favourites.len + it.0.outlines.len() <= favourites.rotations.len())
        {
            for outline in &piece.outlines {
                favourites.rotations[favourites.len] = outline.sites();
                favourites.len += 1;
            }
            favourites.share += weight / all;
            below = weight;
        }
        if favourites.share < 0.5 {
            Favourites::default()
        } else {
            favourites
        }
    }

    /// The chance that two residences differ in shape.
    pub fn residence_variety(&self) -> f32 {
        let (mut sum, mut squares) = (self.prior + 0.01, 0.0);
        for (piece, weight) in self.pieces.iter().zip(&self.weights) {
            if piece.terrain == Terrain::Residence {
                sum += weight;
                squares += weight * weight;
            }
        }
        1.0 - squares / (sum * sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_follow_a_shift_and_then_a_cycle() {
        let mut forecast = Forecast::default();
        (0..100).for_each(|_| forecast.observe(&Piece::factory(5, 5)));
        (0..200).for_each(|turn| forecast.observe(&Piece::factory(1, 1 + turn % 2)));
        assert!(forecast.share_of_requests(Class::TinyFactory) > 0.95);
        let mut future = Vec::new();
        forecast.guess(&mut Rng::new(1), 4, true, &mut future);
        assert_eq!(future, [1, 2, 1, 2]);
        forecast.guess(&mut Rng::new(1), 100, false, &mut future);
        assert!(future.iter().filter(|&&number| number == 0).count() < 10);
    }
}
