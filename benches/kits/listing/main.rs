//! Prints how many placements the first turn has, and the least CPU seconds that listing took.
#![allow(dead_code)]

mod game;
mod json;
mod protocol;
mod rules;

use std::hint::black_box;

extern "C" {
    /// The process's CPU time, in microseconds on every Unix.
    fn clock() -> std::ffi::c_long;
}

fn cpu_seconds() -> f64 {
    // SAFETY: `clock` takes nothing, and only reads a counter.
    unsafe { clock() as f64 / 1e6 }
}

fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let [start, turn] = [(); 2].map(|()| json::Json::parse(&lines.next().unwrap()).unwrap());
    let state = game::read_state(&start, &turn).unwrap();
    let other = state.after(&state.placements().next().unwrap()).unwrap();
    let (mut count, mut least) = (0, f64::INFINITY);
    for _ in 0..50 {
        // The kit keeps its last road search, and this makes it search again.
        black_box(other.shortest_road(&[[25, 25]]));
        let began = cpu_seconds();
        count = black_box(state.placements().collect::<Vec<_>>()).len();
        least = least.min(cpu_seconds() - began);
    }
    eprintln!("{count} {least}");
}
