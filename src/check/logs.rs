//! Holds logs to the rules, and to their run.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use log::warn;
use serde::Serialize;

use crate::records::{self, GameResult, LogHeader, LogReader, RunFile, Settings};
use crate::referee::{self, GameKind, Mismatch};
use crate::{text, tournament, workers};

/// Logs go to workers this many at a time, as one takes only microseconds.
const BATCH: usize = 64;

/// A log, and the run's folder, file and row of results that it must agree with.
pub struct SavedLog<'a> {
    pub path: PathBuf,
    pub row: Option<(&'a Path, &'a RunFile, &'a GameResult)>,
}

/// A log that agrees.
pub struct Verified {
    /// What to say if it is the only log; empty for a log of a run.
    pub summary: String,
    pub is_seed_checked: bool,
}

/// What was found in some logs.
#[derive(Default, Serialize)]
pub struct Tally {
    /// Logs that agree.
    pub verified: usize,
    /// Of those, the ones whose deal came from a user's file or program.
    pub seed_not_checked: usize,
    /// Games that have a result and no log.
    pub without_log: usize,
    pub mismatches: Vec<String>,
    /// Logs that could not be read.
    pub damaged: Vec<String>,
    #[serde(skip)]
    pub last: String,
}

/// Gives `check` the logs that `paths` name, each of which is a log or a run, and counts what it finds.
pub fn tally(
    paths: &[PathBuf],
    check: impl FnOnce(&[SavedLog<'_>]) -> Result<Vec<Result<Verified>>>,
) -> Result<Tally> {
    let mut runs = Vec::new();
    for path in paths {
        runs.push(path.is_dir().then(|| records::read_run(path)).transpose()?);
    }
    let (mut logs, mut tally) = (Vec::new(), Tally::default());
    for (path, run) in paths.iter().zip(&runs) {
        let Some((run, results)) = run else {
            let path = path.clone();
            logs.push(SavedLog { path, row: None });
            continue;
        };
        if let Some(games) = run.games.filter(|&games| games != results.len()) {
            tally.mismatches.push(format!(
                "{} is cut or edited: it has {}, but had {games} when the run stopped",
                path.join("results.csv").display(),
                text::count(results.len(), "game"),
            ));
        }
        let missing = tournament::missing_games(run, results)?;
        missing.iter().for_each(|games| warn!("{games}"));
        for result in results {
            match &*result.log {
                "" => tally.without_log += 1,
                log => logs.push(SavedLog {
                    path: path.join(log),
                    row: Some((path, run, result)),
                }),
            }
        }
    }
    for finding in check(&logs)? {
        match finding {
            Ok(verified) => {
                tally.verified += 1;
                tally.seed_not_checked += usize::from(!verified.is_seed_checked);
                tally.last = verified.summary;
            }
            Err(error) if error.is::<Mismatch>() => tally.mismatches.push(error.to_string()),
            Err(error) => tally.damaged.push(format!("{error:#}")),
        }
    }
    Ok(tally)
}

/// Judges each log again, on `game` if that is given.
pub fn verify_all(
    jobs: usize,
    game: Option<&dyn GameKind>,
    logs: &[SavedLog<'_>],
) -> Result<Vec<Result<Verified>>> {
    let verify = |(): &mut (), batch: &[SavedLog<'_>]| {
        Ok(Vec::from_iter(batch.iter().map(|log| log.verify(game))))
    };
    let batches = workers::map(jobs, logs.chunks(BATCH).collect(), |_| Ok(()), verify)?;
    Ok(batches.into_iter().flatten().collect())
}

impl SavedLog<'_> {
    fn verify(&self, game: Option<&dyn GameKind>) -> Result<Verified> {
        let (summary, outcome) = if let Some((folder, run, row)) = self.row {
            let (header, outcome) = referee::replay_result_on(game, folder, row, &mut [])?;
            if let Some(difference) = difference_from_run(header, run) {
                let path = self.path.display();
                bail!(Mismatch(format!("{path}: {difference} in run.json")));
            }
            (String::new(), outcome)
        } else {
            let mut log = LogReader::open(&self.path)?;
            let outcome = referee::replay_on(game, &mut log, &mut [])?;
            let header = log.header();
            (
                outcome.summary(&header.bot, &header.generator, header.seed),
                outcome,
            )
        };
        Ok(Verified {
            summary,
            is_seed_checked: outcome.position.is_dealt_from_seed(),
        })
    }
}

fn difference_from_run(header: LogHeader, run: &RunFile) -> Option<String> {
    if header.game != run.game {
        return Some(format!("`game` is {}, but {}", header.game, run.game));
    }
    let logged = Settings {
        rules: header.settings.rules,
        limits: header.settings.limits,
        start_ms: header.settings.start_ms,
        memory_bytes: header.settings.memory_bytes,
        // A log records no others.
        ..run.settings.clone()
    };
    if logged == run.settings {
        return None;
    }
    let (setting, in_log, in_run) = logged.differences(&run.settings).remove(0);
    Some(format!("{setting} is {in_log}, but {in_run}"))
}
