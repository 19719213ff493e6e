//! The copies of a run that is being opened. They wait here until nothing can refuse the run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::process;

pub const GAME: &str = "game";
pub const BOTS: &str = "bots";
pub const WRITTEN: &str = "written";

/// A temporary folder that is laid out like a run's.
pub struct Draft {
    /// Where the run's folder is, or will be.
    pub out: PathBuf,
    pub folder: Option<TempDir>,
}

impl Draft {
    /// The draft's `part`. The draft is made in the nearest folder to the run's that exists, so that
    /// its copies can be renamed into the run.
    pub fn place(&mut self, part: &str) -> Result<PathBuf> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => {
                let out = std::path::absolute(&self.out)?;
                let near = out.ancestors().find(|it| it.is_dir()).unwrap_or(&out);
                TempDir::with_prefix_in(".tilejudge-", near)
                    .with_context(|| format!("cannot write to {}", near.display()))?
            }
        };
        Ok(self.folder.insert(folder).path().join(part))
    }

    /// Moves each copy into the run's folder, in place of the old copy and of what its bot wrote.
    pub fn install(self, run_folder: &Path) -> Result<()> {
        let Some(draft) = &self.folder else {
            return Ok(());
        };
        let mut names = Vec::from_iter(draft.path().join(GAME).exists().then(|| GAME.into()));
        for entry in fs::read_dir(draft.path().join(BOTS)).into_iter().flatten() {
            let bot = entry?.file_name();
            let _ = fs::remove_dir_all(run_folder.join(WRITTEN).join(&bot));
            names.push(Path::new(BOTS).join(bot));
        }
        names.iter().try_for_each(|name| {
            let target = run_folder.join(name);
            let _ = fs::remove_dir_all(&target);
            fs::create_dir_all(target.with_file_name(""))
                .and_then(|()| process::rename(draft.path().join(name), &target))
                .with_context(|| format!("cannot write {}", target.display()))
        })
    }
}
