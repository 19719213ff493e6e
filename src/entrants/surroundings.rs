//! What a bot's commands find around them: variables, toolchains and files.
//! The aim is that a sound bot plays the same in a sandbox and out of one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::variables::Variables;
use super::{Recipe, command, programs, python, toolchains};
use crate::process::{
    self, Access, Caps, Confined, Isolation, Launch, Sandbox, Sight, Supervisor, User,
};
use crate::records::Settings;

pub struct Surroundings {
    pub sandbox: Option<Sandbox>,
    variables: Variables,
    /// Whether commands see only what they are shown.
    has_bubblewrap: bool,
}

/// A command whose program has been found, and all that it needs to see.
pub struct Prepared {
    pub launch: Launch,
    pub sight: Sight,
    /// Whether the program is one that the bot brought, and so is no toolchain.
    is_own_program: bool,
}

impl Prepared {
    pub fn folder(&self) -> &Path {
        self.launch.folder.as_deref().unwrap_or(Path::new("."))
    }

    pub fn confine(&self, sandbox: Option<&Sandbox>, access: Access) -> Result<Confined> {
        match sandbox {
            Some(sandbox) => sandbox.confine(&self.launch, &self.sight, access),
            None => Ok(Confined {
                launch: self.launch.clone(),
                _copy: None,
            }),
        }
    }
}

impl Surroundings {
    pub fn new(
        settings: &Settings,
        supervisor: &mut Supervisor,
        warn: impl Fn(String),
    ) -> Result<Self> {
        process::take_limit_warnings().into_iter().for_each(&warn);
        let user = settings.run_as.as_deref().map(User::find).transpose()?;
        let variables = Variables::new(&settings.env, settings.is_isolated(), user, &warn);
        let mut visible = None;
        if settings.sandbox {
            let (names, mut libraries): (Vec<_>, Vec<_>) =
                variables.search_paths().into_iter().unzip();
            let named = libraries.clone();
            libraries.extend(python::module_folders(supervisor));
            let paths = visible.insert(toolchains::visible_paths(libraries));
            for (name, path) in names.into_iter().zip(named) {
                if name == "PATH" {
                    continue;
                } else if !path.exists() {
                    warn(format!(
                        "{name} names {}, which the sandbox does not look for from each bot's folder: \
                         give its whole path",
                        path.display()
                    ));
                } else if !paths.contains(&path) {
                    warn(format!(
                        "{name} names {}, which the sandbox hides as it holds your own files: \
                         move the libraries to a folder of their own, or list it in {}",
                        path.display(),
                        toolchains::EXTRA_PATHS
                    ));
                }
            }
            paths.retain(|path| {
                user.zip(path.parent())
                    .is_none_or(|(user, folder)| user.can_reach(folder))
            });
        }
        let isolation = settings.is_isolated().then(|| Isolation {
            toolchains: visible,
            home: toolchains::home(),
            user,
            caps: Caps {
                processes: settings.processes,
                bytes: settings.disk_bytes,
                ..Caps::default()
            },
        });
        Ok(Self {
            sandbox: isolation
                .map(|isolation| Sandbox::new(isolation, supervisor))
                .transpose()?,
            variables,
            has_bubblewrap: settings.sandbox,
        })
    }

