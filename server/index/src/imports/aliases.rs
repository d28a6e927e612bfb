//! The short names that `paths` and `baseUrl` in a `tsconfig.json` or `jsconfig.json` give to modules.

use std::cmp::Reverse;

use foldhash::HashMap;
use jsonc_parser::{JsonValue, ParseOptions, parse_to_value};

use super::languages::{join, shortenings};
use super::stored::is_manifest;
use crate::names::split_folder;
use crate::words::hash;
use crate::{FileId, View};

/// Each import is compared with each of them.
const MOST_ALIASES: usize = 2000;
/// How many files are looked at for one project, its own included.
const MOST_EXTENDED: usize = 16;
/// At the start of a path, it stands for the folder of the settings that extend all the others.
const PROJECT_FOLDER: &str = "${configDir}";

#[derive(Default)]
pub(super) struct Aliases {
    settings: HashMap<FileId, Settings>,
    /// By their shelf and the hash of their folder.
    projects: HashMap<(usize, u64), Vec<Project>>,
}

/// What one file says itself.
#[derive(Default)]
pub(super) struct Settings {
    extends: Vec<String>,
    base_url: Option<String>,
    /// Patterns and what they stand for. Each may have one `*`.
    paths: Option<Vec<(String, String)>>,
}

/// What holds for a `tsconfig.json`, with all that it extends.
#[derive(PartialEq)]
struct Project {
    /// The file whose `paths` count. They are not copied, since thousands of projects may share thousands of them.
    paths: Option<FileId>,
    /// Where those start, from the workspace folder.
    base: String,
    has_base_url: bool,
}

fn is_project(name: &str) -> bool {
    let name = split_folder(name).1;
    name.starts_with("tsconfig.") || name.starts_with("jsconfig.")
}

/// What is extended can have any name.
pub(super) fn may_be_settings(name: &str) -> bool {
    name.ends_with(".json") && !is_manifest(name)
}

