//! `tilejudge report`: standings from a run's folder, and merging.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;
use log::warn;
use serde::Serialize;

use super::class::{FeedbackFlags, RubricFlag};
use super::options::RankFlags;
use super::{Verdict, console};
use crate::class::grading::{self, Gradebook};
use crate::records::{self, RunFile, RunFolder};
use crate::referee::ProgramGame;
use crate::reports::Summary;
use crate::reports::worst::Worst;
use crate::statistics::Standings;
use crate::tournament::{self, Finished};
use crate::{reports, text};

/// Work out a run's standings and report.html again, or merge several runs or shards
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge report results/exam --rank-by mean --fault-score zero
  tilejudge report results/try --worst 5 --bot mine
  tilejudge report results/exam --rubric rubric.toml --per-bot feedback --public scoreboard.html
  tilejudge report results/exam --fill gradebook.csv --column 'Project 1'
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
    rubric: RubricFlag,
    #[command(flatten)]
    feedback: FeedbackFlags,
    /// List each bot's N worst deals against the best known, and save their seeds
    #[arg(long, value_name = "N", help_heading = "Worst deals",
        value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    worst: Option<usize>,
    /// Only the worst deals of the bot with this label, or of this @NAME
    #[arg(
        long,
        value_name = "LABEL",
        help_heading = "Worst deals",
        requires = "worst"
    )]
    bot: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let worst = args.worst.map(|count| (count, args.bot.as_deref()));
    let mut finished = if let ([path], None) = (&args.runs[..], &args.out) {
        records::read_run_file(path)?;
        let folder = RunFolder::lock(path);
        let (mut run, results) = tournament::read_run(path)?;
        args.rank.apply(&mut run);
        let folder = match folder {
            // A run that is still being played, or is read-only, can still be looked at.
            // Feedback cannot be written, as its aliases would not be saved.
            Err(error) if !args.feedback.are_given() => {
                warn!(
                    "the run's settings, report.html and standings.csv are left as they are: {error:#}"
                );
                args.rubric.apply_to_played(&mut run)?;
                let class = Gradebook::new(Summary::new(path, &run, &results)?)?;
                return print(&class, args.json, worst).map(|()| Verdict::Good);
            }
            folder => folder?,
        };
        Finished {
            folder,
            run,
            results,
        }
    } else {
        let rank = |run: &mut RunFile| args.rank.apply(run);
        tournament::merge(&args.runs, args.out.as_deref(), args.partial, rank)?
    };
    let run = &mut finished.run;
    if let Ok(game) = ProgramGame::open(&args.runs[0].join("game")) {
        tournament::check_fault_score(run, &game)?;
    }
    args.rubric.apply_to_played(run)?;
    let changes = args.feedback.apply(run, &finished.results)?;
    // The run keeps whatever it is told.
    let saved = records::read_run_file(finished.folder.path())?;
    if serde_json::to_value(saved)? != serde_json::to_value(&run)? {
        finished.folder.write_run_file(run)?;
    }
    let class = conclude(&finished, args.json, worst)?;
    (args.feedback).write(&class, &finished.folder, changes.as_ref())?;
    Ok(Verdict::Good)
}

/// How many worst deals to list, and of which bot if not of all.
type WorstDeals<'a> = Option<(usize, Option<&'a str>)>;

/// Writes a run's reports, and prints its standings.
pub fn conclude<'a>(
    finished: &'a Finished,
    json: bool,
    worst: WorstDeals,
) -> Result<Gradebook<'a>> {
    let summary = Summary::new(finished.folder.path(), &finished.run, &finished.results)?;
    let mut class = Gradebook::new(summary)?;
    class.write(&finished.folder)?;
    print(&class, json, worst)?;
    // The table of grades has these below it.
    if json || worst.is_some() || finished.run.class.rubric.is_none() {
        class.warnings().iter().for_each(|line| warn!("{line}"));
    }
    crate::process::check_interrupt()?;
    Ok(class)
}

fn print(class: &Gradebook, json: bool, worst: WorstDeals) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        game: &'a str,
        rules: &'a str,
        games: usize,
        /// Whether every planned game has been played.
        complete: bool,
        #[serde(flatten)]
        standings: &'a Standings,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        class: &'a [grading::Row],
        #[serde(flatten)]
        worst: Option<Worst>,
    }
    let summary @ Summary { folder, run, .. } = &class.summary;
    let (results, standings) = (summary.results, &summary.standings);
    let missing = tournament::missing_games(run, results)?;
    missing.iter().for_each(|games| warn!("{games}"));
    let mut rowless = Vec::from_iter(run.bots.iter().map(|bot| bot.label.clone()));
    rowless.retain(|label| summary.games_of(label).is_empty());
    if !rowless.is_empty() && class.rows.is_empty() {
        let rowless = text::some_of(&rowless, 10, ", ");
        warn!("no game, and so no row: {rowless}");
    }
    let worst = worst.map(|(count, bot)| Worst::find(summary, bot, count));
    let worst = worst.transpose()?;
    if json {
        let body = Json {
            game: &run.game,
            rules: &run.settings.rules,
            games: results.len(),
            complete: missing.is_none(),
            standings,
            class: &class.rows,
            worst,
        };
        return console::json(Some(folder), body);
    }
    if let Some(worst) = worst {
        return console::out(&worst.text());
    }
    let mut places = format!("\n  results: {}\n", folder.join("results.csv").display());
    if results.iter().any(|result| !result.log.is_empty()) {
        places += &format!("  logs:    {}\n", folder.join("games").display());
    }
    if run.class.rubric.is_some() {
        places += &format!("  grades:  {}\n", folder.join("standings.csv").display());
    }
    places += &format!("  report:  {}\n", folder.join("report.html").display());
    let tables = class.grades_text().unwrap_or_default() + &reports::text::standings(standings);
    console::out(&(tables + &text::printable(&places)))
}
