//! A run of two bots that goes on until their comparison is settled, and can be resumed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::{Finished, Fixture, GameRunner, KeptGames, Played, Request, Run, merge};
use crate::deals::Seeds;
use crate::records::{self, GameResult, RunFile, RunFolder, cells};
use crate::referee::GameKind;
use crate::statistics::{Comparison, Goal, Measure};
use crate::text;

const PLAN_FILE: &str = "comparison.json";
const DEFAULT_MAX_DEALS: usize = 1000;

/// What a resumed comparison needs besides `run.json`.
#[derive(Default, Serialize, Deserialize)]
pub struct ComparisonPlan {
    /// The labels of A and B.
    pub bots: [String; 2],
    #[serde(flatten)]
    pub goal: Goal,
    pub max_deals: Option<usize>,
    /// How many deals the seeds give within that limit, once the run has begun.
    pub deals: usize,
    /// How many of them its last answer rested on.
    #[serde(default)]
    pub tested: usize,
    /// Sets of seeds, in the order of testing. A resume adds one, and so only lengthens the test.
    pub seeds: Vec<String>,
}

impl ComparisonPlan {
    /// Reads the plan of the run in `folder`, which has played this many games.
    pub fn read(folder: &Path, run: &RunFile, games: usize) -> Result<Self> {
        let path = folder.join(PLAN_FILE);
        if path.exists() {
            return text::read_json(&path);
        }
        let (labels, ..) = run.plan();
        let mut plan = Self {
            bots: [0, 1].map(|side| labels.get(side).unwrap_or(&"").to_string()),
            deals: games / 2,
            seeds: vec![run.seeds.clone()],
            ..Self::default()
        };
        // A plan is saved before the first game, except by the first release, which tested the mean.
        if games > 0 {
            plan.goal.by = Measure::Mean;
        }
        Ok(plan)
    }

    /// The test of this plan, with no game in it yet, and the deals that it takes.
    pub fn start(&self, game: &dyn GameKind, run: &RunFile) -> Result<(Comparison, Schedule)> {
        let mut generators = run.plan().1;
        let seeded = Vec::from_iter(generators.iter().map(|name| run.is_seeded(name)));
        let schedule = Schedule::new(self, &seeded)?;
        let sizes = schedule.seeds.iter().map(|(seed, all)| (*seed, all.len()));
        generators.retain(|name| !run.is_seeded(name));
        let unseeded = generators.into_iter().map(String::from).collect();
        let a = self.bots[0].as_str().into();
        let comparison = Comparison::new(a, sizes.collect(), unseeded, self.goal, run.fault_score)
            .with_range(game.score_range(&run.settings.rules))
            .with_at_least(self.tested);
        Ok((comparison, schedule))
    }

    fn write(&self, folder: &RunFolder) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        folder.replace(PLAN_FILE, text.as_bytes())
    }

    /// Takes the bots, the new seeds and the limit into the plan, and completes the request's deals.
    pub fn update(&mut self, request: &mut Request, max_deals: Option<usize>) -> Result<()> {
        let labels = Vec::from_iter(request.bots.iter().map(|bot| bot.record.label.clone()));
        if request.generators.is_empty() {
            request.generators = vec![request.game.generators()[0].into()];
        }
        let generators = BTreeSet::from_iter(request.generator_names()?);
        let (old, [a, b]) = (request.earlier.as_ref(), &self.bots);
        let (game, run) = (&request.game, &request.run);
        if labels.len() != 2 {
            bail!(
                "compare takes two bots, not {}: write --bot A --bot B, or rank more with `tilejudge tournament`",
                labels.len()
            );
        } else if old.is_some() && !labels.iter().all(|label| self.bots.contains(label)) {
            bail!(
                "that comparison is of `{a}` and `{b}`: leave out --bot to resume it, or use a new --out"
            );
        } else if old.is_some_and(|old| !generators.iter().eq(&old.run.plan().1)) {
            bail!(
                "that comparison has other generators: leave them out to resume it, or use a new --out"
            );
        } else if self.goal.needs_range() && game.score_range(&run.settings.rules).is_none() {
            bail!(
                "--by mean and --margin need the range of the scores: add `score_range = [LOW, HIGH]` to game.toml, or use --by wins alone"
            );
        }
        self.bots.clone_from_slice(&labels);

        let known = old.map(|old| old.seeds.clone()).unwrap_or_default();
        let is_unfinished = old.is_some_and(|old| old.results.len() < 2 * self.deals);
        if !request.seeds.as_slice().is_empty() {
            self.max_deals = max_deals;
        } else if max_deals.is_some() || !is_unfinished {
            let most = max_deals.unwrap_or(self.deals + DEFAULT_MAX_DEALS);
            self.max_deals = Some(most);
            request.seeds = match request.run.random_seeds {
                true => known.clone().filled_at_random(most)?,
                false => Seeds::new((1..=most as u64).collect()),
            };
        }
        let (most, deals_a_seed) = (self.max_deals.unwrap_or(usize::MAX), generators.len());
        if most < self.tested {
            let tested = text::count(self.tested, "deal");
            bail!("--max-games {most} is below the {tested} tested so far: it counts those too");
        } else if most < deals_a_seed {
            bail!(
                "--max-games {most} is too few for one seed on {deals_a_seed} generators: \
                 raise it, or give fewer generators"
            );
        }
        let planned = HashSet::<u64>::from_iter(self.seed_order()?);
        let mut new = request.seeds.as_slice().to_vec();
        new.retain(|seed| !planned.contains(seed));
        if !new.is_empty() {
            self.seeds.push(Seeds::new(new).to_string());
        }
        request.seeds = known.union(&request.seeds);
        Ok(())
    }

    fn seed_order(&self) -> Result<Vec<u64>> {
        let mut order = Vec::new();
        for seeds in &self.seeds {
            let seeds: Seeds = seeds
                .parse()
                .map_err(|problem| anyhow!("{PLAN_FILE} is damaged: {problem}"))?;
            order.extend(seeds.as_slice());
        }
        Ok(order)
    }
}