    /// Keeps the bots' files from one another, and the secrets from them all.
    pub fn hide(&mut self, bots: impl Iterator<Item = PathBuf>, secrets: &[PathBuf]) -> Result<()> {
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(());
        };
        // A bot may be a system's program, such as /bin/sh, which the others need too.
        bots.filter(|path| !toolchains::is_system(path))
            .for_each(|path| sandbox.hide_bot(&path));
        secrets.iter().try_for_each(|path| sandbox.hide(path))
    }

    /// If the bot is to run as another user, moves it to a copy that this user owns.
    /// The copy repeats each file's whole path, so relative paths mean what they did.
    pub(super) fn hand_over(&self, recipe: &mut Recipe) -> Result<Option<TempDir>> {
        let Some((sandbox, user)) = self.sandbox.as_ref().and_then(|it| Some((it, it.user()?)))
        else {
            return Ok(None);
        };
        let copy = TempDir::with_prefix("tilejudge-").context("cannot make a temporary folder")?;
        let scratch = recipe
            .scratch
            .as_ref()
            .map(|scratch| scratch.path().to_owned());
        let is_in_scratch = |path: &Path| scratch.as_ref().is_some_and(|it| path.starts_with(it));
        let moved = |path: &Path| -> Result<PathBuf> {
            let real = process::canonicalize(path)?;
            Ok(copy
                .path()
                .join(real.components().skip(1).collect::<PathBuf>()))
        };
        let mut own: Vec<PathBuf> = recipe.sight.folder.iter().cloned().collect();
        if own.is_empty() {
            own.clone_from(&recipe.sources);
            // A built-in bot is the referee's program, which may lie in root's home folder.
            own.extend(
                std::env::current_exe()
                    .ok()
                    .filter(|referee| *referee == recipe.run.program),
            );
        }
        own.retain(|path| path.exists() && !is_in_scratch(path) && !sandbox.is_secret(path));
        for path in &own {
            sandbox.copy_into(path, &moved(path)?)?;
        }
        let commands = recipe.builds.iter_mut().chain([&mut recipe.run]);
        for launch in commands.filter(|launch| !launch.folder.as_deref().is_some_and(is_in_scratch))
        {
            let folder = launch.folder.take().unwrap_or(".".into());
            let words = launch
                .args
                .iter_mut()
                .chain([launch.program.as_mut_os_string()]);
            for word in words {
                if own.iter().any(|path| path == word) && recipe.sight.folder.is_none() {
                    *word = moved(word.as_ref())?.into();
                } else if Path::new(word).starts_with("..") {
                    *word = std::path::absolute(folder.join(&word))?.into();
                }
            }
            std::fs::create_dir_all(launch.folder.insert(moved(&folder)?))?;
            if !self.has_bubblewrap {
                launch.env.insert(0, ("HOME".into(), copy.path().into()));
            }
        }
        recipe.sight.folder = match recipe.sight.folder.take() {
            Some(folder) if is_in_scratch(&folder) => Some(folder),
            Some(folder) => Some(moved(&folder)?),
            None => Some(copy.path().into()),
        };
        recipe.sight.read_only.retain(|path| {
            !own.contains(path) && path.parent().is_some_and(|it| user.can_reach(it))
        });
        for folder in scratch.iter().map(AsRef::as_ref).chain([copy.path()]) {
            user.take_over(folder)?;
        }
        Ok(Some(copy))
    }

    pub(super) fn for_build(&self, command: &Launch, recipe: &Recipe) -> Result<Prepared> {
        let mut sight = recipe.sight.clone();
        sight.folder = recipe
            .scratch
            .as_ref()
            .map(|scratch| scratch.path().into())
            .or(sight.folder);
        self.prepare(command, sight)
    }

    pub(super) fn for_game(&self, recipe: &Recipe) -> Result<Prepared> {
        let mut sight = recipe.sight.clone();
        sight
            .read_only
            .extend(recipe.scratch.as_ref().map(|scratch| scratch.path().into()));
        let mut run = self.prepare(&recipe.run, sight)?;
        command::check_script(&run.launch)?;
        if !recipe.hidden_modules.is_empty()
            && python::is_python(&run.launch.program)
            && let Some(script) = command::script_of(&run.launch)
        {
            python::preload(&mut run.launch, script, &recipe.hidden_modules);
        }
        Ok(run)
    }

    /// A command that starts the same toolchain, and has nothing of the bot's to fail on.
    pub(super) fn trial_of(&self, command: &Prepared) -> Option<Prepared> {
        let program = &command.launch.program;
        let args = toolchains::trial_arguments(program).filter(|_| !command.is_own_program)?;
        let mut launch = self.variables.apply(Launch::new(program, args));
        launch.folder.clone_from(&command.launch.folder);
        Some(Prepared {
            launch,
            sight: command.sight.clone(),
            is_own_program: false,
        })
    }

    fn prepare(&self, command: &Launch, mut sight: Sight) -> Result<Prepared> {
        let mut launch = programs::through_interpreter(self.variables.apply(command.clone()));
        let working_folder = launch.folder.clone().unwrap_or(".".into());
        let script = command::script_of(&launch).map(|at| working_folder.join(&launch.args[at]));
        let beside_script = script.as_deref().and_then(Path::parent);
        let home = sight
            .folder
            .as_deref()
            .or(beside_script)
            .map(Path::to_owned);
        let is_rivals = |path: &Path| {
            let is_own = |folder: &PathBuf| {
                process::canonicalize(path).is_ok_and(|it| it.starts_with(folder))
            };
            self.sandbox.as_ref().is_some_and(|it| it.is_in_bot(path))
                && !sight.folder.as_ref().is_some_and(is_own)
        };
        let venv = home.as_deref().and_then(python::venv_interpreter);
        let venv = venv.filter(|python| !python.parent().is_some_and(is_rivals));
        if let Some(python) = &venv {
            python::activate(&mut launch, python);
        }
        let launch = programs::locate(launch)?;
        let program = &launch.program;
        let is_in_folder = sight
            .folder
            .as_ref()
            .is_some_and(|it| program.starts_with(it))
            && !program.components().any(|part| part.as_os_str() == "..");
        let is_loose_file =
            sight.folder.is_none() && script.is_none() && command.program.components().count() > 1;
        let is_own_program = (is_in_folder || is_loose_file) && venv.as_ref() != Some(program);

        if let Some(sandbox) = self.sandbox.as_ref().filter(|_| self.has_bubblewrap) {
            // Named again here, these are shown even if they are among a bot's files.
            let mut needed = toolchains::extra_paths();
            if !sandbox.is_hidden(program) {
                needed.extend(toolchains::needed_to_run(program));
            }
            for program in venv.iter().chain([program]) {
                needed.extend(python::needed_to_run(program, is_rivals));
            }
            for folder in [&*working_folder].into_iter().chain(beside_script) {
                needed.extend(toolchains::version_files(folder));
                if programs::name_of(program).starts_with("node") {
                    needed.extend(toolchains::nearest(
                        folder,
                        &["package.json", "node_modules"],
                    ));
                }
            }
            sight.read_only.extend(needed);
        }
        Ok(Prepared {
            launch,
            sight,
            is_own_program,
        })
    }
}
