//! `tilejudge check`: does this bot speak the protocol?

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::{self, Check};
use crate::class::check::StudentCheck;
use crate::class::enrolment;
use crate::entrants::{Entrant, Entry};
use crate::process::{self, Supervisor, command_line};
use crate::protocol::{Clock, OnIllegal};
use crate::records::{ClassRecord, LogHeader, Settings};
use crate::referee::{self, GameKind};
use crate::{text, tournament, workers};

/// Check that a bot speaks the protocol, and say how to fix what it gets wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge check pentocity --bot mybot
  tilejudge check pipedream --bot 'python3 my_bot.py' --start-time 2s
  tilejudge check pentocity --bots-from class --sandbox

A check is always on the wall clock, and stops at an illegal move.
Exit status: 0 if no step failed (warnings are allowed), 1 if one did.")]
pub struct Args {
    #[arg(value_parser = options::game_names())]
    game: String,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder or a command line
    #[arg(long, value_hint = ValueHint::AnyPath, required_unless_present = "bots_from")]
    bot: Option<String>,
    /// Check each submission in this folder instead, and give a line for each
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "bot")]
    bots_from: Vec<PathBuf>,
    /// A built-in name, a .txt or .csv list, a .toml mix, or exec:COMMAND [default: uniform]
    #[arg(long, value_name = "G", value_hint = ValueHint::AnyPath)]
    generator: Option<String>,
    /// The deal's seed
    #[arg(long, value_name = "N", default_value = "1", value_parser = options::seed, allow_negative_numbers = true)]
    seed: u64,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: GameFlags,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let game = &*referee::built_in(&args.game)?;
    let mut settings = args.flags.settings(game, Settings::default())?;
    settings.limits.clock = Clock::Wall;
    settings.limits.on_illegal = OnIllegal::End;
    match &args.bot {
        Some(spec) => check_one(game, args, spec, settings),
        None => check_class(game, args, &settings),
    }
}

fn check_one(game: &dyn GameKind, args: &Args, spec: &str, settings: Settings) -> Result<Verdict> {
    let catalogue = bot::catalogue(game, &settings);
    let entry = Entry::parse(spec, &catalogue)?;
    let label = entry.record.label.clone();
    let generator = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let (supervisor, build) = (&mut Supervisor::start(None)?, args.flags.build());
    let (source, _) = tournament::open_source(game, generator, &settings, build, console::notify)?;
    let (built, sandbox) =
        tournament::build_one(entry, &settings, build, supervisor, console::notify)?;
    let header = LogHeader {
        game: game.name().into(),
        generator: source.name().into(),
        seed: args.seed,
        bot: label.clone(),
        settings,
    };
    let check = Check {
        supervisor,
        built: &built,
        sandbox: sandbox.as_ref(),
        source: &*source,
        header: &header,
        again: &play_command(args, spec, header.settings.sandbox),
    };
    let findings = check.findings()?;

    let failures = findings.count(check::Verdict::Failed);
    if args.json {
        let body =
            json!({"game": game.name(), "bot": label, "ok": failures == 0, "steps": findings});
        console::json(None, body)?;
    } else {
        let summary = match (failures, findings.count(check::Verdict::Warning)) {
            (0, 0) => "speaks the protocol".into(),
            (0, warnings) => format!(
                "speaks the protocol, with {}",
                text::count(warnings, "warning")
            ),
            _ => format!("failed {}", text::count(failures, "step")),
        };
        console::out(&format!("{findings}\n{label} {summary}\n"))?;
    }
    Ok(Verdict::bad_if(failures > 0))
}

fn check_class(game: &dyn GameKind, args: &Args, settings: &Settings) -> Result<Verdict> {
    let catalogue = bot::catalogue(game, settings);
    let entries = enrolment::submissions(
        &args.bots_from,
        &catalogue,
        &mut ClassRecord::default(),
        console::warn,
    )?;
    let paths: Vec<String> = entries
        .iter()
        .map(|entry| entry.record.command.clone())
        .collect();
    let generator = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let (supervisor, build) = (&mut Supervisor::start(None)?, args.flags.build());
    let (source, _) = tournament::open_source(game, generator, settings, build, console::notify)?;
    let (entrants, sandbox) =
        tournament::build_apart(entries, settings, build, supervisor, console::notify)?;
    let check = |supervisor: &mut Supervisor, (entrant, path): (&Entrant, String)| {
        let built = match &entrant.built {
            Ok(built) => built,
            Err(failure) => return Ok(StudentCheck::unbuilt(&entrant.label, failure)),
        };
        let header = LogHeader {
            game: game.name().into(),
            generator: source.name().into(),
            seed: args.seed,
            bot: entrant.label.to_string(),
            settings: settings.clone(),
        };
        let check = Check {
            supervisor,
            built,
            sandbox: sandbox.as_ref(),
            source: &*source,
            header: &header,
            again: &play_command(args, &path, settings.sandbox),
        };
        Ok(StudentCheck::new(&entrant.label, check.findings()?))
    };
    let tasks = entrants.iter().zip(paths).collect();
    let students = workers::map(process::cores(), tasks, |_| Supervisor::start(None), check)?;

    let failures = students.iter().filter(|student| !student.ok).count();
    if args.json {
        console::json(
            None,
            json!({"game": game.name(), "ok": failures == 0, "bots": students}),
        )?;
    } else {
        let width = students
            .iter()
            .map(|student| student.bot.chars().count())
            .fold(0, usize::max);
        let lines = students.iter().map(|student| format!("{student:width$}\n"));
        console::out(&format!(
            "{}\n{failures} of {} failed. For all the steps of one, check it alone with --bot.\n",
            String::from_iter(lines),
            text::count(students.len(), "submission"),
        ))?;
    }
    Ok(Verdict::bad_if(failures > 0))
}

/// The command that plays the check's deal.
fn play_command(args: &Args, spec: &str, is_sandboxed: bool) -> String {
    let seed = args.seed.to_string();
    let mut words = vec!["tilejudge", "play", &args.game, "--bot", spec];
    words.extend(["--seed", &seed]);
    words.extend(is_sandboxed.then_some("--sandbox"));
    for (flag, value) in [
        ("--generator", &args.generator),
        ("--rules", &args.flags.rules),
    ] {
        words.extend(value.iter().flat_map(|value| [flag, value]));
    }
    let words: Vec<_> = words.into_iter().map(command_line::quote).collect();
    text::printable(&words.join(" ")).into()
}
