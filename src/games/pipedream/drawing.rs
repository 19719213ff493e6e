//! The grid as coloured text.

use anstyle::{AnsiColor, Style};

use super::{PipeDream, SIDE, SOURCE};
use crate::games::scene::grid_text;

/// Each tile three characters wide, in the order of `Tile::ALL`: dry, then flooded.
const PIPES: [[&str; 7]; 2] = [
    ["─┼─", " │ ", "───", "─┘ ", " └─", " ┌─", "─┐ "],
    ["═╬═", " ║ ", "═══", "═╝ ", " ╚═", " ╔═", "═╗ "],
];

pub(super) fn whole_grid(game: &PipeDream) -> String {
    let ooze = AnsiColor::Green.on_default().bold();
    grid_text(0..SIDE as i64, 0..SIDE as i64, |y, x| {
        let is_flooded = game.view.flooded[y as usize][x as usize] > 0;
        let (style, picture) = match game.view.board[y as usize][x as usize] {
            None if (x as i32, y as i32) == SOURCE => (ooze, " ▲ "),
            None => (Style::new().dimmed(), " · "),
            Some(tile) if is_flooded => (ooze, PIPES[1][tile as usize]),
            Some(tile) => (Style::new(), PIPES[0][tile as usize]),
        };
        format!("{style}{picture}{style:#}")
    })
}
