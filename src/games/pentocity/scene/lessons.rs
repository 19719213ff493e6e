//! The rules in force, for a person who has never played.

use super::{FIELD, PARK, POND, ROAD, WATER};
use crate::games::Token;
use crate::games::pentocity::{Rules, Shape, Variant};
use crate::games::scene::Lesson;
use crate::wording::count;

/// In a picture, a capital is the top left of a building.
fn sprite(symbol: char) -> Option<u16> {
    let building = |token| Shape::parse(token).ok().map(|shape| shape.index() as u16);
    match symbol {
        'R' => building("P"),
        'F' => building("2x2"),
        'L' => building("4x4"),
        '#' => Some(ROAD),
        '~' => Some(POND),
        'o' => Some(WATER),
        '^' => Some(FIELD),
        'v' => Some(PARK),
        _ => None,
    }
}

pub(super) fn all(variant: &Variant) -> Vec<Lesson> {
    let Variant {
        side,
        pond_bonus,
        field_bonus,
        ..
    } = variant;
    let is_columbia = variant.base == Rules::Columbia2016;
    let edge = match (variant.ring_road, is_columbia) {
        (true, false) => ". The ring road round the land counts",
        (true, true) => ". The ring road counts for the two outermost rings of cells",
        (false, _) => ", even at the edge",
    };
    let earner = if is_columbia { "building" } else { "residence" };
    let rejections = count(variant.rejections as usize, "request");
    let lessons: [(&[&str], String); 5] = [
        (
            &["R...", "...F"],
            format!(
                "Score as much as you can on {side}\u{a0}×\u{a0}{side} cells. Each turn requests a residence \
                 or a factory, which you may rotate. Each of its cells earns 1 point."
            ),
        ),
        (
            &["#####", ".#...", ".#R..", ".#..."],
            format!(
                "A building must be beside a road{edge}. With each building you may paint road, \
                 which must lead to the edge."
            ),
        ),
        (
            &["R.#F", "..#.", "..#."],
            "A factory may not be beside a residence. Touching corners are fine.".into(),
        ),
        (
            &["~R.^", "~..^", "~..^", "~..^", "....", "oo.v"],
            format!(
                "Four joined water cells are a pond, and four of park a field. As it is built, a \
                 {earner} earns {pond_bonus} more beside a pond, and {field_bonus} more beside a field."
            ),
        ),
        (
            &["L...F", "", "....F", "", "######"],
            format!(
                "Paint is free, but uses up land. The game ends when you reject {rejections}, \
                 so keep room for large factories."
            ),
        ),
    ];
    let lessons = lessons.map(|(picture, text)| Lesson::new(text, picture, sprite));
    lessons.into()
}
