//! Finds a class that was written for one of the two courses' interfaces.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::source;
use crate::entrants::files;
use crate::process;

/// One of the courses' interfaces.
pub struct Interface {
    game: &'static str,
    /// The class that its author writes.
    pub class: &'static str,
    /// Text that every such source has.
    mark: &'static str,
    /// The package that holds the course's bots.
    top: &'static str,
    /// The kit's class that runs it.
    pub host: &'static str,
    /// Classes of the kit that its sources may use with no import.
    pub implied: &'static [&'static str],
}

const PENTOS_PLAYER: Interface = Interface {
    game: "pentocity",
    class: "Player",
    mark: "pentos",
    top: "pentos",
    host: "pentos.sim.PlayerHost",
    implied: &[],
};

const PENTOS_SEQUENCER: Interface = Interface {
    class: "Sequencer",
    host: "pentos.sim.SequencerHost",
    ..PENTOS_PLAYER
};

/// The course's own package name is not known, so a bot may be in any package or none.
const PIPE_DREAM_PLAYER: Interface = Interface {
    game: "pipedream",
    class: "MyPlayer",
    mark: "MyPlayer",
    top: "pipedream",
    host: "pipedream.PlayerHost",
    implied: &["pipedream.Action", "pipedream.Driver", "pipedream.Player"],
};

impl Interface {
    fn find_source(&self, path: &Path) -> Result<Option<PathBuf>> {
        let name = format!("{}.java", self.class);
        let direct = [path.to_owned(), path.join(&name)];
        let is_source = |file: &PathBuf| file.ends_with(&name) && file.is_file();
        if let Some(file) = direct.into_iter().find(is_source) {
            return Ok(Some(file));
        }
        // Links are not followed, as one in a submission could lead to another's.
        let tree = WalkDir::new(path.join(self.top)).follow_root_links(false);
        let tree = tree.max_depth(2).sort_by_file_name().into_iter();
        let tree = tree.filter_entry(|entry| entry.file_name() != "sim");
        let files = tree.flatten().map(DirEntry::into_path).filter(is_source);
        match &files.collect::<Vec<_>>()[..] {
            [first, _, ..] => bail!(
                "{} holds more than one {name}: name one folder, such as {}",
                path.display(),
                first.parent().unwrap_or(path).display()
            ),
            files => Ok(files.first().cloned()),
        }
    }
}

/// A class that implements one of the courses' interfaces.
pub struct CourseClass {
    pub interface: &'static Interface,
    /// The absolute path of the folder that holds its source. It runs there.
    pub folder: PathBuf,
    /// As a path, such as `pentos/g5`.
    pub package: PathBuf,
    /// It was named by its file, so the folder may hold anything else too.
    pub is_loose: bool,
}

impl CourseClass {
    /// The bot at `path`: its source file, its folder, or a tree with just one bot in it.
    pub fn find_bot(path: &Path, game: &str) -> Result<Option<Self>> {
        let mut interfaces = [&PENTOS_PLAYER, &PIPE_DREAM_PLAYER];
        interfaces.sort_by_key(|interface| interface.game != game);
        match Self::find(path, interfaces[0], game)? {
            Some(class) => Ok(Some(class)),
            None => Self::find(path, interfaces[1], game),
        }
    }

    /// The generator at `path`, which is named as a bot is.
    pub fn find_generator(path: &Path, game: &str) -> Result<Option<Self>> {
        Self::find(path, &PENTOS_SEQUENCER, game)
    }

    fn find(path: &Path, interface: &'static Interface, game: &str) -> Result<Option<Self>> {
        let Some(file) = interface.find_source(path)? else {
            return Ok(None);
        };
        let text = files::read_source(&file)?;
        let package = PathBuf::from_iter(source::package(&text));
        // Any Java program may have a class of that name.
        if package == Path::new("pentos/sim") || !text.contains(interface.mark) {
            return Ok(None);
        } else if interface.game != game {
            bail!("{} is for {}, not {game}", file.display(), interface.game);
        }
        let mut folder = std::path::absolute(&file)?;
        folder.pop();
        // A link to a team's folder is kept as it is, for the sake of the tree above it.
        let has_detour = folder.components().any(|part| part == Component::ParentDir);
        if has_detour || !folder.ends_with(&package) {
            folder = process::canonicalize(folder)?;
        }
        Ok(Some(Self {
            interface,
            folder,
            package,
            is_loose: path.is_file(),
        }))
    }

    /// The name of its team, or failing that of its class.
    pub fn name(&self) -> String {
        match self.folder.file_name() {
            Some(team) if team != "pipedream" => team.to_string_lossy().into(),
            _ => self.interface.class.into(),
        }
    }

    pub fn is_team(&self) -> bool {
        self.package.starts_with("pentos")
    }

    /// Whether its folder holds nothing but this bot.
    pub fn has_own_folder(&self) -> bool {
        !self.is_loose || self.is_team() && self.root().is_some()
    }

    /// Whether a JVM finds its resources where they lie.
    pub fn is_in_its_package(&self) -> bool {
        let real = self.folder.canonicalize();
        self.root().is_some() && real.is_ok_and(|real| real.ends_with(&self.package))
    }

    pub fn file_name(&self) -> String {
        format!("{}.java", self.interface.class)
    }

    /// The top of the source tree, if the program's folders are named after its package.
    pub fn root(&self) -> Option<&Path> {
        let root = self.folder.ancestors().nth(self.package.iter().count());
        root.filter(|_| self.folder.ends_with(&self.package))
    }
}
