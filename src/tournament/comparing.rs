//! A run of two bots that goes on until their comparison is settled, and can be resumed.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::ControlFlow;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::kept_games::{DealKeys, KeptGame, KeptGames};
use super::{EarlierRun, Fixture, GameRunner, Played, Run};
use crate::deals::Seeds;
use crate::records::{self, BotRecord, FaultScore, GameResult, LogReader, LogWriter, RunFolder};
use crate::statistics::{Comparison, Goal};
use crate::{referee, text};

const PLAN_FILE: &str = "comparison.json";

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
    pub fn read(earlier: &EarlierRun) -> Result<Self> {
        let path = earlier.path().join(PLAN_FILE);
        if path.exists() {
            let plan = serde_json::from_str(&text::read(&path, 256 * text::MIB)?);
            return plan.map_err(|error| anyhow!("{} is damaged: {error}", path.display()));
        }
        // Release 0.1 saved no plan, so the bots come in the order of their labels.
        let label = |side| {
            earlier
                .run
                .bots
                .get(side)
                .map(|bot: &BotRecord| bot.label.clone())
        };
        Ok(Self {
            bots: [0, 1].map(|side| label(side).unwrap_or_default()),
            deals: earlier.games() / 2,
            seeds: vec![earlier.run.seeds.clone()],
            ..Self::default()
        })
    }

    fn write(&self, folder: &RunFolder) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        folder.replace(PLAN_FILE, text.as_bytes())
    }

    /// Puts those of `seeds` that are new after all the others.
    pub fn add_seeds(&mut self, seeds: &Seeds) -> Result<()> {
        let known = HashSet::<u64>::from_iter(self.seed_order()?);
        let new = seeds.as_slice().iter().filter(|seed| !known.contains(seed));
        let new = Seeds::new(new.copied().collect());
        self.seeds
            .extend((!new.as_slice().is_empty()).then(|| new.to_string()));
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
    /// Whether the plan's limit ends them, and not a lack of seeds.
    pub is_limited: bool,
    /// The games that are still to play, in order.
    pub fixtures: Vec<Fixture>,
    /// Games that kept versions have played in other runs.
    kept: Vec<(Fixture, KeptGame)>,
}

/// Each seed with its generators.
type Schedule = Vec<(u64, Vec<usize>)>;

/// Seeds are whole, so that each generator has the same weight, but the one
/// deal of a generator that ignores the seed comes just once. The flag is `is_limited`.
fn schedule(plan: &ComparisonPlan, seeded: &[bool]) -> Result<(Schedule, bool)> {
    let (mut seeds, mut room) = (Vec::new(), plan.max_deals.unwrap_or(usize::MAX));
    for seed in plan.seed_order()? {
        let generators =
            Vec::from_iter((0..seeded.len()).filter(|&at| seeded[at] || seeds.is_empty()));
        let Some(left) = room.checked_sub(generators.len()) else {
            return Ok((seeds, true));
        };
        room = left;
        seeds.extend((!generators.is_empty()).then_some((seed, generators)));
    }
    Ok((seeds, room == 0))
}

impl Contest {
    /// Saves the plan, and tests the games that are known already.
    pub fn new(run: &Run, mut plan: ComparisonPlan, rule: FaultScore) -> Result<Self> {
        let (runner, sources) = (&run.runner, &run.runner.sources);
        let seeded = Vec::from_iter(sources.iter().map(|source| source.is_seeded()));
        let (seeds, is_limited) = schedule(&plan, &seeded)?;
        let sizes = Vec::from_iter(
            seeds
                .iter()
                .map(|(seed, generators)| (*seed, generators.len())),
        );
        plan.deals = sizes.iter().map(|size| size.1).sum();
        plan.write(&runner.folder)?;

        let unseeded = sources.iter().filter(|source| !source.is_seeded());
        let unseeded = unseeded.map(|source| source.name().into()).collect();
        let label_of_a = plan.bots[0].as_str().into();
        let mut contest = Self {
            comparison: Comparison::new(label_of_a, sizes, unseeded, plan.goal, rule)
                .with_at_least(plan.tested),
            plan,
            is_limited,
            fixtures: Vec::new(),
            kept: Vec::new(),
        };
        let fixtures = seeds.into_iter().flat_map(|(seed, generators)| {
            let fixture = move |generator| {
                [0, 1].map(|bot| Fixture {
                    bot,
                    generator,
                    seed,
                })
            };
            generators.into_iter().flat_map(fixture)
        });
        contest.sort_out(run, fixtures)?;
        Ok(contest)
    }

