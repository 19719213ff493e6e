//! The standings of a run: each bot's rank, spread of scores and mean on each generator.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::round_robin::{self, HeadToHead};
use super::{Entry, Interval, ScoreGap, interval, mean_score};
use crate::records::{FaultScore, GameResult, RankBy};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RankOptions {
    pub rank_by: RankBy,
    pub fault_score: FaultScore,
}

/// The tables of a run. It serializes as the fields that `--json` adds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standings {
    #[serde(flatten)]
    pub options: RankOptions,
    /// The number of deals that any bot played.
    pub deals: usize,
    /// In rank order, as are the lists of bots in the other tables.
    #[serde(rename = "standings")]
    pub rows: Vec<Standing>,
    /// In order of name.
    pub by_generator: Vec<GeneratorScores>,
    pub head_to_head: Vec<HeadToHead>,
    /// The first bot's lead over the next few. `new` leaves this empty, as it needs the logs.
    pub score_gaps: Vec<ScoreGap>,
}

/// One bot's row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// From 1. Bots that are level on what is ranked share a rank: 1, 1, 3. A baseline has none.
    pub rank: Option<usize>,
    pub bot: Arc<str>,
    pub points: f64,
    pub wins: u64,
    pub ties: u64,
    pub losses: u64,
    pub mean: f64,
    /// The mean's 95% interval, given two seeds that deal differently.
    pub interval: Option<Interval>,
    pub worst: i32,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    pub best: i32,
    pub games: usize,
    pub faults: usize,
    /// `None` if the bot never answered a turn.
    pub ms_per_move: Option<f64>,
}

/// How each bot did on one generator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GeneratorScores {
    pub generator: Arc<str>,
    /// False if every seed deals the same.
    pub seeded: bool,
    pub bots: Vec<GeneratorScore>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GeneratorScore {
    pub bot: Arc<str>,
    pub games: usize,
    /// `None` if the bot has no game on this generator.
    pub mean: Option<f64>,
    /// The mean over the best bot's mean. `None` too unless that is above 0.
    pub share: Option<f64>,
}

impl Standings {
    /// Ranks the bots in `results`, whose order does not matter. `is_seeded` is false for a
    /// generator that deals the same on every seed. A baseline is listed by its merit, but takes
    /// no rank, and no bot gets points against it.
    pub fn new(
        results: &[GameResult],
        options: &RankOptions,
        is_seeded: impl Fn(&str) -> bool,
        is_baseline: impl Fn(&str) -> bool,
    ) -> Self {
        let (bots, bot_index) = numbered(results.iter().map(|result| &result.bot));
        let (generators, generator_index) =
            numbered(results.iter().map(|result| &result.generator));
        let seeded: Vec<bool> = generators.iter().map(|name| is_seeded(name)).collect();
        let mut entries: Vec<Entry> = results
            .iter()
            .map(|result| Entry {
                bot: bot_index[&result.bot],
                generator: generator_index[&result.generator],
                seed: result.seed,
                score: options.fault_score.score(result),
                faulted: result.status.is_fault(),
                turns: result.turns,
                time_ms: result.time_ms,
            })
            .collect();
        entries.sort_unstable();

        let (records, deals) = round_robin::play(&entries, &bots);
        let entries_of: Vec<&[Entry]> = entries.chunk_by(|a, b| a.bot == b.bot).collect();
        let rivals = Vec::from_iter((0..bots.len()).filter(|&bot| !is_baseline(&bots[bot])));
        let rows = records.iter().zip(&entries_of);
        let mut rows =
            Vec::from_iter(rows.map(|(record, own)| Standing::new(record, &rivals, own, &seeded)));
        rank(&mut rows, options.rank_by, is_baseline);

        let order: Vec<usize> = rows.iter().map(|row| bot_index[&row.bot]).collect();
        let scores_on = |generator: usize| {
            let games = order.iter().map(|&bot| {
                let own = entries_of[bot];
                let start = own.partition_point(|entry| entry.generator < generator);
                let end = own.partition_point(|entry| entry.generator <= generator);
                (&bots[bot], &own[start..end])
            });
            GeneratorScores::new(&generators[generator], seeded[generator], games)
        };
        Self {
            options: *options,
            deals,
            rows,
            by_generator: (0..generators.len()).map(scores_on).collect(),
            head_to_head: Vec::from_iter(order.iter().map(|&bot| records[bot].against(&order))),
            score_gaps: Vec::new(),
        }
    }

