//! Results for people to read: text, CSV, HTML and SVG.

pub mod commands;
pub mod comparison;
mod difficulty;
pub mod facts;
pub mod faults;
pub mod highlights;
pub mod history;
mod html;
mod metrics;
pub mod page;
pub mod plot;
pub mod recording;
mod replays;
pub mod standings_csv;
pub mod svg;
pub mod table;
pub mod text;
pub mod view;
pub mod worst;

use std::collections::HashMap;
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
    games_by_bot: HashMap<&'a str, Vec<&'a GameResult>>,
    /// Empty until the facts are written, as it needs the logs.
    score_parts: facts::PartsByGame<'a>,
}

impl<'a> Summary<'a> {
    pub fn new(folder: &'a Path, run: &'a RunFile, results: &'a [GameResult]) -> Result<Self> {
        let mut games_by_bot = HashMap::<&str, Vec<_>>::new();
        for result in results {
            games_by_bot.entry(&result.bot).or_default().push(result);
        }
        Ok(Self {
            game: referee::game_of(run)?,
            folder,
            run,
            results,
            standings: standings(run, results),
            games_by_bot,
            score_parts: facts::PartsByGame::default(),
        })
    }

    pub fn games_of(&self, bot: &str) -> &[&'a GameResult] {
        self.games_by_bot.get(bot).map_or(&[], Vec::as_slice)
    }

    /// Writes every report of a run that has no class.
    pub fn write(&mut self, folder: &RunFolder) -> Result<()> {
        let bots = self.standings.rows.iter().map(|row| &*row.bot);
        let table = standings_csv::table(&self.standings, bots, |bot| bot);
        standings_csv::write(folder, &table, self.run)?;
        self.write_pages("")
    }

    /// Writes the facts and `report.html`, and gives the standings their score gaps.
    pub fn write_pages(&mut self, class_section: &str) -> Result<()> {
        self.score_parts = facts::write(self)?;
        self.standings.score_gaps = facts::leaders_gaps(self);
        let page = html::report(self, class_section)?;
        save_output(
            &self.folder.join("report.html"),
            "Refereed by tilejudge",
            &page,
        )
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

/// Writes every report of a game or a comparison.
pub fn write_all(finished: &Finished) -> Result<Summary<'_>> {
    let mut summary = Summary::new(finished.folder.path(), &finished.run, &finished.results)?;
    summary.write(&finished.folder)?;
    Ok(summary)
}
