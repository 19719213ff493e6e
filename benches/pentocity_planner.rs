//! The Pentocity planner on each set of vector instructions, beside the same games on its portable path.
//!
//! `cargo bench --bench pentocity_planner`

#[allow(dead_code, unused_imports)]
#[path = "../bots/pentocity/planner/mod.rs"]
mod planner;

use planner::Planner;
use planner::vector::Instructions;
use planner::weights::Weights;
use rustix::time::{ClockId, clock_gettime};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tilejudge::bot::{Bot, Start, Turn};
use tilejudge::games::Game;
use tilejudge::games::pentocity::{Move, Pentocity};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
    // Only new shapes and the answers themselves allocate, so more search adds nothing.
    for effort in [1, 10] {
        let before = ALLOCATIONS.load(Relaxed);
        game(Instructions::detect(), effort, 1);
        let count = ALLOCATIONS.load(Relaxed) - before;
        println!("allocations in a game at effort {effort}, the referee's included: {count}");
    }
}
