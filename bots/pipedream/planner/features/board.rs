//! Features of the board alone. They cost little and carry no sampling noise.

use super::declare::features;
use crate::bots::pipedream::planner::board::{Cells, FLOW_PERIOD, Position, SOURCE, WIDTH, bit};

features! {
    /// The *head* is the first cell that the ooze cannot enter as the board stands.
    BoardFeatures {
        /// Empty cells. Only a move that destroys leaves as many as there were.
        empty,
        /// Empty cells with no empty neighbour,
        empty_alone,
        /// with just one,
        empty_dead_end,
        /// and with four.
        empty_open,
        /// Empty cells off the rim, where a cross can be passed twice.
        empty_inner,
        /// Empty cells among the eight round the source.
        empty_centre,
        /// Empty corners, which take only one kind of tile.
        empty_corner,
        /// Pairs of empty cells side by side.
        empty_pair,
        /// Empty squares of 2 x 2.
        empty_square,
        /// Empty cells below the source's row, less those above it, where the ooze goes first.
        empty_below,
        /// Empty cells within two steps of the head.
        empty_near_head,
        /// Empty cells that at least one pipe leads into,
        fed_once,
        /// at least two,
        fed_twice,
        /// and at least three.
        fed_thrice,
        /// Pairs of tiles whose pipes meet.
        joints,
        /// Tiles, crosses aside, with a pipe that runs into the edge or a closed side.
        clashes,
        /// Rises steeply as the ooze nears the head.
        urgency,
        /// The entries that the ooze makes before it gets there, up to 10.
        lead,
        /// 1 if the head holds a wrong tile.
        head_blocked,
        /// The ways out of the head that lead to an empty cell or a fitting tile.
        head_exits,
        /// Cells that the ooze has entered.
        flooded,
        /// The actions left before its next entry,
        countdown,
        /// and 1 if that is just one.
        last_action,
        /// For each of `PHASES`, the share of this many cells that is still empty, up to 1.
        phase[PHASES.len()],
    }
}

const PHASES: [f32; 6] = [1.0, 3.0, 7.0, 14.0, 26.0, 38.0];

const LEFT_COLUMN: Cells = 0x0408_1020_4081;
const RIGHT_COLUMN: Cells = LEFT_COLUMN << (WIDTH - 1);
const TOP_ROW: Cells = 0x7f;
const BOTTOM_ROW: Cells = TOP_ROW << (6 * WIDTH);
pub const RIM: Cells = LEFT_COLUMN | RIGHT_COLUMN | TOP_ROW | BOTTOM_ROW;
pub const CORNERS: Cells = (LEFT_COLUMN | RIGHT_COLUMN) & (TOP_ROW | BOTTOM_ROW);
/// The eight cells round the source.
pub const CENTRE: Cells = 0b11100 << (2 * WIDTH) | 0b10100 << (3 * WIDTH) | 0b11100 << (4 * WIDTH);
const ABOVE: Cells = (1 << (3 * WIDTH)) - 1;
const BELOW: Cells = ABOVE << (4 * WIDTH);

impl BoardFeatures {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let count = |cells: Cells| cells.count_ones() as f32;
        let empty = position.empty;
        let neighbours = at_least(step([empty; 4]));
        let abreast = empty & (empty & !LEFT_COLUMN) >> 1;

        let [cross, vertical, horizontal, q, e, c, z] = position.tiles;
        let open = [
            cross | vertical | q | e | bit(SOURCE),
            cross | horizontal | e | c,
            cross | vertical | c | z,
            cross | horizontal | q | z,
        ];
        let led_into = step(open);
        let fed = at_least(led_into);
        // For each side, the cells from which a pipe would find a way on.
        let ways_on = step(open.map(|cells| cells | empty));
        let clashing = (0..4).fold(0, |all, side| all | open[side] & !ways_on[side ^ 2]);

