//! Pipe Dream's cells in a log.

use super::wire::Action;
use super::{Move, PipeDream};
use crate::games::log::{Log, parse_number};
use crate::games::wire::push_number;

impl Log for PipeDream {
    fn write_move_field(chosen: &Move, field: usize, out: &mut Vec<u8>) {
        match (*chosen, field) {
            (Move::Place { .. }, 0) => out.extend_from_slice(b"place"),
            (Move::Destroy { .. }, 0) => out.extend_from_slice(b"destroy"),
            (Move::Wait, 0) => out.extend_from_slice(b"wait"),
            (Move::Wait, _) => {}
            (Move::Place { x, y } | Move::Destroy { x, y }, _) => {
                push_number(out, [x, y][field - 1])
            }
        }
    }

    fn read_move_fields<'a>(
        field: impl Fn(usize) -> &'a [u8],
        into: &mut Move,
    ) -> Result<(), String> {
        let action = match field(0) {
            b"place" => Action::Place,
            b"destroy" => Action::Destroy,
            b"wait" if field(1).is_empty() && field(2).is_empty() => Action::Wait,
            b"wait" => return Err("a wait cannot have `x` or `y`".into()),
            _ => return Err("`action` must be place, destroy or wait".into()),
        };
        *into = action.at(parse_number(field(1)), parse_number(field(2)))?;
        Ok(())
    }
}
