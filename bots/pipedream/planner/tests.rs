//! Whole games against the library's rules.

use tilejudge::games::pipedream::Tile;
use tilejudge::games::{Catalogue, Game};

use super::*;

fn planner(effort: u32) -> Planner<'static> {
    Planner::new(&Start::new(PipeDream::NAME, "standard", 7), effort)
}

fn deal(generator: &str, seed: u64) -> Vec<Tile> {
    let found = PipeDream::GENERATORS
        .iter()
        .find(|known| known.name == generator);
    found.unwrap().take(seed, 302)
}

/// Plays until the end or for `turns`, and fails on any action that cannot be done.
fn play(planner: &mut Planner, tiles: &[Tile], turns: u32, time_left_ms: Option<u64>) -> PipeDream {
    let mut game = PipeDream::new("standard").unwrap();
    let mut tiles = tiles.iter().cycle();
    for number in 1..=turns {
        (0..game.items_wanted()).for_each(|_| game.deal(*tiles.next().unwrap()));
        let mut turn = Turn::new(number, game.score(), game.view());
        turn.time_left_ms = time_left_ms;
        game.play(&planner.play(&turn)).unwrap();
        if game.end_reason().is_some() {
            break;
        }
    }
    game
}

fn score(generator: &str, seed: u64) -> i32 {
    play(&mut planner(1), &deal(generator, seed), u32::MAX, None).score()
}

#[test]
fn every_generator_is_played_legally_and_well() {
    for generator in PipeDream::GENERATORS {
        let scores = [1, 2, 3].map(|seed| score(generator.name, seed));
        assert!(
            scores.iter().sum::<i32>() >= 3 * 50,
            "{scores:?} on {}",
            generator.name
        );
    }
}

#[test]
fn a_deal_of_one_tile_gets_all_that_it_can() {
    // Straight up to the edge, once round a bend, or nothing.
    for (tile, best) in [
        (Tile::Cross, 6),
        (Tile::RightDown, 2),
        (Tile::Horizontal, 0),
    ] {
        assert_eq!(
            play(&mut planner(1), &[tile], u32::MAX, None).score(),
            best,
            "{tile}"
        );
    }
}

#[test]
fn with_no_time_left_it_still_plays_legally() {
    for generator in PipeDream::GENERATORS {
        let mut total = 0;
        for seed in 0..25 {
            let mut planner = planner(DEFAULT_EFFORT);
            total += play(&mut planner, &deal(generator.name, seed), u32::MAX, Some(0)).score();
            assert_eq!(planner.search.work(), 0);
        }
        assert!(total > 25 * 4, "{total} on {}", generator.name);
    }
}

#[test]
fn the_portable_path_plays_the_same_game_whatever_the_wide_limits() {
    let tiles = deal("streaks", 4);
    let mut start = Start::new(PipeDream::NAME, "standard", 7);
    start.limits.move_ms = Some(1_000_000);
    let mut portable = Planner::new(&start, 1);
    portable.instructions = Instructions::PORTABLE;
    let expected = play(&mut planner(1), &tiles, 10, None);
    assert_eq!(
        play(&mut portable, &tiles, 10, Some(100_000_000)).view(),
        expected.view()
    );
}

#[test]
fn all_paths_look_ahead_alike() {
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
        let cells = search.judged.iter().map(|&(cell, _)| cell);
        cells
            .map(|cell| (cell, search.race.value(cell.into())))
            .collect::<Vec<_>>()
    };
    let portable = values(Instructions::PORTABLE);
    for instructions in Instructions::available().into_iter().skip(1) {
        assert_eq!(values(instructions), portable, "{instructions:?}");
    }
}

#[test]
fn a_mirror_image_is_worth_about_the_same() {
    use grid::{CROSS, DOWN_LEFT, LEFT_UP, RIGHT_DOWN, UP_RIGHT, VERTICAL};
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
fn activity_of(sights: &[&sight::Sight]) -> network::Activity {
    let mut activity = network::Activity::new();
    sights.iter().for_each(|sight| activity.graph.add(sight));
    network::TUNED.run(Instructions::PORTABLE, &mut activity);
    network::TUNED.add_hints(Instructions::PORTABLE, &mut activity);
    activity
}

fn sight_after(turns: u32) -> sight::Sight {
    let mut planner = planner(1);
    play(&mut planner, &deal("uniform", 1001), turns, None);
    planner.search.judged[0].1.sight.clone()
}

#[test]
fn positions_side_by_side_do_not_affect_each_other() {
    let outputs = |activity: network::Activity, position| {
        let hints: Vec<f32> = (0..grid::CELLS)
            .map(|cell| activity.hint(position, cell))
            .collect();
        (activity.read(network::CORRECTION, position), hints)
    };
    let (early, late) = (sight_after(3), sight_after(30));
    let alone = outputs(activity_of(&[&late]), 0);
    assert_eq!(outputs(activity_of(&[&early, &late]), 1), alone);
    assert_ne!(outputs(activity_of(&[&early, &late]), 0), alone);
}

#[test]
fn a_cross_is_lucky_and_luck_averages_nothing() {
    let (activity, mix) = (activity_of(&[&sight_after(30)]), [1.0 / 7.0; 7]);
    let luck: [f32; 7] =
        std::array::from_fn(|tile| activity.luck(network::WHOLE_LUCK, 0, tile, &mix));
    assert!(luck[usize::from(grid::CROSS)] > 1.0, "{luck:?}");
    assert!(luck.iter().sum::<f32>().abs() < 1e-3, "{luck:?}");
}

#[test]
fn weights_of_the_wrong_length_are_refused() {
    let bytes = include_bytes!("weights.bin");
    assert!(Network::from_bytes(bytes).is_some());
    assert!(Network::from_bytes(&bytes[4..]).is_none());
    assert!(Network::from_bytes(&[&bytes[..], &[0; 4]].concat()).is_none());
}

#[test]
fn it_destroys_a_wrong_tile_in_time() {
    // The ooze comes in two actions, to a `-`, and only the current tile lets it in.
    let mut position = Position::opening().with(17, grid::HORIZONTAL);
    position.countdown = 2;
    let queue = [grid::VERTICAL, 5, 6, 2, 3];
    assert_eq!(planner(16).choose(&position, &queue, None), Some(17));
}

#[test]
fn the_search_follows_the_rules_of_the_library() {
    let mut random = random::Random::new(1);
    for seed in 0..200 {
        let (mut game, mut position) = (PipeDream::new("standard").unwrap(), Position::opening());
        let mut tiles = deal("uniform", seed).into_iter();
        while game.end_reason().is_none() {
            (0..game.items_wanted()).for_each(|_| game.deal(tiles.next().unwrap()));
            let tile = game.view().queue[0] as u8;
            let dry: Vec<usize> = grid::each(position.dry()).collect();
            let anywhere = dry[random.below(dry.len())] as u8;
            let sensible = hasty::choose(&position, tile).filter(|_| random.below(4) > 0);
            let cell = sensible.unwrap_or(anywhere);
            let (x, y) = (i32::from(cell % 7), i32::from(cell / 7));
            if position.empty & bit(cell) == 0 {
                game.play(&Move::Destroy { x, y }).unwrap();
            }
            if game.end_reason().is_none() {
                game.play(&Move::Place { x, y }).unwrap();
            }
            position = position.with(cell, tile);
            assert_eq!(position.spilled, game.end_reason().is_some());
            assert_eq!(position.flooded, position_of(&game.view()).flooded);
        }
        assert_eq!(position.score_by_waiting(), game.score());
    }
}
