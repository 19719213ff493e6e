//! `--tag`, `--bot @NAME` and `tilejudge history`.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Ran, Workdir, repo};

/// A Pipe Dream bot that lays and destroys a tile as often as `destroys.txt` says, at 3 points each.
const BOT: &str = r#"
import json, os, sys
left = 2 * int(open(os.path.join(os.path.dirname(__file__), "destroys.txt")).read())
for line in sys.stdin:
    kind = json.loads(line)["type"]
    if kind == "start":
        print('{"action": "ready"}', flush=True)
    elif kind == "turn":
        action = "wait" if left <= 0 else ["place", "destroy"][left % 2]
        print(json.dumps({"action": action, "x": 0, "y": 0}), flush=True)
        left -= 1
"#;

fn write_bot(dir: &Workdir, folder: &str, destroys: u32) {
    dir.write(&format!("{folder}/bot.py"), BOT);
    dir.write(&format!("{folder}/destroys.txt"), destroys.to_string());
}

fn tag(dir: &Workdir, args: &str) {
    dir.run(&format!("tournament pipedream {args}")).exits(0);
}

fn history(dir: &Workdir) -> Value {
    dir.run("history pipedream --json").exits(0).json()
}

fn column(list: &Value, field: &str) -> Vec<Value> {
    Vec::from_iter(
        list.as_array()
            .unwrap()
            .iter()
            .map(|row| row[field].clone()),
    )
}

fn files_under(dir: &Workdir, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(dir.path(folder))
        .into_iter()
        .flatten();
    let entries = entries.filter(|entry| !entry.file_type().is_dir());
    Vec::from_iter(entries.map(|entry| entry.file_name().to_string_lossy().into()))
}

#[test_with::executable(python3)]
#[test]
fn a_version_plays_as_it_was_however_the_bot_was_named() {
    let dir = Workdir::new();
    let whole_path = dir.path("my bot/bot.py").to_string_lossy().into_owned();
    let specs = [
        "my bot",
        "my bot/bot.py",
        "python3 'my bot/bot.py'",
        &whole_path,
    ];
    write_bot(&dir, "my bot", 1);
    for (number, spec) in specs.iter().enumerate() {
        tag(
            &dir,
            &format!(
                "--bot {} --seeds 1 --tag v{number}",
                shell_words::quote(spec)
            ),
        );
    }
    write_bot(&dir, "my bot", 2);
    for (number, spec) in specs.iter().enumerate() {
        let played = dir.run(&format!("play pipedream --bot @v{number} --seed 5 --json"));
        let played = played.exits(0).json();
        assert_eq!(played["score"], -3, "{spec}");
        assert_eq!(played["bot"], format!("v{number}"));
    }
}

#[test_with::executable(python3)]
#[test]
fn a_script_above_the_working_folder_still_finds_its_data_there() {
    let dir = Workdir::new();
    dir.write("bot.py", BOT.replace("os.path.dirname(__file__)", "'.'"));
    dir.write("work/destroys.txt", "1");
    let mean = |args: &str| {
        let mut command = dir.command(&format!("tournament pipedream --seeds 1 --json {args}"));
        let found = Ran::from(command.current_dir(dir.path("work")))
            .exits(0)
            .json();
        found["standings"][0]["mean"].clone()
    };
    assert_eq!(mean("--bot ../bot.py --tag v1"), -3.0);
    dir.write("work/destroys.txt", "2");
    assert_eq!(mean("--bot @v1"), -3.0);
}

#[test_with::executable(python3)]
#[test]
fn caches_environments_and_results_are_not_copied() {
    let dir = Workdir::new();
    write_bot(&dir, ".", 1);
    for name in [
        "env/pyvenv.cfg",
        "__pycache__/x.pyc",
        "node_modules/x.js",
        "target/CACHEDIR.TAG",
    ] {
        dir.write(name, "");
    }
    tag(&dir, "--bot . --seeds 1 --tag a");
    tag(&dir, "--bot . --seeds 1 --tag b");
    let mut kept = files_under(&dir, "results/versions/pipedream/b/files");
    kept.sort();
    assert_eq!(kept, ["bot.py", "destroys.txt"]);
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_version_uses_the_environment_that_was_left_behind() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    dir.write("mine/env/pyvenv.cfg", "");
    dir.script("mine/env/bin/launch", "exec python3 \"$@\"");
    dir.write("mine/bot.toml", "run = 'env/bin/launch bot.py'");
    tag(&dir, "--bot mine --seeds 1 --tag a");
    assert_eq!(history(&dir)["versions"][0]["mean"], -3.0);
    assert!(dir.path("mine/env/bin/launch").exists());
}

