//! What a resume plays after the original, its neighbours or the working folder have changed.

use std::fs;

use crate::one_version::all_ok;
use crate::support::{Ran, Workdir};

#[test_with::executable(cargo)]
#[test]
fn a_member_of_a_cargo_workspace_builds_apart_from_its_original() {
    let dir = Workdir::new();
    dir.write("Cargo.toml", "[workspace]\nmembers = ['b']\nresolver = '2'");
    dir.write("b/Cargo.toml", "[package]\nname = 'b'\nedition = '2021'");
    dir.write(
        "b/bot.toml",
        "build = 'cargo build --offline'\nrun = '../target/debug/b'",
    );
    let answers = |waits: usize| {
        let lines = format!(
            "{{\"action\":\"ready\"}}\n{}",
            "{\"action\":\"wait\"}\n".repeat(waits)
        );
        dir.write(
            "b/src/main.rs",
            format!("fn main() {{ print!(\"{{}}\", {lines:?}) }}"),
        );
    };
    let play = || dir.run("play pipedream --bot b --json").json()["turns"].clone();
    answers(4);
    assert_eq!(play(), 4);
    dir.run("tournament pipedream --bot b --seeds 1 --out run")
        .exits(0);
    answers(6);
    assert_eq!(play(), 6);
    dir.run("tournament --resume --out run --seeds 1-2")
        .exits(0);
    assert_eq!(dir.scores("run")[1]["turns"], "4");
    dir.run("tournament --resume --out run --seeds 3 --no-build")
        .exits(2)
        .says("../target/debug/b");
}

#[test_with::executable(python3)]
#[test]
fn a_resume_plays_the_copy_whatever_now_lies_at_the_originals_path() {
    let dir = Workdir::new();
    dir.python("p/b/bot.py", "import own\nsay(READY, *[WAIT] * 9)");
    dir.write("p/b/lib/own.py", "");
    let inside = |more: &str| {
        let line = "tournament pipedream --bot b --out run --resume";
        let mut command = dir.command(&format!("{line} {more}"));
        command.env("PYTHONPATH", dir.path("p/b/lib"));
        Ran::from(command.current_dir(dir.path("p"))).exits(0)
    };
    inside("--seeds 1");
    dir.write("p/b/lib/own.py", "1 / 0");
    dir.write(
        "p/b/bot.toml",
        "name = 'other'\nrun = 'tilejudge bot greedy'",
    );
    inside("--seeds 1-2");
    all_ok(&dir, "p/run", 2);
    // From another folder, `b` is still the one that was entered.
    dir.write("b/bot.py", "1 / 0");
    dir.run("tournament --out p/run --redo b").exits(0);
    all_ok(&dir, "p/run", 2);
    assert!(dir.path("p/run/bots/b/bot.toml").exists());
}

#[test_with::executable(python3)]
#[test]
fn a_file_that_a_script_made_is_not_pinned_by_a_resume() {
    let dir = Workdir::new();
    dir.python("s.py", "touch(sys.argv[1], 'x')\nsay(READY, *[WAIT] * 9)");
    for seeds in 1..=3 {
        dir.run(&format!(
            "tournament pipedream --bot 's=python3 s.py t.txt' --out run --resume --seeds {seeds}"
        ))
        .exits(0);
    }
    assert_eq!(dir.read("t.txt"), "xxx");
}

#[test_with::executable(python3)]
#[test]
fn a_submission_that_has_played_is_not_scored_as_failed_by_a_resume() {
    let dir = Workdir::new();
    dir.write("needed", "");
    dir.write(
        "class/ada/bot.toml",
        "build = 'python3 make.py'\nrun = 'tilejudge bot greedy'",
    );
    dir.write("class/ada/make.py", "open('../../needed')");
    dir.run("tournament pipedream --bots-from class --sandbox=false --seeds 1 --out run")
        .exits(0);
    fs::remove_file(dir.path("needed")).unwrap();
    dir.run("tournament --resume --out run --seeds 2")
        .exits(2)
        .says("`ada` has played in this run, and now cannot");
    all_ok(&dir, "run", 1);
}

#[test]
fn redo_takes_the_folder_that_the_command_names_now_under_each_label() {
    let dir = Workdir::new();
    let tournament = |folder: &str, flags: &str| {
        let mut command = dir.command(&format!("tournament pipedream --seeds 1 --out run {flags}"));
        Ran::from(command.current_dir(dir.path(folder))).exits(0)
    };
    dir.write("old/b/bot.toml", "run = 'tilejudge bot random'");
    dir.write("old/work/notes", "");
    tournament("old/work", "--bot x=../b");
    tournament("old/work", "--bot x=../b --bot ../b --resume").says("1 game to play");
    dir.write("new/b/bot.toml", "run = 'tilejudge bot greedy'");
    fs::rename(dir.path("old/work"), dir.path("new/work")).unwrap();
    tournament("new/work", "--redo x");
    tournament("new/work", "--bot x=../b --bot ../b --redo b");
    for label in ["x", "b"] {
        assert!(
            dir.read(&format!("new/work/run/bots/{label}/bot.toml"))
                .contains("greedy")
        );
    }
}
