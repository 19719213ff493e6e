//! `--resume`, `--redo`, shards and merging.

use std::process::Stdio;

use crate::support::{Workdir, eventually};

const LINE: &str = "tournament pipedream --bot greedy --bot random";

#[test]
fn after_kills_and_a_torn_row_each_game_is_played_exactly_once() {
    let dir = Workdir::new();
    dir.run(&format!("{LINE} --seeds 1-20 --out whole"))
        .exits(0);
    let resume = format!("{LINE} --seeds 1-20 --out run --resume");
    for rows in [0, 6, 20] {
        let mut referee = dir
            .command(&resume)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = || {
            std::fs::read_to_string(dir.path("run/results.csv"))
                .unwrap_or_default()
                .lines()
                .count()
        };
        eventually("some games are played", || lines() >= rows);
        referee.kill().unwrap();
        referee.wait().unwrap();
    }
    dir.run(&resume).exits(0);
    let results = dir.read("run/results.csv");
    let last_row = results.trim_end().rfind('\n').unwrap() + 1;
    for length in [
        last_row + 5,
        results.rfind(',').unwrap(),
        results.rfind(',').unwrap() + 1,
        results.len() - 3,
    ] {
        dir.write("run/results.csv", &results[..length]);
        dir.run(&resume).exits(0).says("1 game to play");
        assert_eq!(dir.scores("run"), dir.scores("whole"));
    }
    dir.run("replay run").exits(0).says("40 logs");
}

#[test]
fn more_bots_and_seeds_play_only_what_is_missing() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-3 --move-time 20s")
        .exits(0);
    let ran = dir
        .run(&format!("{LINE} --seeds 1-5 --resume --json"))
        .exits(0)
        .says("7 games to play");
    let run = ran.json()["run"].as_str().unwrap().to_owned();
    dir.run(&format!("tournament --resume --out '{run}'"))
        .exits(0)
        .says("0 games to play");
    assert_eq!(dir.scores(&run).len(), 10);
    dir.run(&format!("replay '{run}'")).exits(0);
}

#[test]
fn random_seeds_are_recorded_and_kept() {
    let dir = Workdir::new();
    let line = "tournament pipedream --bot random --out run --resume --seeds";
    dir.run(&format!("{line} random:3"))
        .exits(0)
        .says("3 games to play");
    dir.run(&format!("{line} random:3"))
        .exits(0)
        .says("0 games to play");
    dir.run(&format!("{line} random:4"))
        .exits(0)
        .says("1 game to play");
    for row in dir.rows("run/results.csv") {
        assert!(
            (7..=15).contains(&row["seed"].len())
                && dir.read("run/run.json").contains(&row["seed"])
        );
    }
}

/// A bot whose build and whose games both write in its folder.
fn busy_bot(dir: &Workdir, plays: &str) {
    dir.write(
        "alice/bot.toml",
        "build = 'python3 build.py'\nrun = 'python3 built.py'",
    );
    dir.python(
        "alice/build.py",
        "import shutil; shutil.copy('main.py', 'built.py'); touch('stamp.h', '1')",
    );
    dir.python(
        "alice/main.py",
        &format!(r"touch('state.txt', '1\n'); touch(f'game-{{os.getpid()}}.log'); play('{plays}')"),
    );
}

#[test_with::executable(python3)]
#[test]
fn changes_are_named_but_what_a_bot_writes_is_none() {
    let dir = Workdir::new();
    busy_bot(&dir, "random");
    dir.write("alice/state.txt", "from before");
    dir.write("alice/weights.dat", "1");
    dir.write("tiles.txt", "| c z q");
    let line = "tournament pipedream --bot alice --generator tiles.txt --out run --resume";
    dir.run(&format!("{line} --seeds 1")).exits(0);
    dir.run(&format!("{line} --seeds 1-2"))
        .exits(0)
        .says("1 game to play");
    dir.run(&format!("{line} --move-time 1s --clock cpu"))
        .exits(2)
        .says("--move-time was 10s, and is now 1s")
        .says("--clock was wall");
    dir.run("tournament pentocity --out run --resume --bot greedy --generator g6")
        .exits(2)
        .says("the game was pipedream");
    dir.run("tournament --out run --resume --bot alice=greedy")
        .exits(2)
        .says("it was `alice`, and is now `greedy`");
    for (file, cause) in [
        (
            "tiles.txt",
            "the generator `tiles.txt`: tiles.txt has changed",
        ),
        (
            "alice/weights.dat",
            "the bot `alice`: weights.dat has changed",
        ),
        (
            "alice/main.py",
            "main.py has changed (to play it anew, add --redo alice)",
        ),
    ] {
        let before = dir.read(file);
        dir.write(file, format!("{before}\n# edited"));
        dir.run(line)
            .exits(if file == "tiles.txt" { 2 } else { 0 })
            .says(cause);
        dir.write(file, before);
    }
    dir.run(line).exits(0).says("0 games to play");
    dir.write("alice/helper.py", "");
    dir.run(line).exits(0).says("helper.py is new");
}

