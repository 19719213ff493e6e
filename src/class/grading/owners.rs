//! Which student each line of an export is for.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};

use super::Row;
use super::export::Export;
use crate::class::names::{letters, spellings};

/// A column holds ids of one kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IdKind {
    Own,
    /// From another column of the roster, or from the download.
    Other,
    /// Moodle's worksheet puts a word before the number that its download had.
    Moodle,
}

/// The students, by their places in a list.
struct Students<'a> {
    rows: &'a [&'a Row],
    by_id: HashMap<(IdKind, String), BTreeSet<usize>>,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Students<'a> {
    fn new(rows: &'a [&'a Row]) -> Self {
        let (mut by_id, mut by_name) = (
            HashMap::<_, BTreeSet<_>>::new(),
            HashMap::<_, Vec<_>>::new(),
        );
        for (place, row) in rows.iter().enumerate() {
            let mut add = |kind, id: &str| {
                by_id
                    .entry((kind, id.to_lowercase()))
                    .or_default()
                    .insert(place)
            };
            let Some(student) = &row.student else {
                add(IdKind::Own, &row.bot);
                continue;
            };
            add(IdKind::Own, &student.id);
            for id in &student.other_ids {
                add(IdKind::Other, id);
            }
            if let Some(number) = student.moodle_number() {
                add(IdKind::Moodle, number);
            }
            for spelling in spellings(&student.name) {
                by_name.entry(spelling).or_default().push(place);
            }
        }
        // An id that two students share places neither.
        by_id.retain(|(_, id), places| !id.is_empty() && places.len() == 1);
        Self {
            rows,
            by_id,
            by_name,
        }
    }

    /// The students whose names are among these cells.
    fn named_in(&self, cells: &[String]) -> Vec<usize> {
        let places = cells
            .iter()
            .filter_map(|cell| self.by_name.get(&letters(cell)));
        places.flatten().copied().collect()
    }

    /// The student with the id in `cell`, on a line that has the names of those `named`.
    fn owner(&self, kind: IdKind, cell: &str, named: &[usize]) -> Option<usize> {
        let cell = cell.to_lowercase();
        let (word, id) = match kind {
            IdKind::Moodle => cell.split_at(cell.find(|letter: char| letter.is_ascii_digit())?),
            _ => ("", &*cell),
        };
        let find = |id: &str| self.by_id.get(&(kind, id.into()))?.first().copied();
        // A data frame saves the whole numbers of a column with gaps as `12.0`.
        let id = id
            .strip_suffix(".0")
            .filter(|_| find(id).is_none())
            .unwrap_or(id);
        // A spreadsheet drops the zeros at the start of an id.
        let padded = |zeros| find(&format!("{}{id}", "0".repeat(zeros)));
        let owner = (0..if named.is_empty() { 1 } else { 10 }).find_map(padded)?;
        let is_sure_without_name = match (kind, &self.rows[owner].student) {
            // Moodle numbers its teams too, so the name must agree. Under blind marking the word is the name.
            (IdKind::Moodle, Some(student)) => letters(&student.name) == letters(word),
            // A line with another student's name is not theirs, whatever its id.
            _ => named.is_empty(),
        };
        (is_sure_without_name || named.contains(&owner)).then_some(owner)
    }
}

/// The one of `columns` whose ids place the most students, and the place in `rows` of each line's student.
pub fn find(
    rows: &[&Row],
    export: &Export,
    columns: &[usize],
) -> Result<(usize, Vec<Option<usize>>)> {
    let (students, header, lines) = (Students::new(rows), &export.header, &export.lines);
    let named = Vec::from_iter(lines.iter().map(|line| students.named_in(&line.cells)));
    let mut readings = Vec::new();
    for &column in columns {
        let says_id = header[column]
            .split([' ', '_', '-'])
            .any(|word| word == "id");
        let is_declared = says_id || columns.len() == 1;
        for kind in [IdKind::Own, IdKind::Other, IdKind::Moodle] {
            let owner = |line: usize| students.owner(kind, lines[line].cell(column), &named[line]);
            let owners = Vec::from_iter((0..lines.len()).map(owner));
            let placed = HashSet::<_>::from_iter(owners.iter().flatten()).len();
            // A column of marks may equal a few small ids by chance.
            if placed > 0 && (is_declared || 2 * placed > rows.len().min(lines.len())) {
                readings.push(((placed, is_declared), column, owners));
            }
        }
    }
    let best = readings.iter().map(|(merit, ..)| *merit).max();
    readings.retain(|(merit, ..)| Some(*merit) == best);
    let Some((_, column, owners)) = readings.first() else {
        bail!(
            "no column holds the students' ids: name it with --id-column, or import with this export as --roster and add --update-students"
        );
    };
    if let Some((_, other, _)) = readings.iter().find(|(.., others)| others != owners) {
        let (one, other) = (&header[*column], &header[*other]);
        bail!(
            "the ids could be in `{one}` or in `{other}`, which disagree: choose with --id-column"
        );
    }
    Ok((*column, owners.clone()))
}
