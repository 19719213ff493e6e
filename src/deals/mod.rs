//! From a generator's name, file or program to the items that it deals.

mod list;
mod mix;
mod program;
mod seed_spec;
mod seeds;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

pub use program::Program;
pub use seed_spec::SeedSpec;
pub use seeds::{Seeds, draw_seed};

use crate::games::Catalogue;
use crate::games::generator::{Dealer, Generator};

use crate::text;

/// What comes before the command line of a generator that is a program.
pub const PROGRAM_PREFIX: &str = "exec:";

/// The items of one game, in order.
pub type Deal<Item> = Box<dyn FnMut() -> Result<Item> + Send>;

/// A generator that is ready to deal.
pub struct Source<G: Catalogue> {
    /// As `--generator` takes it.
    pub name: String,
    kind: Kind<G::Item>,
}

enum Kind<Item: 'static> {
    BuiltIn(&'static Generator<Item>),
    List(Arc<[Item]>),
    /// A folder with a list for each seed.
    Lists(PathBuf),
    Mix(Arc<mix::Mix<Item>>),
    Program(Box<Program>),
}

fn extension(name: &str) -> Option<String> {
    Some(Path::new(name).extension()?.to_str()?.to_lowercase())
}

/// Whether the name is that of a list or a mix.
pub fn is_file(name: &str) -> bool {
    !name.starts_with(PROGRAM_PREFIX)
        && matches!(
            extension(name).as_deref(),
            Some("txt" | "csv" | "tsv" | "toml")
        )
}

/// Splits `LABEL=G`. A file that exists is taken whole, whatever its name.
pub fn split_label(spec: &str) -> (Option<&str>, &str) {
    let is_label =
        |text: &str| !text.is_empty() && !text.contains('/') && !text.starts_with(PROGRAM_PREFIX);
    match spec.split_once('=') {
        Some((label, rest)) if is_label(label) && !Path::new(spec).exists() => {
            (Some(label.trim()), rest.trim())
        }
        _ => (None, spec),
    }
}

fn has_lists(folder: &Path) -> bool {
    let is_list = |name: &str| {
        name.strip_suffix(".txt")
            .is_some_and(|seed| seed.parse::<u64>().is_ok())
    };
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| is_list(&entry.file_name().to_string_lossy()))
}

pub fn list_for_seed(folder: &Path, seed: u64) -> PathBuf {
    folder.join(format!("{seed}.txt"))
}

/// The built-in generator of that name, or `None` if the name is that of a file or a program.
pub fn built_in<G: Catalogue>(name: &str) -> Result<Option<&'static Generator<G::Item>>> {
    let found = G::generator(name);
    if found.is_some() || is_file(name) || name.starts_with(PROGRAM_PREFIX) || name.contains('/') {
        return Ok(found);
    }
    let known: Vec<&str> = G::GENERATORS
        .iter()
        .map(|generator| generator.name)
        .collect();
    let unknown = text::unknown(&format!("{} generator", G::NAME), name, &known);
    Err(anyhow!(
        "{unknown}; or give a .txt or .csv list, a .toml mix, or exec:COMMAND"
    ))
}

impl<G: Catalogue> Source<G> {
    /// Opens a built-in generator, a list or a mix. `warn` hears of anything that was passed over.
    pub fn open(name: &str, warn: impl FnMut(String)) -> Result<Self> {
        let path = Path::new(name);
        let kind = match built_in::<G>(name)? {
            Some(generator) => Kind::BuiltIn(generator),
            None if path.is_dir() && has_lists(path) => Kind::Lists(path.into()),
            None if !is_file(name) => {
                let problem = if path.exists() {
                    "is not a generator"
                } else {
                    "does not exist"
                };
                return Err(anyhow!(
                    "{name} {problem}: a list ends in .txt or .csv, a mix ends in .toml, \
                     and a program is given as exec:COMMAND"
                ));
            }
            None if extension(name).as_deref() == Some("toml") => {
                Kind::Mix(Arc::new(mix::Mix::read(path)?))
            }
            None => Kind::List(list::read(path, warn)?.into()),
        };
        Ok(Self {
            name: name.to_owned(),
            kind,
        })
    }

    pub fn from_program(name: &str, program: Program) -> Self {
        Self {
            name: name.to_owned(),
            kind: Kind::Program(Box::new(program)),
        }
    }

    /// False if every seed deals the same.
    pub fn is_seeded(&self) -> bool {
        match &self.kind {
            Kind::BuiltIn(generator) => generator.seeded,
            Kind::List(_) => false,
            Kind::Mix(mix) => mix.is_random(),
            Kind::Lists(_) | Kind::Program(_) => true,
        }
    }

    /// Starts a deal of which at most `count` items will be taken.
    pub fn deal(&self, seed: u64, count: usize) -> Result<Deal<G::Item>> {
        let mut dealer: Dealer<G::Item> = match &self.kind {
            Kind::Program(program) => return program.deal(&self.name, seed, count),
            Kind::BuiltIn(generator) => (generator.start)(seed),
            Kind::Mix(mix) => mix.clone().start(seed),
            Kind::List(items) => repeat(items.clone()),
            Kind::Lists(folder) => repeat(list::read(&list_for_seed(folder, seed), drop)?.into()),
        };
        Ok(Box::new(move || Ok(dealer())))
    }
}

fn repeat<Item: Copy + Send + Sync + 'static>(items: Arc<[Item]>) -> Dealer<Item> {
    let mut dealt = 0;
    Box::new(move || {
        dealt += 1;
        items[(dealt - 1) % items.len()]
    })
}
