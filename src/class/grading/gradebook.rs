//! What a class adds to the standings: names, grades, staff's changes and copies.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use askama::Template;
use serde::Serialize;

use super::grade::{Grade, Grader};
use super::{GamesByBot, figure, games_by_bot};
use crate::class::copies;
use crate::deals::Seeds;
use crate::records::cells::guard;
use crate::records::{AddedColumns, RunFolder, Student};
use crate::reports::{self, Summary, standings_csv};
use crate::statistics::Standing;
use crate::text::{self, excerpt};

/// A run's standings with its class. As a template, it is the class's section of `report.html`.
#[derive(Template)]
#[template(path = "class/section.html")]
pub struct Gradebook<'a> {
    pub summary: Summary<'a>,
    /// By grade, then by rank, with the baselines last. Empty unless the run has submissions, a rubric or aliases.
    pub rows: Vec<Row>,
    pub(super) games: GamesByBot<'a>,
    /// What staff must mend before grades go out.
    pub(super) errors: Vec<String>,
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
    pub same_moves_as: Vec<String>,
    /// How many that list leaves out.
    pub more_same_moves: usize,
    pub missing_games: usize,
    /// Its place in the standings, if it has a game.
    #[serde(skip)]
    pub(super) place: Option<usize>,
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
            games: GamesByBot::new(),
            errors: Vec::new(),
            unchecked: 0,
        };
        if run.class.is_graded() || run.bots.iter().any(|bot| bot.submission) {
            book.add_rows();
            let added = standings_csv::added_columns(book.summary.folder, |_| false)?;
            book.apply_staff_columns(&added);
            let total = |row: &Row| row.grade.as_ref().map_or(f64::MIN, |grade| grade.total);
            let standing = |row: &Row| (row.is_baseline, row.place.unwrap_or(usize::MAX));
            (book.rows).sort_by(|a, b| {
                (total(b).total_cmp(&total(a))).then(standing(a).cmp(&standing(b)))
            });
        }
        Ok(book)
    }

    fn add_rows(&mut self) {
        let Summary { run, results, .. } = self.summary;
        let mut copies = copies::find(&*self.summary.game, self.summary.folder, run, results);
        (self.games, self.unchecked) = (games_by_bot(results), copies.unchecked);
        let seeds = run
            .seeds
            .parse::<Seeds>()
            .unwrap_or_default()
            .as_slice()
            .len();
        let grader = (run.class.rubric.as_ref()).and_then(|rubric| {
            let grader = Grader::new(run, rubric, &self.games, seeds);
            (grader.map_err(|error| self.errors.push(format!("nobody has a grade: {error}")))).ok()
        });
        let standings = self.summary.standings.rows.iter();
        let places: HashMap<&str, usize> = standings.map(|row| &*row.bot).zip(0..).collect();
        let baselines = run.baselines();
        for label in run.bots.iter().map(|bot| &*bot.label) {
            let games = self.games.get(label).map_or(&[][..], Vec::as_slice);
            let missing_games = (run.generators.len() * seeds).saturating_sub(games.len());
            let (entrant, is_baseline) = (run.class.students.get(label), baselines.contains(label));
            let late = entrant.is_some_and(|entrant| entrant.late);
            let grader = grader
                .as_ref()
                .filter(|_| missing_games == 0 && !is_baseline);
            let (same_moves_as, more_same_moves) = copies.same_as.remove(label).unwrap_or_default();
            let row = Row {
                bot: label.into(),
                student: None,
                alias: run
                    .class
                    .aliases
                    .get(label)
                    .filter(|_| !is_baseline)
                    .cloned(),
                is_baseline,
                grade: grader.map(|grader| grader.grade(games, late)),
                comment: String::new(),
                same_moves_as,
                more_same_moves,
                missing_games,
                place: places.get(label).copied(),
                member: String::new(),
            };
            let Some(people) = entrant.map(Student::people) else {
                self.rows.push(row);
                continue;
            };
            self.rows.extend(people.iter().map(|person| Row {
                student: Some(Student {
                    late,
                    ..person.clone()
                }),
                member: if people.len() > 1 {
                    format!("#{}", person.id)
                } else {
                    String::new()
                },
                ..row.clone()
            }));
        }
    }

    /// Takes in the `override` and `comment` columns of `standings.csv`.
    fn apply_staff_columns(&mut self, added: &AddedColumns) {
        let place = |name| (added.names.iter()).position(|known| known.eq_ignore_ascii_case(name));
        let places = ["override", "comment"].map(place);
        for row in self.rows.iter_mut().filter(|row| !row.is_baseline) {
            let cells = added.cells(&[row.bot.clone(), row.member.clone()]);
            let [typed, comment] = places.map(|place| place.map_or("", |at| cells[at].trim()));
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
    }

    /// Fails while the rubric or an override needs mending.
    pub fn check_ready(&self) -> Result<()> {
        ensure!(
            self.errors.is_empty(),
            text::some_of(&self.errors, 10, "\n")
        );
        Ok(())
    }

    pub(super) fn standing(&self, row: &Row) -> Option<&Standing> {
        row.place.map(|place| &self.summary.standings.rows[place])
    }

    /// Writes every report that a run's folder holds.
    pub fn write(&mut self, folder: &RunFolder) -> Result<()> {
        let class = &self.summary.run.class;
        let is_ours = |name: &str| {
            ["same_moves_as", "late_penalty"].contains(&name)
                || class.rubric.is_some() && name.ends_with(" grade")
        };
        standings_csv::write(folder, &self.table(), is_ours, class.is_graded())?;
        let section = match self.rows.is_empty() {
            true => String::new(),
            false => self.render()?,
        };
        reports::write_pages(folder, &mut self.summary, &section)
    }

    /// The standings' table, with the class's rows and the columns that apply to this run.
    fn table(&self) -> Vec<Vec<String>> {
        let class = &self.summary.run.class;
        let standings = standings_csv::table(&self.summary.standings);
        if self.rows.is_empty() {
            return standings;
        }
        let mut table = vec![standings[0].clone()];
        table.extend(self.rows.iter().map(|row| match row.place {
            Some(place) => standings[place + 1].clone(),
            None => standings_csv::empty_row(&row.bot, standings[0].len()),
        }));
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
        if class.students.values().any(|it| !it.team.is_empty()) {
            add("team", &|row| Some(row.student.as_ref()?.team.clone()));
        }
        if let Some(rubric) = &class.rubric {
            let mut add = |name: &str, points: &dyn Fn(&Grade) -> Option<f64>| {
                add(name, &|row| Some(points(row.grade.as_ref()?)?.to_string()));
            };
            add("grade", &|grade| Some(grade.total));
            add("grade_low", &|grade| Some(grade.interval?.low));
            add("grade_high", &|grade| Some(grade.interval?.high));
            for (index, part) in rubric.parts.iter().enumerate() {
                let points = |grade: &Grade| Some(grade.parts.get(index)?.points);
                add(&format!("{} grade", part.name), &points);
            }
            if rubric.late_penalty > 0.0 {
                add("late_penalty", &|grade| Some(grade.late_penalty));
            }
        }
        add("same_moves_as", &|row| Some(row.copies()));
        if !class.aliases.is_empty() {
            add("alias", &|row| row.alias.clone());
        }
        if self.rows.iter().any(|row| !row.member.is_empty()) {
            add(standings_csv::MEMBER, &|row| Some(row.member.clone()));
        }
        table
    }
}

impl Row {
    /// What its moves are the same as, in one cell.
    pub fn copies(&self) -> String {
        match (self.same_moves_as.join("; "), self.more_same_moves) {
            (named, 0) => named,
            (named, more) => format!("{named} and {more} more"),
        }
    }

    /// The student's name and id, or else the label.
    pub fn who(&self) -> String {
        match &self.student {
            Some(student) if !student.name.is_empty() => {
                format!("{} ({})", student.name, student.id)
            }
            _ => self.bot.clone(),
        }
    }
}

/// Points, with a decimal point or comma. `1,000` could be either, so it is refused.
fn parse_override(cell: &str) -> Option<f64> {
    let is_ambiguous = cell
        .split_once(',')
        .is_some_and(|(_, after)| after.len() == 3);
    let points: f64 = cell
        .trim_start_matches('\'')
        .replace(',', ".")
        .parse()
        .ok()?;
    (!is_ambiguous && (0.0..=1e9).contains(&points)).then_some(points)
}
