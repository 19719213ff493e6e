//! Whole games against the real rules.

use super::*;
use tilejudge::games::pentocity::Move;
use tilejudge::games::{Catalogue, Game};

/// Plays up to `turns` turns, and returns the moves and the score. Any illegal move fails.
fn play(planner: &mut Planner, rules: &str, deal: (&str, u64), turns: u32) -> (Vec<Move>, i32) {
    let generator = Pentocity::GENERATORS.iter().find(|it| it.name == deal.0);
    let mut requests = (generator.unwrap().start)(deal.1);
    let mut game = Pentocity::new(rules).unwrap();
    let mut moves = Vec::new();
    for turn in 1..=turns {
        game.deal(requests());
        let chosen = planner.play(&Turn::new(turn, game.score(), game.view()));
        assert_eq!(game.play(&chosen), Ok(()), "{deal:?}, turn {turn}");
        moves.push(chosen);
        if game.end_reason().is_some() {
            break;
        }
    }
    (moves, game.score())
}

fn start(rules: &str) -> Start {
    Start::new(Pentocity::NAME, rules, 7)
}

fn score(rules: &str, deal: (&str, u64)) -> i32 {
    play(&mut Planner::new(&start(rules), 1), rules, deal, u32::MAX).1
}

#[test]
fn effort_1_keeps_its_floor() {
    assert!(score("standard", ("uniform", 1)) >= 2250);
    assert!(score("standard", ("awkward", 2)) >= 2050);
}

#[test]
fn planning_keeps_its_floor() {
    for (rules, generator, floor) in [
        ("standard", "uniform", 2420),
        ("standard", "residences", 2740),
        ("standard", "seasons", 2150),
        ("columbia-2016", "drift", 2380),
    ] {
        let mut planner = Planner::new(&start(rules), 2);
        let score = play(&mut planner, rules, (generator, 1), u32::MAX).1;
        assert!(score >= floor, "{score} on {generator}");
    }
}

#[test]
fn it_is_legal_and_strong_under_the_2016_rules() {
    assert!(score("columbia-2016", ("drift", 3)) >= 2300);
}

#[test]
fn straight_residences_are_laid_in_stripes() {
    assert_eq!(score("standard", ("g6", 0)), 2922);
}

/// The score on a stream of one shape.
fn score_on_only(shape: &str, effort: u32) -> i32 {
    let mut planner = Planner::new(&start("standard"), effort);
    let mut game = Pentocity::new("standard").unwrap();
    while game.end_reason().is_none() {
        game.deal(shape.parse().unwrap());
        let chosen = planner.play(&Turn::new(1, game.score(), game.view()));
        assert_eq!(game.play(&chosen), Ok(()));
    }
    game.score()
}

#[test]
fn streams_of_one_shape_cause_no_collapse() {
    assert!(score_on_only("1x1", 1) >= 1700);
    assert!(score_on_only("X", 1) >= 2200);
    assert!(score_on_only("5x5", 3) >= 2100);
    assert!(score_on_only("2x2", 2) >= 1950);
    assert!(score_on_only("F", 2) >= 2450);
}

#[test]
fn every_path_plays_the_same_moves() {
    for (effort, generator, turns) in [(1, "misfits", u32::MAX), (3, "uniform", 20)] {
        let moves = |instructions| {
            let mut planner =
                Planner::with(&start("standard"), effort, Weights::tuned(), instructions);
            play(&mut planner, "standard", (generator, 4), turns).0
        };
        let fastest = moves(Instructions::detect());
        for (name, instructions) in Instructions::available() {
            assert!(
                moves(instructions) == fastest,
                "{name} differs on {generator}"
            );
        }
    }
}

#[test]
fn a_move_limit_too_tight_for_the_effort_gives_the_moves_of_effort_1() {
    let moves = |effort, move_ms| {
        let mut start = start("standard");
        start.limits.move_ms = move_ms;
        play(
            &mut Planner::new(&start, effort),
            "standard",
            ("uniform", 5),
            6,
        )
        .0
    };
    assert_eq!(moves(u32::MAX, Some(5)), moves(1, None));
    assert_eq!(moves(3, Some(600_000)), moves(3, None));
}

#[test]
fn a_planner_can_join_a_game_at_any_turn() {
    let mut requests = (Pentocity::GENERATORS[0].start)(6);
    let mut game = Pentocity::new("standard").unwrap();
    for turn in 1..=12 {
        game.deal(requests());
        let mut newcomer = Planner::new(&start("standard"), 1);
        let chosen = newcomer.play(&Turn::new(turn, game.score(), game.view()));
        assert_ne!(chosen, Move::Reject);
        assert_eq!(game.play(&chosen), Ok(()));
    }
}

#[test]
fn a_plan_gives_way_to_moves_that_others_make() {
    let mut requests = (Pentocity::GENERATORS[0].start)(8);
    let mut game = Pentocity::new("standard").unwrap();
    let mut planners = [2, 1].map(|effort| Planner::new(&start("standard"), effort));
    for turn in 1.. {
        game.deal(requests());
        let planner = &mut planners[usize::from(turn % 5 == 0)];
        let chosen = planner.play(&Turn::new(turn, game.score(), game.view()));
        assert_eq!(game.play(&chosen), Ok(()), "turn {turn}");
        if game.end_reason().is_some() {
            break;
        }
    }
    assert!(game.score() >= 2000, "{}", game.score());
}
