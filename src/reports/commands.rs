//! Commands for the user to paste.

use std::path::{Path, PathBuf};

use crate::entrants::{versions, with_label};
use crate::process::command_line::{nestable, portable_path, quote};
use crate::records::{BotRecord, Command, GameResult, RunFile, Setting, Settings};

/// What `--bot` takes to enter this bot again.
pub fn bot_flag(bot: &BotRecord) -> String {
    match versions::tag_of(&bot.command) {
        Some(tag) if tag == bot.label => bot.command.clone(),
        _ => with_label(&bot.label, &nestable(&bot.command)),
    }
}

/// The command that plays one game of a run again.
pub fn repeat_command(run: &RunFile, game: &GameResult) -> String {
    let bot = run.bot(&game.bot).map_or(game.bot.to_string(), bot_flag);
    let mut flags = vec![flag("--bot", &bot)];
    let generator = run.generator_spec(&game.generator);
    if generator != "uniform" {
        flags.push(flag("--generator", &nestable(&generator)));
    }
    flags.push(flag("--seed", &game.seed.to_string()));
    with_settings("play", run, flags)
}

/// The command that plays these bots and seeds, with a run's generators and settings.
pub fn tournament_command(run: &RunFile, bots: Vec<String>, seeds: &str) -> String {
    let mut flags = Vec::from_iter(bots.iter().map(|bot| flag("--bot", bot)));
    for name in run.plan().1 {
        flags.push(flag("--generator", &nestable(&run.generator_spec(name))));
    }
    flags.push(flag("--seeds", seeds));
    with_settings("tournament", run, flags)
}

/// A command on a run's game, with these flags and then those for its settings.
fn with_settings(command: &str, run: &RunFile, mut flags: Vec<String>) -> String {
    flags.extend(setting_flags(&run.settings));
    let game = quote(run.game_argument());
    format!("tilejudge {command} {game} {}", flags.join(" "))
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
