//! How to build and run a folder, a script or a command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use tempfile::TempDir;
use toml::Spanned;

use super::{Catalogue, class, imports, java};
use crate::process::{self, Launch, Sight};
use crate::text;

pub const MANIFEST: &str = "bot.toml";

/// The command for each kind of file that is a bot as it stands.
const SCRIPTS: [(&str, &[&str]); 5] = [
    ("py", &["python3"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("cjs", &["node"]),
    ("jar", &["java", "-jar"]),
];

/// The ends of the names of files that need a compiler.
const COMPILED: [&str; 6] = [".c", ".cc", ".cpp", ".go", ".java", ".rs"];

/// Programs that run a script, which then names the bot.
const INTERPRETERS: [&str; 12] = [
    "python", "pypy", "node", "nodejs", "java", "sh", "bash", "dash", "ruby", "perl", "php", "lua",
];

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    name: Option<String>,
    build: Option<Spanned<CommandLine>>,
    run: Spanned<CommandLine>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a command must be a string, or a list of strings"
)]
enum CommandLine {
    Line(String),
    Words(Vec<String>),
}

fn script_command(path: &Path) -> Option<&'static [&'static str]> {
    let extension = path.extension()?.to_str()?.to_lowercase();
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
    let name = Path::new(program).file_name()?.to_str()?;
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut args = args
        .iter()
        .enumerate()
        .filter(|_| INTERPRETERS.contains(&name));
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

/// Refuses an interpreter's script that is not there, which would otherwise crash in every game.
pub fn check_script(launch: &Launch) -> Result<()> {
    let args: Vec<String> = launch
        .args
        .iter()
        .map(|arg| arg.to_string_lossy().into())
        .collect();
    let script = script_index(&launch.program.to_string_lossy(), &args)
        .map(|at| Path::new(&launch.args[at]));
    let folder = launch.folder.as_deref().unwrap_or(Path::new("."));
    match script.filter(|script| super::fingerprint::is_source(script)) {
        Some(script) if !folder.join(script).exists() => {
            bail!("{} does not exist", script.display())
        }
        _ => Ok(()),
    }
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

    /// A command line, run in the referee's working folder, and a name for it.
    pub fn for_command(program: &str, args: &[String]) -> Result<(Self, String)> {
        let mut recipe = Self::ready(Launch::new(program, args).located()?);
        check_script(&recipe.run)?;
        let script = script_index(program, args);
        if script.is_some() || !program.contains('/') {
            recipe
                .sight
                .read_only
                .extend(process::installation(&recipe.run.program));
        }
        // Other arguments are not shown in a sandbox, as a path there may be anything.
        let class_paths = args
            .windows(2)
            .filter(|pair| pair[0] == "-cp" || pair[0] == "-classpath");
        let mut code: Vec<PathBuf> = class_paths
            .flat_map(|pair| std::env::split_paths(&pair[1]))
            .collect();
        code.extend(script.map(|index| args[index].clone().into()));
        recipe.sight.read_only.extend(code.iter().cloned());

        let own_program = (script.is_none() && program.contains('/')).then(|| program.into());
        let values = args
            .iter()
            .map(|arg| arg.split_once('=').map_or(arg.as_str(), |pair| pair.1));
        let files = values.map(PathBuf::from).filter(|path| path.is_file());
        recipe.sources = own_program.into_iter().chain(code).chain(files).collect();
        let helpers = script.map(|index| imports::beside(args[index].as_ref()));
        recipe.sources.extend(helpers.into_iter().flatten());
        let name = match script {
            Some(index) => name_with_args(args[index].as_ref(), &args[index + 1..]),
            None => name_with_args(program.as_ref(), args),
        };
        Ok((recipe, name))
    }

    /// A folder, a script or a program, and a name for it.
    pub fn for_path(path: &Path, args: &[String], catalogue: &Catalogue) -> Result<(Self, String)> {
        if path.join(MANIFEST).is_file() {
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
        }
        Self::for_file(path, args)
    }

    /// A generator's command line, whose first word may be a script.
    pub fn for_words(words: &[String]) -> Result<Self> {
        let (recipe, _) = match words.split_first().context("the command is empty")? {
            (script, args) if script_command(script.as_ref()).is_some() => {
                Self::for_file(script.as_ref(), args)
            }
            (program, args) => Self::for_command(program, args),
        }?;
        Ok(recipe)
    }

    fn for_file(path: &Path, args: &[String]) -> Result<(Self, String)> {
        let Some(name) = path.to_str() else {
            bail!("the name of {} is not UTF-8: rename it", path.display());
        };
        if COMPILED.iter().any(|end| name.ends_with(end)) {
            bail!(
                "{name} must be built: put it in a folder with a {MANIFEST}, as `tilejudge new` does"
            );
        }
        // With ./ in front, a name is neither looked up on the PATH nor taken for an option.
        let is_ambiguous =
            script_command(path).is_none() && !name.contains('/') || name.starts_with('-');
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

    fn for_manifest(folder: &Path, args: &[String]) -> Result<(Self, String)> {
        let path = folder.join(MANIFEST);
        let (manifest, text): (Manifest, _) = text::read_toml(&path)?;
        let words = |line: &Spanned<CommandLine>, is_needed: bool| {
            let place = format!(
                "{}, line {}",
                path.display(),
                text::line_at(&text, line.span().start)
            );
            let words = match line.get_ref() {
                CommandLine::Words(words) => words.clone(),
                CommandLine::Line(line) => {
                    shell_words::split(line).map_err(|error| anyhow!("{place}: {error}"))?
                }
            };
            if is_needed && words.is_empty() || words.iter().any(|word| word.contains('\0')) {
                bail!("{place}: the command is empty, or has a NUL character");
            } else if let Some(word) = words
                .iter()
                .find(|word| ["&&", "||", "|", ">"].contains(&word.as_str()))
            {
                bail!(
                    "{place}: `{word}` needs a shell, and commands run without one: write sh -c '...'"
                );
            }
            Ok(words)
        };
        let build = manifest
            .build
            .as_ref()
            .map(|line| words(line, false))
            .transpose()?;
        let run = words(&manifest.run, true)?;
        let name = manifest
            .name
            .as_deref()
            .map(str::trim)
            .filter(|name| !name.is_empty());
        Self::in_folder(folder, name, &build.unwrap_or_default(), &run, args)
    }

    /// A folder without a manifest is a bot if it is plain which script to run, or if it wraps a bot.
    fn for_plain_folder(
        folder: &Path,
        args: &[String],
        catalogue: &Catalogue,
    ) -> Result<(Self, String)> {
        let paths = class::contents(folder)?;
        let names = paths
            .iter()
            .filter_map(|path| path.file_name().map(Path::new));
        let mut scripts: Vec<_> = names
            .filter_map(|name| Some((script_command(name)?, name)))
            .collect();
        // Unpacking an archive often adds a level. A link could lead to someone else's work.
        let inner: Vec<_> = paths.iter().filter(|path| path.is_dir()).collect();
        if let [inner] = &inner[..]
            && !inner.is_symlink()
            && !paths.iter().any(|path| super::fingerprint::is_source(path))
        {
            return Self::for_path(inner, args, catalogue);
        }
        if scripts.len() > 1 {
            scripts.retain(|(_, name)| {
                name.file_stem()
                    .is_some_and(|stem| stem == "bot" || stem == "main")
            });
        }
        let [(interpreter, script)] = &scripts[..] else {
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

    fn in_folder(
        folder: &Path,
        name: Option<&str>,
        build: &[String],
        run: &[String],
        args: &[String],
    ) -> Result<(Self, String)> {
        let folder = folder
            .canonicalize()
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
