//! Grades, and the pages and files that go back to students.

mod faults;
pub mod feedback;
mod grade;
mod gradebook;
pub mod gradescope;
pub mod rubric;
pub mod scoreboard;

pub use gradebook::{Gradebook, Row};

use crate::reports::page::web;

const STYLE: &str = web!("page.css", "report.css", "class.css");
const SCRIPT: &str = web!("tables.js");

/// At most two decimals, and no zeros after them.
fn points(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}
