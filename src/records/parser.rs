//! A CSV parser that is used again for the thread's next table.
//!
//! Making a parser takes a twentieth of the time that it takes to replay a log.

use std::cell::Cell;
use std::io::{Cursor, SeekFrom};

type Reader = csv::Reader<Cursor<String>>;

thread_local! {
    static SPARE: Cell<Option<(u8, Box<Reader>)>> = const { Cell::new(None) };
}

pub struct Parser {
    delimiter: u8,
    /// `None` only while it is dropped.
    reader: Option<Box<Reader>>,
}

impl Parser {
    /// Reads rows of any length from `offset` in the text. Its positions count from there.
    pub fn new(text: String, offset: usize, delimiter: u8) -> Self {
        let spare = SPARE.take().filter(|(known, _)| *known == delimiter);
        let mut reader = spare.map(|(_, reader)| reader).unwrap_or_else(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true);
            Box::new(builder.from_reader(Cursor::default()))
        });
        *reader.get_mut() = Cursor::new(text);
        let start = SeekFrom::Start(offset as u64);
        (reader.seek_raw(start, csv::Position::new())).expect("text in memory can be read");
        let reader = Some(reader);
        Self { delimiter, reader }
    }

    #[inline]
    pub fn read(&mut self, row: &mut csv::StringRecord) -> csv::Result<bool> {
        self.reader
            .as_mut()
            .map_or(Ok(false), |reader| reader.read_record(row))
    }

    pub fn text(&self) -> &str {
        self.reader
            .as_ref()
            .map_or("", |reader| reader.get_ref().get_ref())
    }

    /// How many bytes the rows so far took.
    #[inline]
    pub fn bytes_read(&self) -> usize {
        self.reader
            .as_ref()
            .map_or(0, |reader| reader.position().byte() as usize)
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        if let Some(mut reader) = self.reader.take() {
            *reader.get_mut() = Cursor::default();
            SPARE.set(Some((self.delimiter, reader)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parser_keeps_nothing_of_its_last_table() {
        let mut row = csv::StringRecord::new();
        for (text, delimiter) in [("a,b\n\"open", b','), ("a,b\n1", b','), ("a;b", b';')] {
            let mut parser = Parser::new(format!("title\n{text}"), 6, delimiter);
            assert!(parser.read(&mut row).unwrap());
            assert_eq!(row, vec!["a", "b"]);
            assert_eq!(parser.bytes_read(), text.len().min(4));
            assert_eq!(parser.read(&mut row).unwrap(), text.len() > 4);
        }
    }
}
