//! Where such files are kept, and reading one within what its keeper may reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::{Choices, Config, Owner, Paths, Project, Switch};
use emendo_locale::{Phrase, os_error, tr};
use emendo_workspace::{Secrets, real_path, text_of};
use walkdir::WalkDir;

use crate::{Entry, Kind, Result};

pub(crate) const MAX_FILE_BYTES: usize = 256 << 10;
pub(crate) const OWN_FOLDER: &str = ".emendo";
/// In one folder of rules, skills or commands.
const MAX_ENTRIES: usize = 2000;
const MAX_DEPTH: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Shipped,
    /// With the plugin's folder.
    Plugin(PathBuf),
    User,
    /// With the folder that its links and imports must stay in.
    Project(PathBuf),
}

#[derive(Clone)]
pub struct Places {
    pub(crate) paths: Paths,
    /// Where other assistants keep the user's files. A setup under `EMENDO_HOME` stands alone.
    pub(crate) home: Option<PathBuf>,
    pub(crate) roots: Vec<PathBuf>,
    /// The user's answer, if they have given one. The project's files count only after a yes.
    pub trust: Option<bool>,
    /// The project's `.emendo`, if it is trusted as it is.
    pub(crate) trusted: Option<Arc<Project>>,
    pub(crate) plugins: Vec<PathBuf>,
    pub(crate) choices: Choices,
    pub(crate) secrets: Arc<Secrets>,
}

pub struct File {
    pub path: PathBuf,
    /// From the folder that it was found in, with `/`.
    pub relative: String,
    pub source: Source,
}

impl Source {
    pub fn word(&self) -> Phrase {
        match self {
            Self::Shipped => Phrase("Emendo's", "内置"),
            Self::Plugin(_) => Phrase("a plugin's", "插件"),
            Self::User => Owner::User.word(),
            Self::Project(root) => Owner::Project(root.clone()).word(),
        }
    }
}

impl File {
    /// Its path in lower case, without the extension. `None` if that is none of these.
    pub fn stem(&self, extensions: &[&str]) -> Option<String> {
        let name = self.relative.to_lowercase();
        name.rsplit_once('.').filter(|(_, extension)| extensions.contains(extension)).map(|(stem, _)| stem.into())
    }
}

impl Places {
    /// `plugins` are the folders of those that are on.
    pub fn new(
        config: &Config,
        roots: Vec<PathBuf>,
        plugins: Vec<PathBuf>,
        choices: Choices,
        trust: Option<bool>,
    ) -> Places {
        Places {
            paths: config.paths.clone(),
            home: std::env::home_dir().filter(|_| config.environment.get_os("EMENDO_HOME").is_none()),
            roots,
            trust,
            trusted: config.project.clone(),
            plugins,
            choices,
            secrets: Arc::default(),
        }
    }

    /// With the project's files, unless the user has refused them.
    pub fn unless_refused(self) -> Places {
        Places { trust: self.trust.or(Some(true)), ..self }
    }

    pub(crate) fn withholds(&self, file: &File) -> bool {
        let Source::Project(root) = &file.source else { return false };
        let is_other_folder = self.roots.iter().skip(1).any(|other| other == root);
        self.trust != Some(true) || (is_other_folder && Project::last_answer(root, &self.paths) == Some(false))
    }

    /// The user's own folder of that name.
    pub fn own(&self, folder: &str) -> PathBuf {
        self.paths.config_file.with_file_name(folder)
    }

    /// The files in each folder of that name, so ordered that a later one replaces an earlier one of the same name.
    /// `others` are the folders of other assistants that can hold one.
    pub fn files(&self, folder: &str, others: &[&str]) -> Vec<File> {
        self.all_files(folder, others).into_iter().filter(|file| !self.withholds(file)).collect()
    }

