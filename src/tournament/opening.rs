//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::plan::MAX_GAMES;
use super::{EarlierRun, GameRunner, Run};
use crate::deals::{self, Program, Seeds, Source};
use crate::entrants::fingerprint::Survey;
use crate::entrants::{self, BuildOptions, Built, Entrant, Entry, Recipe, java};
use crate::games::{FullGame, State};
use crate::process::{Sandbox, Supervisor, command_line};
use crate::records::{GeneratorRecord, RunFile, RunFolder, Settings};
use crate::workers;

/// What to play.
pub struct Request {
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

/// Something to tell the user while a run gets ready.
pub enum Notice {
    Building(String),
    Warning(String),
}

impl<G: FullGame> Run<G> {
    /// `supervisor` runs whatever needs no worker of its own.
    pub fn open(request: Request, supervisor: &mut Supervisor, notify: fn(Notice)) -> Result<Self> {
        let Request {
            mut run,
            mut bots,
            mut generators,
            seeds,
            out,
            build,
            secrets,
            mut earlier,
        } = request;
        State::<G>::new(&run.settings.rules)?;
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
            RunFolder::check_free(out)?;
        }

        // One game cannot be resumed or merged, so it need not pay for reading files.
        let keeps_fingerprints = run.command != "play";
        let survey =
            |sources: &[PathBuf]| Survey::take(if keeps_fingerprints { sources } else { &[] });
        let mut sandbox = run
            .settings
            .sandbox
            .then(|| Sandbox::new(supervisor))
            .transpose()?;
        let (mut sources, mut generator_surveys) = (Vec::new(), Vec::new());
        let mut hidden = [
            secrets,
            out.iter().cloned().collect(),
            vec!["results".into()],
        ]
        .concat();
        for name in &generators {
            let (source, files) = open_source::<G>(name, &run.settings, build, notify)?;
            let survey = survey(&files);
            let (name, seeded, fingerprint) = (
                source.name.clone(),
                source.is_seeded(),
                survey.fingerprint(),
            );
            run.generators.push(GeneratorRecord {
                name,
                seeded,
                fingerprint,
            });
            generator_surveys.push(survey);
            sources.push(source);
            hidden.extend(files);
        }
        sources.sort_by(|left, right| left.name.cmp(&right.name));
        let mut surveys: Vec<Survey> = bots.iter().map(|bot| survey(&bot.sources())).collect();
        for (bot, survey) in bots.iter_mut().zip(&surveys) {
            bot.record.fingerprint = survey.fingerprint();
            run.bots.push(bot.record.clone());
        }
        run.seeds = seeds.to_string();
        if let Some(earlier) = &mut earlier {
            earlier.reconcile(&mut run, &surveys, &generator_surveys)?;
        }

        if let Some(sandbox) = &mut sandbox {
            let rivals = bots.iter().flat_map(Entry::sources);
            rivals.for_each(|path| sandbox.hide_bot(&path));
            hidden.iter().for_each(|path| sandbox.hide(path));
        }
        let entrants = build_all(bots, run.jobs, supervisor, sandbox.as_ref(), build, notify)?;
        for (bot, survey) in run.bots.iter_mut().zip(&mut surveys) {
            survey.settle(&mut bot.fingerprint, true);
        }
        let labels = entrants.iter().map(|entrant| entrant.label.to_string());
        let surveys = labels.zip(surveys).filter(|_| keeps_fingerprints).collect();

        let (folder, results, writer) = match earlier {
            Some(earlier) => earlier.continue_as(&mut run)?,
            None => {
                let folder = out.map_or_else(
                    || RunFolder::create_unique(G::NAME),
                    |out| RunFolder::create(&out),
                )?;
                folder.write_run_file(&run)?;
                let writer = folder.write_results(&run, &[])?;
                (folder, Vec::new(), writer)
            }
        };
        sandbox
            .iter_mut()
            .for_each(|sandbox| sandbox.hide(folder.path()));
        let runner = GameRunner {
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
            surveys,
        })
    }
}

