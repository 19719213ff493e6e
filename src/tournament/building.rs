//! Builds a run's bots, side by side.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use log::info;

use crate::entrants::copies::Listing;
use crate::entrants::{BuildOptions, Builder, Entrant, Entry, files};
use crate::process::{self, OutOfMemory, Supervisor};
use crate::records::Settings;
use crate::referee::GameKind;
use crate::workers;

fn needs_build(bot: &Entry, options: BuildOptions) -> bool {
    (bot.recipe.as_ref()).is_ok_and(|recipe| options.will_build(recipe))
}

/// If bots are isolated, keeps from each of them the other bots, the game, earlier runs and `secrets`.
pub fn hide(
    builder: &mut Builder,
    game: &dyn GameKind,
    bots: &[Entry],
    mut secrets: Vec<PathBuf>,
) -> Result<()> {
    let settings = &builder.settings;
    if let Some(game) = game.program().filter(|_| settings.is_isolated()) {
        let paths = game.private_paths();
        let originals = bots.iter().flat_map(Entry::original_paths);
        let originals = Vec::from_iter(originals.flat_map(process::canonicalize));
        for folder in paths.iter().flat_map(process::canonicalize) {
            ensure!(
                !originals.contains(&folder),
                "a bot's folder is also the game's, so the game cannot be hidden from it: \
                 give the bot a folder of its own, or name its script"
            );
            // Under `--run-as` alone a folder that holds a bot stays open, so its files are closed.
            if !settings.sandbox && originals.iter().any(|bot| bot.starts_with(&folder)) {
                let own = Listing::with(&folder, false, |path| {
                    !originals.iter().any(|bot| bot == path)
                });
                secrets.extend(own.files().map(|(_, path)| path.to_owned()));
            }
        }
        secrets.extend(paths);
    }
    let real_secrets = Vec::from_iter(secrets.iter().flat_map(process::canonicalize));
    let recipes = bots.iter().flat_map(|bot| &bot.recipe);
    // A version was copied whole, before these were known to be secret.
    for version in recipes.filter(|recipe| recipe.is_version && settings.is_isolated()) {
        if let Some(workspace) = &version.workspace {
            real_secrets.iter().for_each(|it| workspace.leave_out(it));
        }
    }
    secrets.push("results".into());
    let bots = bots.iter().flat_map(Entry::private_paths);
    builder.hide(bots.collect(), &secrets)
}

/// A submission that fails to build is entered all the same. Any other bot's failure is an error.
pub fn build_all(
    bots: Vec<Entry>,
    jobs: usize,
    builder: &Builder,
    supervisor: &mut Supervisor,
) -> Result<Vec<Entrant>> {
    let build = |supervisor: &mut Supervisor, bot: Entry| {
        bot.warn_of_unseen_files(&builder.settings);
        if needs_build(&bot, builder.options) {
            info!("building {}", bot.record.label);
        }
        let must_build = bot.recipe.is_ok() && !bot.record.submission;
        let built = match bot.recipe {
            Ok(recipe) => builder.build(recipe, supervisor).map_err(|error| {
                match error.is::<OutOfMemory>() {
                    true => error.context(format!("cannot build `{}`", bot.record.label)),
                    false => error,
                }
            })?,
            Err(failure) => Err(failure),
        };
        match built {
            Err(failure) if must_build => Err(failure.into_error(&bot.record.label)),
            built => Ok(Entrant {
                label: bot.record.label.into(),
                built,
            }),
        }
    };
    // Two entries of one folder must not build in it at once.
    let to_build = bots.iter().filter(|bot| needs_build(bot, builder.options));
    let mut folders: Vec<_> = to_build.map(Entry::private_paths).collect();
    folders.sort();
    if folders.len() < 2 || folders.windows(2).any(|pair| pair[0] == pair[1]) {
        bots.into_iter().map(|bot| build(supervisor, bot)).collect()
    } else {
        workers::map(jobs, bots, |_| Supervisor::start(None), build)
    }
}

/// Refuses a run in which a submission would lose for something that the machine lacks.
pub fn check_toolchains(entrants: &[Entrant]) -> Result<()> {
    if entrants.iter().any(|entrant| entrant.built.is_err()) {
        // Compilers need it, and so does the copying of some bots.
        files::temporary_folder()?;
    }
    let mut problems: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for entrant in entrants {
        if let Err(failure) = &entrant.built
            && failure.is_machine_fault
        {
            problems
                .entry(&failure.message)
                .or_default()
                .push(&entrant.label);
        }
    }
    let describe =
        |(problem, labels): (&&str, &Vec<&str>)| format!("\n  {}: {problem}", labels.join(", "));
    if !problems.is_empty() {
        bail!(
            "no game was played, as this machine lacks what some bots need. \
             Mend that and run again, or leave those bots out:{}",
            problems.iter().map(describe).collect::<String>()
        );
    }
    Ok(())
}

/// Builds bots that play outside a run.
pub fn build_apart(
    game: &dyn GameKind,
    bots: Vec<Entry>,
    settings: &Settings,
    options: BuildOptions,
    supervisor: &mut Supervisor,
) -> Result<Vec<Entrant>> {
    let mut builder = Builder::new(settings, options, supervisor)?;
    let submissions = bots.iter().filter(|bot| bot.record.submission);
    let classes = submissions.filter_map(|bot| Path::new(&bot.record.command).parent());
    let mut secrets = Vec::from_iter(classes.map(PathBuf::from));
    secrets.dedup();
    hide(&mut builder, game, &bots, secrets)?;
    build_all(bots, process::cores(), &builder, supervisor)
}
