//! `report.html`: a run's tables, and replays of the games that are worth a look.

use askama::Template;

use super::Summary;
use super::comparison::{ComparisonReport, Loss};
use super::difficulty::Difficulty;
use super::page::{Assets, web};
use super::plot::Axis;
use super::replays::{
    self, Faults, Highlights, MOST_FAULTS_OF_A_BOT, MOST_REPLAYS, Replay, Replays,
};
use super::text::{caveats, measure, move_time};
use crate::records::{Command, GameResult, RunFile, Setting};
use crate::statistics::{GeneratorScore, GeneratorScores, HeadToHead, Standing, Standings};
use crate::text::{self, count};

const MOST_BYTES: usize = 5_000_000;
/// The tables of a large class take about this much.
const USUAL_TABLE_BYTES: usize = 700_000;

// The tables stop at these sizes, so that no run makes the page large. The page says so.
pub const MOST_BOTS: usize = 300;
const MOST_BOTS_HEAD_TO_HEAD: usize = 60;
const MOST_HEAT_CELLS: usize = 5000;
const MOST_GENERATORS: usize = 100;
const MOST_KINDS_OF_FAULT: usize = 200;

/// The report of a run. A log that is damaged loses only its replay.
pub fn report(summary: &Summary<'_>, class: &str) -> anyhow::Result<String> {
    let Summary {
        game,
        folder,
        run,
        results,
        standings,
    } = summary;
    let rows = first(&standings.rows, MOST_BOTS);
    let highlights = Highlights::of_each(rows, results, standings.options.fault_score);
    let interval_ends = rows.iter().flat_map(|row| match row.interval {
        Some(interval) => [interval.low, interval.high],
        None => [row.mean; 2],
    });
    let most_generators = MOST_GENERATORS.min(MOST_HEAT_CELLS / rows.len().max(1));
    let is_comparison = run.command == Command::Compare && run.bots.len() == 2;
    let comparison = is_comparison.then(|| ComparisonReport::new(summary));
    let comparison = comparison.transpose()?;
    let mut report = Report {
        title: format!("{} report", game.title()),
        assets: Assets::new(
            &game.blank(&run.settings.rules)?.art(),
            &[web!("report.css")],
            &[web!("tables.js", "report.js")],
        ),
        run,
        results,
        standings,
        rows,
        class,
        comparison: comparison.as_ref(),
        rivals: first(rows, MOST_BOTS_HEAD_TO_HEAD),
        generators: first(&standings.by_generator, most_generators),
        means: Axis::over(interval_ends),
        scores: Axis::over(
            rows.iter()
                .flat_map(|row| [row.worst, row.best])
                .map(f64::from),
        ),
        difficulty: Difficulty::of(standings),
        replays: Replays::new(),
        highlights,
    };
    let mut room = MOST_BYTES;
    loop {
        room = room.saturating_sub(USUAL_TABLE_BYTES);
        let losses = comparison.iter().flat_map(|it| &it.worst_deals);
        let pairs = losses.flat_map(|loss| [&loss.a.game, &loss.b.game]);
        report.replays = replays::gather(folder, run, pairs, &report.highlights, room);
        let mut page = String::with_capacity(1 << 17);
        report
            .render_into(&mut page)
            .expect("a string takes any text");
        if page.len() < MOST_BYTES || room == 0 {
            return Ok(page);
        }
    }
}

fn first<T>(all: &[T], most: usize) -> &[T] {
    &all[..all.len().min(most)]
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    title: String,
    assets: Assets,
    run: &'a RunFile,
    results: &'a [GameResult],
    standings: &'a Standings,
    /// The bots that are shown.
    rows: &'a [Standing],
    /// The markup of a class's section, or nothing.
    class: &'a str,
    comparison: Option<&'a ComparisonReport<'a>>,
    rivals: &'a [Standing],
    generators: &'a [GeneratorScores],
    means: Axis,
    scores: Axis,
    /// For each of `rows`.
    highlights: Vec<Highlights<'a>>,
    difficulty: Option<Difficulty<'a>>,
    replays: Replays<'a>,
}

/// A cell of the head-to-head table.
struct Meeting {
    record: [u32; 3],
    /// From -100, if every deal was lost, to 100.
    lead: i64,
}

impl<'a> Report<'a> {
    /// The settings that are on, each with its value.
    fn settings(&self) -> impl Iterator<Item = (&str, String)> {
        let values = Setting::ALL
            .iter()
            .map(|&(setting, name)| (name, short(&self.run.settings.value(setting))));
        values.filter(|(_, value)| value != "off")
    }

    /// The run's only game, if it has just one.
    fn only_game(&self) -> Option<&GameResult> {
        self.results.first().filter(|_| self.results.len() == 1)
    }

    fn replay_of<'b>(&'b self, game: &'b GameResult) -> Option<&'b Replay> {
        self.replays.get(&game.key())
    }

    fn has_both_replays(&self, loss: &Loss) -> bool {
        let is_embedded = |game| matches!(self.replay_of(game), Some(Replay::Embedded { .. }));
        is_embedded(&loss.a.game) && is_embedded(&loss.b.game)
    }

    /// Where a bot's whisker, box and median go.
    fn box_plot(&self, row: &Standing) -> [String; 3] {
        let [lower, median, upper] = row.quartiles;
        [
            self.scores.between(row.worst.into(), row.best.into()),
            self.scores.between(lower, upper),
            self.scores.at(median),
        ]
    }

    fn kinds_of_fault(&self) -> impl Iterator<Item = &Faults<'a>> {
        self.highlights.iter().flat_map(|bot| bot.faults.values())
    }

    /// The examples that have a replay, or else the first.
    fn examples(&self, faults: &Faults<'a>) -> Vec<&'a GameResult> {
        let mut games = faults.examples.clone();
        games.retain(|game| self.replay_of(game).is_some());
        games.extend(faults.examples.first().filter(|_| games.is_empty()));
        games
    }

    fn fault_message(&self, faults: &Faults<'_>) -> String {
        match self.replay_of(faults.examples[0]) {
            Some(Replay::Embedded { message, .. }) => sentence(message),
            _ => String::new(),
        }
    }

    fn meetings(&self, own: &HeadToHead) -> impl Iterator<Item = Option<Meeting>> {
        (0..self.rivals.len()).map(|rival| {
            let record = [own.wins[rival], own.ties[rival], own.losses[rival]];
            let [wins, ties, losses] = record.map(i64::from);
            let lead = (100 * (wins - losses)).checked_div(wins + ties + losses)?;
            Some(Meeting { record, lead })
        })
    }
}

/// Where a bot stands between the worst mean on a generator, 0, and the best, 100.
fn heat(generator: &GeneratorScores, score: &GeneratorScore) -> u32 {
    let means = || generator.bots.iter().filter_map(|bot| bot.mean);
    let (worst, best) = (
        means().fold(f64::MAX, f64::min),
        means().fold(f64::MIN, f64::max),
    );
    match score.mean {
        Some(mean) if mean < best => (99.0 * (mean - worst) / (best - worst)) as u32,
        _ => 100,
    }
}

/// Somebody's name for something, at a length that suits a table.
fn short(name: &str) -> String {
    text::excerpt(name.as_bytes(), 64)
}

fn sentence(message: &str) -> String {
    text::excerpt(message.as_bytes(), 300)
}
