//! A class's grades, late work, copies and feedback.

use std::collections::BTreeMap;

use walkdir::WalkDir;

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
fn an_override_and_a_comment_reach_the_student_with_one_rounding() {
    let dir = graded_class();
    add_staff_columns(
        &dir,
        &[
            ("88004", "12.125,\"Handed in, <on> paper\""),
            ("88003", "\"1,5\","),
        ],
    );
    for _ in 0..2 {
        let ran = dir.run("report run --per-bot feedback").exits(0);
        let rows = dir.rows("run/standings.csv");
        assert_eq!(
            [&rows[0]["id"], &rows[0]["grade"], &rows[3]["grade"]],
            ["88004", "12.125", "1.5"]
        );
        let page = dir.read("feedback/cy-absent-88004/index.html");
        assert!(
            page.contains("Handed in, &#60;on&#62; paper") && page.contains("set by the staff")
        );
        for shown in [page, ran.stdout, dir.read("run/report.html")] {
            assert!(shown.contains("12.13") && !shown.contains("12.12"));
        }
        assert!(
            !dir.read("feedback/bo-b-88003/index.html")
                .contains("Handed in")
        );
    }
    dir.write(
        "run/standings.csv",
        dir.read("run/standings.csv").replace("1,5", "B+"),
    );
    dir.run("report run --per-bot feedback")
        .exits(2)
        .says("(88003) in standings.csv is `B+`");
    assert_eq!(gradebook(&dir, "id")["88003"]["grade"], "");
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

#[test]
fn feedback_names_nobody_else_and_the_scoreboard_nobody() {
    let dir = graded_class();
    let report = "report run --per-bot feedback --public board.html";
    dir.run(report).exits(0);
    let (book, board) = (gradebook(&dir, "bot"), dir.read("board.html"));
    for (label, row) in &book {
        let files = WalkDir::new(dir.path(&format!("feedback/{label}"))).into_iter();
        let all: String = (files.flatten())
            .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
            .collect();
        assert!(all.contains(&row["alias"]) && board.contains(&row["alias"]));
        for (other, theirs) in &book {
            for secret in [other, &theirs["name"]] {
                assert!(!board.contains(secret) && (other == label || !all.contains(secret)));
            }
        }
    }
    assert!(!board.contains("77700") && !board.contains("8800"));
    assert!(
        dir.read("feedback/bo-b-88003/build.txt")
            .contains("no-semicolon")
    );
    assert!(!dir.read("feedback/bo-b-88003/index.html").contains("<b>"));
    assert!(
        dir.read("feedback/cy-absent-88004/index.html")
            .contains("nothing was submitted")
    );
    assert!(
        dir.path("feedback/ada-byron-007/games/streaks-777002.html")
            .exists()
    );
    dir.run("replay feedback/ada-byron-007/games/streaks-777002.csv")
        .exits(0);

    dir.run(report).exits(0);
    assert_eq!(dir.read("board.html"), board);
    dir.run("report run --per-bot class")
        .exits(2)
        .says("not feedback");
}

#[test]
fn any_run_gets_aliases_that_last() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot ../ada=greedy --seeds 1 --out run")
        .exits(0);
    dir.run("report run --public board.html --per-bot out/feedback")
        .exits(0);
    assert!(!dir.path("out/ada").exists());
    let alias = gradebook(&dir, "bot")["../ada"]["alias"].clone();
    dir.run("tournament --resume --out run --bot bo=random")
        .exits(0);
    dir.run("report run --public board.html").exits(0);
    assert!(!alias.is_empty() && dir.read("board.html").contains(&alias));
}

#[test]
fn a_resume_offers_one_command_for_those_who_changed_and_drop_lasts() {
    let dir = graded_class();
    let late = [
        ("brokenbo_LATE_88003_4_bot-1.toml", GREEDY),
        ("absentcy_LATE_88004_5_bot.toml", RANDOM),
    ];
    dir.write("late.zip", zip(&late));
    dir.run("import late.zip --out class").exits(0);
    let excused = dir
        .read("class/imported.csv")
        .replace("ez,true", "ez,false");
    dir.write("class/imported.csv", excused);
    dir.run("report run")
        .exits(0)
        .says("has since been imported for");
    assert_eq!(gradebook(&dir, "id")["88002"]["late"], "true");
    dir.run("report run --update-students").exits(0);
    assert_eq!(gradebook(&dir, "id")["88002"]["late"], "false");
    dir.run("report run --public run/report.html")
        .exits(2)
        .says("did not write it");
    let notice = dir.run("tournament --resume --out run").exits(0).stderr;
    let mut lines = notice.lines();
    let command = lines
        .find_map(|line| line.strip_prefix("  tilejudge "))
        .unwrap();
    assert!(!command.contains("ada-byron"), "{notice}");
    dir.run(command).exits(0).says("8 games to play");
    let book = gradebook(&dir, "id");
    assert_eq!(
        (book.len(), &book["88003"]["mean"]),
        (4, &book["007"]["mean"])
    );
    assert_eq!(book["88003"]["late"], "true");

    dir.run("tournament --out run --drop bo-b-8803")
        .exits(2)
        .says("did you mean");
    dir.run("tournament --out run --drop bo-b-88003")
        .exits(0)
        .says("0 games to play");
    dir.run("tournament --out run --resume")
        .exits(0)
        .says("0 games to play");
    assert!(!gradebook(&dir, "id").contains_key("88003"));
    dir.run("replay run").exits(0).says("12 logs");
    dir.run("tournament --out run --redo bo-b-88003")
        .exits(0)
        .says("4 games to play");
}

