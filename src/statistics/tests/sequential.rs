//! Seeded simulations of `compare`. For the tables in docs/comparing.md:
//! `cargo test --release --lib simulated -- --ignored --nocapture`

use super::{Draws, noise};
use crate::statistics::{Pair, SequentialTest, Verdict};

/// A name, and a way to draw both bots' scores on a deal.
type Scenario = (&'static str, fn(&mut Draws) -> Pair);

fn one_in(draws: &mut Draws, odds: u64) -> bool {
    draws.below(odds) == 0
}

fn fraction(draws: &mut Draws) -> f64 {
    (draws.below(1 << 30) + 1) as f64 / f64::from(1 << 30)
}

fn both(draws: &mut Draws, score: impl Fn(&mut Draws) -> i32) -> Pair {
    let (a, b) = (score(draws), score(draws));
    Pair { a, b }
}

fn ahead(pair: Pair, lead: i32) -> Pair {
    Pair {
        b: pair.b + lead,
        ..pair
    }
}

/// Differences with a deviation of 30.
fn pentocity(draws: &mut Draws) -> Pair {
    both(draws, |draws| 2000 + noise(draws, 21))
}

fn pipedream(draws: &mut Draws) -> Pair {
    both(draws, |draws| {
        110 + noise(draws, 10) - 100 * i32::from(one_in(draws, 20))
    })
}

/// B is a little ahead but for a disaster on one deal in `odds`, which evens the means.
fn fragile(draws: &mut Draws, odds: u64) -> Pair {
    let pair = ahead(pentocity(draws), 2000 / odds as i32);
    ahead(pair, -2000 * i32::from(one_in(draws, odds)))
}

const EQUAL_MEANS: [Scenario; 11] = [
    ("normal scores", pentocity),
    ("each wins or loses by 1", |draws| {
        let a = draws.below(2) as i32;
        Pair { a, b: 1 - a }
    }),
    ("each loses 100 on 5% of deals", pipedream),
    ("each faults on 2% of deals", |draws| {
        both(draws, |draws| {
            (2000 + noise(draws, 21)) * i32::from(!one_in(draws, 50))
        })
    }),
    ("95% of deals tied", |draws| match one_in(draws, 20) {
        true => pentocity(draws),
        false => Pair { a: 2000, b: 2000 },
    }),
    ("Pareto scores, infinite variance", |draws| {
        both(draws, |draws| (10.0 / fraction(draws).powf(0.67)) as i32)
    }),
    ("A steady, B exponential", |draws| Pair {
        a: 100,
        b: (-100.0 * fraction(draws).ln()).round() as i32,
    }),
    ("A scores 5, B 100 on 5% of deals, else 0", |draws| Pair {
        a: 5,
        b: 100 * i32::from(one_in(draws, 20)),
    }),
    ("B gains 5, but loses 100 on 5% of deals", |draws| Pair {
        a: 110,
        b: 115 - 100 * i32::from(one_in(draws, 20)),
    }),
    ("B gains 100, but faults on 5% of deals", |draws| {
        fragile(draws, 20)
    }),
    ("B gains 200, but faults on 10% of deals", |draws| {
        fragile(draws, 10)
    }),
];

/// The means are equal, but only through events too rare to have shown when the test may stop.
const BEYOND_THE_TEST: [Scenario; 2] = [
    ("B gains 40, but faults on 2% of deals", |draws| {
        fragile(draws, 50)
    }),
    ("B gains 20, but faults on 1% of deals", |draws| {
        fragile(draws, 100)
    }),
];

/// With B's true lead.
const B_BETTER: [(Scenario, f64); 7] = [
    (("normal", |draws| ahead(pentocity(draws), 1000)), 1000.0),
    (("normal", |draws| ahead(pentocity(draws), 30)), 30.0),
    (("normal", |draws| ahead(pentocity(draws), 10)), 10.0),
    (("normal", |draws| ahead(pentocity(draws), 5)), 5.0),
    (("skewed", |draws| ahead(pipedream(draws), 50)), 50.0),
    (("skewed", |draws| ahead(pipedream(draws), 10)), 10.0),
    (("skewed", |draws| ahead(pipedream(draws), 5)), 5.0),
];

/// Looks after every deal, and stops at a verdict. Also gives the number of deals.
fn compare(most: usize, mut deal: impl FnMut() -> Pair) -> (SequentialTest, usize) {
    let mut test = SequentialTest::default();
    let stop = (1..=most).find(|_| {
        test.add_seed(&[deal()]);
        test.verdict() != Verdict::NoClearDifference
    });
    (test, stop.unwrap_or(most))
}

fn simulate(scenario: Scenario, runs: u64) -> impl Iterator<Item = (SequentialTest, usize)> {
    (0..runs)
        .map(Draws::new)
        .map(move |mut draws| compare(1000, || scenario.1(&mut draws)))
}

fn percent_called_different(scenario: Scenario, runs: u64) -> f64 {
    let verdicts = simulate(scenario, runs).map(|(test, _)| test.verdict());
    let called = verdicts.filter(|&verdict| verdict != Verdict::NoClearDifference);
    100.0 * called.count() as f64 / runs as f64
}

#[derive(Debug)]
struct Power {
    percent_found: f64,
    median_deals: usize,
    percent_covered: f64,
}

fn power((scenario, lead): (Scenario, f64), runs: u64) -> Power {
    let (mut found, mut covered, mut deals) = (0, 0, Vec::new());
    for (test, count) in simulate(scenario, runs) {
        let interval = test.interval().unwrap();
        assert_ne!(test.verdict(), Verdict::ABetter);
        assert_eq!(interval.low > 0.0, test.verdict() == Verdict::BBetter);
        found += u32::from(test.verdict() == Verdict::BBetter);
        covered += u32::from((interval.low..=interval.high).contains(&lead));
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
    for (case, most_deals) in [(0, 20), (1, 80), (2, 150), (4, 25), (5, 250)] {
        let power = power(B_BETTER[case], 60);
        assert!(power.percent_found >= 95.0, "{case}: {power:?}");
        assert!(power.percent_covered >= 95.0, "{case}: {power:?}");
        assert!(power.median_deals <= most_deals, "{case}: {power:?}");
    }
}

#[test]
fn a_constant_difference_is_clear_within_tens_of_deals() {
    for (a, b, verdict, deals) in [
        (0, 120, Verdict::BBetter, 8),
        (-3, -30, Verdict::ABetter, 23),
        (2000, 2001, Verdict::BBetter, 80),
        (i32::MAX, i32::MIN, Verdict::ABetter, 8),
    ] {
        let (test, count) = compare(1000, || Pair { a, b });
        assert_eq!((test.verdict(), count), (verdict, deals));
        assert_eq!(test.difference(), Some(f64::from(b) - f64::from(a)));
    }
}

#[test]
fn ties_and_too_few_deals_give_no_verdict_and_no_nan() {
    let figures = |deals, a, b| {
        let (test, _) = compare(deals, || Pair { a, b });
        assert_eq!(test.verdict(), Verdict::NoClearDifference);
        (test.difference(), test.interval().map(|i| (i.low, i.high)))
    };
    assert_eq!(figures(0, 0, 9), (None, None));
    assert_eq!(figures(1, 0, 9), (Some(9.0), None));
    let (low, high) = figures(5, 0, 0).1.unwrap();
    assert!(low < 0.0 && low == -high);
    assert_eq!(figures(500, 7, 7), (Some(0.0), Some((0.0, 0.0))));
}

#[test]
fn the_deals_of_one_seed_are_one_observation() {
    let mut test = SequentialTest::default();
    test.add_seed(&[Pair { a: 0, b: 100 }; 200]);
    assert_eq!(test.verdict(), Verdict::NoClearDifference);
}

#[test]
fn the_margin_is_met_exactly_when_the_interval_lies_within_it() {
    for margin in [8.0, 500.0, 5000.0] {
        let (mut test, mut draws) = (SequentialTest::new(Some(margin)), Draws::new(1));
        let is_met = (0..400).any(|_| {
            test.add_seed(&[pentocity(&mut draws)]);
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
        let mut test = SequentialTest::new(Some(5.0));
        (0..300).any(|_| {
            test.add_seed(&[ahead(pentocity(&mut draws), 5)]);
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
    for scenario in BEYOND_THE_TEST {
        let percent = percent_called_different(scenario, 10_000);
        println!("{}: {percent:.1}%", scenario.0);
    }
    for case @ ((name, _), lead) in B_BETTER {
        println!("{name}, B ahead by {lead}: {:.1?}", power(case, 1000));
    }
}
