//! What `tournament` and `compare` share: their flags, their request, and how they end.

use std::path::Path;

use anyhow::{Result, bail};

use super::Verdict;
use super::options::{DealFlags, GameFlags, RunFlags};
use crate::deals::SeedSpec;
use crate::process::{Interrupted, OutOfMemory};
use crate::records::{Command, GeneratorRecord};
use crate::reports::commands::resume_command;
use crate::tournament::{self, EarlierRun, Entered, Request, Unscored};

#[derive(clap::Args)]
pub struct SeriesFlags {
    #[command(flatten)]
    deals: DealFlags,
    #[command(flatten)]
    pub game: GameFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

impl SeriesFlags {
    /// Claims the run that a resume means: the one in `--out`, or else one that fits what was entered.
    pub fn run_to_resume(&self, entered: &Entered, redo: &[String]) -> Result<Option<EarlierRun>> {
        let out = self
            .run
            .out
            .clone()
            .map_or_else(|| entered.find_run(), Ok)?;
        EarlierRun::open(&out, entered.command, redo)
    }

    /// What the flags ask for, over the values of the run being resumed. It has no bots yet.
    /// It may have no generators and no seeds.
    pub fn request(
        &self,
        entered: &Entered,
        is_class: bool,
        earlier: Option<EarlierRun>,
    ) -> Result<Request> {
        let (deals, old) = (&self.deals, earlier.as_ref().map(|earlier| &earlier.run));
        let game = tournament::open_game(entered.game, earlier.as_ref())?;
        let suite = deals.suite(&*game)?;
        let mut base = self.game.defaults(is_class);
        base.rules = suite.map_or(base.rules, |suite| suite.rules.into());
        let settings = self
            .game
            .settings(&*game, old.map_or(base, |old| old.settings.clone()))?;
        let mut run = self.run.run_file(&*game, entered.command, settings, old)?;
        run.working_folder = std::env::current_dir()?.to_string_lossy().into();
        // A bot can find a well-known seed from its `bot_seed`, so a class gets none by default.
        let draws_default = is_class && old.is_none() && deals.seeds.is_none() && suite.is_none();
        run.random_seeds |= deals.is_random() || draws_default;

        let generators = match (&deals.generators[..], suite, old) {
            ([], Some(suite), _) => suite.generators.iter().map(|&name| name.into()).collect(),
            ([], None, Some(old)) => {
                let given = old.generators.iter().filter(|known| known.alias.is_none());
                given.map(GeneratorRecord::spec).collect()
            }
            (given, ..) => given.to_vec(),
        };
        let drawn = earlier.as_ref().filter(|earlier| earlier.run.random_seeds);
        let drawn = drawn.map(|earlier| earlier.seeds.clone());
        let resumed = earlier.as_ref().map(|earlier| earlier.path().into());
        let mut request = Request {
            seeds: deals.seeds(suite, drawn.unwrap_or_default())?,
            game,
            run,
            bots: Vec::new(),
            generators,
            out: resumed.or(self.run.out.clone()),
            build: self.game.build(),
            secrets: Vec::new(),
            earlier,
        };
        if let Some(SeedSpec::Read(_, file)) = &deals.seeds {
            request.hide_seed_file(file);
        }
        Ok(request)
    }
}

/// Calls `report` if the games were all `played`, were interrupted or were left unscored. Any error says how to go on.
pub fn conclude(
    command: Command,
    folder: &Path,
    played: Result<()>,
    report: impl FnOnce() -> Result<()>,
) -> Result<Verdict> {
    let resume = resume_command(command, folder);
    let advice = format!("The finished games are kept. To go on: {resume}");
    match played {
        Ok(()) => report().map(|()| Verdict::Good),
        Err(error) if error.is::<Interrupted>() => {
            // The exit status must tell of the interruption, whatever else fails.
            let _ = report();
            Err(error.context(format!("Interrupted. {advice}")))
        }
        Err(error) if error.is::<Unscored>() || error.is::<OutOfMemory>() => {
            report()?;
            bail!("{error:#}\n{advice}")
        }
        // Closing the run has failed too, with the error that says that its folder was moved.
        Err(error) if !folder.exists() => report().and(Err(error)),
        Err(error) => bail!("{error:#}\n{advice}"),
    }
}
