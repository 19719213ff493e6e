//! `--generators-from`: students' generators deal every seed, confined, before any game.
//! The run keeps those deals in `RUN/deals/LABEL/SEED.txt`, and plays only from there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use log::warn;

use super::Request;
use super::draft::{DEALS, Draft};
use super::request::generator_label;
use crate::deals::{self, Program};
use crate::entrants::copies::{Age, Copier, Listing, Snapshot};
use crate::entrants::{BuildFailure, Builder, Recipe, files, recipes};
use crate::process::{self, Supervisor, command_line};
use crate::records::{self, GeneratorRecord, RunFile, cells};
use crate::referee::DealSource;
use crate::{text, workers};

/// The students' generators of a run.
pub fn of_run(run: &RunFile) -> impl Iterator<Item = &GeneratorRecord> {
    run.generators
        .iter()
        .filter(|generator| generator.alias.is_some())
}

fn deals_folder(run_folder: &Path, label: &str) -> PathBuf {
    run_folder
        .join(DEALS)
        .join(records::generator_folder(label))
}

/// Records where a run in `run_folder` keeps its deals.
pub fn locate(run: &mut RunFile, run_folder: &Path) {
    for generator in run
        .generators
        .iter_mut()
        .filter(|generator| generator.alias.is_some())
    {
        let folder = deals_folder(run_folder, &generator.name);
        generator.command = Some(command_line::portable_path(&folder));
    }
}

/// Each generator in the folders of `--generators-from`, by its label.
pub fn list(request: &Request) -> Result<BTreeMap<String, PathBuf>> {
    let has_deals = request
        .earlier
        .iter()
        .any(|earlier| of_run(&earlier.run).count() > 0);
    let mut found = BTreeMap::new();
    for folder in request.run.generators_from.iter().map(Path::new) {
        // The run has its own deals from a folder that is gone.
        if has_deals && !folder.exists() {
            continue;
        }
        let paths = files::contents(folder).context("--generators-from")?;
        // `import` writes this beside the students' folders.
        for path in paths.iter().filter(|path| !path.ends_with("imported.csv")) {
            let name = match path.is_dir() {
                true => path.file_name(),
                false => path.file_stem(),
            };
            let label = cells::one_line(&name.unwrap_or_default().to_string_lossy(), 100);
            if let Some(other) = found.insert(label.trim().replace('=', "-"), path.clone()) {
                let (other, path) = (other.display(), path.display());
                bail!("{other} and {path} would both be the generator `{label}`: rename one");
            }
        }
    }
    Ok(found)
}

/// A generator that still has seeds to deal.
struct Task {
    record: GeneratorRecord,
    path: PathBuf,
    seeds: Vec<u64>,
}

/// Adds the students' generators to the run, and puts in the draft the deals that the run lacks.
pub fn deal(request: &mut Request, draft: &Draft, supervisor: &mut Supervisor) -> Result<()> {
    let mut paths = list(request)?;
    let earlier = request.earlier.as_ref();
    for known in earlier.iter().flat_map(|earlier| of_run(&earlier.run)) {
        paths.entry(known.name.clone()).or_default();
    }
    paths.retain(|name, _| !request.run.drops_generator(name));

    let (mut records, mut tasks) = (Vec::new(), Vec::new());
    let known_aliases = earlier.iter().flat_map(|earlier| &earlier.run.generators);
    let mut aliases = known_aliases
        .filter_map(|known| known.alias.clone())
        .collect();
    for (name, path) in paths {
        let files = Listing::of(&path).hashes(|name, _| !files::is_log(name));
        let mut seeds = request.seeds.as_slice().to_vec();
        let known = earlier.and_then(|earlier| earlier.continued_generator(&name));
        let Some(known) = known.filter(|known| known.alias.is_some()) else {
            let record = GeneratorRecord::of_student(name, files, &mut aliases);
            tasks.push(Task {
                record,
                path,
                seeds,
            });
            continue;
        };
        let kept = deals_folder(&draft.out, &name);
        seeds.retain(|&seed| !deals::list_for_seed(&kept, seed).exists());
        if files != known.fingerprint.files {
            let flag = command_line::quote(&generator_label(&name)).into_owned();
            let problem = format!("the generator `{name}` has changed or is gone since it dealt");
            let advice =
                format!("--redo {flag} plays its new deals, and --drop {flag} takes it out");
            if !seeds.is_empty() {
                bail!("{problem}, so it cannot deal more seeds: {advice}");
            }
            warn!("{problem}, and its old deals stand: {advice}");
        }
        let record = known.clone();
        match seeds.is_empty() {
            true => records.push(record),
            false => tasks.push(Task {
                record,
                path,
                seeds,
            }),
        }
    }
    if !tasks.is_empty() {
        records.extend(deal_all(request, tasks, draft, supervisor)?);
    }
    request.run.generators.extend(records);
    Ok(())
}

