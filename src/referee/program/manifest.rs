//! `game.toml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toml::Spanned;

use crate::entrants::Recipe;
use crate::entrants::recipes::manifest::{CommandLine, Env, ManifestFile};
use crate::games::GAME_NAMES;
use crate::games::rule_set::split_rules;
use crate::text;

pub const MANIFEST: &str = "game.toml";
/// The one rule set of a game that is a program.
const STANDARD: &str = "standard";
const ANSWER_TIME: Duration = Duration::from_secs(10);

/// How each character of a board is drawn.
pub type Legend = BTreeMap<char, Symbol>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Symbol {
    pub name: String,
    pub color: String,
    /// What is written on the cell.
    pub label: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    build: Option<Spanned<CommandLine>>,
    run: Option<Spanned<CommandLine>>,
    env: Env,
    pub generators: Vec<String>,
    pub score_range: Option<[i32; 2]>,
    answer_time: Option<String>,
    pub parameters: Map<String, Value>,
    pub legend: Legend,
    #[serde(skip)]
    text: String,
}

/// Whether the text is safe in a file's name, a command and a rule set.
pub fn is_plain_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    text.len() <= 40 && text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain)
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let (mut manifest, text): (Self, _) = text::read_toml(&path)?;
        manifest.text = text;
        if manifest.generators.is_empty() {
            manifest.generators.push("uniform".into());
        }
        manifest
            .check()
            .with_context(|| path.display().to_string())?;
        manifest.recipe(folder)?;
        Ok(manifest)
    }

    fn check(&self) -> Result<()> {
        let name = &self.name;
        ensure!(
            !name.is_empty(),
            "it needs a line such as name = \"shelves\""
        );
        ensure!(
            !GAME_NAMES.contains(&&*name.to_lowercase()),
            "`{name}` is a built-in game: choose another `name`"
        );
        let keys = self.parameters.keys();
        for name in keys.chain(&self.generators).chain([name]) {
            ensure!(
                is_plain_name(name),
                "`{name}` cannot be a name: use up to 40 letters, digits, `-` and `_`"
            );
        }
        ensure!(
            self.score_range.is_none_or(|[least, most]| least < most),
            "`score_range` is the least score and then the most, such as [0, 400]"
        );
        self.answer_time().map(drop)
    }

    /// How long the program has for each answer.
    pub fn answer_time(&self) -> Result<Duration> {
        let parsed = self.answer_time.as_deref().map(humantime::parse_duration);
        (parsed.unwrap_or(Ok(ANSWER_TIME)).ok())
            .context("`answer_time` is a time with its unit, such as \"30s\"")
    }

    /// How to build and run the program in `folder`, which may be a copy of the game's own.
    pub fn recipe(&self, folder: &Path) -> Result<Recipe> {
        let (path, text) = (&folder.join(MANIFEST), &self.text);
        let Some(run) = &self.run else {
            let path = path.display();
            bail!("{path} needs a line such as run = \"python3 game.py\"");
        };
        ManifestFile { path, text }.recipe(self.build.as_ref(), run, &self.env)
    }

    /// Every parameter's value under `standard` or `standard:KEY=VALUE,KEY=VALUE`.
    pub fn parameters(&self, rules: &str) -> Result<Map<String, Value>> {
        let (name, (base, changes)) = (&self.name, split_rules(rules)?);
        ensure!(
            base.eq_ignore_ascii_case(STANDARD),
            "{name} has no rule set `{base}`: write {STANDARD}, or {STANDARD}:KEY=VALUE for a variant"
        );
        let mut values = self.parameters.clone();
        for (key, text) in changes {
            ensure!(!values.is_empty(), "{name} has no parameters to change");
            let Some(default) = self.parameters.get(key) else {
                let known = Vec::from_iter(values.keys().map(String::as_str));
                return Err(text::unknown(&format!("{name} parameter"), key, &known));
            };
            let Some(value) = like(default, text) else {
                bail!(
                    "`{key}={text}` is not allowed: `{key}` takes a value of the kind of {default}"
                );
            };
            values[key] = value;
        }
        Ok(values)
    }

    /// The rules in their one spelling, which has only the values that differ from the defaults.
    pub fn spell(&self, rules: &str) -> Result<String> {
        let mut spelt = STANDARD.to_owned();
        for (key, value) in self.parameters(rules)? {
            if value != self.parameters[&key] {
                spelt.push(if spelt == STANDARD { ':' } else { ',' });
                let value = value.as_str().map_or(value.to_string(), Into::into);
                spelt += &format!("{key}={value}");
            }
        }
        Ok(spelt)
    }
}

/// Reads a value of the same kind as `default`. A list or a table cannot be typed in a rule set.
fn like(default: &Value, text: &str) -> Option<Value> {
    match default {
        Value::Bool(_) => text.to_lowercase().parse().ok().map(Value::Bool),
        Value::Number(number) if number.is_f64() => {
            serde_json::Number::from_f64(text.parse().ok()?).map(Value::Number)
        }
        Value::Number(_) => text.parse::<i64>().ok().map(Value::from),
        Value::String(_) => (!text.contains(text::is_unsafe)).then(|| text.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_has_one_spelling_and_keeps_each_parameters_kind() {
        let manifest: Manifest =
            toml::from_str("[parameters]\nwidth = 10\nrate = 0.5\nmode = 'a'\nwrap = false")
                .unwrap();
        let typed = "Standard: wrap=True, width = 012, rate=0.50, mode=Hard,";
        assert_eq!(
            manifest.spell(typed).unwrap(),
            "standard:mode=Hard,width=12,wrap=true"
        );
        for (rules, expected) in [
            ("standard:width=1.5", "kind of 10"),
            ("standard:rate=nan", "kind of 0.5"),
            ("standard:widht=3", "did you mean `width`"),
            ("standard:width=1,width=2", "set twice"),
            ("width=3", "standard:KEY=VALUE"),
        ] {
            let message = manifest.spell(rules).unwrap_err().to_string();
            assert!(message.contains(expected), "{rules}: {message}");
        }
    }
}
