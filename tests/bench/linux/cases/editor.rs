//! LSP's own messages, and the tools that work on buffers or ask the editor.

use super::{Case, LSP, case};
use crate::linux::trial::Trial;
use crate::support::*;

const KEYSTROKES: u32 = 100;

/// `run` gets an open file of 2,000 lines.
fn in_buffer(name: &'static str, run: impl Fn(&mut Trial, &str) + 'static) -> Case {
    case(name, LSP, move |trial| {
        let path = trial.long_file();
        trial.editor().open(&path);
        run(trial, &path);
        trial.editor().close(&path);
    })
}

/// `run` gets an open file with 250 hunks.
fn among_hunks(name: &'static str, run: fn(&mut Trial, &str)) -> Case {
    case(name, LSP, move |trial| {
        let path = trial.make_hunks();
        trial.editor().open(&path);
        trial.api().until("changes_updated");
        run(trial, &path);
        trial.editor().close(&path);
    })
}

/// The editor's other server answers at once, with one edit.
fn refactoring(name: &'static str) -> Case {
    in_buffer(name, move |trial, path| {
        trial.world.script([call_tool(name, json!({"path": path, "symbol": "step_0", "new_name": "first"}))]);
        let edits = json!([{"range": range_of("def step_0", "step_0"), "newText": "first"}]);
        let answer = json!({"files": [{"uri": trial.project.uri(path), "version": 1, "edits": edits}]});
        trial.editor().hold("emendo/refactor");
        trial.time(|trial| {
            trial.api().begin("Go on");
            trial.editor().respond(&trial.editor().held(), answer);
            trial.api().finish_turn();
        });
    })
}

fn document(trial: &Trial, path: &str) -> Value {
    json!({"textDocument": {"uri": trial.project.uri(path)}})
}

fn type_keys(trial: &Trial, path: &str, versions: std::ops::Range<u32>) {
    for version in versions {
        let document = json!({"uri": trial.project.uri(path), "version": version});
        let changes = json!([{"range": lines(503, 503), "text": "#"}]);
        trial.editor().notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }
    trial.editor().sync();
}

pub fn cases() -> Vec<Case> {
    vec![
        case("textDocument/didOpen: 2,000 lines", LSP, |trial| {
            let path = trial.long_file();
            trial.time(|trial| trial.editor().open(&path));
            trial.editor().close(&path);
        }),
        among_hunks("textDocument/didChange: a key among 250 hunks", |trial, path| {
            trial.time(|trial| type_keys(trial, path, 2..2 + KEYSTROKES));
            trial.share_among(KEYSTROKES);
        }),
        among_hunks("textDocument/didChange: until 250 hunks have moved, 80 ms later", |trial, path| {
            trial.time(|trial| {
                trial.editor().type_at(path, 0, "\n");
                trial.api().until("changes_updated");
            });
        }),
        among_hunks("textDocument/didSave: 250 hunks", |trial, path| {
            trial.editor().type_at(path, 0, "\n");
            trial.time(|trial| trial.editor().save(path));
        }),
        among_hunks("textDocument/codeAction: 250 hunks", |trial, path| {
            let params = with(document(trial, path), json!({"range": lines(4, 6), "context": {"diagnostics": []}}));
            trial.time(|trial| trial.editor().request("textDocument/codeAction", params));
        }),
        among_hunks("workspace/executeCommand: keep one of 250 hunks", |trial, path| {
            let changes = trial.editor().request("emendo/changes", json!({"uri": trial.project.uri(path)}));
            let params =
                json!({"command": "emendo.keep", "arguments": [{"hunkIds": [changes["files"][0]["hunks"][0]["id"]]}]});
            trial.time(|trial| trial.editor().request("workspace/executeCommand", params));
        }),
        in_buffer("edit: in a buffer of 2,000 lines, with its save", |trial, path| {
            trial.time(|trial| trial.act(edit(path, "def step_7(value)", "def step_7(value=0)")));
        }),
        in_buffer("diagnostics", |trial, _| trial.time(|trial| trial.act(call_tool("diagnostics", json!({}))))),
        in_buffer("open_files", |trial, _| trial.time(|trial| trial.act(call_tool("open_files", json!({}))))),
        refactoring("rename_symbol"),
        refactoring("format"),
        refactoring("organize_imports"),
    ]
}
