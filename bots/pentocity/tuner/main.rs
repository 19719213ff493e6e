//! Tunes the Pentocity planner's weights by self-play, and measures what its parts are worth.
//! docs/strategy.md has the commands that made the weights and its figures.

mod describe;
mod drafts;
mod games;
mod guess;
mod measure;
mod moments;
use tilejudge::bots::pentocity::planner;
mod sketches;
mod streams;
mod survey;
mod train;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Tune the search's weights on random mixes of requests
    Train(train::Args),
    /// Tune the weights of the drafts for one kind of building
    Drafts(drafts::Args),
    /// Score the planner with each part taken out in turn: those of the search at effort 1, and
    /// those of planning at any other
    Ablate(measure::Args),
    /// Count what the planner lays, and what becomes of empty cells
    Survey(measure::Args),
    /// Play every generator under both rule sets, and fail on an illegal move
    Check(measure::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Train(args) => train::run(&args)?,
        Command::Drafts(args) => drafts::run(&args)?,
        Command::Ablate(args) => measure::ablate(&args),
        Command::Survey(args) => survey::run(&args),
        Command::Check(args) => measure::check(&args),
    }
    Ok(())
}
