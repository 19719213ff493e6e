//! `replay`, on sound, doctored and re-saved logs.

use crate::support::{Workdir, utf16};

const LOG: &str = "run/games/greedy/uniform-7.csv";

fn played(game: &str) -> Workdir {
    let dir = Workdir::new();
    dir.run(&format!(
        "play {game} --bot greedy --seed 7 --out run --transcript talk"
    ))
    .exits(0);
    dir
}

/// Writes the log again as `edited.csv`, with one cell changed. Lines count from 1.
fn edit(dir: &Workdir, line: usize, column: &str, value: &str) {
    let log = dir.read(LOG);
    let mut rows: Vec<Vec<&str>> = log.lines().map(|line| line.split(',').collect()).collect();
    let column = rows[0].iter().position(|name| *name == column).unwrap();
    for (_, row) in (1..)
        .zip(&mut rows)
        .skip(1)
        .filter(|(number, _)| line == 0 || *number == line)
    {
        row[column] = value;
    }
    dir.write(
        "edited.csv",
        rows.iter()
            .map(|row| row.join(",") + "\n")
            .collect::<String>(),
    );
}

#[test]
fn the_first_row_that_disagrees_is_named() {
    let dir = played("pentocity");
    let last = dir.read(LOG).lines().count();
    for (line, column, value, cause) in [
        (6, "points", "99", "line 6: turn 5: `points` is 99"),
        (6, "score", "1", "line 6: turn 5: `score` is 1"),
        (
            6,
            "dealt",
            "I@1",
            "line 6: turn 5: `dealt` is `I@1`, but uniform with seed 7 deals",
        ),
        (
            6,
            "cells",
            "r0c0",
            "line 6: turn 5: the move is logged as legal, but",
        ),
        (6, "turn", "9", "line 6: turn 9: `turn` is 9"),
        (
            6,
            "time_us",
            "10000001",
            "line 6: turn 5: `time_us` is over the limit",
        ),
        (6, "bot", "other", "line 6: turn 5: `bot` differs"),
        (0, "seed", "8", "line 2: turn 1: `dealt`"),
        (last, "score", "2500", "the end row: `score` is 2500"),
        (
            last,
            "status",
            "timeout",
            "the end row: `status` is timeout",
        ),
    ] {
        edit(&dir, line, column, value);
        dir.run("replay edited.csv")
            .exits(1)
            .says("edited.csv, line")
            .says(cause);
    }
    let log = dir.read(LOG);
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    dir.write(
        "edited.csv",
        [&lines[..9], &lines[last - 1..]].concat().concat(),
    );
    dir.run("replay edited.csv")
        .exits(1)
        .says("the game is not over");
    dir.write("edited.csv", log.clone() + lines[1]);
    dir.run("replay edited.csv")
        .exits(1)
        .says("after the end row");
}

#[test]
fn a_damaged_log_names_the_line_and_the_cause() {
    let dir = played("pipedream");
    for (line, column, value, cause) in [
        (
            0,
            "seed",
            "1.2E+17",
            "line 2: the seed `1.2E+17` may have been rounded",
        ),
        (0, "format", "2", "upgrade"),
        (0, "game", "chess", "unknown game"),
        (0, "generator", "unifrom", "unknown pipedream generator"),
        (
            4,
            "x",
            "left",
            "line 4: place and destroy need whole numbers",
        ),
        (4, "score", "many", "line 4: `score` is `many`"),
    ] {
        edit(&dir, line, column, value);
        dir.run("replay edited.csv").exits(2).says(cause);
    }
    let log = dir.read(LOG);
    let second_line = log.find('\n').unwrap() + 1;
    for length in [
        second_line,
        second_line + 9,
        log.len() / 2,
        log.trim_end().rfind('\n').unwrap() + 1,
        log.len() - 2,
    ] {
        dir.write("cut.csv", &log[..length]);
        dir.run("replay cut.csv").exits(2).says("cut short");
    }
}

