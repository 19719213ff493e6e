//! The grades that a rubric gives, and the graded class that other tests start from.

use std::collections::BTreeMap;

use crate::downloads::{GREEDY, RANDOM, zip};
use crate::support::{Row, Workdir};

const RUBRIC: &str = "\
[[part]]
name = 'Plays'
points = 2
zero_at = -500
full_at = -400
[[part]]
name = 'Scores'
points = 10
zero_at = -100
full_at = 100
generator = 'uniform'
";

/// A run's gradebook, by the value in one of its columns.
pub fn gradebook(dir: &Workdir, column: &str) -> BTreeMap<String, Row> {
    let rows = dir.rows("run/standings.csv").into_iter();
    rows.map(|row| (row[column].clone(), row)).collect()
}

/// Adds staff's columns to the gradebook, with these cells on each line that holds the key.
pub fn add_staff_columns(dir: &Workdir, cells: &[(&str, &str)]) {
    let book = dir.read("run/standings.csv");
    let lines = book.lines().enumerate().map(|(number, line)| {
        let own = cells.iter().find(|(key, _)| line.contains(key));
        let added = if number == 0 {
            "Override,comment"
        } else {
            own.map_or(",", |it| it.1)
        };
        format!("{line},{added}\n")
    });
    dir.write("run/standings.csv", String::from_iter(lines));
}

/// Imports four students and plays them: Ada is sound, José late, Bo does not build, and Cy sent nothing.
pub fn graded_class() -> Workdir {
    let dir = Workdir::new();
    let broken = "run = './bot'\nbuild = 'tilejudge no-semicolon'";
    let download = [
        ("byronada_007_1_bot.toml", GREEDY),
        ("nunezjose_LATE_88002_2_bot.toml", RANDOM),
        ("brokenbo_88003_3_bot.toml", broken),
    ];
    dir.write("canvas.zip", zip(&download));
    dir.write(
        "roster.csv",
        "id,name\n007,Ada Byron\n88002,José Núñez\n88003,=Bo <b>\n88004,Cy Absent\n",
    );
    dir.write("rubric.toml", RUBRIC);
    dir.run("import canvas.zip --out class --roster roster.csv")
        .exits(0);
    dir.run(
        "tournament pipedream --sandbox=false --bots-from class --seeds 777001-777002 --generator uniform \
         --generator streaks --rubric rubric.toml --out run",
    )
    .exits(0);
    dir
}

#[test]
fn a_rubric_grades_each_student_by_id() {
    let dir = graded_class();
    assert!(dir.read("run/standings.csv").starts_with('\u{feff}'));
    let book = gradebook(&dir, "id");
    let number = |id: &str, column: &str| book[id][column].parse::<f64>().unwrap();
    let expected = (number("007", "uniform mean") + 100.0) / 20.0;
    assert!(
        number("007", "mean") != number("007", "uniform mean"),
        "{book:?}"
    );
    assert!((number("007", "Scores grade") - expected).abs() < 1e-3);
    assert!((number("007", "grade") - 2.0 - expected).abs() < 1e-3);
    assert_eq!(
        (&*book["88002"]["name"], &*book["88002"]["late"]),
        ("José Núñez", "true")
    );
    assert_eq!(
        (&*book["88003"]["name"], &*book["88003"]["grade"]),
        ("'=Bo <b>", "0")
    );
    assert_eq!(book["88004"]["grade"], "0");

    // The run needs neither the class nor the rubric's file, and keeps a new rubric.
    std::fs::remove_dir_all(dir.path("class")).unwrap();
    dir.write("rubric.toml", RUBRIC.replace("points = 2", "points = 3"));
    dir.run("report run --rubric rubric.toml").exits(0);
    let json = dir.run("report run --json").exits(0).json();
    assert_eq!(json["class"][0]["id"], "007");
    assert_eq!(json["class"][0]["grade"]["parts"][0]["points"], 3.0);
}

#[test]
fn a_bad_rubric_is_refused_before_any_game() {
    let dir = Workdir::new();
    for (from, to, cause) in [
        (
            "full_at = 100",
            "full_at = -100",
            "full_at (-100) must be above zero_at (-100)",
        ),
        ("'uniform'", "'unifrom'", "did you mean `uniform`"),
        ("'Scores'", "'Plays'", "two parts are named"),
        ("points = 2", "points = nan", "within a billion"),
        ("points = 2", "pts = 2", "line 3"),
        ("= 100", "= 'gready'", "did you mean `greedy`"),
        ("= 100", "= true", "a number, or a bot's label"),
        (
            "[[part]]\nname = 'Plays'",
            "late_penalty = 10\n[[part]]\nname = 'Plays'",
            "0.1 for 10%",
        ),
        (RUBRIC, "", "it has no [[part]]"),
    ] {
        dir.write("rubric.toml", RUBRIC.replace(from, to));
        dir.run("tournament pipedream --bot greedy --seeds 1 --rubric rubric.toml --out run")
            .exits(2)
            .says(cause);
        assert!(!dir.path("run").exists());
    }
}

#[test]
fn an_unfinished_run_gives_no_grade() {
    let dir = Workdir::new();
    dir.write("rubric.toml", RUBRIC);
    dir.run(
        "tournament pipedream --bot greedy --seeds 1-2 --shard 1/2 --rubric rubric.toml --out run",
    )
    .exits(0);
    assert_eq!(gradebook(&dir, "bot")["greedy"]["grade"], "");
    dir.run("tournament pipedream --bot greedy --bot random --seeds 1 --shard 1/2")
        .says("no game, and so no row");
}

