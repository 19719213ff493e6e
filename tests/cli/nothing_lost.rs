//! No entrant, row or seed is lost or misread.

use std::collections::HashSet;
use std::fs;

use crate::one_version::greedy_that;
use crate::support::Workdir;

const LINE: &str = "tournament pipedream --bot bot.py --seeds 1-5 -j1 --out run";

#[test]
fn a_submission_is_entered_whatever_else_it_holds_and_a_run_is_not() {
    let dir = Workdir::new();
    for (name, file) in [
        ("ann", "run.json"),
        ("bob", "CACHEDIR.TAG"),
        (".cy", "notes"),
    ] {
        dir.write(
            &format!("class/{name}/bot.toml"),
            "run = 'tilejudge bot greedy'",
        );
        dir.write(&format!("class/{name}/{file}"), "{}");
    }
    dir.run("play pipedream --bot greedy --out class/old")
        .exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run")
        .exits(0)
        .says("old, which is a run")
        .says(".cy, which is hidden");
    let rows = dir.scores("run");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["bot"])),
        ["ann", "bob"]
    );
}

#[test_with::executable(python3)]
#[test]
fn results_that_are_saved_over_are_restored_with_their_new_column() {
    let saves = [
        "open('new', 'w').write(text); os.replace('new', table)",
        "open(table, 'w').write(text)",
    ];
    // Windows cannot replace a file that is open.
    for save in &saves[usize::from(cfg!(windows))..] {
        let dir = Workdir::new();
        let code = format!(
            "table = os.path.join('run', 'results' + '.csv')
if game == 4:
    while len(lines := open(table).read().split()) < 4: pass
    text = f'{{lines[0]}},Comment\\n{{lines[1]}},\"late, -2\"\\n'
    {save}"
        );
        dir.write("bot.py", greedy_that(&dir, &code));
        dir.run(LINE).exits(0).says("was saved over");
        dir.run("tournament --resume --out run --seeds 6").exits(0);
        dir.run("tournament pipedream --bot random --seeds 1-6 --out other")
            .exits(0);
        dir.run("report other run --out both").exits(0);
        for (run, games) in [("run", 6), ("both", 12)] {
            let rows = dir.scores(run);
            assert_eq!(
                (rows.len(), &*rows[0]["Comment"], &*rows[1]["Comment"]),
                (games, "late, -2", "")
            );
        }
    }
}

#[test]
fn a_column_added_to_the_standings_follows_its_bot() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot random --seeds 1 --out run")
        .exits(0);
    let standings = dir
        .read("run/standings.csv")
        .replacen('\n', ",Comment\n", 1);
    dir.write(
        "run/standings.csv",
        format!("{},see me\n", standings.trim_end()),
    );
    dir.run("tournament --resume --out run --bot greedy")
        .exits(0);
    let rows = dir.rows("run/standings.csv");
    let comments = Vec::from_iter(rows.iter().map(|row| (&*row["bot"], &*row["Comment"])));
    assert_eq!(comments, [("greedy", ""), ("random", "see me")]);
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_run_whose_folder_moves_stops_and_resumes_there() {
    let dir = Workdir::new();
    dir.write(
        "bot.py",
        greedy_that(&dir, "if game == 3: os.rename('run', 'moved')"),
    );
    dir.run(LINE).exits(2).says("was moved or deleted");
    assert!(!dir.path("run").exists());
    dir.run("tournament --resume --out moved").exits(0);
    dir.run("replay moved").exits(0).says("5 logs");
}

#[test]
fn runs_of_unequal_deals_merge_only_as_partial() {
    let dir = Workdir::new();
    for (out, flags) in [
        ("a", "--bot greedy --seeds 1-2"),
        ("b", "--bot random --seeds 2-3"),
        ("c", "--bot greedy --seeds 7 --generator drift"),
    ] {
        dir.run(&format!("tournament pipedream {flags} --out {out}"))
            .exits(0);
    }
    dir.run("report a b --out ab")
        .exits(2)
        .says("random on uniform, seed 1")
        .says("greedy on uniform, seed 3");
    dir.run("report a b --out ab --partial").exits(0);
    dir.run("report a c --out ac").exits(0);
}

#[test]
fn a_merge_that_was_cut_short_can_be_made_again() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1-2 --out a")
        .exits(0);
    dir.write("merged/games/greedy/uniform-1.csv", "torn");
    dir.run("report a --out merged")
        .exits(2)
        .says("already holds games");
    dir.write("merged/.lock", "");
    dir.run("report a --out merged").exits(0);
    // A finished run that has only lost this file is not overwritten.
    std::fs::remove_file(dir.path("merged/run.json")).unwrap();
    dir.run("report a --out merged").exits(2);
    for name in ["report.html", "standings.csv", "facts.csv", "facts.json"] {
        let _ = std::fs::remove_file(dir.path("merged").join(name));
    }
    dir.run("report a --out merged").exits(0);
    dir.run("replay merged").exits(0).says("2 logs");
}

#[test]
fn labels_stay_apart_on_every_system_and_in_data_frames() {
    let dir = Workdir::new();
    let line = "tournament pipedream --seeds 1";
    dir.run(&format!(
        "{line} --bot Al=greedy --bot nul=greedy --bot NA=greedy --out a"
    ))
    .exits(0);
    dir.run(&format!("{line} --bot al=random --out b")).exits(0);
    dir.run("report a b --out both").exits(0);
    dir.run(&format!("{line} --bot al=random --out a --resume"))
        .exits(0);
    for run in ["a", "both"] {
        let rows = dir.scores(run);
        let logs: HashSet<_> = rows.iter().map(|row| row["log"].to_lowercase()).collect();
        assert!(
            logs.len() == 4 && !logs.contains("games/nul/uniform-1.csv"),
            "{logs:?}"
        );
        assert_eq!(rows[1]["bot"], "'NA");
        dir.run(&format!("replay {run}")).exits(0).says("4 logs");
    }
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot greedy --seeds 1 --out run")
        .exits(0);
    dir.write("mix.toml", "");
    for (file, mib, line) in [
        ("run/results.csv", 100, "report run"),
        ("mix.toml", 21, "generate pipedream --generator mix.toml"),
    ] {
        let file = fs::File::options()
            .write(true)
            .open(dir.path(file))
            .unwrap();
        file.set_len(mib << 20).unwrap();
        dir.run(line).exits(2).says("over the limit");
    }
    let phases = "[[phase]]\nlength = 1\nweights = { big = 1 }\n".repeat(600);
    dir.write(
        "mix.toml",
        format!("[groups]\nbig = [{}]\n{phases}", "'c',".repeat(10_000)),
    );
    dir.run("generate pipedream --generator mix.toml")
        .exits(2)
        .says("tokens in all");
}
