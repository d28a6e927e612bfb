//! The code as an analysis sees it: the index, the live texts, and the files that it may read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use emendo_index::{FileId, Role, View};
use emendo_syntax::{Symbol, with_line_feeds};
use emendo_workspace::Workspace;
use parking_lot::Mutex;

use crate::name::Name;
use crate::source::{Definition, Source, is_referable};

/// Make one for each question, since it remembers what it has read.
pub struct Code<'a> {
    view: View,
    pub workspace: &'a Workspace,
    open: HashSet<PathBuf>,
    /// The files in which a session's proposals wait, as its model sees them. `None` for one that is to be deleted.
    proposed: HashMap<PathBuf, Option<Arc<Source>>>,
    may_read: &'a (dyn Fn(&Path) -> bool + Sync),
    sources: Mutex<HashMap<PathBuf, Option<Arc<Source>>>>,
    files: OnceLock<Vec<PathBuf>>,
    /// The types that a name can mean in a file. Each use of a member asks again for each ancestor.
    pub(crate) types: Mutex<HashMap<(String, PathBuf), Vec<Definition>>>,
}

impl<'a> Code<'a> {
    /// The code as the user sees it.
    pub fn new(view: View, workspace: &'a Workspace) -> Self {
        Self {
            view,
            workspace,
            open: workspace.open_files().into_iter().collect(),
            proposed: HashMap::new(),
            may_read: &|_| true,
            sources: Mutex::default(),
            files: OnceLock::new(),
            types: Mutex::default(),
        }
    }

    /// Takes any other file for one with no text and no definitions.
    pub fn limited_to(self, may_read: &'a (dyn Fn(&Path) -> bool + Sync)) -> Self {
        Self { may_read, ..self }
    }

    /// With that session's proposals in place.
    pub fn as_seen_by(self, session: &str) -> Self {
        let read = |path: PathBuf| {
            let text = self.workspace.read_for(&path, session).ok()?;
            let source = text.map(|text| Arc::new(Source::parse(&path, text)));
            Some((path, source))
        };
        let proposed = self.workspace.undecided(session).unwrap_or_default().into_iter().filter_map(read).collect();
        Self { proposed, ..self }
    }

    pub fn has_proposals(&self, path: &Path) -> bool {
        self.proposed.contains_key(path)
    }

    pub fn may_read(&self, path: &Path) -> bool {
        (self.may_read)(path)
    }

    /// Of a file or a folder, even one that the index leaves out.
    pub fn exists(&self, path: &Path) -> bool {
        self.proposed.get(path).map_or_else(|| path.exists() || self.open.contains(path), Option::is_some)
    }

    /// The path from the workspace's folder.
    pub fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        self.workspace.inside(path).unwrap_or(path)
    }

    /// Its name or its first lines say that a tool wrote it.
    pub fn is_generated(&self, path: &Path) -> bool {
        self.view.file(path).is_some_and(|file| self.view.role(file) == Role::Generated)
    }

    /// In order. Some may not be readable.
    pub fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| self.with_proposed(self.view.files()))
    }

    /// Every file that has this identifier, and perhaps a few that do not.
    pub(crate) fn files_with(&self, identifier: &str) -> Vec<PathBuf> {
        self.with_proposed(self.view.files_with(identifier.trim_matches(|c| !crate::words::is_word(c))))
    }

    fn with_proposed(&self, files: impl IntoIterator<Item = FileId>) -> Vec<PathBuf> {
        let indexed = files.into_iter().map(|file| self.view.path(file)).filter(|path| !self.has_proposals(path));
        let mut paths: Vec<_> = indexed.chain(self.proposed.values().flatten().map(|new| new.path.clone())).collect();
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths
    }

    pub(crate) fn imports(&self, path: &Path) -> Vec<PathBuf> {
        self.view.file(path).into_iter().flat_map(|file| self.view.imports(file)).map(|to| self.view.path(to)).collect()
    }

    pub(crate) fn importers(&self, path: &Path) -> Vec<PathBuf> {
        self.view
            .file(path)
            .into_iter()
            .flat_map(|file| self.view.importers(file))
            .map(|by| self.view.path(by))
            .collect()
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        self.may_read(path).then_some(())?;
        let text = match self.proposed.get(path) {
            Some(source) => Some(source.as_ref()?.text.clone()),
            None if self.open.contains(path) => self.workspace.read(path).ok()?,
            None => path.is_file().then(|| emendo_workspace::read_text(path))?,
        };
        text.map(|text| with_line_feeds(text).into_owned())
    }

    /// `None` if the index leaves the file out.
    pub(crate) fn symbols(&self, path: &Path) -> Option<Vec<Symbol>> {
        match self.proposed.get(path) {
            Some(source) => Some(source.as_ref()?.symbols.clone()),
            None => Some(self.view.symbols(self.view.file(path)?)),
        }
    }

    /// As [`Self::source`], for a pass over many files, which must not all stay in memory.
    pub(crate) fn with_symbols(&self, path: &Path, text: String) -> Source {
        match self.symbols(path) {
            Some(symbols) => Source::new(path, text, symbols),
            None => Source::parse(path, text),
        }
    }

    pub fn source(&self, path: &Path) -> Option<Arc<Source>> {
        if let Some(known) = self.sources.lock().get(path) {
            return known.clone();
        }
        let source = self.text(path).map(|text| Arc::new(self.with_symbols(path, text)));
        self.sources.lock().insert(path.to_owned(), source.clone());
        source
    }

    /// All that code can refer to by this short name, by path and line. Some may not be readable.
    pub(crate) fn called(&self, short: &str) -> Vec<Definition> {
        let indexed = self.view.definitions(short).into_iter();
        let indexed = indexed.map(|(file, symbol)| Definition { path: self.view.path(file), symbol });
        let proposed = self.proposed.values().flatten().flat_map(|source| {
            source.symbols.iter().filter(|symbol| symbol.short_name() == short).map(|symbol| source.definition(symbol))
        });
        let mut all: Vec<_> = indexed.filter(|found| !self.has_proposals(&found.path)).chain(proposed).collect();
        all.retain(|found| is_referable(&found.symbol));
        all.sort_by(|a, b| (a.path.as_os_str(), a.symbol.line).cmp(&(b.path.as_os_str(), b.symbol.line)));
        all
    }

    pub(crate) fn named(&self, name: &Name) -> Vec<Definition> {
        let mut all = self.called(&name.short);
        if all.is_empty() && name.bare() != name.short {
            all = self.called(name.bare());
        }
        fitting(all, name).into_iter().filter(|found| self.may_read(&found.path)).collect()
    }
}

/// Those that `name` can mean. A type stands for its constructors.
pub(crate) fn fitting(mut definitions: Vec<Definition>, name: &Name) -> Vec<Definition> {
    definitions.retain(|found| is_referable(&found.symbol) && name.fits(&found.symbol.name, &found.path));
    narrow(&mut definitions, |found| !found.is_constructor() && !found.declares_module());
    definitions
}

/// Keeps those that pass, unless none does. Returns whether any did.
pub(crate) fn narrow<T>(items: &mut Vec<T>, passes: impl Fn(&T) -> bool) -> bool {
    let any = items.iter().any(&passes);
    items.retain(|item| !any || passes(item));
    any
}
