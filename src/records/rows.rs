//! Splits a table's text into rows of cells.
//!
//! Most logs hold no quote at all. Those are cut at their delimiters, several times faster than
//! the `csv` crate can, which leaves `replay` time for the rules. That crate reads all the others.

use std::io::Cursor;

use csv::ByteRecord;

#[derive(Clone, Default)]
pub struct Row {
    /// The cells, each followed by a delimiter.
    bytes: Vec<u8>,
    /// Where each cell starts, and where one more would. Entries past that are scratch.
    starts: Vec<u32>,
    cells: usize,
}

impl Row {
    #[inline]
    pub fn len(&self) -> usize {
        self.cells
    }

    /// A cell without the spaces round it. One past the row's end is empty.
    #[inline]
    pub fn cell(&self, index: usize) -> &[u8] {
        if index >= self.cells {
            return &[];
        }
        match &self.bytes[self.starts[index] as usize..self.starts[index + 1] as usize - 1] {
            cell @ ([] | [0x21..=0x7e] | [0x21..=0x7e, .., 0x21..=0x7e]) => cell,
            cell => trim(cell),
        }
    }

    /// Whether two rows are the very same from the cell `index` on.
    #[inline]
    pub fn ends_like(&self, other: &Self, index: usize) -> bool {
        let start = |row: &Self| row.starts[index] as usize;
        self.cells == other.cells
            && index < self.cells
            && self.bytes[start(self)..] == other.bytes[start(other)..]
    }

    #[inline]
    fn is_blank(&self) -> bool {
        (0..self.cells).all(|index| self.cell(index).is_empty())
    }

    #[inline]
    fn cut(&mut self, line: &[u8], delimiter: u8) {
        line.clone_into(&mut self.bytes);
        self.bytes.push(delimiter);
        if self.starts.len() < line.len() + 2 {
            self.starts.resize(line.len() + 2, 0);
        }
        // Writing on every byte costs less than a branch that cannot be foreseen.
        let (starts, mut cells) = (&mut self.starts[1..], 0);
        for (next, &byte) in (1..).zip(&self.bytes) {
            starts[cells] = next;
            cells += usize::from(byte == delimiter);
        }
        self.cells = cells;
    }

    fn copy(&mut self, record: &ByteRecord) {
        self.bytes.clear();
        self.starts.clear();
        self.starts.push(0);
        for cell in record {
            self.bytes.extend_from_slice(cell);
            // No UTF-8 text holds this byte.
            self.bytes.push(0xff);
            self.starts.push(self.bytes.len() as u32);
        }
        self.cells = record.len();
    }
}

#[cold]
fn trim(cell: &[u8]) -> &[u8] {
    str::from_utf8(cell).map_or(cell, |cell| cell.trim().as_bytes())
}

enum Source {
    Plain(String),
    Quoted(Box<csv::Reader<Cursor<String>>>, ByteRecord),
}

/// A text of under 4 GiB with `\n` for its line ends, standing on one of its rows.
pub struct Rows {
    source: Source,
    delimiter: u8,
    /// The offsets of the first row, this row and the next.
    first: usize,
    current: usize,
    next: usize,
    pub row: Row,
}

impl Rows {
    /// The rows from the offset `first` on.
    pub fn new(text: String, first: usize, delimiter: u8) -> Self {
        let source = if memchr::memchr(b'"', &text.as_bytes()[first..]).is_none() {
            Source::Plain(text)
        } else {
            let mut body = Cursor::new(close_up_quotes(text, first, delimiter));
            body.set_position(first as u64);
            let reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(body);
            Source::Quoted(Box::new(reader), ByteRecord::new())
        };
        Self {
            source,
            delimiter,
            first,
            current: first.saturating_sub(1),
            next: first,
            row: Row::default(),
        }
    }

    /// Moves to the next row that is not blank. At the end it stays on an empty row.
    #[inline]
    pub fn advance(&mut self) -> csv::Result<bool> {
        loop {
            self.current = self.next;
            match &mut self.source {
                Source::Plain(text) if self.next < text.len() => {
                    let rest = &text.as_bytes()[self.next..];
                    let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                    self.row.cut(&rest[..length], self.delimiter);
                    self.next += rest.len().min(length + 1);
                }
                Source::Plain(_) => self.row.cells = 0,
                Source::Quoted(reader, record) => {
                    reader.read_byte_record(record)?;
                    self.row.copy(record);
                    self.next = self.first + reader.position().byte() as usize;
                }
            }
            if self.row.cells == 0 || !self.row.is_blank() {
                return Ok(self.row.cells > 0);
            }
        }
    }

    /// Whether the row is the text's last, and has no line end.
    pub fn is_unterminated(&self) -> bool {
        self.text().last() != Some(&b'\n') && self.next == self.text().len()
    }

    /// The row's line in the text, from 1.
    pub fn line(&self) -> usize {
        let (above, rest) = self.text().split_at(self.current);
        // The `csv` crate takes the empty lines above a row along with it.
        let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
        let skipped = if self.current < self.first {
            0
        } else {
            skipped
        };
        1 + memchr::memchr_iter(b'\n', above).count() + skipped
    }

    fn text(&self) -> &[u8] {
        match &self.source {
            Source::Plain(text) => text.as_bytes(),
            Source::Quoted(reader, _) => reader.get_ref().get_ref().as_bytes(),
        }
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
    use proptest::prelude::*;

    use super::*;

    fn read(text: String) -> Vec<(usize, Vec<Vec<u8>>)> {
        let (mut rows, mut all) = (Rows::new(text, 0, b','), Vec::new());
        while rows.advance().unwrap() {
            let cells = (0..rows.row.len()).map(|index| rows.row.cell(index).to_vec());
            all.push((rows.line(), cells.collect()));
        }
        all
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn plain_text_reads_as_the_csv_crate_reads_it(text in "[ab é,,\n\n]{0,40}") {
            // A quote on the first line sends all of it through that crate.
            prop_assert_eq!(read(format!("x\n{text}")), read(format!("\"x\"\n{text}")));
        }
    }
}
