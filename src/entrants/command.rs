//! The recipe for a command line, a script or a program.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail};

use super::{Recipe, files, programs, toolchains};
use crate::process::{self, Launch};

/// The command for each kind of file that is a bot as it stands.
const SCRIPTS: [(&str, &[&str]); 6] = [
    ("py", &["python3"]),
    ("pyw", &["python3"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("cjs", &["node"]),
    ("jar", &["java", "-jar"]),
];

/// Programs that run a script, which then names the bot.
const INTERPRETERS: [&str; 13] = [
    "python", "py", "pypy", "node", "nodejs", "java", "sh", "bash", "dash", "ruby", "perl", "php",
    "lua",
];

pub fn script_command(path: &Path) -> Option<&'static [&'static str]> {
    let extension = files::extension(path);
    SCRIPTS
        .iter()
        .find(|script| script.0 == extension)
        .map(|script| script.1)
}

fn name_with_args(name: &Path, args: &[String]) -> String {
    let stem = name
        .file_stem()
        .unwrap_or(name.as_os_str())
        .to_string_lossy();
    [&[stem.into_owned()], args].concat().join(" ")
}

/// The place, among an interpreter's arguments, of the script that it runs.
fn script_index(program: &str, args: &[String]) -> Option<usize> {
    let name = programs::versionless_name(program.as_ref());
    let mut args = args
        .iter()
        .enumerate()
        .filter(|_| INTERPRETERS.contains(&&*name));
    loop {
        match args.next()? {
            // What follows these is code or a module, not a file.
            (_, flag) if ["-c", "-e", "-m"].contains(&flag.as_str()) => return None,
            (_, flag) if ["-cp", "-classpath", "-X", "-W"].contains(&flag.as_str()) => {
                args.next();
            }
            (_, flag) if flag.starts_with('-') => {}
            (index, _) => return Some(index),
        }
    }
}

/// The place, among a command's arguments, of the script that it runs.
pub fn script_of(launch: &Launch) -> Option<usize> {
    let args = launch.args.iter().map(|arg| arg.to_string_lossy().into());
    script_index(&launch.program.to_string_lossy(), &args.collect::<Vec<_>>())
}

/// Refuses an interpreter's script that is not there, which would otherwise crash in every game.
pub fn check_script(launch: &Launch) -> Result<()> {
    let script = script_of(launch).map(|at| Path::new(&launch.args[at]));
    let folder = launch.folder.as_deref().unwrap_or(Path::new("."));
    match script.filter(|script| files::is_source(script)) {
        Some(script) if !folder.join(script).exists() => {
            bail!("{} does not exist", script.display())
        }
        _ => Ok(()),
    }
}

impl Recipe {
    /// A command line, run in the referee's working folder, and a name for it.
    pub fn for_command(program: &str, args: &[String]) -> Result<(Self, String)> {
        let located = programs::locate(Launch::new(program, args))?;
        check_script(&located)?;
        // The program is looked for again later, on the PATH that the bot is given.
        let mut recipe = Self::ready(Launch::new(program, args));
        // These may have been corrected, as a path in the wrong letter case is.
        let is_same_command = located.args.len() == args.len();
        let corrected = located.args.iter().map(|arg| arg.to_string_lossy().into());
        let args = &if is_same_command {
            corrected.collect()
        } else {
            args.to_vec()
        };
        let script = script_index(program, args);
        let own_program = (script.is_none() && program.contains(is_separator))
            .then(|| process::program_file(program.as_ref()));
        recipe.sight.read_only = match &own_program {
            Some(file) => vec![file.clone()],
            None => toolchains::installation(&located.program),
        };
        // Other arguments are not shown in a sandbox, as a path there may be anything.
        let class_paths = args
            .windows(2)
            .filter(|pair| pair[0] == "-cp" || pair[0] == "-classpath");
        let mut code: Vec<PathBuf> = class_paths
            .flat_map(|pair| std::env::split_paths(&pair[1]))
            .collect();
        code.extend(script.map(|index| args[index].clone().into()));
        recipe.sight.read_only.extend(code.iter().cloned());

        let values = args
            .iter()
            .map(|arg| arg.split_once('=').map_or(arg.as_str(), |pair| pair.1));
        let files = values.map(PathBuf::from).filter(|path| path.is_file());
        recipe.sources = own_program.into_iter().chain(code).chain(files).collect();
        let name = match script {
            Some(index) => name_with_args(args[index].as_ref(), &args[index + 1..]),
            None => name_with_args(program.as_ref(), args),
        };
        Ok((recipe, name))
    }

    /// A generator's command line, whose first word may be a script.
    pub fn for_words(words: &[String]) -> Result<Self> {
        let (mut recipe, _) = match words.split_first().context("the command is empty")? {
            (script, args) if script_command(script.as_ref()).is_some() => {
                Self::for_file(script.as_ref(), args)
            }
            (program, args) => Self::for_command(program, args),
        }?;
        recipe.run = programs::locate(recipe.run)?;
        Ok(recipe)
    }

    pub(super) fn for_file(path: &Path, args: &[String]) -> Result<(Self, String)> {
        let Some(name) = path.to_str() else {
            bail!("the name of {} is not UTF-8: rename it", path.display());
        };
        // With ./ in front, a name is neither looked up on the PATH nor taken for an option.
        let is_ambiguous =
            script_command(path).is_none() && !name.contains(is_separator) || name.starts_with('-');
        let file = if is_ambiguous {
            Path::new(".").join(path)
        } else {
            path.to_owned()
        };
        let interpreter = script_command(path)
            .unwrap_or_default()
            .iter()
            .map(|&word| word.to_owned());
        let words: Vec<String> = interpreter
            .chain([file.to_string_lossy().into()])
            .chain(args.to_vec())
            .collect();
        Self::for_command(&words[0], &words[1..])
    }
}
