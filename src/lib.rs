//! A referee for bots that play placement games.
//!
//! With `default-features = false` the crate is what a bot written in Rust needs: the [`games`],
//! and the [`bot`]'s side of the protocol. It then has no OS code and no `unsafe`.
//! Hidden items may change in any release.
//!
//! | Feature | Adds |
//! |---|---|
//! | `bots` | The built-in bots |
//! | `cli` (default) | The referee, and the `tilejudge` command |

#![cfg_attr(not(feature = "bots"), forbid(unsafe_code))]

// The built-in bots name this crate as any other bot would.
#[cfg(feature = "bots")]
extern crate self as tilejudge;

pub mod bot;
#[cfg(feature = "bots")]
#[path = "../bots/mod.rs"]
pub mod bots;
pub mod games;
mod protocol;
mod spelling;
#[cfg(feature = "cli")]
mod wording;

// The referee's layers. Each uses only those above it.
#[cfg(feature = "cli")]
mod text;

#[cfg(feature = "cli")]
mod process;

#[cfg(feature = "cli")]
mod workers;

#[cfg(feature = "cli")]
mod records;

#[cfg(feature = "cli")]
mod deals;

#[cfg(feature = "cli")]
mod entrants;

#[cfg(feature = "cli")]
mod referee;

#[cfg(feature = "cli")]
mod statistics;

#[cfg(feature = "cli")]
mod tournament;

#[cfg(feature = "cli")]
mod reports;

#[cfg(feature = "cli")]
mod check;

#[cfg(feature = "cli")]
mod live;

#[cfg(feature = "cli")]
mod class;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod binding;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(all(test, feature = "cli"))]
mod fuzzing;
