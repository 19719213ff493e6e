//! Builds a bot once, before any game, and tells its own failures from the machine's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock, RwLockReadGuard};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};
use tempfile::TempDir;

use super::environment::{BotEnvironment, Prepared};
use super::failure::BuildFailure;
use super::other_user::copy_for_user;
use crate::entrants::copies::Workspace;
use crate::entrants::files;
use crate::entrants::recipes::{Build, Recipe, java};
use crate::entrants::toolchains::installations::{self, EXTRA_PATHS};
use crate::entrants::toolchains::programs;
use crate::process::{self, Launch, SpawnError, Supervisor, User};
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

impl BuildOptions {
    pub fn will_build(self, recipe: &Recipe) -> bool {
        let is_built = recipe.workspace.as_ref().is_some_and(|it| it.is_built);
        match recipe.build {
            None => false,
            Some(Build::Manifest(_)) => !is_built && (!self.is_skipped || recipe.must_build),
            Some(_) => !is_built,
        }
    }
}

/// A program that is ready to start.
pub struct Built {
    run: Prepared,
    /// The copy that it plays in, if it does not play where it lies.
    pub workspace: Option<Workspace>,
    environment: Arc<RwLock<BotEnvironment>>,
    _output: Option<TempDir>,
}

impl Built {
    /// The command for one game, isolated as the run's settings say.
    pub fn launch(&self) -> Result<Launch> {
        self.environment.read().unwrap().confine(&self.run)
    }

    /// Fails if a game's stderr shows that the machine had run out of something.
    pub fn check_shortage(&self, stderr: &[u8]) -> Result<()> {
        process::check_shortage(stderr, self.run.folder())
    }
}

