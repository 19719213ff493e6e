//! `tilejudge check`: does this bot speak the protocol?

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use super::options::{self, GameFlags};
use super::{Verdict, bot, console, with_game};
use crate::check::{self, Check};
use crate::entrants::Entry;
use crate::games::FullGame;
use crate::process::{Supervisor, command_line};
use crate::protocol::{Clock, OnIllegal};
use crate::records::{LogHeader, Settings};
use crate::{text, tournament};

/// Check that a bot speaks the protocol, and say how to fix what it gets wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge check pentocity --bot mybot
  tilejudge check pipedream --bot 'python3 my_bot.py' --start-time 2s

A check is always on the wall clock, and stops at an illegal move.
Exit status: 0 if no step failed (warnings are allowed), 1 if one did.")]
pub struct Args {
    #[arg(value_parser = options::game_names())]
    game: String,
    /// [LABEL=] and a built-in name with its arguments, a script, a folder or a command line
    #[arg(long, value_hint = ValueHint::AnyPath)]
    bot: String,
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
    with_game!(&args.game, G => check::<G>(args))
}

fn check<G: FullGame>(args: &Args) -> Result<Verdict> {
    let mut settings = args.flags.settings::<G>(Settings::default())?;
    settings.limits.clock = Clock::Wall;
    settings.limits.on_illegal = OnIllegal::End;
    let catalogue = bot::catalogue::<G>(&settings);
    let entry = Entry::parse(&args.bot, &catalogue)?;
    let label = entry.record.label.clone();
    let generator = args.generator.as_deref().unwrap_or(G::GENERATORS[0].name);
    let (supervisor, build) = (&mut Supervisor::start(None)?, args.flags.build());
    let (source, _) = tournament::open_source::<G>(generator, &settings, build, console::notify)?;
    let (built, sandbox) =
        tournament::build_one(entry, &settings, build, supervisor, console::notify)?;
    let header = LogHeader {
        game: G::NAME.into(),
        generator: source.name.clone(),
        seed: args.seed,
        bot: label.clone(),
        settings,
    };
    let check = Check {
        supervisor,
        built: &built,
        sandbox: sandbox.as_ref(),
        source: &source,
        header: &header,
        again: &play_command(args),
    };
    let findings = check.findings()?;

    let failures = findings.count(check::Verdict::Failed);
    if args.json {
        let body = json!({"game": G::NAME, "bot": label, "ok": failures == 0, "steps": findings});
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

/// The command that plays the check's deal.
fn play_command(args: &Args) -> String {
    let seed = args.seed.to_string();
    let mut words = vec!["tilejudge", "play", &args.game, "--bot", &args.bot];
    words.extend(["--seed", &seed]);
    for (flag, value) in [
        ("--generator", &args.generator),
        ("--rules", &args.flags.rules),
    ] {
        words.extend(value.iter().flat_map(|value| [flag, value]));
    }
    let words: Vec<_> = words.into_iter().map(command_line::quote).collect();
    text::printable(&words.join(" ")).into()
}
