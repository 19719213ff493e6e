//! Explains a fault: what happened, where, and how to see it again.

use std::path::Path;

use super::commands::repeat_command;
use crate::records::{GameResult, RunFile, Status};
use crate::text;
use crate::tournament::FaultReport;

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
    let (message, reason) = (&ending.message, &ending.reason);
    // The bot's own line comes last in such a message, and should stand alone.
    let mut text = match message.split_once(". The line: ") {
        Some((problem, line)) => {
            format!("{bot} {what}{when}: {problem} ({reason})\n\n  line:   {line}\n")
        }
        None => format!("{bot} {what}{when}: {message} ({reason})\n"),
    };
    if !fault.picture.is_empty() {
        text += &format!("\n{}", fault.picture);
    }
    if !fault.output.is_empty() {
        let source = match ending.status {
            Status::LaunchFailed => "its build said",
            _ => "its stderr ends",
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
    places += &format!("  again:  {}\n", repeat_command(run, result));
    describe(&result.bot, fault) + &text::printable(&places)
}
