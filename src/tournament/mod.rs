//! A run of games: the plan, the workers, resuming and merging.
//! The thread that owns a [`Run`] alone writes its results.

mod audit;
mod bot_copies;
mod building;
mod comparing;
mod draft;
mod finding;
mod game_copy;
mod generators;
mod job;
mod kept_games;
mod merge;
mod opening;
mod pins;
mod plan;
mod resume;
mod runner;
mod student_generators;

use std::collections::HashSet;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};

pub use audit::{missing_games, read_run, seeds_of};
pub use building::{build_apart, build_one};
pub use comparing::{ComparisonPlan, Contest};
pub use finding::Entered;
pub use game_copy::open_game;
pub use generators::open_source;
pub use job::Job;
pub use kept_games::{GamesByDeal, KeptGames, are_comparable};
pub use merge::merge;
pub use opening::{Notice, Request};
pub use plan::Fixture;
pub use resume::EarlierRun;
pub use runner::{FaultReport, GameRunner, Played};

use pins::RunPins;

use crate::process::OutOfMemory;
use crate::records::{Command, GameResult, ResultsWriter, RunFile, RunFolder};
use crate::referee::{GameFailure, Supervision};
use crate::workers;

/// Of the failures of a game's program, this many are explained.
const FAILURES_SHOWN: usize = 5;

/// The number of games that the game's own program failed in. The other games were played.
#[derive(Debug, thiserror::Error)]
#[error("{} left unscored, as the game failed. That is no bot's loss: mend the game, and resume", crate::text::count(*.0, "game"))]
pub struct Unscored(usize);

/// A run that is being played.
pub struct Run {
    pub runner: GameRunner,
    seeds: crate::deals::Seeds,
    results: Vec<GameResult>,
    writer: ResultsWriter,
    pins: RunPins,
    /// Holds the files that students' generators deal from.
    _dealt: Option<student_generators::Deals>,
    notify: fn(Notice),
}

/// A run's settings and results, in a folder that this process may write.
pub struct Finished {
    pub folder: RunFolder,
    pub run: RunFile,
    pub results: Vec<GameResult>,
}

impl Run {
    /// The games of this run, or of its shard, that have no result yet. A deal's games are adjacent.
    pub fn fixtures(&self) -> Vec<Fixture> {
        let played: HashSet<_> = self.results.iter().map(GameResult::key).collect();
        let (bots, generators) = (&self.runner.entrants, &self.runner.sources);
        plan::fixtures(
            bots.len(),
            generators.len(),
            &self.seeds,
            self.runner.run.shard,
        )
        .filter(|fixture| {
            let generator = generators[fixture.generator].name();
            !played.contains(&(generator, fixture.seed, &*bots[fixture.bot].label))
        })
        .collect()
    }

    /// Plays the fixtures, starting them in order. `on_game` sees each once it is saved, and may stop the rest.
    pub fn play(
        &mut self,
        mut fixtures: Vec<Fixture>,
        mut on_game: impl FnMut(&GameRunner, &Played) -> ControlFlow<()>,
    ) -> Result<()> {
        let Self {
            runner,
            results,
            writer,
            pins,
            notify,
            ..
        } = self;
        let (jobs, pin) = (runner.run.jobs.min(fixtures.len()), runner.run.pin);
        let warn = |warning| notify(Notice::Warning(warning));
        if runner.run.settings.reuse || runner.run.settings.sandbox {
            job::order_for_reuse(&mut fixtures);
        }
        results.reserve_exact(fixtures.len().min(1 << 20));
        let mut unscored = 0;
        let played = workers::run(
            jobs,
            fixtures.into_iter(),
            |index| Job::start(pin.then_some(index)),
            |job, fixture| {
                let supervision = Supervision::default();
                let played = (runner.begin(fixture))
                    .and_then(|position| runner.play(job, fixture, position, supervision, &mut []));
                // This comes before the game's own error, which a changed file may have caused.
                pins.check(runner, fixture)?;
                match played {
                    Err(error) if error.is::<GameFailure>() => {
                        let bot = &runner.entrants[fixture.bot].label;
                        Ok(Err(format!("a game of {bot} is not scored, as {error}")))
                    }
                    Err(error) if error.is::<OutOfMemory>() => {
                        let bot = &runner.entrants[fixture.bot].label;
                        Err(error.context(format!("a game of `{bot}` was not scored")))
                    }
                    played => Ok(Ok(played?.0)),
                }
            },
            |finished: Option<Result<Played, String>>| {
                runner
                    .folder
                    .sync_results(writer, results)?
                    .into_iter()
                    .for_each(warn);
                let played = match finished {
                    Some(Ok(played)) => played,
                    Some(Err(failure)) => {
                        unscored += 1;
                        (unscored <= FAILURES_SHOWN).then(|| warn(failure));
                        return Ok(ControlFlow::Continue(()));
                    }
                    None => return Ok(ControlFlow::Continue(())),
                };
                writer.append(&played.result)?;
                let flow = on_game(runner, &played);
                results.push(played.result);
                Ok(flow)
            },
        );
        if let Some(game) = &mut runner.run.game_folder {
            game.has_failed = unscored > 0 || game.has_failed && played.is_err();
        }
        played?;
        ensure!(unscored == 0, Unscored(unscored));
        Ok(())
    }

    /// Saves the result of a game that was played outside [`play`](Self::play).
    pub fn add(&mut self, result: GameResult) -> Result<()> {
        self.writer.append(&result)?;
        self.results.push(result);
        Ok(())
    }

    /// Puts the results in an order that does not depend on the jobs, and saves what the bots wrote.
    pub fn close(self) -> Result<Finished> {
        let Self {
            runner:
                GameRunner {
                    folder,
                    mut run,
                    entrants,
                    ..
                },
            mut results,
            mut writer,
            pins,
            notify,
            ..
        } = self;
        let warn = |warning| notify(Notice::Warning(warning));
        folder
            .sync_results(&mut writer, &results)?
            .into_iter()
            .for_each(warn);
        // A single game is never resumed, and is not worth a wait for the disk.
        if run.command != Command::Play {
            results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
            writer.rewrite(&results)?;
            pins.modified_beside(pins.opened).into_iter().for_each(warn);
            if let Err(error) = bot_copies::save_written(folder.path(), &run, &entrants) {
                warn(format!("{error:#}"));
            }
            run.games = Some(results.len());
            folder.write_run_file(&run)?;
            // The run itself is whole, so its reports are still written.
            if let Err(error) = kept_games::keep(folder.path(), &run, &results, warn) {
                warn(format!("{error:#}"));
            }
        }
        Ok(Finished {
            folder,
            run,
            results,
        })
    }
}
