//! What a class adds to the standings: names, grades, staff's changes and copies.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use askama::Template;
use serde::Serialize;

use super::figure;
use super::grade::{Grade, Grader};
use crate::class::copies::{self, SameMoves};
use crate::records::cells::guard;
use crate::records::{RunFolder, Student};
use crate::reports::table::Table;
use crate::reports::{self, Summary, standings_csv};
use crate::statistics::Standing;
use crate::text::{self, excerpt};
use crate::tournament;

/// A run's standings with its class. As a template, it is the class's section of `report.html`.
#[derive(Template)]
#[template(path = "class/section.html")]
pub struct Gradebook<'a> {
    pub summary: Summary<'a>,
    /// By grade, then by rank, with the baselines last. Empty unless the run has submissions, a rubric or aliases.
    pub rows: Vec<Row>,
    /// What staff must mend before grades go out.
    pub(super) errors: Vec<String>,
    /// The rows that had an override, and are gone since a team changed.
    pub(super) lost_overrides: Vec<String>,
    /// The entrants that played, but have no log to look for copies in.
    pub(super) unchecked: usize,
}

/// One student, or a bot that is nobody's. The members of a team share `bot`.
#[derive(Clone, Serialize)]
pub struct Row {
    pub bot: String,
    #[serde(flatten)]
    pub student: Option<Student>,
    pub alias: Option<String>,
    pub is_baseline: bool,
    /// None without a rubric, for a baseline, or while the bot has games to play.
    pub grade: Option<Grade>,
    pub comment: String,
    #[serde(flatten)]
    pub same_moves: SameMoves,
    pub missing_games: usize,
    /// None if the bot has no game.
    #[serde(skip)]
    pub(super) standing: Option<Standing>,
    /// What tells the rows of a team apart. The mark keeps a spreadsheet from rewriting the id.
    #[serde(skip)]
    pub(super) member: String,
}

impl<'a> Gradebook<'a> {
    pub fn new(summary: Summary<'a>) -> Result<Self> {
        let run = summary.run;
        let mut book = Self {
            summary,
            rows: Vec::new(),
            errors: Vec::new(),
            lost_overrides: Vec::new(),
            unchecked: 0,
        };
        if run.class.is_graded() || run.bots.iter().any(|bot| bot.submission) {
            book.add_rows()?;
            book.check_each_once();
            book.apply_staff_columns()?;
            let total = |row: &Row| row.grade.as_ref().map_or(f64::MIN, |grade| grade.total);
            book.rows.sort_by_key(|row| row.is_baseline);
            book.rows.sort_by(|a, b| total(b).total_cmp(&total(a)));
        }
        Ok(book)
    }

    /// Adds the rows in the order of the standings, and then those of bots with no game.
    fn add_rows(&mut self) -> Result<()> {
        let (summary, run) = (&self.summary, self.summary.run);
        let seeds = tournament::seeds_of(run)?.as_slice().len();
        let mut grader = None;
        if let Some(rubric) = &run.class.rubric {
            match Grader::new(summary, rubric, seeds) {
                Ok(sound) => grader = Some(sound),
                Err(error) => self.errors.push(format!("nobody has a grade: {error}")),
            }
        }
        let (mut copies, baselines) = (copies::find(summary), run.baselines());
        self.unchecked = copies.unchecked;
        let ranked = summary
            .standings
            .rows
            .iter()
            .map(|row| (&*row.bot, Some(row)));
        let labels = run.bots.iter().map(|bot| &*bot.label);
        let unplayed = labels.filter(|label| summary.games_of(label).is_empty());
        for (label, standing) in ranked.chain(unplayed.map(|label| (label, None))) {
            let (games, entrant) = (summary.games_of(label), run.class.students.get(label));
            let missing_games = (run.generators.len() * seeds).saturating_sub(games.len());
            let is_baseline = baselines.contains(label);
            let late = entrant.is_some_and(|entrant| entrant.late);
            let grader = grader
                .as_ref()
                .filter(|_| missing_games == 0 && !is_baseline);
            let alias = run.class.aliases.get(label).filter(|_| !is_baseline);
            let mut row = Row {
                bot: label.into(),
                student: None,
                alias: alias.cloned(),
                is_baseline,
                grade: grader.map(|grader| grader.grade(games, late)),
                comment: String::new(),
                same_moves: copies.by_label.remove(label).unwrap_or_default(),
                missing_games,
                standing: standing.cloned(),
                member: String::new(),
            };
            let people = entrant.map_or(&[][..], Student::people);
            for person in people {
                row.student = Some(Student {
                    late,
                    ..person.clone()
                });
                if people.len() > 1 {
                    row.member = format!("#{}", person.id);
                }
                self.rows.push(row.clone());
            }
            if people.is_empty() {
                self.rows.push(row);
            }
        }
        Ok(())
    }

    /// A corrected roster may give one label's student to another, and leave the first in the run.
    fn check_each_once(&mut self) {
        let mut labels = HashMap::new();
        for row in &self.rows {
            let id = row.student.as_ref().map(|student| &student.id);
            if let Some(other) = id.and_then(|id| labels.insert(id, &row.bot)) {
                let (who, bot) = (row.who(), &row.bot);
                self.errors.push(format!(
                    "{who} is both `{other}` and `{bot}`: take one out with `tournament --drop`"
                ));
            }
        }
    }

