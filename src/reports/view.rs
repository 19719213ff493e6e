//! One log, or two of one deal, as a page or a picture.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};

use super::page::{Assets, ViewerPage, web};
use super::recording::{Recording, check_game};
use super::svg::{self, FinalBoard};
use crate::games::{FullGame, RuleSet};
use crate::protocol::Prompt;
use crate::records::{Ending, LogHeader, LogReader, TurnRecord};
use crate::referee::{self, Observer};
use crate::text;

/// A replay that needs nothing beside it.
pub fn html<G: FullGame>(logs: Vec<LogReader>) -> Result<String> {
    let paths: Vec<PathBuf> = logs.iter().map(|log| log.path().into()).collect();
    let mut recordings = follow(logs, Recording::<G>::new)?;
    for (recording, path) in recordings.iter_mut().zip(&paths) {
        recording.read_output(path);
    }
    let bots: Vec<&str> = recordings.iter().map(|each| &*each.header.bot).collect();
    let title = format!("{}: {}", G::TITLE, text::printable(&bots.join(" and ")));
    let game = G::new(&recordings[0].header.settings.rules)?;
    let replays: Vec<String> = recordings.into_iter().map(Recording::into_json).collect();
    let page = ViewerPage {
        title: &title,
        assets: &Assets::new(&game, &[], &[web!("view.js")]),
        data_id: "replays",
        data: &format!("[{}]", replays.join(",")),
    };
    Ok(page.to_string())
}

/// The final boards.
pub fn svg<G: FullGame>(logs: Vec<LogReader>) -> Result<String> {
    Ok(svg::picture(&follow(logs, FinalBoard::<G>::new)?))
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

/// Replays each log to an observer of its own, and checks that all are of one deal.
fn follow<G: FullGame, O: Observer<G>>(
    logs: Vec<LogReader>,
    observer: impl Fn(LogHeader) -> Result<O>,
) -> Result<Vec<O>> {
    if let [one, other] = &logs[..] {
        let [one, other] = [one, other].map(|log| &log.header().settings.rules);
        let parameters = |rules| RuleSet::parse::<G>(rules).ok()?.parameters();
        if parameters(one) != parameters(other) {
            bail!(
                "the games are under different rules ({one} and {other}): view them one at a time"
            );
        }
    }
    let mut followed: Vec<(String, DealRecorder<G, O>)> = Vec::new();
    for (header, mut log) in distinct_headers(&logs).into_iter().zip(logs) {
        check_game::<G>(&log)?;
        let LogHeader {
            generator, seed, ..
        } = log.header();
        let name = format!("{} ({generator}, seed {seed})", log.path().display());
        let mut noter = DealRecorder {
            deal: Vec::new(),
            already_noted: 0,
            next: observer(header).map_err(|error| log.error(error))?,
        };
        referee::replay(&mut log, &mut noter)?;
        if let Some((first_name, first)) = followed.first()
            && let Some(index) = first.deal.iter().zip(&noter.deal).position(|(a, b)| a != b)
        {
            bail!(
                "{first_name} and {name} are different deals, from item {}: \
                 view them one at a time, or play both bots on one generator and seed",
                index + 1
            );
        }
        followed.push((name, noter));
    }
    Ok(followed.into_iter().map(|(_, noter)| noter.next).collect())
}

/// Notes every item that is dealt. Names will not do: a list can hold a seed's very deal.
struct DealRecorder<G: FullGame, Next> {
    deal: Vec<G::Item>,
    /// How many of the next turn's items were there on the last.
    already_noted: usize,
    next: Next,
}

impl<G: FullGame, Next: Observer<G>> Observer<G> for DealRecorder<G, Next> {
    fn asked(&mut self, game: &G, prompt: &Prompt<'_>) {
        self.deal.extend(&game.dealt()[self.already_noted..]);
        self.next.asked(game, prompt);
    }

    fn judged(&mut self, game: &G, record: &TurnRecord<'_, G>) {
        self.already_noted = game.dealt().len();
        self.next.judged(game, record);
    }

    fn ended(&mut self, game: &G, ending: &Ending) {
        self.next.ended(game, ending);
    }
}
