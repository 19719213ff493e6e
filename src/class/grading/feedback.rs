//! `--per-bot`: a folder for each student, with their own games and nobody else's name.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use askama::Template;

use super::faults::{FaultKind, kinds_of_fault};
use super::grade::Grade;
use super::paths::{self, PathHider};
use super::rounds::Changes;
use super::{Gradebook, Row, figure, scoreboard};
use crate::records::{
    self, Anchor, FaultScore, GameResult, LogReader, RankBy, Rubric, RunFile, Status, Student,
    cells, save,
};
use crate::reports::text::measure;
use crate::reports::view;
use crate::statistics::{Standing, Standings};
use crate::text::count;
use crate::{process, text};

/// Every game has its log, and this many have a page that replays it.
const MOST_REPLAYS: usize = 6;
const BINS: usize = 12;

const PAGE: &str = "index.html";
const RESULTS: &str = "results.csv";
const BUILD_OUTPUT: &str = "build.txt";
const GAMES: &str = "games";
/// The page has this, so that a later report knows which folders it may replace.
const MARK: &str = "<!-- tilejudge feedback -->";
/// It stands until a new folder's page is written, so that a report that is cut short can be repeated.
const UNFINISHED: &str = "This feedback is unfinished: run `tilejudge report --per-bot` again.";

pub struct Options<'a> {
    /// Name each folder as the course system's download did.
    pub uses_download_names: bool,
    /// Leave out the seeds, the logs and stderr.
    pub hides_deals: bool,
    pub changes: Option<&'a Changes>,
}

#[derive(Template)]
#[template(path = "class/feedback.html")]
struct Page<'a> {
    title: String,
    run: &'a RunFile,
    options: &'a Options<'a>,
    standing: &'a Standing,
    /// The student or the team, and a row for each member.
    entrant: Option<&'a Student>,
    rows: &'a [&'a Row],
    baselines: &'a HashSet<&'a str>,
    spread: &'a Spread,
    faults: Vec<FaultKind<'a>>,
    games: Vec<Game<'a>>,
    has_build_output: bool,
}

/// A game, and its files' paths from the student's folder.
struct Game<'a> {
    result: &'a GameResult,
    log: Option<String>,
    stderr: Option<String>,
    replay: Option<String>,
}

/// The means of the entrants that played.
struct Spread {
    /// With those that made no move.
    entrants: usize,
    low: f64,
    median: f64,
    high: f64,
    counts: [usize; BINS],
}

impl Spread {
    fn of(standings: &Standings) -> Self {
        let ranked = standings.rows.iter().filter(|row| row.rank.is_some());
        let played = ranked.clone().filter(|row| row.ms_per_move.is_some());
        let mut means: Vec<f64> = played.map(|row| row.mean).collect();
        means.sort_by(f64::total_cmp);
        let at = |index: usize| means.get(index).copied().unwrap_or_default();
        let last = means.len().saturating_sub(1);
        let mut spread = Self {
            entrants: ranked.count(),
            low: at(0),
            median: (at(last / 2) + at(last.div_ceil(2))) / 2.0,
            high: at(last),
            counts: [0; BINS],
        };
        means
            .iter()
            .for_each(|&mean| spread.counts[spread.bin(mean)] += 1);
        spread
    }

    fn bin(&self, mean: f64) -> usize {
        (((mean - self.low) / (self.high - self.low) * BINS as f64) as usize).min(BINS - 1)
    }
}

impl Page<'_> {
    fn graded(&self) -> Option<(&Rubric, &Grade)> {
        // Where a team's members differ, the one without an override has the team's own grade.
        let grades = self.rows.iter().filter_map(|row| row.grade.as_ref());
        (self.run.class.rubric.as_ref()).zip(grades.min_by_key(|grade| grade.is_override))
    }

    /// Whether this grade is the whole team's, and not one member's override.
    fn is_shared(&self, grade: &Grade) -> bool {
        !grade.is_override
            || self
                .rows
                .iter()
                .all(|row| row.grade.as_ref() == Some(grade))
    }

    /// Whether staff have treated a team's members differently.
    fn members_differ(&self) -> bool {
        let first = self.rows[0];
        (self.rows.iter()).any(|row| row.grade != first.grade || row.comment != first.comment)
    }

    /// What an anchor is, after its value. It names no classmate.
    fn source(&self, anchor: &Anchor) -> String {
        match anchor {
            Anchor::Score(_) => String::new(),
            Anchor::Bot(label) if self.baselines.contains(&**label) => format!("mean of {label}"),
            Anchor::Bot(_) => "mean of another bot".into(),
        }
    }

    /// Each bar's count, its height in percent, and whether this student is in it.
    fn bars(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        let own = (self.standing.ms_per_move).map(|_| self.spread.bin(self.standing.mean));
        let tallest = self.spread.counts.into_iter().fold(1, usize::max);
        let bars = self.spread.counts.into_iter().enumerate();
        bars.map(move |(bin, count)| (count, 100 * count / tallest, own == Some(bin)))
    }
}

