//! What a class adds to the standings, and the pages and files that go back to students.

pub mod feedback;
pub mod gradescope;
pub mod scoreboard;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::faults;
use super::page::web;
use crate::records::{self, GameResult, RunFile, Student};
use crate::referee::{self, GameKind};
use crate::statistics::{Grade, Standings};
use crate::tournament::{FaultReport, copies};
use crate::{deals, text};

const STYLE: &str = web!("page.css", "report.css", "class.css");
const SCRIPT: &str = web!("tables.js");

/// A list of copies names this many, so that a class that all sent the starter stays readable.
const MOST_COPIES_NAMED: usize = 10;

/// It has no rows unless the run has submissions, a rubric or aliases.
#[derive(Default)]
pub struct Class {
    /// In the order of the standings.
    pub rows: Vec<Row>,
    /// The entrants that played, but have no log to look for copies in.
    pub unchecked: usize,
}

#[derive(Serialize)]
pub struct Row {
    pub bot: String,
    #[serde(flatten)]
    pub student: Option<Student>,
    pub alias: Option<String>,
    /// None without a rubric, or while the bot has games to play.
    pub grade: Option<Grade>,
    pub same_moves_as: Vec<String>,
}

/// A heading, and a cell for each row.
pub type Column = (String, Vec<String>);

impl Class {
    pub fn of(
        game: &dyn GameKind,
        folder: &Path,
        run: &RunFile,
        results: &[GameResult],
        standings: &Standings,
    ) -> Self {
        let record = &run.class;
        if !record.is_graded() && !run.bots.iter().any(|bot| bot.submission) {
            return Self::default();
        }
        let mut copies = copies::find(game, folder, run, results);
        let seeds = run.seeds.parse::<deals::Seeds>().unwrap_or_default();
        let planned = run.generators.len() * seeds.as_slice().len();
        let rows = standings.rows.iter().enumerate().map(|(place, row)| Row {
            bot: row.bot.to_string(),
            student: record.students.get(&*row.bot).cloned(),
            alias: record.aliases.get(&*row.bot).cloned(),
            grade: (record.rubric.as_ref().filter(|_| row.games >= planned))
                .and_then(|rubric| Grade::new(rubric, standings, place)),
            same_moves_as: copies.same_as.remove(&*row.bot).unwrap_or_default(),
        });
        Self {
            rows: rows.collect(),
            unchecked: copies.unchecked,
        }
    }

    /// The gradebook's columns that apply to this run.
    pub fn columns(&self, run: &RunFile) -> Vec<Column> {
        let mut columns = Vec::new();
        let mut add = |name: &str, cell: &dyn Fn(&Row) -> Option<String>| {
            let cells = self.rows.iter().map(|row| cell(row).unwrap_or_default());
            columns.push((name.to_owned(), cells.collect()));
        };
        if !run.class.students.is_empty() {
            add("id", &|row| Some(row.student.as_ref()?.id.clone()));
            add("name", &|row| Some(row.student.as_ref()?.name.clone()));
            add("late", &|row| Some(row.student.as_ref()?.late.to_string()));
        }
        if let Some(rubric) = &run.class.rubric {
            add("grade", &|row| Some(row.grade.as_ref()?.total.to_string()));
            for (index, part) in rubric.parts.iter().enumerate() {
                let points = |row: &Row| Some(row.grade.as_ref()?.parts[index].points.to_string());
                add(&format!("{} grade", part.name), &points);
            }
        }
        if !self.rows.is_empty() {
            add("same_moves_as", &|row| Some(row.copies()));
        }
        if !run.class.aliases.is_empty() {
            add("alias", &|row| row.alias.clone());
        }
        columns
    }
}

impl Row {
    /// What its moves are the same as, in one cell.
    pub fn copies(&self) -> String {
        text::some_of(&self.same_moves_as, MOST_COPIES_NAMED, "; ")
    }
}

/// At most two decimals, and no zeros after them.
pub(super) fn points(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

/// A bot's faults of one kind.
struct FaultKind<'a> {
    count: usize,
    first: &'a GameResult,
    /// What happened in the first. It gives no seed, and names no other bot.
    explanation: String,
}

fn kinds_of_fault<'a>(folder: &Path, games: &[&'a GameResult]) -> Vec<FaultKind<'a>> {
    let mut kinds = BTreeMap::new();
    for &game in games.iter().filter(|game| game.status.is_fault()) {
        let kind = kinds
            .entry((game.status, &game.reason))
            .or_insert_with(|| FaultKind {
                count: 0,
                first: game,
                explanation: explain(folder, game).unwrap_or_else(|_| {
                    format!(
                        "Your bot's game ended with {} ({}).\n",
                        game.status, game.reason
                    )
                }),
            });
        kind.count += 1;
    }
    kinds.into_values().collect()
}

fn explain(folder: &Path, game: &GameResult) -> Result<String> {
    let (_, outcome) = referee::replay_result(folder, game, &mut [])?;
    let output = fs::read(folder.join(records::stderr_path(&game.log))).unwrap_or_default();
    let text = faults::describe("Your bot", &FaultReport::new(&outcome, &output));
    Ok(anstream::adapter::strip_str(&text).to_string())
}

/// Opens a game's log, unless it is some other game's.
fn open_log(folder: &Path, game: &GameResult) -> Result<records::LogReader> {
    let log = records::LogReader::open(&folder.join(&game.log))?;
    let header = log.header();
    anyhow::ensure!(
        (&*header.generator, header.seed, &*header.bot) == game.key(),
        "{} is not the log of the game that results.csv gives it to",
        log.path().display()
    );
    Ok(log)
}
