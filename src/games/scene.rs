//! How a game is pictured. The viewer and the SVG writer know no game: a game's
//! [`Drawing`] tells them which [`Sprite`]s to draw, and where.

use std::fmt::Write;
use std::ops::Range;

use serde::ser::{Serialize, Serializer};

use super::{Game, Refusal};

/// The side of a cell, in the units of all SVG markup.
pub const CELL: i32 = 100;

/// How a game is drawn.
pub trait Drawing: Game {
    /// What the frames so far have shown, so that the next holds only what is new.
    type Shown: Clone + Send;

    /// The board as text with ANSI colours.
    fn draw(&self) -> String;
    /// The same for the part of the board where an illegal move was tried.
    fn draw_illegal(&self, _chosen: &Self::Move, _refusal: &Refusal) -> String {
        self.draw()
    }

    fn art(&self) -> Art;
    /// The sprite that shows a dealt item.
    fn sprite_of(item: Self::Item) -> u16;
    /// Draws the board as it stands.
    fn draw_opening(&self, frame: &mut Frame) -> Self::Shown;
    /// Draws what the last turn changed. It offered `item`, and `made` is `None` for a refused move.
    fn draw_move(
        &self,
        shown: &mut Self::Shown,
        item: Self::Item,
        made: Option<&Self::Move>,
        frame: &mut Frame,
    );
    fn draw_attempt(&self, item: Self::Item, chosen: &Self::Move, refusal: &Refusal) -> Attempt;
}

/// What the pictures of a game are made of.
#[derive(serde::Serialize)]
pub struct Art {
    pub title: String,
    pub look: Look,
    /// Everything that can stand on the board. A [`Piece`] names one by its index.
    pub sprites: Vec<Sprite>,
    /// SVG markup for the empty board.
    pub backdrop: String,
    /// The aim, the scoring and the end of the game, in a few lines.
    #[serde(skip)]
    pub lessons: Vec<Lesson>,
}

/// What stays the same in every picture of a game.
#[derive(Default, serde::Serialize)]
pub struct Look {
    pub rows: i32,
    pub cols: i32,
    /// The room that the backdrop takes round the cells.
    pub margin: i32,
    /// How the game writes a position, with `{row}` and `{col}` to fill in.
    pub coordinates: &'static str,
    /// What the dealt items are called.
    pub offer: &'static str,
    /// What [`Frame::gauge`] counts.
    pub gauge: &'static str,
    /// What each number of [`Piece::earned`] was earned for.
    pub earnings: &'static [&'static str],
    /// What the cells are called as a whole.
    pub ground: &'static str,
    /// What cells are used for. [`Sprite::tally`] is an index into this.
    pub tally: &'static [&'static str],
    /// One-cell sprites to explain, with their captions.
    pub legend: &'static [(u16, &'static str)],
    /// For each reason for a game's end, words that explain it.
    pub endings: &'static [(&'static str, &'static str)],
    /// Turns a second in a replay at normal speed.
    pub pace: u32,
    /// CSS for the backdrop and sprites. It avoids variables, which many SVG tools ignore.
    #[serde(skip)]
    pub style: &'static str,
    /// JavaScript that calls `playByHand` with the game's controls.
    #[serde(skip)]
    pub controls: &'static str,
}

/// A drawing that covers some cells.
#[derive(serde::Serialize)]
pub struct Sprite {
    pub name: String,
    /// SVG markup, with the top left of the cells' bounding box at the origin.
    pub svg: String,
    /// As `[row, column]`.
    pub cells: Vec<[i64; 2]>,
    pub tally: Option<u8>,
    /// The sprite after a clockwise quarter turn, if a player may turn it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turned: Option<u16>,
}

impl Sprite {
    /// A sprite that covers one cell.
    pub fn single(name: &str, tally: Option<u8>, svg: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            svg: svg.into(),
            cells: vec![[0, 0]],
            tally,
            turned: None,
        }
    }
}

/// A sprite at a place. It replaces whatever covered its first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub sprite: u16,
    pub row: i64,
    pub col: i64,
    /// Points, by [`Look::earnings`].
    pub earned: [u8; 3],
}

impl Piece {
    pub fn new(sprite: u16, row: i64, col: i64) -> Self {
        Self {
            sprite,
            row,
            col,
            earned: [0; 3],
        }
    }
}

/// `[sprite, row, column, earned...]`, because pieces are most of a replay's bytes.
impl Serialize for Piece {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let used = self.earned.iter().rposition(|&points| points > 0);
        let earned = self.earned[..used.map_or(0, |last| last + 1)].iter();
        let place = [self.sprite.into(), self.row, self.col].into_iter();
        serializer.collect_seq(place.chain(earned.map(|&points| points.into())))
    }
}

