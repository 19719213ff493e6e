//! Each game's facts, worked out from its log: `facts.csv`, `facts.json` and the gaps between bots.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Summary;
use super::metrics::{Means, rounded};
use crate::records::cells::{guard, guard_value};
use crate::records::{FaultScore, GameResult, TurnRecord, check_replaceable, write_atomically};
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
        facts.extend(
            (counter.0.finish()).map(|(name, mean)| (format!("metric {name}"), mean.into())),
        );
        Some(Self {
            facts,
            score_parts: outcome.position.score_parts(),
        })
    }

    /// Lines such as "entries 31, crossings 2".
    pub fn lines(&self) -> Vec<String> {
        let facts = self.facts.iter().map(|(name, value)| match value.as_f64() {
            Some(number) if value.is_f64() => (name, rounded(number)),
            _ => (name, plain(value)),
        });
        let known = facts.filter(|(_, value)| !value.is_empty());
        let facts = Vec::from_iter(known.map(|(name, value)| format!("{name} {value}")));
        facts.chunks(6).map(|line| line.join(", ")).collect()
    }

    /// A cell for each of `names`, after adding the names that it lacks.
    fn cells(&self, names: &mut Vec<String>) -> Vec<String> {
        let mut cells = vec![String::new(); names.len()];
        for (name, value) in &self.facts {
            let cell = value
                .as_str()
                .map_or_else(|| plain(value), |text| guard(text).into());
            if let Some(column) = names.iter().position(|known| known == name) {
                cells[column] = cell;
            } else if names.len() < MOST_COLUMNS {
                names.push(name.clone());
                cells.push(cell);
            }
        }
        cells
    }

    /// Parts that add up to what the game counts for. A game that is a program has none.
    pub fn counted_parts(&self, result: &GameResult, rule: FaultScore) -> ScoreParts {
        let mut parts = self.score_parts.clone();
        let lost = rule.score(result) - result.score;
        parts.extend(
            (lost != 0 && !parts.is_empty()).then_some(("faulted games that score 0", lost)),
        );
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

/// Each game with its facts, in order.
fn read_all<'a>(
    folder: &Path,
    results: &'a [GameResult],
) -> impl Iterator<Item = (&'a GameResult, Option<GameFacts>)> {
    let read = move |results: &'a [GameResult]| {
        Vec::from_iter(
            results
                .iter()
                .map(|game| (game, GameFacts::read(folder, game))),
        )
    };
    results.chunks(BATCH).flat_map(move |batch| {
        let shares = batch
            .chunks(batch.len().div_ceil(process::cores()))
            .collect();
        let shares = workers::map(process::cores(), shares, |_| Ok(()), |(), it| Ok(read(it)));
        // No worker runs after Ctrl-C, but the reports are still written.
        shares
            .unwrap_or_else(|_| vec![read(batch)])
            .into_iter()
            .flatten()
    })
}

/// The parts of each game's score, by generator, seed and bot. `None` if the game has no facts.
type Parts<'a> = HashMap<(&'a str, u64, &'a str), Option<ScoreParts>>;

/// Over the deals that both bots played. Facts for only some of them would mislead, so they give no gap.
fn gap(parts: &Parts<'_>, bots: [&str; 2]) -> Option<ScoreGap> {
    let own = parts.iter().filter(|((.., bot), _)| *bot == bots[0]);
    let deals = own.filter_map(|(&(generator, seed, _), own)| {
        let rival = parts.get(&(generator, seed, bots[1]))?;
        Some(own.as_ref().zip(rival.as_ref()).map(<[_; 2]>::from))
    });
    ScoreGap::new(bots, &deals.collect::<Option<Vec<_>>>()?)
}

/// Where the first of `bots` gains and loses against the second, in these games.
pub fn score_gap(
    folder: &Path,
    results: &[GameResult],
    bots: [&str; 2],
    rule: FaultScore,
) -> Option<ScoreGap> {
    let parts = read_all(folder, results)
        .map(|(game, facts)| (game.key(), facts.map(|it| it.counted_parts(game, rule))));
    gap(&parts.collect(), bots)
}

