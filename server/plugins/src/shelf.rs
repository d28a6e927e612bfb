//! The user's plugins folder. Whatever is replaced or removed there moves to `.backups`.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use emendo_config::{Config, Paths};
use emendo_locale::{os_error, tr};

use crate::backups::Backups;
use crate::folder::{self, GIT};
use crate::{MANIFEST, Plugin, Result, file_name, name_of};

const BACKUPS: &str = ".backups";
const WEATHER: [(&str, &str); 2] =
    [(MANIFEST, include_str!("../weather/plugin.toml")), ("weather.py", include_str!("../weather/weather.py"))];

pub struct Shelf(pub PathBuf);

/// A checked copy of a plugin, so that what is installed is what was shown.
pub struct Source {
    pub plugin: Plugin,
    /// Each from the plugin's folder.
    pub files: Vec<PathBuf>,
    _scratch: tempfile::TempDir,
}

impl Shelf {
    pub fn of(paths: &Paths) -> Shelf {
        Shelf(paths.config_file.with_file_name("plugins"))
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        folder::entries(&self.0).filter(|path| path.is_dir() && !file_name(path).starts_with(['.', '_']))
    }

    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.folders().find(|folder| name_of(folder) == name)
    }

    /// The worked example.
    pub fn weather(&self, config: &Config) -> Result<Source> {
        self.stage(config, "weather", |folder| {
            WEATHER.iter().map(|(name, text)| fs::write(folder.join(name), text).map(|()| name.into())).collect()
        })
    }

    pub fn copy_of(&self, config: &Config, folder: &Path) -> Result<Source> {
        if !folder.is_dir() {
            return Err(tr!("{} is not a folder.", "{} 不是文件夹。", folder.display()));
        }
        // So that a fault names the file that can be mended.
        let draft = Plugin::draft(config, folder.into())?;
        let name = draft.manifest.name.unwrap_or(draft.name);
        self.stage(config, &name, |copy| folder::copy(folder, copy))
    }

    /// Returns whether it replaced another.
    pub fn install(&self, source: Source) -> Result<bool> {
        self.put(&source.plugin.name, Some(&source.plugin.folder))
    }

    pub fn remove(&self, name: &str) -> Result<bool> {
        self.put(name, None)
    }

    /// Keeps a copy of the plugin as it is now, unless there is one.
    pub fn back_up(&self, name: &str) -> Result<()> {
        self.find(name).map_or(Ok(()), |folder| self.backups_of(name).keep(&folder)).map_err(|error| self.fault(&error))
    }

    /// Backs up those that have changed. One that cannot be copied still works, and `/plugins show` says why.
    pub fn keep_up(&self, names: &[String]) {
        let mut left: HashSet<&String> = names.iter().collect();
        for folder in self.folders() {
            left.take(&name_of(&folder)).into_iter().for_each(|name| drop(self.backups_of(name).keep(&folder)));
        }
    }

    /// The times of those that differ from the plugin as it is, in milliseconds since 1970. The latest first.
    pub fn backups(&self, name: &str) -> Vec<u64> {
        let (backups, now) = (self.backups_of(name), self.find(name));
        let is_as_now = |time: u64| now.as_ref().is_some_and(|now| folder::are_same(&backups.at(time), now));
        backups.times().into_iter().filter(|time| !is_as_now(*time)).collect()
    }

    /// What it replaces becomes a backup in turn.
    pub fn restore(&self, name: &str, time: u64) -> Result<bool> {
        self.put(name, Some(&self.backups_of(name).at(time)))
    }

    fn stage(
        &self,
        config: &Config,
        name: &str,
        fill: impl FnOnce(&Path) -> io::Result<Vec<PathBuf>>,
    ) -> Result<Source> {
        let scratch = self.scratch().map_err(|error| self.fault(&error))?;
        let folder = scratch.path().join(name);
        let files = fs::create_dir(&folder).and_then(|()| fill(&folder)).map_err(|error| self.fault(&error))?;
        Ok(Source { plugin: Plugin::draft(config, folder)?, files, _scratch: scratch })
    }

    fn scratch(&self) -> io::Result<tempfile::TempDir> {
        fs::create_dir_all(&self.0).and_then(|()| tempfile::tempdir_in(&self.0))
    }

    fn put(&self, name: &str, new: Option<&Path>) -> Result<bool> {
        let (backups, place) = (self.backups_of(name), self.0.join(name));
        let swap = || {
            let old = self.find(name).map(|old| backups.take(&old).map(|backup| (old, backup))).transpose()?;
            if let Some(Err(error)) = new.map(|new| fs::rename(new, &place)) {
                old.iter().try_for_each(|(old, backup)| fs::rename(backup, old))?;
                return Err(error);
            }
            // The user's repository stays with the plugin, since a backup is deleted in the end.
            if let Some((_, backup)) =
                old.as_ref().filter(|(_, backup)| !backup.is_symlink() && backup.join(GIT).exists())
                && new.is_some()
                && !place.is_symlink()
                && !place.join(GIT).exists()
            {
                fs::rename(backup.join(GIT), place.join(GIT))?;
            }
            backups.prune().map(|()| old.is_some())
        };
        let has_replaced = swap().map_err(|error| self.fault(&error))?;
        self.keep_up(&[name.into()]);
        Ok(has_replaced)
    }

    fn backups_of(&self, name: &str) -> Backups {
        Backups(self.0.join(BACKUPS).join(name))
    }

    fn fault(&self, error: &io::Error) -> String {
        tr!("Cannot change the plugins in {}: {}.", "无法更改 {} 中的插件：{}。", self.0.display(), os_error(error))
    }
}
