//! A game that is a program in a folder, with a `game.toml`.

mod answer;
mod manifest;
mod picture;
mod position;
mod talk;
pub mod templates;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, bail};

pub use manifest::{MANIFEST, Manifest};
use position::{ProgramPosition, Setup};
pub use talk::GameFailure;
use talk::{Executable, Talk};

use super::game::{DealSource, GameKind, InProcessBot, Position};
use crate::deals::Program;
use crate::entrants::{BuildOptions, Builder, Recipe};
use crate::games::Suite;
use crate::process::{Echo, Supervisor};
use crate::protocol::Start;
use crate::records::{LogReader, Settings};
use crate::text;

/// The folder of a game's own starter bots, with a folder for each language.
pub const STARTERS: &str = "starters";

#[derive(Clone, Default)]
pub struct ProgramGame {
    pub manifest: Arc<Manifest>,
    /// Empty if only the game's logs are at hand.
    pub folder: PathBuf,
    executable: OnceLock<Arc<Executable>>,
}

impl ProgramGame {
    /// Reads the manifest, and runs nothing.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            manifest: Manifest::read(folder)?.into(),
            folder: folder.into(),
            executable: OnceLock::new(),
        })
    }

    /// The game of a log or a run. It can replay and draw logs, but cannot be played.
    pub fn named(name: &str) -> Self {
        let mut manifest = Manifest::default();
        manifest.name = name.into();
        Self {
            manifest: manifest.into(),
            ..Self::default()
        }
    }

    pub fn is_built(&self) -> bool {
        self.executable.get().is_some()
    }

    /// Builds the program where it lies, unless it has been built.
    pub fn build(&self, options: BuildOptions) -> Result<()> {
        match self.is_built() {
            true => Ok(()),
            false => self.build_from(self.manifest.recipe(&self.folder)?, options),
        }
    }

    /// The game is its user's own program, so it has none of the bots' limits.
    pub fn build_from(&self, recipe: Recipe, options: BuildOptions) -> Result<()> {
        let supervisor = &mut Supervisor::start(None)?;
        let builder = Builder::new(&Settings::default(), options, supervisor)?;
        let built = builder.build(recipe, supervisor)?;
        let executable = Executable {
            built: built.map_err(|failure| failure.into_error(self.name()))?,
            answer_time: self.manifest.answer_time()?,
            score_range: self.manifest.score_range,
            echo: OnceLock::new(),
            idle: Mutex::default(),
        };
        self.executable.get_or_init(|| executable.into());
        Ok(())
    }

    /// What no isolated bot may read: the game's folder, and the copy that is played.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.folder.clone()];
        if let Some(executable) = self.executable.get()
            && let Some(copy) = &executable.built.workspace
        {
            paths.extend([copy.top().into(), copy.base.clone()]);
        }
        paths
    }

    pub fn show_stderr(&self, echo: Echo) {
        if let Some(executable) = self.executable.get() {
            executable.echo.get_or_init(|| echo);
        }
    }

    /// Ends the processes that wait for a game, so that the next game gets a new process.
    pub fn end_processes(&self) {
        if let Some(executable) = self.executable.get() {
            executable.idle.lock().unwrap().clear();
        }
    }

    pub fn check_generator(&self, generator: &str) -> Result<()> {
        let (name, known) = (self.name(), self.generators());
        if !known.contains(&generator) {
            let unknown = text::unknown(&format!("{name} generator"), generator, &known);
            bail!("{unknown}; {name} deals for itself, so it takes no list, mix or program");
        }
        Ok(())
    }

    pub fn begin(&self, generator: &str, rules: &str, seed: u64) -> Result<Box<ProgramPosition>> {
        self.check_generator(generator)?;
        let executable = self.executable.get().context("the game is not built")?;
        let setup = Setup {
            parameters: self.manifest.parameters(rules)?,
            legend: self.manifest.legend.clone(),
        };
        let talk = Talk::new(executable.clone(), generator, seed);
        ProgramPosition::begin(self.name(), setup, talk).map(Box::new)
    }
}

impl GameKind for ProgramGame {
    fn name(&self) -> &str {
        &self.manifest.name
    }

    fn title(&self) -> &str {
        self.name()
    }

    fn program(&self) -> Option<&ProgramGame> {
        Some(self)
    }

    fn parse_rules(&self, text: &str) -> Result<String> {
        self.manifest.spell(text)
    }

    fn generators(&self) -> Vec<&str> {
        Vec::from_iter(self.manifest.generators.iter().map(String::as_str))
    }

    fn score_range(&self, _rules: &str) -> Option<[i32; 2]> {
        self.manifest.score_range
    }

    fn suites(&self) -> &'static [Suite] {
        &[]
    }

    fn open_generator(&self, name: &str, _: Option<Program>) -> Result<Box<dyn DealSource>> {
        Ok(Box::new(NamedGenerator {
            game: self.clone(),
            name: name.into(),
        }))
    }

    fn blank(&self, _rules: &str) -> Result<Box<dyn Position>> {
        Ok(Box::new(ProgramPosition::blank(self.name())))
    }

    fn begin_logged(&self, log: &LogReader) -> Result<Box<dyn Position>> {
        let header = log.header();
        let mut position = match self.is_built() {
            true => self.begin(header.dealer(), &header.settings.rules, header.seed)?,
            false => Box::new(ProgramPosition::blank(self.name())),
        };
        position.follow(log)?;
        Ok(position)
    }

    fn bot(&self, _: &str, _: &Start, _: Option<u32>) -> Result<InProcessBot> {
        bail!("the built-in bots do not play {}", self.name())
    }
}

/// One of the names in a manifest's `generators`.
struct NamedGenerator {
    game: ProgramGame,
    name: String,
}

impl DealSource for NamedGenerator {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_seeded(&self) -> bool {
        true
    }

    fn begin(&self, rules: &str, seed: u64) -> Result<Box<dyn Position>> {
        Ok(self.game.begin(&self.name, rules, seed)?)
    }

    fn tokens(&self, _seed: u64, _count: usize) -> Result<Vec<[&'static str; 2]>> {
        let game = self.game.name();
        bail!("{game} deals for itself, so its deals cannot be listed")
    }
}
