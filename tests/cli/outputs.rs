//! A run keeps what `report` is told, and no output replaces what a user wrote.

use crate::support::{Workdir, eventually, interrupt, start};

const RUN: &str = "tournament pipedream --bot greedy --seeds 1-2 --tag v1 --out run";

#[test]
fn every_output_replaces_its_own_earlier_file_and_no_other() {
    let dir = Workdir::new();
    dir.run(RUN).exits(0);
    let log = format!("run/{}", dir.rows("run/results.csv")[0]["log"]);
    let view = format!("view {log} --out game.html");
    let grade = "tournament pipedream --bot random --seeds 1 --gradescope results.json";
    for (file, line, code) in [
        ("run/report.html", "report run", 2),
        ("run/standings.csv", "report run", 2),
        ("run/facts.csv", "report run", 2),
        ("run/facts.json", "report run", 2),
        ("run/worst-seeds.txt", "report run --worst 1", 0),
        ("board.html", "report run --public board.html", 2),
        ("game.html", &view, 2),
        ("results.json", grade, 2),
        ("results/versions/pipedream.html", "history pipedream", 0),
    ] {
        dir.write(file, "99\n");
        dir.run(line).exits(code).says("did not write it");
        assert_eq!(dir.read(file), "99\n", "{file}");
        std::fs::remove_file(dir.path(file)).unwrap();
        for _ in 0..2 {
            assert!(!dir.run(line).exits(0).stderr.contains("did not write"));
        }
    }
    dir.run("report run --public run/report.html").exits(2);
    dir.run("report run --public game.html").exits(2);
}

#[test]
fn a_run_keeps_how_report_ranks_it() {
    let dir = Workdir::new();
    dir.run(RUN).exits(0);
    dir.run("report run --fault-score zero --rank-by worst")
        .exits(0);
    for line in ["report run", "tournament --resume --out run"] {
        let found = dir.run(&format!("{line} --json")).exits(0).json();
        assert_eq!(
            [&found["fault_score"], &found["rank_by"]],
            ["zero", "worst"]
        );
    }
}

#[test_with::executable(python3)]
#[test]
fn a_stopped_redo_keeps_the_columns_that_were_added() {
    let dir = Workdir::new();
    dir.python("bot.py", "play('greedy')");
    dir.run(
        "tournament pipedream --bot 007=bot.py --bot random --seeds 1 --start-time off --out run",
    )
    .exits(0);
    let tables = ["run/results.csv", "run/standings.csv"];
    for table in tables {
        let text = dir.read(table);
        let lines = text.lines().zip(["Note", "see me", "fine"]);
        let lines = lines.map(|(line, cell)| format!("{line},{cell}\n"));
        dir.write(table, String::from_iter(lines));
    }
    let notes = || {
        tables.map(|table| Vec::from_iter(dir.rows(table).iter().map(|row| row["Note"].clone())))
    };

    dir.python("bot.py", "touch('started'); sleep(100)");
    let referee = start(&mut dir.command("tournament --out run --redo 007"));
    eventually("the bot starts", || dir.path("started").exists());
    interrupt(referee).exits(130);
    assert_eq!(notes(), [["fine"]; 2]);
    dir.python("bot.py", "play('greedy')");
    dir.run("tournament --out run --resume").exits(0);
    assert_eq!(notes(), [["see me", "fine"]; 2]);
    assert!(!dir.path("run/.results-added.csv").exists());
}
