//! Finds entrants whose moves are those of another entrant, of the starter or of a built-in bot.
//!
//! It reads logs, and runs no entrant. A built-in bot plays in this process, once for the whole
//! class, and only for as long as it agrees with an entrant that no quicker built-in bot explains.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::protocol::{Prompt, Start};
use crate::records::{GameDigest, GameResult, Status, TurnRecord};
use crate::referee::{self, GameKind, InProcessBot, Observer, Position};
use crate::reports::Summary;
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
    pub by_label: HashMap<String, SameMoves>,
    /// The entrants that played, but have no log to compare.
    pub unchecked: usize,
}

#[derive(Clone, Default, Serialize)]
pub struct SameMoves {
    /// A built-in bot and the starter first, then other entrants.
    pub same_moves_as: Vec<String>,
    /// How many that list leaves out.
    more_same_moves: usize,
}

impl SameMoves {
    pub fn is_empty(&self) -> bool {
        self.same_moves_as.is_empty()
    }
}

impl fmt::Display for SameMoves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.same_moves_as.join("; ");
        match self.more_same_moves {
            0 => write!(f, "{named}"),
            more => write!(f, "{named} and {more} more"),
        }
    }
}

/// What an entrant's games say of its moves.
#[derive(Default)]
struct Entrant<'a> {
    /// For each deal, a number that stands for its game; none if that says nothing of its moves.
    games: Vec<Option<u64>>,
    /// Its legal moves, other than passes, in the logs that were read.
    moves: usize,
    /// The games whose logs were read.
    logged: Vec<&'a GameResult>,
    team: Option<&'a str>,
}

/// The deals, by seed and then generator, so that the first few mix generators.
pub fn deals(results: &[GameResult]) -> Vec<(u64, &str)> {
    let deals = results.iter().map(|game| (game.seed, &*game.generator));
    Vec::from_iter(BTreeSet::from_iter(deals))
}

/// Whether a game would go the same way again. Clocks and memory depend on the machine.
fn is_repeatable(result: &GameResult) -> bool {
    ![Status::Timeout, Status::MemoryLimit].contains(&result.status)
}

/// The digests of one bot's games.
pub fn digests(game: &dyn GameKind, folder: &Path, results: &[GameResult]) -> Vec<GameDigest> {
    let mut digests = Vec::new();
    for result in results
        .iter()
        .filter(|game| is_repeatable(game) && game.turns > 0)
    {
        digests.extend(
            Digester::read(game, folder, result).map(|digester| GameDigest {
                generator: result.generator.to_string(),
                seed: result.seed.to_string(),
                moves: digester.digest(),
            }),
        );
    }
    digests
}

pub fn find(summary: &Summary) -> Copies {
    let (run, deals) = (summary.run, deals(summary.results));
    let starter = Vec::from_iter(deals.iter().take(DEALS_COMPARED).map(|&(seed, generator)| {
        let mut games = run.class.starter.iter();
        let game = games.find(|game| game.generator == generator && game.seed == seed.to_string());
        game.map(|game| game.moves)
    }));
    let mut entrants = BTreeMap::new();
    // A built-in bot that was entered is named as a built-in bot, and is no copy of itself.
    for bot in run.bots.iter().filter(|bot| !bot.is_built_in()) {
        // An interrupted run must still write its standings, and soon.
        if process::check_interrupt().is_err() {
            return Copies::default();
        }
        entrants.insert(&bot.label, Entrant::read(summary, &bot.label, &deals));
    }

    let (mut copies, mut references) = (Copies::default(), References::new());
    for (&label, entrant) in &entrants {
        let has_played = summary.games_of(label).iter().any(|game| game.turns > 0);
        copies.unchecked += usize::from(has_played && entrant.logged.is_empty());
        let is_starter = agree(&entrant.games, &starter);
        let built_in = entrant.same_built_in(summary, is_starter, &mut references);
        let mut same_moves_as = Vec::from_iter(built_in);
        if is_starter {
            same_moves_as.push("starter".into());
        }
        let others = entrants
            .iter()
            .filter(|(other, rival)| entrant.copies(rival) && **other != label);
        let mut others = others.map(|(other, _)| other);
        let named = others.by_ref().take(MOST_NAMED - same_moves_as.len());
        same_moves_as.extend(named.map(|other| other.to_string()));
        let same = SameMoves {
            same_moves_as,
            more_same_moves: others.count(),
        };
        copies.by_label.insert(label.clone(), same);
    }
    copies
}

/// Whether two bots played the same wherever both are known, which must include some moves.
fn agree(one: &[Option<u64>], other: &[Option<u64>]) -> bool {
    let known = || one.iter().zip(other).map(|(one, other)| one.zip(*other));
    known().flatten().all(|(one, other)| one == other)
        && known().take(DEALS_COMPARED).any(|pair| pair.is_some())
}

impl<'a> Entrant<'a> {
    fn read(summary: &Summary<'a>, label: &str, deals: &[(u64, &str)]) -> Self {
        let student = summary.run.class.students.get(label);
        let mut entrant = Self {
            games: vec![None; deals.len()],
            team: student
                .map(|student| &*student.team)
                .filter(|team| !team.is_empty()),
            ..Self::default()
        };
        for &result in summary.games_of(label) {
            let deal = deals.partition_point(|&deal| deal < (result.seed, &result.generator));
            let digest = if deal >= DEALS_COMPARED {
                u64::from(result.turns) << 32 | u64::from(result.score as u32)
            } else if let Some(digester) = Digester::read(&*summary.game, summary.folder, result) {
                entrant.moves += digester.moves;
                entrant.logged.push(result);
                digester.digest()
            } else {
                continue;
            };
            entrant.games[deal] = is_repeatable(result).then_some(digest);
        }
        entrant
    }

    fn copies(&self, other: &Self) -> bool {
        self.moves.min(other.moves) >= FEWEST_MOVES
            && agree(&self.games, &other.games)
            && (self.team.is_none() || self.team != other.team)
    }

    /// The quickest built-in bot that makes all of the entrant's logged moves.
    fn same_built_in(
        &self,
        summary: &Summary,
        is_starter: bool,
        references: &mut References<'a>,
    ) -> Option<String> {
        let (game, folder) = (&*summary.game, summary.folder);
        if self.moves == 0 || self.logged.iter().all(|result| result.status != Status::Ok) {
            return None;
        }
        // A bot that searches is slow, and is not tried on moves that the starter explains.
        let tried = bots::ALL
            .iter()
            .filter(|bot| !(bot.has_effort && is_starter));
        let mut built_ins = tried.flat_map(|bot| {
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
        if bot.is_none() {
            *bot = self.game.bot(name, start, effort).ok();
        }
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
        let bytes = self.boards.finalize().into_iter().take(6);
        bytes.fold(0, |number, byte| number << 8 | u64::from(byte))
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
