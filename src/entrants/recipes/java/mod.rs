//! Java: the JVM's options, plain programs, and classes for the two courses' interfaces.

mod course;
mod source;
mod staging;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use course::CourseClass;
pub use staging::{copied_files, stage_course, stage_plain};

use crate::entrants::files::{self, OUTPUT_FOLDER};
use crate::entrants::toolchains::programs;
use crate::process::{Launch, command_line};
use crate::records::{Setting, Settings};
use crate::text::MIB;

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

/// A JVM for the compiled classes. `resources` is last on the class path, so its old classes never win.
fn jvm(resources: Option<PathBuf>, args: &[&str]) -> Result<Launch> {
    let classes = [Path::new(OUTPUT_FOLDER).join("classes")];
    let class_path = std::env::join_paths(classes.into_iter().chain(resources))?;
    let mut launch = Launch::new("java", JVM_OPTIONS);
    launch.args.extend(["-classpath".into(), class_path]);
    launch.args.extend(args.iter().map(Into::into));
    Ok(launch)
}

/// The command that runs a plain Java program, given the file with its `main`.
pub fn plain_command(folder: &Path, main: &Path) -> Result<Launch> {
    let text = files::read_source(&folder.join(main))?;
    let mut class = source::package(&text);
    class.push(source::main_class(&text).map_or(files::stem(main), Into::into));
    // Maven and Gradle keep resources beside the sources' root, and editors keep them in it.
    let resources = match main.ancestors().nth(class.len()) {
        Some(root) if root.ends_with("main/java") => Some(root.with_file_name("resources")),
        Some(root) if root != Path::new("") => Some(root.to_owned()),
        _ => None,
    };
    let resources = resources.map(|name| folder.join(name));
    jvm(resources.filter(|path| path.is_dir()), &[&class.join(".")])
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
