//! Pentocity: build a city from pentominoes and rectangles, one request at a time.

mod cell;
mod columbia;
#[cfg(feature = "cli")]
mod drawing;
#[cfg(feature = "cli")]
mod facts;
mod generators;
mod judge;
mod land;
#[cfg(feature = "cli")]
mod log;
mod rules;
#[cfg(feature = "cli")]
mod scene;
mod shape;
mod siting;
#[cfg(test)]
mod tests;
mod variant;
mod wire;

pub use cell::{Cell, FULL_ROW, Rows, SIDE, beside};
pub use land::{Land, Terrain};
pub use rules::{Earnings, Move, Placement, Rule, Rules, Violation};
pub use shape::{Kind, Shape};
pub use variant::Variant;
pub use wire::View;

use super::turn::Turn;
use super::{BadRules, Game, Parameter, Refusal};

/// This many rejections end the standard game.
pub const MAX_REJECTIONS: u32 = 3;

/// The game of Pentocity.
#[derive(Clone)]
pub struct Pentocity {
    variant: Variant,
    land: Land,
    board_text: wire::BoardText,
    request: Shape,
    /// False from a move until the next request.
    is_dealt: bool,
    rejections: u32,
    score: i32,
}

impl Pentocity {
    /// The rules in force.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// The board, without the copy that a view makes.
    pub fn land(&self) -> &Land {
        &self.land
    }

    /// Requests rejected so far.
    pub fn rejections(&self) -> u32 {
        self.rejections
    }

    #[inline]
    fn place(&mut self, placement: &Placement) -> Result<(), Violation> {
        let request = self.request;
        let earnings = self.variant.place(&mut self.land, request, placement)?;
        self.score = self.score.saturating_add(earnings.points());
        let laid = placement.laid(request);
        laid.for_each(|(cell, terrain)| self.board_text.set(cell, terrain));
        Ok(())
    }
}

#[cfg(feature = "cli")]
impl super::FullGame for Pentocity {}

impl Game for Pentocity {
    const NAME: &'static str = "pentocity";
    const RULE_SETS: &'static [(&'static str, &'static str)] = &[
        ("standard", "the published rules"),
        ("columbia-2016", "as the 2016 course's simulator judged"),
    ];
    const PARAMETERS: &'static [Parameter] = variant::PARAMETERS;

    type View = View;
    type Move = Move;
    type Item = Shape;

    fn new(rules: &str) -> Result<Self, BadRules> {
        let variant = Variant::parse(rules)?;
        let land = Land::with_side(variant.side);
        Ok(Self {
            variant,
            board_text: wire::BoardText::of(&land),
            land,
            request: Shape::residences()[0],
            is_dealt: false,
            rejections: 0,
            score: 0,
        })
    }

    fn restore(&mut self, turn: &Turn<View>) {
        self.land.clone_from(&turn.view.board);
        self.board_text = wire::BoardText::of(&self.land);
        (self.rejections, self.score) = (turn.view.rejections, turn.score);
        self.deal(turn.view.request);
    }

    fn longest_deal(&self) -> usize {
        self.land.side().pow(2) + self.variant.rejections as usize
    }

    #[inline]
    fn items_wanted(&self) -> usize {
        usize::from(!self.is_dealt)
    }

    #[inline]
    fn deal(&mut self, item: Shape) {
        (self.request, self.is_dealt) = (item, true);
    }

    #[inline]
    fn dealt(&self) -> &[Shape] {
        &std::slice::from_ref(&self.request)[..usize::from(self.is_dealt)]
    }

    fn view(&self) -> View {
        View {
            rejections: self.rejections,
            request: self.request,
            board: self.land.clone(),
        }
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
        self.is_dealt = false;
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
        (self.rejections >= self.variant.rejections).then_some("three_rejections")
    }
}
