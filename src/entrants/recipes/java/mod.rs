//! Java: the JVM's options, plain programs, and classes for the two courses' interfaces.

mod course;
mod source;
mod staging;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use course::CourseClass;
pub use staging::{copied_files, stage};

use crate::entrants::toolchains::programs;
use crate::process::Launch;
use crate::records::{Setting, Settings, save};
use crate::text::MIB;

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

/// The command that runs a plain Java program, given the file with its `main`.
pub fn command(folder: &Path, main: &Path) -> Result<Launch> {
    let main = &folder.join(main);
    let text = source::read(main)?;
    let mut class = source::package(&text);
    class.push(source::main_class(&text, main));
    // Maven and Gradle keep resources beside the sources' root, and editors keep them in it.
    let root = main
        .ancestors()
        .nth(class.len())
        .filter(|root| root.starts_with(folder));
    let resources = root.map(|root| match root.ends_with("main/java") {
        true => root.with_file_name("resources"),
        false => root.to_owned(),
    });
    course::jvm(
        resources.filter(|it| it.is_dir() && it != folder),
        &[&class.join(".")],
    )
}

/// Copies a plain program's sources into `output` as UTF-8, and gives the command that compiles them.
/// The first source has `main`. A course system may have renamed it, so it is named after its class.
pub fn stage_plain(folder: &Path, sources: &[PathBuf], output: &Path) -> Result<Launch> {
    let mut names = Vec::new();
    for name in sources {
        let (text, mut name) = (source::read(&folder.join(name))?, name.clone());
        if names.is_empty() {
            name.set_file_name(source::main_class(&text, &name) + ".java");
        }
        save(&output.join("sources").join(&name), &text)?;
        names.push(name);
    }
    std::fs::create_dir_all(output.join("classes"))?;
    Ok(staging::javac(output, &names))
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
