//! The generators of the 2016 tournament in Columbia University's COMS W4444.
//! They repeat its sequences, so the order of their draws matters.

use super::{Cell, Kind, Shape};
use crate::games::Token;
use crate::games::generator::{Dealer, dealer};

/// The stream that `java.util.Random` documents.
struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;
    const MASK: u64 = (1 << 48) - 1;

    fn new(seed: u64) -> Self {
        Self((seed ^ Self::MULTIPLIER) & Self::MASK)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) & Self::MASK;
        self.0 >> (48 - count)
    }

    fn double(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1_u64 << 53) as f64
    }

    fn over(&mut self, threshold: f64) -> bool {
        self.double() > threshold
    }

    fn int(&mut self, bound: u64) -> u64 {
        if bound.is_power_of_two() {
            return (bound * self.bits(31)) >> 31;
        }
        loop {
            let bits = self.bits(31);
            if bits - bits % bound + bound - 1 < 1 << 31 {
                return bits % bound;
            }
        }
    }

    /// A residence made by a self-avoiding walk from the corner.
    fn walk(&mut self) -> Shape {
        let mut cells = [Cell::new(0, 0); 5];
        for step in 1..cells.len() {
            let mut open = [cells[0]; 4];
            let mut count = 0;
            for (down, right) in [(0, 1), (0, -1), (1, 0), (-1, 0)] {
                let next = cells[step - 1].shifted(Cell::new(down, right));
                if next.is_on_land() && !cells[..step].contains(&next) {
                    open[count] = next;
                    count += 1;
                }
            }
            cells[step] = open[self.int(count as u64) as usize];
        }
        Shape::from_cells(Kind::Residence, &cells).expect("five joined cells are a pentomino")
    }

    /// Draws the rows, then the columns.
    fn factory(&mut self, side: impl Fn(&mut Self) -> u64) -> Shape {
        factory(side(self), side(self))
    }
}

pub(super) fn factory(rows: u64, cols: u64) -> Shape {
    Shape::factory(rows as usize, cols as usize).expect("generators draw sides from 1 to 5")
}

fn shape(token: &str) -> Shape {
    Shape::parse(token).expect("generators name real shapes")
}

pub(super) fn named(tokens: &str) -> Vec<Shape> {
    tokens.split(' ').map(shape).collect()
}

fn cycle(tokens: &str) -> Dealer<Shape> {
    dealer(named(tokens), |shapes, dealt| {
        shapes[dealt as usize % shapes.len()]
    })
}

/// A dealer that calls `next` with the stream and the request's number, from 1.
fn java(
    seed: u64,
    mut next: impl FnMut(&mut JavaRandom, u64) -> Shape + Send + 'static,
) -> Dealer<Shape> {
    dealer(JavaRandom::new(seed), move |random, dealt| {
        next(random, dealt + 1)
    })
}

/// Tosses a coin for each shape but the last, and deals the first that wins.
fn first_to_win(seed: u64, threshold: f64, tokens: &str) -> Dealer<Shape> {
    let shapes = named(tokens);
    java(seed, move |random, _| {
        let last = shapes.len() - 1;
        shapes[(0..last).find(|_| random.over(threshold)).unwrap_or(last)]
    })
}

/// Factories with the given sides 30% of the time, else walks.
fn walks_and_factories(seed: u64, side: fn(&mut JavaRandom) -> u64) -> Dealer<Shape> {
    java(seed, move |random, _| {
        if random.over(0.7) {
            random.factory(side)
        } else {
            random.walk()
        }
    })
}

/// The next of one cycle when the draw is over the threshold, else the next of the other.
fn two_cycles(seed: u64, threshold: f64, over: &str, under: &str) -> Dealer<Shape> {
    let (mut over, mut under) = (cycle(over), cycle(under));
    java(seed, move |random, _| {
        if random.over(threshold) {
            over()
        } else {
            under()
        }
    })
}

pub(super) fn random(seed: u64) -> Dealer<Shape> {
    walks_and_factories(seed, |random| 2 + random.int(3))
}

