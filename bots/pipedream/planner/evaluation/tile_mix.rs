//! Learns the chance of each tile from the tiles seen so far.
//!
//! Two hypotheses compete: that all tiles are alike, and that the mix is uneven and may drift. Each
//! counts for as much as it has predicted well, so an even deal is played almost as if known to be.

use crate::bots::pipedream::planner::board::TILES;

const EVEN: f32 = 1.0 / TILES as f32;
/// The belief in an uneven mix before any tile is seen.
const FIRST_BELIEF: f32 = 0.04;
/// The uneven hypothesis starts as if it had seen this many of each tile.
const HEAD_START: f32 = 2.0;
/// What is left of a sighting after each new tile.
const MEMORY: f32 = 0.98;

pub struct TileMix {
    sightings: [f32; TILES],
    /// The belief that the mix is uneven.
    belief: f32,
}

impl TileMix {
    pub fn new() -> Self {
        TileMix {
            sightings: [0.0; TILES],
            belief: FIRST_BELIEF,
        }
    }

    pub fn see(&mut self, tile: u8) {
        let uneven = self.belief * self.uneven()[usize::from(tile)];
        self.belief = (uneven / (uneven + (1.0 - self.belief) * EVEN)).min(0.999);
        self.sightings = self.sightings.map(|count| count * MEMORY);
        self.sightings[usize::from(tile)] += 1.0;
    }

    pub fn chances(&self) -> [f32; TILES] {
        self.uneven()
            .map(|chance| EVEN + self.belief * (chance - EVEN))
    }

    fn uneven(&self) -> [f32; TILES] {
        let total = self.sightings.iter().sum::<f32>() + HEAD_START * TILES as f32;
        self.sightings.map(|count| (count + HEAD_START) / total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(tiles: impl Iterator<Item = u8>) -> [f32; TILES] {
        let mut mix = TileMix::new();
        tiles.for_each(|tile| mix.see(tile));
        mix.chances()
    }

    #[test]
    fn a_short_run_of_one_tile_changes_little() {
        let chances = after([0, 3, 3, 5, 1, 3, 2].into_iter());
        assert!(chances.iter().all(|chance| (chance - EVEN).abs() < 0.02));
    }

    #[test]
    fn a_narrow_mix_is_learnt_and_a_shift_is_followed() {
        let bends = (3..7).cycle().take(40);
        let chances = after(bends.clone());
        assert!(chances[0] < 0.06 && chances[3] > 0.19, "{chances:?}");
        assert!((chances.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        let shifted = after(bends.chain([0; 15]));
        assert!(shifted[0] > 0.25, "{shifted:?}");
    }
}
