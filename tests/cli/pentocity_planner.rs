//! The Pentocity planner under the real referee.

use crate::support::Workdir;

#[test]
fn effort_1_keeps_its_floor_and_repeats_itself() {
    let dir = Workdir::new();
    let scores = |out: &str| -> Vec<i32> {
        let deals = "--suite columbia-2016 --rules standard --seeds 1,2 --logs none";
        let bot = "--bot 'planner --effort 1'";
        dir.run(&format!("tournament pentocity {deals} {bot} --out {out}"))
            .exits(0);
        let mut rows = dir.rows(&format!("{out}/results.csv"));
        assert!(rows.iter().all(|row| row["status"] == "ok"), "{rows:?}");
        rows.sort_by_key(|row| (row["generator"].clone(), row["seed"].clone()));
        rows.iter()
            .map(|row| row["score"].parse().unwrap())
            .collect()
    };
    let first = scores("first");
    assert_eq!(first.len(), 28);
    assert!(first.iter().sum::<i32>() >= 28 * 2300, "{first:?}");
    assert!(first.iter().all(|&score| score >= 2000), "{first:?}");
    assert_eq!(scores("again"), first);
}

#[test]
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
