//! A bot's kept versions side by side, as JSON, text and a page.
//!
//! Versions are compared only within a table. A table has the deals of one tournament, under its
//! rules and limits, and every version that has played them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use askama::Template;
use serde::{Serialize, Serializer};

use super::commands::{setting_flags, tournament_command};
use super::metrics::{Means, rounded};
use super::page::web;
use super::plot::Axis;
use super::text::{Column, UNKNOWN, move_time, table};
use crate::records::{Command, GameResult, RunFile, Settings};
use crate::text::{self, count};
use crate::tournament::{GamesByDeal, KeptGames, are_comparable, seeds_of};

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
    games: usize,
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
    #[serde(serialize_with = "count_of")]
    deals: BTreeSet<(&'a str, u64)>,
    versions: Vec<Row<'a>>,
    /// Plays these deals with the versions that lack some.
    command: Option<String>,
    #[serde(skip)]
    run: &'a RunFile,
}

fn count_of<T, S: Serializer>(set: &BTreeSet<T>, out: S) -> Result<S::Ok, S::Error> {
    set.len().serialize(out)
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
    /// Each game comes with the best score on its deal.
    fn new(kept: &'a KeptGames, games: &[(&GameResult, i32)]) -> Self {
        let total = |of: fn(&GameResult, i32) -> f64| -> f64 {
            games.iter().map(|&(game, best)| of(game, best)).sum()
        };
        let mean = |of| (!games.is_empty()).then(|| total(of) / games.len() as f64);
        let turns = total(|game, _| game.turns.into());
        let version = &kept.version;
        Self {
            tag: &version.tag,
            comment: &version.comment,
            created: &version.created,
            commit: version.commit.as_deref(),
            dirty: version.dirty,
            table: None,
            games: games.len(),
            mean: mean(|game, _| game.score.into()),
            relative: mean(|game, best| relative(game.score, best)),
            faults: total(|game, _| game.status.is_fault().into()) as usize,
            ms_per_move: (turns > 0.0).then(|| total(|game, _| game.time_ms as f64) / turns),
            metrics: BTreeMap::new(),
        }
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
        let short = self
            .commit
            .map_or(UNKNOWN, |commit| commit.get(..7).unwrap_or(commit));
        format!("{short}{}", if self.dirty { "+" } else { "" })
    }
}

