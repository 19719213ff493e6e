//! Grades, and the pages and files that go back to students.

mod export;
mod faults;
pub mod feedback;
mod folders;
mod grade;
mod gradebook;
pub mod gradescope;
mod listing;
mod owners;
mod paths;
pub mod rounds;
pub mod rubric;
pub mod scoreboard;
pub mod upload;

use std::borrow::Borrow;

pub use gradebook::{Gradebook, Row};

use crate::reports::page::web;

const STYLE: &str = web!("page.css", "report.css", "class.css");
const SCRIPT: &str = web!("tables.js");

/// A grade or a mean as staff and students see it: the gradebook's four decimals, rounded half up to two.
fn figure(value: impl Borrow<f64>) -> String {
    let hundredths = ((value.borrow() * 1e4).round() / 100.0).round();
    format!("{:.2}", hundredths / 100.0 + 0.0)
}
