//! A bot's kept versions side by side, as JSON, text and a page.
//!
//! Versions are compared only within a table. A table has the deals of one tournament, under its
//! rules and limits, and every version that has played them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use askama::Template;
use serde::{Serialize, Serializer};

use super::commands::{setting_flags, tournament_command};
use super::metrics::{Means, rounded};
use super::page::web;
use super::plot::Axis;
use super::table::{self, UNKNOWN};
use super::text::move_time;
use crate::records::{Command, GameResult, RunFile, Settings};
use crate::text::{self, count};
use crate::tournament::{GamesByDeal, KeptGames, are_comparable, seeds_of};

const STYLE: &str = web!("page.css", "report.css", "history.css");
const SCRIPT: &str = web!("tables.js");

/// A chart names at most this many versions under its axis.
const MOST_LABELS: usize = 8;
/// This many letters fit under a chart on a phone.
const AXIS_CHARS: usize = 40;

#[derive(Serialize)]
pub struct History<'a> {
    game: &'a str,
    /// Each version once, the oldest first, as it stands in the table that has the most versions.
    versions: Vec<Row<'a>>,
    /// The newest first.
    tables: Vec<Table<'a>>,
}

#[derive(Clone, Serialize)]
struct Row<'a> {
    tag: &'a str,
    comment: &'a str,
    created: &'a str,
    commit: Option<&'a str>,
    dirty: bool,
    /// The index of the table that the figures come from.
    table: Option<usize>,
    /// Each with the folder of its run.
    #[serde(serialize_with = "count_of")]
    games: Vec<(&'a GameResult, &'a Path)>,
    mean: Option<f64>,
    relative: Option<f64>,
    faults: usize,
    ms_per_move: Option<f64>,
    /// For each of the bot's metrics, the mean over the games of each game's mean.
    metrics: BTreeMap<String, f64>,
}

#[derive(Serialize)]
struct Table<'a> {
    #[serde(flatten)]
    settings: &'a Settings,
    generators: Vec<&'a str>,
    seeds: &'a str,
    /// Sorted.
    #[serde(serialize_with = "count_of")]
    deals: Vec<(&'a str, u64)>,
    versions: Vec<Row<'a>>,
    /// Plays these deals with the versions that lack some.
    command: Option<String>,
    /// A file of the game that has changed since these deals were played.
    #[serde(skip)]
    changed_file: Option<&'a String>,
    #[serde(skip)]
    run: &'a RunFile,
}

fn count_of<T, S: Serializer>(items: &[T], out: S) -> Result<S::Ok, S::Error> {
    items.len().serialize(out)
}

/// A score as a share of the best on its deal. A score of 0 or less gives 0, unless it is the best.
fn relative(score: i32, best: i32) -> f64 {
    match score {
        _ if score == best => 1.0,
        ..=0 => 0.0,
        _ => f64::from(score) / f64::from(best),
    }
}

impl<'a> Row<'a> {
    /// `bests` has the best score on the deal of each game.
    fn new(kept: &'a KeptGames, games: Vec<(&'a GameResult, &'a Path)>, bests: &[i32]) -> Self {
        let results = || games.iter().map(|(game, _)| *game);
        let mean = |total: f64| (!games.is_empty()).then(|| total / games.len() as f64);
        let shares = results()
            .zip(bests)
            .map(|(game, &best)| relative(game.score, best));
        let turns: f64 = results().map(|game| f64::from(game.turns)).sum();
        let time_ms: f64 = results().map(|game| game.time_ms as f64).sum();
        let version = &kept.version;
        Self {
            tag: &version.tag,
            comment: &version.comment,
            created: &version.created,
            commit: version.commit.as_deref(),
            dirty: version.dirty,
            table: None,
            mean: mean(results().map(|game| f64::from(game.score)).sum()),
            relative: mean(shares.sum()),
            faults: results().filter(|game| game.status.is_fault()).count(),
            ms_per_move: (turns > 0.0).then(|| time_ms / turns),
            metrics: BTreeMap::new(),
            games,
        }
    }

