//! How to build and run a program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::process::{self, Launch, Sight};

pub struct Recipe {
    /// Tried in turn until one succeeds.
    pub builds: Vec<Launch>,
    /// A temporary folder that the build writes, in place of the bot's own.
    pub scratch: Option<TempDir>,
    pub run: Launch,
    /// What it needs to see in a sandbox.
    pub sight: Sight,
    /// The files and folders whose change makes it another bot.
    pub sources: Vec<PathBuf>,
}

impl Recipe {
    /// A program that needs no build and no other file.
    pub fn ready(run: Launch) -> Self {
        let sight = Sight {
            folder: None,
            read_only: vec![run.program.clone()],
        };
        Self {
            builds: Vec::new(),
            scratch: None,
            run,
            sight,
            sources: Vec::new(),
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
            scratch: None,
            run: launch((&run[0], &[&run[1..], args].concat())),
            sight: Sight {
                folder: Some(folder.clone()),
                read_only: Vec::new(),
            },
            sources: vec![folder.clone()],
        };
        Ok((recipe, [&[name.into_owned()], args].concat().join(" ")))
    }
}
