//! `play`, `tournament`, `generate` and `list`, on good input and bad.

use crate::support::{Ran, Workdir};

#[test]
fn play_picks_and_prints_a_seed_that_repeats_the_game() {
    let dir = Workdir::new();
    let first = dir.run("play pipedream --bot greedy --json").exits(0);
    let (result, seed) = (
        first.json(),
        first.stderr.trim().strip_prefix("seed ").unwrap(),
    );
    assert_eq!(result["seed"], seed);
    let again = dir
        .run(&format!("play pipedream --bot greedy --seed {seed} --json"))
        .json();
    assert_eq!(
        (&again["score"], &again["turns"]),
        (&result["score"], &result["turns"])
    );
    assert_ne!(again["run"], result["run"]);

    let run = result["run"].as_str().unwrap();
    let header = "game,rules,bot,generator,seed,score,status,reason,turns,time_ms,cpu_ms,log\n";
    assert!(
        run.starts_with("results/") && dir.read(&format!("{run}/results.csv")).starts_with(header)
    );
    for (column, cell) in &dir.rows(&format!("{run}/results.csv"))[0] {
        assert_eq!(
            result[column].to_string().trim_matches('"'),
            cell,
            "{column}"
        );
    }
}

#[test]
fn the_board_is_printed_only_for_a_terminal() {
    let dir = Workdir::new();
    let line = "play pipedream --bot greedy --seed 3";
    let piped = dir.run(line).exits(0).stdout;
    assert!(piped.starts_with("greedy scored") && !piped.contains('\x1b'));
    let mut forced = dir.command(line);
    let forced = Ran::from(forced.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"));
    assert!(forced.says("▲").stdout.contains('\x1b'));
}

#[cfg(target_os = "linux")]
#[test_with::executable(script)]
#[test]
fn a_terminal_that_wants_no_colour_gets_a_plain_board() {
    let line = "NO_COLOR=1 script -qec 'tilejudge play pipedream --bot greedy' /dev/null";
    let ran = Workdir::new().shell(line).exits(0).says("▲");
    assert!(!ran.stdout.contains('\x1b'));
}

#[test]
fn short_help_has_the_common_flags_and_long_help_has_all() {
    let dir = Workdir::new();
    for command in [
        "play",
        "tournament",
        "compare",
        "check",
        "replay",
        "generate",
    ] {
        let short = dir
            .run(&format!("{command} -h"))
            .exits(0)
            .says("--json")
            .says("--help");
        let flags = short.stdout.lines().filter(|it| it.starts_with("      --"));
        assert!(flags.count() <= 10 && !short.stdout.contains("--processes"));
        dir.run(&format!("{command} --help")).says("--processes");
    }
}

#[test]
fn a_bot_is_told_neither_the_seed_nor_the_generator() {
    let dir = Workdir::new();
    dir.run("play pipedream --bot greedy --generator streaks --seed 987654321 --move-time off --transcript talk").exits(0);
    let talk = dir.read("talk");
    assert!(!talk.contains("987654321") && !talk.contains("streaks"));
    assert!(
        talk.lines()
            .next()
            .unwrap()
            .contains(r#""limits":{"move_ms":null,"game_ms":300000,"#)
    );
    dir.run("play pipedream --bot greedy --transcript talk")
        .exits(2)
        .says("already exists");
    assert_eq!(dir.read("talk"), talk);
}

#[test]
fn scores_do_not_depend_on_jobs_or_on_the_order_of_bots_and_flags() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --bot random --generator drift --generator uniform --seeds 1-6 --jobs 1 --out a").exits(0);
    dir.run("tournament --out b --jobs 3 --seeds 6,1-5 --generator uniform --bot random --generator drift --bot greedy pipedream").exits(0);
    assert_eq!(dir.scores("a").len(), 24);
    assert_eq!(dir.scores("a"), dir.scores("b"));
}

#[test]
fn the_simple_bots_never_fault_or_waste_a_move() {
    let dir = Workdir::new();
    for (out, deals) in [
        (
            "a",
            "pentocity --generator uniform --generator awkward --seeds 1",
        ),
        (
            "b",
            "pentocity --suite columbia-2016 --generator tailheavy --seeds 84",
        ),
        ("c", "pipedream --suite quick"),
    ] {
        let ran = dir
            .run(&format!(
                "tournament {deals} --bot random --bot greedy --out {out} --json"
            ))
            .exits(0);
        assert_eq!(ran.json()["standings"][0]["bot"], "greedy");
        for row in dir.rows(&format!("{out}/results.csv")) {
            assert_eq!(
                (&*row["status"], row["rules"] == "columbia-2016"),
                ("ok", out == "b")
            );
            assert!(
                !dir.read(&format!("{out}/{}", row["log"]))
                    .contains("refused")
            );
        }
    }
    dir.run("replay a b c").exits(0).says("42 logs");
}

#[test_with::executable(python3)]
#[test]
fn labels_come_from_the_name_or_script_and_its_arguments() {
    let dir = Workdir::new();
    dir.python("my bots/alice.py", "play('random')");
    let bots = r#"--bot "python3 'my bots/alice.py' --depth=2" --bot "my bots/alice.py" --bot x=greedy --bot "planner --effort 1""#;
    dir.run(&format!(
        "tournament pipedream {bots} --seeds 1 --game-time 1ms --out run"
    ))
    .exits(0);
    let labels = dir
        .rows("run/results.csv")
        .into_iter()
        .map(|row| row["bot"].clone());
    assert!(labels.eq(["alice", "alice --depth=2", "planner --effort 1", "x"]));
}

#[test_with::executable(python3)]
#[test]
fn labels_and_notes_become_neither_paths_nor_formulas() {
    let dir = Workdir::new();
    dir.python(
        "bot.py",
        r#"say(READY, *[r'{"action":"wait","note":"=1+1\n\u001b[2J"}'] * 9)"#,
    );
    dir.run(
        "tournament pipedream --bot ../../@up=bot.py --bot '+cmd|x=bot.py' --seeds 1 --out deep/run",
    )
    .exits(0);
    assert_eq!(std::fs::read_dir(dir.path("deep")).unwrap().count(), 1);
    let results = dir.rows("deep/run/results.csv");
    let logs = results.iter().map(|row| row["log"].as_str());
    for file in logs.chain(["results.csv", "standings.csv"]) {
        for cell in dir
            .rows(&format!("deep/run/{file}"))
            .iter()
            .flat_map(|row| row.keys().chain(row.values()))
        {
            let is_formula = cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
            assert!(
                !is_formula && !cell.contains(char::is_control),
                "{file}: {cell}"
            );
        }
    }
    dir.run("replay deep/run").exits(0);
    assert_eq!(
        dir.run("report deep/run --json").json()["standings"][0]["bot"],
        "+cmd|x"
    );
}

#[test]
fn bad_input_names_its_cause_and_leaves_nothing_behind() {
    let dir = Workdir::new();
    dir.write("file", "");
    for (line, cause) in [
        ("play chess --bot greedy", "pentocity, pipedream"),
        (
            "play pentocity --bot greedy --generator unifrom",
            "did you mean `uniform`",
        ),
        (
            "play pentocity --bot greedy --generator gone.txt",
            "cannot read gone.txt",
        ),
        (
            "play pipedream --bot greedy --rules columbia-2016",
            "unknown pipedream rule set",
        ),
        (
            "play pipedream --bot greedy --seed 18446744073709551616",
            "not a seed",
        ),
        (
            "play pipedream --bot greedy --move-time 10",
            "with its unit",
        ),
        (
            "play pipedream --bot greedy --out file/run",
            "cannot write to file/run",
        ),
        (
            "play pipedream --bot greedy --transcript file/talk",
            "cannot write --transcript",
        ),
        ("tournament", "name the game"),
        ("tournament pipedream --seeds 9-1", "reversed"),
        ("tournament pipedream --seeds 1-99999999999", "too many"),
        (
            "tournament pipedream --suite columbia-2016",
            "unknown pipedream suite",
        ),
        (
            "tournament pipedream --bot greedy --bot greedy=random",
            "two bots have the label `greedy`",
        ),
        ("tournament pipedream --jobs 0", "--jobs"),
        ("tournament pipedream --shard 3/2", "not a shard"),
        ("replay gone.csv", "cannot read gone.csv"),
        ("replay file", "not a game's log"),
        ("report .", "no run.json"),
        ("bot greedy", "no `start` message"),
    ] {
        dir.run(line).exits(2).says(cause);
        assert_eq!(
            std::fs::read_dir(dir.path("")).unwrap().count(),
            1,
            "{line}"
        );
    }
}

#[test]
fn nothing_that_exists_is_overwritten() {
    let dir = Workdir::new();
    dir.run("play pipedream --bot greedy --out run").exits(0);
    let results = dir.read("run/results.csv");
    dir.run("tournament pipedream --out run")
        .exits(2)
        .says("already holds a run");
    dir.run("report run --out run")
        .exits(2)
        .says("already holds a run");
    assert_eq!(dir.read("run/results.csv"), results);
    dir.write("mine/results.csv", "marks");
    dir.run("tournament pipedream --out mine --resume")
        .exits(2)
        .says("already holds results.csv");
}

#[test]
fn a_config_file_sets_flags_and_the_command_line_overrides_it() {
    let dir = Workdir::new();
    let config = "\u{feff}game = 'pipedream'\r\nbots = ['greedy', 'b=random']\r\nseeds = [1, 5]\r\nmove_time = '7s'\r\njson = true\r\n";
    dir.write("class.toml", config);
    assert_eq!(
        dir.run("tournament --config class.toml --out a")
            .exits(0)
            .json()["games"],
        4
    );
    assert!(dir.read("a/run.json").contains(r#""move_ms": 7000"#));
    assert_eq!(
        dir.run("tournament --config class.toml --bot random --seeds 1-3")
            .json()["games"],
        3
    );
    for (line, cause) in [
        ("seedz = 1", "did you mean `seeds`"),
        ("clock = 'sun'", "wall, cpu"),
        ("jobs = ", ""),
    ] {
        dir.write("bad.toml", format!("game = 'pipedream'\n{line}\n"));
        dir.run("tournament --config bad.toml")
            .exits(2)
            .says("bad.toml, line 2")
            .says(cause);
    }
}

#[test]
fn list_and_completions_name_what_there_is() {
    let dir = Workdir::new();
    dir.run("list --all")
        .exits(0)
        .says("columbia-2016")
        .says("starsandblocks")
        .says("streaks")
        .says("greedy");
    assert_eq!(
        dir.run("list pipedream --json").json()["games"][0]["generators"][0]["name"],
        "uniform"
    );
    for shell in ["bash", "zsh", "fish"] {
        dir.run(&format!("completions {shell}"))
            .exits(0)
            .says("move-time");
    }
}
