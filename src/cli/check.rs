//! `tilejudge check`: does this bot speak the protocol?

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use clap::ValueHint;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console};
use crate::check::{self, Check, Finding, Findings, GameCheck, Step};
use crate::class::check::StudentCheck;
use crate::class::enrolment;
use crate::deals::Seeds;
use crate::entrants::{Entrant, Entry, files};
use crate::process::{self, Supervisor, command_line};
use crate::protocol::OnIllegal;
use crate::records::{ClassRecord, LogHeader};
use crate::referee::{self, GameFailure, STARTERS};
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
    let catalogue = bot::catalogue(game, &settings);
    let entries = match (&args.bot, game.program()) {
        (Some(spec), _) => vec![Entry::parse(spec, &catalogue)?],
        (None, None) if !is_class => bail!("name what to check: add --bot BOT, or --bots-from DIR"),
        // The game's starter takes it past its start.
        (None, Some(program)) if !is_class => {
            let starters = files::contents(&program.folder.join(STARTERS)).unwrap_or_default();
            let starter = starters.iter().rfind(|path| path.is_dir());
            let enter = |path: &PathBuf| Entry::submission(path, "starter".into(), &catalogue);
            Vec::from_iter(starter.map(enter))
        }
        (None, _) => {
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
        tournament::build_apart(game, entries, &settings, build, supervisor, console::notify)?;
    let header = |generator: &str, bot: &str| LogHeader {
        game: game.name().into(),
        generator: generator.into(),
        seed,
        bot: bot.into(),
        settings: settings.clone(),
    };
    let of_game = game.program().filter(|_| !is_class).map(|program| {
        let generators = args
            .generator
            .as_deref()
            .map_or(game.generators(), |name| vec![name]);
        let built = entrants
            .first()
            .and_then(|entrant| entrant.built.as_ref().ok());
        let check = GameCheck {
            game: program,
            deals: generators.iter().map(|name| header(name, "")).collect(),
            bot: built.map(|built| (built, sandbox.as_ref())),
        };
        check
            .findings()
            .map(|findings| StudentCheck::new(game.name(), findings))
    });
    let of_game = of_game.transpose()?;
    let has_game_failed = AtomicBool::new(false);
    let check = |supervisor: &mut Supervisor, (entrant, spec): (&Entrant, String)| {
        let built = match &entrant.built {
            Ok(built) => built,
            Err(failure) => return Ok(StudentCheck::unbuilt(&entrant.label, failure)),
        };
        let header = header(source.name(), &entrant.label);
        let check = Check {
            supervisor,
            built,
            sandbox: sandbox.as_ref(),
            source: &*source,
            header: &header,
            again: &play_command(args, &spec, &header),
        };
        let findings = check.findings().or_else(|error| {
            let failure: GameFailure = error.downcast()?;
            has_game_failed.store(true, Ordering::Relaxed);
            console::warn(format_args!(
                "{} was not checked, as {failure}",
                entrant.label
            ));
            let mut findings = Findings::default();
            findings.set(Step::LegalMove, Finding::skipped("the game failed"));
            anyhow::Ok(findings)
        });
        Ok(StudentCheck::new(&entrant.label, findings?))
    };
    let entered = entrants.iter().filter(|_| is_class || args.bot.is_some());
    let tasks = entered.zip(specs).collect();
    let checks = workers::map(process::cores(), tasks, |_| Supervisor::start(None), check)?;

    let failures = checks.iter().filter(|check| !check.ok).count();
    let ok = failures == 0 && of_game.as_ref().is_none_or(|check| check.ok);
    let mut body = json!({"game": game.name(), "ok": ok});
    let text = if is_class {
        body["bots"] = json!(checks);
        line_for_each(&checks, failures)
    } else {
        if let Some(bot) = checks.first() {
            (body["bot"], body["steps"]) = (json!(bot.bot), json!(bot.steps));
        }
        if let Some(game) = &of_game {
            body["game_steps"] = json!(game.steps);
        }
        Vec::from_iter(of_game.iter().chain(&checks).map(all_steps)).join("\n")
    };
    match args.json {
        true => console::json(None, body)?,
        false => console::out(&text)?,
    }
    Ok(match has_game_failed.into_inner() && (is_class || ok) {
        true => Verdict::BadInput,
        false => Verdict::bad_if(!ok),
    })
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
