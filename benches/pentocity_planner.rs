//! The Pentocity planner on vector instructions, beside the same games on its portable path.
//!
//! `cargo bench --bench pentocity_planner`

#[allow(dead_code, unused_imports)]
#[path = "../bots/pentocity/planner/mod.rs"]
mod planner;

use planner::Planner;
use planner::vector::Instructions;
use planner::weights::Weights;
use rustix::time::{ClockId, clock_gettime};
use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::Game;
use tilejudge::games::pentocity::{Move, Pentocity};

fn cpu_ms() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

/// The moves of one game on the default generator, and the CPU time that it took.
fn game(instructions: Instructions, effort: u32, seed: u64) -> (Vec<Move>, f64) {
    let started = cpu_ms();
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
    (moves, cpu_ms() - started)
}

fn main() {
    if Instructions::detect() == Instructions::PORTABLE {
        println!("this CPU has no vector path, so both columns are the portable one");
    }
    println!("effort  vector ms/game  portable ms/game  ratio");
    for (effort, games) in [(1, 20), (3, 2)] {
        let (mut vector, mut portable) = (0.0, 0.0);
        for seed in 1..=games {
            let fast = game(Instructions::detect(), effort, seed);
            let plain = game(Instructions::PORTABLE, effort, seed);
            assert!(fast.0 == plain.0, "the paths differ on seed {seed}");
            vector += fast.1 / games as f64;
            portable += plain.1 / games as f64;
        }
        let ratio = portable / vector;
        println!("{effort:>6}  {vector:>14.1}  {portable:>16.1}  {ratio:>5.2}");
    }
}
