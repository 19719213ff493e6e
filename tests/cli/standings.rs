//! Standings as text, as JSON and in standings.csv.

use serde_json::{Value, json};

use crate::support::Workdir;

fn column(standings: &Value, name: &str) -> Value {
    let rows = standings["standings"].as_array().unwrap();
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn points_and_means_follow_from_results_csv() {
    let dir = Workdir::new();
    let bots = "--bot random --bot greedy --bot twin=greedy";
    let command = format!("tournament pipedream {bots} --seeds 1-6 --out run --json");
    let printed = dir.run(&command).exits(0).json();
    assert_eq!(column(&printed, "bot"), json!(["greedy", "twin", "random"]));
    assert_eq!(column(&printed, "rank"), json!([1, 1, 3]));
    assert_eq!(printed["head_to_head"][0]["ties"][1], 6);

    let results = dir.rows("run/results.csv");
    let gradebook = dir.rows("run/standings.csv");
    for (row, line) in printed["standings"]
        .as_array()
        .unwrap()
        .iter()
        .zip(gradebook)
    {
        let (mut points, mut total) = (0.0, 0.0);
        for own in results.iter().filter(|game| row["bot"] == game["bot"]) {
            let score: f64 = own["score"].parse().unwrap();
            total += score;
            for rival in results
                .iter()
                .filter(|g| g["seed"] == own["seed"] && *g != own)
            {
                let lead = score.total_cmp(&rival["score"].parse().unwrap());
                points += f64::from(lead as i8 + 1) / 2.0;
            }
        }
        assert_eq!(
            (&row["points"], &row["mean"]),
            (&json!(points), &json!(total / 6.0))
        );
        assert_eq!(row["bot"], line["bot"]);
        assert_eq!(line["points"].parse(), Ok(points));
        assert!((line["uniform mean"].parse::<f64>().unwrap() - total / 6.0).abs() < 1e-4);
    }
}

#[test]
fn report_works_it_all_out_again_from_the_folder() {
    let dir = Workdir::new();
    let played = dir.run("tournament pipedream --bot random --bot greedy --seeds 1-4 --out run");
    let played = played.exits(0).says("95% interval").says("Head to head");
    let gradebook = dir.read("run/standings.csv");
    std::fs::remove_file(dir.path("run/standings.csv")).unwrap();
    assert_eq!(dir.run("report run").exits(0).stdout, played.stdout);
    assert_eq!(dir.read("run/standings.csv"), gradebook);
}

#[test_with::executable(python3)]
#[test]
fn the_flags_choose_the_order_and_what_a_fault_costs() {
    let dir = Workdir::new();
    dir.python("quitter.py", "play('greedy', turns=10)");
    dir.python("idle.py", r#"say(READY, *['{"action":"reject"}'] * 3)"#);
    dir.run("tournament pentocity --bot quitter.py --bot idle.py --seeds 1-2 --out run")
        .exits(0);
    let report = |flags: &str| {
        dir.run(&format!("report run --json {flags}"))
            .exits(0)
            .json()
    };
    let kept = report("--rank-by worst");
    assert_eq!(kept["rank_by"], "worst");
    assert_eq!(column(&kept, "bot"), json!(["quitter", "idle"]));
    assert_eq!(column(&kept, "faults"), json!([2, 0]));
    let zeroed = report("--fault-score zero");
    assert_eq!(column(&zeroed, "mean"), json!([0.0, 0.0]));
    assert_eq!(column(&zeroed, "points"), json!([1.0, 1.0]));
    assert_ne!(dir.rows("run/results.csv")[1]["score"], "0");
    dir.run("report run --rank-by luck")
        .exits(2)
        .says("points, mean, worst");
}

#[test]
fn one_game_has_no_interval_and_no_nan() {
    let dir = Workdir::new();
    let ran = dir.run("tournament pipedream --bot random --seeds 1 --out run");
    let shown = ran.exits(0).stdout + &dir.read("run/standings.csv");
    assert!(!shown.contains("NaN") && !shown.contains("inf"), "{shown}");
    assert_eq!(dir.rows("run/standings.csv")[0]["mean_low"], "");
}

#[test]
fn repeats_of_a_list_or_a_fixed_generator_give_no_interval() {
    let dir = Workdir::new();
    dir.write("requests.txt", "X 2x2");
    let deals = "--generator g6 --generator requests.txt --seeds 1-3";
    dir.run(&format!(
        "tournament pentocity --bot random {deals} --out run"
    ))
    .exits(0)
    .says("Every seed deals the same in g6, requests.txt");
    std::fs::remove_file(dir.path("requests.txt")).unwrap();
    let report = dir.run("report run --json").exits(0).json();
    assert_eq!(column(&report, "interval"), json!([null]));
    assert_eq!(column(&report, "games"), json!([6]));
}
