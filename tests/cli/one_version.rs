//! A label is one version of one bot.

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

#[test_with::executable(python3)]
#[test]
fn a_change_in_mid_run_stops_it_and_the_game_does_not_count() {
    for (edit, cause) in [
        ("open('bot.py', 'a').write('#')", "bot.py has changed"),
        (
            "open('params.json', 'w').write('2')",
            "params.json has changed",
        ),
        ("os.remove('params.json')", "params.json is gone"),
    ] {
        let dir = Workdir::new();
        folder_bot(&dir, "", &format!("if game == 3: {edit}"));
        let line = format!("{LINE} --bot alice");
        dir.run(&line).exits(2).says(cause);
        assert_eq!(dir.scores("run").len(), 2);
        dir.run(&line).exits(2).says(cause);
        dir.run(&format!("{line} --redo alice"))
            .exits(0)
            .says("5 games to play");
    }
}

#[test_with::executable(python3)]
#[test]
fn a_file_that_is_only_touched_costs_one_game_again() {
    let dir = Workdir::new();
    folder_bot(
        &dir,
        "",
        "if game == 3: os.utime('bot.py'); open('.bot.py.swp', 'w')",
    );
    dir.run(&format!("{LINE} --bot alice")).exits(0);
    assert_eq!(
        (dir.scores("run").len(), dir.read("games-played").len()),
        (5, 6)
    );
}

#[test_with::executable(python3)]
#[test]
fn without_outputs_what_a_game_writes_each_time_is_output() {
    let dir = Workdir::new();
    folder_bot(
        &dir,
        "",
        "open('state.txt', 'a').write('x'); open(f'trace-{game}', 'w'); open('made.py', 'a').write('#')",
    );
    dir.write("alice/state.txt", "");
    let line = "tournament pipedream --bot alice -j2 --out run --resume --seeds";
    dir.run(&format!("{line} 1-4"))
        .exits(0)
        .says("writes state.txt as it plays");
    dir.run(&format!("{line} 1-6"))
        .exits(0)
        .says("2 games to play");
    assert!(dir.read("alice/state.txt").len() >= 6);
}

#[test_with::executable(python3)]
#[test]
fn a_bot_may_write_over_the_files_of_its_last_run() {
    let dir = Workdir::new();
    let code = "import json, time
seed = json.loads(input())['bot_seed']
open(f'trace-{seed}.txt', 'w').write(str(time.time()))
say(READY, *[WAIT] * 9)";
    dir.python("alice/bot.py", code);
    let line = "tournament pipedream --bot alice --seeds 1-6 -j2 --out";
    assert!(
        !dir.run(&format!("{line} one"))
            .exits(0)
            .stderr
            .contains("trace-")
    );
    dir.run(&format!("{line} two"))
        .exits(0)
        .says("writes trace-");
    assert_eq!(dir.scores("two").len(), 6);
}

