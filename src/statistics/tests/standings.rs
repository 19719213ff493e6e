use proptest::prelude::*;

use super::{Draws, games, noise, standings};
use crate::records::{FaultScore, GameResult, RankBy, Status};
use crate::statistics::{RankOptions, Standings};

fn ranked(results: &[GameResult], rank_by: RankBy, fault_score: FaultScore) -> String {
    let options = RankOptions {
        rank_by,
        fault_score,
    };
    let rows = Standings::new(results, &options, |_| true, |_| false).rows;
    let places: Vec<_> = rows
        .iter()
        .map(|r| format!("{}{}", r.rank.unwrap(), r.bot))
        .collect();
    places.join(" ")
}

fn margin(results: &[GameResult]) -> Option<f64> {
    let interval = standings(results).rows[0].interval?;
    Some((interval.high - interval.low) / 2.0)
}

#[track_caller]
fn assert_close(actual: Option<f64>, expected: f64) {
    assert!((actual.unwrap() - expected).abs() < 1e-3, "{actual:?}");
}

#[test]
fn each_measure_gives_its_own_order() {
    let results = [
        games("often", "u", &[11, 11, 11, 0]),
        games("lucky", "u", &[1, 1, 1, 900]),
        games("steady", "u", &[10, 10, 10, 10]),
    ]
    .concat();
    let by = |measure| ranked(&results, measure, FaultScore::Keep);
    assert_eq!(by(RankBy::Points), "1often 2steady 3lucky");
    assert_eq!(by(RankBy::Mean), "1lucky 2steady 3often");
    assert_eq!(by(RankBy::Worst), "1steady 2lucky 3often");
}

#[test]
fn level_bots_share_a_rank() {
    let results = [("c", 5), ("b", 7), ("a", 7)].map(|(bot, score)| games(bot, "u", &[score]));
    let order = ranked(&results.concat(), RankBy::Points, FaultScore::Keep);
    assert_eq!(order, "1a 1b 3c");
}

#[test]
fn a_fault_keeps_its_score_or_counts_as_zero() {
    let mut results = [games("a", "u", &[9]), games("b", "u", &[5])].concat();
    results[0].status = Status::Crash;
    assert_eq!(ranked(&results, RankBy::Points, FaultScore::Keep), "1a 2b");
    assert_eq!(ranked(&results, RankBy::Points, FaultScore::Zero), "1b 2a");
    assert_eq!(standings(&results).rows[0].faults, 1);
}

#[test]
fn a_row_describes_the_spread() {
    let row = &standings(&games("a", "u", &[40, -10, 20, 10])).rows[0];
    assert_eq!((row.worst, row.mean, row.best), (-10, 15.0, 40));
    assert_eq!(row.quartiles, [5.0, 15.0, 25.0]);
    assert_eq!(row.ms_per_move, Some(2.5));
}

#[test]
fn no_games_one_game_and_no_turns() {
    assert!(standings(&[]).rows.is_empty());
    let mut results = games("a", "u", &[0]);
    results[0].turns = 0;
    let all = standings(&results);
    assert_eq!(
        (all.rows[0].interval, all.rows[0].ms_per_move),
        (None, None)
    );
    assert_eq!(all.by_generator[0].bots[0].share, None);
}

#[test]
fn shares_are_of_each_generators_best_mean() {
    let results = [
        games("a", "g10", &[30, 50]),
        games("b", "g10", &[10, 10]),
        games("b", "g2", &[-4]),
    ];
    let tables = standings(&results.concat()).by_generator;
    let cells = |g: usize| Vec::from_iter(tables[g].bots.iter().map(|b| (b.mean, b.share)));
    assert_eq!(&*tables[0].generator, "g2");
    assert_eq!(cells(0), [(None, None), (Some(-4.0), None)]);
    assert_eq!(
        cells(1),
        [(Some(40.0), Some(1.0)), (Some(10.0), Some(0.25))]
    );
}

#[test]
fn one_generator_gives_students_interval() {
    // The standard error is the square root of a half, and t(4) is 2.7764.
    assert_close(margin(&games("a", "u", &[1, 2, 3, 4, 5])), 1.9632);
    assert_close(margin(&games("a", "u", &[7, 7, 7])), 0.0);
    assert_close(margin(&games("a", "u", &[0, 2000].repeat(50_000))), 6.198);
}

#[test]
fn the_gap_between_generators_is_not_noise() {
    let results = [
        games("a", "low", &[1, 2, 3, 4, 5]),
        games("a", "high", &[1001, 1002, 1003, 1004, 1005]),
    ];
    assert_close(margin(&results.concat()), 1.9632);
}

