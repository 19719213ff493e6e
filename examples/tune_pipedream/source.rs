//! Writes weights as the source of the planner's `weights.rs`.

use crate::planner::judge::{self, Weights};

const HEAD: &str = "\
//! The learnt weights, as `examples/tune_pipedream` wrote them. docs/strategy-pipedream.md has the
//! command. `judge.rs` explains the layout; `shape.rs`, `outlook.rs` and `homes.rs` the traits.

use super::judge::Weights;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = \"any likeness is chance\")]
pub const TUNED: Weights = Weights {";

pub fn of(weights: &Weights) -> String {
    let list = |numbers: &[f32]| {
        let numbers: Vec<_> = numbers
            .iter()
            .map(|number| format!("{number:6.3}"))
            .collect();
        format!("[{}]", numbers.join(", "))
    };
    let mut lines = vec![HEAD.to_owned()];
    lines.push(format!("    appraisal: {},", list(&weights.appraisal)));
    lines.push("    traits: [".to_owned());
    for (name, (_, phased)) in judge::names().zip(&weights.traits) {
        lines.push(format!(
            "        ({:22}{}),",
            format!("{name:?},"),
            list(phased)
        ));
    }
    lines.push("    ],\n    spots: [".to_owned());
    for (tile, rows) in "+|-qecz".chars().zip(&weights.spots) {
        lines.push(format!("        [ // {tile}"));
        lines.extend(rows.iter().map(|row| format!("            {},", list(row))));
        lines.push("        ],".to_owned());
    }
    lines.push("    ],\n};\n".to_owned());
    lines.join("\n")
}
