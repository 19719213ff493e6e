//! Turns a game into lessons: temporal differences, each kept to the place where it arose.
//!
//! If the evaluation were right, a move's points would on average equal the value that it takes
//! from the land. The difference is charged only to the cells that could see the move, which
//! leaves out the noise of all the rest of the land.

use crate::planner::Planner;
use crate::planner::evaluation::taken_in_sight;
use crate::planner::features::{Context, PATTERN, RADIUS, SIGHT};
use crate::planner::grid::{Bits, LAND, Rows, SITES, Site};
use crate::planner::position::Position;
use crate::planner::search::Choice;
use crate::planner::weights::{OUTPUTS, POINT, SEEN};
use std::ops::Range;
use tilejudge::bot::Turn;
use tilejudge::games::Game;
use tilejudge::games::generator::{Dealer, Draws};
use tilejudge::games::pentocity::{Move, Pentocity, Shape};

/// How far from a move the cells lie that answer for its error. Further would be truer and noisier.
const BLAME_RADIUS: usize = 4;
/// The part of a later move's error that an earlier one nearby answers for: TD's λ.
const LAMBDA: f32 = 0.9;
/// An error beyond this many points is a rare accident, and is cut to it.
const LARGEST_ERROR: f32 = 15.0;
/// The most cells of a sealed hole that the network is taught to recognise, and the weight of that.
const LARGEST_HOLE: usize = 12;
const HOLE_WEIGHT: f32 = 0.5;
/// The side of the squares into which a change of context is split.
const TILE: usize = 7;

/// One empty cell, as the network saw it.
pub struct Sample {
    site: Site,
    /// Its input rows, as a part of `Lesson::inputs`.
    pub inputs: Range<usize>,
    pub output: usize,
    /// Its value just afterwards, or its share of the points if the move used it.
    pub target: f32,
}

/// Nearby cells whose values should have had another sum.
pub struct Scene {
    /// A part of `Lesson::samples`.
    pub samples: Range<usize>,
    /// What their sum was.
    estimate: f32,
    /// What it should have been.
    pub target: f32,
    pub weight: f32,
    /// The piece placed, if this is a move: its number and its area.
    piece: Option<(usize, f32)>,
}

/// The scenes of a few turns that were played in one context.
pub struct Lesson {
    pub context: Context,
    pub scenes: Vec<Scene>,
    pub samples: Vec<Sample>,
    pub inputs: Vec<u16>,
}

impl Lesson {
    fn add_sample(&mut self, position: &Position, site: Site, target: f32) {
        let first_input = self.inputs.len();
        let taken = taken_in_sight(&position.empty, site);
        self.inputs.extend(Bits(taken).map(|bit| {
            let (down, right) = (bit / 8, bit % 8);
            let source = site.offset((down * 64 + right) as i16 - RADIUS as i16 * 65);
            let terrain = position.terrain_at(source).map_or(0, |t| t as usize);
            (terrain * SEEN + down * SIGHT + right) as u16
        }));
        let mut output = OUTPUTS;
        for (bit, (down, right)) in PATTERN.into_iter().enumerate() {
            let place = (RADIUS as i16 + down) * 8 + RADIUS as i16 + right;
            output += ((taken >> place & 1) as usize) << bit;
        }
        self.samples.push(Sample {
            site,
            inputs: first_input..self.inputs.len(),
            output,
            target,
        });
    }
}

fn in_points(value: i32) -> f32 {
    value as f32 / POINT as f32
}

struct Recorder<'a> {
    lessons: Vec<Lesson>,
    /// Each cell's value in the context of the last lesson.
    values: Vec<f32>,
    draws: &'a mut Draws,
}

/// Plays a game and returns its score and its lessons.
pub fn record(
    planner: &mut Planner,
    mut stream: Dealer<Shape>,
    draws: &mut Draws,
) -> (i32, Vec<Lesson>) {
    let mut recorder = Recorder {
        lessons: Vec::new(),
        values: vec![0.0; SITES],
        draws,
    };
    // The network has to manage alone where the stripes leave off.
    planner.settings.stripes = false;
    let mut game = Pentocity::new("standard").expect("a known rule set");
    while game.end_reason().is_none() {
        game.deal(stream());
        let choice = planner.decide(&Turn::new(0, game.score(), game.view()));
        recorder.follow_context(planner);
        match choice {
            Some(choice) => recorder.make_move(planner, &choice, &mut game),
            None => game.play(&Move::Reject).expect("a rejection is legal"),
        }
    }
    recorder.revalue(&planner.position, 1, |_| 0.0);
    let mut lessons = recorder.lessons;
    charge_prices(&mut lessons);
    look_ahead(&mut lessons);
    (game.score(), lessons)
}

