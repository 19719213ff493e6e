//! `--public`: the standings under aliases, with nothing that names a student or a deal.

use std::{fs, io};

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
    let mut rows = Vec::new();
    for (place, row) in standings.rows.iter().enumerate() {
        let name = match row.rank {
            Some(_) => run.class.aliases.get(&*row.bot).map_or("?", String::as_str),
            None => &row.bot,
        };
        rows.push((name, row, place));
    }
    let merit = |row: &Standing| match (row.rank, run.rank_by) {
        // A baseline meets one rival more than a student does, which is worth a tie on each deal.
        (None, RankBy::Points) => row.points - row.games as f64 / 2.0,
        (_, by) => row.merit(by),
    };
    // The standings break a tie by label, which would give away the order of the names.
    rows.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)).then(a.0.cmp(b.0)));
    let mut generators = Vec::from_iter(&standings.by_generator);
    generators.sort_by_key(|table| run.public_name(&table.generator));
    let played = rows.iter().filter(|(_, row, _)| row.ms_per_move.is_some());
    let means = Axis::over(played.map(|(_, row, _)| row.mean));
    let page = Page {
        title: title(summary, "scoreboard"),
        date: date(summary).unwrap_or_default(),
        run,
        standings,
        rows,
        generators,
        means,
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

/// The day, in UTC, on which the run's results were last written.
fn date(summary: &Summary) -> io::Result<String> {
    let written = fs::metadata(summary.folder.join("results.csv"))?.modified()?;
    Ok(humantime::format_rfc3339(written).to_string()[..10].into())
}
