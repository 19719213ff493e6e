//! The flags that grade a class, and what they print.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use log::{info, warn};

use crate::class::enrolment;
use crate::class::grading::rounds::Changes;
use crate::class::grading::{Gradebook, feedback, gradescope, rubric, scoreboard, upload};
use crate::entrants::Entry;
use crate::records::{GameResult, RunFile, RunFolder, cells, check_replaceable, save_output};
use crate::text::count;

/// How a class is graded.
#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub struct RubricFlag {
    /// Turn mean scores into grades by this TOML file; the run keeps it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rubric: Option<PathBuf>,
}

impl RubricFlag {
    /// Gives the run this rubric, if the generators and the bots that it names are among these.
    pub fn apply(&self, run: &mut RunFile, generators: &[String], bots: &[&str]) -> Result<()> {
        if let Some(path) = &self.rubric {
            let generators = Vec::from_iter(generators.iter().map(String::as_str));
            run.class.rubric = Some(rubric::read(path, &generators, bots)?);
        }
        Ok(())
    }

    pub fn apply_to_played(&self, run: &mut RunFile) -> Result<()> {
        if let Some(path) = &self.rubric {
            let (bots, generators, _) = run.plan();
            run.class.rubric = Some(rubric::read(path, &generators, &bots)?);
        }
        Ok(())
    }
}

/// What goes back to students.
#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub struct FeedbackFlags {
    /// Write DIR/LABEL/ for each entrant, with only its own grade, games and output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    per_bot: Option<PathBuf>,
    /// Name the feedback's folders as the download did, so that Moodle takes them back as one zip
    #[arg(long, requires = "per_bot")]
    download_names: bool,
    /// Leave seeds, logs and stderr out of the feedback, so that it can go out before late work is in;
    /// the run keeps this until --hide-deals=false
    #[arg(long, requires = "per_bot", num_args = 0..=1, require_equals = true,
        default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    hide_deals: Option<bool>,
    /// Write a scoreboard under aliases, with no names, ids, seeds or logs
    #[arg(long, value_name = "FILE.html", value_parser = html_path, value_hint = ValueHint::FilePath)]
    public: Option<PathBuf>,
    /// The title of the scoreboard and the feedback; the run keeps it
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Show each entrant's change since this run on those pages, and take its aliases;
    /// the run keeps this until --since ''
    #[arg(long, value_name = "EARLIER_RUN", value_hint = ValueHint::DirPath)]
    since: Option<String>,
    /// Write RUN/upload.csv: this export from the course system, with the grades in --column
    #[arg(long, value_name = "EXPORT.csv", requires = "column", value_hint = ValueHint::FilePath)]
    fill: Option<PathBuf>,
    /// The export's column for the grades
    #[arg(long, value_name = "NAME", requires = "fill")]
    column: Option<String>,
    /// The export's column for staff's comments [default: Moodle's "Feedback comments"]
    #[arg(long, value_name = "NAME", requires = "fill")]
    comment_column: Option<String>,
    /// The export's column of ids [default: the one that holds most of the students']
    #[arg(long, value_name = "NAME", requires = "fill")]
    id_column: Option<String>,
    /// Take corrected names, teams and late marks from the class's imported.csv
    #[arg(long)]
    update_students: bool,
}

fn html_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let end = path.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(
        end == "html" || end == "htm",
        "the scoreboard is a page: end its name with .html"
    );
    Ok(path)
}

impl FeedbackFlags {
    /// Whether any flag needs to write in the run's folder.
    pub fn are_given(&self) -> bool {
        self.has_pages() || self.fill.is_some() || self.title.is_some() || self.update_students
    }

    fn has_pages(&self) -> bool {
        self.per_bot.is_some() || self.public.is_some()
    }

    /// Makes the changes that the run keeps, and compares it with the earlier round.
    pub fn apply(&self, run: &mut RunFile, results: &[GameResult]) -> Result<Option<Changes>> {
        enrolment::refresh(run, self.update_students)?;
        if let Some(title) = &self.title {
            run.class.title = Some(cells::one_line(title, 200)).filter(|it| !it.is_empty());
        }
        run.class.hides_deals = self.hide_deals.unwrap_or(run.class.hides_deals);
        if let Some(earlier) = &self.since {
            // An empty path has no absolute form, and so clears it.
            let whole = std::path::absolute(earlier).unwrap_or_default();
            run.class.since = whole.to_string_lossy().into();
        }
        let mut changes = None;
        if !run.class.since.is_empty() && (self.has_pages() || self.since.is_some()) {
            let earlier = PathBuf::from(&run.class.since);
            let found = Changes::since(&earlier, run, results);
            changes =
                Some(found.context("cannot compare the rounds (--since '' leaves that out)")?);
            if !self.has_pages() {
                warn!("the changes are shown only on the pages of --per-bot and --public");
            }
        }
        if self.has_pages() {
            for name in run.generators.iter().map(|each| &each.name) {
                if name.contains(['/', '\\']) {
                    warn!(
                        "students can read the path in the generator `{name}`: to hide it, play with --generator LABEL=GENERATOR"
                    );
                }
            }
            let baselines = run.baselines();
            let labels = run.bots.iter().map(|bot| bot.label.clone());
            let labels = Vec::from_iter(labels.filter(|label| !baselines.contains(&**label)));
            run.class.draw_aliases(labels.iter().map(String::as_str));
        }
        Ok(changes)
    }

    pub fn write(
        &self,
        class: &Gradebook,
        folder: &RunFolder,
        changes: Option<&Changes>,
    ) -> Result<()> {
        if self.per_bot.is_some() || self.fill.is_some() {
            class.check_ready()?;
        }
        if let (Some(export), Some(grade)) = (&self.fill, &self.column) {
            let (comment, id) = (self.comment_column.as_deref(), self.id_column.as_deref());
            let columns = upload::Columns { grade, comment, id };
            let filled = upload::fill(class, folder, export, &columns)?;
            let (grades, path) = (count(filled, "grade"), folder.path().join(upload::FILE));
            info!("Wrote {grades} to {}", path.display());
        }
        if let Some(out) = &self.per_bot {
            let options = feedback::Options {
                uses_download_names: self.download_names,
                changes,
            };
            feedback::write(out, class, &options)?;
            let out = out.display();
            info!("Wrote each entrant's feedback under {out}");
            if class.summary.run.class.hides_deals {
                info!("It has no seeds or logs: --hide-deals=false adds them");
            }
        }
        if let Some(path) = &self.public {
            let page = scoreboard::page(&class.summary, changes);
            save_output(path, "Your feedback gives your alias.", &page)?;
            info!("Wrote the scoreboard to {}", path.display());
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
        let Some(path) = &self.gradescope else {
            return Ok(());
        };
        let results = gradescope::results(class)?;
        save_output(path, RESULTS_MARK, &format!("{results:#}\n"))
    }
}
