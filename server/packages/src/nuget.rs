//! NuGet packages, at the versions that the last restore chose. They hold compiled code, and its doc comments as XML.

use serde_json::Value;

use crate::{Package, Query, is_plain};

pub fn find(query: &Query) -> Vec<Package> {
    let assets: Value = serde_json::from_str(&query.text("obj/project.assets.json")).unwrap_or_default();
    let package = |(key, library): (&String, &Value)| {
        let (name, version) = key.split_once('/').filter(|(name, _)| name.eq_ignore_ascii_case(query.name))?;
        let path = library["path"].as_str().filter(|path| library["type"] == "package" && is_plain(path))?;
        let store = query.store("NUGET_PACKAGES", ".nuget/packages");
        Some(Package::new("NuGet", name, version, store.map(|store| store.join(path))))
    };
    assets["libraries"].as_object().into_iter().flatten().filter_map(package).collect()
}

/// The `<member>` elements of such an XML file whose names end in `parts`, as in `["JsonConvert", "ToString"]`.
pub fn documented_members<'a>(xml: &'a str, parts: &[&str]) -> Vec<&'a str> {
    const START: &str = "<member name=\"";
    const END: &str = "</member>";
    let member = |(at, _)| {
        let rest: &str = &xml[at..];
        // As in "M:Shop.Cart`1.Add``1(``0)", where the backticks count type parameters.
        let name = rest[START.len()..].split(['"', '(']).next()?;
        let names = name.rsplit(['.', ':']).filter_map(|name| name.split('`').next());
        names.take(parts.len()).eq(parts.iter().rev().copied()).then_some(())?;
        Some(&rest[..rest.find(END)? + END.len()])
    };
    xml.match_indices(START).filter_map(member).collect()
}
