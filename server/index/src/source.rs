//! What is indexed: the files of a folder, and their text.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use emendo_locale::tr;
use emendo_syntax::with_line_feeds;
use emendo_workspace::{Secrets, real_path, text_of};
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use crate::names::{is_among, name_under};
use crate::words::hash;
use crate::{Error, Result};

pub(crate) const MOST_FILES: usize = 200_000;
/// A home folder is seldom a project, so little time is spent on finding that out.
const MOST_FILES_AT_HOME: usize = 5_000;
pub(crate) const MOST_TOTAL_BYTES: u64 = 4 << 30;
/// Of a larger file, only the start is searched.
pub const MOST_FILE_BYTES: usize = 2 << 20;
const SNIFFED_BYTES: u64 = 8 << 10;
/// Left out even where no ignore file says so.
const NEVER_INDEXED: &str = ".git .hg .svn .jj node_modules __pycache__ .venv site-packages .tox .mypy_cache";

#[derive(Clone)]
pub(crate) struct Listed {
    /// From the folder, with forward slashes.
    pub name: String,
    /// How much of it is read.
    pub bytes: u32,
    /// Changes with the file. 0 if it is too new for that to be sure.
    pub stamp: u64,
}

pub(crate) struct Text {
    pub text: String,
    pub is_cut: bool,
    /// A file name in the text's language, if it was converted.
    pub read_as: Option<&'static str>,
}

pub(crate) trait Source: Sync {
    fn list(&self) -> Result<Vec<Listed>>;

    /// `None` if it has none, or cannot be read.
    fn text(&self, name: &str) -> Option<Text>;

    fn is_secret(&self, name: &str) -> bool;
}

pub(crate) struct Folder {
    root: PathBuf,
    obeys_ignore_files: bool,
    is_home: bool,
    /// Emendo's own folders, which may lie within.
    own: Vec<PathBuf>,
    secrets: Secrets,
}

/// Every file under `root` that no ignore file lists, in a repository or not. Links are not followed.
pub fn walk(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    walk
}

impl Listed {
    pub fn new(name: String, bytes: u64, stamp: u64) -> Listed {
        Listed { name, bytes: bytes.min(MOST_FILE_BYTES as u64) as u32, stamp }
    }
}

impl Text {
    pub fn new(mut text: String) -> Text {
        let is_cut = text.len() > MOST_FILE_BYTES;
        text.truncate(text.floor_char_boundary(MOST_FILE_BYTES));
        Text { text: with_line_feeds(text).into_owned(), is_cut, read_as: None }
    }

    pub fn read(mut from: impl Read) -> Option<Text> {
        let mut bytes = Vec::with_capacity(SNIFFED_BYTES as usize);
        if from.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes).ok()? as u64 == SNIFFED_BYTES {
            // Most binary files give themselves away at once.
            (!bytes.contains(&0) || text_of(&bytes).is_some()).then_some(())?;
            from.take(MOST_FILE_BYTES as u64 + 1 - SNIFFED_BYTES).read_to_end(&mut bytes).ok()?;
        }
        let is_cut = bytes.len() > MOST_FILE_BYTES;
        if is_cut {
            // Half a character would hide the encoding.
            bytes.truncate(memchr::memrchr2(b'\n', b'\r', &bytes).unwrap_or(MOST_FILE_BYTES));
        }
        Some(Text { text: with_line_feeds(text_of(&bytes)?).into_owned(), is_cut, read_as: None })
    }
}

impl Folder {
    pub fn new(root: &Path, obeys_ignore_files: bool) -> Folder {
        let paths = emendo_config::Paths::locate().into_iter();
        let own = paths.flat_map(|paths| [paths.data_dir, paths.cache_dir, paths.config_file]);
        Folder {
            root: root.to_owned(),
            obeys_ignore_files,
            is_home: std::env::home_dir().is_some_and(|home| real_path(&home).starts_with(root)),
            own: own.map(|path| real_path(&path)).filter(|path| path.starts_with(root) && path != root).collect(),
            secrets: Secrets::default(),
        }
    }