impl Recorder<'_> {
    fn follow_context(&mut self, planner: &Planner) {
        let Some((context, _)) = planner.valued_in else {
            return;
        };
        if self.lessons.last().is_none_or(|it| it.context != context) {
            let position = &planner.position;
            // Values drift slowly until the end is near, so a sample of the tiles will do.
            let one_in = 1 + u64::from(position.usable.count() / 400);
            self.revalue(position, one_in, |site| in_points(position.value(site)));
            self.lessons.push(Lesson {
                context,
                scenes: Vec::new(),
                samples: Vec::new(),
                inputs: Vec::new(),
            });
        }
    }

    /// Records a change of all the values at once, in one tile out of `one_in`.
    fn revalue(&mut self, position: &Position, one_in: u64, value: impl Fn(Site) -> f32) {
        let starts = || (LAND.start - 3..LAND.end).step_by(TILE);
        for (top, left) in starts().flat_map(|top| starts().map(move |left| (top, left))) {
            let (Some(lesson), 0) = (self.lessons.last_mut(), self.draws.below(one_in)) else {
                continue;
            };
            let first = lesson.samples.len();
            let (mut estimate, mut target) = (0.0, 0.0);
            for row in top..top + TILE {
                for column in Bits(position.usable.0[row] & ((1 << TILE) - 1) << left) {
                    let site = Site::new(row, column);
                    estimate += self.values[site.index()];
                    target += value(site);
                    lesson.add_sample(position, site, value(site));
                }
            }
            lesson.scenes.push(Scene {
                samples: first..lesson.samples.len(),
                estimate,
                target,
                weight: one_in as f32,
                piece: None,
            });
        }
        (position.usable).for_each(|site| self.values[site.index()] = value(site));
    }

    fn make_move(&mut self, planner: &mut Planner, choice: &Choice, game: &mut Pentocity) {
        let lesson = self.lessons.last_mut().expect("a context comes first");
        let (position, piece) = (&planner.position, planner.forecast.latest());
        let rotations = game.dealt()[0].rotations().iter();
        let number = rotations.map(|shape| shape.index()).min().unwrap_or(0);
        let area = piece.area() as f32;
        let mut used = Rows::NONE;
        let building = piece.outlines[choice.place.rotation()].at(choice.place.corner());
        let ground = [&*choice.road, &choice.amenities[0], &choice.amenities[1]];
        (building.chain(ground.into_iter().flatten().copied())).for_each(|s| used.insert(s));
        let mut around = used.clone();
        for _ in 0..BLAME_RADIUS {
            around = Rows::build(|row| {
                let rows = around.0[row - 1] | around.0[row] | around.0[row + 1];
                rows | rows << 1 | rows >> 1
            });
        }
        let first = lesson.samples.len();
        let mut estimate = 0.0;
        Rows::build(|row| around.0[row] & position.usable.0[row]).for_each(|site| {
            estimate += in_points(position.value(site));
            lesson.add_sample(position, site, 0.0);
        });
        let samples = first..lesson.samples.len();
        let (usable_before, score_before) = (position.usable.clone(), game.score());

        let chosen = Move::Place(planner.make(choice));
        if let Err(refusal) = game.play(&chosen) {
            panic!("illegal move: {}\n{}", refusal.message, game.draw());
        }
        let position = &planner.position;
        let share = (game.score() - score_before) as f32 / used.count() as f32;
        for sample in &mut lesson.samples[first..] {
            let value = in_points(position.value(sample.site));
            sample.target = if used.has(sample.site) { share } else { value };
        }
        Rows::build(|row| around.0[row] & position.usable.0[row])
            .for_each(|site| self.values[site.index()] = in_points(position.value(site)));
        lesson.scenes.push(Scene {
            samples,
            estimate,
            target: estimate + in_points(choice.worth).clamp(-LARGEST_ERROR, LARGEST_ERROR),
            weight: 1.0,
            piece: Some((number, area)),
        });

        // The early stages of the search rely on the network to know a sealed hole when it sees one.
        let first = lesson.samples.len();
        let sealed =
            |row: usize| usable_before.0[row] & position.empty.0[row] & !position.usable.0[row];
        Rows::build(|row| around.0[row] & sealed(row))
            .for_each(|site| lesson.add_sample(position, site, 0.0));
        if lesson.samples.len() > first + LARGEST_HOLE {
            lesson.samples.truncate(first);
        }
        lesson.scenes.push(Scene {
            samples: first..lesson.samples.len(),
            estimate: 0.0,
            target: 0.0,
            weight: HOLE_WEIGHT,
            piece: None,
        });
    }
}

/// Takes from each move what its piece was worth on average.
///
/// A residence earns more than a factory wherever it goes, and the land does not choose which
/// comes. Without a price, cells that suit residences would look better than they are, since each
/// only takes its residence from another. The prices sum to zero over the game.
fn charge_prices(lessons: &mut [Lesson]) {
    let (mut worths, mut areas) = ([0.0; Shape::COUNT], [0.0; Shape::COUNT]);
    for scene in lessons.iter().flat_map(|lesson| &lesson.scenes) {
        if let Some((piece, area)) = scene.piece {
            worths[piece] += scene.target - scene.estimate;
            areas[piece] += area;
        }
    }
    let overall = worths.iter().sum::<f32>() / areas.iter().sum::<f32>();
    for scene in lessons.iter_mut().flat_map(|lesson| &mut lesson.scenes) {
        if let Some((piece, area)) = scene.piece {
            // The extra area keeps a rare piece's own luck out of its price.
            let price = (worths[piece] - overall * areas[piece]) / (areas[piece] + area);
            scene.target -= price * area;
        }
    }
}

/// Adds to each scene a part of the errors that later scenes found in the same cells: TD(λ).
fn look_ahead(lessons: &mut [Lesson]) {
    let mut later = vec![0.0; SITES];
    for lesson in lessons.iter_mut().rev() {
        for scene in lesson.scenes.iter_mut().rev() {
            let samples = &lesson.samples[scene.samples.clone()];
            let carried: f32 = samples.iter().map(|it| later[it.site.index()]).sum();
            scene.target += if scene.piece.is_some() {
                LAMBDA * carried
            } else {
                carried
            };
            let share = (scene.target - scene.estimate) / samples.len() as f32;
            samples.iter().for_each(|it| later[it.site.index()] = share);
        }
    }
}
