//! What a bot's commands find around them: variables, toolchains and files.
//! The aim is that a sound bot plays the same in a sandbox and out of one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::entrants::copies::{Copier, Listing, Snapshot};
use crate::entrants::files::{self, LeftOut, OUTPUT_FOLDER};
use crate::entrants::recipes::{Build, Recipe};
use crate::entrants::toolchains::variables::Variables;
use crate::entrants::toolchains::{installations, locate, programs, python};
use crate::process::{
    self, Access, Caps, Launch, Sandbox, SandboxOptions, SandboxPaths, Supervisor, User,
};
use crate::records::{RunFolder, Settings};

const RESULTS: &str = "results";

pub struct BotEnvironment {
    pub sandbox: Option<Sandbox>,
    pub(super) variables: Variables,
    settings: Settings,
    /// The secrets, and the bots' folders.
    hidden: Vec<PathBuf>,
}

/// A command whose program has been found, and all that it needs to see.
pub struct Prepared {
    pub launch: Launch,
    pub paths: SandboxPaths,
    /// Whether the program is one that the bot brought, and so is no toolchain.
    is_own_program: bool,
}

impl Prepared {
    pub fn folder(&self) -> &Path {
        self.launch.folder.as_deref().unwrap_or(Path::new("."))
    }

    pub fn confine(&self, sandbox: Option<&Sandbox>, access: Access) -> Result<Launch> {
        match sandbox {
            Some(sandbox) => sandbox.confine(&self.launch, &self.paths, access),
            None => Ok(self.launch.clone()),
        }
    }
}

