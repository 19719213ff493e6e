//! A class: from a course system's download to the grades.

pub mod check;
mod copies;
pub mod enrolment;
pub mod grading;
pub mod import;
mod imported;
mod names;
mod roster;
pub mod starter_games;
mod submissions;
