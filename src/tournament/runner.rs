//! Plays one game of a run, and saves its files.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Fixture;
use super::job::{self, Job};
use crate::entrants::Entrant;
use crate::process;
use crate::records::{
    self, Ending, GameResult, KeepLogs, LogHeader, LogWriter, RunFile, RunFolder, Status,
};
use crate::referee::{
    self, ChildPlayer, DealSource, Fault, GameKind, Observer, Outcome, Player, Position,
    Supervision,
};

/// All that the workers of a run share.
pub struct GameRunner {
    pub game: Arc<dyn GameKind>,
    pub folder: RunFolder,
    pub run: RunFile,
    /// Sorted by label. The records of `run` start with theirs, in the same order.
    pub entrants: Vec<Entrant>,
    /// Likewise, sorted by name.
    pub sources: Vec<Box<dyn DealSource>>,
}

/// A game that has been played and saved.
pub struct Played {
    pub result: GameResult,
    pub fault: Option<Box<FaultReport>>,
}

/// What a person needs to see of a fault. All of it is safe to print.
pub struct FaultReport {
    pub ending: Ending,
    /// Where an illegal move was tried; otherwise empty.
    pub picture: String,
    /// The end of the bot's stderr, or both ends of its build's output.
    pub output: Vec<String>,
}

impl FaultReport {
    pub fn new(outcome: &Outcome, output: &[u8]) -> Self {
        Self {
            ending: outcome.ending.clone(),
            picture: outcome.draw_illegal(),
            output: outcome.ending.excerpt(output),
        }
    }
}

impl GameRunner {
    /// The generator, seed and bot that a fixture's result has.
    pub fn key(&self, fixture: Fixture) -> (&str, u64, &str) {
        let generator = &self.run.generators[fixture.generator].name;
        (generator, fixture.seed, &self.entrants[fixture.bot].label)
    }

    /// Plays a fixture with its bot, in the process that `job` has kept or else in a new one.
    /// A kept process's game is not shown to `observers`, as it may be played again.
    pub fn play(
        &self,
        job: &mut Job,
        fixture: Fixture,
        mut position: Box<dyn Position>,
        supervision: Supervision<'_>,
        observers: &mut [&mut dyn Observer],
    ) -> Result<(Played, Outcome)> {
        let settings = &self.run.settings;
        if let Some(idle) = job.take(fixture.bot) {
            let mut player = ChildPlayer::reuse(idle, settings);
            let (outcome, log) = self.referee(fixture, position, &mut player, &mut [])?;
            if !job::may_be_inherited(&outcome.ending) {
                job.keep(fixture.bot, player.idle.take());
                return self.conclude(fixture, outcome, log, &player);
            }
            position = outcome.position;
            position.rewind(&settings.rules)?;
        }
        let launch = match &self.entrants[fixture.bot].built {
            Ok(built) => Ok(built.launch()?),
            Err(failure) => Err(Fault::new(
                Status::LaunchFailed,
                failure.reason,
                &failure.message,
            )),
        };
        let launch = launch.as_ref().map_err(Fault::clone);
        let mut player = ChildPlayer::spawn(&mut job.supervisor, launch, settings, supervision)?;
        let (outcome, log) = self.referee(fixture, position, &mut player, observers)?;
        job.keep(fixture.bot, player.idle.take());
        self.conclude(fixture, outcome, log, &player)
    }

    /// Saves a bot's game, unless it was the machine that ended it.
    fn conclude(
        &self,
        fixture: Fixture,
        outcome: Outcome,
        log: Option<Vec<u8>>,
        player: &ChildPlayer<'_>,
    ) -> Result<(Played, Outcome)> {
        let built = self.entrants[fixture.bot].built.as_ref();
        let stderr = built.map_or_else(|failure| &failure.output, |_| &player.stderr);
        if let (Status::Crash, Ok(built)) = (outcome.ending.status, built) {
            let label = &self.entrants[fixture.bot].label;
            built
                .check_shortage(stderr)
                .with_context(|| format!("a game of `{label}` was not scored"))?;
        }
        let workspace = built.ok().and_then(|built| built.workspace.as_ref());
        let stderr =
            &workspace.map_or_else(|| stderr.clone(), |copy| copy.with_original_paths(stderr));
        let times = [player.wall_time, player.cpu_time];
        let played = self.save(fixture, &outcome, log, stderr, times)?;
        Ok((played, outcome))
    }

    pub fn begin(&self, fixture: Fixture) -> Result<Box<dyn Position>> {
        self.sources[fixture.generator].begin(&self.run.settings.rules, fixture.seed)
    }

    pub fn header(&self, fixture: Fixture) -> LogHeader {
        LogHeader {
            game: self.run.game.clone(),
            generator: self.run.generators[fixture.generator].logged_name(&self.game.generators()),
            seed: fixture.seed,
            bot: self.entrants[fixture.bot].label.to_string(),
            settings: self.run.settings.clone(),
        }
    }

    /// Plays a fixture with any player. Gives the log too, if it is to be kept.
    pub fn referee(
        &self,
        fixture: Fixture,
        position: Box<dyn Position>,
        player: &mut dyn Player,
        observers: &mut [&mut dyn Observer],
    ) -> Result<(Outcome, Option<Vec<u8>>)> {
        let header = self.header(fixture);
        let mut log = (self.run.logs != KeepLogs::None)
            .then(|| LogWriter::new(&header, position.log_columns()));
        let mut all: Vec<&mut dyn Observer> = log.iter_mut().map(|log| log as _).collect();
        all.extend(
            observers
                .iter_mut()
                .map(|observer| &mut **observer as &mut dyn Observer),
        );
        let outcome = referee::play(&header, position, player, &mut all)?;
        if outcome.ending.status.is_fault() {
            // What stops the referee may have hit the bot first.
            process::check_interrupt()?;
        }
        let log = log.filter(|_| self.run.logs.keeps(outcome.ending.status));
        Ok((outcome, log.map(LogWriter::into_bytes)))
    }

    /// Writes the log and the stderr beside it. The times are wall and CPU.
    pub fn save(
        &self,
        fixture: Fixture,
        outcome: &Outcome,
        log: Option<Vec<u8>>,
        stderr: &[u8],
        times: [Duration; 2],
    ) -> Result<Played> {
        let (generator, seed, bot) = self.key(fixture);
        let mut path = String::new();
        if let Some(log) = log {
            path = self.run.log_path(bot, generator, seed);
            self.folder.write_game_file(Path::new(&path), &log)?;
            if !stderr.is_empty() {
                self.folder
                    .write_game_file(&records::stderr_path(&path), stderr)?;
            }
        }
        let ending = &outcome.ending;
        let [time_ms, cpu_ms] = times.map(|time| (time.as_micros() as u64 + 500) / 1000);
        let result = GameResult {
            bot: self.entrants[fixture.bot].label.clone(),
            generator: generator.into(),
            seed,
            score: ending.score,
            status: ending.status,
            reason: ending.reason.as_str().into(),
            turns: ending.turns,
            time_ms,
            cpu_ms,
            log: path,
        };
        let fault = ending
            .status
            .is_fault()
            .then(|| Box::new(FaultReport::new(outcome, stderr)));
        Ok(Played { result, fault })
    }
}
