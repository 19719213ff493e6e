//! Builds a bot once, before any game, and tells its own failures from the machine's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::build_lock::BuildLock;
use super::copy::Restored;
use super::surroundings::{Prepared, Surroundings};
use super::{BuildFailure, Recipe, toolchains};
use crate::process::{self, Access, Confined, Finished, Launch, Sandbox, SpawnError, Supervisor};
use crate::records::Settings;
use crate::text;

/// How long a toolchain gets to show that it starts.
const TRIAL_TIME: Duration = Duration::from_secs(60);

/// With less than this free after a build, the disk counts as full.
const LEAST_FREE_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct BuildOptions {
    pub time_limit: Option<Duration>,
    /// Takes a folder with a manifest as built already.
    pub is_skipped: bool,
}

/// A program that is ready to start.
pub struct Built {
    run: Prepared,
    access: Access,
    /// The copy that it runs from, if it is a kept version.
    pub restored: Option<Restored>,
    _folders: [Option<TempDir>; 2],
    _lock: Option<BuildLock>,
}

impl Built {
    pub fn program(&self) -> &Path {
        &self.run.launch.program
    }

    /// The command for one game.
    pub fn launch(&self, sandbox: Option<&Sandbox>) -> Result<Confined> {
        self.run.confine(sandbox, self.access)
    }

    /// Fails if a game's stderr shows that the machine had run out of something.
    pub fn check_shortage(&self, stderr: &[u8]) -> Result<()> {
        process::check_shortage(stderr, self.run.folder())
    }
}

impl Recipe {
    pub fn has_build(&self, options: BuildOptions) -> bool {
        !self.builds.is_empty() && (self.scratch.is_some() || !options.is_skipped)
    }
}

/// Builds the bots of one run.
pub struct Builder {
    pub surroundings: Surroundings,
    pub options: BuildOptions,
    settings: Settings,
    /// Each toolchain's program that has started, with the files that chose its version.
    tried: Mutex<HashSet<(PathBuf, Vec<PathBuf>)>>,
    /// Builds share this, and one that must have the machine to itself holds it alone.
    machine: RwLock<()>,
}

impl Builder {
    pub fn new(
        settings: &Settings,
        options: BuildOptions,
        supervisor: &mut Supervisor,
        warn: impl Fn(String),
    ) -> Result<Self> {
        Ok(Self {
            surroundings: Surroundings::new(settings, supervisor, warn)?,
            options,
            settings: settings.clone(),
            tried: Mutex::default(),
            machine: RwLock::default(),
        })
    }

    /// The outer error is the referee's own; the inner one concerns this bot alone.
    pub fn build(
        &self,
        recipe: Recipe,
        supervisor: &mut Supervisor,
    ) -> Result<Result<Built, BuildFailure>> {
        match self.build_or_fail(recipe, supervisor) {
            Ok(built) => Ok(Ok(built)),
            Err(error) => {
                let mut failure: BuildFailure = error.downcast()?;
                if let (true, Some(user)) = (failure.is_machine_fault, &self.settings.run_as) {
                    failure.message +=
                        &format!(" (for the user `{user}`, who may not reach all that you do)");
                }
                Ok(Err(failure))
            }
        }
    }

    fn build_or_fail(&self, mut recipe: Recipe, supervisor: &mut Supervisor) -> Result<Built> {
        let copy = self
            .surroundings
            .hand_over(&mut recipe)
            .map_err(into_failure)?;
        let (mut lock, has_build) = (None, recipe.has_build(self.options));
        if !recipe.builds.is_empty() && recipe.scratch.is_none() && copy.is_none() {
            lock = BuildLock::take(recipe.parts(), has_build)?;
        }
        if has_build && !lock.as_ref().is_some_and(|lock| lock.is_built) {
            let mut outcome = Ok(());
            for command in &recipe.builds {
                outcome = self.run_build(command, &recipe, supervisor);
                if !outcome
                    .as_ref()
                    .is_err_and(|error| error.is::<BuildFailure>())
                {
                    break;
                }
            }
            // Not every tool says that the disk was the cause, and the build may have just filled it.
            let folder = recipe.builds[0].folder.as_deref().unwrap_or(Path::new("."));
            process::check_disk(folder, LEAST_FREE_BYTES)?;
            if outcome.is_err() {
                process::check_writable(folder)?;
            }
            outcome?;
        }
        lock.iter_mut().try_for_each(BuildLock::share)?;
        let run = self.surroundings.for_game(&recipe).map_err(into_failure)?;
        let access = match &self.surroundings.sandbox {
            // The sandbox works for others, so this bot's folder is the likely cause of a failure.
            Some(sandbox) => sandbox
                .game_access(supervisor, &run.sight)
                .map_err(into_failure)?,
            None => Access::Write,
        };
        self.try_toolchain(&run, access, supervisor)?;
        Ok(Built {
            run,
            access,
            restored: recipe.restored,
            _folders: [recipe.scratch, copy],
            _lock: lock,
        })
    }

