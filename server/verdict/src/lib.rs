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

use emendo_locale::tr;
use inquiry::Inquiry;
use pattern::{Command, Pattern};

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
    /// Hears of each file, or whole folder, on whose content the output depends.
    fn note_read(&self, _path: &Path) {}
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
    /// The one reason is that it runs a program, which the line itself shows.
    pub is_plain: bool,
    /// What to store so that the line is allowed from now on. Never empty.
    pub patterns: Vec<String>,
    whole_line: String,
    /// The parts that are not free. `None` if only approval of the whole line will do.
    commands: Option<Vec<Command>>,
    dialect: Dialect,
}

/// Blocks while it looks at files and asks git.
pub fn judge(line: &str, dialect: Dialect, scope: &dyn Scope) -> Verdict {
    let Inquiry { refusal, concerns, .. } = Inquiry::of(line, dialect, scope);
    if let Some(harm) = refusal {
        return Verdict::Refuse(tr!(
            "This command would {harm}, so it is never run.",
            "此命令会{harm}，因此绝不会运行。"
        ));
    }
    if concerns.is_empty() {
        return Verdict::Free;
    }
    let only_runs = concerns.iter().all(|concern| concern.only_runs);
    let (reasons, commands): (Vec<_>, Vec<_>) = concerns.into_iter().map(|it| (it.reason, it.command)).unzip();
    let (mut reasons, commands) = (distinct(reasons), commands.into_iter().collect::<Option<Vec<_>>>());
    let whole_line = pattern::whole_line(line, dialect);
    let suggest = |commands: &Vec<_>| commands.iter().map(|command| pattern::suggest(command, dialect)).collect();
    let patterns = commands.as_ref().and_then(suggest).map_or_else(|| vec![whole_line.clone()], distinct);
    if reasons.len() > MAX_REASONS {
        let more = reasons.drain(MAX_REASONS - 1..).count();
        reasons.push(tr!("does {more} more things", "还有另外 {more} 项操作"));
    }
    Verdict::Ask(Ask { is_plain: only_runs && reasons.len() == 1, reasons, patterns, whole_line, commands, dialect })
}

impl Ask {
    /// Whether every part of the line is free or matches one of `patterns`.
    pub fn is_allowed_by(&self, patterns: &[String]) -> bool {
        let parsed: Vec<_> = patterns.iter().filter_map(|text| Pattern::parse(text, self.dialect)).collect();
        let is_covered = |command| parsed.iter().any(|pattern| pattern.covers(command, self.dialect));
        patterns.contains(&self.whole_line) || self.commands.as_ref().is_some_and(|all| all.iter().all(is_covered))
    }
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
