//! How well the roads can reach the empty land: the part of the evaluation that takes a look at the
//! whole of it, because the network sees only three cells far.

use super::grid::Rows;
use super::position::Position;

/// A cell this near to a served cell needs no more road than the network expects.
const NEAR: usize = 3;
/// Beyond this distance, further makes no difference.
const FAR: usize = 20;
/// What each step beyond `NEAR` costs, for each cell.
pub const STEP_COST: i32 = 5;

/// The steps beyond `NEAR` from the served cells to each usable cell, summed.
pub fn remoteness(position: &Position) -> i32 {
    position.instructions.run(
        #[inline(always)]
        || {
            let usable = &position.usable;
            let (mut reached, all) = (position.served(), usable.count());
            let mut steps = 0;
            for distance in 0..FAR {
                if distance >= NEAR {
                    match all.saturating_sub(reached.count()) {
                        0 => break,
                        beyond => steps += beyond as i32,
                    }
                }
                reached = Rows::build(|row| reached.0[row] | reached.beside(row) & usable.0[row]);
            }
            steps
        },
    )
}

/// The usable cells that no road can reach any more.
pub fn stranded(position: &Position) -> Rows {
    position.instructions.run(
        #[inline(always)]
        || {
            let mut reached = position.served();
            reached.flood(&position.usable);
            Rows::build(|row| position.usable.0[row] & !reached.0[row])
        },
    )
}

#[cfg(test)]
mod tests {
    use super::super::features::Terrain;
    use super::super::grid::Site;
    use super::super::vector::Instructions;
    use super::*;

    #[test]
    fn a_closing_wall_makes_land_remote_and_then_strands_it() {
        let mut position = Position::new(Instructions::detect());
        let open = remoteness(&position);
        let gate = Site::on_land(0, 25);
        let wall = |site| site != gate && !Rows::INSIDE_RING.has(site);
        position.reset(|site| wall(site).then_some(Terrain::Factory));
        assert!(remoteness(&position) > open);
        assert_eq!(stranded(&position).count(), 0);
        position.lay_ground(Terrain::Water, &[gate]);
        assert_eq!(stranded(&position).count(), 48 * 48);
    }
}
