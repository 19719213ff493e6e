//! Copies of a program's files.
//!
//! A [`Copier`] stores a folder's source in a run or a version, where nothing writes it again.
//! It then checks that [`Snapshot`] out into a [`Workspace`], where the program is built and played.

mod build_cache;
mod copier;
mod hashing;
mod large_files;
mod leftovers;
mod listing;
mod mirror;
mod workspace;

pub use copier::{Age, Copier, Snapshot};
pub use hashing::{Change, Hashes, changes, describe, hash};
pub use leftovers::Leftovers;
pub use listing::{Listing, Stamp, stamp, under};
pub use mirror::original_of;
pub use workspace::Workspace;
