//! Python distributions, from the `.dist-info` folders of a virtual environment or of the system's Python.

use std::path::{Path, PathBuf};

use emendo_workspace::real_path;
use serde_json::Value;

use crate::{Package, Query, entries, expand, file_name, is_plain, read};

pub fn find(query: &Query) -> Vec<Package> {
    environment_in(query.folder).map(|environment| installed(&sites(&environment), query.name)).unwrap_or_default()
}

pub fn environment_in(folder: &Path) -> Option<PathBuf> {
    let has_project = ["pyproject.toml", "setup.py", "requirements.txt"].iter().any(|name| folder.join(name).exists());
    // Only a project's folder is searched for an environment of another name.
    let usual = [".venv", "venv", "env"].map(|name| folder.join(name));
    let mut folders = usual.into_iter().chain(if has_project { entries(folder) } else { Vec::new() });
    folders.find(|folder| folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir())
}

/// In the environment that the editor was started in. `None` if there is none.
pub fn find_in_active(query: &Query) -> Option<Vec<Package>> {
    let environment = query.variable("VIRTUAL_ENV").or_else(|| query.variable("CONDA_PREFIX"))?;
    Some(installed(&sites(&environment), query.name))
}

/// For the first Python on the `PATH`, with what `pip install --user` has added to it.
pub fn find_in_system(query: &Query) -> Vec<Package> {
    let Some(program) = interpreter(query) else { return Vec::new() };
    let Some(folder) = program.parent() else { return Vec::new() };
    let places = match file_name(&program).strip_prefix("python").filter(|_| folder.ends_with("bin")) {
        Some(version) => {
            let prefix = folder.parent().map(PathBuf::from);
            vec![
                (query.home(), format!(".local/lib/python{version}/site-packages")),
                (query.home(), format!("Library/Python/{version}/lib/python/site-packages")),
                (prefix.clone(), format!("local/lib*/python{version}/*")),
                (prefix.clone(), "lib/python3/dist-packages".into()),
                (prefix, format!("lib*/python{version}/site-packages")),
            ]
        }
        // On Windows the folder has the version in its name, as `Python312` does.
        None => vec![
            (query.variable("APPDATA"), format!("Python/{}/site-packages", file_name(folder))),
            (Some(folder.to_owned()), "Lib/site-packages".into()),
        ],
    };
    let sites = places.into_iter().filter_map(|(base, site)| Some(expand(&base?, &site))).flatten();
    installed(&sites.collect::<Vec<_>>(), query.name)
}

/// With links followed, so that its name has its version.
fn interpreter(query: &Query) -> Option<PathBuf> {
    let path = (query.variables)("PATH")?;
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let programs = folders.flat_map(|folder| ["python3", "python", "python.exe"].map(|name| folder.join(name)));
    // What Windows puts in `WindowsApps` only opens its store.
    let mut programs = programs.filter(|program| program.is_file() && !program.iter().any(|it| it == "WindowsApps"));
    let program = programs.find_map(|program| match program.parent().filter(|folder| folder.ends_with("shims")) {
        Some(shims) => chosen_by_pyenv(query, shims.parent()?),
        None => Some(program),
    });
    program.map(|program| real_path(&program))
}

fn chosen_by_pyenv(query: &Query, root: &Path) -> Option<PathBuf> {
    let files = query.folder.ancestors().map(|folder| folder.join(".python-version")).chain([root.join("version")]);
    let chosen = files.into_iter().find_map(|file| read(&file))?;
    let version = chosen.split_whitespace().next().filter(|version| is_plain(version))?;
    [version.to_owned(), format!("{version}.*")]
        .iter()
        .find_map(|version| expand(root, &format!("versions/{version}/bin/python3")).pop())
}

fn sites(environment: &Path) -> Vec<PathBuf> {
    ["lib/py*/site-packages", "Lib/site-packages"].iter().flat_map(|site| expand(environment, site)).collect()
}

/// By the name that it is installed under, or else by the name that it is imported under.
fn installed(sites: &[PathBuf], name: &str) -> Vec<Package> {
    let infos: Vec<PathBuf> = sites.iter().flat_map(|site| entries(site)).collect();
    let distributions = || {
        infos.iter().filter_map(|info| {
            let (name, version) = file_name(info)
                .strip_suffix(".dist-info")?
                .split_once('-')
                .map(|(name, version)| (name.to_owned(), version.to_owned()))?;
            Some((info, name, version))
        })
    };
    let normal = |name: &str| name.to_lowercase().replace(['-', '.'], "_");
    let mut found: Vec<_> = distributions().filter(|(_, known, _)| normal(known) == normal(name)).collect();
    if found.is_empty() {
        let module = name.replace('.', "/");
        let is_module = |file: &String| file.strip_prefix(&module).is_some_and(|rest| rest.starts_with(['/', '.']));
        found = distributions().filter(|(info, ..)| record(info).iter().any(is_module)).collect();
    }
    let package = |(info, name, version): (&PathBuf, String, String)| match editable(info) {
        Some(folder) => Package::new("Python", &name, &version, Some(folder)),
        None => {
            let mut package = Package::new("Python", &name, &version, info.parent().map(PathBuf::from));
            package.listed = Some(record(info));
            package
        }
    };
    found.into_iter().map(package).collect()
}

/// The files that it put in `site-packages`, without compiled ones and its bookkeeping.
fn record(info: &Path) -> Vec<String> {
    let record = read(&info.join("RECORD")).unwrap_or_default();
    let files =
        record.lines().filter_map(|line| Some(line.rsplitn(3, ',').nth(2)?.trim_matches('"').replace('\\', "/")));
    let is_wanted =
        |file: &String| !file.ends_with(".pyc") && (!file.contains(".dist-info/") || file.ends_with("/METADATA"));
    files.filter(|file| is_plain(file) && is_wanted(file)).collect()
}

/// The folder that `pip install -e` points at.
fn editable(info: &Path) -> Option<PathBuf> {
    let origin: Value = serde_json::from_str(&read(&info.join("direct_url.json"))?).ok()?;
    emendo_workspace::path_of(origin["url"].as_str().filter(|_| origin["dir_info"]["editable"] == true)?).ok()
}
