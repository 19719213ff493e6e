//! Protocol version 1: the messages that every game shares, and their lines.

mod messages;
pub use messages::*;

// The referee's side.
#[cfg(feature = "cli")]
mod annotations;
#[cfg(feature = "cli")]
mod answers;
#[cfg(feature = "cli")]
mod lines;
#[cfg(feature = "cli")]
mod schemas;
#[cfg(feature = "cli")]
pub use {
    annotations::{Annotations, is_color, read_marks, read_metrics},
    answers::{BadAnswer, SHARED_FIELDS, misspelt_fields, read_answer, read_object, read_ready},
    lines::{Prompt, bot_seed, write_end, write_start, write_turn},
    schemas::schemas,
};
