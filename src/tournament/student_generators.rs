//! `--generators-from`: students' generators deal every seed, confined, before any game.
//! The run keeps those deals in `RUN/deals/LABEL/SEED.txt`, and plays only from there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::{Notice, Request};
use crate::deals::{self, Program};
use crate::entrants::copies::{Copier, Hashes, Listing, Snapshot};
use crate::entrants::{BuildFailure, Builder, Recipe, files, recipes};
use crate::process::{self, Supervisor, command_line};
use crate::records::{self, GENERATOR_PREFIX, GeneratorRecord, RunFile, cells};
use crate::{text, workers};

const DEALS: &str = "deals";

/// The deals of a run that is being opened, in a folder for each generator.
pub struct Deals {
    pub folder: TempDir,
    /// The `command` of each is its folder there.
    pub generators: Vec<GeneratorRecord>,
}

/// Each generator in these folders, by its label.
pub fn list(folders: &[String]) -> Result<BTreeMap<String, PathBuf>> {
    let mut found = BTreeMap::new();
    for folder in folders {
        let paths = files::contents(folder.as_ref()).context("--generators-from")?;
        // `import` writes this beside the students' folders.
        for path in paths
            .into_iter()
            .filter(|path| !path.ends_with("imported.csv"))
        {
            let name = if path.is_dir() {
                path.file_name()
            } else {
                path.file_stem()
            };
            let label = cells::one_line(&name.unwrap_or_default().to_string_lossy(), 100);
            if let Some(other) = found.insert(label.trim().replace('=', "-"), path.clone()) {
                bail!(
                    "{} and {} would both be the generator `{label}`: rename one",
                    other.display(),
                    path.display()
                );
            }
        }
    }
    Ok(found)
}

fn hashes(path: &Path) -> Hashes {
    Listing::of(path).hashes(|name, _| !files::is_log(name))
}

/// A generator that still has seeds to deal.
struct Task {
    record: GeneratorRecord,
    path: PathBuf,
    seeds: Vec<u64>,
    /// The run has its games, so it cannot be left out.
    has_played: bool,
}

impl Deals {
    /// Takes the deals that the resumed run has, and deals the rest.
    pub fn make(
        request: &Request,
        supervisor: &mut Supervisor,
        notify: fn(Notice),
    ) -> Result<Option<Self>> {
        let Request { run, earlier, .. } = request;
        if run.generators_from.is_empty() {
            return Ok(None);
        }
        request.game.longest_deal(&run.settings.rules)?;
        let warn = |text| notify(Notice::Warning(text));
        let mut known = BTreeMap::new();
        if let Some(earlier) = earlier {
            let students = earlier
                .run
                .generators
                .iter()
                .filter(|it| it.alias.is_some());
            let continued = students.filter(|it| !earlier.redoes_generator(&it.name));
            known.extend(continued.map(|it| (&it.name, it)));
        }
        // The run has its own deals from a folder that is gone.
        let mut folders = run.generators_from.clone();
        folders.retain(|folder| known.is_empty() || Path::new(folder).exists());
        let mut paths = list(&folders)?;
        for label in known.keys() {
            paths.entry(label.to_string()).or_default();
        }
        paths.retain(|label, _| !run.drops_generator(label));

        let mut deals = Self {
            folder: files::temporary_folder()?,
            generators: Vec::new(),
        };
        let mut tasks = Vec::new();
        for (label, path) in paths {
            let folder = deals.folder.path().join(records::generator_folder(&label));
            let known = known.get(&label).copied();
            let mut record = match known {
                Some(known) => known.clone(),
                None => {
                    GeneratorRecord::of_student(label, deals::draw_seed(1 << 32)?, hashes(&path))
                }
            };
            record.command = Some(folder.to_string_lossy().into());
            let label = &record.name;
            if let Some(earlier) = earlier.as_ref().filter(|_| known.is_some())
                && let kept = kept_folder(earlier.path(), label)
                && kept.is_dir()
            {
                process::copy_tree(&kept, &folder, |_| true)?;
            }
            let mut seeds = request.seeds.as_slice().to_vec();
            seeds.retain(|&seed| !deals::list_for_seed(&folder, seed).exists());
            if known.is_some() && hashes(&path) != record.fingerprint.files {
                let flag = command_line::quote(&format!("{GENERATOR_PREFIX}{label}")).into_owned();
                let problem =
                    format!("the generator `{label}` has changed or is gone since it dealt");
                let advice =
                    format!("--redo {flag} plays its new deals, and --drop {flag} takes it out");
                if !seeds.is_empty() {
                    bail!("{problem}, so it cannot deal more seeds: {advice}");
                }
                warn(format!("{problem}, and its old deals stand: {advice}"));
            }
            let has_played = earlier.iter().any(|it| it.run.generator(label).is_some());
            match seeds.is_empty() {
                true => deals.generators.push(record),
                false => tasks.push(Task {
                    record,
                    path,
                    seeds,
                    has_played,
                }),
            }
        }
        for (task, dealt) in deal_all(request, tasks, supervisor)? {
            let (label, path) = (&task.record.name, task.path.display());
            match dealt {
                Ok(seeded) => deals.generators.push(GeneratorRecord {
                    seeded,
                    ..task.record
                }),
                Err(problem) if task.has_played => bail!(
                    "the generator `{label}` ({path}) now fails: {problem}\nMend it, or add --drop {}",
                    command_line::quote(&format!("{GENERATOR_PREFIX}{label}"))
                ),
                Err(problem) => warn(format!(
                    "the generator `{label}` ({path}) is left out: {problem}"
                )),
            }
        }
        Ok(Some(deals))
    }

