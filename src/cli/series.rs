//! What `tournament` and `compare` share: their request, and how they end.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::options::{DealFlags, GameFlags, RunFlags};
use super::{Verdict, console};
use crate::process::Interrupted;
use crate::records::{Command, GeneratorRecord};
use crate::reports::commands::resume_command;
use crate::tournament::{self, EarlierRun, Request, Unscored};

/// What the flags ask for, over the values of the run being resumed. It has no bots yet.
/// It may have no generators and no seeds.
pub fn request(
    command: Command,
    is_class: bool,
    game: Option<&str>,
    (deals, flags, run_flags): (&DealFlags, &GameFlags, &RunFlags),
    out: Option<PathBuf>,
    earlier: Option<EarlierRun>,
) -> Result<Request> {
    let old = earlier.as_ref().map(|earlier| &earlier.run);
    let game = tournament::open_game(game, earlier.as_ref(), console::notify)?;
    let suite = deals.suite(&*game)?;
    let mut base = flags.defaults(is_class);
    base.rules = suite.map_or(base.rules, |suite| suite.rules.into());
    let settings = flags.settings(&*game, old.map_or(base, |old| old.settings.clone()))?;
    let mut run = run_flags.run_file(&*game, command, settings, old)?;
    // A bot can find a well-known seed from its `bot_seed`, so a class gets none by default.
    let draws_default = is_class && old.is_none() && deals.seeds.is_none() && suite.is_none();
    run.random_seeds |= deals.is_random() || draws_default;

    let mut generators = deals.generators.clone();
    if generators.is_empty() {
        match suite {
            Some(suite) => generators.extend(suite.generators.iter().map(|&name| name.into())),
            None => {
                let given = old
                    .iter()
                    .flat_map(|old| &old.generators)
                    .filter(|it| it.alias.is_none());
                generators.extend(given.map(GeneratorRecord::spec));
            }
        }
    }
    let drawn = earlier.as_ref().filter(|earlier| earlier.run.random_seeds);
    let drawn = drawn.map(|earlier| earlier.seeds.clone());
    Ok(Request {
        seeds: deals.seeds(suite, drawn.unwrap_or_default())?,
        game,
        run,
        bots: Vec::new(),
        generators,
        out,
        build: flags.build(),
        secrets: deals.seed_file().into_iter().cloned().collect(),
        earlier,
    })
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
        Err(error) if error.is::<Unscored>() => {
            report()?;
            bail!("{error}\n{advice}")
        }
        // Closing the run has failed too, with the error that says that its folder was moved.
        Err(error) if !folder.exists() => report().and(Err(error)),
        Err(error) => bail!("{error:#}\n{advice}"),
    }
}
