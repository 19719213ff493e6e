//! Finds a class that was written for one of the two courses' interfaces.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::source;
use crate::entrants::files::OUTPUT_FOLDER;
use crate::process::{self, Launch};

/// Options for every JVM that tilejudge starts by itself.
const JVM_OPTIONS: &[&str] = &[
    // Flood fills recurse deeply. Stack that is not used costs nothing.
    "-Xss64m",
    // One collector thread, as games run side by side and CPU time may be charged.
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
];

/// A JVM for the compiled classes. `resources` is last on the class path, so its old classes never win.
pub fn jvm(resources: Option<PathBuf>, args: &[&str]) -> Result<Launch> {
    let classes = [Path::new(OUTPUT_FOLDER).join("classes")];
    let class_path = std::env::join_paths(classes.into_iter().chain(resources))?;
    let mut launch = Launch::new("java", JVM_OPTIONS);
    launch.args.extend(["-classpath".into(), class_path]);
    launch.args.extend(args.iter().map(Into::into));
    Ok(launch)
}

/// One of the courses' interfaces.
pub struct Interface {
    game: &'static str,
    /// The class that its author writes.
    class: &'static str,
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
    package: Vec<String>,
    /// It was named by its file, so the folder may hold anything else too.
    pub is_loose: bool,
}

impl CourseClass {
    /// The bot at `path`: its source file, its folder, or a tree with just one bot in it.
    pub fn find_bot(path: &Path, game: &str) -> Result<Option<Self>> {
        let mut interfaces = [&PENTOS_PLAYER, &PIPE_DREAM_PLAYER];
        interfaces.sort_by_key(|interface| interface.game != game);
        let found = interfaces.map(|interface| Self::find(path, interface, game));
        found.into_iter().find_map(Result::transpose).transpose()
    }

    /// The generator at `path`, which is named as a bot is.
    pub fn find_generator(path: &Path, game: &str) -> Result<Option<Self>> {
        Self::find(path, &PENTOS_SEQUENCER, game)
    }

    fn find(path: &Path, interface: &'static Interface, game: &str) -> Result<Option<Self>> {
        let Some(file) = interface.find_source(path)? else {
            return Ok(None);
        };
        let text = source::read(&file)?;
        let package = source::package(&text);
        // Any Java program may have a class of that name.
        if package == ["pentos", "sim"] || !text.contains(interface.mark) {
            return Ok(None);
        } else if interface.game != game {
            bail!("{} is for {}, not {game}", file.display(), interface.game);
        }
        let mut folder = std::path::absolute(&file)?;
        folder.pop();
        // A link to a team's folder is kept as it is, for the sake of the tree above it.
        let has_detour = folder.components().any(|part| part == Component::ParentDir);
        if has_detour || !folder.ends_with(PathBuf::from_iter(&package)) {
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
        let folder = self.folder.file_name().filter(|name| *name != "pipedream");
        folder.map_or(self.interface.class.into(), |name| {
            name.to_string_lossy().into()
        })
    }

    pub fn command(&self) -> Result<Launch> {
        let up = PathBuf::from_iter(self.package.iter().map(|_| ".."));
        let tree = self.is_in_its_package().then(|| Path::new(".").join(up));
        let class = [&self.package[..], &[self.interface.class.into()]].concat();
        Ok(jvm(tree, &[self.interface.host, &class.join(".")])?.in_folder(&self.folder))
    }

    pub fn is_team(&self) -> bool {
        self.package_path().starts_with("pentos")
    }

    /// Whether its folder holds nothing but this bot.
    pub fn has_own_folder(&self) -> bool {
        !self.is_loose || self.is_team() && self.root().is_some()
    }

    /// Whether a JVM finds its resources where they lie.
    pub fn is_in_its_package(&self) -> bool {
        let real = self.folder.canonicalize();
        self.root().is_some() && real.is_ok_and(|real| real.ends_with(self.package_path()))
    }

    pub fn file_name(&self) -> String {
        format!("{}.java", self.interface.class)
    }

    pub fn package_path(&self) -> PathBuf {
        self.package.iter().collect()
    }

    /// The top of the source tree, if the program's folders are named after its package.
    pub fn root(&self) -> Option<&Path> {
        let root = self.folder.ancestors().nth(self.package.len());
        root.filter(|_| self.folder.ends_with(self.package_path()))
    }
}
