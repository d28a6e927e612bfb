//! Completing `@` and the path of a file or folder.

use std::cmp::Reverse;
use std::path::MAIN_SEPARATOR;
use std::sync::Arc;
use std::time::Duration;

use emendo_protocol::{Completion, Completions};
use emendo_workspace::{Secrets, Workspace};
use ignore::{DirEntry, WalkBuilder};

use super::complete::{OFFERED, matches};
use crate::Agent;

/// For each workspace folder.
const MAX_LISTED: usize = 100_000;
const FRESH_FOR: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(10);

/// Names that [`Workspace::resolve`] takes, the shallowest first. A folder's ends in a slash.
pub(super) struct Listing(Vec<String>);

pub(super) async fn complete(agent: &Arc<Agent>, text: &str) -> Completions {
    let Some((replaces, typed)) = mention(text) else { return Completions::default() };
    let workspace = agent.workspace.clone();
    let list = async move { tokio::task::spawn_blocking(move || Listing::of(&workspace)).await.ok() };
    let listing = agent.slash.files.get(FRESH_FOR, PATIENCE, list).await;
    let items = listing.iter().flat_map(|listing| listing.best(&typed)).map(|name| Completion {
        label: name.to_owned(),
        detail: String::new(),
        insert: if name.contains(needs_quotes) { format!("@\"{name}\"") } else { format!("@{name}") },
    });
    Completions { replaces: replaces.to_owned(), items: items.collect() }
}

/// Whether the character could be taken for the end of a mention.
fn needs_quotes(c: char) -> bool {
    !c.is_alphanumeric() && !"/._-+@".contains(c)
}

/// The mention that `text` ends in, and the path in it so far.
fn mention(text: &str) -> Option<(&str, String)> {
    let line = text.rsplit(['\n', '\r']).next()?;
    // After these it is part of an e-mail address or of a path.
    let is_joined = |c: char| c.is_ascii_alphanumeric() || "._-+%/\\@".contains(c);
    let (start, sign) = line.rmatch_indices(['@', '＠']).find(|(start, _)| !line[..*start].ends_with(is_joined))?;
    let after = &line[start + sign.len()..];
    let (quoted, bare) = match after.strip_prefix('"') {
        None => ("", after),
        // Typing goes on after a quoted folder, but a quoted file is complete.
        Some(rest) => match rest.split_once('"') {
            Some(parts) => Some(parts).filter(|(quoted, _)| quoted.ends_with('/'))?,
            None => (rest, ""),
        },
    };
    let path = format!("{quoted}{bare}").replace('\\', "/");
    (!bare.contains(char::is_whitespace)).then(|| (&line[start..], path.trim_start_matches("./").to_owned()))
}

impl Listing {
    fn of(workspace: &Workspace) -> Listing {
        let mut names = Vec::new();
        for root in workspace.roots() {
            let secrets = Secrets::default();
            let is_offered = move |entry: &DirEntry| entry.file_name() != ".git" && !secrets.include(entry.path());
            let walk = WalkBuilder::new(root).hidden(false).require_git(false).filter_entry(is_offered).build();
            names.extend(walk.flatten().take(MAX_LISTED).filter_map(|entry| {
                let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
                let name = workspace.name(entry.path()).replace(MAIN_SEPARATOR, "/") + slash;
                let can_be_typed =
                    entry.path().to_str().is_some() && !name.contains(|c: char| c.is_control() || c == '"');
                (can_be_typed && name != "./").then(|| (entry.depth(), name))
            }));
        }
        names.sort_by(|a, b| a.1.cmp(&b.1));
        // One workspace folder may lie within another.
        names.dedup_by(|a, b| a.1 == b.1);
        names.sort_by_key(|(depth, name)| (*depth, name.starts_with('.')));
        Listing(names.into_iter().map(|(_, name)| name).collect())
    }

    /// Paths and file names that start with what was typed come before looser matches.
    fn best(&self, typed: &str) -> Vec<&str> {
        let starts = |name: &str| name.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
        let mut found = matches(typed, &self.0);
        found.sort_by_cached_key(|found| {
            let path = &self.0[found.index as usize];
            let file = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let rank = if starts(file) { 2 } else { u8::from(starts(path)) };
            (Reverse(rank), Reverse(if rank > 0 { 0 } else { found.score }), found.index)
        });
        let names = found.iter().map(|found| self.0[found.index as usize].as_str());
        names.filter(|name| !(name.ends_with('/') && *name == typed)).take(OFFERED).collect()
    }
}
