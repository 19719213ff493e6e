//! Runs the steps of docs/tutorial.md, in a starter kit, as its reader would.

use std::fs;

use crate::support::{Workdir, repo};

const STEPS: [&str; 4] = ["step1.py", "step2.py", "step3.py", "step4.py"];

/// The scores of the starter and of each step, on one deal.
fn scores(game: &str, deal: &str) -> Vec<i64> {
    let dir = Workdir::new();
    dir.run(&format!("new mybot --game {game} --lang python"))
        .exits(0);
    let mut bots = vec!["mybot".to_owned()];
    for step in STEPS {
        let copy = format!("mybot/{step}");
        dir.write(&copy, source(game, step));
        bots.push(copy);
    }
    let score = |bot| {
        let played = dir.run(&format!("play {game} --bot {bot} {deal} --json"));
        played.exits(0).json()["score"].as_i64().unwrap()
    };
    bots.iter().map(score).collect()
}

fn source(game: &str, step: &str) -> String {
    fs::read_to_string(repo(&format!("examples/tutorial/{game}/{step}"))).unwrap()
}

/// One deal is too few to show that each step gains, so this asks only for the overall gain.
#[test_with::executable(python3)]
#[test]
fn every_step_plays_without_a_fault_and_beats_the_starter() {
    for (game, deal) in [
        ("pentocity", "--seed 1 --rules standard:side=20"),
        ("pipedream", "--seed 1"),
    ] {
        let scores = scores(game, deal);
        assert!(
            scores[1..].iter().all(|&score| score > scores[0]),
            "{scores:?}"
        );
        assert!(scores[4] > scores[1], "{scores:?}");
    }
}

#[test]
fn the_page_quotes_every_step_as_it_is() {
    let page = fs::read_to_string(repo("docs/tutorial.md")).unwrap();
    let quotes = page.split("```python").skip(1);
    let quotes: Vec<&str> = quotes
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    let steps = ["pipedream", "pentocity"].map(|game| STEPS.map(|step| source(game, step)));
    assert_eq!(quotes.len(), steps.as_flattened().len());
    for (quote, source) in quotes.iter().zip(steps.as_flattened()) {
        assert!(source.contains(quote.trim()), "{quote}");
    }
}
