//! The flags that several commands share. A flag that is left out takes its value from a lower
//! layer: the run being resumed, the log being replayed, or the defaults.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::ValueHint;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};

use crate::deals::{SeedSpec, Seeds};
use crate::entrants::BuildOptions;
use crate::games::{GAME_NAMES, Suite};
use crate::process;
use crate::protocol::{Clock, OnIllegal};
use crate::records::{
    Command, FORMAT_VERSION, FaultScore, KeepLogs, RankBy, RunFile, Settings, cells,
};
use crate::referee::GameKind;

use crate::{text, tournament};

const MAX_JOBS: u64 = 1024;
const CLASS_MEMORY_BYTES: u64 = 2 << 30;
const DEFAULT_BUILD_TIME: Duration = Duration::from_secs(120);

/// Takes any text for `GAME`, and offers the built-in games to help and completions.
#[derive(Clone)]
pub struct GameParser;

impl TypedValueParser for GameParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(GAME_NAMES.iter().map(PossibleValue::new)))
    }
}

pub fn generator_name(text: &str) -> Result<String, String> {
    Ok(process::command_line::portable(text))
}

pub fn seed(text: &str) -> Result<u64, String> {
    cells::parse_seed(text)
}

/// A time limit in milliseconds, or `off`.
#[derive(Clone, Copy)]
pub struct TimeLimit(Option<u64>);

impl FromStr for TimeLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const YEAR_MS: u128 = 365 * 24 * 3600 * 1000;
        match humantime::parse_duration(text).map(|time| time.as_millis()) {
            _ if text.eq_ignore_ascii_case("off") => Ok(Self(None)),
            Ok(ms @ 1..=YEAR_MS) => Ok(Self(Some(ms as u64))),
            Ok(_) => Err("a time limit must be from 1ms to a year, or `off`".into()),
            Err(_) => Err("write a time with its unit, such as 50ms, 1.5s or 5m, or `off`".into()),
        }
    }
}

/// A memory limit in bytes, or `off`.
#[derive(Clone, Copy)]
pub struct MemoryLimit(Option<u64>);

impl FromStr for MemoryLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match parse_size::Config::new()
            .with_binary()
            .parse_size(text.trim())
        {
            _ if text.eq_ignore_ascii_case("off") => Ok(Self(None)),
            Ok(bytes @ text::MIB..1_000_000_000_000_000) => Ok(Self(Some(bytes))),
            _ => Err(
                "write a size of at least 1M with its unit, such as 512M or 2G, or `off`".into(),
            ),
        }
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse::<MemoryLimit>().ok().and_then(|limit| limit.0);
    bytes.ok_or("write a size of at least 1M with its unit, such as 100M or 2G")
}

fn variable(text: &str) -> Result<String, &'static str> {
    let name = text.split('=').next().unwrap_or_default();
    if name.is_empty() || name.contains(char::is_whitespace) || text.contains('\0') {
        return Err("write NAME=VALUE with no spaces round the `=`, or just NAME");
    }
    Ok(text.into())
}

/// What decides a game's result.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Rules and limits")]
pub struct GameFlags {
    /// A rule set, or a variant such as standard:side=30; `tilejudge list` shows them [default: standard]
    #[arg(long, value_name = "NAME")]
    pub rules: Option<String>,
    /// The time for one move, or `off` [default: 10s]
    #[arg(long, value_name = "TIME")]
    move_time: Option<TimeLimit>,
    /// The time for all of a game's moves, or `off` [default: 300s]
    #[arg(long, value_name = "TIME")]
    game_time: Option<TimeLimit>,
    /// The time to start and answer `start`, or `off` [default: 10s]
    #[arg(long, value_name = "TIME")]
    start_time: Option<TimeLimit>,
    /// Charge wall time, or the CPU time of the bot's threads and children [default: wall; cpu with --bots-from]
    #[arg(long)]
    clock: Option<Clock>,
    /// End the game at an illegal move, or count it as a rejection [default: end]
    #[arg(long, value_name = "WHAT")]
    on_illegal: Option<OnIllegal>,
    /// The most resident memory, summed over a bot's processes, such as 512M [default: off; 2G with --bots-from]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,
    /// Run each build and game under bubblewrap, with no network and no access to your files
    /// [default: on with --bots-from; --sandbox=false turns it off]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true",
        value_name = "BOOL", hide_possible_values = true)]
    pub sandbox: Option<bool>,
    /// Run each build and game as this user, and close the run and the seeds' files to others; needs root
    #[arg(long, value_name = "USER", value_hint = ValueHint::Username)]
    run_as: Option<String>,
    /// With --sandbox or --run-as, the most processes and threads of a build or a game [default: 512]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    processes: Option<u32>,
    /// With --sandbox or --run-as, the most that a build or a game may write to files [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    disk: Option<u64>,
    /// Set a variable for every build and game, or pass on one of yours; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = variable)]
    env: Vec<String>,
    /// Let a bot play many games in one process, if it accepts; it can then remember earlier games
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true",
        value_name = "BOOL", hide_possible_values = true)]
    reuse: Option<bool>,
    /// The time to build a bot, or `off` [default: 120s]
    #[arg(long, value_name = "TIME")]
    build_time: Option<TimeLimit>,
    /// Skip the build command of each bot.toml, for folders that are built already
    #[arg(long)]
    no_build: bool,
}

