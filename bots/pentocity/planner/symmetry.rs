//! Which of the network's weights are one and the same, because the game looks alike when it is
//! turned or mirrored. Sharing them makes every game of training count eight times.

use super::features::{PATTERN, RADIUS, SIGHT};
use super::vector::UNITS;
use super::weights::{BIAS, OUTPUTS, ROWS, SEEN};
use std::sync::OnceLock;

type Step = (i16, i16);

/// The hidden units come in families, in which each is a turned or mirrored copy of the first. A
/// family is the images of a step: one for (0, 0), four for a step along an axis or a diagonal,
/// and eight for any other.
const FAMILIES: [Step; 22] = {
    let (round, axis, diagonal, skew) = ((0, 0), (0, 1), (1, 1), (1, 2));
    [
        round, round, round, round, axis, axis, diagonal, skew, axis, diagonal, skew, skew, skew,
        axis, axis, skew, axis, diagonal, skew, skew, skew, skew,
    ]
};

/// One of the eight symmetries of a square, applied to a step.
fn image(symmetry: usize, (row, column): Step) -> Step {
    let sign = |bit: usize| if symmetry & bit == 0 { 1 } else { -1 };
    let (row, column) = (row * sign(1), column * sign(2));
    match symmetry & 4 {
        0 => (row, column),
        _ => (column, row),
    }
}

fn image_of_row(symmetry: usize, row: usize) -> usize {
    if row < BIAS {
        let centred = |place: usize| place as i16 - RADIUS as i16;
        let seen = row % SEEN;
        let (down, right) = image(symmetry, (centred(seen / SIGHT), centred(seen % SIGHT)));
        row - seen + (SEEN as i16 / 2 + down * SIGHT as i16 + right) as usize
    } else if row < OUTPUTS {
        row
    } else {
        let was_taken = |step| {
            (0..8)
                .any(|bit| (row - OUTPUTS) >> bit & 1 == 1 && image(symmetry, PATTERN[bit]) == step)
        };
        let bits = (0..8).filter(|&bit| was_taken(PATTERN[bit]));
        OUTPUTS + bits.map(|bit| 1 << bit).sum::<usize>()
    }
}

/// The number of the free weight that stands at each row and unit of the network.
pub struct Sharing {
    pub numbers: Vec<[u16; UNITS]>,
    /// How many free weights there are.
    pub count: usize,
}

impl Sharing {
    pub fn get() -> &'static Sharing {
        static SHARING: OnceLock<Sharing> = OnceLock::new();
        SHARING.get_or_init(Sharing::new)
    }

    fn new() -> Self {
        let mut units: Vec<(usize, Step)> = Vec::new();
        for (family, &step) in FAMILIES.iter().enumerate() {
            for symmetry in 0..8 {
                let unit = (family, image(symmetry, step));
                if !units.contains(&unit) {
                    units.push(unit);
                }
            }
        }
        let images_of_row = |row| std::array::from_fn(|symmetry| image_of_row(symmetry, row));
        let rows: Vec<[usize; 8]> = (0..ROWS).map(images_of_row).collect();
        let mut numbers = vec![[u16::MAX; UNITS]; ROWS];
        let mut count = 0;
        for (unit, &(family, step)) in units[..UNITS].iter().enumerate() {
            let twins: [usize; 8] = std::array::from_fn(|symmetry| {
                let twin = (family, image(symmetry, step));
                units.iter().position(|&it| it == twin).unwrap_or(unit)
            });
            for (row, images) in rows.iter().enumerate() {
                if numbers[row][unit] == u16::MAX {
                    for (&row, twin) in images.iter().zip(twins) {
                        numbers[row][twin] = count as u16;
                    }
                    count += 1;
                }
            }
        }
        Sharing { numbers, count }
    }
}

#[cfg(test)]
mod tests {
    use super::super::features::{Context, Terrain};
    use super::super::forecast::Forecast;
    use super::super::grid::{Rows, Site};
    use super::super::position::Position;
    use super::super::vector::Instructions;
    use super::super::weights::Weights;
    use super::*;

    #[test]
    fn a_turned_or_mirrored_land_has_the_same_value() {
        let context = Context::new(&Forecast::default(), &Rows::LAND, 0);
        let centre = Site::on_land(25, 25);
        let steps = [(0, 1), (1, 1), (-2, 1), (3, -2), (-1, -3)];
        let value = |symmetry, count| {
            let mut position = Position::new(Instructions::detect());
            position.revalue(Weights::tuned(), &context);
            for (&step, terrain) in steps[..count].iter().zip(Terrain::ALL) {
                let (down, right) = image(symmetry, step);
                position.lay_ground(terrain, &[centre.offset(down * 64 + right)]);
            }
            position.value(centre)
        };
        assert_ne!(value(0, 5), value(0, 4));
        for symmetry in 1..8 {
            assert_eq!(value(symmetry, 5), value(0, 5));
        }
    }
}
