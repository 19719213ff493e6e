//! `tilejudge view`. What the pages then do is tested in tests/browser.

use crate::support::Workdir;

/// Plays a game, and gives its log.
fn play(dir: &Workdir, run: &str, args: &str) -> String {
    let played = dir.run(&format!("play {args} --out {run} --json")).json();
    format!("{run}/{}", played["log"].as_str().unwrap())
}

#[test]
fn a_replay_is_one_file_beside_its_log() {
    let dir = Workdir::new();
    let log = play(
        &dir,
        "run",
        "pipedream --bot greedy --seed 18446744073709551615",
    );
    let file = log.replace(".csv", ".html");
    for _ in 0..2 {
        assert_eq!(dir.run(&format!("view {log}")).exits(0).stdout.trim(), file);
    }
    let page = dir.read(&file);
    assert!(page.contains(r#""seed":"18446744073709551615""#));
    assert_eq!(page.matches(r#"{"verb":"#).count(), dir.rows(&log).len());
    assert!(!page.contains(" src=") && !page.contains("href=\"http"));
}

#[test]
fn a_picture_has_every_piece_of_the_final_board() {
    let dir = Workdir::new();
    let log = play(&dir, "run", "pentocity --bot '<a&b>=greedy' --seed 1");
    dir.run(&format!("view {log} --out new/board.SVG")).exits(0);
    let rows = dir.rows(&log);
    let cells = |list: &str| -> usize {
        let lists = rows.iter().map(|row| row[list].split_whitespace().count());
        lists.sum()
    };
    let buildings = rows.iter().filter(|row| row["action"] == "place").count();
    let picture = dir.read("new/board.SVG");
    assert_eq!(
        picture.matches("<use ").count(),
        buildings + cells("road") + cells("water") + cells("park")
    );
    assert!(picture.contains(&format!(">{} points<", rows.last().unwrap()["score"])));
    assert!(!picture.contains("<a&b>"));
}

#[test]
fn two_logs_must_be_of_one_deal() {
    let dir = Workdir::new();
    let log = play(&dir, "a", "pipedream --bot greedy --seed 1");
    let view_with = |run, args| {
        dir.run(&format!(
            "view {log} {} --out {run}.svg",
            play(&dir, run, args)
        ))
    };
    view_with("same", "pipedream --bot random --seed 1").exits(0);
    assert_eq!(dir.read("same.svg").matches(" points<").count(), 2);
    view_with("seed", "pipedream --bot greedy --seed 2")
        .exits(2)
        .says("different deals");
    view_with("game", "pentocity --bot random --seed 1")
        .exits(2)
        .says("not of pipedream");
}

#[test]
fn each_pair_has_a_page_of_its_own() {
    let dir = Workdir::new();
    let [a, b, c] = ["a", "b", "c"].map(|run| play(&dir, run, "pipedream --bot greedy --seed 1"));
    let [with_b, with_c, with_b_again] = [&b, &c, &b].map(|other| {
        dir.run(&format!("view {a} {other}"))
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    });
    assert_eq!(with_b, with_b_again);
    assert!(dir.read(&with_b).contains("greedy (a) and greedy (b)"));
    assert!(dir.read(&with_c).contains("greedy (a) and greedy (c)"));
}

#[test]
fn a_damaged_log_is_an_error_and_no_page() {
    let dir = Workdir::new();
    let log = dir.read(&play(&dir, "run", "pipedream --bot greedy --seed 1"));
    for (damaged, problem) in [
        (&log[..log.len() / 2], "cut short"),
        (&log.replacen(",place,", ",jump,", 1), "line 2"),
        (&log.replacen(",0,0,", ",0,99,", 1), "bad.csv"),
        ("", "bad.csv"),
    ] {
        dir.write("bad.csv", damaged);
        dir.run("view bad.csv").exits(2).says(problem);
        assert!(!dir.path("bad.html").exists());
    }
    dir.run("view missing.csv").exits(2).says("missing.csv");
    dir.run("view run").exits(2).says("report.html");
}

#[test]
fn no_other_file_is_overwritten() {
    let dir = Workdir::new();
    let log = play(&dir, "run", "pipedream --bot random --seed 1");
    for (out, problem) in [
        (&*log, ".html or .svg"),
        ("run/report.html", "did not write it"),
    ] {
        let before = dir.read(out);
        dir.run(&format!("view {log} --out {out}"))
            .exits(2)
            .says(problem);
        assert_eq!(dir.read(out), before);
    }
}