impl GameFlags {
    /// The settings of a new run, before the flags. A class is other people's code, so it is
    /// isolated, timed by CPU and capped in memory.
    pub fn defaults(&self, is_class: bool) -> Settings {
        let mut settings = Settings::default();
        if is_class {
            settings.sandbox = self.run_as.is_none();
            settings.limits.clock = Clock::Cpu;
            settings.memory_bytes = Some(CLASS_MEMORY_BYTES);
        }
        settings
    }

    /// `base`, with the flags that were given.
    pub fn settings(&self, game: &dyn GameKind, base: Settings) -> Result<Settings> {
        let mut settings = self.overlay(base)?;
        settings.rules = game.parse_rules(&settings.rules)?;
        ensure!(
            game.program().is_none() || settings.limits.on_illegal == OnIllegal::End,
            "--on-illegal reject does not apply to {}: an illegal move ends its game",
            game.name()
        );
        Ok(settings)
    }

    /// The same for any game, with the rules as they were typed.
    pub fn overlay(&self, mut base: Settings) -> Result<Settings> {
        let time = |flag: Option<TimeLimit>, base| flag.map_or(base, |limit| limit.0);
        base.rules = self.rules.clone().unwrap_or(base.rules);
        base.limits.move_ms = time(self.move_time, base.limits.move_ms);
        base.limits.game_ms = time(self.game_time, base.limits.game_ms);
        base.limits.clock = self.clock.unwrap_or(base.limits.clock);
        base.limits.on_illegal = self.on_illegal.unwrap_or(base.limits.on_illegal);
        base.start_ms = time(self.start_time, base.start_ms);
        base.memory_bytes = self.memory.map_or(base.memory_bytes, |limit| limit.0);
        base.sandbox = self.sandbox.unwrap_or(base.sandbox);
        base.reuse = self.reuse.unwrap_or(base.reuse);
        base.run_as = self.run_as.clone().or(base.run_as);
        base.processes = self.processes.unwrap_or(base.processes);
        base.disk_bytes = self.disk.unwrap_or(base.disk_bytes);
        if !self.env.is_empty() {
            base.env.clone_from(&self.env);
        }
        if !base.is_isolated() && (self.processes.is_some() || self.disk.is_some()) {
            bail!("--processes and --disk hold only under --sandbox or --run-as: add one of those");
        }
        Ok(base)
    }

    pub fn build(&self) -> BuildOptions {
        let given = |limit: TimeLimit| limit.0.map(Duration::from_millis);
        let time_limit = self.build_time.map_or(Some(DEFAULT_BUILD_TIME), given);
        BuildOptions {
            time_limit,
            is_skipped: self.no_build,
        }
    }
}

/// Where a run goes, and how it uses the machine.
#[derive(clap::Args)]
#[command(next_help_heading = "The run")]
pub struct RunFlags {
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
    /// Which games' logs to keep [default: all]
    #[arg(long, value_name = "WHICH")]
    logs: Option<KeepLogs>,
    /// How many games to play at once [default: the cores available]
    #[arg(long, short, value_name = "N", value_parser = jobs_parser())]
    jobs: Option<usize>,
    /// Give each job, with its bot, one core
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true",
        value_name = "BOOL", hide_possible_values = true)]
    pin: Option<bool>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    pub json: bool,
}

pub fn jobs_parser() -> impl TypedValueParser<Value = usize> {
    clap::builder::RangedU64ValueParser::new().range(1..=MAX_JOBS)
}