#[test_with::executable(python3, git)]
#[test]
fn a_tag_names_one_state_of_the_files_and_its_commit() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    let git = |args: &str| {
        let mut git = std::process::Command::new("git");
        crate::support::Ran::from(git.args(args.split(' ')).current_dir(dir.path("mine")))
            .exits(0)
            .stdout
    };
    for step in [
        "init -q",
        "add .",
        "-c user.name=a -c user.email=a@b commit -qm first",
    ] {
        git(step);
    }
    let commit = git("rev-parse HEAD");
    tag(&dir, "--bot mine --seeds 1 --tag v1 --comment '<b>one</b>'");
    tag(&dir, "--bot ./mine --seeds 1-2 --tag v1");
    write_bot(&dir, "mine", 2);
    dir.run("tournament pipedream --bot mine --tag v1")
        .exits(2)
        .says("destroys.txt");
    tag(&dir, "--bot mine --seeds 1-2 --tag v2");

    write_bot(&dir, "mine", 1);
    dir.write("mine/__pycache__/x.pyc", "");
    tag(&dir, "--bot mine --seeds 1-2 --tag v3");
    dir.write("mine/new.py", "");
    tag(&dir, "--bot mine --seeds 1-2 --tag v4");

    let versions = &history(&dir)["versions"];
    assert_eq!(column(versions, "comment"), ["<b>one</b>", "", "", ""]);
    assert_eq!(column(versions, "commit"), [commit.trim(); 4]);
    assert_eq!(column(versions, "dirty"), [false, true, false, true]);
    assert_eq!(column(versions, "mean"), [-3.0, -6.0, -3.0, -3.0]);
    let page = dir.read("results/versions/pipedream.html");
    assert!(page.contains("<circle") && !page.contains("<b>"));

    dir.write("results/versions/pipedream/v1/files/mine/destroys.txt", "0");
    dir.run("play pipedream --bot @v1")
        .exits(2)
        .says("destroys.txt");
}

#[test_with::executable(python3)]
#[test]
fn a_manifest_may_name_its_own_files_by_any_path() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    let script = dir.path("mine/bot.py");
    let manifest = format!(
        "run = ['python3', '{}']\nenv.PYTHONPATH = '../lib'",
        script.display()
    );
    dir.write("mine/bot.toml", manifest);
    dir.write("mine/bot.py", format!("import borrowed{BOT}"));
    dir.write("lib/borrowed.py", "");
    tag(&dir, "--bot mine --seeds 1 --tag v1");
    write_bot(&dir, "mine", 2);
    let played = dir.run("play pipedream --bot @v1 --json").exits(0).json();
    assert_eq!(played["score"], -3);
}

#[test_with::executable(python3)]
#[test]
fn what_a_build_writes_makes_no_other_version() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    dir.write("mine/make.py", "open('Bot.class', 'w')");
    dir.write(
        "mine/bot.toml",
        "build = 'python3 make.py'\nrun = 'python3 bot.py'",
    );
    tag(&dir, "--bot mine --seeds 1 --tag v1");
    dir.run("play pipedream --bot mine").exits(0);
    tag(&dir, "--bot mine --seeds 2 --tag v1");
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_never_began_is_played_again() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    dir.write(
        "mine/bot.py",
        format!(
            "import os; assert not os.path.exists({:?}){BOT}",
            dir.path("broken")
        ),
    );
    tag(&dir, "--bot mine --seeds 1 --tag v1");
    dir.write("broken", "");
    dir.run("tournament pipedream --bot @v1 --seeds 2")
        .says("AssertionError")
        .says("v1/files/mine");
    std::fs::remove_file(dir.path("broken")).unwrap();
    let found = dir
        .run("compare pipedream --bot @v1 --bot mine --seeds 1-2 --json")
        .json();
    assert_eq!([&found["kept_games"], &found["ties"]], [1, 2]);
    assert_eq!(column(&history(&dir)["versions"], "faults"), [0]);
}

#[test_with::executable(python3)]
#[test]
fn a_bot_is_tagged_beside_built_in_ones() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 1);
    tag(
        &dir,
        "--bot own=mine --bot greedy --seeds 1 --tag v1 --out run",
    );
    dir.run("tournament --out run --redo own --tag v1 --comment later")
        .exits(0)
        .says("`own` is the kept version @v1");
    let version = &history(&dir)["versions"][0];
    assert_eq!(version["mean"], -3.0);
    assert_eq!(version["comment"], "later");
    let worst = dir.run("report run --worst 1 --bot @v1 --json").json();
    assert_eq!(column(&worst["worst_deals"], "bot"), ["own"]);
}

