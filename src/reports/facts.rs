//! Each game's facts, worked out from its log: `facts.csv`, `facts.json` and the gaps between bots.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;
use tempfile::SpooledTempFile;

use super::Summary;
use super::metrics::{Means, rounded};
use crate::records::cells::{guard, guard_value, unguard};
use crate::records::{
    AddedColumns, FaultScore, GameResult, TurnRecord, check_replaceable, write_atomically,
};
use crate::referee::{self, Observer, Position};
use crate::statistics::{ScoreGap, ScoreParts};
use crate::{process, workers};

/// The standings explain the gaps from the first bot to this many others.
const MOST_GAPS: usize = 7;
/// Logs are read this many at a time, so that a large run's facts are never all in memory.
const BATCH: usize = 2048;

/// Bots and games name their own facts, so `facts.csv` has only the first this many.
const MOST_COLUMNS: usize = 1000;

const KEY_COLUMNS: &str = "bot,generator,seed,score,status,reason,turns";

/// One game's facts. It serializes as an object.
pub struct GameFacts {
    facts: Vec<(String, Value)>,
    score_parts: ScoreParts,
}

/// Counts a game's moves for its facts, and its bot's metrics.
#[derive(Default)]
struct Counter(Means);

impl Observer for Counter {
    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        self.0.add_turn(record.metrics);
        position.count_move();
    }
}

impl GameFacts {
    /// There are none if the log was not kept, is damaged, or is not this row's.
    pub fn read(folder: &Path, result: &GameResult) -> Option<Self> {
        let mut counter = Counter::default();
        let (_, outcome) = referee::replay_result(folder, result, &mut [&mut counter]).ok()?;
        let mut facts = outcome.position.facts();
        for (name, mean) in counter.0.finish() {
            facts.push((format!("metric {name}"), mean.into()));
        }
        Some(Self {
            facts,
            score_parts: outcome.position.score_parts(),
        })
    }

    /// Lines such as "entries 31, crossings 2".
    pub fn lines(&self) -> Vec<String> {
        let mut facts = Vec::new();
        for (name, value) in &self.facts {
            let shown = match value.as_f64() {
                Some(number) if value.is_f64() => rounded(number),
                _ => plain(value),
            };
            if !shown.is_empty() {
                facts.push(format!("{name} {shown}"));
            }
        }
        facts.chunks(6).map(|line| line.join(", ")).collect()
    }

    /// Parts that add up to what the game counts for. A game that is a program has none.
    pub fn counted_parts(&self, result: &GameResult, rule: FaultScore) -> ScoreParts {
        let mut parts = self.score_parts.clone();
        let lost = rule.score(result) - result.score;
        if lost != 0 && !parts.is_empty() {
            parts.push(("faulted games that score 0", lost));
        }
        parts
    }
}

impl Serialize for GameFacts {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.facts.iter().map(|(name, value)| (name, value)))
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}

/// The facts of each of these games, read on every core.
fn read_batch(folder: &Path, games: &[GameResult]) -> Vec<Option<GameFacts>> {
    let read = |games: &[GameResult]| {
        Vec::from_iter(games.iter().map(|game| GameFacts::read(folder, game)))
    };
    let cores = process::cores();
    let shares = games.chunks(games.len().div_ceil(cores)).collect();
    match workers::map(cores, shares, |_| Ok(()), |(), share| Ok(read(share))) {
        Ok(shares) => shares.into_iter().flatten().collect(),
        // No worker runs after Ctrl-C, but the reports are still written.
        Err(_) => read(games),
    }
}

/// The parts of the leading bots' scores, by [`GameResult::key`].
pub(super) type PartsByGame<'a> = HashMap<(&'a str, u64, &'a str), ScoreParts>;

/// Where the first of two leading bots gains and loses against the second, on the deals of these games.
/// Facts for only some of the deals would mislead, so they give no gap.
pub(super) fn gap<'a>(
    summary: &'a Summary,
    bots: [&'a str; 2],
    games: impl Iterator<Item = &'a GameResult>,
) -> Option<ScoreGap> {
    let mut deals = Vec::new();
    for game in games {
        let parts_of = |bot| summary.score_parts.get(&(&*game.generator, game.seed, bot));
        deals.push([parts_of(bots[0])?, parts_of(bots[1])?]);
    }
    ScoreGap::new(bots, &deals)
}

fn leaders<'a>(summary: &'a Summary) -> Vec<&'a str> {
    let rows = summary.standings.rows.iter().take(1 + MOST_GAPS);
    rows.map(|row| &*row.bot).collect()
}

/// The gaps from the first bot to the next few, each over the deals that both played.
pub(super) fn leaders_gaps(summary: &Summary) -> Vec<ScoreGap> {
    let [first, ref rivals @ ..] = leaders(summary)[..] else {
        return Vec::new();
    };
    let deals = HashSet::<_>::from_iter(summary.games_of(first).iter().map(|game| game.deal()));
    let gaps = rivals.iter().filter_map(|&rival| {
        let games = summary.games_of(rival).iter().copied();
        gap(
            summary,
            [first, rival],
            games.filter(|game| deals.contains(&game.deal())),
        )
    });
    gaps.collect()
}

