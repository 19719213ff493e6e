//! A roster: a table of students, as a course system exports it or an instructor types it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use unicode_normalization::UnicodeNormalization;

use super::names::letters;
use crate::records::{Student, Table, cells};
use crate::text;

// The usual headings, with only their letters. Earlier ones are preferred.
const IDS: &[&str] = &[
    "id",
    "canvasuserid",
    "studentid",
    "sid",
    "studentnumber",
    "idnumber",
    "identifier",
    "userid",
    "sisuserid",
    "username",
    "netid",
    "login",
    "sisloginid",
    "email",
    "emailaddress",
    "githubusername",
    "github",
    "downloadid",
];
const TEAMS: &[&str] = &["team", "group", "teamname", "groupname"];
const NAMES: &[&str] = &["name", "fullname", "studentname", "student"];
const FIRST_NAMES: &[&str] = &["firstname", "givenname", "first"];
const LAST_NAMES: &[&str] = &["lastname", "surname", "familyname", "last"];

/// Rows of a Canvas gradebook that are not students.
const NOT_STUDENTS: [&str; 2] = ["Points Possible", "Student, Test"];
/// How exports and people write that a student has no team.
const NO_TEAM: &str = "|-|–|—|?|n/a|#n/a|na|nan|none|null|no group|no team|default group";
const MAX_CELL_CHARS: usize = 200;

pub struct Row {
    pub student: Student,
    /// The id in the download that the instructor says is theirs.
    pub download_id: String,
    /// Their name. If no column is known to hold names, each cell that has several words.
    pub names: Vec<String>,
}

/// The columns that the instructor has named.
#[derive(Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Columns {
    pub id: Option<String>,
    pub name: Option<String>,
    pub team: Option<String>,
}

impl Columns {
    pub fn or(&self, earlier: &Self) -> Self {
        Self {
            id: self.id.clone().or(earlier.id.clone()),
            name: self.name.clone().or(earlier.name.clone()),
            team: self.team.clone().or(earlier.team.clone()),
        }
    }
}

/// The places in the header of the named column, and then of those with a usual heading.
fn places(header: &[String], named: Option<&str>, usual: &[&str]) -> Vec<usize> {
    let place = |name| header.iter().position(|it| letters(it) == letters(name));
    let headings = named.into_iter().chain(usual.iter().copied());
    headings.filter_map(place).collect()
}

