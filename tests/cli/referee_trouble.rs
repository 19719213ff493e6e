//! The referee's own trouble is never a bot's loss.

use std::process::Child;

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};

use crate::misbehaving::{entered, pids, stage, survivors};
use crate::support::{Ran, Workdir, eventually, interrupt, start};

/// Starts a tournament, and returns when one game is over and the next hangs.
fn start_and_hang(dir: &Workdir) -> Child {
    let flags = "--bot a=greedy --seeds 1-3 --jobs 1 --move-time off --game-time off --out run";
    let mut command = dir.command(&format!("tournament pentocity {} {flags}", entered("hang")));
    let referee = start(&mut command);
    eventually("the bot hangs", || pids(dir).len() == 2);
    referee
}

#[cfg(unix)]
fn send(referee: &Child, signal: Signal) {
    kill_process(Pid::from_child(referee), signal).unwrap();
}

#[test_with::executable(python3)]
#[test]
fn an_interrupt_keeps_finished_games_and_scores_no_cut_one() {
    let dir = stage();
    interrupt(start_and_hang(&dir)).exits(130).says("--resume");
    eventually("the bots die", || survivors(&dir).is_empty());
    let rows = dir.rows("run/results.csv");
    assert_eq!((rows.len(), rows[0]["bot"].as_str()), (1, "a"));
    dir.run("replay run").exits(0);
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_signal_that_hits_the_bot_too_is_no_crash() {
    let dir = stage();
    let referee = start_and_hang(&dir);
    for pid in pids(&dir) {
        let _ = kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), Signal::TERM);
    }
    send(&referee, Signal::TERM);
    Ran::from(referee.wait_with_output().unwrap()).exits(130);
    assert_eq!(dir.rows("run/results.csv").len(), 1);
}

#[test_with::executable(python3)]
#[test]
fn bots_die_with_a_killed_referee() {
    let dir = stage();
    let mut referee = start_and_hang(&dir);
    assert_eq!(survivors(&dir).len(), 2);
    dir.run("tournament --out run --resume")
        .exits(2)
        .says("another tilejudge process");
    referee.kill().unwrap();
    referee.wait().unwrap();
    eventually("the bots die", || survivors(&dir).is_empty());
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_stopped_referee_charges_no_bot_for_the_pause() {
    let dir = Workdir::new();
    dir.python(
        "bot.py",
        "input(); say(READY); input(); touch('asked'); wait_for('resumed'); say(*[WAIT] * 9)",
    );
    let referee = start(&mut dir.command("play pipedream --bot bot.py --game-time 1s --json"));
    eventually("the move starts", || dir.path("asked").exists());
    send(&referee, Signal::STOP);
    // The pause is the input of this test: it must be longer than the limit.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    send(&referee, Signal::CONT);
    dir.write("resumed", "");
    assert_eq!(
        Ran::from(referee.wait_with_output().unwrap()).json()["status"],
        "ok"
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_and_the_run_can_be_resumed() {
    let dir = Workdir::new();
    let line = "tilejudge tournament pipedream --bot random --seeds 1-200 --logs none --out run";
    dir.shell(&format!("ulimit -f 8; {line}"))
        .exits(2)
        .says("cannot write run/results.csv");
    dir.shell(&format!("{line} --resume")).exits(0);
    let rows = dir.rows("run/results.csv");
    assert!(rows.len() == 200 && rows.iter().all(|row| row["status"] == "ok"));

    dir.shell("ulimit -f 8; tilejudge play pentocity --bot greedy --seed 1 --out one")
        .exits(2)
        .says("cannot write one/games/greedy/uniform-1.csv");
    assert_eq!(dir.rows("one/results.csv").len(), 0);
}

#[test]
fn a_broken_stdout_is_an_error() {
    let dir = Workdir::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = dir.command("tournament pipedream --bot random --seeds 1-3 --out run");
    Ran::from(command.stdout(writer))
        .exits(2)
        .says("cannot write to stdout");
    assert_eq!(dir.rows("run/results.csv").len(), 3);
    // As under `| head`.
    let mut dealer = start(&mut dir.command("generate pipedream --seed 1 --count 900000"));
    drop(dealer.stdout.take());
    assert_eq!(
        Ran::from(dealer.wait_with_output().unwrap())
            .exits(0)
            .stderr,
        ""
    );
}

#[cfg(unix)]
#[test]
fn too_few_descriptors_is_an_error_and_64_are_enough() {
    let dir = Workdir::new();
    let line = "tilejudge tournament pipedream --bot random --seeds 1-64 --logs none --json";
    dir.shell(&format!("ulimit -n 10; {line}"))
        .exits(2)
        .says("ulimit -n");
    let inherited = "3<. 4<. 5<. 6<. 7<. 8<. 9<.";
    let ran = dir
        .shell(&format!(
            "ulimit -n 64; {line} --jobs 16 --clock cpu {inherited}"
        ))
        .exits(0);
    let standing = &ran.json()["standings"][0];
    assert_eq!([&standing["games"], &standing["faults"]], [64, 0]);
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn an_inherited_ignore_of_sigchld_does_no_harm() {
    let dir = stage();
    let ignore = "import os, signal, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.execvp(sys.argv[1], sys.argv[1:])";
    dir.shell(&format!(
        "python3 -c '{ignore}' tilejudge play pentocity {}",
        entered("exit 3")
    ))
    .exits(1)
    .says("status 3");
}
