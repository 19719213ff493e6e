//! Each way in which a bot can misbehave.

use std::time::{Duration, Instant};

use crate::misbehaving::{entered, play, stage, survivors};
use crate::support::{Ran, Workdir};

/// Checks what every fault on turn 3 has in common.
#[track_caller]
fn faults(dir: &Workdir, mode: &str, flags: &str, status: &str, reason: &str) -> Ran {
    let started = Instant::now();
    let ran = play(dir, mode, flags)
        .exits(1)
        .says("on turn 3")
        .says("again:  tilejudge play");
    assert!(
        started.elapsed() < Duration::from_secs(60),
        "{mode} was not cut short"
    );
    let result = ran.json();
    assert_eq!(
        (result["status"].as_str(), result["reason"].as_str()),
        (Some(status), Some(reason)),
        "{ran:?}"
    );
    assert_eq!(result["score"], 2, "a bot keeps its points");
    assert!(
        !ran.stderr.contains(['\x1b', '\x07']),
        "{mode}: {:?}",
        ran.stderr
    );
    assert_eq!(survivors(dir), [""; 0]);
    dir.run("replay run").exits(0);
    ran
}

#[track_caller]
fn plays_normally(dir: &Workdir, mode: &str, flags: &str) -> serde_json::Value {
    let result = play(dir, mode, flags).exits(0).json();
    assert_eq!(
        (&result["score"], &result["turns"]),
        (&5.into(), &8.into()),
        "{mode}"
    );
    assert_eq!(survivors(dir), [""; 0]);
    result
}

#[test_with::executable(python3)]
#[test]
fn a_silent_late_or_dripping_bot_times_out() {
    let dir = stage();
    let times_out = |mode| faults(&dir, mode, "--move-time 1s", "timeout", "move_time");
    times_out("hang").says("flush");
    times_out("late 20");
    times_out("drip").says("no new line");
    times_out("endless-blanks");
    faults(
        &dir,
        "hang",
        "--game-time 1s --move-time off",
        "timeout",
        "game_time",
    );
}

