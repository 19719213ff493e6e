//! Plays a game in which some moves are left to chance, and notes what came of each.

use tilejudge::games::Game;
use tilejudge::games::pipedream::PipeDream;

use crate::games::Player;
use crate::luck;
use crate::planner::grid::QUEUE;
use crate::planner::judge::{TRAITS, spot};
use crate::planner::odds;
use crate::planner::position::Position;
use crate::planner::random::Random;

/// A move that is this many points behind another is picked half as often.
const EXPLORATION: f32 = 0.17;
/// What each later surprise counts for, as a part of the one before: the lambda of TD(lambda).
const PATIENCE: f32 = 0.88;
/// A greater surprise counts as this. It is rare, and mostly luck that was not recognised.
const GREATEST_SURPRISE: f32 = 20.0;

/// A move that could have been picked.
pub struct Choice {
    pub chance: f32,
    /// The appraisal and the traits of the position after it.
    pub points: f32,
    pub traits: [f32; TRAITS],
    pub spot: usize,
}

pub struct Lesson {
    pub empty_cells: u32,
    pub choices: Vec<Choice>,
    pub picked: usize,
    /// How much the appraisal rose from this turn to the next, less the luck of the new tile.
    pub surprise: f32,
    /// This turn's surprise and the later ones, fading.
    pub outcome: f32,
}

impl Lesson {
    /// The mean of `number` over the choices, by their chances.
    pub fn mean(&self, number: impl Fn(&Choice) -> f32) -> f32 {
        self.choices
            .iter()
            .map(|choice| choice.chance * number(choice))
            .sum()
    }

    /// How far the picked move's `number` is above that mean. Only chance decides this, so whatever
    /// goes with it in the outcome was caused by the move.
    pub fn edge(&self, number: impl Fn(&Choice) -> f32) -> f32 {
        let picked = number(&self.choices[self.picked]);
        self.mean(|choice| picked - number(choice))
    }
}

/// Returns the game's lessons, and its score less luck.
pub fn play(player: &Player, seed: u64) -> (Vec<Lesson>, f64) {
    let tiles = PipeDream::GENERATORS[0].take(seed, PipeDream::LONGEST_DEAL);
    let mut planner = player.planner(seed);
    let mut random = Random::new(seed.rotate_left(32));
    let (mut root, mut lessons) = (Position::opening(), Vec::<Lesson>::new());
    let mut all_luck = luck::of_opening(&tiles);
    for window in tiles.windows(QUEUE + 1) {
        let queue = std::array::from_fn(|place| window[place]);
        root.entries = 0;
        if root.spilled
            || planner
                .think(&root, &queue.map(|tile| tile as u8), player.effort)
                .is_none()
        {
            break;
        }
        let (race, judged) = (&planner.search.race, &planner.search.judged);
        let best = race.leader().map_or(0.0, |cell| race.value(cell));
        let odds = |cell: u8| odds::exp2((race.value(cell.into()) - best) / EXPLORATION);
        let total: f32 = judged.iter().map(|&(cell, _)| odds(cell)).sum();
        let choices: Vec<Choice> = (judged.iter())
            .map(|&(cell, ref judged)| Choice {
                chance: odds(cell) / total,
                points: judged.points,
                traits: judged.traits,
                spot: spot(queue[0] as usize, cell.into()),
            })
            .collect();
        let picked = pick(&choices, random.fraction());
        let cell = judged[picked].0;
        let luck = luck::of_tile(&planner, &root, &queue, cell, window[QUEUE]);
        all_luck += luck;
        let lesson = Lesson {
            empty_cells: root.empty.count_ones(),
            choices,
            picked,
            surprise: -luck as f32,
            outcome: 0.0,
        };
        lessons.push(lesson);
        root = root.with(cell, queue[0] as u8);
    }

    let score = root.score_by_waiting();
    let (mut next_points, mut outcome) = (score as f32, 0.0);
    for lesson in lessons.iter_mut().rev() {
        let rise = next_points - lesson.choices[lesson.picked].points;
        lesson.surprise = (lesson.surprise + rise).clamp(-GREATEST_SURPRISE, GREATEST_SURPRISE);
        outcome = lesson.surprise + PATIENCE * outcome;
        lesson.outcome = outcome;
        next_points = lesson.mean(|choice| choice.points);
    }
    (lessons, f64::from(score) - all_luck)
}

fn pick(choices: &[Choice], mut ticket: f32) -> usize {
    let holds_ticket = |choice: &Choice| {
        ticket -= choice.chance;
        ticket < 0.0
    };
    choices
        .iter()
        .position(holds_ticket)
        .unwrap_or(choices.len() - 1)
}
