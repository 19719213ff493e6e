//! The grid as coloured text.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{PipeDream, SIDE, SOURCE};
use crate::games::scene::Drawing;

/// Each tile three characters wide, in the order of `Tile::ALL`: dry, then flooded.
const PIPES: [[&str; 7]; 2] = [
    ["─┼─", " │ ", "───", "─┘ ", " └─", " ┌─", "─┐ "],
    ["═╬═", " ║ ", "═══", "═╝ ", " ╚═", " ╔═", "═╗ "],
];

impl Drawing for PipeDream {
    type Artist = super::scene::Artist;

    fn draw(&self) -> String {
        let ooze = AnsiColor::Green.on_default().bold();
        let mut text = String::from("  ");
        for x in 0..SIDE {
            let _ = write!(text, "{x:>3}");
        }
        for y in 0..SIDE {
            let _ = write!(text, "\n{y:>2} ");
            for x in 0..SIDE {
                let (style, picture) = match self.view.board[y][x] {
                    None if (x as i32, y as i32) == SOURCE => (ooze, " ▲ "),
                    None => (Style::new().dimmed(), " · "),
                    Some(tile) if self.view.flooded[y][x] > 0 => (ooze, PIPES[1][tile as usize]),
                    Some(tile) => (Style::new(), PIPES[0][tile as usize]),
                };
                let _ = write!(text, "{style}{picture}{style:#}");
            }
        }
        text + "\n"
    }
}
