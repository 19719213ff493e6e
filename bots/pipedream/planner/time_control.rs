//! Cuts the effort, only when the referee's limits are too tight for it.

use std::time::Duration;

/// A search may be planned to take this part of the time allowed, which leaves room for a busy
/// machine to stall it.
const PLANNED_PART: f64 = 1.0 / 8.0;
/// The lowest effort, which is worth much more than no search, may take up to this part.
const LAST_RESORT_PART: f64 = 1.0 / 3.0;
/// The units of effort that it really takes, since a search runs at least one whole round.
const SMALLEST_SEARCH: f64 = 2.0;
/// A search may take this many times its even share of the game's time, since later moves can make
/// up for it.
const GAME_TIME_LENIENCE: f64 = 4.0;
/// Searches that a game may still need once the grid is full.
const LATE_SEARCHES: u32 = 12;

pub struct TimeControl {
    move_ms: Option<u64>,
    /// Milliseconds for each unit of effort in the last few searches, and in the fastest of all.
    recent: [f64; 3],
    fastest: f64,
}

impl TimeControl {
    pub fn new(move_ms: Option<u64>) -> Self {
        TimeControl {
            move_ms,
            recent: [f64::INFINITY; 3],
            fastest: f64::INFINITY,
        }
    }

    pub fn record(&mut self, effort_spent: f64, took: Duration) {
        self.recent.rotate_right(1);
        self.recent[0] = took.as_secs_f64() * 1000.0 / effort_spent;
        self.fastest = self.fastest.min(self.recent[0]);
    }

    /// Notes a turn without a search. If stalls were the cause, a later turn can then try again.
    pub fn skip(&mut self) {
        self.recent.rotate_right(1);
        self.recent[0] = self.fastest;
    }

    /// As much of the `wanted` effort as this turn can afford; 0 if there is no time to search at
    /// all.
    pub fn allowed(&self, wanted: u32, time_left_ms: Option<u64>, empty_cells: u32) -> u32 {
        let per_search =
            |left| GAME_TIME_LENIENCE * left as f64 / f64::from(empty_cells + LATE_SEARCHES);
        let limits = [
            self.move_ms.map(|ms| ms as f64),
            time_left_ms.map(per_search),
        ];
        let Some(limit) = limits.into_iter().flatten().reduce(f64::min) else {
            return wanted;
        };
        // The median, so that one stall does not change the game.
        let mut recent = self.recent;
        recent.sort_by(f64::total_cmp);
        let affordable = limit / recent[1];
        let least = u32::from(affordable * LAST_RESORT_PART >= SMALLEST_SEARCH);
        ((affordable * PLANNED_PART) as u32).clamp(least, wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time_control(move_ms: Option<u64>, unit_ms: [u64; 3]) -> TimeControl {
        let mut time_control = TimeControl::new(move_ms);
        for ms in unit_ms {
            time_control.record(1.0, Duration::from_millis(ms));
        }
        time_control
    }

    #[test]
    fn wide_limits_never_cut_the_effort() {
        assert_eq!(TimeControl::new(None).allowed(20, None, 48), 20);
        assert_eq!(
            time_control(Some(10_000), [1, 9_000, 1]).allowed(20, Some(300_000), 48),
            20
        );
        assert_eq!(
            time_control(Some(10_000), [50; 3]).allowed(20, Some(300_000), 48),
            20
        );
    }

    #[test]
    fn tight_limits_cut_it_as_far_as_they_must() {
        assert_eq!(
            time_control(Some(50), [1; 3]).allowed(20, Some(300_000), 48),
            6
        );
        assert_eq!(time_control(Some(50), [8; 3]).allowed(20, None, 48), 1);
        assert_eq!(time_control(Some(50), [10; 3]).allowed(20, None, 48), 0);
        assert_eq!(time_control(None, [1; 3]).allowed(20, Some(600), 48), 5);
        assert_eq!(time_control(None, [1; 3]).allowed(20, Some(0), 48), 0);
    }

    #[test]
    fn searching_resumes_after_stalls_but_not_on_a_slow_machine() {
        for (unit_ms, expected) in [([1, 40, 40], 6), ([40; 3], 0)] {
            let mut time_control = time_control(Some(50), unit_ms);
            assert_eq!(time_control.allowed(20, None, 48), 0);
            (0..2).for_each(|_| time_control.skip());
            assert_eq!(time_control.allowed(20, None, 48), expected);
        }
    }
}
