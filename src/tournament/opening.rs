//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, bail};

use super::bot_copies::{self, Copies};
use super::building::{build_all, check_toolchains};
use super::draft::Draft;
use super::pins::{Pins, RunPins};
use super::plan::MAX_GAMES;
use super::student_generators::{self, Deals};
use super::{EarlierRun, GameRunner, Run, game_copy, generators};
use crate::deals::{self, Seeds};
use crate::entrants::{self, BuildOptions, Builder, Entry};
use crate::process::Supervisor;
use crate::records::{Command, RunFile, RunFolder};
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
    pub fn open(
        mut request: Request,
        supervisor: &mut Supervisor,
        notify: fn(Notice),
    ) -> Result<Self> {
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
        let usual = || ["results", request.game.name()].iter().collect();
        let mut draft = Draft {
            out: request.out.clone().unwrap_or_else(usual),
            folder: None,
        };
        if let Some(program) = request.game.program() {
            request.run.game_folder = Some(game_copy::take(program, &request, &mut draft)?);
            request.secrets.extend(program.private_paths());
        }
        let Request {
            game,
            mut run,
            mut bots,
            generators: specs,
            seeds,
            out,
            build,
            secrets: mut hidden,
            earlier,
        } = request;
        game_copy::check_free(&run, out.as_deref().filter(|_| earlier.is_none()))?;
        bots.sort_by(|left, right| left.record.label.cmp(&right.record.label));
        // Results are read back without the spaces round a cell.
        let mut specs = BTreeSet::from_iter(specs.iter().map(|spec| spec.trim()));
        specs.retain(|spec| {
            let (label, name) = deals::split_label(spec);
            !run.drops_generator(label.unwrap_or(name))
        });
        let students = dealt.as_ref().map_or(&[][..], |it| &it.generators);
        let generator_count = specs.len() + students.len();
        let games = bots
            .len()
            .saturating_mul(generator_count * seeds.as_slice().len());
        if generator_count == 0 {
            bail!("there is no generator left to play: mend one, or add --generator");
        } else if games > MAX_GAMES {
            bail!("that is {games} games, and a run may have {MAX_GAMES}: give fewer seeds");
        }
        let warn = |text| notify(Notice::Warning(text));
        let mut builder = Builder::new(&run.settings, build, supervisor, warn)?;
        let (sources, generator_pins): (Vec<_>, Vec<_>) =
            generators::open_all(&*game, &specs, students, &mut run, build, notify)?
                .into_iter()
                .unzip();
        hidden.extend(out.clone());
        hidden.extend(generator_pins.iter().flat_map(|pins| pins.paths.clone()));
        hidden.extend(dealt.iter().map(|it| it.folder.path().to_owned()));
        let is_program = |spec: &&str| {
            let name = deals::split_label(spec).1;
            !(game.generators().contains(&name) || deals::is_file(name))
        };
        if run.settings.run_as.is_some()
            && !run.settings.sandbox
            && run.jobs > 1
            && specs.iter().any(is_program)
        {
            run.jobs = 1;
            warn("playing one game at a time, as a running bot could read the seed on a generator's command line".into());
        }
        run.seeds = seeds.to_string();
        run.bots = Vec::from_iter(bots.iter().map(|bot| bot.record.clone()));

        // One game cannot be resumed or merged, so its bot plays where it lies.
        let is_one_game = run.command == Command::Play;
        let rivals = bots
            .iter()
            .flat_map(Entry::private_paths)
            .filter(|path| path.is_dir());
        let uncopied = Vec::from_iter(rivals.chain(hidden.iter().cloned()));
        let mut copies = Copies::new(&run, &mut draft, earlier.as_ref(), &uncopied, build)?;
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
        let outdated = copies.outdated;
        run.bots = Vec::from_iter(bots.iter().map(|bot| bot.record.clone()));
        if let Some(earlier) = &earlier {
            let warning = earlier.reconcile(&mut run, &mut pins, outdated)?;
            warning
                .into_iter()
                .chain(pins.modified_beside(SystemTime::UNIX_EPOCH))
                .for_each(warn);
        }
        pins.record(&mut run);

        hidden.extend(draft.folder.iter().map(|it| it.path().to_owned()));
        hidden.push("results".into());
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
