//! Grades, and the pages and files that go back to students.

mod faults;
pub mod feedback;
mod grade;
mod gradebook;
pub mod gradescope;
mod listing;
mod paths;
pub mod rounds;
pub mod rubric;
pub mod scoreboard;
pub mod upload;

use std::borrow::Borrow;
use std::collections::HashMap;

pub use gradebook::{Gradebook, Row};

use crate::records::GameResult;
use crate::reports::page::web;

const STYLE: &str = web!("page.css", "report.css", "class.css");
const SCRIPT: &str = web!("tables.js");

type GamesByBot<'a> = HashMap<&'a str, Vec<&'a GameResult>>;

fn games_by_bot(results: &[GameResult]) -> GamesByBot<'_> {
    let mut games = GamesByBot::new();
    for result in results {
        games.entry(&result.bot).or_default().push(result);
    }
    games
}

/// A grade or a mean as staff and students see it: the gradebook's four decimals, rounded half up to two.
fn figure(value: impl Borrow<f64>) -> String {
    let hundredths = ((value.borrow() * 1e4).round() / 100.0).round();
    format!("{:.2}", hundredths / 100.0 + 0.0)
}
