//! What a class adds to the standings: names, grades and copies.

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::grade::Grade;
use super::points;
use crate::class::copies;
use crate::deals::Seeds;
use crate::records::cells::guard;
use crate::records::{RunFolder, Student};
use crate::reports::text::{Column, UNKNOWN, blocks};
use crate::reports::{self, Summary, standings_csv};
use crate::text::{self, excerpt};

/// A list of copies names this many, so that a class that all sent the starter stays readable.
const MOST_COPIES_NAMED: usize = 10;

/// A run's standings with its class. As a template, it is the class's section of `report.html`.
#[derive(Template)]
#[template(path = "class/section.html")]
pub struct Gradebook<'a> {
    pub summary: Summary<'a>,
    /// In the order of the standings. Empty unless the run has submissions, a rubric or aliases.
    pub rows: Vec<Row>,
    /// The entrants that played, but have no log to look for copies in.
    unchecked: usize,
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

impl<'a> Gradebook<'a> {
    pub fn new(summary: Summary<'a>) -> Self {
        let (run, standings) = (summary.run, &summary.standings);
        let class = &run.class;
        if !class.is_graded() && !run.bots.iter().any(|bot| bot.submission) {
            return Self {
                summary,
                rows: Vec::new(),
                unchecked: 0,
            };
        }
        let mut copies = copies::find(&*summary.game, summary.folder, run, summary.results);
        let seeds = run.seeds.parse::<Seeds>().unwrap_or_default();
        let planned = run.generators.len() * seeds.as_slice().len();
        let rows = standings.rows.iter().enumerate().map(|(place, row)| Row {
            bot: row.bot.to_string(),
            student: class.students.get(&*row.bot).cloned(),
            alias: class.aliases.get(&*row.bot).cloned(),
            grade: (class.rubric.as_ref().filter(|_| row.games >= planned))
                .and_then(|rubric| Grade::new(rubric, standings, place)),
            same_moves_as: copies.same_as.remove(&*row.bot).unwrap_or_default(),
        });
        Self {
            rows: rows.collect(),
            unchecked: copies.unchecked,
            summary,
        }
    }

    /// Writes every report that a run's folder holds.
    pub fn write(&mut self, folder: &RunFolder) -> Result<()> {
        let class = &self.summary.run.class;
        let is_ours = |name: &str| {
            name == "same_moves_as" || class.rubric.is_some() && name.ends_with(" grade")
        };
        standings_csv::write(folder, &self.table(), is_ours, class.is_graded())?;
        let section = match self.rows.is_empty() {
            true => String::new(),
            false => self.render()?,
        };
        reports::write_pages(folder, &mut self.summary, &section)
    }

    /// The standings' table, with the class's columns that apply to this run.
    fn table(&self) -> Vec<Vec<String>> {
        let class = &self.summary.run.class;
        let mut table = standings_csv::table(&self.summary.standings);
        let mut add = |name: &str, cell: &dyn Fn(&Row) -> Option<String>| {
            let cells = self.rows.iter().map(|row| cell(row).unwrap_or_default());
            for (row, cell) in table
                .iter_mut()
                .zip([name.to_owned()].into_iter().chain(cells))
            {
                // An id gets no apostrophe for looking like a number, which would spoil a join.
                row.push(guard(&cell).into_owned());
            }
        };
        if !class.students.is_empty() {
            add("id", &|row| Some(row.student.as_ref()?.id.clone()));
            add("name", &|row| Some(row.student.as_ref()?.name.clone()));
            add("late", &|row| Some(row.student.as_ref()?.late.to_string()));
        }
        if let Some(rubric) = &class.rubric {
            add("grade", &|row| Some(row.grade.as_ref()?.total.to_string()));
            for (index, part) in rubric.parts.iter().enumerate() {
                let points = |row: &Row| Some(row.grade.as_ref()?.parts[index].points.to_string());
                add(&format!("{} grade", part.name), &points);
            }
        }
        if !self.rows.is_empty() {
            add("same_moves_as", &|row| Some(row.copies()));
        }
        if !class.aliases.is_empty() {
            add("alias", &|row| row.alias.clone());
        }
        table
    }

    /// Each bot's grade, part by part, after an empty line. It is empty without a rubric.
    pub fn grades_text(&self) -> String {
        let (Some(rubric), false) = (&self.summary.run.class.rubric, self.rows.is_empty()) else {
            return String::new();
        };
        let column = |heading: &str, pick: &dyn Fn(&Grade) -> f64| {
            let cell = |row: &Row| Some(format!("{:.2}", pick(row.grade.as_ref()?)));
            Column::numbers(
                heading,
                self.rows
                    .iter()
                    .map(|row| cell(row).unwrap_or(UNKNOWN.into())),
            )
        };
        let mut columns = vec![column("grade", &|grade| grade.total)];
        for (index, part) in rubric.parts.iter().enumerate() {
            columns.push(column(&part.name, &|grade| grade.parts[index].points));
        }
        let tables = blocks(&self.summary.standings.rows, &columns);
        format!("\nGrades, out of {}\n{tables}\n", points(rubric.total()))
    }

    /// Names the entrants whose moves are not their own.
    pub fn warnings(&self) -> Vec<String> {
        let copies = self.rows.iter().filter(|row| !row.same_moves_as.is_empty());
        let copies =
            copies.map(|row| format!("{} makes the same moves as {}", row.bot, row.copies()));
        let unchecked = (self.unchecked > 0).then(|| {
            let entrants = text::count(self.unchecked, "entrant");
            format!(
                "{entrants} could not be checked for copies, which needs the logs of --logs all"
            )
        });
        copies.chain(unchecked).collect()
    }
}

impl Row {
    /// What its moves are the same as, in one cell.
    pub fn copies(&self) -> String {
        text::some_of(&self.same_moves_as, MOST_COPIES_NAMED, "; ")
    }
}