impl RunFlags {
    /// A run's record, without its bots, generators and seeds. `earlier` is the run being resumed.
    pub fn run_file(
        &self,
        game: &dyn GameKind,
        command: Command,
        settings: Settings,
        earlier: Option<&RunFile>,
    ) -> Result<RunFile> {
        let jobs = match command {
            Command::Play => 1,
            _ => self.jobs.unwrap_or_else(process::cores),
        };
        let jobs = tournament::fitted_jobs(jobs, &settings)?;
        let earlier = earlier.cloned().unwrap_or_default();
        let pin = self.pin.unwrap_or(earlier.pin);
        if pin && !process::CAN_PIN {
            bail!("--pin needs Linux or Windows: leave it out here, or resume with --pin=false");
        }
        Ok(RunFile {
            format: FORMAT_VERSION,
            referee: env!("CARGO_PKG_VERSION").into(),
            command,
            game: game.name().into(),
            settings,
            logs: self.logs.unwrap_or(earlier.logs),
            jobs,
            pin,
            bots: Vec::new(),
            generators: Vec::new(),
            games: None,
            ..earlier
        })
    }
}

/// Which deals to play.
#[derive(clap::Args)]
#[command(next_help_heading = "Deals")]
pub struct DealFlags {
    /// [LABEL=] and a built-in name, a .txt or .csv list, a .toml mix, or exec:COMMAND; may be repeated
    #[arg(long = "generator", value_name = "G", value_hint = ValueHint::AnyPath, value_parser = generator_name)]
    pub generators: Vec<String>,
    /// Such as 1-100 or 869,84,400; random:N draws N that no bot can guess; file:PATH reads them
    /// [default with --bots-from: random]
    #[arg(long, alias = "seed")]
    pub seeds: Option<SeedSpec>,
    /// A named set of generators, seeds and rules, whose parts --generator and --seeds replace
    #[arg(long, value_name = "NAME")]
    pub suite: Option<String>,
}

impl DealFlags {
    pub fn suite(&self, game: &dyn GameKind) -> Result<Option<&'static Suite>> {
        let find = |name: &String| {
            ensure!(
                !game.suites().is_empty(),
                "{} has no suites: give --generator and --seeds",
                game.name()
            );
            game.suites()
                .iter()
                .find(|suite| suite.name == name)
                .ok_or_else(|| {
                    let known: Vec<&str> = game.suites().iter().map(|suite| suite.name).collect();
                    text::unknown(&format!("{} suite", game.name()), name, &known)
                })
        };
        self.suite.as_ref().map(find).transpose()
    }

    /// The seeds given or drawn, or else the suite's, or else none. A draw keeps those of `drawn`.
    pub fn seeds(&self, suite: Option<&Suite>, drawn: Seeds) -> Result<Seeds> {
        Ok(match &self.seeds {
            Some(SeedSpec::Given(seeds) | SeedSpec::Read(seeds, _)) => seeds.clone(),
            Some(SeedSpec::Random(count)) => drawn.filled_at_random(*count)?,
            None => Seeds::new(suite.map_or(Vec::new(), |suite| suite.seeds.to_vec())),
        })
    }

    pub fn is_random(&self) -> bool {
        matches!(self.seeds, Some(SeedSpec::Random(_)))
    }
}

/// How standings are worked out.
#[derive(clap::Args)]
#[command(next_help_heading = "Standings")]
pub struct RankFlags {
    /// What orders the standings [default: points]
    #[arg(long, value_name = "WHAT")]
    rank_by: Option<RankBy>,
    /// What a faulted game counts for [default: keep]
    #[arg(long, value_name = "WHAT")]
    fault_score: Option<FaultScore>,
}

impl RankFlags {
    pub fn apply(&self, run: &mut RunFile) {
        run.rank_by = self.rank_by.unwrap_or(run.rank_by);
        run.fault_score = self.fault_score.unwrap_or(run.fault_score);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_need_a_unit() {
        let read = |text: &str| text.parse::<TimeLimit>().map(|limit| limit.0).ok();
        assert_eq!(
            ["50ms", "1.5s", "5m", "off"].map(read),
            [Some(50), Some(1500), Some(300_000), None].map(Some)
        );
        assert_eq!(["10", "0s", "-1s", "1us", "9999years"].map(read), [None; 5]);
    }

    #[test]
    fn sizes_are_binary() {
        let read = |text: &str| text.parse::<MemoryLimit>().map(|limit| limit.0).ok();
        let expected = [Some(512 << 20), Some(3 << 29), Some(64 << 20), None];
        assert_eq!(
            ["512M", "1.5GiB", "64 mb", "off"].map(read),
            expected.map(Some)
        );
        assert_eq!(["512", "0M", "-1G", "M", "1X", "nan"].map(read), [None; 6]);
    }
}