#[test]
fn a_tagged_run_names_the_bot_by_its_tag() {
    let dir = Workdir::new();
    for resume in ["", "--resume"] {
        let line = format!("tournament pipedream --bot random --seeds 1 --tag v1 {resume}");
        let table = dir.run(&line).exits(0).stdout;
        assert!(
            table.contains(" v1 ") && !table.contains("random"),
            "{table}"
        );
    }
    // A run that has the version under another label goes on with that label.
    tag(&dir, "--bot random=@v1 --seeds 1 --out old");
    tag(&dir, "--bot random --tag v1 --seeds 2 --out old --resume");
    let rows = dir.rows("old/results.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["bot"])),
        ["random"; 2]
    );
}

#[test_with::executable(javac)]
#[test]
fn a_java_class_keeps_the_packages_and_resources_that_it_borrows() {
    let dir = Workdir::new();
    let mut command = dir.command("tournament pentocity --seeds 1 --tag v1 --json --bot");
    command.arg(repo("tests/fixtures/java/pentos/untidy"));
    let found = Ran::from(&mut command).exits(0).json();
    assert_eq!(found["standings"][0]["faults"], 0);
}

#[test]
fn history_compares_only_like_with_like() {
    let dir = Workdir::new();
    tag(&dir, "--bot greedy --seeds 1-4 --tag good --out good");
    tag(&dir, "--bot random --seeds 1-6 --tag bad");
    tag(&dir, "--bot random --seeds 1-4 --move-time 20s --tag slow");
    let found = history(&dir);
    let versions = &found["versions"];
    assert_eq!(column(versions, "tag"), ["good", "bad", "slow"]);
    assert_eq!(column(versions, "games"), [4, 4, 4]);
    assert_eq!(column(versions, "table"), [2, 2, 0]);
    assert_eq!(column(&found["tables"], "deals"), [4, 6, 4]);
    let standing = &dir.run("report good --json").json()["standings"][0];
    assert_eq!(versions[0]["mean"], standing["mean"]);
    assert_eq!(
        [&versions[0]["relative"], &versions[2]["relative"]],
        [1.0; 2]
    );
    assert!(versions[1]["relative"].as_f64().unwrap() < 0.5);

    let command = found["tables"][1]["command"].as_str().unwrap();
    dir.run(command.strip_prefix("tilejudge ").unwrap())
        .exits(0);
    assert_eq!(column(&history(&dir)["versions"], "games"), [6, 6, 6]);
}

#[test]
fn a_list_that_has_changed_is_another_deal() {
    let dir = Workdir::new();
    for (name, tiles) in [("a", "| | z - c"), ("b", "- - - c")] {
        dir.write("tiles.txt", tiles);
        tag(
            &dir,
            &format!("--bot greedy --generator tiles.txt --seeds 1 --tag {name}"),
        );
    }
    assert_eq!(column(&history(&dir)["versions"], "table"), [1, 0]);
}

#[test]
fn compare_plays_no_game_that_a_version_has_played() {
    let dir = Workdir::new();
    tag(&dir, "--bot greedy --seeds 1-3 --tag v1");
    let compare = |flags: &str| {
        let args =
            format!("compare pipedream --bot old=@v1 --bot greedy --seeds 1-5 --json {flags}");
        let found = dir.run(&args).exits(0).json();
        assert_eq!(found["ties"], 5);
        assert_eq!(found["score_gap"]["difference"], 0.0);
        found["kept_games"].clone()
    };
    assert_eq!(compare("--out first"), 3);
    assert_eq!(compare("--out second --reuse"), 5);
    assert_eq!(compare("--move-time 20s"), 0);
    assert_eq!([compare("--env PATH"), compare("--env PATH")], [0, 0]);
    dir.run("replay second").exits(0).says("10 logs");
    assert_eq!(dir.rows("second/facts.csv").len(), 10);
}