#[test_with::executable(python3)]
#[test]
fn an_edit_after_faults_or_by_another_program_is_no_output() {
    let dir = Workdir::new();
    folder_bot(
        &dir,
        "",
        "if game == 3: open('params.json', 'w').write('2')\nsys.exit(1)",
    );
    dir.run(&format!("{LINE} --bot alice"))
        .exits(2)
        .says("params.json has changed");
    assert_eq!(dir.scores("run").len(), 2);

    let dir = Workdir::new();
    folder_bot(&dir, "", "");
    let mut run = dir.command("tournament pipedream --seeds 1-500 --bot alice");
    let ran = std::thread::scope(|scope| {
        let run = scope.spawn(|| Ran::from(&mut run));
        for step in (0..).take_while(|_| !run.is_finished()) {
            dir.write("alice/params.json", format!("{step}"));
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        run.join().unwrap()
    });
    ran.exits(2).says("params.json has changed");
}

#[test_with::executable(python3)]
#[test]
fn an_edit_in_the_first_game_is_the_version_that_plays() {
    let dir = Workdir::new();
    let code = "old = open('params.json').read() == '1'\nif old: open('params.json', 'w').write('2'); sys.exit(1)";
    folder_bot(&dir, "", code);
    let line = format!("{LINE} --bot alice");
    dir.run(&line).exits(0);
    let rows = dir.rows("run/results.csv");
    assert!(rows.iter().all(|row| row["status"] == "ok"), "{rows:?}");
    dir.write("alice/params.json", "3");
    dir.run(&line).exits(2).says("params.json has changed");
}

#[test_with::executable(python3)]
#[test]
fn a_bot_may_add_each_new_deal_to_a_cache_that_it_came_with() {
    let dir = Workdir::new();
    let code = "import json
seed = str(json.loads(input())['bot_seed'])
if seed not in open('cache.txt').read(): touch('cache.txt', seed)
say(READY, *[WAIT] * 9)";
    dir.python("alice/bot.py", code);
    dir.write("alice/cache.txt", "");
    dir.run("tournament pipedream --bot alice --seeds 1-8 -j2")
        .exits(0)
        .says("writes cache.txt");
}

#[test_with::executable(python3)]
#[test]
fn a_new_input_is_named_though_the_bot_has_outputs() {
    let dir = Workdir::new();
    folder_bot(&dir, "", "open(f'debug-{game}.txt', 'w')");
    let line = format!("{LINE} --bot alice");
    assert!(!dir.run(&line).exits(0).stderr.contains("debug"));
    dir.write("alice/weights.json", "");
    let ran = dir
        .run("tournament --resume --out run --seeds 1-7")
        .exits(0);
    assert!(!ran.says("weights.json is new").stderr.contains("debug"));
}

#[test_with::executable(python3)]
#[test]
fn the_data_that_a_command_or_a_build_names_is_the_bots() {
    for (flags, settings, file) in [
        ("--bot 'alice ../w.txt'", "", "w.txt"),
        (
            "--bot 'python3 alice/bot.py --model model'",
            "",
            "model/w.txt",
        ),
        ("--bot alice/bot.py --env W=w.txt", "", "w.txt"),
        ("--bot alice", "build = 'python3 -V'", "common/p.h"),
    ] {
        let dir = Workdir::new();
        folder_bot(&dir, settings, "");
        dir.write("alice/brain.c", "#include \"../common/p.h\"");
        dir.write(file, "1");
        let line = format!("tournament pipedream --seeds 1 --out run --resume {flags}");
        dir.run(&line).exits(0);
        dir.write(file, "2");
        dir.run(&line).exits(2).says(&format!("{file} has changed"));
    }
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_build_that_makes_another_program_is_warned_of() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "build = 'sh make.sh'\nrun = './bot'");
    dir.write(
        "alice/make.sh",
        "printf '#!/bin/sh\\nexec tilejudge bot %s' $KIND >bot; chmod\t+x bot",
    );
    for (kind, is_warned) in [("greedy", false), ("greedy", false), ("random", true)] {
        let ran = Ran::from(
            dir.command(&format!("{LINE} --bot alice"))
                .env("KIND", kind),
        );
        assert_eq!(ran.exits(0).stderr.contains("another program"), is_warned);
    }
}

#[test_with::executable(python3)]
#[test]
fn the_referees_own_output_is_no_file_of_the_bots() {
    let dir = Workdir::new();
    folder_bot(&dir, "outputs = []", "");
    let line = format!("{LINE} --bot alice");
    let out = std::fs::File::create(dir.path("alice/out.txt")).unwrap();
    assert!(
        dir.command(&line)
            .stderr(out)
            .output()
            .unwrap()
            .status
            .success()
    );
    dir.run(&line).exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_file_that_appears_in_mid_run_is_named() {
    let code = "if game == 2: open('weights.json', 'w'); import time; time.sleep(2)";
    for (settings, status, said) in [
        ("outputs = []", 2, "weights.json is new"),
        ("", 0, "weights.json is new since the run began"),
    ] {
        let dir = Workdir::new();
        folder_bot(&dir, settings, code);
        dir.run(&format!("{LINE} --bot alice"))
            .exits(status)
            .says(said);
    }
}

#[test_with::executable(python3)]
#[test]
fn a_source_file_that_is_saved_during_its_build_stays_watched() {
    let dir = Workdir::new();
    folder_bot(&dir, "build = 'python3 build.py'", "");
    dir.write("alice/build.py", "open('brain.py', 'w').write('2')");
    dir.write("alice/brain.py", "1");
    let line = format!("{LINE} --bot alice");
    dir.run(&line)
        .exits(0)
        .says("brain.py changed while it was built");
    dir.write("alice/brain.py", "3");
    dir.run(&line).exits(2).says("brain.py has changed");
}

#[test_with::executable(python3)]
#[test]
fn a_program_that_was_built_by_hand_is_one_of_the_bots_files() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "run = 'target/bot'");
    dir.write("alice/target/CACHEDIR.TAG", "");
    let program = format!("#!/usr/bin/env python3\n{}", greedy_that(&dir, ""));
    dir.write("alice/target/bot", &program);
    let line = format!("{LINE} --bot alice");
    dir.run(&line).exits(0);
    dir.write("alice/target/bot", program + "#");
    dir.run(&line).exits(2).says("target/bot has changed");
}

