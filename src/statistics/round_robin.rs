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

/// Each bot's record, in the order of `bots`, and the number of deals that any bot played.
pub(super) fn play(entries: &[Entry], bots: &[Arc<str>]) -> (Vec<HeadToHead>, usize) {
    let mut has_played = vec![false; bots.len()];
    let mut scores = Vec::with_capacity(entries.len());
    for entry in entries {
        has_played[entry.bot] |= entry.turns > 0 || !entry.faulted;
        scores.push(((entry.generator, entry.seed), entry.bot, entry.score));
    }
    scores.sort_unstable();
    let mut records = Vec::from_iter(bots.iter().map(|bot| HeadToHead {
        bot: bot.clone(),
        wins: vec![0; bots.len()],
        ties: vec![0; bots.len()],
        losses: vec![0; bots.len()],
    }));
    let deals = scores.chunk_by(|a, b| a.0 == b.0);
    for deal in deals.clone() {
        for &(_, bot, score) in deal {
            for &(_, rival, rival_score) in deal.iter().filter(|other| other.1 != bot) {
                if score == rival_score {
                    records[bot].ties[rival] += 1;
                // A bot that never made a move loses to one that did, even if that one scored below 0.
                } else if (has_played[bot], score) > (has_played[rival], rival_score) {
                    records[bot].wins[rival] += 1;
                } else {
                    records[bot].losses[rival] += 1;
                }
            }
        }
    }
    (records, deals.count())
}

impl HeadToHead {
    /// The same record, against the bots with these indexes.
    pub(super) fn against(&self, rivals: &[usize]) -> Self {
        let pick = |counts: &[u32]| rivals.iter().map(|&rival| counts[rival]).collect();
        Self {
            bot: self.bot.clone(),
            wins: pick(&self.wins),
            ties: pick(&self.ties),
            losses: pick(&self.losses),
        }
    }
}
