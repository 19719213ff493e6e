//! `--per-bot`: a folder for each student, with their own games and nobody else's name.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use askama::Template;
use log::warn;

use super::folders::{self, BUILD_OUTPUT, GAMES, MARK, PAGE, RESULTS};
use super::grade::Grade;
use super::paths::{self, PathHider};
use super::rounds::Changes;
use super::{Gradebook, Row, faults, figure, scoreboard};
use crate::records::{
    self, Anchor, FaultScore, GameResult, LogReader, RankBy, Rubric, RunFile, Status, cells, save,
};
use crate::reports::text::measure;
use crate::reports::{highlights, view};
use crate::statistics::{Standing, Standings};
use crate::text::count;
use crate::{process, text};

/// Every game has its log, and this many have a page that replays it.
const MOST_REPLAYS: usize = 6;
const BINS: usize = 12;

pub struct Options<'a> {
    /// Name each folder as the course system's download did.
    pub uses_download_names: bool,
    pub changes: Option<&'a Changes>,
}

/// One entrant's feedback. As a template, it is the page.
#[derive(Template)]
#[template(path = "class/feedback.html")]
struct Feedback<'a> {
    title: &'a str,
    /// The run's folder, and the entrant's.
    folder: &'a Path,
    home: &'a Path,
    run: &'a RunFile,
    options: &'a Options<'a>,
    paths: PathHider,
    standing: &'a Standing,
    /// A row for each member.
    rows: &'a [&'a Row],
    baselines: &'a HashSet<&'a str>,
    spread: &'a Spread,
    kinds_of_fault: Vec<Vec<&'a GameResult>>,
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
        for &mean in &means {
            spread.counts[spread.bin(mean)] += 1;
        }
        spread
    }

    fn bin(&self, mean: f64) -> usize {
        (((mean - self.low) / (self.high - self.low) * BINS as f64) as usize).min(BINS - 1)
    }
}

/// Writes a folder in `out` for each entrant that has a game.
pub fn write(out: &Path, class: &Gradebook, options: &Options) -> Result<()> {
    let (summary, run) = (&class.summary, class.summary.run);
    let mut rows_of = HashMap::<&str, Vec<&Row>>::new();
    for row in class.students() {
        rows_of.entry(&row.bot).or_default().push(row);
    }
    let title = scoreboard::title(summary, "feedback");
    let (baselines, spread) = (run.baselines(), Spread::of(&summary.standings));
    for (bot, home) in folders::prepare(out, run, options.uses_download_names)? {
        process::check_interrupt()?;
        let rows = &rows_of[&*bot.label];
        let Some(standing) = &rows[0].standing else {
            warn!("{} has no game, and so no feedback", bot.label);
            folders::remove(&home)?;
            continue;
        };
        let mut games = summary.games_of(&bot.label).to_vec();
        // The order of students' generators would otherwise be that of their authors' names.
        games.sort_by_key(|game| (run.public_name(&game.generator), game.seed));
        let feedback = Feedback {
            title: &title,
            folder: summary.folder,
            home: &home,
            run,
            options,
            paths: PathHider::new(summary.folder, bot),
            standing,
            rows,
            baselines: &baselines,
            spread: &spread,
            kinds_of_fault: highlights::kinds_of_fault(&games),
            games: Vec::new(),
            has_build_output: false,
        };
        feedback.save(&games)?;
    }
    Ok(())
}

impl<'a> Feedback<'a> {
    fn save(mut self, games: &[&'a GameResult]) -> Result<()> {
        folders::reset(self.home)?;
        if !self.run.class.hides_deals {
            let wanted = highlights::worth_replaying(games).into_iter().flatten();
            let mut replayed = HashSet::new();
            for game in wanted.chain(games.iter().copied()) {
                if replayed.len() < MOST_REPLAYS {
                    replayed.insert(game.deal());
                }
            }
            for &game in games {
                let copy = self.copy_game(game, replayed.contains(&game.deal()))?;
                self.games.push(copy);
            }
            save(
                &self.home.join(RESULTS),
                results_csv(&self.games, self.run)?,
            )?;
        }
        let unbuilt = games
            .iter()
            .find(|game| game.status == Status::LaunchFailed);
        if let Some(output) = unbuilt.and_then(|game| self.stderr_of(game)) {
            save(&self.home.join(BUILD_OUTPUT), output)?;
            self.has_build_output = true;
        }
        save(&self.home.join(PAGE), self.render()?)
    }

    /// Copies a game's log and stderr. A log that is missing or damaged draws only a warning.
    fn copy_game(&self, result: &'a GameResult, is_replayed: bool) -> Result<Game<'a>> {
        let mut game = Game {
            result,
            log: None,
            stderr: None,
            replay: None,
        };
        if result.log.is_empty() || result.status == Status::LaunchFailed {
            return Ok(game);
        }
        let warn = |error: &anyhow::Error| {
            warn!(
                "the feedback of {} lacks a game's log or replay: {error:#}",
                result.bot
            );
        };
        let Ok(log) = read_log(self.folder, result).inspect_err(warn) else {
            return Ok(game);
        };
        let stem = Path::new(&result.log).file_stem().unwrap_or_default();
        let keep = |extension: &str, contents: String| {
            let name = format!("{GAMES}/{}.{extension}", stem.display());
            save(&self.home.join(&name), contents).map(|()| name)
        };
        let copy = keep("csv", self.paths.hide(log.as_bytes()))?;
        if let Some(output) = self.stderr_of(result) {
            game.stderr = Some(keep("stderr", output)?);
        }
        // It is made from the copies, whose paths are hidden.
        let replay = || view::html(&mut [LogReader::open(&self.home.join(&copy))?]);
        if is_replayed && let Ok(page) = replay().inspect_err(warn) {
            game.replay = Some(keep("html", page)?);
        }
        game.log = Some(copy);
        Ok(game)
    }

    fn stderr_of(&self, game: &GameResult) -> Option<String> {
        if game.log.is_empty() {
            return None;
        }
        let output = fs::read(self.folder.join(records::stderr_path(&game.log))).ok()?;
        Some(self.paths.hide(&output))
    }

    fn explain(&self, game: &GameResult) -> String {
        // A bot's own words can hold its deal, unless they came before any.
        match self.run.class.hides_deals && game.status != Status::LaunchFailed {
            true => faults::name(game),
            false => faults::explain(self.folder, game, &self.paths),
        }
    }

    fn graded(&self) -> Option<(&Rubric, &Grade)> {
        // Where a team's members differ, the one without an override has the team's own grade.
        let grades = self.rows.iter().filter_map(|row| row.grade.as_ref());
        (self.run.class.rubric.as_ref()).zip(grades.min_by_key(|grade| grade.is_override))
    }

    /// Whether this grade is the whole team's, and not one member's override.
    fn is_shared(&self, grade: &Grade) -> bool {
        let has_it = |row: &&Row| row.grade.as_ref() == Some(grade);
        !grade.is_override || self.rows.iter().all(has_it)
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
        let counts_as = run.fault_score.score(result);
        rows.serialize((deal, ending, result.turns, result.time_ms, log, counts_as))?;
    }
    Ok(rows.into_inner()?)
}
