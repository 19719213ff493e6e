//! The games that kept versions have played.
//!
//! A version's games are ordinary runs in its own folder, so that they outlive the runs that
//! played them. No such run is ever rewritten, so runs that end at the same time need no lock.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use log::warn;

use super::merge;
use crate::entrants::versions::{self, Version};
use crate::records::{self, BotRecord, Command, GameResult, RunFile, RunFolder, Settings};
use crate::{process, text};

/// Games by generator and seed, each with the folder of its run.
pub type GamesByDeal<'a> = HashMap<(&'a str, u64), (&'a GameResult, &'a Path)>;

/// Beside a version's runs, this names a recorded deal that it last played differently.
const DIFFERS: &str = "differs.txt";

/// A version, and its runs from the oldest to the newest.
pub struct KeptGames {
    pub version: Version,
    pub runs: Vec<(PathBuf, RunFile, Vec<GameResult>)>,
}

/// Whether two runs' games on `generator` can be compared: the deals, rules and limits are the same.
pub fn are_comparable(one: &RunFile, other: &RunFile, generator: &str) -> bool {
    // Reuse changes only how long a run takes.
    let settings = |run: &RunFile| Settings {
        reuse: false,
        ..run.settings.clone()
    };
    let (Some(ours), Some(theirs)) = (one.generator(generator), other.generator(generator)) else {
        return false;
    };
    one.game == other.game
        && one.game_conflict(other).is_none()
        && settings(one) == settings(other)
        && ours.other_command(theirs).is_none()
        && ours.fingerprint.files == theirs.fingerprint.files
}

/// A fault before the first move is more often the machine's, such as a missing package.
fn never_began(result: &GameResult) -> bool {
    result.turns == 0 && result.status.is_fault()
}

impl KeptGames {
    fn read(version: Version) -> Result<Self> {
        let mut runs = Vec::new();
        for name in versions::folders_in(&version.runs_folder())? {
            let folder = version.runs_folder().join(name);
            let (run, results) = records::read_run(&folder)?;
            runs.push((folder, run, results));
        }
        Ok(Self { version, runs })
    }

    /// The deal on which it no longer repeats its record, if one is known.
    fn differing_deal(&self) -> Option<String> {
        fs::read_to_string(self.version.runs_folder().join(DIFFERS)).ok()
    }

    /// The games of a run's bot, if it is a kept version.
    pub fn of_bot(run: &RunFile, bot: &BotRecord) -> Result<Option<Self>> {
        let version = versions::tag_of(&bot.command).map(|tag| Version::open(&run.game, tag));
        version.transpose()?.map(Self::read).transpose()
    }

    /// The games of every version, the oldest version first.
    pub fn of_all(game: &str) -> Result<Vec<Self>> {
        Version::all(game)?.into_iter().map(Self::read).collect()
    }

    /// The version's games that are comparable with those of `run`.
    /// The first game on a deal that ended without a fault counts. Until there is one, the latest that began does.
    pub fn comparable_with(&self, run: &RunFile) -> GamesByDeal<'_> {
        let mut games = GamesByDeal::new();
        for (folder, kept, results) in &self.runs {
            let mut generators = kept.plan().1;
            generators.retain(|generator| are_comparable(run, kept, generator));
            for result in results {
                let deal = result.deal();
                let is_settled = games
                    .get(&deal)
                    .is_some_and(|(earlier, _)| !earlier.status.is_fault() || never_began(result));
                if generators.contains(&deal.0) && !is_settled {
                    games.insert(deal, (result, folder));
                }
            }
        }
        games
    }

    /// The games that `run` takes from this version, and does not play.
    pub fn reused_by(&self, run: &RunFile) -> GamesByDeal<'_> {
        // The value of a variable that is passed on is not recorded, and may have changed.
        let is_recorded = run.settings.env.iter().all(|text| text.contains('='));
        let may_reuse =
            run.command == Command::Compare && is_recorded && self.differing_deal().is_none();
        let mut games = self.comparable_with(run);
        games.retain(|_, (result, _)| may_reuse && !never_began(result));
        games
    }
}

/// Gives each kept version in a run a copy of the games that it played there,
/// unless it has played a recorded deal differently: it is then no longer the bot that the record is of.
pub(super) fn keep(
    folder: &Path,
    run: &RunFile,
    results: &[GameResult],
    just_played: &[GameResult],
) -> Result<()> {
    for bot in &run.bots {
        let Some(kept) = KeptGames::of_bot(run, bot)? else {
            continue;
        };
        let reused = kept.reused_by(run);
        let mut own = Vec::from_iter(results.iter().filter(|result| *result.bot == bot.label));
        own.retain(|result| !reused.contains_key(&result.deal()));
        let record = kept.comparable_with(run);
        let outcome =
            |game: &GameResult| format!("{} in {} turns ({})", game.score, game.turns, game.status);
        let mut differing = own.iter().filter_map(|now| {
            let (then, _) = record.get(&now.deal())?;
            (!then.status.is_fault() && outcome(then) != outcome(now)).then_some((then, now))
        });
        let deal = |game: &GameResult| format!("{}, seed {}", game.generator, game.seed);
        let note = kept.version.runs_folder().join(DIFFERS);
        let is_repeat = |game: &&GameResult| {
            let then = record.get(&game.deal()).filter(|_| *game.bot == bot.label);
            then.is_some_and(|(then, _)| outcome(then) == outcome(game))
        };
        let repeats = just_played.iter().filter(is_repeat);
        let is_unsettled = |known: &String| repeats.clone().all(|game| deal(game) != *known);
        if let Some((then, now)) = differing.next() {
            records::save(&note, deal(now))?;
            let (deals, then) = (text::count(1 + differing.count(), "deal"), outcome(then));
            warn!(
                "{} no longer repeats its record on {deals}: on {}, it scored {then}, and now {}. \
                 Its record is unchanged, and gets none of this run's games. It may read a file \
                 outside its folder, or play by the clock or by chance",
                bot.command,
                deal(now),
                outcome(now),
            );
        } else if let Some(known) = kept.differing_deal().filter(is_unsettled) {
            warn!(
                "{} no longer repeats its record, so this run may not be of the bot that was kept. \
                 Its record gets no games until it plays {known} as it first did",
                bot.command
            );
        } else if !own.is_empty() {
            let _ = fs::remove_file(note);
            let run = RunFile {
                bots: vec![bot.clone()],
                ..run.clone()
            };
            add_run(&kept.version.runs_folder(), run, &own, folder)
                .with_context(|| format!("cannot keep the games of {}", bot.command))?;
        }
    }
    Ok(())
}

/// Fills a hidden folder in `parent`, and then gives it a name that sorts by time.
fn add_run(parent: &Path, run: RunFile, results: &[&GameResult], origin: &Path) -> Result<()> {
    fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    let games = results.iter().map(|&result| Ok((result.clone(), origin)));
    merge::write_run(RunFolder::create(draft.path())?, run, games, &[])?;
    let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let unique = draft.path().file_name().unwrap_or_default().display();
    let name = format!("{now}-{unique}").replace(['-', ':', '.'], "");
    Ok(process::rename(draft.path(), parent.join(name))?)
}
