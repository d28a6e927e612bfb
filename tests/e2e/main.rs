//! The real `emendo` binary against a scripted model, driven as an editor and a terminal drive it.

mod acp;
#[cfg(unix)]
mod addons;
mod analyses;
mod attachments;
#[cfg(unix)]
mod attended;
mod blocks;
#[cfg(unix)]
mod commands;
mod compaction;
mod connect;
mod context;
mod correcting;
mod docs;
mod editors;
mod edits;
mod encodings;
#[cfg(unix)]
mod files;
mod finishing;
mod floors;
#[cfg(unix)]
mod grants;
#[cfg(target_os = "linux")]
mod heap;
mod history;
mod http;
mod index;
mod inline;
mod instructions;
mod kills;
mod lsp;
mod marathon;
mod memory;
mod outlines;
mod permissions;
mod plain;
mod plans;
mod providers;
mod queue;
mod reading;
mod review;
mod revise;
mod rewind;
#[cfg(unix)]
mod running;
#[cfg(target_os = "linux")]
mod sandbox;
mod saves;
#[cfg(target_os = "linux")]
mod sealed;
mod sessions;
mod sharing;
#[cfg(unix)]
mod shown;
mod small;
mod support;
mod tables;
mod tasks;
mod terminal;
#[cfg(unix)]
mod trust;
mod turns;
#[cfg(unix)]
mod upgrade;
mod usage;
mod versions;
#[cfg(unix)]
mod voice;
mod web;
