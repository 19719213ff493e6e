//! Tells why the system would not run a file, so that its failure cannot pass for a bot's crash.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use elf::abi::{EM_386, EM_AARCH64, EM_ARM, EM_X86_64, ET_DYN, ET_EXEC, PT_INTERP};
use elf::{ElfStream, endian::AnyEndian};
use rustix::fs::{Access, access};

/// The end of a sentence that starts with the file's name.
pub fn why_not_runnable(program: &Path) -> Option<String> {
    if access(program, Access::EXEC_OK).is_err() {
        return Some(
            "is not executable: run `chmod +x` on it, or put its interpreter first".into(),
        );
    }
    let (file, mut head) = (File::open(program).ok()?, Vec::new());
    (&file).take(256).read_to_end(&mut head).ok()?;
    let problem = if let Some(script) = head.strip_prefix(b"#!") {
        script_problem(script.split(|&byte| byte == b'\n').next()?)?
    } else if cfg!(not(target_os = "linux")) {
        return None;
    } else if !head.starts_with(b"\x7fELF") {
        "it is not a program for this system, and has no #! line".into()
    } else {
        format!("{}; build it here", binary_problem(&file)?)
    };
    Some(format!("cannot be run: {problem}"))
}

fn script_problem(first_line: &[u8]) -> Option<String> {
    if first_line.ends_with(b"\r") {
        return Some("its #! line ends in CRLF; save it with Unix line ends".into());
    }
    let words = first_line
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let mut words = words.map(|word| Path::new(OsStr::from_bytes(word)));
    let interpreter = words.next()?;
    let missing = if !interpreter.exists() {
        interpreter
    } else if interpreter.ends_with("env") {
        let is_flag = |word: &Path| word.as_os_str().as_bytes().starts_with(b"-");
        words
            .next()
            .filter(|word| !is_flag(word) && which::which(word).is_err())?
    } else {
        return None;
    };
    Some(format!(
        "its interpreter {} is not installed",
        missing.display()
    ))
}

fn binary_problem(file: &File) -> Option<&'static str> {
    let open = ElfStream::<AnyEndian, &File>::open_stream;
    let referee = File::open(std::env::current_exe().ok()?).ok()?;
    // A 64-bit kernel may also run its 32-bit forerunner's programs.
    let machines = match open(&referee).ok()?.ehdr.e_machine {
        EM_X86_64 => [EM_X86_64, EM_386],
        EM_AARCH64 => [EM_AARCH64, EM_ARM],
        own => [own, own],
    };
    let is_linked = |binary: &ElfStream<_, _>| [ET_EXEC, ET_DYN].contains(&binary.ehdr.e_type);
    let Some(binary) = open(file).ok().filter(is_linked) else {
        return Some("it is cut short or not linked");
    };
    if !machines.contains(&binary.ehdr.e_machine) {
        return Some("it was built for another kind of processor");
    }
    let segment = binary.segments().iter().find(|it| it.p_type == PT_INTERP)?;
    // The loader's path ends with a NUL.
    let mut loader = vec![0; segment.p_filesz.clamp(1, 4096) as usize - 1];
    file.read_exact_at(&mut loader, segment.p_offset).ok()?;
    (!Path::new(OsStr::from_bytes(&loader)).exists()).then_some("its loader is not installed")
}
