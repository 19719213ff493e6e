//! The CPU clock, the wall clock and pinning.

use crate::misbehaving::{entered, play, stage};
use crate::support::Workdir;

#[test_with::executable(python3)]
#[test]
fn the_cpu_clock_charges_threads_children_and_orphans() {
    let dir = stage();
    for mode in [
        "burn-thread 3",
        "burn-children 3",
        "burn-orphan 3",
        #[cfg(unix)]
        "burn-unwaited 3",
    ] {
        let result = play(&dir, mode, "--clock cpu --move-time 400ms")
            .exits(1)
            .json();
        assert_eq!(
            (&result["status"], &result["turns"]),
            (&"timeout".into(), &2.into()),
            "{mode}"
        );
        let is_counted = result["cpu_ms"].as_u64().unwrap() >= 350;
        assert!(is_counted || mode.contains("unwaited"), "{mode}: {result}");
    }
}

#[test_with::executable(python3)]
#[test]
fn the_cpu_clock_lets_a_bot_sleep_but_not_for_ever() {
    let dir = stage();
    let result = play(&dir, "sleep-once 0.3", "--clock cpu --move-time 200ms")
        .exits(0)
        .json();
    assert!(result["time_ms"].as_u64().unwrap() >= 300);
    assert_eq!(
        play(&dir, "hang", "--clock cpu --move-time 200ms")
            .exits(1)
            .json()["status"],
        "timeout"
    );
}

#[test_with::executable(python3)]
#[test]
fn half_the_cpu_limit_is_safe_with_eight_jobs_a_core() {
    let dir = stage();
    let jobs = 8 * std::thread::available_parallelism().unwrap().get();
    let flags =
        format!("--clock cpu --move-time 60ms --jobs {jobs} --seeds 1-{jobs} --out run --json");
    let ran = dir
        .run(&format!(
            "tournament pentocity {} {flags}",
            entered("burn 0.03")
        ))
        .exits(0);
    assert_eq!(ran.json()["standings"][0]["faults"], 0, "{}", ran.stderr);
    assert!(!ran.stderr.contains("warning"));
    assert!(
        dir.rows("run/results.csv")
            .iter()
            .all(|row| row["cpu_ms"].parse::<u32>().unwrap() >= 240)
    );
}

#[cfg(unix)]
#[test]
fn short_children_of_earlier_moves_do_not_make_a_move_late() {
    let dir = Workdir::new();
    // The kernel reports their time in lumps of 10 ms, each as large as the limit.
    let each_turn = r#"while read -r line; do /bin/echo '{"action":"wait"}'; done"#;
    dir.script(
        "bot",
        &format!(r#"read -r line; echo '{{"action":"ready"}}'; {each_turn}"#),
    );
    let line = "tournament pipedream --bot ./bot --seeds 1-12 --clock cpu --move-time 10ms --json";
    let ran = dir.run(line).exits(0);
    assert!(
        ran.json()["standings"][0]["faults"].as_u64() <= Some(1),
        "{}",
        ran.stderr
    );
}

/// Plays on one core, beside `rivals` busy processes. The bot runs `first` before its first move,
/// and `each` before every move.
#[cfg(target_os = "linux")]
fn on_a_busy_core(rivals: usize, first: &str, each: &str, flags: &str) -> serde_json::Value {
    let dir = Workdir::new();
    let burn = "import time\ndef burn(seconds):\n    end = time.thread_time() + seconds\n    while time.thread_time() < end: pass";
    dir.python(
        "bot.py",
        &format!("{burn}\ninput(); say(READY); input()\n{first}\nfor _ in range(9):\n    {each}; say(WAIT); input()"),
    );
    let pinned = |program: &str| {
        let mut command = dir.program("taskset");
        let allowed = rustix::thread::sched_getaffinity(None).unwrap();
        let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
        command.args(["-c", &core.to_string(), program]);
        command
    };
    let spin = |_| {
        pinned("sh")
            .args(["-c", "while :; do :; done"])
            .spawn()
            .unwrap()
    };
    let rivals: Vec<_> = (0..rivals).map(spin).collect();
    let line = format!("play pipedream --bot bot.py --seed 1 --json {flags}");
    let output = pinned("tilejudge").args(line.split(' ')).output();
    for mut rival in rivals {
        rival.kill().and_then(|()| rival.wait()).unwrap();
    }
    crate::support::Ran::from(output.unwrap()).json()
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, taskset)]
#[test]
fn waiting_for_a_core_loses_no_game() {
    for (first, each, flags) in [
        ("burn(0.1)", "pass", "--move-time 250ms"),
        ("", "burn(0.01)", "--game-time 250ms"),
    ] {
        let result = on_a_busy_core(4, first, each, flags);
        assert_eq!(result["status"], "ok", "{flags}: {result}");
    }
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, taskset)]
#[test]
fn a_slow_or_sleeping_bot_still_times_out_on_a_busy_core() {
    for (rivals, first) in [
        (2, "burn(0.2)"),
        (2, "sleep(30)"),
        (0, "sleep(0.09); burn(0.09)"),
        // Its processes wait for one another.
        (0, "if os.fork() * os.fork(): burn(0.08)\nelse: burn(30)"),
    ] {
        let result = on_a_busy_core(rivals, first, "pass", "--move-time 100ms");
        assert_eq!(result["reason"], "move_time", "{first}: {result}");
    }
    for rivals in [0, 2] {
        let result = on_a_busy_core(rivals, "", "sleep(0.02)", "--game-time 100ms");
        assert_eq!(result["reason"], "game_time", "{result}");
    }
}

#[cfg(not(target_os = "macos"))]
#[test_with::executable(python3)]
#[test]
fn a_pinned_bot_has_one_core() {
    let dir = Workdir::new();
    dir.python(
        "bot.py",
        "
if os.name == 'nt':
    from ctypes import byref, c_size_t, c_void_p, windll
    mask = c_size_t()
    windll.kernel32.GetProcessAffinityMask(c_void_p(-1), byref(mask), byref(c_size_t()))
    complain(str(bin(mask.value).count('1')))
else:
    complain(str(len(os.sched_getaffinity(0))))
play('random')",
    );
    dir.run("tournament pipedream --bot bot.py --seeds 1-4 --pin --out run")
        .exits(0);
    for seed in 1..=4 {
        assert_eq!(
            dir.read(&format!("run/games/bot/uniform-{seed}.stderr")),
            "1\n"
        );
    }
}