#[test_with::executable(python3)]
#[test]
fn a_bot_that_never_flushes_is_told_to() {
    let dir = stage();
    let ran = play(&dir, "no-flush", "--start-time 2s")
        .exits(1)
        .says("at the start")
        .says("flush");
    assert_eq!(ran.json()["reason"], "start_time");
    dir.run("replay run").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_bot_that_never_reads_times_out_when_its_pipe_is_full() {
    let dir = Workdir::new();
    dir.write("ones.txt", "1x1");
    dir.python("bot.py", r#"say(READY, *['{"action":"place","cells":[[0,%d]]}' % col for col in range(50)]); sleep(300)"#);
    let ran = dir
        .run("play pentocity --bot bot.py --generator ones.txt --move-time 1s --json")
        .exits(1);
    assert_eq!(
        ran.says("has not read its input").json()["status"],
        "timeout"
    );
}

#[test_with::executable(python3)]
#[test]
fn the_game_time_covers_all_moves() {
    let dir = stage();
    let result = play(&dir, "sleep 0.3", "--game-time 1s").exits(1).json();
    assert_eq!(result["reason"], "game_time");
    assert!(result["turns"].as_u64().unwrap() < 8);
}

#[test_with::executable(python3)]
#[test]
fn a_line_that_is_no_answer_is_a_protocol_error_and_is_shown() {
    let dir = stage();
    for (mode, reason, shown) in [
        (
            "debug-text",
            "not_json",
            r"thinking about \x1b[31mturn\x07 3",
        ),
        ("empty-object", "bad_answer", "missing field `action`"),
        ("null", "bad_answer", "line:   null"),
        ("wrong-types", "bad_answer", r#""cells":"0,2""#),
        ("bad-utf8", "bad_utf8", "not UTF-8"),
        ("deep", "too_deep", "[[[["),
        ("deep-field", "too_deep", "128"),
        ("long-line", "line_too_long", "1 MiB"),
        ("endless-line", "line_too_long", "xxxx"),
    ] {
        let ran = faults(&dir, mode, "", "protocol_error", reason).says(shown);
        assert!(ran.stderr.len() < 2000);
    }
}

#[test_with::executable(python3)]
#[test]
fn an_exit_is_a_crash_even_while_a_child_holds_the_pipe() {
    let dir = stage();
    let crashes = |mode, reason| {
        faults(
            &dir,
            mode,
            "--move-time off --game-time off",
            "crash",
            reason,
        )
    };
    crashes("exit 3", "exit_status")
        .says("status 3")
        .says(r"| lost \x1b]0;title\x07 the plot");
    crashes("exit 0", "exit_status").says("status 0");
    match cfg!(windows) {
        true => crashes("signal", "exit_status").says("0xC0000005, an access violation"),
        false => crashes("signal", "signal").says("SIGSEGV"),
    };
    crashes("close-stdout", "closed_stdout");
}

#[test_with::executable(python3)]
#[test]
fn memory_is_summed_over_a_bots_processes() {
    let dir = stage();
    faults(
        &dir,
        "hog 60",
        "--memory 150M",
        "memory_limit",
        "resident_memory",
    )
    .says("--memory 150M");
    plays_normally(&dir, "hog-briefly 60", "--memory 400M");
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3)]
#[test]
fn memory_is_seen_after_the_main_thread_has_left() {
    let dir = stage();
    faults(
        &dir,
        "hog-in-thread 200",
        "--memory 100M",
        "memory_limit",
        "resident_memory",
    );
}

#[test_with::executable(python3)]
#[test]
fn an_illegal_move_is_drawn_and_its_misspelt_field_is_pointed_out() {
    let dir = stage();
    let ran = faults(&dir, "illegal", "", "illegal_move", "no_road")
        .says("bad played an illegal move on turn 3: the factory at [7,12] is not beside a road")
        .says("did you mean `road`?")
        .says("   7   .  .  .  . [F] .");
    let again = ran.stderr.split("again:").nth(1).unwrap().trim();
    dir.paste(again)
        .exits(1)
        .says("turn 3: the factory at [7,12]");
}

#[test_with::executable(python3)]
#[test]
fn an_illegal_move_can_count_as_a_rejection() {
    let dir = stage();
    let result = play(&dir, "illegal", "--on-illegal reject --transcript talk")
        .exits(0)
        .json();
    assert_eq!((&result["score"], &result["turns"]), (&4.into(), &7.into()));
    let talk = dir.read("talk");
    let fourth = talk
        .lines()
        .find(|line| line.contains(r#""turn":4,"#))
        .unwrap();
    assert!(
        fourth.contains(r#""rejections":1"#) && fourth.contains(r#""error":{"rule":"no_road""#)
    );
    let sent: Vec<&str> = talk
        .lines()
        .filter_map(|line| line.strip_prefix("> "))
        .collect();
    let log = result["log"].as_str().unwrap();
    assert!(
        dir.run(&format!("replay run/{log} --input"))
            .exits(0)
            .stdout
            .lines()
            .eq(sent)
    );
}

#[track_caller]
fn is_refused(dir: &Workdir, bot: &str, cause: &str) {
    let line = format!("tournament pipedream --bot greedy --bot \"{bot}\" --out run");
    dir.run(&line).exits(2).says(cause);
    assert!(!dir.path("run").exists(), "{bot}");
}

#[test_with::executable(python3)]
#[test]
fn a_bot_that_cannot_run_is_refused_before_any_game() {
    let dir = Workdir::new();
    dir.write("folder/notes.txt", "");
    dir.write("bot.ipynb", "");
    for (bot, cause) in [
        ("bot.ipynb", "export it as a script"),
        ("./k=v/bot.py", "the label `./k`"),
        ("./missing", "does not exist"),
        ("python3 missing.py", "missing.py does not exist"),
        ("gredy", "did you mean `greedy`"),
        ("greedy --fast", "unexpected argument"),
        ("folder", "no bot.toml"),
        ("python3 'unclosed", "quote"),
        ("", "empty"),
    ] {
        is_refused(&dir, bot, cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_linux_cannot_run_is_refused_with_the_cause() {
    let dir = Workdir::new();
    dir.write("plain", "#!/bin/sh\n");
    is_refused(&dir, "./plain", "chmod +x");
    let binary = std::fs::read("/bin/true").unwrap();
    let loader = memchr::memmem::find(&binary, b"/ld-").unwrap();
    let changed_at = |at: usize| [&binary[..at], b")", &binary[at + 1..]].concat();
    for (contents, cause) in [
        // Byte 18 names the processor.
        (&changed_at(18)[..], "another kind of processor"),
        (&changed_at(loader + 1), "its loader"),
        (&binary[..100], "cut short"),
        (b"#!/bin/sh\r\n", "CRLF"),
        (b"#!/no/such/interpreter\n", "/no/such/interpreter"),
        (b"print('hello')\n", "no #! line"),
    ] {
        dir.script("bot", "");
        dir.write("bot", contents);
        is_refused(&dir, "./bot", cause);
    }
}

#[test_with::executable(python3)]
#[test]
fn crlf_a_bom_and_blank_lines_play_normally() {
    let dir = stage();
    plays_normally(&dir, "untidy", "");
}

#[test_with::executable(python3)]
#[test]
fn a_flood_of_stderr_keeps_its_head_and_tail() {
    let dir = stage();
    let result = plays_normally(&dir, "noisy", "--move-time 100s");
    let saved = dir.read(&format!(
        "run/{}",
        result["log"].as_str().unwrap().replace(".csv", ".stderr")
    ));
    assert!(saved.starts_with("HEAD\n") && saved.ends_with("\nTAIL\n") && saved.len() < 140_000);
    assert!(saved.contains("bytes left out"));
}

#[test_with::executable(python3)]
#[test]
fn a_slow_start_is_not_charged_to_the_first_move() {
    let dir = stage();
    plays_normally(&dir, "slow-start 1.5", "--move-time 1s --start-time 60s");
}

#[test_with::executable(python3)]
#[test]
fn nothing_after_the_last_move_changes_the_result_or_survives() {
    let dir = stage();
    plays_normally(&dir, "stubborn", "");
    assert_eq!(crate::misbehaving::pids(&dir).len(), 2);
    play(&dir, "slow-exit 0.05", "--show-stderr")
        .exits(0)
        .says("saved");
}

#[test_with::executable(python3)]
#[test]
fn answers_written_before_an_exit_count() {
    let dir = Workdir::new();
    dir.python("bot.py", "say(READY, *[WAIT] * 8); say(WAIT, end='')");
    for _ in 0..20 {
        dir.run("play pipedream --bot bot.py")
            .exits(0)
            .says("ok (no_pipe)");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_bot_inherits_only_three_descriptors() {
    let dir = Workdir::new();
    let ran = dir.shell("tilejudge play pipedream --bot \"sh -c 'exec ls /proc/self/fd >&2'\" 7</dev/null 9</dev/null");
    // The fourth is the one that `ls` reads the folder through.
    ran.exits(1).says("ends:\n  | 0\n  | 1\n  | 2\n  | 3\n\n");
}

#[test_with::executable(python3)]
#[test]
fn a_fault_costs_one_game_of_a_tournament() {
    let dir = stage();
    let line = format!(
        "tournament pentocity {} --bot 'ok=python3 \"my bots/misbehave.py\" fine' --seeds 1-5",
        entered("exit 3")
    );
    let ran = dir
        .run(&format!("{line} --logs faults --out run --json"))
        .exits(0)
        .says("again:")
        .says("more faults");
    let standings = &ran.json()["standings"];
    assert_eq!([&standings[0]["faults"], &standings[1]["faults"]], [0, 5]);
    assert!(
        dir.rows("run/results.csv")
            .iter()
            .all(|row| row["log"].is_empty() == (row["bot"] == "ok"))
    );
    dir.run("replay run")
        .exits(0)
        .says("5 logs")
        .says("no log, and so no check, for 5 games");
}
