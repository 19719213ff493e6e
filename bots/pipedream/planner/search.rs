//! Chooses a cell for the current tile, by a race among the promising ones.
//!
//! Each round judges the cells still in the race on new routes and new futures, so the noise of
//! both averages out. Cells that fall behind drop out, and an easy choice takes one round.

use super::appraisal::{Appraisal, Appraiser, Member};
use super::candidates::{Candidates, Survey};
use super::features::Supply;
use super::futures::Futures;
use super::grid::{CELLS, QUEUE, TILES, each};
use super::judge::Judge;
use super::lines::{Judged, Lines, Round, SURVEY_WORK, stopping_points};
use super::pool::{MOST_ROUTES, POOL_CAPACITY, Pool};
use super::position::Position;
use super::race::Race;
use super::random::Random;
use super::settings::Settings;

/// Work is counted in routes rated. This much is a unit of effort.
pub const WORK_PER_EFFORT: usize = 5_000;
/// The work of drawing a route, and of setting up a round.
const DRAW_WORK: usize = 4;
const ROUND_WORK: usize = 1_500;
/// The most cells that go on after the first round.
const FINALISTS: usize = 5;
/// Below this effort, a round that looks ahead does not fit in the budget.
pub const LOOK_AHEAD_EFFORT: u32 = 8;

/// What a search is asked.
pub struct Question<'a> {
    pub root: &'a Position,
    pub queue: &'a [u8; QUEUE],
    /// The chance of each tile after the queue.
    pub mix: &'a [f32; TILES],
    pub settings: &'a Settings,
    pub judge: &'a Judge,
    /// Sets the size of a round.
    pub effort: u32,
    /// No round but the first starts unless it is likely to end within this much work.
    pub budget: usize,
}

/// The size of one round.
#[derive(Clone, Copy)]
struct Size {
    routes: usize,
    members: usize,
    starters: usize,
    looks_ahead: bool,
}

impl Size {
    /// Many small rounds are less noisy than a few large ones, because each has new futures.
    fn of(effort: u32, is_first: bool) -> Self {
        let looks_ahead = !is_first && effort >= LOOK_AHEAD_EFFORT;
        let routes = (effort as usize)
            .saturating_mul(100)
            .clamp(300, MOST_ROUTES);
        Size {
            routes,
            members: routes / 4 + 100,
            starters: if effort == 1 { 6 } else { 14 },
            looks_ahead,
        }
    }
}

/// What the search keeps between turns. The tuner reads the last round from the public fields.
pub struct Search {
    pub pool: Pool,
    pub futures: Futures,
    /// The root's.
    pub candidates: Candidates,
    pub race: Race,
    /// The cells of the last round, each with the position that it leads to.
    pub judged: Vec<(u8, Judged)>,
    random: Random,
    members: Vec<Member>,
    appraisal: Appraisal,
    lines: Lines,
}

impl Search {
    pub fn new(seed: u64) -> Self {
        Search {
            pool: Pool::new(),
            futures: Futures::new(),
            candidates: Candidates::new(),
            race: Race::new(0, [1.0; 3]),
            judged: Vec::with_capacity(CELLS),
            random: Random::new(seed),
            members: Vec::with_capacity(POOL_CAPACITY),
            appraisal: Appraisal::new(),
            lines: Lines::new(),
        }
    }

    /// The work that the last choice took.
    pub fn work(&self) -> usize {
        self.lines.work
    }

    /// The cell for the current tile, or `None` if no route is worth going on for.
    #[inline(always)]
    pub fn choose(&mut self, question: &Question) -> Option<u8> {
        let stopping = stopping_points(question.root, question.settings).unwrap_or(f32::MIN);
        self.race.cells = 0;
        self.lines.work = 0;
        for round in 1.. {
            let before = self.work();
            let size = Size::of(question.effort, round == 1);
            if round == 2 && size.looks_ahead {
                // The first round's verdicts lack foresight, and do not mix with the rest.
                self.race = Race::new(self.race.cells, question.judge.blend);
            }
            self.run_round(question, size);

            let race = &mut self.race;
            let margin = question.settings.margin.max(0.0) / (round as f32).sqrt();
            race.narrow(FINALISTS, margin);
            let is_clear = race.cells.count_ones() == 1
                && each(race.cells).all(|cell| (race.value(cell) - stopping).abs() > margin);
            // With no cell in the race, another round tries again at better prices.
            let is_hopeless = race.cells == 0 && round >= 3;
            let is_spent = race.cells != 0 && 2 * self.lines.work - before > question.budget;
            if is_clear || is_hopeless || is_spent {
                break;
            }
        }
        let leader = self.race.leader()?;
        (self.race.value(leader) > stopping).then_some(leader as u8)
    }

    #[inline(always)]
    fn run_round(&mut self, question: &Question, size: Size) {
        let Question {
            root,
            queue,
            settings,
            judge,
            ..
        } = *question;
        self.futures
            .deal(question.mix, root.empty.count_ones(), &mut self.random);
        let arrivals = self.futures.after(queue);
        let supply = Supply::new(&arrivals, queue, 0);
        self.pool
            .refill(root, &supply, size.routes, settings, &mut self.random);
        self.members.clear();
        self.members.extend(self.pool.members());
        self.lines.work += ROUND_WORK + (DRAW_WORK + 1 + SURVEY_WORK) * self.members.len();

        let appraiser = Appraiser::new(&self.pool.routes, root, settings);
        appraiser.appraise(root, &supply, &self.members, &mut self.appraisal);
        self.appraisal.share_out();
        let survey = Survey::new(&appraiser, root, &self.appraisal, supply, queue[0]);
        self.candidates.survey(&survey);
        if self.race.cells == 0 {
            self.race = Race::new(
                self.candidates.shortlist(&survey, judge, size.starters),
                [1.0; 3],
            );
        }

        let round = Round {
            root,
            points: self.appraisal.points,
            candidates: &self.candidates,
            appraiser: &appraiser,
            judge,
            arrivals: &arrivals,
            queue,
            members: size.members,
            shift: self.random.fraction(),
        };
        self.judged.clear();
        for cell in each(self.race.cells) {
            let mut judged = self.lines.place(&round, cell as u8);
            if size.looks_ahead {
                judged.verdict.foresight = self.lines.foresight(&round, &judged);
            }
            self.race.add(cell, judged.verdict);
            self.judged.push((cell as u8, judged));
        }

        self.pool.learn(root, &self.candidates.prospects, settings);
    }
}
