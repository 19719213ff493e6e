//! The speed of the kits' Pentocity rules, as ratios of CPU times from one run.
//!
//! `cargo bench --bench kits [-- python java cpp javascript rust]`
//!
//! It needs each language's toolchain, and git's history for the kits that it compares with.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Output};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const TILEJUDGE: &str = env!("CARGO_BIN_EXE_tilejudge");
/// A release whose kits worked cell by cell.
const CELL_BY_CELL: &str = "069e3c8";

/// Each language, the file that a program from `listing/` replaces, and the aim for a game.
const KITS: [(&str, &str, Option<u32>); 5] = [
    ("cpp", "bot.cpp", Some(2)),
    ("rust", "src/main.rs", Some(2)),
    ("python", "bot.py", Some(15)),
    ("java", "Main.java", None),
    ("javascript", "bot.js", None),
];

fn main() -> io::Result<()> {
    let mut chosen: Vec<String> = std::env::args().skip(1).collect();
    chosen.retain(|arg| arg != "--bench");
    for (language, file, aim) in KITS {
        if chosen.is_empty() || chosen.iter().any(|name| name == language) {
            game(language, aim)?;
            listing(language, file)?;
        }
    }
    Ok(())
}

fn output(command: &mut Command) -> io::Result<Output> {
    // Cargo sets this, and every program then starts more slowly.
    let output = command.env_remove("LD_LIBRARY_PATH").output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {stderr}");
    Ok(output)
}

fn tilejudge(folder: &Path, args: &str) -> io::Result<Output> {
    output(
        Command::new(TILEJUDGE)
            .args(args.split(' '))
            .current_dir(folder),
    )
}

/// The starter's whole process, against `greedy`'s, as the referee measures them.
fn game(language: &str, aim: Option<u32>) -> io::Result<()> {
    const GAMES: u32 = 20;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    tilejudge(
        folder,
        &format!("new kit --game pentocity --lang {language}"),
    )?;
    let flags = format!("--seeds 1-{GAMES} --jobs 1 --out run");
    tilejudge(
        folder,
        &format!("tournament pentocity --bot kit --bot greedy {flags}"),
    )?;
    let mut mean_ms = HashMap::<String, f64>::new();
    for row in csv::Reader::from_path(folder.join("run/results.csv"))?.into_deserialize() {
        let row: HashMap<String, String> = row?;
        assert_eq!(row["status"], "ok");
        let ms: f64 = row["cpu_ms"].parse().expect("a number");
        *mean_ms.entry(row["bot"].clone()).or_default() += ms / f64::from(GAMES);
    }
    let (kit, greedy) = (mean_ms["kit"], mean_ms["greedy"]);
    let aim = aim.map_or(String::new(), |aim| format!(" (at most {aim})"));
    let ratio = kit / greedy;
    println!("game, {language}: {kit:.1} ms, greedy {greedy:.1} ms: {ratio:.2}x{aim}");
    Ok(())
}

/// Every placement of a residence with four orientations, on empty land.
fn listing(language: &str, file: &str) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let start = r#"{"rules":"standard"}"#;
    let board = vec![".".repeat(50); 50];
    let turn =
        format!(r#"{{"score":0,"rejections":0,"request":{{"shape":"F"}},"board":{board:?}}}"#);
    fs::write(scratch.path().join("input"), format!("{start}\n{turn}\n"))?;
    let program = Path::new(REPOSITORY).join("benches/kits/listing");
    let program = program.join(file.trim_start_matches("src/"));
    let folders = ["now", "before"].map(|name| scratch.path().join(name));
    for (folder, is_before) in folders.iter().zip([false, true]) {
        fs::create_dir(folder)?;
        tilejudge(folder, &format!("new . --game pentocity --lang {language}"))?;
        if is_before {
            restore_cell_by_cell(language, &folder.join(file).with_file_name(""))?;
        }
        fs::copy(&program, folder.join(file))?;
        run_from_manifest(folder, "build")?;
    }
    // The sides take turns, so that they share the machine's noise.
    let mut least_ms = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (folder, least_ms) in folders.iter().zip(&mut least_ms) {
            let report = run_from_manifest(folder, "run")?;
            let seconds = report
                .trim()
                .strip_prefix("9216 ")
                .expect("9,216 placements");
            *least_ms = least_ms.min(1e3 * seconds.parse::<f64>().expect("a number"));
        }
    }
    let [now, before] = least_ms;
    let ratio = before / now;
    println!(
        "listing, {language}: {now:.2} ms, cell by cell {before:.2} ms: {ratio:.1}x (at least 5)"
    );
    Ok(())
}

/// Writes the older kit's own Pentocity files over today's.
fn restore_cell_by_cell(language: &str, sources: &Path) -> io::Result<()> {
    let git = |args: &[&str]| output(Command::new("git").args(args).current_dir(REPOSITORY));
    let tree = format!("{CELL_BY_CELL}:bots/kits/{language}/pentocity");
    let names = git(&["ls-tree", "--name-only", &tree])?.stdout;
    for name in String::from_utf8_lossy(&names).lines() {
        let text = git(&["show", &format!("{tree}/{name}")])?.stdout;
        fs::write(sources.join(name), text)?;
    }
    Ok(())
}

/// Runs the command that `bot.toml` has under this key, if it has one, and gives its stderr.
fn run_from_manifest(folder: &Path, key: &str) -> io::Result<String> {
    let manifest = fs::read_to_string(folder.join("bot.toml"))?;
    let manifest: toml::Table = manifest.parse().expect("the kit's manifest");
    let Some(line) = manifest.get(key).and_then(toml::Value::as_str) else {
        return Ok(String::new());
    };
    let input = File::open(folder.join("../input"))?;
    let ran = output(
        Command::new("sh")
            .args(["-c", line])
            .current_dir(folder)
            .stdin(input),
    )?;
    Ok(String::from_utf8_lossy(&ran.stderr).into_owned())
}
