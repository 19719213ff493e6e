//! What a bot's commands find around them: variables, toolchains and files.
//! The aim is that a sound bot plays the same in a sandbox and out of one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::sandbox_paths::{self, RESULTS};
use crate::entrants::copies::Workspace;
use crate::entrants::files::OUTPUT_FOLDER;
use crate::entrants::recipes::{Build, Recipe, redirect};
use crate::entrants::toolchains::variables::Variables;
use crate::entrants::toolchains::{installations, locate, programs, python};
use crate::process::{self, Caps, Launch, Sandbox, SandboxOptions, SandboxPaths, Supervisor, User};
use crate::records::Settings;

pub struct BotEnvironment {
    pub sandbox: Option<Sandbox>,
    pub variables: Variables,
    pub settings: Settings,
    /// The real paths of the bots' own files and folders.
    bots: HashSet<PathBuf>,
    /// What no copy of a bot may hold: the secrets, and the bots' folders.
    pub uncopied: Vec<PathBuf>,
}

/// A command whose program has been found, and all that it needs to see.
#[derive(Clone)]
pub struct Prepared {
    pub launch: Launch,
    pub paths: SandboxPaths,
    /// Whether the program is one that the bot brought, and so is no toolchain.
    pub is_own_program: bool,
}

impl Prepared {
    pub fn folder(&self) -> &Path {
        self.launch.folder.as_deref().unwrap_or(Path::new("."))
    }
}

impl BotEnvironment {
    pub fn new(settings: &Settings, supervisor: &mut Supervisor) -> Result<Self> {
        let user = settings.run_as.as_deref().map(User::find).transpose()?;
        let variables = Variables::new(settings, user)?;
        let mut sandbox = None;
        if settings.is_isolated() {
            let toolchains = || sandbox_paths::toolchains(&variables, user, supervisor);
            let options = SandboxOptions {
                toolchains: settings.sandbox.then(toolchains),
                home: installations::home(),
                user,
                caps: Caps {
                    processes: settings.processes,
                    bytes: settings.disk_bytes,
                    ..Caps::default()
                },
            };
            sandbox = Some(Sandbox::new(options, supervisor)?);
        }
        Ok(Self {
            sandbox,
            variables,
            settings: settings.clone(),
            bots: HashSet::new(),
            uncopied: Vec::new(),
        })
    }

