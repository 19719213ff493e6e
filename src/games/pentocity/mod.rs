//! Pentocity: build a city from pentominoes and rectangles, one request at a time.

mod cell;
mod columbia;
mod drawing;
mod generators;
mod land;
mod rules;
mod scene;
mod shape;
#[cfg(test)]
mod tests;
mod wire;

pub use cell::{Cell, FULL_ROW, Rows, SIDE, beside};
pub use land::{Land, Terrain};
pub use rules::{Earnings, Move, Placement, Rule, Rules, Violation};
pub use shape::{Kind, Shape};
pub use wire::View;

use super::generator::{Generator, Suite};
use super::{Game, Refusal};

/// This many rejections end the game.
pub const MAX_REJECTIONS: u32 = 3;

/// The game of Pentocity.
#[derive(Clone)]
pub struct Pentocity {
    rules: Rules,
    land: Land,
    board_text: wire::BoardText,
    request: Option<Shape>,
    rejections: u32,
    score: i32,
}

impl Pentocity {
    fn request(&self) -> Shape {
        self.request.expect("the referee deals before each turn")
    }

    #[inline]
    fn place(&mut self, placement: &Placement) -> Result<(), Violation> {
        let request = self.request();
        self.score += self.land.place(self.rules, request, placement)?.points();
        for (terrain, cells) in Terrain::laid_with(request)
            .into_iter()
            .zip(placement.lists())
        {
            for &cell in cells {
                self.board_text.set(cell, terrain);
            }
        }
        Ok(())
    }
}

impl Game for Pentocity {
    const NAME: &'static str = "pentocity";
    type View = View;
    type Move = Move;
    type Item = Shape;
    type Answer = wire::Answer;
    type Artist = scene::Artist;

    const TITLE: &'static str = "Pentocity";
    const RULE_SETS: &'static [(&'static str, &'static str)] = &[
        ("standard", "the published rules"),
        ("columbia-2016", "as the 2016 course's simulator judged"),
    ];
    const GENERATORS: &'static [Generator<Shape>] = generators::ALL;
    const SUITES: &'static [Suite] = generators::SUITES;
    const LONGEST_DEAL: usize = SIDE * SIDE + MAX_REJECTIONS as usize;
    const MOVE_FIELDS: &'static [&'static str] = wire::MOVE_FIELDS;

    fn new(rules: &str) -> Option<Self> {
        Some(Self {
            rules: Rules::from_name(rules)?,
            land: Land::default(),
            board_text: wire::BoardText::empty(),
            request: None,
            rejections: 0,
            score: 0,
        })
    }

    #[inline]
    fn items_wanted(&self) -> usize {
        usize::from(self.request.is_none())
    }

    #[inline]
    fn deal(&mut self, item: Shape) {
        self.request = Some(item);
    }

    #[inline]
    fn dealt(&self) -> &[Shape] {
        self.request.as_slice()
    }

    fn view(&self) -> View {
        View {
            rejections: self.rejections,
            request: self.request(),
            board: self.land.clone(),
        }
    }

    fn write_view(&self, out: &mut Vec<u8>) {
        wire::write_view(self.rejections, self.request(), &self.board_text, out);
    }

    fn read_answer(answer: wire::Answer) -> Result<(Move, Option<String>), String> {
        Ok(answer.split())
    }

    fn play(&mut self, chosen: &Move) -> Result<(), Refusal> {
        match chosen {
            Move::Reject => self.rejections += 1,
            Move::Place(placement) => self.place(placement).map_err(|violation| Refusal {
                rule: violation.rule.name(),
                message: violation.to_string(),
                cells: violation.cells.into_iter().map(Into::into).collect(),
                illegal: true,
            })?,
        }
        self.request = None;
        Ok(())
    }

    fn is_same_move(one: &Move, other: &Move) -> bool {
        let sorted = |chosen: &Move| match chosen {
            Move::Reject => None,
            Move::Place(placement) => Some(placement.lists().map(|cells| {
                let mut cells = cells.to_vec();
                cells.sort_unstable();
                cells
            })),
        };
        sorted(one) == sorted(other)
    }

    #[inline]
    fn score(&self) -> i32 {
        self.score
    }

    #[inline]
    fn end_reason(&self) -> Option<&'static str> {
        (self.rejections >= MAX_REJECTIONS).then_some("three_rejections")
    }

    fn write_move_field(chosen: &Move, field: usize, out: &mut Vec<u8>) {
        wire::write_move_field(chosen, field, out);
    }

    fn read_move_fields<'a>(
        field: impl Fn(usize) -> &'a [u8],
        into: &mut Move,
    ) -> Result<(), String> {
        wire::read_move_fields(field, into)
    }

    fn draw(&self) -> String {
        drawing::whole_land(&self.land)
    }

    fn draw_illegal(&self, chosen: &Move, refusal: &Refusal) -> String {
        match chosen {
            Move::Place(placement) => {
                drawing::attempt(&self.land, self.request(), placement, &refusal.cells)
            }
            Move::Reject => self.draw(),
        }
    }
}
