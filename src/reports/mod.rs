//! Results for people to read: text, CSV, HTML and SVG.

pub mod gradebook;
pub mod text;
