//! Reads a CSV table as spreadsheets and people save it: any of three delimiters,
//! blank rows, titles above the header, and stray spaces and quotes.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use csv::ByteRecord;

use super::cells;
use crate::games::wire::parse_number;
use crate::text;

/// The header must be among this many first lines.
const HEADER_SEARCH_LINES: usize = 20;

/// A column's place and name.
#[derive(Clone, Copy)]
pub struct Column(usize, &'static str);

impl Column {
    pub fn name(self) -> &'static str {
        self.1
    }
}

pub struct Table {
    path: PathBuf,
    reader: csv::Reader<Cursor<String>>,
    header: Vec<String>,
    header_line: usize,
    row: ByteRecord,
}

impl Table {
    /// Finds the header: the first line that names all of `markers`. `what` says what the file should be.
    pub fn new(path: &Path, text: String, markers: &[&str], what: &str) -> Result<Self> {
        let name = |cell: &str| cell.trim().trim_matches(['"', '\'']).trim().to_lowercase();
        let mut offset = 0;
        let mut lines = text
            .split_inclusive('\n')
            .take(HEADER_SEARCH_LINES)
            .enumerate();
        let found = lines.find_map(|(index, line)| {
            offset += line.len();
            let delimiter = [b',', b';', b'\t']
                .into_iter()
                .rev()
                .max_by_key(|&delimiter| memchr::memchr_iter(delimiter, line.as_bytes()).count())?;
            let header: Vec<String> = line.split(char::from(delimiter)).map(name).collect();
            let is_header = markers
                .iter()
                .all(|marker| header.iter().any(|name| name == marker));
            is_header.then_some((index + 1, delimiter, header))
        });
        let Some((header_line, delimiter, header)) = found else {
            let problem = match text.trim() {
                "" => "it is empty".to_owned(),
                _ => format!("it has no header with the columns {}", markers.join(", ")),
            };
            return Err(anyhow!(
                "{}, line 1: this is not {what}: {problem}",
                path.display()
            ));
        };
        let mut body = Cursor::new(close_up_quotes(text, offset, delimiter));
        body.set_position(offset as u64);
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(body);
        let (path, row) = (path.to_owned(), ByteRecord::new());
        Ok(Self {
            path,
            reader,
            header,
            header_line,
            row,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn column(&self, name: &'static str) -> Result<Column> {
        let mut places = (0..).zip(&self.header).filter(|(_, known)| *known == name);
        let problem = match (places.next(), places.next()) {
            (Some((index, _)), None) => return Ok(Column(index, name)),
            (None, _) => "is missing",
            _ => "appears twice",
        };
        let (path, line) = (self.path.display(), self.header_line);
        Err(anyhow!(
            "{path}, line {line}: the column `{name}` {problem}"
        ))
    }

    /// Moves to the next row that is not blank. At the end it stays on an empty row.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        while self.reader.read_byte_record(&mut self.row)? {
            if !self.row.as_slice().trim_ascii_start().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn row(&self) -> &ByteRecord {
        &self.row
    }

    /// Whether the row stops before `column`.
    #[inline]
    pub fn lacks(&self, column: Column) -> bool {
        self.row.len() <= column.0
    }

    /// Whether the row is the file's last, and has no line end.
    pub fn is_unterminated(&self) -> bool {
        self.reader.get_ref().get_ref().as_bytes().last() != Some(&b'\n')
            && self.rest(self.reader.position().byte()).is_empty()
    }

    /// The text from `offset` bytes below the header.
    fn rest(&self, offset: u64) -> &[u8] {
        let text = self.reader.get_ref().get_ref();
        let header_end: usize = text
            .split_inclusive('\n')
            .take(self.header_line)
            .map(str::len)
            .sum();
        text.as_bytes()
            .get(header_end + offset as usize..)
            .unwrap_or_default()
    }

    /// The row's line in the file, from 1.
    pub fn line(&self) -> usize {
        let Some(position) = self.row.position() else {
            return self.header_line;
        };
        // A row's position is before any empty lines above it.
        let skipped = self
            .rest(position.byte())
            .iter()
            .take_while(|&&byte| byte == b'\n');
        self.header_line + position.line() as usize + skipped.count()
    }

    pub fn error(&self, problem: impl Display) -> Error {
        anyhow!("{}, line {}: {problem}", self.path.display(), self.line())
    }

    #[inline]
    pub fn cell(&self, column: Column) -> &[u8] {
        cell_of(&self.row, column)
    }

    pub fn text(&self, column: Column) -> Cow<'_, str> {
        cells::unguard(self.cell(column))
    }

    #[inline]
    pub fn number<T: TryFrom<i64>>(&self, column: Column) -> Result<T> {
        match parse_number(self.cell(column)).map(T::try_from) {
            Some(Ok(number)) => Ok(number),
            _ => Err(self.bad_cell(column, "a whole number in range")),
        }
    }

    pub fn seed(&self, column: Column) -> Result<u64> {
        cells::parse_seed(&self.text(column)).map_err(|problem| self.error(problem))
    }

    /// Reads one of an enum's names.
    pub fn choice<T: serde::de::DeserializeOwned>(&self, column: Column) -> Result<T> {
        use serde::de::value::{Error, StrDeserializer};
        T::deserialize(StrDeserializer::<Error>::new(&self.text(column)))
            .map_err(|error| self.error(format_args!("`{}` has an {error}", column.1)))
    }

    #[cold]
    pub fn bad_cell(&self, column: Column, expected: &str) -> Error {
        let found = text::excerpt(self.cell(column), 40);
        self.error(format_args!("`{}` is `{found}`, not {expected}", column.1))
    }
}

#[inline]
pub fn cell_of(row: &ByteRecord, column: Column) -> &[u8] {
    match row.get(column.0).unwrap_or_default() {
        cell @ ([] | [0x21..=0x7e] | [0x21..=0x7e, .., 0x21..=0x7e]) => cell,
        cell => str::from_utf8(cell).map_or(cell, |cell| cell.trim().as_bytes()),
    }
}

/// Drops the spaces between a delimiter and an opening quote, which would hide the quote.
fn close_up_quotes(text: String, body_start: usize, delimiter: u8) -> String {
    let (head, body) = text.split_at(body_start);
    let bytes = body.as_bytes();
    if !memchr::memchr_iter(b'"', bytes).any(|at| at > 0 && bytes[at - 1] == b' ') {
        return text;
    }
    let mut closed = String::from(head);
    let mut is_quoted = false;
    for character in body.chars() {
        if character == '"' {
            let before = closed.trim_end_matches(' ');
            if !is_quoted && before.ends_with([char::from(delimiter), '\n']) {
                closed.truncate(before.len());
            }
            is_quoted = !is_quoted;
        }
        closed.push(character);
    }
    closed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_tables_read_the_same_and_keep_their_line_numbers() {
        for (text, line) in [
            ("a,b\n1,\"x, y\"\n", 2),
            ("Title\n\n\"A\";\"B\"\n;\n\n1;x, y", 6),
            ("a\tb\n1.0\tx, y\n\n", 2),
            (" a , b \n\n 1 , \"x, y\" \n", 3),
        ] {
            let mut table = Table::new(Path::new("t"), text.into(), &["a", "b"], "it").unwrap();
            assert!(table.advance().unwrap());
            assert_eq!(table.number::<u32>(table.column("a").unwrap()).unwrap(), 1);
            assert_eq!(table.text(table.column("b").unwrap()), "x, y");
            assert_eq!(table.line(), line, "{text:?}");
            assert!(!table.advance().unwrap());
        }
    }
}