    pub fn hide(&mut self, bots: Vec<PathBuf>, secrets: &[PathBuf]) -> Result<()> {
        for path in bots {
            self.bots.insert(installations::real(&path));
            // A bot may be a system's program, such as /bin/sh, which the others need too.
            if let Some(sandbox) = &mut self.sandbox
                && !installations::is_system(&path)
            {
                sandbox.hide_bot(&path);
                self.uncopied.extend(path.is_dir().then_some(path));
            }
        }
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(());
        };
        for path in secrets {
            sandbox.hide(path)?;
            // A copy leaves out the runs in `results` anyway, and the rest may be the bot's own.
            if path != Path::new(RESULTS) {
                self.uncopied.push(path.clone());
            }
        }
        Ok(())
    }

    pub fn confine(&self, command: &Prepared) -> Result<Launch> {
        match &self.sandbox {
            Some(sandbox) => sandbox.confine(&command.launch, &command.paths),
            None => Ok(command.launch.clone()),
        }
    }

    pub fn for_build(&self, command: &Launch, recipe: &Recipe) -> Result<Prepared> {
        let mut paths = sandbox_paths::own(recipe, &self.settings);
        if let Some(output) = &recipe.output {
            paths.read_only.extend(paths.folder.replace(output.into()));
            paths
                .read_only
                .extend(sandbox_paths::headers_beside(recipe));
        }
        self.prepare(command.clone(), recipe, paths)
    }

    pub fn for_game(&self, recipe: &Recipe) -> Result<Prepared> {
        let mut command = recipe.run.clone();
        let mut paths = sandbox_paths::own(recipe, &self.settings);
        paths.read_only.extend(recipe.output.clone());
        // A course's class may write files, though the folder of a loose one is not its own.
        let is_course_class = matches!(recipe.build, Some(Build::Course(_)));
        if is_course_class && paths.folder.is_none() && self.settings.sandbox {
            paths.folder = recipe.output.clone();
            command.folder = recipe.output.clone();
        }
        let mut run = self.prepare(command, recipe, paths)?;
        locate::check_script(&run.launch)?;
        // Under `--run-as`, a lone script has its whole workspace for a folder.
        let top = recipe.workspace.as_ref().map(Workspace::top);
        if recipe.folder.is_none() || recipe.folder.as_deref() == top {
            let is_bot =
                |path: &Path| path.exists() && self.bots.contains(&installations::real(path));
            python::preload_hidden_modules(&mut run.launch, is_bot);
        }
        Ok(run)
    }

    fn prepare(
        &self,
        mut command: Launch,
        recipe: &Recipe,
        mut paths: SandboxPaths,
    ) -> Result<Prepared> {
        let is_path = command.program.components().count() > 1;
        let program = command.program.as_mut_os_string();
        for word in command.args.iter_mut().chain([program]) {
            if let Some(output) = &recipe.output
                && let Some(rest) = word.to_string_lossy().strip_prefix(OUTPUT_FOLDER)
            {
                *word = format!("{}{rest}", output.display()).into();
            }
        }
        // Another user cannot write the referee's home folder, and only a sandbox brings a new one.
        if let Some(workspace) = &recipe.workspace
            && self.settings.run_as.is_some()
            && !self.settings.sandbox
        {
            let home = ("HOME".into(), workspace.top().into());
            command.env.insert(0, home);
        }
        let mut launch = locate::adapt(self.variables.apply(command, recipe.is_version));
        // The user's own lists of libraries, such as PYTHONPATH, may lead into the original.
        for (name, value) in &mut launch.env {
            if let Some(workspace) = &recipe.workspace
                && name != "PATH"
                && name.as_encoded_bytes().ends_with(b"PATH")
            {
                redirect(value, workspace);
            }
        }
        let working_folder = launch.folder.clone().unwrap_or(".".into());
        let script =
            programs::script_index(&launch).map(|at| working_folder.join(&launch.args[at]));
        let beside_script = script.as_deref().and_then(Path::parent);
        let is_rivals = |path: &Path| self.is_rivals(path, &paths);
        let venv = [".venv", "venv"].iter().find_map(|name| {
            let venv = paths.folder.as_deref().or(beside_script)?.join(name);
            python::venv_interpreter(&venv).filter(|python| !python.parent().is_some_and(is_rivals))
        });
        if let Some(python) = &venv {
            python::activate(&mut launch, python);
        }
        let mut launch = locate::find(launch)?;
        let copies = recipe
            .workspace
            .as_ref()
            .map_or(Vec::new(), Workspace::copies);
        let hook = self.variables.add_python_hook(&mut launch, &copies)?;
        let program = &launch.program;
        let is_in_venv = venv.iter().any(|it| it.parent() == program.parent());
        let is_own_program = match &paths.folder {
            _ if is_in_venv => false,
            Some(folder) => program.starts_with(folder) && !program.iter().any(|part| part == ".."),
            None => script.is_none() && is_path,
        };
        if let Some(sandbox) = self.sandbox.as_ref().filter(|_| self.settings.sandbox) {
            // Named again here, these are shown even if they are among a bot's files.
            let mut needed = installations::extra_paths();
            needed.extend(hook);
            if !sandbox.is_hidden(program) {
                needed.extend(installations::needed_to_run(program));
            }
            for program in venv.iter().chain([program]) {
                needed.extend(python::needed_to_run(program, is_rivals));
            }
            for folder in [&*working_folder].into_iter().chain(beside_script) {
                needed.extend(installations::version_files(folder));
                if programs::name_of(program).starts_with("node") {
                    let names = ["package.json", "node_modules"];
                    needed.extend(installations::nearest(folder, &names));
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

    /// Whether a path lies in a hidden bot, other than the one that has the paths `own`.
    fn is_rivals(&self, path: &Path, own: &SandboxPaths) -> bool {
        let real = process::canonicalize(path).unwrap_or_default();
        let own = own.folder.iter().chain(&own.read_only);
        let mut own = own.flat_map(process::canonicalize);
        self.sandbox.iter().any(|sandbox| sandbox.is_in_bot(path))
            && !own.any(|own| real.starts_with(own))
    }
}
