//! A project's own settings, and whether the user trusts them.

mod addons;
mod describe;
mod files;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf, Prefix};
use std::str::FromStr;

use emendo_locale::tr;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::file::{self, READ, cannot};
use crate::permissions::{Layer, Root};
use crate::settings::deserialize_by_parsing;
use crate::{ConfigError, Paths};
use files::{Content, FOLDER, Files, MCP, SETTINGS};

const TRUSTED: &str = "trusted";
const REFUSED: &str = "refused";

/// The files that trust covers. They are read once, so what is shown, hashed and used is the same.
#[derive(Debug, Clone)]
pub struct Project {
    root: PathBuf,
    files: Files,
    /// Where the `roots` of its settings lead. Trust covers this too, since a link among them can change.
    roots: Vec<Root>,
    fingerprint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Trusted,
    Refused,
    Unasked,
    /// The answer was given for other contents.
    Changed,
}

/// All that a project may set.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectSettings {
    pub permissions: Layer<Root>,
    pub agent: ProjectAgent,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProjectAgent {
    pub check: Option<String>,
}

/// The name of a table that a project may have.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OwnTable;

impl Project {
    /// Reads `.emendo/` and `.mcp.json`. A file that is too large, special or outside the project is left unused.
    pub fn read(root: &Path) -> Result<Project, ConfigError> {
        let mut project =
            Project { root: root.into(), files: Files::new(), roots: Vec::new(), fingerprint: String::new() };
        if [FOLDER, MCP].iter().any(|name| fs::symlink_metadata(root.join(name)).is_ok()) {
            project.root = dunce::canonicalize(root).map_err(cannot(READ, root))?;
            project.files = files::read(&project.root, Paths::locate().ok().map(|paths| paths.data_dir).as_deref());
            let written = project.written().map(|settings| settings.permissions.roots).unwrap_or_default();
            project.roots = written.iter().map(|root| Root(resolve(&project.root, &root.0))).collect();
        }
        project.fingerprint = project.hash();
        Ok(project)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    pub fn standing(&self, paths: &Paths) -> Standing {
        let record = fs::read_to_string(record(&self.root, paths)).unwrap_or_default();
        match record.lines().next().and_then(|line| line.split_once(' ')) {
            Some((TRUSTED | REFUSED, fingerprint)) if fingerprint != self.fingerprint => Standing::Changed,
            Some((TRUSTED, _)) => Standing::Trusted,
            Some((REFUSED, _)) => Standing::Refused,
            _ => Standing::Unasked,
        }
    }

    /// Remembers the user's answer for these contents, in place of any earlier one.
    pub fn decide(&self, paths: &Paths, trusted: bool) -> Result<(), ConfigError> {
        let answer = if trusted { TRUSTED } else { REFUSED };
        file::replace(&record(&self.root, paths), &format!("{answer} {}\n{}\n", self.fingerprint, self.root.display()))
    }

    /// Whether the user trusted it when last asked, whatever has changed since. It reads none of the project's files.
    pub fn last_answer(root: &Path, paths: &Paths) -> Option<bool> {
        fs::read_to_string(record(root, paths)).ok().map(|record| record.starts_with(TRUSTED))
    }

    /// A file of `.emendo`, by its path from the root, if it is still what the fingerprint covers.
    pub fn bytes(&self, name: &Path) -> Result<Vec<u8>, String> {
        let content = self.files.get(name).or_else(|| self.files.get(Path::new(FOLDER)));
        files::bytes(&self.root, name, content.ok_or_else(files::changed)?)
    }

    pub(crate) fn settings(&self) -> Result<ProjectSettings, ConfigError> {
        let mut settings = self.written()?;
        settings.permissions.roots.clone_from(&self.roots);
        Ok(settings)
    }

    fn written(&self) -> Result<ProjectSettings, ConfigError> {
        let name = Path::new(FOLDER).join(SETTINGS);
        let path = self.root.join(&name);
        match self.files.get(&name) {
            Some(Content::Settings(text)) => {
                file::parse::<BTreeMap<OwnTable, IgnoredAny>>(&path, text)?;
                file::parse(&path, text)
            }
            Some(Content::Unused(reason)) => Err(ConfigError::Unused { path, reason: reason.clone() }),
            Some(Content::Other { .. }) | None => Ok(ProjectSettings::default()),
        }
    }

    fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let mut add = |kind: u8, bytes: &[u8]| {
            hasher.update(&[kind]).update(blake3::hash(bytes).as_bytes());
        };
        for (path, content) in &self.files {
            add(0, path.as_os_str().as_encoded_bytes());
            match content {
                Content::Settings(text) => add(1, text.as_bytes()),
                Content::Other { hash, .. } => add(2, hash.as_bytes()),
                Content::Unused(_) => add(3, &[]),
            }
        }
        self.roots.iter().for_each(|root| add(4, root.0.as_os_str().as_encoded_bytes()));
        hasher.finalize().to_hex().to_string()
    }
}

/// A file for each project, so that processes need no lock.
fn record(root: &Path, paths: &Paths) -> PathBuf {
    let root = dunce::canonicalize(root).unwrap_or_else(|_| root.into());
    paths.data_dir.join("trust").join(file::tag(&root))
}

/// `path` from `root`, with its links and `..` resolved, though its end need not exist.
fn resolve(root: &Path, path: &Path) -> PathBuf {
    let path = root.join(path);
    // Merely to look at \\server\share makes Windows sign in there, and the project is not trusted yet.
    let is_remote = match path.components().next() {
        Some(start @ Component::Prefix(prefix)) => {
            !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
                && Some(start) != root.components().next()
        }
        _ => false,
    };
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if !is_remote && resolved.is_symlink() {
            resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    resolved
}

impl FromStr for OwnTable {
    type Err = String;

    fn from_str(name: &str) -> Result<OwnTable, String> {
        matches!(name, "permissions" | "agent").then_some(OwnTable).ok_or_else(|| {
            tr!(
                "a project's settings may hold only [permissions], and check under [agent]. Models, addresses and keys \
                 belong in your own config.toml",
                "项目设置只能包含 [permissions] 和 [agent] 下的 check。模型、地址和密钥请写在你自己的 config.toml 中"
            )
        })
    }
}

deserialize_by_parsing!(OwnTable);
