//! A course system's export, in which cells can be changed while every other byte stays as it was.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex_lite::Regex;

use crate::records::Table;
use crate::records::cells::unguard;
use crate::text;

pub struct Export {
    path: PathBuf,
    encoding: &'static Encoding,
    delimiter: char,
    /// In lower case.
    pub header: Vec<String>,
    pub lines: Vec<Line>,
    /// The text after the last cell.
    end: String,
}

/// A row below the header.
pub struct Line {
    pub cells: Vec<String>,
    /// The text since the last cell of the row above, or since the start of the file.
    before: String,
    /// The cells as the file spells them.
    typed: Vec<String>,
}

impl Line {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Export {
    /// The header is the first line that has this column.
    pub fn read(path: &Path, column: &str) -> Result<Self> {
        let bytes = text::read_bytes(path, text::MAX_INPUT_BYTES)?;
        text::from_bytes(&bytes, path)?;
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let source = encoding.decode_without_bom_handling(&bytes[mark..]).0;
        // Each line end keeps its length, so a place in the table is the same place in the source.
        let plain = source.replace("\r\n", "\0").replace('\r', "\n");
        let has_column = |header: &[String]| {
            header.len() > 1 && header.iter().any(|heading| is_named(heading, column))
        };
        let shown = path.display();
        let mut table = Table::with_header(path, plain.replace('\0', "\r\n"), has_column)
            .or_else(|plain| Table::with_header(path, plain, |header| header.len() > 1))
            .map_err(|_| anyhow!("{shown} is not a table: export the gradebook as CSV"))?;
        let (mut lines, mut copied) = (Vec::new(), 0);
        while table.advance()? {
            let spans = table.spans()?;
            let before = source[copied..spans[0].start].into();
            copied = spans[spans.len() - 1].end;
            lines.push(Line {
                cells: Vec::from_iter(table.row().iter().map(|cell| unguard(cell.trim()).into())),
                before,
                typed: spans.into_iter().map(|span| source[span].into()).collect(),
            });
        }
        if let Some(first) = lines.first_mut().filter(|_| mark > 0) {
            first.before.insert_str(0, text::BOM);
        }
        Ok(Self {
            path: path.into(),
            encoding,
            delimiter: table.delimiter(),
            header: table.header().to_vec(),
            lines,
            end: source[copied..].into(),
        })
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let (header, shown) = (&self.header, self.path.display());
        let headings = Vec::from_iter(header.iter().map(String::as_str));
        match Vec::from_iter((0..header.len()).filter(|&at| is_named(&header[at], name)))[..] {
            [only] => Ok(only),
            [] => bail!("{shown}: {}", text::unknown("column", name, &headings)),
            [one, other, ..] => bail!(
                "{shown}: `{name}` could be column {} (`{}`) or {} (`{}`): give its whole name, or rename one",
                one + 1,
                header[one],
                other + 1,
                header[other]
            ),
        }
    }

    /// A comma if the export's own decimals all have one.
    pub fn decimal_mark(&self) -> &'static str {
        let decimal = Regex::new(r"^\d+([.,])\d\d?$").expect("the pattern is sound");
        let cells = self.lines.iter().flat_map(|line| &line.cells);
        let mut decimals = cells.filter(|cell| decimal.is_match(cell)).peekable();
        match decimals.peek().is_some() && decimals.all(|cell| cell.contains(',')) {
            true => ",",
            false => ".",
        }
    }

    pub fn set(&mut self, line: usize, column: usize, value: &str) {
        let typed = &mut self.lines[line].typed;
        // A row may stop short of the column.
        typed.resize(typed.len().max(column + 1), String::new());
        let needs_quotes = value.contains([self.delimiter, '"', '\n']);
        typed[column] = match needs_quotes || typed[column].starts_with('"') {
            true => format!("\"{}\"", value.replace('"', "\"\"")),
            false => value.into(),
        };
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut text = String::new();
        for line in &self.lines {
            text += &line.before;
            text += &line.typed.join(&self.delimiter.to_string());
        }
        text += &self.end;
        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }
}

/// Canvas adds an assignment's number to its name, in brackets.
fn is_named(heading: &str, name: &str) -> bool {
    let Some(rest) = heading.strip_prefix(&name.trim().to_lowercase()) else {
        return false;
    };
    let number = rest
        .strip_prefix(" (")
        .and_then(|rest| rest.strip_suffix(')'));
    rest.is_empty() || number.is_some_and(|number| number.parse::<u64>().is_ok())
}
