//! The measurements of docs/strategy.md.

use std::sync::LazyLock;

use tilejudge::bots::pentocity::planner::blueprint::KINDS;
use tilejudge::bots::pentocity::planner::blueprint::beam::DraftWeights;
use tilejudge::bots::pentocity::planner::board::TETROMINOES;
use tilejudge::bots::pentocity::planner::evaluation::{TUNED, Weights};
use tilejudge::bots::pentocity::planner::search::Amenities;
use tilejudge::bots::pentocity::planner::settings::Breadth;
use tilejudge::bots::pentocity::planner::{DEFAULT_EFFORT, Planner, evaluation};
use tilejudge::bots::simd::Instructions;
use tilejudge::games::generator::Generator;
use tilejudge::games::pentocity::{Pentocity, Shape};
use tilejudge::games::{Catalogue, Game};

use crate::games::{play, start};
use crate::guess;

#[derive(clap::Args)]
pub struct Args {
    /// Play the seeds from 1 to this on each generator
    #[arg(long, default_value_t = 10)]
    pub seeds: u64,
    /// The planner's effort
    #[arg(long, default_value_t = DEFAULT_EFFORT)]
    pub effort: u32,
}

/// Each generator with each seed.
fn deals(args: &Args) -> impl Iterator<Item = (&'static Generator<Shape>, u64)> {
    let seeds = args.seeds;
    (Pentocity::GENERATORS.iter()).flat_map(move |it| (1..=seeds).map(move |seed| (it, seed)))
}

pub fn check(args: &Args) {
    let (mut games, mut moves) = (0, 0);
    for (rules, _) in Pentocity::RULE_SETS {
        for (generator, seed) in deals(args) {
            let mut planner = Planner::new(&start(rules), args.effort);
            play(&mut planner, rules, generator.items(seed), |_, _| {
                moves += 1
            });
            games += 1;
        }
    }
    println!("{games} games, {moves} moves, none illegal");
}

/// A way to weaken the planner.
type Ablation = (&'static str, fn(&mut Planner));

/// The parts that need an effort above 1.
const PLANNING: [Ablation; 7] = [
    ("no blueprint", |it| it.settings.drafting = 0),
    ("no blueprint for factories", |it| {
        it.settings.factory_shapes = 0.0
    }),
    ("a blueprint for any mix of factories", |it| {
        it.settings.factory_shapes = f32::MAX
    }),
    ("a beam of one", |it| it.settings.widest = 1),
    ("the first guess at the drafts' weights", |it| {
        it.blueprint.weights = &GUESSED
    }),
    ("no look-ahead", |it| {
        it.settings.lookahead = 0;
        it.settings.breadth = Breadth::QUICK;
    }),
    ("no cycles", |it| it.settings.cycles = false),
];

static GUESSED: LazyLock<[DraftWeights; 2]> = LazyLock::new(|| KINDS.map(guess::of_drafts));

/// The parts of effort 1.
const SEARCHING: [Ablation; 9] = [
    ("no ponds or fields", |it| it.settings.breadth.ponds = 0),
    ("no extending them", |it| it.settings.breadth.extensions = 0),
    ("only straight ones", |it| {
        it.search.amenities = Amenities::new(&TETROMINOES[..1])
    }),
    ("only L-shaped ones", |it| {
        it.search.amenities = Amenities::new(&TETROMINOES[1..3])
    }),
    ("only square ones", |it| {
        it.search.amenities = Amenities::new(&TETROMINOES[6..])
    }),
    ("a shortlist of two", |it| it.settings.breadth.places = 2),
    ("only the first road found", |it| {
        it.settings.breadth.roads = 0
    }),
    ("no stripes", |it| it.settings.stripes = false),
    ("no adapting to the stream", |it| it.settings.adapts = false),
];

/// Groups of features to do without, by parts of their names.
const GROUPS: [(&str, &[&str]); 6] = [
    (
        "distance to roads",
        &[
            ".road0", ".road1", ".road2", ".road3", ".road4", ".road5", ".road6", ".road7",
        ],
    ),
    (
        "room near ponds and fields",
        &[".either", ".both", "between.", "shore."],
    ),
    ("raggedness", &[".sides", ".slit"]),
    ("shape of roads", &["road.", "frontage."]),
    ("pull to a side", &["_row", "_depth", "off_centre"]),
    ("check of road access", &["land."]),
];

pub fn ablate(args: &Args) {
    let scores = |weights: &Weights, weaken: fn(&mut Planner)| -> Vec<f64> {
        let score = |(generator, seed): (&Generator<Shape>, u64)| {
            let instructions = Instructions::detect();
            let mut planner = Planner::with(&start("standard"), args.effort, weights, instructions);
            weaken(&mut planner);
            f64::from(play(
                &mut planner,
                "standard",
                generator.items(seed),
                |_, _| (),
            ))
        };
        deals(args).map(score).collect()
    };
    let whole = scores(&TUNED, |_| ());
    let games = whole.len() as f64;
    println!(
        "the whole planner: {:.0}",
        whole.iter().sum::<f64>() / games
    );
    let report = |name: &str, scores: Vec<f64>| {
        let losses: Vec<f64> = whole.iter().zip(scores).map(|(a, b)| a - b).collect();
        let by_generator = losses
            .chunks(args.seeds.max(1) as usize)
            .zip(Pentocity::GENERATORS);
        let (worst, generator) = by_generator
            .map(|(losses, it)| (losses.iter().sum::<f64>() / args.seeds as f64, it.name))
            .fold((0.0, "none"), |a, b| if b.0 > a.0 { b } else { a });
        let mean = losses.iter().sum::<f64>() / games;
        println!("{name}: loses {mean:.0}, and most on {generator}, {worst:.0}");
    };
    if args.effort > 1 {
        for (name, weaken) in PLANNING {
            report(name, scores(&TUNED, weaken));
        }
        return;
    }
    for (name, parts) in GROUPS {
        let mut weights = TUNED.clone();
        for (row, feature) in weights.0.iter_mut().zip(evaluation::names().features) {
            if parts.iter().any(|part| feature.contains(part)) {
                row.fill(0.0);
            }
        }
        report(&format!("no {name}"), scores(&weights, |_| ()));
    }
    report("the first guess", scores(&guess::weights(), |_| ()));
    for (name, weaken) in SEARCHING {
        report(name, scores(&TUNED, weaken));
    }
}
