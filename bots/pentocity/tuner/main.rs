//! Tunes the Pentocity planner's weights by self-play, and measures what its parts are worth.
//! docs/strategy.md has the commands that made the weights and its figures.

mod draft_objective;
mod evolution;
mod games;
mod guess;
mod measure;
mod moments;
mod search_objective;
mod streams;
mod survey;

use clap::Parser;
use draft_objective::DraftObjective;
use search_objective::SearchObjective;

#[derive(Parser)]
enum Command {
    /// Tune the search's weights on random mixes of requests
    Train(evolution::Args),
    /// Tune the weights of the drafts for one kind of building
    #[command(
        mut_arg("rounds", |arg| arg.default_value("20")),
        mut_arg("nudge", |arg| arg.default_value("1.2")),
        mut_arg("rate", |arg| arg.default_value("0.00025")),
        mut_arg("caution", |arg| arg.default_value("0.05"))
    )]
    Drafts {
        #[command(flatten)]
        objective: DraftObjective,
        #[command(flatten)]
        args: evolution::Args,
    },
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
        Command::Train(args) => evolution::run(&SearchObjective, &args)?,
        Command::Drafts { objective, args } => evolution::run(&objective, &args)?,
        Command::Ablate(args) => measure::ablate(&args),
        Command::Survey(args) => survey::run(&args),
        Command::Check(args) => measure::check(&args),
    }
    Ok(())
}
