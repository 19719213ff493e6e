//! `tilejudge generate` and `tilejudge seeds`: deals and seeds, written out.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::ValueHint;
use log::info;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, console, play};
use crate::deals::{self, SeedSpec, Seeds};
use crate::records::Settings;
use crate::referee::{self, GameKind};
use crate::tournament;

const MAX_COUNT: u64 = 10_000_000;

/// Print what a generator deals, a token a line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge generate pentocity --seed 7 --count 500 > list.txt
  tilejudge generate pentocity --generator mix.toml --seed 1 --count 1000 --summary")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml
    #[arg(value_parser = options::GameParser)]
    game: String,
    /// A built-in name, a .txt or .csv list, a .toml mix, or exec:COMMAND [default: uniform]
    #[arg(long, value_name = "G", value_hint = ValueHint::AnyPath)]
    generator: Option<String>,
    /// The deal's seed [default: a new one, which is printed]
    #[arg(long, value_name = "N", value_parser = options::seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// How many items to deal
    #[arg(long, value_name = "N", default_value_t = 1000,
        value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(0..=MAX_COUNT))]
    count: usize,
    /// Show how often each shape or tile comes, in place of the tokens
    #[arg(long)]
    summary: bool,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "For a generator that is a program")]
    flags: GameFlags,
}

/// Print seeds, one a line; for shards that must share a random draw
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tilejudge seeds random:50 > seeds.txt
  tilejudge tournament pentocity --seeds file:seeds.txt --shard 1/4")]
pub struct SeedsArgs {
    /// As --seeds takes them
    seeds: SeedSpec,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    generate(&*referee::open(&args.game)?, args).map(|()| Verdict::Good)
}

fn generate(game: &dyn GameKind, args: &Args) -> Result<()> {
    let name = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let settings = args.flags.settings(game, Settings::default())?;
    let (source, _) = tournament::open_source(game, name, &settings, args.flags.build())?;
    let seed = args
        .seed
        .map_or_else(|| deals::draw_seed(play::PICKED_SEED_BOUND), Ok)?;
    if args.seed.is_none() {
        info!("seed {seed}");
    }
    let items = source.tokens(seed, args.count)?;

    let mut counts = BTreeMap::new();
    for [_, family] in items.iter().filter(|_| args.summary) {
        *counts.entry(*family).or_insert(0_usize) += 1;
    }
    if args.json {
        let mut body = json!({"game": game.name(), "generator": name, "seed": seed.to_string()});
        match args.summary {
            true => body["summary"] = json!(counts),
            false => body["tokens"] = items.iter().map(|[token, _]| *token).collect(),
        }
        console::json(None, body)
    } else if args.summary {
        console::out(&summary(counts, items.len()))
    } else {
        console::data(|out| {
            items
                .iter()
                .try_for_each(|[token, _]| writeln!(out, "{token}"))
        })
    }
}

fn summary(counts: BTreeMap<&str, usize>, total: usize) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut text = format!("{:<6}{:>9}{:>8}\n", "token", "count", "share");
    for &(token, count) in &counts {
        let (share, bar) = (
            100.0 * count as f64 / total as f64,
            "█".repeat((40 * count).div_ceil(counts[0].1)),
        );
        text += &format!("{token:<6}{count:>9}{share:>7.1}%  {bar}\n");
    }
    text + &format!("{:<6}{total:>9}\n", "total")
}

pub(super) fn print_seeds(args: &SeedsArgs) -> Result<Verdict> {
    let seeds = match &args.seeds {
        SeedSpec::Given(seeds) | SeedSpec::Read(seeds, _) => seeds.clone(),
        SeedSpec::Random(count) => Seeds::default().filled_at_random(*count)?,
    };
    console::data(|out| {
        seeds
            .as_slice()
            .iter()
            .try_for_each(|seed| writeln!(out, "{seed}"))
    })?;
    Ok(Verdict::Good)
}
