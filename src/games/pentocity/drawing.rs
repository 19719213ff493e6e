//! The land as coloured text.

use std::fmt::Write;

use anstyle::{Ansi256Color, AnsiColor, Style};

use super::{Cell, Land, Placement, Shape, Terrain};
use crate::games::scene::grid_text;

fn style(terrain: Option<Terrain>) -> Style {
    let Some(terrain) = terrain else {
        return Style::new().dimmed();
    };
    let (ink, paper) = match terrain {
        Terrain::Residence => (130, 215),
        Terrain::Factory => (53, 139),
        Terrain::Road => (246, 239),
        Terrain::Water => (153, 32),
        Terrain::Park => (157, 29),
    };
    Ansi256Color(ink).on(Ansi256Color(paper))
}

pub(super) fn whole_land(land: &Land) -> String {
    let mut text = String::from("   ");
    for col in (0..land.side()).step_by(5) {
        let _ = write!(text, "{col:<10}");
    }
    text.truncate(text.trim_end().len());
    let is_empty = |row: usize| land.taken()[row] == 0;
    // An empty row between two others says nothing, so a run of them is cut to one line.
    let is_cut =
        |row: usize| (1..land.side() - 1).contains(&row) && (row - 1..=row + 1).all(is_empty);
    for row in 0..land.side() {
        if is_cut(row) {
            text += if is_cut(row - 1) { "" } else { "\n :" };
            continue;
        }
        let _ = write!(text, "\n{row:>2} ");
        let line: Vec<_> = land.line(row).collect();
        for run in line.chunk_by(|left, right| left == right) {
            let (style, symbol) = (style(run[0]), run[0].map_or('.', Terrain::symbol));
            let _ = write!(text, "{style}");
            run.iter().for_each(|_| text.extend([symbol, ' ']));
            let _ = write!(text, "{style:#}");
        }
    }
    text + "\n"
}

/// The land round the first cell at fault, with the move's cells in brackets.
/// A cell that was already taken shows what it holds.
pub(super) fn attempt(
    land: &Land,
    request: Shape,
    placement: &Placement,
    at_fault: &[[i64; 2]],
) -> String {
    let Some(first) = at_fault.first() else {
        return String::new();
    };
    let side = land.side() as i64;
    let [rows, cols] = first.map(|index| {
        let centre = index.clamp(0, side - 1);
        (centre - 4).max(0)..(centre + 7).min(side)
    });
    grid_text(rows, cols, |row, col| {
        let cell = Cell::new(row, col);
        let held = land.get(cell);
        let Some((_, tried)) = placement.laid(request).find(|(laid, _)| *laid == cell) else {
            let (style, symbol) = (style(held), held.map_or('.', Terrain::symbol));
            return format!("{style} {symbol} {style:#}");
        };
        let style = match at_fault.contains(&[row, col]) {
            true => AnsiColor::Red.on_default().bold(),
            false => Style::new().bold(),
        };
        format!("{style}[{}]{style:#}", held.unwrap_or(tried).symbol())
    })
}
