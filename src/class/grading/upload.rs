//! `--fill`: the instructor's own export, with the grades in one column and every other byte as it was.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex_lite::Regex;
use sha2::{Digest, Sha256};

use super::{Gradebook, Row};
use crate::class::names::{letters, spellings};
use crate::records::cells::{guard, unguard};
use crate::records::{self, RunFolder, Student, Table};
use crate::text;

pub const FILE: &str = "upload.csv";
/// An upload can bear no mark of ours, so the digests of those that we wrote are kept beside it.
const DIGESTS: &str = ".upload.sha256";
/// Where a Moodle worksheet in English takes comments.
const MOODLE_COMMENTS: &str = "feedback comments";

/// The export's columns, by name.
pub struct Columns<'a> {
    pub grade: &'a str,
    pub comment: Option<&'a str>,
    pub id: Option<&'a str>,
}

pub struct Upload {
    bytes: Vec<u8>,
    pub filled: usize,
    pub warnings: Vec<String>,
}

/// A row of the export.
struct Line {
    cells: Vec<String>,
    /// Where each cell is in the file's text.
    spans: Vec<Range<usize>>,
}

impl Line {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Upload {
    pub fn new(class: &Gradebook, path: &Path, names: &Columns) -> Result<Self> {
        ensure!(
            class.summary.run.class.rubric.is_some(),
            "--fill needs grades: give --rubric too"
        );
        let bytes = text::read_bytes(path, text::MAX_INPUT_BYTES)?;
        text::from_bytes(&bytes, path)?;
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let source = encoding.decode_without_bom_handling(&bytes[mark..]).0;
        // Each line end keeps its length, so a place in the table is the same place in the source.
        let plain = source
            .replace("\r\n", "\0")
            .replace('\r', "\n")
            .replace('\0', "\r\n");
        let has_column = |header: &[String]| {
            header.len() > 1 && header.iter().any(|it| is_named(it, names.grade))
        };
        let mut table = Table::with_header(path, plain, has_column)
            .or_else(|plain| Table::with_header(path, plain, |header| header.len() > 1))
            .map_err(|_| {
                anyhow!(
                    "{} is not a table: export the gradebook as CSV",
                    path.display()
                )
            })?;
        let header = table.header().to_vec();
        let column = |name: &str| {
            find_column(&header, name).map_err(|it| it.context(path.display().to_string()))
        };
        let grades = column(names.grade)?;
        let comments = names.comment.map(column).transpose()?;
        let comments = comments.or(header.iter().position(|name| name == MOODLE_COMMENTS));
        let mut lines = Vec::new();
        while table.advance()? {
            let cells = table.row().iter().map(|cell| unguard(cell.trim()).into());
            lines.push(Line {
                cells: cells.collect(),
                spans: table.spans()?,
            });
        }

        let students = Vec::from_iter(class.rows.iter().filter(|row| !row.is_baseline));
        let candidates = match names.id {
            Some(name) => vec![column(name)?],
            None => Vec::from_iter((0..header.len()).filter(|at| *at != grades)),
        };
        let (ids, owners) = match_lines(&students, &lines, &header, &candidates)
            .map_err(|error| error.context(path.display().to_string()))?;
        ensure!(
            ids != grades && comments.is_none_or(|at| at != grades && at != ids),
            "the ids, the grades and the comments each need a column of their own"
        );

        let (decimal, delimiter) = (decimal_mark(&lines), table.delimiter());
        let (mut filled, mut copied) = (String::new(), 0);
        let (mut placed, mut strangers) = (HashSet::new(), Vec::new());
        for (line, owner) in lines.iter().zip(owners) {
            let Some(owner) = owner else {
                // Canvas's `Points Possible` has no id.
                if !line.cell(ids).is_empty() {
                    strangers.push(format!(
                        "{} ({})",
                        line.cell(usize::from(ids == 0)),
                        line.cell(ids)
                    ));
                }
                continue;
            };
            placed.insert(owner);
            let row = students[owner];
            let grade = row
                .grade
                .as_ref()
                .map(|it| it.total.to_string().replace('.', decimal));
            let comment = comments.filter(|_| !row.comment.is_empty());
            let mut edits = Vec::from_iter(grade.map(|grade| (grades, grade)));
            edits.extend(comment.map(|at| (at, guard(&row.comment).into())));
            edits.sort();
            let (mut width, end) = (line.spans.len(), line.spans[line.spans.len() - 1].end);
            for (at, value) in edits {
                let span = line.spans.get(at).cloned().unwrap_or(end..end);
                filled += &source[copied..span.start];
                // A row may stop short of the column.
                filled.extend((width..=at).map(|_| delimiter));
                (width, copied) = (width.max(at + 1), span.end);
                match source[span].starts_with('"') || value.contains([delimiter, '"', '\n']) {
                    true => filled += &format!("\"{}\"", value.replace('"', "\"\"")),
                    false => filled += &value,
                }
            }
        }
        filled += &source[copied..];

        let named = |applies: &dyn Fn(bool, &Row) -> bool| {
            let rows = students
                .iter()
                .enumerate()
                .filter(|(at, row)| applies(placed.contains(at), row));
            Vec::from_iter(rows.map(|(_, row)| row.who()))
        };
        let lists = [
            (
                "no row of the export is for",
                named(&|is_placed, _| !is_placed),
            ),
            (
                "the cell is left as it was for those with no grade yet",
                named(&|is_placed, row| is_placed && row.grade.is_none()),
            ),
            (
                "the cell is left as it was for those who are not in the run",
                strangers,
            ),
            (
                "the export has no column for comments (name one with --comment-column), so only the feedback has those for",
                named(&|_, row| comments.is_none() && !row.comment.is_empty()),
            ),
        ];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        Ok(Self {
            bytes: [&bytes[..mark], &encode(&filled, encoding)].concat(),
            filled: named(&|is_placed, row| is_placed && row.grade.is_some()).len(),
            warnings: lists
                .map(|(what, names)| format!("{what}: {}", names.join("; ")))
                .collect(),
        })
    }

