//! Which file an import means. It goes by paths, by the names of packages, and by the aliases of TypeScript.

mod aliases;
mod languages;
mod modules;
mod nearest;
mod stored;

pub(crate) use self::modules::Modules;
use self::nearest::Importer;
pub(crate) use self::stored::beyond_the_grammar;
use self::stored::is_manifest;
use crate::names::split_folder;
use crate::{FileId, View};

pub(crate) struct Graph {
    pub imports: Vec<Vec<FileId>>,
    pub importers: Vec<Vec<FileId>>,
}

impl View {
    /// The workspace's files that this one imports.
    pub fn imports(&self, file: FileId) -> Vec<FileId> {
        let (modules, (part, row)) = (self.modules(), self.row(file));
        let name = part.segment.path(row);
        let has_imports = !is_manifest(name) && !aliases::may_be_settings(name);
        let Some(family) = modules.families[file.index()].filter(|_| has_imports) else { return Vec::new() };
        let importer = Importer { view: self, modules, file, folder: split_folder(name).0, family };
        let mut found: Vec<FileId> = part.segment.imports(row).flat_map(|import| importer.resolve(import)).collect();
        found.retain(|&imported| imported != file);
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The workspace's files that import this one.
    pub fn importers(&self, file: FileId) -> Vec<FileId> {
        self.graph().importers[file.index()].clone()
    }

    pub(crate) fn modules(&self) -> &Modules {
        self.0.modules.get_or_init(|| Modules::new(self))
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.0.graph.get_or_init(|| {
            let imports: Vec<_> = self.files().map(|file| self.imports(file)).collect();
            let mut importers = vec![Vec::new(); imports.len()];
            for (file, imported) in self.files().zip(&imports) {
                imported.iter().for_each(|imported| importers[imported.index()].push(file));
            }
            Graph { imports, importers }
        })
    }
}
