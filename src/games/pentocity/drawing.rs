//! The land as coloured text.

use std::fmt::Write;
use std::ops::RangeInclusive;

use anstyle::{Ansi256Color, AnsiColor, Style};

use super::{Cell, Land, Move, Pentocity, Placement, Shape, Terrain};
use crate::games::Refusal;
use crate::games::scene::Drawing;

impl Drawing for Pentocity {
    type Artist = super::scene::Artist;

    fn draw(&self) -> String {
        whole_land(&self.land)
    }

    fn draw_illegal(&self, chosen: &Move, refusal: &Refusal) -> String {
        match chosen {
            Move::Place(placement) => attempt(&self.land, self.request, placement, &refusal.cells),
            Move::Reject => self.draw(),
        }
    }
}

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

fn whole_land(land: &Land) -> String {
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
fn attempt(land: &Land, request: Shape, placement: &Placement, at_fault: &[[i64; 2]]) -> String {
    let Some(&[centre_row, centre_col]) = at_fault.first() else {
        return String::new();
    };
    let around = |centre: i64| -> RangeInclusive<i64> {
        let centre = centre.clamp(0, land.side() as i64 - 1);
        (centre - 4).max(0)..=(centre + 6).min(land.side() as i64 - 1)
    };
    let tried = |cell: Cell| Some(placement.laid(request).find(|laid| laid.0 == cell)?.1);
    let mut text = String::from("     ");
    for col in around(centre_col) {
        let _ = write!(text, "{col:>3}");
    }
    for row in around(centre_row) {
        let _ = write!(text, "\n{row:>4}  ");
        for cell in around(centre_col).map(|col| Cell::new(row, col)) {
            let (held, tried) = (land.get(cell), tried(cell));
            let symbol = held.or(tried).map_or('.', Terrain::symbol);
            let style = match tried {
                Some(_) if at_fault.contains(&cell.into()) => AnsiColor::Red.on_default().bold(),
                Some(_) => Style::new().bold(),
                None => style(held),
            };
            let (open, close) = tried.map_or((' ', ' '), |_| ('[', ']'));
            let _ = write!(text, "{style}{open}{symbol}{close}{style:#}");
        }
    }
    text + "\n"
}
