//! Pentocity's cells in a log.

use super::{Cell, Move, Pentocity, Placement};
use crate::games::log::{Log, take_number};
use crate::games::wire::{Wire, push_number};

impl Log for Pentocity {
    /// Cells are written `r2c7 r3c7`, which no spreadsheet takes for a number or a date.
    fn write_move_field(chosen: &Move, field: usize, out: &mut Vec<u8>) {
        match (chosen, field) {
            (Move::Reject, 0) => out.extend_from_slice(b"reject"),
            (Move::Reject, _) => {}
            (Move::Place(_), 0) => out.extend_from_slice(b"place"),
            (Move::Place(placement), _) => {
                for (index, cell) in placement.lists()[field - 1].iter().enumerate() {
                    out.extend_from_slice(if index == 0 { b"r" } else { b" r" });
                    push_number(out, cell.row);
                    out.push(b'c');
                    push_number(out, cell.col);
                }
            }
        }
    }

    fn read_move_fields<'a>(
        field: impl Fn(usize) -> &'a [u8],
        into: &mut Move,
    ) -> Result<(), String> {
        match field(0) {
            b"place" => {}
            b"reject" if (1..Self::MOVE_FIELDS.len()).all(|index| field(index).is_empty()) => {
                *into = Move::Reject;
                return Ok(());
            }
            b"reject" => return Err("a rejection cannot have cells".into()),
            _ => return Err("`action` must be place or reject".into()),
        }
        let mut placement = match std::mem::take(into) {
            Move::Place(earlier) => earlier,
            Move::Reject => Placement::default(),
        };
        let Placement {
            cells,
            road,
            water,
            park,
        } = &mut placement;
        for (index, list) in (1..).zip([cells, road, water, park]) {
            let name = Self::MOVE_FIELDS[index];
            read_cells(field(index), list)
                .ok_or_else(|| format!("`{name}` must be cells such as r2c7 r3c7"))?;
        }
        *into = Move::Place(placement);
        Ok(())
    }
}

#[inline]
fn read_cells(mut text: &[u8], cells: &mut Vec<Cell>) -> Option<()> {
    cells.clear();
    while !text.is_empty() {
        text = text.strip_prefix(b"r")?;
        let row = take_number(&mut text)?;
        text = text.strip_prefix(b"c")?;
        cells.push(Cell::new(row, take_number(&mut text)?));
        text = text.trim_ascii_start();
    }
    Some(())
}