    pub fn write(&self, folder: &RunFolder) -> Result<()> {
        let digest = |bytes: &[u8]| hex::encode(Sha256::digest(bytes)) + "\n";
        let path = folder.path().join(FILE);
        let ours = fs::read_to_string(folder.path().join(DIGESTS)).unwrap_or_default();
        let is_ours = fs::read(&path).is_ok_and(|old| ours.contains(&digest(&old)));
        records::check_replaceable(&path, |_| is_ours)?;
        folder.replace(DIGESTS, (ours + &digest(&self.bytes)).as_bytes())?;
        folder.replace(FILE, &self.bytes)
    }
}

/// Canvas adds an assignment's number to its name, in brackets.
fn is_named(heading: &str, name: &str) -> bool {
    let number = |rest: &str| {
        rest.strip_prefix(" (")?
            .strip_suffix(')')?
            .parse::<u64>()
            .ok()
    };
    (heading.strip_prefix(&name.trim().to_lowercase()))
        .is_some_and(|rest| rest.is_empty() || number(rest).is_some())
}

fn find_column(header: &[String], name: &str) -> Result<usize> {
    let headings = Vec::from_iter(header.iter().map(String::as_str));
    match Vec::from_iter((0..header.len()).filter(|&at| is_named(&header[at], name)))[..] {
        [only] => Ok(only),
        [] => Err(text::unknown("column", name, &headings)),
        [one, other, ..] => bail!(
            "`{name}` could be column {} (`{}`) or {} (`{}`): give its whole name, or rename one",
            one + 1,
            header[one],
            other + 1,
            header[other]
        ),
    }
}

/// The column of ids that places the most students, and the student of each line.
fn match_lines(
    students: &[&Row],
    lines: &[Line],
    header: &[String],
    candidates: &[usize],
) -> Result<(usize, Vec<Option<usize>>)> {
    // A key that two students share places neither.
    let index = |keys: &dyn Fn(&Student) -> Vec<String>| {
        let mut owners = HashMap::<String, Option<usize>>::new();
        for (at, row) in students.iter().enumerate() {
            for key in row.student.as_ref().map_or(vec![row.bot.clone()], keys) {
                let owner = owners.entry(key.to_lowercase()).or_insert(Some(at));
                *owner = owner.filter(|first| *first == at);
            }
        }
        owners.remove("");
        owners
    };
    let mut names = HashMap::<String, Vec<usize>>::new();
    for (at, row) in students.iter().enumerate() {
        for spelling in row.student.iter().flat_map(|it| spellings(&it.name)) {
            names.entry(spelling).or_default().push(at);
        }
    }
    let named = Vec::from_iter(lines.iter().map(|line| {
        Vec::from_iter(
            line.cells
                .iter()
                .filter_map(|cell| names.get(&letters(cell)))
                .flatten()
                .copied(),
        )
    }));
    let is_from_moodle = |student: &&Student| {
        (student.download_folder).contains(&format!("_{}_assignsubmission", student.id))
    };
    // Each has its keys, and whether they are Moodle's, whose worksheet puts a word before the number.
    let kinds = [
        (index(&|student| vec![student.id.clone()]), false),
        (index(&|student| student.other_ids.clone()), false),
        (
            index(&|student| {
                Vec::from_iter(Some(student).filter(is_from_moodle).map(|it| it.id.clone()))
            }),
            true,
        ),
    ];
    let mut matches = Vec::new();
    for (&column, (keys, has_word)) in candidates
        .iter()
        .flat_map(|at| kinds.iter().map(move |kind| (at, kind)))
    {
        let owners = Vec::from_iter(lines.iter().zip(&named).map(|(line, named)| {
            let cell = line.cell(column).to_lowercase();
            let key = cell.trim_start_matches(|letter: char| *has_word && !letter.is_ascii_digit());
            // A data frame saves the whole numbers of a column with gaps as `12.0`.
            let owner = (*keys.get(key).or(keys.get(key.trim_end_matches(".0")))?)?;
            let word = letters(&cell[..cell.len() - key.len()]);
            let is_owner = match (has_word, &students[owner].student) {
                // Moodle numbers its teams too, so the name must agree. Under blind marking the word is the name.
                (true, Some(student)) => letters(&student.name) == word,
                // A line with another student's name is not theirs, whatever its id.
                _ => named.is_empty(),
            };
            (is_owner || named.contains(&owner)).then_some(owner)
        }));
        let placed = HashSet::<_>::from_iter(owners.iter().flatten()).len();
        // A column of marks may equal a few small ids by chance.
        let is_declared = candidates.len() == 1
            || header[column]
                .split([' ', '_', '-'])
                .any(|word| word == "id");
        if placed > 0 && (is_declared || 2 * placed > students.len().min(lines.len())) {
            matches.push(((placed, is_declared), column, owners));
        }
    }
    matches.sort_by_key(|(merit, ..)| std::cmp::Reverse(*merit));
    let Some((best, column, owners)) = matches.first() else {
        bail!(
            "no column holds the students' ids: name it with --id-column, or import with this export as --roster"
        );
    };
    if let Some((_, other, _)) = matches.iter().find(|it| it.0 == *best && it.2 != *owners) {
        bail!(
            "the ids could be in `{}` or in `{}`, which disagree: choose with --id-column",
            header[*column],
            header[*other]
        );
    }
    Ok((*column, owners.clone()))
}

/// A comma if the export's own decimals all have one.
fn decimal_mark(lines: &[Line]) -> &'static str {
    let decimal = Regex::new(r"^\d+([.,])\d\d?$").expect("the pattern is sound");
    let cells = lines.iter().flat_map(|line| &line.cells);
    let mut decimals = cells.filter(|cell| decimal.is_match(cell)).peekable();
    match decimals.peek().is_some() && decimals.all(|cell| cell.contains(',')) {
        true => ",",
        false => ".",
    }
}

/// `encoding_rs` reads UTF-16, but does not write it.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
