//! The loop of self-play: a game, its lessons into a pool, and as many out of it at random.

use crate::learner::{Learner, initial_weights, to_bytes};
use crate::planner::Planner;
use crate::planner::vector::Instructions;
use crate::planner::weights::{POINT, Weights};
use crate::{lessons, streams};
use anyhow::Context;
use std::fs;
use std::path::{Path, PathBuf};
use tilejudge::bot::Start;
use tilejudge::games::generator::Draws;

/// The lessons kept waiting, so that each step learns from many games.
const POOL: usize = 800;
/// The lessons in a step.
const BATCH: usize = 8;
/// The games between reports.
const REPORT: usize = 1000;
/// The weight of each cell's own error, beside that of its scene.
const OWN_ERROR: f32 = 0.01;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the weights, after every thousand games
    #[arg(long)]
    out: PathBuf,
    /// Weights to go on from, in place of random ones
    #[arg(long)]
    from: Option<PathBuf>,
    /// How many games to play
    #[arg(long, default_value_t = 30_000)]
    games: usize,
    /// The learning rate at the first game
    #[arg(long, default_value_t = 0.001)]
    rate: f32,
    /// The learning rate at the last game
    #[arg(long, default_value_t = 0.0002)]
    final_rate: f32,
    /// Picks the streams, and the random weights
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn read(path: &Path) -> anyhow::Result<Weights> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Weights::from_bytes(&bytes).with_context(|| {
        format!(
            "{} is not of this network's size; leave out --from",
            path.display()
        )
    })
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (start, instructions) = (
        Start::new("pentocity", "standard", 1),
        Instructions::detect(),
    );
    let mut draws = Draws::new(args.seed);
    let mut learner = Learner::new(match &args.from {
        Some(path) => read(path)?,
        None => initial_weights(&mut draws),
    });
    let (mut pool, mut studied, mut scores) = (Vec::new(), 0usize, Vec::new());
    for game in 0..args.games {
        // Random weights need help to get going, which fades over the first games.
        let help = |games: f32| match args.from {
            Some(_) => 0.0,
            None => (1.0 - game as f32 / games).max(0.0),
        };
        let mut planner = Planner::with(&start, 1, &learner.average, instructions);
        planner.search.amenity_subsidy = (help(400.0) * 2.0 * POINT as f32) as i32;
        let stream = streams::stream(draws.below(u64::MAX));
        let (score, lessons) = lessons::record(&mut planner, stream, &mut draws);
        scores.push(f64::from(score));
        pool.extend(lessons);

        let own_error = OWN_ERROR + 0.3 * help(1000.0) * help(1000.0);
        let rate = args.rate + (args.final_rate - args.rate) * game as f32 / args.games as f32;
        instructions.run(
            #[inline(always)]
            || {
                while pool.len() > POOL.min(4 * game) {
                    let lesson = pool.swap_remove(draws.below(pool.len() as u64) as usize);
                    learner.study(&lesson, own_error);
                    studied += 1;
                    if studied.is_multiple_of(BATCH) {
                        learner.step(rate);
                    }
                }
            },
        );
        if scores.len() == REPORT || game + 1 == args.games {
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            println!("{} games: mean score {mean:.0}", game + 1);
            scores.clear();
            fs::write(&args.out, to_bytes(&learner.average))
                .with_context(|| format!("cannot write {}", args.out.display()))?;
        }
    }
    Ok(())
}
