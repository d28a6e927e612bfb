//! Finds what a command changed in a folder, by comparing it with copies made beforehand.
//!
//! Everything here blocks. Nothing here writes in the workspace or in any `.git`.

mod blobs;
mod changes;
mod ignored;
mod inventory;
mod limits;
mod moves;
mod repository;
mod rules;
mod scan;
mod snapshot;
mod store;
mod trace;
mod tree;

pub use blobs::Blobs;
pub use changes::{Changes, Entry, FileChange};
pub use limits::{Limits, Uncovered};
pub use snapshot::Snapshot;
pub use trace::Trace;
