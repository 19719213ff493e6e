//! `tilejudge check`: does this bot speak the protocol?

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use log::warn;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::{self, Check, Finding, Findings, Subject};
use crate::class::check::line_for_each;
use crate::class::enrolment;
use crate::deals::Seeds;
use crate::entrants::{Entrant, Entry, files};
use crate::process::command_line::quote;
use crate::process::{self, Supervisor};
use crate::protocol::OnIllegal;
use crate::records::{ClassRecord, LogHeader, Settings};
use crate::referee::{self, GameFailure, GameKind, STARTERS};
use crate::reports::commands::setting_flags;
use crate::{text, tournament, workers};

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
    let entries = entries(args, game, &settings)?;
    let specs = Vec::from_iter(entries.iter().map(|entry| entry.record.command.clone()));
    let generator = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let (supervisor, build) = (&mut Supervisor::start(None)?, args.flags.build());
    let (source, _) = tournament::open_source(game, generator, &settings, build)?;
    let entrants = tournament::build_apart(game, entries, &settings, build, supervisor)?;
    let header = |generator: &str, bot: &str| LogHeader {
        game: game.name().into(),
        generator: generator.into(),
        seed,
        bot: bot.into(),
        settings: settings.clone(),
    };

    let mut of_game = None;
    if let Some(program) = game.program().filter(|_| !is_class) {
        let names = args
            .generator
            .as_deref()
            .map_or(game.generators(), |name| vec![name]);
        let deals = names.into_iter().map(|name| header(name, "")).collect();
        let built = entrants.first().and_then(|bot| bot.built.as_ref().ok());
        let bot = built.map(|built| Subject { supervisor, built });
        of_game = Some(check::check_game(program, deals, bot)?);
    }
    // A failure of the game is kept as a value, so that the other bots are still checked.
    let check = |supervisor: &mut Supervisor, (entrant, spec): (&Entrant, String)| {
        let built = match &entrant.built {
            Ok(built) => built,
            Err(failure) => return Ok(Ok(check::unbuilt(&entrant.label, failure))),
        };
        let header = header(source.name(), &entrant.label);
        let check = Check {
            bot: Subject { supervisor, built },
            source: &*source,
            again: play_command(args, &spec, &header),
            header,
        };
        match check.findings() {
            Ok(findings) => Ok(Ok(findings)),
            Err(error) => error.downcast::<GameFailure>().map(Err),
        }
    };
    let entered = entrants.iter().filter(|_| is_class || args.bot.is_some());
    let tasks = entered.zip(specs).collect();
    let checked = workers::map(process::cores(), tasks, |_| Supervisor::start(None), check)?;
    let has_game_failed = checked.iter().any(Result::is_err);
    let mut checks = Vec::new();
    for (entrant, checked) in entrants.iter().zip(checked) {
        checks.push(checked.unwrap_or_else(|failure| unchecked(&entrant.label, &failure)));
    }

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

fn unchecked(bot: &str, failure: &GameFailure) -> Findings {
    warn!("{bot} was not checked, as {failure}");
    let mut findings = Findings::new(bot, check::STEPS);
    let skipped = Finding::new(check::Verdict::Skipped, "the game failed", None);
    findings.note("legal move", skipped);
    findings
}

/// The command that plays the check's deal.
fn play_command(args: &Args, spec: &str, header: &LogHeader) -> String {
    let (game, bot) = (
        quote(&args.game),
        quote(args.bot.as_deref().unwrap_or(spec)),
    );
    let mut words = vec![format!(
        "tilejudge play {game} --bot {bot} --seed {}",
        header.seed
    )];
    words.extend(
        args.generator
            .iter()
            .map(|name| format!("--generator {}", quote(name))),
    );
    words.extend(setting_flags(&header.settings));
    text::printable(&words.join(" ")).into()
}
