//! Judges a placement, and looks ahead from it by placing the rest of the queue as well as it can.

use super::appraisal::{Appraisal, Appraiser, Member};
use super::candidates::{Candidates, Survey};
use super::features::Supply;
use super::futures::Arrivals;
use super::grid::{QUEUE, each};
use super::judge::{Judge, TRAITS, Verdict, traits_of};
use super::pool::POOL_CAPACITY;
use super::position::Position;
use super::settings::Settings;

/// Cells judged in full for each later tile.
const TRIED: usize = 3;
/// The work of guessing at every cell for one route, against rating it once.
pub const SURVEY_WORK: usize = 2;
/// The weights were learnt on moves that lose few points. A loss beyond this counts in full, so
/// that no trait can make up for a blunder.
const BLUNDER: f32 = 8.0;

/// What stays the same through a round of the search.
pub struct Round<'a> {
    pub root: &'a Position,
    /// The root's appraisal and guesses.
    pub points: f32,
    pub candidates: &'a Candidates,
    pub appraiser: &'a Appraiser<'a>,
    pub judge: &'a Judge,
    pub arrivals: &'a Arrivals<'a>,
    pub queue: &'a [u8; QUEUE],
    /// About how many routes a position is appraised on.
    pub members: usize,
    /// The luck of thinning, from 0 to 1.
    pub shift: f32,
}

/// A position, judged.
#[derive(Clone, Copy)]
pub struct Judged {
    pub position: Position,
    /// Its appraisal.
    pub points: f32,
    #[allow(dead_code, reason = "the tuner reads it")]
    pub traits: [f32; TRAITS],
    pub verdict: Verdict,
}

impl Judged {
    fn value(&self) -> f32 {
        self.verdict.appraised + self.verdict.correction
    }

    /// Its value if the bot only waits from here.
    fn value_of_stopping(&self, round: &Round) -> f32 {
        let points = stopping_points(&self.position, round.appraiser.settings);
        points.map_or(f32::MIN, |points| {
            self.value() + round.judge.appraisal * (points - self.points)
        })
    }
}

/// The worth of waiting for the end, which can pay only once every tile costs a destroy.
pub fn stopping_points(position: &Position, settings: &Settings) -> Option<f32> {
    (position.empty == 0).then(|| position.score_by_waiting() as f32 + settings.stopping)
}

/// Buffers, kept to save allocations, and a count of the routes rated.
pub struct Lines {
    pub work: usize,
    candidates: Candidates,
    members: Vec<Member>,
    /// The appraisals of the position judged last, and of the one that the line goes on from.
    latest: Appraisal,
    best: Appraisal,
}

impl Lines {
    pub fn new() -> Self {
        Lines {
            work: 0,
            candidates: Candidates::new(),
            members: Vec::with_capacity(POOL_CAPACITY),
            latest: Appraisal::new(),
            best: Appraisal::new(),
        }
    }

    /// Judges the position after the current tile goes on `cell`.
    #[inline(always)]
    pub fn place(&mut self, round: &Round, cell: u8) -> Judged {
        round
            .candidates
            .thin(cell, round.members, round.shift, &mut self.members);
        self.judge(round, round.root.with(cell, round.queue[0]), 1)
    }

    /// What the rest of the queue adds to the position that `place` has just judged. The line's
    /// value is a mean of its positions, in which each counts for `foresight` times the one before.
    #[inline(always)]
    pub fn foresight(&mut self, round: &Round, first: &Judged) -> f32 {
        std::mem::swap(&mut self.best, &mut self.latest);
        let foresight = round.appraiser.settings.foresight;
        // `sum` holds the positions that are passed; `sway` is what is left for the rest.
        let (mut sum, mut sway, mut best_stop) = (0.0, 1.0, f32::MIN);
        let mut last = *first;
        for placed in 1..QUEUE {
            best_stop = best_stop.max(sum + sway * last.value_of_stopping(round));
            let Some(next) = self.best_placement(round, &last.position, placed) else {
                break;
            };
            sum += sway * (1.0 - foresight) * last.value();
            sway *= foresight;
            last = next;
        }
        best_stop.max(sum + sway * last.value().max(last.value_of_stopping(round))) - first.value()
    }

    /// Places one more tile. `best` comes as the appraisal of `position`, and leaves as that of the
    /// result.
    #[inline(always)]
    fn best_placement(
        &mut self,
        round: &Round,
        position: &Position,
        placed: usize,
    ) -> Option<Judged> {
        let supply = Supply::new(round.arrivals, round.queue, placed);
        let tile = round.queue[placed];
        self.work += SURVEY_WORK * self.best.ratings.len();
        let survey = Survey::new(round.appraiser, position, &self.best, supply, tile);
        self.candidates.survey(&survey);

        let mut best: Option<Judged> = None;
        for cell in each(self.candidates.shortlist(&survey, round.judge, TRIED)) {
            self.candidates
                .thin(cell as u8, round.members, round.shift, &mut self.members);
            let next = self.judge(round, position.with(cell as u8, tile), placed + 1);
            if best.as_ref().is_none_or(|best| next.value() > best.value()) {
                best = Some(next);
                std::mem::swap(&mut self.best, &mut self.latest);
            }
        }
        best
    }

    /// Judges `position` on `members`, once `placed` tiles of the queue are laid.
    #[inline(always)]
    fn judge(&mut self, round: &Round, position: Position, placed: usize) -> Judged {
        self.work += self.members.len();
        let supply = Supply::new(round.arrivals, round.queue, placed);
        round
            .appraiser
            .appraise(&position, &supply, &self.members, &mut self.latest);
        self.latest.share_out();
        let points = self.latest.points;
        let traits = traits_of(round.appraiser, &position, &supply.in_view, &self.latest);
        let blunder = (round.points - points - BLUNDER * placed as f32).max(0.0);
        Judged {
            position,
            points,
            traits,
            verdict: Verdict {
                appraised: round.judge.appraisal * points - blunder,
                correction: round.judge.correction(&position, &traits),
                foresight: 0.0,
            },
        }
    }
}
