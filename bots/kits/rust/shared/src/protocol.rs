//! The talk with the referee. While it lasts, `println!` goes to stderr.

use std::fs::File;
use std::io::{self, Write};
use std::thread;

use crate::json::{object, Json};

/// What a turn says in every game.
#[allow(dead_code)] // A bot need not read every field.
#[derive(Clone, Debug)]
pub struct Status {
    /// 1 when a game begins; under `--reuse`, this process then plays another.
    pub turn: u32,
    /// `None` if there is no limit.
    pub time_left_ms: Option<u64>,
    /// Why the last move was refused, if it was.
    pub error: Option<String>,
    /// Seed your random choices with it, and a game can be repeated.
    pub bot_seed: u32,
}

pub fn read_status(start: &Json, turn: &Json) -> Option<Status> {
    Some(Status {
        turn: turn["turn"].value()?,
        time_left_ms: turn["time_left_ms"].value(),
        error: turn["error"]["message"].text().map(str::to_owned),
        bot_seed: start["bot_seed"].value()?,
    })
}

/// A move with metrics and marks. They are not in `Move`, of which a search makes many.
#[allow(dead_code)] // A bot need not say what it thought.
#[derive(Clone, Debug)]
pub struct Annotated<Move> {
    chosen: Move,
    metrics: Vec<(String, Json)>,
    marks: Vec<Json>,
}

impl<Move> From<Move> for Annotated<Move> {
    fn from(chosen: Move) -> Self {
        Annotated {
            chosen,
            metrics: Vec::new(),
            marks: Vec::new(),
        }
    }
}

#[allow(dead_code)]
impl<Move> Annotated<Move> {
    /// Adds a number to chart.
    #[must_use]
    pub fn metric(mut self, name: &str, number: impl Into<Json>) -> Self {
        self.metrics.retain(|metric| metric.0 != name);
        self.metrics.push((name.to_owned(), number.into()));
        self
    }

    /// Adds cells to draw, each `[row, column]`. The color and the label may be empty.
    #[must_use]
    pub fn mark(mut self, cells: &[[i32; 2]], color: &str, label: &str) -> Self {
        let mut mark = object! { "cells": cells };
        for (name, text) in [("color", color), ("label", label)] {
            if !text.is_empty() {
                mark = mark.with(name, text);
            }
        }
        self.marks.push(mark);
        self
    }

    /// The JSON object that `to_json` writes for the move, with the metrics and marks added.
    pub fn into_line(self, to_json: fn(&Move) -> String) -> String {
        let mut line = to_json(&self.chosen);
        line.pop();
        if !self.metrics.is_empty() {
            line += &format!(r#","metrics":{}"#, Json::Object(self.metrics));
        }
        if !self.marks.is_empty() {
            line += &format!(r#","marks":{}"#, Json::List(self.marks));
        }
        line + "}"
    }
}

/// The real stdout, which only the referee reads.
pub struct Referee(File);

/// Points `println!` at stderr, and runs the bot with a 64 MiB stack on every system.
pub fn run(bot: fn(Referee) -> io::Result<()>) -> io::Result<()> {
    let referee = Referee(take_stdout()?);
    let thread = thread::Builder::new().stack_size(64 << 20);
    let outcome = thread.spawn(move || bot(referee))?.join();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Referee {
    /// Plays until the referee is done, calling `answer(start, turn)` on each turn.
    /// That gives `None` for a turn that it cannot read.
    pub fn serve(
        mut self,
        game: &str,
        mut answer: impl FnMut(&Json, &Json) -> Option<String>,
    ) -> io::Result<()> {
        let (mut start, mut is_reused) = (Json::Null, false);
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
                    is_reused = message["reuse"].value().unwrap_or(false);
                    start = message;
                    let reuse = if is_reused { r#","reuse":true"# } else { "" };
                    format!(r#"{{"action":"ready"{reuse}}}"#)
                }
                Some("turn") => answer(&start, &message).ok_or_else(unreadable)?,
                Some("end") if !is_reused => break,
                _ => continue,
            };
            self.0.write_all((reply + "\n").as_bytes())?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn take_stdout() -> io::Result<File> {
    use std::os::fd::AsFd;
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

#[cfg(windows)]
fn take_stdout() -> io::Result<File> {
    use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};
    const STD_OUTPUT_HANDLE: i32 = -11;
    extern "system" {
        fn SetStdHandle(which: i32, handle: RawHandle) -> i32;
    }
    let referee = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: stderr's handle stays open for as long as the process runs.
    if unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(referee.into())
}
