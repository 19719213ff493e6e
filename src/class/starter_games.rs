//! Plays the starter on a class's first few deals, so that students who left it as it was are known.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use log::warn;

use super::copies::{self, DEALS_COMPARED};
use super::imported;
use crate::deals::Seeds;
use crate::entrants::kits::{self, Language};
use crate::entrants::{BuildOptions, Catalogue, Entry};
use crate::process::{Interrupted, Supervisor};
use crate::records::{ClassRecord, GameDigest, KeepLogs, RunFile};
use crate::referee::{GameKind, STARTERS};
use crate::tournament::{Finished, Request, Run};

/// Records the starter's games in a run that has submissions, and logs to compare them with.
pub fn record(
    game: &Arc<dyn GameKind>,
    class: &mut Finished,
    catalogue: &Catalogue,
    build: BuildOptions,
) -> Result<()> {
    let has_logs = class.results.iter().any(|result| !result.log.is_empty());
    if !has_logs || !class.run.bots.iter().any(|bot| bot.submission) {
        return Ok(());
    }
    match play(game, class, catalogue, build) {
        Ok(games) => class.run.class.starter = games,
        Err(error) if error.is::<Interrupted>() => return Err(error),
        // The class's own games are sound without it.
        Err(error) => warn!("copies of the starter are not looked for: {error:#}"),
    }
    class.folder.write_run_file(&class.run)
}

/// The starter is the one that `import` kept. Failing that it is the game's Python starter, as every kit
/// makes the same moves. One that cannot play has no games.
fn play(
    game: &Arc<dyn GameKind>,
    class: &Finished,
    catalogue: &Catalogue,
    build: BuildOptions,
) -> Result<Vec<GameDigest>> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let kept = (class.run.bots_from.iter()).map(|folder| Path::new(folder).join(imported::STARTER));
    let kit = scratch.path().join("starter");
    let of_game = game
        .program()
        .map(|game| game.folder.join(STARTERS).join("python"));
    let starter = match kept.chain(of_game).find(|path| path.is_dir()) {
        Some(path) => path,
        None => kits::write(&kit, game.name(), game.title(), Language::Python).map(|()| kit)?,
    };
    let mut deals = copies::deals(&class.results);
    deals.truncate(DEALS_COMPARED);
    let request = Request {
        game: game.clone(),
        bots: vec![Entry::submission(&starter, "starter".into(), catalogue)],
        run: RunFile {
            bots: Vec::new(),
            generators: Vec::new(),
            generators_from: Vec::new(),
            shard: None,
            logs: KeepLogs::All,
            class: ClassRecord::default(),
            ..class.run.clone()
        },
        generators: deals
            .iter()
            .map(|deal| class.run.generator_spec(deal.1))
            .collect(),
        seeds: Seeds::new(deals.iter().map(|deal| deal.0).collect()),
        out: Some(scratch.path().join("run")),
        build,
        secrets: Vec::new(),
        earlier: None,
    };
    let mut run = Run::open(request, &mut Supervisor::start(None)?)?;
    run.play(run.fixtures(), |_, _| ControlFlow::Continue(()))?;
    let played = run.close()?;
    Ok(copies::digests(
        &**game,
        played.folder.path(),
        &played.results,
    ))
}
