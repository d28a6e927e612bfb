//! The limits on a project's files, and on the user's own.

use std::fs;

use super::rig::{Outcome, Rig};
use super::{ENORMOUS, KIB, Limit, MIB, limit};
use crate::linux::samples::repeated;
use crate::support::*;

const LINE: &str = "# A line of a comment that is sixty-four bytes long, all in all\n";
const NO_OUTLINE: &str = "outline";

pub fn all() -> Vec<Limit> {
    [tools(), grammars(), workspaces(), settings()].into_iter().flatten().collect()
}

fn tools() -> Vec<Limit> {
    vec![
        limit("review.md: bytes of a file to edit", 32 * MIB, "32 MiB", |rig, size| {
            rig.file("b.py", "first = 1\n", LINE, size);
            let said = rig.call("edit", json!({"path": "b.py", "old": "first = 1", "new": "first = 2"}))?;
            assert!(rig.project.bytes("b.py").starts_with(b"first = 2"));
            Ok(said)
        })
        .and(ENORMOUS),
        limit("review.md: bytes of a file of short lines, to delete", 32 * MIB, "32 MiB", |rig, size| {
            rig.file("b.txt", "", "a\n", size);
            rig.call("delete", json!({"path": "b.txt"}))
        }),
        limit("editing.md: places that one edit changes", 100_000, "100000 places", |rig, count| {
            rig.project.write("b.txt", "a\n\n".repeat(count));
            rig.call("edit", json!({"path": "b.txt", "old": "a", "new": "b", "all": true}))
        })
        .and(10_000_000),
        limit("editing.md: places to replace, all in one line", 100_000, "100000 places", |rig, count| {
            rig.project.write("b.txt", "needle, and so on; ".repeat(count));
            rig.call("replace", json!({"old": "needle", "new": "pin"}))
        }),
        limit("chat.md: lines of a read", 2_000, "offset", |rig, count| {
            rig.project.write("b.txt", "a\n".repeat(count));
            rig.call("read", json!({"path": "b.txt"}))
        })
        .and(16 * MIB),
        limit("chat.md: lines of a grep", 100, "There are more", |rig, count| {
            rig.project.write("b.txt", "needle\n".repeat(count));
            rig.call("grep", json!({"pattern": "needle"}))
        })
        .and(4 * MIB),
        limit("chat.md: files to move", 1_000, "1000 files", |rig, count| {
            rig.files("src", count);
            rig.call("move", json!({"path": "src", "to": "lib"}))
        }),
        limit("chat.md: files to replace in", 1_000, "1000 files", |rig, count| {
            rig.files("src", count);
            rig.call("replace", json!({"old": "old()", "new": "new()"}))
        }),
        limit("languages.md: changed files to compare", 500, "at most 500", |rig, count| {
            rig.project.commit();
            (0..count).for_each(|number| rig.project.write(&format!("{number}.py"), "def a(): pass\n"));
            rig.call("compare", json!({"from": "HEAD"}))
        }),
        limit("documenting.md: source files of a folder", 400, "400 at most", |rig, count| {
            rig.files("src", count);
            rig.project.model.improvise(|_| json!([say("It does nothing.")]));
            rig.emendo(&["docs", "write", "--yes", "src"])
        }),
    ]
}

/// The text must define `first`.
fn outlined(rig: &Rig, name: &str, text: String) -> Outcome {
    rig.project.write(name, text);
    rig.call("outline", json!({"path": name})).map(|said| if said.contains("first") { String::new() } else { said })
}

fn grammars() -> Vec<Limit> {
    vec![
        limit("languages.md: bytes of a file to outline", 2 * MIB, NO_OUTLINE, |rig, size| {
            outlined(rig, "b.rs", super::rig::filled("fn first() {}\n", &LINE.replace("# ", "//"), size))
        }),
        limit("languages.md: open brackets", 1_000, NO_OUTLINE, |rig, count| {
            outlined(rig, "b.js", format!("function first() {{}}\n{}", "[\n".repeat(count)))
        })
        .past(MIB),
        limit("languages.md: lines of YAML", 32_766, NO_OUTLINE, |rig, count| {
            outlined(rig, "b.yaml", format!("first:\n{}", "- a\n".repeat(count - 1)))
        }),
        limit("languages.md: nesting of YAML", 250, NO_OUTLINE, |rig, depth| {
            outlined(rig, "b.yaml", repeated(depth, |level| format!("{}first:\n", " ".repeat(level))))
        })
        .roughly(),
        limit("languages.md: nesting of Markdown", 250, NO_OUTLINE, |rig, depth| {
            outlined(rig, "b.md", format!("# first\n\n{}a\n", ">".repeat(depth)))
        })
        .roughly()
        .and(MIB),
        limit("languages.md: indentation of Python", 500, NO_OUTLINE, |rig, depth| {
            let blocks = repeated(depth, |level| format!("{}def first():\n", " ".repeat(level)));
            outlined(rig, "b.py", format!("{blocks}{}pass\n", " ".repeat(depth)))
        })
        .roughly(),
        limit("languages.md: nested strings of Ruby", 50, NO_OUTLINE, |rig, depth| {
            outlined(rig, "b.rb", format!("def first\n{}1{}\nend\n", "\"#{\n".repeat(depth), "}\"\n".repeat(depth)))
        })
        .roughly()
        .and(10_000),
    ]
}

