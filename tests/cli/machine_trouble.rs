//! What the machine lacks, or does to the referee, is never a bot's loss.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox_limits::waiter;
use crate::support::{Ran, Workdir, eventually, start};

#[test]
fn a_missing_toolchain_stops_the_run_but_a_misspelt_one_is_the_students() {
    let dir = Workdir::new();
    std::fs::create_dir(dir.path("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", dir.path("bin/sh")).unwrap();
    let run = || {
        let mut command = dir
            .command("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run");
        Ran::from(command.env("PATH", dir.path("bin")))
    };
    dir.write("class/typo/bot.toml", "run = 'pyhton bot.py'");
    dir.write(
        "class/alice/bot.toml",
        "build = 'javac Main.java'\nrun = 'java Main'",
    );
    dir.write(
        "class/bob/bot.toml",
        "build = ['sh', '-c', 'g++ bot.cpp']\nrun = './a.out'",
    );
    dir.write("class/carol.js", "");
    let ran = run()
        .exits(2)
        .says("alice: its build cannot start: `javac`");
    assert!(
        !ran.says("bob: its build needs `g++`")
            .says("carol: `node`")
            .stderr
            .contains("typo")
    );
    assert!(!dir.path("run").exists());
    std::fs::remove_dir_all(dir.path("class")).unwrap();
    dir.write("class/typo/bot.toml", "run = 'pyhton bot.py'");
    run().exits(0);
}

#[test_with::executable(bwrap)]
#[test]
fn an_interpreter_that_cannot_start_in_the_sandbox_stops_the_run() {
    let dir = Workdir::new();
    dir.script("elsewhere/real", "true");
    dir.script(
        "tools/bin/node",
        &format!("exec {:?}", dir.path("elsewhere/real")),
    );
    dir.write("class/alice/bot.js", "");
    dir.shell("PATH=$PWD/tools/bin:$PATH tilejudge tournament pipedream --bots-from class --sandbox --out run")
        .exits(2)
        .says("node does not start in the sandbox")
        .says("elsewhere/real");
    assert!(!dir.path("run").exists());
}

#[test_with::executable(bwrap)]
#[test]
fn a_build_on_a_full_disk_is_not_scored_but_a_false_claim_is() {
    let dir = Workdir::new();
    let manifest = |build| format!("build = ['sh', '-c', '{build}']\nrun = 'tilejudge bot greedy'");
    dir.write(
        "class/a/bot.toml",
        manifest("head -c 3000000 /dev/zero >big 2>&-; true"),
    );
    dir.write(
        "class/b/bot.toml",
        manifest("head -c 100000 /dev/zero >small"),
    );
    let run =
        "tilejudge tournament pipedream --seeds 1 --jobs 1 --out run --sandbox=false --bots-from";
    let small_disk = "mkdir disk; bwrap --dev-bind / / --size 2000000 --tmpfs $PWD/disk";
    dir.shell(&format!(
        "{small_disk} sh -c 'TMPDIR=$PWD/disk {run} class'"
    ))
    .exits(2)
    .says("is full");
    assert!(!dir.path("run").exists());

    dir.write(
        "class/a/bot.toml",
        manifest("echo No space left on device; false"),
    );
    dir.shell("bwrap --dev-bind / / --ro-bind $PWD/class $PWD/class tilejudge play pipedream --bot class/a")
    .exits(2)
    .says("read-only disk");
    dir.shell(&format!("TMPDIR=/nowhere {run} class"))
        .exits(2)
        .says("set TMPDIR");
    dir.shell(&format!("{run} class")).exits(0);
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        [&rows[0]["reason"], &rows[1]["status"]],
        ["build_failed", "ok"]
    );
}

#[test_with::executable(python3)]
#[test]
fn the_cpu_clock_charges_nothing_for_a_pause() {
    for stops_bot in [true, false] {
        let dir = Workdir::new();
        dir.python(
            "bot.py",
            "input(); say(READY); input()
touch('pid.tmp', str(os.getpid())); os.rename('pid.tmp', 'pid')
wait_for('paused')
while not os.path.exists('resumed'): pass
sleep(0.1)
say(*[WAIT] * 9)",
        );
        let referee =
            start(&mut dir.command("play pipedream --bot bot.py --clock cpu --move-time 400ms"));
        eventually("the move starts", || dir.path("pid").exists());
        let bot = Pid::from_raw(dir.read("pid").parse().unwrap()).filter(|_| stops_bot);
        let stopped: Vec<Pid> = [Pid::from_child(&referee)].into_iter().chain(bot).collect();
        let send = |signal| {
            stopped
                .iter()
                .for_each(|&pid| kill_process(pid, signal).unwrap())
        };
        send(Signal::STOP);
        dir.write("paused", "");
        // The pause is the input of this test: it is five times the limit.
        std::thread::sleep(Duration::from_secs(2));
        dir.write("resumed", "");
        send(Signal::CONT);
        Ran::from(referee.wait_with_output().unwrap()).exits(0);
    }
}

#[test_with::executable(python3)]
#[test]
fn quick_moves_hide_no_child_from_the_cpu_clock() {
    let dir = Workdir::new();
    let child = "if os.fork() == 0:\n    while True: pass";
    dir.python(
        "bot.py",
        &format!("say(READY, *[WAIT] * 7)\nfor _ in range(9): input()\n{child}\nhang()"),
    );
    let ran = dir.run("play pipedream --bot bot.py --clock cpu --game-time 200ms --json");
    let result = ran.exits(1).json();
    assert!(
        result["reason"] == "game_time" && result["cpu_ms"].as_u64() < Some(1200),
        "{result}"
    );
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_limit_that_cannot_be_measured_is_an_error() {
    let dir = Workdir::new();
    waiter(&dir, "");
    // Of /proc, only what finds the referee's own program is left.
    let blind =
        "bwrap --dev-bind / / --tmpfs /proc --symlink \"$(command -v tilejudge)\" /proc/self/exe";
    for flags in ["--clock cpu", "--memory 1G"] {
        dir.shell(&format!(
            "{blind} tilejudge play pipedream --bot bot {flags}"
        ))
        .exits(2)
        .says("CPU time and memory");
    }
}

#[test_with::executable(bwrap)]
#[test]
fn a_kill_that_the_kernel_counts_is_not_scored_but_a_bots_own_is() {
    let dir = Workdir::new();
    // With no control groups to read, the count is that in /proc/vmstat, which this file covers.
    let mocked = "bwrap --dev-bind / / --tmpfs /sys --bind vmstat /proc/vmstat tilejudge";
    let run = |script: &str, out: &str| {
        dir.write("vmstat", "oom_kill 7\n");
        dir.script("bot", script);
        dir.shell(&format!(
            "{mocked} tournament pipedream --bot ./bot --bot greedy --seeds 1 --jobs 1 --out {out}"
        ))
    };
    run("kill -9 $$", "own").exits(0);
    assert_eq!(dir.rows("own/results.csv")[0]["status"], "crash");
    for (death, out) in [("kill -9 $$", "bot.run"), ("exit 1", "child.run")] {
        let ran = run(&format!("echo oom_kill 8 >vmstat; {death}"), out);
        ran.exits(2).says("ran out of memory").says("--resume");
        let rows = dir.rows(&format!("{out}/results.csv"));
        assert!(rows.len() == 1 && rows[0]["bot"] == "greedy", "{rows:?}");
    }
}
