//! The Pipe Dream planner under the real referee.

use crate::support::Workdir;

#[test]
fn the_lowest_effort_holds_a_floor_and_repeats_its_games() {
    let dir = Workdir::new();
    let [first, second] = ["first", "second"].map(|out| {
        let games = "--bot 'planner --effort 1' --generator uniform --seeds 1-6";
        dir.run(&format!("tournament pipedream {games} --out {out}"))
            .exits(0);
        dir.scores(out)
    });
    assert_eq!(first, second);
    assert!(first.iter().all(|row| row["status"] == "ok"), "{first:?}");
    let scores: Vec<i32> = first
        .iter()
        .map(|row| row["score"].parse().unwrap())
        .collect();
    assert!(scores.iter().sum::<i32>() >= 6 * 105, "{scores:?}");
}

#[test]
fn tight_limits_cause_no_fault() {
    // The CPU clock, because a busy machine can stall any bot for 50 ms of wall time.
    for limit in ["--move-time 50ms", "--game-time 1s"] {
        let command = format!("play pipedream --bot planner --seed 2 --clock cpu {limit} --json");
        let result = Workdir::new().run(&command).exits(0).json();
        assert_eq!(result["status"], "ok", "{limit}");
        assert!(result["score"].as_i64().unwrap() > 0, "{limit}: {result}");
    }
}