/// Writes a folder in `out` for each entrant that has a game. Returns warnings.
pub fn write(out: &Path, class: &Gradebook, options: &Options) -> Result<Vec<String>> {
    let (folder, run) = (class.summary.folder, class.summary.run);
    let mut rows_of = HashMap::<&str, Vec<&Row>>::new();
    for row in class.rows.iter().filter(|row| !row.is_baseline) {
        rows_of.entry(&row.bot).or_default().push(row);
    }
    let (homes, mut warnings) = homes(out, run, &rows_of, options)?;
    for home in homes.values() {
        if fs::read_dir(home).map_or(home.exists(), |mut all| all.next().is_some()) {
            ensure!(
                is_feedback(home),
                "{} holds files that are not feedback: give --per-bot a new folder",
                home.display()
            );
        }
    }
    let baselines = run.baselines();
    let left_out = run
        .class
        .dropped
        .iter()
        .map(String::as_str)
        .chain(baselines.iter().copied());
    for label in left_out {
        remove(&out.join(download_folder(run, label, options).unwrap_or(&own_name(run, label))))?;
    }
    let spread = Spread::of(&class.summary.standings);
    for (bot, home) in run
        .bots
        .iter()
        .filter_map(|bot| Some((bot, homes.get(&*bot.label)?)))
    {
        process::check_interrupt()?;
        let rows = &rows_of[&*bot.label];
        let Some(standing) = class.standing(rows[0]) else {
            warnings.push(format!("{} has no game, and so no feedback", bot.label));
            remove(home)?;
            continue;
        };
        let (mut own, paths) = (
            class.games[&*bot.label].clone(),
            PathHider::new(folder, bot),
        );
        // The order of students' generators would otherwise be that of their authors' names.
        own.sort_by_key(|game| (run.public_name(&game.generator), game.seed));
        let faults = kinds_of_fault(folder, &own, &paths, options.hides_deals);
        if !home.join(PAGE).exists() {
            save(&home.join(PAGE), format!("{MARK}{UNFINISHED}"))?;
        }
        clear(home)?;
        let mut games = Vec::new();
        if !options.hides_deals {
            let replayed = worth_replaying(&own, &faults, run.fault_score);
            for &result in &own {
                let mut game = Game {
                    result,
                    log: None,
                    stderr: None,
                    replay: None,
                };
                let copied = game.copy(folder, home, &paths, replayed.contains(&result))?;
                warnings.extend(copied.err().map(|error| {
                    format!(
                        "the feedback of {} lacks a game's log or replay: {error:#}",
                        bot.label
                    )
                }));
                games.push(game);
            }
            save(&home.join(RESULTS), results_csv(&games, run)?)?;
        }
        let build = own.iter().find(|game| game.status == Status::LaunchFailed);
        let build = build.and_then(|game| read_stderr(folder, game));
        if let Some(output) = &build {
            save(&home.join(BUILD_OUTPUT), paths.hide(output))?;
        }
        let page = Page {
            title: scoreboard::title(&class.summary, "feedback"),
            run,
            options,
            standing,
            entrant: run.class.students.get(&bot.label),
            rows,
            baselines: &baselines,
            spread: &spread,
            faults,
            games,
            has_build_output: build.is_some(),
        };
        save(&home.join(PAGE), page.render()?)?;
    }
    Ok(warnings)
}

/// Each entrant's folder, and a warning about those that the download gave no name of their own.
fn homes<'a>(
    out: &Path,
    run: &RunFile,
    rows_of: &HashMap<&'a str, Vec<&Row>>,
    options: &Options,
) -> Result<(HashMap<&'a str, PathBuf>, Vec<String>)> {
    let (mut homes, mut taken, mut unnamed) = (HashMap::new(), HashSet::new(), Vec::new());
    for (&label, _) in run
        .bots
        .iter()
        .filter_map(|bot| rows_of.get_key_value(&*bot.label))
    {
        let name =
            download_folder(run, label, options).filter(|name| taken.insert(name.to_lowercase()));
        if name.is_none() && options.uses_download_names {
            unnamed.push(label.to_owned());
        }
        homes.insert(
            label,
            out.join(name.map_or_else(|| own_name(run, label), String::from)),
        );
    }
    ensure!(
        unnamed.is_empty() || !taken.is_empty(),
        "the download had no folder for each student, as Moodle's has: leave out --download-names"
    );
    let warning = format!(
        "the download had no folder for these, so theirs have their labels: {}",
        unnamed.join(", ")
    );
    Ok((
        homes,
        Vec::from_iter((!unnamed.is_empty()).then_some(warning)),
    ))
}

