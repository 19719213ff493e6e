//! One log, or two of one deal, as a page or a picture.

use std::path::{self, Path};

use anyhow::{Result, bail, ensure};

use super::page::{Assets, ViewerPage, web};
use super::recording::{Recording, replay_json};
use super::svg::{self, Frames, Panel};
use crate::records::{LogHeader, LogReader};
use crate::referee::{self, Observer, Outcome};
use crate::text;

/// A log that has been replayed to an observer.
struct Game<'a, O> {
    path: &'a Path,
    header: LogHeader,
    observer: O,
    outcome: Outcome,
}

/// A replay that needs nothing beside it.
pub fn html(logs: &mut [LogReader]) -> Result<String> {
    let (mut games, mut replays) = (follow::<Recording>(logs)?, Vec::new());
    for game in &mut games {
        game.observer.read_output(game.path, &game.outcome.ending);
        replays.push(replay_json(&game.header, game.observer.events()));
    }
    let art = games[0].outcome.position.art();
    let bots = Vec::from_iter(games.iter().map(|game| &*game.header.bot));
    let page = ViewerPage {
        title: &format!("{}: {}", art.title, text::printable(&bots.join(" and "))),
        assets: &Assets::new(&art, &[], &[web!("view.js")]),
        data_id: "replays",
        data: &format!("[{}]", replays.join(",")),
    };
    Ok(page.to_string())
}

/// The final boards.
pub fn svg(logs: &mut [LogReader]) -> Result<String> {
    let games = follow::<Frames>(logs)?.into_iter();
    let panels = games.map(|game| Panel::new(&game.header, &*game.outcome.position, game.observer));
    Ok(svg::picture(&Vec::from_iter(panels)))
}

/// Replays each log to an observer of its own.
fn follow<O: Observer + Default>(logs: &mut [LogReader]) -> Result<Vec<Game<'_, O>>> {
    let mut games = Vec::new();
    for log in logs {
        let mut observer = O::default();
        let outcome = referee::replay(log, &mut [&mut observer])?;
        games.push(Game {
            path: log.path(),
            header: log.header().clone(),
            observer,
            outcome,
        });
    }
    if let [one, other] = &mut games[..] {
        check_same_deal(one, other)?;
        if one.header.bot == other.header.bot {
            let marks =
                first_difference(one.path, other.path).unwrap_or(["1", "2"].map(Into::into));
            one.header.bot += &format!(" ({})", marks[0]);
            other.header.bot += &format!(" ({})", marks[1]);
        }
    }
    Ok(games)
}

/// The first part of each path that differs, which tells apart two logs with one label.
fn first_difference(one: &Path, other: &Path) -> Option<[String; 2]> {
    let (one, other) = (path::absolute(one).ok()?, path::absolute(other).ok()?);
    let (one, other) = one.iter().zip(&other).find(|(one, other)| one != other)?;
    Some([one, other].map(|part| part.to_string_lossy().into()))
}

fn check_same_deal<O>(one: &Game<O>, other: &Game<O>) -> Result<()> {
    let (path, game, expected) = (other.path.display(), &other.header.game, &one.header.game);
    ensure!(
        game == expected,
        "{path} is a game of {game}, not of {expected}"
    );
    let (first, second) = (&one.outcome.position, &other.outcome.position);
    ensure!(
        first.parameters() == second.parameters(),
        "the games are under different rules ({} and {}): view them one at a time",
        one.header.settings.rules,
        other.header.settings.rules
    );
    // Names will not do: a list can hold a seed's very deal.
    let mut items = first.deal_so_far().into_iter().zip(second.deal_so_far());
    if let Some(index) = items.position(|(first, second)| first != second) {
        let [one, other] = [one, other].map(|game| {
            let (generator, seed) = (&game.header.generator, game.header.seed);
            format!("{} ({generator}, seed {seed})", game.path.display())
        });
        bail!(
            "{one} and {other} are different deals, from item {}: \
             view them one at a time, or play both bots on one generator and seed",
            index + 1
        );
    }
    Ok(())
}
