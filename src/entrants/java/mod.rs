//! Bots and generators that were written against the two courses' Java interfaces.

mod source;
mod staging;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::{Recipe, programs};
use crate::process::{self, Launch, Sight};
use crate::records::{Setting, Settings};
use crate::text::{self, MIB};

/// Options for every JVM that the kit starts.
const JVM_OPTIONS: &[&str] = &[
    // Flood fills recurse deeply. Stack that is not used costs nothing.
    "-Xss64m",
    // One collector thread, as games run side by side and CPU time may be charged.
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
];

/// Keep a JVM's own messages, such as a warning about `JAVA_TOOL_OPTIONS`, off stdout.
const QUIET_STDOUT: [&str; 4] = [
    "-XX:+DisplayVMOutputToStderr",
    // JDK 8 does not know -Xlog.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-Xlog:disable",
    "-Xlog:all=warning:stderr",
];

/// A JVM does not start if its command names one collector and `JAVA_TOOL_OPTIONS` another.
const NO_OTHER_COLLECTOR: [&str; 2] = ["-XX:-UseG1GC", "-XX:-UseParallelGC"];

/// What a JVM holds beside its heap: classes, compiled code and the compiler's work.
const JVM_OVERHEAD: u64 = 72 * MIB;

/// For javac, in the folder of staged sources.
const JAVAC_OPTIONS: &str = "-J-XX:+UseSerialGC -J-XX:-UseG1GC -J-XX:-UseParallelGC \
    -J-XX:TieredStopAtLevel=1 -g -nowarn -proc:none -encoding UTF-8 -classpath . -d ../classes";

/// One of the courses' interfaces.
struct Interface {
    game: &'static str,
    /// The class that its author writes.
    class: &'static str,
    /// Text that every such source has.
    mark: &'static str,
    /// The package that holds the course's bots.
    top: &'static str,
    /// The kit's class that runs it.
    host: &'static str,
    /// Classes of the kit that its sources may use with no import.
    implied: &'static [&'static str],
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
pub struct Program {
    interface: &'static Interface,
    /// The absolute path of the folder that holds its source. It runs there.
    folder: PathBuf,
    package: Vec<String>,
    /// It was named by its file, so the folder may hold anything else too.
    is_loose: bool,
}

impl Program {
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
        let text = text::read(&file, text::MAX_INPUT_BYTES)?;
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

    /// Builds in a temporary folder, so that nothing is written in the user's tree.
    pub fn recipe(&self, settings: &Settings) -> Result<Recipe> {
        let scratch =
            TempDir::with_prefix("tilejudge-").context("cannot make a temporary folder")?;
        let staged = staging::stage(self, scratch.path(), settings.is_isolated())?;
        // The first covers classes that are only loaded by name; the second, broken leftovers.
        let mut builds = vec![self.javac(scratch.path(), &staged.own)];
        if staged.own.len() > 1 {
            let entry = self.package_path().join(self.file_name());
            builds.push(self.javac(scratch.path(), &[entry]));
        }
        // From the working folder, so that shards on other machines know them by the same names.
        let here = std::env::current_dir().unwrap_or_default();
        let files = staged.originals.iter();
        let files = files.filter(|file| self.is_loose || !file.starts_with(&self.folder));
        let files = files.map(|file| file.strip_prefix(&here).unwrap_or(file).to_owned());
        let folder = (!self.is_loose).then(|| self.folder.clone());
        let mut home = self.folder.clone();
        if self.is_alone(settings.is_isolated()) {
            home = scratch.path().join("work");
            std::fs::create_dir(&home).context("cannot make a temporary folder")?;
        }
        Ok(Recipe {
            builds,
            run: self.java(scratch.path())?.in_folder(&home),
            scratch: Some(scratch),
            sight: Sight {
                folder: Some(home),
                read_only: Vec::new(),
            },
            sources: folder.into_iter().chain(files).collect(),
            resources: staged.resources,
            ..Recipe::default()
        })
    }