#[test]
fn a_run_is_held_to_its_results() {
    let dir = played("pipedream");
    let (results, score) = (
        dir.read("run/results.csv"),
        dir.rows("run/results.csv")[0]["score"].clone(),
    );
    dir.write(
        "run/results.csv",
        results.replace(&format!(",7,{score},"), ",7,999,"),
    );
    let ran = dir
        .run("replay run --json")
        .exits(1)
        .says("`score` is 999 there");
    assert_eq!(ran.json()["mismatches"].as_array().unwrap().len(), 1);
    dir.write(
        "run/results.csv",
        results.replace("games/greedy", "games/../.."),
    );
    dir.run("replay run").exits(2).says("under games/");
    dir.write("run/results.csv", results);
    std::fs::remove_file(dir.path(LOG)).unwrap();
    dir.run("replay run").exits(2).says("uniform-7.csv");
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let dir = played("pipedream");
    let (log, input) = (
        dir.read(LOG),
        dir.run(&format!("replay {LOG} --input")).stdout,
    );
    let quoted: String = log
        .lines()
        .map(|line| format!("\"{}\"\r\n", line.replace(',', "\";\"")))
        .collect();
    for saved in [
        format!("\u{feff}{}", log.replace('\n', "\r\n")).into_bytes(),
        utf16(&log.replace(',', "\t")),
        format!("sep=;\n{quoted};;;\n").into_bytes(),
        log.replace(',', " , ").replace('\n', "\n\n").into_bytes(),
        log.trim_end().into(),
    ] {
        dir.write("saved.csv", saved);
        assert_eq!(dir.run("replay saved.csv --input").exits(0).stdout, input);
    }
}

#[test]
fn input_is_exactly_what_the_bot_was_sent() {
    for game in ["pentocity", "pipedream"] {
        let dir = played(game);
        let talk = dir.read("talk");
        let side = |mark| talk.lines().filter_map(move |line| line.strip_prefix(mark));
        assert!(
            dir.run(&format!("replay {LOG} --input"))
                .exits(0)
                .stdout
                .lines()
                .eq(side("> "))
        );
        dir.write("input", dir.run(&format!("replay {LOG} --input")).stdout);
        let input = std::fs::File::open(dir.path("input")).unwrap();
        let answers = crate::support::Ran::from(dir.command("bot greedy").stdin(input));
        assert!(answers.exits(0).stdout.lines().eq(side("< ")));
    }
}

#[test_with::executable(python3)]
#[test]
fn a_users_deal_replays_from_the_log_alone() {
    let dir = Workdir::new();
    dir.write("tiles.txt", "| c z + q e -");
    dir.python("deal.py", "touch('ran'); repeat('c z | q')");
    dir.run("tournament pipedream --bot greedy --generator tiles.txt --generator exec:deal.py --seeds 1 --out run").exits(0);
    for file in ["tiles.txt", "ran"] {
        std::fs::remove_file(dir.path(file)).unwrap();
    }
    dir.run("replay run")
        .exits(0)
        .says("seed was not checked in 2 logs");
    dir.run("replay run --bot greedy")
        .exits(0)
        .says("the same moves");
    assert!(!dir.path("ran").exists());
}

#[test_with::executable(python3)]
#[test]
fn with_a_bot_the_first_difference_is_shown() {
    let dir = played("pipedream");
    dir.run(&format!("replay {LOG} --bot greedy"))
        .exits(0)
        .says("the same");
    dir.python("wavers.py", "play('greedy', turns=2); say(WAIT)");
    dir.run(&format!("replay {LOG} --bot wavers.py"))
        .exits(1)
        .says("turn 3 is the first difference")
        .says(r#"bot: {"action":"wait"}"#);
    dir.run(&format!("replay {LOG} --bot 'tilejudge --crash'"))
        .exits(1)
        .says("the bot crashed");
    assert!(!dir.path("results").exists());
}

#[test]
fn results_that_name_a_stranger_are_refused() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-2 --out run")
        .exits(0);
    let results = dir.read("run/results.csv");
    for (known, stranger) in [(",greedy,", ",grody,"), (",uniform,", ",drift,")] {
        dir.write("run/results.csv", results.replacen(known, stranger, 1));
        dir.run("report run")
            .exits(2)
            .says("1 game of a bot, generator or seed that run.json does not name");
    }
}

#[test_with::executable(python3)]
#[test]
fn a_fault_that_the_limits_rule_out_is_named() {
    let dir = Workdir::new();
    dir.python("bot.py", "say(READY)");
    dir.run("play pipedream --bot bot.py --seed 1 --out run")
        .exits(1);
    let log = dir.read("run/games/bot/uniform-1.csv");
    for fault in [
        "memory_limit,resident_memory",
        "timeout,start_time",
        "launch_failed,cannot_start",
    ] {
        dir.write("edited.csv", log.replace("crash,exit_status", fault));
        dir.run("replay edited.csv")
            .exits(1)
            .says("cannot happen here");
    }
}

#[test]
fn a_run_that_has_lost_a_result_does_not_pass() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-3 --out run")
        .exits(0);
    let results = dir.read("run/results.csv");
    let rest = results
        .split_inclusive('\n')
        .filter(|row| !row.contains("uniform,2,"));
    dir.write("run/results.csv", String::from_iter(rest));
    dir.run("replay run")
        .exits(1)
        .says("it has 2 games, but had 3")
        .says("greedy on uniform, seed 2");
    dir.run("tournament --resume --out run").exits(0);
    dir.run("replay run").exits(0);
}
