//! Traits of the good routes: what they still need, and how safe they are.

use super::appraisal::{Appraisal, Appraiser};
use super::futures::FUTURES;
use super::grid::{CROSS, HORIZONTAL, LEFT_UP, TILES, VERTICAL, bit};
use super::odds;
use super::position::Position;
use super::traits::traits;
use super::votes::Votes;

traits! {
    /// Means over the routes, by their shares, unless they say otherwise.
    Outlook {
        /// Crosses still to be placed,
        needed_crosses,
        /// straights,
        needed_straights,
        /// and bends.
        needed_bends,
        /// Grows as the needs bunch on a few kinds of tile.
        imbalance,
        /// Needed crosses, squared, for each empty cell.
        cross_crowding,
        /// How far the need of a cross falls short of one, which makes the next cross a waste.
        unwanted_crosses,
        /// The same, summed over the straights,
        unwanted_straights,
        /// and over the bends.
        unwanted_bends,
        /// Needed crosses that are in the queue,
        crosses_in_view,
        /// and other needed tiles that are.
        others_in_view,
        /// The need of the tiles in the queue, against that of an average queue.
        queue_needed,
        /// Cells that hold a wrong tile.
        blocked,
        /// Destroys that only make room for surplus tiles, in an average future.
        overflow,
        /// The part of the futures in which the ooze outruns the route.
        late,
        /// The root of that mean, since the first bit of danger says most.
        late_root,
        /// Cells that lack their tile among the ooze's next 3,
        gaps_in_3,
        /// its next 8,
        gaps_in_8,
        /// and its next 16.
        gaps_in_16,
        /// 1 if the route's last cell is empty.
        open_tail,
        /// The bits that it takes to name a route.
        entropy,
        /// The part of the weight that is for a route at all, and not for waiting.
        turnout,
        /// How far a future's points lie from the appraisal, on average.
        spread,
        /// By how much they lie more than `DISASTER` below it, on average.
        peril,
    }
}

const DISASTER: f32 = 25.0;

/// How many more of each tile the queue holds than an average one of its length. Traits that are
/// weighted by this stay fair as a line of the search uses the queue up.
#[inline(always)]
pub fn surplus(in_view: &[u8; TILES]) -> [f32; TILES] {
    let average = f32::from(in_view.iter().sum::<u8>()) / TILES as f32;
    in_view.map(|count| f32::from(count) - average)
}

/// Sums a number for each tile into crosses, straights and bends.
#[inline(always)]
pub fn by_family(numbers: [f32; TILES]) -> [f32; 3] {
    [
        numbers[usize::from(CROSS)],
        numbers[usize::from(VERTICAL)] + numbers[usize::from(HORIZONTAL)],
        numbers[usize::from(LEFT_UP)..].iter().sum(),
    ]
}

impl Outlook {
    #[inline(always)]
    pub fn of(
        appraiser: &Appraiser,
        position: &Position,
        in_view: &[u8; TILES],
        appraisal: &Appraisal,
    ) -> (Self, Votes) {
        let (mut it, mut needed) = (Outlook::default(), [0.0_f32; TILES]);
        let votes = Votes::poll(
            appraiser,
            appraisal,
            #[inline(always)]
            |route, rating, part| {
                let needs = &rating.needs;
                let (mut squares, mut seen) = (0, 0);
                for (tile, &count) in needs.counts.iter().enumerate() {
                    needed[tile] += part * f32::from(count);
                    squares += u16::from(count).pow(2);
                    seen += count.min(in_view[tile]);
                }
                let crosses_seen =
                    needs.counts[usize::from(CROSS)].min(in_view[usize::from(CROSS)]);
                let gaps = route.gaps(needs);
                it.imbalance += part * f32::from(squares);
                it.crosses_in_view += part * f32::from(crosses_seen);
                it.others_in_view += part * f32::from(seen - crosses_seen);
                it.blocked += part * f32::from(needs.blocked);
                it.overflow += part * f32::from(rating.weighing.overflow) / FUTURES as f32;
                it.late += part * rating.late.len() as f32 / FUTURES as f32;
                let coming = gaps >> position.entries;
                it.gaps_in_3 += part * (coming & 0b111).count_ones() as f32;
                it.gaps_in_8 += part * (coming & 0xff).count_ones() as f32;
                it.gaps_in_16 += part * coming.count_ones() as f32;
                it.open_tail += part * f32::from(position.empty & bit(route.tail.cell) != 0);
                it.entropy += part * (rating.member.stands_for - odds::log2(rating.share));
                it.turnout += part;
            },
        );
        [it.needed_crosses, it.needed_straights, it.needed_bends] = by_family(needed);
        [
            it.unwanted_crosses,
            it.unwanted_straights,
            it.unwanted_bends,
        ] = by_family(needed.map(|count| (1.0 - count).max(0.0)));
        it.imbalance /= 1.0 + needed.iter().sum::<f32>();
        it.cross_crowding =
            it.needed_crosses * it.needed_crosses / (4 + position.empty.count_ones()) as f32;
        it.queue_needed = surplus(in_view)
            .iter()
            .zip(needed)
            .map(|(more, count)| more * count.sqrt())
            .sum();
        it.late_root = it.late.sqrt();
        for &total in &appraisal.totals {
            let shortfall = appraisal.points - appraiser.points(total);
            it.spread += shortfall.abs() / FUTURES as f32;
            it.peril += (shortfall - DISASTER).max(0.0) / FUTURES as f32;
        }
        (it, votes)
    }
}
