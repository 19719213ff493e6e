//! `tilejudge replay --bot`: plays a logged deal again, up to the first move that differs.

use std::path::Path;

use anyhow::{Context, Result};

use super::options::GameFlags;

use super::{bot, console};
use crate::entrants::{Built, Entry};
use crate::process::{Sandbox, Supervisor};
use crate::protocol::{Prompt, Start};
use crate::records::{Ending, LogReader, Refused};
use crate::referee::{
    self, ChildPlayer, Differs, GameKind, Mismatch, MoveList, Outcome, Player, Position, Reply,
    Stop, Supervision,
};
use crate::tournament::{self, FaultReport};
use crate::{reports, text};

/// The bot, built for the first log and kept for the rest.
pub(super) struct RerunBot<'a> {
    spec: &'a str,
    flags: &'a GameFlags,
    supervisor: Supervisor,
    built: Option<(Built, Option<Sandbox>)>,
}

impl<'a> RerunBot<'a> {
    pub fn new(spec: &'a str, flags: &'a GameFlags) -> Result<Self> {
        Ok(Self {
            spec,
            flags,
            supervisor: Supervisor::start(None)?,
            built: None,
        })
    }

    /// Plays a log's deal. Gives what to say of it, and whether its seed was checked.
    pub fn play(&mut self, given: Option<&dyn GameKind>, path: &Path) -> Result<(String, bool)> {
        let mut log = LogReader::open(path)?;
        let built_in = referee::built_in(&log.header().game).ok();
        let game = given.or(built_in.as_deref()).with_context(|| {
            format!(
                "playing {} needs its program: add --game DIR",
                log.header().game
            )
        })?;
        let mut moves = MoveList::default();
        let Outcome {
            mut position,
            ending: then,
        } = referee::replay_on(Some(game), &mut log, &mut [&mut moves])?;
        let is_seed_checked = position.is_dealt_from_seed();
        let mut header = log.header().clone();
        header.settings = self.flags.settings(game, header.settings)?;
        let (built, sandbox) = match &mut self.built {
            Some(built) => built,
            unbuilt => {
                let catalogue = bot::catalogue(game, &header.settings);
                let (entry, options) = (Entry::parse(self.spec, &catalogue)?, self.flags.build());
                let built = tournament::build_one(
                    game,
                    entry,
                    &header.settings,
                    options,
                    &mut self.supervisor,
                    console::notify,
                );
                unbuilt.insert(built?)
            }
        };
        let launch = built.launch(sandbox.as_ref())?;
        let supervision = Supervision::default();
        let child = ChildPlayer::spawn(
            &mut self.supervisor,
            Ok(&launch),
            &header.settings,
            supervision,
        )?;
        let place = log.path().display().to_string();
        let mut player = ComparedPlayer {
            child,
            moves: &moves.0,
            logged: &then,
            place: &place,
        };
        position.rewind(&header.settings.rules)?;
        let outcome = match referee::play(&header, position, &mut player, &mut []) {
            Err(error) if error.is::<Differs>() => {
                return Err(past_the_end(&place, &then).into());
            }
            outcome => outcome?,
        };

        let now = &outcome.ending;
        if (now.status, &now.reason, now.turns, now.score)
            != (then.status, &then.reason, then.turns, then.score)
        {
            let stderr = player.child.stderr;
            let difference = match now.status.is_fault() {
                true => reports::faults::describe("the bot", &FaultReport::new(&outcome, &stderr)),
                false => format!("the bot now scores {}", now.score),
            };
            let difference = anstream::adapter::strip_str(&difference);
            let logged = format!(
                "the log ends with {} ({}), on {}",
                then.status, then.reason, then.score
            );
            return Err(Mismatch(format!("{place}: {logged}, but {difference}")).into());
        }
        let moves = text::count(now.turns as usize, "move");
        Ok((
            format!("the bot played the same {moves}, and scored {}", now.score),
            is_seed_checked,
        ))
    }
}

fn past_the_end(place: &str, logged: &Ending) -> Mismatch {
    let Ending {
        status,
        reason,
        turns,
        ..
    } = logged;
    Mismatch(format!(
        "{place}: turn {}: the log ends with {status} ({reason}), but the bot now plays on",
        turns + 1
    ))
}

/// A bot, stopped as soon as it leaves the log.
struct ComparedPlayer<'a> {
    child: ChildPlayer<'a>,
    moves: &'a [Vec<u8>],
    logged: &'a Ending,
    place: &'a str,
}

impl Player for ComparedPlayer<'_> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        self.child.start(start)
    }

    fn choose(
        &mut self,
        position: &mut dyn Position,
        prompt: &Prompt<'_>,
        reply: &mut Reply,
    ) -> Result<(), Stop> {
        self.child.choose(position, prompt, reply)?;
        let logged = self
            .moves
            .get(prompt.turn as usize - 1)
            .ok_or_else(|| past_the_end(self.place, self.logged))?;
        if position.is_same_move(logged) {
            return Ok(());
        }
        let [then, now] = [logged, &position.chosen()].map(|line| text::excerpt(line, 400));
        let (place, turn) = (self.place, prompt.turn);
        Err(Mismatch(format!(
            "{place}: turn {turn} is the first difference\n  log: {then}\n  bot: {now}"
        ))
        .into())
    }

    fn explain(&mut self, position: &dyn Position, refusal: &mut Refused) {
        self.child.explain(position, refusal);
    }

    fn end(&mut self, position: &mut dyn Position, ending: &Ending) -> Result<()> {
        self.child.end(position, ending)
    }
}
