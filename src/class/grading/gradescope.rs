//! `--gradescope`: the `results.json` of an autograder. The student reads it, so it has no seed.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::paths::{self, PathHider};
use super::{Gradebook, faults, figure};
use crate::records::BotRecord;
use crate::reports::highlights::kinds_of_fault;
use crate::text::count;

/// The place of the bot that is graded: the only submission, or else the only bot.
pub fn graded(bots: &[&BotRecord]) -> Result<usize> {
    let mut places = Vec::from_iter(0..bots.len());
    if bots.iter().any(|bot| bot.submission) {
        places.retain(|&place| bots[place].submission);
    }
    ensure!(
        places.len() == 1,
        "--gradescope grades one submission, and there are {}: give one --bot, \
         or a --bots-from folder that holds one",
        places.len()
    );
    Ok(places[0])
}

pub fn results(class: &Gradebook) -> Result<Value> {
    class.check_ready()?;
    let (summary, run) = (&class.summary, class.summary.run);
    let bot = &run.bots[graded(&Vec::from_iter(&run.bots))?];
    let label = &bot.label;
    let no_games = || format!("{label} has no games");
    let row = (class.rows.iter().find(|row| row.bot == *label)).with_context(no_games)?;
    let standing = row.standing.as_ref().with_context(no_games)?;

    let mut output = format!(
        "{}: a mean score of {} in {}, from {} to {}, with {}.\n",
        summary.game.title(),
        figure(standing.mean),
        count(standing.games, "game"),
        standing.worst,
        standing.best,
        count(standing.faults, "fault"),
    );
    let paths = PathHider::new(summary.folder, bot);
    for kind in kinds_of_fault(summary.games_of(label)) {
        let games = count(kind.len(), "game");
        output += &format!("\nIn {games}, such as this one:\n");
        output += &faults::explain(summary.folder, kind[0], &paths);
    }

    let mean: f64 = figure(standing.mean).parse()?;
    let (mut score, mut tests) = (mean, Vec::new());
    if let Some(rubric) = &run.class.rubric {
        let Some(grade) = &row.grade else {
            bail!("{label} has games still to play, so it has no grade yet");
        };
        score = grade.total;
        for (part, earned) in rubric.parts.iter().zip(&grade.parts) {
            let on = match &part.generator {
                Some(name) => format!(" on {}", paths::generator_name(run, name)),
                None => String::new(),
            };
            let [mean, none, all] = [earned.mean, earned.zero_at, earned.full_at].map(figure);
            tests.push(json!({
                "name": part.name,
                "score": earned.points,
                "max_score": part.points,
                "status": if earned.points < part.points { "failed" } else { "passed" },
                "output": format!("Your mean score{on} is {mean}. Points rise from none at {none} to all at {all}."),
                "output_format": "text",
            }));
        }
        if grade.late_penalty > 0.0 {
            let lost = figure(grade.late_penalty);
            output += &format!("\nLate work loses {lost} of its points.\n");
        }
    }
    Ok(json!({
        "score": score,
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        // A hidden test would hide the student's total, and so tell them that they are flagged.
        "extra_data": {"same_moves_as": row.same_moves.same_moves_as},
        "leaderboard": [
            {"name": "Mean score", "value": mean},
            {"name": "Worst score", "value": standing.worst},
            {"name": "Faults", "value": standing.faults, "order": "asc"},
        ],
    }))
}
