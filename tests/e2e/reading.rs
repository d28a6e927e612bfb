//! `read` and `grep`.

use crate::support::*;

#[test]
fn unsaved_buffers_are_what_the_model_reads_and_searches() {
    let project = Project::new(&[("a.txt", "needle on disk\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.txt", "unborn.txt"]);
    editor.retype("a.txt", "on disk", "typed");
    editor.type_at("unborn.txt", 0, "\nneedle too\n");
    editor.act([read("a.txt"), read("unborn.txt"), grep("needle")]);
    let found = "a.txt\n1\tneedle typed\nunborn.txt\n2\tneedle too\n";
    assert_eq!(project.told("tool"), ["1\tneedle typed\n", "1\t\n2\tneedle too\n", found]);
}

#[test]
fn grep_leaves_out_ignored_secret_and_binary_files() {
    let hidden = ["out/a", "sub/skipped", ".env", "tls/server.key", ".git/notes", "image.png"];
    let project = Project::new(&[(".gitignore", "out/\n"), ("sub/.ignore", "skipped\n")]);
    hidden.iter().chain(&[".github/ci.yml", "sub/kept"]).for_each(|name| project.write(name, "needle\n"));
    project.write("image.png", "needle\0");
    project.reply([grep("needle"), call("grep", json!({"pattern": "needle", "glob": "*.key"}))]);
    project.run(&[]);
    assert_eq!(project.told("tool"), [".github/ci.yml\n1\tneedle\nsub/kept\n1\tneedle\n", "No matches."]);
}

#[test]
fn grep_narrows_by_path_and_glob_and_takes_a_bad_regex_as_text() {
    let project = Project::new(&[("a.py", "f(x\r\n"), ("sub/b.py", "f(x\n"), ("sub/c.md", "f(x\n")]);
    project.act([call("grep", json!({"pattern": "f(x", "path": "sub", "glob": "*.py"})), grep("x$")]);
    let results = project.told("tool");
    assert!(results[0].contains("plain text") && results[0].ends_with(")\nsub/b.py\n1\tf(x\n"), "{results:?}");
    assert_has(&results[1], "a.py\n1\tf(x\n");
}

#[test]
fn long_results_are_cut_and_say_how_to_go_on() {
    let long: String = (1..=5000).map(|number| format!("line {number}\n")).collect();
    let project = Project::new(&[("long.txt", &long), ("wide.js", &format!("{0}needle{0}", "中".repeat(100_000)))]);
    (0..400).for_each(|number| project.write(&format!("many/{number}"), ""));
    let from = |offset| call("read", json!({"path": "long.txt", "offset": offset}));
    project.act([
        read("long.txt"),
        from(4999),
        from(5001),
        grep("line"),
        read("wide.js"),
        grep("needle"),
        read("many"),
    ]);
    let results = project.told("tool");
    let hints =
        ["offset 2001", "5000\tline 5000\n", "only 5000 lines", "Narrow", "goes on", "中needle中", "400 entries"];
    for (result, hint) in results.iter().zip(hints) {
        assert_has(result, hint);
        assert!(result.len() < 60_000);
    }
}

#[test]
fn folders_empty_files_and_missing_ones_are_told_apart() {
    let project = Project::new(&[("src/main.py", ""), ("a.txt", "")]);
    project.act([read("."), read("a.txt"), read("src/mian.py")]).ended(&["done", "done", "failed"]);
    let results = project.told("tool");
    assert_eq!(results[..2], ["a.txt\nsrc/\n", "(the file is empty)"]);
    assert_has(&results[2], "main.py");
}

#[test]
fn a_selection_goes_to_the_model_unless_it_is_in_a_secret_file() {
    let project = Project::new(&[("a.py", SHAPES), (".env", "TOKEN=hunter2\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py", ".env"]);
    editor.retype("a.py", "w + h", "w + 高");
    editor.chat(json!({"selection": {"uri": project.uri("a.py"), "range": lines(3, 5)}}));
    assert_has(project.last_told("user"), "a.py, lines 4-5:]\n```python\ndef area(w, h):\n    return w + 高\n```");
    editor.chat(json!({"selection": {"uri": project.uri(".env"), "range": lines(0, 1)}}));
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn grep_takes_globs_as_models_write_them() {
    let project = Project::new(&[("lib/router/a.js", "word\n"), ("lib/b.js", "word\n"), ("c.md", "word\n")]);
    let cases = [
        ("lib", "router/*.js", 1),
        ("lib", "lib/router/*", 1),
        ("", "./lib/*.js", 1),
        ("", "*.js, *.md", 3),
        ("", "*.{md,js}", 3),
        ("", "b.{js,ts},*.md", 2),
        ("lib", "!lib/router/*", 1),
        ("lib", "!router/*", 1),
        ("", "*.js,!router", 1),
        ("", "lib\\*.js", 1),
        ("", "*.js,!lib\\router", 1),
    ];
    project.act(cases.map(|(path, glob, _)| call("grep", json!({"pattern": "word", "path": path, "glob": glob}))));
    let counts: Vec<usize> = project.told("tool").iter().map(|result| result.matches("word").count()).collect();
    assert_eq!(counts, cases.map(|case| case.2));
}
