//! The referee's cost, each figure as a ratio to a floor that is measured in the same run.
//!
//! `cargo bench --bench referee [-- move play sandbox replay jobs reuse growth]`
//!
//! This binary is also the instant bot: with `--instant FILE` it answers with that file's lines.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const TURNS: usize = 265;

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if let [flag, answers] = &args[..]
        && flag == "--instant"
    {
        return be_instant(answers);
    }
    let bench = Bench::new()?;
    let parts: [(&str, Part); 7] = [
        ("move", Bench::one_move),
        ("play", Bench::whole_play),
        ("sandbox", Bench::sandboxed_game),
        ("replay", Bench::replay),
        ("jobs", Bench::two_jobs),
        ("reuse", Bench::reuse),
        ("growth", Bench::growth),
    ];
    for (name, part) in parts {
        if args.is_empty() || args.iter().any(|arg| arg == name) {
            part(&bench)?;
        }
    }
    Ok(())
}

type Part = fn(&Bench) -> io::Result<()>;

fn be_instant(answers: &str) -> io::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    for answer in fs::read(answers)?.split_inclusive(|&byte| byte == b'\n') {
        input.skip_until(b'\n')?;
        output.write_all(answer)?;
    }
    input.skip_until(b'\n').map(drop)
}

/// Seconds.
fn timed(work: impl FnOnce() -> io::Result<()>) -> io::Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The median of each figure over some rounds. Both sides run in every round, so they share its noise.
fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> io::Result<[f64; N]>,
) -> io::Result<[f64; N]> {
    let mut samples = (0..rounds)
        .map(|_| round())
        .collect::<io::Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| {
        samples.sort_by(|left, right| left[index].total_cmp(&right[index]));
        samples[rounds / 2][index]
    }))
}

/// Does the work with this thread, and all that it starts, on one core.
#[cfg(target_os = "linux")]
fn on_one_core<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    let (all, mut one) = (sched_getaffinity(None)?, CpuSet::new());
    one.set(sched_getcpu());
    sched_setaffinity(None, &one)?;
    let result = work();
    sched_setaffinity(None, &all)?;
    result
}

#[cfg(not(target_os = "linux"))]
fn on_one_core<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    work()
}

/// A scratch folder with two recorded Pentocity games, `long` and `short`, and their deal as a list.
struct Bench {
    folder: tempfile::TempDir,
    runs: std::cell::Cell<usize>,
}

