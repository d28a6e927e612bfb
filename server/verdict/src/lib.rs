//! Judges a command line before it runs: free, asked or refused. `docs/verdicts.md` has the rules.

mod command;
mod destructive;
mod files;
mod inquiry;
mod pattern;
mod posix;
mod powershell;
mod programs;
mod wildcard;
mod wrappers;

use std::collections::HashSet;
use std::path::Path;

use inquiry::Inquiry;
use pattern::Pattern;

/// More would not be read in a prompt.
const MAX_REASONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// Where a command starts, and what it may read unasked.
pub trait Scope {
    fn folder(&self) -> &Path;
    fn home(&self) -> Option<&Path>;
    /// False for a file or folder that is outside or secret, whether or not it exists.
    /// `path` is absolute, and may lead through symlinks.
    fn may_read(&self, path: &Path) -> bool;
    /// True where the model can edit files unasked. `path` is as for [`Self::may_read`].
    fn may_write(&self, path: &Path) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Known to change nothing, and to read no secret or outside file.
    Free,
    Ask(Ask),
    /// Never to be run, and why.
    Refuse(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ask {
    /// Short phrases whose subject is the line, such as "writes `notes.txt`".
    pub reasons: Vec<String>,
    /// What to store so that the line is [`allowed`] from now on. Never empty.
    pub patterns: Vec<String>,
}

/// Blocks while it looks at files and asks git.
pub fn judge(line: &str, dialect: Dialect, scope: &dyn Scope) -> Verdict {
    let Inquiry { refusal, concerns, .. } = Inquiry::of(line, dialect, scope);
    if let Some(harm) = refusal {
        return Verdict::Refuse(format!("This command would {harm}, so it is never run."));
    }
    if concerns.is_empty() {
        return Verdict::Free;
    }
    let suggested = concerns.iter().map(|concern| pattern::suggest(concern.command.as_ref()?, dialect));
    let patterns = suggested.collect::<Option<_>>().map_or_else(|| vec![pattern::whole_line(line, dialect)], distinct);
    let mut reasons = distinct(concerns.into_iter().map(|concern| concern.reason).collect());
    if reasons.len() > MAX_REASONS {
        let more = reasons.drain(MAX_REASONS - 1..).count();
        reasons.push(format!("does {more} more things"));
    }
    Verdict::Ask(Ask { reasons, patterns })
}

/// Whether every part of `line` is free or matches one of `patterns`. Never true for a refused line.
pub fn allowed(line: &str, dialect: Dialect, scope: &dyn Scope, patterns: &[String]) -> bool {
    let Inquiry { refusal, concerns, .. } = Inquiry::of(line, dialect, scope);
    if refusal.is_some() {
        return false;
    }
    if concerns.is_empty() || patterns.contains(&pattern::whole_line(line, dialect)) {
        return true;
    }
    let patterns: Vec<_> = patterns.iter().filter_map(|text| Pattern::parse(text, dialect)).collect();
    let covered = |command| patterns.iter().any(|pattern| pattern.covers(command, dialect));
    concerns.iter().all(|concern| concern.command.as_ref().is_some_and(covered))
}

fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

/// Whether `word` is in `list`, whose words are separated by white space.
fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
