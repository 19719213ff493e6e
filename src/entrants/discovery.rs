//! Tells which kind of bot lies at a path.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::command::script_command;
use super::manifest::{self, MANIFEST};
use super::{Recipe, compiled, files, java};
use crate::bots::{self, BuiltIn};
use crate::records::Settings;

/// What is needed to tell what a `--bot` means.
#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub game: &'static str,
    pub settings: &'a Settings,
    /// Checks a built-in bot's command line, from its name on.
    pub check_arguments: fn(&BuiltIn, &[String]) -> Result<()>,
}

impl Catalogue<'_> {
    /// The built-in bots that can play under these settings.
    pub fn built_in_names(&self) -> Vec<String> {
        let can_play = |bot: &&BuiltIn| bot.check_rules(&self.settings.rules).is_ok();
        let bots = bots::ALL.iter().filter(can_play);
        bots.map(|bot| bot.name.to_owned()).collect()
    }
}

impl Recipe {
    /// A folder, a script or a program, and a name for it.
    pub fn for_path(path: &Path, args: &[String], catalogue: &Catalogue) -> Result<(Self, String)> {
        if manifest::find(path).is_some() {
            return Self::for_manifest(path, args);
        } else if path.ends_with(MANIFEST) && path.is_file() {
            return Self::for_manifest(Path::new(".").join(path).parent().unwrap_or(path), args);
        } else if let Some(program) = java::Program::find_bot(path, catalogue.game)? {
            if !args.is_empty() {
                bail!(
                    "{} is a Java class, which takes no arguments",
                    path.display()
                );
            }
            return Ok((program.recipe(catalogue.settings)?, program.name()));
        } else if path.is_dir() {
            return Self::for_plain_folder(path, args, catalogue);
        } else if compiled::needs_compiler(path) {
            return Self::for_source(path, args, catalogue.settings);
        }
        files::refuse_notebook(path)?;
        Self::for_file(path, args)
    }

    /// A folder without a manifest is a bot if it is plain what to run, or if it wraps a bot.
    fn for_plain_folder(
        folder: &Path,
        args: &[String],
        catalogue: &Catalogue,
    ) -> Result<(Self, String)> {
        let paths = files::contents(folder)?;
        let names = paths
            .iter()
            .filter_map(|path| path.file_name().map(Path::new));
        let mut scripts: Vec<_> = names
            .filter_map(|name| Some((script_command(name)?, name)))
            .collect();
        // Unpacking an archive often adds a level. A link could lead to someone else's work.
        if !paths.iter().any(|path| files::is_source(path)) {
            let mut inner: Vec<_> = paths.iter().filter(|path| path.is_dir()).collect();
            if inner.len() > 1 {
                // The others may hold tests or a report.
                let is_main =
                    |file: &PathBuf| files::is_entry_point(file) && files::is_source(file);
                inner.retain(|it| files::contents(it).is_ok_and(|all| all.iter().any(is_main)));
            }
            if let [inner] = &inner[..]
                && !inner.is_symlink()
            {
                return Self::for_path(inner, args, catalogue);
            }
            // A bot's folder looks like a run or an environment once one has been made in it.
            let mut marked = files::listing(folder)?.filter(|entry| {
                !entry.path_is_symlink()
                    && !files::is_hidden(entry)
                    && files::is_generated(entry.path())
            });
            if let Some(bot) =
                marked.find_map(|entry| Self::for_path(entry.path(), args, catalogue).ok())
            {
                return Ok(bot);
            }
        }
        let sources: Vec<_> = paths
            .iter()
            .filter(|path| compiled::needs_compiler(path))
            .collect();
        if scripts.len() > 1 || sources.iter().any(|path| files::is_entry_point(path)) {
            scripts.retain(|(_, name)| files::is_entry_point(name));
        }
        if scripts.is_empty() && !sources.is_empty() {
            return Self::for_source(folder, args, catalogue.settings);
        }
        let [(interpreter, script)] = &scripts[..] else {
            paths
                .iter()
                .try_for_each(|path| files::refuse_notebook(path))?;
            bail!(
                "{} has no {MANIFEST}: add one with a line such as run = \"python3 bot.py\", \
                 or start from `tilejudge new`",
                folder.display()
            );
        };
        let mut run: Vec<String> = interpreter.iter().map(|&word| word.to_owned()).collect();
        run.push(format!("./{}", script.display()));
        Self::in_folder(folder, None, &[], &run, args)
    }
}
