//! `tilejudge compare`.

use serde_json::{Value, json};

use crate::support::{Workdir, eventually, interrupt, start};

fn compare(dir: &Workdir, args: &str) -> Value {
    dir.run(&format!("compare {args} --json")).exits(0).json()
}

#[test]
fn a_clear_difference_stops_early_and_replays() {
    let dir = Workdir::new();
    let found = compare(
        &dir,
        "pipedream --bot random --bot greedy --by mean --out run",
    );
    assert_eq!(found["verdict"], "b_better");
    assert_eq!(found["stopped"], "clear");
    let deals = found["deals"].as_u64().unwrap();
    assert!(deals < 100, "{deals}");

    let rows = dir.rows("run/results.csv");
    assert!(rows.len() < 1000, "{} games were played", rows.len());
    let total = |bot: &str| -> f64 {
        let tested = rows
            .iter()
            .filter(|row| row["seed"].parse::<u64>().unwrap() <= deals);
        let own = tested.filter(|row| row["bot"] == bot);
        own.map(|row| row["score"].parse::<f64>().unwrap()).sum()
    };
    let difference = (total("greedy") - total("random")) / deals as f64;
    assert!((found["difference"].as_f64().unwrap() - difference).abs() < 1e-9);
    let [low, high] = ["low", "high"].map(|end| found["interval"][end].as_f64().unwrap());
    assert!(0.0 < low && low < difference && difference < high);
    dir.run("replay run").exits(0);
    dir.run("report run").exits(0);
    let page = dir.read("run/report.html");
    assert!(page.contains(&format!(
        "greedy has a higher mean score than random, after {deals} deals"
    )));
}

#[test]
fn the_outcome_does_not_depend_on_the_jobs() {
    let dir = Workdir::new();
    let with_jobs = |jobs: u32| {
        let args = format!("pipedream --bot greedy --bot random --logs none --jobs {jobs}");
        let mut found = compare(&dir, &args);
        found["run"].take();
        found
    };
    let found = with_jobs(1);
    assert_eq!(found["verdict"], "a_better");
    assert_eq!(found, with_jobs(5));
}

#[test]
fn equal_bots_play_to_the_limit() {
    let dir = Workdir::new();
    dir.run("compare pipedream --bot a=greedy --bot b=greedy --max-games 12 --out run")
        .exits(0)
        .says("no clear difference between a and b, after 12 deals (--max-games")
        .says("B won 0, tied 12 and lost 0");
    assert_eq!(dir.rows("run/results.csv").len(), 24);
}

#[test]
fn the_worst_deals_are_commands_that_play_them_again() {
    let dir = Workdir::new();
    let args = "pipedream --bot greedy --bot new=random --seeds 1-7 --move-time 20s";
    let found = compare(&dir, args);
    assert_eq!(found["stopped"], "no_more_deals");
    let deals = found["worst_deals"].as_array().unwrap();
    assert_eq!(deals.len(), 5);
    assert!(deals.is_sorted_by_key(|deal| deal["difference"].as_i64()));
    for side in [&deals[0]["a"], &deals[0]["b"]] {
        let command = side["command"].as_str().unwrap();
        assert!(command.contains("--move-time 20s"));
        let again = dir.paste(&format!("{command} --json")).exits(0).json();
        assert_eq!(again["score"], side["score"]);
    }
    dir.run(&format!("compare {args}"))
        .says(deals[0]["b"]["command"].as_str().unwrap());
}

#[test]
fn a_deal_that_ignores_the_seed_is_played_once() {
    let dir = Workdir::new();
    dir.write("tiles.txt", "| | z - c");
    let bots = "pipedream --bot random --bot greedy --generator tiles.txt";
    dir.run(&format!("compare {bots} --out alone"))
        .exits(0)
        .says("no clear difference")
        .says("tiles.txt deals the same on every seed");
    assert_eq!(dir.rows("alone/results.csv").len(), 2);
    let mixed = compare(&dir, &format!("{bots} --generator uniform --seeds 1-4"));
    assert_eq!(mixed["deals"], 5);
}

#[test]
fn the_limit_falls_between_seeds() {
    let args = "pentocity --bot random --bot b=random --generator g1 --generator g5 --max-games 5";
    let found = compare(&Workdir::new(), args);
    assert_eq!(found["deals"], 4);
    assert_eq!(found["stopped"], "max_games");
}

