//! `--public`: the standings under aliases, with nothing that names a student or a deal.

use askama::Template;

use crate::reports::Summary;
use crate::reports::plot::Axis;
use crate::reports::text::measure;
use crate::statistics::{Standing, Standings};
use crate::text::count;

#[derive(Template)]
#[template(path = "class/scoreboard.html")]
struct Page<'a> {
    title: String,
    standings: &'a Standings,
    rows: Vec<(&'a str, &'a Standing)>,
    means: Axis,
}

pub fn page(summary: &Summary) -> String {
    let Summary {
        game,
        run,
        standings,
        ..
    } = summary;
    let alias = |row: &Standing| run.class.aliases.get(&*row.bot).map_or("?", String::as_str);
    let mut rows: Vec<_> = standings.rows.iter().map(|row| (alias(row), row)).collect();
    // The standings break a tie by label, which would give away the order of the names.
    rows.sort_by_key(|&(alias, row)| (row.rank, alias));
    let played = standings
        .rows
        .iter()
        .filter(|row| row.ms_per_move.is_some());
    let page = Page {
        title: format!("{} scoreboard", game.title()),
        standings,
        rows,
        means: Axis::over(played.map(|row| row.mean)),
    };
    page.to_string()
}