fn build_all(
    bots: Vec<Entry>,
    jobs: usize,
    supervisor: &mut Supervisor,
    sandbox: Option<&Sandbox>,
    options: BuildOptions,
    notify: fn(Notice),
) -> Result<Vec<Entrant>> {
    let needs_build = |bot: &Entry| {
        bot.recipe
            .as_ref()
            .is_ok_and(|recipe| recipe.has_build(options))
    };
    let build = |supervisor: &mut Supervisor, bot: Entry| {
        if needs_build(&bot) {
            notify(Notice::Building(bot.record.label.clone()));
        }
        let must_build = bot.recipe.is_ok() && !bot.record.submission;
        let built = match bot.recipe {
            Ok(recipe) => recipe.build(supervisor, sandbox, options)?,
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
    let mut folders: Vec<_> = bots
        .iter()
        .filter(|bot| needs_build(bot))
        .map(Entry::sources)
        .collect();
    folders.sort();
    if folders.len() < 2 || folders.windows(2).any(|pair| pair[0] == pair[1]) {
        return bots.into_iter().map(|bot| build(supervisor, bot)).collect();
    }
    workers::map(jobs, bots, |_| Supervisor::start(None), build)
}

/// Builds a bot that plays outside a run, with its sandbox if the settings ask for one.
pub fn build_one(
    bot: Entry,
    settings: &Settings,
    options: BuildOptions,
    supervisor: &mut Supervisor,
    notify: fn(Notice),
) -> Result<(Built, Option<Sandbox>)> {
    let mut sandbox = settings
        .sandbox
        .then(|| Sandbox::new(supervisor))
        .transpose()?;
    sandbox
        .iter_mut()
        .for_each(|sandbox| sandbox.hide(Path::new("results")));
    let entrant = build_all(vec![bot], 1, supervisor, sandbox.as_ref(), options, notify)?.remove(0);
    Ok((
        entrant
            .built
            .map_err(|failure| failure.into_error(&entrant.label))?,
        sandbox,
    ))
}

/// Opens what `--generator` names, and gives the files that it is made of.
pub fn open_source<G: FullGame>(
    name: &str,
    settings: &Settings,
    build: BuildOptions,

    notify: fn(Notice),
) -> Result<(Source<G>, Vec<PathBuf>)> {
    if name.contains(crate::text::is_unsafe) {
        bail!("the generator `{name}` has a control character in its name");
    }
    if G::GENERATORS.iter().all(|built_in| built_in.name != name)
        && let Some(sequencer) = java::Program::find_generator(name.as_ref(), G::NAME)?
    {
        notify(Notice::Building(name.into()));
        return open_sequencer(name, &sequencer, settings, build);
    }
    let Some(command) = name.strip_prefix(deals::PROGRAM_PREFIX) else {
        let source = Source::open(name, |warning| notify(Notice::Warning(warning)))?;
        return Ok((
            source,
            deals::is_file(name)
                .then(|| name.into())
                .into_iter()
                .collect(),
        ));
    };
    let recipe = command_line::split(command)
        .and_then(|words| Recipe::for_words(&words))
        .with_context(|| format!("cannot run the generator `{name}`"))?;
    Ok((
        Source::from_program(name, Program::new(recipe.run, settings)),
        recipe.sources,
    ))
}

fn open_sequencer<G: FullGame>(
    name: &str,
    sequencer: &java::Program,
    settings: &Settings,
    build: BuildOptions,
) -> Result<(Source<G>, Vec<PathBuf>)> {
    let recipe = sequencer.recipe(settings)?.fitted(settings);
    let files = recipe.sources.clone();
    let supervisor = &mut Supervisor::start(None)?;
    let sandbox = settings
        .sandbox
        .then(|| Sandbox::new(supervisor))
        .transpose()?;
    let built = recipe.build(supervisor, sandbox.as_ref(), build)?;
    let built = built.map_err(|failure| failure.into_error(name))?;
    let confined = built.launch(sandbox.as_ref())?;
    let program = Program::new(confined.launch.clone(), settings).holding((built, confined));
    // The slash is how a log tells it from a built-in generator.
    let prefix = if name.contains('/') { "" } else { "./" };
    let source = Source::from_program(&format!("{prefix}{name}"), program);
    Ok((source, files))
}
