//! Reads a CSV table with any of three separators, empty rows, and titles above the header.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, bail};
use csv::StringRecord;

use super::cells;
use super::parser::Parser;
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

/// A table and its current row, which at first is the header.
pub struct Table {
    path: PathBuf,
    rows: Parser,
    row: StringRecord,
    /// Where the header and the row start in the text.
    start: usize,
    offset: usize,
    header: Vec<String>,
    delimiter: char,
    may_have_stray_quote: bool,
}

impl Table {
    /// Finds the header: the first line that names all of `markers`. `what` says what the file should be.
    pub fn new(path: &Path, text: String, markers: &[&str], what: &str) -> Result<Self> {
        let is_header = |names: &[String]| {
            markers
                .iter()
                .all(|marker| names.iter().any(|name| name == marker))
        };
        Self::with_header(path, text, is_header).map_err(|text| {
            let problem = match text.trim() {
                "" => "it is empty".to_owned(),
                _ => format!("it has no header with the columns {}", markers.join(", ")),
            };
            anyhow!("{}, line 1: this is not {what}: {problem}", path.display())
        })
    }

    /// Finds the first line whose cells, in lower case, pass `is_header`. Failing that, gives the text back.
    pub fn with_header(
        path: &Path,
        text: String,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self, String> {
        let name = |cell: &str| cell.trim().trim_matches('"').trim().to_lowercase();
        let mut offset = 0;
        let mut lines = text.split_inclusive('\n').take(HEADER_SEARCH_LINES);
        let found = lines.find_map(|line| {
            let unquoted: String = line.split('"').step_by(2).collect();
            let delimiter = ['\t', ';', ',']
                .into_iter()
                .max_by_key(|&mark| unquoted.matches(mark).count())?;
            let mut is_quoted = false;
            let cells = line.split(|letter| {
                is_quoted ^= letter == '"';
                letter == delimiter && !is_quoted
            });
            if is_header(&Vec::from_iter(cells.map(name))) {
                return Some(delimiter);
            }
            offset += line.len();
            None
        });
        let Some(delimiter) = found else {
            return Err(text);
        };
        let may_have_stray_quote = text.contains(" \"") || text.matches('"').count() % 2 == 1;
        let mut rows = Parser::new(text, offset, delimiter as u8);
        let mut row = StringRecord::new();
        rows.read(&mut row).expect("text in memory can be read");
        let header = row.iter().map(name).collect();
        Ok(Self {
            path: path.to_owned(),
            rows,
            row,
            offset,
            start: offset,
            header,
            delimiter,
            may_have_stray_quote,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns' names, in lower case.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn column(&self, name: &'static str) -> Result<Column> {
        let mut places = (0..).zip(&self.header).filter(|(_, known)| *known == name);
        let problem = match (places.next(), places.next()) {
            (Some((index, _)), None) => return Ok(Column(index, name)),
            (None, _) => "is missing",
            _ => "appears twice",
        };
        let line = text::line_at(self.source(), self.start);
        bail!(
            "{}, line {line}: the column `{name}` {problem}",
            self.path.display()
        )
    }

    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> Result<[Column; N]> {
        let found: Vec<Column> = names
            .iter()
            .map(|name| self.column(name))
            .collect::<Result<_>>()?;
        Ok(std::array::from_fn(|index| found[index]))
    }

    /// Moves to the next row that is not blank. At the end it stays on an empty row.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.offset = self.next_offset();
            let has_row = self.rows.read(&mut self.row)?;
            if self.may_have_stray_quote {
                self.check_quotes()?;
            }
            if !has_row || !self.row.as_slice().trim_start().is_empty() {
                return Ok(has_row);
            }
        }
    }

    /// The `csv` crate accepts these two mistakes, and gives the wrong cells.
    #[cold]
    fn check_quotes(&self) -> Result<()> {
        let raw = &self.source()[self.offset..self.next_offset()];
        let is_spaced = |cell: &str| cell.starts_with(' ') && cell.trim_start().starts_with('"');
        if self.row.iter().any(is_spaced) {
            return Err(self.error("a space comes before an opening quote: remove the space"));
        } else if raw.matches('"').count() % 2 == 1 && raw.trim().contains('\n') {
            return Err(self.error("a quote is not closed, and so takes in the rows below"));
        }
        Ok(())
    }

    pub fn row(&self) -> &StringRecord {
        &self.row
    }

    pub fn delimiter(&self) -> char {
        self.delimiter
    }

    /// Where each of the row's cells is in the text, with its quotes.
    pub fn spans(&self) -> Result<Vec<Range<usize>>> {
        let source = self.source();
        let mut start = source.len() - source[self.offset..].trim_start_matches(['\r', '\n']).len();
        let spans = self.row.iter().map(|cell| {
            let rest = source.get(start..).unwrap_or_default();
            let quoted = rest
                .starts_with('"')
                .then(|| format!("\"{}\"", cell.replace('"', "\"\"")));
            let typed = quoted.as_deref().unwrap_or(cell);
            let span = start..start + typed.len();
            start = span.end + 1;
            (rest.starts_with(typed).then_some(span))
                .ok_or_else(|| self.error("a cell goes on after its closing quote: move the quote"))
        });
        spans.collect()
    }

    /// Whether the row stops before `column`.
    pub fn lacks(&self, column: Column) -> bool {
        self.row.len() <= column.0
    }

    /// Whether the row is the file's last, and has no line end.
    pub fn is_unterminated(&self) -> bool {
        !self.source().ends_with('\n') && self.next_offset() == self.source().len()
    }

    /// The first of `columns` in which the row differs from `other`.
    #[inline]
    pub fn difference(&self, other: &StringRecord, columns: &[Column]) -> Option<Column> {
        // The columns are usually the last, and then one comparison does for all.
        let leftmost = columns.iter().map(|column| column.0).min()?;
        if tail(&self.row, leftmost).is_some_and(|ours| Some(ours) == tail(other, leftmost)) {
            return None;
        }
        let differs =
            |column: &Column| self.cell(*column) != other.get(column.0).unwrap_or_default().trim();
        columns.iter().copied().find(differs)
    }

    fn source(&self) -> &str {
        self.rows.text()
    }

    fn next_offset(&self) -> usize {
        self.start + self.rows.bytes_read()
    }

    /// The row's line in the file, from 1.
    pub fn line(&self) -> usize {
        // The `csv` crate takes the empty lines above a row along with it.
        let rest = self.source()[self.offset..].trim_start_matches('\n');
        text::line_at(self.source(), self.source().len() - rest.len())
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, problem: impl Display) -> Error {
        anyhow!("{}, line {}: {problem}", self.path.display(), self.line())
    }

    /// A cell without the spaces round it. One past the row's end is empty.
    #[inline]
    pub fn cell(&self, column: Column) -> &str {
        let cell = self.row.get(column.0).unwrap_or_default();
        match cell.as_bytes() {
            // Nearly every cell is like this, and `trim` would decode both its ends.
            [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
            _ => cell.trim(),
        }
    }

    pub fn text(&self, column: Column) -> Cow<'_, str> {
        cells::unguard(self.cell(column))
    }

    #[inline]
    pub fn number<T: FromStr>(&self, column: Column) -> Result<T> {
        (self.cell(column).parse()).map_err(|_| self.bad_cell(column, "a whole number in range"))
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
        let found = text::excerpt(self.cell(column).as_bytes(), 40);
        self.error(format_args!("`{}` is `{found}`, not {expected}", column.1))
    }
}

/// A row's length, and its cells from `index` on, run together.
fn tail(row: &StringRecord, index: usize) -> Option<(usize, &str)> {
    Some((row.len(), row.as_slice().get(row.range(index)?.start..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_tables_read_the_same_and_keep_their_line_numbers() {
        for (text, line) in [
            ("a,b\n1,\"x, y\"\n", 2),
            ("Title\n\n\"A\";\"B\"\n;\n\n1;x, y", 6),
            ("a\tb\n1\tx, y\n\n", 2),
            (" a , b \n\n 1 ,\"x, y\" \n", 3),
        ] {
            let mut table = Table::new(Path::new("t"), text.into(), &["a", "b"], "it").unwrap();
            assert!(table.advance().unwrap());
            assert_eq!(table.number::<u32>(table.column("a").unwrap()).unwrap(), 1);
            assert_eq!(table.text(table.column("b").unwrap()), "x, y");
            assert_eq!(table.line(), line, "{text:?}");
            assert!(!table.advance().unwrap());
        }
    }

    #[test]
    fn a_space_before_a_quote_is_refused() {
        let mut table = Table::new(Path::new("t"), "a,b\n1, \"x\"".into(), &["a"], "it").unwrap();
        let error = table.advance().unwrap_err().to_string();
        assert!(error.contains("line 2: a space comes before"), "{error}");
    }
}
