//! How a class's time grows: import, play and feedback for 3,000 students, against 300 in the same run.
//!
//! `cargo bench --bench class [-- FLAGS OF THE TOURNAMENT]`
//!
//! This binary is also each student's bot: with `--student N` it plays Pipe Dream at once, in a way
//! of its own. A bot that thinks would hide the referee's share of the time.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use tilejudge::bot::{Bot, Connection, Turn};
use tilejudge::games::pipedream::{Move, PipeDream, View};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const SIZES: [usize; 2] = [300, 3000];
const AIM: f64 = 11.0;

struct Student(u32);

impl Bot<PipeDream> for Student {
    fn play(&mut self, _turn: &Turn<View>) -> Move {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let [x, y, ..] = self.0.to_be_bytes().map(|byte| (byte % 7).into());
        Move::Place { x, y }
    }
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if let [flag, number] = &args[..]
        && flag == "--student"
    {
        return Ok(Connection::open()?.play(Student(number.parse()?))?);
    }
    let [few, many] = SIZES;
    let (small, large) = (grade_class(few, &args)?, grade_class(many, &args)?);
    for (step, name) in ["import", "play", "feedback"].iter().enumerate() {
        let (small, large) = (small[step], large[step]);
        let ratio = large / small;
        println!("{name:<9} {small:6.2} s for {few}, {large:6.2} s for {many}: {ratio:.1} times");
    }
    let ratio = large.iter().sum::<f64>() / small.iter().sum::<f64>();
    println!("all       {ratio:.1} times (aim: at most {AIM})");
    Ok(())
}

/// The seconds that each step takes.
fn grade_class(students: usize, flags: &[String]) -> Result<[f64; 3]> {
    let folder = tempfile::tempdir()?;
    write_download(folder.path(), students)?;
    let rubric = "[[part]]\nname = 'Plays'\npoints = 10\nzero_at = 'random'\nfull_at = 50\n";
    std::fs::write(folder.path().join("rubric.toml"), rubric)?;
    let timed = |line: &str, flags: &[String]| {
        let (mut command, start) = (
            Command::new(env!("CARGO_BIN_EXE_tilejudge")),
            Instant::now(),
        );
        command
            .args(line.split(' '))
            .args(flags)
            .current_dir(&folder);
        command.env("TILEJUDGE_SANDBOX_PATHS", std::env::current_exe()?);
        let output = command.stdout(Stdio::null()).output()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() && !stderr.contains("fault:"),
            "{stderr}"
        );
        Ok(start.elapsed().as_secs_f64())
    };
    Ok([
        timed("import canvas.zip --out class --roster roster.csv", &[])?,
        timed(
            "tournament pipedream --bot random --bots-from class --seeds 1-5 --rubric rubric.toml --out run",
            flags,
        )?,
        timed(
            "report run --per-bot feedback --public scoreboard.html --fill roster.csv --column grade",
            &[],
        )?,
    ])
}

/// A Canvas download in which each student sent a zip file, and its roster.
fn write_download(folder: &Path, students: usize) -> Result<()> {
    let mut download = ZipWriter::new(File::create(folder.join("canvas.zip"))?);
    let mut roster = String::from("id,name,grade\n");
    let program = toml::Value::from(std::env::current_exe()?.to_string_lossy().as_ref());
    for id in 1000..1000 + students {
        let mut own = ZipWriter::new(io::Cursor::new(Vec::new()));
        own.start_file("bot/bot.toml", SimpleFileOptions::default())?;
        writeln!(own, "run = [{program}, '--student', '{id}']")?;
        download.start_file(
            format!("student_{id}_{id}_bot.zip"),
            SimpleFileOptions::default(),
        )?;
        download.write_all(own.finish()?.get_ref())?;
        roster += &format!("{id},Student {id},\n");
    }
    download.finish()?;
    Ok(std::fs::write(folder.join("roster.csv"), roster)?)
}
