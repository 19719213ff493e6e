//! Results for people to read: text, CSV, HTML and SVG.

pub mod class;
pub mod commands;
pub mod comparison;
mod difficulty;
pub mod facts;
pub mod faults;
pub mod gradebook;
pub mod history;
mod html;
pub mod page;
mod plot;
pub mod recording;
mod replays;
pub mod svg;
pub mod text;
pub mod view;
pub mod worst;

use std::path::Path;

use anyhow::Result;

use class::Class;

use crate::games::{FullGame, GAME_NAMES, each_game};
use crate::records::{GameResult, RunFile, keep_added_columns};
use crate::statistics::{RankOptions, Standings};
use crate::tournament::Finished;

/// A run, and all that is worked out from its results.
pub struct Summary<'a> {
    pub folder: &'a Path,
    pub run: &'a RunFile,
    pub results: &'a [GameResult],
    pub standings: Standings,
    pub class: Class,
}

impl<'a> Summary<'a> {
    pub fn new<G: FullGame>(folder: &'a Path, run: &'a RunFile, results: &'a [GameResult]) -> Self {
        let standings = standings(run, results);
        Self {
            folder,
            run,
            results,
            class: Class::of::<G>(folder, run, results, &standings),
            standings,
        }
    }
}

/// The standings of a run, ranked as its settings say.
pub fn standings(run: &RunFile, results: &[GameResult]) -> Standings {
    let options = RankOptions {
        rank_by: run.rank_by,
        fault_score: run.fault_score,
    };
    Standings::new(results, &options, |generator| run.is_seeded(generator))
}

/// Writes every report that a run's folder holds.
pub fn write_all(finished: &Finished) -> Result<Summary<'_>> {
    let game = &finished.run.game;
    let written = each_game!(G => (game == G::NAME).then(|| write_for::<G>(finished)));
    let written = written.into_iter().flatten().next();
    written.ok_or_else(|| crate::text::unknown("game", game, GAME_NAMES))?
}

fn write_for<G: FullGame>(finished: &Finished) -> Result<Summary<'_>> {
    let Finished {
        folder,
        run,
        results,
    } = finished;
    let mut summary = Summary::new::<G>(folder.path(), run, results);
    let standings = &mut summary.standings;
    let has_rubric = run.class.rubric.is_some();
    let is_ours = |name: &str| {
        name.ends_with(" mean")
            || name.ends_with(" share")
            || name == "same_moves_as"
            || has_rubric && name.ends_with(" grade")
    };
    let mut gradebook = keep_added_columns(
        gradebook::csv(standings, summary.class.columns(run)),
        &folder.path().join("standings.csv"),
        is_ours,
    )?;
    if run.class.is_graded() {
        gradebook = gradebook::for_excel(gradebook);
    }
    folder.replace("standings.csv", &gradebook)?;
    standings.score_gaps = facts::write::<G>(folder.path(), run, results, standings)?;
    let page = html::report::<G>(folder.path(), run, results, standings, &summary.class)?;
    folder.replace("report.html", page.as_bytes())?;
    Ok(summary)
}
