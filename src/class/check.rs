//! A class's checks, as a line for each student.

use crate::check::{Findings, Verdict};
use crate::text;

pub fn line_for_each(checks: &[Findings]) -> String {
    let widths = checks.iter().map(|check| check.name.chars().count());
    let width = widths.max().unwrap_or(0);
    let lines = String::from_iter(checks.iter().map(|check| line(check, width)));
    let failures = checks.iter().filter(|check| !check.ok).count();
    let all = text::count(checks.len(), "submission");
    format!(
        "{lines}\n{failures} of {all} failed. For all the steps of one, check it alone with --bot.\n"
    )
}

/// The first failure, or else the first warning, or else how the game went.
fn line(check: &Findings, width: usize) -> String {
    let mut problems = check
        .with(Verdict::Failed)
        .chain(check.with(Verdict::Warning));
    let game = check.steps.iter().find(|found| found.step == "legal move");
    let finding = problems.next().or(game).cloned().unwrap_or_default();
    let mut parts = vec![finding.detail];
    // A compiler's first error, or an exception's own line, says the most.
    let is_error = |line: &&String| line.to_lowercase().contains("error");
    let error = finding.evidence.iter().find(is_error);
    parts.extend(error.map(|line| line.trim().into()));
    parts.extend(finding.fix.map(|fix| format!("fix: {fix}")));
    let line = text::excerpt(parts.join(" | ").as_bytes(), 600);
    let label = text::printable(&check.name);
    format!("{}  {label:<width$}  {line}\n", finding.verdict)
}
