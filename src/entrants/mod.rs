//! From what `--bot` says to a program that is built and ready to start.

// Each module uses only those before it.
pub mod files;

pub mod kits;

pub mod copies;

mod toolchains;

pub mod recipes;

mod building;

mod spec;

pub mod versions;

mod entry;

pub use building::{BuildFailure, BuildOptions, Builder, Built};
pub use entry::{Entrant, Entry, check_labels};
pub use recipes::Recipe;
pub use recipes::java::out_of_memory;
pub use recipes::manifest::{MANIFEST, is_manifest};
pub use spec::{Catalogue, tidy_label, with_label};
pub use toolchains::programs::find_program;
