//! What a check found, a step at a time.

use std::fmt;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::text;

/// From the least to the most worth showing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// An earlier failure made the step pointless.
    #[default]
    Skipped,
    Ok,
    Warning,
    Failed,
}

/// In colour, and always of one width.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, style) = match self {
            Self::Ok => ("ok", AnsiColor::Green.on_default()),
            Self::Warning => ("warning", AnsiColor::Yellow.on_default()),
            Self::Failed => ("FAILED", AnsiColor::Red.on_default().bold()),
            Self::Skipped => ("skipped", Style::new().dimmed()),
        };
        write!(f, "{style}{word:<7}{style:#}")
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    /// It is set by [`Findings::note`].
    pub step: &'static str,
    pub verdict: Verdict,
    /// What happened.
    pub detail: String,
    /// What to do about a failure or a warning.
    pub fix: Option<String>,
    /// Lines that show it: a part of the board, or the bot's or the compiler's last words.
    pub evidence: Vec<String>,
}

impl Finding {
    pub fn new(verdict: Verdict, detail: impl Into<String>, fix: Option<&str>) -> Self {
        Self {
            verdict,
            detail: detail.into(),
            fix: fix.map(Into::into),
            ..Self::default()
        }
    }

    pub fn ok(detail: impl Into<String>) -> Self {
        Self::new(Verdict::Ok, detail, None)
    }

    pub fn warning(detail: impl Into<String>, fix: &str) -> Self {
        Self::new(Verdict::Warning, detail, Some(fix))
    }

    pub fn failed(detail: impl Into<String>, fix: &str) -> Self {
        Self::new(Verdict::Failed, detail, Some(fix))
    }

    pub fn showing(self, evidence: Vec<String>) -> Self {
        Self { evidence, ..self }
    }
}

/// All that was found in one bot or game.
#[derive(Clone, Serialize)]
pub struct Findings {
    #[serde(rename = "bot")]
    pub name: String,
    /// Whether no step failed.
    pub ok: bool,
    pub steps: Vec<Finding>,
}

impl Findings {
    /// These steps, each skipped until something is noted for it.
    pub fn new(name: &str, steps: &[&'static str]) -> Self {
        let skipped = |&step| Finding {
            step,
            ..Finding::default()
        };
        Self {
            name: name.into(),
            ok: true,
            steps: steps.iter().map(skipped).collect(),
        }
    }

    /// A step keeps the first of its worst findings.
    pub fn note(&mut self, step: &'static str, finding: Finding) {
        self.ok &= finding.verdict != Verdict::Failed;
        let kept = self.steps.iter_mut().find(|kept| kept.step == step);
        let kept = kept.expect("the step is one of this check's");
        if kept.verdict == Verdict::Skipped || finding.verdict > kept.verdict {
            *kept = Finding { step, ..finding };
        }
    }

    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Finding> {
        let steps = self.steps.iter();
        steps.filter(move |finding| finding.verdict == verdict)
    }
}

/// A line a step, in colour, with its evidence and its fix below it; and then a summary.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENT: &str = "         ";
        for found in &self.steps {
            let line = format!("{}  {:<15}  {}", found.verdict, found.step, found.detail);
            writeln!(f, "{}", line.trim_end())?;
            for line in &found.evidence {
                writeln!(f, "{INDENT}| {line}")?;
            }
            if let Some(fix) = &found.fix {
                writeln!(f, "{INDENT}fix: {fix}")?;
            }
        }
        let failures = self.with(Verdict::Failed).count();
        let summary = match self.with(Verdict::Warning).count() {
            _ if failures > 0 => format!("failed {}", text::count(failures, "step")),
            0 if self.with(Verdict::Ok).count() == 0 => "was not checked".into(),
            0 => "speaks the protocol".into(),
            count => format!(
                "speaks the protocol, with {}",
                text::count(count, "warning")
            ),
        };
        writeln!(f, "\n{} {summary}", self.name)
    }
}
