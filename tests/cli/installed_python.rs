//! Which Python a bot gets, and what it can import.

use std::fs;

use crate::support::Workdir;

#[test_with::executable(python3)]
#[test]
fn a_bot_imports_the_package_of_an_inactive_environment_after_its_own() {
    let dir = Workdir::new();
    dir.write("env/lib/python3.9/site-packages/tilejudge/__init__.py", "");
    dir.write(
        "env/lib/python3.9/site-packages/json.py",
        "raise SystemExit(1)",
    );
    dir.write("env/pyvenv.cfg", "");
    fs::create_dir(dir.path("env/bin")).unwrap();
    dir.copy_referee("env/bin/tilejudge");
    dir.python(
        "bot/bot.py",
        "import json, tilejudge\nsay(READY, *[WAIT] * 9)",
    );
    dir.run("play pipedream --bot bot")
        .exits(1)
        .says("No module named 'tilejudge'");
    let sandbox = which::which("bwrap").is_ok().then_some("--sandbox");
    for flag in [""].into_iter().chain(sandbox) {
        dir.shell(&format!(
            "env/bin/tilejudge play pipedream --bot bot {flag}"
        ))
        .exits(0);
    }
}

#[test_with::executable(python3)]
#[test]
fn the_first_python_on_the_path_wins_by_either_name_unless_it_is_python_2() {
    let dir = Workdir::new();
    dir.write("bot.py", "raise SystemExit(1)");
    dir.script(
        "Scripts/python",
        "case $1 in -c) ;; *) exec tilejudge bot greedy; esac",
    );
    let play = "PATH=$PWD/Scripts:$PATH tilejudge play pipedream --bot bot.py";
    dir.shell(play).exits(0);
    dir.shell(&play.replace("bot.py", "'py -3 bot.py'"))
        .exits(0);
    dir.script("Scripts/python2", "false");
    dir.shell(play).exits(1);
}
