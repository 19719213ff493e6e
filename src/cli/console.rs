//! All that the commands print. Results go to stdout; progress, warnings and errors to stderr.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record, info};
use serde::Serialize;

use crate::process;
use crate::records::GameResult;
use crate::reports::faults;
use crate::text;
use crate::tournament::{GameRunner, Played};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// Writes in one piece, without the colours unless a terminal wants them.
fn write_styled<S>(mut stream: S, text: &str) -> io::Result<()>
where
    S: anstream::stream::RawStream + anstream::stream::AsLockedWrite,
{
    if anstream::AutoStream::choice(&stream) == anstream::ColorChoice::Never {
        let plain: String = anstream::adapter::strip_str(text).collect();
        stream.write_all(plain.as_bytes())?;
        return stream.flush();
    }
    // Windows' classic console shows escapes as text until this turns them on.
    let mut stream = anstream::AutoStream::always(stream);
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Prints text whose only control characters are our own colours.
pub fn out(text: &str) -> Result<()> {
    write_styled(io::stdout(), text).context("cannot write to stdout")
}

/// Whether a person reads stdout: it is a terminal, or `CLICOLOR_FORCE` says to treat it as one.
pub fn is_terminal() -> bool {
    let stdout = io::stdout();
    stdout.is_terminal() || anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never
}

/// Prints data for a pipe. A reader that has had enough, such as `head`, is no error.
pub fn data(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Prints the one document of `--json`: `run`, then the fields of `body`.
pub fn json(run: Option<&Path>, body: impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Document<Body> {
        run: Option<String>,
        #[serde(flatten)]
        body: Body,
    }
    let run = run.map(|run| run.to_string_lossy().into());
    out(&(serde_json::to_string_pretty(&Document { run, body })? + "\n"))
}

/// There is nowhere to report a failure to write to stderr.
fn to_stderr(text: &str) {
    let _ = write_styled(io::stderr(), text);
}

/// Prints what every layer logs: notes as they are, and each warning once.
struct Logger(Mutex<BTreeSet<String>>);

impl Log for Logger {
    fn enabled(&self, about: &Metadata) -> bool {
        about.target().starts_with("tilejudge")
    }

    fn log(&self, record: &Record) {
        let line = text::printable(&format!("{}\n", record.args())).into_owned();
        match record.level() {
            _ if !self.enabled(record.metadata()) => {}
            Level::Info => to_stderr(&line),
            _ if !self.0.lock().unwrap().insert(line.clone()) => {}
            _ => to_stderr(&format!("{WARNING}warning:{WARNING:#} {line}")),
        }
    }

    fn flush(&self) {}
}

pub fn start_logging() {
    static LOGGER: Logger = Logger(Mutex::new(BTreeSet::new()));
    log::set_logger(&LOGGER).expect("there is no other logger");
    log::set_max_level(LevelFilter::Info);
}

pub fn error(error: &anyhow::Error) {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref());
    let advice = causes.find_map(process::advice);
    let advice = advice.map_or(String::new(), |advice| format!("; {advice}"));
    bad_verdict(&text::printable(&format!("{error:#}{advice}\n")));
}

/// Prints text that is safe already, such as a fault's explanation.
pub fn bad_verdict(text: &str) {
    to_stderr(&format!("{ERROR}error:{ERROR:#} {text}"));
}

/// Shows a piece of a bot's stderr. A character that is split between two pieces is lost.
pub fn echo(bytes: &[u8]) {
    let _ = io::stderr().write_all(text::printable(&String::from_utf8_lossy(bytes)).as_bytes());
}

/// A progress bar. Each bot's first fault of each kind is explained above it.
pub struct Progress {
    bar: ProgressBar,
    /// The number of faults, by bot and reason.
    faults: HashMap<(Arc<str>, Arc<str>), usize>,
    /// How many deals a comparison's record had when it was last shown, and when that was.
    shown: (usize, Instant),
}

impl Progress {
    pub fn new(games: usize) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left {prefix} {msg}");
        let bar = ProgressBar::new(games as u64).with_style(style.expect("the template is sound"));
        bar.tick();
        Self {
            bar,
            faults: HashMap::new(),
            shown: (0, Instant::now()),
        }
    }

    pub fn show(&mut self, runner: &GameRunner, played: &Played) -> ControlFlow<()> {
        if let Some(fault) = &played.fault {
            let GameResult { bot, reason, .. } = &played.result;
            let count = self
                .faults
                .entry((bot.clone(), reason.clone()))
                .or_default();
            *count += 1;
            if *count == 1 {
                let text =
                    faults::explain(&runner.run, runner.folder.path(), &played.result, fault);
                (self.bar).suspend(|| to_stderr(&format!("{WARNING}fault:{WARNING:#} {text}\n")));
            } else if *count == 2 {
                self.bar.suspend(|| {
                    info!("{bot} has more faults ({reason}); results.csv lists them all\n")
                });
            }
            let faults = text::count(self.faults.values().sum(), "fault");
            self.bar.set_message(format!("({faults})"));
        }
        self.bar.inc(1);
        ControlFlow::Continue(())
    }

    /// Shows B's wins, ties and losses so far. Where there is no bar, it prints a line whenever
    /// the deals have doubled, or five seconds have passed.
    pub fn show_record(&mut self, [wins, ties, losses]: [usize; 3]) {
        let (deals, (shown, at)) = (wins + ties + losses, self.shown);
        let record = format!("B won {wins}, tied {ties} and lost {losses}");
        if !self.bar.is_hidden() {
            self.bar.set_prefix(format!("- {record}"));
        } else if deals > shown && (deals >= 2 * shown || at.elapsed() >= Duration::from_secs(5)) {
            self.shown = (deals, Instant::now());
            info!("after {}: {record}", text::count(deals, "deal"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
