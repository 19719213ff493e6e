//! The final board of a game, or of two side by side, as a picture that stands alone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use askama::Template;

use super::recording::FrameBuilder;
use crate::games::FullGame;
use crate::games::scene::{Artist, Attempt, CELL, Look, Piece, Sprite};
use crate::records::{Ending, LogHeader, TurnRecord};
use crate::referee::Observer;
use crate::text;

/// The width of a board with its margin, in pixels.
const BOARD_PIXELS: i32 = 600;

/// Follows a game, and keeps what is on the board.
pub struct FinalBoard<G: FullGame> {
    header: LogHeader,
    frame_builder: FrameBuilder<G>,
    sprites: Vec<Sprite>,
    /// By the first cell of each.
    pieces: BTreeMap<[i64; 2], Piece>,
    score: i32,
    ending: Option<Ending>,
}

impl<G: FullGame> FinalBoard<G> {
    pub fn new(header: LogHeader) -> Result<Self> {
        Ok(Self::of(&G::new(&header.settings.rules)?, header))
    }

    /// Starts from a game as it stands.
    pub fn of(game: &G, header: LogHeader) -> Self {
        let frame_builder = FrameBuilder::<G>::new(game);
        let mut board = Self {
            header,
            sprites: frame_builder.artist.sprites(),
            frame_builder,
            pieces: BTreeMap::new(),
            score: game.score(),
            ending: None,
        };
        board.apply_frame();
        board
    }

    fn apply_frame(&mut self) {
        let first_cell = |piece: &Piece| {
            let [row, col] = self.sprites[usize::from(piece.sprite)].cells[0];
            [piece.row + row, piece.col + col]
        };
        let frame = &self.frame_builder.frame;
        for piece in &frame.removed {
            self.pieces.remove(&first_cell(piece));
        }
        let added = frame.laid.iter().chain(&frame.changed);
        self.pieces
            .extend(added.map(|piece| (first_cell(piece), *piece)));
    }

    fn panel(&self) -> Panel<'_> {
        let LogHeader {
            bot,
            generator,
            seed,
            ..
        } = &self.header;
        let pieces = self
            .pieces
            .values()
            .chain(&self.frame_builder.frame.overlay);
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
            pieces: pieces.copied().collect(),
            attempt: self
                .frame_builder
                .refused
                .as_ref()
                .filter(|attempt| attempt.illegal),
        }
    }
}

impl<G: FullGame> Observer<G> for FinalBoard<G> {
    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.frame_builder.draw(game, record);
        self.score = record.score;
        self.apply_frame();
    }

    fn ended(&mut self, _game: &G, ending: &Ending) {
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
    title: &'static str,
    look: Look,
    backdrop: String,
    sprites: Vec<(u16, &'a str)>,
    panels: Vec<Panel<'a>>,
    /// Pixels for each unit of the board's markup.
    scale: f64,
    board_height: i32,
}

/// Draws one board or more, which have the same parameters.
pub fn picture<G: FullGame>(boards: &[FinalBoard<G>]) -> String {
    let artist = &boards[0].frame_builder.artist;
    let look = artist.look();
    let panels: Vec<Panel<'_>> = boards.iter().map(FinalBoard::panel).collect();
    let tried = panels
        .iter()
        .flat_map(|panel| panel.attempt)
        .flat_map(|attempt| &attempt.tried);
    let pieces = panels.iter().flat_map(|panel| &panel.pieces).chain(tried);
    let used: BTreeSet<u16> = pieces.map(|piece| piece.sprite).collect();
    let sprites = &boards[0].sprites;
    let [width, height] = [look.cols, look.rows].map(|cells| cells * CELL + 2 * look.margin);
    let picture = Picture {
        title: G::TITLE,
        look,
        backdrop: artist.backdrop(),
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
