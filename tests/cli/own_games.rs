//! The commands, on games that are programs.

use std::fs;

#[cfg(unix)]
use crate::manual::blocks;
use crate::support::{Row, Workdir, repo};

/// A folder with the sample game in `shelves` and its starter in `mybot`.
fn sample() -> Workdir {
    let dir = Workdir::new();
    dir.run("new-game shelves").exits(0);
    dir.run("new mybot --game shelves --lang python").exits(0);
    dir
}

/// Writes a bot that answers each turn with this Python expression of `turn`.
pub fn bot(dir: &Workdir, name: &str, answer: &str) {
    let body = format!(
        "import json\nfor line in sys.stdin:\n    turn = json.loads(line)\n    \
         if turn['type'] == 'start': say(READY)\n    \
         elif turn['type'] == 'turn': say(json.dumps({answer}))"
    );
    dir.python(name, &body);
}

fn column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn the_guides_commands_run_in_order() {
    let dir = Workdir::new();
    let commands = blocks("docs/adding-a-game.md", "sh")
        .concat()
        .replace("1-20", "1-2");
    assert!(commands.lines().count() > 8);
    let (page, rules) = ("docs/game-programs.md", "digits/game.py");
    dir.write("digits/game.toml", &blocks(page, "toml")[0]);
    dir.write(rules, &blocks(page, "python")[0]);
    for command in commands.lines() {
        let limit = if command.contains(" compare ") {
            "--max-games 2"
        } else {
            ""
        };
        dir.shell(&format!("{command} {limit}")).exits(0);
    }
    bot(&dir, "low.py", "{'slot': turn['slots'].index(None)}");
    dir.run("check digits --bot low.py").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_bot_gets_the_name_and_every_parameter_but_no_seed_or_board() {
    let dir = sample();
    let play = "play shelves --bot mybot --seed 987654 --generator large --out run --json";
    let ran = dir.run(&format!(
        "{play} --rules standard:width=6 --transcript talk"
    ));
    let result = ran.exits(0).json();
    assert_eq!(result["rules"], "standard:width=6");
    assert!(result["facts"]["pieces_left"].is_u64());
    let talk = dir.read("talk");
    assert!(talk.contains(r#""game":"shelves""#));
    assert!(talk.contains(r#""parameters":{"height":8,"pieces":100,"width":6}"#));
    assert!(!talk.contains("987654") && !talk.contains("board"));

    // The log alone gives the bot's input again, and the pages.
    fs::remove_dir_all(dir.path("shelves")).unwrap();
    let log = "run/games/mybot/large-987654.csv";
    let sent = talk.lines().filter_map(|line| line.strip_prefix("> "));
    let input = dir.run(&format!("replay {log} --input")).exits(0).stdout;
    assert_eq!(Vec::from_iter(input.lines()), Vec::from_iter(sent));
    dir.run(&format!("view {log} --out board.svg")).exits(0);
    assert!(dir.read("board.svg").contains("fill='#4fa657'"));
    dir.run("report run --worst 1").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_malformed_move_is_illegal_and_keeps_the_score() {
    let dir = sample();
    for (answer, rule) in [
        ("{}", "malformed"),
        ("{'row': [], 'col': 0}", "malformed"),
        ("{'row': -1, 'col': 0}", "off_board"),
    ] {
        bot(
            &dir,
            "bad.py",
            &format!("turn['moves'][0] if turn['turn'] == 1 else {answer}"),
        );
        let result = dir
            .run("play shelves --bot bad.py --seed 1 --json")
            .exits(1)
            .json();
        assert_eq!(
            [&result["status"], &result["reason"]],
            ["illegal_move", rule]
        );
        assert_eq!(result["score"], 3);
    }
    let fault = dir.run("play shelves --bot bad.py --seed 1").stderr;
    dir.paste(fault.split_once("again:  ").unwrap().1.trim())
        .exits(1)
        .says("off_board");
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3)]
#[test]
fn a_line_written_before_the_move_was_read_is_not_its_answer() {
    let dir = Workdir::new();
    dir.write("late/game.toml", "name = 'late'\nrun = 'python3 game.py'");
    let game = r#"import select
input()
say('{"score":0,"view":{}}')
select.select([sys.stdin], [], [])
say('{"score":9,"over":"done"}')
sleep(60)"#;
    dir.python("late/game.py", game);
    bot(&dir, "bot.py", "{}");
    dir.run("play late --bot bot.py")
        .exits(2)
        .says("it had not read this move yet");
}

#[test_with::executable(python3)]
#[test]
fn shards_reuse_versions_and_comparisons_work_on_a_folder() {
    let dir = sample();
    bot(
        &dir,
        "last.py",
        "turn['moves'][-1] | {'metrics': {'options': len(turn['moves'])}}",
    );
    let both = "tournament shelves --bot mybot --bot last.py --seeds 1-3";
    let whole = dir.run(&format!("{both} --out whole")).exits(0);
    assert!(!whole.stdout.contains("Where the points"));
    assert!(
        dir.rows("whole/facts.csv")[0]["metric options"]
            .parse::<f64>()
            .is_ok()
    );
    for shard in [1, 2] {
        dir.run(&format!(
            "{both} --reuse --shard {shard}/2 --out part{shard}"
        ))
        .exits(0);
    }
    dir.run("report part1 part2 --out merged").exits(0);
    assert_eq!(dir.scores("merged"), dir.scores("whole"));
    dir.run("replay merged --game merged/game").exits(0);
    dir.run("replay merged/games/mybot/uniform-1.csv --game shelves --bot mybot")
        .exits(0);

    dir.run("tournament shelves --bot mybot --seeds 1-3 --tag v1")
        .exits(0);
    dir.run("history shelves").exits(0).says("v1");
    let compare = "compare shelves --bot @v1 --bot last.py --max-games 3 --by mean --json";
    assert_eq!(dir.run(compare).exits(0).json()["kept_games"], 3);
    // Games of other rules do not stand in.
    dir.write(
        "shelves/game.py",
        dir.read("shelves/game.py")
            .replace("10 * cleared", "9 * cleared"),
    );
    assert_eq!(dir.run(compare).exits(0).json()["kept_games"], 0);
    dir.run("replay whole --game shelves")
        .exits(1)
        .says("after the move, `score` is");
    dir.run(&format!("{both} --reuse --shard 2/2 --out changed"))
        .exits(0);
    dir.run("report part1 changed --out mixed")
        .exits(2)
        .says("the game's files differ");
}

#[test]
fn what_cannot_apply_is_refused_in_one_line() {
    let dir = sample();
    dir.write("deal.txt", "1x1");
    for (command, words) in [
        ("play shelves --human", "--human needs a built-in game"),
        (
            "play shelves --bot greedy",
            "built-in bots do not play shelves",
        ),
        ("tournament shelves", "built-in bots do not play shelves"),
        (
            "play shelves --bot mybot --generator deal.txt",
            "no list, mix or program",
        ),
        (
            "play shelves --bot mybot --on-illegal reject",
            "does not apply",
        ),
        (
            "tournament shelves --bot mybot --suite quick",
            "has no suites",
        ),
        ("play mybot --bot mybot", "mybot has no game.toml"),
        ("new-game shelves", "nothing was written"),
        ("new-game pentocity", "no built-in game has"),
        (
            "new mybot --game shelves --lang python",
            "nothing was written",
        ),
    ] {
        let ran = dir.run(command).exits(2).says(words);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran:?}");
    }
    assert!(!dir.path("results").exists());
}

#[test_with::executable(python3)]
#[test]
fn pipe_dream_as_a_program_gives_the_built_in_games_scores() {
    let dir = Workdir::new();
    for (from, to) in [
        ("tests/fixtures/games/pipes/game.toml", "game.toml"),
        ("tests/fixtures/games/pipes/game.py", "game.py"),
        ("bots/kits/python/pipedream/rules.py", "rules.py"),
    ] {
        dir.write(&format!("pipes/{to}"), fs::read(repo(from)).unwrap());
    }
    for seed in 1..=3 {
        let tiles = dir.run(&format!("generate pipedream --seed {seed} --count 400"));
        dir.write(&format!("pipes/{seed}.txt"), tiles.exits(0).stdout);
    }
    for (game, name) in [("pipedream", "built-in"), ("pipes", "program")] {
        dir.run(&format!("new {name} --game pipedream --lang python"))
            .exits(0);
        let talk = format!("{name}/game.py");
        dir.write(
            &talk,
            dir.read(&talk)
                .replace("\"pipedream\"", &format!("{game:?}")),
        );
        dir.run(&format!(
            "tournament {game} --bot {name} --seeds 1-3 --out run-{name}"
        ))
        .exits(0);
    }
    let [built_in, program] = ["run-built-in", "run-program"].map(|run| dir.scores(run));
    assert!(built_in.iter().any(|row| row["score"].len() > 1));
    for name in ["score", "turns", "reason"] {
        assert_eq!(column(&program, name), column(&built_in, name));
    }
}

#[test]
#[ignore = "needs OpenSpiel: pip install open_spiel"]
fn openspiels_2048_passes_the_check_with_its_bot() {
    let game = repo("examples/2048");
    let game = shell_words::quote(game.to_str().unwrap());
    let ran = Workdir::new().run(&format!("check {game} --bot {game}/starters/python"));
    assert!(!ran.exits(0).stdout.contains("warning"));
}

#[test_with::executable(python3)]
#[test]
fn a_stored_run_opens_with_no_program_and_resumes_on_its_copy() {
    let dir = Workdir::new();
    dir.copy_in(&repo("tests/formats/v1/program"));
    dir.run("replay .").exits(0).says("2 logs");
    dir.run("tournament --resume --out . --seeds 1-3").exits(0);
    dir.run("replay . --game game").exits(0).says("3 logs");
}
