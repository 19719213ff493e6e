//! What `report.html` holds, and its limits.

use std::fmt::Write;

use serde_json::Value;

use crate::support::Workdir;

fn replays_in(page: &str) -> usize {
    page.matches(r#"<script type="application/json" id="replay-"#)
        .count()
}

#[test_with::executable(python3)]
#[test]
fn a_report_has_the_tables_and_the_chosen_replays() {
    let dir = Workdir::new();
    dir.python("quit.py", "sys.exit(3)");
    dir.run("tournament pipedream --bot greedy --bot '<u>=quit.py' --seeds 1-8 --out run")
        .exits(0);
    let page = dir.read("run/report.html");
    for section in ["standings", "spread", "head-to-head", "faults"] {
        assert!(
            page.contains(&format!("<section id=\"{section}\"")),
            "{section}"
        );
    }
    assert!(page.contains(">8–0–0<") && page.contains("exited with status 3"));
    assert!(!page.contains("<u>") && !page.contains("NaN"));
    // Greedy's best and worst, and five faults, of which one is also a best and a worst.
    assert_eq!(replays_in(&page), 7);
}

#[test]
fn a_log_of_another_game_is_not_shown_as_a_rows_replay() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --generator uniform --seeds 1-2 --out run")
        .exits(0);
    let [one, other] = [1, 2].map(|seed| format!("run/games/greedy/uniform-{seed}.csv"));
    dir.write(&one, dir.read(&other));
    dir.run("report run").exits(0);
    let page = dir.read("run/report.html");
    assert!(page.contains("`seed` is 1 there, but 2"));
    assert_eq!(replays_in(&page), 1);
}

#[test]
fn a_missing_or_damaged_log_costs_only_its_replay() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-2 --logs none --out bare")
        .exits(0);
    assert!(dir.read("bare/report.html").contains("no log was kept"));

    dir.run("tournament pipedream --bot greedy --bot random --seeds 1 --out run")
        .exits(0);
    let log = format!("run/{}", dir.rows("run/results.csv")[0]["log"]);
    dir.write(&log, &dir.read(&log)[..400]);
    dir.run("report run").exits(0);
    let page = dir.read("run/report.html");
    assert!(page.contains("cut short"));
    assert_eq!(replays_in(&page), 1);
}

#[test_with::executable(python3)]
#[test]
fn a_huge_run_with_long_names_and_notes_stays_under_5_mb() {
    let dir = Workdir::new();
    let wait = format!(r#"{{"action":"wait","note":"{}"}}"#, "<".repeat(1000));
    dir.python("wordy.py", &format!("say(READY, *['{wait}'] * 9)"));
    let played = dir
        .run("play pipedream --bot wordy.py --seed 1 --out run --json")
        .exits(0)
        .json();
    let log = dir.read(&format!("run/{}", played["log"].as_str().unwrap()));

    let mut results = dir
        .read("run/results.csv")
        .lines()
        .next()
        .unwrap()
        .to_owned()
        + "\n";
    let long = "&".repeat(60);
    for bot in 0..400 {
        let own = log.replace(",wordy,", &format!(",b{bot}{long},"));
        dir.write(&format!("run/games/{bot}.csv"), own);
        let _ = writeln!(
            results,
            "pipedream,standard,b{bot}{long},uniform,1,0,ok,no_pipe,9,1,1,games/{bot}.csv"
        );
        for deal in 1..50 {
            let (generator, score) = (deal % 25, bot + deal);
            let _ = writeln!(
                results,
                "pipedream,standard,b{bot}{long},g{generator}{long},{deal},{score},crash,signal,9,1,1,"
            );
        }
    }
    dir.write("run/results.csv", results);
    let mut run: Value = serde_json::from_str(&dir.read("run/run.json")).unwrap();
    for (list, key, initial, count) in
        [("bots", "label", 'b', 400), ("generators", "name", 'g', 25)]
    {
        let list = run[list].as_array_mut().unwrap();
        for index in 0..count {
            let mut record = list[0].clone();
            record[key] = format!("{initial}{index}{long}").into();
            list.push(record);
        }
    }
    run["seeds"] = "1-49".into();
    dir.write("run/run.json", run.to_string());
    dir.run("report run").exits(0);
    let page = dir.read("run/report.html");
    assert!(page.len() < 5_000_000, "{}", page.len());
    assert!(replays_in(&page) > 40 && page.contains("no room for its replay"));
    assert!(page.contains("shows the first 300 bots"));
}