#[test]
fn repeats_of_one_deal_are_not_evidence() {
    assert_eq!(margin(&games("a", "fixed", &[5; 100])), None);
    assert_eq!(margin(&games("a", "fixed", &[5, 6, 7])), None);
    let with = |generator| {
        let steady = games("a", "u", &[0; 100]);
        margin(&[steady, games("a", generator, &[0, 20].repeat(50))].concat())
    };
    assert_close(with("fixed"), with("other").unwrap() * 10.0);
}

#[test]
fn the_interval_covers_the_true_mean_in_an_uneven_run() {
    let mut draws = Draws::new(1);
    let covers = |_: &u32| {
        let luck: Vec<i32> = (0..12).map(|_| noise(&mut draws, 50)).collect();
        let mut scores = |mean: i32, count: usize| {
            Vec::from_iter(
                luck[..count]
                    .iter()
                    .map(|l| mean + l + noise(&mut draws, 30)),
            )
        };
        let results = [
            games("a", "u", &scores(1000, 12)),
            games("a", "v", &scores(2000, 8)),
        ];
        let interval = standings(&results.concat()).rows[0].interval.unwrap();
        (interval.low..interval.high).contains(&1400.0)
    };
    let covered = (0..2000).filter(covers).count();
    assert!((1870..=1930).contains(&covered), "{covered}");
}

#[test]
fn a_class_of_300_shares_out_every_point() {
    let mut draws = Draws::new(2);
    let results: Vec<_> = (0..300)
        .flat_map(|bot| {
            let scores = [(); 20].map(|()| noise(&mut draws, 9));
            games(&format!("s{bot}"), "u", &scores)
        })
        .collect();
    let points: f64 = standings(&results).rows.iter().map(|row| row.points).sum();
    assert_eq!(points, f64::from(20 * 300 * 299 / 2));
}

/// Some of the games of a small tournament, in any order.
fn ragged_results() -> impl Strategy<Value = Vec<GameResult>> {
    let score = prop_oneof![9 => -2..3, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    let key = (0..4_u8, 0..3_usize, 0..4_u64);
    let results = prop::collection::btree_map(key, score, 0..40).prop_map(|scores| {
        let game = |((bot, generator, seed), score): ((u8, usize, u64), i32)| GameResult {
            seed,
            ..games(&bot.to_string(), ["u", "v", "fixed"][generator], &[score]).remove(0)
        };
        Vec::from_iter(scores.into_iter().map(game))
    });
    results.prop_shuffle()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_results_give_finite_figures_in_any_order(mut results in ragged_results()) {
        let shuffled = standings(&results);
        let shown = format!("{shuffled:?}");
        prop_assert!(!shown.contains("NaN") && !shown.contains("inf"));
        results.sort_by_key(|result| result.score);
        prop_assert_eq!(shuffled, standings(&results));
    }

    #[test]
    fn the_round_robin_agrees_with_a_plain_count(results in ragged_results()) {
        let all = standings(&results);
        for (row, record) in all.rows.iter().zip(&all.head_to_head) {
            let mut points = 0.0;
            for (place, rival) in all.rows.iter().enumerate() {
                let mut counts = [0; 3];
                for (a, b) in results.iter().flat_map(|a| results.iter().map(move |b| (a, b))) {
                    let met = a.bot != b.bot && (&a.generator, a.seed) == (&b.generator, b.seed);
                    if met && a.bot == row.bot && b.bot == rival.bot {
                        counts[(b.score.cmp(&a.score) as i32 + 1) as usize] += 1;
                    }
                }
                let counted = [record.wins[place], record.ties[place], record.losses[place]];
                prop_assert_eq!(counted, counts);
                points += f64::from(counts[0]) + f64::from(counts[1]) / 2.0;
            }
            prop_assert_eq!(row.points, points);
        }
    }
}

#[test]
fn a_bot_that_never_moved_ranks_below_a_negative_score() {
    let mut results = [games("crashes", "u", &[0, 0]), games("empty", "u", &[0, 0])].concat();
    for (result, status) in results.iter_mut().zip([
        Status::Crash,
        Status::Crash,
        Status::LaunchFailed,
        Status::LaunchFailed,
    ]) {
        (result.status, result.turns) = (status, 0);
    }
    results.extend(games("weak", "u", &[-3, -6]));
    for rank_by in [RankBy::Points, RankBy::Mean, RankBy::Worst] {
        let options = RankOptions {
            rank_by,
            ..RankOptions::default()
        };
        let rows = Standings::new(&results, &options, |_| true, |_| false).rows;
        let order = Vec::from_iter(
            rows.iter()
                .map(|row| (row.rank.unwrap(), &*row.bot, row.points)),
        );
        assert_eq!(
            order,
            [(1, "weak", 4.0), (2, "crashes", 1.0), (2, "empty", 1.0)]
        );
    }
}
