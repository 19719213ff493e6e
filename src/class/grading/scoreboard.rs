//! `--public`: the standings under aliases, with nothing that names a student or a deal.

use std::fs;

use askama::Template;

use super::rounds::Changes;
use super::{figure, paths};
use crate::records::{FaultScore, RankBy, RunFile};
use crate::reports::Summary;
use crate::reports::plot::Axis;
use crate::reports::text::measure;
use crate::statistics::{GeneratorScores, Standing, Standings};
use crate::text::count;

#[derive(Template)]
#[template(path = "class/scoreboard.html")]
struct Page<'a> {
    title: String,
    date: String,
    run: &'a RunFile,
    standings: &'a Standings,
    /// Each bot's alias or a baseline's label, its standing, and its place in the standings.
    rows: Vec<(&'a str, &'a Standing, usize)>,
    generators: Vec<&'a GeneratorScores>,
    means: Axis,
    changes: Option<&'a Changes>,
}

pub fn page(summary: &Summary, changes: Option<&Changes>) -> String {
    let (run, standings) = (summary.run, &summary.standings);
    let rows = standings
        .rows
        .iter()
        .enumerate()
        .map(|(place, row)| match row.rank {
            Some(_) => (
                run.class.aliases.get(&*row.bot).map_or("?", String::as_str),
                row,
                place,
            ),
            None => (&*row.bot, row, place),
        });
    let mut rows = Vec::from_iter(rows);
    let merit = |row: &Standing| match (row.rank, run.rank_by) {
        // A baseline meets one rival more than a student does, which is worth a tie on each deal.
        (None, RankBy::Points) => row.points - row.games as f64 / 2.0,
        (_, by) => row.merit(by),
    };
    // The standings break a tie by label, which would give away the order of the names.
    rows.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)).then(a.0.cmp(b.0)));
    let mut generators = Vec::from_iter(&standings.by_generator);
    generators.sort_by_key(|table| run.public_name(&table.generator));
    let played = standings
        .rows
        .iter()
        .filter(|row| row.ms_per_move.is_some());
    let page = Page {
        title: title(summary, "scoreboard"),
        date: date(summary),
        run,
        standings,
        rows,
        generators,
        means: Axis::over(played.map(|row| row.mean)),
        changes,
    };
    page.to_string()
}

pub(super) fn title(summary: &Summary, kind: &str) -> String {
    match &summary.run.class.title {
        Some(title) => format!("{title}: {kind}"),
        None => format!("{} {kind}", summary.game.title()),
    }
}

/// The day, in UTC, on which the run last took in a bot.
fn date(summary: &Summary) -> String {
    let entered = summary
        .run
        .bots
        .iter()
        .filter_map(|bot| bot.fingerprint.since.clone());
    let written = || {
        let time = fs::metadata(summary.folder.join("results.csv"))
            .ok()?
            .modified()
            .ok()?;
        Some(humantime::format_rfc3339(time).to_string())
    };
    (entered
        .max()
        .or_else(written)
        .unwrap_or_default()
        .chars()
        .take(10))
    .collect()
}
