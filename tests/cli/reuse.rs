//! `--reuse`: one process plays many games.

use std::collections::BTreeSet;

use crate::support::{Row, Workdir};

/// A Pipe Dream bot that waits. Its notes say which process played, and how many games it had seen.
/// The code in `on_start`, `on_turn` and `on_end` runs at those messages.
fn bot(dir: &Workdir, name: &str, [on_start, on_turn, on_end]: [&str; 3]) {
    let text = format!(
        "import json, os, sys, time, uuid
me, games, kept = uuid.uuid4().hex, 0, []
for line in sys.stdin:
    message = json.loads(line)
    if message['type'] == 'start':
        games += 1
        answer = dict(action='ready', reuse=True)
        {on_start}
    elif message['type'] == 'turn':
        answer = dict(action='wait', note=f'{{me}} {{games}}')
        {on_turn}
    else:
        {on_end}
        continue
    print(json.dumps(answer), flush=True)
"
    );
    dir.write(name, text);
}

/// Plays four games of each bot on one job, and gives the results.
fn run(dir: &Workdir, flags: &str) -> Vec<Row> {
    dir.run(&format!(
        "tournament pipedream --seeds 1-4 --jobs 1 --logs all --out run {flags}"
    ));
    dir.rows("run/results.csv")
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// How many processes made the first moves of these games.
fn processes(dir: &Workdir, rows: &[Row]) -> usize {
    let note = |row: &Row| dir.rows(&format!("run/{}", row["log"]))[0]["note"].clone();
    let ids = rows
        .iter()
        .filter_map(|row| Some(note(row).split_once(' ')?.0.to_owned()));
    ids.collect::<BTreeSet<_>>().len()
}

/// The statuses of one bot's four games, and its number of processes.
fn outcome(code: [&str; 3], flags: &str) -> (String, usize) {
    let dir = Workdir::new();
    bot(&dir, "bot.py", code);
    let rows = run(&dir, &format!("--bot bot.py {flags}"));
    (column(&rows, "status").join(" "), processes(&dir, &rows))
}

const ALL_OK: &str = "ok ok ok ok";

#[test_with::executable(python3)]
#[test]
fn it_takes_both_the_flag_and_the_bots_consent() {
    assert_eq!(outcome([""; 3], "--reuse"), (ALL_OK.into(), 1));
    let is_not_offered = "assert 'reuse' not in message";
    assert_eq!(outcome([is_not_offered, "", ""], ""), (ALL_OK.into(), 4));
    let declines = "answer['reuse'] = 'a field of its own'";
    assert_eq!(outcome([declines, "", ""], "--reuse"), (ALL_OK.into(), 4));
}

#[test_with::executable(python3)]
#[test]
fn a_fault_is_followed_by_a_new_process() {
    let expected = ("ok protocol_error ok protocol_error".into(), 2);
    let babbles = "answer = 'oops' if games == 2 else answer";
    assert_eq!(outcome(["", babbles, ""], "--reuse"), expected);
}

#[test_with::executable(python3)]
#[test]
fn what_a_process_does_between_games_costs_no_game() {
    for on_end in ["sys.exit(1)", "print('bye', flush=True)", "os.close(1)"] {
        let outcome = outcome(["", "", on_end], "--reuse");
        assert_eq!(outcome, (ALL_OK.into(), 4), "{on_end}");
    }
}

#[test_with::executable(python3)]
#[test]
fn the_memory_limit_is_for_one_game() {
    let leaks = "kept.append(b'x' * 60_000_000)";
    let flags = "--reuse --memory 100M";
    assert_eq!(outcome([leaks, "", ""], flags), (ALL_OK.into(), 4));
    let (statuses, _) = outcome([leaks, "", ""], "--reuse --memory 50M");
    assert_eq!(statuses, ["memory_limit"; 4].join(" "));
}

#[test_with::executable(python3)]
#[test]
fn clocks_and_stderr_are_for_one_game() {
    let dir = Workdir::new();
    let on_start = "print('game', games, file=sys.stderr); until = time.process_time() + 0.3";
    let on_turn = "while time.process_time() < until: pass";
    bot(&dir, "bot.py", [on_start, on_turn, ""]);
    let rows = run(&dir, "--bot bot.py --reuse --clock cpu --game-time 900ms");
    assert_eq!(column(&rows, "status").join(" "), ALL_OK);
    assert_eq!(processes(&dir, &rows), 1);
    let cpu_ms: u32 = rows[3]["cpu_ms"].parse().unwrap();
    assert!((250..800).contains(&cpu_ms), "{cpu_ms}");
    let stderr = dir.read("run/games/bot/uniform-4.stderr");
    assert_eq!(stderr.trim(), "game 4");
}

#[test_with::executable(python3)]
#[test]
fn each_of_many_bots_keeps_its_process_and_is_let_go_in_peace() {
    let dir = Workdir::new();
    bot(&dir, "bot.py", [""; 3]);
    let farewell = "open(os.path.join(sys.argv[1], me), 'w').close()";
    dir.write("bot.py", dir.read("bot.py") + farewell);
    let notes = Workdir::new();
    let folder = notes.path("").display().to_string().replace('\\', "/");
    let bots = ["a", "b", "c", "d", "e"].map(|label| format!("--bot '{label}=bot.py {folder}'"));
    let rows = run(&dir, &format!("--reuse {}", bots.join(" ")));
    assert_eq!((rows.len(), processes(&dir, &rows)), (20, 5));
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 5);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn it_works_in_the_sandbox() {
    let flags = "--reuse --sandbox --clock cpu";
    assert_eq!(outcome([""; 3], flags), (ALL_OK.into(), 1));
}

#[test]
fn built_in_bots_accept_and_score_the_same() {
    let dir = Workdir::new();
    for game in ["pentocity --rules standard:side=14", "pipedream"] {
        let scores = |flags: &str| {
            let out = format!("{}{flags}", &game[..4]);
            let bots = "--bot random --bot greedy --bot heuristic";
            dir.run(&format!(
                "tournament {game} {bots} --seeds 1-2 --jobs 1 --out {out} {flags}"
            ))
            .exits(0);
            dir.scores(&out)
        };
        assert_eq!(scores("--reuse"), scores(""));
    }
    dir.run("replay pipe--reuse").exits(0);
    dir.run("check pipedream --bot random")
        .says("it made the same moves after another game");
}

#[test]
fn a_run_is_resumed_as_it_began() {
    let dir = Workdir::new();
    let command = "tournament pipedream --bot greedy --seeds 1-2 --out run";
    dir.run(&format!("{command} --reuse")).exits(0);
    dir.run(&format!("{command} --resume --reuse=false"))
        .exits(2)
        .says("--reuse");
}

#[test_with::executable(python3)]
#[test]
fn check_tells_whether_a_bot_plays_the_same_when_reused() {
    let remembers = "if games > 1: answer.update(action='place', x=0, y=0)";
    for (code, verdict, detail) in [
        ([""; 3], "ok", "the same moves"),
        (["del answer['reuse']", "", ""], "ok", "it declines"),
        (["", remembers, ""], "warning", "differ, first on turn 1"),
        (
            ["", "assert games == 1", ""],
            "warning",
            "turn 1: it exited with status 1",
        ),
        (
            ["", "", "break"],
            "warning",
            "`start`: it exited with status 0",
        ),
    ] {
        let dir = Workdir::new();
        bot(&dir, "bot.py", code);
        let report = dir
            .run("check pipedream --bot bot.py --json")
            .exits(0)
            .json();
        let step = report["steps"].as_array().unwrap().last().unwrap();
        assert_eq!([&step["step"], &step["verdict"]], ["reuse", verdict]);
        assert!(step["detail"].as_str().unwrap().contains(detail), "{step}");
    }
}
