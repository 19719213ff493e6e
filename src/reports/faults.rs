//! Explains a fault: what happened, where, and how to see it again.

use std::path::Path;

use crate::entrants::with_label;
use crate::process::command_line;
use crate::records::{GameResult, RunFile, Setting, Settings, Status};
use crate::text;
use crate::tournament::FaultReport;

/// The command that plays one game of a run again.
pub fn repeat_command(run: &RunFile, bot: &str, generator: &str, seed: u64) -> String {
    let record = run.bots.iter().find(|record| record.label == bot);
    let spec = record.map_or(bot.into(), |record| {
        with_label(bot, &command_line::nestable(&record.command))
    });
    let mut flags = vec![("--bot".to_owned(), spec)];
    flags.extend(
        (generator != "uniform").then(|| ("--generator".into(), command_line::nestable(generator))),
    );
    flags.push(("--seed".into(), seed.to_string()));
    let (settings, usual) = (&run.settings, Settings::default());
    for (setting, _, value) in usual.differences(settings) {
        let values = match setting {
            Setting::Processes if settings.processes == usual.processes => Vec::new(),
            Setting::Disk if settings.disk_bytes == usual.disk_bytes => Vec::new(),
            Setting::Env => settings.env.clone(),
            _ => vec![value],
        };
        flags.extend(values.into_iter().map(|value| (setting.to_string(), value)));
    }
    let words = flags.into_iter().map(|(flag, value)| match &*flag {
        "--sandbox" => flag,
        _ if value.starts_with('-') => format!("{flag}={}", command_line::quote(&value)),
        _ => format!("{flag} {}", command_line::quote(&value)),
    });
    format!(
        "tilejudge play {} {}",
        run.game,
        words.collect::<Vec<_>>().join(" ")
    )
}

/// What happened, with the board or the bot's last output. It ends with a new line.
pub fn describe(bot: &str, fault: &FaultReport) -> String {
    let ending = &fault.ending;
    let what = match ending.status {
        Status::Ok => "finished",
        Status::IllegalMove => "played an illegal move",
        Status::ProtocolError => "broke the protocol",
        Status::Timeout => "ran out of time",
        Status::Crash => "crashed",
        Status::MemoryLimit => "used too much memory",
        Status::LaunchFailed => "could not be launched",
    };
    let when = match ending.turns_sent {
        _ if ending.status == Status::LaunchFailed => String::new(),
        0 => " at the start".into(),
        turn => format!(" on turn {turn}"),
    };
    // The bot's own line comes last in such a message, and should stand alone.
    let mut text = match ending.message.split_once(". The line: ") {
        Some((problem, line)) => format!(
            "{bot} {what}{when}: {problem} ({})\n\n  line:   {line}\n",
            ending.reason
        ),
        None => format!(
            "{bot} {what}{when}: {} ({})\n",
            ending.message, ending.reason
        ),
    };
    if !fault.picture.is_empty() {
        text += &format!("\n{}", fault.picture);
    }
    if !fault.output.is_empty() {
        let source = if ending.status == Status::LaunchFailed {
            "its build said"
        } else {
            "its stderr ends"
        };
        text += &format!("\n  {source}:\n");
        text.extend(fault.output.iter().map(|line| format!("  | {line}\n")));
    }
    text
}

/// [`describe`], then where the log is and the command that repeats the game.
pub fn explain(run: &RunFile, folder: &Path, result: &GameResult, fault: &FaultReport) -> String {
    let mut places = String::from("\n");
    if !result.log.is_empty() {
        places += &format!("  log:    {}\n", folder.join(&result.log).display());
    }
    places += &format!(
        "  again:  {}\n",
        repeat_command(run, &result.bot, &result.generator, result.seed)
    );
    describe(&result.bot, fault) + &text::printable(&places)
}
