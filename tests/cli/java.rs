//! Bots and generators that are written against the two courses' Java interfaces.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Ran, Workdir, repo};

/// A folder with the test bots under `that`.
fn tree() -> Workdir {
    let (dir, fixtures) = (Workdir::new(), repo("tests/fixtures/java"));
    for name in files(&fixtures) {
        dir.write(
            &format!("that/{name}"),
            fs::read(fixtures.join(&name)).unwrap(),
        );
    }
    dir.write("ones.txt", "1x1");
    dir
}

fn files(folder: &Path) -> Vec<String> {
    let found = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let found = found.filter(|entry| entry.file_type().is_file());
    found
        .map(|file| {
            file.path()
                .strip_prefix(folder)
                .unwrap()
                .display()
                .to_string()
        })
        .collect()
}

/// Writes `that/pentos/NAME/Player.java`, whose `play` has this body.
fn write_player(dir: &Workdir, name: &str, body: &str) {
    let source = format!(
        "package pentos.{name};\nimport pentos.sim.*;\n\
         public class Player implements pentos.sim.Player {{ public void init() {{}}\n\
         public Move play(Building request, Land land) {{ {body} }} }}"
    );
    dir.write(&format!("that/pentos/{name}/Player.java"), source);
}

#[test_with::executable(javac, java)]
#[test]
fn the_kit_keeps_the_courses_orders_and_hash_codes() {
    let dir = tree();
    dir.write("deal.txt", "Lm@1 5x5 1x1");
    let play = "play pentocity --bot that/pentos/contract --generator deal.txt --json";
    let result = dir.run(play).exits(0).json();
    assert_eq!(
        (&result["bot"], &result["score"]),
        (&"contract".into(), &31.into())
    );
}

#[test_with::executable(javac, java, bwrap)]
#[test]
fn an_untidy_bot_in_an_untidy_tree_plays() {
    let dir = tree();
    for stale in [
        "sim/Cell.java",
        "sim/Timer.java",
        "sim/Land.class",
        "untidy/Player.class",
        "untidy/Move.class",
        "neighbour/Rows.class",
    ] {
        dir.write(&format!("that/pentos/{stale}"), "not Java");
    }
    let source = |name: &str| dir.read(&format!("that/pentos/{name}.java"));
    let with_bom = format!(
        "\u{feff}{}class Été {{ char é = 'é'; }}",
        source("neighbour/Rows")
    );
    dir.write("that/pentos/neighbour/Rows.java", with_bom);
    let before = files(&dir.path("that"));

    let play = "play pentocity --bot that/pentos/untidy --generator ones.txt --json --show-stderr";
    assert_eq!(
        dir.run(&format!("{play} --sandbox")).exits(0).json()["score"],
        50
    );
    assert_eq!(files(&dir.path("that")), before);
    assert_eq!(dir.run(play).exits(0).says("loading").json()["score"], 50);
    assert_eq!(dir.read("that/pentos/untidy/diary.txt"), "ByName -1 100000");
    assert_eq!(files(&dir.path("that")).len(), before.len() + 1);
    dir.run("check pentocity --bot that/pentos/untidy --generator ones.txt")
        .exits(0);
}

#[test_with::executable(javac, java, bwrap)]
#[test]
fn a_class_of_teams_plays_on_past_each_kind_of_failure() {
    let dir = Workdir::new();
    dir.write(
        "that/pentos/sim/Player.java",
        "package pentos.sim; not Java",
    );
    write_player(&dir, "broken", "return nothing;");
    write_player(
        &dir,
        "hog",
        "for (java.util.List<int[]> all = new java.util.ArrayList<>();;) all.add(new int[9999]);",
    );
    write_player(
        &dir,
        "turned",
        "return new Move(true, request, new Cell(0, 0), 7, null, null, null);",
    );
    // It makes ten times its limit in garbage, and must not see the folder next door.
    write_player(
        &dir,
        "sound",
        r#"int[][] kept = new int[20][];
        for (int n = 0; n < 400; n++) kept[n % 20] = new int[1 << 18];
        return new java.io.File("../hog/Player.java").exists() ? null : new Move(false);"#,
    );
    dir.write("that/pentos/sound/old/Player.java", "a leftover");

    dir.run("tournament pentocity --bots-from that/pentos --generator uniform --seeds 1 --memory 128M --sandbox --out run")
        .exits(0)
        .says("pentos/broken/Player.java:4: error")
        .says("the move's rotation is 7");
    let mut statuses: Vec<_> = dir
        .rows("run/results.csv")
        .iter()
        .map(|row| format!("{} {}", row["bot"], row["status"]))
        .collect();
    statuses.sort();
    assert_eq!(
        statuses,
        [
            "broken launch_failed",
            "hog memory_limit",
            "sound ok",
            "turned crash"
        ]
    );
}