impl Bench {
    fn new() -> io::Result<Self> {
        let bench = Self {
            folder: tempfile::tempdir()?,
            runs: 0.into(),
        };
        let mut generate = bench.command(&format!("generate pentocity --seed 1 --count {TURNS}"));
        fs::write(bench.path("deal.txt"), generate.output()?.stdout)?;
        bench.record("greedy", "greedy")?;
        let answers = fs::read_to_string(bench.path("greedy"))?;
        for (game, turns) in [("long", TURNS), ("short", 3)] {
            // `ready`, greedy's first placements, and three rejections.
            let opening: String = answers.split_inclusive('\n').take(turns - 2).collect();
            assert!(!opening.contains("reject"));
            let ending = "{\"action\":\"reject\"}\n".repeat(3);
            fs::write(bench.path(game), opening + &ending)?;
            bench.record(game, &bench.instant(game))?;
        }
        Ok(bench)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Saves a game's answers as NAME, and what the bot was sent as NAME.sent.
    fn record(&self, name: &str, bot: &str) -> io::Result<()> {
        self.play(
            &format!("play pentocity --seed 1 --transcript {name}.talk"),
            bot,
        )?;
        let talk = fs::read_to_string(self.path(&format!("{name}.talk")))?;
        let side = |mark| {
            talk.split_inclusive('\n')
                .filter_map(|line| line.strip_prefix(mark))
                .collect::<String>()
        };
        fs::write(self.path(name), side("< "))?;
        fs::write(self.path(&format!("{name}.sent")), side("> "))
    }

    fn instant(&self, game: &str) -> String {
        let this = std::env::current_exe().expect("the benchmark's own path");
        format!(
            "instant={} --instant {game}",
            shell_words::quote(&this.to_string_lossy())
        )
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilejudge"));
        command
            .args(args.split_whitespace())
            .current_dir(self.folder.path())
            .stderr(Stdio::null());
        // Cargo sets this, and every program then starts more slowly.
        command.env_remove("LD_LIBRARY_PATH");
        let answers = std::env::join_paths(["long", "short"].map(|game| self.path(game)));
        command.env("TILEJUDGE_SANDBOX_PATHS", answers.expect("a plain path"));
        command
    }

    /// A command that plays into a new folder, and that folder.
    fn playing(&self, args: &str, bot: &str) -> (Command, PathBuf) {
        let out = self.path(&format!("run-{}", self.runs.replace(self.runs.get() + 1)));
        let mut command = self.command(args);
        command
            .args(["--bot", bot, "--out"])
            .arg(&out)
            .stdout(Stdio::null());
        (command, out)
    }

    fn play(&self, args: &str, bot: &str) -> io::Result<PathBuf> {
        let (mut command, out) = self.playing(args, bot);
        assert!(command.status()?.success(), "{command:?}");
        Ok(out)
    }

    /// The seconds that the referee takes for these games of the instant bot, logs included.
    fn refereed(&self, game: &str, games: usize, flags: &str) -> io::Result<f64> {
        let args = format!("tournament pentocity --generator deal.txt --seeds 1-{games} {flags}");
        timed(|| self.play(&args, &self.instant(game)).map(drop))
    }

    /// The seconds to start the instant bot and trade the same bytes, with blocking reads and writes.
    fn bare(&self, game: &str, games: usize) -> io::Result<f64> {
        let sent = fs::read(self.path(&format!("{game}.sent")))?;
        let lines: Vec<&[u8]> = sent.split_inclusive(|&byte| byte == b'\n').collect();
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("--instant")
            .arg(self.path(game))
            .env_remove("LD_LIBRARY_PATH");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        timed(|| {
            for _ in 0..games {
                let mut bot = command.spawn()?;
                let (mut input, output) = bot.stdin.take().zip(bot.stdout.take()).expect("pipes");
                let mut output = BufReader::new(output);
                for line in &lines {
                    input.write_all(line)?;
                    output.skip_until(b'\n')?;
                }
                bot.wait()?;
            }
            Ok(())
        })
    }

    /// Long games less short ones leave the cost of the moves alone.
    fn one_move(&self) -> io::Result<()> {
        const GAMES: usize = 100;
        for flags in ["", "--clock cpu", "--clock cpu --sandbox"] {
            if flags.contains("--sandbox") && which::which("bwrap").is_err() {
                println!("move {flags}: skipped, as bubblewrap is not installed");
                continue;
            }
            let [referee, bare] = on_one_core(|| {
                medians(15, || {
                    let referee = self.refereed("long", GAMES, flags)?
                        - self.refereed("short", GAMES, flags)?;
                    let bare = self.bare("long", GAMES)? - self.bare("short", GAMES)?;
                    Ok([referee, bare].map(|time| 1e6 * time / (GAMES * (TURNS - 3)) as f64))
                })
            })?;
            let ratio = referee / bare;
            println!(
                "move {flags}: {referee:.2} us, a bare round trip {bare:.2} us: {ratio:.2}x (at most 3)"
            );
        }
        Ok(())
    }

    fn whole_play(&self) -> io::Result<()> {
        let (args, bot) = ("play pentocity --seed 1", self.instant("long"));
        let measure = || {
            medians(101, || {
                Ok([
                    timed(|| self.play(args, &bot).map(drop))?,
                    self.bare("long", 1)?,
                ])
            })
        };
        for (cores, times) in [
            ("one core", on_one_core(measure)?),
            ("any core", measure()?),
        ] {
            let [referee, bare] = times.map(|time| 1e3 * time);
            println!(
                "play, {cores}: {referee:.2} ms, bare {bare:.2} ms: {:.2}x (at most 4)",
                referee / bare
            );
        }
        Ok(())
    }

    /// The difference between two runs cancels the cost of opening one.
    fn sandboxed_game(&self) -> io::Result<()> {
        const GAMES: usize = 100;
        let Ok(bubblewrap) = which::which("bwrap") else {
            println!("sandbox: skipped, as bubblewrap is not installed");
            return Ok(());
        };
        let mut bare = Command::new(bubblewrap);
        bare.args(["--unshare-all", "--ro-bind", "/", "/", "true"])
            .env_remove("LD_LIBRARY_PATH");
        let mut start = |_| bare.status().map(|status| assert!(status.success()));
        let flags = "--sandbox --clock cpu --memory 2G";
        let [game, bare] = on_one_core(|| {
            medians(15, || {
                let games = self.refereed("short", 2 * GAMES, flags)?
                    - self.refereed("short", GAMES, flags)?;
                let bare = timed(|| (0..GAMES).try_for_each(&mut start))?;
                Ok([games, bare].map(|time| 1e3 * time / GAMES as f64))
            })
        })?;
        println!(
            "sandbox: a short game {game:.2} ms, bare bubblewrap {bare:.2} ms: {:.2}x (at most 2)",
            game / bare
        );
        Ok(())
    }

    fn replay(&self) -> io::Result<()> {
        for (game, bot, seeds) in [
            ("pentocity", "greedy", 500),
            ("pentocity", "planner --effort 1", 200),
            ("pipedream", "greedy", 2000),
        ] {
            let run = self.play(&format!("tournament {game} --seeds 1-{seeds}"), bot)?;
            let mut replay = self.command("replay");
            replay.arg(&run).stdout(Stdio::null());
            let mut verify = || replay.status().map(|status| assert!(status.success()));
            let [ours, csv] = on_one_core(|| {
                medians(15, || {
                    Ok([timed(&mut verify)?, timed(|| read_as_csv(&run))?])
                })
            })?;
            let (ratio, ours, csv) = (ours / csv, 1e3 * ours, 1e3 * csv);
            println!(
                "replay, {seeds} games of {game} by {bot}: {ours:.1} ms, csv {csv:.1} ms: {ratio:.2}x (at most 3)"
            );
        }
        Ok(())
    }

    fn two_jobs(&self) -> io::Result<()> {
        const GAMES: usize = 400;
        for flags in ["", "--pin"] {
            let rate = |jobs| {
                Ok::<_, io::Error>(
                    GAMES as f64
                        / self.refereed("long", GAMES, &format!("--jobs {jobs} {flags}"))?,
                )
            };
            let [one, two] = medians(7, || Ok([rate(1)?, rate(2)?]))?;
            println!(
                "jobs {flags}: one plays {one:.0} games a second, two {two:.0}: {:.2}x (at least 1.8)",
                two / one
            );
        }
        Ok(())
    }

    /// Pipe Dream's games are short, so starting the bot is most of their cost.
    fn reuse(&self) -> io::Result<()> {
        const GAMES: usize = 200;
        for (language, aim) in [("python", 3), ("java", 10)] {
            let new = format!("new {language} --game pipedream --lang {language}");
            self.command(&new).output()?;
            // This builds it.
            self.play("play pipedream", language)?;
            let rate = |flags| {
                let args = format!(
                    "tournament pipedream --seeds 1-{GAMES} --jobs 1 --pin --no-build {flags}"
                );
                let start = Instant::now();
                let run = self.play(&args, language)?;
                Ok::<_, io::Error>((GAMES as f64 / start.elapsed().as_secs_f64(), scores(&run)?))
            };
            let [fresh, reused] = medians(3, || {
                let (fresh, reused) = (rate("")?, rate("--reuse")?);
                assert_eq!(fresh.1, reused.1, "reuse changed the scores");
                Ok([fresh.0, reused.0])
            })?;
            println!(
                "reuse, {language}: {reused:.0} games a second, without it {fresh:.1}: {:.1}x (at least {aim})",
                reused / fresh
            );
        }
        Ok(())
    }

    fn growth(&self) -> io::Result<()> {
        let measure = |games: usize| -> io::Result<(f64, f64)> {
            let args = format!("tournament pentocity --seeds 1-{games}");
            let (mut command, _) = self.playing(&args, &self.instant("short"));
            let (start, mut referee, mut peak_mb) = (Instant::now(), command.spawn()?, 0.0);
            while referee.try_wait()?.is_none() {
                peak_mb = peak_resident_mb(referee.id()).unwrap_or(peak_mb);
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            assert!(referee.wait()?.success());
            Ok((start.elapsed().as_secs_f64(), peak_mb))
        };
        let (before, (large, peak_mb), after) =
            (measure(10_000)?.0, measure(100_000)?, measure(10_000)?.0);
        let (small, ratio) = ((before + after) / 2.0, 2.0 * large / (before + after));
        println!(
            "growth: 10,000 games {small:.1} s, 100,000 {large:.1} s: {ratio:.2}x (at most 11), {peak_mb:.0} MB (under 100)"
        );
        Ok(())
    }
}

fn scores(run: &Path) -> io::Result<Vec<String>> {
    let rows = csv::Reader::from_path(run.join("results.csv"))?.into_deserialize();
    let score = |row: csv::Result<HashMap<String, String>>| Ok(row?["score"].clone());
    rows.map(score).collect()
}

/// Reads a run's results and logs into one reused record, the `csv` crate's quickest way.
fn read_as_csv(run: &Path) -> io::Result<()> {
    let mut row = csv::ByteRecord::new();
    for result in csv::Reader::from_path(run.join("results.csv"))?.records() {
        let mut log = csv::Reader::from_path(run.join(&result?[11]))?;
        while log.read_byte_record(&mut row)? {}
    }
    Ok(())
}

fn peak_resident_mb(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib: f64 = status
        .split("VmHWM:")
        .nth(1)?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kib * 1024.0 / 1e6)
}
