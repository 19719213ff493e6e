//! A label is one version of one bot: a run plays its own copy of a folder, and pins the files that a command names.

use std::fs;

use crate::support::{Ran, Workdir};

const LINE: &str = "tournament pipedream --seeds 1-5 -j1 --out run --resume";

/// A script that plays as `greedy`, after running `code`, in which `game` counts its games from 1.
pub fn greedy_that(dir: &Workdir, code: &str) -> String {
    format!(
        "import os, subprocess, sys
with open({:?}, 'a') as counter:
    counter.write('x')
    game = counter.tell()
{code}
sys.exit(subprocess.call(['tilejudge', 'bot', 'greedy']))
",
        dir.path("games-played")
    )
}

fn folder_bot(dir: &Workdir, more_settings: &str, code: &str) {
    dir.write(
        "alice/bot.toml",
        format!("run = 'python3 bot.py'\n{more_settings}"),
    );
    dir.write("alice/bot.py", greedy_that(dir, code));
    dir.write("alice/params.json", "1");
}

#[track_caller]
pub fn all_ok(dir: &Workdir, run: &str, games: usize) {
    let rows = dir.scores(run);
    assert!(
        rows.len() == games && rows.iter().all(|row| row["status"] == "ok"),
        "{rows:?}"
    );
}