/// Gives the records of the generators that dealt all their seeds.
fn deal_all(
    request: &Request,
    tasks: Vec<Task>,
    draft: &Draft,
    supervisor: &mut Supervisor,
) -> Result<Vec<GeneratorRecord>> {
    let settings = &request.run.settings;
    let count = request.game.longest_deal(&settings.rules)?;
    let mut builder = Builder::new(settings, request.build, supervisor)?;
    let secrets = [&request.secrets[..], &["results".into()]].concat();
    let copier = Copier::new(settings, &secrets, None)?;
    let paths = tasks.iter().map(|task| task.path.clone());
    builder.hide(paths.collect(), &secrets)?;

    // Gives whether the deals differ by seed.
    let deal_one = |supervisor: &mut Supervisor, task: &Task| {
        let source = open(&task.path, request, &copier, &builder, supervisor)?;
        let folder = deals_folder(draft.path(), &task.record.name);
        for &seed in &task.seeds {
            let tokens = source.tokens(seed, count)?;
            let lines = String::from_iter(tokens.iter().flat_map(|[token, _]| [token, "\n"]));
            records::save(&deals::list_for_seed(&folder, seed), lines)?;
        }
        anyhow::Ok(source.is_seeded())
    };
    let outcomes = workers::map(
        request.run.jobs,
        tasks.iter().collect(),
        |_| Supervisor::start(None),
        |supervisor, task| Ok(deal_one(supervisor, task)),
    )?;
    process::check_interrupt()?;

    let mut records = Vec::new();
    for (Task { record, path, .. }, outcome) in tasks.into_iter().zip(outcomes) {
        let error = match outcome {
            Ok(seeded) => {
                records.push(GeneratorRecord { seeded, ..record });
                continue;
            }
            Err(error) => error,
        };
        let (name, path) = (&record.name, path.display());
        let problem =
            own_problem(error).with_context(|| format!("cannot run the generator `{name}`"))?;
        if request
            .earlier
            .iter()
            .any(|earlier| earlier.run.generator(name).is_some())
        {
            let flag = command_line::quote(&generator_label(name)).into_owned();
            bail!(
                "the generator `{name}` ({path}) now fails: {problem}\nMend it, or add --drop {flag}"
            );
        }
        warn!("the generator `{name}` ({path}) is left out: {problem}");
        let _ = std::fs::remove_dir_all(deals_folder(draft.path(), name));
    }
    Ok(records)
}

/// Opens a list, a mix or a program. A program that is a folder is built and run in a copy.
fn open(
    path: &Path,
    request: &Request,
    copier: &Copier,
    builder: &Builder,
    supervisor: &mut Supervisor,
) -> Result<Box<dyn DealSource>> {
    let (game, file) = (&request.game, recipes::generator_file(path)?);
    if file.is_file() && deals::is_file(&file.to_string_lossy()) && !file.ends_with("bot.toml") {
        return game.open_generator(&command_line::portable_path(&file), None);
    }
    let read = |path: &Path| recipes::for_generator(path, game.name());
    let mut recipe = read(path)?;
    if let Some(root) = &recipe.root {
        let mut snapshot = Snapshot::of_folder(root, root, Age::New)?;
        snapshot.cache_name = None;
        recipe = Recipe::check_out(copier, &snapshot, true, read)?;
    }
    let built = builder.build(recipe, supervisor)??;
    let program = Program::new(built.launch()?, &request.run.settings).holding(built);
    game.open_generator(&command_line::portable_path(path), Some(program))
}

/// A generator's failure in one line. If the machine is to blame, gives the error back.
fn own_problem(error: anyhow::Error) -> Result<String> {
    let message = match error.downcast_ref::<BuildFailure>() {
        Some(failure) if !failure.is_machine_fault => {
            format!("{failure}\n{}", String::from_utf8_lossy(&failure.output))
        }
        None if !process::is_shortage(&error) => format!("{error:#}"),
        _ => return Err(error),
    };
    // Of any output below the message, the first error says the most.
    let mut lines = message.lines();
    let first = lines.next().unwrap_or_default();
    let cause = lines.find(|line| line.to_lowercase().contains("error"));
    let line = format!("{first} {}", cause.unwrap_or_default().trim());
    Ok(text::excerpt(line.trim_end().as_bytes(), 500))
}
