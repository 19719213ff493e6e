//! Which games a run plays, and which of them a shard does.

use crate::deals::Seeds;
use crate::records::Shard;

/// The most games that one run may have.
pub const MAX_GAMES: usize = 10_000_000;

/// One bot on one deal. The indexes are into lists that are sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fixture {
    pub bot: usize,
    pub generator: usize,
    pub seed: u64,
}

/// Every bot on every deal: by seed, then generator, then bot.
pub fn fixtures(
    bots: usize,
    generators: usize,
    seeds: &Seeds,
    shard: Option<Shard>,
) -> impl Iterator<Item = Fixture> {
    let deals = seeds
        .as_slice()
        .iter()
        .flat_map(move |&seed| (0..generators).map(move |at| (at, seed)));
    let all = deals.flat_map(move |(generator, seed)| {
        (0..bots).map(move |bot| Fixture {
            bot,
            generator,
            seed,
        })
    });
    all.enumerate()
        .filter(move |&(index, _)| {
            shard.is_none_or(|shard| owner(index, shard.count) == shard.index)
        })
        .map(|(_, fixture)| fixture)
}

/// Each shard takes one game from every block of `count`. Blocks are turned by a scrambled
/// amount, so that no shard gets all the games of a slow bot or generator.
fn owner(index: usize, count: usize) -> usize {
    let turn = ((index / count) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
    1 + (index + turn as usize) % count
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn shards_share_the_games_evenly_and_mix_the_bots() {
        let seeds: Seeds = "1-50".parse().unwrap();
        for count in [1, 2, 3, 6, 7, 1000] {
            let share =
                |index| fixtures(3, 2, &seeds, Some(Shard { index, count })).collect::<Vec<_>>();
            let shares: Vec<_> = (1..=count).map(share).collect();
            assert_eq!(shares.concat().len(), 300);
            assert_eq!(shares.iter().flatten().collect::<HashSet<_>>().len(), 300);
            for share in shares.iter().filter(|_| count < 10) {
                assert!(share.len().abs_diff(300 / count) <= 1);
                assert_eq!(
                    share
                        .iter()
                        .map(|fixture| fixture.bot)
                        .collect::<HashSet<_>>()
                        .len(),
                    3
                );
            }
        }
    }
}