    fn walk(&self) -> WalkBuilder {
        let (mut walk, own) = (walk(&self.root), self.own.clone());
        if !self.obeys_ignore_files {
            walk.standard_filters(false);
        }
        // What is hidden in a home folder is other programs' data.
        walk.hidden(self.is_home || !self.obeys_ignore_files).filter_entry(move |entry| {
            !entry.file_name().to_str().is_none_or(|name| is_among(NEVER_INDEXED, name))
                && own.iter().all(|own| own != entry.path())
        });
        walk
    }

    fn name(&self, path: &Path) -> Option<String> {
        name_under(&self.root, path).filter(|name| !name.is_empty() && !name.contains(char::is_control))
    }

    /// The name that the file would be listed under, if it were saved.
    pub fn admit(&self, path: &Path) -> Option<String> {
        let name = self.name(path)?;
        let is_left_out = name.split('/').any(|name| is_among(NEVER_INDEXED, name))
            || self.own.iter().any(|own| path.starts_with(own))
            || self.secrets.include(path)
            || self.walk().build_matchers().iter_mut().any(|matcher| matcher.matched(&name, false).is_ignore());
        (!is_left_out).then_some(name)
    }

    fn listed(&self, entry: &DirEntry) -> Option<Listed> {
        entry.file_type().filter(|kind| kind.is_file() && !self.secrets.include(entry.path()))?;
        let metadata = entry.metadata().ok()?;
        Some(Listed::new(self.name(entry.path())?, metadata.len(), stamp(&metadata)))
    }

    fn too_large(&self, most_files: usize, is_by_bytes: bool) -> Error {
        let (root, gibibytes) = (self.root.display(), MOST_TOTAL_BYTES >> 30);
        let limit = match is_by_bytes {
            true => tr!("{gibibytes} GiB of files", "{gibibytes} GiB 的文件"),
            false => tr!("{most_files} files", "{most_files} 个文件"),
        };
        Error(match self.is_home {
            true => tr!(
                "{root} is not indexed: it holds your home folder, where the limit is {limit}. Open a project's folder.",
                "未为 {root} 建立索引：它包含你的主目录，此处的上限是 {limit}。请打开项目所在的文件夹。"
            ),
            false => tr!(
                "{root} is not indexed: it is over the limit of {limit}. Open a smaller folder, or list what to leave out in a .ignore file.",
                "未为 {root} 建立索引：超过了 {limit}的上限。请打开较小的文件夹，或在 .ignore 文件中列出要排除的内容。"
            ),
        })
    }
}

impl Source for Folder {
    fn list(&self) -> Result<Vec<Listed>> {
        let most_files = if self.is_home { MOST_FILES_AT_HOME } else { MOST_FILES };
        let (found, entries, bytes) = (Mutex::new(Vec::new()), AtomicUsize::new(0), AtomicU64::new(0));
        // Folders count a little too, so that a maze of empty ones ends.
        let is_by_count = || entries.load(Ordering::Relaxed) > 4 * most_files || found.lock().len() > most_files;
        let is_by_bytes = || bytes.load(Ordering::Relaxed) > MOST_TOTAL_BYTES;
        self.walk().build_parallel().run(|| {
            Box::new(|entry| {
                entries.fetch_add(1, Ordering::Relaxed);
                if let Some(listed) = entry.ok().and_then(|entry| self.listed(&entry)) {
                    bytes.fetch_add(listed.bytes.into(), Ordering::Relaxed);
                    found.lock().push(listed);
                }
                if is_by_count() || is_by_bytes() { WalkState::Quit } else { WalkState::Continue }
            })
        });
        if is_by_count() || is_by_bytes() {
            return Err(self.too_large(most_files, is_by_bytes()));
        }
        Ok(found.into_inner())
    }

    fn text(&self, name: &str) -> Option<Text> {
        Text::read(File::open(self.root.join(name)).ok()?)
    }

    fn is_secret(&self, name: &str) -> bool {
        self.secrets.include(&self.root.join(name))
    }
}

fn stamp(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    let time = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    // A second write within one tick of the file system's clock would leave the time as it is.
    let tick = if time.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    if modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) < tick {
        return 0;
    }
    // Tools that restore a file's time cannot restore this one.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime() as u64) << 30 ^ metadata.ctime_nsec() as u64
    };
    #[cfg(not(unix))]
    let changed = 0;
    hash([metadata.len(), time.as_nanos() as u64, changed].map(u64::to_le_bytes).as_flattened()) | 1
}
