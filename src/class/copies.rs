//! Finds entrants whose moves are those of another entrant, of the starter or of a built-in bot.
//!
//! It reads logs, and runs no entrant. A built-in bot plays in this process, once for the whole
//! class, and only for as long as some entrant's moves agree with its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::protocol::{Prompt, Start};
use crate::records::{BotRecord, GameDigest, GameResult, RunFile, Status, TurnRecord};
use crate::referee::{self, GameKind, InProcessBot, Observer, Position};
use crate::{bots, process};

/// Moves are compared on this many deals, and scores and lengths on the rest.
pub const DEALS_COMPARED: usize = 5;
/// Two entrants that place fewer pieces than this may agree by chance.
const FEWEST_MOVES: usize = 5;

/// What each entrant's moves are the same as.
#[derive(Default)]
pub struct Copies {
    /// By label: built-in bots and the starter first, then other entrants.
    pub same_as: BTreeMap<String, Vec<String>>,
    /// The entrants that played, but have no log to compare.
    pub unchecked: usize,
}

/// What is known so far of one entrant.
#[derive(Clone, Default)]
struct Entrant {
    /// For each deal, a number that stands for its game; none if that says nothing of its moves.
    games: Vec<Option<u64>>,
    /// Its legal moves, other than passes, in the logs that were read.
    moves: usize,
    logs_read: usize,
    has_played: bool,
    has_finished_a_game: bool,
    /// The numbers of the built-in bots whose moves it has made so far.
    built_ins: Vec<usize>,
}

/// The results of each deal, by seed and then generator, so that the first deals mix generators.
pub fn by_deal(results: &[GameResult]) -> BTreeMap<(u64, &str), Vec<&GameResult>> {
    let mut deals = BTreeMap::<_, Vec<_>>::new();
    for result in results {
        deals
            .entry((result.seed, &*result.generator))
            .or_default()
            .push(result);
    }
    deals
}

/// Whether a game would go the same way again. Clocks and memory depend on the machine.
fn is_repeatable(result: &GameResult) -> bool {
    ![Status::Timeout, Status::MemoryLimit].contains(&result.status)
}

/// The digests of one bot's games.
pub fn digests(game: &dyn GameKind, folder: &Path, results: &[GameResult]) -> Vec<GameDigest> {
    let digest = |result: &GameResult| {
        Some(GameDigest {
            generator: result.generator.to_string(),
            seed: result.seed.to_string(),
            moves: Follower::read(game, folder, result, Vec::new())?.digest(),
        })
    };
    let played = results
        .iter()
        .filter(|result| is_repeatable(result) && result.turns > 0);
    played.filter_map(digest).collect()
}

pub fn find(game: &dyn GameKind, folder: &Path, run: &RunFile, results: &[GameResult]) -> Copies {
    let built_ins: Vec<(&str, Option<u32>)> = (bots::ALL.iter())
        .flat_map(|bot| {
            [Some(None), bot.has_effort.then_some(Some(1))].map(|effort| Some((bot.name, effort?)))
        })
        .flatten()
        .collect();
    let deals = by_deal(results);
    let blank = Entrant {
        games: vec![None; deals.len()],
        built_ins: (0..built_ins.len()).collect(),
        ..Entrant::default()
    };
    let mut starter = blank.games.clone();
    let mut entrants = BTreeMap::<&str, Entrant>::new();
    for (deal, (&(seed, generator), games)) in deals.iter().enumerate() {
        let mut known = run.class.starter.iter().filter(|_| deal < DEALS_COMPARED);
        let known = known.find(|game| game.generator == generator && game.seed == seed.to_string());
        starter[deal] = known.map(|game| game.moves);
        let mut references: Vec<Reference> = built_ins.iter().map(Reference::new).collect();
        for result in games {
            // An interrupted run must still write its standings, and soon.
            if process::check_interrupt().is_err() {
                return Copies::default();
            }
            let entrant = entrants.entry(&result.bot).or_insert_with(|| blank.clone());
            entrant.has_played |= result.turns > 0;
            let digest = match deal < DEALS_COMPARED {
                true => entrant.follow(game, folder, result, &mut references),
                false => Some(u64::from(result.turns) << 32 | u64::from(result.score as u32)),
            };
            entrant.games[deal] = digest.filter(|_| is_repeatable(result));
        }
    }

    let teams: HashMap<&str, &str> = (run.class.students.iter())
        .filter(|(_, student)| !student.team.is_empty())
        .map(|(label, student)| (label.as_str(), student.team.as_str()))
        .collect();
    let mut copies = Copies::default();
    // A built-in bot that was entered is named as a built-in bot, and is no copy of itself.
    (run.bots.iter().filter(|bot| is_built_in(bot)))
        .for_each(|bot| drop(entrants.remove(&*bot.label)));
    for (&label, entrant) in &entrants {
        copies.unchecked += usize::from(entrant.has_played && entrant.logs_read == 0);
        let same_built_ins = entrant
            .built_ins
            .iter()
            .filter(|_| entrant.has_finished_a_game);
        let mut same_as: Vec<String> = same_built_ins
            .map(|&number| match built_ins[number] {
                (name, None) => format!("builtin:{name}"),
                (name, Some(effort)) => format!("builtin:{name} --effort {effort}"),
            })
            .collect();
        same_as.extend(agree(&entrant.games, &starter).then(|| "starter".into()));
        let team = teams.get(label);
        let rivals = entrants.iter().filter(|&(&other, rival)| {
            entrant.moves.min(rival.moves) >= FEWEST_MOVES
                && agree(&entrant.games, &rival.games)
                && other != label
                && (team.is_none() || team != teams.get(other))
        });
        same_as.extend(rivals.map(|(&other, _)| other.into()));
        if !same_as.is_empty() {
            copies.same_as.insert(label.into(), same_as);
        }
    }
    copies
}

