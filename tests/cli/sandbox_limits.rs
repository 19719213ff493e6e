//! The caps and the filter of `--sandbox`, and what happens when bubblewrap fails.

use crate::support::{Ran, Workdir};

/// A bot in the folder `bot` that runs `body` at the start, and then waits out a game.
pub fn waiter(dir: &Workdir, body: &str) {
    dir.python(
        "bot/bot.py",
        &format!("{body}\nsay(READY, *[WAIT] * 9)\nsys.stdin.read()"),
    );
}

pub fn play(dir: &Workdir, flags: &str) -> Ran {
    dir.run(&format!(
        "play pipedream --bot bot --seed 1 --json --show-stderr {flags}"
    ))
}

/// Runs `tilejudge` with a `bwrap` that first runs some shell.
fn with_bubblewrap(dir: &Workdir, first: &str, args: &str) -> Ran {
    let real = which::which("bwrap").unwrap();
    dir.script("mock/bwrap", &format!("{first}\nexec {real:?} \"$@\""));
    dir.shell(&format!("PATH=$PWD/mock:$PATH tilejudge {args}"))
}

/// For a bot within its limits. No event shows that the referee has looked and found no fault.
const STAY: &str = "sleep(0.5)";

/// A bot that changes a folder which bubblewrap made, so that each game needs a new sandbox.
const SPOILER: &str = "chmod 750 .; exec tilejudge bot greedy";

/// Refuses what bubblewrap 0.6 does not know.
const OLD: &str = r#"case " $* " in *" --size "*|*" --tmp-overlay "*) echo 'bwrap: Unknown option' >&2; exit 1;; esac"#;

