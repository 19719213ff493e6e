//! A class's checks, as a line for each student.

use std::fmt;

use serde::Serialize;

use crate::check::{Finding, Findings, Step, Verdict};
use crate::entrants::BuildFailure;
use crate::text;

/// One student's check. It shows as their worst finding, or else as their game.
#[derive(Serialize)]
pub struct StudentCheck {
    pub bot: String,
    pub ok: bool,
    pub steps: Findings,
}

impl StudentCheck {
    pub fn new(bot: &str, steps: Findings) -> Self {
        Self {
            bot: bot.into(),
            ok: steps.count(Verdict::Failed) == 0,
            steps,
        }
    }

    /// For a submission that cannot be started at all.
    pub fn unbuilt(bot: &str, failure: &BuildFailure) -> Self {
        let mut finding = Finding {
            verdict: Verdict::Failed,
            ..Finding::ok(&failure.message)
        };
        if failure.reason == "build_failed" {
            finding.evidence = text::ends(&failure.output, 40);
        }
        let mut steps = Findings::default();
        steps.set(Step::Start, finding);
        Self::new(bot, steps)
    }
}

/// The width, if one is given, is the label's.
impl fmt::Display for StudentCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = self.steps.headline();
        let mut parts = vec![finding.detail.clone()];
        // A compiler's first error, or an exception's own line, says the most.
        let is_error = |line: &&String| line.to_lowercase().contains("error");
        let error = finding.evidence.iter().find(is_error);
        parts.extend(error.map(|line| line.trim().into()));
        parts.extend(finding.fix.iter().map(|fix| format!("fix: {fix}")));
        let line = text::excerpt(parts.join(" | ").as_bytes(), 600);
        let (label, width) = (text::printable(&self.bot), f.width().unwrap_or(0));
        write!(f, "{}  {label:<width$}  {line}", finding.verdict)
    }
}
