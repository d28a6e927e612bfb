//! Finds files from where an importer stands.

use std::cmp::Reverse;

use super::modules::Modules;
use crate::names::{split_extension, split_folder};
use crate::{Family, FileId, View};

/// Of the files whose paths end alike, so many on each side of an importer are considered.
const MOST_NAMESAKES: usize = 200;

pub(super) struct Importer<'a> {
    pub view: &'a View,
    pub modules: &'a Modules,
    pub file: FileId,
    pub folder: &'a str,
    pub family: Family,
}

/// Of the files that an import could mean, the least is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// In another workspace folder.
    is_elsewhere: bool,
    is_asset: bool,
    /// How many names of its path are those of the importer's.
    shared: Reverse<usize>,
    length: usize,
    file: FileId,
}

impl Rank {
    /// It never grows as files lie further from the importer.
    fn nearness(&self) -> Option<usize> {
        (!self.is_elsewhere).then_some(self.shared.0)
    }
}

impl<'a> Importer<'a> {
    /// The nearest file of this family whose path ends so, after a start that `is_base` accepts.
    pub fn nearest(&self, ending: &str, is_base: impl Fn(&str) -> bool) -> Option<FileId> {
        self.nearest_of(ending, |file, base| is_base(&self.view.name(file)[..base]))
    }

    /// Paths in order share ever less with the importer's, the further they lie from it. So this looks outwards from
    /// there and stops early, and a name that every package of a large repository has costs no more than another.
    pub fn nearest_of(&self, ending: &str, accepts: impl Fn(FileId, usize) -> bool) -> Option<FileId> {
        let all = self.modules.ending_in(ending);
        let (before, after) = all.split_at(all.partition_point(|&(file, _)| file < self.file));
        let is_accepted = |&&(file, base): &&(FileId, usize)| self.is_of_family(file) && accepts(file, base);
        let rank = |&(file, _): &(FileId, usize)| self.rank(file);
        let mut before = before.iter().rev().take(MOST_NAMESAKES).filter(is_accepted).map(rank).peekable();
        let mut after = after.iter().take(MOST_NAMESAKES).filter(is_accepted).map(rank).peekable();
        let mut best: Option<Rank> = None;
        loop {
            let is_before = before.peek().map(Rank::nearness) > after.peek().map(Rank::nearness);
            let Some(next) = (if is_before { before.next() } else { after.next() }) else { break };
            if best.is_some_and(|best| !best.is_asset && best.nearness() > next.nearness()) {
                break;
            }
            best = Some(best.map_or(next, |best| best.min(next)));
        }
        best.map(|best| best.file).or_else(|| self.exactly(ending).filter(|&file| accepts(file, 0)))
    }

    pub fn is_of_family(&self, file: FileId) -> bool {
        self.modules.families[file.index()] == Some(self.family)
    }

    fn rank(&self, file: FileId) -> Rank {
        let (name, own) = (self.view.name(file), self.view.name(self.file));
        let same = name.bytes().zip(own.bytes()).take_while(|(a, b)| a == b);
        Rank {
            is_elsewhere: self.view.shelf(file) != self.view.shelf(self.file),
            is_asset: matches!(split_extension(name).1, "css" | "scss" | "less" | "html" | "htm" | "json" | "pyi"),
            shared: Reverse(same.filter(|(byte, _)| *byte == b'/').count() + usize::from(name == own)),
            length: name.len(),
            file,
        }
    }

    pub fn exactly(&self, path: &str) -> Option<FileId> {
        self.beside(self.file, path)
    }

    /// By its path in the workspace folder that holds `neighbour`.
    pub fn beside(&self, neighbour: FileId, path: &str) -> Option<FileId> {
        let whole = self.modules.at(path).iter().copied();
        let found =
            whole.filter(|&file| self.is_of_family(file) && self.view.shelf(file) == self.view.shelf(neighbour));
        found.min_by_key(|&file| self.rank(file))
    }

    pub fn named(&self, name: &str) -> Option<FileId> {
        self.view.file_named(self.view.shelf(self.file), name)
    }

    /// A package's manifest and its folder.
    pub fn package(&self, name: &str) -> Option<(FileId, &'a str)> {
        let manifest = *self.modules.packages.get(name)?;
        Some((manifest, split_folder(self.view.name(manifest)).0))
    }

    /// The files of this family that lie right in a folder, without its tests.
    pub fn members(&self, neighbour: FileId, folder: &str) -> Vec<FileId> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let is_member = |file: &FileId| {
            let name = &self.view.name(*file)[start.len()..];
            self.is_of_family(*file) && !name.contains('/') && !name.ends_with("_test.go")
        };
        self.view.files_from(self.view.shelf(neighbour), &start).filter(is_member).collect()
    }
}
