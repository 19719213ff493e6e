//! Seeded simulations of the test of the mean. For the tables in docs/comparing.md:
//! `cargo test --release --lib simulated -- --ignored --nocapture`

use super::{Draws, noise};
use crate::statistics::{SequentialTest, Verdict};

/// The width of each game's range of scores, under its standard rules.
const PENTOCITY: f64 = 4500.0;
const PIPE_DREAM: f64 = 332.0;

/// A name, the bound on a lead, and a way to draw B's lead on a deal.
type Scenario = (&'static str, f64, fn(&mut Draws) -> i32);

fn one_in(draws: &mut Draws, odds: u64) -> bool {
    draws.below(odds) == 0
}

/// Each bot is steady, but loses 100 on 5% of deals.
fn pipedream(draws: &mut Draws) -> i32 {
    let [a, b] = [(); 2].map(|()| noise(draws, 10) - 100 * i32::from(one_in(draws, 20)));
    b - a
}

/// B is a little ahead but for a disaster on one deal in `odds`, which evens the means.
fn fragile(draws: &mut Draws, loss: i32, odds: u64) -> i32 {
    loss / odds as i32 - loss * i32::from(one_in(draws, odds))
}

const EQUAL_MEANS: [Scenario; 7] = [
    ("normal differences", PIPE_DREAM, |draws| noise(draws, 30)),
    ("each loses 100 on 5% of deals", PIPE_DREAM, pipedream),
    ("each wins or loses the whole range", 100.0, |draws| {
        200 * draws.below(2) as i32 - 100
    }),
    ("B gains 15, but loses 300 on 5%", 300.0, |draws| {
        fragile(draws, 300, 20)
    }),
    ("B gains 6, but loses 300 on 2%", 300.0, |draws| {
        fragile(draws, 300, 50)
    }),
    ("B gains 3, but loses 300 on 1%", 300.0, |draws| {
        fragile(draws, 300, 100)
    }),
    ("B gains 40, but loses 2,000 on 2%", PENTOCITY, |draws| {
        fragile(draws, 2000, 50)
    }),
];

/// The noise to which B's true lead is added, and that lead.
const B_BETTER: [(Scenario, i32); 7] = [
    (("Pipe Dream", PIPE_DREAM, pipedream), 50),
    (("Pipe Dream", PIPE_DREAM, pipedream), 10),
    (("Pipe Dream", PIPE_DREAM, pipedream), 5),
    (("Pentocity", PENTOCITY, |draws| noise(draws, 100)), 1000),
    (("Pentocity", PENTOCITY, |draws| noise(draws, 100)), 100),
    (("Pentocity", PENTOCITY, |draws| noise(draws, 100)), 30),
    (("Pentocity", PENTOCITY, |draws| noise(draws, 100)), 10),
];

/// Looks after every deal, and stops at a verdict. Also gives the number of deals.
fn compare(most: usize, bound: f64, mut lead: impl FnMut() -> i32) -> (SequentialTest, usize) {
    let mut test = SequentialTest::new(bound, None);
    let stop = (1..=most).find(|_| {
        test.add_seed(&[lead().into()]);
        test.verdict().is_clear()
    });
    (test, stop.unwrap_or(most))
}

fn percent_called_different((_, bound, lead): Scenario, runs: u64) -> f64 {
    let test = |mut draws| compare(1000, bound, || lead(&mut draws)).0;
    let tests = (0..runs).map(Draws::new).map(test);
    100.0 * tests.filter(|test| test.verdict().is_clear()).count() as f64 / runs as f64
}

#[derive(Debug)]
struct Power {
    percent_found: f64,
    median_deals: usize,
    percent_covered: f64,
}

fn power(((_, bound, noise), lead): (Scenario, i32), runs: u64) -> Power {
    let (mut found, mut covered, mut deals) = (0, 0, Vec::new());
    for mut draws in (0..runs).map(Draws::new) {
        let (test, count) = compare(5000, bound, || lead + noise(&mut draws));
        let interval = test.interval().unwrap();
        assert_ne!(test.verdict(), Verdict::ABetter);
        assert_eq!(interval.low > 0.0, test.verdict() == Verdict::BBetter);
        found += u32::from(test.verdict() == Verdict::BBetter);
        covered += u32::from((interval.low..=interval.high).contains(&lead.into()));
        deals.push(count);
    }
    deals.sort_unstable();
    Power {
        percent_found: 100.0 * f64::from(found) / runs as f64,
        median_deals: deals[deals.len() / 2],
        percent_covered: 100.0 * f64::from(covered) / runs as f64,
    }
}

#[test]
fn equal_bots_are_called_different_in_at_most_5_percent_of_runs() {
    for scenario in EQUAL_MEANS {
        let percent = percent_called_different(scenario, 400);
        assert!(percent <= 5.0, "{}: {percent}%", scenario.0);
    }
}

#[test]
fn real_differences_are_found_and_their_intervals_hold() {
    for (case, most_deals) in [(0, 45), (1, 220), (3, 30), (4, 270)] {
        let power = power(B_BETTER[case], 40);
        assert!(power.percent_found >= 95.0, "{case}: {power:?}");
        assert!(power.percent_covered >= 95.0, "{case}: {power:?}");
        assert!(power.median_deals <= most_deals, "{case}: {power:?}");
    }
}

#[test]
fn a_steady_lead_takes_about_as_many_seeds_as_is_stated() {
    for (lead, verdict) in [(100, Verdict::BBetter), (-10, Verdict::ABetter)] {
        let (test, count) = compare(5000, PENTOCITY, || lead);
        let factor = count as f64 / test.seeds_to_prove(f64::from(lead).abs());
        assert_eq!(test.verdict(), verdict);
        assert!((0.9..=1.05).contains(&factor), "{factor}");
    }
}

#[test]
fn ties_and_too_few_deals_give_no_verdict_and_no_nan() {
    let interval = |deals, lead| {
        let (test, _) = compare(deals, 100.0, || lead);
        assert_eq!(test.verdict(), Verdict::NoClearDifference);
        test.interval()
    };
    assert_eq!([interval(0, 9), interval(1, 9)], [None; 2]);
    for deals in [5, 500] {
        let interval = interval(deals, 0).unwrap();
        assert!(interval.low < 0.0 && interval.low == -interval.high);
    }
}

#[test]
fn the_deals_of_one_seed_are_one_observation() {
    let mut test = SequentialTest::new(100.0, None);
    test.add_seed(&[100.0; 200]);
    assert_eq!(test.verdict(), Verdict::NoClearDifference);
}

#[test]
fn the_margin_is_met_exactly_when_the_interval_lies_within_it() {
    for margin in [20.0, 100.0, 5000.0] {
        let (mut test, mut draws) = (SequentialTest::new(PIPE_DREAM, Some(margin)), Draws::new(1));
        let is_met = (0..400).any(|_| {
            test.add_seed(&[pipedream(&mut draws).into()]);
            let is_inside = test
                .interval()
                .is_some_and(|i| -margin < i.low && i.high < margin);
            assert_eq!(test.is_within_margin(), is_inside);
            is_inside
        });
        assert!(is_met, "{margin}");
    }
}

#[test]
fn a_lead_as_large_as_the_margin_is_seldom_called_smaller() {
    let is_called_small = |mut draws: Draws| {
        let mut test = SequentialTest::new(100.0, Some(5.0));
        (0..300).any(|_| {
            test.add_seed(&[f64::from(5 + noise(&mut draws, 25))]);
            test.is_within_margin()
        })
    };
    let called = (0..400)
        .filter(|&run| is_called_small(Draws::new(run)))
        .count();
    assert!(called <= 20, "{called} of 400");
}

#[test]
#[ignore = "slow: it prints the tables of docs/comparing.md"]
fn simulated_error_rates_and_power() {
    for scenario in EQUAL_MEANS {
        let percent = percent_called_different(scenario, 10_000);
        println!("{}: {percent:.1}%", scenario.0);
        assert!(percent <= 5.0);
    }
    for case @ ((name, ..), lead) in B_BETTER {
        println!("{name}, B ahead by {lead}: {:.1?}", power(case, 1000));
    }
}
