//! Rules: where they are, and which files each is for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use emendo_workspace::real_path;

use crate::imports::Importer;
use crate::places::{OWN_FOLDER, files_in, relative};
use crate::{Document, Entry, File, Globs, Kind, Places, Result, Source};

const AGENTS: &str = "AGENTS.md";
/// It stands in for the `AGENTS.md` beside it.
const OVERRIDE: &str = "AGENTS.override.md";
/// Files that are a rule for the folder that they are in.
const NAMES: [&str; 5] = [AGENTS, OVERRIDE, "CLAUDE.md", "CLAUDE.local.md", ".cursorrules"];
const CLAUDE: &str = ".claude";
const CURSOR: &str = ".cursor";
const EXTENSIONS: [&str; 3] = ["md", "mdc", "txt"];
/// What a dependency tells its own developers is no order of the user's.
const FOREIGN: [&str; 6] = ["node_modules", "site-packages", "vendor", "third_party", "Pods", ".git"];
const MAX_FOLDERS_LISTED: usize = 20_000;

#[derive(Clone)]
pub enum When {
    Always,
    Files(Globs),
    /// The user names it, or the model chooses it by its description.
    Asked,
}

#[derive(Clone)]
pub struct Rule {
    pub when: When,
    /// The folder that it is for, and that its globs start from. `None` stands for each of the workspace's.
    pub folder: Option<PathBuf>,
    pub description: String,
    /// With what it imports.
    pub text: String,
    /// For the user.
    pub remarks: Vec<String>,
}

/// The rules that have been found so far, the more general first.
#[derive(Clone)]
pub struct Rules {
    pub all: Vec<Entry<Rule>>,
    /// The project's rules, skills and commands that are left unread for want of trust.
    pub withheld: Vec<PathBuf>,
    pub places: Places,
    searched: HashSet<PathBuf>,
}

impl Entry<Rule> {
    /// What a message calls it, after an `@`.
    pub fn short_name(&self) -> String {
        let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let own = stem(&self.path);
        // Cursor also keeps each rule as RULE.md in a folder.
        if own == "rule" { self.path.parent().map(stem).unwrap_or(own) } else { own }.replace(' ', "-")
    }
}

impl Rules {
    /// The user's, and those at the top of the workspace and above it.
    pub fn read(places: Places) -> Rules {
        let mut rules = Rules { all: Vec::new(), withheld: places.withheld_skills(), places, searched: HashSet::new() };
        rules.add_users();
        let roots = rules.places.roots.clone();
        for folder in roots.first().map(|root| rules.above(root)).unwrap_or_default() {
            rules.add_folder(&folder, &folder);
        }
        roots.iter().for_each(|root| rules.add_folder(root, root));
        rules
    }

    /// Adds those in the folders on the way to a file.
    pub fn reach(&mut self, path: &Path) {
        let Some(root) = self.root_of(path).cloned() else { return };
        let mut folder = root.clone();
        for name in path.parent().and_then(|parent| parent.strip_prefix(&root).ok()).into_iter().flatten() {
            if name == ".." || name == OWN_FOLDER || FOREIGN.iter().any(|foreign| name == *foreign) {
                break;
            }
            folder.push(name);
            self.add_folder(&folder, &root);
        }
    }

    /// Adds those in every folder that is not ignored.
    pub fn reach_all(&mut self) {
        for root in self.places.roots.clone() {
            let mut walk = ignore::WalkBuilder::new(root);
            walk.require_git(false).filter_entry(|entry| {
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && FOREIGN.iter().all(|foreign| entry.file_name() != *foreign)
            });
            let mut folders: Vec<_> =
                walk.build().flatten().take(MAX_FOLDERS_LISTED).map(|entry| entry.into_path()).collect();
            folders.sort();
            folders.iter().for_each(|folder| self.reach(&folder.join(AGENTS)));
        }
    }

    /// Whether it holds for work on this file, or with no file, for any work.
    pub fn holds(&self, rule: &Rule, path: Option<&Path>) -> bool {
        let inside = || path?.strip_prefix(rule.folder.as_ref().or_else(|| self.root_of(path?))?).ok();
        match &rule.when {
            When::Always => rule.folder.is_none() || inside().is_some(),
            When::Files(globs) => inside().is_some_and(|inside| globs.cover(inside)),
            When::Asked => false,
        }
    }

