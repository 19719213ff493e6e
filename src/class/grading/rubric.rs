//! A rubric: how mean scores become a grade.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::records::{Anchor, Part, Rubric, cells};
use crate::reports::standings_csv::round;
use crate::text;

/// Reads a rubric for a run that plays these generators and bots.
pub fn read(path: &Path, played: &[&str], bots: &[&str]) -> Result<Rubric> {
    let (mut rubric, _): (Rubric, _) = text::read_toml(path)?;
    for part in &mut rubric.parts {
        part.name = cells::one_line(&part.name, 200);
        part.generator = part.generator.take().map(|name| name.trim().into());
        if let Some(name) = &part.generator
            && !played.iter().any(|known| part.counts(known))
        {
            let place = format!("the rubric's part `{}` has no games", part.name);
            return Err(text::unknown("generator", name, played).context(place));
        }
        for anchor in [&part.zero_at, &part.full_at] {
            if let Anchor::Bot(label) = anchor
                && !bots.contains(&&**label)
            {
                let place = format!(
                    "the rubric's part `{}` names a bot that is not in the run: enter it with --bot",
                    part.name
                );
                return Err(text::unknown("label", label, bots).context(place));
            }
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
        ensure!(
            (0.0..=1.0).contains(&self.late_penalty),
            "late_penalty is a share from 0 to 1: write 0.1 for 10%"
        );
        for (index, part) in self.parts.iter().enumerate() {
            let name = &part.name;
            let (zero_at, full_at) = (part.zero_at.score(), part.full_at.score());
            ensure!(!name.is_empty(), "part {} needs a name", index + 1);
            ensure!(
                self.parts[..index].iter().all(|other| other.name != *name),
                "two parts are named `{name}`: rename one"
            );
            ensure!(
                [Some(part.points), zero_at, full_at]
                    .iter()
                    .flatten()
                    .all(|value| value.abs() <= 1e9),
                "the part `{name}`: its numbers must be within a billion of 0"
            );
            ensure!(
                part.points >= 0.0,
                "the part `{name}`: points must be 0 or more"
            );
            ensure!(
                part.full_at != part.zero_at
                    && full_at.zip(zero_at).is_none_or(|(full, zero)| full > zero),
                "the part `{name}`: full_at ({}) must be above zero_at ({})",
                part.full_at,
                part.zero_at
            );
        }
        Ok(())
    }

    pub fn total(&self) -> f64 {
        round(self.parts.iter().map(|part| part.points).sum())
    }
}

impl Part {
    /// Whether this generator's games count.
    pub fn counts(&self, generator: &str) -> bool {
        let plain = |name| str::trim(name).trim_start_matches("./");
        (self.generator.as_deref()).is_none_or(|own| plain(own) == plain(generator))
    }
}

impl Anchor {
    fn score(&self) -> Option<f64> {
        match self {
            Self::Score(score) => Some(*score),
            Self::Bot(_) => None,
        }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Score(score) => score.fmt(f),
            Self::Bot(label) => label.fmt(f),
        }
    }
}
