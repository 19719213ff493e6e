//! The recipe for a command line, a script or a program.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail};

use super::default_manifest::interpreter;
use super::recipe::Recipe;
use crate::entrants::toolchains::{installations, locate, programs};
use crate::process::{self, Launch};

/// A command line, which runs in the referee's working folder.
pub fn for_command(program: &str, args: &[String]) -> Result<Recipe> {
    let located = locate::locate(Launch::new(program, args))?;
    locate::check_script(&located)?;
    // The program is looked for again later, on the PATH that the bot is given.
    let run = Launch::new(program, args);
    // `locate` corrects a path in the wrong letter case.
    let args = match located.args.len() == args.len() {
        true => Vec::from_iter(located.args.iter().map(|arg| arg.to_string_lossy().into())),
        false => args.to_vec(),
    };
    let script = programs::script_index(program, &args);
    let (mut code, mut libraries) = (Vec::new(), Vec::new());
    match script.is_none() && program.contains(is_separator) {
        true => code.push(process::program_file(program.as_ref())),
        false => libraries = installations::installation(&located.program),
    }
    code.extend(script.map(|index| args[index].clone().into()));
    for pair in args.windows(2) {
        if pair[0] == "-cp" || pair[0] == "-classpath" {
            code.extend(std::env::split_paths(&pair[1]));
        } else if pair[0] == "-m" {
            let module = pair[1].replace('.', "/");
            let files = [".py", "/__main__.py"].map(|end| PathBuf::from(module.clone() + end));
            code.extend(files.into_iter().filter(|file| file.is_file()));
        }
    }
    let (named, args) = script.map_or((program, &args[..]), |at| (&args[at], &args[at + 1..]));
    let stem = Path::new(named).file_stem().unwrap_or(named.as_ref());
    Ok(Recipe {
        name: [&[stem.to_string_lossy().into()], args].concat().join(" "),
        run,
        code,
        libraries,
        ..Recipe::default()
    })
}

/// A generator's command line, whose first word may be a script.
pub fn for_words(words: &[String]) -> Result<Recipe> {
    let mut recipe = match words.split_first().context("the command is empty")? {
        (script, args) if interpreter(script.as_ref()).is_some() => for_file(script.as_ref(), args),
        (program, args) => for_command(program, args),
    }?;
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
    for_command(&words[0], &words[1..])
}
