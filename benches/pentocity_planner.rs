//! The Pentocity planner on each set of vector instructions, beside the same games on its portable path.
//!
//! `cargo bench --bench pentocity_planner`

use tilejudge::bots::pentocity::planner;
mod support;

use planner::Planner;
use planner::vector::Instructions;
use planner::weights::Weights;
use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::pentocity::{Move, Pentocity};
use tilejudge::games::{Catalogue, Game};

/// The moves of one game on the default generator, and the CPU time that it took.
fn game(instructions: Instructions, effort: u32, seed: u64) -> (Vec<Move>, f64) {
    let started = support::cpu_time();
    let start = Start::new(Pentocity::NAME, "standard", 1);
    let mut planner = Planner::with(&start, effort, Weights::tuned(), instructions);
    let mut requests = (Pentocity::GENERATORS[0].start)(seed);
    let mut game = Pentocity::new("standard").expect("a known rule set");
    let mut moves = Vec::new();
    while game.end_reason().is_none() {
        game.deal(requests());
        let turn = Turn::new(moves.len() as u32 + 1, game.score(), game.view());
        let chosen = planner.play(&turn);
        game.play(&chosen).expect("a legal move");
        moves.push(chosen);
    }
    (moves, (support::cpu_time() - started).as_secs_f64() * 1e3)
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
