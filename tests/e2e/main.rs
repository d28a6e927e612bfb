//! The real `emendo` binary against a scripted model, driven as an editor and a terminal drive it.

#[cfg(unix)]
mod attended;
mod blocks;
#[cfg(unix)]
mod commands;
mod editors;
mod edits;
mod encodings;
#[cfg(unix)]
mod files;
mod history;
mod inline;
mod kills;
mod lsp;
mod permissions;
mod reading;
mod review;
mod rewind;
mod sharing;
mod support;
mod terminal;
mod turns;
