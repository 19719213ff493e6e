//! `tilejudge compare`: two bots on the same deals, until the difference is clear.

use anyhow::Result;
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;
use log::info;

use super::console::{self, Progress};
use super::series::{self, SeriesFlags};
use super::{Verdict, bot, options};
use crate::process::Supervisor;
use crate::records::{Command, FaultScore};
use crate::reports::comparison::ComparisonReport;
use crate::statistics::Measure;
use crate::text::count;
use crate::tournament::{ComparisonPlan, Contest, Entered, Request, Run};
use crate::{reports, text};

/// Does bot B beat bot A? Plays both on the same deals, until the difference is clear
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge compare pipedream --bot random --bot greedy
  tilejudge compare pentocity --bot @v1 --bot ./mybot --by mean
  tilejudge compare pentocity --bot old=./v1 --bot new=./v2 --margin 5 --out results/try
  tilejudge compare --resume --out results/try --max-games 5000

Unless --seeds or --suite names them, the seeds are 1, 2, 3 and so on.
The exit status is 0 whichever bot is better.")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml; it may be left to the comparison being resumed
    #[arg(value_parser = options::GameParser, required_unless_present = "resume")]
    game: Option<String>,
    /// Twice: first A, the bot to beat, then B. [LABEL=] and a built-in name with its arguments,
    /// a script, a folder, a command line or a kept version's @NAME
    #[arg(long = "bot", value_name = "BOT", required_unless_present = "resume",
        value_hint = ValueHint::AnyPath)]
    bots: Vec<String>,
    /// The question whose answer stops the run [default: wins]
    #[arg(long, value_name = "WHAT")]
    by: Option<Measure>,
    /// Also stop once the means are shown to differ by less than this
    #[arg(long, value_name = "POINTS", value_parser = margin, allow_negative_numbers = true)]
    margin: Option<f64>,
    /// The most games that each bot plays in all [default: 1000, or all of the seeds given]
    #[arg(long, value_name = "N",
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    max_games: Option<usize>,
    /// Go on with the comparison in --out, or the newest; flags that are left out keep its values
    #[arg(long)]
    resume: bool,
    /// What a faulted game counts for [default: keep]
    #[arg(long, value_name = "WHAT", value_enum)]
    fault_score: Option<FaultScore>,
    #[command(flatten)]
    flags: SeriesFlags,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let points = text.parse::<f64>().ok();
    let points = points.filter(|points| points.is_finite() && *points > 0.0);
    points.ok_or("write a number of points above 0, such as 5 or 0.5")
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let entered = Entered {
        command: Command::Compare,
        game: args.game.as_deref(),
        bots: args.bots.clone(),
        bots_from: &[],
        shard: None,
    };
    let earlier = match args.resume {
        true => args.flags.run_to_resume(&entered, &[])?,
        false => None,
    };
    let mut plan = match &earlier {
        Some(old) => ComparisonPlan::read(old.path(), &old.run, old.results.len())?,
        None => ComparisonPlan::default(),
    };
    plan.goal.by = args.by.unwrap_or(plan.goal.by);
    plan.goal.margin = args.margin.or(plan.goal.margin);

    let mut request = args.flags.request(&entered, false, earlier)?;
    request.run.fault_score = args.fault_score.unwrap_or(request.run.fault_score);
    let catalogue = bot::catalogue(&*request.game, &request.run.settings);
    request.bots = request.parse_bots(&args.bots, &catalogue)?;
    if let Some(earlier) = request.earlier.as_ref().filter(|_| args.bots.is_empty()) {
        for bot in plan.bots.iter().filter_map(|label| earlier.run.bot(label)) {
            request.bots.push(earlier.enter_again(bot, &catalogue)?);
        }
    }
    plan.update(&mut request, args.max_games)?;
    play(args, request, plan)
}

fn play(args: &Args, request: Request, plan: ComparisonPlan) -> Result<Verdict> {
    let mut run = Run::open(request, &mut Supervisor::start(None)?)?;
    let mut contest = Contest::new(&run, plan)?;
    let (folder, [a, b]) = (run.runner.folder.path().to_owned(), &contest.plan.bots);
    info!(
        "{}: {b} (B) against {a} (A), on up to {}, into {}",
        run.runner.game.title(),
        count(contest.plan.deals, "deal"),
        folder.display()
    );
    let mean_test = contest.comparison.test(Measure::Mean);
    if let Some(test) = mean_test.filter(|_| contest.plan.goal.by == Measure::Mean) {
        info!(
            "within the scores that these rules allow, a mean lead of 10 takes about {} seeds to prove",
            test.seeds_to_prove(10.0)
        );
    }

    let mut progress = Progress::new(contest.fixtures.len());
    let played = contest.play(&mut run, |runner, played, comparison| {
        progress.show_record(comparison.record);
        progress.show(runner, played)
    });
    drop(progress);
    let finished = contest.close(run);
    series::conclude(Command::Compare, &folder, played, || {
        let finished = finished?;
        let summary = reports::write_all(&finished)?;
        let report = ComparisonReport::new(&summary, contest.kept.len())?;
        match args.flags.run.json {
            true => console::json(Some(&folder), report.json()),
            false => console::out(&text::printable(&report.text())),
        }
    })
}
