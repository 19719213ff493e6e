//! From a bot's means to its grade.

use serde::Serialize;

use crate::records::Rubric;
use crate::statistics::Standings;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grade {
    pub total: f64,
    /// In the rubric's order.
    pub parts: Vec<PartGrade>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartGrade {
    pub name: String,
    pub mean: f64,
    pub points: f64,
}

impl Grade {
    /// The grade of the bot in this place of the standings, if it has games for every part.
    /// A bot that never made a move earns nothing, even where a mean of 0 would.
    pub fn new(rubric: &Rubric, standings: &Standings, place: usize) -> Option<Self> {
        let row = &standings.rows[place];
        let has_moved = row.ms_per_move.is_some();
        let parts = rubric.parts.iter().map(|part| {
            let mut tables = standings.by_generator.iter();
            let mean = match part.generator {
                Some(_) => tables.find(|table| part.is_on(&table.generator))?.bots[place].mean?,
                None => row.mean,
            };
            Some(PartGrade {
                name: part.name.clone(),
                mean,
                points: if has_moved {
                    round(part.earned(mean))
                } else {
                    0.0
                },
            })
        });
        let parts: Vec<PartGrade> = parts.collect::<Option<_>>()?;
        let total = round(parts.iter().map(|part| part.points).sum());
        Some(Self { total, parts })
    }
}

/// To four decimals, so that the parts as they are written add up to the total.
fn round(points: f64) -> f64 {
    (points * 1e4).round() / 1e4 + 0.0
}
