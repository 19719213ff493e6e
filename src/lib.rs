//! A referee for bots that play placement games.
//!
//! The public API is what a bot written in Rust needs: the [`games`], and the
//! [`bot`]'s side of the protocol. Hidden items may change in any release.

pub mod bot;
pub mod games;
mod protocol;
#[allow(dead_code, unused_imports)]
mod records;
#[allow(dead_code)]
mod reports;
#[allow(dead_code, unused_imports)]
mod statistics;
#[allow(dead_code)]
mod text;
