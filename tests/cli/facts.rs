//! A game's facts, where two bots' points differ, and `report --worst`.

use serde_json::Value;

use crate::support::{Row, Workdir};

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// Plays two bots on two deals, and gives `facts.csv`. The gap between them must add up.
fn facts(dir: &Workdir, game_and_flags: &str) -> Vec<Row> {
    let args = format!("tournament {game_and_flags} --seeds 1-2 --out run --json");
    let found = dir.run(&args).exits(0).json();
    let [first, second] = [0, 1].map(|rank| found["standings"][rank]["mean"].as_f64().unwrap());
    let parts = found["score_gaps"][0]["parts"].as_array().unwrap().iter();
    let total: f64 = parts.map(|part| part["difference"].as_f64().unwrap()).sum();
    assert_eq!(total, first - second);

    let rows = dir.rows("run/facts.csv");
    let objects: Vec<Value> = serde_json::from_str(&dir.read("run/facts.json")).unwrap();
    assert_eq!((rows.len(), objects.len()), (4, 4));
    for (row, object) in rows.iter().zip(&objects) {
        for (name, cell) in row {
            assert_eq!(
                object[name]
                    .to_string()
                    .trim_matches('"')
                    .replace("null", ""),
                *cell
            );
        }
    }
    rows
}

#[test]
fn pentocitys_facts_account_for_every_cell_and_point() {
    let dir = Workdir::new();
    for row in facts(&dir, "pentocity --bot greedy --bot random") {
        let uses = ["building", "road", "water", "park", "empty"];
        let cells = uses.map(|name| number(&row, &format!("{name}_cells")));
        assert_eq!(cells.iter().sum::<f64>(), 2500.0);
        assert_eq!(
            cells[0] + number(&row, "bonus_points"),
            number(&row, "score")
        );
        let log = dir.rows(&format!(
            "run/games/{}/uniform-{}.csv",
            row["bot"], row["seed"]
        ));
        let rejected = log.iter().filter(|turn| turn["action"] == "reject");
        let rejected = rejected.map(|turn| format!("{}@{}", turn["dealt"], turn["turn"]));
        assert_eq!(row["rejected"], Vec::from_iter(rejected).join(" "));
    }
    dir.run("report run").says("from land lost to roads");
}

#[test]
fn pipe_dreams_facts_account_for_every_point() {
    for row in facts(&Workdir::new(), "pipedream --bot greedy --bot random") {
        let [entries, crossings, destroys] =
            ["entries", "crossings", "destroys"].map(|name| number(&row, name));
        assert_eq!(
            2.0 * entries + 5.0 * crossings - 3.0 * destroys,
            number(&row, "score")
        );
    }
}

#[test]
fn a_gap_is_not_explained_from_some_of_the_logs() {
    let dir = Workdir::new();
    facts(&dir, "pipedream --bot greedy --bot random");
    let logs = ["1", "2"].map(|seed| dir.path(&format!("run/games/greedy/uniform-{seed}.csv")));
    std::fs::copy(&logs[0], &logs[1]).unwrap();
    let found = dir.run("report run --json").exits(0).json();
    assert_eq!(found["score_gaps"], serde_json::json!([]));
    assert_eq!(dir.rows("run/facts.csv").len(), 3);
}

#[test]
fn the_facts_follow_a_variant() {
    let dir = Workdir::new();
    let rules = "standard:side=12,rejections=5,pond_bonus=7";
    for row in facts(
        &dir,
        &format!("pentocity --bot greedy --bot random --rules {rules}"),
    ) {
        let uses = ["building", "road", "water", "park", "empty"];
        assert_eq!(
            uses.map(|name| number(&row, &format!("{name}_cells")))
                .iter()
                .sum::<f64>(),
            144.0
        );
        assert_eq!(row["rejected"].split(' ').count(), 5);
        let points = 7.0 * number(&row, "pond_share") + 2.0 * number(&row, "field_share");
        assert_eq!(
            (points * number(&row, "residences")).round(),
            number(&row, "bonus_points")
        );
    }
    let rules = "standard:entry_points=3,crossing_bonus=11,destroy_cost=1";
    facts(
        &Workdir::new(),
        &format!("pipedream --bot greedy --bot random --rules {rules}"),
    );
}

#[test]
fn the_worst_deals_are_measured_against_kept_versions_and_can_be_played_again() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-6 --tag best --out best")
        .exits(0);
    dir.run("tournament pipedream --bot random --seeds 1-6 --out run")
        .exits(0);
    let [best, own] = ["best", "run"].map(|run| dir.rows(&format!("{run}/results.csv")));
    let gap = |(best, own): (&Row, &Row)| (number(best, "score") - number(own, "score")) as i64;
    let mut gaps = Vec::from_iter(best.iter().zip(&own).map(gap));
    gaps.sort_by_key(|gap| -gap);

    let found = dir.run("report run --worst 2 --json").exits(0).json();
    let deals = found["worst_deals"].as_array().unwrap();
    let listed = |deal: &Value| deal["best"].as_i64().unwrap() - deal["score"].as_i64().unwrap();
    assert_eq!(Vec::from_iter(deals.iter().map(listed)), gaps[..2]);
    assert_eq!(deals[0]["best_bot"], "@best");
    assert!(deals[0]["facts"]["entries"].is_number());
    let view = deals[0]["command"].as_str().unwrap();
    dir.paste(view).exits(0);

    let text = dir
        .run("report run --worst 2")
        .says(view)
        .says("from entries")
        .stdout;
    let again = text
        .lines()
        .find_map(|line| line.strip_prefix("  tilejudge tournament"));
    dir.run(&format!("tournament {} --out again", again.unwrap()))
        .exits(0);
    let again = dir.rows("again/results.csv");
    assert_eq!(again.len(), 2);
    assert!(
        again
            .iter()
            .all(|row| deals.iter().any(|deal| deal["seed"] == row["seed"]))
    );
    dir.run("report run --worst 2 --bot nobody")
        .exits(2)
        .says("nobody");
}

#[test]
fn a_column_that_is_added_to_the_facts_is_kept() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 2 --out run")
        .exits(0);
    let facts = dir.read("run/facts.csv");
    let (header, row) = facts.trim_end().split_once('\n').unwrap();
    dir.write("run/facts.csv", format!("{header},Why\n{row},a dead end\n"));
    dir.run("tournament --resume --out run --seeds 1-2")
        .exits(0);
    let rows = dir.rows("run/facts.csv");
    assert_eq!([&rows[0]["Why"], &rows[1]["Why"]], ["", "a dead end"]);
}
