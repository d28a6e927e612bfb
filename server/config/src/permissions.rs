//! The `[permissions]` table, as the user or a project writes it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;

use crate::settings::deserialize_by_parsing;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Permissions {
    pub level: Level,
    /// Absolute folders that count as part of the workspace.
    pub roots: Vec<PathBuf>,
    /// Patterns of commands that run unasked.
    pub commands: Vec<String>,
    /// Hosts that are fetched unasked: in lower case and punycode, with an optional `:port`.
    pub hosts: Vec<String>,
    /// Whether tools may reach the outside network at all.
    pub network: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Ask,
    /// Any command runs unasked, in the sandbox.
    Auto,
}

/// What one file says.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "R: Deserialize<'de>")]
pub(crate) struct Layer<R> {
    pub level: Option<Level>,
    pub roots: Vec<R>,
    commands: Vec<Pattern>,
    hosts: Vec<Host>,
    network: bool,
}

/// A folder, with `~` expanded.
#[derive(Debug, Clone)]
pub(crate) struct Root(pub PathBuf);

pub(crate) struct AbsoluteRoot(PathBuf);

#[derive(Debug, Clone)]
struct Pattern(String);

#[derive(Debug, Clone)]
struct Host(String);

impl Default for Permissions {
    fn default() -> Permissions {
        Permissions { level: Level::Ask, roots: Vec::new(), commands: Vec::new(), hosts: Vec::new(), network: true }
    }
}

impl<R> Default for Layer<R> {
    fn default() -> Layer<R> {
        Layer { level: None, roots: Vec::new(), commands: Vec::new(), hosts: Vec::new(), network: true }
    }
}

impl Permissions {
    pub(crate) fn add<R: AsRef<Path>>(&mut self, layer: Layer<R>) {
        self.level = layer.level.unwrap_or(self.level);
        self.network &= layer.network;
        self.roots.extend(layer.roots.iter().map(|root| root.as_ref().into()));
        self.commands.extend(layer.commands.into_iter().map(|pattern| pattern.0));
        self.hosts.extend(layer.hosts.into_iter().map(|host| host.0));
    }
}

impl AsRef<Path> for Root {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for AbsoluteRoot {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Level, &'static str> {
        match &*text.to_ascii_lowercase() {
            "ask" => Ok(Level::Ask),
            "auto" => Ok(Level::Auto),
            _ => Err("expected \"ask\" or \"auto\""),
        }
    }
}

impl FromStr for Root {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Root, &'static str> {
        // A control character is most often a Windows path in double quotes, such as "C:\temp".
        if text.trim().is_empty() || text.contains(char::is_control) {
            return Err("expected a folder. Put a path with backslashes in single quotes");
        }
        match Path::new(text).strip_prefix("~") {
            Ok(rest) => Ok(Root(std::env::home_dir().ok_or("cannot find the home folder for ~")?.join(rest))),
            Err(_) => Ok(Root(text.into())),
        }
    }
}

impl FromStr for AbsoluteRoot {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<AbsoluteRoot, &'static str> {
        let Root(path) = text.parse()?;
        if path.is_absolute() { Ok(AbsoluteRoot(path)) } else { Err("expected an absolute path, or one under ~/") }
    }
}

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Pattern, &'static str> {
        match text.trim() {
            "" => Err("expected a command, such as \"cargo test *\""),
            pattern => Ok(Pattern(pattern.into())),
        }
    }
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Host, &'static str> {
        const EXPECTED: &str = "expected a host such as docs.rs or localhost:3000, with no scheme, path or *";
        let text = text.trim();
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !text.ends_with(']') => (name, Some(port.parse::<u16>().or(Err(EXPECTED))?)),
            _ => (text, None),
        };
        let name = url::Host::parse(name.trim_end_matches('.')).or(Err(EXPECTED))?.to_string();
        if name.contains('*') || name.starts_with('.') {
            return Err(EXPECTED);
        }
        Ok(Host(port.map_or_else(|| name.clone(), |port| format!("{name}:{port}"))))
    }
}

deserialize_by_parsing!(Level, Root, AbsoluteRoot, Pattern, Host);