/// A rubric of ten points, between two anchors.
pub fn rubric(zero_at: &str, full_at: &str) -> String {
    format!("[[part]]\nname = 'Scores'\npoints = 10\nzero_at = {zero_at}\nfull_at = {full_at}\n")
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// Takes a bot's first game out of the results.
pub fn remove_game(dir: &Workdir, label: &str) {
    let results = dir.read("run/results.csv");
    let row = results
        .lines()
        .find(|row| row.contains(&format!(",{label},")));
    dir.write(
        "run/results.csv",
        results.replace(&format!("{}\n", row.unwrap()), ""),
    );
}

#[test]
fn baselines_anchor_a_rubric_and_take_no_grade_or_rank() {
    let dir = Workdir::new();
    dir.write("class/ada/bot.toml", GREEDY);
    dir.write("class/bo/bot.toml", RANDOM);
    dir.write("rubric.toml", rubric("'random'", "'heuristic'"));
    let play = "tournament pipedream --sandbox=false --bots-from class --seeds 1-4";
    dir.run(&format!("{play} --out alone")).exits(0);
    let ran = dir.run(&format!(
        "{play} --bot random --bot heuristic --rubric rubric.toml --out run"
    ));
    assert!(ran.exits(0).stdout.starts_with("Grades, out of 10\n"));
    dir.run("report run --per-bot feedback --public board.html")
        .exits(0);
    let book = gradebook(&dir, "bot");
    let [ada, zero, full] = ["ada", "random", "heuristic"].map(|bot| number(&book[bot], "mean"));
    let grade = number(&book["ada"], "grade");
    assert!((grade - 10.0 * (ada - zero) / (full - zero)).abs() < 1e-3);
    assert!(
        number(&book["ada"], "grade_low") < grade && grade < number(&book["ada"], "grade_high")
    );
    // Bo is the baseline on every seed, so no luck is left.
    assert_eq!(book["bo"]["grade_high"], "0");
    for row in dir.rows("alone/standings.csv") {
        let beside = &book[&row["bot"]];
        assert_eq!(
            (&row["rank"], &row["points"]),
            (&beside["rank"], &beside["points"])
        );
    }
    assert!(
        ["rank", "grade", "alias"]
            .iter()
            .all(|column| book["heuristic"][*column].is_empty())
    );
    assert!(dir.read("board.html").contains("<bdi>heuristic</bdi>"));
    assert!(!dir.path("feedback/heuristic").exists());
    let page = dir.read("feedback/ada/index.html");
    assert!(page.contains("1 <small>of 2") && page.contains("mean of heuristic"));

    dir.write("upside-down.toml", rubric("'heuristic'", "'random'"));
    dir.run("report run --rubric upside-down.toml --per-bot feedback")
        .exits(2)
        .says("which is not above zero_at (heuristic)");
    remove_game(&dir, "heuristic");
    dir.run("report run --rubric rubric.toml")
        .exits(0)
        .says("needs every game of heuristic");
    assert_eq!(gradebook(&dir, "bot")["ada"]["grade"], "");
}

#[test]
fn a_grade_has_its_means_interval_less_the_late_penalty() {
    let dir = graded_class();
    dir.write(
        "rubric.toml",
        format!("late_penalty = 0.25\n{}", rubric("-1000", "1000")),
    );
    let ran = dir
        .run("report run --rubric rubric.toml --per-bot feedback")
        .exits(0);
    let book = gradebook(&dir, "id");
    for (id, kept) in [("007", 1.0), ("88002", 0.75)] {
        for end in ["", "_low", "_high"] {
            let expected = kept * (number(&book[id], &format!("mean{end}")) + 1000.0) / 200.0;
            assert!((number(&book[id], &format!("grade{end}")) - expected).abs() < 1e-3);
        }
    }
    assert!(
        dir.read("feedback/jose-nunez-88002/index.html")
            .contains("25% of the points")
    );
    let (attention, _) = ran.stdout.split_once("Standings").unwrap();
    assert!(attention.contains("late: jose-nunez-88002"), "{attention}");
    assert!(attention.contains("made no move: bo-b-88003, cy-absent-88004"));
}

#[test]
fn a_missing_game_holds_up_only_its_own_student() {
    let dir = graded_class();
    let before = gradebook(&dir, "id");
    for missing in 1..=4 {
        remove_game(&dir, "jose-nunez-88002");
        dir.run("report run --per-bot feedback --public board.html")
            .exits(0)
            .says("plays them): jose-nunez-88002");
        let book = gradebook(&dir, "id");
        assert_eq!(book["88002"]["grade"], "");
        for (id, column) in ["007", "88003"]
            .iter()
            .flat_map(|id| ["grade", "grade_low", "mean"].map(|it| (*id, it)))
        {
            assert_eq!(book[id][column], before[id][column]);
        }
        let page = std::fs::read_to_string(dir.path("feedback/jose-nunez-88002/index.html"));
        assert_eq!(
            page.is_ok_and(|page| page.contains("None yet")),
            missing < 4
        );
        assert!(
            dir.read("feedback/ada-byron-007/index.html")
                .contains("Your grade")
        );
    }
}
