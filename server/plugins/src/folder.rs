//! The files of a plugin's folder, without git's data and Python's caches.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use emendo_locale::tr;
use walkdir::WalkDir;

pub(crate) const GIT: &str = ".git";
const MAX_FILES: usize = 1000;
const MAX_BYTES: u64 = 32 << 20;

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns the files.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for (name, metadata) in contents(from)? {
        if metadata.is_dir() {
            fs::create_dir(to.join(name))?;
        } else {
            fs::copy(from.join(&name), to.join(&name))?;
            files.push(name);
        }
    }
    Ok(files)
}

/// False if either cannot be read.
pub(crate) fn are_same(one: &Path, other: &Path) -> bool {
    let compare = || {
        let files = |folder| {
            let files = contents(folder)?.into_iter().filter(|(_, metadata)| metadata.is_file());
            io::Result::Ok(files.map(|(name, metadata)| (name, metadata.len())).collect::<Vec<_>>())
        };
        let ours = files(one)?;
        ours.iter().try_fold(ours == files(other)?, |is_same, (name, _)| {
            io::Result::Ok(is_same && fs::read(one.join(name))? == fs::read(other.join(name))?)
        })
    };
    compare().unwrap_or(false)
}

/// It changes with any file's name, size or time, and is had without reading one.
pub(crate) fn stamp(folder: &Path) -> io::Result<String> {
    let mut hasher = DefaultHasher::new();
    for (name, metadata) in contents(folder)? {
        (name, metadata.len(), metadata.modified()?).hash(&mut hasher);
    }
    Ok(hasher.finish().to_string())
}

/// Each file and folder by its path from `folder`, in order.
fn contents(folder: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let (mut found, mut files, mut bytes) = (Vec::new(), 0, 0);
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != GIT && entry.file_name() != "__pycache__") {
        let entry = entry?;
        let (name, metadata) = (entry.path().strip_prefix(folder).map_err(io::Error::other)?, entry.metadata()?);
        (files, bytes) = (files + usize::from(metadata.is_file()), bytes + metadata.len());
        if files > MAX_FILES || bytes > MAX_BYTES {
            return Err(io::Error::other(tr!(
                "a plugin of over {MAX_FILES} files or {} MiB must be copied by hand",
                "超过 {MAX_FILES} 个文件或 {} MiB 的插件需要手动复制",
                MAX_BYTES >> 20
            )));
        } else if !metadata.is_dir() && !metadata.is_file() {
            let name = name.display();
            return Err(io::Error::other(tr!("{name} is a link or a special file", "{name} 是链接或特殊文件")));
        }
        found.push((name.into(), metadata));
    }
    Ok(found)
}
