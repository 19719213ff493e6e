//! Builds a bot once, before any game, and tells its own failures from the machine's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::environment::{BotEnvironment, Prepared};
use super::failure::BuildFailure;
use crate::entrants::copies::Workspace;
use crate::entrants::files;
use crate::entrants::recipes::{Build, Recipe, java};
use crate::entrants::toolchains::{installations, programs};
use crate::process::{self, Access, Completed, Launch, Sandbox, SpawnError, Supervisor};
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
    access: Access,
    /// The copy that it plays in, if it does not play where it lies.
    pub workspace: Option<Workspace>,
    _folders: (Option<TempDir>, Option<Arc<TempDir>>),
}

impl Built {
    /// The command for one game.
    pub fn launch(&self, sandbox: Option<&Sandbox>) -> Result<Launch> {
        self.run.confine(sandbox, self.access)
    }

    /// Fails if a game's stderr shows that the machine had run out of something.
    pub fn check_shortage(&self, stderr: &[u8]) -> Result<()> {
        process::check_shortage(stderr, self.run.folder())
    }
}

/// Builds the bots of one run.
pub struct Builder {
    pub environment: BotEnvironment,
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
        warn: impl Fn(String),
    ) -> Result<Self> {
        Ok(Self {
            environment: BotEnvironment::new(settings, supervisor, warn)?,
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
        java::fit(&mut recipe.run, &self.settings);
        let (output, temporary) = output_folder(&recipe)?;
        let mut commands = Vec::new();
        if self.options.will_build(&recipe) {
            commands = self
                .build_commands(&recipe, output.as_deref())
                .map_err(into_failure)?;
        }
        let mut recipe = (self.environment)
            .copy_for_user(recipe, &mut commands, output.as_deref())
            .map_err(into_failure)?;
        let mut outcome = Ok(());
        for command in &commands {
            outcome = self.run_build(command, &recipe, output.as_deref(), supervisor);
            // Not every tool says that the disk was the cause, and the build may have just filled it.
            let folder = output.as_deref().unwrap_or(recipe.working_folder());
            process::check_disk(folder, LEAST_FREE_BYTES)?;
            match &outcome {
                Err(error) if error.is::<BuildFailure>() => process::check_writable(folder)?,
                _ => break,
            }
        }
        outcome?;
        recipe
            .workspace
            .iter_mut()
            .for_each(Workspace::record_build);
        let run = self.environment.for_game(&recipe, output.as_deref());
        let run = run.map_err(into_failure)?;
        let access = match &self.environment.sandbox {
            // The sandbox works for others, so this bot's folder is the likely cause of a failure.
            Some(sandbox) => sandbox
                .game_access(supervisor, &run.paths)
                .map_err(into_failure)?,
            None => Access::Write,
        };
        self.try_toolchain(&run, access, supervisor)?;
        Ok(Built {
            run,
            access,
            workspace: recipe.workspace,
            _folders: (temporary, self.environment.variables.python_hook.clone()),
        })
    }

    /// The commands to try in turn, until one succeeds.
    fn build_commands(&self, recipe: &Recipe, output: Option<&Path>) -> Result<Vec<Launch>> {
        if let Some(output) = output {
            // Classes of an earlier build must not outlast their sources.
            let _ = ["sources", "classes"].map(|old| std::fs::remove_dir_all(output.join(old)));
        }
        Ok(match (&recipe.build, output) {
            (Some(Build::Manifest(command) | Build::Compiler(command)), _) => vec![command.clone()],
            (Some(Build::Java(folder, sources)), Some(output)) => {
                vec![java::stage_plain(folder, sources, output)?]
            }
            (Some(Build::Course(class)), Some(output)) => {
                java::stage(class, output, self.settings.is_isolated())?
            }
            _ => Vec::new(),
        })
    }

    fn run_build(
        &self,
        command: &Launch,
        recipe: &Recipe,
        output: Option<&Path>,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let unusable =
            |error: anyhow::Error| BuildFailure::unusable(&error.context("its build cannot start"));
        let mut build = self
            .environment
            .for_build(command, recipe, output)
            .map_err(unusable)?;
        self.try_toolchain(&build, Access::Write, supervisor)?;
        let own = (build.paths.folder.as_ref()).filter(|_| self.settings.sandbox);
        let temporary = own.and_then(|own| TempDir::with_prefix_in(".tilejudge-", own).ok());
        build.paths.temporary = temporary.as_ref().map(|it| it.path().into());
        let launch = build.confine(self.environment.sandbox.as_ref(), Access::Write)?;
        let limit = self.options.time_limit;
        let mut attempt = || -> Result<(Completed, bool)> {
            supervisor
                .run(&launch, limit)
                .map_err(|error| match error.downcast_ref() {
                    Some(SpawnError::Program(_)) => unusable(error).into(),
                    _ => error,
                })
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
        Err(match programs::missing_from(&finished.stderr) {
            Some(tool) => BuildFailure::of_toolchain(format!(
                "its build needs `{tool}`, which is not installed"
            )),
            None => BuildFailure::of_build(
                message,
                match &recipe.workspace {
                    Some(workspace) => workspace.with_original_paths(&finished.stderr),
                    None => finished.stderr,
                },
            ),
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
        let Some(trial) = self.environment.trial_of(command) else {
            return Ok(());
        };
        let program = &trial.launch.program;
        let key = (
            program.clone(),
            installations::version_files(command.folder()),
        );
        let tried = || self.tried.lock().unwrap();
        if tried().contains(&key) {
            return Ok(());
        }
        let sandbox = self.environment.sandbox.as_ref();
        let problem = match supervisor.run(&trial.confine(sandbox, access)?, Some(TRIAL_TIME)) {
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
            let extra = installations::EXTRA_PATHS;
            place = format!(" in the sandbox (list any folder that it lacks in {extra})");
        }
        let message = format!("{} does not start{place}: {problem}", program.display());
        Err(BuildFailure::of_toolchain(message).into())
    }
}

/// The folder for a compiler's output, unless the bot's manifest decides that.
fn output_folder(recipe: &Recipe) -> Result<(Option<PathBuf>, Option<TempDir>)> {
    if matches!(recipe.build, None | Some(Build::Manifest(_))) {
        return Ok((None, None));
    } else if let Some(folder) = recipe.workspace.as_ref().and_then(Workspace::cached_output) {
        std::fs::create_dir_all(&folder)?;
        return Ok((Some(folder), None));
    }
    let folder = files::temporary_folder()?;
    Ok((Some(folder.path().into()), Some(folder)))
}

/// Makes an error a failure of one bot, unless an interrupt was behind it.
fn into_failure(error: anyhow::Error) -> anyhow::Error {
    match process::check_interrupt() {
        Err(interrupted) => interrupted.into(),
        Ok(()) => BuildFailure::unusable(&error).into(),
    }
}