#[test_with::executable(python3)]
#[test]
fn editing_or_deleting_the_original_changes_nothing() {
    let dir = Workdir::new();
    let code = format!(
        "assert open('params.json').read() == open('.cache/book').read() == '1'
if game == 2: open({:?}, 'w').write('2')
if game == 4: import shutil; shutil.rmtree({:?})",
        dir.path("alice/params.json"),
        dir.path("alice")
    );
    folder_bot(&dir, "", &code);
    dir.write("alice/.cache/book", "1");
    dir.run(&format!("{LINE} --bot alice")).exits(0);
    for (flags, games) in [("--seeds 6", 6), ("--seeds 7 --bot alice", 7)] {
        dir.run(&format!("tournament --resume --out run {flags}"))
            .exits(0)
            .says("alice is gone");
        all_ok(&dir, "run", games);
    }
    assert_eq!(dir.read("games-played").len(), 7);
    dir.run("play pipedream --bot run/bots/alice").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_resume_names_what_differs_and_redo_takes_a_new_copy() {
    let dir = Workdir::new();
    folder_bot(&dir, "outputs = ['best.*']", "");
    let line = format!("{LINE} --bot alice");
    dir.run(&line).exits(0);
    dir.write("alice/best.json", "");
    dir.write("alice/debug.log", "");
    dir.write("alice/src/.cache/book", "");
    assert!(!dir.run(&line).exits(0).stderr.contains("warning"));
    dir.write("alice/params.json", "2");
    dir.write("alice/README.md", "");
    dir.run(&line)
        .exits(0)
        .says("params.json has changed, README.md is new")
        .says("0 games to play");
    assert_eq!(dir.read("run/bots/alice/params.json"), "1");
    dir.run(&format!("{line} --redo alice"))
        .exits(0)
        .says("5 games to play");
    assert_eq!(dir.read("run/bots/alice/params.json"), "2");
    dir.write("run/bots/alice/params.json", "3");
    dir.run(&line).exits(2).says("params.json has changed");
    folder_bot(&dir, "outputs = ['[']\n", "");
    dir.run("play pipedream --bot alice")
        .exits(2)
        .says("bot.toml, line 2");
}

#[test_with::executable(python3)]
#[test]
fn each_game_is_played_once_and_what_it_writes_is_kept_apart() {
    let dir = Workdir::new();
    folder_bot(&dir, "", "open('seen.txt', 'a').write('x')");
    dir.write("alice/seen.txt", "old ");
    dir.run(&format!("{LINE} --bot alice")).exits(0);
    dir.run("tournament --resume --out run --seeds 6").exits(0);
    assert_eq!(dir.read("games-played").len(), 6);
    let seen = ["alice", "run/bots/alice", "run/written/alice"];
    assert_eq!(
        seen.map(|folder| dir.read(&format!("{folder}/seen.txt"))),
        ["old ", "old ", "old xxxxxx"]
    );
}

#[test_with::executable(python3)]
#[test]
fn a_copy_finds_what_lies_round_the_original() {
    let dir = Workdir::new();
    let code = "for name in ['../weights.txt', 'node_modules/x.js', 'book.log']: open(name)
open('results/best.json', 'w')
open('../trace.txt', 'a').write('x')
with open('../new.txt', 'w') as new: new.write(open('../weights.txt').read() + 'w')
os.replace('../new.txt', '../weights.txt')";
    folder_bot(&dir, "", code);
    for name in ["weights.txt", "alice/node_modules/x.js", "alice/book.log"] {
        dir.write(name, "");
    }
    fs::create_dir(dir.path("alice/results")).unwrap();
    for run in ["results/one", "results/two"] {
        let mut command = dir.command(&format!(
            "tournament pipedream --bot . --seeds 1 --out {run}"
        ));
        Ran::from(command.current_dir(dir.path("alice"))).exits(0);
        all_ok(&dir, &format!("alice/{run}"), 1);
    }
    assert_eq!(dir.read("trace.txt") + &dir.read("weights.txt"), "xxww");
    let copy = fs::read_dir(dir.path("alice/results/two/bots/alice")).unwrap();
    let mut names = Vec::from_iter(copy.map(|entry| entry.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["book.log", "bot.py", "bot.toml", "params.json"]);
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn a_copy_uses_the_originals_virtual_environment() {
    let dir = Workdir::new();
    let check = format!("not it.startswith({:?})", dir.path("bot"));
    dir.python(
        "bot/bot.py",
        &format!(
            "import extra, own, random, __editable___flat as flat
assert all({check} for it in [own.__file__, flat.MAPPING['own']]) and random.choice
say(READY, *[WAIT] * 9)"
        ),
    );
    dir.write("bot/src/own.py", "");
    // Python's own module of this name must still come first.
    dir.write("bot/src/random.py", "");
    dir.write("bot/lib/sitecustomize.py", "");
    // The two kinds of editable install that `pip install -e .` makes.
    let install = r#"cd bot; python3 -m venv --without-pip .venv; src=$(cd src; pwd -P)
        cd .venv/lib/*/site-packages; touch extra.py; echo "$src" >own.pth
        echo import __editable___flat >flat.pth; ln -s gone broken.pth
        echo "MAPPING = {'own': '$src/own'}" >__editable___flat.py"#;
    dir.shell(install).exits(0);
    for (run, flags) in [("open", "--env PYTHONPATH=lib"), ("closed", "--sandbox")] {
        dir.run(&format!(
            "tournament pipedream --bot bot --seeds 1 --out {run} {flags}"
        ))
        .exits(0);
        all_ok(&dir, run, 1);
        assert!(!dir.path(&format!("{run}/bots/bot/.venv")).exists());
    }
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_large_file_is_stored_once_and_no_bot_can_change_it() {
    let dir = Workdir::new();
    folder_bot(&dir, "", "open('model', 'r+').write('spoilt')");
    let model = "m".repeat(1 << 20);
    dir.write("alice/model", &model);
    for flags in ["--bot alice --out a", "--bot other=alice --out b --tag v1"] {
        dir.run(&format!("tournament pipedream --seeds 1 {flags}"))
            .exits(0);
    }
    dir.write("alice/model", "n".repeat(1 << 20));
    dir.run("tournament pipedream --seeds 1 --bot alice --out c")
        .exits(0);
    let file = |name: &str| same_file::Handle::from_path(dir.path(name)).unwrap();
    assert_eq!(file("a/bots/alice/model"), file("b/bots/other/model"));
    assert!(dir.read("a/bots/alice/model") == model && dir.read("c/bots/alice/model") != model);
}

/// A bot whose build chooses its strategy from `kind.txt`, and counts itself in `builds`.
fn built_bot(dir: &Workdir) {
    dir.write(
        "alice/bot.toml",
        "build = 'python3 build.py'\nrun = 'python3 built.py'",
    );
    let build = format!(
        "open({:?}, 'a').write('x')
command = ['tilejudge', 'bot', open('kind.txt').read()]
open('built.py', 'w').write(f'import subprocess; subprocess.call({{command}})')",
        dir.path("builds")
    );
    dir.write("alice/build.py", build);
    dir.write("alice/kind.txt", "random");
}

#[test_with::executable(python3)]
#[test]
fn a_run_builds_its_own_copy_and_an_unchanged_version_is_not_built_again() {
    let dir = Workdir::new();
    built_bot(&dir);
    dir.run("play pipedream --bot alice").exits(0);
    dir.run("tournament pipedream --bot alice --seeds 1-2 --tag v0")
        .exits(0);
    dir.write("alice/kind.txt", "greedy");
    let ran = dir
        .run(&format!("{LINE} --bot alice --bot greedy --json"))
        .exits(0);
    assert_eq!(ran.json()["standings"][0]["points"], 2.5);
    assert!(dir.read("alice/built.py").contains("random"));
    dir.run("tournament --resume --out run --seeds 6").exits(0);
    dir.run("compare pipedream --bot @v0 --bot greedy --seeds 1-3")
        .exits(0);
    assert_eq!(dir.read("builds"), "xxx");
}

#[test_with::executable(python3)]
#[test]
fn a_build_cache_in_the_bots_folder_is_not_copied() {
    let dir = Workdir::new();
    built_bot(&dir);
    for out in ["first", "second"] {
        let mut command = dir.command(&format!(
            "tournament pipedream --bot alice --seeds 1 --out {out}"
        ));
        Ran::from(command.env("XDG_CACHE_HOME", dir.path("alice/cache"))).exits(0);
    }
    let copied = dir.path("second/bots/alice/cache/tilejudge").read_dir();
    assert_eq!(copied.into_iter().flatten().count(), 0);
}

#[cfg(unix)]
#[test_with::executable(make)]
#[test]
fn make_never_takes_an_old_program_for_a_new_one() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "build = 'make'\nrun = 'sh bot'");
    dir.write("alice/Makefile", "bot: source\n\tcp source bot\n");
    dir.write("alice/source", "exit 1");
    dir.run("play pipedream --bot alice").exits(1);
    dir.write("alice/source", "exec tilejudge bot greedy");
    for run in ["a", "b"] {
        dir.run(&format!(
            "tournament pipedream --bot alice --seeds 1 --out {run}"
        ))
        .exits(0);
        all_ok(&dir, run, 1);
        dir.write("alice/README", run);
    }
}

#[test]
fn cargo_builds_a_dependency_once_and_the_bot_after_each_edit() {
    let dir = Workdir::new();
    let package =
        |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    dir.write("library/Cargo.toml", package("library"));
    dir.write("library/src/lib.rs", "");
    let counter = format!(
        "fn main() {{ let path = {:?}; std::fs::write(path, std::fs::read_to_string(path).unwrap_or_default() + \"x\").unwrap() }}",
        dir.path("builds")
    );
    dir.write("library/build.rs", counter);
    dir.write(
        "alice/Cargo.toml",
        package("bot") + "[dependencies]\nlibrary.path = '../library'",
    );
    dir.write(
        "alice/bot.toml",
        "build = 'cargo build --offline'\nrun = 'target/debug/bot'",
    );
    let play = |flags: &str| {
        let ran = dir.run(&format!(
            "tournament pipedream --bot alice --resume --build-time off {flags}"
        ));
        ran.exits(0)
    };
    for word in ["first", "second"] {
        dir.write(
            "alice/src/main.rs",
            format!("fn main() {{ eprint!(\"{word} edit\") }}"),
        );
        play(&format!("--seeds 1 --out {word}")).says(&format!("| {word} edit"));
    }
    play("--seeds 2 --out first").says("| first edit");
    assert_eq!(dir.read("builds"), "x");
}

#[test_with::executable(cc)]
#[test]
fn a_folder_without_a_manifest_is_built_with_all_its_files() {
    let dir = Workdir::new();
    dir.write(
        "alice/table.inc",
        "return system(\"tilejudge bot greedy\");",
    );
    dir.write(
        "alice/bot.c",
        b"// caf\xe9\n#include <stdlib.h>\nint main(void) {\n#include \"table.inc\"\n}",
    );
    dir.run("play pipedream --bot alice").exits(0);
    dir.run(&format!("{LINE} --bot alice")).exits(0);
    all_ok(&dir, "run", 5);
}

#[test_with::executable(python3)]
#[test]
fn a_program_that_was_built_by_hand_is_copied_out_of_its_cache() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "run = 'target/bot'");
    dir.write("alice/target/CACHEDIR.TAG", "");
    dir.write(
        "alice/target/bot",
        format!("#!/usr/bin/env python3\n{}", greedy_that(&dir, "")),
    );
    dir.run(&format!("{LINE} --bot alice")).exits(0);
    dir.write("alice/target/bot", "broken");
    dir.run("tournament --resume --out run --seeds 6")
        .exits(0)
        .says("target/bot has changed");
    all_ok(&dir, "run", 6);
}

#[test_with::executable(python3)]
#[test]
fn a_class_plays_on_when_its_folder_is_gone() {
    let dir = Workdir::new();
    for name in ["ada", "bob"] {
        dir.write(
            &format!("class/{name}/bot.toml"),
            "run = 'tilejudge bot random'",
        );
    }
    dir.run(&format!("{LINE} --sandbox=false --bots-from class"))
        .exits(0);
    fs::remove_dir_all(dir.path("class")).unwrap();
    dir.run("tournament --resume --out run --seeds 6")
        .exits(0)
        .says("--drop ada");
    all_ok(&dir, "run", 12);
}

#[test_with::executable(python3)]
#[test]
fn the_referees_own_output_is_no_file_of_the_bots() {
    let dir = Workdir::new();
    folder_bot(&dir, "", "");
    let out = fs::File::create(dir.path("alice/out.txt")).unwrap();
    let ran = dir
        .command(&format!("{LINE} --bot alice"))
        .stderr(out)
        .output();
    assert!(ran.unwrap().status.success() && !dir.path("run/bots/alice/out.txt").exists());
}

#[test_with::executable(python3)]
#[test]
fn a_pinned_file_that_changes_stops_the_run_and_the_game_does_not_count() {
    for (bot, settings, file) in [
        ("alice/bot.py", "", "alice/bot.py"),
        ("'python3 -m alice.bot'", "", "alice/bot.py"),
        ("'alice/bot.py --weights=w.txt'", "", "w.txt"),
        ("alice/bot.py --env W=w.txt", "", "w.txt"),
        ("'alice ../w.txt'", "", "w.txt"),
        ("alice", "in_place = true", "alice/bot.py"),
    ] {
        let dir = Workdir::new();
        let edit = format!("if game == 2: open({:?}, 'a').write('#')", dir.path(file));
        folder_bot(&dir, settings, &edit);
        dir.write("w.txt", "");
        let line = format!("{LINE} --seeds 1-2 --bot x={bot}").replace("--seeds 1-5", "");
        let cause = format!("{} has changed", file.trim_start_matches("alice/"));
        dir.run(&line).exits(2).says(&cause);
        assert_eq!(dir.scores("run").len(), 1);
        dir.run(&line).exits(2).says(&cause);
        dir.run(&format!("{line} --redo x"))
            .exits(0)
            .says("2 games to play");
    }
}

#[cfg(unix)]
#[test]
fn a_package_that_is_a_link_to_the_bots_own_source_leads_to_the_copy() {
    let dir = Workdir::new();
    dir.write("bot/lib/name", "greedy");
    dir.write("bot/node_modules/other/index.js", "");
    std::os::unix::fs::symlink("../lib", dir.path("bot/node_modules/own")).unwrap();
    let edit = format!("echo nobody >{:?}", dir.path("bot/lib/name"));
    dir.script(
        "bot/go",
        &format!("{edit}\nexec tilejudge bot $(cat node_modules/own/name)"),
    );
    dir.write("bot/bot.toml", "run = './go'");
    dir.run("tournament pipedream --bot bot --seeds 1 --out run")
        .exits(0);
    all_ok(&dir, "run", 1);
}

#[cfg(target_os = "linux")]
#[test_with::executable(bwrap)]
#[test]
fn nothing_is_written_through_a_link_that_a_version_keeps() {
    let dir = Workdir::new();
    dir.write("shared/.git/HEAD", "mine");
    dir.write("bot/bot.toml", crate::downloads::RANDOM);
    std::os::unix::fs::symlink(dir.path("shared"), dir.path("bot/lib")).unwrap();
    for flags in ["--bot bot --tag v1 --sandbox", "--bot @v1"] {
        dir.run(&format!("tournament pipedream --seeds 1 {flags}"))
            .exits(0);
    }
    assert_eq!(dir.read("shared/.git/HEAD"), "mine");
}

#[test_with::executable(python3)]
#[test]
fn other_files_beside_a_script_are_named_and_stop_nothing() {
    for bot in ["alice/bot.py", "alice"] {
        let dir = Workdir::new();
        let edit = format!(
            "# better than old\nif game == 2: open({:?}, 'w'); os.remove({:?})",
            dir.path("alice/helper.py"),
            dir.path("alice/params.json")
        );
        folder_bot(&dir, "in_place = true", &edit);
        let line = format!("{LINE} --bot {bot}");
        let ran = dir
            .run(&line)
            .exits(0)
            .says("since the run began: helper.py, params.json.");
        assert!(!dir.path("run/bots").exists(), "{ran:?}");
        dir.write("alice/old.py", "");
        dir.run(&line)
            .exits(0)
            .says("since the run began: helper.py, old.py.");
    }
}

#[test_with::executable(python3)]
#[test]
fn a_generator_that_changes_stops_the_run_too() {
    let dir = Workdir::new();
    dir.write(
        "deal.py",
        "import sys\nif sys.argv[1] == '3': open(__file__, 'a').write('#')\nprint('c ' * 5000)\n",
    );
    dir.run(&format!("{LINE} --bot greedy --generator exec:deal.py"))
        .exits(2)
        .says("deal.py has changed");
    assert_eq!(dir.scores("run").len(), 2);
}

#[test]
fn a_bare_name_is_the_users_own_bot_and_builtin_is_always_ours() {
    let dir = Workdir::new();
    let score = |bot: &str| {
        dir.run(&format!("play pipedream --seed 1 --json --bot {bot}"))
            .exits(0)
            .json()["score"]
            .clone()
    };
    let [greedy, random] = ["greedy", "random"].map(score);
    assert_ne!(greedy, random);
    dir.run("tournament pipedream --bot greedy --seeds 1 --out run")
        .exits(0);
    dir.write("greedy/notes.txt", "no bot");
    assert_eq!(score("greedy"), greedy);
    dir.run("play pipedream --bot greedy")
        .says("for your own, write ./greedy");

    dir.write("greedy/bot.toml", "run = 'tilejudge bot random'");
    assert_eq!([score("builtin:greedy"), score("greedy")], [greedy, random]);
    dir.run("play pipedream --bot greedy")
        .says("write builtin:greedy");
    dir.run("play pipedream --bot builtin:gredy")
        .exits(2)
        .says("no built-in bot `gredy`");
    dir.run("tournament --resume --out run --seeds 2").exits(0);
    dir.run("tournament --resume --out run --bot builtin:greedy")
        .exits(0);
    dir.run("tournament --resume --out run --bot greedy")
        .exits(2)
        .says("is now `./greedy`");
}

#[test]
fn a_resume_from_another_folder_finds_the_originals() {
    let dir = Workdir::new();
    for bot in ["home/alice", "home/class/bob"] {
        dir.write(&format!("{bot}/bot.toml"), "run = 'tilejudge bot random'");
    }
    let line =
        "tournament pipedream --bot alice --bots-from class --sandbox=false --seeds 1 --out run";
    Ran::from(dir.command(line).current_dir(dir.path("home"))).exits(0);
    dir.write("home/alice/notes.txt", "");
    let ran = dir.run("tournament --resume --out home/run --seeds 2");
    let ran = ran.exits(0).says("notes.txt is new");
    assert!(!ran.stderr.contains("no longer has"), "{ran:?}");
    all_ok(&dir, "home/run", 4);
}

#[test_with::executable(python3)]
#[test]
fn no_game_is_scored_without_the_packages_that_a_copy_borrows() {
    let dir = Workdir::new();
    let packages = dir.path("alice/node_modules");
    let code = format!(
        "if game == 3: os.rename({packages:?}, {:?})",
        dir.path("gone")
    );
    folder_bot(&dir, "", &code);
    dir.write("alice/node_modules/x.js", "");
    dir.run("tournament pipedream --bot alice --seeds 1 --tag v1")
        .exits(0);
    for _ in 0..2 {
        dir.run(&format!("{LINE} --bot alice"))
            .exits(2)
            .says("node_modules, which is gone");
        all_ok(&dir, "run", 1);
    }
    dir.run("play pipedream --bot @v1")
        .says("node_modules, which is gone");
}

#[cfg(unix)]
#[test]
fn the_next_run_removes_what_a_killed_run_left() {
    let dir = Workdir::new();
    let build = format!(
        "build = ['sh', '-c', 'touch {}; sleep 60']",
        dir.path("building").display()
    );
    dir.write("class/slow/bot.toml", format!("{build}\nrun = 'false'"));
    fs::create_dir(dir.path("tmp")).unwrap();
    let command = |flags: &str| {
        let mut command = dir.command(&format!("tournament pipedream --seeds 1 {flags}"));
        command.env("TMPDIR", dir.path("tmp"));
        command
    };
    let leftovers = || {
        let entries = ["", "tmp"].map(|folder| fs::read_dir(dir.path(folder)).unwrap());
        let names = entries
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().file_name());
        names
            .filter(|name| name.to_string_lossy().starts_with(".tilejudge-"))
            .count()
    };
    let mut referee = crate::support::start(&mut command("--bots-from class --sandbox=false"));
    crate::support::eventually("the build starts", || dir.path("building").exists());
    let in_use = leftovers();
    Ran::from(&mut command("--bot random")).exits(0);
    assert!(in_use >= 3 && leftovers() == in_use);
    referee.kill().unwrap();
    referee.wait().unwrap();
    Ran::from(&mut command("--bot random")).exits(0);
    assert_eq!(leftovers(), 0);
}