    /// A game whose log is missing or damaged adds nothing.
    fn read_metrics(&mut self) {
        let mut means = Means::default();
        for (game, folder) in &self.games {
            let own = Means::of_log(&folder.join(&game.log)).unwrap_or_default();
            means.add(own.finish());
        }
        self.metrics = means.finish().collect();
    }

    fn metric(&self, name: &str) -> String {
        (self.metrics.get(name)).map_or(UNKNOWN.into(), |&mean| rounded(mean))
    }

    fn percent(&self) -> f64 {
        100.0 * self.relative.unwrap_or_default()
    }

    fn date(&self) -> &str {
        self.created.split('T').next().unwrap_or_default()
    }

    /// A plus marks changes that were not committed.
    fn short_commit(&self) -> String {
        let commit = self.commit.unwrap_or(UNKNOWN);
        let short = commit.get(..7).unwrap_or(commit);
        format!("{short}{}", if self.dirty { "+" } else { "" })
    }
}

impl<'a> History<'a> {
    pub fn new(game: &'a str, all: &'a [KeptGames]) -> Result<Self> {
        let mut runs = Vec::new();
        for kept in all {
            runs.extend(kept.runs.iter().map(|(folder, run, _)| (folder, run, kept)));
        }
        runs.retain(|(_, run, _)| run.command == Command::Tournament);
        runs.sort_by_key(|(folder, ..)| Reverse(folder.file_name()));
        let mut tables: Vec<Table<'_>> = Vec::new();
        for (_, run, owner) in runs {
            let new = Table::new(run, all, owner)?;
            if !new.deals.is_empty() && !tables.iter().any(|table| table.covers(&new)) {
                tables.retain(|table| !new.covers(table));
                tables.push(new);
            }
        }
        let newest = tables.first().map(|table| table.run);
        for (index, table) in tables.iter_mut().enumerate() {
            table.changed_file = newest.and_then(|run| run.game_conflict(table.run));
            table.command.take_if(|_| table.changed_file.is_some());
            for row in &mut table.versions {
                row.table = Some(index);
                row.read_metrics();
            }
        }
        let mut largest_first = Vec::from_iter(&tables);
        largest_first.sort_by_key(|table| Reverse((table.versions.len(), table.deals.len())));
        let versions = Vec::from_iter(all.iter().map(|kept| {
            let mut rows = largest_first.iter().flat_map(|table| &table.versions);
            let own = rows.find(|row| row.tag == kept.version.tag).cloned();
            own.unwrap_or_else(|| Row::new(kept, Vec::new(), &[]))
        }));
        Ok(Self {
            game,
            versions,
            tables,
        })
    }

    /// A line on the versions that are in no table, if there are any.
    fn unplayed(&self) -> Option<String> {
        let rows = self.versions.iter().filter(|row| row.table.is_none());
        let tags = Vec::from_iter(rows.map(|row| row.tag));
        (!tags.is_empty()).then(|| format!("No tournament has been kept for {}.", tags.join(", ")))
    }

    /// It ends with a newline.
    pub fn text(&self) -> String {
        let sections = self.tables.iter().map(Table::text).chain(self.unplayed());
        text::printable(&(Vec::from_iter(sections).join("\n\n") + "\n")).into()
    }

    pub fn html(&self, title: &str) -> String {
        let history = self;
        Page { title, history }.to_string()
    }
}

impl<'a> Table<'a> {
    /// The table for those deals of `run` that the version `owner` has played.
    fn new(run: &'a RunFile, all: &'a [KeptGames], owner: &'a KeptGames) -> Result<Self> {
        let seeds = seeds_of(run)?;
        let mut deals = Vec::from_iter(owner.comparable_with(run).into_keys());
        deals.retain(|(_, seed)| seeds.as_slice().binary_search(seed).is_ok());
        deals.sort_unstable();
        let games: Vec<GamesByDeal> = all.iter().map(|kept| kept.comparable_with(run)).collect();
        let bests = Vec::from_iter(deals.iter().filter_map(|deal| {
            let played = games.iter().filter_map(|own| own.get(deal));
            played.map(|(game, _)| game.score).max()
        }));
        let (mut versions, mut absent) = (Vec::new(), Vec::new());
        for (kept, own) in all.iter().zip(&games) {
            match deals.iter().map(|deal| own.get(deal).copied()).collect() {
                Some(played) => versions.push(Row::new(kept, played, &bests)),
                None => absent.push(format!("@{}", kept.version.tag)),
            }
        }
        Ok(Self {
            settings: &run.settings,
            generators: run.plan().1,
            seeds: &run.seeds,
            deals,
            versions,
            command: (!absent.is_empty()).then(|| tournament_command(run, absent, &run.seeds)),
            changed_file: None,
            run,
        })
    }

