//! `--gradescope`: the `results.json` of an autograder. The student reads it, so it has no seed.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::faults::kinds_of_fault;
use super::paths::{self, PathHider};
use super::{Gradebook, figure};
use crate::records::BotRecord;
use crate::reports::Summary;
use crate::text::count;

/// The place of the bot that is graded: the only submission, or else the only bot.
pub fn graded(bots: &[&BotRecord]) -> Result<usize> {
    let submissions: Vec<_> = (0..bots.len())
        .filter(|&index| bots[index].submission)
        .collect();
    match (&submissions[..], bots) {
        ([only], _) => Ok(*only),
        (_, [_]) => Ok(0),
        _ => bail!(
            "--gradescope grades one submission, and there are {}: give one --bot, \
             or a --bots-from folder that holds one",
            if submissions.is_empty() {
                bots.len()
            } else {
                submissions.len()
            }
        ),
    }
}

pub fn results(class: &Gradebook) -> Result<Value> {
    let Summary {
        game, folder, run, ..
    } = &class.summary;
    class.check_ready()?;
    let bot = &run.bots[graded(&Vec::from_iter(&run.bots))?];
    let label = bot.label.as_str();
    let row = class.rows.iter().find(|row| row.bot == label);
    let (row, standing) = (row.and_then(|row| Some((row, class.standing(row)?))))
        .with_context(|| format!("{label} has no games"))?;

    let mut output = format!(
        "{}: a mean score of {} in {}, from {} to {}, with {}.\n",
        game.title(),
        figure(standing.mean),
        count(standing.games, "game"),
        standing.worst,
        standing.best,
        count(standing.faults, "fault"),
    );
    let faults: String = (kinds_of_fault(
        folder,
        &class.games[label],
        &PathHider::new(folder, bot),
        false,
    )
    .iter())
    .map(|kind| {
        format!(
            "\nIn {}, such as this one:\n{}",
            count(kind.count, "game"),
            kind.explanation
        )
    })
    .collect();
    output += &faults;

    let mut tests = Vec::new();
    let parts = run.class.rubric.iter().flat_map(|rubric| &rubric.parts);
    for (part, earned) in parts.zip(row.grade.iter().flat_map(|grade| &grade.parts)) {
        let on = part
            .generator
            .as_ref()
            .map(|name| format!(" on {}", paths::generator_name(run, name)));
        tests.push(json!({
            "name": part.name,
            "score": earned.points,
            "max_score": part.points,
            "status": if earned.points < part.points { "failed" } else { "passed" },
            "output": format!(
                "Your mean score{} is {}. Points rise from none at {} to all at {}.",
                on.unwrap_or_default(), figure(earned.mean), figure(earned.zero_at), figure(earned.full_at)
            ),
            "output_format": "text",
        }));
    }
    if let Some(grade) = row.grade.as_ref().filter(|grade| grade.late_penalty > 0.0) {
        output += &format!(
            "\nLate work loses {} of its points.\n",
            figure(grade.late_penalty)
        );
    }
    let mean: f64 = figure(standing.mean).parse()?;
    let score = match (&run.class.rubric, &row.grade) {
        (None, _) => mean,
        (_, Some(grade)) => grade.total,
        (_, None) => bail!("{label} has games still to play, so it has no grade yet"),
    };
    Ok(json!({
        "score": score,
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        // A hidden test would hide the student's total, and so tell them that they are flagged.
        "extra_data": {"same_moves_as": row.same_moves_as},
        "leaderboard": [
            {"name": "Mean score", "value": mean},
            {"name": "Worst score", "value": standing.worst},
            {"name": "Faults", "value": standing.faults, "order": "asc"},
        ],
    }))
}
