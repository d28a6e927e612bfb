//! What a file tells about imports, besides those that its grammar finds.

use std::path::Path;

use super::aliases;
use crate::names::{is_among, split_extension, split_folder};

/// The lines that are stored with its imports.
pub(crate) fn beyond_the_grammar(name: &str, text: &str) -> Vec<String> {
    let mut lines = aliases::stored(name, text);
    lines.extend(package_name(name, text));
    if is_among("vue svelte", split_extension(name).1) {
        lines.extend(of_scripts(text));
    }
    lines
}

/// A component is a page with its code in `<script>` elements.
fn of_scripts(component: &str) -> Vec<String> {
    let scripts = component.split("<script").skip(1).filter_map(|element| {
        let (element, _) = element.split_once("</script>")?;
        Some(element.split_once('>')?.1)
    });
    emendo_syntax::tags(Path::new("script.ts"), &scripts.collect::<Vec<_>>().join("\n")).unwrap_or_default().imports
}

pub(super) fn is_manifest(name: &str) -> bool {
    matches!(split_folder(name).1, "go.mod" | "Cargo.toml" | "package.json")
}

/// The name under which a manifest's package is imported.
fn package_name(name: &str, text: &str) -> Option<String> {
    let key = match split_folder(name).1 {
        "go.mod" => "module",
        "Cargo.toml" => "name",
        "package.json" => "\"name\"",
        _ => return None,
    };
    let rest = text.lines().find_map(|line| line.trim_start_matches([' ', '\t', '{']).strip_prefix(key))?;
    let package = rest.trim_start_matches([' ', '\t', '=', ':', '"', '\'']).split(['"', '\'', ' ']).next()?;
    Some(if key == "name" { package.replace('-', "_") } else { package.to_owned() })
}