/// One rule, in words and a picture.
#[derive(serde::Serialize)]
pub struct Lesson {
    text: String,
    picture: Vec<Piece>,
}

impl Lesson {
    /// `rows` has a character for each cell, and `sprite` says what it stands for, if anything.
    pub fn new(text: String, rows: &[&str], sprite: fn(char) -> Option<u16>) -> Self {
        let pieces = (0..).zip(rows).flat_map(|(row, symbols)| {
            let cells = (0..).zip(symbols.chars());
            cells.filter_map(move |(col, symbol)| Some(Piece::new(sprite(symbol)?, row, col)))
        });
        Self {
            text,
            picture: pieces.collect(),
        }
    }
}

/// What one turn does to the picture.
#[derive(Debug, Default, serde::Serialize)]
pub struct Frame {
    /// The move in a word, such as `Placed`.
    pub verb: &'static str,
    /// The pieces that the move added, its main piece first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub laid: Vec<Piece>,
    /// What the move took away.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Piece>,
    /// Pieces whose look then changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Piece>,
    /// Drawn over the board, on this turn only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlay: Vec<Piece>,
    /// Empty cells that the move put out of reach for good, as `[row, column]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut_off: Vec<[i64; 2]>,
    /// The gauge's value and its maximum, if the value has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gauge: Option<[u32; 2]>,
    /// For a game that is a program: its `view`, the `move`, and its `art` if that has grown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<serde_json::Value>,
}

/// A refused move as it is drawn.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Attempt {
    pub rule: String,
    pub message: String,
    pub illegal: bool,
    pub tried: Vec<Piece>,
    /// The cells at fault, as `[row, column]`.
    pub at_fault: Vec<[i64; 2]>,
}

impl Attempt {
    /// A refused move's pieces, where they were tried on a square board.
    pub fn new(refusal: &Refusal, tried: Vec<Piece>, side: usize) -> Self {
        let attempt = Self {
            rule: refusal.rule.into(),
            message: refusal.message.clone(),
            illegal: refusal.illegal,
            tried,
            at_fault: refusal.cells.clone(),
        };
        attempt.near_board([side as i64; 2])
    }

    /// Cells off the board are drawn just outside it, and no cell twice.
    pub fn near_board(mut self, [rows, cols]: [i64; 2]) -> Self {
        let near = |[row, col]: [i64; 2]| [row.clamp(-1, rows), col.clamp(-1, cols)];
        for piece in &mut self.tried {
            [piece.row, piece.col] = near([piece.row, piece.col]);
        }
        self.tried.sort_by_key(|piece| (piece.row, piece.col));
        self.tried.dedup_by_key(|piece| (piece.row, piece.col));
        self.at_fault = self.at_fault.into_iter().map(near).collect();
        self.at_fault.sort_unstable();
        self.at_fault.dedup();
        self
    }
}

/// Part of a board as text, with its rows and columns numbered. Each cell is three characters wide.
pub fn grid_text(rows: Range<i64>, cols: Range<i64>, cell: impl Fn(i64, i64) -> String) -> String {
    let mut text = String::from("     ");
    text.extend(cols.clone().map(|col| format!("{col:>3}")));
    for row in rows {
        text += &format!("\n{row:>4}  ");
        text.extend(cols.clone().map(|col| cell(row, col)));
    }
    text + "\n"
}

/// Markup for a board's cells and grid lines, with every `step`th row and column
/// numbered at `offset` outside it.
pub fn grid_markup([rows, cols]: [i32; 2], step: usize, offset: i32) -> String {
    let [height, width] = [rows * CELL, cols * CELL];
    let mut svg =
        format!("<path class='ground' d='M0 0H{width}V{height}H0z'/><path class='grid' d='M0 0");
    svg += &format!("m{CELL} 0v{height}m0-{height}").repeat(cols as usize - 1);
    svg += "M0 0";
    svg += &format!("m0 {CELL}h{width}m-{width} 0").repeat(rows as usize - 1);
    svg += "'/><g class='axis'>";
    for index in (0..rows.max(cols)).step_by(step) {
        let middle = index * CELL + CELL / 2;
        for (count, [x, y]) in [(cols, [middle, -offset]), (rows, [-offset, middle])] {
            if index < count {
                let _ = write!(svg, "<text x='{x}' y='{y}' dy='.35em'>{index}</text>");
            }
        }
    }
    svg + "</g>"
}
