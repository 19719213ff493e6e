//! `imported.csv`: who is who in a folder that `import` wrote.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::records::cells::guard;
use crate::records::{AddedColumns, Student, Table, save_atomically};
use crate::text;

pub const FILE: &str = "imported.csv";
/// The folder of all that was sent.
pub const ATTEMPTS: &str = ".attempts";
/// This file exists while an import writes students' folders.
pub const UNFINISHED: &str = ".unfinished";
// Where flags are kept for the next import.
pub const STARTER: &str = ".starter";
pub const ROSTER: &str = ".roster.csv";
pub const DUE: &str = ".due";

/// Where the copy of each `--starter` goes, without end.
pub fn starters(class: &Path) -> impl Iterator<Item = PathBuf> {
    let later = (2..).map(|number| class.join(format!("{STARTER}-{number}")));
    [class.join(STARTER)].into_iter().chain(later)
}

const HEADER: &str = "label,id,name,late,alias,found,team,download_id,attempt,digest,other_ids,\
    download_folder,problem";
const ID_SEPARATOR: &str = " | ";

/// One entrant of an imported class. In the file, a team has a row for each member.
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// The name of their folder.
    pub label: String,
    /// One student, or the members of a team.
    pub people: Vec<Student>,
    pub alias: String,
    /// What they sent, or what is wrong.
    pub found: String,
    /// Their id in the download; empty if they have sent nothing.
    pub account: String,
    /// The number of the attempt that counts; 0 if they have sent nothing.
    pub attempt: usize,
    /// In a row of the first release, the system's own number for the attempt.
    pub old_sequence: Option<i64>,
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

/// The members of the class in `folder`. There are none if `import` did not write it.
pub fn read(folder: &Path) -> Result<Vec<Member>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = text::read(&path, text::MAX_INPUT_BYTES)?;
    let mut table = Table::new(&path, text, &["label", "id"], "an imported class")?;
    let mut entrants = BTreeMap::<String, Member>::new();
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
        // The first release did not write the last three columns.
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
            attempt: cell("attempt")?.parse().ok(),
            problem: cell("problem").unwrap_or_default(),
            members: Vec::new(),
        };
        let (attempt, account) = (cell("attempt")?, cell("download_id")?);
        let member = entrants.entry(label.clone()).or_insert(Member {
            label,
            people: Vec::new(),
            alias: cell("alias")?,
            found: cell("found")?,
            attempt: student.attempt.unwrap_or(0),
            old_sequence: (attempt.strip_prefix('#').and_then(|it| it.parse().ok()))
                .filter(|_| !account.is_empty()),
            account,
            digest: cell("digest")?,
        });
        let is_teammate = |other: &Student| !other.team.is_empty() && other.team == student.team;
        if !member.people.iter().all(is_teammate) {
            let problem = "this label is there twice, and not for one team: remove a row";
            return Err(table.error(problem));
        }
        member.people.push(student);
    }
    Ok(entrants.into_values().collect())
}

pub fn write<'a>(folder: &Path, members: impl Iterator<Item = &'a Member>) -> Result<()> {
    let (path, mut added) = (folder.join(FILE), AddedColumns::new(&["id"]));
    let is_ours = |name: &str| HEADER.split(',').any(|ours| ours == name);
    added.read(&path, text::MAX_INPUT_BYTES, is_ours)?;
    let (mut rows, mut keys) = (csv::Writer::from_writer(Vec::from(text::BOM)), Vec::new());
    rows.write_record(HEADER.split(',').chain(added.names.iter().map(|it| &**it)))?;
    for member in members {
        for student in &member.people {
            let (late, attempt) = (student.late.to_string(), member.attempt.to_string());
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
                &student.problem,
            ];
            // A roster may have given the student a new id.
            let ids = [&student.id].into_iter().chain(&student.other_ids);
            let mut known = ids.map(|id| vec![id.clone()]).filter(|key| added.has(key));
            let key = known.next().unwrap_or_default();
            rows.serialize((cells.map(|cell| guard(cell)), added.cells(&key)))?;
            keys.push(key);
        }
    }
    let text = String::from_utf8(rows.into_inner()?)?;
    added.replace_table(&path, keys.into_iter(), || save_atomically(&path, &text))
}
