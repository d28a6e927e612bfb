//! The `[permissions]` table, as the user or a project writes it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use emendo_locale::tr;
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

/// What may be done without asking.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Permissions", bound = "R: schemars::JsonSchema"))]
#[serde(default, deny_unknown_fields, bound = "R: Deserialize<'de>")]
pub(crate) struct Layer<R> {
    /// With "auto", any command runs unasked, in the sandbox.
    pub level: Option<Level>,
    /// More folders to work in.
    pub roots: Vec<R>,
    /// Patterns of commands that run unasked.
    commands: Vec<Pattern>,
    /// Hosts that are fetched unasked.
    hosts: Vec<Host>,
    /// Whether tools may reach the outside network at all.
    network: bool,
}

/// A folder, with `~` expanded.
#[derive(Debug, Clone)]
pub(crate) struct Root(pub PathBuf);

pub(crate) struct AbsoluteRoot(PathBuf);

#[derive(Debug, Clone)]
pub(crate) struct Pattern(String);

#[derive(Debug, Clone)]
pub(crate) struct Host(String);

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
    type Err = String;

    fn from_str(text: &str) -> Result<Level, String> {
        match &*text.to_ascii_lowercase() {
            "ask" => Ok(Level::Ask),
            "auto" => Ok(Level::Auto),
            _ => Err(tr!("expected \"ask\" or \"auto\"", "应为 \"ask\" 或 \"auto\"")),
        }
    }
}

impl FromStr for Root {
    type Err = String;

    fn from_str(text: &str) -> Result<Root, String> {
        // A control character is most often a Windows path in double quotes, such as "C:\temp".
        if text.trim().is_empty() || text.contains(char::is_control) {
            return Err(tr!(
                "expected a folder. Put a path with backslashes in single quotes",
                "应为文件夹。含反斜杠的路径请用单引号括起"
            ));
        }
        match Path::new(text).strip_prefix("~") {
            Ok(rest) => Ok(Root(
                std::env::home_dir()
                    .ok_or_else(|| tr!("cannot find the home folder for ~", "找不到 ~ 对应的主目录"))?
                    .join(rest),
            )),
            Err(_) => Ok(Root(text.into())),
        }
    }
}

impl FromStr for AbsoluteRoot {
    type Err = String;

    fn from_str(text: &str) -> Result<AbsoluteRoot, String> {
        let Root(path) = text.parse()?;
        if path.is_absolute() {
            Ok(AbsoluteRoot(path))
        } else {
            Err(tr!("expected an absolute path, or one under ~/", "应为绝对路径，或 ~/ 下的路径"))
        }
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        match text.trim() {
            "" => Err(tr!("expected a command, such as \"cargo test *\"", "应为命令，如 \"cargo test *\"")),
            pattern => Ok(Pattern(pattern.into())),
        }
    }
}

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Host, String> {
        let expected = || {
            tr!(
                "expected a host such as docs.rs or localhost:3000, with no scheme, path or *",
                "应为 docs.rs 或 localhost:3000 这样的主机名，不含协议、路径或 *"
            )
        };
        let text = text.trim();
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !text.ends_with(']') => (name, Some(port.parse::<u16>().map_err(|_| expected())?)),
            _ => (text, None),
        };
        let name = url::Host::parse(name.trim_end_matches('.')).map_err(|_| expected())?.to_string();
        if name.contains('*') || name.starts_with('.') {
            return Err(expected());
        }
        Ok(Host(port.map_or_else(|| name.clone(), |port| format!("{name}:{port}"))))
    }
}

deserialize_by_parsing!(Level, Root, AbsoluteRoot, Pattern, Host);
