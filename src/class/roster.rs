//! A roster: a table of students, as a course system exports it or an instructor types it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::names::letters;
use crate::records::{Table, cells};
use crate::text;

// The names of columns, with only their letters. Earlier names are preferred.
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
const NOT_STUDENTS: [&str; 3] = ["", "Points Possible", "Student, Test"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// What the gradebook joins on.
    pub id: String,
    pub name: String,
    pub team: String,
    /// The cells of all the columns of ids, by any of which a download may know them.
    pub ids: Vec<String>,
    /// The id in the download that the instructor says is theirs.
    pub download_id: String,
    /// Their whole row, if no column is known to hold names.
    pub cells: Vec<String>,
}

/// The columns that the instructor has named.
#[derive(Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Columns {
    pub id: Option<String>,
    pub name: Option<String>,
    pub team: Option<String>,
}

/// The places of the header's columns that have one of these names, most preferred first.
fn places(header: &[String], names: &[&str]) -> Vec<usize> {
    let place = |name: &&str| header.iter().position(|known| letters(known) == *name);
    names.iter().filter_map(place).collect()
}

/// Reads a roster, and returns the named columns that it has.
/// A column in `given` must be there. One in `kept`, from an earlier import, need not be.
pub fn read(path: &Path, given: &Columns, kept: &Columns) -> Result<(Vec<Person>, Columns)> {
    let text = text::read(path, text::MAX_INPUT_BYTES)?;
    let find = |header: &[String], name: &Option<String>| {
        let name = letters(name.as_ref()?);
        header.iter().position(|known| letters(known) == name)
    };
    let has_ids = |header: &[String]| match given.id {
        Some(_) => find(header, &given.id).is_some(),
        None => find(header, &kept.id).is_some() || !places(header, IDS).is_empty(),
    };
    let mut table = Table::with_header(path, text, has_ids).map_err(|_| {
        let (shown, id) = (path.display(), given.id.as_deref().unwrap_or("id"));
        anyhow!(
            "{shown} has no header with a column `{id}`: name the column of ids with --id-column"
        )
    })?;
    let header = table.header();
    let headings = Vec::from_iter(header.iter().map(String::as_str));
    let named = |given: &Option<String>, kept: &Option<String>| match given {
        Some(_) if find(header, given).is_some() => Ok(given.clone()),
        Some(name) => Err(table.error(text::unknown("column", name, &headings))),
        None => Ok(find(header, kept).and(kept.clone())),
    };
    let columns = Columns {
        id: named(&given.id, &kept.id)?,
        name: named(&given.name, &kept.name)?,
        team: named(&given.team, &kept.team)?,
    };
    let [ids, names, teams] = [
        (&columns.id, IDS),
        (&columns.name, NAMES),
        (&columns.team, TEAMS),
    ]
    .map(|(name, usual)| {
        Vec::from_iter(find(header, name).into_iter().chain(places(header, usual)))
    });
    let [firsts, lasts, download_ids] =
        [FIRST_NAMES, LAST_NAMES, &["downloadid"]].map(|names| places(header, names));
    let width = table.header().len();
    let (mut people, mut lines) = (Vec::new(), Vec::new());
    while table.advance()? {
        let cell = |place: &usize| {
            cells::one_line(
                &cells::unguard(table.row().get(*place).unwrap_or("").trim()),
                200,
            )
        };
        let first = |places: &[usize]| places.first().map(cell).unwrap_or_default();
        let mut name = first(&names);
        if name.is_empty() {
            name = [first(&firsts), first(&lasts)].join(" ").trim().into();
        }
        let keys: Vec<String> = ids.iter().map(|place| plain_id(cell(place))).collect();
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
        people.push(Person {
            id: String::new(),
            // Moodle puts everyone who has no group in one.
            team: Some(plain_id(first(&teams)))
                .filter(|it| it != "Default group")
                .unwrap_or_default(),
            download_id: plain_id(first(&download_ids)),
            cells: (0..width)
                .filter(|_| name.is_empty())
                .map(|it| cell(&it))
                .collect(),
            name,
            ids: keys,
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
            .filter(|person| !person.ids[*column].is_empty())
            .count()
    };
    // One column serves everyone, so that the gradebook can be joined on it.
    let column = (0..ids.len())
        .rev()
        .max_by_key(filled)
        .filter(|_| columns.id.is_none())
        .unwrap_or(0);
    let mut seen = HashSet::new();
    for (person, line) in people.iter_mut().zip(lines) {
        person.id = person.ids[column].clone();
        person.ids.retain(|id| !id.is_empty());
        person.ids.dedup();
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
    Ok((people, columns))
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
