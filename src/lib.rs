//! A referee for bots that play placement games.
//!
//! The public API is what a bot written in Rust needs: the [`games`], and the
//! [`bot`]'s side of the protocol. Hidden items may change in any release.

pub mod bot;
#[allow(dead_code, unused_imports)]
mod deals;
pub mod games;
#[allow(dead_code)]
mod live;
#[allow(dead_code, unused_imports)]
mod process;
#[allow(dead_code, unused_imports)]
mod protocol;
#[allow(dead_code, unused_imports)]
mod records;
#[allow(dead_code, unused_imports)]
mod referee;
#[allow(dead_code)]
mod reports;
#[allow(dead_code, unused_imports)]
mod statistics;
#[allow(dead_code)]
mod text;
