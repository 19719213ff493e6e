//! The recipe for a command line, a script or a program.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail};

use super::default_manifest::interpreter;
use super::recipe::Recipe;
use crate::entrants::files;
use crate::entrants::toolchains::{installations, locate, programs};
use crate::process::{self, Launch};

/// A command line, which runs in the referee's working folder.
pub fn for_command(run: Launch) -> Result<Recipe> {
    // The program is looked for again later, on the PATH that the bot is given.
    let located = locate::locate(run.clone())?;
    locate::check_script(&located)?;
    let mut recipe = Recipe::default();
    let (mut file, mut args) = (run.program.as_path(), &run.args[..]);
    if programs::script_index(&run).is_none() && file.to_string_lossy().contains(is_separator) {
        recipe.code.push(process::program_file(file));
    } else {
        recipe.libraries = installations::installation(&located.program);
        if let Some(at) = programs::script_index(&located) {
            (file, args) = (located.args[at].as_ref(), &located.args[at + 1..]);
            recipe.code.push(file.into());
        }
    }
    for pair in located.args.windows(2) {
        if pair[0] == "-cp" || pair[0] == "-classpath" {
            recipe.code.extend(std::env::split_paths(&pair[1]));
        } else if pair[0] == "-m" {
            let module = pair[1].to_string_lossy().replace('.', "/");
            let files = [".py", "/__main__.py"].map(|end| PathBuf::from(module.clone() + end));
            recipe
                .code
                .extend(files.into_iter().filter(|file| file.is_file()));
        }
    }
    recipe.name = files::stem(file);
    for arg in args {
        recipe.name += &format!(" {}", arg.display());
    }
    Ok(Recipe { run, ..recipe })
}

/// A generator's command line, whose first word may be a script.
pub fn for_words(words: &[String]) -> Result<Recipe> {
    let (first, args) = words.split_first().context("the command is empty")?;
    let mut recipe = match interpreter(first.as_ref()) {
        Some(_) => for_file(first.as_ref(), args)?,
        None => for_command(Launch::new(first, args))?,
    };
    recipe.run = locate::locate(recipe.run)?;
    Ok(recipe)
}

/// A script or a program.
pub fn for_file(path: &Path, args: &[String]) -> Result<Recipe> {
    let Some(name) = path.to_str() else {
        bail!("the name of {} is not UTF-8: rename it", path.display());
    };
    let mut words = interpreter(path).unwrap_or_default();
    // With ./ in front, a name is neither looked up on the PATH nor taken for an option.
    let is_ambiguous = words.is_empty() && !name.contains(is_separator) || name.starts_with('-');
    words.push(format!("{}{name}", if is_ambiguous { "./" } else { "" }));
    words.extend_from_slice(args);
    for_command(Launch::new(&words[0], &words[1..]))
}