    /// With those that are withheld.
    pub(crate) fn all_files(&self, folder: &str, others: &[&str]) -> Vec<File> {
        let of_others = |base: &PathBuf| others.iter().map(|other| base.join(other).join(folder)).collect::<Vec<_>>();
        let plugins = self.plugins.iter().map(|plugin| (plugin.join(folder), Source::Plugin(plugin.clone())));
        let users = self.home.iter().flat_map(of_others).chain([self.own(folder)]).map(|path| (path, Source::User));
        let projects = self.roots.first().into_iter().flat_map(|root| {
            let own = self.trusted.as_ref().map(|_| root.join(OWN_FOLDER).join(folder));
            of_others(root).into_iter().chain(own).map(|path| (path, Source::Project(root.clone())))
        });
        plugins.chain(users).chain(projects).flat_map(|(path, source)| files_in(&path, &source)).collect()
    }

    pub fn text(&self, path: &Path, source: &Source) -> Result<String> {
        let real = real_path(path);
        self.check_reach(&real, source)?;
        let unreadable = |error| tr!("it cannot be read ({})", "无法读取（{}）", os_error(&error));
        let metadata = real.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(tr!("it is not an ordinary file", "它不是普通文件"));
        } else if metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(tr!("it is over {} KiB", "它超过了 {} KiB", MAX_FILE_BYTES >> 10));
        }
        let covered = self.trusted.as_ref().zip(self.roots.first()).and_then(|(project, root)| {
            Some(project.bytes(path.strip_prefix(root).ok().filter(|name| name.starts_with(OWN_FOLDER))?))
        });
        let bytes = covered.unwrap_or_else(|| std::fs::read(&real).map_err(unreadable))?;
        text_of(&bytes).ok_or_else(|| tr!("it is not a text file", "它不是文本文件"))
    }

    /// A stranger's link or import must not put the user's files before a model.
    fn check_reach(&self, real: &Path, source: &Source) -> Result<()> {
        let is_emendos = |top: &Path| {
            let own = [&self.paths.config_file, &self.paths.data_dir, &self.paths.cache_dir].map(|own| real_path(own));
            let holds_key = |own: &PathBuf| real.starts_with(own) && !top.starts_with(own);
            own.iter().any(holds_key) || real == real_path(&self.own("mcp.json"))
        };
        match source {
            Source::Project(top) if !real.starts_with(top) || is_emendos(top) => {
                Err(tr!("it leads out of the project", "它指向项目之外"))
            }
            _ if self.secrets.include(real) => Err(tr!("it may hold secrets", "它可能含有机密")),
            _ => Ok(()),
        }
    }

    pub(crate) fn entry<T>(&self, kind: Kind, name: String, file: File, content: Result<T>) -> Entry<T> {
        let owner = match &file.source {
            Source::Project(top) => Owner::Project(top.clone()),
            _ => Owner::User,
        };
        let key = owner.key(&format!("{}:{name}", kind.folder()));
        let is_on = !self.choices.is(Switch::Off, &key);
        Entry { kind, name, path: file.path, source: file.source, key, is_on, content }
    }
}

/// Leaves out drafts, whose names start with `_`, and hidden files.
pub(crate) fn files_in(folder: &Path, source: &Source) -> Vec<File> {
    let stays = |path: &Path| !matches!(source, Source::Project(top) if !real_path(path).starts_with(top));
    if !folder.is_dir() || !stays(folder) {
        return Vec::new();
    }
    let mut walk =
        WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for _ in 0..MAX_ENTRIES {
        let (mut path, is_folder) = match walk.next() {
            None => break,
            Some(Ok(entry)) => (entry.path().to_owned(), entry.file_type().is_dir()),
            // A link to nothing is reported when it is read.
            Some(Err(error)) => (error.path().unwrap_or(folder).to_owned(), false),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_wanted = !name.starts_with(['_', '.']) && name != "node_modules";
        if is_folder {
            // All else in a skill's folder belongs to that skill.
            let skill = ["SKILL.md", "skill.md"].map(|name| path.join(name)).into_iter().find(|file| file.exists());
            if skill.is_some() || !is_wanted || !stays(&path) {
                walk.skip_current_dir();
            }
            let Some(skill) = skill else { continue };
            path = skill;
        }
        if is_wanted {
            files.push(File { relative: relative(&path, folder), path, source: source.clone() });
        }
    }
    files
}

/// With `/`. The whole path, if it is not in the folder.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
