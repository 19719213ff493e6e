//! Copies of a program's files.
//!
//! A [`Copier`] stores a folder's source in a run or a version, where nothing writes it again.
//! It then checks that [`Snapshot`] out into a [`Workspace`], where the program is built and played.

mod build_cache;
mod copier;
mod hashing;
mod listing;
mod mirror;
mod workspace;

pub use copier::{Copier, Snapshot};
pub use hashing::{Change, Hashes, changes, hash};
pub use listing::{Listing, Stamp, stamp, under};
pub use mirror::original_of;
pub use workspace::Workspace;
