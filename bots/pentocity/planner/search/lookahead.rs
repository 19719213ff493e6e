//! Chooses among the best few moves by playing each on against the same guessed requests.

use std::cmp::Reverse;

use super::{Choice, Search};
use crate::bots::pentocity::planner::board::{Move, Position};
use crate::bots::pentocity::planner::deadline::Deadline;
use crate::bots::pentocity::planner::evaluation::POINT;
use crate::bots::pentocity::planner::forecast::Forecast;
use crate::bots::pentocity::planner::settings::{Breadth, Settings};
use crate::bots::random::Rng;

/// The most moves that are compared.
const MOST_CANDIDATES: u64 = 12;
/// A move this far behind the best is not compared.
const HOPELESS: i32 = 5 * POINT;
/// The most requests in a guessed future, and how many hundredths of the one before each counts:
/// the later ones are noisier.
const GUESSED: (u64, i64) = (8, 94);
/// The same when cycles predict every request.
const CERTAIN: (u64, i64) = (64, 99);
/// About how many evaluations it takes to play one request.
const REQUEST_WORK: u64 = 70;
/// What a request that fits nowhere costs, for each of its cells.
const REJECTION: i32 = 4 * POINT;

struct Candidate {
    choice: Choice,
    /// Its own worth and that of a future, summed over the futures so far.
    total: i64,
}

pub struct Lookahead {
    rng: Rng,
    candidates: Vec<Candidate>,
    future: Vec<usize>,
    /// The work that the moves so far were allowed. What an easy one leaves, a hard one may use.
    allowed: u64,
}

impl Lookahead {
    pub fn new(seed: u64) -> Self {
        Lookahead {
            rng: Rng::new(seed),
            candidates: Vec::new(),
            future: Vec::new(),
            allowed: 0,
        }
    }

    /// The best move for the latest request. Each round drops the worse half of the candidates.
    pub fn best_move(
        &mut self,
        search: &mut Search,
        position: &Position,
        forecast: &Forecast,
        settings: &Settings,
        deadline: Deadline,
    ) -> Option<Move> {
        let piece = forecast.latest();
        // The budget is in proportion to the cells that a move uses up, so that all games take
        // about as long.
        let cells = piece.area() as u64 + if position.earns_bonuses(piece) { 3 } else { 1 };
        let share = settings.lookahead * cells;
        self.allowed += share;
        let budget = (self.allowed.saturating_sub(search.evaluator.work)).min(2 * share);

        let entrants = (budget / (10 * REQUEST_WORK)).clamp(1, MOST_CANDIDATES);
        let best = search.best_moves(position, piece, &settings.breadth, entrants as usize);
        let floor = best.first()?.worth - HOPELESS;
        let hopeful = best.iter().filter(|choice| choice.worth >= floor);
        self.candidates.clear();
        (self.candidates).extend(hopeful.map(|&choice| Candidate { choice, total: 0 }));

        let is_certain = settings.cycles && forecast.is_certain();
        let (longest, fading) = if is_certain { CERTAIN } else { GUESSED };
        let per_round = budget / u64::from(self.candidates.len().ilog2().max(1));
        let mut due = search.evaluator.work;
        while self.candidates.len() > 1 {
            due += per_round;
            let horizon =
                (per_round / (REQUEST_WORK * self.candidates.len() as u64)).clamp(1, longest);
            while search.evaluator.work < due {
                let future = &mut self.future;
                let spare = if search.reserved.is_some() { 2 } else { 1 };
                forecast.guess(
                    &mut self.rng,
                    (spare * horizon) as usize,
                    settings.cycles,
                    future,
                );
                if let Some(reserve) = &search.reserved {
                    // These go to the reserved land, whatever happens elsewhere.
                    future.retain(|&it| !(reserve.is_for)(forecast.piece(it)));
                    future.truncate(horizon as usize);
                }
                let rollout = Rollout {
                    position,
                    forecast,
                    future,
                    fading,
                    deadline,
                };
                for index in 0..self.candidates.len() {
                    let candidate = &mut self.candidates[index];
                    match rollout.play(search, &candidate.choice) {
                        // The future is known, so a longer rollout replaces a shorter one.
                        Some(worth) if is_certain => candidate.total = worth,
                        Some(worth) => candidate.total += worth,
                        None => return Some(self.candidates[0].choice.tried),
                    }
                }
                self.candidates
                    .sort_by_key(|candidate| Reverse(candidate.total));
                if is_certain || future.is_empty() {
                    break;
                }
            }
            self.candidates.truncate(self.candidates.len() / 2);
        }
        Some(self.candidates[0].choice.tried)
    }
}

/// One future, to try the candidates on.
struct Rollout<'a> {
    position: &'a Position,
    forecast: &'a Forecast,
    future: &'a [usize],
    fading: i64,
    deadline: Deadline,
}

impl Rollout<'_> {
    /// The worth of `choice` and the replies to the future after it, or `None` if time runs out.
    fn play(&self, search: &mut Search, choice: &Choice) -> Option<i64> {
        let mut position = self.position.clone();
        position.lay(self.forecast.latest(), &choice.tried);
        let mut weight = i64::from(POINT);
        let mut total = weight * i64::from(choice.worth);
        for &number in self.future {
            if self.deadline.has_passed() {
                return None;
            }
            let piece = self.forecast.piece(number);
            let worth = match search.best_moves(&position, piece, &Breadth::ROLLOUT, 1) {
                [reply, ..] => {
                    position.lay(piece, &reply.tried);
                    reply.worth
                }
                [] => -REJECTION * piece.area() as i32,
            };
            weight = weight * self.fading / 100;
            total += weight * i64::from(worth);
        }
        Some(total)
    }
}
