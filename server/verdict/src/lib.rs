//! Judges a command line before it runs.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

pub trait Scope {
    fn folder(&self) -> &Path;
    fn home(&self) -> Option<&Path>;
    fn may_read(&self, path: &Path) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Free,
    Ask(Ask),
    Refuse(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ask {
    pub reasons: Vec<String>,
    pub patterns: Vec<String>,
}

pub fn judge(line: &str, _dialect: Dialect, _scope: &dyn Scope) -> Verdict {
    Verdict::Ask(Ask { reasons: vec!["runs a command".into()], patterns: vec![line.into()] })
}

pub fn allowed(line: &str, _dialect: Dialect, _scope: &dyn Scope, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| pattern == line)
}
