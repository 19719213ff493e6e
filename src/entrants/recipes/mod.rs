//! The commands that build and run a folder, a script or a command line.

mod command;
pub mod default_manifest;
mod discovery;
pub mod java;
pub mod manifest;
mod recipe;
mod staging;

pub use command::{for_command, for_words};
pub use discovery::{for_course_class, for_generator, for_path, generator_file};
pub use recipe::{Build, Recipe, redirect, replace_paths};
