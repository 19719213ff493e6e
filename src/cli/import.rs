//! `tilejudge import`: a course system's download becomes a folder for each student.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueHint;
use log::warn;
use serde_json::json;

use super::{Verdict, console};
use crate::class::import::{self, Change, Columns, Entrant, Imported, Request};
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
    /// The roster's column of names, or two joined by +, as in 'Prénom+Nom'
    #[arg(long, value_name = "NAME")]
    name_column: Option<String>,
    /// The roster's column of teams [default: team or group]
    #[arg(long, value_name = "NAME")]
    team_column: Option<String>,
    /// Mark work that Blackboard or Gradescope dates after this: '2027-03-01 23:59' in local time,
    /// or '2027-03-01 23:59 -08:00'
    #[arg(long, value_name = "TIME", value_parser = import::due)]
    due: Option<jiff::Zoned>,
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
        due: args.due.as_ref(),
        choices: &args.attempt,
    })?;
    for stray in &imported.strays {
        warn!("passed over {stray}, which has no student's name on it");
    }
    if args.json {
        let rows = Vec::from_iter(imported.entrants.iter().flat_map(json_rows));
        console::json(None, json!({"students": rows}))?;
    } else {
        console::out(&text::printable(&summary(&imported, &args.out)))?;
    }
    Ok(Verdict::Good)
}

fn json_rows(entrant: &Entrant) -> impl Iterator<Item = serde_json::Value> {
    entrant.member.people.iter().map(|student| {
        json!({
            "label": entrant.member.label, "id": student.id, "name": student.name,
            "team": student.team, "late": student.late, "change": entrant.change,
            "status": entrant.status(), "found": entrant.found(),
            "attempt": entrant.member.attempt, "attempts": entrant.attempts,
        })
    })
}

fn summary(imported: &Imported, out: &Path) -> String {
    let entrants = imported.entrants.iter();
    let width = entrants
        .clone()
        .map(|it| it.member.label.len())
        .fold(0, usize::max);
    let mut text = String::from_iter(entrants.clone().map(|entrant| line(entrant, width)));
    let [ok, problem, missing] = ["ok", "problem", "missing"].map(|status| {
        let with_status = entrants.clone().filter(|it| it.status() == status);
        with_status.map(|it| it.member.people.len()).sum::<usize>()
    });
    let out = command_line::quote(&command_line::portable_path(out)).into_owned();
    text += &format!("\n{} in {out}", count(ok + problem + missing, "student"));
    if let Some(system) = imported.system {
        text += &format!(", from {}", system.title());
    }
    text += &format!(": {ok} ok, {problem} with a problem, {missing} missing\n");
    if let Some(due) = &imported.due {
        text += &format!("Work is late after {due}. For a new round, give its own --due.\n");
    }
    text + &format!("Next: tilejudge check GAME --bots-from {out}\n")
}

fn line(entrant: &Entrant, width: usize) -> String {
    let (member, label) = (&entrant.member, &entrant.member.label);
    let names = member.people.iter().map(|student| student.name.as_str());
    let names = Vec::from_iter(names.filter(|name| !name.is_empty() && name != label));
    let attempts = format!("attempt {} of {:?}", member.attempt, entrant.attempts);
    let marks = [
        (!names.is_empty(), &*names.join(" & ")),
        (member.people.iter().any(|student| student.late), "late"),
        (entrant.change == Change::Changed, "changed"),
        (
            entrant.change == Change::Kept,
            "kept from an earlier import",
        ),
        (entrant.attempts.len() > 1, &attempts),
    ];
    let marks = Vec::from_iter(
        marks
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, mark)| *mark),
    );
    let mut line = format!("{:<7}  {label:<width$}  ", entrant.status());
    if !marks.is_empty() {
        line += &format!("({}) ", marks.join(", "));
    }
    line + &entrant.found() + "\n"
}
