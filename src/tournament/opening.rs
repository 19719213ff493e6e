//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::building::{build_all, check_toolchains};
use super::guard::{Guard, Owner};
use super::plan::MAX_GAMES;
use super::{EarlierRun, GameRunner, Run};
use crate::deals::{self, Program, Seeds};

use crate::entrants::{
    self, BuildOptions, Builder, Built, Entry, Parts, Recipe, Snapshot, files, java,
};
use crate::process::{Supervisor, command_line};
use crate::records::{Command, GeneratorRecord, RunFile, RunFolder, Settings};
use crate::referee::{DealSource, GameKind};

/// What to play.
pub struct Request {
    pub game: Arc<dyn GameKind>,
    /// Its bots, generators and seeds are filled in from the fields below.
    pub run: RunFile,
    pub bots: Vec<Entry>,
    pub generators: Vec<String>,
    pub seeds: Seeds,
    /// A new folder under `results/`, if not given.
    pub out: Option<PathBuf>,
    pub build: BuildOptions,
    /// More that no sandboxed bot may see.
    pub secrets: Vec<PathBuf>,
    /// The run to continue.
    pub earlier: Option<EarlierRun>,
}

impl Request {
    /// Gives a tournament the seeds of the run that it resumes, and the default for whatever is still missing.
    pub fn complete_deals(&mut self) {
        if let Some(earlier) = &self.earlier {
            self.seeds = self.seeds.union(&earlier.seeds);
        }
        let (quick, has_seeds) = (&self.game.suites()[0], !self.seeds.as_slice().is_empty());
        if self.generators.is_empty() {
            self.generators = match has_seeds {
                true => vec![self.game.generators()[0].into()],
                false => quick.generators.iter().map(|&name| name.into()).collect(),
            };
        }
        if !has_seeds {
            self.seeds = Seeds::new(quick.seeds.to_vec());
        }
    }
}

/// Something to tell the user while a run gets ready.
pub enum Notice {
    Building(String),
    Warning(String),
}

impl Run {
    /// `supervisor` runs whatever needs no worker of its own.
    pub fn open(request: Request, supervisor: &mut Supervisor, notify: fn(Notice)) -> Result<Self> {
        let Request {
            game,
            mut run,
            mut bots,
            mut generators,
            seeds,
            out,
            build,
            secrets,
            mut earlier,
        } = request;
        entrants::check_labels(&bots)?;
        bots.sort_by(|left, right| left.record.label.cmp(&right.record.label));
        // Results are read back without the spaces round a cell.
        (generators.iter_mut()).for_each(|name| *name = name.trim().to_owned());
        generators.sort();
        generators.dedup();
        let games = bots
            .len()
            .saturating_mul(generators.len() * seeds.as_slice().len());
        if games > MAX_GAMES {
            bail!("that is {games} games, and a run may have {MAX_GAMES}: give fewer seeds");
        }
        if let (Some(out), None) = (&out, &earlier) {
            if EarlierRun::can_resume(out, run.command) {
                bail!(
                    "{} already holds a run: choose another --out, or go on with --resume",
                    out.display()
                );
            }
            RunFolder::check_free(out)?;
        }

        // One game cannot be resumed or merged, so it need not pay for reading files.
        let (is_one_game, is_sandboxed) =
            (run.command == Command::Play, run.settings.is_isolated());
        let mut guard = Guard::default();
        let mut builder = Builder::new(&run.settings, build, supervisor, |text| {
            notify(Notice::Warning(text))
        })?;
        let mut sources = Vec::new();
        let mut hidden = [
            secrets,
            out.iter().cloned().collect(),
            vec!["results".into()],
        ]
        .concat();
        for name in &generators {
            let (source, parts) = open_source(&*game, name, &run.settings, build, notify)?;
            hidden.extend(parts.sources.iter().cloned());
            if is_sandboxed && !parts.scripts.is_empty() {
                hidden.extend(
                    parts
                        .list()
                        .into_values()
                        .filter(|file| files::is_source(file)),
                );
            }
            if !is_one_game {
                guard.insert(
                    Owner::Generator(source.name().into()),
                    Snapshot::take(parts, false),
                );
            }
            run.generators.push(GeneratorRecord {
                name: source.name().into(),
                seeded: source.is_seeded(),
                fingerprint: Default::default(),
            });
            sources.push(source);
        }
        let is_program =
            |name: &String| !game.generators().contains(&name.as_str()) && !deals::is_file(name);
        if run.settings.run_as.is_some()
            && !run.settings.sandbox
            && run.jobs > 1
            && generators.iter().any(is_program)
        {
            run.jobs = 1;
            notify(Notice::Warning("playing one game at a time, as a running bot could read the seed on a generator's command line".into()));
        }
        sources.sort_by(|left, right| left.name().cmp(right.name()));
        for bot in &bots {
            run.bots.push(bot.record.clone());
            if !is_one_game {
                guard.insert(
                    Owner::Bot(bot.record.label.clone()),
                    Snapshot::take(bot.parts(), is_sandboxed),
                );
            }
        }
        run.seeds = seeds.to_string();
        if let Some(earlier) = &mut earlier {
            earlier.reconcile(&run, &guard)?;
        }

        builder
            .surroundings
            .hide(bots.iter().flat_map(Entry::sources), &hidden)?;
        let entrants = build_all(bots, run.jobs, &builder, supervisor, &guard, notify)?;
        check_toolchains(&entrants)?;
        for entrant in &entrants {
            let owner = Owner::Bot(entrant.label.to_string());
            if let Some(mut snapshot) = guard.get(&owner)
                && snapshot.start_watching(entrant.built.as_ref().ok().map(Built::program))
            {
                notify(Notice::Warning(format!(
                    "{owner} has been built into another program than the one that played before. \
                     If a library or a compiler flag has changed, the results mix two versions"
                )));
            }
        }
        for source in &sources {
            if let Some(mut snapshot) = guard.get(&Owner::Generator(source.name().into())) {
                snapshot.start_watching(None);
            }
        }
        guard.record(&mut run);
        // A list or a mix has been read whole, and a bot that cannot start reads nothing.
        for source in sources
            .iter()
            .filter(|source| deals::is_file(source.name()))
        {
            guard.remove(&Owner::Generator(source.name().into()));
        }
        for entrant in entrants.iter().filter(|entrant| entrant.built.is_err()) {
            guard.remove(&Owner::Bot(entrant.label.to_string()));
        }

        let (folder, results, writer) = match earlier {
            Some(earlier) => earlier.continue_as(&mut run)?,
            None => {
                let folder = out.map_or_else(
                    || RunFolder::create_unique(game.name()),
                    |out| RunFolder::create(&out),
                )?;
                folder.write_run_file(&run)?;
                let writer = folder.write_results(&run, &[])?;
                (folder, Vec::new(), writer)
            }
        };
        folder
            .warning()
            .map(Notice::Warning)
            .into_iter()
            .for_each(notify);
        let mut sandbox = builder.surroundings.sandbox;
        sandbox
            .iter_mut()
            .try_for_each(|sandbox| sandbox.hide(folder.path()))?;
        let runner = GameRunner {
            game,
            folder,
            run,
            entrants,
            sources,
            sandbox,
        };
        Ok(Self {
            runner,
            seeds,
            results,
            writer,
            guard,
            notify,
        })
    }
}