    /// Gives the run its deals.
    pub fn install(&self, run_folder: &Path, run: &mut RunFile) -> Result<()> {
        for GeneratorRecord { name, .. } in &self.generators {
            let dealt = self.folder.path().join(records::generator_folder(name));
            keep(&dealt, run_folder, run, name)?;
        }
        Ok(())
    }
}

fn kept_folder(run_folder: &Path, label: &str) -> PathBuf {
    run_folder
        .join(DEALS)
        .join(records::generator_folder(label))
}

fn keep(from: &Path, run_folder: &Path, run: &mut RunFile, label: &str) -> Result<()> {
    let folder = kept_folder(run_folder, label);
    for record in run.generators.iter_mut().filter(|it| it.name == label) {
        record.command = Some(command_line::portable_path(&folder));
    }
    for file in files::contents(from)? {
        let kept = folder.join(file.file_name().unwrap_or_default());
        // A list that a kill cut short would start again too early.
        records::save_atomically(&kept, &std::fs::read_to_string(&file)?)?;
    }
    Ok(())
}

/// Gives a merged run the deals of one of its parts.
pub fn merge(part: &Path, run_folder: &Path, run: &mut RunFile) -> Result<()> {
    for label in Vec::from_iter(run.generators.iter().map(|it| it.name.clone())) {
        if kept_folder(part, &label).is_dir() {
            keep(&kept_folder(part, &label), run_folder, run, &label)?;
        }
    }
    Ok(())
}

/// Gives each task whether its deals differ by seed, or else why it failed, in one line.
fn deal_all(
    request: &Request,
    tasks: Vec<Task>,
    supervisor: &mut Supervisor,
) -> Result<Vec<(Task, Result<bool, String>)>> {
    let Request { game, run, .. } = request;
    let count = game.longest_deal(&run.settings.rules)?;
    let mut builder = Builder::new(&run.settings, request.build, supervisor, drop)?;
    let secrets = [
        &request.secrets[..],
        request.out.as_slice(),
        &["results".into()],
    ]
    .concat();
    let copier = Copier::new(&run.settings, &secrets, None)?;
    let prepare = |task: Task| {
        let recipe = check_out(&task.path, game.name(), &copier);
        (task, recipe)
    };
    let tasks = Vec::from_iter(tasks.into_iter().map(prepare));
    builder
        .environment
        .hide(tasks.iter().map(|it| it.0.path.clone()), &secrets)?;

    let deal = |supervisor: &mut Supervisor, task: &Task, kind: Result<Kind>| -> Result<bool> {
        let source = match kind? {
            Kind::File(path) => {
                game.open_generator(&command_line::portable_path(&path), None, &mut drop)?
            }
            Kind::Program(recipe) => {
                let built = builder.build(*recipe, supervisor)??;
                let launch = built.launch(builder.environment.sandbox.as_ref())?;
                let program = Program::new(launch, &run.settings).holding(built);
                game.open_generator(&task.record.name, Some(program), &mut drop)?
            }
        };
        let folder = Path::new(task.record.command.as_deref().unwrap_or_default());
        for &seed in &task.seeds {
            let lines = source
                .tokens(seed, count)?
                .into_iter()
                .map(|[token, _]| format!("{token}\n"));
            records::save(
                &deals::list_for_seed(folder, seed),
                String::from_iter(lines),
            )?;
        }
        Ok(source.is_seeded())
    };
    let attempt = |supervisor: &mut Supervisor, (task, kind)| {
        let dealt = deal(supervisor, &task, kind);
        process::check_interrupt()?;
        let error = match dealt {
            Ok(is_seeded) => return Ok((task, Ok(is_seeded))),
            Err(error) => error,
        };
        let failure = error.downcast_ref::<BuildFailure>();
        if failure.map_or(process::is_shortage(&error), |it| it.is_machine_fault) {
            return Err(error.context(format!("cannot run the generator `{}`", task.record.name)));
        }
        // Of any output below the message, the first error says the most.
        let message = failure.map_or(format!("{error:#}"), |it| {
            format!("{it}\n{}", String::from_utf8_lossy(&it.output))
        });
        let mut lines = message.lines();
        let first = lines.next().unwrap_or_default();
        let cause = lines
            .find(|line| line.to_lowercase().contains("error"))
            .unwrap_or_default();
        let line = format!("{first} {}", cause.trim());
        Ok((task, Err(text::excerpt(line.trim_end().as_bytes(), 500))))
    };
    workers::map(run.jobs, tasks, |_| Supervisor::start(None), attempt)
}

enum Kind {
    /// A list or a mix.
    File(PathBuf),
    Program(Box<Recipe>),
}

/// Tells what a student's generator is. A program that is a folder is built and run in a copy.
fn check_out(path: &Path, game: &str, copier: &Copier) -> Result<Kind> {
    let file = recipes::generator_file(path)?;
    if file.is_file() && deals::is_file(&file.to_string_lossy()) && !file.ends_with("bot.toml") {
        return Ok(Kind::File(file));
    }
    let recipe = recipes::for_generator(path, game)?;
    let Some(root) = &recipe.root else {
        return Ok(Kind::Program(recipe.into()));
    };
    let workspace = copier.check_out(Snapshot {
        stored: root.clone(),
        base: root.clone(),
        names: vec![PathBuf::new()],
        has_build: recipe.build.is_some(),
        is_current: true,
        ..Snapshot::default()
    })?;
    let recipe = recipes::for_generator(&workspace.folder(), game)?;
    Ok(Kind::Program(recipe.in_workspace(workspace).into()))
}
