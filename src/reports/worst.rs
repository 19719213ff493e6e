//! A bot's worst deals, against the best score known on each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use log::warn;
use serde::Serialize;

use super::Summary;
use super::commands::{bot_flag, repeat_command, tournament_command, view_command};
use super::facts::GameFacts;
use crate::process::command_line::portable_path;
use crate::records::{self, GameResult, Status, as_string};
use crate::statistics::ScoreGap;
use crate::text;
use crate::tournament::KeptGames;

/// It serializes as the fields that `--json` adds.
#[derive(Serialize)]
pub struct Worst {
    worst_deals: Vec<WorstDeal>,
    /// For `--seeds file:`. There is none if the run's folder is read-only.
    seeds_file: Option<String>,
    /// Plays the seeds of that file again.
    #[serde(skip)]
    command: Option<String>,
}

#[derive(Serialize)]
struct WorstDeal {
    bot: String,
    generator: String,
    #[serde(serialize_with = "as_string")]
    seed: u64,
    score: i32,
    status: Status,
    reason: String,
    best: i32,
    /// A label in the run, or `@` and a tag.
    best_bot: String,
    /// `facts` and `score_gap` need the logs.
    facts: Option<GameFacts>,
    score_gap: Option<ScoreGap>,
    /// Views the game beside the best one, or plays it again if it has no log.
    command: String,
}

/// The best game on a deal: its bot's label or `@TAG`, its result, and the folder of its run.
type Best<'a> = (String, &'a GameResult, &'a Path);

impl Worst {
    /// For each bot, or `only` the one with this label or `@TAG`, the `count` deals on which it is
    /// furthest below the best game of any bot in the run or any kept version.
    pub fn find(summary: &Summary<'_>, only: Option<&str>, count: usize) -> Result<Self> {
        let (run, results) = (summary.run, summary.results);
        let mut bots = Vec::from_iter(summary.standings.rows.iter().map(|row| &*row.bot));
        if let Some(name) = only {
            let version = run.bots.iter().find(|bot| bot.command == name);
            let mut labels = [name].into_iter().chain(version.map(|bot| &*bot.label));
            let label = labels.find(|label| bots.contains(label));
            bots = vec![label.ok_or_else(|| text::unknown("bot", name, &bots))?];
        }
        let score = |game: &GameResult| i64::from(run.fault_score.score(game));
        let versions = KeptGames::of_all(&run.game)?;
        let own = results.iter();
        let own = own.map(|game| (game.bot.to_string(), game, summary.folder));
        let kept = versions.iter().flat_map(|kept| {
            let games = kept.comparable_with(run).into_values();
            games.map(|(game, folder)| (format!("@{}", kept.version.tag), game, folder))
        });
        let mut best = HashMap::<_, Best<'_>>::new();
        for rival in own.chain(kept) {
            let known = best.get(&rival.1.deal());
            if known.is_none_or(|known| score(rival.1) > score(known.1)) {
                best.insert(rival.1.deal(), rival);
            }
        }
        let mut worst_deals = Vec::new();
        for &bot in &bots {
            let mut games = summary.games_of(bot).to_vec();
            let gap = |game: &GameResult| score(best[&game.deal()].1) - score(game);
            games.sort_by_key(|&game| (Reverse(gap(game)), score(game), game.key()));
            let describe = |game| WorstDeal::new(summary, game, &best[&game.deal()]);
            worst_deals.extend(games.into_iter().take(count).map(describe));
        }

        let path = summary.folder.join("worst-seeds.txt");
        let seeds = BTreeSet::from_iter(worst_deals.iter().map(|deal| deal.seed));
        let lines = String::from_iter(seeds.iter().map(|seed| format!("{seed}\n")));
        let played = BTreeSet::from_iter(results.iter().map(|game| game.seed));
        let is_played = |line: &str| line.parse().is_ok_and(|seed| played.contains(&seed));
        let saved = records::check_replaceable(&path, |old| old.lines().all(is_played))
            .and_then(|()| records::save(&path, lines))
            .inspect_err(|error| warn!("{error:#}"));
        let seeds_file = saved.is_ok().then(|| portable_path(&path));
        let records = run.bots.iter().filter(|bot| bots.contains(&&*bot.label));
        let specs = records.map(bot_flag).collect();
        let command = (seeds_file.as_ref().filter(|_| !seeds.is_empty()))
            .map(|file| tournament_command(run, specs, &format!("file:{file}")));
        Ok(Self {
            worst_deals,
            seeds_file,
            command,
        })
    }

    /// A section for each bot. It ends with a newline.
    pub fn text(&self) -> String {
        let section = |deals: &[WorstDeal]| {
            let (bot, lines) = (&deals[0].bot, deals.iter().map(WorstDeal::text));
            format!("The worst deals of {bot}, against the best known:\n")
                + &String::from_iter(lines)
        };
        let by_bot = self.worst_deals.chunk_by(|one, next| one.bot == next.bot);
        let again =
            (self.command.iter()).map(|line| format!("To play these seeds again:\n  {line}\n"));
        text::printable(&Vec::from_iter(by_bot.map(section).chain(again)).join("\n")).into()
    }
}

impl WorstDeal {
    fn new(summary: &Summary<'_>, own: &GameResult, (name, best, origin): &Best<'_>) -> Self {
        let Summary { folder, run, .. } = summary;
        let rule = run.fault_score;
        let is_beaten = rule.score(best) > rule.score(own);
        let facts = GameFacts::read(folder, own);
        let best_facts = GameFacts::read(origin, best).filter(|_| is_beaten);
        let (mut score_gap, mut logs) = (None, vec![folder.join(&own.log)]);
        if let (Some(ours), Some(theirs)) = (&facts, best_facts) {
            let parts = [
                &ours.counted_parts(own, rule),
                &theirs.counted_parts(best, rule),
            ];
            score_gap = ScoreGap::new([&own.bot, name], &[parts]);
            logs.push(origin.join(&best.log));
        }
        Self {
            bot: own.bot.to_string(),
            generator: own.generator.to_string(),
            seed: own.seed,
            score: rule.score(own),
            status: own.status,
            reason: own.reason.to_string(),
            best: rule.score(best),
            best_bot: if is_beaten { name } else { &*own.bot }.into(),
            command: match facts {
                Some(_) => view_command(logs.into_iter()),
                None => repeat_command(run, own),
            },
            facts,
            score_gap,
        }
    }

    fn text(&self) -> String {
        let standing = match i64::from(self.best) - i64::from(self.score) {
            0 => "the best known".into(),
            gap => format!("{gap} below the {} of {}", self.best, self.best_bot),
        };
        let mut lines = vec![format!(
            "\n  {}, seed {}: {}, {standing}; {} ({})",
            self.generator, self.seed, self.score, self.status, self.reason
        )];
        lines.extend(self.score_gap.iter().map(ScoreGap::to_string));
        lines.extend(self.facts.iter().flat_map(GameFacts::lines));
        lines.push(self.command.clone());
        lines.join("\n    ") + "\n"
    }
}
