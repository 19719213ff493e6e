//! `tilejudge report`: standings from a run's folder, and merging.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use serde::Serialize;

use super::options::RankFlags;
use super::worst::{Worst, WorstFlags};
use super::{Verdict, console};
use crate::records::{GameResult, RunFile, RunFolder};
use crate::statistics::Standings;
use crate::tournament::{self, Finished};
use crate::{reports, text};

/// Work out a run's standings and report.html again, or merge several runs or shards
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge report results/exam --rank-by mean --fault-score zero
  tilejudge report results/try --worst 5 --bot mine
  tilejudge report shard-1 shard-2 shard-3 --out results/merged")]
pub struct Args {
    /// A run's folder; several are merged
    #[arg(value_name = "RUN", required = true, value_hint = ValueHint::DirPath)]
    runs: Vec<PathBuf>,
    /// The merged run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Merge even if games are missing
    #[arg(long)]
    partial: bool,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rank: RankFlags,
    #[command(flatten)]
    worst: WorstFlags,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let ([path], None) = (&args.runs[..], &args.out) else {
        let rank = |run: &mut RunFile| args.rank.apply(run);
        let merged = tournament::merge(&args.runs, args.out.as_deref(), args.partial, rank)?;
        return conclude(&merged, args.json, &args.worst).map(|()| Verdict::Good);
    };
    let (mut run, results) = tournament::read_run(path)?;
    args.rank.apply(&mut run);
    match RunFolder::lock(path) {
        Ok(folder) => conclude(
            &Finished {
                folder,
                run,
                results,
            },
            args.json,
            &args.worst,
        )?,
        // A run that is still being played, or is read-only, can still be looked at.
        Err(error) => {
            console::warn(format_args!(
                "report.html and standings.csv are left as they are: {error:#}"
            ));
            print(
                path,
                &run,
                &results,
                &reports::standings(&run, &results),
                args.json,
                &args.worst,
            )?;
        }
    }
    Ok(Verdict::Good)
}

/// Writes a run's reports, and prints its standings.
pub fn conclude(finished: &Finished, json: bool, worst: &WorstFlags) -> Result<()> {
    let standings = reports::write_all(finished)?;
    print(
        finished.folder.path(),
        &finished.run,
        &finished.results,
        &standings,
        json,
        worst,
    )
}

fn print(
    folder: &Path,
    run: &RunFile,
    results: &[GameResult],
    standings: &Standings,
    json: bool,
    worst: &WorstFlags,
) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        game: &'a str,
        rules: &'a str,
        games: usize,
        /// Whether every planned game has been played.
        complete: bool,
        #[serde(flatten)]
        standings: &'a Standings,
        #[serde(flatten)]
        worst: Option<Worst>,
    }
    let missing = tournament::missing_games(run, results)?;

    missing.iter().for_each(console::warn);
    let worst = worst.find(folder, run, results, standings)?;
    if json {
        let (game, rules) = (&run.game, &run.settings.rules);
        let (games, complete) = (results.len(), missing.is_none());
        return console::json(
            Some(folder),
            Json {
                game,
                rules,
                games,
                complete,
                standings,
                worst,
            },
        );
    }
    if let Some(worst) = worst {
        return console::out(&worst.text());
    }
    let mut places = format!("\n  results: {}\n", folder.join("results.csv").display());
    if results.iter().any(|result| !result.log.is_empty()) {
        places += &format!("  logs:    {}\n", folder.join("games").display());
    }
    places += &format!("  report:  {}\n", folder.join("report.html").display());
    console::out(&(reports::text::standings(standings) + &text::printable(&places)))
}
