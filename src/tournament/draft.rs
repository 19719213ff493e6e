//! The copies of a run that is being opened. They wait here until nothing can refuse the run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::entrants::files;
use crate::process;

pub const GAME: &str = "game";
pub const BOTS: &str = "bots";
pub const DEALS: &str = "deals";
pub const WRITTEN: &str = "written";

/// A temporary folder that is laid out like a run's.
pub struct Draft {
    /// Where the run's folder is, or will be.
    pub out: PathBuf,
    folder: TempDir,
}

impl Draft {
    /// Makes the draft in the nearest folder to `out` that exists, so that its copies can be renamed into the run.
    pub fn new(out: &Path) -> Result<Self> {
        let whole = std::path::absolute(out)?;
        let near = whole.ancestors().find(|folder| folder.is_dir());
        let near = near.unwrap_or(&whole);
        let folder = TempDir::with_prefix_in(files::temporary_prefix(), near)
            .with_context(|| format!("cannot write to {}: choose another --out", near.display()))?;
        Ok(Self {
            out: out.into(),
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Moves the game, each bot and each deal into the run's folder, in place of any old copy.
    pub fn install(self, run_folder: &Path) -> Result<()> {
        let mut copies = vec![self.path().join(GAME)];
        copies.retain(|game| game.exists());
        for bot in children(&self.path().join(BOTS)) {
            let name = bot.file_name().unwrap_or_default();
            let _ = fs::remove_dir_all(run_folder.join(WRITTEN).join(name));
            copies.push(bot);
        }
        for generator in children(&self.path().join(DEALS)) {
            copies.extend(children(&generator));
        }
        for copy in copies {
            let target = run_folder.join(copy.strip_prefix(self.path())?);
            let _ = fs::remove_dir_all(&target);
            fs::create_dir_all(target.with_file_name(""))
                .and_then(|()| process::rename(&copy, &target))
                .with_context(|| format!("cannot write {}", target.display()))?;
        }
        Ok(())
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Refuses a new run whose folder `name` would replace something in `out`.
pub fn check_free(out: &Path, name: &str) -> Result<()> {
    ensure!(
        out.join(name).symlink_metadata().is_err(),
        "{} already holds {name}: choose another --out",
        out.display()
    );
    Ok(())
}
