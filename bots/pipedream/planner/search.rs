//! Chooses a cell for the current tile, by a race among the promising ones.
//!
//! Each round judges the cells still in the race on new routes and new futures, so the noise of
//! both averages out. Cells that fall behind drop out, and an easy choice takes one round. In a
//! hard one, the later rounds look ahead.

use super::appraisal::{Appraisal, Appraiser, Member};
use super::candidates::{Candidates, Entrants, Survey};
use super::features::Supply;
use super::futures::{Futures, proportional};
use super::grid::{CELLS, QUEUE, TILES};
use super::judge::Judge;
use super::lines::{DEPTH, Judged, Lines, Round, SURVEY_WORK, Surprises, stopping_points};
use super::network::Network;
use super::pool::{MOST_ROUTES, POOL_CAPACITY, Pool};
use super::position::Position;
use super::race::Race;
use super::random::Random;
use super::settings::{Schedule, Settings};
use super::vector::Instructions;

/// Work is counted in routes rated. This much is a unit of effort.
pub const WORK_PER_EFFORT: usize = 5_000;
/// The work of drawing a route, and of setting up a round.
const DRAW_WORK: usize = 4;
const ROUND_WORK: usize = 1_500;
/// A cell that is guessed to be this many points behind another does not start.
const REACH: f32 = 4.0;
/// The most cells that join late, if the starters are appraised far below their guesses.
const LATECOMERS: usize = 10;
/// The most cells that go on after the first round, and after the second.
const RUNNERS: usize = 8;
const FINALISTS: usize = 6;
/// The routes of a round at the lowest effort.
const FEWEST_ROUTES: usize = 400;
/// The cells that start when the budget allows for looking ahead.
const MOST_STARTERS: usize = 16;
/// The rounds before the first that looks ahead.
const HEATS: usize = 2;
/// With a smaller budget, plain rounds gain more than the few that could look ahead.
pub const LOOK_AHEAD_EFFORT: u32 = 16;

/// What a search is asked.
pub struct Question<'a> {
    pub root: &'a Position,
    pub queue: &'a [u8; QUEUE],
    /// The chance of each tile after the queue.
    pub mix: &'a [f32; TILES],
    pub schedule: &'a Schedule,
    pub network: &'a Network,
    pub instructions: Instructions,
    /// Sets the size of a round.
    pub effort: u32,
    /// The search stops when one more round like the last would exceed this much work.
    pub budget: usize,
}

impl Question<'_> {
    fn settings(&self) -> Settings {
        Settings::at(self.schedule, self.root.empty.count_ones())
    }
}

/// The size of one round.
#[derive(Clone, Copy)]
struct Size {
    /// Those drawn, and about how many of them each cell is appraised on.
    routes: usize,
    members: usize,
    /// The cells that a first round judges.
    starters: usize,
}

impl Size {
    fn of(routes: usize) -> Self {
        Size {
            routes,
            members: routes / 4 + 100,
            starters: routes / 300 + 5,
        }
    }

