//! The Pentocity planner on each set of vector instructions, beside the same games on its portable path.
//!
//! `cargo bench --bench pentocity_planner`

mod support;

use std::time::Instant;

use tilejudge::bot::{Bot, Start};
use tilejudge::bots::pentocity::planner::{Planner, evaluation::TUNED};
use tilejudge::bots::simd::Instructions;
use tilejudge::games::pentocity::{Move, Pentocity};
use tilejudge::games::{Catalogue, Game, State};

/// The moves of one game on the default generator, and the time that it took.
fn game(instructions: Instructions, effort: u32, seed: u64) -> (Vec<Move>, f64) {
    let started = Instant::now();
    let start = Start::new(Pentocity::NAME, "standard", 1);
    let mut planner = Planner::with(&start, effort, &TUNED, instructions);
    let requests = Pentocity::GENERATORS[0].items(seed);
    let mut game = State::<Pentocity>::from_deal("standard", requests).expect("a known rule set");
    let mut moves = Vec::new();
    while let Some(turn) = game.turn() {
        let chosen = planner.play(&turn);
        game.play(&chosen).expect("a legal move");
        moves.push(chosen);
    }
    (moves, started.elapsed().as_secs_f64() * 1e3)
}

fn main() {
    println!("effort  path      ms/game  times faster than portable");
    for (effort, games) in [(1, 20), (5, 2)] {
        let paths = Instructions::available();
        let mut times = vec![0.0; paths.len()];
        // The paths take turns, so that a change in the machine's load falls on all alike.
        for seed in 1..=games {
            let mut portable_moves = None;
            for (&(name, instructions), time) in paths.iter().zip(&mut times) {
                let (moves, taken) = game(instructions, effort, seed);
                let expected = portable_moves.get_or_insert_with(|| moves.clone());
                assert!(moves == *expected, "{name} differs on seed {seed}");
                *time += taken / games as f64;
            }
        }
        for ((name, _), time) in paths.iter().zip(&times) {
            println!(
                "{effort:>6}  {name:<8} {time:>8.1}  {:>5.2}",
                times[0] / time
            );
        }
    }
    // Only the set-up, new shapes and the answers themselves allocate, so more search adds nothing.
    for effort in [1, 2, 10] {
        let before = support::allocations();
        game(Instructions::detect(), effort, 1);
        let count = support::allocations() - before;
        println!("allocations in a game at effort {effort}, the referee's included: {count}");
    }
}