    fn root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.places.roots.iter().find(|root| path.starts_with(root))
    }

    /// The folders from the top of the repository down to the workspace's.
    fn above(&self, root: &Path) -> Vec<PathBuf> {
        let home = std::env::home_dir().map(|home| real_path(&home));
        let folders: Vec<&Path> = root.ancestors().take_while(|folder| Some(*folder) != home.as_deref()).collect();
        let top = folders.iter().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        folders.iter().take(top + 1).skip(1).rev().map(PathBuf::from).collect()
    }

    fn add_users(&mut self) {
        let file = |path: PathBuf| File { relative: String::new(), path, source: Source::User };
        let (home, own) = (self.places.home.clone(), self.places.own(""));
        let others =
            home.iter().flat_map(|home| [home.join(CLAUDE).join("CLAUDE.md"), home.join(".codex").join(AGENTS)]);
        let plain = others.chain([own.join(AGENTS)]).filter(|path| path.exists()).map(file).collect();
        let folders = home.iter().map(|home| home.join(CLAUDE).join("rules")).chain([own.join("rules")]);
        let listed = folders.flat_map(|folder| files_in(&folder, &Source::User)).collect();
        self.add(plain, listed, &own, false, |path| match &home {
            Some(home) if !path.starts_with(&own) => format!("~/{}", relative(path, home)),
            _ => format!("user:{}", relative(path, &own).trim_start_matches("rules/")),
        });
    }

    fn add_folder(&mut self, folder: &Path, top: &Path) {
        if self.searched.contains(folder) {
            return;
        }
        self.searched.insert(folder.to_owned());
        // A turn comes upon folders long after it has begun.
        self.places.secrets = Default::default();
        let (source, root) = (Source::Project(top.to_owned()), self.places.roots.first().cloned());
        let Some(root) = root else { return };
        let names: Vec<String> = (folder.read_dir().into_iter().flatten().flatten())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        // Further down, `docs/agents.md` is a page about agents.
        let find = |known: &str| {
            let loosely = || names.iter().find(|name| folder == top && name.eq_ignore_ascii_case(known));
            names.iter().find(|name| *name == known).or_else(loosely).map(|name| folder.join(name))
        };
        let plain =
            NAMES.iter().filter(|name| **name != AGENTS || find(OVERRIDE).is_none()).filter_map(|name| find(name));
        let plain = plain.chain(find(CLAUDE).map(|folder| folder.join("CLAUDE.md")).filter(|path| path.exists()));
        let plain = plain.map(|path| File { relative: String::new(), path, source: source.clone() }).collect();
        let own = self.places.trusted.as_ref().filter(|_| folder == root).map(|_| folder.join(OWN_FOLDER));
        let folders = [find(CLAUDE), find(CURSOR), own].into_iter().flatten();
        let listed = folders.flat_map(|folder| files_in(&folder.join("rules"), &source)).collect();
        let steps_up = root.strip_prefix(folder).map(|below| below.iter().count()).ok();
        self.add(plain, listed, folder, steps_up.is_none(), |path| match steps_up {
            Some(steps) => "../".repeat(steps) + &relative(path, folder),
            None => relative(path, &root),
        });
    }

    /// `plain` files have no front matter. `base` is where their paths start.
    fn add(
        &mut self,
        plain: Vec<File>,
        listed: Vec<File>,
        base: &Path,
        is_nested: bool,
        name: impl Fn(&Path) -> String,
    ) {
        let listed = listed.into_iter().filter(|file| file.stem(&EXTENSIONS).is_some());
        let mut files: Vec<File> = plain.into_iter().chain(listed).collect();
        // CLAUDE.md is often a link to AGENTS.md.
        let mut known = HashSet::new();
        files.retain(|file| known.insert(real_path(&file.path)));
        let plain: HashSet<PathBuf> =
            files.iter().filter(|file| file.relative.is_empty()).map(|file| real_path(&file.path)).collect();
        for file in files {
            if self.places.withholds(&file) {
                self.withheld.push(file.path);
                continue;
            }
            let rule = self.places.text(&file.path, &file.source).and_then(|text| {
                let document = if file.relative.is_empty() { Document::plain(&text) } else { Document::parse(&text)? };
                let (places, source, remarks, mut text) = (&self.places, &file.source, Vec::new(), String::new());
                let mut importer = Importer { places, source, base, known: plain.clone(), remarks, tried: 0 };
                importer.add(&mut text, &file.path, &document.body, 0);
                let when = when(&document, file.path.starts_with(base.join(CURSOR)))?;
                let has_own_globs = *source != Source::User && matches!(when, When::Files(_));
                let folder = (is_nested || has_own_globs).then(|| base.to_owned());
                Ok(Rule { when, folder, description: document.text("description"), text, remarks: importer.remarks })
            });
            self.all.push(self.places.entry(Kind::Rule, name(&file.path), file, rule));
        }
    }
}

fn when(document: &Document, is_cursors: bool) -> Result<When> {
    let globs = || Globs::new(&["globs", "paths"].map(|field| document.list(field)).concat());
    Ok(match document.flag("alwaysApply")? {
        Some(true) => When::Always,
        always => match globs()? {
            Some(globs) => When::Files(globs),
            None if always.is_some() || (is_cursors && document.has_front) => When::Asked,
            None => When::Always,
        },
    })
}
