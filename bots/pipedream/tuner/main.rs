//! Tunes and measures the Pipe Dream planner.
//!
//! `cargo run --release --no-default-features --features bots --example tune_pipedream -- --help`

mod games;
mod gradient;
mod initial_weights;
mod learn;
mod luck;
mod optimiser;
mod self_play;
mod td_learning;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, Subcommand};
use games::{Outcome, Player};
use tilejudge::bots::pipedream::planner::DEFAULT_EFFORT;
use tilejudge::bots::pipedream::planner::network::Network;
use tilejudge::games::Catalogue;
use tilejudge::games::pipedream::PipeDream;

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
    /// Learns the network's weights from nothing, by self-play
    Learn {
        /// The file to write, every 2,000 games and at the end: the planner's weights.bin
        out: PathBuf,
    },
    /// Plays each variant on the same seeds, and compares it with the first
    Measure {
        #[arg(long, default_value = "uniform", value_parser = generator)]
        generator: usize,
        /// Such as `effort=4`, `effort=1,risk=0`, `temperature=2/1.5/1` or `network=none`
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
    let mut player = Player::new(DEFAULT_EFFORT);
    for change in text.split(',') {
        match change.split_once('=').ok_or("write NAME=VALUE")? {
            ("effort", value) => {
                player.effort = value.parse().map_err(|_| "the effort is a whole number")?
            }
            ("network", "none") => player.network = Network::blank(),
            ("network", path) => player.network = read(path)?,
            (name, value) => change_setting(&mut player, name, value)?,
        }
    }
    Ok((text.to_owned(), player))
}

fn read(path: &str) -> Result<Network, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    Network::from_bytes(&bytes).map_err(|error| format!("{path} does not fit the network: {error}"))
}

fn change_setting(player: &mut Player, name: &str, value: &str) -> Result<(), String> {
    let numbers: Result<Vec<f32>, _> = value.split('/').map(str::parse).collect();
    let knots = match numbers.as_deref() {
        Ok(&[all]) => [all; 3],
        Ok(&[first, middle, last]) => [first, middle, last],
        _ => return Err(format!("give {name} one number, or three such as 2/1.5/1")),
    };
    if !player.set(name, knots) {
        let names = player.schedule.map(|(name, _)| name).join(", ");
        return Err(format!("choose effort, network, or one of {names}"));
    }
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
        "variant | score | less luck | against the first | under 50 | crossings | destroys | ms a game | slowest"
    );
    let mut first: Option<Vec<Outcome>> = None;
    for (name, player) in variants {
        let play = |seed| games::play(player, &PipeDream::GENERATORS[generator], seed);
        let outcomes: Vec<Outcome> = seeds.clone().map(play).collect();
        let first = first.get_or_insert_with(|| outcomes.clone());
        let games = outcomes.len() as f64;
        let total = |count: fn(&Outcome) -> u32| outcomes.iter().map(count).sum::<u32>();
        let time: Duration = outcomes.iter().map(|game| game.time).sum();
        println!(
            "{name} | {} | {} | {} | {} | {:.2} | {:.2} | {:.0} | {}",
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
            time.as_secs_f64() * 1000.0 / games,
            outcomes
                .iter()
                .map(|game| game.time.as_millis())
                .max()
                .unwrap_or(0),
        );
    }
}

fn write(path: &Path, network: &Network) {
    if let Err(error) = std::fs::write(path, network.clone().to_bytes()) {
        eprintln!("error: cannot write {}: {error}", path.display());
        std::process::exit(1);
    }
}

fn main() {
    let Arguments { seeds, job } = Arguments::parse();
    match job {
        Job::Learn { .. } if seeds.clone().nth(learn::EPOCH_GAMES).is_none() => {
            let least = learn::EPOCH_GAMES;
            eprintln!("error: the first {least} games teach nothing; give `learn` more seeds");
            std::process::exit(2);
        }
        Job::Learn { out } => learn::learn(seeds, |network| write(&out, network)),
        Job::Measure {
            generator,
            variants,
        } => measure(&seeds, generator, &variants),
    }
}
