//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};

use super::bot_copies::{self, Copies};
use super::building::{build_all, check_toolchains};
use super::game_copy::{self, GameCopy};
use super::pins::{Pins, RunPins};
use super::plan::MAX_GAMES;
use super::{EarlierRun, GameRunner, Run};
use crate::deals::{self, Program, Seeds};
use crate::entrants::recipes::{self, java};
use crate::entrants::{self, BuildOptions, Builder, Entry};
use crate::process::{Supervisor, command_line};
use crate::records::{Command, GeneratorRecord, RunFile, RunFolder, Settings};
use crate::referee::{DealSource, GameKind};

/// How many seeds a tournament plays of a game that has no suite.
const DEFAULT_SEEDS: u64 = 20;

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
    pub fn complete_deals(&mut self) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            self.seeds = self.seeds.union(&earlier.seeds);
        }
        let (quick, has_seeds) = (
            self.game.suites().first(),
            !self.seeds.as_slice().is_empty(),
        );
        if self.generators.is_empty() {
            self.generators = match quick.filter(|_| !has_seeds) {
                None => vec![self.game.generators()[0].into()],
                Some(quick) => quick.generators.iter().map(|&name| name.into()).collect(),
            };
        }
        if !has_seeds {
            let usual = quick.map_or(Vec::from_iter(1..=DEFAULT_SEEDS), |it| it.seeds.into());
            self.seeds = match self.run.random_seeds {
                true => Seeds::default().filled_at_random(usual.len())?,
                false => Seeds::new(usual),
            };
        }
        Ok(())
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
            earlier,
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

        let warn = |text| notify(Notice::Warning(text));
        let mut builder = Builder::new(&run.settings, build, supervisor, warn)?;
        let mut hidden = secrets;
        let mut game_copy = GameCopy::default();
        if let Some(program) = game.program() {
            let mut others = Vec::from_iter(bots.iter().flat_map(Entry::private_paths));
            others.extend_from_slice(&hidden);
            game_copy = GameCopy::take(program, &mut run, earlier.as_ref(), &others, build)?;
            game_copy::check_free(&run, out.as_deref().filter(|_| earlier.is_none()))?;
            hidden.extend(program.private_paths().into_iter().chain(game_copy.path()));
        }
        let open = |name: &String| open_source(&*game, name, &run.settings, build, notify);
        let mut opened = generators.iter().map(open).collect::<Result<Vec<_>>>()?;
        opened.sort_by(|left, right| left.0.name().cmp(right.0.name()));
        let (sources, generator_pins): (Vec<_>, Vec<_>) = opened.into_iter().unzip();
        hidden.extend(out.clone());
        hidden.extend(generator_pins.iter().flat_map(|pins| pins.paths.clone()));
        run.generators = Vec::from_iter(sources.iter().map(|source| GeneratorRecord {
            name: source.name().into(),
            seeded: source.is_seeded(),
            fingerprint: Default::default(),
        }));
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
        run.seeds = seeds.to_string();
        run.bots = Vec::from_iter(bots.iter().map(|bot| bot.record.clone()));

        // One game cannot be resumed or merged, so its bot plays where it lies.
        let is_one_game = run.command == Command::Play;
        let place = out
            .clone()
            .unwrap_or(["results", game.name()].iter().collect());
        let rivals = bots
            .iter()
            .flat_map(Entry::private_paths)
            .filter(|path| path.is_dir());
        let uncopied = Vec::from_iter(rivals.chain(hidden.iter().cloned()));
        let mut copies = Copies::new(&run, &place, earlier.as_ref(), &uncopied, build)?;
        let mut pins = RunPins {
            bots: Vec::new(),
            generators: generator_pins,
            opened: SystemTime::now(),
        };
        for bot in &mut bots {
            pins.bots.push(match is_one_game {
                true => Pins::default(),
                false => copies.enter(bot)?,
            });
        }
        let Copies {
            draft, outdated, ..
        } = copies;
        run.bots = Vec::from_iter(bots.iter().map(|bot| bot.record.clone()));
        if let Some(earlier) = &earlier {
            let warning = earlier.reconcile(&mut run, &mut pins, outdated)?;
            warning
                .into_iter()
                .chain(pins.modified_since_pinning())
                .for_each(warn);
        }
        pins.record(&mut run);

        hidden.extend(
            draft
                .path()
                .map(PathBuf::from)
                .into_iter()
                .chain(["results".into()]),
        );
        (builder.environment).hide(bots.iter().flat_map(Entry::private_paths), &hidden)?;
        let entrants = build_all(bots, run.jobs, &builder, supervisor, notify)?;
        check_toolchains(&entrants)?;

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
        game_copy.install(folder.path())?;
        draft.install(folder.path())?;
        bot_copies::restore_written(folder.path(), &run, &entrants)?;
        folder.warning().into_iter().for_each(warn);
        let mut sandbox = builder.environment.sandbox;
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
            pins,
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
) -> Result<(Box<dyn DealSource>, Pins)> {
    if name.contains(crate::text::is_unsafe) {
        bail!("the generator `{name}` has a control character in its name");
    }
    if let Some(program) = game.program() {
        program.check_generator(name)?;
        program.build(build)?;
    }
    if !game.generators().contains(&name)
        && let Some(sequencer) = java::CourseClass::find_generator(name.as_ref(), game.name())?
    {
        notify(Notice::Building(name.into()));
        return open_sequencer(game, name, sequencer, settings, build);
    }
    let Some(command) = name.strip_prefix(deals::PROGRAM_PREFIX) else {
        let source =
            game.open_generator(name, None, &mut |warning| notify(Notice::Warning(warning)))?;
        let pins = deals::is_file(name).then(|| Pins::of_path(name.as_ref()));
        return Ok((source, pins.unwrap_or_default()));
    };
    let recipe = command_line::split(command)
        .and_then(|words| recipes::for_words(&words))
        .with_context(|| format!("cannot run the generator `{name}`"))?;
    let pins = Pins::of(&recipe, settings);
    Ok((
        game.open_generator(name, Some(Program::new(recipe.run, settings)), &mut drop)?,
        pins,
    ))
}

fn open_sequencer(
    game: &dyn GameKind,
    name: &str,
    sequencer: java::CourseClass,
    settings: &Settings,
    build: BuildOptions,
) -> Result<(Box<dyn DealSource>, Pins)> {
    let recipe = recipes::for_course_class(sequencer)?;
    let pins = Pins::of(&recipe, settings);
    let supervisor = &mut Supervisor::start(None)?;
    // Like any generator it runs as the user, who alone may read its folder.
    let own = Settings {
        run_as: None,
        ..settings.clone()
    };
    let builder = Builder::new(&own, build, supervisor, drop)?;
    let built = builder.build(recipe, supervisor)?;
    let built = built.map_err(|failure| failure.into_error(name))?;
    let confined = built.launch(builder.environment.sandbox.as_ref())?;
    let program = Program::new(confined.launch.clone(), settings).holding((built, confined));
    // The slash is how a log tells it from a built-in generator.
    let prefix = if name.contains('/') { "" } else { "./" };
    let source = game.open_generator(&format!("{prefix}{name}"), Some(program), &mut drop)?;
    Ok((source, pins))
}
