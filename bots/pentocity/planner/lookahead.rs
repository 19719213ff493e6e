//! Chooses among the best few moves by playing each on against the same guessed requests.

use super::forecast::Forecast;
use super::pace::Deadline;
use super::pieces::Class;
use super::position::Position;
use super::search::{Choice, Search};
use super::settings::{Breadth, Settings};
use super::weights::POINT;
use std::cmp::Reverse;
use tilejudge::games::generator::Draws;

/// The most moves that enter.
const RIVALS: usize = 12;
/// A move this far behind the leader does not enter.
const HOPELESS: i32 = 2000;
/// The most requests in a future.
const HORIZON: usize = 8;
/// Each request of a future counts this many hundredths of the one before: it is noisier.
const FADING: i32 = 90;
/// What a request that fits nowhere costs.
const REJECTION: i32 = 5000;
/// The moves' own worths count as this many tenths of a future, which tempers a lucky one.
const TRUST: i64 = 10;

struct Rival {
    choice: Choice,
    /// What its futures have been worth, summed.
    gained: i64,
}

pub struct Lookahead {
    draws: Draws,
    rivals: Vec<Rival>,
    future: Vec<usize>,
}

impl Lookahead {
    pub fn new(seed: u64) -> Self {
        Lookahead {
            draws: Draws::new(seed),
            rivals: Vec::new(),
            future: Vec::new(),
        }
    }

    /// The best move for the latest request. Each round drops the worse half of the rivals.
    pub fn best_move(
        &mut self,
        search: &mut Search,
        position: &mut Position,
        forecast: &Forecast,
        settings: &Settings,
        deadline: Deadline,
    ) -> Option<Choice> {
        let piece = forecast.latest();
        let budget = settings.lookahead * piece.area();
        let entrants = (budget / 10).clamp(1, RIVALS);
        let best = search.best_moves(position, piece, &settings.breadth, entrants);
        let floor = best.first()?.worth - HOPELESS;
        let hopeful = best.iter().filter(|choice| choice.worth >= floor);
        self.rivals.clear();
        (self.rivals).extend(hopeful.map(|&choice| Rival { choice, gained: 0 }));

        let per_round = budget / self.rivals.len().ilog2().max(1) as usize;
        let horizon = (per_round / self.rivals.len()).clamp(1, HORIZON);
        let mut futures = 0;
        while self.rivals.len() > 1 {
            for _ in 0..(per_round / (horizon * self.rivals.len())).max(1) {
                forecast.guess(&mut self.draws, horizon, settings.cycles, &mut self.future);
                if search.reserved.is_some() {
                    // These go to the reserved land, whatever happens elsewhere.
                    (self.future).retain(|&it| forecast.piece(it).class != Class::Straight);
                }
                for index in 0..self.rivals.len() {
                    let choice = &self.rivals[index].choice;
                    match play_on(search, position, forecast, choice, &self.future, deadline) {
                        Some(gained) => self.rivals[index].gained += i64::from(gained),
                        None => return Some(self.rivals[0].choice),
                    }
                }
                futures += 1;
                let own_share = 10 * futures + TRUST;
                let total = |it: &Rival| 10 * it.gained + own_share * i64::from(it.choice.worth);
                self.rivals.sort_by_key(|rival| Reverse(total(rival)));
            }
            self.rivals.truncate(self.rivals.len() / 2);
        }
        Some(self.rivals[0].choice)
    }
}

/// What the requests of `future` are worth after `choice`, or `None` if time runs out.
fn play_on(
    search: &mut Search,
    position: &mut Position,
    forecast: &Forecast,
    choice: &Choice,
    future: &[usize],
    deadline: Deadline,
) -> Option<i32> {
    let mark = position.mark();
    search.play(position, forecast.latest(), choice);
    let (mut gained, mut weight) = (0, POINT);
    for &number in future.iter().take_while(|_| !deadline.has_passed()) {
        let piece = forecast.piece(number);
        let reply = search.best_moves(position, piece, &Breadth::QUICK, 1);
        let worth = match reply.first() {
            Some(&reply) => {
                search.play(position, piece, &reply);
                reply.worth
            }
            None => -REJECTION,
        };
        weight = weight * FADING / 100;
        gained += (i64::from(worth) * i64::from(weight) / i64::from(POINT)) as i32;
    }
    position.undo(mark);
    (!deadline.has_passed()).then_some(gained)
}
