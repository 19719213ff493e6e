//! Java: the JVM's options, plain programs, and classes for the two courses' interfaces.

mod course;
mod packages;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use course::CourseClass;
pub use packages::course_files;

use super::recipe::Build;
use super::staging::{STAGE, Tree, stage};
use crate::entrants::files::{self, OUTPUT_FOLDER};
use crate::entrants::kits;
use crate::entrants::toolchains::programs;
use crate::process::{Launch, command_line};
use crate::records::{Setting, Settings, save};
use crate::text::MIB;

const JAVAC_OPTIONS: &str = "-J-XX:+UseSerialGC -J-XX:-UseG1GC -J-XX:-UseParallelGC \
    -J-XX:TieredStopAtLevel=1 -g -nowarn -proc:none -encoding UTF-8 -classpath . -d .";

/// Options for every JVM that tilejudge starts by itself.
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

fn javac<'a>(sources: impl IntoIterator<Item = &'a PathBuf>) -> Launch {
    let mut launch = Launch::new("javac", JAVAC_OPTIONS.split(' '));
    for name in sources {
        // With ./ in front, no file's name can be taken for an option.
        launch.args.push(Path::new(".").join(name).into());
    }
    launch
}

/// A JVM for the compiled classes. `resources` is last on the class path, so its old classes never win.
fn jvm(resources: Option<PathBuf>, args: &[&str]) -> Result<Launch> {
    let classes = [Path::new(OUTPUT_FOLDER).join(STAGE)];
    let class_path = std::env::join_paths(classes.into_iter().chain(resources))?;
    let mut launch = Launch::new("java", JVM_OPTIONS);
    launch.args.extend(["-classpath".into(), class_path]);
    launch.args.extend(args.iter().map(Into::into));
    Ok(launch)
}

/// The build and the run command for a plain program, given the file with its `main` and its other sources.
pub fn plain_program(folder: &Path, main: &Path, others: &[&PathBuf]) -> Result<(Build, Launch)> {
    let text = files::read_source(&folder.join(main))?;
    let name = source::main_class(&text).map_or(files::stem(main), Into::into);
    let mut tree = Tree::from_iter(
        others
            .iter()
            .map(|&other| (other.clone(), folder.join(other))),
    );
    // A course system may have renamed the file, which javac would refuse.
    tree.insert(
        main.with_file_name(format!("{name}.java")),
        folder.join(main),
    );
    let class = [source::package(&text), vec![name]].concat();
    // Maven and Gradle keep resources beside the sources' root, and editors keep them in it.
    let resources = match main.ancestors().nth(class.len()) {
        Some(root) if root.ends_with("main/java") => Some(root.with_file_name("resources")),
        Some(root) if root != Path::new("") => Some(root.to_owned()),
        _ => None,
    };
    let resources = resources.map(|name| folder.join(name));
    let run = jvm(resources.filter(|path| path.is_dir()), &[&class.join(".")])?;
    Ok((Build::Staged(javac(tree.keys()), tree), run))
}

/// Copies a class and the kit into `output`, and gives the commands to try in turn. The first
/// compiles every source, for classes that are only loaded by name. The second leaves out broken leftovers.
pub fn stage_course(class: &CourseClass, output: &Path, is_isolated: bool) -> Result<Vec<Launch>> {
    let tree = course_files(class, is_isolated);
    let entry = class.package.join(class.file_name());
    if !tree.contains_key(&entry) {
        let file = class.folder.join(class.file_name());
        bail!("{} is a link: put the file itself there", file.display());
    }
    let folder = stage(&tree, output)?;
    let mut own = Vec::from_iter(tree.into_keys().filter(|name| source::is_java(name)));
    own.retain(|name| name.starts_with(&class.package));
    for name in own
        .iter()
        .filter(|name| name.parent() == Some(&class.package))
    {
        if let Ok(text) = files::read_source(&folder.join(name)) {
            save(
                &folder.join(name),
                source::with_imports(&text, class.interface.implied),
            )?;
        }
    }
    for (name, text) in kits::files_in(&kits::COURSE_KIT, "") {
        save(&folder.join(name), text)?;
    }
    let host = PathBuf::from(class.interface.host.replace('.', "/") + ".java");
    let mut attempts = vec![own, vec![entry]];
    attempts.dedup();
    let command = |sources: &Vec<_>| javac(sources.iter().chain([&host])).in_folder(&folder);
    Ok(attempts.iter().map(command).collect())
}

pub fn course_command(class: &CourseClass) -> Result<Launch> {
    let up = PathBuf::from_iter(class.package.iter().map(|_| ".."));
    let tree = class.is_in_its_package().then(|| Path::new(".").join(up));
    let name = class.package.join(class.interface.class);
    let name = command_line::portable_path(&name).replace('/', ".");
    Ok(jvm(tree, &[class.interface.host, &name])?.in_folder(&class.folder))
}

/// If `run` starts a JVM, adds the options that any Java bot needs, and sizes the heap to fit
/// `--memory`. Options of its own come later, and so win.
pub fn fit(run: &mut Launch, settings: &Settings) {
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
