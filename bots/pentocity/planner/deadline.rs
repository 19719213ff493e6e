//! Cuts the search short when the referee's limits are too tight for the effort, and only then.

use std::time::{Duration, Instant};

use tilejudge::bot::Limits;

/// The share of a move's limit that may be used. The rest is a margin for a busy machine.
const MOVE_SHARE: u32 = 6;
/// What is set aside for each move still to come, to play it at the lowest effort.
const RESERVE: Duration = Duration::from_millis(2);
/// Far more than a move takes for each unit of effort. With this much time left for a move, the
/// game's clock is ignored, so that a brief stall cannot change the moves.
const AMPLE: Duration = Duration::from_millis(3);
/// With less than this for a move, only the lowest effort is safe.
const SCANT: Duration = Duration::from_millis(2);

/// When to stop searching.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadline {
    Never,
    At(Instant),
    /// There is time for the lowest effort only.
    Now,
}

impl Deadline {
    /// The deadline of a move that starts now.
    pub fn new(limits: &Limits, time_left_ms: Option<u64>, moves_left: u32, effort: u32) -> Self {
        let for_move = (limits.move_ms).map(|limit| Duration::from_millis(limit) / MOVE_SHARE);
        let of_game = time_left_ms
            .map(|left| (Duration::from_millis(left) / (moves_left + 20)).saturating_sub(RESERVE))
            .filter(|&share| share < AMPLE * effort);
        match for_move.into_iter().chain(of_game).min() {
            Some(time) if time < SCANT => Deadline::Now,
            time => (time.and_then(|time| Instant::now().checked_add(time)))
                .map_or(Deadline::Never, Deadline::At),
        }
    }

    pub fn has_passed(self) -> bool {
        match self {
            Deadline::Never => false,
            Deadline::At(instant) => Instant::now() >= instant,
            Deadline::Now => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tight_limits_set_a_deadline() {
        let mut limits = Limits::default();
        assert_eq!(Deadline::new(&limits, None, 400, 16), Deadline::Never);
        assert_eq!(
            Deadline::new(&limits, Some(300_000), 400, 16),
            Deadline::Never
        );
        assert!(matches!(
            Deadline::new(&limits, Some(9000), 400, 16),
            Deadline::At(_)
        ));
        assert_eq!(Deadline::new(&limits, Some(500), 400, 16), Deadline::Now);
        limits.move_ms = Some(5);
        assert!(Deadline::new(&limits, None, 400, 16).has_passed());
        limits.move_ms = Some(u64::MAX);
        assert!(!Deadline::new(&limits, Some(u64::MAX), 0, u32::MAX).has_passed());
    }
}
