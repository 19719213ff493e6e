//! Builds a program, and prepares the command that plays it.

mod builder;
mod environment;
mod failure;
mod other_user;
mod sandbox_paths;

pub use builder::{BuildOptions, Builder, Built};
pub use failure::BuildFailure;