/// Writes `facts.csv` and `facts.json`, and gives the gaps from the first bot to the next few.
pub fn write(summary: &Summary<'_>) -> Result<Vec<ScoreGap>> {
    let Summary { run, standings, .. } = summary;
    let leaders = standings.rows.iter().take(1 + MOST_GAPS);
    let leaders = Vec::from_iter(leaders.map(|row| &*row.bot));
    let mut parts = Parts::new();
    let games = read_all(summary.folder, summary.results).filter_map(|(result, facts)| {
        if leaders.len() > 1 && leaders.contains(&&*result.bot) {
            let counted =
                (facts.as_ref()).map(|facts| facts.counted_parts(result, run.fault_score));
            parts.insert(result.key(), counted);
        }
        Some((result, facts?))
    });
    let facts = summary.game.blank(&run.settings.rules)?.facts();
    write_files(summary.folder, facts.into_iter().map(|fact| fact.0), games)?;
    let gap_to = |rival: &&str| gap(&parts, [leaders[0], rival]);
    Ok(leaders.iter().skip(1).filter_map(gap_to).collect())
}

fn write_files<'a>(
    folder: &Path,
    names: impl Iterator<Item = String>,
    games: impl Iterator<Item = (&'a GameResult, GameFacts)>,
) -> Result<()> {
    #[derive(Serialize)]
    struct Object<'a> {
        #[serde(flatten)]
        result: &'a GameResult,
        #[serde(flatten)]
        facts: &'a GameFacts,
    }
    let write_both = |table: &mut File, list: &mut File| {
        // The columns are known only after the last game, so the rows wait, in a file if they are many.
        let mut rows = (csv::WriterBuilder::new().flexible(true))
            .from_writer(tempfile::spooled_tempfile_in(1 << 20, folder));
        let (mut names, mut list) = (Vec::from_iter(names), BufWriter::new(list));
        list.write_all(b"[")?;
        for (index, (result, ref facts)) in games.enumerate() {
            rows.serialize((
                (guard_value(&result.bot), guard(&result.generator)),
                (result.seed, result.score, result.status),
                (guard(&result.reason), result.turns),
                facts.cells(&mut names),
            ))?;
            list.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut list, &Object { result, facts })?;
        }
        list.write_all(b"\n]\n")?;
        list.flush()?;
        write_table(
            table,
            &names,
            rows.into_inner().map_err(|error| error.into_error())?,
        )
    };
    let [table, list] = ["facts.csv", "facts.json"].map(|name| folder.join(name));
    let has_key = |old: &str| KEY_COLUMNS.split(',').all(|name| old.contains(name));
    check_replaceable(&table, has_key)?;
    check_replaceable(&list, |old| has_key(old) || old == "[\n]\n")?;
    write_atomically(&table, |table| {
        let written = write_atomically(&list, |list| write_both(table, list));
        written.map(drop).map_err(std::io::Error::other)
    })
    .map(drop)
}

/// Writes the header, and then `rows`, each padded to the header's length.
fn write_table(out: &mut File, names: &[String], mut rows: impl Read + Seek) -> io::Result<()> {
    let names = names.iter().map(|name| guard(name));
    let header = Vec::from_iter(KEY_COLUMNS.split(',').map(Into::into).chain(names));
    let mut table = csv::Writer::from_writer(out);
    table.write_record(header.iter().map(|name| name.as_bytes()))?;
    rows.rewind()?;
    let mut rows = (csv::ReaderBuilder::new().has_headers(false).flexible(true)).from_reader(rows);
    for row in rows.byte_records() {
        let row = row?;
        table.write_record((0..header.len()).map(|column| row.get(column).unwrap_or_default()))?;
    }
    table.flush()
}
