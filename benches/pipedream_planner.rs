//! The Pipe Dream planner's vector paths beside its portable path, on the same games. It also
//! checks that all make the same moves, and that none allocates.
//!
//! `cargo bench --bench pipedream_planner`

use tilejudge::bots::pipedream::planner;
mod support;

use std::time::Duration;

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pipedream::PipeDream;
use tilejudge::games::{Catalogue, Game};

use planner::vector::Instructions;
use planner::{DEFAULT_EFFORT, Planner};

/// Plays a game with all `paths` in step, and adds the CPU time of each to `times`.
fn play(seed: u64, effort: u32, paths: &[Instructions], times: &mut [Duration]) {
    let new = |&instructions: &Instructions| {
        let mut planner = Planner::new(&Start::new(PipeDream::NAME, "standard", 1), effort);
        planner.instructions = instructions;
        planner
    };
    let mut planners: Vec<Planner> = paths.iter().map(new).collect();
    let mut game = PipeDream::new("standard").expect("the standard rules exist");
    let mut deal = (PipeDream::GENERATORS[0].start)(seed);
    while game.end_reason().is_none() {
        (0..game.items_wanted()).for_each(|_| game.deal(deal()));
        let turn = Turn::new(game.view().time + 1, game.score(), game.view());
        let mut moves = Vec::new();
        for (planner, time) in planners.iter_mut().zip(&mut *times) {
            let (started, allocations) = (support::cpu_time(), support::allocations());
            let chosen = planner.play(&turn);
            *time += support::cpu_time() - started;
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
        for (path, time) in paths.iter().zip(&times) {
            let each = time.as_secs_f64() * 1000.0 / games as f64;
            let ratio = times[0].as_secs_f64() / time.as_secs_f64();
            println!("  {path:?}: {each:.0} ms a game, {ratio:.2} times the portable speed");
        }
    }
}
