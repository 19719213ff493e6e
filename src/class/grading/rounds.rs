//! `--since`: how each entrant has changed since an earlier round.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{figure, games_by_bot};
use crate::records::{GameResult, RunFile};
use crate::statistics::{Standing, Standings};
use crate::text::count;
use crate::{reports, tournament};

/// Two rounds, over only the entrants and the deals that they share.
pub struct Changes {
    /// By today's label.
    by_bot: HashMap<String, [Standing; 2]>,
    /// How many deals both rounds played. With none, means are not compared, and ranks are by shared generators.
    pub shared_deals: usize,
    /// What the earlier round had that this one has not, such as another time limit.
    pub differences: Vec<String>,
}

impl Changes {
    /// Also gives each entrant of `run` the alias that it had in the earlier round.
    pub fn since(folder: &Path, run: &mut RunFile, results: &[GameResult]) -> Result<Self> {
        let (old, mut old_results) = tournament::read_run(folder)?;
        let shown = folder.display();
        let [was, is] = [&old, &*run].map(|run| (&run.game, &run.settings.rules));
        ensure!(
            was == is,
            "--since {shown} is {} under the rules {}, and this run is {} under {}: their scores cannot be compared",
            was.0,
            was.1,
            is.0,
            is.1
        );
        let [was, is] = [&old, &*run].map(|run| run.game_folder.as_ref().map(|it| &it.files));
        let differences = old.settings.differences(&run.settings).into_iter();
        let differences = differences.map(|(setting, ..)| old.settings.describe(setting));
        let differences = differences
            .chain((was != is).then(|| "another version of the game".into()))
            .collect();
        let labels = same_entrants(&old, run);
        let aliases = labels
            .iter()
            .filter_map(|(then, now)| Some((now.clone(), old.class.aliases.get(*then)?.clone())));
        let mut aliases: Vec<_> = aliases.collect();
        aliases.extend(std::mem::take(&mut run.class.aliases));
        run.class.adopt_aliases(aliases);

        let is_same_generator = |name: &str| {
            let [then, now] =
                [&old, &*run].map(|run| Some(&run.generator(name)?.fingerprint.files));
            then.zip(now)
                .is_some_and(|(then, now)| then.values().eq(now.values()))
        };
        old_results.retain_mut(|game| {
            let label = labels.get(&*game.bot);
            label
                .map(|label| game.bot = label.as_str().into())
                .is_some()
        });
        let mut rounds = [old_results, results.to_vec()];
        (rounds.iter_mut())
            .for_each(|games| games.retain(|game| is_same_generator(&game.generator)));
        let deal = |game: &GameResult| (game.generator.clone(), game.seed);
        let [then, now] =
            (rounds.each_ref()).map(|games| HashSet::<_>::from_iter(games.iter().map(deal)));
        let shared = &then & &now;
        if !shared.is_empty() {
            (rounds.iter_mut()).for_each(|games| games.retain(|game| shared.contains(&deal(game))));
        }
        let [then, now] = rounds.each_ref().map(|games| complete_bots(games));
        let both = &then & &now;
        ensure!(
            !both.is_empty(),
            "--since {shown} has no entrant that played a generator of this run in both, so nothing can be compared"
        );
        // Both are ranked by this run's settings.
        let [then, now]: [Standings; 2] = rounds.map(|mut games| {
            games.retain(|game| both.contains(&*game.bot));
            reports::standings(run, &games)
        });
        let mut then: HashMap<_, _> = then
            .rows
            .into_iter()
            .map(|row| (row.bot.clone(), row))
            .collect();
        let pairs = (now.rows.into_iter())
            .filter_map(|row| Some((row.bot.to_string(), [then.remove(&row.bot)?, row])));
        Ok(Self {
            by_bot: pairs.collect(),
            shared_deals: shared.len(),
            differences,
        })
    }

    /// The change in a bot's mean on the shared deals, with its sign.
    pub fn of_mean(&self, bot: &str) -> Option<String> {
        let [then, now] = self.by_bot.get(bot).filter(|_| self.shared_deals > 0)?;
        let change = figure(now.mean - then.mean);
        Some(if change.starts_with('-') {
            change
        } else {
            format!("+{change}")
        })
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

/// Today's label for each label of `old`. Students are known by their ids, or by label and name.
fn same_entrants<'a>(old: &'a RunFile, run: &RunFile) -> HashMap<&'a str, String> {
    let ids = |run: &RunFile, label: &str| {
        let people = run.class.students.get(label)?.people();
        let mut ids = Vec::from_iter(people.iter().map(|person| person.id.clone()));
        ids.sort();
        Some(ids)
    };
    let name = |run: &RunFile, label: &str| Some(run.class.students.get(label)?.name.clone());
    let labels: HashSet<&str> = run.bots.iter().map(|bot| &*bot.label).collect();
    let with_ids = run
        .bots
        .iter()
        .filter_map(|bot| Some((ids(run, &bot.label)?, &*bot.label)));
    let by_ids: HashMap<_, _> = with_ids.collect();
    let mut taken = HashSet::new();
    let pairs = old.bots.iter().map(|bot| &*bot.label).filter_map(|then| {
        let same_ids = ids(old, then).and_then(|ids| by_ids.get(&ids));
        let same_label = labels
            .get(then)
            .filter(|_| name(old, then) == name(run, then));
        let now = *same_ids.or(same_label)?;
        taken.insert(now).then(|| (then, now.to_owned()))
    });
    pairs.collect()
}

/// The bots that played every deal among these games.
fn complete_bots(games: &[GameResult]) -> HashSet<String> {
    let deals = HashSet::<_>::from_iter(games.iter().map(GameResult::deal)).len();
    let complete = games_by_bot(games)
        .into_iter()
        .filter(|(_, own)| own.len() == deals);
    complete.map(|(bot, _)| bot.into()).collect()
}
