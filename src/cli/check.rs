//! `tilejudge check`: does this bot speak the protocol?

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::{Findings, Report, Request, Scope};
use crate::class::check::line_for_each;
use crate::class::enrolment;
use crate::deals::Seeds;
use crate::entrants::{Entry, files};
use crate::protocol::OnIllegal;
use crate::records::{ClassRecord, Settings};
use crate::referee::{self, GameKind, STARTERS};

/// Check that a bot or your own game speaks the protocol, and say how to fix what it gets wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge check pentocity --bot mybot
  tilejudge check pipedream --bot 'python3 my_bot.py' --start-time 2s
  tilejudge check pentocity --bots-from class
  tilejudge check ./mygame

A check always stops at an illegal move.
Exit status: 0 if no step failed (warnings are allowed), 1 if one did.")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml
    #[arg(value_parser = options::GameParser)]
    game: String,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder or a command line
    #[arg(long, value_hint = ValueHint::AnyPath)]
    bot: Option<String>,
    /// Check each submission in this folder instead, in the sandbox, and give a line for each
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "bot")]
    bots_from: Vec<PathBuf>,
    /// A built-in name, a .txt or .csv list, a .toml mix, or exec:COMMAND [default: uniform]
    #[arg(long, value_name = "G", value_hint = ValueHint::AnyPath)]
    generator: Option<String>,
    /// The deal's seed [default: 1; random with --bots-from]
    #[arg(long, value_name = "N", value_parser = options::seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: GameFlags,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let game = &*referee::open(&args.game)?;
    let is_class = !args.bots_from.is_empty();
    let mut settings = args.flags.settings(game, args.flags.defaults(is_class))?;
    let seed = match args.seed {
        None if is_class => Seeds::default().filled_at_random(1)?.as_slice()[0],
        seed => seed.unwrap_or(1),
    };
    settings.limits.on_illegal = OnIllegal::End;
    let bots = entries(args, game, &settings)?;
    let request = Request {
        game,
        game_argument: &args.game,
        scope: match args.bot {
            Some(_) => Scope::Bot,
            None if is_class => Scope::Class,
            None => Scope::Game,
        },
        settings,
        build: args.flags.build(),
        generator: args.generator.as_deref(),
        seed,
    };
    let Report {
        game: of_game,
        bots: checks,
        has_game_failed,
    } = request.check(bots)?;
    let ok = of_game.iter().chain(&checks).all(|check| check.ok);
    let mut body = json!({"game": game.name(), "ok": ok});
    if is_class {
        body["bots"] = json!(checks);
    } else if let Some(bot) = checks.first() {
        (body["bot"], body["steps"]) = (json!(bot.name), json!(bot.steps));
    }
    if let Some(game) = &of_game {
        body["game_steps"] = json!(game.steps);
    }
    if args.json {
        console::json(None, body)?;
    } else if is_class {
        console::out(&line_for_each(&checks))?;
    } else {
        let texts = of_game.iter().chain(&checks).map(Findings::to_string);
        console::out(&Vec::from_iter(texts).join("\n"))?;
    }
    Ok(match has_game_failed && (is_class || ok) {
        true => Verdict::BadInput,
        false => Verdict::bad_if(!ok),
    })
}

/// The bots to check, or else a game's starter, which only takes the game past its start.
fn entries(args: &Args, game: &dyn GameKind, settings: &Settings) -> Result<Vec<Entry>> {
    let catalogue = bot::catalogue(game, settings);
    if let Some(spec) = &args.bot {
        Ok(vec![Entry::parse(spec, &catalogue)?])
    } else if !args.bots_from.is_empty() {
        let class = &mut ClassRecord::default();
        enrolment::submissions(&args.bots_from, &catalogue, class)
    } else if let Some(program) = game.program() {
        let starters = files::contents(&program.folder.join(STARTERS)).unwrap_or_default();
        let starter = starters.iter().rfind(|path| path.is_dir());
        let enter = |path: &PathBuf| Entry::submission(path, "starter".into(), &catalogue);
        Ok(Vec::from_iter(starter.map(enter)))
    } else {
        bail!("name what to check: add --bot BOT, or --bots-from DIR")
    }
}
