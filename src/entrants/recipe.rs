//! How to build and run a program.

use std::env;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::copy::Restored;
use super::files::{self, Parts, is_source};
use super::java;
use super::toolchains::{self, PATH_VARIABLES};
use super::variables::{self, Variables};
use crate::process::{self, Launch, Sight};
use crate::records::Settings;
use crate::text;

#[derive(Default)]
pub struct Recipe {
    /// Tried in turn until one succeeds.
    pub builds: Vec<Launch>,
    /// A temporary folder that the build writes, in place of the bot's own.
    pub scratch: Option<TempDir>,
    /// The copy that it runs from, if it is a kept version.
    pub restored: Option<Restored>,
    pub run: Launch,
    /// What it needs to see in a sandbox.
    pub sight: Sight,
    /// The files and folders whose change makes it another bot.
    pub sources: Vec<PathBuf>,
    /// The files there that it says it writes.
    pub outputs: Option<Vec<glob::Pattern>>,
    /// Data files that it was given copies of. They need no watching, but a kept version needs them.
    pub resources: Vec<PathBuf>,
    /// The user's own folders where its interpreter looks for modules.
    pub libraries: Vec<PathBuf>,
    /// The other files and folders that its command or its variables name.
    pub inputs: Vec<PathBuf>,
    /// The library modules that other bots beside its script are named after.
    pub hidden_modules: Vec<&'static str>,
}

/// A path from a folder, with no `./` in it.
fn within(folder: &Path, path: &Path) -> PathBuf {
    folder.join(PathBuf::from_iter(
        path.components().filter(|it| *it != Component::CurDir),
    ))
}

impl Recipe {
    /// A program that needs no build and no other file.
    pub fn ready(run: Launch) -> Self {
        let sight = Sight {
            folder: None,
            read_only: vec![run.program.clone()],
        };
        Self {
            run,
            sight,
            ..Self::default()
        }
    }

    /// Suits it to a run's limits and variables.
    pub fn fitted(mut self, settings: &Settings) -> Self {
        java::fit(&mut self.run, settings);
        let run = Variables::new(&settings.env, true, None, drop).apply(self.run.clone());
        let lists = ["PYTHONPATH", "NODE_PATH"].map(|name| variables::value(&run, name));
        let (home, here) = (run.folder.clone().unwrap_or_default(), env::current_dir());
        // A folder elsewhere is an installed library's.
        let is_own = |path: &PathBuf| {
            path.is_relative() || here.as_ref().is_ok_and(|here| path.starts_with(here))
        };
        let folders = lists.into_iter().flatten().flat_map(env::split_paths);
        self.libraries = folders.filter(is_own).map(|it| home.join(it)).collect();
        self.inputs = self.named_inputs(&settings.env, &home);
        self
    }

    /// A word may be a folder's name by chance, so a folder must be a value, and lie below `home`.
    fn named_inputs(&self, variables: &[String], home: &Path) -> Vec<PathBuf> {
        let args = Vec::from_iter(self.run.args.iter().filter_map(|arg| arg.to_str()));
        let own =
            (self.run.env.iter()).filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        let flags = args.windows(2).map(|pair| (pair[0], pair[1]));
        let settings = (variables
            .iter()
            .map(String::as_str)
            .chain(args.iter().copied()))
        .filter_map(|word| word.split_once('='));
        let values = (own
            .chain(settings)
            .chain(flags.filter(|(flag, _)| flag.starts_with("--"))))
        .filter(|(name, _)| !PATH_VARIABLES.contains(name))
        .map(|(_, value)| Path::new(value));
        let is_below = |path: &Path| {
            path.file_name().is_some()
                && path.is_relative()
                && !path.iter().any(|part| part == "..")
        };
        let values = values.filter(|path| is_below(path) || home.join(path).is_file());
        let files = args
            .iter()
            .map(Path::new)
            .filter(|path| home.join(path).is_file());
        let mut inputs = Vec::from_iter(values.chain(files).map(|path| within(home, path)));
        // A built-in bot has no sources, and reads no file.
        inputs.retain(|path| {
            !self.sources.is_empty() && !self.sources.contains(path) && self.scratch.is_none()
        });
        inputs
    }

    pub fn parts(&self) -> Parts {
        let home = self.run.folder.clone().unwrap_or_default();
        let mut scripts = Vec::new();
        for (index, arg) in self.run.args.iter().enumerate() {
            if index > 0 && self.run.args[index - 1] == "-m" {
                let module = arg.to_string_lossy().replace('.', "/");
                scripts.extend([".py", "/__main__.py"].map(|end| home.join(module.clone() + end)));
            } else if is_source(arg.as_ref())
                && Path::new(arg).extension().is_some_and(|end| end != "jar")
            {
                scripts.push(home.join(arg));
            }
        }
        // A script that is run by itself, through its `#!` line.
        scripts.extend(
            self.sources
                .first()
                .filter(|first| {
                    is_source(first)
                        && self
                            .run
                            .program
                            .ends_with(first.file_name().unwrap_or_default())
                })
                .cloned(),
        );
        scripts.retain(|script| script.is_file());
        if !self.builds.is_empty() && self.scratch.is_none() {
            // What it compiles may include a file from outside its folder.
            let own = [home.clone(), home.join("src")]
                .into_iter()
                .flat_map(|it| files::contents(&it));
            let looks_up = |file: &PathBuf| {
                text::read(file, text::MIB).is_ok_and(|code| code.contains("\"../"))
            };
            scripts.extend(
                own.flatten()
                    .filter(|file| is_source(file) && file.is_file() && looks_up(file)),
            );
        }
        let mut sources = self.sources.clone();
        // A program that was built by hand may lie in a cache, such as `target`.
        if let (Some(folder), []) = (&self.run.folder, &self.builds[..])
            && self.run.program.components().count() > 1
            && toolchains::trial_arguments(&self.run.program).is_none()
        {
            sources.push(process::program_file(&within(folder, &self.run.program)));
        }
        Parts {
            sources,
            libraries: self.libraries.clone(),
            inputs: self.inputs.clone(),
            scripts,
            home,
            outputs: self.outputs.clone(),
            is_trusted: false,
        }
    }

    /// Commands that run in a folder, and a name for them.
    pub(super) fn in_folder(
        folder: &Path,
        name: Option<&str>,
        build: &[String],
        run: &[String],
        args: &[String],
    ) -> Result<(Self, String)> {
        let folder = process::canonicalize(folder)
            .with_context(|| format!("cannot find {}", folder.display()))?;
        let launch =
            |(program, args): (&String, &[String])| Launch::new(program, args).in_folder(&folder);
        let name = name.map_or_else(
            || folder.file_name().unwrap_or_default().to_string_lossy(),
            Into::into,
        );
        let recipe = Self {
            builds: build.split_first().map(launch).into_iter().collect(),
            run: launch((&run[0], &[&run[1..], args].concat())),
            sight: Sight {
                folder: Some(folder.clone()),
                read_only: Vec::new(),
            },
            sources: vec![folder.clone()],
            ..Self::default()
        };
        Ok((recipe, [&[name.into_owned()], args].concat().join(" ")))
    }
}