/// Opens what `--generator` names, and gives the files that it is made of.
pub fn open_source(
    game: &dyn GameKind,
    name: &str,
    settings: &Settings,
    build: BuildOptions,

    notify: fn(Notice),
) -> Result<(Box<dyn DealSource>, Parts)> {
    if name.contains(crate::text::is_unsafe) {
        bail!("the generator `{name}` has a control character in its name");
    }
    if !game.generators().contains(&name)
        && let Some(sequencer) = java::Program::find_generator(name.as_ref(), game.name())?
    {
        notify(Notice::Building(name.into()));
        return open_sequencer(game, name, &sequencer, settings, build);
    }
    let Some(command) = name.strip_prefix(deals::PROGRAM_PREFIX) else {
        let source =
            game.open_generator(name, None, &mut |warning| notify(Notice::Warning(warning)))?;
        let sources = Vec::from_iter(deals::is_file(name).then(|| name.into()));
        return Ok((
            source,
            Parts {
                sources,
                ..Parts::default()
            },
        ));
    };
    let recipe = command_line::split(command)
        .and_then(|words| Recipe::for_words(&words))
        .with_context(|| format!("cannot run the generator `{name}`"))?;
    let parts = recipe.parts();
    Ok((
        game.open_generator(name, Some(Program::new(recipe.run, settings)), &mut drop)?,
        parts,
    ))
}

fn open_sequencer(
    game: &dyn GameKind,
    name: &str,
    sequencer: &java::Program,
    settings: &Settings,
    build: BuildOptions,
) -> Result<(Box<dyn DealSource>, Parts)> {
    let recipe = sequencer.recipe(settings)?.fitted(settings);
    let parts = recipe.parts();
    let supervisor = &mut Supervisor::start(None)?;
    // Like any generator it runs as the user, who alone may read its folder.
    let own = Settings {
        run_as: None,
        ..settings.clone()
    };
    let builder = Builder::new(&own, build, supervisor, drop)?;
    let built = builder.build(recipe, supervisor)?;
    let built = built.map_err(|failure| failure.into_error(name))?;
    let confined = built.launch(builder.surroundings.sandbox.as_ref())?;
    let program = Program::new(confined.launch.clone(), settings).holding((built, confined));
    // The slash is how a log tells it from a built-in generator.
    let prefix = if name.contains('/') { "" } else { "./" };
    let source = game.open_generator(&format!("{prefix}{name}"), Some(program), &mut drop)?;
    Ok((source, parts))
}
