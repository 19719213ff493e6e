//! Opens what `--generator` names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use log::{info, warn};

use super::Request;
use super::pins::{Pins, RunPins};
use crate::deals::{self, Program};
use crate::entrants::recipes::{self, java};
use crate::entrants::{BuildOptions, Builder};
use crate::process::{Supervisor, command_line};
use crate::records::{GeneratorRecord, Settings};
use crate::referee::{DealSource, GameKind};

/// Opens the generators of `--generator`, and records and pins them. Gives them by name.
pub(super) fn open_all(
    request: &mut Request,
    all_pins: &mut RunPins,
) -> Result<BTreeMap<String, Box<dyn DealSource>>> {
    let (game, run) = (&*request.game, &mut request.run);
    let mut sources = BTreeMap::new();
    // Results are read back without the spaces round a cell.
    for spec in BTreeSet::from_iter(request.generators.iter().map(|spec| spec.trim())) {
        let (source, pins) = open_source(game, spec, &run.settings, request.build)?;
        let (label, command) = deals::split_label(spec);
        let is_program = !game.generators().contains(&command) && !deals::is_file(command);
        if is_program && run.settings.run_as.is_some() && !run.settings.sandbox && run.jobs > 1 {
            run.jobs = 1;
            warn!(
                "playing one game at a time, as a running bot could read the seed on a generator's command line"
            );
        }
        let name = label.unwrap_or(source.name()).to_owned();
        run.generators.push(GeneratorRecord {
            name: name.clone(),
            command: label.map(|_| command.into()),
            seeded: source.is_seeded(),
            ..GeneratorRecord::default()
        });
        request.secrets.extend_from_slice(&pins.secrets);
        all_pins.generators.insert(name.clone(), pins);
        sources.insert(name, source);
    }
    Ok(sources)
}

/// Opens what `--generator` names, and gives the files that it is made of.
pub fn open_source(
    game: &dyn GameKind,
    name: &str,
    settings: &Settings,
    build: BuildOptions,
) -> Result<(Box<dyn DealSource>, Pins)> {
    if name.contains(crate::text::is_unsafe) {
        bail!("the generator `{name}` has a control character in its name");
    }
    let (_, name) = deals::split_label(name);
    if let Some(program) = game.program() {
        program.check_generator(name)?;
        program.build(build)?;
    }
    if !game.generators().contains(&name)
        && let Some(sequencer) = java::CourseClass::find_generator(name.as_ref(), game.name())?
    {
        info!("building {name}");
        return open_sequencer(game, name, sequencer, settings, build);
    }
    let Some(command) = name.strip_prefix(deals::PROGRAM_PREFIX) else {
        let source = game.open_generator(name, None)?;
        let pins = deals::is_file(name).then(|| Pins::of_path(name.as_ref()));
        return Ok((source, pins.unwrap_or_default()));
    };
    let recipe = command_line::split(command)
        .and_then(|words| recipes::for_words(&words))
        .with_context(|| format!("cannot run the generator `{name}`"))?;
    let pins = Pins::of(&recipe, settings);
    Ok((
        game.open_generator(name, Some(Program::new(recipe.run, settings)))?,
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
    let builder = Builder::new(&own, build, supervisor)?;
    let built = builder.build(recipe, supervisor)?;
    let built = built.map_err(|failure| failure.into_error(name))?;
    let program = Program::new(built.launch()?, settings).holding(built);
    // The slash is how a log tells it from a built-in generator.
    let prefix = if name.contains('/') { "" } else { "./" };
    let source = game.open_generator(&format!("{prefix}{name}"), Some(program))?;
    Ok((source, pins))
}
