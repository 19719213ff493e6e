//! The Pipe Dream planner's vector path beside its portable path, on the same games. It also
//! checks that the two make the same moves, and that neither allocates.
//!
//! `cargo bench --bench pipedream_planner`

#[allow(dead_code, unused_imports)]
#[path = "../bots/pipedream/planner/mod.rs"]
mod planner;
mod support;

use std::time::Duration;

use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::Game;
use tilejudge::games::pipedream::PipeDream;

use planner::vector::Instructions;
use planner::{DEFAULT_EFFORT, Planner};

/// Plays a game with both paths in step, and returns the CPU time of each.
fn play(seed: u64, effort: u32) -> [Duration; 2] {
    let mut planners = [Instructions::fastest(), Instructions::PORTABLE].map(|instructions| {
        let mut planner = Planner::new(&Start::new(PipeDream::NAME, "standard", 1), effort);
        planner.instructions = instructions;
        planner
    });
    let mut game = PipeDream::new("standard").expect("the standard rules exist");
    let mut deal = (PipeDream::GENERATORS[0].start)(seed);
    let mut times = [Duration::ZERO; 2];
    while game.end_reason().is_none() {
        (0..game.items_wanted()).for_each(|_| game.deal(deal()));
        let turn = Turn::new(game.view().time + 1, game.score(), game.view());
        let [vector, portable] = [0, 1].map(|path| {
            let (started, allocations) = (support::cpu_time(), support::allocations());
            let chosen = planners[path].play(&turn);
            times[path] += support::cpu_time() - started;
            assert_eq!(support::allocations(), allocations, "a move allocated");
            chosen
        });
        assert_eq!(vector, portable, "seed {seed}, turn {}", turn.turn);
        game.play(&vector).expect("the move can be made");
    }
    times
}

fn main() {
    if cfg!(debug_assertions) {
        return println!("skipped in a debug build; use `cargo bench`");
    }
    if Instructions::fastest() == Instructions::PORTABLE {
        println!("this CPU has no AVX2, so both paths are the portable one");
    }
    for (effort, games) in [(1, 20), (DEFAULT_EFFORT, 2)] {
        let times: Vec<_> = (1..=games).map(|seed| play(seed, effort)).collect();
        let [vector, portable] = [0, 1].map(|path| {
            let total: Duration = times.iter().map(|game| game[path]).sum();
            total.as_secs_f64() * 1000.0 / games as f64
        });
        println!(
            "effort {effort}: vector {vector:.0} ms a game, portable {portable:.0} ms, ratio {:.2}; same moves, no allocation",
            portable / vector
        );
    }
}
