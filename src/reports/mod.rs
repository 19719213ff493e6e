//! Results for people to read: text, CSV, HTML and SVG.

pub mod gradebook;
pub mod html;
pub mod page;
mod plot;
pub mod recording;
mod replays;
pub mod svg;
pub mod text;
pub mod view;
