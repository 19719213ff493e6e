//! Tells from a program's first bytes why the system would not run it.
//! The C library hands such a file to `sh`, so that its failure would pass for a bot's crash.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use elf::ElfStream;
use elf::abi::{EM_386, EM_AARCH64, EM_ARM, EM_X86_64, ET_DYN, ET_EXEC, PT_INTERP};
use elf::endian::AnyEndian;

pub fn problem(program: &Path) -> Option<String> {
    let (file, mut head) = (File::open(program).ok()?, Vec::with_capacity(256));
    (&file).take(256).read_to_end(&mut head).ok()?;
    if let Some(script) = head.strip_prefix(b"#!") {
        script_problem(script.split(|&byte| byte == b'\n').next()?)
    } else if cfg!(not(target_os = "linux")) {
        None
    } else if head.starts_with(b"\x7fELF") {
        binary_problem(&file)
    } else {
        Some("it is not a program for this system, and has no #! line".into())
    }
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

fn binary_problem(file: &File) -> Option<String> {
    let Ok(binary) = ElfStream::<AnyEndian, _>::open_stream(file) else {
        return Some("it is damaged or cut short; build it again".into());
    };
    let is_native = match std::env::consts::ARCH {
        "x86_64" => [EM_X86_64, EM_386].contains(&binary.ehdr.e_machine),
        "aarch64" => [EM_AARCH64, EM_ARM].contains(&binary.ehdr.e_machine),
        _ => true,
    };
    if !is_native {
        return Some("it was built for another kind of processor; build it here".into());
    } else if ![ET_EXEC, ET_DYN].contains(&binary.ehdr.e_type) {
        return Some("it is an object file; link it".into());
    }
    let mut segments = binary.segments().iter();
    let name = segments.find(|segment| segment.p_type == PT_INTERP)?;
    let mut loader = vec![0; name.p_filesz.min(4096).saturating_sub(1) as usize];
    file.read_exact_at(&mut loader, name.p_offset).ok()?;
    let loader = Path::new(OsStr::from_bytes(loader.split(|&byte| byte == 0).next()?));
    let shown = loader.display();
    (!loader.exists()).then(|| format!("its loader {shown} is not installed; build it here"))
}