/// A comparison that is being played.
pub struct Contest {
    pub comparison: Comparison,
    pub plan: ComparisonPlan,
    /// The games that are still to play, in order.
    pub fixtures: Vec<Fixture>,
    /// The games that are taken from kept versions, each with the folder of its run.
    pub kept: Vec<(GameResult, PathBuf)>,
}

/// The deals to test. A seed is played on every generator or on none, so that all have the same
/// weight. A generator that ignores the seed is played once.
pub struct Schedule {
    /// Each seed, with the indexes of its generators.
    seeds: Vec<(u64, Vec<usize>)>,
    /// Whether they end at the plan's limit, and not for lack of seeds.
    pub is_limited: bool,
}

impl Schedule {
    fn new(plan: &ComparisonPlan, seeded: &[bool]) -> Result<Self> {
        let (mut seeds, mut room) = (Vec::new(), plan.max_deals.unwrap_or(usize::MAX));
        for seed in plan.seed_order()? {
            let generators =
                Vec::from_iter((0..seeded.len()).filter(|&at| seeded[at] || seeds.is_empty()));
            if generators.len() > room {
                room = 0;
                break;
            }
            room -= generators.len();
            seeds.extend((!generators.is_empty()).then_some((seed, generators)));
        }
        let is_limited = room == 0;
        Ok(Self { seeds, is_limited })
    }
}

impl Contest {
    /// Saves the plan, and tests the games that are known already.
    pub fn new(run: &Run, mut plan: ComparisonPlan) -> Result<Self> {
        let record = &run.runner.run;
        let (mut comparison, Schedule { seeds, .. }) = plan.start(&*run.runner.game, record)?;
        plan.deals = seeds.iter().map(|(_, generators)| generators.len()).sum();
        plan.write(&run.runner.folder)?;

        let played = HashMap::<_, _>::from_iter(run.results.iter().map(|game| (game.key(), game)));
        let versions = record.bots.iter().map(|bot| KeptGames::of_bot(record, bot));
        let versions = versions.collect::<Result<Vec<_>>>()?;
        let reused = [0, 1].map(|bot| Some(versions[bot].as_ref()?.reused_by(record)));
        let (mut fixtures, mut kept) = (Vec::new(), Vec::new());
        for (seed, generators) in seeds {
            for (generator, bot) in generators.into_iter().flat_map(|at| [(at, 0), (at, 1)]) {
                let fixture = Fixture {
                    bot,
                    generator,
                    seed,
                };
                let (generator, _, label) = run.runner.key(fixture);
                if let Some(result) = played.get(&(generator, seed, label)) {
                    comparison.add(result);
                } else if let Some(games) = &reused[bot]
                    && let Some(&(result, folder)) = games.get(&(generator, seed))
                {
                    let mut result = result.clone();
                    result.bot = label.into();
                    comparison.add(&result);
                    kept.push((result, folder.to_owned()));
                } else {
                    fixtures.push(fixture);
                }
            }
        }
        if comparison.is_settled() {
            fixtures.clear();
        }
        Ok(Self {
            comparison,
            plan,
            fixtures,
            kept,
        })
    }

    /// Plays until the comparison is settled or the deals run out.
    pub fn play(
        &mut self,
        run: &mut Run,
        mut on_game: impl FnMut(&GameRunner, &Played, &Comparison) -> ControlFlow<()>,
    ) -> Result<()> {
        run.play(std::mem::take(&mut self.fixtures), |runner, played| {
            self.comparison.add(&played.result);
            on_game(runner, played, &self.comparison)?;
            match self.comparison.is_settled() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })
    }

    /// Closes the run, after adding the kept games that the test used and saving how far it got.
    pub fn close(&mut self, mut run: Run) -> Result<Finished> {
        let deals = self.comparison.deals();
        let tested = HashSet::<u64>::from_iter(deals.iter().map(|deal| deal.a.seed));
        self.kept
            .retain(|(result, _)| tested.contains(&result.seed));
        self.plan.tested = deals.len();
        let added = (self.kept.iter())
            .try_for_each(|(result, origin)| adopt(&mut run, result.clone(), origin));
        let saved = added.and_then(|()| self.plan.write(&run.runner.folder));
        let finished = run.close()?;
        saved.map(|()| finished)
    }
}

/// Adds to a run a game that a kept version played in the run in `origin`.
fn adopt(run: &mut Run, mut result: GameResult, origin: &Path) -> Result<()> {
    let runner = &run.runner;
    if !runner.run.logs.keeps(result.status) {
        result.log.clear();
    } else if !result.log.is_empty() {
        merge::copy_game_files(&mut result, origin, &runner.run, &runner.folder)?;
        relabel_log(&runner.folder.path().join(&result.log), &result.bot)?;
    }
    run.add(result)
}

/// Replaces the `bot` column of a log, as a version may have played under another label.
fn relabel_log(path: &Path, label: &str) -> Result<()> {
    let mut log = csv::Reader::from_path(path)?;
    let mut out = csv::Writer::from_writer(Vec::new());
    let (header, label) = (log.headers()?.clone(), cells::guard_value(label));
    out.write_record(&header)?;
    for row in log.into_records() {
        let row = row?;
        let cells = header.iter().zip(&row);
        out.write_record(cells.map(|(name, cell)| if name == "bot" { &label } else { cell }))?;
    }
    records::save(path, out.into_inner()?)
}