/// Brings the project to this many files, in 200 folders.
fn crowd(rig: &Rig, count: usize) {
    for number in 1..count {
        let (first, name) = (format!("{}/0", number / 1000), format!("{}/{}", number / 1000, number % 1000));
        match number == 1 || number % 1000 == 0 {
            true => rig.project.write(if number == 1 { &first } else { &name }, ""),
            false => fs::hard_link(rig.project.path(&first), rig.project.path(&name)).unwrap(),
        }
    }
}

/// What was said, and whether undo takes back a command that appends to this file.
fn covered(rig: &Rig, name: &str) -> Outcome {
    let before = rig.project.bytes(name);
    let said = rig.call("shell", json!({"command": format!("truncate -s 1 {name}")}))?;
    rig.project.emendo(&["undo"]);
    if rig.project.bytes(name) == before { Ok(said) } else { Err(said) }
}

fn workspaces() -> Vec<Limit> {
    vec![
        limit("commands.md: bytes of a covered file", 10_000_000, "cannot be undone", |rig, size| {
            rig.file("b.txt", "", LINE, size);
            covered(rig, "b.txt")
        }),
        limit("commands.md: depth of covered folders", 100, "does not cover", |rig, depth| {
            let name = "d/".repeat(depth) + "b.txt";
            rig.project.write(&name, LINE);
            covered(rig, &name)
        }),
        limit("commands.md: files and folders of a workspace", 200_000, "200000 files", |rig, count| {
            crowd(rig, count - 200);
            covered(rig, "a.py")
        }),
        limit("search.md: files to index", 200_000, "200000 files", |rig, count| {
            crowd(rig, count);
            rig.emendo(&["search", "circle"])
        }),
        limit("search.md: bytes of a file with definitions", 2 * MIB, "no definitions", |rig, size| {
            rig.file("b.rs", "fn first() {}\n", &LINE.replace("# ", "//"), size);
            assert_has(rig.emendo(&["search", "first"])?, "b.rs");
            rig.emendo(&["map"]).map(|map| if map.contains("first") { map } else { "It has no definitions".into() })
        })
        .and(ENORMOUS / 3),
    ]
}

fn settings() -> Vec<Limit> {
    vec![
        limit("rules.md: bytes of a rule", 256 * KIB, "256 KiB", |rig, size| {
            rig.file(rig.project.home.join("rules/long.md"), "", "Name things well.\n", size);
            rig.emendo(&["run", "go"])
        })
        .and(ENORMOUS),
        limit("agents.md: bytes of an agent", 32 * KIB, "32 KiB", |rig, size| {
            rig.file(rig.project.home.join("agents/long.md"), "---\ndescription: Long\n---\n", "Be brief.\n", size);
            rig.slash("/agents long")
        }),
        limit("settings.md: bytes of a project's settings", 16 * KIB, "16 KiB", |rig, size| {
            rig.file(".emendo/config.toml", "", LINE, size);
            rig.emendo(&["trust", "--yes"])
        })
        .and(ENORMOUS),
        limit("settings.md: bytes of other files in .emendo", 32 * MIB, "32 MiB", |rig, size| {
            rig.file(".emendo/notes.txt", "", LINE, size);
            rig.emendo(&["trust", "--yes"])
        })
        .and(ENORMOUS),
        limit("settings.md: entries of .emendo", 1_000, "1000 entries", |rig, count| {
            (0..count).for_each(|number| rig.project.write(&format!(".emendo/{number}.txt"), ""));
            rig.emendo(&["trust", "--yes"])
        }),
        limit("settings.md: bytes of your own settings", MIB, "1 MiB", |rig, size| {
            rig.file(rig.project.home.join("config.toml"), "[local]\nservers = []\n", LINE, size);
            rig.emendo(&["run", "go"])
        })
        .and(ENORMOUS),
        limit("plugins.md: files to install", 1_000, "1000 files", |rig, count| {
            rig.project.write("kit/plugin.toml", "");
            rig.files("kit", count - 1);
            rig.slash("/plugins install kit")
        }),
        limit("plugins.md: bytes to install", 32 * MIB, "32 MiB", |rig, size| {
            rig.project.write("kit/plugin.toml", "");
            rig.file("kit/notes.txt", "", LINE, size);
            rig.slash("/plugins install kit")
        })
        .and(ENORMOUS),
    ]
}
