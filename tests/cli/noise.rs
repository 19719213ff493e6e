//! Output that says each thing once, and nothing that does not apply.

use crate::support::Workdir;

/// It builds one residence, then plays the move in its argument, or else crashes.
const BOT: &str = r#"
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print('{"action": "ready"}', flush=True)
    elif message["type"] == "turn":
        move = {"action": "place", "cells": message["request"]["cells"]}
        if message["turn"] > 1:
            assert sys.argv[1:], message["request"]
            move |= json.loads(sys.argv[1])
        print(json.dumps(move), flush=True)
"#;

#[test_with::executable(python3)]
#[test]
fn an_early_crash_shows_one_traceback_and_no_empty_rows() {
    let dir = Workdir::new();
    dir.write("bot.py", BOT);
    for (args, code) in [
        ("play pentocity --bot bot.py --seed 1 --show-stderr", 1),
        ("tournament pentocity --bot bot.py --seeds 1-4", 0),
    ] {
        let ran = dir.run(args).exits(code);
        assert_eq!(ran.stderr.matches("Traceback").count(), 1, "{}", ran.stderr);
        assert!(ran.stdout.lines().count() < 20, "{}", ran.stdout);
    }
}

#[test_with::executable(python3)]
#[test]
fn an_occupied_cell_is_either_taken_or_named_twice() {
    let dir = Workdir::new();
    dir.write("bot.py", BOT);
    dir.write("squares.txt", "1x1");
    for (cells, problem) in [
        ("[0,0]", "is not empty (occupied)"),
        ("[0,1]", "is named twice in"),
    ] {
        let bot = format!(r#"bot.py '{{"cells": [{cells}], "park": [[0,1]]}}'"#);
        let mut command = dir.command("play pentocity --generator squares.txt --bot");
        crate::support::Ran::from(command.arg(bot))
            .exits(1)
            .says(problem);
    }
}

#[test]
fn one_bot_on_one_generator_has_no_ranking_and_no_table_of_generators() {
    let dir = Workdir::new();
    let ran = dir
        .run("tournament pipedream --bot greedy --seeds 1-2 --out run")
        .exits(0);
    assert!(
        ["rank", "points", "generator"]
            .iter()
            .all(|word| !ran.stdout.contains(word))
    );
    let page = dir.read("run/report.html");
    assert!(
        [">Rank<", ">Points<", "By generator"]
            .iter()
            .all(|word| !page.contains(word))
    );
}

#[test]
fn list_folds_the_generators_of_2016_unless_asked() {
    let dir = Workdir::new();
    let folded = dir
        .run("list")
        .says("15 more, which --all lists")
        .says("seasons");
    assert!(!folded.stdout.contains("tailheavy"));
    dir.run("list --all").says("tailheavy");
    dir.run("list --json").says("tailheavy");
}

#[test]
fn a_taken_folder_suggests_resume_only_to_a_command_that_can_resume_it() {
    let dir = Workdir::new();
    let commands = [
        "play pipedream --bot random",
        "tournament pipedream --bot random --seeds 1",
        "compare pipedream --bot random --bot b=random --seeds 1",
    ];
    for (folder, first) in commands.iter().enumerate() {
        dir.run(&format!("{first} --out {folder}")).exits(0);
        for second in &commands {
            let refused = dir.run(&format!("{second} --out {folder}")).exits(2);
            let can_resume = first == second && !first.starts_with("play");
            assert_eq!(
                refused.stderr.contains("--resume"),
                can_resume,
                "{}",
                refused.stderr
            );
        }
    }
}