    /// False if some bot lacks a deal that another played, which makes the ranking unfair.
    pub fn is_balanced(&self) -> bool {
        self.rows.iter().all(|row| row.games == self.deals)
    }
}

impl Standing {
    fn new(record: &HeadToHead, rivals: &[usize], entries: &[Entry], seeded: &[bool]) -> Self {
        let total = |counts: &Vec<u32>| rivals.iter().map(|&rival| u64::from(counts[rival])).sum();
        let [wins, ties, losses]: [u64; 3] =
            [&record.wins, &record.ties, &record.losses].map(total);
        let mut scores: Vec<i32> = entries.iter().map(|entry| entry.score).collect();
        scores.sort_unstable();
        let turns: f64 = entries.iter().map(|entry| f64::from(entry.turns)).sum();
        let time_ms: f64 = entries.iter().map(|entry| entry.time_ms as f64).sum();
        Self {
            rank: None,
            bot: record.bot.clone(),
            points: wins as f64 + ties as f64 / 2.0,
            wins,
            ties,
            losses,
            mean: mean_score(entries),
            interval: interval::of_mean(entries, seeded),
            worst: scores[0],
            quartiles: [0.25, 0.5, 0.75].map(|share| quantile(&scores, share)),
            best: scores[scores.len() - 1],
            games: entries.len(),
            faults: entries.iter().filter(|entry| entry.faulted).count(),
            ms_per_move: (turns > 0.0).then(|| time_ms / turns),
        }
    }

    /// False for a bot that faulted in every game before its first move, as an empty submission does.
    pub fn has_played(&self) -> bool {
        self.ms_per_move.is_some() || self.faults < self.games
    }

    /// What is ranked. More is better.
    pub fn merit(&self, by: RankBy) -> f64 {
        match by {
            // A bot that never moved scores 0, which must not beat a working bot's negative scores.
            _ if !self.has_played() => f64::NEG_INFINITY,
            RankBy::Points => self.points,
            RankBy::Mean => self.mean,
            RankBy::Worst => f64::from(self.worst),
        }
    }
}

impl GeneratorScores {
    /// `games` has each bot's label, with its games on this generator.
    fn new<'a>(
        generator: &Arc<str>,
        seeded: bool,
        games: impl Iterator<Item = (&'a Arc<str>, &'a [Entry])> + Clone,
    ) -> Self {
        let mean = |own: &[Entry]| (!own.is_empty()).then(|| mean_score(own));
        let means = games.clone().filter_map(|(_, own)| mean(own));
        let best = means.fold(0.0, f64::max);
        let bots = games.map(|(bot, own)| GeneratorScore {
            bot: bot.clone(),
            games: own.len(),
            mean: mean(own),
            share: mean(own).filter(|_| best > 0.0).map(|mean| mean / best),
        });
        Self {
            generator: generator.clone(),
            seeded,
            bots: bots.collect(),
        }
    }
}

/// Sorts and numbers rows that come in order of name. Within a rank, the other measures and
/// then the name give the order.
fn rank(rows: &mut [Standing], by: RankBy, is_baseline: impl Fn(&str) -> bool) {
    rows.sort_by(|a, b| {
        [by, RankBy::Points, RankBy::Mean, RankBy::Worst]
            .into_iter()
            .map(|measure| b.merit(measure).total_cmp(&a.merit(measure)))
            .fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    let mut above = 0;
    for level in rows.chunk_by_mut(|a, b| a.merit(by) == b.merit(by)) {
        let rank = above + 1;
        for row in level.iter_mut().filter(|row| !is_baseline(&row.bot)) {
            row.rank = Some(rank);
            above += 1;
        }
    }
}

/// Interpolates between neighbours, as spreadsheets and pandas do.
fn quantile(sorted: &[i32], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let [below, above] = [position.floor(), position.ceil()].map(|i| f64::from(sorted[i as usize]));
    below + (above - below) * position.fract()
}

/// The distinct names in order, with `g2` before `g10`, and the index of each.
fn numbered<'a>(
    names: impl Iterator<Item = &'a Arc<str>>,
) -> (Vec<Arc<str>>, BTreeMap<&'a Arc<str>, usize>) {
    // `collect` would sort every repeat.
    let mut distinct = BTreeSet::new();
    distinct.extend(names);
    let mut sorted = Vec::from_iter(distinct);
    sorted.sort_by_key(|&name| (name.trim_end_matches(char::is_numeric), name.len()));
    let index = sorted.iter().copied().zip(0..).collect();
    (sorted.into_iter().cloned().collect(), index)
}