    /// Takes in the `override` and `comment` columns of `standings.csv`.
    fn apply_staff_columns(&mut self) -> Result<()> {
        let added = standings_csv::added_columns(self.summary.folder, |_| false)?;
        let has_override = |key: &[String]| !added.cell(key, "override").is_empty();
        let present = HashSet::<Vec<String>>::from_iter(self.rows.iter().map(Row::key));
        let dropped = &self.summary.run.class.dropped;
        for key in added
            .keys()
            .filter(|key| !present.contains(*key) && has_override(key))
        {
            let is_typed_again = |row: &Row| {
                let id = row.student.as_ref().map(|it| format!("#{}", it.id));
                (row.bot == key[0] || id.as_ref() == Some(&key[1])) && has_override(&row.key())
            };
            if !dropped.contains(&key[0]) && !self.rows.iter().any(is_typed_again) {
                self.lost_overrides.push(key.join(" ").trim().into());
            }
        }
        for row in self.rows.iter_mut().filter(|row| !row.is_baseline) {
            let [typed, comment] = ["override", "comment"].map(|name| added.cell(&row.key(), name));
            row.comment = text::printable(comment.strip_prefix('\'').unwrap_or(comment)).into();
            if typed.is_empty() || self.summary.run.class.rubric.is_none() {
                continue;
            }
            let earned = row.grade.take().unwrap_or_default();
            row.grade = parse_override(typed).map(|total| earned.overridden(total));
            if row.grade.is_none() {
                self.errors.push(format!(
                    "the override of {} in standings.csv is `{}`: write a number of points, such as 7.5",
                    row.who(),
                    excerpt(typed.as_bytes(), 40)
                ));
            }
        }
        Ok(())
    }

    /// Fails while the rubric or an override needs mending.
    pub fn check_ready(&self) -> Result<()> {
        let errors = text::some_of(&self.errors, 10, "\n");
        ensure!(self.errors.is_empty(), errors);
        Ok(())
    }

    /// The rows that are not baselines.
    pub(super) fn students(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.is_baseline)
    }

    /// Writes every report that a run's folder holds.
    pub fn write(&mut self, folder: &RunFolder) -> Result<()> {
        if self.rows.is_empty() {
            return self.summary.write(folder);
        }
        standings_csv::write(folder, &self.table(), self.summary.run)?;
        let section = self.render()?;
        self.summary.write_pages(&section)
    }

    /// The standings' columns, and those of the class that apply to this run.
    fn table(&self) -> Table<&Row> {
        let class = &self.summary.run.class;
        let mut table =
            standings_csv::table(&self.summary.standings, self.rows.iter(), |row| &row.bot);
        if !class.students.is_empty() {
            // An id gets no apostrophe for looking like a number, which would spoil a join.
            table.optional("id", |row| Some(guard(&row.student.as_ref()?.id)));
            table.optional("name", |row| Some(guard(&row.student.as_ref()?.name)));
            table.optional("late", |row| Some(row.student.as_ref()?.late));
        }
        if class.students.values().any(|each| !each.team.is_empty()) {
            table.optional("team", |row| Some(guard(&row.student.as_ref()?.team)));
        }
        if let Some(rubric) = &class.rubric {
            table.optional("grade", |row| Some(row.grade.as_ref()?.total));
            table.optional("grade_low", |row| Some(row.grade.as_ref()?.interval?.low));
            table.optional("grade_high", |row| Some(row.grade.as_ref()?.interval?.high));
            for (index, part) in rubric.parts.iter().enumerate() {
                let heading = format!("{} grade", guard(&part.name));
                table.optional(&heading, |row| row.points_for(index));
            }
            if rubric.late_penalty > 0.0 {
                table.optional("late_penalty", |row| Some(row.grade.as_ref()?.late_penalty));
            }
        }
        table.words("same_moves_as", |row| {
            guard(&row.same_moves.to_string()).into_owned()
        });
        if !class.aliases.is_empty() {
            table.optional("alias", |row| row.alias.as_deref().map(guard));
        }
        if self.rows.iter().any(|row| !row.member.is_empty()) {
            table.words(standings_csv::MEMBER, |row| &row.member);
        }
        table
    }
}

impl Row {
    /// Its cells in the columns that tell apart the rows of `standings.csv`.
    fn key(&self) -> Vec<String> {
        vec![self.bot.clone(), self.member.clone()]
    }

    /// The student's name and id, or else the label.
    pub fn who(&self) -> String {
        match &self.student {
            Some(Student { name, id, .. }) if !name.is_empty() => format!("{name} ({id})"),
            _ => self.bot.clone(),
        }
    }

    pub(super) fn points_for(&self, part: usize) -> Option<f64> {
        Some(self.grade.as_ref()?.parts.get(part)?.points)
    }
}

/// Points, with a decimal point or comma. `1,000` could be either, so it is refused.
fn parse_override(cell: &str) -> Option<f64> {
    let cell = cell.trim_start_matches('\'');
    let is_ambiguous = matches!(cell.split_once(','), Some((_, after)) if after.len() == 3);
    let points: f64 = cell.replace(',', ".").parse().ok()?;
    (!is_ambiguous && (0.0..=1e9).contains(&points)).then_some(points)
}
