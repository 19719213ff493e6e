//! Finds entrants whose moves are those of another entrant, of the starter or of a built-in bot.
//!
//! It reads logs, and runs no entrant. A built-in bot plays in this process, once for the whole
//! class, and only for as long as it agrees with an entrant that no quicker built-in bot explains.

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
/// A list of copies names this many, so that a class that all sent the starter stays readable.
const MOST_NAMED: usize = 10;

/// What each entrant's moves are the same as.
#[derive(Default)]
pub struct Copies {
    /// By label: built-in bots and the starter first, then other entrants, and how many more there are.
    pub same_as: BTreeMap<String, (Vec<String>, usize)>,
    /// The entrants that played, but have no log to compare.
    pub unchecked: usize,
}

/// What is known so far of one entrant.
#[derive(Clone, Default)]
struct Entrant<'a> {
    /// For each deal, a number that stands for its game; none if that says nothing of its moves.
    games: Vec<Option<u64>>,
    /// Its legal moves, other than passes, in the logs that were read.
    moves: usize,
    /// The games whose logs were read.
    logged: Vec<&'a GameResult>,
    has_played: bool,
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
            moves: Digester::read(game, folder, result)?.digest(),
        })
    };
    let played = results
        .iter()
        .filter(|result| is_repeatable(result) && result.turns > 0);
    played.filter_map(digest).collect()
}

pub fn find(game: &dyn GameKind, folder: &Path, run: &RunFile, results: &[GameResult]) -> Copies {
    let deals = by_deal(results);
    let blank = Entrant {
        games: vec![None; deals.len()],
        ..Entrant::default()
    };
    let mut starter = blank.games.clone();
    let mut entrants = BTreeMap::<&str, Entrant>::new();
    for (deal, (&(seed, generator), games)) in deals.iter().enumerate() {
        let mut known = run.class.starter.iter().filter(|_| deal < DEALS_COMPARED);
        let known = known.find(|game| game.generator == generator && game.seed == seed.to_string());
        starter[deal] = known.map(|game| game.moves);
        for result in games {
            // An interrupted run must still write its standings, and soon.
            if process::check_interrupt().is_err() {
                return Copies::default();
            }
            let entrant = entrants.entry(&result.bot).or_insert_with(|| blank.clone());
            entrant.has_played |= result.turns > 0;
            let digest = match deal < DEALS_COMPARED {
                true => entrant.read_log(game, folder, result),
                false => Some(u64::from(result.turns) << 32 | u64::from(result.score as u32)),
            };
            entrant.games[deal] = digest.filter(|_| is_repeatable(result));
        }
    }

    let teams: HashMap<&str, &str> = (run.class.students.iter())
        .filter(|(_, student)| !student.team.is_empty())
        .map(|(label, student)| (label.as_str(), student.team.as_str()))
        .collect();
    let (mut copies, mut references) = (Copies::default(), References::new());
    // A built-in bot that was entered is named as a built-in bot, and is no copy of itself.
    (run.bots.iter().filter(|bot| is_built_in(bot)))
        .for_each(|bot| drop(entrants.remove(&*bot.label)));
    for (&label, entrant) in &entrants {
        copies.unchecked += usize::from(entrant.has_played && entrant.logged.is_empty());
        let mut same_as = Vec::from_iter(entrant.same_built_in(game, folder, &mut references));
        same_as.extend(agree(&entrant.games, &starter).then(|| "starter".into()));
        let team = teams.get(label);
        let mut rivals = entrants.iter().filter(|&(&other, rival)| {
            entrant.moves.min(rival.moves) >= FEWEST_MOVES
                && agree(&entrant.games, &rival.games)
                && other != label
                && (team.is_none() || team != teams.get(other))
        });
        let named = rivals.by_ref().take(MOST_NAMED - same_as.len());
        same_as.extend(named.map(|(&other, _)| other.into()));
        if !same_as.is_empty() {
            copies
                .same_as
                .insert(label.into(), (same_as, rivals.count()));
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

impl<'a> Entrant<'a> {
    /// Reads one of the entrant's logs, and returns its digest.
    fn read_log(
        &mut self,
        game: &dyn GameKind,
        folder: &Path,
        result: &'a GameResult,
    ) -> Option<u64> {
        let digester = Digester::read(game, folder, result)?;
        self.moves += digester.moves;
        self.logged.push(result);
        Some(digester.digest())
    }

    /// The quickest built-in bot that makes all of the entrant's logged moves.
    fn same_built_in(
        &self,
        game: &dyn GameKind,
        folder: &Path,
        references: &mut References<'a>,
    ) -> Option<String> {
        if self.moves == 0 || self.logged.iter().all(|result| result.status != Status::Ok) {
            return None;
        }
        let mut built_ins = bots::ALL.iter().flat_map(|bot| {
            let lowest = bot.has_effort.then_some((bot.name, Some(1)));
            lowest.into_iter().chain([(bot.name, None)])
        });
        let (name, effort) = built_ins.find(|&built_in| {
            self.logged.iter().all(|result| {
                let key = (built_in, &*result.generator, result.seed);
                let reference = references.entry(key).or_default();
                let mut follower = Follower {
                    game,
                    built_in,
                    reference,
                    agrees: true,
                };
                process::check_interrupt().is_ok()
                    && referee::replay_result(folder, result, &mut [&mut follower]).is_ok()
                    && follower.agrees
            })
        })?;
        let flag = effort.map(|effort| format!(" --effort {effort}"));
        Some(format!("builtin:{name}{}", flag.unwrap_or_default()))
    }
}

/// A built-in bot's name and effort.
type BuiltIn = (&'static str, Option<u32>);

/// By built-in bot, generator and seed.
type References<'a> = HashMap<(BuiltIn, &'a str, u64), Reference>;

/// A built-in bot's game on one deal, as far as any entrant has followed it.
#[derive(Default)]
struct Reference {
    bot: Option<InProcessBot>,
    answers: Vec<Vec<u8>>,
}

/// Follows one log beside a built-in bot, for as long as the two agree.
struct Follower<'a> {
    game: &'a dyn GameKind,
    built_in: BuiltIn,
    reference: &'a mut Reference,
    agrees: bool,
}

impl Observer for Follower<'_> {
    fn started(&mut self, _position: &mut dyn Position, start: &Start) {
        let ((name, effort), bot) = (self.built_in, &mut self.reference.bot);
        *bot = bot
            .take()
            .or_else(|| self.game.bot(name, start, effort).ok());
        self.agrees = bot.is_some();
    }

    fn asked(&mut self, position: &dyn Position, prompt: &Prompt<'_>) {
        // All moves so far were the same, so this log's board is the built-in bot's too.
        let is_new = self.agrees && self.reference.answers.len() < prompt.turn as usize;
        if let Some(bot) = self.reference.bot.as_mut().filter(|_| is_new) {
            let mut line = Vec::new();
            referee::write_turn(&mut line, position, prompt);
            self.reference.answers.push(bot(&line).unwrap_or_default());
        }
    }

    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let answers = &self.reference.answers;
        self.agrees = self.agrees && position.is_same_move(&answers[record.turn as usize - 1]);
    }
}

