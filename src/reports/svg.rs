//! The final board of a game, or of two side by side, as a picture that stands alone.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use crate::games::scene::{Attempt, CELL, Frame, Piece};
use crate::protocol::Start;
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::{Art, Observer, Position};
use crate::text;

/// The width of a board with its margin, in pixels.
const BOARD_PIXELS: i32 = 600;

/// Follows a game, and keeps what each move drew.
#[derive(Default)]
pub(super) struct Frames {
    frames: Vec<Frame>,
    illegal: Option<Attempt>,
    fault: Option<String>,
}

impl Observer for Frames {
    fn started(&mut self, position: &mut dyn Position, _start: &Start) {
        self.frames.push(position.draw_opening());
    }

    fn judged(&mut self, position: &mut dyn Position, _record: &TurnRecord<'_>) {
        let mut frame = Frame::default();
        self.illegal = position.draw_move(&mut frame).filter(|tried| tried.illegal);
        self.frames.push(frame);
    }

    fn ended(&mut self, _position: &dyn Position, ending: &Ending) {
        let (status, reason) = (ending.status, caption(&ending.reason));
        self.fault = match ending.turns_sent {
            _ if !status.is_fault() => None,
            0 => Some(format!("{status}: {reason}")),
            turn => Some(format!("turn {turn}, {status}: {reason}")),
        };
    }
}

/// One board, with its own art: a game that is a program numbers its sprites as it meets them.
pub(super) struct Panel {
    bot: String,
    deal: String,
    score: i32,
    art: Art,
    pieces: Vec<Piece>,
    illegal: Option<Attempt>,
    fault: Option<String>,
}

impl Panel {
    pub fn new(header: &LogHeader, position: &dyn Position, game: Frames) -> Self {
        let art = position.art();
        let first_cell = |piece: &Piece| {
            let [row, col] = art.sprites[usize::from(piece.sprite)].cells[0];
            [piece.row + row, piece.col + col]
        };
        let (mut pieces, mut overlay) = (BTreeMap::new(), Vec::new());
        for frame in game.frames {
            for piece in &frame.removed {
                pieces.remove(&first_cell(piece));
            }
            for piece in frame.laid.into_iter().chain(frame.changed) {
                pieces.insert(first_cell(&piece), piece);
            }
            overlay = frame.overlay;
        }
        Self {
            bot: caption(&header.bot),
            deal: format!("{}, seed {}", caption(&header.generator), header.seed),
            score: position.score(),
            art,
            pieces: pieces.into_values().chain(overlay).collect(),
            illegal: game.illegal,
            fault: game.fault,
        }
    }

    fn used_sprites(&self) -> BTreeSet<usize> {
        let tried = self.illegal.iter().flat_map(|attempt| &attempt.tried);
        let pieces = self.pieces.iter().chain(tried);
        pieces.map(|piece| piece.sprite.into()).collect()
    }

    /// Pixels for each unit of the board's markup.
    fn scale(&self) -> f64 {
        let look = &self.art.look;
        f64::from(BOARD_PIXELS) / f64::from(look.cols * CELL + 2 * look.margin)
    }

    fn height(&self) -> i32 {
        let look = &self.art.look;
        (self.scale() * f64::from(look.rows * CELL + 2 * look.margin)).round() as i32
    }
}

/// One short line of somebody's text, without the characters that XML forbids.
fn caption(text: &str) -> String {
    text::excerpt(text.as_bytes(), 32).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[derive(Template)]
#[template(path = "board.svg")]
struct Picture<'a> {
    panels: &'a [Panel],
    board_height: i32,
}

/// Draws one board or more, of one game.
pub(super) fn picture(panels: &[Panel]) -> String {
    let board_height = panels.iter().map(Panel::height).fold(0, i32::max);
    Picture {
        panels,
        board_height,
    }
    .to_string()
}

/// Draws a position as it stands, without the moves that led to it.
pub fn of_position(header: &LogHeader, position: &mut dyn Position) -> String {
    let mut game = Frames::default();
    game.frames.push(position.draw_opening());
    picture(&[Panel::new(header, position, game)])
}
