//! `report.html`: a run's tables, and replays of the games that are worth a look.

use askama::Template;

use super::comparison::ComparisonReport;
use super::difficulty::Difficulty;
use super::page::{Assets, web};
use super::plot::Axis;
use super::replays::{self, MOST_REPLAYS, Replay, Replays};
use super::text::{caveats, measure, move_time};
use super::{Summary, highlights};
use crate::records::{Command, GameResult, RunFile, Setting};
use crate::statistics::{
    GeneratorScore, GeneratorScores, HeadToHead, PairedDeal, Standing, Standings,
};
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
    let Summary { run, standings, .. } = summary;
    let rows = first(&standings.rows, MOST_BOTS);
    let interval_ends = rows.iter().flat_map(|row| match row.interval {
        Some(interval) => [interval.low, interval.high],
        None => [row.mean; 2],
    });
    let extremes = rows.iter().flat_map(|row| [row.worst, row.best]);
    let most_generators = MOST_GENERATORS.min(MOST_HEAT_CELLS / rows.len().max(1));
    let comparison = match run.command == Command::Compare && run.bots.len() == 2 {
        true => Some(ComparisonReport::new(summary, 0)?),
        false => None,
    };
    let art = summary.game.blank(&run.settings.rules)?.art();
    let faults_of = |row: &Standing| highlights::kinds_of_fault(summary.games_of(&row.bot));
    let mut report = Report {
        title: format!("{} report", summary.game.title()),
        assets: Assets::new(
            &art,
            &[web!("report.css")],
            &[web!("tables.js", "report.js")],
        ),
        summary,
        run,
        results: summary.results,
        standings,
        rows,
        class,
        comparison: comparison.as_ref(),
        rivals: first(rows, MOST_BOTS_HEAD_TO_HEAD),
        generators: first(&standings.by_generator, most_generators),
        means: Axis::over(interval_ends),
        scores: Axis::over(extremes.map(f64::from)),
        difficulty: Difficulty::of(standings),
        kinds_of_fault: rows.iter().flat_map(faults_of).collect(),
        replays: Replays::new(),
    };
    let (wanted, mut room) = (report.wanted_replays(), MOST_BYTES);
    loop {
        room = room.saturating_sub(USUAL_TABLE_BYTES);
        report.replays = replays::gather(summary, &wanted, room);
        let mut page = String::with_capacity(1 << 17);
        report.render_into(&mut page)?;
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
    summary: &'a Summary<'a>,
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
    kinds_of_fault: Vec<Vec<&'a GameResult>>,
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
    /// A comparison's worst deals, then each bot's most wanted game, then each bot's next.
    fn wanted_replays(&self) -> Vec<&'a GameResult> {
        let mut by_turn = Vec::new();
        for row in self.rows {
            let own = highlights::worth_replaying(self.summary.games_of(&row.bot));
            by_turn.extend(own.into_iter().enumerate());
        }
        // By label, so that the ranking does not decide which replays fit.
        by_turn.sort_by_key(|&(turn, game)| (turn, game.map(|game| &game.bot)));
        let losses = self
            .comparison
            .into_iter()
            .flat_map(|found| found.shown_deals());
        let pairs = losses.flat_map(|deal| [&deal.a, &deal.b]);
        pairs
            .chain(by_turn.into_iter().filter_map(|(_, game)| game))
            .collect()
    }

    fn best_and_worst(&self, row: &Standing) -> impl Iterator<Item = &'a GameResult> {
        let (games, rule) = (self.summary.games_of(&row.bot), self.run.fault_score);
        highlights::best(games, rule)
            .into_iter()
            .chain(highlights::worst(games, rule))
    }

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

    fn has_both_replays(&self, deal: &PairedDeal) -> bool {
        let is_embedded = |game| matches!(self.replay_of(game), Some(Replay::Embedded { .. }));
        is_embedded(&deal.a) && is_embedded(&deal.b)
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

    /// The games of one kind of fault that have a replay, or else the first.
    fn examples(&self, faults: &[&'a GameResult]) -> Vec<&'a GameResult> {
        let mut games = first(faults, highlights::MOST_FAULTS).to_vec();
        games.retain(|game| self.replay_of(game).is_some());
        if games.is_empty() {
            vec![faults[0]]
        } else {
            games
        }
    }

    fn fault_message(&self, game: &GameResult) -> String {
        match self.replay_of(game) {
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