fn is_built_in(bot: &BotRecord) -> bool {
    let name = bot.command.trim_start_matches("builtin:").split(' ').next();
    let has_no_files = !bot.submission && bot.fingerprint.files.is_empty();
    has_no_files && bots::ALL.iter().any(|built_in| Some(built_in.name) == name)
}

/// Whether two bots played the same wherever both are known, which must include some moves.
fn agree(one: &[Option<u64>], other: &[Option<u64>]) -> bool {
    let known = || one.iter().zip(other).map(|(one, other)| one.zip(*other));
    known().flatten().all(|(one, other)| one == other)
        && known().take(DEALS_COMPARED).any(|pair| pair.is_some())
}

impl Entrant {
    /// Reads one of its logs, and gives the digest.
    fn follow(
        &mut self,
        game: &dyn GameKind,
        folder: &Path,
        result: &GameResult,
        references: &mut [Reference],
    ) -> Option<u64> {
        let references = references.iter_mut().enumerate();
        let agreeing = references.filter(|(number, _)| self.built_ins.contains(number));
        let follower = Follower::read(game, folder, result, agreeing.collect())?;
        self.built_ins = follower
            .agreeing
            .iter()
            .map(|&(number, _)| number)
            .collect();
        self.moves += follower.moves;
        self.logs_read += 1;
        self.has_finished_a_game |= result.status == Status::Ok;
        Some(follower.digest())
    }
}

/// A built-in bot's game on one deal, as far as any entrant has followed it.
struct Reference {
    name: &'static str,
    effort: Option<u32>,
    bot: Option<InProcessBot>,
    answers: Vec<Vec<u8>>,
}

impl Reference {
    fn new(&(name, effort): &(&'static str, Option<u32>)) -> Self {
        Self {
            name,
            effort,
            bot: None,
            answers: Vec::new(),
        }
    }
}

/// Follows one log, beside the built-in bots that have agreed with it so far.
struct Follower<'a> {
    game: &'a dyn GameKind,
    agreeing: Vec<(usize, &'a mut Reference)>,
    /// Of the board after each move, which is the same however a move is written.
    boards: Sha256,
    view: Vec<u8>,
    moves: usize,
}

impl<'a> Follower<'a> {
    /// None if there is no sound log. `replay` is the command that says why.
    fn read(
        game: &'a dyn GameKind,
        folder: &Path,
        result: &GameResult,
        agreeing: Vec<(usize, &'a mut Reference)>,
    ) -> Option<Self> {
        let mut follower = Self {
            game,
            agreeing,
            boards: Sha256::new(),
            view: Vec::new(),
            moves: 0,
        };
        let (header, _) = referee::replay_result(folder, result, &mut [&mut follower]).ok()?;
        (header.game == game.name()).then_some(follower)
    }

    fn digest(self) -> u64 {
        // 48 bits, which any JSON reader keeps whole.
        let hash = self.boards.finalize();
        hash[..6]
            .iter()
            .fold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}

impl Observer for Follower<'_> {
    fn started(&mut self, _position: &mut dyn Position, start: &Start) {
        self.agreeing.retain_mut(|(_, reference)| {
            if reference.bot.is_none() {
                reference.bot = self.game.bot(reference.name, start, reference.effort).ok();
            }
            reference.bot.is_some()
        });
    }

    fn asked(&mut self, position: &dyn Position, prompt: &Prompt<'_>) {
        for (_, reference) in &mut self.agreeing {
            // All moves so far were the same, so this log's board is the built-in bot's too.
            if let Some(bot) = &mut reference.bot
                && reference.answers.len() < prompt.turn as usize
            {
                let mut line = Vec::new();
                referee::write_turn(&mut line, position, prompt);
                reference.answers.push(bot(&line).unwrap_or_default());
            }
        }
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        self.agreeing.retain(|(_, reference)| {
            position.is_same_move(&reference.answers[record.turn as usize - 1])
        });
        let is_legal = record.refusal.is_none();
        self.moves += usize::from(is_legal && !position.is_pass());
        self.view.clear();
        self.view.push(u8::from(is_legal));
        position.write_view(&mut self.view);
        self.boards.update(&self.view);
    }
}
