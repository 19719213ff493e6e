//! `tilejudge import`: a course system's download becomes a folder for each student.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use super::{Verdict, bot, console};
use crate::class::import::{self, Change, Outcome, Request};
use crate::entrants::Entry;
use crate::games::GAME_NAMES;
use crate::process::command_line;
use crate::records::Settings;
use crate::referee;
use crate::text::{self, count};

/// Turn a course system's download into a folder for each student, for --bots-from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge import submissions.zip --out class
  tilejudge import submissions.zip --out class --starter starter --roster roster.csv

To add late work, import the new download into the same folder: every student keeps their label.")]
pub struct Args {
    /// A zip file or a folder, from Canvas, Moodle, Blackboard, Gradescope or GitHub Classroom
    #[arg(value_hint = ValueHint::AnyPath)]
    download: PathBuf,
    /// The class's folder: a new one, or that of an earlier import
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// The files that were handed out, to supply those that a student left out
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    starter: Option<PathBuf>,
    /// A CSV file of ids and names, so that a student who sent nothing has a row too
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    roster: Option<PathBuf>,
    /// Mark work that Blackboard or Gradescope dates after this, such as '2027-03-01 23:59'
    #[arg(long, value_name = "TIME", value_parser = due)]
    due: Option<u64>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
}

/// The last second of the day or the minute that is given.
fn due(text: &str) -> Result<u64, &'static str> {
    const LAST_SECOND: &str = "9999-12-31 23:59:59";
    let time = format!(
        "{text}{}",
        LAST_SECOND.get(text.len()..).unwrap_or_default()
    );
    let is_whole = [10, 16, 19].contains(&text.len());
    (is_whole && humantime::parse_rfc3339_weak(&time).is_ok())
        .then(|| import::moment(&time))
        .ok_or("write it as 2027-03-01 or '2027-03-01 23:59', in the download's time zone")
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let imported = import::import(&Request {
        download: &args.download,
        out: &args.out,
        starter: args.starter.as_deref(),
        roster: args.roster.as_deref(),
        due: args.due,
    })?;
    for stray in &imported.strays {
        console::warn(format_args!(
            "passed over {stray}, which has no student's name on it"
        ));
    }
    let students = &imported.students;
    let lines: Vec<Line> = students.iter().map(|each| Line::new(args, each)).collect();
    if args.json {
        let rows = students.iter().zip(&lines).map(|(each, line)| {
            let student = &each.member.student;
            json!({
                "label": each.member.label, "id": student.id, "name": student.name,
                "late": student.late, "change": each.change, "status": line.status,
                "found": line.found,
            })
        });
        console::json(None, json!({"students": Vec::from_iter(rows)}))?;
        return Ok(Verdict::Good);
    }
    let width = students
        .iter()
        .map(|each| each.member.label.len())
        .max()
        .unwrap_or(0);
    let mut text = String::new();
    for (each, Line { status, found }) in students.iter().zip(&lines) {
        let (label, student) = (&each.member.label, &each.member.student);
        let marks = [
            Some(student.name.as_str()).filter(|name| !name.is_empty() && name != label),
            student.late.then_some("late"),
            (each.change == Change::Changed).then_some("changed"),
            (each.change == Change::Kept).then_some("kept from an earlier import"),
        ];
        let marks = Vec::from_iter(marks.into_iter().flatten()).join(", ");
        let marks = if marks.is_empty() {
            marks
        } else {
            format!("({marks}) ")
        };
        text += &format!("{status:<7}  {label:<width$}  {marks}{found}\n");
    }
    let with = |status| lines.iter().filter(|line| line.status == status).count();
    let out = command_line::quote(&command_line::portable_path(&args.out)).into_owned();
    text += &format!(
        "\n{} in {out}, from {}: {} ok, {} with a problem, {} missing\n\
         Next: tilejudge check GAME --bots-from {out}\n",
        count(students.len(), "student"),
        imported.system.title(),
        with("ok"),
        with("problem"),
        with("missing"),
    );
    console::out(&text::printable(&text)).map(|()| Verdict::Good)
}

struct Line {
    status: &'static str,
    found: String,
}

impl Line {
    fn new(args: &Args, Outcome { member, doubt, .. }: &Outcome) -> Self {
        let mut found = vec![member.found.clone()];
        let status = if member.account.is_empty() {
            "missing"
        } else if member.digest.is_empty() {
            "problem"
        } else {
            // The game is not known here, and a course's Java bot plays just one.
            let (folder, settings) = (args.out.join(&member.label), Settings::default());
            let problems: Option<Vec<_>> = GAME_NAMES
                .iter()
                .map(|game| {
                    let game = referee::built_in(game).ok()?;
                    let catalogue = bot::catalogue(&*game, &settings);
                    Entry::submission(&folder, String::new(), &catalogue)
                        .recipe
                        .err()
                })
                .collect();
            found.extend(problems.iter().map(|all| all[0].message.replace('\n', " ")));
            if problems.is_some() { "problem" } else { "ok" }
        };
        found.extend(doubt.map(Into::into));
        Self {
            status,
            found: found.join("; "),
        }
    }
}
