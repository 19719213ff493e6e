//! Games whose programs go wrong, and what a bot may not get from one.

use serde_json::Value;

use crate::own_games::bot;
use crate::support::Workdir;

/// Writes a game of three turns, in which a move scores its `add`. `twist` runs before each answer.
fn game(dir: &Workdir, twist: &str) {
    dir.write(
        "game/game.toml",
        "name = 'sums'\nrun = 'python3 game.py'\nscore_range = [-50, 50]\nanswer_time = '5s'",
    );
    let body = format!(
        r#"import json, random
games = 0
for line in sys.stdin:
    message = json.loads(line)
    move = message.get("move")
    if move is None:
        seed, turn, score, games = int(message["seed"]), 0, 0, games + 1
    else:
        turn, score = turn + 1, score + move.get("add", 0)
    answer = {{"score": score, "view": {{"left": 3 - turn}}, "over": "done" if turn == 3 else None}}
    {twist}
    say(json.dumps(answer))"#
    );
    dir.python("game/game.py", &body);
}

fn with_bot(twist: &str) -> Workdir {
    let dir = Workdir::new();
    game(&dir, twist);
    bot(&dir, "one.py", "{'add': 1, 'note': 'hello'}");
    dir
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_crashes_hangs_or_answers_nonsense_is_nobodys_loss() {
    for (twist, words) in [
        ("1 / 0", "| ZeroDivisionError"),
        ("sleep(60)", "no answer within 5s"),
        ("say('debugging')", "it is not JSON"),
        ("answer['score'] = 1.5", "1.5 is not a whole number"),
        ("answer['score'] = 51", "outside its `score_range`"),
        ("answer['view'] = {'turn': 1}", "`turn` of `view` clashes"),
        ("answer['board'] = ['.' * 201]", "200 rows and columns"),
        (
            "answer['board'] = [[0]]",
            "`board` must be a list of strings",
        ),
    ] {
        let dir = with_bot(&format!("if (seed, turn) == (2, 2): {twist}"));
        dir.run("tournament game --bot one.py --seeds 1-3 --jobs 1 --out run")
            .exits(2)
            .says(r#"seed 2, turn 2, the move {"add":1}"#)
            .says(words)
            .says("1 game left unscored");
        let rows = dir.rows("run/results.csv");
        let games = rows.iter().map(|row| [&row["seed"], &row["score"]]);
        assert_eq!(Vec::from_iter(games), [["1", "3"], ["3", "3"]], "{twist}");
    }
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_answers_twice_is_nobodys_loss() {
    let twice = "say('\\n'.join([json.dumps(answer)] * 2)); continue";
    let dir = with_bot(&format!("if (seed, turn) in [(1, 3), (3, 1)]: {twice}"));
    dir.run("tournament game --bot one.py --seeds 1-3 --jobs 1 --out run")
        .exits(2)
        .says("seed 3, turn 2")
        .says("answer each line once");
    let rows = dir.rows("run/results.csv");
    let games = rows.iter().map(|row| [&row["seed"], &row["turns"]]);
    assert_eq!(Vec::from_iter(games), [["1", "3"], ["2", "3"]]);
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_goes_on_after_an_illegal_move_costs_no_other_bot() {
    let illegal = r#"say('{"illegal":{"rule":"no"}}'); sleep(0.1)"#;
    let dir = with_bot(&format!("if move == {{}}: {illegal}"));
    bot(&dir, "bad.py", "{}");
    dir.run("tournament game --bot bad.py --bot one.py --seeds 1 --jobs 1 --out run")
        .exits(0);
    assert_eq!(dir.rows("run/results.csv")[1]["score"], "3");
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_plays_differently_with_the_same_files_does_not_resume() {
    let dir = with_bot("answer['score'] *= int(open('../factor').read())");
    dir.write("factor", "1");
    dir.run("tournament game --bot one.py --seeds 1 --out run")
        .exits(0);
    dir.write("factor", "10");
    dir.run("tournament --resume --seeds 1-2 --out run")
        .exits(2)
        .says("do not all replay");
    dir.write("factor", "1");
    dir.write("run/games/one/uniform-1.csv", "");
    dir.run("tournament --resume --seeds 1-2 --out run")
        .exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_bot_cannot_void_its_game_with_long_moves_or_gain_by_a_fault() {
    let dir =
        with_bot("complain('thinking'); sys.stderr.flush(); answer.update(score=0, over=None)");
    bot(&dir, "long.py", "{'pad': 'x' * 60000}");
    dir.run("play game --bot long.py --show-stderr")
        .exits(1)
        .says("thinking")
        .says("moves over 4 MiB");
    dir.write(
        "game/game.toml",
        dir.read("game/game.toml").replace("50]", "0]"),
    );
    dir.run("tournament game --bot one.py --fault-score zero")
        .exits(2)
        .says("would give a fault full marks");
}

#[test_with::executable(python3)]
#[test]
fn a_game_may_be_over_from_the_start() {
    let dir = with_bot("answer['over'] = 'no_move'");
    dir.run("tournament game --bot one.py --seeds 1-2 --jobs 1 --out run")
        .exits(0);
    dir.run("replay run --game game").exits(0);
    dir.run("view run/games/one/uniform-1.csv --out page.html")
        .exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_never_ends_is_stopped() {
    let dir = with_bot("answer.update(score=0, over=None)");
    dir.run("play game --bot one.py")
        .exits(2)
        .says("over within 20000 turns");
}

#[test_with::executable(python3)]
#[test]
fn one_students_malformed_move_holds_up_no_other_grade_and_a_mended_game_resumes() {
    let dir = with_bot("");
    bot(&dir, "class/ada/bot.py", "{'add': 2}");
    bot(&dir, "class/bob/bot.py", "{'add': 'two'}");
    dir.write(
        "rubric.toml",
        "[[part]]\nname = 'Play'\npoints = 10\nzero_at = 0\nfull_at = 12",
    );
    let class = "game --bots-from class --sandbox=false";
    dir.run(&format!("check {class}"))
        .exits(2)
        .says("bob was not checked")
        .says("scored 6");
    let play = format!("tournament {class} --seeds 1-2 --rubric rubric.toml --out run");
    dir.run(&play).exits(2).says("TypeError");
    let grade = |bot: &str| {
        let rows = dir.rows("run/standings.csv");
        rows.iter()
            .find(|row| row["bot"] == bot)
            .map(|row| row["grade"].clone())
    };
    assert_eq!(grade("ada").as_deref(), Some("5"));
    assert!(grade("bob").is_none_or(|grade| grade.is_empty()));
    dir.run("report run --per-bot feedback").exits(0);
    assert!(dir.path("feedback/ada/index.html").exists());

    let (careless, resume) = (dir.read("game/game.py"), "tournament --resume --out run");
    dir.write(
        "game/game.py",
        careless.replace(r#"move.get("add", 0)"#, "1"),
    );
    dir.run(resume)
        .exits(2)
        .says("do not all replay")
        .says("`score` is 2, but the game gives 1");
    assert_eq!(dir.read("run/game/game.py"), careless);
    let mended = careless.replace(r#"move.get("add", 0)"#, r#"2 * (move.get("add") == 2)"#);
    dir.write("game/game.py", &mended);
    dir.run(resume).exits(0);
    assert_eq!(grade("bob").as_deref(), Some("0"));
    assert_eq!(dir.read("run/game/game.py"), mended);
}

#[test_with::executable(python3)]
#[test]
fn a_run_plays_its_own_copy_of_the_game() {
    let dir = with_bot("");
    dir.run("tournament game --bot one.py --seeds 1 --out run")
        .exits(0);
    game(&dir, "answer['score'] *= 2");
    let resume = "tournament game --bot one.py --resume --out run --seeds";
    dir.run(&format!("{resume} 2"))
        .exits(0)
        .says("game.py has changed");
    std::fs::remove_dir_all(dir.path("game")).unwrap();
    dir.run(&format!("{resume} 3")).exits(0);
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["score"])),
        ["3"; 3]
    );

    game(&dir, "");
    dir.run("tournament game --bot one.py --out .")
        .exits(2)
        .says("already holds game");
}

#[test_with::executable(python3)]
#[test]
fn a_job_keeps_the_games_process_and_a_game_may_also_exit() {
    for (twist, counts) in [
        ("", ["1", "2", "3"]),
        (
            "; turn < 3 or (say(json.dumps(answer)), sys.exit())",
            ["1"; 3],
        ),
    ] {
        let dir = with_bot(&format!(
            "answer['facts'] = {{'games': games, 'score': '=1'}}{twist}"
        ));
        dir.run("tournament game --bot one.py --seeds 1-3 --jobs 1 --out run")
            .exits(0);
        let facts = dir.rows("run/facts.csv");
        assert_eq!(
            Vec::from_iter(facts.iter().map(|row| &row["games"])),
            counts
        );
        assert_eq!([&facts[0]["score"], &facts[0]["game score"]], ["3", "'=1"]);
    }
}

#[test_with::executable(python3)]
#[test]
fn the_games_time_is_not_the_bots() {
    let dir = with_bot("sleep(1.1) if turn else None");
    dir.run("play game --bot one.py --game-time 2s").exits(0);
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn a_sandboxed_bot_reads_neither_the_game_nor_its_copy() {
    let dir = with_bot("");
    let [original, copy] = ["game/game.py", "run/game/game.py"].map(|name| dir.path(name));
    let paths = format!("[{original:?}, {copy:?}, 'game/game.py', '../game/game.py']");
    bot(
        &dir,
        "bot.py",
        &format!("{{'add': 1 + sum(map(os.path.exists, {paths}))}}"),
    );
    dir.write("bot.toml", "run = 'python3 bot.py'");
    dir.run("tournament game --bot . --sandbox --seeds 1 --out run")
        .exits(0);
    assert_eq!(dir.rows("run/results.csv")[0]["score"], "3");
    dir.run("tournament game --bot . --seeds 1 --tag whole")
        .exits(0);
    for bot in [".", "@whole"] {
        let played = dir.run(&format!("play game --bot {bot} --sandbox --json"));
        assert_eq!(played.exits(0).json()["score"], 3, "{bot}");
    }
    assert!(original.exists());
}

#[test_with::executable(python3)]
#[test]
fn check_finds_what_authors_get_wrong() {
    for (twist, expected) in [
        ("", None),
        ("answer['view']['die'] = random.random()", Some("same seed")),
        ("answer['facts'] = {'games': games}", Some("another game")),
        ("move is None or move['add']", Some("malformed move")),
        ("move and move['add']", Some("malformed move")),
        ("answer['score'] *= 20", Some("answers")),
        ("answer['view']['score'] = 1", Some("answers")),
        ("answer['score'] = 10 - score", Some("quitting")),
    ] {
        let dir = with_bot(twist);
        bot(&dir, "two.py", "{'add': 1, 'side': 1}");
        let ran = dir.run("check game --bot two.py --json");
        let report = ran.exits(expected.is_some().into()).json();
        let steps = report["game_steps"].as_array().unwrap().iter();
        let failed = steps.filter(|step| step["verdict"] == "failed");
        let failed = Vec::from_iter(failed.map(|step| step["step"].clone()));
        assert_eq!(failed, Vec::from_iter(expected.map(Value::from)), "{twist}");
    }
    let dir = with_bot("move is None or move['add']");
    dir.run("check game")
        .exits(1)
        .says("the move {}")
        .says("KeyError");
}

#[test_with::executable(python3)]
#[test]
fn a_game_that_is_mended_by_a_new_file_resumes() {
    let dir = with_bot("if seed == 2: open('levels.txt')");
    bot(&dir, "two.py", "{'add': 2}");
    let compare = "compare game --bot one.py --bot two.py --seeds 1-3 --out run";
    dir.run(compare)
        .exits(2)
        .says("after 1 deal (the game failed on the next deal)");
    std::fs::rename(dir.path("game"), dir.path("moved")).unwrap();
    dir.write("moved/levels.txt", "1");
    dir.run("compare --resume --out run")
        .exits(2)
        .says("game is gone: to play a mended game, give its folder");
    let resumed = dir.run("compare moved --resume --out run --json").exits(0);
    assert_eq!(resumed.json()["wins"], 3);
    assert_eq!(dir.read("run/game/levels.txt"), "1");
}

#[test_with::executable(python3)]
#[test]
fn bots_and_classes_in_the_games_folder_do_not_make_it_another_game() {
    let dir = with_bot("");
    for add in [1, 2] {
        bot(&dir, "game/bot.py", &format!("{{'add': {add}}}"));
        dir.write("game/class/imported.csv", add.to_string());
        dir.run(&format!(
            "tournament game --bot game/bot.py --seeds 1 --tag v{add}"
        ))
        .exits(0);
    }
    let history = dir.run("history game --json").exits(0).json();
    assert_eq!(history["tables"].as_array().unwrap().len(), 1);

    bot(&dir, "game/other.py", "{'add': 3}");
    for name in ["bot", "other"] {
        dir.run(&format!(
            "tournament game --bot game/{name}.py --seeds 1 --out {name}"
        ))
        .exits(0);
    }
    dir.run("report bot other --out both").exits(0);
    assert_eq!(dir.rows("both/results.csv").len(), 2);
    assert!(!dir.path("both/game/class").exists());
}

#[test_with::executable(python3)]
#[test]
fn runs_merge_if_a_copied_bot_has_the_same_files_wherever_it_lay() {
    let dir = with_bot("");
    for (seed, add) in [(1, 1), (2, 1), (3, 2)] {
        bot(
            &dir,
            &format!("home{seed}/mine/bot.py"),
            &format!("{{'add': {add}}}"),
        );
        dir.run(&format!(
            "tournament game --bot home{seed}/mine --seeds {seed} --out run{seed}"
        ))
        .exits(0);
    }
    dir.run("report run1 run2 --out same").exits(0);
    dir.run("report run1 run3 --out mixed")
        .exits(2)
        .says("`mine` differs in bot.py");
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_game_that_was_built_by_hand_in_a_build_cache_is_copied() {
    let dir = with_bot("");
    dir.write("game/game.toml", "name = 'sums'\nrun = 'target/game'");
    dir.write("game/target/CACHEDIR.TAG", "");
    dir.script("game/target/game", "exec python3 game.py");
    dir.run("tournament game --bot one.py --seeds 1 --out run")
        .exits(0);
    std::fs::remove_dir_all(dir.path("game")).unwrap();
    dir.run("tournament --resume --seeds 2 --out run").exits(0);
    assert_eq!(dir.rows("run/results.csv")[1]["score"], "3");
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn a_sandboxed_bot_may_not_share_the_games_folder() {
    let dir = with_bot("");
    bot(&dir, "game/bot.py", "{'add': 1}");
    for command in ["play", "check", "tournament"] {
        dir.run(&format!("{command} game --bot game --sandbox"))
            .exits(2)
            .says("also the game's");
    }
    dir.run("play game --bot game/bot.py --sandbox").exits(0);
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn a_submission_is_copied_even_if_it_asks_to_play_in_place() {
    let dir = with_bot("");
    dir.write(
        "class/ada/bot.toml",
        "run = 'python3 bot.py'\nin_place = true",
    );
    bot(&dir, "class/ada/bot.py", "{'add': 1}");
    dir.run("tournament game --bots-from class --seeds 1 --out run")
        .exits(0);
    bot(&dir, "class/ada/bot.py", "{'add': 2}");
    dir.run("tournament --resume --seeds 2 --out run")
        .exits(0)
        .says("bot.py has changed");
    assert_eq!(dir.rows("run/results.csv")[1]["score"], "3");
}

#[test_with::executable(python3)]
#[test]
fn bots_that_see_the_same_views_but_score_differently_are_no_copies() {
    let dir = with_bot("");
    for (name, add) in [("ada", 1), ("bob", 2), ("cy", 2)] {
        bot(
            &dir,
            &format!("class/{name}/bot.py"),
            &format!("{{'add': {add}}}"),
        );
    }
    dir.run("tournament game --bots-from class --sandbox=false --seeds 1-2 --out run")
        .exits(0);
    let rows = dir.rows("run/standings.csv");
    let same = rows.iter().map(|row| [&row["bot"], &row["same_moves_as"]]);
    assert_eq!(
        Vec::from_iter(same),
        [["bob", "cy"], ["cy", "bob"], ["ada", ""]]
    );
}

#[test_with::executable(python3)]
#[test]
fn a_shard_that_never_met_the_fault_can_take_the_mended_game() {
    let dir = with_bot("");
    let shard = |k| format!("tournament game --bot one.py --seeds 1-2 --shard {k}/2 --out part{k}");
    dir.run(&shard(1)).exits(0);
    game(&dir, "pass");
    dir.run(&shard(2)).exits(0);
    let merge = "report part1 part2 --out whole";
    dir.run(merge).exits(2).says("--redo game");
    dir.run("tournament --out part1 --redo game")
        .exits(0)
        .says("0 games to play");
    dir.run(merge).exits(0);
}
