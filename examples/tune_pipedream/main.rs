//! Tunes and measures the Pipe Dream planner, in one process and on one thread.
//!
//! `cargo run --release --example tune_pipedream -- --help`

mod games;
mod luck;
#[path = "../../bots/pipedream/planner/mod.rs"]
mod planner;
mod tune;

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::{Parser, Subcommand};
use tilejudge::games::Game;
use tilejudge::games::pipedream::PipeDream;

use games::{Outcome, Player};
use planner::weights::{Schedule, TUNED};

#[derive(Parser)]
#[command(about = "Tunes and measures the Pipe Dream planner")]
struct Arguments {
    /// The seeds to play, such as 1001-1200
    #[arg(long, value_parser = seeds)]
    seeds: RangeInclusive<u64>,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Searches for better weights on `uniform`, and prints them
    Tune {
        #[arg(long, default_value_t = 1)]
        effort: u32,
    },
    /// Plays each variant on the same seeds, and compares it with the first
    Measure {
        #[arg(long, default_value = "uniform", value_parser = generator)]
        generator: usize,
        /// Such as `effort=4`, `effort=1,risk=0` or `temperature=2/1.5/1`
        #[arg(required = true, value_parser = variant)]
        variants: Vec<(String, Player)>,
    },
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends = text.split_once('-');
    ends.and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?))
        .filter(|seeds| !seeds.is_empty())
        .ok_or_else(|| "write the first seed and the last, such as 1001-1200".to_owned())
}

fn generator(name: &str) -> Result<usize, String> {
    let names: Vec<_> = PipeDream::GENERATORS
        .iter()
        .map(|known| known.name)
        .collect();
    let index = names.iter().position(|&known| known == name);
    index.ok_or_else(|| format!("choose one of {}", names.join(", ")))
}

fn variant(text: &str) -> Result<(String, Player), String> {
    let mut player = Player {
        effort: planner::DEFAULT_EFFORT,
        schedule: TUNED,
    };
    for setting in text.split(',') {
        let (name, value) = setting.split_once('=').ok_or("write NAME=VALUE")?;
        if name == "effort" {
            player.effort = value.parse().map_err(|_| "the effort is a whole number")?;
        } else {
            set_weight(&mut player.schedule, name, value)?;
        }
    }
    Ok((text.to_owned(), player))
}

fn set_weight(schedule: &mut Schedule, name: &str, value: &str) -> Result<(), String> {
    let names = schedule.map(|(name, _)| name);
    let index = names.iter().position(|&known| known == name);
    let index = index.ok_or_else(|| format!("choose effort or one of {}", names.join(", ")))?;
    let numbers: Result<Vec<f32>, _> = value.split('/').map(str::parse).collect();
    schedule[index].1 = match numbers.as_deref() {
        Ok(&[all]) => [all; 3],
        Ok(&[first, middle, last]) => [first, middle, last],
        _ => return Err(format!("give {name} one number, or three such as 2/1.5/1")),
    };
    Ok(())
}

/// The mean and its standard error.
fn estimate(values: impl ExactSizeIterator<Item = f64> + Clone) -> String {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    let error = (squares / count / (count - 1.0).max(1.0)).sqrt();
    format!("{mean:.2} ± {error:.2}")
}

fn measure(seeds: &RangeInclusive<u64>, generator: usize, variants: &[(String, Player)]) {
    println!(
        "variant | score | less luck | against the first | under 50 | crossings | destroys | refused | CPU ms"
    );
    let mut first: Option<Vec<Outcome>> = None;
    for (name, player) in variants {
        let play = |seed| games::play(player, &PipeDream::GENERATORS[generator], seed);
        let outcomes: Vec<Outcome> = seeds.clone().map(play).collect();
        let first = first.get_or_insert_with(|| outcomes.clone());
        let games = outcomes.len() as f64;
        let total = |count: fn(&Outcome) -> u32| outcomes.iter().map(count).sum::<u32>();
        let cpu: Duration = outcomes.iter().map(|game| game.cpu).sum();
        println!(
            "{name} | {} | {} | {} | {} | {:.2} | {:.2} | {} | {:.0}",
            estimate(outcomes.iter().map(|game| f64::from(game.score))),
            estimate(outcomes.iter().map(Outcome::skill)),
            estimate(
                outcomes
                    .iter()
                    .zip(&*first)
                    .map(|(a, b)| a.skill() - b.skill())
            ),
            total(|game| u32::from(game.score < 50)),
            f64::from(total(|game| game.crossings)) / games,
            f64::from(total(|game| game.destroys)) / games,
            total(|game| game.refused),
            cpu.as_secs_f64() * 1000.0 / games,
        );
    }
}

fn main() {
    let Arguments { seeds, job } = Arguments::parse();
    match job {
        Job::Tune { effort } => {
            for (name, knots) in tune::tune(seeds, effort) {
                println!("{name}: {knots:.3?},");
            }
        }
        Job::Measure {
            generator,
            variants,
        } => measure(&seeds, generator, &variants),
    }
}
