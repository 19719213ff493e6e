//! A run of games: the plan, the workers, resuming and merging.
//! The thread that owns a [`Run`] alone writes its results.

mod merge;
mod opening;
mod plan;
mod resume;
mod runner;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use anyhow::Result;

pub use merge::{merge, missing_games, stray_games};
pub use opening::{Notice, Request, build_one, open_source};
pub use plan::Fixture;
pub use resume::EarlierRun;
pub use runner::{FaultReport, GameRunner, Played};

use crate::entrants::fingerprint::Survey;
use crate::games::FullGame;
use crate::process::Supervisor;
use crate::records::{GameResult, ResultsWriter, RunFile, RunFolder};
use crate::referee::Supervision;
use crate::workers;

/// How far ahead a run says that it is active, and so how long its bots may outlast a kill.
const LEASE: Duration = Duration::from_secs(1);

/// A run that is being played.
pub struct Run<G: FullGame> {
    pub runner: GameRunner<G>,
    seeds: crate::deals::Seeds,
    results: Vec<GameResult>,
    writer: ResultsWriter,
    /// The files of each bot as they were when play began, by label.
    surveys: Vec<(String, Survey)>,
}

/// A run's settings and results, in a folder that this process may write.
pub struct Finished {
    pub folder: RunFolder,
    pub run: RunFile,
    pub results: Vec<GameResult>,
}

impl<G: FullGame> Run<G> {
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
            let generator = generators[fixture.generator].name.as_str();
            !played.contains(&(generator, fixture.seed, &*bots[fixture.bot].label))
        })
        .collect()
    }

    /// Plays the fixtures, starting them in order. `on_game` sees each once it is saved, and may stop the rest.
    pub fn play(
        &mut self,
        fixtures: Vec<Fixture>,
        mut on_game: impl FnMut(&GameRunner<G>, &Played) -> ControlFlow<()>,
    ) -> Result<()> {
        let Self {
            runner,
            results,
            writer,
            ..
        } = self;
        let (jobs, pin) = (runner.run.jobs.min(fixtures.len()), runner.run.pin);
        let mut renew_at = SystemTime::UNIX_EPOCH;
        let mut renew_lease = || {
            let now = SystemTime::now();
            if now >= renew_at {
                runner.folder.mark_active_until(now + LEASE);
                renew_at = now + LEASE / 8;
            }
        };
        renew_lease();
        results.reserve_exact(fixtures.len().min(1 << 20));
        workers::run(
            jobs,
            fixtures.into_iter(),
            |job| Supervisor::start(pin.then_some(job)),
            |supervisor, fixture| {
                let supervision = Supervision {
                    jobs,
                    ..Supervision::default()
                };
                Ok(runner.play(supervisor, fixture, supervision, &mut ())?.0)
            },
            |played: Option<Played>| {
                renew_lease();
                let Some(played) = played else {
                    return Ok(ControlFlow::Continue(()));
                };
                writer.append(&played.result)?;
                let flow = on_game(runner, &played);
                results.push(played.result);
                Ok(flow)
            },
        )
    }

    /// Saves the result of a game that was played outside [`play`](Self::play).
    pub fn add(&mut self, result: GameResult) -> Result<()> {
        self.writer.append(&result)?;
        self.results.push(result);
        Ok(())
    }

    /// Puts the results in an order that does not depend on the jobs, and notes what the bots wrote.
    pub fn close(self) -> Result<Finished> {
        let Self {
            runner: GameRunner {
                folder, mut run, ..
            },
            mut results,
            writer,
            surveys,
            ..
        } = self;
        drop(writer);
        if !results.is_sorted_by_key(GameResult::key) {
            results.sort_unstable_by(|left, right| left.key().cmp(&right.key()));
            folder.write_results(&run, &results)?;
        }
        // A single game is never resumed, and has no surveys.
        if !surveys.is_empty() {
            for (label, mut survey) in surveys {
                if let Some(bot) = run.bots.iter_mut().find(|bot| bot.label == label) {
                    survey.settle(&mut bot.fingerprint, false);
                }
            }
            run.games = Some(results.len());
            folder.write_run_file(&run)?;
            // File times lag the clock by a tick, and an edit made right after the run must count.
            folder.mark_active_until(SystemTime::now() - Duration::from_millis(50));
        }
        Ok(Finished {
            folder,
            run,
            results,
        })
    }
}
