//! Games against the real rules. They are few and short, because a debug build plays slowly. Whole
//! games are in tests/cli, and the tuner's `measure` plays thousands.

use tilejudge::games::pipedream::Tile;
use tilejudge::games::{Catalogue, Game, State};

use super::board::{
    CELLS, CROSS, DOWN_LEFT, HORIZONTAL, LEFT_UP, RIGHT_DOWN, UP_RIGHT, VERTICAL, each,
};
use super::features::Observation;
use super::network::{Activations, CORRECTION, WHOLE_LUCK};
use super::*;
use crate::bots::random::Rng;

fn planner(effort: u32) -> Planner<'static> {
    Planner::new(&Start::new(PipeDream::NAME, "standard", 7), effort)
}

fn deal(generator: &str, seed: u64) -> State<PipeDream> {
    State::from_deal(
        "standard",
        PipeDream::generator(generator).unwrap().items(seed),
    )
    .unwrap()
}

/// Plays until the end or for `turns`, and fails on any action that cannot be done.
fn play(
    planner: &mut Planner,
    mut game: State<PipeDream>,
    turns: u32,
    time_left_ms: Option<u64>,
) -> State<PipeDream> {
    while let Some(mut turn) = game.turn().filter(|turn| turn.turn <= turns) {
        turn.time_left_ms = time_left_ms;
        game.play(&planner.play(&turn)).unwrap();
    }
    game
}

#[test]
fn a_deal_of_one_tile_gets_all_that_it_can() {
    // Straight up to the edge, once round a bend, or nothing.
    for (tile, best) in [
        (Tile::Cross, 6),
        (Tile::RightDown, 2),
        (Tile::Horizontal, 0),
    ] {
        let game = State::from_deal("standard", std::iter::repeat(tile)).unwrap();
        assert_eq!(
            play(&mut planner(1), game, u32::MAX, None).score(),
            best,
            "{tile}"
        );
    }
}

#[test]
fn with_no_time_left_it_still_plays_legally() {
    for generator in PipeDream::GENERATORS {
        let mut total = 0;
        for seed in 0..8 {
            let mut planner = planner(DEFAULT_EFFORT);
            total += play(&mut planner, deal(generator.name, seed), u32::MAX, Some(0)).score();
            assert_eq!(planner.search.work(), 0);
        }
        assert!(total > 8 * 4, "{total} on {}", generator.name);
    }
}

#[test]
fn wide_limits_change_no_move() {
    let mut start = Start::new(PipeDream::NAME, "standard", 7);
    start.limits.move_ms = Some(1_000_000);
    let limited = play(
        &mut Planner::new(&start, 1),
        deal("streaks", 4),
        2,
        Some(100_000_000),
    );
    assert_eq!(
        limited.view(),
        play(&mut planner(1), deal("streaks", 4), 2, None).view()
    );
}

#[test]
fn all_instruction_sets_look_ahead_alike() {
    let effort = search::LOOK_AHEAD_EFFORT;
    let values = |instructions| {
        let mut planner = planner(effort);
        planner.instructions = instructions;
        planner.think(&Position::opening(), &[2, 3, 0, 4, 1], effort, effort);
        let search = &planner.search;
        assert!(
            search.work() > effort as usize * WORK_PER_EFFORT / 2,
            "no round looked ahead"
        );
        let cells = search.estimates.iter().map(|&(cell, _)| cell);
        cells
            .map(|cell| (cell, search.race.value(cell.into())))
            .collect::<Vec<_>>()
    };
    let portable = values(Instructions::PORTABLE);
    for (_, instructions) in Instructions::available().into_iter().skip(1) {
        assert_eq!(values(instructions), portable, "{instructions:?}");
    }
}

#[test]
fn a_mirror_image_is_worth_about_the_same() {
    let value = |cell, tile, queue| {
        let mut planner = planner(1);
        let position = Position::opening().with(cell, tile);
        let best = planner.think(&position, &queue, 10, 10).unwrap();
        planner.search.race.value(best.into())
    };
    let plain = value(
        0,
        RIGHT_DOWN,
        [CROSS, LEFT_UP, DOWN_LEFT, VERTICAL, LEFT_UP],
    );
    let mirrored = value(
        6,
        DOWN_LEFT,
        [CROSS, UP_RIGHT, RIGHT_DOWN, VERTICAL, UP_RIGHT],
    );
    assert!((plain - mirrored).abs() < 1.5, "{plain} and {mirrored}");
}

/// What the network makes of the positions, side by side.
fn activations_of(observations: &[&Observation]) -> Activations {
    let mut activations = Activations::new();
    observations
        .iter()
        .for_each(|observation| activations.graph.add(observation));
    TUNED.run(Instructions::PORTABLE, &mut activations);
    TUNED.add_hints(Instructions::PORTABLE, &mut activations);
    activations
}

fn observation_after(turns: u32) -> Observation {
    let mut planner = planner(1);
    play(&mut planner, deal("uniform", 1001), turns, None);
    planner.search.estimates[0].1.observation.clone()
}

#[test]
fn positions_side_by_side_do_not_affect_each_other() {
    let outputs = |activations: Activations, position| {
        let hints: Vec<f32> = (0..CELLS)
            .map(|cell| activations.hint(position, cell))
            .collect();
        (activations.read(CORRECTION, position), hints)
    };
    let (early, late) = (observation_after(1), observation_after(3));
    let alone = outputs(activations_of(&[&late]), 0);
    assert_eq!(outputs(activations_of(&[&early, &late]), 1), alone);
    assert_ne!(outputs(activations_of(&[&early, &late]), 0), alone);
}

#[test]
fn a_cross_is_lucky_and_luck_averages_nothing() {
    let (activations, mix) = (activations_of(&[&observation_after(3)]), [1.0 / 7.0; 7]);
    let luck: [f32; 7] = std::array::from_fn(|tile| activations.luck(WHOLE_LUCK, 0, tile, &mix));
    assert!(luck[usize::from(CROSS)] > 1.0, "{luck:?}");
    assert!(luck.iter().sum::<f32>().abs() < 1e-3, "{luck:?}");
}

#[test]
fn it_destroys_a_wrong_tile_in_time() {
    // The ooze comes in two actions, to a `-`, and only the current tile lets it in.
    let mut position = Position::opening().with(17, HORIZONTAL);
    position.countdown = 2;
    let queue = [VERTICAL, 5, 6, 2, 3];
    assert_eq!(planner(16).choose(&position, &queue, None), Some(17));
}

#[test]
fn a_position_follows_the_rules_of_the_library() {
    let mut rng = Rng::new(1);
    for seed in 0..200 {
        let (mut game, mut position) = (deal("uniform", seed), Position::opening());
        while !game.is_over() {
            let tile = game.dealt()[0] as u8;
            let dry: Vec<usize> = each(position.dry()).collect();
            let anywhere = dry[rng.below(dry.len())] as u8;
            let sensible = fallback::choose(&position, tile).filter(|_| rng.below(4) > 0);
            let cell = sensible.unwrap_or(anywhere);
            let (x, y) = (i32::from(cell % 7), i32::from(cell / 7));
            if position.empty & bit(cell) == 0 {
                game.play(&Move::Destroy { x, y }).unwrap();
            }
            if !game.is_over() {
                game.play(&Move::Place { x, y }).unwrap();
            }
            position = position.with(cell, tile);
            assert_eq!(position.spilled, game.is_over());
            assert_eq!(position.flooded, position_of(&game.view()).flooded);
        }
        assert_eq!(position.score_by_waiting(), game.score());
    }
}