impl BotEnvironment {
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
            let paths = visible.insert(installations::visible_paths(libraries));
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
                        installations::EXTRA_PATHS
                    ));
                }
            }
            paths.retain(|path| {
                user.zip(path.parent())
                    .is_none_or(|(user, folder)| user.can_reach(folder))
            });
        }
        let isolation = settings.is_isolated().then(|| SandboxOptions {
            toolchains: visible,
            home: installations::home(),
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
            settings: settings.clone(),
            hidden: Vec::new(),
        })
    }

    /// Keeps the bots' files from one another, and the secrets from them all.
    pub fn hide(&mut self, bots: impl Iterator<Item = PathBuf>, secrets: &[PathBuf]) -> Result<()> {
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(());
        };
        // A bot may be a system's program, such as /bin/sh, which the others need too.
        for path in bots.filter(|path| !installations::is_system(path)) {
            sandbox.hide_bot(&path);
            self.hidden.extend(Some(path).filter(|path| path.is_dir()));
        }
        // A copy leaves out the runs in `results` anyway, and the rest may be the bot's own.
        self.hidden.extend(
            secrets
                .iter()
                .filter(|it| *it != Path::new(RESULTS))
                .cloned(),
        );
        secrets.iter().try_for_each(|path| sandbox.hide(path))
    }

    /// If bots run as another user, gives that user a copy of this one, and its `output` folder.
    pub(super) fn copy_for_user(
        &self,
        mut recipe: Recipe,
        builds: &mut [Launch],
        output: Option<&Path>,
    ) -> Result<Recipe> {
        let Some(user) = self.sandbox.as_ref().and_then(Sandbox::user) else {
            return Ok(recipe);
        };
        if recipe.workspace.is_none() {
            recipe = self.check_out_in_place(recipe)?;
            if let Some(Build::Manifest(build) | Build::Compiler(build)) = &recipe.build {
                builds.fill(build.clone());
            }
        }
        if let Some(workspace) = &recipe.workspace {
            user.chown_all(workspace.top())?;
            if !self.settings.sandbox {
                for launch in builds.iter_mut().chain([&mut recipe.run]) {
                    launch
                        .env
                        .insert(0, ("HOME".into(), workspace.top().into()));
                }
            }
        }
        output.map_or(Ok(()), |output| user.chown_all(output))?;
        (recipe.libraries).retain(|path| path.parent().is_some_and(|it| user.can_reach(it)));
        Ok(recipe)
    }

    /// Moves a bot that would play where it lies into a workspace.
    fn check_out_in_place(&self, mut recipe: Recipe) -> Result<Recipe> {
        let mut own = recipe.own_paths();
        if recipe.folder.is_none() {
            own.extend(recipe.named_files(&self.settings).into_values());
            own.extend(headers_beside(&recipe));
            // A built-in bot is the referee's program, which may lie in root's home folder.
            own.extend(
                std::env::current_exe()
                    .ok()
                    .filter(|it| *it == recipe.run.program),
            );
        }
        let is_secret = |path: &PathBuf| self.sandbox.iter().any(|it| it.is_secret(path));
        let own = own.iter().filter(|path| !is_secret(path));
        let own = own
            .flat_map(process::canonicalize)
            .filter(|it| !installations::is_system(it));
        let workspace = Copier::new(&self.settings, &self.hidden, None)?.check_out(Snapshot {
            stored: "/".into(),
            base: "/".into(),
            names: Vec::from_iter(own.map(|path| path.components().skip(1).collect())),
            is_current: true,
            ..Snapshot::default()
        })?;
        let moved = |path: &Path| {
            process::canonicalize(Path::new(".").join(path)).map(|it| workspace.place(&it))
        };
        let build = match &mut recipe.build {
            Some(Build::Manifest(build) | Build::Compiler(build)) => Some(build),
            _ => None,
        };
        for launch in build.into_iter().chain([&mut recipe.run]) {
            let folder = process::canonicalize(launch.folder.take().unwrap_or(".".into()))?;
            launch.folder = Some(workspace.enter(&folder)?);
        }
        recipe.folder = Some(
            recipe
                .folder
                .as_deref()
                .map_or(Ok(workspace.top().into()), moved)?,
        );
        recipe.code.clear();
        Ok(recipe.in_workspace(workspace))
    }

    pub(super) fn for_build(
        &self,
        command: &Launch,
        recipe: &Recipe,
        output: Option<&Path>,
    ) -> Result<Prepared> {
        let mut paths = sandbox_paths(recipe, &self.settings);
        if let Some(output) = output {
            let own = paths.folder.replace(output.into());
            paths
                .read_only
                .extend(own.into_iter().chain(headers_beside(recipe)));
        }
        self.prepare(command, recipe, paths, output)
    }

    pub(super) fn for_game(&self, recipe: &Recipe, output: Option<&Path>) -> Result<Prepared> {
        let (mut paths, mut command) = (sandbox_paths(recipe, &self.settings), recipe.run.clone());
        paths.read_only.extend(output.map(Path::to_owned));
        // A course's class may write files, though the folder of a loose one is not its own.
        if let (Some(Build::Course(_)), None, true) =
            (&recipe.build, &paths.folder, self.settings.sandbox)
        {
            paths.folder = output.map(Path::to_owned);
            command.folder.clone_from(&paths.folder);
        }
        let mut run = self.prepare(&command, recipe, paths, output)?;
        locate::check_script(&run.launch)?;
        if !recipe.hidden_modules.is_empty()
            && python::is_python(&run.launch.program)
            && let Some(script) = programs::script_of(&run.launch)
        {
            python::preload(&mut run.launch, script, &recipe.hidden_modules);
        }
        Ok(run)
    }

    /// A command that starts the same toolchain, and has nothing of the bot's to fail on.
    pub(super) fn trial_of(&self, command: &Prepared) -> Option<Prepared> {
        let program = &command.launch.program;
        let args = programs::trial_arguments(program).filter(|_| !command.is_own_program)?;
        let mut launch = self
            .variables
            .apply(Launch::new(program, args), command.launch.clears_env);
        launch.folder.clone_from(&command.launch.folder);
        Some(Prepared {
            launch,
            paths: command.paths.clone(),
            is_own_program: false,
        })
    }

    fn prepare(
        &self,
        command: &Launch,
        recipe: &Recipe,
        mut paths: SandboxPaths,
        output: Option<&Path>,
    ) -> Result<Prepared> {
        let mut launch = self.variables.apply(command.clone(), recipe.is_version);
        for word in launch
            .args
            .iter_mut()
            .chain([launch.program.as_mut_os_string()])
        {
            let rest = word
                .to_str()
                .and_then(|word| word.strip_prefix(OUTPUT_FOLDER));
            if let Some((output, rest)) = output.zip(rest) {
                *word = format!("{}{rest}", output.display()).into();
            }
        }
        let mut launch = locate::through_interpreter(launch);
        let working_folder = launch.folder.clone().unwrap_or(".".into());
        let script = programs::script_of(&launch).map(|at| working_folder.join(&launch.args[at]));
        let beside_script = script.as_deref().and_then(Path::parent);
        let home = paths
            .folder
            .as_deref()
            .or(beside_script)
            .map(Path::to_owned);
        let is_rivals = |path: &Path| {
            let real = process::canonicalize(path).unwrap_or_default();
            let mut own = paths
                .folder
                .iter()
                .chain(&paths.read_only)
                .flat_map(process::canonicalize);
            self.sandbox.as_ref().is_some_and(|it| it.is_in_bot(path))
                && !own.any(|folder| real.starts_with(folder))
        };
        let venv = home.as_deref().and_then(python::venv_interpreter);
        let venv = venv.filter(|python| !python.parent().is_some_and(is_rivals));
        if let Some(python) = &venv {
            python::activate(&mut launch, python);
        }
        let launch = locate::locate(launch)?;
        let program = &launch.program;
        let is_in_folder = paths
            .folder
            .as_ref()
            .is_some_and(|it| program.starts_with(it))
            && !program.components().any(|part| part.as_os_str() == "..");
        let is_loose_file =
            paths.folder.is_none() && script.is_none() && command.program.components().count() > 1;
        let is_own_program = (is_in_folder || is_loose_file) && venv.as_ref() != Some(program);

        if let Some(sandbox) = self.sandbox.as_ref().filter(|_| self.settings.sandbox) {
            // Named again here, these are shown even if they are among a bot's files.
            let mut needed = installations::extra_paths();
            if !sandbox.is_hidden(program) {
                needed.extend(installations::needed_to_run(program));
            }
            for program in venv.iter().chain([program]) {
                needed.extend(python::needed_to_run(program, is_rivals));
            }
            for folder in [&*working_folder].into_iter().chain(beside_script) {
                needed.extend(installations::version_files(folder));
                if programs::name_of(program).starts_with("node") {
                    needed.extend(installations::nearest(
                        folder,
                        &["package.json", "node_modules"],
                    ));
                }
            }
            paths.read_only.extend(needed);
        }
        Ok(Prepared {
            launch,
            paths,
            is_own_program,
        })
    }
}