#[test_with::executable(python3)]
#[test]
fn faults_are_counted_and_may_score_zero() {
    let dir = Workdir::new();
    // Ten turns are enough to score, and then the game goes on without the bot.
    dir.python("quitter.py", "play('greedy', turns=10)");
    let args = "pentocity --bot random --bot quitter.py --max-games 2";
    let kept = compare(&dir, args);
    assert!(kept["b"]["mean"].as_f64().unwrap() > 0.0);
    let zeroed = compare(&dir, &format!("{args} --fault-score zero"));
    assert_eq!(
        zeroed["b"],
        json!({"bot": "quitter", "mean": 0.0, "faults": 2})
    );
}

#[test_with::executable(python3)]
#[test]
fn an_interrupted_comparison_reports_what_it_has() {
    let dir = Workdir::new();
    dir.python("stuck.py", "touch('started'); sleep(100)");
    let mut command =
        dir.command("compare pipedream --bot greedy --bot stuck.py --start-time off --json");
    let referee = start(&mut command);
    eventually("the bot starts", || dir.path("started").exists());
    let found = interrupt(referee).exits(130).json();
    assert_eq!(found["stopped"], "interrupted");
    assert_eq!(
        (&found["deals"], &found["difference"]),
        (&json!(0), &json!(null))
    );
}

