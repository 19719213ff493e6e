//! A class for a terminal: its grades, and what needs attention.

use std::collections::BTreeMap;

use super::{Gradebook, Row, figure};
use crate::reports::table::Table;
use crate::text::{self, count, printable};

/// A line names this many entrants. The table marks them all.
const MOST_NAMED: usize = 20;

impl Gradebook<'_> {
    /// The grades, best first, and then [`Self::warnings`]. None without a rubric.
    pub fn grades_text(&self) -> Option<String> {
        let rubric = self.summary.run.class.rubric.as_ref()?;
        let mut table = Table::new(self.students());
        table.words("bot", |row| &row.bot);
        if self.students().any(|row| !row.member.is_empty()) {
            table.words("student", Row::who);
        }
        table.optional("grade", |row| Some(figure(row.grade.as_ref()?.total)));
        table.optional("95% interval", |row| {
            let ends = row
                .grade
                .as_ref()?
                .interval
                .filter(|_| !row.has_override())?;
            Some(format!("{} to {}", figure(ends.low), figure(ends.high)))
        });
        for (index, part) in rubric.parts.iter().enumerate() {
            table.optional(&part.name, |row| row.points_for(index).map(figure));
        }
        table.words("notes", Row::notes);
        let mut text = format!("Grades, out of {}\n{}\n\n", rubric.total(), table.text());
        let warnings = self.warnings();
        if !warnings.is_empty() {
            text += &printable(&format!("Needs attention\n  {}\n\n", warnings.join("\n  ")));
        }
        Some(text)
    }

    /// What staff should look at before the grades go out.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = self.errors.clone();
        if let Some(rubric) = &self.summary.run.class.rubric {
            let is_waiting = |row: &Row| row.missing_games > 0 && row.grade.is_none();
            let is_above_full = |row: &Row| matches!(&row.grade, Some(grade) if grade.is_override && grade.total > rubric.total());
            let missing = "no grade yet, as games are missing (`tournament --resume` plays them)";
            lines.extend(self.name_those(missing, is_waiting));
            let doubt = "`import` gave a problem (settle it, and then --redo or `report --update-students`)";
            lines.extend(self.name_those(doubt, Row::had_problem));
            lines.extend(self.name_those("made no move", Row::is_idle));
            lines.extend(self.name_those("faults", |row| row.faults_in_play() > 0));
            lines.extend(self.name_those("late", Row::is_late));
            lines.extend(self.name_those("an override above full marks", is_above_full));
        }
        for row in &self.lost_overrides {
            lines.push(format!(
                "the override of {row} no longer counts, as their team has changed: type it again in standings.csv"
            ));
        }
        let copies = self.students().filter(|row| !row.same_moves.is_empty());
        for (bot, same) in BTreeMap::from_iter(copies.map(|row| (&row.bot, &row.same_moves))) {
            lines.push(format!("{bot} makes the same moves as {same}"));
        }
        if self.unchecked > 0 {
            lines.push(format!(
                "{} could not be checked for copies, which needs the logs of --logs all",
                count(self.unchecked, "entrant")
            ));
        }
        lines
    }

    /// A line with the entrants to which something applies, if there are any.
    fn name_those(&self, what: &str, applies: impl Fn(&Row) -> bool) -> Option<String> {
        let rows = self.students().filter(|row| applies(row));
        let mut labels = Vec::from_iter(rows.map(|row| row.bot.clone()));
        labels.sort();
        labels.dedup();
        let named = text::some_of(&labels, MOST_NAMED, ", ");
        (!labels.is_empty()).then(|| format!("{what}: {named}"))
    }
}

impl Row {
    fn is_idle(&self) -> bool {
        matches!(&self.standing, Some(standing) if standing.ms_per_move.is_none())
    }

    /// The faults of a bot that made some move.
    fn faults_in_play(&self) -> usize {
        let standing = self.standing.as_ref().filter(|_| !self.is_idle());
        standing.map_or(0, |standing| standing.faults)
    }

    fn is_late(&self) -> bool {
        self.student.as_ref().is_some_and(|student| student.late)
    }

    fn had_problem(&self) -> bool {
        self.student.iter().any(|it| !it.problem.is_empty())
    }

    fn has_override(&self) -> bool {
        self.grade.as_ref().is_some_and(|grade| grade.is_override)
    }

    /// What is unusual about the row, in a few words.
    pub(super) fn notes(&self) -> String {
        let (missing, faults) = (self.missing_games, self.faults_in_play());
        let notes = [
            self.is_baseline.then(|| "baseline".into()),
            (missing > 0).then(|| count(missing, "game") + " missing"),
            self.is_idle().then(|| "made no move".into()),
            (faults > 0).then(|| count(faults, "fault")),
            self.is_late().then(|| "late".into()),
            (!self.same_moves.is_empty()).then(|| "same moves".into()),
            self.has_override().then(|| "override".into()),
        ];
        Vec::from_iter(notes.into_iter().flatten()).join(", ")
    }
}