/// A bot's own files, which a sandbox shows to both its build and its games.
fn sandbox_paths(recipe: &Recipe, settings: &Settings) -> SandboxPaths {
    let (mut read_only, mut linked) = (recipe.libraries.clone(), Vec::new());
    if let Some(folder) = recipe.folder.as_ref().filter(|_| settings.sandbox) {
        let Listing { entries, left_out } = Listing::of(folder);
        // `results` is hidden whole, as it may hold thousands of runs. The bot's own files in it are shown again.
        let holds_run = |name| {
            (left_out.iter())
                .any(|it| it.0.starts_with(name) && RunFolder::is_run(&folder.join(&it.0)))
        };
        for (name, entry) in &entries {
            let is_in_results = entry
                .path()
                .parent()
                .is_some_and(|it| it.ends_with(RESULTS));
            if is_in_results && !entry.path_is_symlink() && !holds_run(name) {
                read_only.push(entry.path().into());
            }
        }
        let is_large = |reason| [LeftOut::Environment, LeftOut::BuildCache].contains(&reason);
        linked.extend(
            left_out
                .into_iter()
                .filter_map(|(name, reason)| is_large(reason).then_some(name)),
        );
    }
    // Other arguments are not shown, as a path there may be anything.
    if recipe.folder.is_none() {
        read_only.extend_from_slice(&recipe.code);
    }
    if let Some(workspace) = &recipe.workspace {
        read_only.extend_from_slice(&workspace.environments);
        let extra = installations::extra_paths()
            .into_iter()
            .flat_map(process::canonicalize);
        read_only.extend(extra.map(|path| workspace.place(&path)));
    }
    SandboxPaths {
        folder: recipe.folder.clone(),
        read_only,
        linked,
        temporary: None,
    }
}

/// The headers that a lone C or C++ file may include. One in a subfolder may be someone else's.
fn headers_beside(recipe: &Recipe) -> Vec<PathBuf> {
    let (
        Some(Build::Compiler(Launch {
            folder: Some(folder),
            ..
        })),
        None,
    ) = (&recipe.build, &recipe.folder)
    else {
        return Vec::new();
    };
    let mut paths = files::contents(folder).unwrap_or_default();
    paths.retain(|path| ["h", "hpp"].contains(&&*files::extension(path)) && !path.is_symlink());
    paths
}