fn strings(value: JsonValue) -> Vec<String> {
    match value {
        JsonValue::String(one) => vec![one.into()],
        JsonValue::Array(all) => all.into_iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// A file's settings, as lines that are stored in the place of its imports.
pub(super) fn stored(name: &str, text: &str) -> Vec<String> {
    let is_settings =
        may_be_settings(name) && ["\"compilerOptions\"", "\"extends\""].iter().any(|it| text.contains(it));
    let parsed = is_settings.then(|| parse_to_value(text, &ParseOptions::default()));
    let Some(Ok(Some(JsonValue::Object(mut settings)))) = parsed else { return Vec::new() };
    let extended = settings.take("extends").into_iter().flat_map(strings).take(MOST_EXTENDED);
    let mut lines: Vec<String> = extended.map(|other| format!("extends\t{other}")).collect();
    if let Some(mut options) = settings.take_object("compilerOptions") {
        lines.extend(options.take_string("baseUrl").map(|base| format!("baseUrl\t{base}")));
        if let Some(paths) = options.take_object("paths") {
            let mut paths: Vec<_> = paths.into_iter().collect();
            // The parser keeps no order among patterns.
            paths.sort_by(|a, b| a.0.cmp(&b.0));
            let aliases = paths.into_iter().flat_map(|(pattern, targets)| {
                strings(targets).into_iter().map(move |target| format!("paths\t{pattern}\t{target}"))
            });
            // Even with none, they replace those that are inherited.
            lines.push("paths\t".into());
            lines.extend(aliases.take(MOST_ALIASES));
        }
    }
    lines.into_iter().filter(|line| !line.contains('\n')).map(|line| line.replace('\\', "/")).collect()
}

impl Settings {
    /// `None` if the file has none.
    pub fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Settings> {
        let mut read = None::<Settings>;
        for (key, value) in lines.filter_map(|line| line.split_once('\t')) {
            let settings = read.get_or_insert_default();
            match key {
                "extends" => settings.extends.push(value.into()),
                "baseUrl" => settings.base_url = Some(value.into()),
                _ => {
                    let alias = value.split_once('\t').map(|(pattern, target)| (pattern.into(), target.into()));
                    settings.paths.get_or_insert_default().extend(alias);
                }
            }
        }
        read
    }
}

impl Aliases {
    /// `settings` are in the order of their files. `packages` has each package's manifest, by its name.
    pub fn new(view: &View, settings: Vec<(FileId, Settings)>, packages: &HashMap<String, FileId>) -> Aliases {
        let own: Vec<FileId> = settings.iter().map(|it| it.0).filter(|&file| is_project(view.name(file))).collect();
        let mut aliases = Aliases { settings: settings.into_iter().collect(), projects: HashMap::default() };
        for file in own {
            let Some(project) = aliases.project(view, file, packages) else { continue };
            let folder = split_folder(view.name(file)).0;
            let known = aliases.projects.entry((view.shelf(file), hash(folder.as_bytes()))).or_default();
            if !known.contains(&project) {
                known.push(project);
            }
        }
        aliases
    }

    /// A file's own settings come before those that it extends, and of those the last come first.
    fn project(&self, view: &View, file: FileId, packages: &HashMap<String, FileId>) -> Option<Project> {
        let folder_of = |file| split_folder(view.name(file)).0;
        let (mut waiting, mut paths, mut base_url) = (vec![file], None, None);
        let mut seen = Vec::new();
        while let Some(next) = waiting.pop().filter(|_| seen.len() < MOST_EXTENDED) {
            let Some(settings) = self.settings.get(&next).filter(|_| !seen.contains(&next)) else { continue };
            seen.push(next);
            paths = paths.or(settings.paths.as_ref().map(|_| next));
            base_url = base_url.or(settings.base_url.as_deref().map(|base| (next, base)));
            waiting.extend(settings.extends.iter().filter_map(|name| extended(view, next, name, packages)));
        }
        let base = match base_url {
            Some((holder, base)) => placed(folder_of(holder), base, folder_of(file))?,
            None => folder_of(paths?).to_owned(),
        };
        Some(Project { paths, base, has_base_url: base_url.is_some() })
    }

    /// The paths that an import may stand for by one folder's settings, in the order in which the compiler prefers them.
    pub fn expansions(&self, shelf: usize, folder: &str, import: &str) -> Vec<String> {
        let mut found = Vec::new();
        for project in self.projects.get(&(shelf, hash(folder.as_bytes()))).into_iter().flatten() {
            let paths = project.paths.iter().flat_map(|file| self.settings[file].paths.iter().flatten());
            let paths = paths.map(|(pattern, target)| (pattern.as_str(), target.as_str()));
            found.extend(paths.chain(project.has_base_url.then_some(("*", "*"))).filter_map(|(pattern, target)| {
                let (matched, path) = match pattern.split_once('*') {
                    None => (pattern == import).then(|| (usize::MAX, target.to_owned()))?,
                    Some((start, end)) => {
                        (start.len(), target.replacen('*', import.strip_prefix(start)?.strip_suffix(end)?, 1))
                    }
                };
                Some((matched, placed(&project.base, &path, folder)?))
            }));
        }
        found.sort_by_key(|(matched, _)| Reverse(*matched));
        found.into_iter().map(|(_, path)| path).collect()
    }
}

/// A path that starts at `base`, unless it names the project's folder.
fn placed(base: &str, path: &str, project: &str) -> Option<String> {
    path.strip_prefix(PROJECT_FOLDER).map_or_else(|| join(base, path), |rest| join(project, rest))
}

/// The file that `extends` names: by a path, or in a package of the same workspace folder.
fn extended(view: &View, heir: FileId, name: &str, packages: &HashMap<String, FileId>) -> Option<FileId> {
    let in_package = |package: &str| Some((*packages.get(package)?, &name[package.len()..]));
    let (neighbour, path) =
        if name.starts_with('.') { (heir, name) } else { shortenings(name).find_map(in_package)? };
    let shelf = Some(view.shelf(heir)).filter(|&shelf| shelf == view.shelf(neighbour))?;
    let path = join(split_folder(view.name(neighbour)).0, path)?;
    let names = [path.clone(), format!("{path}.json"), join(&path, "tsconfig.json")?];
    names.iter().find_map(|name| view.file_named(shelf, name))
}