    /// Finds each game in this run, or among a kept version's, or else leaves it to be played.
    fn sort_out(&mut self, run: &Run, fixtures: impl Iterator<Item = Fixture>) -> Result<()> {
        let runner = &run.runner;
        let played = run.results.iter().map(|result| (result.key(), result));
        let played = HashMap::<_, _>::from_iter(played);
        let versions = runner
            .run
            .bots
            .iter()
            .map(|bot| KeptGames::of_bot(&runner.run, bot));
        let (versions, keys) = (
            versions.collect::<Result<Vec<_>>>()?,
            DealKeys::new(&runner.run),
        );
        for fixture in fixtures {
            let generator = runner.sources[fixture.generator].name();
            let label = &runner.entrants[fixture.bot].label;
            if let Some(result) = played.get(&(generator, fixture.seed, &**label)) {
                self.comparison.add(result);
            } else if let Some(version) = &versions[fixture.bot]
                && let Some(game) = version.stand_in(&runner.run, keys.of(generator, fixture.seed))
            {
                let mut game = game.clone();
                game.result.bot = label.clone();
                self.comparison.add(&game.result);
                self.kept.push((fixture, game));
            } else {
                self.fixtures.push(fixture);
            }
        }
        if self.comparison.is_settled() {
            self.fixtures.clear();
        }
        Ok(())
    }

    /// Plays until the comparison is settled or the deals run out.
    pub fn play(
        &mut self,
        run: &mut Run,
        mut on_game: impl FnMut(&GameRunner, &Played) -> ControlFlow<()>,
    ) -> Result<()> {
        run.play(std::mem::take(&mut self.fixtures), |runner, played| {
            self.comparison.add(&played.result);
            on_game(runner, played)?;
            match self.comparison.is_settled() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })
    }

    /// Saves how far the test got. Adds to the run the kept games that it used, and counts them.
    pub fn close(&mut self, run: &mut Run) -> Result<usize> {
        let tested =
            HashSet::<u64>::from_iter(self.comparison.deals().iter().map(|deal| deal.a.seed));
        self.kept
            .retain(|(fixture, _)| tested.contains(&fixture.seed));
        for (fixture, game) in &self.kept {
            let log = copy_log(&run.runner, *fixture, game)?;
            run.add(GameResult {
                log,
                ..game.result.clone()
            })?;
        }
        self.plan.tested = self.comparison.deals().len();
        self.plan.write(&run.runner.folder)?;
        Ok(self.kept.len())
    }
}

/// Writes a kept game's log again under this run's label, and gives its path, if there is to be one.
fn copy_log(runner: &GameRunner, fixture: Fixture, game: &KeptGame) -> Result<String> {
    let KeptGame { folder, result } = game;
    if result.log.is_empty() || !runner.run.logs.keeps(result.status) {
        return Ok(String::new());
    }
    let mut log = LogReader::open(&folder.join(&result.log))?;
    let columns = runner.game.begin_logged(&log)?.log_columns();
    let mut writer = LogWriter::new(&runner.header(fixture), columns);
    let outcome = referee::replay(&mut log, &mut [&mut writer])?;
    let log = Some(writer.into_bytes());
    let stderr = fs::read(folder.join(records::stderr_path(&result.log))).unwrap_or_default();
    let saved = runner.save(fixture, &outcome, log, &stderr, Default::default())?;
    Ok(saved.result.log)
}