/// Writes `facts.json` and `facts.csv`.
pub(super) fn write<'a>(summary: &Summary<'a>) -> Result<PartsByGame<'a>> {
    #[derive(Serialize)]
    struct Object<'a> {
        #[serde(flatten)]
        result: &'a GameResult,
        #[serde(flatten)]
        facts: &'a GameFacts,
    }
    let Summary { folder, run, .. } = summary;
    let (csv_path, json_path) = (folder.join("facts.csv"), folder.join("facts.json"));
    let has_key = |old: &str| KEY_COLUMNS.split(',').all(|name| old.contains(name));
    check_replaceable(&csv_path, has_key)?;
    check_replaceable(&json_path, |old| has_key(old) || old == "[\n]\n")?;

    let game_facts = summary.game.blank(&run.settings.rules)?.facts();
    let spool = tempfile::spooled_tempfile_in(1 << 20, folder);
    let mut table = FactsTable {
        names: game_facts.into_iter().map(|(name, _)| name).collect(),
        rows: csv::WriterBuilder::new().flexible(true).from_writer(spool),
    };
    let (leaders, mut parts) = (leaders(summary), PartsByGame::new());
    write_atomically(&json_path, |file| {
        let (mut json, mut separator) = (BufWriter::new(file), "\n");
        json.write_all(b"[")?;
        for batch in summary.results.chunks(BATCH) {
            for (result, facts) in batch.iter().zip(read_batch(folder, batch)) {
                let Some(facts) = &facts else { continue };
                json.write_all(separator.as_bytes())?;
                separator = ",\n";
                serde_json::to_writer(&mut json, &Object { result, facts })?;
                table.add(result, facts)?;
                if leaders.len() > 1 && leaders.contains(&&*result.bot) {
                    parts.insert(result.key(), facts.counted_parts(result, run.fault_score));
                }
            }
        }
        json.write_all(b"\n]\n")?;
        json.flush()
    })?;
    table.write(&csv_path, summary.results)?;
    Ok(parts)
}

/// `facts.csv`. Its columns are known only after the last game, so the rows wait, in a file if they are many.
struct FactsTable {
    names: Vec<String>,
    rows: csv::Writer<SpooledTempFile>,
}

impl FactsTable {
    fn add(&mut self, result: &GameResult, facts: &GameFacts) -> csv::Result<()> {
        let mut cells = vec![String::new(); self.names.len()];
        for (name, value) in &facts.facts {
            let cell = match value {
                Value::String(text) => guard(text).into(),
                _ => plain(value),
            };
            if let Some(column) = self.names.iter().position(|known| known == name) {
                cells[column] = cell;
            } else if self.names.len() < MOST_COLUMNS {
                self.names.push(name.clone());
                cells.push(cell);
            }
        }
        let game = (
            guard_value(&result.bot),
            guard(&result.generator),
            result.seed,
        );
        let ending = (result.status, guard(&result.reason), result.turns);
        self.rows.serialize((game, result.score, ending, cells))
    }

    /// Writes the rows, each padded to the header's length, with the columns that people have added.
    fn write(self, path: &Path, results: &[GameResult]) -> Result<()> {
        let mut header = Vec::from_iter(KEY_COLUMNS.split(',').map(String::from));
        header.extend(self.names.iter().map(|name| guard(name).into_owned()));
        let mut added = AddedColumns::new(&["bot", "generator", "seed"]);
        added.read(path, u32::MAX.into(), |name| {
            name.starts_with("metric ") || header.iter().any(|ours| ours.to_lowercase() == name)
        })?;
        let mut spool = self.rows.into_inner().map_err(|error| error.into_error())?;
        spool.rewind()?;
        let mut reader = csv::ReaderBuilder::new();
        let rows = reader.has_headers(false).flexible(true).from_reader(spool);
        let fill = |file: &mut File| {
            let mut table = csv::Writer::from_writer(file);
            table.serialize((&header, &added.names))?;
            for row in rows.into_records() {
                let row = row?;
                let key = Vec::from_iter(row.iter().take(3).map(|cell| unguard(cell).into()));
                let cells = (0..header.len()).map(|at| row.get(at).unwrap_or_default());
                table.write_record(cells.chain(added.cells(&key)))?;
            }
            table.flush()
        };
        // A game with no log has no row, so any cells of its own wait too.
        let logged = results.iter().filter(|game| !game.log.is_empty());
        let keys = logged.map(|it| {
            vec![
                it.bot.to_string(),
                it.generator.to_string(),
                it.seed.to_string(),
            ]
        });
        added.replace_table(path, keys, || write_atomically(path, fill).map(drop))
    }
}