#[test_with::executable(python3, bwrap)]
#[test]
fn processes_and_threads_are_capped() {
    let dir = Workdir::new();
    for start_one in [
        "os.fork() or (hang(), os._exit(0))",
        "threading.Thread(target=hang, daemon=True).start()",
    ] {
        let attempt = format!("with contextlib.suppress(Exception): {start_one}");
        let start_all = format!("import contextlib, threading\nfor _ in range(30):\n  {attempt}");
        waiter(&dir, &format!("{start_all}\nhang()"));
        let ran = play(&dir, "--sandbox --processes 20").exits(1);
        assert_eq!(
            ran.says("over --processes 20").json()["reason"],
            "process_limit"
        );
        waiter(&dir, &format!("{start_all}\n{STAY}"));
        play(&dir, "--sandbox").exits(0);
    }
    play(&dir, "--processes 20").exits(2).says("--sandbox");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn all_files_count_together_under_any_bubblewrap() {
    let dir = Workdir::new();
    let scatter = "for place in ['/tmp', '/dev/shm', os.environ['HOME'], '.']: touch(place + '/big', 'x' * 1_200_000)";
    let unnamed = "import tempfile\nfiles = [tempfile.TemporaryFile(dir='.') for _ in range(5)]\n\
        for file in files: file.write(bytes(1 << 20))";
    let empty = "for name in range(1100): touch(f'/tmp/{name}')";
    for (body, bubblewrap) in [(scatter, ""), (scatter, OLD), (unnamed, OLD), (empty, "")] {
        waiter(&dir, &format!("{body}\nhang()"));
        let play = |size| {
            with_bubblewrap(
                &dir,
                bubblewrap,
                &format!("play pipedream --bot bot --sandbox --disk {size}"),
            )
        };
        play("4M")
            .exits(1)
            .says("over --disk 4M")
            .says("disk_limit");
        if body == scatter {
            waiter(&dir, &format!("{body}\n{STAY}"));
            play("6M").exits(0);
        }
    }
    waiter(
        &dir,
        "assert not any(os.access(place, os.W_OK) for place in ['/', '/dev'])",
    );
    play(&dir, "--sandbox").exits(0);
}

#[test_with::executable(bwrap)]
#[test]
fn a_build_that_writes_too_much_fails_alone() {
    let dir = Workdir::new();
    let fill = "for n in 1 2 3; do head -c 2000000 /dev/zero >$n; done";
    dir.write(
        "class/filler/bot.toml",
        format!("build = ['sh', '-c', '{fill}']\nrun = 'true'"),
    );
    dir.write(
        "class/sound/bot.toml",
        "build = 'touch built'\nrun = 'tilejudge bot greedy'",
    );
    dir.run("tournament pipedream --bots-from class --seeds 1 --sandbox --disk 4M --out run")
        .exits(0)
        .says("over --disk 4M");
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        [&rows[0]["reason"], &rows[1]["status"]],
        ["build_failed", "ok"]
    );
    dir.run("replay run").exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn the_filter_refuses_namespaces_and_tracing_and_the_supervisor_is_out_of_reach() {
    let dir = Workdir::new();
    waiter(
        &dir,
        "import ctypes, resource, socket
c = ctypes.CDLL(None)
assert c.unshare(0x10000000) == c.ptrace(0, 0, 0, 0) == c.socket(socket.AF_VSOCK, 1, 0) == -1
assert c.prlimit(1, resource.RLIMIT_AS, None, None) == -1
assert c.open(b'/proc/1/mem', os.O_RDWR) == -1
os.kill(1, 9)
socket.create_server(('127.0.0.1', 0))",
    );
    play(&dir, "--sandbox").exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn signals_are_the_same_inside() {
    let dir = Workdir::new();
    dir.python(
        "bot/bot.py",
        "import signal\nsignal.signal(signal.SIGTERM, lambda *_: os.write(2, b'got SIGTERM'))\n\
         say(READY, *[WAIT] * 9)\nhang()",
    );
    // On a busy machine the bot may not get to run in the 0.1 s before SIGKILL.
    assert!((0..5).any(|_| {
        play(&dir, "--sandbox")
            .exits(0)
            .stderr
            .contains("got SIGTERM")
    }));
    dir.python("bot/bot.py", "os.abort()");
    assert_eq!(play(&dir, "--sandbox").json()["reason"], "signal");
}

#[test_with::executable(bwrap)]
#[test]
fn a_failure_of_bubblewrap_is_tried_again_or_left_unscored() {
    let dir = Workdir::new();
    let count = dir.path("count");
    let fail_when = |test: &str, error: &str| {
        let _ = std::fs::remove_file(&count);
        format!(
            "echo >>{count:?}; n=$(wc -l <{count:?}); if [ {test} ]; then echo 'bwrap: {error}' >&2; exit 1; fi"
        )
    };
    dir.script("bot", SPOILER);
    let args = "tournament pipedream --bot ./bot --seeds 1-6 --jobs 1 --sandbox --out";
    let passing = fail_when(
        "$((n % 2)) = 0",
        "Creating new namespace failed: Resource temporarily unavailable",
    );
    with_bubblewrap(&dir, &passing, &format!("{args} all")).exits(0);
    let lasting = fail_when("$n -gt 3", "something else");
    with_bubblewrap(&dir, &lasting, &format!("{args} some"))
        .exits(2)
        .says("bwrap: something else");
    for (run, games) in [("all", 6), ("some", 2)] {
        let rows = dir.rows(&format!("{run}/results.csv"));
        assert!(
            rows.len() == games && rows.iter().all(|row| row["status"] == "ok"),
            "{rows:?}"
        );
    }
}

#[test_with::executable(python3, bwrap)]
#[test]
fn each_game_may_rearrange_its_folder_and_finds_it_as_built() {
    let dir = Workdir::new();
    dir.write(
        "bot/make.py",
        "import os, tempfile\nos.replace(tempfile.mkdtemp(), 'made')\nos.rmdir('made')",
    );
    dir.write(
        "bot/bot.toml",
        "build = 'python3 make.py'\nrun = 'python3 bot.py'",
    );
    dir.write("bot/data/weights", "1");
    dir.write("bot/model", vec![1; 17 << 20]);
    dir.script("bot/program", &"#".repeat(2 << 20));
    let sound = "import shutil, tempfile
places = ['.', '/tmp', '/dev/shm', os.environ['HOME']]
assert not any(os.path.exists(place + '/kept') for place in places)
assert open('data/weights').read() == '1' and open('model', 'rb').read(1) == bytes([1])
assert not os.path.islink('program')
assert os.stat('.').st_mode & 0o7 and not os.path.exists('data.old')
for place in places: os.makedirs(place + '/kept/more')
os.rename('data', 'data.old')
os.replace(tempfile.mkstemp()[1], 'data.old/weights')
os.replace(tempfile.mkdtemp(dir='/tmp'), 'data')";
    let count = format!("echo >>{:?}", dir.path("starts"));
    let mut starts = Vec::new();
    for (more, bubblewrap) in [
        ("os.replace(tempfile.mkstemp()[1], 'model')", ""),
        ("open('model', 'r+b').write(b'x')", ""),
        (
            "open('model', 'r+b').write(b'x'); os.chmod('.', 0o700)",
            OLD,
        ),
    ] {
        waiter(&dir, &format!("{sound}\n{more}"));
        dir.write("starts", "");
        let args = "tournament pipedream --bot bot --seeds 1-3 --jobs 1 --sandbox --json";
        let ran = with_bubblewrap(&dir, &format!("{count}\n{bubblewrap}"), args).exits(0);
        assert_eq!(ran.json()["standings"][0]["faults"], 0, "{}", ran.stderr);
        starts.push(dir.read("starts").len());
    }
    assert!(starts[0] + 2 <= starts[2], "{starts:?}");
}

#[test]
fn apparmor_and_docker_are_named_with_their_fixes() {
    let dir = Workdir::new();
    for (said, fix) in [
        (
            "setting up uid map: Permission denied",
            "apparmor_restrict_unprivileged_userns=0",
        ),
        (
            "No permissions to create new namespace",
            "--security-opt seccomp=unconfined",
        ),
    ] {
        dir.script("mock/bwrap", &format!("echo 'bwrap: {said}' >&2; exit 1"));
        dir.shell("PATH=$PWD/mock:$PATH tilejudge play pipedream --bot greedy --sandbox")
            .exits(2)
            .says(said)
            .says(fix);
    }
}

#[test_with::executable(python3, bwrap)]
#[test]
fn each_game_may_rewrite_a_small_cache_and_use_semaphores() {
    let dir = Workdir::new();
    dir.write("bot/.cache/book", "1");
    for name in 0..101 {
        dir.write(&format!("bot/node_modules/{name}"), "1");
    }
    waiter(
        &dir,
        "import ctypes, tempfile
assert os.listdir('.cache') == ['book'] and open('.cache/book').read() == '1'
assert os.path.islink('node_modules') and open('node_modules/7').read() == '1'
os.rename('.cache/book', '.cache/old')
os.replace(tempfile.mkstemp()[1], '.cache/book')
CREATE_NEW = 0o3600
assert ctypes.CDLL(None).semget(42, 1, CREATE_NEW) >= 0",
    );
    for manifest in ["", "in_place = true"] {
        dir.write(
            "bot/bot.toml",
            format!("run = 'python3 bot.py'\n{manifest}"),
        );
        let ran = dir.run("tournament pipedream --bot bot --seeds 1-2 --jobs 1 --sandbox --json");
        assert_eq!(ran.json()["standings"][0]["faults"], 0, "{}", ran.stderr);
    }
    assert_eq!(dir.read("bot/.cache/book"), "1");
}