/// Reads a roster. It must have the columns in `given`; the rest of `columns` were named for an earlier one.
pub fn read(path: &Path, columns: &Columns, given: &Columns) -> Result<Vec<Row>> {
    let shown = path.display();
    let text = text::read(path, text::MAX_INPUT_BYTES)?;
    let usual_ids = if given.id.is_some() { &[] } else { IDS };
    let has_ids = |header: &[String]| !places(header, columns.id.as_deref(), usual_ids).is_empty();
    let mut table = Table::with_header(path, text, has_ids).map_err(|_| {
        let id = given.id.as_deref().unwrap_or("id");
        anyhow!(
            "{shown} has no header with a column `{id}`: name the column of ids with --id-column"
        )
    })?;
    let header = table.header().to_vec();
    let given_names = given.name.iter().flat_map(|name| name.split('+'));
    for name in given_names.chain(given.team.as_deref()) {
        if places(&header, Some(name), &[]).is_empty() {
            let headings = Vec::from_iter(header.iter().map(String::as_str));
            return Err(table.error(text::unknown("column", name, &headings)));
        }
    }
    let ids = places(&header, columns.id.as_deref(), IDS);
    let parts = Vec::from_iter(columns.name.iter().flat_map(|name| name.split('+')));
    let mut names = places(&header, None, &parts);
    if names.is_empty() {
        names.extend(places(&header, None, NAMES).first());
    }
    let teams = places(&header, columns.team.as_deref(), TEAMS);
    let [firsts, lasts, download_ids] =
        [FIRST_NAMES, LAST_NAMES, &["downloadid"]].map(|usual| places(&header, None, usual));

    let (mut rows, mut lines, mut spellings) = (Vec::new(), Vec::new(), HashMap::new());
    while table.advance()? {
        let cells = Vec::from_iter(table.row().iter().map(plain_cell));
        let cell = |place: &usize| cells.get(*place).cloned().unwrap_or_default();
        let first = |places: &[usize]| places.first().map(cell).unwrap_or_default();
        let mut name = Vec::from_iter(names.iter().map(cell))
            .join(" ")
            .trim()
            .to_owned();
        if name.is_empty() {
            name = [first(&firsts), first(&lasts)].join(" ").trim().into();
        }
        let other_ids = Vec::from_iter(ids.iter().map(cell));
        let is_nobody = name.is_empty() && !other_ids.concat().contains(char::is_alphanumeric);
        if is_nobody || NOT_STUDENTS.contains(&&*name) {
            continue;
        } else if cells.iter().skip(header.len()).any(|it| !it.is_empty()) {
            let advice = "put quotes round a name with a comma";
            return Err(table.error(format!("the row is longer than the header: {advice}")));
        } else if let Some(id) = other_ids.iter().find(|id| is_rounded(id)) {
            let problem =
                format!("a spreadsheet has rounded the id `{id}`: export the roster again");
            return Err(table.error(problem));
        }
        // A team is spelt as its first row has it.
        let team = spellings
            .entry(team_key(&first(&teams)))
            .or_insert(first(&teams));
        let is_alone = NO_TEAM.split('|').any(|none| none == team_key(team));
        let phrases = cells.iter().filter(|cell| cell.contains(' '));
        rows.push(Row {
            download_id: first(&download_ids),
            names: match name.is_empty() {
                true => phrases.cloned().collect(),
                false => vec![name.clone()],
            },
            student: Student {
                name,
                team: if is_alone { "" } else { team }.into(),
                other_ids,
                ..Student::default()
            },
        });
        lines.push(table.line());
    }
    ensure!(!rows.is_empty(), "the roster {shown} has no students");

    // One column serves everyone, so that the gradebook can be joined on it: the named one, or the fullest.
    let lacks = |row: &Row, at: usize| row.student.other_ids[at].is_empty();
    let gaps = |at: &usize| rows.iter().filter(|row| lacks(row, *at)).count();
    let is_named = !places(&header, columns.id.as_deref(), &[]).is_empty();
    let fullest = (0..ids.len()).min_by_key(gaps);
    let column = fullest.filter(|_| !is_named).unwrap_or(0);
    let mut seen = HashSet::new();
    for (Row { student, .. }, line) in rows.iter_mut().zip(lines) {
        let (id, heading) = (student.other_ids[column].clone(), &header[ids[column]]);
        ensure!(
            !id.is_empty(),
            "{shown}, line {line}: `{heading}` is empty: every student needs one"
        );
        ensure!(
            seen.insert(id.clone()),
            "{shown}, line {line}: the id `{id}` is there twice: remove one row"
        );
        let others = &mut student.other_ids;
        others.retain(|other| !other.is_empty() && *other != id);
        others.dedup();
        student.id = id;
    }
    Ok(rows)
}

/// A data frame saves the whole numbers of a column with gaps as `12.0`.
fn plain_cell(cell: &str) -> String {
    let cell = cells::one_line(&cells::unguard(cell.trim()), MAX_CELL_CHARS);
    match cell.strip_suffix(".0") {
        Some(whole) if whole.parse::<u64>().is_ok() => whole.into(),
        _ => cell,
    }
}

/// The same for two spellings that differ only in case, spacing, Unicode form or a full stop.
fn team_key(team: &str) -> String {
    let plain = String::from_iter(team.nfkc()).to_lowercase();
    Vec::from_iter(plain.trim_end_matches('.').split_whitespace()).join(" ")
}

fn is_rounded(id: &str) -> bool {
    id.to_lowercase().contains("e+") && id.replace(',', ".").parse::<f64>().is_ok()
}
