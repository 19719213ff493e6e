//! The shapes of one kind that have been requested, and what they are like as a mix.

use super::change_point::{ChangePointModel, OUTCOMES};
use crate::bots::pentocity::planner::blueprint::layout::ShapeMask;
use crate::bots::pentocity::planner::board::{Class, Piece, Terrain};

/// The most shapes that one kind of building has.
pub const SHAPES: usize = OUTCOMES;
/// The number of [`Catalogue::signals`].
pub const SIGNALS: usize = 10;

pub struct Entry {
    pub piece: Piece,
    /// One for each of its outlines.
    pub masks: Vec<ShapeMask>,
}

pub struct Catalogue {
    pub kind: Terrain,
    /// A shape's number is its place here.
    pub entries: Vec<Entry>,
    /// The number of the shape last requested.
    pub latest: usize,
    pub requests: u32,
    demand: ChangePointModel,
}

impl Catalogue {
    pub fn new(kind: Terrain) -> Self {
        let shapes = if kind == Terrain::Residence { 18 } else { 15 };
        Catalogue {
            kind,
            entries: Vec::new(),
            latest: 0,
            requests: 0,
            demand: ChangePointModel::new(shapes),
        }
    }

    pub fn observe(&mut self, piece: &Piece) {
        let known = self.entries.iter().position(|it| it.piece == *piece);
        self.latest = known.unwrap_or_else(|| {
            let masks = piece.outlines.iter().map(ShapeMask::new).collect();
            self.entries.push(Entry {
                piece: piece.clone(),
                masks,
            });
            self.entries.len() - 1
        });
        self.requests += 1;
        self.demand.observe(self.latest);
    }

    pub fn piece(&self, shape: usize) -> &Piece {
        &self.entries[shape].piece
    }

    /// The chance that the next request of this kind is for each shape. Some is left for shapes
    /// not seen yet.
    pub fn chances(&self) -> &[f32] {
        &self.demand.chances[..self.entries.len()]
    }

    /// The mean of `measure` over the shapes seen, by their chances; 0 if there are none.
    pub fn mean(&self, measure: impl Fn(&Piece) -> f32) -> f32 {
        let entries = self.entries.iter().zip(self.chances());
        let sum: f32 = entries
            .map(|(entry, chance)| measure(&entry.piece) * chance)
            .sum();
        sum / self.seen()
    }

    pub fn share(&self, class: Class) -> f32 {
        self.mean(|piece| f32::from(piece.class == class))
    }

    /// The chance that two requests are for one shape.
    pub fn sameness(&self) -> f32 {
        (self.chances().iter())
            .map(|chance| chance / self.seen())
            .map(|share| share * share)
            .sum()
    }

    /// The chance of a shape that has been seen.
    pub fn seen(&self) -> f32 {
        self.chances().iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// The names and values that the weights of a draft are blended from. The first is always 1;
    /// the rest run from 0 to 1.
    pub fn signals(&self, has_favourites: bool) -> [(&'static str, f32); SIGNALS] {
        match self.kind {
            Terrain::Residence => self.residence_signals(has_favourites),
            _ => self.factory_signals(),
        }
    }

    fn residence_signals(&self, has_favourites: bool) -> [(&'static str, f32); SIGNALS] {
        let (crosses, straights) = (self.share(Class::Cross), self.share(Class::Straight));
        [
            ("bias", 1.0),
            // The features try out the commonest shapes, and so mean something else.
            ("favourites", f32::from(has_favourites)),
            ("sameness", self.sameness()),
            ("crosses", crosses),
            ("crosses_squared", crosses * crosses),
            ("straights", straights),
            ("compact", self.share(Class::Compact)),
            ("long", self.share(Class::Long)),
            // Shapes that fill no notch, among shapes that leave them.
            (
                "straights_among_twisted",
                4.0 * straights * (crosses + self.share(Class::Twisted)),
            ),
            // Few shapes, none of which lies flat against a wall.
            (
                "few_and_twisted",
                self.sameness() * self.share(Class::Twisted),
            ),
        ]
    }

    fn factory_signals(&self) -> [(&'static str, f32); SIGNALS] {
        let area = self.mean(|piece| piece.area() as f32);
        let sides = |piece: &Piece| {
            let (height, width) = piece.outlines[0].extent;
            (height.min(width), height.max(width))
        };
        // The part of the area that is in factories of which `test` holds.
        let part = |test: fn((usize, usize)) -> bool| {
            self.mean(|piece| f32::from(test(sides(piece))) * piece.area() as f32) / area
        };
        // From 0, when factories reach five cells from their road, to 1, when they reach one.
        let shallow = (5.0 - area / self.mean(|piece| sides(piece).0 as f32)) / 4.0;
        [
            ("bias", 1.0),
            ("sameness", self.sameness()),
            ("shallow", shallow),
            ("shallow_cubed", shallow * shallow * shallow),
            ("tiny", self.share(Class::TinyFactory)),
            ("thin", self.share(Class::ThinFactory)),
            ("short_side_5", part(|(short, _)| short == 5)),
            ("short_side_4_or_5", part(|(short, _)| short >= 4)),
            ("long_side_5", part(|(_, long)| long == 5)),
            ("long_side_4", part(|(_, long)| long == 4)),
        ]
    }
}
