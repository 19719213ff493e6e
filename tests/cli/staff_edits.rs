//! What staff type into a graded run's `standings.csv`.

use crate::grading::{add_staff_columns, gradebook, graded_class};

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