#[test]
fn new_work_that_cannot_play_either_is_still_a_change() {
    let dir = Workdir::new();
    dir.write("first/ada_1_1_essay.pdf", "");
    dir.write("second/ada_1_2_bot.ipynb", "");
    dir.run("import first --out class").exits(0);
    dir.run(
        "tournament pipedream --sandbox=false --bots-from class --seeds 1 --logs none --out run",
    )
    .exits(0);
    dir.run("import second --out class")
        .exits(0)
        .says("changed");
    dir.run("tournament --resume --out run")
        .exits(0)
        .says("--redo ada-1");
}

#[test]
fn nobody_is_ranked_twice() {
    let dir = Workdir::new();
    dir.write("class/ada/bot.toml", GREEDY);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run")
        .exits(0);
    std::fs::rename(dir.path("class/ada"), dir.path("class/ada-late")).unwrap();
    dir.run("tournament --resume --out run")
        .exits(2)
        .says("--drop ada");
    dir.run("tournament --out run --drop ada").exits(0);
    assert_eq!(
        Vec::from_iter(gradebook(&dir, "bot").into_keys()),
        ["ada-late"]
    );

    dir.write("first/ada_1_1_bot.toml", GREEDY);
    dir.write("second/adab_LATE_1_2_bot.toml", GREEDY);
    dir.run("tournament pipedream --sandbox=false --bots-from first")
        .exits(2)
        .says("tilejudge import");
    dir.run("import first --out one").exits(0);
    dir.run("import second --out two").exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from one --bots-from two")
        .exits(2)
        .says("the id 1");
}

#[test_with::executable(python3)]
#[test]
fn copies_are_flagged_and_keep_their_scores() {
    let dir = Workdir::new();
    dir.run("new starter --game pipedream --lang python")
        .exits(0);
    let kit = dir.read("starter/bot.py");
    let changed = |from: &str, to: &str| {
        assert!(kit.contains(from));
        kit.replace(from, to)
    };
    let shared = changed("return max(", "return min(");
    for (name, text) in [
        ("lazy/bot.py", format!("# mine\n{kit}")),
        ("twin1/bot.py", shared.clone()),
        ("twin2/bot.py", shared.replace("distance", "gap")),
        (
            "honest/bot.py",
            changed("abs(move.y - end.y)", "3 * abs(move.y - end.y) % 5"),
        ),
        ("crash1/bot.py", "1 / 0".into()),
        ("crash2/bot.py", "1 / 0".into()),
        ("greedy/bot.toml", GREEDY.into()),
        (
            "planner/bot.toml",
            "run = 'tilejudge bot planner --effort 1'".into(),
        ),
    ] {
        dir.write(&format!("download/{name}"), text);
    }
    dir.run("import download --out class --starter starter")
        .exits(0);
    // With no bend to the left or down, the game is short, and so is the planner's search.
    dir.write("tiles.txt", "| + c - | - + c");
    let play = "tournament pipedream --sandbox=false --bots-from class --generator tiles.txt --seeds 1 \
                --move-time off --game-time off";
    dir.run(&format!("{play} --bot base=builtin:greedy --out run"))
        .exits(0)
        .says("twin1 makes the same moves as twin2");
    let book = gradebook(&dir, "bot");
    let flags = book
        .iter()
        .map(|(label, row)| (&**label, &*row["same_moves_as"]));
    assert_eq!(
        Vec::from_iter(flags.filter(|(_, flag)| !flag.is_empty())),
        [
            ("greedy", "builtin:greedy"),
            ("lazy", "starter"),
            ("planner", "builtin:planner --effort 1"),
            ("twin1", "twin2"),
            ("twin2", "twin1"),
        ]
    );
    assert_eq!(book["planner"]["rank"], "1");
    assert!(
        dir.read("run/report.html")
            .contains("builtin:planner --effort 1")
    );
    dir.run(&format!("{play} --logs none --drop planner"))
        .exits(0)
        .says("could not be checked for copies");
}

