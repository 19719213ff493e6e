//! How to build and run a program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::copy::Restored;
use super::java;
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
    /// The run's own, as `--env` takes them.
    pub variables: Vec<String>,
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
        self.variables.clone_from(&settings.env);
        self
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
