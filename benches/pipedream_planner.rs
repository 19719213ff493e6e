//! The Pipe Dream planner's vector paths beside its portable path, on the same games. It also
//! checks that all make the same moves, and that none allocates.
//!
//! `cargo bench --bench pipedream_planner`

mod support;

use std::time::{Duration, Instant};

use tilejudge::bot::{Bot, Start};
use tilejudge::bots::pipedream::planner::{DEFAULT_EFFORT, Planner};
use tilejudge::bots::simd::Instructions;
use tilejudge::games::pipedream::PipeDream;
use tilejudge::games::{Catalogue, Game, State};

/// Plays a game with all `paths` in step, and adds the time of each to `times`.
fn play(seed: u64, effort: u32, paths: &[(&str, Instructions)], times: &mut [Duration]) {
    let new = |&(_, instructions): &(&str, Instructions)| {
        let mut planner = Planner::new(&Start::new(PipeDream::NAME, "standard", 1), effort);
        planner.instructions = instructions;
        planner
    };
    let mut planners: Vec<Planner> = paths.iter().map(new).collect();
    let tiles = PipeDream::GENERATORS[0].items(seed);
    let mut game = State::<PipeDream>::from_deal("standard", tiles).expect("a known rule set");
    while let Some(turn) = game.turn() {
        let mut moves = Vec::new();
        for (planner, time) in planners.iter_mut().zip(&mut *times) {
            let (started, allocations) = (Instant::now(), support::allocations());
            let chosen = planner.play(&turn);
            *time += started.elapsed();
            assert_eq!(support::allocations(), allocations, "a move allocated");
            moves.push(chosen);
        }
        moves.dedup();
        assert_eq!(moves.len(), 1, "seed {seed}, turn {}: {moves:?}", turn.turn);
        game.play(&moves[0]).expect("the move can be made");
    }
}

fn main() {
    if cfg!(debug_assertions) {
        return println!("skipped in a debug build; use `cargo bench`");
    }
    let paths = Instructions::available();
    for (effort, games) in [(1, 20), (DEFAULT_EFFORT, 2)] {
        let mut times = vec![Duration::ZERO; paths.len()];
        (1..=games).for_each(|seed| play(seed, effort, &paths, &mut times));
        println!("effort {effort}: same moves, no allocation");
        for ((path, _), time) in paths.iter().zip(&times) {
            let each = time.as_secs_f64() * 1000.0 / games as f64;
            let ratio = times[0].as_secs_f64() / time.as_secs_f64();
            println!("  {path}: {each:.0} ms a game, {ratio:.2} times the portable speed");
        }
    }
}
