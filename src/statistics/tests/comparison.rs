use super::{Draws, games, noise};
use crate::records::{FaultScore, GameResult, Status};
use crate::statistics::{Comparison, Goal, Measure, Verdict};

fn compare(results: &[GameResult], seeds: u64, deals: usize, faults: FaultScore) -> Comparison {
    let plan = (1..=seeds).map(|seed| (seed, deals)).collect();
    let goal = Goal {
        by: Measure::Mean,
        margin: None,
    };
    let mut comparison =
        Comparison::new("old".into(), plan, Vec::new(), goal, faults).with_range(Some([-50, 250]));
    results.iter().for_each(|result| comparison.add(result));
    comparison
}

#[test]
fn the_outcome_does_not_depend_on_the_order_in_which_games_end() {
    let mut draws = Draws::new(1);
    let mut results = Vec::new();
    for (bot, mean) in [("old", 100), ("new", 130)] {
        for generator in ["u", "v"] {
            let scores = [(); 200].map(|()| mean + noise(&mut draws, 30));
            results.extend(games(bot, generator, &scores));
        }
    }
    let outcome = |results: &[GameResult]| {
        let comparison = compare(results, 200, 2, FaultScore::Keep);
        let test = comparison.test(Measure::Mean).unwrap();
        (test.verdict(), test.interval(), comparison.deals().len())
    };
    let in_order = outcome(&results);
    assert!(in_order.0 == Verdict::BBetter && in_order.2 < 200);
    results.sort_by_key(|result| result.score);
    assert_eq!(outcome(&results), in_order);
}

#[test]
fn a_missing_game_holds_back_the_seeds_after_it() {
    let mut results = [games("old", "u", &[0; 50]), games("new", "u", &[99; 50])].concat();
    results.remove(2);
    let comparison = compare(&results, 50, 1, FaultScore::Keep);
    assert_eq!(
        (comparison.is_settled(), comparison.deals().len()),
        (false, 2)
    );
}

#[test]
fn the_worst_losses_come_first_and_follow_the_fault_rule() {
    let mut results = [
        games("new", "u", &[30, 9, 2, 10]),
        games("old", "u", &[10; 4]),
    ]
    .concat();
    results[0].status = Status::Timeout;
    let seeds = |faults| {
        let comparison = compare(&results, 4, 1, faults);
        Vec::from_iter(comparison.worst_for_b(5).iter().map(|deal| deal.b.seed))
    };
    assert_eq!(seeds(FaultScore::Keep), [3, 2]);
    assert_eq!(seeds(FaultScore::Zero), [1, 3, 2]);
}

#[test]
fn a_steady_small_lead_is_clear_by_wins_long_before_it_is_by_mean() {
    let scores = Vec::from_iter((0..30).map(|deal| if deal % 8 == 0 { 199 } else { 206 }));
    let results = [games("old", "u", &[200; 30]), games("new", "u", &scores)].concat();
    let comparison = compare(&results, 30, 1, FaultScore::Keep);
    assert_eq!(comparison.verdict(Measure::Wins), Verdict::BBetter);
    assert_eq!(
        comparison.verdict(Measure::Mean),
        Verdict::NoClearDifference
    );
    let more = [Measure::Wins, Measure::Mean].map(|by| comparison.deals_to_settle(by));
    assert!(matches!(more, [Some(0), Some(250..350)]), "{more:?}");
}

#[test]
fn the_paired_interval_is_students() {
    let results = [
        games("old", "u", &[50, 700, 9]),
        games("new", "u", &[51, 702, 12]),
    ]
    .concat();
    let interval = compare(&results, 3, 1, FaultScore::Keep)
        .paired_interval()
        .unwrap();
    let half_width = 4.302_653 / 3_f64.sqrt();
    assert!(
        (interval.low - (2.0 - half_width)).abs() < 1e-4,
        "{interval:?}"
    );
    assert!(
        (interval.high - (2.0 + half_width)).abs() < 1e-4,
        "{interval:?}"
    );
    assert!(
        compare(&[], 3, 1, FaultScore::Keep)
            .paired_interval()
            .is_none()
    );
}
