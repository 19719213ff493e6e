//! Bots that are folders, and a whole class of them.

use crate::support::{Workdir, utf16};

#[test_with::executable(python3)]
#[test]
fn a_folder_is_built_once_and_runs_in_itself() {
    let dir = Workdir::new();
    let manifest = "name = \" alice \"\r\n\r\nbuild = 'python3 \"my build.py\"'\r\nrun = ['python3', 'my bot.py']\r\n";
    dir.write("the bot/bot.toml", utf16(manifest));
    dir.python(
        "the bot/my build.py",
        &format!(
            r"touch('built'); touch({:?}, 'built\n')",
            dir.path("builds")
        ),
    );
    dir.python("the bot/my bot.py", "open('built'); play('greedy')");
    let ran = dir
        .run("tournament pipedream --bot 'the bot' --seeds 1-4 --json")
        .exits(0);
    assert_eq!(
        (
            &ran.json()["standings"][0]["bot"],
            &ran.json()["standings"][0]["faults"]
        ),
        (&"alice".into(), &0.into())
    );
    dir.write("the bot/built", "");
    for command in ["play pipedream", "tournament pipedream --seeds 1"] {
        dir.run(&format!("{command} --bot 'the bot' --no-build"))
            .exits(0);
    }
    assert_eq!(dir.read("builds"), "built\n");
}

#[test_with::executable(python3)]
#[test]
fn a_bad_manifest_or_build_is_refused_with_its_cause() {
    let dir = Workdir::new();
    dir.python("bot/fail.py", "say('bot.c:3: error'); sys.exit(1)");
    dir.python("bot/hang.py", "sleep(300)");
    for (manifest, cause) in [
        (r#"run = "bin\run.exe""#, "write / in a path"),
        (r#"run = "C:\Users\al\bot.exe""#, "write / in a path"),
        (r#"run = ["python3", "src\main.py"]"#, "write / in a path"),
        (
            "run = 'true'\nbiuld = 'make'",
            "bot.toml, line 2: unknown field `biuld`",
        ),
        ("name = 'x'", "missing field `run`"),
        ("\nrun = ''", "line 2: the command is empty"),
        ("run = 'true'\nbuild = 'make && true'", "needs a shell"),
        (
            "run = './bot'\nbuild = 'tilejudge --version'",
            "./bot does not exist",
        ),
        (
            "run = 'true'\nbuild = 'no-such-compiler'",
            "not on the PATH",
        ),
        (
            "run = 'true'\nbuild = 'python3 fail.py'",
            "| bot.c:3: error",
        ),
    ] {
        dir.write("bot/bot.toml", manifest);
        dir.run("play pipedream --bot bot").exits(2).says(cause);
    }
    dir.write("bot/bot.toml", "run = 'true'\nbuild = 'python3 hang.py'");
    dir.run("play pipedream --bot bot --build-time 1s")
        .exits(2)
        .says("--build-time 1s");
}

#[test_with::executable(python3)]
#[test]
fn a_submission_that_fails_to_build_loses_only_its_own_games() {
    let dir = Workdir::new();
    dir.write(
        "class/alice/bot.toml",
        "name = 'bob'\nrun = 'tilejudge bot greedy'",
    );
    dir.write(
        "class/bob/bot.toml",
        "run = './bot'\nbuild = 'python3 build.py'",
    );
    dir.write("class/=Carol Díaz/bot.toml", "run = ");
    dir.python(
        "class/bob/build.py",
        "complain('no semicolon'); sys.exit(1)",
    );
    dir.python("class/dave.py", "play('random')");
    dir.write("class/README.txt", "not a bot");
    dir.write("class/.git/config", "");
    let line =
        "tournament pipedream --sandbox=false --bots-from class --seeds 1-2 --out run --resume";
    dir.run(line)
        .exits(0)
        .says("passed over class/README.txt")
        .says("| no semicolon")
        .says("bot.toml, line 1");
    let rows = dir.rows("run/results.csv");
    let statuses: Vec<_> = rows
        .iter()
        .map(|row| (&*row["bot"], &*row["status"]))
        .collect();
    let expected = [
        ("'=Carol Díaz", "launch_failed"),
        ("alice", "ok"),
        ("bob", "launch_failed"),
        ("dave", "ok"),
    ];
    assert_eq!(statuses, [expected; 2].concat());
    assert_eq!(dir.read("run/games/bob/uniform-2.stderr"), "no semicolon\n");
    dir.run("replay run").exits(0).says("8 logs");

    dir.write("class/bob/bot.toml", "run = 'tilejudge bot greedy'");
    dir.run(line).exits(0).says("--redo bob");
    dir.run("tournament --out run --redo bob")
        .exits(0)
        .says("2 games to play");
    assert_eq!(dir.rows("run/results.csv")[2]["status"], "ok");
    assert!(!dir.path("run/games/bob/uniform-2.stderr").exists());
}

#[test_with::executable(python3)]
#[test]
fn an_untidy_class_is_entered_once_each_and_late_work_joins_on_resume() {
    let dir = Workdir::new();
    let script = "import subprocess\nsubprocess.run(['tilejudge', 'bot', 'greedy'])";
    for file in [
        "007.py",
        "mac/player.py",
        "target/bot.py",
        "zipped/zipped/bot.py",
        "old~/bot.py",
        "zipped/tests/test_bot.py",
    ] {
        dir.write(&format!("class/{file}"), script);
    }
    for file in [
        "007.pdf",
        "mac/._player.py",
        "dealer/Sequencer.java",
        "zipped/zipped/pyvenv.cfg",
    ] {
        dir.write(&format!("class/{file}"), "");
    }
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run")
        .exits(0)
        .says("passed over class/dealer, which is a generator")
        .says("passed over class/old~");
    dir.write("class/late.py", script);
    dir.run("tournament --resume --out run")
        .exits(0)
        .says("1 game to play");
    let rows = dir.rows("run/results.csv");
    let labels: Vec<_> = rows.iter().map(|row| &row["bot"]).collect();
    assert_eq!(labels, ["'007", "late", "mac", "target", "zipped"]);
    assert!(rows.iter().all(|row| row["status"] == "ok"));
    dir.run("replay run").exits(0);
}

#[test]
fn a_class_does_not_join_a_run_that_has_no_sandbox() {
    let dir = Workdir::new();
    dir.write("class/ada/bot.toml", crate::downloads::RANDOM);
    dir.run("tournament pipedream --bot random --seeds 1 --out run")
        .exits(0);
    let resume = "tournament --resume --out run --bots-from class";
    dir.run(resume).exits(2).says("has no sandbox");
    dir.run(&format!("{resume} --sandbox=false")).exits(0);
}