impl<'a> History<'a> {
    pub fn new(game: &'a str, all: &'a [KeptGames]) -> Result<Self> {
        let mut runs = Vec::new();
        for (owner, kept) in all.iter().enumerate() {
            runs.extend(
                kept.runs
                    .iter()
                    .map(|(folder, run, _)| (folder, run, owner)),
            );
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
        for (index, table) in tables.iter_mut().enumerate() {
            (table.versions.iter_mut()).for_each(|row| row.table = Some(index));
            table.read_metrics(all);
        }
        let in_largest_table = |kept: &'a KeptGames| {
            let rows = tables.iter().rev().flat_map(|table| {
                let size = (table.versions.len(), table.deals.len());
                table.versions.iter().map(move |row| (size, row))
            });
            let own = rows.filter(|(_, row)| row.tag == kept.version.tag);
            let largest = own.max_by_key(|(size, _)| *size);
            largest.map_or_else(|| Row::new(kept, &[]), |(_, row)| row.clone())
        };
        Ok(Self {
            game,
            versions: all.iter().map(in_largest_table).collect(),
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
        let page = Page {
            title,
            style: web!("page.css", "report.css", "history.css"),
            script: web!("tables.js"),
            history: self,
        };
        page.render().expect("a string takes any text")
    }
}

impl<'a> Table<'a> {
    /// The table for those deals of `run` that the version `all[owner]` has played.
    fn new(run: &'a RunFile, all: &'a [KeptGames], owner: usize) -> Result<Self> {
        let games = Vec::from_iter(all.iter().map(|kept| kept.comparable_with(run)));
        let seeds = seeds_of(run)?;
        let mut deals = BTreeSet::from_iter(games[owner].keys().copied());
        deals.retain(|(_, seed)| seeds.as_slice().binary_search(seed).is_ok());
        let game = |own: &GamesByDeal<'a>, deal| own.get(deal).map(|game| game.0);
        let best = |deal| {
            games
                .iter()
                .filter_map(|own| Some(game(own, deal)?.score))
                .max()
        };
        let bests = Vec::from_iter(deals.iter().filter_map(best));
        let (mut versions, mut absent) = (Vec::new(), Vec::new());
        for (kept, own) in all.iter().zip(&games) {
            let played = deals.iter().zip(&bests);
            let played = played.map(|(deal, &best)| Some((game(own, deal)?, best)));
            match played.collect::<Option<Vec<_>>>() {
                Some(played) => versions.push(Row::new(kept, &played)),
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
            run,
        })
    }

    /// A game whose log is missing or damaged adds nothing.
    fn read_metrics(&mut self, all: &[KeptGames]) {
        for row in &mut self.versions {
            let kept = all.iter().find(|kept| kept.version.tag == row.tag);
            let games = kept
                .map(|kept| kept.comparable_with(self.run))
                .unwrap_or_default();
            let mut means = Means::default();
            for (game, folder) in self.deals.iter().filter_map(|deal| games.get(deal)) {
                means.add(
                    Means::of_log(&folder.join(&game.log))
                        .unwrap_or_default()
                        .finish(),
                );
            }
            row.metrics = means.finish().collect();
        }
    }

    fn metric_names(&self) -> BTreeSet<&str> {
        let names = self.versions.iter().flat_map(|row| row.metrics.keys());
        names.map(String::as_str).collect()
    }

    /// Whether this table shows all that `other` would.
    fn covers(&self, other: &Self) -> bool {
        self.versions.len() == other.versions.len()
            && self.deals.is_superset(&other.deals)
            && (other.generators.iter()).all(|name| are_comparable(self.run, other.run, name))
    }

    fn heading(&self) -> String {
        let deals = count(self.deals.len(), "deal");
        let [generators, seeds] = [&*self.generators.join(", "), self.seeds]
            .map(|text| text::excerpt(text.as_bytes(), 60));
        let mut parts = vec![format!("{deals}: {generators}, seeds {seeds}")];
        parts.extend(setting_flags(self.settings));
        parts.join(", ")
    }

    fn text(&self) -> String {
        let column = |heading, cell: fn(&Row<'_>) -> String| {
            Column::numbers(heading, self.versions.iter().map(cell))
        };
        let mut columns = vec![
            column("tag", |row| row.tag.into()).left(),
            column("mean", |row| format!("{:.1}", row.mean.unwrap_or_default())),
            column("relative", |row| format!("{:.1}%", row.percent())),
            column("faults", |row| row.faults.to_string()),
            column("time a move", |row| move_time(row.ms_per_move)),
        ];
        columns.extend(self.metric_names().into_iter().map(|name| {
            let means = self.versions.iter().map(|row| row.metric(name));
            Column::numbers(&format!("metric {name}"), means)
        }));
        columns.extend([
            column("date", |row| row.date().into()).left(),
            column("commit", |row| row.short_commit()).left(),
            column("comment", |row| text::excerpt(row.comment.as_bytes(), 60)).left(),
        ]);
        let others = (self.command.iter()).map(|command| format!("To add the others: {command}"));
        Vec::from_iter([self.heading(), table(&columns)].into_iter().chain(others)).join("\n")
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
        let dot = |(index, row): (usize, _)| Dot {
            row,
            x: 100.0 * (index as f64 + 0.5) / all as f64,
            y: height(Row::percent(row)),
            is_named: (all - 1 - index) % all.div_ceil(MOST_LABELS) == 0,
        };
        Chart {
            ticks: axis
                .ticks()
                .map(|(value, _)| (value, height(value as f64)))
                .collect(),
            dots: self.versions.iter().enumerate().map(dot).collect(),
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
    style: &'a str,
    script: &'a str,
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
