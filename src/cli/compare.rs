//! `tilejudge compare`: two bots on the same deals, until the difference is clear.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;

use super::console::{self, Progress};
use super::options::{self, DealFlags, GameFlags, RunFlags};
use super::{Verdict, bot, with_game};
use crate::deals::Seeds;
use crate::entrants::Entry;
use crate::games::FullGame;
use crate::process::{Interrupted, Supervisor};
use crate::records::{FaultScore, Settings};
use crate::reports::comparison::{Stop, Summary};
use crate::statistics::Comparison;
use crate::text::count;
use crate::tournament::{Finished, Fixture, Request, Run};
use crate::{reports, text};

const DEFAULT_MAX_GAMES: usize = 1000;

/// Is bot B better than bot A? Plays both on the same deals, until the difference is clear
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge compare pipedream --bot random --bot greedy
  tilejudge compare pentocity --bot old=./v1 --bot new=./v2 --max-games 5000 --json

Unless --seeds or --suite names them, the seeds are 1, 2, 3 and so on.
The exit status is 0 whichever bot is better.")]
pub struct Args {
    #[arg(value_parser = options::game_names())]
    game: String,
    /// Twice: first A, the bot to beat, then B. [LABEL=] and a built-in name with its arguments,
    /// a script, a folder or a command line
    #[arg(long = "bot", value_name = "BOT", required = true, value_hint = ValueHint::AnyPath)]
    bots: Vec<String>,
    /// The most games that each bot plays [default: 1000, or all of the seeds given]
    #[arg(long, value_name = "N",
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    max_games: Option<usize>,
    /// What a faulted game counts for
    #[arg(long, value_name = "WHAT", value_enum, default_value_t)]
    fault_score: FaultScore,
    #[command(flatten)]
    deals: DealFlags,
    #[command(flatten)]
    flags: GameFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    if args.bots.len() != 2 {
        bail!(
            "compare takes two bots, not {}: write --bot A --bot B, or rank more with `tilejudge tournament`",
            args.bots.len()
        );
    }
    with_game!(&args.game, G => play::<G>(args))
}

/// What to play, and the most deals to play of it.
fn request<G: FullGame>(args: &Args) -> Result<(Request, usize)> {
    let base = args.deals.base_settings::<G>(Settings::default())?;
    let settings = args.flags.settings::<G>(base)?;
    let mut run = args.run.run_file::<G>("compare", settings, None)?;
    run.fault_score = args.fault_score;
    run.random_seeds = args.deals.is_random();
    let catalogue = bot::catalogue::<G>(&run.settings);
    let bots = args.bots.iter().map(|spec| Entry::parse(spec, &catalogue));
    let bots = bots.collect::<Result<_>>()?;

    let generators = args.deals.generators::<G>(&[G::GENERATORS[0].name])?;
    let (seeds, max_deals) = match args.deals.seeds::<G>(Seeds::default())? {
        Some(seeds) => (seeds, args.max_games.unwrap_or(usize::MAX)),
        None => {
            let most = args.max_games.unwrap_or(DEFAULT_MAX_GAMES);
            (Seeds::new((1..=most as u64).collect()), most)
        }
    };
    let deals_a_seed = BTreeSet::from_iter(&generators).len();
    if max_deals < deals_a_seed {
        bail!(
            "--max-games {max_deals} is too few for one seed on {deals_a_seed} generators: \
             raise it, or give fewer generators"
        );
    }
    let request = Request {
        run,
        bots,
        generators,
        seeds,
        out: args.run.out.clone(),
        build: args.flags.build(),
        secrets: args.deals.seed_file().into_iter().cloned().collect(),
        earlier: None,
    };
    Ok((request, max_deals))
}

/// The games to play: whole seeds, so that each generator has the same weight, and the one deal
/// of a generator that ignores the seed just once. Also says what ends them.
fn schedule<G: FullGame>(run: &Run<G>, max_deals: usize) -> (Vec<Fixture>, Stop) {
    let mut fixtures = run.fixtures();
    let first_seed = fixtures[0].seed;
    let sources = &run.runner.sources;
    fixtures.retain(|game| game.seed == first_seed || sources[game.generator].is_seeded());
    if let Some(&first_too_many) = fixtures.get(max_deals.saturating_mul(2)) {
        fixtures.retain(|game| game.seed < first_too_many.seed);
        return (fixtures, Stop::MaxGames);
    }
    let stop = match fixtures.len() / 2 == max_deals {
        true => Stop::MaxGames,
        false => Stop::NoMoreDeals,
    };
    (fixtures, stop)
}

fn play<G: FullGame>(args: &Args) -> Result<Verdict> {
    let (request, max_deals) = request::<G>(args)?;
    let [a, b] = [0, 1].map(|side| request.bots[side].record.label.clone());
    let mut run = Run::<G>::open(request, &mut Supervisor::start(None)?, console::notify)?;
    let (fixtures, end_of_plan) = schedule(&run, max_deals);
    let folder = run.runner.folder.path().to_owned();
    console::note(format_args!(
        "{}: {b} (B) against {a} (A), on up to {}, into {}",
        G::TITLE,
        count(fixtures.len() / 2, "deal"),
        folder.display()
    ));

    let seeds = fixtures.chunk_by(|left, right| left.seed == right.seed);
    let plan = seeds.map(|games| (games[0].seed, games.len() / 2));
    let mut comparison = Comparison::new(a.as_str().into(), plan.collect(), args.fault_score);
    let mut progress = Progress::new(fixtures.len());
    let played = run.play(fixtures, |runner, played| {
        comparison.add(&played.result);
        progress.show(runner, played)?;
        match comparison.is_clear() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    drop(progress);
    let finished = run.close();
    let conclude = |otherwise: Stop| {
        let finished: Finished = finished?;
        reports::write_all(&finished)?;
        let summary = Summary::new(&finished, [&a, &b], &comparison, otherwise);
        match args.run.json {
            true => console::json(Some(&folder), summary),
            false => console::out(&text::printable(&summary.text(&finished))),
        }
    };
    let kept = format!("The finished games are kept in {}", folder.display());
    match played {
        Ok(()) => conclude(end_of_plan).map(|()| Verdict::Good),
        Err(error) if error.is::<Interrupted>() => {
            // The interruption is what the exit status must say, whatever else fails.
            let _ = conclude(Stop::Interrupted);
            Err(error.context(format!("Interrupted. {kept}")))
        }
        Err(error) => bail!("{error:#}\n{kept}"),
    }
}
