//! The buildings that can be requested, in every orientation.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Cell;
use crate::games::Token;

/// No building is longer than this.
const SPAN: i64 = 5;

/// Each pentomino's name and rows. A name that ends in `m` is drawn flipped left to right.
const PENTOMINOES: [(&str, &str); 18] = [
    ("F", ".## ##. .#."),
    ("Fm", "##. .## .#."),
    ("I", "# # # # #"),
    ("L", "#. #. #. ##"),
    ("Lm", ".# .# .# ##"),
    ("N", ".# .# ## #."),
    ("Nm", "#. #. ## .#"),
    ("P", "## ## #."),
    ("Pm", "## ## .#"),
    ("T", "### .#. .#."),
    ("U", "#.# ###"),
    ("V", "#.. #.. ###"),
    ("W", "#.. ##. .##"),
    ("X", ".#. ### .#."),
    ("Y", ".# ## .# .#"),
    ("Ym", "#. ## #. #."),
    ("Z", "##. .#. .##"),
    ("Zm", ".## .#. ##."),
];

/// What a building is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Residence,
    Factory,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A building in one orientation, written like `Lm@3` or `3x4`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape(u8);

struct Entry {
    token: String,
    kind: Kind,
    cells: Vec<Cell>,
    mask: u32,
    rotations: Vec<Shape>,
}

/// The 63 orientations of the residences, then the 25 factories.
static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut table: Vec<Entry> = Vec::new();
    let mut add = |token, kind, cells: Vec<Cell>| {
        let mask = mask_of(&cells).expect("every building fits the span");
        let is_new = |entry: &Entry| (entry.kind, entry.mask) != (kind, mask);
        if table.iter().all(is_new) {
            let rotations = Vec::new();
            table.push(Entry {
                token,
                kind,
                cells,
                mask,
                rotations,
            });
        }
    };
    for (name, picture) in PENTOMINOES {
        let mut cells: Vec<Cell> = (0..)
            .zip(picture.split(' '))
            .flat_map(|(row, line)| line.match_indices('#').map(move |(col, _)| (row, col)))
            .map(|(row, col)| Cell::new(row, col as i64))
            .collect();
        for suffix in ["", "@1", "@2", "@3"] {
            add(format!("{name}{suffix}"), Kind::Residence, cells.clone());
            cells = turned(&cells);
        }
    }
    for (rows, cols) in (1..=SPAN).flat_map(|rows| (1..=SPAN).map(move |cols| (rows, cols))) {
        let cells = (0..rows * cols).map(|n| Cell::new(n / cols, n % cols));
        add(format!("{rows}x{cols}"), Kind::Factory, cells.collect());
    }
    let next: Vec<Shape> = table
        .iter()
        .map(|entry| find(&table, entry.kind, &turned(&entry.cells)).expect("a turn is a shape"))
        .collect();
    for (index, entry) in table.iter_mut().enumerate() {
        let mut shape = Shape(index as u8);
        while !entry.rotations.contains(&shape) {
            entry.rotations.push(shape);
            shape = next[shape.index()];
        }
    }
    table
});

/// One clockwise quarter turn, sorted and at the origin.
fn turned(cells: &[Cell]) -> Vec<Cell> {
    let bottom = cells.iter().map(|cell| cell.row).max().unwrap_or(0);
    let turn = |cell: &Cell| Cell::new(cell.col, bottom - cell.row);
    let mut cells: Vec<Cell> = cells.iter().map(turn).collect();
    cells.sort_unstable();
    cells
}

/// The cells, moved to the origin, as bits of a 5 x 5 box. `None` if they do not fit it.
#[inline]
fn mask_of(cells: &[Cell]) -> Option<u32> {
    let (top, left) = cells
        .iter()
        .fold((i64::MAX, i64::MAX), |(top, left), cell| {
            (top.min(cell.row), left.min(cell.col))
        });
    cells.iter().try_fold(0, |mask, cell| {
        let (row, col) = (cell.row.abs_diff(top), cell.col.abs_diff(left));
        (row.max(col) < SPAN as u64).then(|| mask | 1 << (row * SPAN as u64 + col))
    })
}

fn find(table: &[Entry], kind: Kind, cells: &[Cell]) -> Option<Shape> {
    let wanted = (kind, mask_of(cells)?, cells.len());
    let same = |entry: &Entry| (entry.kind, entry.mask, entry.cells.len()) == wanted;
    table.iter().position(same).map(|index| Shape(index as u8))
}

impl Shape {
    /// How many shapes there are, counting each orientation.
    pub const COUNT: usize = 88;

