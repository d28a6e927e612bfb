//! The programs and the worker that read and write documents. Scripts stand in for the programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn install(project: &Project, name: &str, script: &str) {
    project.write(name, format!("#!/bin/sh\n{script}"));
    fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// What the model is told of a call that fails, with only these folders on `PATH`.
#[track_caller]
fn failure(project: &Project, path: &[&str], step: Value) -> String {
    let path = std::env::join_paths(path.iter().map(|name| project.path(name).canonicalize().unwrap())).unwrap();
    project.reply([step]);
    let mut command = project.command(&["run", "--json", "go"]);
    Ran::of(command.env("PATH", path).env("OTHER_TOKEN", "a-token").spawn().unwrap()).turn().ended(&["failed"]);
    project.last_told("tool")
}

#[test]
fn a_program_that_writes_documents_gets_no_key_and_of_the_users_files_only_fonts() {
    let hidden = ["a.txt", "../notes.txt", "../tools/notes.txt", "../.local/notes.txt", "../.local/share/notes.txt"];
    let project = Project::new(&[("../tools/share/data", "its-data\n"), ("../.local/share/fonts/a", "a-font\n")]);
    hidden.iter().for_each(|name| project.write(name, "private\n"));
    install(&project, "bin/helper", "echo planted");
    let files: String = hidden.iter().map(|name| format!(" '{}'", project.path(name).display())).collect();
    let script = format!(
        r#"for file in{files} "${{0%/*}}/../share/data" ~/.local/share/fonts/a; do
            read -r line < "$file" && said="$said $line"
        done 2> /dev/null
        echo "[$said $EMENDO_API_KEY$OTHER_TOKEN$(command -v helper)]" >&2; exit 1"#
    );
    install(&project, "../tools/bin/pandoc", &script);
    install(&project, "../.local/bin/chromium", &script);
    let path = ["bin", "../tools/bin", "../.local/bin"];
    let document = call_tool("write_document", json!({"path": "a.docx", "markdown": "Hi"}));
    assert_has(failure(&project, &path, document), "pandoc failed: [ its-data a-font ]");
    let picture = call_tool("diagram", json!({"path": "a.png", "mermaid": "graph LR; a-->b"}));
    assert_has(failure(&project, &path, picture), "Chromium failed: [ a-font ]");
}

#[test]
fn the_worker_runs_no_program_of_the_workspace() {
    let project = Project::new(&[("a.rtf", r"{\rtf1 Hello}")]);
    install(&project, "bin/soffice", "exit 0");
    assert_has(failure(&project, &["bin"], read("a.rtf")), "LibreOffice is not on PATH");
}

#[test]
fn no_program_is_taken_from_a_folder_that_joins_the_workspace() {
    let project = Project::new(&[]);
    install(&project, "../second/pandoc", "exit 1");
    let editor = Editor::start_with(&project, Kind::Plain, &[], |command| {
        command.env("PATH", project.path("../second").canonicalize().unwrap());
    });
    editor.change_folders(&["../second"], &[]);
    editor.act([call_tool("write_document", json!({"path": "a.docx", "markdown": "Hi"}))]).ended(&["failed"]);
    assert_has(project.last_told("tool"), "pandoc is not on PATH");
}

#[test]
fn a_cancel_ends_a_layout() {
    // The parser's work for each tag grows with the number that are open.
    let project = Project::new(&[("a.html", &"<div>".repeat(400_000))]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let has_worker = || {
        let threads = fs::read_dir(format!("/proc/{}/task", editor.server_id())).unwrap().flatten();
        let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
        let mut lines = children.split_whitespace().flat_map(|id| fs::read_to_string(format!("/proc/{id}/cmdline")));
        lines.any(|line| line.contains("--worker\0publish"))
    };
    project.reply([call_tool("write_document", json!({"path": "a.pdf", "pages": ["a.html"]}))]);
    let started = editor.begin(json!({}));
    eventually("the worker's start", has_worker);
    editor.cancel(&started).ended(&["cancelled"]);
    eventually("the worker's end", || !has_worker());
}