fn download_folder<'a>(run: &'a RunFile, label: &str, options: &Options) -> Option<&'a str> {
    let name = &run.class.students.get(label)?.download_folder;
    (options.uses_download_names && records::is_portable_name(name)).then_some(name)
}

/// The label itself, if any system takes it for a folder's name and tells it from the others.
fn own_name(run: &RunFile, label: &str) -> String {
    match records::is_portable_name(label) && !run.has_twin(label) {
        true => label.into(),
        false => run.folder_name(label),
    }
}

/// A kill may leave the page empty.
fn is_feedback(home: &Path) -> bool {
    let page = home.join(PAGE);
    page.exists() && records::check_replaceable(&page, |old| old.contains(MARK)).is_ok()
}

/// Removes an earlier report's feedback for an entrant that no longer gets any.
fn remove(home: &Path) -> Result<()> {
    if is_feedback(home) {
        clear(home)?;
        let _ = fs::remove_file(home.join(PAGE)).and_then(|()| fs::remove_dir(home));
    }
    Ok(())
}

/// Removes what an earlier report wrote beside the page. Anything that the instructor added stays.
fn clear(home: &Path) -> Result<()> {
    let removals = [
        fs::remove_dir_all(home.join(GAMES)),
        fs::remove_file(home.join(BUILD_OUTPUT)),
        fs::remove_file(home.join(RESULTS)),
    ];
    let mut errors = removals.into_iter().filter_map(Result::err);
    (errors
        .find(|error| error.kind() != ErrorKind::NotFound)
        .map_or(Ok(()), Err))
    .with_context(|| format!("cannot replace {}", home.display()))
}

fn read_stderr(folder: &Path, game: &GameResult) -> Option<Vec<u8>> {
    let path = records::stderr_path(&game.log);
    (!game.log.is_empty()).then(|| fs::read(folder.join(path)).ok())?
}

/// A student's faults, worst game and best game, and then any others.
fn worth_replaying<'a>(
    own: &[&'a GameResult],
    faults: &[FaultKind<'a>],
    rule: FaultScore,
) -> Vec<&'a GameResult> {
    let games = || own.iter().copied();
    let wanted = (faults.iter().map(|kind| kind.first).take(MOST_REPLAYS - 2))
        .chain(games().min_by_key(|game| rule.score(game)))
        .chain(games().max_by_key(|game| rule.score(game)));
    let mut seen = HashSet::new();
    let distinct = wanted
        .chain(games())
        .filter(|game| seen.insert(game.deal()));
    distinct.take(MOST_REPLAYS).collect()
}

impl Game<'_> {
    /// Copies the log and stderr into `home`. The inner error is a log that is missing or damaged.
    fn copy(
        &mut self,
        folder: &Path,
        home: &Path,
        paths: &PathHider,
        is_replayed: bool,
    ) -> Result<Result<()>> {
        let result = self.result;
        if result.log.is_empty() || result.status == Status::LaunchFailed {
            return Ok(Ok(()));
        }
        let stem = Path::new(&result.log)
            .file_stem()
            .unwrap_or_default()
            .display();
        let keep = |extension: &str, contents: String| {
            let name = format!("{GAMES}/{stem}.{extension}");
            save(&home.join(&name), contents).map(|()| Some(name))
        };
        let log = match read_log(folder, result) {
            Ok(log) => log,
            Err(error) => return Ok(Err(error)),
        };
        self.log = keep("csv", paths.hide(log.as_bytes()))?;
        if let Some(output) = read_stderr(folder, result) {
            self.stderr = keep("stderr", paths.hide(&output))?;
        }
        if let Some(copy) = self.log.as_ref().filter(|_| is_replayed) {
            match LogReader::open(&home.join(copy)).and_then(|log| view::html(&mut [log])) {
                Ok(page) => self.replay = keep("html", page)?,
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(Ok(()))
    }
}

/// Reads a game's log, unless it is some other game's.
fn read_log(folder: &Path, game: &GameResult) -> Result<String> {
    let log = LogReader::open(&folder.join(&game.log))?;
    let header = log.header();
    ensure!(
        header.is_dealt_by(&game.generator)
            && (header.seed, &*header.bot) == (game.seed, &game.bot),
        "{} is not the log of the game that results.csv gives it to",
        log.path().display()
    );
    text::read(log.path(), u64::from(u32::MAX))
}

fn results_csv(games: &[Game], run: &RunFile) -> Result<Vec<u8>> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    rows.write_record("generator,seed,score,status,reason,turns,time_ms,log,counts_as".split(','))?;
    for Game { result, log, .. } in games {
        let generator = paths::generator_name(run, &result.generator);
        let deal = (cells::guard(&generator), result.seed);
        let ending = (result.score, result.status, cells::guard(&result.reason));
        rows.serialize((
            deal,
            ending,
            result.turns,
            result.time_ms,
            log,
            run.fault_score.score(result),
        ))?;
    }
    Ok(rows.into_inner()?)
}
