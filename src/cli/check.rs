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
use crate::deals::Seeds;
use crate::entrants::{Entrant, Entry};
use crate::process::{self, Supervisor, command_line};
use crate::protocol::OnIllegal;
use crate::records::{ClassRecord, LogHeader};
use crate::referee;
use crate::reports::commands::setting_flags;
use crate::{text, tournament, workers};

/// Check that a bot speaks the protocol, and say how to fix what it gets wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge check pentocity --bot mybot
  tilejudge check pipedream --bot 'python3 my_bot.py' --start-time 2s
  tilejudge check pentocity --bots-from class

A check always stops at an illegal move.
Exit status: 0 if no step failed (warnings are allowed), 1 if one did.")]
pub struct Args {
    #[arg(value_parser = options::game_names())]
    game: String,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder or a command line
    #[arg(long, value_hint = ValueHint::AnyPath, required_unless_present = "bots_from")]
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
    let game = &*referee::built_in(&args.game)?;
    let is_class = !args.bots_from.is_empty();
    let mut settings = args.flags.settings(game, args.flags.defaults(is_class))?;
    let seed = match args.seed {
        None if is_class => Seeds::default().filled_at_random(1)?.as_slice()[0],
        seed => seed.unwrap_or(1),
    };
    settings.limits.on_illegal = OnIllegal::End;
    let catalogue = bot::catalogue(game, &settings);
    let entries = match &args.bot {
        Some(spec) => vec![Entry::parse(spec, &catalogue)?],
        None => {
            let class = &mut ClassRecord::default();
            enrolment::submissions(&args.bots_from, &catalogue, class, console::warn)?
        }
    };
    let specs = Vec::from_iter(
        entries
            .iter()
            .map(|entry| args.bot.as_ref().unwrap_or(&entry.record.command).clone()),
    );
    let generator = args.generator.as_deref().unwrap_or(game.generators()[0]);
    let (supervisor, build) = (&mut Supervisor::start(None)?, args.flags.build());
    let (source, _) = tournament::open_source(game, generator, &settings, build, console::notify)?;
    let (entrants, sandbox) =
        tournament::build_apart(entries, &settings, build, supervisor, console::notify)?;
    let check = |supervisor: &mut Supervisor, (entrant, spec): (&Entrant, String)| {
        let built = match &entrant.built {
            Ok(built) => built,
            Err(failure) => return Ok(StudentCheck::unbuilt(&entrant.label, failure)),
        };
        let header = LogHeader {
            game: game.name().into(),
            generator: source.name().into(),
            seed,
            bot: entrant.label.to_string(),
            settings: settings.clone(),
        };
        let check = Check {
            supervisor,
            built,
            sandbox: sandbox.as_ref(),
            source: &*source,
            header: &header,
            again: &play_command(args, &spec, &header),
        };
        Ok(StudentCheck::new(&entrant.label, check.findings()?))
    };
    let tasks = entrants.iter().zip(specs).collect();
    let checks = workers::map(process::cores(), tasks, |_| Supervisor::start(None), check)?;

    let failures = checks.iter().filter(|check| !check.ok).count();
    let (game, ok) = (game.name(), failures == 0);
    match (&checks[..], args.bot.is_some(), args.json) {
        ([only], true, true) => console::json(
            None,
            json!({"game": game, "bot": only.bot, "ok": ok, "steps": only.steps}),
        ),
        ([only], true, false) => console::out(&all_steps(only)),
        (_, _, true) => console::json(None, json!({"game": game, "ok": ok, "bots": checks})),
        (_, _, false) => console::out(&line_for_each(&checks, failures)),
    }?;
    Ok(Verdict::bad_if(!ok))
}

fn all_steps(StudentCheck { bot, steps, .. }: &StudentCheck) -> String {
    let summary = match [check::Verdict::Failed, check::Verdict::Warning]
        .map(|verdict| steps.count(verdict))
    {
        [0, 0] => "speaks the protocol".into(),
        [0, warnings] => format!(
            "speaks the protocol, with {}",
            text::count(warnings, "warning")
        ),
        [failures, _] => format!("failed {}", text::count(failures, "step")),
    };
    format!("{steps}\n{bot} {summary}\n")
}

fn line_for_each(checks: &[StudentCheck], failures: usize) -> String {
    let width = checks
        .iter()
        .map(|check| check.bot.chars().count())
        .fold(0, usize::max);
    format!(
        "{}\n{failures} of {} failed. For all the steps of one, check it alone with --bot.\n",
        String::from_iter(checks.iter().map(|check| format!("{check:width$}\n"))),
        text::count(checks.len(), "submission"),
    )
}

/// The command that plays the check's deal.
fn play_command(args: &Args, spec: &str, header: &LogHeader) -> String {
    let seed = header.seed.to_string();
    let mut words = vec![
        "tilejudge",
        "play",
        &args.game,
        "--bot",
        spec,
        "--seed",
        &seed,
    ];
    words.extend(args.generator.iter().flat_map(|name| ["--generator", name]));
    let mut words = Vec::from_iter(
        words
            .into_iter()
            .map(|word| command_line::quote(word).into()),
    );
    words.extend(setting_flags(&header.settings));
    text::printable(&words.join(" ")).into()
}
