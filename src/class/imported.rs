//! `imported.csv`: who is who in a folder that `import` wrote.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::Result;

use crate::records::cells::guard;
use crate::records::{Student, Table, save_atomically};
use crate::text;

pub const FILE: &str = "imported.csv";
/// The folder, beside the students', that holds a copy of `--starter`.
pub const STARTER: &str = ".starter";
/// Where `--starter`, `--roster` and `--due` are kept for the next import.
pub const KEPT: [&str; 3] = [STARTER, ".roster.csv", ".due"];

const HEADER: &str =
    "label,id,name,late,alias,found,team,download_id,attempt,digest,other_ids,download_folder";
const ID_SEPARATOR: &str = " | ";

/// One entrant of an imported class. In the file, a team has a row for each member.
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// The name of their folder.
    pub label: String,
    pub student: Student,
    pub alias: String,
    /// What they sent, or what is wrong.
    pub found: String,
    /// Their id in the download; empty if they have sent nothing.
    pub account: String,
    /// Higher for a later attempt; 0 if the download does not say.
    pub attempt: u64,
    /// Of the files that were imported; empty if none were.
    pub digest: String,
}

impl Member {
    /// Text that changes when what they have sent does.
    pub fn version(&self) -> &str {
        if self.digest.is_empty() {
            &self.found
        } else {
            &self.digest
        }
    }
}

/// Whether `import` keeps this file or folder for itself.
pub fn is_own(path: &Path) -> bool {
    path.ends_with(FILE) || KEPT.iter().any(|name| path.ends_with(name))
}

/// The members of the class in `folder`. There are none if `import` did not write it.
pub fn read(folder: &Path) -> Result<Vec<Member>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = text::read(&path, text::MAX_INPUT_BYTES)?;
    let mut table = Table::new(&path, text, &["label", "id"], "an imported class")?;
    let mut entrants = BTreeMap::<String, (Member, Vec<Student>)>::new();
    while table.advance()? {
        let cell = |name| anyhow::Ok(table.text(table.column(name)?).into_owned());
        let label = cell("label")?;
        let parts: Vec<_> = Path::new(&label).components().collect();
        if !matches!(parts[..], [Component::Normal(_)]) {
            return Err(table.bad_cell(table.column("label")?, "the name of one student's folder"));
        }
        let late = match &*cell("late")?.to_lowercase() {
            "true" | "yes" | "1" => true,
            "false" | "no" | "0" | "" => false,
            _ => return Err(table.bad_cell(table.column("late")?, "true or false")),
        };
        // The first release did not write the last two columns.
        let other_ids = cell("other_ids").unwrap_or_default();
        let student = Student {
            id: cell("id")?,
            name: cell("name")?,
            late,
            team: cell("team")?,
            other_ids: other_ids
                .split_terminator(ID_SEPARATOR)
                .map(Into::into)
                .collect(),
            download_folder: cell("download_folder").unwrap_or_default(),
            members: Vec::new(),
        };
        let member = Member {
            label: label.clone(),
            student: Student::default(),
            alias: cell("alias")?,
            found: cell("found")?,
            account: cell("download_id")?,
            attempt: (cell("attempt")?.trim_start_matches('#').parse()).unwrap_or(0),
            digest: cell("digest")?,
        };
        let (_, people) = entrants.entry(label).or_insert((member, Vec::new()));
        if people
            .first()
            .is_some_and(|first| first.team.is_empty() || first.team != student.team)
        {
            return Err(
                table.error("this label is there twice, and not for one team: remove a row")
            );
        }
        people.push(student);
    }
    let entrant = |(member, people)| Member {
        student: Student::of(people),
        ..member
    };
    Ok(entrants.into_values().map(entrant).collect())
}

pub fn write(folder: &Path, members: &[Member]) -> Result<()> {
    let mut rows = csv::Writer::from_writer(Vec::from(text::BOM));
    rows.write_record(HEADER.split(','))?;
    for member in members {
        for student in member.student.people() {
            // The mark keeps a spreadsheet from rounding the number.
            let (late, attempt) = (student.late.to_string(), format!("#{}", member.attempt));
            let cells = [
                &member.label,
                &student.id,
                &student.name,
                &late,
                &member.alias,
                &member.found,
                &student.team,
                &member.account,
                &attempt,
                &member.digest,
                &student.other_ids.join(ID_SEPARATOR),
                &student.download_folder,
            ];
            rows.write_record(cells.map(|cell| guard(cell).into_owned()))?;
        }
    }
    save_atomically(&folder.join(FILE), str::from_utf8(&rows.into_inner()?)?)
}
