//! One game: deal, ask a [`Player`], judge, and tell an [`Observer`].
//! A player's fault is a value; the referee's own failure is an error.

mod child;
mod limit;
mod observers;
mod replay;

use std::time::Duration;

use anyhow::Result;

pub use child::{ChildPlayer, Supervision};
pub use limit::Limit;
pub use observers::InputLines;
pub use replay::{Mismatch, replay};

use crate::games::{Game, Refusal};
use crate::protocol::{End, MoveError, OnIllegal, Prompt, Start, bot_seed};
use crate::records::{Ending, LogHeader, Status, TurnRecord};
use crate::text;

/// Why a player gave no move.
pub enum Stop {
    Fault(Fault),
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
pub trait Player<G: Game> {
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
pub trait Observer<G: Game> {
    fn started(&mut self, _start: &Start) {}

    /// A turn has been dealt, and is about to be asked.
    fn asked(&mut self, _game: &G, _prompt: &Prompt<'_>) {}

    /// `game` is as the move left it.
    fn judged(&mut self, _game: &G, _record: &TurnRecord<'_, G>) {}

    fn ended(&mut self, _game: &G, _ending: &Ending) {}
}

/// A finished game.
pub struct Outcome<G: Game> {
    pub game: G,
    pub ending: Ending,
    /// The move that ended it, if that was illegal.
    pub illegal: Option<(G::Move, Refusal)>,
}

/// A game under the named rules, with nothing dealt.
pub fn new_game<G: Game>(rules: &str) -> Result<G> {
    G::new(rules).ok_or_else(|| {
        let known: Vec<&str> = G::RULE_SETS.iter().map(|(name, _)| *name).collect();
        text::unknown(&format!("{} rule set", G::NAME), rules, &known)
    })
}

/// Plays one game. `deal` gives the next item, and may look at what has been dealt so far.
pub fn play<G: Game>(
    header: &LogHeader,
    mut deal: impl FnMut(&G) -> Result<G::Item>,
    player: &mut (impl Player<G> + ?Sized),
    observer: &mut (impl Observer<G> + ?Sized),
) -> Result<Outcome<G>> {
    let settings = &header.settings;
    let mut start = Start::new(G::NAME, &settings.rules, bot_seed(header.seed));
    start.limits = settings.limits;
    let mut bout = Bout {
        game: new_game::<G>(&settings.rules)?,
        turns: 0,
        turns_sent: 0,
        illegal: None,
    };
    observer.started(&start);
    let played = player
        .start(&start)
        .and_then(|()| bout.run(&start, &mut deal, player, observer));
    let Fault {
        status,
        reason,
        message,
        time,
    } = match played {
        Err(Stop::Error(error)) => return Err(error),
        Err(Stop::Fault(fault)) => fault,
        Ok(reason) => Fault {
            status: Status::Ok,
            reason: reason.into(),
            message: String::new(),
            time: Duration::ZERO,
        },
    };
    let Bout {
        game,
        turns,
        turns_sent,
        illegal,
    } = bout;
    let score = game.score();
    let ending = Ending {
        score,
        status,
        reason,
        message,
        turns,
        turns_sent,
        unanswered_time: time,
    };
    player.end(&game, &ending)?;
    observer.ended(&game, &ending);
    Ok(Outcome {
        game,
        ending,
        illegal,
    })
}

/// A game in progress.
struct Bout<G: Game> {
    game: G,
    turns: u32,
    turns_sent: u32,
    illegal: Option<(G::Move, Refusal)>,
}

impl<G: Game> Bout<G> {
    /// Plays turns until the game ends, and gives the reason.
    fn run(
        &mut self,
        start: &Start,
        deal: &mut impl FnMut(&G) -> Result<G::Item>,
        player: &mut (impl Player<G> + ?Sized),
        observer: &mut (impl Observer<G> + ?Sized),
    ) -> Result<&'static str, Stop> {
        let game = &mut self.game;
        let mut time_left = start.limits.game_ms.map(Duration::from_millis);
        let (mut reply, mut dealt, mut error) = (Reply::default(), Vec::new(), None);
        loop {
            if let Some(reason) = game.end_reason() {
                return Ok(reason);
            }
            for _ in 0..game.items_wanted() {
                game.deal(deal(game)?);
            }
            game.dealt().clone_into(&mut dealt);
            self.turns_sent += 1;
            let prompt = Prompt {
                turn: self.turns_sent,
                time_left,
                error: error.as_ref(),
            };
            observer.asked(game, &prompt);
            player.choose(game, &prompt, &mut reply)?;
            self.turns += 1;
            time_left = time_left.map(|left| left.saturating_sub(reply.time));

            let score_before = game.score();
            let mut refusal = game.play(&reply.chosen).err();
            let mut is_fatal = false;
            if let Some(refusal) = &mut refusal {
                player.explain(refusal);
                let is_forgiven = start.limits.on_illegal == OnIllegal::Reject;
                is_fatal =
                    refusal.illegal && !(is_forgiven && game.play(&G::Move::default()).is_ok());
            }
            let record = TurnRecord {
                turn: self.turns,
                dealt: &dealt,
                chosen: &reply.chosen,
                refusal: refusal.as_ref(),
                points: game.score() - score_before,
                score: game.score(),
                time: reply.time,
                note: &reply.note,
            };
            player.hear(&record)?;
            observer.judged(game, &record);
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
