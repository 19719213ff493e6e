//! The numbers that a variant may change.

use super::{CROSSING_BONUS, DESTROY_COST, ENTRY_POINTS, FIRST_FLOW, FLOW_PERIOD, PipeDream};
use crate::games::{BadRules, Parameter, RuleSet};

#[rustfmt::skip]
pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::number("first_flow", FIRST_FLOW, [1, 100], "the time at which the ooze enters its first cell"),
    Parameter::number("flow_period", FLOW_PERIOD, [1, 100], "the time between entries after that"),
    Parameter::number("entry_points", ENTRY_POINTS as u32, [0, 100], "what each entry scores"),
    Parameter::number("crossing_bonus", CROSSING_BONUS as u32, [0, 100], "what the second pass through a cross adds"),
    Parameter::number("destroy_cost", DESTROY_COST as u32, [0, 100], "what destroying a tile costs"),
];

/// The rules in force. In the standard game each field is the constant of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variant {
    pub first_flow: u32,
    pub flow_period: u32,
    pub entry_points: i32,
    pub crossing_bonus: i32,
    pub destroy_cost: i32,
}

impl Variant {
    /// The rules that `start` names.
    pub fn parse(rules: &str) -> Result<Self, BadRules> {
        let [first_flow, flow_period, entry, crossing, destroy] =
            RuleSet::parse::<PipeDream>(rules)?.values();
        Ok(Self {
            first_flow,
            flow_period,
            entry_points: entry as i32,
            crossing_bonus: crossing as i32,
            destroy_cost: destroy as i32,
        })
    }
}
