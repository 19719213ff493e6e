//! A class for a terminal: its grades, and what needs attention.

use std::collections::HashSet;

use super::grade::Grade;
use super::{Gradebook, Row, figure};
use crate::reports::text::{Column, UNKNOWN, table};
use crate::text::{self, count, printable};

/// A line names this many entrants. The table marks them all.
const MOST_NAMED: usize = 20;

impl Gradebook<'_> {
    /// The grades, best first, and then [`Self::warnings`]. None without a rubric.
    pub fn grades_text(&self) -> Option<String> {
        let rubric = self.summary.run.class.rubric.as_ref()?;
        let rows = || self.rows.iter().filter(|row| !row.is_baseline);
        let words = |heading: &str, cell: &dyn Fn(&Row) -> String| {
            Column::numbers(heading, rows().map(|row| printable(&cell(row)).into())).left()
        };
        let points = |heading: &str, cell: &dyn Fn(&Grade) -> Option<String>| {
            let cells = rows().map(|row| row.grade.as_ref().and_then(cell));
            Column::numbers(heading, cells.map(|cell| cell.unwrap_or(UNKNOWN.into())))
        };
        let mut columns = vec![
            words("bot", &|row| row.bot.clone()),
            points("grade", &|grade| Some(figure(grade.total))),
            points("95% interval", &|grade| {
                let interval = grade.interval.filter(|_| !grade.is_override)?;
                Some(format!(
                    "{} to {}",
                    figure(interval.low),
                    figure(interval.high)
                ))
            }),
        ];
        for (index, part) in rubric.parts.iter().enumerate() {
            let cell = |grade: &Grade| Some(figure(grade.parts.get(index)?.points));
            columns.push(points(&part.name, &cell));
        }
        if rows().any(|row| !row.member.is_empty()) {
            columns.insert(1, words("student", &Row::who));
        }
        columns.push(words("notes", &|row| self.notes(row)));
        let mut text = format!("Grades, out of {}\n{}\n\n", rubric.total(), table(&columns));
        let warnings = self.warnings();
        if !warnings.is_empty() {
            text += &printable(&format!("Needs attention\n  {}\n\n", warnings.join("\n  ")));
        }
        Some(text)
    }

    /// What is unusual about a row, in a few words.
    pub(super) fn notes(&self, row: &Row) -> String {
        let standing = self.standing(row);
        let is_idle = standing.is_some_and(|it| it.ms_per_move.is_none());
        let faults = standing.map_or(0, |it| it.faults);
        let notes = [
            (row.is_baseline, "baseline".into()),
            (
                row.missing_games > 0,
                count(row.missing_games, "game") + " missing",
            ),
            (is_idle, "made no move".into()),
            (!is_idle && faults > 0, count(faults, "fault")),
            (
                row.student.as_ref().is_some_and(|it| it.late),
                "late".into(),
            ),
            (!row.same_moves_as.is_empty(), "same moves".into()),
            (
                row.grade.as_ref().is_some_and(|it| it.is_override),
                "override".into(),
            ),
        ];
        let notes = notes
            .into_iter()
            .filter_map(|(applies, note)| applies.then_some(note));
        Vec::from_iter(notes).join(", ")
    }

    /// What staff should look at before the grades go out.
    pub fn warnings(&self) -> Vec<String> {
        let entrants = |applies: &dyn Fn(&Row) -> bool| {
            let mut seen = HashSet::new();
            let rows = self
                .rows
                .iter()
                .filter(|row| !row.is_baseline && applies(row));
            Vec::from_iter(rows.filter(|row| seen.insert(&row.bot)))
        };
        let mut lines = self.errors.clone();
        if let Some(rubric) = &self.summary.run.class.rubric {
            let mut list = |what: &str, applies: &dyn Fn(&Row) -> Option<bool>| {
                let rows = entrants(&|row| applies(row) == Some(true));
                let labels = Vec::from_iter(rows.iter().map(|row| row.bot.clone()));
                if !labels.is_empty() {
                    lines.push(format!(
                        "{what}: {}",
                        text::some_of(&labels, MOST_NAMED, ", ")
                    ));
                }
            };
            list(
                "no grade yet, as games are missing (`tournament --resume` plays them)",
                &|row| Some(row.missing_games > 0 && row.grade.is_none()),
            );
            list("made no move", &|row| {
                Some(self.standing(row)?.ms_per_move.is_none())
            });
            list("faults", &|row| {
                let standing = self.standing(row)?;
                Some(standing.faults > 0 && standing.ms_per_move.is_some())
            });
            list("late", &|row| Some(row.student.as_ref()?.late));
            list("an override above full marks", &|row| {
                let grade = row.grade.as_ref()?;
                Some(grade.is_override && grade.total > rubric.total())
            });
        }
        for row in entrants(&|row| !row.same_moves_as.is_empty()) {
            lines.push(format!(
                "{} makes the same moves as {}",
                row.bot,
                row.copies()
            ));
        }
        if self.unchecked > 0 {
            lines.push(format!(
                "{} could not be checked for copies, which needs the logs of --logs all",
                count(self.unchecked, "entrant")
            ));
        }
        lines
    }
}