        let (head, actions) = position.end_of_pipe();
        let head_cell = bit(head.cell) & position.dry();
        let around = |cells: Cells| cells | at_least(step([cells; 4]))[0];
        let exits = (0..4)
            .filter(|&side| side != usize::from(head.side) && head_cell & ways_on[side ^ 2] != 0);
        BoardFeatures {
            empty: count(empty),
            empty_alone: count(empty & !neighbours[0]),
            empty_dead_end: count(empty & neighbours[0] & !neighbours[1]),
            empty_open: count(empty & neighbours[3]),
            empty_inner: count(empty & !RIM),
            empty_centre: count(empty & CENTRE),
            empty_corner: count(empty & CORNERS),
            empty_pair: count(abreast) + count(empty & empty >> WIDTH),
            empty_square: count(abreast & abreast >> WIDTH),
            empty_below: count(empty & BELOW) - count(empty & ABOVE),
            empty_near_head: count(empty & around(around(head_cell))),
            fed_once: count(empty & fed[0]),
            fed_twice: count(empty & fed[1]),
            fed_thrice: count(empty & fed[2]),
            joints: count(led_into[0] & open[2]) + count(led_into[1] & open[3]),
            clashes: count(clashing & !cross),
            urgency: 8.0 / (actions + 3) as f32,
            lead: (actions as f32 / FLOW_PERIOD as f32).min(10.0),
            head_blocked: count(head_cell & !empty),
            head_exits: exits.count() as f32,
            flooded: count(position.flooded),
            countdown: position.countdown as f32,
            last_action: f32::from(position.countdown == 1),
            phase: PHASES.map(|cells| (count(empty) / cells).min(1.0)),
        }
    }
}

/// Moves four sets of cells one step: up, right, down and left.
#[inline(always)]
fn step([up, right, down, left]: [Cells; 4]) -> [Cells; 4] {
    [
        up >> WIDTH,
        (right & !RIGHT_COLUMN) << 1,
        (down & !BOTTOM_ROW) << WIDTH,
        (left & !LEFT_COLUMN) >> 1,
    ]
}

/// The cells that are in at least one of the sets, two, three, and all four.
#[inline(always)]
fn at_least(sets: [Cells; 4]) -> [Cells; 4] {
    sets.into_iter()
        .fold([0; 4], |[one, two, three, four], set| {
            [
                one | set,
                two | one & set,
                three | two & set,
                four | three & set,
            ]
        })
}

#[cfg(test)]
mod tests {
    use crate::bots::pipedream::planner::board::{CROSS, HORIZONTAL, RIGHT_DOWN, VERTICAL};

    use super::*;

    #[test]
    fn the_source_is_no_part_of_the_centre() {
        assert_eq!((CENTRE & bit(SOURCE), CENTRE.count_ones()), (0, 8));
    }

    #[test]
    fn the_opening_is_open() {
        let shape = BoardFeatures::of(&Position::opening());
        assert_eq!(
            [shape.empty, shape.empty_inner, shape.empty_centre],
            [48.0, 24.0, 8.0]
        );
        assert_eq!(
            [shape.empty_pair, shape.empty_square, shape.empty_below],
            [80.0, 32.0, 0.0]
        );
        assert_eq!(
            [shape.fed_once, shape.joints, shape.head_exits],
            [1.0, 0.0, 3.0]
        );
    }

    #[test]
    fn pipes_meet_or_clash() {
        let laid = [
            (17, CROSS),
            (10, RIGHT_DOWN),
            (11, VERTICAL),
            (6, HORIZONTAL),
        ];
        let position = laid
            .into_iter()
            .fold(Position::opening(), |position, (cell, tile)| {
                position.with(cell, tile)
            });
        let shape = BoardFeatures::of(&position);
        assert_eq!(
            [shape.joints, shape.clashes, shape.head_blocked],
            [2.0, 2.0, 1.0]
        );
    }
}
