//! A rubric: how mean scores become a grade.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::records::{Part, Rubric, cells};
use crate::text;

/// Reads a rubric for a run that plays these generators.
pub fn read(path: &Path, played: &[&str]) -> Result<Rubric> {
    let (mut rubric, _): (Rubric, _) = text::read_toml(path)?;
    for part in &mut rubric.parts {
        part.name = cells::one_line(&part.name, 200);
        part.generator = part.generator.take().map(|name| name.trim().into());
        if let Some(name) = &part.generator
            && !played.iter().any(|known| part.is_on(known))
        {
            let place = format!("the rubric's part `{}` has no games", part.name);
            return Err(text::unknown("generator", name, played).context(place));
        }
    }
    (rubric.check()).with_context(|| path.display().to_string())?;
    Ok(rubric)
}

impl Rubric {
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
        let plain = |name: &str| name.trim().trim_start_matches("./").to_owned();
        self.generator.as_deref().map(plain) == Some(plain(generator))
    }
}
