//! Opens what `--generator` names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};

use super::Notice;
use super::pins::Pins;
use crate::deals::{self, Program};
use crate::entrants::recipes::{self, java};
use crate::entrants::{BuildOptions, Builder};
use crate::process::{Supervisor, command_line};
use crate::records::{GeneratorRecord, RunFile, Settings};
use crate::referee::{DealSource, GameKind, Position};

/// Opens the generators of `--generator` and the students' own, and records them in `run`, sorted by name.
pub(super) fn open_all(
    game: &dyn GameKind,
    specs: &BTreeSet<&str>,
    students: &[GeneratorRecord],
    run: &mut RunFile,
    build: BuildOptions,
    notify: fn(Notice),
) -> Result<Vec<(Box<dyn DealSource>, Pins)>> {
    let given = specs.iter().map(|spec| (spec.to_string(), None));
    let mut opened = BTreeMap::new();
    for (spec, student) in given.chain(students.iter().map(|it| (it.spec(), Some(it)))) {
        let (source, mut pins) = open_source(game, &spec, &run.settings, build, notify)?;
        let (name, (label, command)) = (source.name().to_owned(), deals::split_label(&spec));
        pins.fingerprint = student.map_or(pins.fingerprint, |it| it.fingerprint.clone());
        let record = student.cloned().unwrap_or_else(|| GeneratorRecord {
            name: name.clone(),
            command: label.map(|_| command.into()),
            seeded: source.is_seeded(),
            ..GeneratorRecord::default()
        });
        if opened
            .insert(name.clone(), (record, (source, pins)))
            .is_some()
        {
            bail!(
                "two generators have the label `{name}`: give one another with --generator LABEL=G"
            );
        }
    }
    let sources;
    (run.generators, sources) = opened.into_values().unzip();
    Ok(sources)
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
    if let (Some(label), name) = deals::split_label(name) {
        let (source, pins) = open_source(game, name, settings, build, notify)?;
        return Ok((Box::new(Labelled(label.into(), source)), pins));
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
    let launch = built.launch(builder.environment.sandbox.as_ref())?;
    let program = Program::new(launch, settings).holding(built);
    // The slash is how a log tells it from a built-in generator.
    let prefix = if name.contains('/') { "" } else { "./" };
    let source = game.open_generator(&format!("{prefix}{name}"), Some(program), &mut drop)?;
    Ok((source, pins))
}

/// A generator under a label.
struct Labelled(String, Box<dyn DealSource>);

impl DealSource for Labelled {
    fn name(&self) -> &str {
        &self.0
    }

    fn is_seeded(&self) -> bool {
        self.1.is_seeded()
    }

    fn begin(&self, rules: &str, seed: u64) -> Result<Box<dyn Position>> {
        self.1.begin(rules, seed)
    }

    fn tokens(&self, seed: u64, count: usize) -> Result<Vec<[&'static str; 2]>> {
        self.1.tokens(seed, count)
    }
}
