//! One log, or two of one deal, as a page or a picture.

use std::path::{self, Path};

use anyhow::{Result, bail, ensure};

use super::page::{Assets, ViewerPage, web};
use super::recording::{Recording, replay_json};
use super::svg::{self, FinalBoard};
use crate::records::{LogHeader, LogReader};
use crate::referee::{self, Observer, Outcome};
use crate::text;

/// A replay that needs nothing beside it.
pub fn html(logs: &mut [LogReader]) -> Result<String> {
    let mut games = follow::<Recording>(logs)?;
    let mut replays = Vec::new();
    for ((header, recording, outcome), log) in games.iter_mut().zip(logs) {
        recording.read_output(log.path(), &outcome.ending);
        replays.push(replay_json(header, recording.events()));
    }
    let art = games[0].2.position.art();
    let bots = Vec::from_iter(games.iter().map(|(header, ..)| &*header.bot));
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
    let mut games = follow::<FinalBoard>(logs)?;
    let mut art = games[0].2.position.art();
    // A game that is a program numbers its sprites as it meets them.
    if let [_, (_, board, second)] = &mut games[..] {
        let other = second.position.art();
        board.shift_sprites(art.sprites.len() as u16);
        art.sprites.extend(other.sprites);
        if other.look.rows * other.look.cols > art.look.rows * art.look.cols {
            (art.look, art.backdrop) = (other.look, other.backdrop);
        }
    }
    let boards = games.into_iter().map(|(header, board, _)| (header, board));
    Ok(svg::picture(&art, &Vec::from_iter(boards)))
}

/// The logs' headers. Two with one label each get the first part of its path that differs.
fn distinct_headers(logs: &[LogReader]) -> Vec<LogHeader> {
    let mut headers: Vec<LogHeader> = logs.iter().map(|log| log.header().clone()).collect();
    if let [one, other] = logs
        && one.header().bot == other.header().bot
    {
        let marks =
            first_difference(one.path(), other.path()).unwrap_or(["1", "2"].map(Into::into));
        for (header, mark) in headers.iter_mut().zip(marks) {
            header.bot += &format!(" ({mark})");
        }
    }
    headers
}

fn first_difference(one: &Path, other: &Path) -> Option<[String; 2]> {
    let (one, other) = (path::absolute(one).ok()?, path::absolute(other).ok()?);
    let (one, other) = one.iter().zip(&other).find(|(one, other)| one != other)?;
    Some([one, other].map(|part| part.to_string_lossy().into()))
}

/// Replays each log to an observer of its own, and checks that two are of one deal.
fn follow<O: Observer + Default>(logs: &mut [LogReader]) -> Result<Vec<(LogHeader, O, Outcome)>> {
    let mut games = Vec::new();
    for (header, log) in distinct_headers(logs).into_iter().zip(&mut *logs) {
        let mut observer = O::default();
        let outcome = referee::replay(log, &mut [&mut observer])?;
        games.push((header, observer, outcome));
    }
    let ([(one, _, first), (other, _, second)], [one_log, other_log]) = (&games[..], logs) else {
        return Ok(games);
    };
    let (path, game) = (other_log.path().display(), &other.game);
    ensure!(
        *game == one.game,
        "{path} is a game of {game}, not of {}",
        one.game
    );
    ensure!(
        first.position.parameters() == second.position.parameters(),
        "the games are under different rules ({} and {}): view them one at a time",
        one.settings.rules,
        other.settings.rules
    );
    // Names will not do: a list can hold a seed's very deal.
    let [dealt, also_dealt] = [first, second].map(|game| game.position.deal_so_far());
    if let Some(index) = dealt.iter().zip(&also_dealt).position(|(a, b)| a != b) {
        let [one, other] = [(one_log, one), (other_log, other)].map(|(log, header)| {
            format!(
                "{} ({}, seed {})",
                log.path().display(),
                header.generator,
                header.seed
            )
        });
        bail!(
            "{one} and {other} are different deals, from item {}: \
             view them one at a time, or play both bots on one generator and seed",
            index + 1
        );
    }
    Ok(games)
}
