//! Which of one bot's games are worth a look.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::records::{FaultScore, GameResult};

/// This many of a bot's faulted games are shown.
pub const MOST_FAULTS: usize = 5;

pub fn best<'a>(games: &[&'a GameResult], rule: FaultScore) -> Option<&'a GameResult> {
    // Unlike `max_by_key`, this gives the first of equals.
    games
        .iter()
        .copied()
        .min_by_key(|game| Reverse(rule.score(game)))
}

pub fn worst<'a>(games: &[&'a GameResult], rule: FaultScore) -> Option<&'a GameResult> {
    games.iter().copied().min_by_key(|game| rule.score(game))
}

/// The faulted games, with a list for each status and reason.
pub fn kinds_of_fault<'a>(games: &[&'a GameResult]) -> Vec<Vec<&'a GameResult>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for &game in games.iter().filter(|game| game.status.is_fault()) {
        kinds
            .entry((game.status, &game.reason))
            .or_default()
            .push(game);
    }
    kinds.into_values().collect()
}

/// The games to replay, most wanted first: a fault, if there is one, the worst and the best, and more faults.
pub fn worth_replaying<'a>(games: &[&'a GameResult]) -> Vec<Option<&'a GameResult>> {
    let (kinds, mut wanted) = (kinds_of_fault(games), Vec::new());
    // Each kind of fault gets one before any gets two.
    let nth_of_each = |nth| kinds.iter().filter_map(move |kind| kind.get(nth).copied());
    let mut faults = (0..MOST_FAULTS).flat_map(nth_of_each).take(MOST_FAULTS);
    wanted.push(faults.next());
    // Under both rules, so that no change of the ranking loses a replay.
    for rule in [FaultScore::Keep, FaultScore::Zero] {
        wanted.extend([worst(games, rule), best(games, rule)]);
    }
    wanted.extend(faults.map(Some));
    wanted
}
