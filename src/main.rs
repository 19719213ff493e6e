//! The `tilejudge` binary: the library's command line, with the example bots built in.

#[path = "../bots/mod.rs"]
mod bots;

fn main() -> std::process::ExitCode {
    tilejudge::cli::main(bots::ALL)
}
