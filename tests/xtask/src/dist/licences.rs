//! The licences of the libraries that are shipped, from each one's own files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files;
use crate::steps::output;
use crate::{cargo, repository};

/// Licences that ask for no more than a notice. Any other needs a decision before it is shipped.
const ACCEPTED: [&str; 15] = [
    "0BSD",
    "Apache-2.0",
    "BlueOak-1.0.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC-BY-4.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "PSF-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];
const FILE_NAMES: [&str; 6] = ["licence", "license", "copying", "copyright", "notice", "thirdpartynotices"];
const NOT_SHIPPED: [&str; 5] = ["node_modules", "tests", "test_data", "examples", "benches"];

const HEAD: &str = "\
Emendo includes Rust's standard library (MIT OR Apache-2.0) and the libraries below.
The numbers after each are those of its licence texts, which follow the list.
A library with none ships no text, and is under the standard terms of the licence that it names.

";

struct Library {
    /// With its version.
    name: String,
    /// An SPDX expression.
    licence: String,
    /// Its authors, and where its source is.
    credits: Vec<String>,
    folder: PathBuf,
}

pub fn of_program() -> Result<String, String> {
    render(&crates()?)
}

/// The extension holds the program too.
pub fn of_extension() -> Result<String, String> {
    render(&crates()?.into_iter().chain(npm_packages()?).collect::<Vec<_>>())
}

/// Those that are linked on this platform. Only `cargo tree` leaves out what the tests' features bring.
fn crates() -> Result<Vec<Library>, String> {
    let tree = output(&mut cargo("tree --locked --package emendo --edges normal,no-proc-macro --prefix none"))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| Vec::from_iter(line.split(' ').take(2)).join(" ")).collect();
    let metadata = parse(&output(&mut cargo("metadata --locked --format-version 1 --filter-platform host-tuple"))?)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let libraries = packages.filter(|package| !package["source"].is_null()).map(|package| Library {
        name: format!("{} v{}", text(&package["name"]), text(&package["version"])),
        licence: text(&package["license"]),
        credits: package["authors"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&package["repository"]])
            .map(text)
            .collect(),
        folder: Path::new(&text(&package["manifest_path"])).with_file_name(""),
    });
    Ok(libraries.filter(|library| linked.contains(&library.name)).collect())
}

/// All but the tools of development.
fn npm_packages() -> Result<Vec<Library>, String> {
    let extension = repository().join("editors/vscode");
    let lock = parse(&files::read(&extension.join("package-lock.json"))?)?;
    let packages = lock["packages"].as_object().into_iter().flatten();
    let shipped = packages.filter(|(path, package)| !path.is_empty() && package["dev"] != true);
    shipped
        .map(|(path, locked)| {
            let folder = extension.join(path);
            let package = parse(&files::read(&folder.join("package.json"))?)?;
            let field = |name: &str, part: &str| text(package[name].get(part).unwrap_or(&package[name]));
            Ok(Library {
                name: format!("{} v{}", text(&package["name"]), text(&package["version"])),
                licence: text(&locked["license"]),
                credits: vec![field("author", "name"), field("repository", "url")],
                folder,
            })
        })
        .collect()
}

/// Each text is given once, however many libraries have it.
fn render(libraries: &[Library]) -> Result<String, String> {
    let (mut list, mut texts, mut numbers) = (String::from(HEAD), String::new(), BTreeMap::new());
    for Library { name, licence, credits, folder } in libraries {
        if !is_accepted(licence) {
            return Err(format!("{name} is under {licence:?}. Replace it, or add that to ACCEPTED in {}", file!()));
        }
        list += &format!("{name} ({licence})");
        for path in licence_files(folder, false)? {
            let terms = files::read(&path)?;
            let next = numbers.len() + 1;
            let number = *numbers.entry(Vec::from_iter(terms.split_whitespace()).join(" ")).or_insert(next);
            if number == next {
                texts += &format!("\n{0} [{number}] {0}\n\n{1}\n", "=".repeat(36), terms.replace('\r', "").trim_end());
            }
            list += &format!(" [{number}]");
        }
        credits.iter().filter(|credit| !credit.is_empty()).for_each(|credit| list += &format!("\n    {credit}"));
        list.push('\n');
    }
    Ok(list + &texts)
}

/// With those of the code that it has taken in, deeper down.
fn licence_files(folder: &Path, is_all_licences: bool) -> Result<Vec<PathBuf>, String> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let paths: BTreeSet<PathBuf> = entries.map_err(files::about(folder))?;
    let mut found = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_licence = is_all_licences || FILE_NAMES.iter().any(|start| name.starts_with(start));
        let is_code = [".rs", ".js", ".mjs", ".ts", ".map"].iter().any(|ending| name.ends_with(ending));
        if !path.is_dir() {
            found.extend((is_licence && !is_code).then_some(path));
        } else if !NOT_SHIPPED.contains(&&*name) {
            found.extend(licence_files(&path, name == "licenses")?);
        }
    }
    Ok(found)
}

/// Each part that `AND` joins must offer an accepted licence.
fn is_accepted(expression: &str) -> bool {
    expression.split(" AND ").all(|part| part.split([' ', '/', '(', ')']).any(|name| ACCEPTED.contains(&name)))
}

fn parse(json: &str) -> Result<Value, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