#[test_with::executable(python3)]
#[test]
fn outputs_names_all_that_a_bot_may_write() {
    let dir = Workdir::new();
    let code = "open(f'logs/{game}', 'w')\nif game % 2: open('best.json', 'w').write(str(game))";
    folder_bot(&dir, "outputs = ['logs/']\n", code);
    dir.write("alice/logs/1", "old");
    dir.write("alice/best.json", "0");
    let line = format!("{LINE} --bot alice");
    dir.run(&line)
        .exits(2)
        .says("best.json has changed")
        .says("`outputs`");
    folder_bot(&dir, "outputs = ['logs/', 'best.*']\n", code);
    assert!(!dir.run(&line).exits(0).stderr.contains("warning"));
    dir.write("alice/best.json", "edited");
    dir.run(&line).exits(0);
    // Only a real run's folder is left out.
    dir.write("alice/settings/run.json", "{}");
    dir.run(&line).exits(2).says("settings/run.json is new");
    folder_bot(&dir, "outputs = ['[']\n", code);
    dir.run(&line).exits(2).says("bot.toml, line 2");
}

#[test_with::executable(python3)]
#[test]
fn naming_an_output_lets_a_stopped_run_go_on() {
    let dir = Workdir::new();
    let code = "if game == 3: open('params.json', 'w').write('2')";
    folder_bot(&dir, "", code);
    dir.run(&format!("{LINE} --bot alice")).exits(2);
    folder_bot(&dir, "outputs = ['params.json']\n", code);
    dir.run(LINE).exits(0).says("3 games to play");
}

#[test_with::executable(python3)]
#[test]
fn a_script_is_also_the_modules_and_data_that_it_names() {
    let dir = Workdir::new();
    let code = "sys.path += ['my', 'my/../common']\nfrom lib import (\n    brain,\n)\nimport shared, on_path\nopen('params.json'); open(os.path.join('data', 'my weights'))";
    dir.write("my/bot.py", greedy_that(&dir, code));
    dir.write("my/lib/brain.py", "from . import deep\n");
    let named = [
        "my/lib/brain.py",
        "my/lib/deep.py",
        "my/lib/__init__.py",
        "common/shared.py",
        "params.json",
        "data/my weights",
        "src/on_path.py",
    ];
    for file in named[1..]
        .iter()
        .chain(&["my/rival.py", "my/lib/unused.py"])
    {
        dir.write(file, "");
    }
    for (index, bot) in ["my/bot.py", "'python3 -m my.bot'"].iter().enumerate() {
        let line = format!(
            "tournament pipedream --seeds 1 --resume --env PYTHONPATH=src --out run{index} --bot {bot}"
        );
        dir.run(&line).exits(0);
        for file in named {
            let before = dir.read(file);
            dir.write(file, format!("{before}#"));
            dir.run(&line)
                .exits(2)
                .says(&format!("{} has changed", file.trim_start_matches("my/")));
            dir.write(file, before);
        }
        dir.write("my/rival.py", format!("# {index}"));
        dir.write("my/lib/unused.py", format!("# {index}"));
        dir.run(&line).exits(0);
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

#[test_with::executable(python3)]
#[test]
fn a_bot_is_not_rebuilt_while_a_run_plays_it() {
    let dir = Workdir::new();
    let code = "play = ['tilejudge', 'play', 'pipedream', '--bot', '.', '--out']
run = lambda out: subprocess.run(play + [out], stdin=subprocess.DEVNULL, capture_output=True)
if game == 2: assert run('../same').returncode == 0
if game == 4:
    open('extra.py', 'w')
    assert b'another run is playing it' in run('../other').stderr
    os.remove('extra.py')";
    folder_bot(&dir, "build = 'python3 build.py'", code);
    dir.write("alice/build.py", "open('../builds', 'a').write('x')");
    let ran = dir
        .run(&format!("{LINE} --bot a=alice --bot b=alice --json"))
        .exits(0);
    assert!(
        dir.scores("run").iter().all(|row| row["status"] == "ok"),
        "{ran:?}"
    );
    assert_eq!(dir.read("builds"), "x");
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

#[test_with::executable(python3)]
#[test]
fn an_edit_while_another_bot_builds_is_not_the_work_of_a_build() {
    let dir = Workdir::new();
    folder_bot(&dir, "build = 'python3 -c pass'", "");
    dir.write(
        "bob/bot.toml",
        "build = 'python3 build.py'\nrun = 'tilejudge bot greedy'",
    );
    dir.write("bob/build.py", "open('../alice/bot.py', 'a').write('#')");
    dir.run(&format!("{LINE} --bot alice --bot bob"))
        .exits(2)
        .says("bot.py has changed");
}
