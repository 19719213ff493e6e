//! Plays one game of a run, and saves its files.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Fixture;
use super::job::{self, Job};
use crate::deals::{Deal, Source};
use crate::entrants::Entrant;
use crate::games::{FullGame, State};
use crate::process::{self, Sandbox, Supervisor};
use crate::records::{
    self, Ending, GameResult, KeepLogs, LogHeader, LogWriter, RunFile, RunFolder, Status,
};
use crate::referee::{self, ChildPlayer, Fault, Observer, Outcome, Player, Supervision};

/// All that the workers of a run share.
pub struct GameRunner<G: FullGame> {
    pub folder: RunFolder,
    pub run: RunFile,
    /// Sorted by label.
    pub entrants: Vec<Entrant>,
    /// Sorted by name.
    pub sources: Vec<Source<G>>,
    pub sandbox: Option<Sandbox>,
}

/// A game that has been played and saved.
pub struct Played {
    pub fixture: Fixture,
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
    pub fn new<G: FullGame>(outcome: &Outcome<G>, output: &[u8]) -> Self {
        let Outcome {
            game,
            ending,
            illegal,
        } = outcome;
        let picture = illegal
            .as_ref()
            .map(|(chosen, refusal)| game.draw_illegal(chosen, refusal));
        Self {
            ending: ending.clone(),
            picture: picture.unwrap_or_default(),
            output: ending.excerpt(output),
        }
    }
}

impl<G: FullGame> GameRunner<G> {
    /// Plays a fixture with its bot, in the process that `job` has kept or else in a new one.
    /// A kept process's game is not shown to `observer`, as it may be played again.
    pub fn play(
        &self,
        job: &mut Job,
        fixture: Fixture,
        supervision: Supervision<'_>,
        observer: &mut (impl Observer<G> + ?Sized),
    ) -> Result<(Played, Outcome<G>)> {
        let settings = &self.run.settings;
        if let Some((idle, confined)) = job.take(fixture.bot) {
            let mut player = ChildPlayer::reuse(idle, settings);
            let (outcome, log) =
                self.referee(fixture, self.deal(fixture)?, &mut player, &mut ())?;
            if !job::may_be_inherited(&outcome.ending) {
                job.keep(fixture.bot, player.idle.take().zip(Some(confined)));
                return self.conclude(fixture, outcome, log, &player);
            }
        }
        let deal = self.deal(fixture)?;
        let confined = match &self.entrants[fixture.bot].built {
            Ok(built) => Ok(built.launch(self.sandbox.as_ref())?),
            Err(failure) => Err(Fault::new(
                Status::LaunchFailed,
                failure.reason,
                &failure.message,
            )),
        };
        let launch = confined
            .as_ref()
            .map(|confined| &confined.launch)
            .map_err(Fault::clone);
        let mut player = ChildPlayer::spawn(&mut job.supervisor, launch, settings, supervision)?;
        let (outcome, log) = self.referee(fixture, deal, &mut player, observer)?;
        job.keep(fixture.bot, player.idle.take().zip(confined.ok()));
        self.conclude(fixture, outcome, log, &player)
    }

    /// Plays a fixture again in a new process, and saves nothing.
    pub fn rehearse(&self, fixture: Fixture, supervision: Supervision<'_>) -> Result<()> {
        self.sources[fixture.generator].rehearse(fixture.seed, self.longest_deal()?)?;
        let Ok(built) = &self.entrants[fixture.bot].built else {
            return Ok(());
        };
        let (deal, confined) = (self.deal(fixture)?, built.launch(self.sandbox.as_ref())?);
        let (supervisor, settings) = (&mut Supervisor::start(None)?, &self.run.settings);
        let mut player =
            ChildPlayer::spawn(supervisor, Ok(&confined.launch), settings, supervision)?;
        self.referee(fixture, deal, &mut player, &mut ()).map(drop)
    }

    /// Saves a bot's game, unless it was the machine that ended it.
    fn conclude(
        &self,
        fixture: Fixture,
        outcome: Outcome<G>,
        log: Option<Vec<u8>>,
        player: &ChildPlayer<'_>,
    ) -> Result<(Played, Outcome<G>)> {
        let built = self.entrants[fixture.bot].built.as_ref();
        let stderr = built.map_or_else(|failure| &failure.output, |_| &player.stderr);
        if let (Status::Crash, Ok(built)) = (outcome.ending.status, built) {
            let label = &self.entrants[fixture.bot].label;
            built
                .check_shortage(stderr)
                .with_context(|| format!("a game of `{label}` was not scored"))?;
        }
        let version = built.ok().and_then(|built| built.restored.as_ref());
        let stderr = &version.map_or_else(|| stderr.clone(), |copy| copy.with_kept_paths(stderr));
        let times = [player.wall_time, player.cpu_time];
        let played = self.save(fixture, &outcome, log, stderr, times)?;
        Ok((played, outcome))
    }

    pub fn deal(&self, fixture: Fixture) -> Result<Deal<G::Item>> {
        self.sources[fixture.generator].deal(fixture.seed, self.longest_deal()?)
    }

    fn longest_deal(&self) -> Result<usize> {
        Ok(State::<G>::new(&self.run.settings.rules)?.longest_deal())
    }

    pub fn header(&self, fixture: Fixture) -> LogHeader {
        LogHeader {
            game: G::NAME.into(),
            generator: self.sources[fixture.generator].name.clone(),
            seed: fixture.seed,
            bot: self.entrants[fixture.bot].label.to_string(),
            settings: self.run.settings.clone(),
        }
    }

    /// Plays a fixture with any player. Gives the log too, if it is to be kept.
    pub fn referee(
        &self,
        fixture: Fixture,
        mut deal: Deal<G::Item>,
        player: &mut (impl Player<G> + ?Sized),
        observer: &mut (impl Observer<G> + ?Sized),
    ) -> Result<(Outcome<G>, Option<Vec<u8>>)> {
        let header = self.header(fixture);
        let writer = (self.run.logs != KeepLogs::None).then(|| LogWriter::new(&header));
        let mut observers = (writer, observer);
        let outcome = referee::play(&header, |_| deal(), player, &mut observers)?;
        if outcome.ending.status.is_fault() {
            // What stops the referee may have hit the bot first.
            process::check_interrupt()?;
        }
        let writer = observers
            .0
            .filter(|_| self.run.logs.keeps(outcome.ending.status));
        let log = writer.map(|writer| writer.finish(&outcome.game, &outcome.ending));
        Ok((outcome, log))
    }

    /// Writes the log and the stderr beside it. The times are wall and CPU.
    pub fn save(
        &self,
        fixture: Fixture,
        outcome: &Outcome<G>,
        log: Option<Vec<u8>>,
        stderr: &[u8],
        times: [Duration; 2],
    ) -> Result<Played> {
        let (bot, generator) = (
            &self.entrants[fixture.bot].label,
            &self.sources[fixture.generator].name,
        );
        let mut path = String::new();
        if let Some(log) = log {
            path = self.run.log_path(bot, generator, fixture.seed);
            self.folder.write_game_file(Path::new(&path), &log)?;
            if !stderr.is_empty() {
                self.folder
                    .write_game_file(&records::stderr_path(&path), stderr)?;
            }
        }
        let ending = &outcome.ending;
        let [time_ms, cpu_ms] = times.map(|time| (time.as_micros() as u64 + 500) / 1000);
        let result = GameResult {
            bot: bot.clone(),
            generator: generator.as_str().into(),
            seed: fixture.seed,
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
        Ok(Played {
            fixture,
            result,
            fault,
        })
    }
}
