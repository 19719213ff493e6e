//! One game: deal, ask a [`Player`], judge, and tell an [`Observer`].
//! A player's fault is a value; the referee's own failure is an error.

mod child;
mod limit;
mod observers;
mod replay;

use std::time::Duration;

use anyhow::Result;

pub use child::{ChildPlayer, IdleBot, Supervision};
pub use limit::Limit;
pub use observers::InputLines;
pub use replay::{Mismatch, replay};

use crate::games::{FullGame, PlayError, Refusal, RuleSet, State};
use crate::protocol::{End, MoveError, OnIllegal, Prompt, Start, bot_seed};
use crate::records::{Ending, LogHeader, Status, TurnRecord};

/// Why a player gave no move.
pub enum Stop {
    Fault(Fault),
    /// The game ends here for this reason, with no fault. A bot cannot ask for this.
    Quit(&'static str),
    /// The player is not at fault, and the game is not scored.
    Error(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub status: Status,
    pub reason: String,
    /// One line that says what happened and what to do.
    pub message: String,
    /// The time charged for the turn.
    pub time: Duration,
}

/// A player's answer. The same one is filled on every turn, so its buffers are reused.
#[derive(Default)]
pub struct Reply<Move> {
    pub chosen: Move,
    pub note: String,
    /// In whole microseconds, as the log has it.
    pub time: Duration,
}

/// A child process, a log being replayed, or a person.
pub trait Player<G: FullGame> {
    fn start(&mut self, start: &Start) -> Result<(), Stop>;

    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop>;

    /// May add to the message for a refused move, before anyone else sees it.
    fn explain(&mut self, _refusal: &mut Refusal) {}

    /// Hears the verdict on its move.
    fn hear(&mut self, _record: &TurnRecord<'_, G>) -> Result<()> {
        Ok(())
    }

    fn end(&mut self, game: &G, ending: &Ending) -> Result<()>;
}

/// Follows a game without changing it.
pub trait Observer<G: FullGame> {
    fn started(&mut self, _start: &Start) {}

    /// A turn has been dealt, and is about to be asked.
    fn asked(&mut self, _game: &G, _prompt: &Prompt<'_>) {}

    /// `game` is as the move left it.
    fn judged(&mut self, _game: &G, _record: &TurnRecord<'_, G>) {}

    fn ended(&mut self, _game: &G, _ending: &Ending) {}
}

/// A finished game.
pub struct Outcome<G: FullGame> {
    pub game: G,
    pub ending: Ending,
    /// The move that ended it, if that was illegal.
    pub illegal: Option<(G::Move, Refusal)>,
}

/// What the player of this game is told first.
pub fn start_message<G: FullGame>(header: &LogHeader) -> Result<Start> {
    let settings = &header.settings;
    let mut start = Start::new(G::NAME, &settings.rules, bot_seed(header.seed));
    start.parameters = RuleSet::parse::<G>(&settings.rules)?.parameters();
    start.limits = settings.limits;
    start.reuse = settings.reuse;
    Ok(start)
}

/// Plays one game. `deal` gives the next item, and may look at what has been dealt so far.
pub fn play<G: FullGame>(
    header: &LogHeader,
    mut deal: impl FnMut(&G) -> Result<G::Item>,
    player: &mut (impl Player<G> + ?Sized),
    observer: &mut (impl Observer<G> + ?Sized),
) -> Result<Outcome<G>> {
    let start = start_message::<G>(header)?;
    let mut current = GameInProgress {
        state: State::new(&start.rules)?,
        turns: 0,
        turns_sent: 0,
        illegal: None,
    };
    observer.started(&start);
    let played = player
        .start(&start)
        .and_then(|()| current.run(&start, &mut deal, player, observer));
    let (status, reason, message, unanswered_time) = match played {
        Ok(reason) | Err(Stop::Quit(reason)) => {
            (Status::Ok, reason.into(), String::new(), Duration::ZERO)
        }
        Err(Stop::Fault(fault)) => (fault.status, fault.reason, fault.message, fault.time),
        Err(Stop::Error(error)) => return Err(error),
    };
    let game = current.state.game().clone();
    let ending = Ending {
        score: game.score(),
        status,
        reason,
        message,
        turns: current.turns,
        turns_sent: current.turns_sent,
        unanswered_time,
    };
    player.end(&game, &ending)?;
    observer.ended(&game, &ending);
    Ok(Outcome {
        game,
        ending,
        illegal: current.illegal,
    })
}

struct GameInProgress<G: FullGame> {
    state: State<G>,
    /// The turns that were answered, if only with an illegal move.
    turns: u32,
    turns_sent: u32,
    illegal: Option<(G::Move, Refusal)>,
}

impl<G: FullGame> GameInProgress<G> {
    /// Plays turns until the game ends, and gives the reason.
    fn run(
        &mut self,
        start: &Start,
        deal: &mut impl FnMut(&G) -> Result<G::Item>,
        player: &mut (impl Player<G> + ?Sized),
        observer: &mut (impl Observer<G> + ?Sized),
    ) -> Result<&'static str, Stop> {
        let state = &mut self.state;
        let mut time_left = start.limits.game_ms.map(Duration::from_millis);
        let (mut reply, mut dealt, mut error) = (Reply::default(), Vec::new(), None);
        loop {
            if let Some(reason) = state.end_reason() {
                return Ok(reason);
            }
            while state.items_wanted() > 0 {
                state.deal(deal(state.game())?);
            }
            state.dealt().clone_into(&mut dealt);
            self.turns_sent += 1;
            let prompt = Prompt {
                turn: self.turns_sent,
                time_left,
                error: error.as_ref(),
            };
            observer.asked(state.game(), &prompt);
            player.choose(state.game(), &prompt, &mut reply)?;
            self.turns += 1;
            time_left = time_left.map(|left| left.saturating_sub(reply.time));

            let score_before = state.score();
            let mut refusal = match state.play(&reply.chosen) {
                Ok(_) => None,
                Err(PlayError::Refused(refusal)) => Some(refusal),
                Err(error) => return Err(error.into()),
            };
            let mut is_fatal = false;
            if let Some(refusal) = &mut refusal {
                is_fatal = refusal.illegal && start.limits.on_illegal != OnIllegal::Reject;
                if !is_fatal {
                    state.play(&G::Move::default())?;
                }
                if !refusal.illegal {
                    refusal.message += ", so the turn was lost";
                }
                player.explain(refusal);
            }
            let record = TurnRecord {
                turn: self.turns,
                dealt: &dealt,
                chosen: &reply.chosen,
                refusal: refusal.as_ref(),
                points: state.score() - score_before,
                score: state.score(),
                time: reply.time,
                note: &reply.note,
            };
            player.hear(&record)?;
            observer.judged(state.game(), &record);
            error = match refusal {
                None => None,
                Some(Refusal { rule, message, .. }) if !is_fatal => Some(MoveError {
                    rule: rule.into(),
                    message,
                }),
                Some(refusal) => {
                    let fault = Fault {
                        status: Status::IllegalMove,
                        reason: refusal.rule.into(),
                        message: refusal.message.clone(),
                        time: Duration::ZERO,
                    };
                    self.illegal = Some((reply.chosen, refusal));
                    return Err(Stop::Fault(fault));
                }
            };
        }
    }
}

fn end_message(ending: &Ending) -> End {
    End {
        score: ending.score,
        status: ending.status.to_string(),
        reason: ending.reason.clone(),
    }
}