/// Hashes the board after each move of a log, which is the same however a move is written.
#[derive(Default)]
struct Digester {
    boards: Sha256,
    view: Vec<u8>,
    /// A program's view need not show what a move did, so its score and its board are hashed too.
    is_program: bool,
    moves: usize,
}

impl Digester {
    /// None if there is no sound log. `replay` is the command that says why.
    fn read(game: &dyn GameKind, folder: &Path, result: &GameResult) -> Option<Self> {
        let mut digester = Self {
            is_program: game.program().is_some(),
            ..Self::default()
        };
        let (header, _) = referee::replay_result(folder, result, &mut [&mut digester]).ok()?;
        (header.game == game.name()).then_some(digester)
    }

    fn digest(self) -> u64 {
        // 48 bits, which any JSON reader keeps whole.
        let hash = self.boards.finalize();
        hash[..6]
            .iter()
            .fold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}

impl Observer for Digester {
    fn judged(&mut self, position: &mut dyn Position, record: &TurnRecord<'_>) {
        let is_legal = record.refusal.is_none();
        self.moves += usize::from(is_legal && !position.is_pass());
        self.view.clear();
        self.view.push(u8::from(is_legal));
        position.write_view(&mut self.view);
        self.boards.update(&self.view);
        if self.is_program {
            self.boards.update(record.score.to_le_bytes());
            self.boards.update(position.draw());
        }
    }
}