    fn run_build(
        &self,
        command: &Launch,
        recipe: &Recipe,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let unusable =
            |error: anyhow::Error| BuildFailure::unusable(&error.context("its build cannot start"));
        let build = self
            .surroundings
            .for_build(command, recipe)
            .map_err(unusable)?;
        self.try_toolchain(&build, Access::Write, supervisor)?;
        let launch = build
            .confine(self.surroundings.sandbox.as_ref(), Access::Write)?
            .launch;
        let limit = self.options.time_limit;
        let mut attempt = || -> Result<(Finished, bool)> {
            supervisor
                .run(&launch, limit)
                .map_err(|error| match error.downcast_ref() {
                    Some(SpawnError::Program(_)) => unusable(error).into(),
                    _ => error,
                })
        };
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let (mut finished, mut is_late) = attempt()?;
        drop(shared);
        if !finished.exit.is_success()
            && process::mentions_shortage(&finished.stderr)
            && !matches!(finished.exit, process::Exit::Over(_))
        {
            // Another build may have been the cause, so this one is tried again on its own.
            let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
            (finished, is_late) = attempt()?;
            if !finished.exit.is_success() {
                process::check_shortage(&finished.stderr, build.folder())
                    .with_context(|| format!("cannot build in {}", build.folder().display()))?;
            }
        }
        let program = command.program.display();
        let message = match limit {
            Some(limit) if is_late => {
                let limit = humantime::format_duration(limit);
                format!("its build timed out: `{program}` ran past --build-time {limit}")
            }
            _ if finished.exit.is_success() => return Ok(()),
            _ => format!(
                "its build failed: `{program}` {}",
                self.settings.describe_exit(finished.exit)
            ),
        };
        Err(match toolchains::missing_from(&finished.stderr) {
            Some(tool) => BuildFailure::of_toolchain(format!(
                "its build needs `{tool}`, which is not installed"
            )),
            None => BuildFailure::of_build(message, finished.stderr),
        }
        .into())
    }

    /// Starts a command's compiler or interpreter with no work, the first time that it is met.
    fn try_toolchain(
        &self,
        command: &Prepared,
        access: Access,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let Some(trial) = self.surroundings.trial_of(command) else {
            return Ok(());
        };
        let program = &trial.launch.program;
        let key = (program.clone(), toolchains::version_files(command.folder()));
        let tried = || self.tried.lock().unwrap_or_else(PoisonError::into_inner);
        if tried().contains(&key) {
            return Ok(());
        }
        let sandbox = self.surroundings.sandbox.as_ref();
        let problem =
            match supervisor.run(&trial.confine(sandbox, access)?.launch, Some(TRIAL_TIME)) {
                Ok((finished, _)) if finished.exit.is_success() => {
                    tried().insert(key);
                    return Ok(());
                }
                Ok((finished, _)) => {
                    let said = text::last_lines(&finished.stderr, 4).join(" ");
                    format!("it {}: {said}", self.settings.describe_exit(finished.exit))
                }
                Err(error) if matches!(error.downcast_ref(), Some(SpawnError::Program(_))) => {
                    error.to_string()
                }
                Err(error) => return Err(error),
            };
        let mut place = String::new();
        if self.settings.sandbox {
            let extra = toolchains::EXTRA_PATHS;
            place = format!(" in the sandbox (list any folder that it lacks in {extra})");
        }
        let message = format!("{} does not start{place}: {problem}", program.display());
        Err(BuildFailure::of_toolchain(message).into())
    }
}

/// Makes an error a failure of one bot, unless an interrupt was behind it.
fn into_failure(error: anyhow::Error) -> anyhow::Error {
    match process::check_interrupt() {
        Err(interrupted) => interrupted.into(),
        Ok(()) => BuildFailure::unusable(&error).into(),
    }
}