pub(super) fn tailheavy(seed: u64) -> Dealer<Shape> {
    walks_and_factories(seed, |random| {
        let draw = random.double();
        ((draw * draw / 0.2) as u64 + 4) % 5 + 1
    })
}

pub(super) fn industrialization(seed: u64) -> Dealer<Shape> {
    let mut residence_share = 0.99;
    java(seed, move |random, number| {
        residence_share *= 0.994;
        if !random.over(residence_share) {
            return random.walk();
        }
        random.factory(|random| {
            let steps = libm::pow(random.double(), number as f64 / 50.0) / 0.2;
            // A draw within rounding of 1 would give a side of 0.
            5 - (steps as u64).min(4)
        })
    })
}

pub(super) fn stars_and_blocks(seed: u64) -> Dealer<Shape> {
    first_to_win(seed, 0.9, "5x5 X")
}

pub(super) fn misfits(seed: u64) -> Dealer<Shape> {
    let [cross, tee, turned_tee] = ["X", "T", "T@3"].map(shape);
    java(seed, move |random, _| {
        if random.over(0.5) {
            if random.over(0.5) {
                factory(5, 1)
            } else {
                factory(1, 5)
            }
        } else if random.over(0.5) {
            cross
        } else if random.over(0.5) {
            tee
        } else {
            turned_tee
        }
    })
}

pub(super) fn tanks(seed: u64) -> Dealer<Shape> {
    first_to_win(seed, 0.5, "5x5 Pm@3 P@3")
}

pub(super) fn g1(seed: u64) -> Dealer<Shape> {
    let [cross, bar] = ["X", "I@1"].map(shape);
    java(seed, move |random, number| {
        if random.double() < 0.8 {
            if random.double() < 0.6 { cross } else { bar }
        } else if number <= 140 {
            factory(1, 1 + random.int(2))
        } else {
            factory(5, 5)
        }
    })
}

pub(super) fn g2(seed: u64) -> Dealer<Shape> {
    let mut residences = cycle("X Lm@3 T@3 L@1 U@3 P@1 Pm@1 I@1 N V@2");
    java(seed, move |_, number| {
        if number % 2 == 0 {
            factory(1, 1)
        } else {
            residences()
        }
    })
}

pub(super) fn g3(seed: u64) -> Dealer<Shape> {
    two_cycles(seed, 0.5, "5x5 1x1", "Pm@1 Lm@3 Z@1 Lm@3 X Zm@1")
}

pub(super) fn g4(seed: u64) -> Dealer<Shape> {
    let (mut factories, mut residences, cross) = (0_u64, 0_u64, shape("X"));
    java(seed, move |random, _| {
        if random.over(0.5) {
            factories += 1;
            let side = if factories <= 11 {
                5
            } else {
                1 + random.int(5)
            };
            factory(side, side)
        } else {
            residences += 1;
            if residences <= 11 {
                random.walk()
            } else {
                cross
            }
        }
    })
}

pub(super) fn g5(seed: u64) -> Dealer<Shape> {
    let (residences, factories) = (named("F Fm"), named("5x5 1x1"));
    java(seed, move |random, number| {
        let pair = if random.over(0.5) {
            &residences
        } else {
            &factories
        };
        pair[(number % 2) as usize]
    })
}

pub(super) fn g6(_seed: u64) -> Dealer<Shape> {
    cycle("I@1")
}

pub(super) fn g8(seed: u64) -> Dealer<Shape> {
    let mut residences = cycle("I@1 F Fm Lm@2 L@2 Pm P N Nm T U V@2 W@2 X Y Ym Z Zm");
    java(seed, move |random, number| {
        if number <= 105 {
            residences()
        } else {
            random.factory(|random| 1 + random.int(5))
        }
    })
}

pub(super) fn g9(seed: u64) -> Dealer<Shape> {
    first_to_win(seed, 0.5, "1x1 I@1")
}

pub(super) fn g10(seed: u64) -> Dealer<Shape> {
    two_cycles(seed, 0.2, "2x2 3x3 4x4 1x1", "X")
}
