//! The rules in force: a rule set, and the numbers that a variant may change.

use super::{MAX_REJECTIONS, Pentocity, Rules, SIDE};
use crate::games::{BadRules, Parameter, RuleSet};

const BONUS: u32 = 2;

#[rustfmt::skip]
pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::number("side", SIDE as u32, [super::land::MIN_SIDE as u32, SIDE as u32], "the land's cells each way"),
    Parameter::number("rejections", MAX_REJECTIONS, [1, 100], "how many rejections end the game"),
    Parameter::number("pond_bonus", BONUS, [0, 100], "the points for being beside a pond"),
    Parameter::number("field_bonus", BONUS, [0, 100], "the points for being beside a field"),
    Parameter::switch("ring_road", true, "whether the edge of the land counts as a road"),
];

/// The rules in force. The size of the board is [`Land::side`](super::Land::side).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variant {
    pub base: Rules,
    /// The side of a new game's land.
    pub side: usize,
    /// This many rejections end the game.
    pub rejections: u32,
    pub pond_bonus: i32,
    pub field_bonus: i32,
    /// If false, a building on the edge needs a real road.
    pub ring_road: bool,
}

impl Variant {
    /// The rules that `start` names.
    pub fn parse(rules: &str) -> Result<Self, BadRules> {
        let rules = RuleSet::parse::<Pentocity>(rules)?;
        let [side, rejections, pond_bonus, field_bonus, ring_road] = rules.values();
        Ok(Self {
            base: Rules::from_name(rules.base()).unwrap_or_default(),
            side: side as usize,
            rejections,
            pond_bonus: pond_bonus as i32,
            field_bonus: field_bonus as i32,
            ring_road: ring_road != 0,
        })
    }

    /// A building has its road if it has a cell in this many of the outermost rings.
    #[inline]
    pub(super) fn served_rings(&self) -> usize {
        match self.base {
            _ if !self.ring_road => 0,
            Rules::Standard => 1,
            Rules::Columbia2016 => 2,
        }
    }
}

/// The rule set, with nothing changed.
impl From<Rules> for Variant {
    #[inline]
    fn from(base: Rules) -> Self {
        Self {
            base,
            side: SIDE,
            rejections: MAX_REJECTIONS,
            pond_bonus: BONUS as i32,
            field_bonus: BONUS as i32,
            ring_road: true,
        }
    }
}
