//! Checks bots and games that are programs, and says how to mend whatever they get wrong.

mod bot;
mod findings;
mod game;
pub mod logs;
mod probe;
mod rerun;

use anyhow::Result;
use log::warn;

use bot::Check;
pub use findings::{Finding, Findings, Verdict};
use probe::Subject;
pub use rerun::rerun_all;

use crate::entrants::{BuildOptions, Entrant, Entry};
use crate::process::command_line::quote;
use crate::process::{self, Supervisor};
use crate::records::{LogHeader, Settings};
use crate::referee::{GameFailure, GameKind};
use crate::reports::commands::setting_flags;
use crate::{text, tournament, workers};

/// What is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only the game. A bot just takes it past its start.
    Game,
    /// One bot, and the game if that is a program.
    Bot,
    Class,
}

pub struct Request<'a> {
    pub game: &'a dyn GameKind,
    /// As the user typed it, for the commands that a finding suggests.
    pub game_argument: &'a str,
    pub scope: Scope,
    pub settings: Settings,
    pub build: BuildOptions,
    /// If it is not given, a bot plays the first generator, and a game is tried on all.
    pub generator: Option<&'a str>,
    pub seed: u64,
}

pub struct Report {
    pub game: Option<Findings>,
    pub bots: Vec<Findings>,
    /// Whether the game's program failed, and so left a bot unchecked.
    pub has_game_failed: bool,
}

impl Request<'_> {
    pub fn check(&self, bots: Vec<Entry>) -> Result<Report> {
        let (game, settings, build) = (self.game, &self.settings, self.build);
        let commands = Vec::from_iter(bots.iter().map(|bot| bot.record.command.clone()));
        let generator = self.generator.unwrap_or(game.generators()[0]);
        let supervisor = &mut Supervisor::start(None)?;
        let (source, _) = tournament::open_source(game, generator, settings, build)?;
        let entrants = tournament::build_apart(game, bots, settings, build, supervisor)?;
        let mut of_game = None;
        if let Some(program) = game.program().filter(|_| self.scope != Scope::Class) {
            let names = self.generator.map_or(game.generators(), |name| vec![name]);
            let deals = names.iter().map(|name| self.header(name, "")).collect();
            let built = entrants.first().and_then(|bot| bot.built.as_ref().ok());
            let bot = built.map(|built| Subject { supervisor, built });
            of_game = Some(game::check_game(program, deals, bot)?);
        }
        // Also says whether the game failed, which must not stop the checks of the other bots.
        let check = |supervisor: &mut Supervisor, (entrant, command): (&Entrant, String)| {
            let label = &*entrant.label;
            let built = match &entrant.built {
                Ok(built) => built,
                Err(failure) => return Ok((bot::unbuilt(label, failure), false)),
            };
            let check = Check {
                bot: Subject { supervisor, built },
                source: &*source,
                header: self.header(source.name(), label),
                again: self.play_command(&command),
            };
            match check.findings() {
                Err(failure) if failure.is::<GameFailure>() => {
                    warn!("{label} was not checked, as {failure}");
                    Ok((bot::unchecked(label), true))
                }
                findings => Ok((findings?, false)),
            }
        };
        let checked = entrants.iter().filter(|_| self.scope != Scope::Game);
        let tasks = checked.zip(commands).collect();
        let checked = workers::map(process::cores(), tasks, |_| Supervisor::start(None), check)?;
        Ok(Report {
            game: of_game,
            has_game_failed: checked.iter().any(|(_, has_failed)| *has_failed),
            bots: checked.into_iter().map(|(findings, _)| findings).collect(),
        })
    }

    fn header(&self, generator: &str, bot: &str) -> LogHeader {
        LogHeader {
            game: self.game.name().into(),
            generator: generator.into(),
            seed: self.seed,
            bot: bot.into(),
            settings: self.settings.clone(),
        }
    }

    /// The command that plays the check's deal.
    fn play_command(&self, bot: &str) -> String {
        let (game, bot, seed) = (quote(self.game_argument), quote(bot), self.seed);
        let mut words = vec![format!("tilejudge play {game} --bot {bot} --seed {seed}")];
        let generator = self.generator.map(quote);
        words.extend(generator.map(|name| format!("--generator {name}")));
        words.extend(setting_flags(&self.settings));
        text::printable(&words.join(" ")).into()
    }
}