    /// A line thins its routes at every step, so it starts with nearly all. As the grid fills, fewer
    /// routes matter.
    fn of_lines(root: &Position) -> Self {
        let routes = 380 + 8 * root.empty.count_ones() as usize;
        Size {
            members: routes + 400,
            ..Size::of(routes)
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
    surprises: Vec<(usize, Surprises)>,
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
            race: Race::new(0),
            judged: Vec::with_capacity(CELLS),
            surprises: Vec::with_capacity(FINALISTS),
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
    pub fn choose(&mut self, question: &Question) -> Option<u8> {
        let stopping = stopping_points(question.root).unwrap_or(f32::MIN);
        let margin = question.settings().margin.max(0.0);
        let routes = (question.effort as usize).saturating_mul(100);
        let mut size = Size::of(routes.clamp(FEWEST_ROUTES, MOST_ROUTES));
        let may_look_ahead = question.budget >= LOOK_AHEAD_EFFORT as usize * WORK_PER_EFFORT;
        if may_look_ahead {
            size.starters = MOST_STARTERS;
        }
        (self.race.cells, self.lines.work) = (0, 0);

        let (mut rounds, mut looks, mut cycle) = (0, 0, [[0; TILES]; DEPTH]);
        loop {
            let before = self.work();
            if may_look_ahead && rounds >= HEATS && self.race.cells.count_ones() > 1 {
                if looks % TILES == 0 {
                    cycle = self.imagine(question.mix);
                }
                let imagined = cycle.map(|tiles| tiles[looks % TILES]);
                looks += 1;
                self.run_round(question, Size::of_lines(question.root), &imagined);
            } else {
                self.run_round(question, size, &[]);
            }
            rounds += 1;
            // A cell stays in while it could still catch up, which is likelier with more work left
            // and with a network that is less sure.
            let left = 1.0 - self.work() as f32 / question.budget.max(1) as f32;
            let margin = margin * left.max(0.0) * (self.doubt() / rounds as f32).sqrt();
            let race = &mut self.race;
            race.narrow(if rounds < HEATS { RUNNERS } else { FINALISTS }, margin);
            let is_clear = race.leader().is_some_and(|cell| {
                let lead = race.value(cell) - stopping;
                lead < -margin || lead > margin && race.cells.count_ones() == 1
            });
            // With no cell in the race, another round tries again at better prices.
            let is_hopeless = race.cells == 0 && rounds >= 3;
            let is_spent = race.cells != 0 && 2 * self.lines.work - before > question.budget;
            if is_clear || is_hopeless || is_spent {
                break;
            }
        }
        let leader = self.race.leader()?;
        (self.race.value(leader) > stopping).then_some(leader as u8)
    }

    /// The tiles for each step of the next seven rounds. In an even mix each is imagined once at
    /// each step, so its luck cancels over the seven.
    fn imagine(&mut self, mix: &[f32; TILES]) -> [[u8; TILES]; DEPTH] {
        let names = std::array::from_fn(|tile| tile as u8);
        std::array::from_fn(|_| proportional(mix, &names, &mut self.random))
    }

    /// The network's doubt about the last round's best cell.
    fn doubt(&self) -> f32 {
        let best = (self.judged.iter()).max_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        best.map_or(0.0, |(_, judged)| judged.doubt)
    }

    /// The round looks ahead if any tiles are `imagined` to follow the queue.
    fn run_round(&mut self, question: &Question, size: Size, imagined: &[u8]) {
        question.instructions.run(
            #[inline(always)]
            |_| self.round(question, size, imagined),
        );
    }

    #[inline(always)]
    fn round(&mut self, question: &Question, size: Size, imagined: &[u8]) {
        let (root, queue, settings) = (question.root, question.queue, &question.settings());
        let mut tiles = [0; QUEUE + DEPTH];
        tiles[..QUEUE].copy_from_slice(queue);
        tiles[QUEUE..][..imagined.len()].copy_from_slice(imagined);
        self.futures
            .deal(question.mix, root.empty.count_ones(), &mut self.random);
        let arrivals = self.futures.after(queue);
        let supply = Supply::new(&arrivals, queue, 0);
        self.pool
            .refill(root, &supply, size.routes, settings, &mut self.random);
        self.members.clear();
        self.members.extend(self.pool.members());
        self.lines.work += ROUND_WORK + (DRAW_WORK + 1 + SURVEY_WORK) * self.members.len();

        let appraiser = Appraiser::new(&self.pool.routes, root, question.schedule);
        appraiser.appraise(root, &supply, &self.members, &mut self.appraisal);
        self.appraisal.share_out();
        let survey = Survey::new(&appraiser, root, &self.appraisal, supply, queue[0]);
        self.candidates.survey(&survey);
        let round = Round {
            root,
            candidates: &self.candidates,
            appraiser: &appraiser,
            judge: Judge {
                network: question.network,
                instructions: question.instructions,
            },
            futures: &self.futures,
            tiles,
            mix: question.mix,
            members: size.members,
            shift: self.random.fraction(),
        };
        let is_first = self.race.cells == 0;
        if is_first {
            let hints = self.lines.first_hints(&round, &self.appraisal);
            self.race = Race::new(
                self.candidates
                    .shortlist(&survey, &hints, size.starters, REACH),
            );
        }

        self.judged.clear();
        self.surprises.clear();
        let mut entrants = Entrants::new(self.race.cells, if is_first { LATECOMERS } else { 0 });
        while let Some(cell) = entrants.next(&self.candidates) {
            let judged = self.lines.place(&round, &arrivals, cell as u8);
            entrants.appraised(judged.sight.points);
            self.race.add_value(cell, judged.value);
            if !imagined.is_empty() {
                self.surprises
                    .push((cell, self.lines.play_on(&round, &judged)));
            }
            self.judged.push((cell as u8, judged));
        }
        self.race.cells = entrants.cells;
        let doubt = self.doubt();
        self.race.add_lines(&mut self.surprises, doubt);

        self.pool.learn(root, &self.candidates.prospects, settings);
    }
}
