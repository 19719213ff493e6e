//! The flags that grade a class, and what they print.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;

use super::console;
use crate::class::grading::{Gradebook, feedback, gradescope, rubric, scoreboard};
use crate::entrants::Entry;
use crate::records::{RunFile, check_replaceable, save_output};

/// How a class is graded.
#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub struct RubricFlag {
    /// Turn mean scores into grades by this TOML file; the run keeps it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rubric: Option<PathBuf>,
}

impl RubricFlag {
    /// Gives the run this rubric, if it has the rubric's generators.
    pub fn apply(&self, run: &mut RunFile, generators: &[String]) -> Result<()> {
        if let Some(path) = &self.rubric {
            let generators = Vec::from_iter(generators.iter().map(String::as_str));
            run.class.rubric = Some(rubric::read(path, &generators)?);
        }
        Ok(())
    }

    pub fn apply_to_played(&self, run: &mut RunFile) -> Result<()> {
        let generators = Vec::from_iter(run.generators.iter().map(|each| each.name.clone()));
        self.apply(run, &generators)
    }
}

/// What goes back to students.
#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub struct FeedbackFlags {
    /// Write DIR/LABEL/ for each entrant, with only its own grade, games and output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    per_bot: Option<PathBuf>,
    /// Write a scoreboard under aliases, with no names, ids, seeds or logs
    #[arg(long, value_name = "FILE.html", value_parser = html_path, value_hint = ValueHint::FilePath)]
    public: Option<PathBuf>,
}

fn html_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    if !path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html") || end == "htm")
    {
        bail!("the scoreboard is a page: end its name with .html");
    }
    Ok(path)
}

impl FeedbackFlags {
    pub fn are_given(&self) -> bool {
        self.per_bot.is_some() || self.public.is_some()
    }

    pub fn write(&self, class: &Gradebook) -> Result<()> {
        if let Some(out) = &self.per_bot {
            feedback::write(out, class)?;
            console::note(format_args!(
                "Wrote each entrant's feedback under {}",
                out.display()
            ));
        }
        if let Some(path) = &self.public {
            let page = scoreboard::page(&class.summary);
            save_output(path, "Your feedback gives your alias.", &page)?;
            console::note(format_args!("Wrote the scoreboard to {}", path.display()));
        }
        Ok(())
    }
}

/// It is in every `results.json` of ours, and in the placeholder that `run_autograder` leaves to be replaced.
const RESULTS_MARK: &str = r#""stdout_visibility""#;

/// The result of an autograder.
#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub struct GradescopeFlag {
    /// Write Gradescope's results.json for the run's one submission
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    gradescope: Option<PathBuf>,
}

impl GradescopeFlag {
    /// Makes the bot that is graded a submission, so that it has a result even if it does not build.
    pub fn choose_submission(&self, bots: &mut [Entry]) -> Result<()> {
        if let Some(path) = &self.gradescope {
            check_replaceable(path, |old| old.contains(RESULTS_MARK))?;
            let index = gradescope::graded(&Vec::from_iter(bots.iter().map(|bot| &bot.record)))?;
            bots[index].record.submission = true;
        }
        Ok(())
    }

    pub fn write(&self, class: &Gradebook) -> Result<()> {
        match &self.gradescope {
            Some(path) => save_output(
                path,
                RESULTS_MARK,
                &format!("{:#}\n", gradescope::results(class)?),
            ),
            None => Ok(()),
        }
    }
}
