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
mod request;
mod resume;
mod room;
mod runner;
mod student_generators;

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use log::warn;

pub use audit::{missing_games, read_run, seeds_of};
pub use building::build_apart;
pub use comparing::{ComparisonPlan, Contest};
pub use finding::Entered;
pub use game_copy::open_game;
pub use generators::open_source;
pub use job::Job;
pub use kept_games::{GamesByDeal, KeptGames, are_comparable};
pub use merge::merge;
pub use opening::check_fault_score;
pub use plan::Fixture;
pub use request::Request;
pub use resume::EarlierRun;
pub use room::fitted_jobs;
pub use runner::{FaultReport, GameRunner, Played};

use pins::RunPins;

use crate::entrants::copies::Leftovers;
use crate::entrants::versions;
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
    /// How many of the results a resumed run had already.
    resumed: usize,
    writer: ResultsWriter,
    pins: RunPins,
    _leftovers: Option<Leftovers>,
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
        let (bots, generators) = (self.runner.entrants.len(), self.runner.sources.len());
        let planned = plan::fixtures(bots, generators, &self.seeds, self.runner.run.shard);
        let is_missing = |fixture: &Fixture| !played.contains(&self.runner.key(*fixture));
        planned.filter(is_missing).collect()
    }

    /// Plays the fixtures, starting them in order. `on_game` sees each once it is saved, and may stop the rest.
    pub fn play(
        &mut self,
        mut fixtures: Vec<Fixture>,
        mut on_game: impl FnMut(&GameRunner, &Played) -> ControlFlow<()>,
    ) -> Result<()> {
        let (runner, run) = (&self.runner, &self.runner.run);
        if run.settings.reuse || run.settings.sandbox {
            job::order_for_reuse(&mut fixtures);
        }
        self.results.reserve_exact(fixtures.len().min(1 << 20));
        let mut unscored = 0;
        // Once a bot has run the machine out of memory, its other games wait for a resume.
        let out_of_memory = Mutex::new(BTreeMap::new());
        let may_start =
            |fixture: &Fixture| !out_of_memory.lock().unwrap().contains_key(&fixture.bot);
        let receive = |finished| {
            runner
                .folder
                .sync_results(&mut self.writer, &self.results)?;
            let mut flow = ControlFlow::Continue(());
            match finished {
                Some(Attempt::Played(played)) => {
                    self.writer.append(&played.result)?;
                    flow = on_game(runner, &played);
                    self.results.push(played.result);
                }
                Some(Attempt::GameFailed(warning)) => {
                    unscored += 1;
                    if unscored <= FAILURES_SHOWN {
                        warn!("{warning}");
                    }
                }
                Some(Attempt::OutOfMemory(bot, error)) if run.command == Command::Tournament => {
                    out_of_memory.lock().unwrap().insert(bot, error);
                }
                Some(Attempt::OutOfMemory(_, error)) => return Err(error),
                None => {}
            }
            Ok(flow)
        };
        let played = workers::run(
            run.jobs.min(fixtures.len()),
            fixtures.into_iter().filter(may_start),
            |index| Job::start(run.pin.then_some(index)),
            |job, fixture| attempt(runner, &self.pins, job, fixture),
            receive,
        );
        let shortage = out_of_memory.into_inner().unwrap().into_values().next();
        let played = played.and(shortage.map_or(Ok(()), Err));
        if let Some(game) = &mut self.runner.run.game_folder {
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
    pub fn close(mut self) -> Result<Finished> {
        let (folder, mut run, mut results) = (self.runner.folder, self.runner.run, self.results);
        folder.sync_results(&mut self.writer, &results)?;
        // A single game is never resumed, and is not worth a wait for the disk.
        if run.command != Command::Play {
            let mut just_played = Vec::new();
            if run
                .bots
                .iter()
                .any(|bot| versions::tag_of(&bot.command).is_some())
            {
                just_played.extend_from_slice(&results[self.resumed..]);
            }
            results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
            self.writer.rewrite(&results)?;
            self.pins.modified().iter().for_each(|line| warn!("{line}"));
            if let Err(error) = bot_copies::save_written(folder.path(), &run, &self.runner.entrants)
            {
                warn!("{error:#}");
            }
            run.games = Some(results.len());
            folder.write_run_file(&run)?;
            // The run itself is whole, so its reports are still written.
            if let Err(error) = kept_games::keep(folder.path(), &run, &results, &just_played) {
                warn!("{error:#}");
            }
        }
        Ok(Finished {
            folder,
            run,
            results,
        })
    }
}

/// How a game ended, if the run can go on after it.
enum Attempt {
    Played(Played),
    GameFailed(String),
    /// With the bot's index.
    OutOfMemory(usize, anyhow::Error),
}

fn attempt(
    runner: &GameRunner,
    pins: &RunPins,
    job: &mut Job,
    fixture: Fixture,
) -> Result<Attempt> {
    let (generator, _, bot) = runner.key(fixture);
    let played = runner
        .begin(fixture)
        .and_then(|position| runner.play(job, fixture, position, Supervision::default(), &mut []));
    // This comes before the game's own error, which a changed file may have caused.
    pins.check(bot, generator)?;
    bot_copies::check_packages(&runner.run.bots[fixture.bot])?;
    match played {
        Ok((played, _)) => Ok(Attempt::Played(played)),
        Err(error) if error.is::<GameFailure>() => Ok(Attempt::GameFailed(format!(
            "a game of {bot} is not scored, as {error}"
        ))),
        Err(error) if error.is::<OutOfMemory>() => {
            let error = error.context(format!("a game of `{bot}` was not scored"));
            Ok(Attempt::OutOfMemory(fixture.bot, error))
        }
        Err(error) => Err(error),
    }
}
