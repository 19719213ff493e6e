//! `--per-bot`: a folder for each student, with their own games and nobody else's name.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use askama::Template;

use super::faults::{FaultKind, kinds_of_fault};
use super::grade::Grade;
use super::{Gradebook, Row, points};
use crate::records::{self, GameResult, LogReader, Rubric, RunFile, Status, cells, save};
use crate::reports::text::measure;
use crate::reports::{Summary, view};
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

#[derive(Template)]
#[template(path = "class/feedback.html")]
struct Page<'a> {
    title: String,
    run: &'a RunFile,
    standings: &'a Standings,
    standing: &'a Standing,
    row: &'a Row,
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
    low: f64,
    median: f64,
    high: f64,
    counts: [usize; BINS],
}

impl Spread {
    fn of(standings: &Standings) -> Self {
        let played = standings
            .rows
            .iter()
            .filter(|row| row.ms_per_move.is_some());
        let mut means: Vec<f64> = played.map(|row| row.mean).collect();
        means.sort_by(f64::total_cmp);
        let at = |index: usize| means.get(index).copied().unwrap_or_default();
        let last = means.len().saturating_sub(1);
        let mut spread = Self {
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
        self.run.class.rubric.as_ref().zip(self.row.grade.as_ref())
    }

    /// Each bar's count, its height in percent, and whether this student is in it.
    fn bars(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        let own = (self.standing.ms_per_move).map(|_| self.spread.bin(self.standing.mean));
        let tallest = self.spread.counts.into_iter().fold(1, usize::max);
        let bars = self.spread.counts.into_iter().enumerate();
        bars.map(move |(bin, count)| (count, 100 * count / tallest, own == Some(bin)))
    }
}

/// Writes `out/LABEL/` for each entrant.
pub fn write(out: &Path, class: &Gradebook) -> Result<()> {
    let Summary {
        game,
        folder,
        run,
        results,
        standings,
    } = &class.summary;
    for row in &class.rows {
        let home = home(out, run, &row.bot);
        ensure!(
            is_feedback(&home)
                || !home.exists()
                || fs::read_dir(&home).is_ok_and(|mut all| all.next().is_none()),
            "{} holds files that are not feedback: give --per-bot a new folder",
            home.display()
        );
    }
    for home in run.class.dropped.iter().map(|label| home(out, run, label)) {
        if is_feedback(&home) {
            clear(&home)?;
            let _ = fs::remove_file(home.join(PAGE)).and_then(|()| fs::remove_dir(&home));
        }
    }
    let mut games_of = HashMap::<&str, Vec<&GameResult>>::new();
    for result in *results {
        games_of.entry(&result.bot).or_default().push(result);
    }
    let spread = Spread::of(standings);
    for (row, standing) in class.rows.iter().zip(&standings.rows) {
        process::check_interrupt()?;
        let (home, own) = (home(out, run, &row.bot), &games_of[row.bot.as_str()]);
        let faults = kinds_of_fault(folder, own);
        // The mark comes first, so that a report that is cut short can be repeated.
        save(&home.join(PAGE), MARK)?;
        clear(&home)?;
        let games = copy_games(folder, &home, own, &faults)?;
        let build = own.iter().find(|game| game.status == Status::LaunchFailed);
        let build = build.and_then(|game| read_stderr(folder, game));
        if let Some(output) = &build {
            save(&home.join(BUILD_OUTPUT), output)?;
        }
        save(&home.join(RESULTS), results_csv(&games)?)?;
        let page = Page {
            title: format!("{} feedback", game.title()),
            run,
            standings,
            standing,
            row,
            spread: &spread,
            faults,
            games,
            has_build_output: build.is_some(),
        };
        save(&home.join(PAGE), page.render()?)?;
    }
    Ok(())
}

/// The label itself, if any system takes it for a folder's name and tells it from the others.
fn home(out: &Path, run: &RunFile, label: &str) -> PathBuf {
    match records::is_portable_name(label) && !run.has_twin(label) {
        true => out.join(label),
        false => out.join(run.folder_name(label)),
    }
}

fn is_feedback(home: &Path) -> bool {
    fs::read_to_string(home.join(PAGE)).is_ok_and(|page| page.contains(MARK))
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

/// Opens a game's log, unless it is some other game's.
fn open_log(folder: &Path, game: &GameResult) -> Result<LogReader> {
    let log = LogReader::open(&folder.join(&game.log))?;
    let header = log.header();
    ensure!(
        (&*header.generator, header.seed, &*header.bot) == game.key(),
        "{} is not the log of the game that results.csv gives it to",
        log.path().display()
    );
    Ok(log)
}

fn read_stderr(folder: &Path, game: &GameResult) -> Option<Vec<u8>> {
    let path = records::stderr_path(&game.log);
    (!game.log.is_empty()).then(|| fs::read(folder.join(path)).ok())?
}

/// Copies a student's logs and stderr, and replays their faults, worst game and best game first.
fn copy_games<'a>(
    folder: &Path,
    home: &Path,
    own: &[&'a GameResult],
    faults: &[FaultKind<'a>],
) -> Result<Vec<Game<'a>>> {
    let by_score = |game: &&GameResult| game.score;
    let extremes = [
        own.iter().copied().min_by_key(by_score),
        own.iter().copied().max_by_key(by_score),
    ];
    let wanted = faults.iter().map(|kind| kind.first).take(MOST_REPLAYS - 2);
    let mut replayed = Vec::new();
    for game in wanted
        .chain(extremes.into_iter().flatten())
        .chain(own.iter().copied())
    {
        if replayed.len() < MOST_REPLAYS && !replayed.contains(&game) {
            replayed.push(game);
        }
    }
    let mut games = Vec::new();
    for &result in own {
        let mut game = Game {
            result,
            log: None,
            stderr: None,
            replay: None,
        };
        if !result.log.is_empty() && result.status != Status::LaunchFailed {
            let log = open_log(folder, result)?;
            let stem = log
                .path()
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let keep = |extension: &str, contents: Vec<u8>| {
                let name = format!("{GAMES}/{stem}.{extension}");
                save(&home.join(&name), contents).map(|()| name)
            };
            game.log = Some(keep("csv", fs::read(log.path())?)?);
            game.stderr = read_stderr(folder, result)
                .map(|text| keep("stderr", text))
                .transpose()?;
            if replayed.contains(&result) {
                game.replay = Some(keep("html", view::html(&mut [log])?.into())?);
            }
        }
        games.push(game);
    }
    Ok(games)
}

fn results_csv(games: &[Game]) -> Result<Vec<u8>> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    rows.write_record("generator,seed,score,status,reason,turns,time_ms,log".split(','))?;
    for Game { result, log, .. } in games {
        let deal = (cells::guard(&result.generator), result.seed);
        let ending = (result.score, result.status, cells::guard(&result.reason));
        rows.serialize((deal, ending, result.turns, result.time_ms, log))?;
    }
    Ok(rows.into_inner()?)
}
