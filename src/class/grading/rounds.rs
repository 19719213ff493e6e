//! `--since`: how each entrant has changed since an earlier round.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use log::warn;

use super::figure;
use crate::records::{GameResult, RunFile};
use crate::statistics::Standing;
use crate::text::{self, count};
use crate::{reports, tournament};

/// Two rounds, over only the entrants and the deals that they share.
pub struct Changes {
    /// Then and now, by today's label.
    by_bot: HashMap<Arc<str>, [Standing; 2]>,
    /// How many deals both rounds played. With none, means are not compared, and ranks are by shared generators.
    pub shared_deals: usize,
}

impl Changes {
    /// Also gives each entrant of `run` the alias that it had in the earlier round.
    pub fn since(folder: &Path, run: &mut RunFile, results: &[GameResult]) -> Result<Self> {
        let (old, old_results) = tournament::read_run(folder)?;
        let shown = folder.display();
        let (game, rules) = (&run.game, &run.settings.rules);
        let (old_game, old_rules) = (&old.game, &old.settings.rules);
        ensure!(
            (game, rules) == (old_game, old_rules),
            "--since {shown} is {old_game} under the rules {old_rules}, and this run is {game} under {rules}: their scores cannot be compared"
        );
        let labels = same_entrants(&old, run);
        let mut aliases = Vec::new();
        for (then, now) in &labels {
            if let Some(alias) = old.class.aliases.get(*then) {
                aliases.push((now.clone(), alias.clone()));
            }
        }
        aliases.extend(std::mem::take(&mut run.class.aliases));
        run.class.adopt_aliases(aliases);

        let then = old_results.into_iter().filter_map(|game| {
            let bot = labels.get(&*game.bot)?.as_str().into();
            Some(GameResult { bot, ..game })
        });
        let changes = Self::between([then.collect(), results.to_vec()], &old, run);
        ensure!(
            !changes.by_bot.is_empty(),
            "--since {shown} has no entrant that played a generator of this run in both, so nothing can be compared"
        );
        if changes.shared_deals == 0 {
            warn!(
                "the two rounds share no deal, so only ranks are compared: to compare scores, give both the same --seeds"
            );
        }
        warn_of_differences(&old, run, &labels);
        Ok(changes)
    }

    /// Both rounds' games have today's labels, and both are ranked by today's settings.
    fn between(mut rounds: [Vec<GameResult>; 2], old: &RunFile, run: &RunFile) -> Self {
        let is_same_generator = |name: &str| {
            let (Some(then), Some(now)) = (old.generator(name), run.generator(name)) else {
                return false;
            };
            let [old_files, files] = [then, now].map(|each| each.fingerprint.files.values());
            now.other_command(then).is_none() && files.eq(old_files)
        };
        for games in &mut rounds {
            games.retain(|game| is_same_generator(&game.generator));
        }
        let deals = &deals_of(&rounds[0]) & &deals_of(&rounds[1]);
        for games in &mut rounds {
            games.retain(|game| {
                deals.is_empty() || deals.contains(&(game.generator.clone(), game.seed))
            });
        }
        let bots = &complete_bots(&rounds[0]) & &complete_bots(&rounds[1]);
        let [then, now] = rounds.map(|mut games| {
            games.retain(|game| bots.contains(&game.bot));
            let mut rows = reports::standings(run, &games).rows;
            rows.sort_by_key(|row| row.bot.clone());
            rows
        });
        let pairs = then.into_iter().zip(now);
        Self {
            by_bot: pairs
                .map(|(then, now)| (now.bot.clone(), [then, now]))
                .collect(),
            shared_deals: deals.len(),
        }
    }

    /// The change in a bot's mean on the shared deals, with its sign.
    pub fn of_mean(&self, bot: &str) -> Option<String> {
        let [then, now] = self.by_bot.get(bot).filter(|_| self.shared_deals > 0)?;
        let change = figure(now.mean - then.mean);
        let plus = if change.starts_with('-') { "" } else { "+" };
        Some(format!("{plus}{change}"))
    }

    /// The places that a bot has gained or lost among those in both rounds.
    pub fn of_rank(&self, bot: &str) -> Option<String> {
        let [then, now] = self.by_bot.get(bot)?;
        let (then, now) = (then.rank?, now.rank?);
        Some(match then.abs_diff(now) {
            0 => "no change".into(),
            places if now < then => format!("up {}", count(places, "place")),
            places => format!("down {}", count(places, "place")),
        })
    }

    pub(super) fn standings(&self, bot: &str) -> Option<&[Standing; 2]> {
        self.by_bot.get(bot)
    }
}

/// What else differs between the rounds, and who has sent nothing new.
fn warn_of_differences(old: &RunFile, run: &RunFile, labels: &HashMap<&str, String>) {
    let had =
        |what: &str| warn!("the earlier round had {what}, which may account for some changes");
    for (setting, ..) in old.settings.differences(&run.settings) {
        had(&old.settings.describe(setting));
    }
    if old.game_conflict(run).is_some() {
        had("another version of the game");
    }
    let mut unchanged = Vec::new();
    for (then, now) in labels {
        let work = run.class.imports.get(now);
        if work.is_some() && work == old.class.imports.get(*then) {
            unchanged.push(now.clone());
        }
    }
    if !unchanged.is_empty() {
        unchanged.sort();
        let named = text::some_of(&unchanged, 20, ", ");
        warn!("these have sent no new work since the earlier round: {named}");
    }
}

/// Today's label for each label of `old`. Students are known by label and name, or else by their ids.
fn same_entrants<'a>(old: &'a RunFile, run: &RunFile) -> HashMap<&'a str, String> {
    let ids = |run: &RunFile, label: &str| {
        let people = run.class.students.get(label)?.people();
        Some(BTreeSet::from_iter(
            people.iter().map(|person| person.id.clone()),
        ))
    };
    let name = |run: &RunFile, label: &str| Some(run.class.students.get(label)?.name.clone());
    let mut untaken = HashSet::<&str>::from_iter(run.bots.iter().map(|bot| &*bot.label));
    let with_ids = untaken
        .iter()
        .filter_map(|&now| Some((ids(run, now)?, now)));
    let (by_ids, mut labels) = (HashMap::<_, _>::from_iter(with_ids), HashMap::new());
    let thens = || old.bots.iter().map(|bot| &*bot.label);
    for then in thens().filter(|then| name(old, then) == name(run, then)) {
        labels.extend(untaken.take(then).map(|now| (then, now.to_owned())));
    }
    for then in thens() {
        // Moodle gives its numbers to other students in each assignment.
        let is_lasting = |now: &&&str| {
            let student = &old.class.students[then].people()[0];
            student.moodle_number().is_none() || name(old, then) == name(run, now)
        };
        let now = ids(old, then)
            .and_then(|ids| by_ids.get(&ids))
            .filter(is_lasting);
        if let Some(now) = now.filter(|&now| !labels.contains_key(then) && untaken.remove(now)) {
            labels.insert(then, now.to_string());
        }
    }
    labels
}

fn deals_of(games: &[GameResult]) -> HashSet<(Arc<str>, u64)> {
    HashSet::from_iter(games.iter().map(|game| (game.generator.clone(), game.seed)))
}

/// The bots that played every deal among these games.
fn complete_bots(games: &[GameResult]) -> HashSet<Arc<str>> {
    let (deals, mut played) = (deals_of(games).len(), HashMap::<_, usize>::new());
    for game in games {
        *played.entry(game.bot.clone()).or_default() += 1;
    }
    played.retain(|_, count| *count == deals);
    played.into_keys().collect()
}
