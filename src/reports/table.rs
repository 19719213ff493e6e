//! A table that is built a column at a time, for a terminal or for a CSV file.

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, TableStyle};

use crate::text::printable;

/// A terminal shows this for a figure that is not known. A CSV file has an empty cell.
pub const UNKNOWN: &str = "-";

const STYLE: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::none())
    .header_separator(LineStyle::none().fill('-'));

/// Each column has a function that gives a row's cell.
pub struct Table<Row> {
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub heading: String,
    pub cells: Vec<Option<String>>,
    alignment: CellAlignment,
}

impl<Row: Copy> Table<Row> {
    pub fn new(rows: impl IntoIterator<Item = Row>) -> Self {
        let (rows, columns) = (Vec::from_iter(rows), Vec::new());
        Self { rows, columns }
    }

    /// Adds a column of figures that some rows may lack.
    pub fn optional<T: ToString>(&mut self, heading: &str, cell: impl Fn(Row) -> Option<T>) {
        let cells = self.rows.iter().map(|&row| Some(cell(row)?.to_string()));
        self.columns.push(Column {
            heading: heading.into(),
            cells: cells.collect(),
            alignment: CellAlignment::Right,
        });
    }

    pub fn numbers<T: ToString>(&mut self, heading: &str, cell: impl Fn(Row) -> T) {
        self.optional(heading, |row| Some(cell(row)));
    }

    pub fn words<T: ToString>(&mut self, heading: &str, cell: impl Fn(Row) -> T) {
        self.numbers(heading, cell);
        self.columns.last_mut().expect("one was added").alignment = CellAlignment::Left;
    }

    pub fn text(&self) -> String {
        self.text_within(usize::MAX)
    }

    /// As many tables as it takes to fit the columns in `width`. Each repeats the first column.
    pub fn text_within(&self, width: usize) -> String {
        let (first, others) = (&self.columns[0], &self.columns[1..]);
        let (mut blocks, mut block) = (Vec::new(), vec![first]);
        for column in others {
            let used: usize = block.iter().map(|column| column.width()).sum();
            if block.len() > 1 && used + column.width() > width {
                blocks.push(draw(&block));
                block.truncate(1);
            }
            block.push(column);
        }
        blocks.push(draw(&block));
        blocks.join("\n\n")
    }
}

impl Column {
    /// With its padding.
    fn width(&self) -> usize {
        let texts = self.cells.iter().flatten().chain([&self.heading]);
        texts.map(|text| text.chars().count()).max().unwrap_or(0) + 2
    }

    fn shown(&self, row: usize) -> String {
        printable(self.cells[row].as_deref().unwrap_or(UNKNOWN)).into()
    }
}

fn draw(columns: &[&Column]) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(STYLE);
    table.set_header(columns.iter().map(|column| printable(&column.heading)));
    for row in 0..columns[0].cells.len() {
        table.add_row(columns.iter().map(|column| column.shown(row)));
    }
    for (drawn, column) in table.column_iter_mut().zip(columns) {
        drawn.set_cell_alignment(column.alignment);
    }
    table.trim_fmt()
}
