//! What `--per-bot` shows and hides, and how it survives trouble.

use std::fs;

use walkdir::WalkDir;

use crate::grading::{gradebook, graded_class};
use crate::support::Workdir;

/// The name and the text of every file under a folder.
fn everything(dir: &Workdir, folder: &str) -> String {
    let files = WalkDir::new(dir.path(folder)).into_iter().flatten();
    let text = |file: walkdir::DirEntry| {
        Some(format!(
            "{} {}",
            file.file_name().display(),
            fs::read_to_string(file.path()).ok()?
        ))
    };
    files.filter_map(text).collect()
}

#[test]
fn aliases_can_go_out_without_the_seeds() {
    let dir = graded_class();
    dir.run("report run --per-bot feedback").exits(0);
    assert!(everything(&dir, "feedback").contains("777001"));
    dir.write("feedback/ada-byron-007/games/notes-1.html", "mine");
    for flag in ["--hide-deals", ""] {
        dir.run(&format!("report run --per-bot feedback {flag}"))
            .exits(0)
            .says("--hide-deals=false");
    }
    assert_eq!(
        dir.read("feedback/ada-byron-007/games/notes-1.html"),
        "mine"
    );
    let all = everything(&dir, "feedback");
    assert!(!all.contains("77700") && all.contains("no-semicolon"));
    assert!(
        gradebook(&dir, "id")
            .values()
            .all(|row| all.contains(&row["alias"]))
    );
    dir.run("report run --per-bot other --download-names")
        .exits(2)
        .says("had no folder");
}

#[test]
fn a_generators_path_draws_a_warning_unless_it_has_a_label() {
    let dir = Workdir::new();
    for author in ["ada", "bo"] {
        dir.write(&format!("{author}/tiles.txt"), "| + c - | - + c");
    }
    dir.run("tournament pipedream --bot random --generator ada/tiles.txt --generator hard=bo/tiles.txt --seeds 1 --out run")
        .exits(0);
    let ran = dir.run("report run --public board.html").exits(0);
    assert!(ran.stderr.contains("ada/tiles.txt") && !ran.stderr.contains("bo/"));
}

#[test]
fn a_stopped_report_and_a_lost_log_hold_up_nobody() {
    let dir = graded_class();
    dir.write("feedback/ada-byron-007/index.html", "");
    dir.write("feedback/ada-byron-007/games/uniform-777001.csv", "tu");
    fs::remove_file(dir.path("run/games/ada-byron-007/streaks-777001.csv")).unwrap();
    let damaged = "run/games/ada-byron-007/streaks-777002.csv";
    dir.write(damaged, dir.read(damaged).replacen("\n2,", "\n9,", 1));
    dir.run("report run --per-bot feedback")
        .exits(0)
        .says("ada-byron-007 lacks a game's log");
    let page = dir.read("feedback/ada-byron-007/index.html");
    assert!(page.contains("Your grade") && page.contains("no log"));
    assert_eq!(page.matches("▸ replay").count(), 2);
    assert!(
        dir.read("feedback/jose-nunez-88002/index.html")
            .contains("Your grade")
    );
}

#[test_with::executable(python3)]
#[test]
fn a_fault_is_explained_without_the_instructors_folders() {
    let dir = Workdir::new();
    let class = "Prof's, private/class";
    dir.run(&format!(
        "new \"{class}/ada\" --game pipedream --lang python"
    ))
    .exits(0);
    let path = format!("{class}/ada/bot.py");
    let bot = dir.read(&path).replace(
        "    end = state",
        "    assert state.score == 0\n    end = state",
    );
    dir.write(&path, bot);
    dir.write(&format!("{class}/bo/bot.toml"), "run = 3");
    let class = dir.path(class).display().to_string().replace('\\', "/");
    dir.run(&format!(
        "tournament pipedream --sandbox=false --bots-from \"{class}\" --seeds 1 --fault-score zero --out run"
    ))
    .exits(0);
    dir.run("report run --per-bot feedback").exits(0);
    assert!(everything(&dir, "run/games").contains("private"));
    assert!(!everything(&dir, "feedback").contains(", private"));
    let page = dir.read("feedback/ada/index.html");
    assert!(page.contains("bot.py") && page.contains("AssertionError"));
    let game = &dir.rows("feedback/ada/results.csv")[0];
    assert!(game["score"] != "0" && game["counts_as"] == "0");
    assert!(page.contains(&format!(
        "<td>0<small class=\"source\">{} before the fault",
        game["score"]
    )));
}
