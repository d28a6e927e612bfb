//! Finds and reads what people write for an assistant: rules, skills and prompt commands. No file is kept between reads.

mod allowed;
mod front;
mod globs;
mod imports;
mod places;
mod rules;
mod shipped;
mod skills;
mod template;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use emendo_locale::{Phrase, tr};

pub use allowed::Allowed;
pub use front::Document;
pub use globs::Globs;
pub use places::{File, Places, Source};
pub use rules::{Rule, Rules, When};
pub use skills::Skill;
pub use template::Filled;
pub use yaml_rust2::Yaml;

/// Each error is worded for the user, to follow a colon.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Rule,
    Skill,
    Command,
}

/// A file that was found, with what it holds or why it cannot be used.
#[derive(Clone)]
pub struct Entry<T> {
    pub kind: Kind,
    pub name: String,
    /// Only a name, if it is shipped.
    pub path: PathBuf,
    pub source: Source,
    /// What the user's choice for it is stored under.
    pub key: String,
    pub is_on: bool,
    pub content: Result<T>,
}

pub fn fault(path: &Path, why: &str) -> String {
    tr!("{} cannot be used: {why}.", "无法使用 {}：{why}。", path.display())
}

impl Kind {
    /// Also the name of its manager.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Rule => "rules",
            Self::Skill => "skills",
            Self::Command => "commands",
        }
    }

    pub fn word(self) -> Phrase {
        match self {
            Self::Rule => Phrase("rule", "规则"),
            Self::Skill => Phrase("skill", "技能"),
            Self::Command => Phrase("command", "命令"),
        }
    }
}

impl<T> Entry<T> {
    /// `None` if it is off or broken.
    pub fn usable(&self) -> Option<&T> {
        self.content.as_ref().ok().filter(|_| self.is_on)
    }

    pub fn fault(&self) -> Option<String> {
        self.content.as_ref().err().map(|why| fault(&self.path, why))
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Entry<U> {
        let Entry { kind, name, path, source, key, is_on, content } = self;
        Entry { kind, name, path, source, key, is_on, content: content.map(change) }
    }
}
