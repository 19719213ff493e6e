//! Finds the run that `--resume` means when no `--out` names it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::command_line;
use crate::records::{self, BUILT_IN_PREFIX, BotRecord, Command, RunFile, RunFolder, Shard};

/// What a command names. Beside `--resume`, whatever was left out matches every run.
pub struct Entered<'a> {
    pub command: Command,
    pub game: Option<&'a str>,
    /// As `--bot` takes them.
    pub bots: Vec<String>,
    pub bots_from: &'a [PathBuf],
    pub shard: Option<Shard>,
}

impl Entered<'_> {
    /// A resume may add bots, so this is the matching run under `results/` that has
    /// the most of the entered bots, and the newest of those.
    pub fn find_run(&self) -> Result<PathBuf> {
        let paths = fs::read_dir("results").into_iter().flatten().flatten();
        // A run that came with a clone has no lock file, and its commands are not the user's own.
        let paths = (paths.map(|entry| entry.path())).filter(|p| RunFolder::was_written_here(p));
        let runs = paths.filter_map(|path| {
            let run = records::read_run_file(&path).ok();
            let run = run.filter(|run| self.matches(run))?;
            let entered = run.bots.iter().filter(|bot| self.names(bot)).count();
            Some((entered, path.metadata().ok()?.modified().ok(), path))
        });
        let kind = match self.command {
            Command::Compare => "comparison",
            _ => "tournament",
        };
        runs.max().map(|(.., path)| path).with_context(|| {
            format!("there is no such {kind} under results/ to resume: name its folder with --out")
        })
    }

    fn matches(&self, run: &RunFile) -> bool {
        let is_entered = |class: &String| {
            (self.bots_from.iter()).any(|entered| plain(entered) == plain(class.as_ref()))
        };
        let has_bots = run.bots.iter().all(|bot| bot.submission || self.names(bot));
        let has_classes = !run.bots_from.is_empty() && run.bots_from.iter().all(is_entered);
        run.command == self.command
            && self
                .game
                .is_none_or(|game| plain(game.as_ref()) == plain(run.game_argument().as_ref()))
            && self.shard.is_none_or(|shard| Some(shard) == run.shard)
            && (self.bots.is_empty() || has_bots)
            && (self.bots_from.is_empty() || has_classes)
    }

    fn names(&self, bot: &BotRecord) -> bool {
        self.bots.iter().any(|spec| names(spec, bot))
    }
}

/// Whether a `--bot` is this bot's command, alone or after this bot's label.
pub fn names(spec: &str, bot: &BotRecord) -> bool {
    let path = |command: &str| plain(command.trim_start_matches(BUILT_IN_PREFIX).as_ref());
    let command = spec.strip_prefix(&format!("{}=", bot.label));
    path(&command_line::portable(command.unwrap_or(spec))) == path(&bot.command)
}

/// Makes `bot`, `./bot/` and its whole path equal.
fn plain(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_default()
}
