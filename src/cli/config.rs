//! `--config FILE`: a tournament's flags, as TOML. Each key is a flag's name.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use toml::{Spanned, Value};

use crate::text;

const COMMAND: &str = "tournament";

/// Parses the command line, and under it whatever its `--config` sets that it does not.
pub fn parse(command: impl Fn() -> Command, mut args: Vec<OsString>) -> Result<ArgMatches> {
    let matches = command().get_matches_from(&args);
    let given = matches.subcommand_matches(COMMAND);
    let Some((given, path)) =
        given.and_then(|given| Some((given, given.get_one::<PathBuf>("config")?)))
    else {
        return Ok(matches);
    };
    let tournament = command()
        .find_subcommand(COMMAND)
        .cloned()
        .expect("it has just matched");
    let settings = read(path, &tournament, given)?;
    // Right after the command's name, where a `--` cannot come before them.
    args.splice(2..2, settings.into_iter().map(OsString::from));
    Ok(command().get_matches_from(args))
}

fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

fn read(path: &Path, command: &Command, given: &ArgMatches) -> Result<Vec<String>> {
    let (file, text): (BTreeMap<Spanned<String>, Value>, _) = text::read_toml(path)?;
    let flags: Vec<&Arg> = command
        .get_arguments()
        .filter(|arg| key_of(arg) != "config")
        .collect();
    let (mut args, mut seen) = (Vec::new(), Vec::new());
    for (key, value) in &file {
        let place = format!(
            "{}, line {}",
            path.display(),
            text::line_at(&text, key.span().start)
        );
        let name = key.get_ref().replace('_', "-");
        // A flag that may be repeated can be written in the plural.
        let is_it =
            |arg: &&&Arg| key_of(arg) == name || name.strip_suffix('s') == Some(key_of(arg));
        let Some(&flag) = flags.iter().find(is_it) else {
            let known: Vec<&str> = flags.iter().map(|arg| key_of(arg)).collect();
            return Err(text::unknown("key", key.get_ref(), &known).context(place));
        };
        if seen.contains(&flag) {
            return Err(anyhow!("{place}: `{}` is set twice", key_of(flag)));
        }
        seen.push(flag);
        let words = words(flag, value).map_err(|problem| anyhow!("{place}: `{name}` {problem}"))?;
        // Alone, so that a bad value can be tied to its line.
        let alone = Command::new(COMMAND).no_binary_name(true).arg(flag.clone());
        if let Err(error) = alone.try_get_matches_from(&words) {
            let message = error.render().to_string();
            let message = message.split("\n\n").next().unwrap_or_default();
            return Err(anyhow!(
                "{place}: {}",
                message.trim_start_matches("error: ")
            ));
        }
        if given.value_source(flag.get_id().as_str()) != Some(ValueSource::CommandLine) {
            args.extend(words);
        }
    }
    Ok(args)
}

/// The command-line words that give `flag` this value.
fn words(flag: &Arg, value: &Value) -> Result<Vec<String>, &'static str> {
    let plain = |value: &Value| match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Integer(_) | Value::Boolean(_) => Ok(value.to_string()),
        _ => Err("must be text in quotes, a whole number, or true or false"),
    };
    let values: Vec<String> = match value {
        Value::Array(items) => items.iter().map(plain).collect::<Result<_, _>>()?,
        value => vec![plain(value)?],
    };
    let Some(long) = flag.get_long() else {
        return Ok(values);
    };
    match (flag.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(is_set)) => {
            Ok(is_set.then(|| format!("--{long}")).into_iter().collect())
        }
        (ArgAction::SetTrue, _) => Err("must be true or false"),
        (ArgAction::Append, _) => Ok(values
            .iter()
            .map(|value| format!("--{long}={value}"))
            .collect()),
        _ => Ok(vec![format!("--{long}={}", values.join(","))]),
    }
}
