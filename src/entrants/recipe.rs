//! How to build and run a program.

use std::env;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::copy::Restored;
use super::files::{Parts, is_source};
use super::variables::{self, Variables};
use super::{java, toolchains};
use crate::process::{self, Launch, Sight};
use crate::records::Settings;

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
    /// The library modules that other bots beside its script are named after.
    pub hidden_modules: Vec<&'static str>,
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
        self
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
        let mut sources = self.sources.clone();
        // A program that was built by hand may lie in a cache, such as `target`.
        if let (Some(folder), []) = (&self.run.folder, &self.builds[..])
            && self.run.program.components().count() > 1
            && toolchains::trial_arguments(&self.run.program).is_none()
        {
            let program = self
                .run
                .program
                .components()
                .filter(|it| *it != Component::CurDir);
            sources.push(process::program_file(
                &folder.join(PathBuf::from_iter(program)),
            ));
        }
        Parts {
            sources,
            libraries: self.libraries.clone(),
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
