//! `--fill`: the instructor's own export, with the grades in one column and every other byte as it was.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use log::warn;
use sha2::{Digest, Sha256};

use super::export::Export;
use super::{Gradebook, owners};
use crate::records::RunFolder;
use crate::records::cells::guard;

pub const FILE: &str = "upload.csv";
/// An upload can bear no mark of ours, so the digests of those that we wrote are kept beside it.
const DIGESTS: &str = ".upload.sha256";
/// Where a Moodle worksheet in English takes comments.
const MOODLE_COMMENTS: &str = "feedback comments";
const CANVAS_EXCUSED: &str = "EX";

/// The export's columns, by name.
pub struct Columns<'a> {
    pub grade: &'a str,
    pub comment: Option<&'a str>,
    pub id: Option<&'a str>,
}

/// Writes the upload for the export at `path`, and gives the number of grades in it.
pub fn fill(class: &Gradebook, folder: &RunFolder, path: &Path, names: &Columns) -> Result<usize> {
    let has_rubric = class.summary.run.class.rubric.is_some();
    ensure!(has_rubric, "--fill needs grades: give --rubric too");
    let mut export = Export::read(path, names.grade)?;
    let grades = export.column(names.grade)?;
    let comments = match names.comment {
        Some(name) => Some(export.column(name)?),
        None => export
            .header
            .iter()
            .position(|name| name == MOODLE_COMMENTS),
    };
    let candidates = match names.id {
        Some(name) => vec![export.column(name)?],
        None => Vec::from_iter((0..export.header.len()).filter(|&column| column != grades)),
    };
    let students = Vec::from_iter(class.students());
    let (ids, owners) =
        owners::find(&students, &export, &candidates).context(path.display().to_string())?;
    ensure!(
        ids != grades && comments.is_none_or(|column| column != grades && column != ids),
        "the ids, the grades and the comments each need a column of their own"
    );

    let decimal = export.decimal_mark();
    let (mut is_placed, mut strangers) = (vec![false; students.len()], Vec::new());
    let [mut excused, mut replaced] = [const { Vec::new() }; 2];
    for (line, owner) in owners.into_iter().enumerate() {
        let Some(owner) = owner else {
            let [name, id] = [usize::from(ids == 0), ids].map(|at| export.lines[line].cell(at));
            // Canvas's `Points Possible` has no id.
            if !id.is_empty() {
                strangers.push(format!("{name} ({id})"));
            }
            continue;
        };
        is_placed[owner] = true;
        let row = students[owner];
        let old = export.lines[line].cell(grades).to_owned();
        if old.eq_ignore_ascii_case(CANVAS_EXCUSED) {
            excused.push(row.who());
        } else if let Some(grade) = &row.grade {
            let is_other = |old: f64| old != 0.0 && (old - grade.total).abs() > 0.01;
            if old.replace(',', ".").parse().is_ok_and(is_other) {
                replaced.push(format!("{} ({old})", row.who()));
            }
            export.set(line, grades, &grade.total.to_string().replace('.', decimal));
        }
        if let Some(column) = comments.filter(|_| !row.comment.is_empty()) {
            export.set(line, column, &guard(&row.comment));
        }
    }
    save(folder, &export.bytes())?;

    let (mut filled, [mut unplaced, mut ungraded, mut commented]) = (0, [const { Vec::new() }; 3]);
    for (row, is_placed) in students.iter().zip(is_placed) {
        match &row.grade {
            _ if !is_placed => unplaced.push(row.who()),
            None => ungraded.push(row.who()),
            Some(_) => filled += 1,
        }
        if comments.is_none() && !row.comment.is_empty() {
            commented.push(row.who());
        }
    }
    let name = |those: Vec<String>, what: &str| {
        if !those.is_empty() {
            warn!("{what}: {}", those.join("; "));
        }
    };
    filled -= excused.len().min(filled);
    name(
        excused,
        "the cell is left as it was for those who are excused",
    );
    name(replaced, "the export had another grade for");
    name(unplaced, "no row of the export is for");
    name(
        ungraded,
        "the cell is left as it was for those with no grade yet",
    );
    name(
        strangers,
        "the cell is left as it was for those who are not in the run",
    );
    name(
        commented,
        "the export has no column for comments (name one with --comment-column), so only the feedback has those for",
    );
    Ok(filled)
}

fn save(folder: &RunFolder, bytes: &[u8]) -> Result<()> {
    let digest = |bytes: &[u8]| hex::encode(Sha256::digest(bytes)) + "\n";
    let path = folder.path().join(FILE);
    let ours = fs::read_to_string(folder.path().join(DIGESTS)).unwrap_or_default();
    let is_ours = |old: Vec<u8>| old.is_empty() || ours.contains(&digest(&old));
    ensure!(
        !path.exists() || fs::read(&path).is_ok_and(is_ours),
        "{} has been edited, or tilejudge did not write it: move it away",
        path.display()
    );
    folder.replace(DIGESTS, (ours + &digest(bytes)).as_bytes())?;
    folder.replace(FILE, bytes)
}