/// Builds the bots of one run.
pub struct Builder {
    /// Shared with each built bot, which so learns of what is hidden later.
    environment: Arc<RwLock<BotEnvironment>>,
    pub options: BuildOptions,
    pub settings: Settings,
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
    ) -> Result<Self> {
        let environment = BotEnvironment::new(settings, supervisor)?;
        Ok(Self {
            environment: Arc::new(environment.into()),
            options,
            settings: settings.clone(),
            tried: Mutex::default(),
            machine: RwLock::default(),
        })
    }

    /// Keeps the bots' files from one another, and the secrets from them all.
    pub fn hide(&mut self, bots: Vec<PathBuf>, secrets: &[PathBuf]) -> Result<()> {
        self.environment.write().unwrap().hide(bots, secrets)
    }

    fn environment(&self) -> RwLockReadGuard<'_, BotEnvironment> {
        self.environment.read().unwrap()
    }

    /// The outer error is the referee's own; the inner one concerns this bot alone.
    pub fn build(
        &self,
        recipe: Recipe,
        supervisor: &mut Supervisor,
    ) -> Result<Result<Built, BuildFailure>> {
        let mut failure: BuildFailure = match self.build_or_fail(recipe, supervisor) {
            Ok(built) => return Ok(Ok(built)),
            Err(error) => error.downcast()?,
        };
        if let (true, Some(user)) = (failure.is_machine_fault, &self.settings.run_as) {
            failure.message +=
                &format!(" (for the user `{user}`, who may not reach all that you do)");
        }
        Ok(Err(failure))
    }

    fn build_or_fail(&self, mut recipe: Recipe, supervisor: &mut Supervisor) -> Result<Built> {
        let environment = &*self.environment();
        java::fit(&mut recipe.run, &self.settings);
        let temporary = choose_output(&mut recipe)?;
        if let Some(user) = self.user() {
            recipe = copy_for_user(recipe, user, environment).map_err(into_failure)?;
        }
        if self.options.will_build(&recipe) {
            self.run_builds(&recipe, supervisor)?;
        }
        if let Some(workspace) = &mut recipe.workspace {
            workspace.record_build();
        }
        let mut run = environment.for_game(&recipe).map_err(into_failure)?;
        if let Some(sandbox) = &environment.sandbox {
            // The sandbox works for others, so this bot's folder is the likely cause of a failure.
            let planned = sandbox.plan_games(supervisor, &mut run.paths);
            planned.map_err(into_failure)?;
        }
        self.try_toolchain(&run, supervisor)?;
        Ok(Built {
            run,
            workspace: recipe.workspace,
            environment: self.environment.clone(),
            _output: temporary,
        })
    }

    fn user(&self) -> Option<User> {
        self.environment().sandbox.as_ref()?.user()
    }

    /// Tries the build's commands in turn, until one succeeds.
    fn run_builds(&self, recipe: &Recipe, supervisor: &mut Supervisor) -> Result<()> {
        let folder = recipe.output.as_deref().unwrap_or(recipe.working_folder());
        let commands = recipe.stage_build(folder, self.settings.is_isolated());
        let commands = commands.map_err(into_failure)?;
        if let (Some(user), Some(output)) = (self.user(), &recipe.output) {
            user.chown_all(output)?;
        }
        let mut outcome = Ok(());
        for command in commands {
            let build = self.environment().for_build(&command, recipe);
            let build = build.map_err(cannot_start)?;
            outcome = self.run_build(build.clone(), &command.program, supervisor);
            // Not every tool says that the disk was the cause, and the build may have just filled it.
            process::check_disk(folder, LEAST_FREE_BYTES)?;
            match &outcome {
                Err(error) if error.is::<BuildFailure>() => {
                    self.try_toolchain(&build, supervisor)?;
                    process::check_writable(folder)?;
                }
                _ => break,
            }
        }
        if let (Err(error), Some(workspace)) = (&mut outcome, &recipe.workspace)
            && let Some(failure) = error.downcast_mut::<BuildFailure>()
        {
            failure.output = workspace.with_original_paths(&failure.output);
        }
        outcome
    }

    fn run_build(
        &self,
        mut build: Prepared,
        name: &Path,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let own = (build.paths.folder.as_ref()).filter(|_| self.settings.sandbox);
        let temporary = own.and_then(|own| TempDir::with_prefix_in(".tilejudge-", own).ok());
        build.paths.temporary = temporary.as_ref().map(|folder| folder.path().into());
        let launch = self.environment().confine(&build)?;
        let limit = self.options.time_limit;
        let mut attempt = || match supervisor.run(&launch, limit) {
            Err(error) if is_unrunnable(&error) => Err(cannot_start(error)),
            outcome => outcome,
        };
        let shared = self.machine.read().unwrap();
        let (mut finished, mut is_late) = attempt()?;
        drop(shared);
        if !finished.exit.is_success()
            && process::mentions_shortage(&finished.stderr)
            && !matches!(finished.exit, process::Exit::Over(_))
        {
            // Another build may have been the cause, so this one is tried again on its own.
            let _alone = self.machine.write().unwrap();
            (finished, is_late) = attempt()?;
            if !finished.exit.is_success() {
                process::check_shortage(&finished.stderr, build.folder())
                    .with_context(|| format!("cannot build in {}", build.folder().display()))?;
            }
        }
        let (name, exit) = (name.display(), self.settings.describe_exit(finished.exit));
        let message = match limit.map(humantime::format_duration) {
            Some(limit) if is_late => {
                format!("its build timed out: `{name}` ran past --build-time {limit}")
            }
            _ if finished.exit.is_success() => return Ok(()),
            _ => format!("its build failed: `{name}` {exit}"),
        };
        if let Some(tool) = programs::missing_from(&finished.stderr) {
            let message = format!("its build needs `{tool}`, which is not installed");
            bail!(BuildFailure::of_toolchain(message));
        }
        bail!(BuildFailure::of_build(message, finished.stderr))
    }

    /// Starts a command's compiler or interpreter with no work, the first time that it is met.
    fn try_toolchain(&self, command: &Prepared, supervisor: &mut Supervisor) -> Result<()> {
        let program = &command.launch.program;
        let (Some(args), false) = (programs::trial_arguments(program), command.is_own_program)
        else {
            return Ok(());
        };
        let versions = installations::version_files(command.folder());
        let key = (program.clone(), versions);
        if self.tried.lock().unwrap().contains(&key) {
            return Ok(());
        }
        // It has nothing of the bot's to fail on, not even its manifest's variables.
        let bare = Launch::new(program, args).in_folder(command.folder());
        let mut trial = command.clone();
        let environment = self.environment();
        trial.launch = environment.variables.apply(bare, command.launch.clears_env);
        let trial = environment.confine(&trial)?;
        let problem = match supervisor.run(&trial, Some(TRIAL_TIME)) {
            Ok((finished, _)) if finished.exit.is_success() => {
                self.tried.lock().unwrap().insert(key);
                return Ok(());
            }
            Ok((finished, _)) => {
                let said = text::last_lines(&finished.stderr, 4).join(" ");
                format!("it {}: {said}", self.settings.describe_exit(finished.exit))
            }
            Err(error) if is_unrunnable(&error) => error.to_string(),
            Err(error) => return Err(error),
        };
        let mut place = String::new();
        if self.settings.sandbox {
            place = format!(" in the sandbox (list any folder that it lacks in {EXTRA_PATHS})");
        }
        let message = format!("{} does not start{place}: {problem}", program.display());
        bail!(BuildFailure::of_toolchain(message))
    }
}

/// Whether a command did not start for its program's own fault.
fn is_unrunnable(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(SpawnError::Program(_)))
}

fn cannot_start(error: Error) -> Error {
    into_failure(error.context("its build cannot start"))
}

/// Gives a default build a folder to write. One that is not in the build cache is returned.
fn choose_output(recipe: &mut Recipe) -> Result<Option<TempDir>> {
    if matches!(recipe.build, None | Some(Build::Manifest(_))) {
        return Ok(None);
    }
    recipe.output = recipe.workspace.as_ref().and_then(Workspace::cached_output);
    if let Some(folder) = &recipe.output {
        std::fs::create_dir_all(folder)?;
        return Ok(None);
    }
    let folder = files::temporary_folder()?;
    recipe.output = Some(folder.path().into());
    Ok(Some(folder))
}

/// Makes an error a failure of one bot, unless an interrupt was behind it.
fn into_failure(error: Error) -> Error {
    match process::check_interrupt() {
        Err(interrupted) => interrupted.into(),
        Ok(()) => BuildFailure::unusable(&error).into(),
    }
}
