//! How each family of languages spells the file that it imports.

use super::modules::endings;
use super::nearest::Importer;
use crate::names::{is_among, split_extension, split_folder};
use crate::{Family, FileId};

/// `None` if it leads out of the workspace folder.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// The path, and then each folder above it but the top one.
pub(super) fn shortenings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

/// TypeScript imports `a.ts` as `a.js`.
fn module_of(path: &str) -> &str {
    let (stem, extension) = split_extension(path);
    if is_among("js jsx mjs cjs ts tsx vue svelte css scss json", extension) { stem } else { path }
}

impl Importer<'_> {
    pub fn resolve(&self, import: &str) -> Vec<FileId> {
        let one = match self.family {
            Family::Python => self.python(import),
            Family::Script => self.web(import),
            Family::Rust => self.rust(import),
            Family::Go => return self.go(import).unwrap_or_default(),
            Family::Jvm | Family::CSharp => return self.class(&import.replace('.', "/")),
            Family::Php if !import.ends_with(".php") => {
                let path = import.trim_start_matches('\\').replace('\\', "/");
                // The first names of a namespace stand for some folder.
                endings(&path)
                    .take(if path.contains('/') { 3 } else { 1 })
                    .find_map(|ending| self.nearest(ending, |_| true))
            }
            Family::Lua => self.nearest(&import.replace('.', "/"), |_| true),
            Family::C => self.header(&import.replace("\\\\", "/").replace('\\', "/")),
            Family::Php | Family::Ruby | Family::Shell => self.by_path(import),
            Family::Swift | Family::Other => None,
        };
        one.into_iter().collect()
    }

    fn python(&self, import: &str) -> Option<FileId> {
        let names = import.trim_start_matches('.');
        let path = names.replace('.', "/");
        // The last name may be a member of the module.
        if let Some(levels) = (import.len() - names.len()).checked_sub(1) {
            let path = join(self.folder, &("../".repeat(levels) + &path))?;
            return self.exactly(&path).or_else(|| self.exactly(split_folder(&path).0).filter(|_| !names.is_empty()));
        }
        shortenings(&path).take(2).find_map(|path| {
            self.nearest(path, |base| {
                let is_near = self.view.name(self.file).starts_with(base) || base.ends_with("src/") || base == "lib/";
                let is_package = || self.exactly(&format!("{base}__init__")).is_some();
                base.is_empty() || ((is_near || path.contains('/')) && (base.ends_with("src/") || !is_package()))
            })
        })
    }

    fn web(&self, import: &str) -> Option<FileId> {
        let import = import.split(['?', '#']).next()?;
        let bare = module_of(import);
        let is_page = is_among("html htm css scss less", split_extension(self.view.name(self.file)).1);
        if import.starts_with('.') || is_page {
            let relative = self.web_file(&join(self.folder, import)?);
            return relative.or_else(|| self.by_path(import).filter(|_| import.starts_with('/')));
        }
        if let Some(file) = self.aliased(import) {
            return Some(file);
        }
        if let Some(path) = ["@/", "~/", "$lib/"].iter().find_map(|alias| bare.strip_prefix(alias)) {
            return self.nearest(path, |base| {
                base.is_empty() || is_among("src lib app", split_folder(&base[..base.len() - 1]).1)
            });
        }
        if let Some((name, (manifest, folder))) = shortenings(bare).find_map(|name| Some((name, self.package(name)?))) {
            let inner = |top: &str| self.beside(manifest, &join(folder, &format!("{top}{}", &bare[name.len()..]))?);
            return ["src", "", "lib"].into_iter().find_map(inner);
        }
        self.nearest(bare, |base| bare.contains('/') && self.view.name(self.file).starts_with(base))
    }

    fn web_file(&self, path: &str) -> Option<FileId> {
        self.named(path).or_else(|| self.exactly(module_of(path)))
    }

    /// By the settings in the importer's folder or above it, the nearest first.
    fn aliased(&self, import: &str) -> Option<FileId> {
        shortenings(self.folder).chain([""]).find_map(|folder| {
            let paths = self.modules.aliases.expansions(self.view.shelf(self.file), folder, import);
            paths.into_iter().find_map(|path| self.web_file(&path))
        })
    }

    fn rust(&self, import: &str) -> Option<FileId> {
        let (stem, _) = split_extension(self.view.name(self.file));
        let top_of = |near: FileId, folder: &str| {
            ["lib", "main"].into_iter().find_map(|name| self.beside(near, &join(folder, name)?))
        };
        let is_top = is_among("mod lib main", split_folder(stem).1)
            || (is_among("tests examples benches bin", split_folder(self.folder).1) && !import.starts_with("super"));
        let own = if is_top { self.folder } else { stem };
        let path = import.trim_start_matches("::").replace("::", "/");
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        // What follows the deepest module is one of its members.
        let under = |near: FileId, folder: &str, path: &str| {
            let mut paths = shortenings(path).filter(|path| !path.is_empty());
            paths.find_map(|path| self.beside(near, &join(folder, path)?))
        };
        let in_module = |near: FileId, folder: &str, path: &str| {
            under(near, folder, path).or_else(|| top_of(near, folder)).or_else(|| self.beside(near, folder))
        };
        match first {
            "crate" => {
                let top = shortenings(self.folder).chain([""]).find(|folder| top_of(self.file, folder).is_some());
                in_module(self.file, top.unwrap_or(self.folder), rest)
            }
            "self" => under(self.file, own, rest),
            "super" => {
                let levels = path.split('/').take_while(|name| *name == "super").count();
                in_module(self.file, &join(own, &"../".repeat(levels))?, endings(&path).nth(levels).unwrap_or_default())
            }
            _ => under(self.file, own, &path).or_else(|| {
                let (manifest, folder) = self.package(first)?;
                in_module(manifest, &join(folder, "src")?, rest)
            }),
        }
    }

    fn go(&self, import: &str) -> Option<Vec<FileId>> {
        let (name, (manifest, folder)) = shortenings(import).find_map(|name| Some((name, self.package(name)?)))?;
        Some(self.members(manifest, &join(folder, &import[name.len()..])?))
    }

    /// A class or one of its members, or else a whole package or namespace.
    fn class(&self, path: &str) -> Vec<FileId> {
        let classes = shortenings(path).take(3).filter(|path| path.contains('/'));
        if let Some(file) = classes.into_iter().find_map(|path| self.nearest(path, |_| true)) {
            return vec![file];
        }
        let package = match self.family {
            Family::CSharp if !path.starts_with("System") => path,
            _ if path.ends_with("/*") => split_folder(path).0,
            _ if !split_folder(path).1.starts_with(char::is_uppercase) => path,
            _ => return Vec::new(),
        };
        // It lies under one of the importer's own folders. In C#, the project's name need not be a folder's.
        let starts = if self.family == Family::CSharp { 3 } else { 1 };
        let folders = endings(package)
            .take(starts)
            .flat_map(|ending| shortenings(self.folder).chain([""]).filter_map(move |above| join(above, ending)));
        folders.map(|folder| self.members(self.file, &folder)).find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The exact spelling beside the importer, or else the nearest in any letter case.
    fn header(&self, import: &str) -> Option<FileId> {
        let beside = join(self.folder, import);
        beside.as_ref().and_then(|path| self.named(path)).or_else(|| {
            let found = |path: &str, is_whole: bool| {
                let (stem, extension) = split_extension(path);
                let has_extension = |file| split_extension(self.view.name(file)).1.eq_ignore_ascii_case(extension);
                self.nearest_of(&stem.to_ascii_lowercase(), |file, base| {
                    (base == 0 || !is_whole) && has_extension(file)
                })
            };
            beside.and_then(|path| found(&path, true)).or_else(|| found(import.trim_start_matches(['.', '/']), false))
        })
    }

    /// Beside the importer, or else on some search path.
    fn by_path(&self, import: &str) -> Option<FileId> {
        let beside = join(self.folder, import).and_then(|path| self.named(&path).or_else(|| self.exactly(&path)));
        beside.or_else(|| {
            let (stem, extension) = split_extension(import.trim_start_matches(['.', '/']));
            self.nearest_of(stem, |file, base| match extension {
                "" => base == 0 || self.view.name(file)[..base].ends_with("lib/"),
                _ => split_extension(self.view.name(file)).1 == extension,
            })
        })
    }
}
