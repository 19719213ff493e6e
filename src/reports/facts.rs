//! Each game's facts, worked out from its log: `facts.csv`, `facts.json` and the gaps between bots.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::thread;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Summary;
use crate::process;
use crate::records::cells::{guard, guard_value};
use crate::records::{FaultScore, GameResult, TurnRecord, write_atomically};
use crate::referee::{self, Observer, Position};
use crate::statistics::{ScoreGap, ScoreParts};

/// The standings explain the gaps from the first bot to this many others.
const MOST_GAPS: usize = 7;
/// Logs are read this many at a time, so that a large run's facts are never all in memory.
const BATCH: usize = 2048;

/// One game's facts. It serializes as an object.
pub struct GameFacts {
    facts: Vec<(String, Value)>,
    score_parts: ScoreParts,
}

struct Counter;

impl Observer for Counter {
    fn judged(&mut self, position: &mut dyn Position, _record: &TurnRecord<'_>) {
        position.count_move();
    }
}

impl GameFacts {
    /// There are none if the log was not kept, is damaged, or is not this row's.
    pub fn read(folder: &Path, result: &GameResult) -> Option<Self> {
        let (_, outcome) = referee::replay_result(folder, result, &mut [&mut Counter]).ok()?;
        Some(Self {
            facts: outcome.position.facts(),
            score_parts: outcome.position.score_parts(),
        })
    }

    /// Lines such as "entries 31, crossings 2".
    pub fn lines(&self) -> Vec<String> {
        let facts = self.facts.iter().map(|(name, value)| (name, plain(value)));
        let known = facts.filter(|(_, value)| !value.is_empty());
        let facts = Vec::from_iter(known.map(|(name, value)| format!("{name} {value}")));
        facts.chunks(6).map(|line| line.join(", ")).collect()
    }

    /// Parts that add up to what the game counts for.
    pub fn counted_parts(&self, result: &GameResult, rule: FaultScore) -> ScoreParts {
        let mut parts = self.score_parts.clone();
        let lost = rule.score(result) - result.score;
        parts.extend((lost != 0).then_some(("faulted games that score 0", lost)));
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

/// The games that have facts, in order. It uses its own threads, as it also runs after Ctrl-C.
fn read_all<'a>(
    folder: &Path,
    results: &[&'a GameResult],
) -> impl Iterator<Item = (&'a GameResult, GameFacts)> {
    let read = |share: &[&'a GameResult]| {
        let with_facts = |&result| Some((result, GameFacts::read(folder, result)?));
        Vec::from_iter(share.iter().filter_map(with_facts))
    };
    results.chunks(BATCH).flat_map(move |batch| {
        thread::scope(|scope| {
            let shares = batch.chunks(batch.len().div_ceil(process::cores()));
            let start = |share| {
                let thread = thread::Builder::new().spawn_scoped(scope, move || read(share));
                (share, thread)
            };
            let started = Vec::from_iter(shares.map(start));
            Vec::from_iter(
                started
                    .into_iter()
                    .flat_map(|(share, thread)| match thread {
                        Ok(thread) => thread.join().expect("reading a log does not panic"),
                        Err(_) => read(share),
                    }),
            )
        })
    })
}

type PartsOfGames<'a> = HashMap<(&'a str, u64, &'a str), ScoreParts>;

/// Over the deals that both played. Facts for only some of them would mislead, so they give none.
fn gap(results: &[&GameResult], parts: &PartsOfGames<'_>, bots: [&str; 2]) -> Option<ScoreGap> {
    let mut games_of_deal = HashMap::<_, usize>::new();
    for result in results.iter().filter(|result| bots.contains(&&*result.bot)) {
        *games_of_deal
            .entry((&*result.generator, result.seed))
            .or_default() += 1;
    }
    let shared = games_of_deal.into_iter().filter(|&(_, games)| games == 2);
    let deals = shared.map(|((generator, seed), _)| {
        let [own, rival] = bots.map(|bot| parts.get(&(generator, seed, bot)));
        Some([own?, rival?])
    });
    ScoreGap::new(bots, &deals.collect::<Option<Vec<_>>>()?)
}

/// Where the first of `bots` gains and loses against the second, in these games.
pub fn score_gap(
    folder: &Path,
    results: &[&GameResult],
    bots: [&str; 2],
    rule: FaultScore,
) -> Option<ScoreGap> {
    let games = read_all(folder, results);
    let parts = games.map(|(result, facts)| (result.key(), facts.counted_parts(result, rule)));
    gap(results, &parts.collect(), bots)
}

/// Writes `facts.csv` and `facts.json`, and gives the gaps from the first bot to the next few.
pub fn write(summary: &Summary<'_>) -> Result<Vec<ScoreGap>> {
    let Summary {
        game,
        folder,
        run,
        standings,
        ..
    } = summary;
    let results = Vec::from_iter(summary.results);
    let leaders = Vec::from_iter(
        standings
            .rows
            .iter()
            .take(1 + MOST_GAPS)
            .map(|row| &*row.bot),
    );
    let mut parts = PartsOfGames::new();
    let games = read_all(folder, &results).inspect(|(result, facts)| {
        if leaders.len() > 1 && leaders.contains(&&*result.bot) {
            let counted = facts.counted_parts(result, standings.options.fault_score);
            parts.insert(result.key(), counted);
        }
    });
    let facts = game.blank(&run.settings.rules)?.facts();
    write_files(folder, facts.into_iter().map(|fact| fact.0), games)?;
    let gaps = leaders.iter().skip(1);
    Ok(Vec::from_iter(gaps.filter_map(|rival| {
        gap(&results, &parts, [leaders[0], rival])
    })))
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
        let (mut table, mut list) = (csv::Writer::from_writer(table), BufWriter::new(list));
        let key = [
            "bot",
            "generator",
            "seed",
            "score",
            "status",
            "reason",
            "turns",
        ];
        table.write_record(key.map(String::from).into_iter().chain(names))?;
        list.write_all(b"[")?;
        for (index, (result, ref facts)) in games.enumerate() {
            let names = (guard_value(&result.bot), guard(&result.generator));
            let ending = (
                result.score,
                result.status,
                guard(&result.reason),
                result.turns,
            );
            let cells = Vec::from_iter(facts.facts.iter().map(|fact| plain(&fact.1)));
            table.serialize((names, result.seed, ending, cells))?;
            list.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut list, &Object { result, facts })?;
        }
        list.write_all(b"\n]\n")?;
        table.flush().and_then(|()| list.flush())
    };
    write_atomically(&folder.join("facts.csv"), |table| {
        let written = write_atomically(&folder.join("facts.json"), |list| write_both(table, list));
        written.map(drop).map_err(std::io::Error::other)
    })
    .map(drop)
}
