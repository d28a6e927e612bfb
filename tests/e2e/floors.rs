//! Holds the crates to the floors that docs/architecture.md gives them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

#[test]
fn each_crate_has_a_floor_and_uses_only_lower_ones() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let mut floors = BTreeMap::new();
    for row in manual.lines() {
        if let ["", floor, names, ..] = row.split('|').map(str::trim).collect::<Vec<_>>()[..]
            && let Ok(floor) = floor.parse::<u32>()
        {
            floors.extend(names.split(", ").map(|name| (name.trim_matches('`'), floor)));
        }
    }
    let folders = fs::read_dir(root.join("server")).unwrap().flatten();
    let crates = folders.filter(|folder| folder.path().join("Cargo.toml").exists());
    let mut names: Vec<String> = crates.map(|folder| folder.file_name().into_string().unwrap()).collect();
    names.sort();
    assert_eq!(names, Vec::from_iter(floors.keys().copied()), "the table of crates is out of date");

    for (name, floor) in &floors {
        let manifest = fs::read_to_string(root.join("server").join(name).join("Cargo.toml")).unwrap();
        let tables = manifest.split("\n[").filter(|table| !table.contains("dev-dependencies]"));
        let lines = tables.flat_map(str::lines);
        for used in lines.filter_map(|line| line.strip_prefix("emendo-")?.split(['.', ' ']).next()) {
            assert!(floors.get(used).is_none_or(|below| below < floor), "{name} uses {used}, which is not below it");
        }
    }
}