    fn javac(&self, scratch: &Path, sources: &[PathBuf]) -> Launch {
        let mut launch = Launch::new("javac", JAVAC_OPTIONS.split(' '));
        let host = PathBuf::from(self.interface.host.replace('.', "/") + ".java");
        // With ./ in front, no file's name can be taken for an option.
        let sources = sources.iter().chain([&host]);
        let sources = sources.map(|path| Path::new(".").join(path).into());
        launch.args.extend(sources);
        launch.in_folder(&scratch.join("sources"))
    }

    fn java(&self, scratch: &Path) -> Result<Launch> {
        // The user's tree is last, and only there for resources: its old classes never win.
        let mut class_path = vec![scratch.join("classes")];
        let up = PathBuf::from_iter(self.package.iter().map(|_| ".."));
        class_path.extend(self.is_in_its_package().then(|| Path::new(".").join(up)));
        let class = [&self.package[..], &[self.interface.class.into()]].concat();
        let mut launch = Launch::new("java", JVM_OPTIONS);
        launch.args.extend([
            "-classpath".into(),
            std::env::join_paths(class_path)?,
            self.interface.host.into(),
            class.join(".").into(),
        ]);
        Ok(launch)
    }

    fn is_team(&self) -> bool {
        self.package_path().starts_with("pentos")
    }

    /// Whether it gets no file but its own, as a sandboxed script does.
    fn is_alone(&self, is_sandboxed: bool) -> bool {
        let has_team_folder = self.is_team() && self.root().is_some();
        is_sandboxed && self.is_loose && !has_team_folder
    }

    /// Whether a JVM finds its resources where they lie.
    fn is_in_its_package(&self) -> bool {
        let real = self.folder.canonicalize();
        self.root().is_some() && real.is_ok_and(|real| real.ends_with(self.package_path()))
    }

    fn file_name(&self) -> String {
        format!("{}.java", self.interface.class)
    }

    fn package_path(&self) -> PathBuf {
        self.package.iter().collect()
    }

    /// The top of the source tree, if the program's folders are named after its package.
    fn root(&self) -> Option<&Path> {
        let root = self.folder.ancestors().nth(self.package.len());
        root.filter(|_| self.folder.ends_with(self.package_path()))
    }
}

/// The full name of the class that starts a plain Java program, whatever its file is called.
pub(super) fn main_class(text: &str, file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut name = source::package(text);
    name.push(source::main_class(text).unwrap_or(&stem).into());
    name.join(".")
}

/// The command that runs a plain Java program.
pub(super) fn launch(classes: &Path, class: &str) -> Launch {
    let mut launch = Launch::new("java", JVM_OPTIONS);
    (launch.args).extend(["-classpath".into(), classes.into(), class.into()]);
    launch
}

/// If `run` starts a JVM, adds the options that any Java bot needs, and sizes the heap to fit
/// `--memory`. Options of its own come later, and so win.
pub(super) fn fit(run: &mut Launch, settings: &Settings) {
    if programs::name_of(&run.program) != "java" {
        return;
    }
    let args = &mut run.args;
    args.splice(..0, QUIET_STDOUT.map(Into::into));
    if args.contains(&"-XX:+UseSerialGC".into()) {
        args.splice(..0, NO_OTHER_COLLECTOR.map(Into::into));
    }
    if let Some(memory) = settings.memory_bytes {
        let heap = (memory - memory / 16).saturating_sub(JVM_OVERHEAD);
        let heap = heap.max(memory / 8).max(4 * MIB);
        args.insert(0, format!("-Xmx{}m", heap / MIB).into());
    }
}

/// A JVM whose heap fits the memory limit dies before it can pass it. If `stderr` shows such a
/// death, gives the fault's reason and message.
pub fn out_of_memory(stderr: &[u8], settings: &Settings) -> Option<(&'static str, String)> {
    memchr::memmem::find(stderr, b"java.lang.OutOfMemoryError: Java heap space")?;
    let limit = settings.describe(Setting::Memory);
    Some((
        "java_heap",
        format!("its Java heap, sized to fit {limit}, is full"),
    ))
}
