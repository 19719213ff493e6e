//! Games against the real rules. They are few and short, because a debug build plays slowly. The
//! tuner's `check` and `ablate` play thousands.

use tilejudge::games::pentocity::Move;
use tilejudge::games::{Catalogue, Game, State};

use super::*;

fn start(rules: &str) -> Start {
    Start::new(Pentocity::NAME, rules, 7)
}

fn deal(rules: &str, generator: &str, seed: u64) -> State<Pentocity> {
    State::from_deal(rules, Pentocity::generator(generator).unwrap().items(seed)).unwrap()
}

/// Plays up to `turns` turns, and returns the moves. Any illegal move fails.
fn play(planner: &mut Planner, game: &mut State<Pentocity>, turns: usize) -> Vec<Move> {
    let next = || {
        let chosen = planner.play(&game.turn()?);
        game.play(&chosen).unwrap();
        Some(chosen)
    };
    std::iter::from_fn(next).take(turns).collect()
}

fn score(rules: &str, effort: u32, mut game: State<Pentocity>) -> i32 {
    play(
        &mut Planner::new(&start(rules), effort),
        &mut game,
        usize::MAX,
    );
    game.score()
}

/// Any change to the moves shows here. After a deliberate one, update the scores.
#[test]
fn whole_games_at_effort_1_keep_their_scores() {
    let games = [
        ("standard", "uniform", 2391),
        ("standard", "g6", 2922),
        ("columbia-2016", "drift", 2451),
    ];
    let scores = games.map(|(rules, name, _)| score(rules, 1, deal(rules, name, 1)));
    assert_eq!(scores, games.map(|game| game.2));
}

#[test]
fn streams_of_one_shape_cause_no_collapse() {
    for (shape, effort, floor) in [("1x1", 1, 1700), ("X", 1, 2200), ("5x5", 3, 2100)] {
        let requests = std::iter::repeat(shape.parse().unwrap());
        let game = State::from_deal("standard", requests).unwrap();
        assert!(score("standard", effort, game) >= floor, "{shape}");
    }
}

#[test]
fn every_instruction_set_plays_the_same_moves() {
    for (effort, generator, turns) in [(1, "misfits", 40), (2, "uniform", 4)] {
        let moves = |instructions| {
            let mut planner =
                Planner::with(&start("standard"), effort, &evaluation::TUNED, instructions);
            play(&mut planner, &mut deal("standard", generator, 4), turns)
        };
        let portable = moves(Instructions::PORTABLE);
        for (name, instructions) in Instructions::available().into_iter().skip(1) {
            assert!(
                moves(instructions) == portable,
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
            &mut deal("standard", "uniform", 5),
            4,
        )
    };
    assert_eq!(moves(u32::MAX, Some(5)), moves(1, None));
    assert_eq!(moves(2, Some(600_000)), moves(2, None));
}

/// With no deadline, this effort would not finish in a debug build.
#[test]
fn either_clock_cuts_a_search_short_with_a_legal_placement() {
    for (move_ms, time_left_ms) in [(Some(60), None), (None, Some(5000))] {
        let mut start = start("standard");
        start.limits.move_ms = move_ms;
        let mut planner = Planner::new(&start, 10_000);
        let mut game = deal("standard", "drift", 2);
        while let Some(mut turn) = game.turn().filter(|turn| turn.turn <= 20) {
            turn.time_left_ms = time_left_ms;
            assert!(game.play(&planner.play(&turn)).unwrap() > 0);
        }
    }
}

#[test]
fn a_planner_can_join_a_game_at_any_turn() {
    let mut game = deal("standard", "uniform", 6);
    for _ in 0..12 {
        let mut newcomer = Planner::new(&start("standard"), 1);
        assert_ne!(play(&mut newcomer, &mut game, 1), [Move::Reject]);
    }
}

#[test]
fn a_plan_gives_way_to_moves_that_others_make() {
    let mut game = deal("standard", "uniform", 8);
    let [mut planner, mut other] = [2, 1].map(|effort| Planner::new(&start("standard"), effort));
    for _ in 0..12 {
        assert!(!play(&mut planner, &mut game, 4).contains(&Move::Reject));
        play(&mut other, &mut game, 1);
    }
}
