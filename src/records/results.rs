//! `results.csv`: a row a game.

use std::collections::HashSet;
use std::fmt;
use std::path::{Component, Path};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::RunFile;
use super::table::Table;
use crate::text;

pub(super) const COLUMNS: [&str; 12] = [
    "game",
    "rules",
    "bot",
    "generator",
    "seed",
    "score",
    "status",
    "reason",
    "turns",
    "time_ms",
    "cpu_ms",
    "log",
];

/// The size limit of a run's results, which leaves room for a row and a comment for each game.
pub(super) fn max_bytes(run: &RunFile) -> u64 {
    let span = |range: &str| {
        let (first, last) = range.split_once('-')?;
        last.trim()
            .parse::<u64>()
            .ok()?
            .checked_sub(first.trim().parse().ok()?)
    };
    let seeds: u64 = run
        .seeds
        .split(',')
        .map(|range| span(range).unwrap_or(0).min(1 << 24) + 1)
        .sum();
    let rows = run
        .generators
        .iter()
        .map(|generator| 1024 + generator.name.len() as u64);
    let bytes = rows
        .sum::<u64>()
        .saturating_mul(seeds)
        .saturating_mul(run.bots.len() as u64);
    (16 + bytes / text::MIB).min(2048) * text::MIB
}

/// How a game ended for the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    IllegalMove,
    ProtocolError,
    Timeout,
    Crash,
    MemoryLimit,
    LaunchFailed,
}

impl Status {
    pub fn is_fault(self) -> bool {
        self != Self::Ok
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A row of `results.csv`, less the game and the rules, which a run's rows share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GameResult {
    pub bot: Arc<str>,
    pub generator: Arc<str>,
    #[serde(serialize_with = "as_string")]
    pub seed: u64,
    pub score: i32,
    pub status: Status,
    pub reason: Arc<str>,
    pub turns: u32,
    /// Wall time, over all turns.
    pub time_ms: u64,
    /// CPU time, from the bot's start to its exit.
    pub cpu_ms: u64,
    /// The log's path from the run's folder; empty if none was kept.
    pub log: String,
}

/// JSON's numbers cannot hold every seed.
pub fn as_string<S: serde::Serializer>(
    value: &impl fmt::Display,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_str(value)
}

impl GameResult {
    pub fn deal(&self) -> (&str, u64) {
        (&self.generator, self.seed)
    }

    /// Identifies a game within a run. A finished `results.csv` is sorted by it.
    pub fn key(&self) -> (&str, u64, &str) {
        (&self.generator, self.seed, &self.bot)
    }
}

pub(super) fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let bytes = text::read_bytes(path, max_bytes)?;
    // A kill may cut the last row within a character, and a power cut may leave zero bytes.
    let whole_lines = &bytes[..memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1)];
    text::from_bytes(&bytes, path).or_else(|error| match whole_lines {
        [] => Err(error),
        _ => text::from_bytes(whole_lines, path).map_err(|_| error),
    })
}

/// Reads every whole row. A last row that a kill cut short is left out.
pub(super) fn read(path: &Path, run: &RunFile) -> Result<Vec<GameResult>> {
    let text = read_text(path, max_bytes(run))?;
    if COLUMNS.join(",").starts_with(&text) {
        return Ok(Vec::new());
    }
    let mut table = Table::new(path, text, &["bot", "score"], "a run's results")?;

    let [
        game,
        rules,
        bot,
        generator,
        seed,
        score,
        status,
        reason,
        turns,
        time,
        cpu,
        log,
    ] = table.columns(COLUMNS)?;

    let mut names: HashSet<Arc<str>> = HashSet::new();
    let mut shared = |name: &str| {
        names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            names.insert(name.clone());
            name
        })
    };
    let mut read_row = |table: &Table| {
        for (column, expected) in [(game, &run.game), (rules, &run.settings.rules)] {
            if table.text(column) != *expected {
                return Err(table.bad_cell(column, &format!("`{expected}` as in run.json")));
            }
        }
        let result = GameResult {
            bot: shared(&table.text(bot)),
            generator: shared(&table.text(generator)),
            seed: table.seed(seed)?,
            score: table.number(score)?,
            status: table.choice(status)?,
            reason: shared(&table.text(reason)),
            turns: table.number(turns)?,
            time_ms: table.number(time)?,
            cpu_ms: table.number(cpu)?,
            log: table.text(log).into_owned(),
        };
        if !result.log.is_empty() && !is_log_path(&result.log) {
            return Err(table.bad_cell(log, "a .csv file under games/"));
        }
        Ok(result)
    };

    let mut results = Vec::new();
    while table.advance()? {
        let result = read_row(&table);
        let is_whole = |result: &GameResult| {
            !table.lacks(log) && result.log.is_empty() != run.logs.keeps(result.status)
        };
        if !result.as_ref().is_ok_and(is_whole) && table.is_unterminated() {
            break;
        }
        results.push(result?);
    }
    let mut keys: Vec<_> = results.iter().map(GameResult::key).collect();
    keys.sort_unstable();
    if let Some(&[(generator, seed, bot), _]) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
        bail!(
            "{}: the game of {bot} on {generator}, seed {seed}, is doubled: remove one row",
            path.display()
        );
    }
    Ok(results)
}

/// Anyone may have edited a row, so its path must not lead out of the run.
fn is_log_path(log: &str) -> bool {
    let mut parts = Path::new(log).components();
    log.starts_with("games/")
        && log.ends_with(".csv")
        && parts.all(|part| matches!(part, Component::Normal(_)))
}
