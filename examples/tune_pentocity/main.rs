//! Tunes the Pentocity planner's weights by self-play, and measures what its parts are worth.
//! docs/strategy.md has the commands that made the weights and its figures.

mod describe;
mod games;
mod guess;
mod measure;
mod moments;
#[path = "../../bots/pentocity/planner/mod.rs"]
mod planner;
mod streams;
mod survey;
mod train;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Tune the weights on random mixes of requests
    Train(train::Args),
    /// Score the planner with each of its parts taken out in turn
    Ablate(measure::Args),
    /// Count what the planner lays, and what becomes of empty cells
    Survey(measure::Args),
    /// Play every generator under both rule sets, and fail on an illegal move
    Check(measure::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Train(args) => train::run(&args)?,
        Command::Ablate(args) => measure::ablate(&args),
        Command::Survey(args) => survey::run(&args),
        Command::Check(args) => measure::check(&args),
    }
    Ok(())
}
