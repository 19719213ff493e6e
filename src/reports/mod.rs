//! Results for people to read: text, CSV, HTML and SVG.

pub mod comparison;
pub mod faults;
pub mod gradebook;
mod html;
pub mod page;
mod plot;
pub mod recording;
mod replays;
mod svg;
pub mod text;
pub mod view;

use anyhow::Result;

use crate::games::{GAME_NAMES, each_game};
use crate::records::{GameResult, RunFile};
use crate::statistics::{RankOptions, Standings};
use crate::tournament::Finished;

/// The standings of a run, ranked as its settings say.
pub fn standings(run: &RunFile, results: &[GameResult]) -> Standings {
    let options = RankOptions {
        rank_by: run.rank_by,
        fault_score: run.fault_score,
    };
    Standings::new(results, &options, |generator| run.is_seeded(generator))
}

/// Writes every report that a run's folder holds.
pub fn write_all(finished: &Finished) -> Result<Standings> {
    let Finished {
        folder,
        run,
        results,
    } = finished;
    let standings = standings(run, results);
    folder.replace("standings.csv", &gradebook::csv(&standings))?;
    let pages = each_game!(G => (run.game == G::NAME).then(|| html::report::<G>(folder.path(), run, results, &standings)));
    let page = pages.into_iter().flatten().next();
    let page = page.ok_or_else(|| crate::text::unknown("game", &run.game, GAME_NAMES))??;
    folder.replace("report.html", page.as_bytes())?;
    Ok(standings)
}
