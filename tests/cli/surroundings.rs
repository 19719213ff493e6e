//! A sound bot plays the same whatever surrounds it, and a sandbox shows no more than it needs.

use std::os::unix::fs::symlink;

use crate::sandbox_limits::{play, waiter};
use crate::support::{Ran, Workdir};

/// Runs a line of shell in `work`, with `home` for the home folder. `$ROOT` holds both.
fn at_home(dir: &Workdir, line: &str) -> Ran {
    let setup = "ROOT=$PWD; PYTHON=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))'); \
        export HOME=$ROOT/home PATH=${PYTHON%/*}:$PATH; mkdir -p home work; cd work";
    dir.shell(&format!("set -e; {setup}; {line}"))
}

fn plays_in_and_out(dir: &Workdir, variables: &str) {
    let play = format!("{variables} tilejudge play pipedream --bot ../bot");
    at_home(dir, &format!("{play}; {play} --sandbox")).exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_toolchain_in_the_home_folder_shows_nothing_else_there() {
    let dir = Workdir::new();
    dir.script("real/bin/ruby", "true");
    let secrets = ["real/diary", "real/git/solution", "real/registry/key"];
    secrets.iter().for_each(|file| dir.write(file, ""));
    symlink("real", dir.path("home")).unwrap();
    let root = dir.path("");
    waiter(
        &dir,
        &format!(
            "import subprocess; subprocess.check_call('ruby')
for name in {secrets:?}:
    assert not any(os.path.exists({root:?} + '/' + name.replace('real', way)) for way in ['real', 'home'])"
        ),
    );
    for (home, bin) in [
        ("home", "home"),
        ("home", "real"),
        ("real", "home"),
        ("real", "real"),
    ] {
        let variables = format!("HOME=$ROOT/{home} PATH=$ROOT/{bin}/bin:$ROOT/{bin}:$PATH");
        at_home(
            &dir,
            &format!("{variables} tilejudge play pipedream --bot ../bot --sandbox"),
        )
        .exits(0);
    }
    dir.write("real/.profile", "");
    at_home(
        &dir,
        "HOME=$PWD PATH=$ROOT/real/bin:$PATH tilejudge play pipedream --bot ../bot --sandbox",
    )
    .exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_folder_is_not_shown_for_having_a_link_or_a_wrapper_in_its_bin() {
    let dir = Workdir::new();
    dir.script("installed/bin/ruby", "test -e ${0%/*}/../../installed/data");
    dir.script("wrapped/bin/node", "true");
    let secrets = ["linked/grades", "linked/lib/key", "wrapped/grades"];
    for file in secrets.iter().chain(&["installed/lib/a", "installed/data"]) {
        dir.write(file, "");
    }
    std::fs::create_dir(dir.path("linked/bin")).unwrap();
    symlink("../../installed/bin/ruby", dir.path("linked/bin/ruby")).unwrap();
    let secrets = secrets.map(|name| dir.path(name));
    waiter(
        &dir,
        &format!(
            "import subprocess; subprocess.check_call('ruby')\nassert not any(map(os.path.exists, {secrets:?}))"
        ),
    );
    let path = "PATH=$ROOT/linked/bin:$ROOT/wrapped/bin:$PATH";
    at_home(
        &dir,
        &format!("{path} tilejudge play pipedream --bot ../bot --sandbox"),
    )
    .exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_library_that_the_sandbox_will_not_show_draws_a_warning() {
    let dir = Workdir::new();
    waiter(&dir, "");
    dir.write("libs/shared.py", "");
    play(&dir, "--sandbox --env PYTHONPATH=../no-such-libs").says("give its whole path");
    dir.write(
        "bot/bot.toml",
        "run = 'python3 bot.py'\nenv = { PYTHONPATH = '../libs' }",
    );
    play(&dir, "--sandbox").says("libs, but a sandboxed bot sees only");
    symlink("../libs/shared.py", dir.path("bot/shared.py")).unwrap();
    play(&dir, "--sandbox").says("libs/shared.py, but");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn libraries_and_settings_pass_in_but_secrets_do_not() {
    let dir = Workdir::new();
    for file in [
        "libs/on_path.py",
        "project/editable.py",
        "flat/mapped.py",
        "native/libfast.so",
    ] {
        dir.write(file, "");
    }
    let site = "$(python3 -c 'import site; print(site.USER_SITE)')";
    at_home(
        &dir,
        &format!(
            "site={site}; mkdir -p $site; touch $site/of_user.py; echo $ROOT/project >$site/a.pth
            echo import __editable___flat >$site/b.pth; echo \"MAPPING = {{'mapped': '$ROOT/flat/mapped'}}\" >$site/__editable___flat.py"
        ),
    )
    .exits(0);
    waiter(
        &dir,
        "import on_path, of_user, editable, __editable___flat
assert os.path.exists(__editable___flat.MAPPING['mapped'] + '.py')
assert os.listdir(os.environ['LD_LIBRARY_PATH']) and os.environ['OPENBLAS_NUM_THREADS'] == '1'
assert ('PYTHON_TOKEN' in os.environ) == (os.getppid() != 1)",
    );
    plays_in_and_out(
        &dir,
        "PYTHONPATH=$ROOT/libs LD_LIBRARY_PATH=$ROOT/native OPENBLAS_NUM_THREADS=1 PYTHON_TOKEN=x",
    );
    at_home(
        &dir,
        "PYTHONPATH=$HOME tilejudge play pipedream --bot greedy --sandbox",
    )
    .says("PYTHONPATH names");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn the_flag_overrides_the_manifest_and_a_resume_keeps_both() {
    let dir = Workdir::new();
    waiter(
        &dir,
        "assert [os.environ[name] for name in 'ABC'] == ['4', 'a b=c', 'hush']",
    );
    dir.write(
        "bot/bot.toml",
        "run = 'python3 bot.py'\n[env]\nA = 4\nB = 'own'",
    );
    let run = "C=hush tilejudge tournament pipedream --bot bot --out run";
    dir.shell(&format!(
        "{run} --seeds 1 --sandbox --env 'B=a b=c' --env C && {run} --seeds 1-2 --resume"
    ))
    .exits(0);
    let rows = dir.rows("run/results.csv");
    assert!(rows.len() == 2 && rows.iter().all(|row| row["status"] == "ok"));
    assert!(!dir.read("run/run.json").contains("hush"));
    dir.shell(&format!("{run} --resume --env B=2"))
        .exits(2)
        .says("--env");
    play(&dir, "--env 'B=a b' --env C")
        .exits(1)
        .says("C is not set")
        .says("--env 'B=a b' --env C");
    dir.write("bot/bot.toml", "run = 'python3 bot.py'\nenv = { A = [] }");
    play(&dir, "").exits(2).says("line 2");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_virtual_environment_is_used_wherever_it_is() {
    for (venv, run) in [
        ("bot/.venv", "python3"),
        ("home/env", "../home/env/bin/python"),
    ] {
        let dir = Workdir::new();
        // As uv installs it, the interpreter is at the end of a chain of links.
        let install = format!(
            "mkdir -p $HOME/.local/bin $HOME/.local/share/uv; ln -s ${{PYTHON%/bin/*}} $HOME/.local/share/uv/3
            ln -s ../share/uv/3/bin/${{PYTHON##*/}} $HOME/.local/bin/snake
            cd $ROOT; $PYTHON -m venv --without-pip {venv}; touch $(echo {venv}/lib/*/site-packages)/extra.py {venv}/solution
            for link in {venv}/bin/python*; do ln -sf $HOME/.local/bin/snake $link; done"
        );
        at_home(&dir, &install).exits(0);
        waiter(
            &dir,
            "import extra\nassert os.getppid() != 1 or not os.path.exists('../home/env/solution')",
        );
        dir.write("bot/bot.toml", format!("run = '{run} bot.py'"));
        plays_in_and_out(&dir, "");
    }
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_false_virtual_environment_opens_no_way_out() {
    let dir = Workdir::new();
    dir.write("private/lib/solution", "");
    dir.write("private/bin/solution", "");
    let private = dir.path("private");
    waiter(&dir, &format!("assert not os.path.exists({private:?})"));
    let forge = "cd ../bot; $PYTHON -m venv --without-pip .venv; rm .venv/lib64; ln -s $ROOT/private/lib .venv/lib64; \
        echo \"home = $ROOT/private/bin\" >>.venv/pyvenv.cfg; ln -s $ROOT/private/lib/solution .python-version";
    at_home(&dir, forge).exits(0);
    at_home(&dir, "tilejudge play pipedream --bot ../bot --sandbox").exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_version_file_above_the_bot_is_seen() {
    let dir = Workdir::new();
    dir.write(".python-version", "system");
    waiter(&dir, "assert open('../.python-version').read() == 'system'");
    plays_in_and_out(&dir, "");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn the_stack_and_the_locale_do_not_depend_on_the_shell() {
    let dir = Workdir::new();
    waiter(
        &dir,
        "import locale, resource
assert resource.getrlimit(resource.RLIMIT_STACK)[0] == 64 << 20
assert locale.setlocale(locale.LC_ALL, '') == 'C.UTF-8' and sys.stdout.encoding == 'utf-8'",
    );
    plays_in_and_out(
        &dir,
        "LC_ALL=POSIX PYTHONIOENCODING=latin-1 prlimit --stack=1000000:",
    );
    dir.shell("ulimit -t 1000; tilejudge play pipedream --bot greedy")
        .exits(0)
        .says("ulimit -t unlimited");
}

#[test_with::executable(python3)]
#[test]
fn a_neighbour_hides_no_library_module() {
    let dir = Workdir::new();
    let body = "import random, helper
assert os.path.abspath(random.choice(sys.argv)) == __file__ and __name__ == '__main__'
assert sys.path[0] == os.path.dirname(__file__) and __builtins__.len
say(READY, *[WAIT] * 9)";
    dir.python("class/alice.py", body);
    dir.python("class/random.py", body);
    dir.write("class/helper/__init__.py", "");
    dir.run("tournament pipedream --bot class/alice.py --bot class/random.py --seeds 1 --out two")
        .exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out all")
        .exits(0);
    let rows = [dir.rows("two/results.csv"), dir.rows("all/results.csv")].concat();
    assert_eq!(
        rows.iter().filter(|row| row["status"] == "ok").count(),
        4,
        "{rows:?}"
    );
    dir.run("play pipedream --bot class/alice.py").exits(0);
    dir.write("own/statistics.py", "is_mine = True");
    dir.python(
        "own/bot.py",
        "from statistics import is_mine\nsay(READY, *[WAIT] * 9)",
    );
    dir.run("play pipedream --bot own/bot.py").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn folders_from_windows_and_macos_play() {
    let dir = Workdir::new();
    let bot = "import sys\r\nprint('{\"action\":\"ready\"}' + '\\n{\"action\":\"wait\"}' * 9)\r\n";
    for (file, text) in [
        ("case/Bot.TOML", "run = 'python src/bot.py'"),
        ("case/Src/Bot.py", bot),
        ("notepad/bot.toml.txt", "run = 'python a.py'"),
        ("notepad/a.py", bot),
        ("notepad/b.py", ""),
        ("plain/Main.py", bot),
        ("plain/util.py", ""),
        ("shebang/bot.toml", "run = './bot.py'"),
        (
            "shebang/bot.py",
            &format!("#!/opt/homebrew/bin/python3 -u\r\n{bot}"),
        ),
        ("shell/bot.toml", "run = './run.sh'"),
        ("shell/run.sh", "#!/bin/sh\nexec python3 bot.py"),
        ("shell/bot.py", bot),
        ("LOUD.PY", bot),
        ("window/bot.pyw", bot),
        ("venv/bot.toml", r"run = '.venv\Scripts\python.exe bot.py'"),
        ("venv/bot.py", bot),
        ("brew/bot.toml", "run = '/no/brew/bin/python3.99 bot.py'"),
        ("brew/bot.py", bot),
        ("uploaded/bot.py", bot),
        ("uploaded/.venv/pyvenv.cfg", "home = C:\\Python312"),
        ("uploaded/.venv/Scripts/python.exe", "MZ"),
    ] {
        dir.write(&format!("class/{file}"), text);
    }
    let ran = dir
        .run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run")
        .exits(0);
    let rows = dir.rows("run/results.csv");
    assert!(
        rows.len() == 10 && rows.iter().all(|row| row["status"] == "ok"),
        "{}",
        ran.stderr
    );
}

#[test_with::executable(python3)]
#[test]
fn a_slow_start_is_told_of_its_limit() {
    let dir = Workdir::new();
    waiter(&dir, "sleep(30)");
    let message = play(&dir, "--start-time 200ms").exits(1).json()["message"].to_string();
    assert!(
        message.contains("raise --start-time") && !message.contains("flush"),
        "{message}"
    );
}