#[test]
fn check_gives_each_student_a_line() {
    let dir = graded_class();
    let ran = dir
        .run("check pipedream --sandbox=false --bots-from class")
        .exits(1);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    for (line, words) in lines[..4].iter().zip([
        ["ok", "ada-byron-007", "scored"],
        ["FAILED", "bo-b-88003", "no-semicolon"],
        ["FAILED", "cy-absent-88004", "nothing was submitted"],
        ["ok", "jose-nunez-88002", "scored"],
    ]) {
        assert!(words.iter().all(|word| line.contains(word)), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn the_guide_runs_from_the_starter_to_the_second_round() {
    use crate::manual::blocks;
    let dir = Workdir::new();
    dir.run("new kit --game pipedream --lang python").exits(0);
    let bot = dir.read("kit/bot.py");
    let download = [
        ("byronada_1001_1_bot.py", &*bot),
        ("nunezjose_LATE_1002_2_bot.py", &bot),
        ("weili_1003_3_bot.ipynb", "{}"),
    ];
    dir.write("submissions.zip", zip(&download));
    dir.write(
        "late.zip",
        zip(&[("byronada_LATE_1001_4_bot-1.py", format!("{bot}\n# again"))]),
    );
    dir.write("round2.zip", zip(&[("weili_1003_5_bot.py", &bot)]));
    dir.write(
        "gradebook.csv",
        "Student,ID,Section,Project 1 (77)\nAda Byron,1001,A,\nJosé Núñez,1002,A,\nLi Wei,1003,A,\n",
    );
    dir.write("rubric.toml", &blocks("docs/class.md", "toml")[0]);
    let commands = blocks("docs/class.md", "sh").concat().replace("\\\n", "");
    // Fixed seeds, as a few random ones might not part the two baselines.
    for line in commands.replace("random:20", "1-2").lines() {
        // The check finds the notebook.
        dir.shell(line).exits(line.contains(" check ").into());
    }
    let rows = dir.rows("results/round1/upload.csv");
    let has_points = Vec::from_iter(rows.iter().map(|row| number(row, "Project 1 (77)") > 0.0));
    assert_eq!(has_points, [true, true, false]);
    assert!(
        dir.read("feedback/li-wei-1003/index.html")
            .contains("export it as a script")
    );
    assert!(
        dir.read("feedback2/li-wei-1003/index.html")
            .contains("up 2 places")
    );
    let alias = &dir.rows("results/round1/standings.csv")[0]["alias"];
    assert!(dir.read("round1.html").contains(alias) && dir.read("round2.html").contains(alias));
}

#[test]
fn a_typed_grade_is_kept_aside_and_a_column_named_like_ours_stays() {
    let dir = graded_class();
    let mut rows = dir.rows("run/standings.csv");
    let earned = rows[0].insert("grade".into(), "99".into()).unwrap();
    let mut save = |more: [&str; 2]| {
        let mut file = csv::Writer::from_path(dir.path("run/standings.csv")).unwrap();
        for row in &mut rows {
            row.entry(more[0].into()).or_default();
        }
        rows[0].insert(more[0].into(), more[1].into());
        file.write_record(rows[0].keys()).unwrap();
        for row in &rows {
            file.write_record(row.values()).unwrap();
        }
    };
    save(["Essay grade", "B"]);
    let typed = dir.read("run/standings.csv");
    dir.run("report run")
        .exits(0)
        .says("it is kept as run/standings.edited-1.csv");
    assert_eq!(dir.read("run/standings.edited-1.csv"), typed);
    assert!(!dir.run("report run").exits(0).stderr.contains("edited"));
    for (cell, grade) in [(["grade", ""], &*earned), (["override", "99"], "99")] {
        save(cell);
        dir.run("report run").exits(0);
        let first = &dir.rows("run/standings.csv")[0];
        assert_eq!([&first["grade"], &first["Essay grade"]], [grade, "B"]);
    }
}

#[test]
fn the_columns_of_an_earlier_rubric_go() {
    let dir = graded_class();
    for part in ["Only", "only", "Other"] {
        dir.write(
            "new.toml",
            format!("[[part]]\nname = '{part}'\npoints = 3\nzero_at = 0\nfull_at = 900"),
        );
        let ran = dir.run("report run --rubric new.toml").exits(0);
        let book = dir.read("run/standings.csv");
        assert!(
            book.matches(" grade,").count() == 1 && !ran.stderr.contains("edited"),
            "{book}"
        );
        // A run of release 0.1.0 has no such file.
        std::fs::remove_file(dir.path("run/.standings.csv")).unwrap();
    }
}