#[test_with::executable(javac, java, bwrap)]
#[test]
fn a_sequencer_deals_as_its_built_in_twin_does() {
    let dir = tree();
    let deal = |generator: &str| {
        let seed = u64::MAX;
        let ran = dir.run(&format!(
            "generate pentocity --generator {generator} --seed {seed}"
        ));
        ran.exits(0).stdout
    };
    assert_eq!(deal("that/pentos/untidy"), deal("random"));
    let inside = |args| Ran::from(dir.command(args).current_dir(dir.path("that/pentos")));
    inside("play pentocity --bot random --generator untidy --sandbox --out run").exits(0);
    inside("replay run").exits(0);
}

#[test_with::executable(javac, java)]
#[test]
fn a_sequencers_failure_is_not_the_bots() {
    let dir = tree();
    let source = dir.read("that/pentos/untidy/Sequencer.java");
    dir.write(
        "that/pentos/untidy/Sequencer.java",
        source.replace("size() < 5", "size() < 4"),
    );
    dir.run("play pentocity --bot greedy --generator that/pentos/untidy --seed 1")
        .exits(2)
        .says("a residence has 5 cells");
}

#[test_with::executable(javac, java)]
#[test]
fn my_player_plays_pipe_dream_in_any_package_or_none() {
    let dir = tree();
    dir.write("deal.txt", "+ c z q |");
    let source = dir.read("that/pipedream/MyPlayer.java");
    dir.write(
        "bare/MyPlayer.java",
        source.replace("package pipedream;", ""),
    );
    dir.write("bare/Driver.java", "the course's own");
    dir.write(
        "elsewhere/MyPlayer.java",
        source.replace("pipedream;", "nus.pipes;"),
    );
    for bot in ["that/pipedream/MyPlayer.java", "bare", "elsewhere"] {
        let ran = dir.run(&format!(
            "play pipedream --bot {bot} --generator deal.txt --json --show-stderr"
        ));
        let ran = ran
            .exits(0)
            .says("2 0 zq|+c ooze 3,2 in 7 column  c+'   \n");
        assert_eq!(ran.json()["score"], 15 - 3, "{bot}");
    }
    dir.run("play pentocity --bot bare")
        .exits(2)
        .says("is for pipedream, not pentocity");
    dir.run("play pentocity --bot that")
        .exits(2)
        .says("more than one Player.java");
}

/// Real bots' moves must come out of the kit as they went in, and score as they did in 2016.
#[test]
#[ignore = "needs the reference data"]
fn the_games_of_the_reference_data_keep_their_scores_through_the_kit() {
    let reference = std::env::var_os("TILEJUDGE_REFERENCE").map(PathBuf::from);
    let reference = reference.unwrap_or_else(|| repo("../shared/columbia-2016"));
    let dir = tree();
    for game in fs::read_dir(reference.join("games")).expect("the reference data") {
        let game = game.unwrap().path();
        let text = fs::read_to_string(&game).unwrap();
        let mut lines = text
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        let then = lines.next().unwrap();
        let (mut deal, mut moves) = (String::new(), String::new());
        for turn in lines {
            deal += &format!("{}\n", turn["request"].as_str().unwrap());
            let lists =
                ["cells", "road", "water", "park"].map(|list| turn["move"][list].to_string());
            moves += &(lists.join("/") + "\n");
        }
        dir.write("deal.txt", deal);
        dir.write("that/pentos/recorded/moves.txt", moves);
        let play = "play pentocity --bot that/pentos/recorded --generator deal.txt --rules columbia-2016 --json";
        let now = dir.run(play).json();
        for field in ["score", "status"] {
            assert_eq!(now[field], then[field], "{game:?}");
        }
    }
}
