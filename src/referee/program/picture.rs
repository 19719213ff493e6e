//! Draws a board of characters from the game's legend.

use askama::filters::{Html, escape};

use super::manifest::Legend;
use crate::games::scene::{self, Art, Frame, Look, Piece, Sprite};
use crate::protocol::is_color;
use crate::records::cells::one_line;
use crate::text::is_unsafe;

/// For the characters that the legend gives no colour.
const PALETTE: [&str; 11] = [
    "#4e79a7", "#e8862a", "#59a14f", "#d9534f", "#8a6bbe", "#2aa7a1", "#c99a1e", "#d46a9f",
    "#8c6d52", "#6b7a8f", "#7f9c2c",
];
/// Further characters are all drawn as one.
const MOST_SPRITES: usize = 200;

/// Follows a board from turn to turn. Its art grows with the sizes and characters that it meets.
#[derive(Default)]
pub struct Painter {
    /// The character of each sprite.
    symbols: Vec<char>,
    /// The most rows and columns so far.
    pub size: [usize; 2],
    shown: Vec<Vec<char>>,
}

impl Painter {
    /// Draws the cells that differ from the last board, and says whether the art has grown.
    pub fn draw(&mut self, board: &[String], legend: &Legend, frame: &mut Frame) -> bool {
        let before = (self.symbols.len(), self.size);
        let board = Vec::from_iter(board.iter().map(|row| Vec::from_iter(row.chars())));
        self.size[0] = self.size[0].max(board.len());
        self.size[1] = board.iter().map(Vec::len).fold(self.size[1], usize::max);
        let at = |board: &[Vec<char>], row: usize, col: usize| {
            let symbol = *board.get(row)?.get(col)?;
            (legend.contains_key(&symbol) || !". ".contains(symbol)).then_some(symbol)
        };
        for row in 0..self.size[0] {
            for col in 0..self.size[1] {
                let (list, symbol) = match (at(&self.shown, row, col), at(&board, row, col)) {
                    (old, Some(new)) if old != Some(new) => (&mut frame.laid, new),
                    (Some(old), None) => (&mut frame.removed, old),
                    _ => continue,
                };
                list.push(Piece::new(self.sprite(symbol), row as i64, col as i64));
            }
        }
        self.shown = board;
        before != (self.symbols.len(), self.size)
    }

    fn sprite(&mut self, symbol: char) -> u16 {
        let is_full = self.symbols.len() >= MOST_SPRITES;
        match self.symbols.iter().position(|&known| known == symbol) {
            Some(index) => index as u16,
            None if is_full && symbol != '?' => self.sprite('?'),
            None => {
                self.symbols.push(symbol);
                self.symbols.len() as u16 - 1
            }
        }
    }

    pub fn art(&self, title: &str, legend: &Legend) -> Art {
        let [rows, cols] = self.size.map(|side| side as i32);
        let (side, has_board) = (rows.max(cols), rows * cols > 0);
        // The numbers round the board keep their size on the screen.
        let font = 8 + 3 * side;
        let step = 1 + side as usize / if side > 100 { 14 } else { 21 };
        let paper = || scene::grid_markup([rows, cols], step, font);
        let sprites = self.symbols.iter().map(|&symbol| sprite(symbol, legend));
        Art {
            title: title.into(),
            look: Look {
                rows,
                cols: cols.max(1),
                margin: if has_board { 2 * font } else { 0 },
                coordinates: "[{row},{col}]",
                pace: 4,
                style: include_str!("../../../web/games/program.css"),
                ..Look::default()
            },
            sprites: sprites.collect(),
            backdrop: match has_board {
                true => format!("<g font-size='{font}'>{}</g>", paper()),
                false => String::new(),
            },
            lessons: Vec::new(),
        }
    }
}

fn sprite(symbol: char, legend: &Legend) -> Sprite {
    let mut entry = legend.get(&symbol).cloned().unwrap_or_default();
    if entry.name.is_empty() {
        entry.name = symbol.into();
    }
    if !is_color(&entry.color) {
        entry.color = PALETTE[symbol as usize % PALETTE.len()].into();
        if entry.label.is_empty() {
            entry.label = symbol.into();
        }
    }
    let label = one_line(&entry.label, 6).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let (size, fit) = match label.chars().count() {
        0 | 1 => (56, ""),
        length => (
            56.min(140 / length),
            "textLength='80' lengthAdjust='spacingAndGlyphs'",
        ),
    };
    let Ok(label) = escape(label, Html);
    let color = entry.color;
    let markup = format!(
        "<rect x='4' y='4' width='92' height='92' rx='10' fill='{color}'/>\
         <text class='label' x='50' y='50' dy='.35em' font-size='{size}' {fit}>{label}</text>"
    );
    Sprite::single(&one_line(&entry.name, 60), None, markup)
}

/// The board as text, with the `marked` cells in brackets.
pub fn text(board: &[String], marked: &[[i64; 2]]) -> String {
    let board = Vec::from_iter(board.iter().map(|row| Vec::from_iter(row.chars())));
    let Some(cols) = board.iter().map(Vec::len).max() else {
        return String::new();
    };
    scene::grid_text(0..board.len() as i64, 0..cols as i64, |row, col| {
        let symbol = board[row as usize]
            .get(col as usize)
            .copied()
            .unwrap_or(' ');
        let symbol = if is_unsafe(symbol) {
            '\u{fffd}'
        } else {
            symbol
        };
        match marked.contains(&[row, col]) {
            true => format!("[{symbol}]"),
            false => format!(" {symbol} "),
        }
    })
}
