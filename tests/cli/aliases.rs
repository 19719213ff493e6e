//! Feedback and the scoreboard name no other student.

use walkdir::WalkDir;

use crate::grading::{gradebook, graded_class};
use crate::support::Workdir;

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
