//! Each pair of bots, compared on each deal that both played.

use std::sync::Arc;

use serde::Serialize;

use super::Entry;

/// One bot's record against each bot, itself (all zeros) included, in the order of the standings.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeadToHead {
    pub bot: Arc<str>,
    pub wins: Vec<u32>,
    pub ties: Vec<u32>,
    pub losses: Vec<u32>,
}

/// Square tables, with a row and a column for each bot.
pub(super) struct RoundRobin {
    bots: usize,
    wins: Vec<u32>,
    ties: Vec<u32>,
    /// The number of deals that any bot played.
    pub deals: usize,
}

impl RoundRobin {
    pub fn new(entries: &[Entry], bots: usize) -> Self {
        let mut has_played = vec![false; bots];
        for entry in entries {
            has_played[entry.bot] |= entry.turns > 0 || !entry.faulted;
        }
        let mut scores: Vec<_> = entries
            .iter()
            .map(|entry| ((entry.generator, entry.seed), entry.bot, entry.score))
            .collect();
        scores.sort_unstable();
        let mut table = Self {
            bots,
            wins: vec![0; bots * bots],
            ties: vec![0; bots * bots],
            deals: 0,
        };
        for deal in scores.chunk_by(|a, b| a.0 == b.0) {
            table.deals += 1;
            for &(_, bot, score) in deal {
                for &(_, rival, rival_score) in deal.iter().filter(|other| other.1 != bot) {
                    // A bot that never made a move beats none that did, even one whose score is below 0.
                    let is_win = match has_played[bot] == has_played[rival] {
                        true => score > rival_score,
                        false => has_played[bot] && score != rival_score,
                    };
                    table.wins[bot * bots + rival] += u32::from(is_win);
                    table.ties[bot * bots + rival] += u32::from(score == rival_score);
                }
            }
        }
        table
    }

    /// The record of bot number `bot` against each of `rivals`.
    pub fn record(&self, label: &Arc<str>, bot: usize, rivals: &[usize]) -> HeadToHead {
        let row = |table: &[u32]| rivals.iter().map(|r| table[bot * self.bots + r]).collect();
        HeadToHead {
            bot: label.clone(),
            wins: row(&self.wins),
            ties: row(&self.ties),
            losses: rivals
                .iter()
                .map(|rival| self.wins[rival * self.bots + bot])
                .collect(),
        }
    }

    /// A bot's wins, ties and losses against all the others.
    pub fn totals(&self, bot: usize) -> [u64; 3] {
        (0..self.bots).fold([0; 3], |[wins, ties, losses], rival| {
            [
                wins + u64::from(self.wins[bot * self.bots + rival]),
                ties + u64::from(self.ties[bot * self.bots + rival]),
                losses + u64::from(self.wins[rival * self.bots + bot]),
            ]
        })
    }
}
