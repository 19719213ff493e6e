//! Reads a CSV table as spreadsheets and people save it: any of three delimiters,
//! blank rows, titles above the header, and stray spaces and quotes.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::cells;
use super::rows::{Row, Rows};
use crate::games::log::parse_number;
use crate::text;

/// The header must be among this many first lines.
const HEADER_SEARCH_LINES: usize = 20;

/// A column's place and name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column(usize, &'static str);

impl Column {
    pub fn name(self) -> &'static str {
        self.1
    }
}

pub struct Table {
    path: PathBuf,
    rows: Rows,
    header: Vec<String>,
    header_line: usize,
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
        Ok(Self {
            path: path.to_owned(),
            rows: Rows::new(text, offset, delimiter),
            header,
            header_line,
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
        Ok(self.rows.advance()?)
    }

    pub fn row(&self) -> &Row {
        &self.rows.row
    }

    /// Whether the row stops before `column`.
    #[inline]
    pub fn lacks(&self, column: Column) -> bool {
        self.row().len() <= column.0
    }

    /// Whether the row is the file's last, and has no line end.
    pub fn is_unterminated(&self) -> bool {
        self.rows.is_unterminated()
    }

    /// The first of `columns` in which the row differs from `other`. None is left of `leftmost`.
    #[inline]
    pub fn difference(&self, other: &Row, columns: &[Column], leftmost: Column) -> Option<Column> {
        // One look will do if the columns are the last.
        if self.row().ends_like(other, leftmost.0) {
            return None;
        }
        let mut columns = columns.iter().copied();
        columns.find(|&column| self.cell(column) != other.cell(column.0))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        anyhow!(
            "{}, line {}: {problem}",
            self.path.display(),
            self.rows.line()
        )
    }

    #[inline]
    pub fn cell(&self, column: Column) -> &[u8] {
        self.row().cell(column.0)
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
            assert_eq!(table.rows.line(), line, "{text:?}");
            assert!(!table.advance().unwrap());
        }
    }
}
