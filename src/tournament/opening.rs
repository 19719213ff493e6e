//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, bail};

use super::bot_copies::{self, Copies};
use super::building::{build_all, check_toolchains};
use super::game_copy::{self, GameCopy};
use super::generators::open_source;
use super::pins::{Pins, RunPins};
use super::plan::MAX_GAMES;
use super::student_generators::{self, Deals};
use super::{EarlierRun, GameRunner, Run};
use crate::deals::{self, Seeds};
use crate::entrants::{self, BuildOptions, Builder, Entry};
use crate::process::Supervisor;
use crate::records::{Command, GENERATOR_PREFIX, GeneratorRecord, RunFile, RunFolder};
use crate::referee::GameKind;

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
    /// The names that its generators will have in results.
    pub fn generator_names(&self) -> Result<Vec<String>> {
        let given = self.generators.iter().map(|spec| deals::split_label(spec));
        let mut names = Vec::from_iter(given.map(|(label, name)| label.unwrap_or(name).to_owned()));
        let folders = self
            .run
            .generators_from
            .iter()
            .filter(|it| Path::new(it).exists());
        names.extend(student_generators::list(&Vec::from_iter(folders.cloned()))?.into_keys());
        Ok(names)
    }

    /// Gives a tournament the seeds of the run that it resumes, and the default for whatever is still missing.
    pub fn complete_deals(&mut self) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            self.seeds = self.seeds.union(&earlier.seeds);
        }
        let (quick, has_seeds) = (
            self.game.suites().first(),
            !self.seeds.as_slice().is_empty(),
        );
        if self.generators.is_empty() && self.run.generators_from.is_empty() {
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
        if let (Some(out), None) = (&request.out, &request.earlier) {
            if EarlierRun::can_resume(out, request.run.command) {
                bail!(
                    "{} already holds a run: choose another --out, or go on with --resume",
                    out.display()
                );
            }
            RunFolder::check_free(out)?;
        }

        entrants::check_labels(&request.bots)?;
        let dealt = Deals::make(&request, supervisor, notify)?;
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
        bots.sort_by(|left, right| left.record.label.cmp(&right.record.label));
        // Results are read back without the spaces round a cell.
        (generators.iter_mut()).for_each(|name| *name = name.trim().to_owned());
        generators.sort();
        generators.dedup();
        generators.retain(|spec| {
            let (label, name) = deals::split_label(spec);
            !run.class
                .dropped
                .contains(&format!("{GENERATOR_PREFIX}{}", label.unwrap_or(name)))
        });
        let students = Vec::from_iter(dealt.iter().flat_map(|it| &it.generators));
        generators.extend(students.iter().map(|it| it.spec()));
        if generators.is_empty() {
            bail!("there is no generator left to play: mend one, or add --generator");
        }
        let games = bots
            .len()
            .saturating_mul(generators.len() * seeds.as_slice().len());
        if games > MAX_GAMES {
            bail!("that is {games} games, and a run may have {MAX_GAMES}: give fewer seeds");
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
        let open = |spec: &String| {
            let (source, mut pins) = open_source(&*game, spec, &run.settings, build, notify)?;
            let (label, command) = deals::split_label(spec);
            let student = students
                .iter()
                .find(|it| it.command.as_deref() == Some(command));
            pins.fingerprint = student.map_or(pins.fingerprint, |it| it.fingerprint.clone());
            let record = student
                .copied()
                .cloned()
                .unwrap_or_else(|| GeneratorRecord {
                    name: source.name().into(),
                    command: label.map(|_| command.into()),
                    seeded: source.is_seeded(),
                    ..GeneratorRecord::default()
                });
            Ok((record, (source, pins)))
        };
        let mut opened = generators.iter().map(open).collect::<Result<Vec<_>>>()?;
        opened.sort_by(|left, right| left.0.name.cmp(&right.0.name));
        if let Some(pair) = opened
            .windows(2)
            .find(|pair| pair[0].0.name == pair[1].0.name)
        {
            bail!(
                "two generators have the label `{}`: give one another with --generator LABEL=G",
                pair[0].0.name
            );
        }
        let (records, opened): (Vec<_>, Vec<_>) = opened.into_iter().unzip();
        let (sources, generator_pins): (Vec<_>, Vec<_>) = opened.into_iter().unzip();
        hidden.extend(out.clone());
        hidden.extend(generator_pins.iter().flat_map(|pins| pins.paths.clone()));
        hidden.extend(dealt.iter().map(|it| it.folder.path().to_owned()));
        run.generators = records;
        let is_program = |spec: &String| {
            let name = deals::split_label(spec).1;
            let is_dealt = students
                .iter()
                .any(|it| it.command.as_deref() == Some(name));
            !(game.generators().contains(&name) || deals::is_file(name) || is_dealt)
        };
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
        if let Some(dealt) = &dealt {
            dealt.install(folder.path(), &mut run)?;
            folder.write_run_file(&run)?;
        }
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
            _dealt: dealt,
            notify,
        })
    }
}
