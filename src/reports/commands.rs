//! Commands for the user to paste.

use std::path::{Path, PathBuf};

use crate::entrants::{versions, with_label};
use crate::process::command_line::{nestable, portable_path, quote};
use crate::records::{BotRecord, Command, RunFile, Setting, Settings};

/// What `--bot` takes to enter this bot again.
pub fn bot_flag(bot: &BotRecord) -> String {
    match versions::tag_of(&bot.command) {
        Some(tag) if tag == bot.label => bot.command.clone(),
        _ => with_label(&bot.label, &nestable(&bot.command)),
    }
}

/// The command that plays one game of a run again.
pub fn repeat_command(run: &RunFile, bot: &str, generator: &str, seed: u64) -> String {
    let record = run.bot(bot);
    let mut words = vec![flag("--bot", &record.map_or(bot.into(), bot_flag))];
    words.extend(
        (run.generator_spec(generator) != "uniform")
            .then(|| flag("--generator", &nestable(&run.generator_spec(generator)))),
    );
    words.push(flag("--seed", &seed.to_string()));
    words.extend(setting_flags(&run.settings));
    format!(
        "tilejudge play {} {}",
        quote(run.game_argument()),
        words.join(" ")
    )
}

/// The command that plays these bots and seeds, with a run's generators and settings.
pub fn tournament_command(run: &RunFile, bots: Vec<String>, seeds: &str) -> String {
    let mut words = Vec::from_iter(bots.iter().map(|bot| flag("--bot", bot)));
    let generators = run.plan().1.into_iter();
    words.extend(generators.map(|name| flag("--generator", &nestable(&run.generator_spec(name)))));
    words.push(flag("--seeds", seeds));
    words.extend(setting_flags(&run.settings));
    format!(
        "tilejudge tournament {} {}",
        quote(run.game_argument()),
        words.join(" ")
    )
}

pub fn resume_command(command: Command, folder: &Path) -> String {
    format!(
        "tilejudge {command} --resume {}",
        flag("--out", &portable_path(folder))
    )
}

pub fn view_command(logs: impl Iterator<Item = PathBuf>) -> String {
    let logs = logs.map(|log| quote(&portable_path(&log)).into_owned());
    format!("tilejudge view {}", Vec::from_iter(logs).join(" "))
}

/// The flags for the settings that differ from the defaults.
pub fn setting_flags(settings: &Settings) -> Vec<String> {
    let mut flags = Vec::new();
    let usual = Settings::default();
    for (setting, _, value) in usual.differences(settings) {
        let values = match setting {
            Setting::Processes if settings.processes == usual.processes => Vec::new(),
            Setting::Disk if settings.disk_bytes == usual.disk_bytes => Vec::new(),
            Setting::Env => settings.env.clone(),
            _ => vec![value],
        };
        flags.extend(values.iter().map(|value| flag(&setting.to_string(), value)));
    }
    flags
}

fn flag(name: &str, value: &str) -> String {
    match name {
        "--sandbox" | "--reuse" => name.into(),
        _ if value.starts_with('-') => format!("{name}={}", quote(value)),
        _ => format!("{name} {}", quote(value)),
    }
}
