//! `--gradescope`: the `results.json` of an autograder. The student reads it, so it has no seed.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::faults::kinds_of_fault;
use super::{Gradebook, points};
use crate::records::{BotRecord, GameResult};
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
        game,
        folder,
        run,
        results,
        standings,
    } = &class.summary;
    let label = run.bots[graded(&Vec::from_iter(&run.bots))?].label.as_str();
    let mut rows = class.rows.iter().zip(&standings.rows);
    let (row, standing) = (rows.find(|(row, _)| row.bot == label))
        .with_context(|| format!("{label} has no games"))?;
    let games: Vec<&GameResult> = results.iter().filter(|game| *game.bot == *label).collect();

    let mut output = format!(
        "{}: a mean score of {} in {}, from {} to {}, with {}.\n",
        game.title(),
        points(standing.mean),
        count(standing.games, "game"),
        standing.worst,
        standing.best,
        count(standing.faults, "fault"),
    );
    let faults: String = (kinds_of_fault(folder, &games).iter())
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
        let on = part.generator.as_ref().map(|name| format!(" on {name}"));
        tests.push(json!({
            "name": part.name,
            "score": earned.points,
            "max_score": part.points,
            "status": if earned.points < part.points { "failed" } else { "passed" },
            "output": format!(
                "Your mean score{} is {}. Points rise from none at {} to all at {}.",
                on.unwrap_or_default(), points(earned.mean), part.zero_at, part.full_at
            ),
            "output_format": "text",
        }));
    }
    if !row.same_moves_as.is_empty() {
        tests.push(json!({
            "name": "Same moves",
            "score": 0,
            "max_score": 0,
            "output": format!("Its moves are those of {}. This costs no points.", row.copies()),
            "output_format": "text",
            "visibility": "hidden",
        }));
    }
    let mean = (standing.mean * 100.0).round() / 100.0;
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
        "leaderboard": [
            {"name": "Mean score", "value": mean},
            {"name": "Worst score", "value": standing.worst},
            {"name": "Faults", "value": standing.faults, "order": "asc"},
        ],
    }))
}
