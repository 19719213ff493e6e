//! The wins test: its records, and its error rate and power by simulation. For docs/comparing.md:
//! `cargo test --release --lib simulated_wins -- --ignored --nocapture`

use super::Draws;
use crate::statistics::{SequentialTest, Verdict};

const WIN: f64 = 1.0;
const TIE: f64 = 0.0;
const LOSS: f64 = -1.0;

/// A name, and a way to draw the deals of a seed.
type Scenario = (&'static str, fn(&mut Draws) -> Vec<f64>);

/// A deal that B wins and loses with these chances in 100.
fn deal(draws: &mut Draws, win: u64, loss: u64) -> f64 {
    match draws.below(100) {
        draw if draw < win => WIN,
        draw if draw < win + loss => LOSS,
        _ => TIE,
    }
}

/// In each, B wins as many deals as it loses.
const EVEN: [Scenario; 4] = [
    ("no ties", |draws| vec![deal(draws, 50, 50)]),
    ("80% of deals tied", |draws| vec![deal(draws, 10, 10)]),
    ("five generators that always agree", |draws| {
        vec![deal(draws, 50, 50); 5]
    }),
    (
        "B wins 3 of a seed's 5, or loses all",
        |draws| match draws.below(6) {
            0 => vec![LOSS; 5],
            _ => vec![WIN, WIN, WIN, LOSS, LOSS],
        },
    ),
];

/// The seed at which each run has a verdict, if it has one by seed `most`.
fn stops(runs: u64, most: usize, seed: impl Fn(&mut Draws) -> Vec<f64>) -> Vec<usize> {
    let stop = |mut draws| {
        let mut test = SequentialTest::new(1.0, None);
        (1..=most).find(|_| {
            test.add_seed(&seed(&mut draws));
            test.verdict().is_clear()
        })
    };
    (0..runs).map(Draws::new).filter_map(stop).collect()
}

fn verdict(wins: usize, ties: usize, losses: usize) -> Verdict {
    let mut test = SequentialTest::new(1.0, None);
    let deals = [vec![LOSS; losses], vec![TIE; ties], vec![WIN; wins]].concat();
    deals.iter().for_each(|&deal| test.add_seed(&[deal]));
    test.verdict()
}

#[test]
fn the_shortest_clear_records() {
    for (wins, losses) in [(8, 0), (11, 1), (13, 2)] {
        assert_eq!(verdict(wins, 50, losses), Verdict::BBetter);
        assert_eq!(verdict(losses, 0, wins), Verdict::ABetter);
        assert_eq!(verdict(wins - 1, 0, losses), Verdict::NoClearDifference);
    }
    assert_eq!(verdict(25, 1, 4), Verdict::BBetter);
}

#[test]
fn even_bots_are_called_different_in_at_most_5_percent_of_runs() {
    for (name, seed) in EVEN {
        let called = stops(1000, 200, seed).len();
        assert!(called <= 50, "{name}: {called} of 1000");
    }
}

#[test]
fn a_bot_that_nearly_always_wins_is_found_within_15_deals() {
    let found = stops(1000, 15, |draws| vec![deal(draws, 95, 5)]).len();
    assert!(found >= 950, "{found} of 1000");
}

#[test]
#[ignore = "slow: it prints the tables of docs/comparing.md"]
fn simulated_wins() {
    for (name, seed) in EVEN {
        let percent = stops(10_000, 1000, seed).len() as f64 / 100.0;
        println!("{name}: {percent:.1}%");
        assert!(percent <= 5.0);
    }
    for share in [95, 85, 70, 60, 55] {
        let mut stops = stops(1000, 1000, |draws| vec![deal(draws, share, 100 - share)]);
        stops.sort_unstable();
        let (early, median) = (stops.partition_point(|&stop| stop <= 15), stops.get(500));
        let found = stops.len();
        println!("B wins {share}%: of 1000, {early} by 15 and {found} in all; median {median:?}");
    }
}
