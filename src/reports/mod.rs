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
use std::sync::Arc;

use anyhow::Result;

use class::Class;

use crate::records::{GameResult, RunFile, keep_added_columns};
use crate::referee::{self, GameKind};
use crate::statistics::{RankOptions, Standings};
use crate::tournament::Finished;

/// A run, and all that is worked out from its results.
pub struct Summary<'a> {
    pub game: Arc<dyn GameKind>,
    pub folder: &'a Path,
    pub run: &'a RunFile,
    pub results: &'a [GameResult],
    pub standings: Standings,
    pub class: Class,
}

impl<'a> Summary<'a> {
    pub fn new(folder: &'a Path, run: &'a RunFile, results: &'a [GameResult]) -> Result<Self> {
        let game = referee::built_in(&run.game)?;
        let standings = standings(run, results);
        Ok(Self {
            folder,
            run,
            results,
            class: Class::of(&*game, folder, run, results, &standings),
            standings,
            game,
        })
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
    let Finished {
        folder,
        run,
        results,
    } = finished;
    let mut summary = Summary::new(folder.path(), run, results)?;
    let has_rubric = run.class.rubric.is_some();
    let is_ours = |name: &str| {
        name.ends_with(" mean")
            || name.ends_with(" share")
            || name == "same_moves_as"
            || has_rubric && name.ends_with(" grade")
    };
    let mut gradebook = keep_added_columns(
        gradebook::csv(&summary.standings, summary.class.columns(run)),
        &folder.path().join("standings.csv"),
        is_ours,
    )?;
    if run.class.is_graded() {
        gradebook = gradebook::for_excel(gradebook);
    }
    folder.replace("standings.csv", &gradebook)?;
    summary.standings.score_gaps = facts::write(&summary)?;
    let page = html::report(&summary)?;
    folder.replace("report.html", page.as_bytes())?;
    Ok(summary)
}
