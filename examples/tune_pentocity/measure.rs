//! The measurements of docs/strategy.md.

use crate::games::play;
use crate::planner::amenities::{Amenities, TETROMINOES};
use crate::planner::features::{CONTEXT_FEATURES, Terrain};
use crate::planner::grid::{Rows, SIDES, Site};
use crate::planner::vector::Instructions;
use crate::planner::weights::{POINT, Weights};
use crate::planner::{DEFAULT_EFFORT, Planner};
use std::collections::BTreeMap;
use tilejudge::bot::Start;
use tilejudge::games::Game;
use tilejudge::games::generator::Generator;
use tilejudge::games::pentocity::{Cell, Move, Pentocity, Shape};

#[derive(clap::Args)]
pub struct Args {
    /// Play the seeds from 1 to this on each generator
    #[arg(long, default_value_t = 10)]
    seeds: u64,
    /// The planner's effort
    #[arg(long, default_value_t = DEFAULT_EFFORT)]
    effort: u32,
}

fn start(rules: &str) -> Start {
    Start::new(Pentocity::NAME, rules, 1)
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
            play(&mut planner, rules, (generator.start)(seed), |_, _| {
                moves += 1
            });
            games += 1;
        }
    }
    println!("{games} games, {moves} moves, none illegal");
}

/// A way to weaken the planner.
type Ablation = (&'static str, fn(&mut Planner));

const ABLATIONS: [Ablation; 10] = [
    ("no ponds or fields", |it| {
        (it.settings.breadth.ponds, it.settings.breadth.extensions) = (0, 0);
    }),
    ("no extending them", |it| it.settings.breadth.extensions = 0),
    ("only straight ones", |it| {
        it.search.amenities = Amenities::new(&TETROMINOES[..1])
    }),
    ("only square ones", |it| {
        it.search.amenities = Amenities::new(&TETROMINOES[6..])
    }),
    ("the snuggest place", |it| it.settings.breadth.places = 1),
    ("the first road found", |it| it.settings.breadth.roads = 1),
    ("roads of at most 2", |it| it.settings.breadth.reach = 2),
    ("no remoteness", |it| it.search.step_cost = 0),
    ("no stripes", |it| it.settings.stripes = false),
    ("no cycles", |it| it.settings.cycles = false),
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
                (generator.start)(seed),
                |_, _| (),
            ))
        };
        deals(args).map(score).collect()
    };
    let whole = scores(Weights::tuned(), |_| ());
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
    let mut typical = Weights::tuned().clone();
    let first_set = typical.0.len() / CONTEXT_FEATURES;
    typical.0[first_set..].fill(0.0);
    report("no context", scores(&typical, |_| ()));
    for (name, weaken) in ABLATIONS {
        report(name, scores(Weights::tuned(), weaken));
    }
}

/// Means of named quantities.
#[derive(Default)]
struct Tally(BTreeMap<String, (f64, u64)>);

impl Tally {
    fn add(&mut self, name: impl Into<String>, value: impl Into<f64>) {
        let (sum, count) = self.0.entry(name.into()).or_default();
        *sum += value.into();
        *count += 1;
    }
}

/// The turn at which `survey` looks at the empty cells.
const MID_GAME: u32 = 120;

/// Plays the default generator.
pub fn survey(args: &Args) {
    let mut tally = Tally::default();
    for seed in 1..=args.seeds {
        let mut planner = Planner::new(&start("standard"), args.effort);
        let (mut turn, mut watched) = (0, Vec::new());
        let requests = (Pentocity::GENERATORS[0].start)(seed);
        let score = play(&mut planner, "standard", requests, |planner, chosen| {
            tally_move(&mut tally, planner, chosen);
            turn += 1;
            if turn == MID_GAME {
                let position = &planner.position;
                position.usable.for_each(|site| {
                    let taken = sides(site, |beside| !position.empty.has(beside));
                    watched.push((site, taken, position.value(site)));
                });
            }
        });
        let position = &planner.position;
        for (site, taken, value) in watched {
            let name = |what| format!("mid-game cell with {taken} sides taken: {what}");
            let terrain = position.terrain_at(site);
            let built = matches!(terrain, Some(Terrain::Residence | Terrain::Factory));
            tally.add(name("is built on"), built);
            tally.add(name("stays empty"), terrain.is_none());
            tally.add(name("value"), f64::from(value) / f64::from(POINT));
        }
        tally.add("final score", score);
        tally.add("final cells: empty", position.empty.count());
        for terrain in &Terrain::ALL[..5] {
            tally.add(
                format!("final cells: {terrain:?}"),
                position.terrain(*terrain).count(),
            );
        }
        tally_roads(&mut tally, position.terrain(Terrain::Road));
    }
    for (name, (sum, count)) in tally.0 {
        println!("{name}: {:.2} (of {count})", sum / count as f64);
    }
}

fn sides(site: Site, test: impl Fn(Site) -> bool) -> usize {
    SIDES.iter().filter(|&&it| test(site.offset(it))).count()
}

fn tally_roads(tally: &mut Tally, roads: &Rows) {
    roads.for_each(|site| {
        let joined = SIDES.map(|side| roads.has(site.offset(side)));
        let count = sides(site, |beside| roads.has(beside));
        let straight = count == 2 && joined[0] == joined[3];
        tally.add("road cell: is straight", straight);
        tally.add("road cell: is a bend", count == 2 && !straight);
        tally.add("road cell: is a junction", count > 2);
    });
}

fn tally_move(tally: &mut Tally, planner: &Planner, chosen: &Move) {
    let (Move::Place(placement), position) = (chosen, &planner.position) else {
        return;
    };
    let site = |cell: &Cell| Site::on_land(cell.row as usize, cell.col as usize);
    let cells: Vec<Site> = placement.cells.iter().map(site).collect();
    let rim = cells
        .iter()
        .flat_map(|cell| SIDES.map(|side| cell.offset(side)));
    let rim = rim.filter(|site| !cells.contains(site));
    let touched: Vec<_> = rim.map(|site| position.terrain_at(site)).collect();
    let touching = |terrain| touched.iter().filter(|&&it| it == terrain).count() as f64;
    let kind = planner.forecast.latest().terrain;
    let open = touching(None) / touched.len() as f64;
    tally.add(format!("{kind:?}: share of sides left open"), open);
    tally.add(
        format!("{kind:?}: road cells laid"),
        placement.road.len() as u32,
    );
    if kind == Terrain::Factory {
        return;
    }
    if touching(Some(Terrain::Outside)) == 0.0 {
        let once = touching(Some(Terrain::Road)) == 1.0;
        tally.add("Residence: inland, with just one side on a road", once);
    }
    for (terrain, laid) in [
        (Terrain::Water, &placement.water),
        (Terrain::Park, &placement.park),
    ] {
        tally.add("bonus: is earned", touching(Some(terrain)) > 0.0);
        if touching(Some(terrain)) > 0.0 {
            for cells in 0..=4 {
                tally.add(
                    format!("bonus: took {cells} new cells"),
                    laid.len() == cells,
                );
            }
        }
        if let [first, ..] = laid[..]
            && laid.len() == 4
        {
            let all = |test: &dyn Fn(&Cell) -> bool| laid.iter().all(test);
            let straight = all(&|it| it.row == first.row) || all(&|it| it.col == first.col);
            let square = all(&|a| all(&|b| (a.row - b.row).max(a.col - b.col) <= 1));
            tally.add("new pond or field: is straight", straight);
            tally.add("new pond or field: is square", square);
        }
    }
}