#[test_with::executable(python3)]
#[test]
fn what_a_bot_wrote_before_a_kill_is_no_change_either() {
    let dir = Workdir::new();
    busy_bot(&dir, "random");
    dir.write("alice/state.txt", "from before");
    let line = "tournament pipedream --bot alice --seeds 1-8 --out run --resume";
    let mut referee = dir.command(line).stderr(Stdio::null()).spawn().unwrap();
    eventually("the bot has played", || {
        let results = std::fs::read_to_string(dir.path("run/results.csv"));
        results.unwrap_or_default().lines().count() > 3
    });
    referee.kill().unwrap();
    referee.wait().unwrap();
    dir.run(line).exits(0);
    assert_eq!(dir.scores("run").len(), 8);
}

#[test]
fn shards_of_a_bot_that_gained_a_source_file_do_not_merge() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "run = 'tilejudge bot random'");
    let line = "tournament pipedream --bot alice --seeds 1-2";
    dir.run(&format!("{line} --shard 1/2 --out a")).exits(0);
    dir.write("alice/extra.py", "");
    dir.run(&format!("{line} --shard 2/2 --out b")).exits(0);
    dir.run("report a b")
        .exits(2)
        .says("`alice` differs in extra.py");
}

#[test_with::executable(python3)]
#[test]
fn redo_plays_one_resubmitted_bot_again() {
    let dir = Workdir::new();
    busy_bot(&dir, "random");
    let line = "tournament pipedream --bot alice --bot greedy --seeds 1-4 --out run --json";
    assert_eq!(dir.run(line).json()["standings"][0]["points"], 4.0);
    busy_bot(&dir, "greedy");
    dir.run(&format!("{line} --resume --redo alise"))
        .exits(2)
        .says("did you mean `alice`");
    let ran = dir
        .run(&format!("{line} --resume --redo alice"))
        .exits(0)
        .says("4 games to play");
    assert_eq!(ran.json()["standings"][0]["points"], 2.0);
    dir.run(&format!("{line} --resume"))
        .exits(0)
        .says("0 games to play");
    dir.run("replay run").exits(0).says("8 logs");
}

#[test]
fn shards_merge_into_the_run_that_one_machine_plays() {
    let dir = Workdir::new();
    dir.run(&format!("{LINE} --seeds random:5 --shard 1/3"))
        .exits(2)
        .says("tilejudge seeds random:N");
    dir.write("seeds.txt", dir.run("seeds random:5").exits(0).stdout);
    dir.run(&format!("{LINE} --seeds file:seeds.txt --out whole"))
        .exits(0);
    for shard in 1..=3 {
        dir.run(&format!(
            "{LINE} --seeds file:seeds.txt --shard {shard}/3 --out s{shard}"
        ))
        .exits(0);
        assert!((3..=4).contains(&dir.scores(&format!("s{shard}")).len()));
    }
    assert_eq!(
        dir.run("report s3 s1 s2 --out merged --json")
            .exits(0)
            .json()["complete"],
        true
    );
    assert_eq!(dir.scores("merged"), dir.scores("whole"));
    dir.run("replay merged").exits(0).says("10 logs");

    let row = &dir.rows("s2/results.csv")[0];
    let game = format!("{} on uniform, seed {}", row["bot"], row["seed"]);
    dir.run("report s1 s3 --out bad")
        .exits(2)
        .says("missing")
        .says(&game);
    dir.run("report s1 s2 s3 s2 --out bad")
        .exits(2)
        .says("doubled")
        .says(&game);
    dir.run(&format!(
        "{LINE} --seeds file:seeds.txt --shard 2/3 --move-time 9s --out other"
    ))
    .exits(0);
    dir.run("report s1 other s3 --out bad")
        .exits(2)
        .says("--move-time is 9s, not 10s")
        .says(&game);
    assert!(!dir.path("bad").exists());
    dir.run("report s1 s3 --out part --partial")
        .exits(0)
        .says(&game);
    dir.run("tournament --out part --resume").exits(0);
    assert_eq!(dir.scores("part"), dir.scores("whole"));
}

#[test]
fn a_resume_finds_its_run_by_the_bots_that_were_entered() {
    let dir = Workdir::new();
    for bot in ["mybot", "bot"] {
        dir.write(&format!("{bot}/bot.toml"), "run = 'tilejudge bot random'");
    }
    let run = |flags: &str| {
        let line = format!("tournament pipedream --seeds 1 --json {flags}");
        dir.run(&line).exits(0).json()["run"].clone()
    };
    let both = run("--bot mybot --bot x=random");
    let [mine, other] = ["--bot mybot", "--bot bot"].map(run);
    assert_eq!(run("--bot mybot --resume"), mine);
    assert_eq!(run("--bot x=random --bot mybot --resume"), both);
    assert_eq!(run("--bot bot/ --bot random --resume"), other);
    dir.run("tournament pipedream --bot y=mybot --resume")
        .exits(2)
        .says("no such tournament");
}
