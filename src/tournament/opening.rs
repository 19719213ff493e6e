//! Gets a run ready. All that can be refused is refused before its folder is touched.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use log::warn;

use super::draft::{self, Draft};
use super::pins::RunPins;
use super::plan::MAX_GAMES;
use super::{EarlierRun, GameRunner, Request, Run};
use super::{bot_copies, building, game_copy, generators, student_generators};
use crate::entrants::{self, Builder, copies::Leftovers};
use crate::process::Supervisor;
use crate::records::{Command, FaultScore, RunFile, RunFolder};
use crate::referee::GameKind;

impl Run {
    /// `supervisor` runs whatever needs no worker of its own.
    pub fn open(mut request: Request, supervisor: &mut Supervisor) -> Result<Self> {
        check_out_is_free(&request)?;
        check_fault_score(&request.run, &*request.game)?;
        entrants::check_labels(&request.bots)?;
        request.bots.sort_by_key(|bot| bot.record.label.clone());
        let mut builder = Builder::new(&request.run.settings, request.build, supervisor)?;

        // One game cannot be resumed or merged, so it takes no copies.
        let usual = Path::new("results").join(request.game.name());
        let draft = match request.run.command {
            Command::Play => None,
            _ => Some(Draft::new(request.out.as_ref().unwrap_or(&usual))?),
        };
        let leftovers = draft.as_ref().map(Draft::path).and_then(Leftovers::claim);
        let seed_files = request.run.seed_files.iter().map(PathBuf::from);
        request.secrets.extend(seed_files);
        game_copy::enter(&mut request, draft.as_ref())?;
        request.secrets.extend(request.out.clone());
        let mut pins = RunPins::default();
        let mut sources = generators::open_all(&mut request, &mut pins)?;
        if let Some(draft) = &draft {
            request.secrets.push(draft.path().into());
            student_generators::deal(&mut request, draft, supervisor)?;
            check_plan(&mut request)?;
            bot_copies::enter_all(&mut request, draft, &mut pins)?;
        }

        let Request {
            game,
            mut run,
            bots,
            seeds,
            earlier,
            ..
        } = request;
        run.seeds = seeds.to_string();
        run.bots = bots.iter().map(|bot| bot.record.clone()).collect();
        if let Some(earlier) = &earlier {
            earlier.reconcile(&mut run, &mut pins)?;
        }
        pins.record(&mut run);
        building::hide(&mut builder, &*game, &bots, request.secrets)?;
        let entrants = building::build_all(bots, run.jobs, &builder, supervisor)?;
        building::check_toolchains(&entrants)?;
        if let Some(earlier) = &earlier {
            earlier.check_still_runs(&entrants)?;
        }
        if draft.is_some() {
            // A new run only takes note of how the files stand.
            let modified = pins.modified();
            if earlier.is_some() {
                modified.iter().for_each(|line| warn!("{line}"));
            }
        }

        let (folder, results, writer) = match (earlier, request.out) {
            (Some(earlier), _) => earlier.continue_as(&mut run)?,
            (None, out) => {
                let folder = match out {
                    Some(out) => RunFolder::create(&out)?,
                    None => RunFolder::create_unique(game.name())?,
                };
                student_generators::locate(&mut run, folder.path());
                folder.write_run_file(&run)?;
                let writer = folder.write_results(&run, &[])?;
                (folder, Vec::new(), writer)
            }
        };
        if let Some(draft) = draft {
            draft.install(folder.path())?;
            bot_copies::restore_written(folder.path(), &run, &entrants)?;
            for student in student_generators::of_run(&run) {
                let deals = student.command.as_deref().unwrap_or_default();
                sources.insert(student.name.clone(), game.open_generator(deals, None)?);
            }
        }
        builder.hide(Vec::new(), &[folder.path().into()])?;
        Ok(Self {
            runner: GameRunner {
                game,
                folder,
                run,
                entrants,
                sources: sources.into_values().collect(),
            },
            seeds,
            resumed: results.len(),
            results,
            writer,
            pins,
            _leftovers: leftovers,
        })
    }
}

fn check_out_is_free(request: &Request) -> Result<()> {
    let (Some(out), None) = (&request.out, &request.earlier) else {
        return Ok(());
    };
    if EarlierRun::can_resume(out, request.run.command) {
        bail!(
            "{} already holds a run: choose another --out, or go on with --resume",
            out.display()
        );
    }
    RunFolder::check_free(out)?;
    if request.game.program().is_some() && request.run.command != Command::Play {
        draft::check_free(out, draft::GAME)?;
    }
    if !request.run.generators_from.is_empty() {
        draft::check_free(out, draft::DEALS)?;
    }
    Ok(())
}

/// Sorts the generators, and refuses a plan that cannot be played.
fn check_plan(request: &mut Request) -> Result<()> {
    let generators = &mut request.run.generators;
    generators.sort_by(|left, right| left.name.cmp(&right.name));
    if generators.is_empty() {
        bail!("there is no generator left to play: mend one, or add --generator");
    }
    if let Some(pair) = generators
        .windows(2)
        .find(|pair| pair[0].name == pair[1].name)
    {
        let name = &pair[0].name;
        bail!("two generators have the label `{name}`: give one another with --generator LABEL=G");
    }
    let deals = generators.len() * request.seeds.as_slice().len();
    let games = request.bots.len().saturating_mul(deals);
    if games > MAX_GAMES {
        bail!("that is {games} games, and a run may have {MAX_GAMES}: give fewer seeds");
    }
    Ok(())
}

/// Refuses `--fault-score zero` where that would reward a fault.
pub fn check_fault_score(run: &RunFile, game: &dyn GameKind) -> Result<()> {
    let range = game.score_range(&run.settings.rules);
    ensure!(
        run.fault_score == FaultScore::Keep || range.is_none_or(|[_, most]| most > 0),
        "no score of {} is above 0, so --fault-score zero would give a fault full marks: use --fault-score keep",
        game.name()
    );
    Ok(())
}
