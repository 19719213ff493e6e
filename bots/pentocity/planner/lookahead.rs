//! Chooses among the best few moves by playing each on against the same guessed requests.

use super::evaluation::POINT;
use super::forecast::Forecast;
use super::moves::Move;
use super::pace::Deadline;
use super::position::Position;
use super::search::{Choice, Search};
use super::settings::{Breadth, Settings};
use std::cmp::Reverse;
use tilejudge::games::generator::Draws;

/// The most moves that enter.
const RIVALS: u64 = 12;
/// A move this far behind the leader does not enter.
const HOPELESS: i32 = 5 * POINT;
/// The most requests in a guessed future, and how many hundredths of the one before each counts:
/// the later ones are noisier.
const GUESSED: (u64, i64) = (8, 94);
/// The same when cycles tell the future.
const CERTAIN: (u64, i64) = (64, 99);
/// About how many evaluations it takes to play one request.
const REQUEST_WORK: u64 = 70;
/// What a request that fits nowhere costs, for each of its cells.
const REJECTION: i32 = 4 * POINT;

struct Rival {
    choice: Choice,
    /// Its own worth and that of a future, summed over the futures so far.
    total: i64,
}

pub struct Lookahead {
    draws: Draws,
    rivals: Vec<Rival>,
    future: Vec<usize>,
    /// The work that the moves so far were allowed. What an easy one leaves, a hard one may use.
    allowed: u64,
}

impl Lookahead {
    pub fn new(seed: u64) -> Self {
        Lookahead {
            draws: Draws::new(seed),
            rivals: Vec::new(),
            future: Vec::new(),
            allowed: 0,
        }
    }

    /// The best move for the latest request. Each round drops the worse half of the rivals.
    pub fn best_move(
        &mut self,
        search: &mut Search,
        position: &Position,
        forecast: &Forecast,
        settings: &Settings,
        deadline: Deadline,
    ) -> Option<Move> {
        let piece = forecast.latest();
        // Shares go by the cells that a move uses up, so that all games take about as long.
        let cells = piece.area() as u64 + if position.earns_bonuses(piece) { 3 } else { 1 };
        let share = settings.lookahead * cells;
        self.allowed += share;
        let budget = (self.allowed.saturating_sub(search.evaluator.work)).min(2 * share);

        let entrants = (budget / (10 * REQUEST_WORK)).clamp(1, RIVALS);
        let best = search.best_moves(position, piece, &settings.breadth, entrants as usize);
        let floor = best.first()?.worth - HOPELESS;
        let hopeful = best.iter().filter(|choice| choice.worth >= floor);
        self.rivals.clear();
        (self.rivals).extend(hopeful.map(|&choice| Rival { choice, total: 0 }));

        let is_certain = settings.cycles && forecast.is_certain();
        let (longest, fading) = if is_certain { CERTAIN } else { GUESSED };
        let per_round = budget / u64::from(self.rivals.len().ilog2().max(1));
        let mut due = search.evaluator.work;
        while self.rivals.len() > 1 {
            due += per_round;
            let horizon = (per_round / (REQUEST_WORK * self.rivals.len() as u64)).clamp(1, longest);
            while search.evaluator.work < due {
                let future = &mut self.future;
                let spare = if search.reserved.is_some() { 2 } else { 1 };
                forecast.guess(
                    &mut self.draws,
                    (spare * horizon) as usize,
                    settings.cycles,
                    future,
                );
                if let Some(reserve) = &search.reserved {
                    // These go to the reserved land, whatever happens elsewhere.
                    future.retain(|&it| !(reserve.is_for)(forecast.piece(it)));
                    future.truncate(horizon as usize);
                }
                let trial = Trial {
                    position,
                    forecast,
                    future,
                    fading,
                    deadline,
                };
                for index in 0..self.rivals.len() {
                    let rival = &mut self.rivals[index];
                    match trial.play(search, &rival.choice) {
                        // A longer look at the one true future replaces a shorter one.
                        Some(worth) if is_certain => rival.total = worth,
                        Some(worth) => rival.total += worth,
                        None => return Some(self.rivals[0].choice.tried),
                    }
                }
                self.rivals.sort_by_key(|rival| Reverse(rival.total));
                if is_certain || future.is_empty() {
                    break;
                }
            }
            self.rivals.truncate(self.rivals.len() / 2);
        }
        Some(self.rivals[0].choice.tried)
    }
}

/// One future, to try the rivals on.
struct Trial<'a> {
    position: &'a Position,
    forecast: &'a Forecast,
    future: &'a [usize],
    fading: i64,
    deadline: Deadline,
}

impl Trial<'_> {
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
            let worth = match search.best_moves(&position, piece, &Breadth::BRIEF, 1) {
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
