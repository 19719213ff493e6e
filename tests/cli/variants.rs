//! Variants of the rules, through every command.

use serde_json::{Value, json};

use crate::support::Workdir;

#[test]
fn a_variant_is_logged_replayed_resumed_and_drawn_under_one_name() {
    let dir = Workdir::new();
    let play = "tournament pentocity --bot greedy --bot random --out run";
    dir.run(&format!(
        "{play} --seeds 1 --rules Standard:rejections=5,side=12,pond_bonus=2"
    ))
    .exits(0);
    let canonical = "standard:side=12,rejections=5";
    dir.run(&format!("{play} --seeds 2 --resume --rules {canonical}"))
        .exits(0);
    dir.run(&format!("{play} --resume --rules standard:side=13"))
        .exits(2)
        .says("--rules");

    let rows = dir.scores("run");
    assert_eq!(rows.len(), 4);
    for row in &rows {
        assert_eq!([&row["rules"], &row["status"]], [canonical, "ok"]);
        assert!((20..200).contains(&row["score"].parse::<i32>().unwrap()));
    }
    dir.run("replay run").exits(0);

    let log = "run/games/greedy/uniform-1.csv";
    let input = dir.run(&format!("replay {log} --input")).exits(0).stdout;
    let lines: Vec<Value> = input.lines().map(|line| line.parse().unwrap()).collect();
    let parameters =
        json!({"side": 12, "rejections": 5, "pond_bonus": 2, "field_bonus": 2, "ring_road": true});
    assert_eq!(lines[0]["parameters"], parameters);
    assert_eq!(lines[1]["board"], json!(vec!["............"; 12]));
    assert_eq!(lines[lines.len() - 2]["rejections"], 4);

    dir.run(&format!("view {log} --out board.svg")).exits(0);
    assert!(dir.read("board.svg").contains("H1200V1200"));
}

#[test]
fn the_built_in_bots_that_follow_a_variant_play_a_default_tournament() {
    for (game, rules) in [
        ("pentocity", "standard:side=10,ring_road=false"),
        ("pentocity", "columbia-2016:side=15,field_bonus=9"),
        (
            "pipedream",
            "standard:first_flow=20,flow_period=1,destroy_cost=0",
        ),
    ] {
        let dir = Workdir::new();
        dir.run(&format!(
            "tournament {game} --rules {rules} --seeds 1-2 --out run"
        ))
        .exits(0);
        let rows = dir.scores("run");
        assert!(
            rows.iter()
                .any(|row| row["bot"] == "greedy" && row["score"] != "0")
        );
        assert!(
            rows.iter()
                .all(|row| row["bot"] != "planner" && row["status"] == "ok")
        );
    }
}

#[test]
fn a_bad_variant_or_a_planner_is_refused_before_any_game() {
    let dir = Workdir::new();
    for (flags, message) in [
        (
            "--bot planner --rules standard:side=30",
            "does not know the rules",
        ),
        ("--bot greedy --rules standard:side=51", "from 10 to 50"),
        (
            "--bot greedy --rules standard:size=30",
            "choose from side, rejections",
        ),
    ] {
        dir.run(&format!("tournament pentocity {flags} --out run"))
            .exits(2)
            .says(message);
        assert!(!dir.path("run").exists());
    }
}
