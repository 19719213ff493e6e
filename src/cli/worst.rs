//! `tilejudge report --worst`: where a bot lost most.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use serde::Serialize;

use super::console;
use crate::deals::Seeds;
use crate::process::command_line::portable_path;
use crate::records::{GameResult, RunFile};
use crate::reports::commands::{bot_flag, tournament_command};
use crate::reports::worst::{self, Known, WorstDeal};
use crate::statistics::Standings;
use crate::text;
use crate::tournament::KeptGames;

const SEEDS_FILE: &str = "worst-seeds.txt";

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Worst deals")]
pub struct WorstFlags {
    /// List each bot's N worst deals against the best known, and save their seeds
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    worst: Option<usize>,
    /// Only the worst deals of the bot with this label, or of this @NAME
    #[arg(long, value_name = "LABEL", requires = "worst")]
    bot: Option<String>,
}

/// It serializes as the fields that `--json` adds.
#[derive(Serialize)]
pub struct Worst {
    worst_deals: Vec<WorstDeal>,
    /// For `--seeds file:`. There is none if the run's folder is read-only.
    seeds_file: Option<String>,
    #[serde(skip)]
    command: Option<String>,
}

impl WorstFlags {
    pub fn find(
        &self,
        folder: &Path,
        run: &RunFile,
        results: &[GameResult],
        standings: &Standings,
    ) -> Result<Option<Worst>> {
        let Some(count) = self.worst else {
            return Ok(None);
        };
        let mut bots = Vec::from_iter(standings.rows.iter().map(|row| &*row.bot));
        if let Some(label) = &self.bot {
            let version = run.bots.iter().find(|bot| bot.command == *label);
            let labels = [Some(label), version.map(|bot| &bot.label)];
            let mut found = labels
                .into_iter()
                .flatten()
                .filter(|label| bots.contains(&label.as_str()));
            bots = vec![
                found
                    .next()
                    .ok_or_else(|| text::unknown("bot", label, &bots))?,
            ];
        }
        let known = Known {
            folder,
            run,
            results,
            versions: &KeptGames::of_all(&run.game)?,
            rule: standings.options.fault_score,
        };
        let worst_deals = known.worst_deals(&bots, count);
        let seeds_file = write_seeds(folder, &worst_deals)
            .inspect_err(|error| console::warn(format_args!("{error:#}")))
            .ok()
            .map(|path| portable_path(&path));
        let records = run.bots.iter().filter(|bot| bots.contains(&&*bot.label));
        let specs = records.map(bot_flag);
        let command = (seeds_file.as_ref().filter(|_| !worst_deals.is_empty()))
            .map(|file| tournament_command(run, specs.collect(), &format!("file:{file}")));
        Ok(Some(Worst {
            worst_deals,
            seeds_file,
            command,
        }))
    }
}

fn write_seeds(folder: &Path, deals: &[WorstDeal]) -> Result<PathBuf> {
    let seeds = Seeds::new(deals.iter().map(|deal| deal.seed).collect());
    let lines = String::from_iter(seeds.as_slice().iter().map(|seed| format!("{seed}\n")));
    let path = folder.join(SEEDS_FILE);
    fs::write(&path, lines).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

impl Worst {
    /// It ends with a newline.
    pub fn text(&self) -> String {
        let again = self
            .command
            .iter()
            .map(|command| format!("\nTo play these seeds again:\n  {command}\n"));
        text::printable(&(worst::text(&self.worst_deals) + &String::from_iter(again))).into()
    }
}