    fn metric_names(&self) -> BTreeSet<&str> {
        let names = self.versions.iter().flat_map(|row| row.metrics.keys());
        names.map(String::as_str).collect()
    }

    /// Whether this table shows all that `other` would.
    fn covers(&self, other: &Self) -> bool {
        self.versions.len() == other.versions.len()
            && (other.deals.iter()).all(|deal| self.deals.binary_search(deal).is_ok())
            && (other.generators.iter()).all(|name| are_comparable(self.run, other.run, name))
    }

    fn heading(&self) -> String {
        let deals = count(self.deals.len(), "deal");
        let [generators, seeds] = [&*self.generators.join(", "), self.seeds]
            .map(|text| text::excerpt(text.as_bytes(), 60));
        let mut parts = vec![format!("{deals}: {generators}, seeds {seeds}")];
        parts.extend(setting_flags(self.settings));
        parts.extend((self.changed_file).map(|file| format!("before the game's {file} changed")));
        parts.join(", ")
    }

    fn text(&self) -> String {
        let mut table = table::Table::new(&self.versions);
        table.words("tag", |row| row.tag);
        table.optional("mean", |row| Some(format!("{:.1}", row.mean?)));
        table.numbers("relative", |row| format!("{:.1}%", row.percent()));
        table.numbers("faults", |row| row.faults);
        table.numbers("time a move", |row| move_time(row.ms_per_move));
        for name in self.metric_names() {
            table.numbers(&format!("metric {name}"), |row| row.metric(name));
        }
        table.words("date", Row::date);
        table.words("commit", Row::short_commit);
        table.words("comment", |row| text::excerpt(row.comment.as_bytes(), 60));
        let mut text = format!("{}\n{}", self.heading(), table.text());
        if let Some(command) = &self.command {
            text += &format!("\nTo add the others: {command}");
        }
        text
    }

    /// Whether the tags are too long for the chart, which then gives the numbers of their rows.
    fn is_numbered(&self) -> bool {
        let labels = self.versions.len().min(MOST_LABELS);
        let is_long = |row: &Row<'_>| (row.tag.len() + 1) * labels > AXIS_CHARS;
        labels > 1 && self.versions.iter().any(is_long)
    }

    fn chart(&self) -> Chart<'_> {
        let axis = Axis::over(self.versions.iter().map(Row::percent));
        let (all, height) = (self.versions.len(), |value| 100.0 - axis.percent(value));
        let dots = self.versions.iter().enumerate().map(|(index, row)| Dot {
            row,
            x: 100.0 * (index as f64 + 0.5) / all as f64,
            y: height(row.percent()),
            is_named: (all - 1 - index) % all.div_ceil(MOST_LABELS) == 0,
        });
        let ticks = axis.ticks().map(|(value, _)| (value, height(value as f64)));
        Chart {
            ticks: ticks.collect(),
            dots: dots.collect(),
        }
    }
}

/// Places are percentages from the top left.
struct Chart<'a> {
    ticks: Vec<(i64, f64)>,
    dots: Vec<Dot<'a>>,
}

struct Dot<'a> {
    row: &'a Row<'a>,
    x: f64,
    y: f64,
    is_named: bool,
}

#[derive(Template)]
#[template(path = "history.html")]
struct Page<'a> {
    title: &'a str,
    history: &'a History<'a>,
}

#[cfg(test)]
mod tests {
    use super::relative;

    #[test]
    fn a_relative_score_lies_between_0_and_1_whatever_the_signs() {
        let pairs = [
            (30, 40),
            (40, 40),
            (-3, 40),
            (0, 0),
            (-3, 0),
            (-3, -3),
            (-6, -3),
        ];
        let shares = pairs.map(|(score, best)| relative(score, best));
        assert_eq!(shares, [0.75, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
    }
}