    #[inline]
    fn entry(self) -> &'static Entry {
        &TABLE[self.index()]
    }

    /// Every shape in every orientation.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The shape with these cells, wherever they lie.
    pub fn from_cells(kind: Kind, cells: &[Cell]) -> Option<Self> {
        find(&TABLE, kind, cells)
    }

    /// The factory with these sides, each from 1 to 5.
    pub fn factory(rows: usize, cols: usize) -> Option<Self> {
        let sides = 1..=SPAN as usize;
        (sides.contains(&rows) && sides.contains(&cols))
            .then(|| Self((Self::COUNT - 25 + (rows - 1) * 5 + cols - 1) as u8))
    }

    /// The 18 residences, unturned, in alphabetical order.
    pub(super) fn residences() -> &'static [Self] {
        static UNTURNED: LazyLock<Vec<Shape>> = LazyLock::new(|| {
            Shape::all()
                .filter(|shape| shape.kind() == Kind::Residence && shape.token() == shape.name())
                .collect()
        });
        &UNTURNED
    }

    /// A number below [`COUNT`](Self::COUNT), for tables.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The name without the orientation: `Lm` or `3x4`.
    pub fn name(self) -> &'static str {
        let token = self.token();
        token.split_once('@').map_or(token, |(name, _)| name)
    }

    /// The cells, sorted and moved to the origin.
    #[inline]
    pub fn cells(self) -> &'static [Cell] {
        &self.entry().cells
    }

    /// The cells, with the top left of their bounding box at `corner`.
    pub fn cells_at(self, corner: Cell) -> impl Iterator<Item = Cell> + Clone {
        self.cells().iter().map(move |cell| cell.shifted(corner))
    }

    /// The distinct orientations: this one, then clockwise.
    #[inline]
    pub fn rotations(self) -> &'static [Self] {
        &self.entry().rotations
    }

    /// Whether `cells` are this building in some rotation, anywhere.
    #[inline]
    pub fn matches(self, cells: &[Cell]) -> bool {
        cells.len() == self.cells().len()
            && mask_of(cells).is_some_and(|mask| {
                let mut rotations = self.rotations().iter();
                rotations.any(|rotation| rotation.entry().mask == mask)
            })
    }
}

impl Token for Shape {
    fn groups() -> Vec<(&'static str, Vec<Self>)> {
        let factories = Self::all().filter(|shape| shape.kind() == Kind::Factory);
        vec![
            ("residences", Self::residences().to_vec()),
            ("factories", factories.collect()),
        ]
    }

    #[inline]
    fn token(self) -> &'static str {
        &self.entry().token
    }

    fn family(self) -> &'static str {
        self.name()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (name, turns) = text.split_once('@').unwrap_or((text, "0"));
        let name = name.replace('×', "x");
        let Some(shape) = Self::all().find(|shape| shape.token().eq_ignore_ascii_case(&name))
        else {
            return Err(if name.starts_with(|c: char| c.is_ascii_digit()) {
                format!("`{text}` is not a factory: write ROWSxCOLUMNS, with sides from 1 to 5")
            } else {
                let names = PENTOMINOES.map(|(name, _)| name).join(" ");
                format!("`{text}` is not a shape: use a factory such as 3x4, or one of {names}")
            });
        };
        match turns.parse::<usize>() {
            Ok(turns @ 0..=3) => Ok(shape.rotations()[turns % shape.rotations().len()]),
            _ => Err(format!("`{text}` has a bad turn: write @1, @2 or @3")),
        }
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.token())
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.token())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(text: &str) -> Result<&'static str, String> {
        Shape::parse(text).map(Shape::token)
    }

    #[test]
    fn there_are_18_residences_and_25_factories() {
        assert_eq!(TABLE.len(), Shape::COUNT);
        let sizes: Vec<_> = Shape::groups().iter().map(|group| group.1.len()).collect();
        assert_eq!(sizes, [18, 25]);
        assert_eq!(Shape::factory(3, 4).unwrap().token(), "3x4");
    }

    #[test]
    fn a_token_is_written_with_the_fewest_turns() {
        assert_eq!(token("I@3"), Ok("I@1"));
        assert_eq!(token("x@2"), Ok("X"));
        assert_eq!(token("LM@3"), Ok("Lm@3"));
        assert_eq!(token("3×4"), Ok("3x4"));
        assert_eq!(token("3X4@1"), Ok("4x3"));
    }

    #[test]
    fn a_bad_token_says_why() {
        assert!(token("6x2").unwrap_err().contains("from 1 to 5"));
        assert!(token("Tm").unwrap_err().contains("not a shape"));
        assert!(token("L@4").unwrap_err().contains("bad turn"));
    }

    #[test]
    fn rotations_go_clockwise() {
        let cells = Shape::parse("L").unwrap().rotations()[1].cells();
        let expected = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0)];
        assert_eq!(cells, expected.map(|(row, col)| Cell::new(row, col)));
    }
}