#[test]
fn the_default_is_wins_which_stops_sooner_and_a_resume_settles_the_mean() {
    let dir = Workdir::new();
    let by_wins = compare(&dir, "pipedream --bot random --bot greedy --out run");
    assert_eq!(
        (&by_wins["verdict"], &by_wins["deals"]),
        (&json!("b_better"), &json!(8))
    );
    assert_eq!(by_wins["by_mean"]["verdict"], "no_clear_difference");
    assert!(by_wins["paired_interval"]["low"].as_f64().unwrap() > 0.0);

    let text = dir
        .run("compare --resume --out run")
        .exits(0)
        .says("greedy wins more deals")
        .stdout;
    let advice = text
        .lines()
        .find_map(|line| line.strip_prefix("To settle the mean: tilejudge compare"));
    let resumed = compare(&dir, advice.unwrap());
    let whole = compare(&dir, "pipedream --bot random --bot greedy --by mean");
    for field in ["verdict", "deals", "interval", "a", "b", "score_gap"] {
        assert_eq!(resumed[field], whole[field], "{field}");
    }

    let back = compare(&dir, "--resume --out run --by wins");
    assert_eq!(back["deals"], whole["deals"]);
    for (flags, cause) in [
        ("--max-games 3", "tested so far"),
        ("--generator skewed", "other generators"),
    ] {
        dir.run(&format!("compare --resume --out run {flags}"))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_clear_record_is_told_even_if_the_mean_is_not_clear() {
    let dir = Workdir::new();
    let args = "pipedream --bot random --bot greedy --by mean --max-games 9";
    assert_eq!(compare(&dir, args)["verdict"], "no_clear_difference");
    dir.run(&format!("compare {args}"))
        .says("greedy wins more deals than random, but the higher mean is not yet proved")
        .says("more deals like these would settle it")
        .says("a mean lead of 10 takes about 180 seeds")
        .says("from entries");
}

#[test]
fn an_unbeaten_record_on_few_seeds_is_not_called_a_draw() {
    Workdir::new()
        .run("compare pipedream --bot random --bot greedy --generator uniform --generator drift --seeds 1-5")
        .says("Verdict: too few deals to tell random and greedy apart, after 10 deals")
        .says("the test counts 5 seeds")
        .says("To settle the wins");
}

#[test]
fn the_running_record_is_shown_without_a_terminal() {
    let ran = Workdir::new().run("compare pipedream --bot random --bot greedy -j1 --json");
    assert!(
        ran.stderr
            .contains("after 4 deals: B won 4, tied 0 and lost 0"),
        "{ran:?}"
    );
    assert_eq!(ran.json()["by"], "wins");
}

#[test]
fn the_page_opens_with_the_verdict_and_links_both_games_of_the_worst_deals() {
    let dir = Workdir::new();
    let found = compare(&dir, "pipedream --bot greedy --bot '<b>=random' --out run");
    let page = dir.read("run/report.html");
    let (top, _) = page.split_once("<section id=\"standings\"").unwrap();
    assert!(top.contains("Verdict: greedy wins more deals than &#60;b&#62;, after 8 deals"));
    for deal in found["worst_deals"].as_array().unwrap() {
        let seed = deal["seed"].as_str().unwrap();
        let [a, b] = ["greedy", "%3Cb%3E"].map(|bot| format!("replay-{bot}/uniform/{seed}"));
        assert!(top.contains(&format!("href=\"#{a}+{b}\"")), "{seed}");
        assert!(
            [a, b]
                .iter()
                .all(|id| page.contains(&format!("id=\"{id}-data\"")))
        );
    }
    dir.run("report run").exits(0);
    assert_eq!(dir.read("run/report.html"), page);
}

#[test_with::executable(python3)]
#[test]
fn the_mean_of_a_game_with_no_score_range_is_refused() {
    let dir = Workdir::new();
    dir.run("new-game game").exits(0);
    let manifest = dir.read("game/game.toml");
    dir.write("game/game.toml", manifest.replace("\nscore_range", "\n# "));
    let bots = "./game --bot a=game/starters/python --bot b=game/starters/python";
    for flag in ["--by mean", "--margin 5"] {
        let ran = dir.run(&format!("compare {bots} {flag}")).exits(2);
        assert_eq!(ran.says("score_range").stderr.lines().count(), 1);
    }
    let found = compare(&dir, &format!("{bots} --max-games 2"));
    assert_eq!(
        [&found["ties"], &found["interval"]],
        [&json!(2), &json!(null)]
    );
}

#[test]
fn a_margin_stops_equal_bots() {
    let found = compare(
        &Workdir::new(),
        "pipedream --bot a=random --bot b=random --margin 30",
    );
    assert_eq!(found["stopped"], "within_margin");
    assert_eq!(found["verdict"], "no_clear_difference");
    assert!(found["interval"]["high"].as_f64().unwrap() < 30.0);
    assert!(found["deals"].as_u64().unwrap() < 70);
}

#[test]
fn a_resume_adds_deals_and_plays_none_twice() {
    let dir = Workdir::new();
    let first = compare(&dir, "pipedream --bot z=random --bot a=random --seeds 7-9");
    let run = first["run"].as_str().unwrap();
    let log = dir.path(&format!("{run}/games/z/uniform-7.csv"));
    let written = || log.metadata().unwrap().modified().unwrap();
    let before = written();

    let resumed = compare(&dir, "--resume --max-games 5");
    assert_eq!(
        (&resumed["a"]["bot"], &resumed["deals"]),
        (&json!("z"), &json!(5))
    );
    let rows = dir.rows(&format!("{run}/results.csv"));
    let seeds = Vec::from_iter(rows.iter().step_by(2).map(|row| &row["seed"]));
    assert_eq!(seeds, ["1", "2", "7", "8", "9"]);
    assert_eq!(written(), before);
    assert_eq!(
        compare(&dir, "--resume --margin 40")["stopped"],
        "within_margin"
    );

    let other = format!("compare --resume --out {run} --bot a=random --bot greedy");
    dir.run(&other).exits(2).says("is of `z` and `a`");
    let changed = format!("compare --resume --out {run} --bot z=greedy --bot a=random");
    assert!(
        !dir.run(&changed)
            .exits(2)
            .says("it was `random`")
            .stderr
            .contains("--redo")
    );
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let dir = Workdir::new();
    let two = "--bot random --bot greedy";
    for (args, cause) in [
        ("--bot greedy", "takes two bots, not 1"),
        (&format!("{two} --bot c=greedy"), "takes two bots, not 3"),
        ("--bot greedy --bot greedy", "two bots have the label"),
        (&format!("{two} --max-games 0"), "--max-games"),
        (&format!("{two} --margin -1"), "above 0"),
        (&format!("{two} --resume"), "no such comparison"),
        (&format!("{two} --generator nope"), "nope"),
        (
            &format!("{two} --suite columbia-2016 --max-games 3"),
            "14 generators",
        ),
    ] {
        dir.run(&format!("compare pentocity {args}"))
            .exits(2)
            .says(cause);
    }
    assert!(!dir.path("results").exists());
}
