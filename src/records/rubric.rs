//! A rubric: how mean scores become a grade.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rubric {
    #[serde(rename = "part", alias = "parts", default)]
    pub parts: Vec<Part>,
}

/// Its points rise in a line from `zero_at` to `full_at` of the mean score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub points: f64,
    pub zero_at: f64,
    pub full_at: f64,
    /// The generator whose games count; otherwise all do.
    pub generator: Option<String>,
}

impl Rubric {
    pub fn read(path: &Path) -> Result<Self> {
        let (mut rubric, _): (Self, _) = text::read_toml(path)?;
        for part in &mut rubric.parts {
            part.name = super::cells::one_line(&part.name, 200);
            part.generator = part.generator.take().map(|name| name.trim().into());
        }
        (rubric.check()).with_context(|| path.display().to_string())?;
        Ok(rubric)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            !self.parts.is_empty(),
            "it has no [[part]]: give each a name, points, zero_at and full_at"
        );
        for (index, part) in self.parts.iter().enumerate() {
            let name = &part.name;
            ensure!(!name.is_empty(), "part {} needs a name", index + 1);
            ensure!(
                self.parts[..index].iter().all(|other| other.name != *name),
                "two parts are named `{name}`: rename one"
            );
            ensure!(
                [part.points, part.zero_at, part.full_at]
                    .iter()
                    .all(|value| value.abs() <= 1e9),
                "the part `{name}`: its numbers must be within a billion of 0"
            );
            ensure!(
                part.points >= 0.0,
                "the part `{name}`: points must be 0 or more"
            );
            ensure!(
                part.full_at > part.zero_at,
                "the part `{name}`: full_at ({}) must be above zero_at ({})",
                part.full_at,
                part.zero_at
            );
        }
        Ok(())
    }

    /// Refuses a part whose generator is not among those played.
    pub fn check_generators(&self, played: &[&str]) -> Result<()> {
        for part in &self.parts {
            let is_played = |name: &&str| played.iter().any(|known| is_same_generator(known, name));
            if let Some(name) = part.generator.as_deref().filter(|name| !is_played(name)) {
                let place = format!("the rubric's part `{}` has no games", part.name);
                return Err(text::unknown("generator", name, played).context(place));
            }
        }
        Ok(())
    }

    pub fn total(&self) -> f64 {
        self.parts.iter().map(|part| part.points).sum()
    }
}

impl Part {
    pub fn earned(&self, mean: f64) -> f64 {
        self.points * ((mean - self.zero_at) / (self.full_at - self.zero_at)).clamp(0.0, 1.0)
    }

    /// Whether it counts just this generator's games.
    pub fn is_on(&self, generator: &str) -> bool {
        (self.generator.as_deref()).is_some_and(|own| is_same_generator(own, generator))
    }
}

fn is_same_generator(one: &str, other: &str) -> bool {
    one.trim().trim_start_matches("./") == other.trim().trim_start_matches("./")
}
