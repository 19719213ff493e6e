//! The final board of a game, or of two side by side, as a picture that stands alone.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use crate::games::scene::{Attempt, CELL, Frame, Look, Piece};
use crate::protocol::Start;
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::{Art, Observer, Position};
use crate::text;

/// The width of a board with its margin, in pixels.
const BOARD_PIXELS: i32 = 600;

/// Follows a game, and keeps what is on the board.
#[derive(Default)]
pub struct FinalBoard {
    frames: Vec<Frame>,
    refused: Option<Attempt>,
    score: i32,
    ending: Option<Ending>,
}

impl FinalBoard {
    /// Starts from a position as it stands.
    pub fn of(position: &mut dyn Position) -> Self {
        Self {
            frames: vec![position.draw_opening()],
            score: position.score(),
            ..Self::default()
        }
    }

    /// Adds to the number of each sprite, for art in which another game's sprites come first.
    pub fn shift_sprites(&mut self, offset: u16) {
        let lists = self.frames.iter_mut().flat_map(|it| {
            [
                &mut it.laid,
                &mut it.removed,
                &mut it.changed,
                &mut it.overlay,
            ]
        });
        let tried = self.refused.iter_mut().map(|attempt| &mut attempt.tried);
        lists
            .chain(tried)
            .flatten()
            .for_each(|piece| piece.sprite += offset);
    }

    fn pieces(&self, art: &Art) -> Vec<Piece> {
        let first_cell = |piece: &Piece| {
            let [row, col] = art.sprites[usize::from(piece.sprite)].cells[0];
            [piece.row + row, piece.col + col]
        };
        let mut pieces = BTreeMap::new();
        for frame in &self.frames {
            for piece in &frame.removed {
                pieces.remove(&first_cell(piece));
            }
            let added = frame.laid.iter().chain(&frame.changed);
            pieces.extend(added.map(|piece| (first_cell(piece), piece)));
        }
        let overlay = self
            .frames
            .last()
            .into_iter()
            .flat_map(|last| &last.overlay);
        pieces.into_values().chain(overlay).copied().collect()
    }

    fn panel(&self, header: &LogHeader, art: &Art) -> Panel<'_> {
        let LogHeader {
            bot,
            generator,
            seed,
            ..
        } = header;
        let fault = self
            .ending
            .as_ref()
            .filter(|ending| ending.status.is_fault());
        Panel {
            bot: caption(bot, 32),
            deal: format!("{}, seed {seed}", caption(generator, 32)),
            score: self.score,
            fault: fault.map(|fault| {
                let (status, reason) = (fault.status, caption(&fault.reason, 32));
                match fault.turns_sent {
                    0 => format!("{status}: {reason}"),
                    turn => format!("turn {turn}, {status}: {reason}"),
                }
            }),
            pieces: self.pieces(art),
            attempt: self.refused.as_ref().filter(|attempt| attempt.illegal),
        }
    }
}

impl Observer for FinalBoard {
    fn started(&mut self, position: &mut dyn Position, _start: &Start) {
        *self = Self::of(position);
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let mut frame = Frame::default();
        (self.refused, self.score) = (position.draw_move(&mut frame), record.score);
        self.frames.push(frame);
    }

    fn ended(&mut self, _position: &dyn Position, ending: &Ending) {
        self.ending = Some(ending.clone());
    }
}

/// One line of somebody's text, without the characters that XML forbids.
fn caption(text: &str, max_chars: usize) -> String {
    text::excerpt(text.as_bytes(), max_chars).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

struct Panel<'a> {
    bot: String,
    deal: String,
    score: i32,
    fault: Option<String>,
    pieces: Vec<Piece>,
    attempt: Option<&'a Attempt>,
}

#[derive(Template)]
#[template(path = "board.svg")]
struct Picture<'a> {
    title: &'a str,
    look: &'a Look,
    backdrop: &'a str,
    sprites: Vec<(u16, &'a str)>,
    panels: Vec<Panel<'a>>,
    /// Pixels for each unit of the board's markup.
    scale: f64,
    board_height: i32,
}

/// Draws one board or more, which have the same parameters.
pub fn picture(art: &Art, boards: &[(LogHeader, FinalBoard)]) -> String {
    let Art {
        title,
        look,
        sprites,
        backdrop,
        ..
    } = art;
    let panels = Vec::from_iter(
        boards
            .iter()
            .map(|(header, board)| board.panel(header, art)),
    );
    let tried = panels
        .iter()
        .flat_map(|panel| panel.attempt)
        .flat_map(|attempt| &attempt.tried);
    let pieces = panels.iter().flat_map(|panel| &panel.pieces).chain(tried);
    let used: BTreeSet<u16> = pieces.map(|piece| piece.sprite).collect();
    let [width, height] = [look.cols, look.rows].map(|cells| cells * CELL + 2 * look.margin);
    let picture = Picture {
        title,
        look,
        backdrop,
        sprites: used
            .into_iter()
            .map(|index| (index, &*sprites[usize::from(index)].svg))
            .collect(),
        panels,
        scale: f64::from(BOARD_PIXELS) / f64::from(width),
        board_height: BOARD_PIXELS * height / width,
    };
    picture.to_string()
}
