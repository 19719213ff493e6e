//! The games that kept versions have played.
//!
//! Each run leaves a version a small run's folder of its own, which is filled under a hidden name
//! and then renamed. Nothing is ever rewritten, so runs that end at once need no lock.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::merge;
use crate::entrants::versions::{self, Version};
use crate::process;
use crate::records::{self, BotRecord, GameResult, RunFile, RunFolder, Settings};

/// A deal with the rules and limits that it was played under. Only such games are compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DealKey {
    conditions: Arc<str>,
    seed: u64,
}

/// Gives the keys of one run's deals.
pub struct DealKeys(HashMap<String, Arc<str>>);

impl DealKeys {
    pub fn new(run: &RunFile) -> Self {
        // Reuse changes only how long a run takes.
        let settings = Settings {
            reuse: false,
            ..run.settings.clone()
        };
        let conditions = run.generators.iter().map(|generator| {
            let all = (&settings, &generator.name, &generator.fingerprint.files);
            let text = serde_json::to_string(&all).expect("settings are plain data");
            (generator.name.clone(), text.into())
        });
        Self(conditions.collect())
    }

    pub fn of(&self, generator: &str, seed: u64) -> Option<DealKey> {
        let conditions = self.0.get(generator)?.clone();
        Some(DealKey { conditions, seed })
    }
}

#[derive(Clone)]
pub struct KeptGame {
    /// The folder that its log's path starts from.
    pub folder: Arc<Path>,
    pub result: GameResult,
}

/// A fault before the first move is more often the machine's, such as a missing package.
fn never_began(result: &GameResult) -> bool {
    result.turns == 0 && result.status.is_fault()
}

/// All that one version has played.
pub struct KeptGames {
    pub version: Version,
    /// Its tournaments, each with the name of its folder, which sorts by time.
    pub tournaments: Vec<(String, RunFile)>,
    /// The latest game on each deal, of those that began if any did.
    pub games: HashMap<DealKey, KeptGame>,
}

impl KeptGames {
    pub fn read(version: Version) -> Result<Self> {
        let (mut tournaments, mut games) = (Vec::new(), HashMap::<_, KeptGame>::new());
        for name in versions::folders_in(&version.runs_folder())? {
            let folder: Arc<Path> = version.runs_folder().join(&name).into();
            let (run, results) = records::read_run(&folder)?;
            let keys = DealKeys::new(&run);
            for result in results {
                if let Some(key) = keys.of(&result.generator, result.seed)
                    && !(never_began(&result) && games.contains_key(&key))
                {
                    let folder = folder.clone();
                    games.insert(key, KeptGame { folder, result });
                }
            }
            tournaments.extend((run.command == "tournament").then_some((name, run)));
        }
        Ok(Self {
            version,
            tournaments,
            games,
        })
    }

    /// The games of a run's bot, if it is a kept version.
    pub fn of_bot(run: &RunFile, bot: &BotRecord) -> Result<Option<Self>> {
        let version = versions::tag_of(&bot.command).map(|tag| Version::open(&run.game, tag));
        version.transpose()?.map(Self::read).transpose()
    }

    /// Those of every version, the oldest first.
    pub fn of_all(game: &str) -> Result<Vec<Self>> {
        Version::all(game)?.into_iter().map(Self::read).collect()
    }

    /// The game that `run` takes from here instead of playing it.
    pub fn stand_in(&self, run: &RunFile, key: Option<DealKey>) -> Option<&KeptGame> {
        // The value of a variable that is passed on is not recorded, and may have changed.
        let is_recorded = run.settings.env.iter().all(|text| text.contains('='));
        let game = self.games.get(&key?)?;
        (run.command == "compare" && is_recorded && !never_began(&game.result)).then_some(game)
    }

    /// The deals of `run` that it has played, there or in any other run.
    pub fn deals_of(&self, run: &RunFile) -> Result<BTreeSet<DealKey>> {
        let (keys, seeds) = (DealKeys::new(run), super::audit::seeds_of(run)?);
        let planned = (run.generators.iter()).flat_map(|generator| {
            seeds
                .as_slice()
                .iter()
                .map(|&seed| (&*generator.name, seed))
        });
        let planned = planned.filter_map(|(generator, seed)| keys.of(generator, seed));
        Ok(planned.filter(|key| self.games.contains_key(key)).collect())
    }
}

/// Gives each kept version in a run a copy of its games.
pub(super) fn keep(folder: &Path, run: &RunFile, results: &[GameResult]) -> Result<()> {
    let keys = DealKeys::new(run);
    for bot in &run.bots {
        let Some(kept) = KeptGames::of_bot(run, bot)? else {
            continue;
        };
        let is_copy = |result: &GameResult| {
            let key = keys.of(&result.generator, result.seed);
            kept.stand_in(run, key).is_some()
        };
        let own = results
            .iter()
            .filter(|result| *result.bot == bot.label && !is_copy(result));
        let own = Vec::from_iter(own.cloned());
        if !own.is_empty() {
            let run = RunFile {
                bots: vec![bot.clone()],
                games: Some(own.len()),
                ..run.clone()
            };
            write_run(&kept.version.runs_folder(), &run, own, folder)
                .with_context(|| format!("cannot keep the games of {}", bot.command))?;
        }
    }
    Ok(())
}

fn write_run(parent: &Path, run: &RunFile, results: Vec<GameResult>, origin: &Path) -> Result<()> {
    fs::create_dir_all(parent)?;
    let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let prefix = format!(".{}-", now.replace(['-', ':', '.'], ""));
    let draft = tempfile::Builder::new()
        .prefix(&prefix)
        .tempdir_in(parent)?;
    let games = results.into_iter().map(|result| Ok((result, origin)));
    merge::write_run(RunFolder::create(draft.path())?, run.clone(), games, &[])?;
    let hidden = draft
        .path()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    Ok(process::rename(draft.path(), parent.join(&hidden[1..]))?)
}
