//! A bot's worst deals, against the best score known on each.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::commands::{repeat_command, view_command};
use super::facts::GameFacts;
use crate::records::{FaultScore, GameResult, RunFile, Status, as_string};
use crate::statistics::ScoreGap;
use crate::tournament::{DealKeys, KeptGames};

#[derive(Serialize)]
pub struct WorstDeal {
    pub bot: String,
    generator: String,
    #[serde(serialize_with = "as_string")]
    pub seed: u64,
    score: i32,
    status: Status,
    reason: String,
    best: i32,
    /// A label in the run, or `@` and a tag.
    best_bot: String,
    /// It and `score_gap` are known only from logs.
    facts: Option<GameFacts>,
    score_gap: Option<ScoreGap>,
    /// Views the game beside the best one, or plays it again if it has no log.
    command: String,
}

/// A game that may lie in another folder.
#[derive(Clone)]
struct Rival<'a> {
    name: String,
    folder: &'a Path,
    result: &'a GameResult,
}

/// A run, and the kept versions that may have done better on its deals.
pub struct Known<'a> {
    pub folder: &'a Path,
    pub run: &'a RunFile,
    pub results: &'a [GameResult],
    pub versions: &'a [KeptGames],
    pub rule: FaultScore,
}

impl<'a> Known<'a> {
    /// For each of `bots`, the `count` deals with the widest gaps, and then the lowest scores.
    pub fn worst_deals(&self, bots: &[&str], count: usize) -> Vec<WorstDeal> {
        let best = self.best_games();
        let mut games_of = HashMap::<&str, Vec<_>>::new();
        for result in self.results {
            let best = &best[&(&*result.generator, result.seed)];
            games_of
                .entry(&result.bot)
                .or_default()
                .push((result, best));
        }
        let worst = bots.iter().flat_map(|bot| {
            let mut games = games_of.remove(bot).unwrap_or_default();
            games.sort_by_key(|(own, best)| {
                let [score, best] =
                    [own, &best.result].map(|game| i64::from(self.rule.score(game)));
                (Reverse(best - score), score, own.key())
            });
            games.into_iter().take(count)
        });
        worst.map(|(own, best)| self.describe(own, best)).collect()
    }

    fn best_games(&self) -> HashMap<(&'a str, u64), Rival<'a>> {
        let mut best = HashMap::<_, Rival<'a>>::new();
        let mut offer = |deal, rival: Rival<'a>| {
            let score = |game: &Rival<'_>| self.rule.score(game.result);
            if best
                .get(&deal)
                .is_none_or(|known| score(&rival) > score(known))
            {
                best.insert(deal, rival);
            }
        };
        let (keys, folder) = (DealKeys::new(self.run), self.folder);
        for result in self.results {
            let (deal, name) = ((&*result.generator, result.seed), result.bot.to_string());
            offer(
                deal,
                Rival {
                    name,
                    folder,
                    result,
                },
            );
            let key = keys.of(deal.0, deal.1);
            for kept in self.versions {
                if let Some(game) = key.as_ref().and_then(|key| kept.games.get(key)) {
                    let (name, folder, result) = (
                        format!("@{}", kept.version.tag),
                        &*game.folder,
                        &game.result,
                    );
                    offer(
                        deal,
                        Rival {
                            name,
                            folder,
                            result,
                        },
                    );
                }
            }
        }
        best
    }

    fn describe(&self, own: &GameResult, best: &Rival<'_>) -> WorstDeal {
        let [score, best_score] = [own, best.result].map(|game| self.rule.score(game));
        let rival = (best_score > score).then_some(best);
        let facts = GameFacts::read(self.folder, own);
        let rival_facts = rival.and_then(|rival| GameFacts::read(rival.folder, rival.result));
        let score_gap = facts
            .as_ref()
            .zip(rival_facts.as_ref())
            .and_then(|(ours, theirs)| {
                let parts = [
                    &ours.counted_parts(own, self.rule),
                    &theirs.counted_parts(best.result, self.rule),
                ];
                ScoreGap::new([&own.bot, &best.name], &[parts])
            });
        let command = match facts {
            None => repeat_command(self.run, &own.bot, &own.generator, own.seed),
            Some(_) => {
                let other = rival_facts.map(|_| best.folder.join(&best.result.log));
                view_command([self.folder.join(&own.log)].into_iter().chain(other))
            }
        };
        WorstDeal {
            bot: own.bot.to_string(),
            generator: own.generator.to_string(),
            seed: own.seed,
            score,
            status: own.status,
            reason: own.reason.to_string(),
            best: best_score,
            best_bot: rival.map_or(own.bot.to_string(), |rival| rival.name.clone()),
            facts,
            score_gap,
            command,
        }
    }
}

/// A section for each bot. It ends with a newline.
pub fn text(deals: &[WorstDeal]) -> String {
    let section = |deals: &[WorstDeal]| {
        let heading = format!(
            "The worst deals of {}, against the best known:\n",
            deals[0].bot
        );
        heading + &String::from_iter(deals.iter().map(WorstDeal::text))
    };
    Vec::from_iter(deals.chunk_by(|one, next| one.bot == next.bot).map(section)).join("\n")
}

impl WorstDeal {
    fn text(&self) -> String {
        let Self {
            generator,
            seed,
            score,
            status,
            reason,
            best,
            best_bot,
            ..
        } = self;
        let standing = match i64::from(*best) - i64::from(*score) {
            0 => "the best known".into(),
            gap => format!("{gap} below the {best} of {best_bot}"),
        };
        let mut lines = vec![format!(
            "\n  {generator}, seed {seed}: {score}, {standing}; {status} ({reason})"
        )];
        lines.extend(self.score_gap.iter().map(ScoreGap::to_string));
        lines.extend(self.facts.iter().flat_map(GameFacts::lines));
        lines.push(self.command.clone());
        lines.join("\n    ") + "\n"
    }
}
