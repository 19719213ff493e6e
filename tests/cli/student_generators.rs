//! `--generators-from`, and `--generator LABEL=G`.

use std::collections::BTreeSet;

use crate::support::Workdir;

const LINE: &str = "tournament pipedream --bot greedy --generators-from made --out run --resume";

fn generators(dir: &Workdir, run: &str) -> String {
    let names = BTreeSet::from_iter(
        dir.scores(run)
            .into_iter()
            .map(|row| row["generator"].clone()),
    );
    Vec::from_iter(names).join(", ")
}

#[test]
fn a_label_names_a_generator_in_results_and_on_a_resume() {
    let dir = Workdir::new();
    dir.write("private/tiles.txt", "| c z q");
    let line = "tournament pipedream --bot greedy --out run --resume --seeds 1";
    dir.run(&format!(
        "{line} --generator easy=uniform --generator uniform=private/tiles.txt"
    ))
    .exits(0);
    dir.run("tournament --resume --out run --seeds 2")
        .exits(0)
        .says("2 games to play");
    assert_eq!(generators(&dir, "run"), "easy, uniform");
    let replayed = dir.run("replay run --json").exits(0).json();
    assert_eq!(
        [&replayed["verified"], &replayed["seed_not_checked"]],
        [4, 2]
    );
    assert!(
        dir.scores("run")
            .iter()
            .all(|row| !dir.read(&format!("run/{}", row["log"])).contains("private"))
    );
    dir.run(&format!("{line} --generator easy=private/tiles.txt"))
        .exits(2)
        .says("was `uniform`");
    dir.run("tournament pipedream --generator a=uniform --generator a=private/tiles.txt")
        .exits(2)
        .says("two generators have the label `a`");
    let compare = "compare pipedream --bot greedy --bot random --out pair --resume --seeds";
    dir.run(&format!("{compare} 1 --generator easy=uniform"))
        .exits(0);
    dir.run(&format!("{compare} 2")).exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_bad_generator_is_left_out_and_can_be_mended_redone_or_dropped() {
    let dir = Workdir::new();
    dir.write("made/ada/generator.py", "import helper");
    dir.write("made/ada/helper.py", "print('| ' * 302)");
    dir.write("made/Bo Chen.txt", "c z");
    dir.write(
        "made/cy.py",
        "import sys; print('+ ' * (302 if sys.argv[1] == '1' else 5)); 1 / 0",
    );
    let line = format!("{LINE} --sandbox=false --seeds 1-2");
    let ran = dir
        .run(&line)
        .exits(0)
        .says("`cy` (made/cy.py) is left out")
        .says("ZeroDivisionError");
    assert_eq!(generators(&dir, "run"), "Bo Chen, ada", "{ran:?}");
    assert_eq!(dir.read("run/deals/ada/2.txt"), "|\n".repeat(302));

    dir.write("made/cy.py", "print('+ ' * 302)");
    dir.write("made/ada/helper.py", "print('- ' * 302)");
    dir.run(&line)
        .exits(0)
        .says("2 games to play")
        .says("its old deals stand");
    dir.run("tournament --out run --resume --seeds 3")
        .exits(2)
        .says("--redo generator:ada");
    dir.run("tournament --out run --redo ada --drop generator:cy")
        .exits(0)
        .says("2 games to play");
    assert_eq!(dir.read("run/deals/ada/2.txt"), "-\n".repeat(302));
    dir.run("tournament --out run --resume")
        .exits(0)
        .says("0 games to play");
    assert_eq!(generators(&dir, "run"), "Bo Chen, ada");

    std::fs::remove_dir_all(dir.path("made")).unwrap();
    dir.run("report run --out merged --partial").exits(0);
    dir.write("quits/bot.toml", "run = 'python3 -V'");
    let ran = dir
        .run("tournament --out merged --resume --bot quits")
        .exits(0)
        .says("4 games to play");
    let again = ran
        .stderr
        .lines()
        .find_map(|line| line.strip_prefix("  again:  "));
    dir.paste(again.unwrap()).exits(1);
    dir.run("replay merged").exits(0).says("8 logs");
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn a_generator_is_confined_and_its_author_is_not_named_to_classmates() {
    let dir = Workdir::new();
    let (secret, rival) = (dir.path("class/bob/bot.toml"), dir.path("made/hopper.txt"));
    let code = format!(
        "import os\nassert not any(map(os.path.exists, {:?}))\nprint('c | ' * 151)",
        [secret, rival]
    );
    dir.write("made/lovelace/deal.py", code);
    dir.write("made/hopper.txt", "| z");
    dir.write("class/bob/bot.toml", "run = 'tilejudge bot greedy'");
    dir.write("class/cy/bot.toml", "run = 'false'");
    dir.write(
        "rubric.toml",
        "[[part]]\nname = 'one'\npoints = 1\nzero_at = 0\nfull_at = 9\ngenerator = 'lovelace'",
    );
    dir.run("tournament pipedream --bots-from class --generators-from made --seeds 1 --rubric rubric.toml --out run").exits(0);
    assert_eq!(generators(&dir, "run"), "hopper, lovelace");
    dir.run("report run --per-bot out/feedback --public out/board.html")
        .exits(0);
    let files = walkdir::WalkDir::new(dir.path("out")).into_iter().flatten();
    let files = Vec::from_iter(files.filter(|file| file.path().is_file()));
    assert!(files.len() > 8);
    for file in files {
        let path = file.path().to_str().unwrap();
        let text = dir.read(path) + path;
        assert!(
            !text.contains("lovelace") && !text.contains("hopper"),
            "{path}"
        );
    }
}

#[test_with::executable(javac, java)]
#[test]
fn the_courses_tree_gives_its_sequencers() {
    let dir = Workdir::new();
    dir.copy_in(&crate::support::repo("tests/fixtures/java"));
    // Each team without a sequencer would cost a run of javac, and one is enough.
    for team in ["contract", "recorded"] {
        std::fs::remove_dir_all(dir.path(&format!("pentos/{team}"))).unwrap();
    }
    dir.run("tournament pentocity --bot random --generators-from pentos --sandbox=false --start-time 60s --seeds 7 --out run").exits(0);
    assert_eq!(generators(&dir, "run"), "untidy");
    let twin = dir.run("generate pentocity --generator random --seed 7 --count 2503");
    assert_eq!(dir.read("run/deals/untidy/7.txt"), twin.stdout);
}

#[test]
fn shards_agree_on_aliases_and_equal_generators_get_one_each() {
    let dir = Workdir::new();
    dir.write("made/ada.txt", "| c z");
    dir.write("made/bob.txt", "| c z");
    let line =
        "tournament pipedream --bot random --generators-from made --sandbox=false --seeds 1-2";
    for shard in [1, 2] {
        dir.run(&format!("{line} --shard {shard}/2 --out part{shard}"))
            .exits(0);
    }
    dir.run("report part1 part2 --out run").exits(0);
    dir.run("replay run").exits(0).says("4 logs");
    let rows = dir.scores("run");
    let alias = |row: &crate::support::Row| {
        dir.rows(&format!("run/{}", row["log"]))[0]["generator"].clone()
    };
    assert_eq!(BTreeSet::from_iter(rows.iter().map(alias)).len(), 2);
}
