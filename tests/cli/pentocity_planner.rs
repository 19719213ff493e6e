//! The Pentocity planner under the real referee.

use crate::support::Workdir;

/// Any change to the moves shows here. After a deliberate one, update the score.
#[test]
fn a_whole_game_keeps_its_score() {
    let game = "play pentocity --bot 'planner --effort 2' --generator tanks --seed 1";
    // Without limits, because a slow machine would make the planner cut its search.
    let command = format!("{game} --move-time off --game-time off --json");
    assert_eq!(Workdir::new().run(&command).exits(0).json()["score"], 2289);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "needs --release")]
fn tight_limits_cut_a_high_effort_short_and_cause_no_fault() {
    // The CPU clock, because a busy machine can stall any bot for 50 ms of wall time.
    for limit in [
        "--move-time 50ms --generator factories",
        "--game-time 2s --generator factories",
        "--move-time 50ms --generator drift",
        "--game-time 2s --generator drift",
    ] {
        let game = "play pentocity --bot 'planner --effort 10000' --seed 2";
        let command = format!("{game} --clock cpu {limit} --json");
        let result = Workdir::new().run(&command).exits(0).json();
        assert_eq!(result["status"], "ok", "{limit}");
        assert!(
            result["score"].as_i64().unwrap() > 1900,
            "{limit}: {result}"
        );
    }
}
