//! A referee for bots that play placement games.
//!
//! The public API is what a bot written in Rust needs: the [`games`], and the
//! [`bot`]'s side of the protocol. Hidden items may change in any release.

pub mod bot;
mod check;
#[doc(hidden)]
pub mod cli;
mod deals;
mod entrants;
#[cfg(test)]
mod fuzzing;
pub mod games;
mod kits;
mod live;
mod process;
mod protocol;
mod records;
mod referee;
mod reports;
mod statistics;
mod text;
mod tournament;
mod workers;
