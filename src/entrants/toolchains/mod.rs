//! Compilers and interpreters: their names, where they are installed, and their variables.

pub mod installations;
pub mod locate;
pub mod programs;
pub mod python;
pub mod variables;
