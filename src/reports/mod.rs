//! Results for people to read: text, CSV, HTML and SVG.

pub mod commands;
pub mod comparison;
mod difficulty;
pub mod facts;
pub mod faults;
pub mod history;
mod html;
mod metrics;
pub mod page;
pub mod plot;
pub mod recording;
mod replays;
pub mod standings_csv;
pub mod svg;
pub mod text;
pub mod view;
pub mod worst;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

pub use html::MOST_BOTS;

use crate::records::{GameResult, RunFile, RunFolder, save_output};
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
}

impl<'a> Summary<'a> {
    pub fn new(folder: &'a Path, run: &'a RunFile, results: &'a [GameResult]) -> Result<Self> {
        Ok(Self {
            game: referee::game_of(run)?,
            folder,
            run,
            results,
            standings: standings(run, results),
        })
    }
}

/// The standings of a run, ranked as its settings say.
pub fn standings(run: &RunFile, results: &[GameResult]) -> Standings {
    let options = RankOptions {
        rank_by: run.rank_by,
        fault_score: run.fault_score,
    };
    let (is_seeded, baselines) = (|name: &str| run.is_seeded(name), run.baselines());
    Standings::new(results, &options, is_seeded, |bot| baselines.contains(bot))
}

/// Writes every report of a run that has no class.
pub fn write_all(finished: &Finished) -> Result<()> {
    let folder = &finished.folder;
    let mut summary = Summary::new(folder.path(), &finished.run, &finished.results)?;
    let table = standings_csv::table(&summary.standings);
    standings_csv::write(folder, &table, |_| false, false)?;
    write_pages(folder, &mut summary, "")
}

/// Writes the facts and `report.html`, and gives the standings their score gaps.
pub fn write_pages(folder: &RunFolder, summary: &mut Summary, class_section: &str) -> Result<()> {
    summary.standings.score_gaps = facts::write(summary)?;
    let page = html::report(summary, class_section)?;
    save_output(
        &folder.path().join("report.html"),
        "Refereed by tilejudge",
        &page,
    )
}
