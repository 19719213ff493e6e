//! The rules in force, for a person who has never played.

use super::{Flooding, NEXT_CELL, RUBBLE, SOURCE_TANK};
use crate::games::Token;
use crate::games::pipedream::{Side, Tile, Variant};
use crate::games::scene::Lesson;
use crate::wording::count;

/// In a picture, a tile's own token is dry, and its box drawing has ooze in it.
fn sprite(symbol: char) -> Option<u16> {
    let flooded = |token, from| {
        let tile = Tile::parse(token).ok()?;
        let twice = tile == Tile::Cross;
        Some(Flooding { tile, from, twice }.sprite())
    };
    match symbol {
        'S' => Some(SOURCE_TANK),
        '?' => Some(NEXT_CELL),
        '*' => Some(RUBBLE),
        '│' => flooded("|", Side::Down),
        '┌' => flooded("c", Side::Down),
        '┐' => flooded("z", Side::Left),
        '┘' => flooded("q", Side::Up),
        '┼' => flooded("+", Side::Right),
        _ => Some(Tile::parse(&symbol.to_string()).ok()? as u16),
    }
}

pub(super) fn all(variant: &Variant) -> Vec<Lesson> {
    let actions = |number: u32| count(number as usize, "action");
    let points = |number: i32| count(number as usize, "point");
    let lessons: [(&[&str], String); 5] = [
        (
            &["c-", "|", "S"],
            "Lay the longest pipe that you can from the source. Each tile is the first of the \
             queue, and cannot be turned or skipped, but it may go on any empty cell."
                .into(),
        ),
        (
            &["?", "│", "S"],
            format!(
                "The ooze sets out after {}, and then moves every {}. Each tile that it enters \
                 earns {}. Dry pipe earns nothing.",
                actions(variant.first_flow),
                actions(variant.flow_period),
                points(variant.entry_points)
            ),
        ),
        (
            &["┌┐", "┼┘", "S"],
            format!(
                "Ooze goes straight through a cross. Its second pass earns {} more than its first.",
                variant.crossing_bonus
            ),
        ),
        (
            &["*e"],
            format!(
                "Destroying a dry tile costs {}. That takes an action, as does waiting, or \
                 clicking a full cell.",
                points(variant.destroy_cost)
            ),
        ),
        (
            &["-", "│", "S"],
            "The game ends when the ooze cannot go on: at an empty cell, a closed side or the \
             edge of the grid."
                .into(),
        ),
    ];
    let lessons = lessons.map(|(picture, text)| Lesson::new(text, picture, sprite));
    lessons.into()
}
