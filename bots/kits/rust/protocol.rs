//! The talk with the referee. While it lasts, `println!` goes to stderr.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use crate::json::Json;

/// What a turn says in every game.
#[allow(dead_code)] // A bot need not read every field.
#[derive(Clone, Debug)]
pub struct Status {
    pub turn: u32,
    pub score: i32,
    /// `None` if there is no limit.
    pub time_left_ms: Option<u64>,
    /// Why the last move was refused, if it was.
    pub error: Option<String>,
    pub rules: String,
    /// Seed your random choices with it, and a game can be repeated.
    pub bot_seed: u32,
}

/// Plays one game, calling `answer` on each turn. It gives `None` for a turn that it cannot read.
pub fn serve(
    game: &str,
    mut answer: impl FnMut(Status, &Json) -> Option<String>,
) -> io::Result<()> {
    let mut referee = take_stdout()?;
    let mut start = Json::Null;
    for line in io::stdin().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        let unreadable = || io::Error::other(format!("cannot read the message {line}"));
        let message = Json::parse(&line).ok_or_else(unreadable)?;
        let reply = match message["type"].text() {
            Some("start") => {
                let offered = message["game"].text().unwrap_or_default();
                if offered != game {
                    let problem = format!("this bot plays {game}, but the game is {offered}");
                    return Err(io::Error::other(problem));
                }
                start = message;
                r#"{"action":"ready"}"#.to_owned()
            }
            Some("turn") => read_status(&start, &message)
                .and_then(|status| answer(status, &message))
                .ok_or_else(unreadable)?,
            Some("end") => break,
            _ => continue,
        };
        referee.write_all((reply + "\n").as_bytes())?;
    }
    Ok(())
}

fn read_status(start: &Json, turn: &Json) -> Option<Status> {
    Some(Status {
        turn: turn["turn"].number()?,
        score: turn["score"].number()?,
        time_left_ms: turn["time_left_ms"].number(),
        error: turn["error"]["message"].text().map(str::to_owned),
        rules: start["rules"].text()?.to_owned(),
        bot_seed: start["bot_seed"].number()?,
    })
}

fn take_stdout() -> io::Result<File> {
    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let referee = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: descriptor 1 stays open, now as a copy of stderr.
    if unsafe { dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(referee.into())
}
