//! `tilejudge import`: a course system's download becomes a folder for each student.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use serde_json::json;

use super::{Verdict, console};
use crate::class::import::{self, Change, Columns, Outcome, Request};
use crate::process::command_line;
use crate::text::{self, count};

/// Turn a course system's download into a folder for each student, for --bots-from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge import submissions.zip --out class
  tilejudge import submissions.zip --out class --starter starter --roster roster.csv
  tilejudge import --out class --attempt ada-byron-1001=7

To add late work, import the new download into the same folder: every student keeps their label.")]
pub struct Args {
    /// A zip file or a folder, from Canvas, Moodle, Blackboard, Gradescope or GitHub Classroom
    #[arg(value_hint = ValueHint::AnyPath)]
    download: Option<PathBuf>,
    /// The class's folder: a new one, or that of an earlier import
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// The files that were handed out, to supply those that a student left out; repeat it for
    /// each language
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    starter: Vec<PathBuf>,
    /// A CSV file of ids and names, so that a student who sent nothing has a row too
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    roster: Option<PathBuf>,
    /// The roster's column of ids, if its header is not a usual one
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The roster's column of names
    #[arg(long, value_name = "NAME")]
    name_column: Option<String>,
    /// The roster's column of teams [default: team or group]
    #[arg(long, value_name = "NAME")]
    team_column: Option<String>,
    /// Mark work that Blackboard or Gradescope dates after this: '2027-03-01 23:59' in local time,
    /// or '2027-03-01 23:59 -08:00'
    #[arg(long, value_name = "TIME", value_parser = import::due)]
    due: Option<String>,
    /// Make attempt N count for this student or team, until they send a later one; may be repeated
    #[arg(long, value_name = "LABEL=N", value_parser = choice)]
    attempt: Vec<(String, usize)>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
}

fn choice(text: &str) -> Result<(String, usize)> {
    let choice = text
        .split_once('=')
        .and_then(|(label, n)| Some((label.into(), n.parse().ok()?)));
    choice.context("write a label and the number of an attempt, such as ada-byron-1001=7")
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let imported = import::import(&Request {
        download: args.download.as_deref(),
        out: &args.out,
        starters: &args.starter,
        roster: args.roster.as_deref(),
        columns: Columns {
            id: args.id_column.clone(),
            name: args.name_column.clone(),
            team: args.team_column.clone(),
        },
        due: args.due.as_deref(),
        choices: &args.attempt,
    })?;
    for stray in &imported.strays {
        console::warn(format_args!(
            "passed over {stray}, which has no student's name on it"
        ));
    }
    let entrants = &imported.entrants;
    let students = entrants.iter().flat_map(|it| {
        it.member
            .student
            .people()
            .iter()
            .map(move |student| (it, student))
    });
    if args.json {
        let rows = students.map(|(entrant, student)| {
            json!({
                "label": entrant.member.label, "id": student.id, "name": student.name,
                "team": student.team, "late": student.late, "change": entrant.change,
                "status": entrant.status(), "found": found(entrant),
                "attempt": entrant.member.attempt, "attempts": entrant.attempts,
            })
        });
        console::json(None, json!({"students": Vec::from_iter(rows)}))?;
        return Ok(Verdict::Good);
    }
    let width = entrants
        .iter()
        .map(|it| it.member.label.len())
        .fold(0, usize::max);
    let mut text = String::from_iter(entrants.iter().map(|entrant| line(entrant, width)));
    let with = |status| {
        students
            .clone()
            .filter(|(it, _)| it.status() == status)
            .count()
    };
    let out = command_line::quote(&command_line::portable_path(&args.out)).into_owned();
    text += &format!(
        "\n{} in {out}{}: {} ok, {} with a problem, {} missing\n{}\
         Next: tilejudge check GAME --bots-from {out}\n",
        count(students.clone().count(), "student"),
        imported
            .system
            .map_or(String::new(), |it| format!(", from {}", it.title())),
        with("ok"),
        with("problem"),
        with("missing"),
        imported
            .due
            .as_ref()
            .map_or(String::new(), |due| format!("Work is late after {due}.\n")),
    );
    console::out(&text::printable(&text)).map(|()| Verdict::Good)
}

fn line(entrant: &Outcome, width: usize) -> String {
    let (label, student) = (&entrant.member.label, &entrant.member.student);
    let names = student.people().iter().map(|person| person.name.clone());
    let attempts = Vec::from_iter(entrant.attempts.iter().map(usize::to_string)).join(", ");
    let marks = [
        student.late.then(|| "late".into()),
        (entrant.change == Change::Changed).then(|| "changed".into()),
        (entrant.change == Change::Kept).then(|| "kept from an earlier import".into()),
        (entrant.attempts.len() > 1)
            .then(|| format!("attempt {} of [{attempts}]", entrant.member.attempt)),
    ];
    let names = names.filter(|name| !name.is_empty() && name != label);
    let names = [Vec::from_iter(names).join(" & ")]
        .into_iter()
        .filter(|names| !names.is_empty());
    let marks = Vec::from_iter(names.chain(marks.into_iter().flatten())).join(", ");
    let marks = if marks.is_empty() {
        marks
    } else {
        format!("({marks}) ")
    };
    format!(
        "{:<7}  {label:<width$}  {marks}{}\n",
        entrant.status(),
        found(entrant)
    )
}

/// What was sent, and then what is wrong.
fn found(
    Outcome {
        member, problems, ..
    }: &Outcome,
) -> String {
    let problems = problems
        .iter()
        .filter(|problem| !member.found.contains(*problem));
    Vec::from_iter(
        [&member.found]
            .into_iter()
            .chain(problems)
            .map(String::as_str),
    )
    .join("; ")
}
