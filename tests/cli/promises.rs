//! What a release may never change: its files must still open, and its generators deal the same.

use std::fs;

use sha2::{Digest, Sha256};

use crate::support::{Workdir, repo};

#[test]
fn the_sample_runs_of_every_format_open_whole() {
    let dir = Workdir::new();
    dir.copy_in(&repo("tests/formats"));
    for run in ["v1/pentocity", "v1/pipedream"] {
        let (rows, standings) = (
            dir.rows(&format!("{run}/results.csv")),
            dir.rows(&format!("{run}/standings.csv")),
        );
        assert_eq!(
            dir.run(&format!("replay {run} --json")).exits(0).json()["verified"],
            rows.len()
        );
        let report = dir
            .run(&format!("report {run} --out merged-{run} --json"))
            .exits(0)
            .json();
        for (now, then) in report["standings"]
            .as_array()
            .unwrap()
            .iter()
            .zip(&standings)
        {
            assert_eq!(
                (now["bot"].as_str(), now["points"].as_f64()),
                (Some(&*then["bot"]), then["points"].parse().ok())
            );
        }
        let log = format!("{run}/{}", rows[0]["log"]);
        assert_eq!(
            dir.run(&format!("replay {log} --input")).stdout,
            dir.read(&format!("{run}-input.jsonl"))
        );
        dir.run(&format!("view {log} --out {run}.html")).exits(0);
    }
    dir.run("tournament --resume --out v1/pipedream --bot greedy --generator uniform --seeds 9")
        .exits(0)
        .says("1 game to play");
}

#[test]
fn a_released_comparison_resumes_and_a_released_version_keeps_its_games() {
    let dir = Workdir::new();
    dir.copy_in(&repo("tests/formats/v1/improving"));
    let history = dir.run("history pipedream --json").exits(0).json();
    assert_eq!(history["versions"][0]["games"], 2);
    let resumed = dir.run("compare --resume --out try --max-games 4 --json");
    let resumed = resumed.exits(0).json();
    assert_eq!([&resumed["deals"], &resumed["losses"]], [4, 4]);
    assert_eq!([&resumed["by"], &resumed["a"]["bot"]], ["mean", "v1"]);
    let fresh = dir.run("compare pipedream --bot x=@v1 --bot random --seeds 1-2 --out new --json");
    assert_eq!(fresh.exits(0).json()["kept_games"], 2);
    dir.run("replay new try").exits(0).says("12 logs");
}

#[test_with::executable(python3)]
#[test]
fn a_released_class_comparison_and_versions_of_folders_and_scripts_play_on() {
    let dir = Workdir::new();
    dir.copy_in(&repo("tests/formats/v1/folders"));
    for tag in ["folder", "script"] {
        dir.run(&format!("play pipedream --bot @{tag}")).exits(0);
    }

    // These runs have no copies, so each takes them from originals that must be as they were.
    for (command, file, copy) in [
        (
            "tournament --out exam",
            "class/adabyron-1001/bot.toml",
            "exam/bots/adabyron-1001",
        ),
        (
            "compare --out comparison",
            "loose/strategy.py",
            "comparison/bots/mine",
        ),
        (
            "tournament --out reading",
            "strategy.txt",
            "reading/bots/reader",
        ),
    ] {
        let (resume, before) = (format!("{command} --resume --seeds 1-2"), dir.read(file));
        dir.write(file, format!("{before}#"));
        dir.run(&resume).exits(2).says("has changed");
        dir.write(file, before);
        dir.run(&resume).exits(0);
        assert!(dir.path(copy).is_dir());
    }
    fs::remove_file(dir.path("mine/built.txt")).unwrap();
    dir.run("tournament pipedream --bot mine --seeds 2 --tag folder")
        .exits(0);
    for run in ["exam", "comparison"] {
        let rows = dir.scores(run);
        assert!(
            rows.len() == 4 && rows.iter().all(|row| row["status"] == "ok"),
            "{rows:?}"
        );
    }
    assert!(
        dir.rows("exam/standings.csv")
            .iter()
            .any(|row| row["late"] == "true")
    );
}

#[test]
fn every_generator_deals_what_it_always_has() {
    let (dir, recorded) = (
        Workdir::new(),
        fs::read_to_string(repo("tests/formats/generators.txt")).unwrap(),
    );
    fs::copy(repo("tests/formats/mix.toml"), dir.path("mix.toml")).unwrap();
    let mut generators = vec![("pentocity".to_owned(), "mix.toml".to_owned())];
    for game in dir.run("list --json").json()["games"].as_array().unwrap() {
        let name = |item: &serde_json::Value| item["name"].as_str().unwrap().to_owned();
        generators.extend(
            game["generators"]
                .as_array()
                .unwrap()
                .iter()
                .map(|generator| (name(game), name(generator))),
        );
    }
    let lines = generators.iter().map(|(game, generator)| {
        let dealt = dir.run(&format!(
            "generate {game} --generator {generator} --seed 12345678901234567890 --count 2503"
        ));
        let hash: String = Sha256::digest(dealt.exits(0).stdout)[..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        format!("{game} {generator} {hash}\n")
    });
    assert_eq!(
        lines.collect::<String>(),
        recorded,
        "only a new generator may add a line"
    );
}
