//! `tilejudge replay --bot`: plays a logged deal again, up to the first move that differs.

use std::path::Path;

use anyhow::{Context, Result};

use super::options::GameFlags;

use super::{bot, console, with_game};
use crate::entrants::{Built, Entry};
use crate::games::{FullGame, Refusal};
use crate::process::{Sandbox, Supervisor};
use crate::protocol::{Prompt, Start};
use crate::records::{Ending, LogReader, TurnRecord};
use crate::referee::{self, ChildPlayer, Mismatch, Observer, Player, Reply, Stop, Supervision};
use crate::tournament::{self, FaultReport};
use crate::{deals, reports, text};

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
    pub fn play(&mut self, path: &Path) -> Result<(String, bool)> {
        let mut log = LogReader::open(path)?;
        let game = log.header().game.clone();
        with_game!(&game, G => self.compare::<G>(&mut log))
    }

    fn compare<G: FullGame>(&mut self, log: &mut LogReader) -> Result<(String, bool)> {
        let mut script = LoggedGame::<G> {
            dealt: Vec::new(),
            moves: Vec::new(),
            kept: 0,
        };
        let (logged, is_seed_checked) = referee::replay::<G>(log, &mut script)?;
        let mut header = log.header().clone();
        header.settings = self.flags.settings::<G>(header.settings)?;
        let (built, sandbox) = match &mut self.built {
            Some(built) => built,
            unbuilt => {
                let catalogue = bot::catalogue::<G>(&header.settings);
                let (entry, options) = (Entry::parse(self.spec, &catalogue)?, self.flags.build());
                let built = tournament::build_one(
                    entry,
                    &header.settings,
                    options,
                    &mut self.supervisor,
                    console::notify,
                );
                unbuilt.insert(built?)
            }
        };
        let confined = built.launch(sandbox.as_ref())?;
        let supervision = Supervision::default();
        let child = ChildPlayer::spawn(
            &mut self.supervisor,
            Ok(&confined.launch),
            &header.settings,
            supervision,
        )?;
        let place = log.path().display().to_string();
        let mut player = ComparedPlayer {
            child,
            moves: &script.moves,
            logged: &logged.ending,
            place: &place,
        };
        let mut dealt = script.dealt.iter().copied();
        let mut dealer = deals::built_in::<G>(&header.generator)?
            .map(|generator| (generator.start)(header.seed));
        let deal = |_: &G| match &mut dealer {
            Some(dealer) => Ok(dealer()),
            None => dealt
                .next()
                .with_context(|| past_the_end(&place, &logged.ending)),
        };
        let outcome = referee::play(&header, deal, &mut player, &mut ())?;

        let (now, then) = (&outcome.ending, &logged.ending);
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

/// A log's deal and moves.
struct LoggedGame<G: FullGame> {
    dealt: Vec<G::Item>,
    moves: Vec<G::Move>,
    /// How many of the visible items the last move left.
    kept: usize,
}

impl<G: FullGame> Observer<G> for LoggedGame<G> {
    fn asked(&mut self, game: &G, _prompt: &Prompt<'_>) {
        self.dealt.extend(&game.dealt()[self.kept..]);
    }

    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.moves.push(record.chosen.clone());
        self.kept = game.dealt().len();
    }
}

/// A bot, stopped as soon as it leaves the log.
struct ComparedPlayer<'a, G: FullGame> {
    child: ChildPlayer<'a>,
    moves: &'a [G::Move],
    logged: &'a Ending,
    place: &'a str,
}

impl<G: FullGame> Player<G> for ComparedPlayer<'_, G> {
    fn start(&mut self, start: &Start) -> Result<(), Stop> {
        Player::<G>::start(&mut self.child, start)
    }

    fn choose(
        &mut self,
        game: &G,
        prompt: &Prompt<'_>,
        reply: &mut Reply<G::Move>,
    ) -> Result<(), Stop> {
        self.child.choose(game, prompt, reply)?;
        let logged = self
            .moves
            .get(prompt.turn as usize - 1)
            .ok_or_else(|| past_the_end(self.place, self.logged))?;
        if G::is_same_move(logged, &reply.chosen) {
            return Ok(());
        }
        let shown = |chosen| serde_json::to_vec(chosen).map(|line| text::excerpt(&line, 400));
        let (place, turn, then, now) = (
            self.place,
            prompt.turn,
            shown(logged)?,
            shown(&reply.chosen)?,
        );
        Err(Mismatch(format!(
            "{place}: turn {turn} is the first difference\n  log: {then}\n  bot: {now}"
        ))
        .into())
    }

    fn explain(&mut self, refusal: &mut Refusal) {
        Player::<G>::explain(&mut self.child, refusal);
    }

    fn end(&mut self, game: &G, ending: &Ending) -> Result<()> {
        self.child.end(game, ending)
    }
}
