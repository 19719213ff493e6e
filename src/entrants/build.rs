//! Builds a bot once, before any game.

use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use tempfile::TempDir;

use super::build_lock::BuildLock;
use super::{Recipe, command, programs};
use crate::process::{self, Access, Confined, Launch, Sandbox, Sight, SpawnError, Supervisor};
use crate::text;

#[derive(Clone, Copy)]
pub struct BuildOptions {
    pub time_limit: Option<Duration>,
    /// Takes a folder with a manifest as built already.
    pub is_skipped: bool,
}

/// Why a bot cannot play at all.
#[derive(Clone, Debug)]
pub struct BuildFailure {
    pub reason: &'static str,
    pub message: String,
    /// What the build printed.
    pub output: Vec<u8>,
}

impl BuildFailure {
    pub(super) fn unusable(error: &Error) -> Self {
        let message = format!("{error:#}");
        Self {
            reason: "cannot_start",
            output: format!("{message}\n").into(),
            message,
        }
    }

    /// For when this is no submission's loss, but the user's mistake.
    pub fn into_error(self, name: &str) -> Error {
        let output = if self.reason == "build_failed" {
            &self.output[..]
        } else {
            &[]
        };
        let shown = text::ends(output, 40)
            .into_iter()
            .map(|line| format!("\n  | {line}"));
        anyhow!(
            "cannot run `{name}`: {}{}",
            self.message,
            shown.collect::<String>()
        )
    }
}

/// A program that is ready to start.
pub struct Built {
    run: Launch,
    sight: Sight,
    access: Access,
    _scratch: Option<TempDir>,
    _lock: Option<BuildLock>,
}

impl Built {
    pub fn program(&self) -> &Path {
        &self.run.program
    }

    /// The command for one game.
    pub fn launch(&self, sandbox: Option<&Sandbox>) -> Result<Confined> {
        confine(&self.run, sandbox, &self.sight, self.access)
    }
}

fn confine(
    launch: &Launch,
    sandbox: Option<&Sandbox>,
    sight: &Sight,
    access: Access,
) -> Result<Confined> {
    let Some(sandbox) = sandbox else {
        return Ok(Confined {
            launch: launch.clone(),
            _copy: None,
        });
    };
    let mut sight = sight.clone();
    // A manifest is other people's text: the program that it names must not open a way to anything else.
    let is_own = sight
        .folder
        .as_ref()
        .is_some_and(|folder| launch.program.starts_with(folder));
    if !is_own && !sandbox.is_hidden(&launch.program) {
        sight
            .read_only
            .extend(process::needed_to_run(&launch.program));
    }
    sandbox.confine(launch, &sight, access)
}

impl Recipe {
    pub fn has_build(&self, options: BuildOptions) -> bool {
        !self.builds.is_empty() && (self.scratch.is_some() || !options.is_skipped)
    }

    /// The outer error is the referee's own; the inner one is the bot's.
    pub fn build(
        mut self,
        supervisor: &mut Supervisor,
        sandbox: Option<&Sandbox>,
        options: BuildOptions,
    ) -> Result<Result<Built, BuildFailure>> {
        let mut lock = None;
        if !self.builds.is_empty() && self.scratch.is_none() {
            lock = BuildLock::take(self.parts(), self.has_build(options))?;
        }
        if self.has_build(options) && !lock.as_ref().is_some_and(|lock| lock.is_built) {
            let mut sight = self.sight.clone();
            if let Some(scratch) = &self.scratch {
                sight.folder = Some(scratch.path().to_owned());
                self.sight.read_only.push(scratch.path().to_owned());
            }
            let mut failure = None;
            for command in &self.builds {
                failure = run_build(command, supervisor, sandbox, &sight, options.time_limit)?;
                if failure.is_none() {
                    break;
                }
            }
            if let Some(failure) = failure {
                return Ok(Err(failure));
            }
        }
        lock.iter_mut().try_for_each(BuildLock::share)?;
        let run = match command::check_script(&self.run).and_then(|()| programs::locate(self.run)) {
            Ok(run) => run,
            Err(error) => return Ok(Err(BuildFailure::unusable(&error))),
        };
        let access = match sandbox.map(|sandbox| sandbox.throw_away_access(supervisor, &self.sight))
        {
            None => Access::Write,
            Some(Ok(access)) => access,
            // The sandbox works for others, so this bot's folder is the cause.
            Some(Err(error)) => {
                process::check_interrupt()?;
                return Ok(Err(BuildFailure::unusable(&error)));
            }
        };
        Ok(Ok(Built {
            run,
            sight: self.sight,
            access,
            _scratch: self.scratch,
            _lock: lock,
        }))
    }
}

fn run_build(
    command: &Launch,
    supervisor: &mut Supervisor,
    sandbox: Option<&Sandbox>,
    sight: &Sight,
    limit: Option<Duration>,
) -> Result<Option<BuildFailure>> {
    let unusable = |error: Error| {
        Ok(Some(BuildFailure::unusable(
            &error.context("its build cannot start"),
        )))
    };
    let located = match programs::locate(command.clone()) {
        Ok(located) => located,
        Err(error) => return unusable(error),
    };
    let (finished, is_late) = match supervisor.run(
        &confine(&located, sandbox, sight, Access::Write)?.launch,
        limit,
    ) {
        Err(error) if matches!(error.downcast_ref(), Some(SpawnError::Program(_))) => {
            return unusable(error);
        }
        ran => ran?,
    };
    let program = command.program.display();
    let message = match limit {
        Some(limit) if is_late => {
            format!(
                "its build timed out: `{program}` ran past --build-time {}",
                humantime::format_duration(limit)
            )
        }
        _ if finished.exit.is_success() => return Ok(None),
        _ => format!("its build failed: `{program}` {}", finished.exit),
    };
    Ok(Some(BuildFailure {
        reason: "build_failed",
        message,
        output: finished.stderr,
    }))
}
