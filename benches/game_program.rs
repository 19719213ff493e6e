//! What a move costs in a game that is a program, each figure beside a floor from the same run.
//!
//! `cargo bench --bench game_program`. The second row needs `pip install kaggle-environments`.
//!
//! With `--game` or `--bot`, this binary is the game or the bot that answers at once.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const GAMES: usize = 20;
const TURNS: usize = 1000;
const ROUNDS: usize = 11;

const MOVE: &str = "{\"col\":4,\"row\":5}\n";
const STATE: &str = r##""score":3,"view":{"piece":"L","heights":[2,0,1,4,0,0,3]},"board":["#......","#..#..#","#.##..#"]"##;

const PYTHON_GAME: &str = r#"
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        left, rows = message["parameters"]["turns"], [["."] * 7 for _ in range(6)]
    else:
        left, rows[message["move"]["row"]][message["move"]["col"]] = left - 1, "XO"[left % 2]
    board = ["".join(row) for row in rows]
    answer = {"score": 0, "view": {"grid": board}, "board": board, "over": None if left else "done"}
    print(json.dumps(answer), flush=True)
"#;
const PYTHON_BOT: &str = r#"
import json, random, sys
for line in sys.stdin:
    kind = json.loads(line)["type"]
    move = {"row": random.randrange(6), "col": random.randrange(7)}
    if kind != "end":
        print(json.dumps(move if kind == "turn" else {"action": "ready"}), flush=True)
"#;
/// Prints the seconds of a step, with both agents in the environment's own process.
const CONNECTX: &str = r#"
import time
from kaggle_environments import make
env = make("connectx")
start = time.perf_counter()
steps = sum(len(env.run(["random", "random"])) - 1 for _ in range(20))
print((time.perf_counter() - start) / steps)
"#;

fn main() -> io::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("--game") => return be_game(),
        Some("--bot") => return be_bot(),
        _ => {}
    }
    #[cfg(target_os = "linux")]
    {
        let mut one = rustix::thread::CpuSet::new();
        one.set(rustix::thread::sched_getcpu());
        rustix::thread::sched_setaffinity(None, &one)?;
    }
    let (scratch, this) = (tempfile::tempdir()?, std::env::current_exe()?);
    let (folder, this) = (
        scratch.path(),
        shell_words::quote(this.to_str().expect("a plain path")),
    );
    for (game, run) in [
        ("instant", format!("{this} --game")),
        ("python", "python3 game.py".into()),
    ] {
        fs::create_dir(folder.join(game))?;
        let manifest = format!("name = '{game}'\nrun = {run:?}\n[parameters]\nturns = 0");
        fs::write(folder.join(game).join("game.toml"), manifest)?;
    }
    fs::write(folder.join("python/game.py"), PYTHON_GAME)?;
    fs::write(folder.join("bot.py"), PYTHON_BOT)?;

    let [ours, bare] = medians(ROUNDS, || {
        Ok([
            refereed(folder, "instant", &format!("{this} --bot"))?,
            bare()?,
        ])
    })?;
    println!(
        "move: {ours:.2} us, two bare round trips {bare:.2} us: {:.2}x (at most 2)",
        ours / bare
    );
    if connectx().is_err() {
        println!("Python: skipped, as python3 has no kaggle_environments");
        return Ok(());
    }
    let [ours, theirs] = medians(5, || {
        Ok([refereed(folder, "python", "bot.py")?, connectx()?])
    })?;
    println!(
        "Python: a move {ours:.1} us, a step of connectx {theirs:.0} us: {:.0}x as fast (at least 20)",
        theirs / ours
    );
    Ok(())
}

fn be_game() -> io::Result<()> {
    let (mut output, mut left) = (io::stdout().lock(), 0);
    let [playing, over] = ["", r#","over":"done""#].map(|end| format!("{{{STATE}{end}}}\n"));
    each_line(|line| {
        left = match line.split_once(r#""turns":"#) {
            Some((_, rest)) => rest
                .trim_end_matches(['}', '\n'])
                .parse()
                .expect("a number"),
            None => left - 1,
        };
        output.write_all(if left == 0 { &over } else { &playing }.as_bytes())
    })
}

fn be_bot() -> io::Result<()> {
    let mut output = io::stdout().lock();
    each_line(|line| match &line[9..12] {
        "sta" => output.write_all(b"{\"action\":\"ready\"}\n"),
        "tur" => output.write_all(MOVE.as_bytes()),
        _ => Ok(()),
    })
}

fn each_line(mut answer: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    while input.read_line(&mut line)? > 0 {
        answer(&line)?;
        line.clear();
    }
    Ok(())
}

fn medians(rounds: usize, mut round: impl FnMut() -> io::Result<[f64; 2]>) -> io::Result<[f64; 2]> {
    let mut samples = (0..rounds)
        .map(|_| round())
        .collect::<io::Result<Vec<_>>>()?;
    Ok([0, 1].map(|side| {
        samples.sort_by(|left, right| left[side].total_cmp(&right[side]));
        samples[rounds / 2][side]
    }))
}

/// The microseconds of a move, with its log and reports: long games less games of one turn.
fn refereed(folder: &Path, game: &str, bot: &str) -> io::Result<f64> {
    let seconds = |turns: usize| {
        let args =
            format!("tournament {game} --rules standard:turns={turns} --seeds 1-{GAMES} --out run");
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilejudge"));
        command
            .args(args.split(' '))
            .args(["--bot", bot])
            .current_dir(folder);
        let start = Instant::now();
        let output = command.output()?;
        let seconds = start.elapsed().as_secs_f64();
        assert!(output.status.success(), "{output:?}");
        fs::remove_dir_all(folder.join("run")).map(|()| seconds)
    };
    Ok(1e6 * (seconds(TURNS + 1)? - seconds(1)?) / (GAMES * TURNS) as f64)
}

/// The microseconds to trade lines of the same lengths with the same two programs.
fn bare() -> io::Result<f64> {
    let turn = format!(
        "{{\"type\":\"turn\",\"turn\":100,\"time_left_ms\":300000,{}}}\n",
        &STATE[..56]
    );
    let play = format!("{{\"type\":\"move\",\"move\":{}}}\n", MOVE.trim());
    let mut ends = Vec::new();
    for (role, line) in [("--bot", turn), ("--game", play)] {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child = command
            .arg(role)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().expect("a pipe"));
        ends.push((child, output, line));
    }
    let mut start = Instant::now();
    for turn in 0..=GAMES * TURNS {
        for (child, output, line) in &mut ends {
            child
                .stdin
                .as_ref()
                .expect("a pipe")
                .write_all(line.as_bytes())?;
            output.skip_until(b'\n')?;
        }
        // The first turn waits for the programs to start.
        if turn == 0 {
            start = Instant::now();
        }
    }
    let micros = 1e6 * start.elapsed().as_secs_f64() / (GAMES * TURNS) as f64;
    ends.into_iter()
        .try_for_each(|(mut child, ..)| child.wait().map(drop))?;
    Ok(micros)
}

fn connectx() -> io::Result<f64> {
    let output = Command::new("python3").args(["-c", CONNECTX]).output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let seconds = printed.lines().last().unwrap_or_default().parse::<f64>();
    Ok(1e6 * seconds.map_err(io::Error::other)?)
}