#[test]
fn runs_that_end_at_once_lose_nothing() {
    let dir = Workdir::new();
    let start = |(name, seeds): (&str, &str)| {
        let args = format!("tournament pipedream --bot greedy -j1 --tag {name} --seeds {seeds}");
        dir.command(&args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let runs = [("a", "1-2"), ("a", "3-4"), ("b", "1-4"), ("c", "1-4")].map(start);
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(column(&history(&dir)["versions"], "games"), [4, 4, 4]);
}

#[test]
fn a_tagged_tournament_resumes() {
    let dir = Workdir::new();
    tag(&dir, "--bot greedy --seeds 1-2 --tag v1 --out run");
    tag(&dir, "--bot greedy --seeds 1-3 --tag v1 --out run --resume");
    tag(&dir, "--seeds 1-4 --out run --resume");
    // A version's history does not depend on the run.
    std::fs::remove_dir_all(dir.path("run")).unwrap();
    assert_eq!(column(&history(&dir)["tables"], "deals"), [4]);
}

#[test]
fn bad_input_keeps_nothing() {
    let dir = Workdir::new();
    for (args, cause) in [
        ("--bot greedy --tag ../up", "letters"),
        ("--bot greedy --bot random --tag v1", "keeps one bot, not 2"),
        ("--bot greedy --comment why", "name it with --tag"),
        ("--bot greedy --tag v1 --generator nope", "nope"),
        ("--bot @v1", "no version `v1`"),
    ] {
        dir.run(&format!("tournament pipedream {args}"))
            .exits(2)
            .says(cause);
    }
    dir.run("history pipedream")
        .exits(0)
        .says("No versions are kept");
}

#[test_with::executable(python3)]
#[test]
fn a_version_ignores_the_shells_variables_and_takes_arguments() {
    let dir = Workdir::new();
    let more =
        "left += 2 * int(os.environ.get('MORE', 0)) + 2 * sum(map(int, sys.argv[1:]))\nfor line";
    write_bot(&dir, "mine", 1);
    dir.write("mine/bot.py", BOT.replace("for line", more));
    tag(&dir, "--bot mine --seeds 1 --tag v1");
    let play = |flags: &str| {
        let mut command = dir.command(&format!("tournament pipedream --seeds 1-2 --json {flags}"));
        let row = Ran::from(command.env("MORE", "1")).exits(0).json()["standings"][0].clone();
        format!("{} {}", row["bot"], row["mean"])
    };
    assert_eq!(play("--bot @v1"), r#""v1" -3.0"#);
    assert_eq!(play("--bot '@v1 2' --out run"), r#""v1 2" -9.0"#);
    assert_eq!(play("--resume --out run"), r#""v1 2" -9.0"#);
    assert_eq!(play("--bot './mine 2'"), r#""mine 2" -12.0"#);
    assert_eq!(history(&dir)["versions"][0]["mean"], -3.0);
    dir.run("tournament pipedream --bot '@v1 2' --tag v2")
        .exits(2)
        .says("a version with more arguments");
}

#[test_with::executable(python3)]
#[test]
fn a_version_that_plays_differently_is_named_and_its_record_stands() {
    let dir = Workdir::new();
    dir.write(
        "mine/bot.py",
        BOT.replace("\"destroys.txt\"", &format!("{:?}", dir.path("weights"))),
    );
    dir.write("weights", "1");
    tag(&dir, "--bot mine --seeds 1-2 --tag v1");
    let before = history(&dir);
    dir.write("weights", "2");
    dir.run("tournament pipedream --bot @v1 --seeds 1-3")
        .exits(0)
        .says("@v1 no longer repeats its record on 2 deals: on uniform, seed 1, it scored -3");
    for other_games in ["--seeds 1 --move-time 3s", "--seeds 4"] {
        dir.run(&format!("tournament pipedream --bot @v1 {other_games}"))
            .exits(0)
            .says("until it plays uniform, seed 1 as it first did");
    }
    assert_eq!(history(&dir), before);
    dir.write("weights", "1");
    dir.run("tournament pipedream --bot @v1 --seeds 1-3")
        .exits(0);
    assert_eq!(history(&dir)["versions"][0]["games"], 3);
}

#[test_with::executable(python3)]
#[test]
fn a_version_is_built_from_its_source_even_under_no_build() {
    let dir = Workdir::new();
    write_bot(&dir, "mine", 5);
    dir.write("mine/make.py", "open('destroys.txt', 'w').write('1')");
    dir.write(
        "mine/bot.toml",
        "build = 'python3 make.py'\nrun = 'python3 bot.py'",
    );
    tag(&dir, "--bot mine --seeds 1 --tag v1 --no-build");
    assert_eq!(history(&dir)["versions"][0]["mean"], -3.0);
}

#[cfg(unix)]
#[test]
fn a_version_of_a_folder_that_is_named_like_its_program_plays_the_copy() {
    let dir = Workdir::new();
    dir.write("bot/bot.toml", "run = './bot'");
    dir.script("bot/bot", "exec tilejudge bot greedy");
    tag(&dir, "--bot ./bot --seeds 1 --tag v1");
    std::fs::remove_dir_all(dir.path("bot")).unwrap();
    dir.run("play pipedream --bot @v1").exits(0);
}

#[cfg(unix)]
#[test_with::executable(make)]
#[test]
fn a_version_takes_no_old_program_and_no_build_under_other_variables() {
    let dir = Workdir::new();
    dir.write("mine/bot.toml", "build = 'make'\nrun = 'sh bot.exe'");
    dir.write(
        "mine/Makefile",
        "bot.exe: Makefile\n\techo echo built $$X '>&2' >bot.exe\n",
    );
    dir.write("mine/bot.exe", "echo stale >&2");
    for (value, bot) in [("1", "mine --tag v1"), ("2", "@v1")] {
        let mut command = dir.command(&format!(
            "tournament pipedream --seeds 1 --env X --bot {bot}"
        ));
        Ran::from(command.env("X", value)).says(&format!("| built {value}"));
    }
}
