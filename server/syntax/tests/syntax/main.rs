mod hostile;
mod languages;
mod merging;
mod symbols;

use std::path::Path;

use emendo_syntax::{MOST_BYTES, language_name, new_errors, parse, references, references_to, tags};

#[test]
fn a_language_is_known_by_its_extension_in_any_case() {
    assert_eq!(language_name(Path::new("目录/MAIN.PY")), Some("python"));
    assert_eq!(language_name(Path::new("notes.txt")), None);
    assert!(parse(Path::new("Makefile"), "all:\n").is_none());
}

#[test]
fn a_text_over_the_limit_is_not_parsed() {
    let text = "(".repeat(MOST_BYTES + 1);
    assert!(parse(Path::new("a.rs"), &text).is_none());
    assert_eq!(new_errors(Path::new("a.rs"), "", &text), []);
}

#[test]
fn the_enclosing_definition_is_the_innermost() {
    let text = "class A:\n    def f(self):\n        go()\n\n    def g(self):\n        stop()\n\nrun()\n";
    let parsed = parse(Path::new("a.py"), text).unwrap();
    let around = |from, to| parsed.enclosing(text.find(from).unwrap()..text.find(to).unwrap()).map(|found| found.name);
    assert_eq!(around("go", "go").as_deref(), Some("A.f"));
    assert_eq!(around("go", "stop").as_deref(), Some("A"));
    assert_eq!(around("run", "run"), None);
}

#[test]
fn only_errors_that_the_edit_brought_are_reported() {
    let lines = |before: &str, after: &str| -> Vec<usize> {
        new_errors(Path::new("a.rs"), before, after).iter().map(|error| error.line).collect()
    };
    let (sound, broken) = ("fn a() {\n    b();\n}\n", "fn c() {\n    let x = ;\n}\n");
    assert_eq!(lines(sound, &format!("{sound}}}\n")), [4]);
    assert_eq!(lines(broken, &format!("{sound}{broken}")), [0; 0]);
    assert_eq!(lines(broken, &broken.replace('x', "y")), [0; 0]);
    assert_eq!(lines(&format!("{broken}{sound}"), &format!("{broken}{}", sound.replace("b();", "b(;"))), [5]);
    assert_eq!(new_errors(Path::new("a.c"), "", "int f() { return 1 }\n")[0].message, "missing `;`");
}

#[test]
fn the_references_to_a_name_are_those_that_the_whole_text_gives() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").read_dir().unwrap();
    let fixtures = fixtures.map(|entry| entry.unwrap().path()).filter(|path| language_name(path).is_some());
    let fixtures = fixtures.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()));
    let shared_lines = "function a() {\n} /* b is\nnot a c() */\nrun(function d() {\n}, function e() {\n  c();\n});\n";
    for (path, text) in fixtures.chain([("a.js".into(), shared_lines.into())]) {
        let (all, symbols) = (references(&path, &text).unwrap(), tags(&path, &text).unwrap().symbols);
        let names: std::collections::BTreeSet<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            let expected: Vec<_> = all.iter().filter(|found| text[found.range.clone()] == *name).cloned().collect();
            assert_eq!(references_to(&path, &text, &symbols, &[name]), Some(expected), "{name} in {path:?}");
        }
    }
}

#[test]
fn deep_nesting_and_broken_text_are_survived() {
    let deep = format!("def f():\n    return {}{}\n", "[".repeat(20_000), "]".repeat(19_999));
    assert!(!new_errors(Path::new("a.py"), "", &deep).is_empty());
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").read_dir().unwrap();
    for path in fixtures.map(|entry| entry.unwrap().path()).filter(|path| language_name(path).is_some()) {
        let whole = std::fs::read_to_string(&path).unwrap();
        for (at, _) in whole.char_indices().step_by(7) {
            for text in [&whole[..at], &whole[at..]] {
                let Some(parsed) = parse(&path, text) else { continue };
                let ranges = parsed.definitions().into_iter().map(|found| found.range);
                let is_edge = |at: usize| at == 0 || at == text.len() || text[..at].ends_with('\n');
                assert!(ranges.flat_map(|range| [range.start, range.end]).all(is_edge), "{text}");
            }
        }
    }
}
