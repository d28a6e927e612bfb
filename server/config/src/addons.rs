//! What MCP servers and plugins share: whose they are, their names and logs, and what the user has chosen for them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use emendo_locale::{Phrase, tr};
use serde::{Deserialize, Serialize};

use crate::file::{self, cannot};
use crate::{ConfigError, Paths};

const CHOICES: &str = "addons.json";

#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    User,
    /// With its root.
    Project(PathBuf),
    /// An ACP client, which passes servers for a session.
    Editor,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Off,
    ReadOnly,
}

/// Kept with Emendo's data, where no project can add to it. Each key comes from [`Owner::key`].
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    switches: BTreeMap<Switch, BTreeSet<String>>,
    pub settings: BTreeMap<String, BTreeMap<String, String>>,
}

impl Owner {
    /// What is chosen for one project's server or plugin does not pass to another's of the same name.
    pub fn key(&self, name: &str) -> String {
        match self {
            Self::User => name.into(),
            Self::Project(root) => format!("{name}@{}", file::tag(root)),
            Self::Editor => format!("{name}@editor"),
        }
    }

    pub fn log(&self, paths: &Paths, name: &str) -> PathBuf {
        paths.data_dir.join("logs").join(format!("{}.log", self.key(name)))
    }

    pub fn word(&self) -> Phrase {
        match self {
            Self::User => Phrase("yours", "个人"),
            Self::Project(_) => Phrase("this project's", "项目"),
            Self::Editor => Phrase("the editor's", "编辑器"),
        }
    }
}

impl Choices {
    pub fn read(paths: &Paths) -> Result<Choices, ConfigError> {
        let path = paths.data_dir.join(CHOICES);
        let Some(text) = read_addon_text(&path)? else { return Ok(Choices::default()) };
        serde_json::from_str(&text).map_err(|error| ConfigError::File {
            line: error.line(),
            path,
            message: tr!("it is damaged. Mend it or delete it", "文件已损坏。请修复或删除它"),
        })
    }

    /// Under a lock, since several windows share the file.
    pub fn change(paths: &Paths, change: impl FnOnce(&mut Choices)) -> Result<(), ConfigError> {
        let path = paths.data_dir.join(CHOICES);
        let lock =
            file::create_private_folder(&paths.data_dir).and_then(|()| fs::File::create(path.with_extension("lock")));
        let _lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(cannot(Phrase("write", "写入"), &path))?;
        let mut choices = Choices::read(paths)?;
        change(&mut choices);
        file::replace(&path, &format!("{:#}\n", serde_json::json!(choices)))
    }

    pub fn is(&self, switch: Switch, key: &str) -> bool {
        self.switches.get(&switch).is_some_and(|keys| keys.contains(key))
    }

    /// Whether it is set for any of the owner's names that begin with `start`.
    pub fn is_any(&self, switch: Switch, owner: &Owner, start: &str) -> bool {
        let mut keys = self.switches.get(&switch).into_iter().flatten();
        keys.any(|key| key.starts_with(start) && owner.key(key.rsplit_once('@').map_or(key, |parts| parts.0)) == *key)
    }

    pub fn set(&mut self, switch: Switch, key: String, is_set: bool) {
        let keys = self.switches.entry(switch).or_default();
        let _ = if is_set { keys.insert(key) } else { keys.remove(&key) };
    }
}

/// `name` as it can stand in a tool's name, a command and a file's name: in lower case, with no space and no `__`.
pub fn addon_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// `None` if there is no such file.
pub fn read_addon_text(path: &Path) -> Result<Option<String>, ConfigError> {
    Ok(file::read_if_present(path)?.map(|bytes| file::decode(&bytes).into()))
}
