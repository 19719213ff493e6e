//! A roster: a table of students, as a course system exports it or an instructor types it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::records::{Table, cells};
use crate::text;

// The names of columns, with only their letters. Earlier names are preferred.
const IDS: &[&str] = &[
    "id",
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
const NAMES: &[&str] = &["name", "fullname", "studentname", "student"];
const FIRST_NAMES: &[&str] = &["firstname", "givenname", "first"];
const LAST_NAMES: &[&str] = &["lastname", "surname", "familyname", "last"];

/// Rows of a Canvas gradebook that are not students.
const NOT_STUDENTS: [&str; 3] = ["", "Points Possible", "Student, Test"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// What the gradebook joins on.
    pub id: String,
    pub name: String,
    /// Other ids by which a download may know them.
    pub keys: Vec<String>,
}

fn letters(name: &str) -> String {
    name.chars()
        .filter(|letter| letter.is_alphanumeric())
        .collect()
}

/// The places of the header's columns that have one of these names, most preferred first.
fn places(header: &[String], names: &[&str]) -> Vec<usize> {
    let place = |name: &&str| header.iter().position(|known| letters(known) == *name);
    names.iter().filter_map(place).collect()
}

pub fn read(path: &Path) -> Result<Vec<Person>> {
    let text = text::read(path, text::MAX_INPUT_BYTES)?;
    let has_ids = |header: &[String]| !places(header, IDS).is_empty();
    let mut table = Table::with_header(path, text, has_ids).map_err(|_| {
        anyhow!(
            "{} is not a roster: it needs a header with a column `id`, and may have `name`",
            path.display()
        )
    })?;
    let [ids, names, firsts, lasts] =
        [IDS, NAMES, FIRST_NAMES, LAST_NAMES].map(|names| places(table.header(), names));
    let width = table.header().len();
    let (mut people, mut lines) = (Vec::new(), Vec::new());
    while table.advance()? {
        let cell = |place: &usize| {
            cells::one_line(
                &cells::unguard(table.row().get(*place).unwrap_or("").trim()),
                200,
            )
        };
        let mut name = names.first().map(cell).unwrap_or_default();
        if name.is_empty() {
            let halves =
                [&firsts, &lasts].map(|places| places.first().map(cell).unwrap_or_default());
            name = halves.join(" ").trim().into();
        }
        let mut keys: Vec<String> = ids.iter().map(|place| plain_id(cell(place))).collect();
        let has_no_id = !keys.iter().any(|key| key.contains(char::is_alphanumeric));
        if NOT_STUDENTS.contains(&&*name) && (has_no_id || !name.is_empty()) {
            continue;
        } else if table
            .row()
            .iter()
            .skip(width)
            .any(|extra| !extra.trim().is_empty())
        {
            return Err(table
                .error("the row is longer than the header: put quotes round a name with a comma"));
        } else if let Some(rounded) = keys.iter().find(|key| is_rounded(key)) {
            return Err(table.error(format_args!(
                "a spreadsheet has rounded the id `{rounded}`: export the roster again"
            )));
        }
        // A Moodle worksheet's identifier is `Participant 12`, and its download's is `12`.
        let numbers = keys
            .iter()
            .filter_map(|key| Some(key.rsplit_once(' ')?.1.to_owned()));
        keys.extend(Vec::from_iter(
            numbers.filter(|number| number.parse::<u64>().is_ok()),
        ));
        people.push(Person {
            id: String::new(),
            name,
            keys,
        });
        lines.push(table.line());
    }
    ensure!(
        !people.is_empty(),
        "the roster {} has no students",
        path.display()
    );

    let filled = |column: &usize| {
        people
            .iter()
            .filter(|person| !person.keys[*column].is_empty())
            .count()
    };
    // One column serves everyone, so that the gradebook can be joined on it.
    let column = (0..ids.len()).rev().max_by_key(filled).unwrap_or(0);
    let mut seen = HashSet::new();
    for (person, line) in people.iter_mut().zip(lines) {
        person.id = person.keys[column].clone();
        let place = format!("{}, line {line}", path.display());
        let heading = &table.header()[ids[column]];
        ensure!(
            !person.id.is_empty(),
            "{place}: `{heading}` is empty: every student needs one"
        );
        ensure!(
            seen.insert(person.id.clone()),
            "{place}: the id `{}` is there twice: remove one row",
            person.id
        );
    }
    Ok(people)
}

/// A data frame saves the whole numbers of a column with gaps as `12.0`.
fn plain_id(cell: String) -> String {
    let whole = cell
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<u64>().is_ok());
    whole.map(str::to_owned).unwrap_or(cell)
}

fn is_rounded(id: &str) -> bool {
    id.to_lowercase().contains("e+") && id.replace(',', ".").parse::<f64>().is_ok()
}
