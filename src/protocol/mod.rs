//! The messages of protocol version 1 that every game shares.

mod messages;

pub use messages::*;
