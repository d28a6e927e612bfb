//! The language server as a protocol: order, concurrency, bad input, its end, and code actions.

use crate::support::*;

fn actions(editor: &Editor, uri: &str, range: Value, only: Value) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": [], "only": only}});
    list(&editor.request("textDocument/codeAction", params)).iter().map(|action| action["command"].clone()).collect()
}

fn names(commands: &[Value]) -> Vec<String> {
    commands.iter().map(|command| string(&command["command"])).collect()
}

#[test]
fn thousands_of_keystrokes_stay_in_order() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.act([fix(2)]);
    let mut random = fastrand::Rng::with_seed(1);
    for count in 0..3000 {
        let text = editor.text("a.py");
        let at = text.floor_char_boundary(random.usize(..text.find("import").unwrap() + 1));
        editor.type_at("a.py", at, ["a", "μ", "中", "😀", " ", "\n"][random.usize(..6)]);
        if count % 100 == 0 {
            editor.send("emendo/changes", json!({}));
        }
    }
    editor.act([read("a.py")]);
    let text = editor.text("a.py");
    let numbered: String = (1..).zip(text.lines()).map(|(number, line)| format!("{number}\t{line}\n")).collect();
    assert_eq!(project.last_told("tool"), numbered);
    editor.review("undo", json!({}));
    assert_eq!(editor.text("a.py"), text.replace("r * r", "r"));
}

#[test]
fn slow_requests_hold_up_neither_a_keystroke_nor_a_cancel() {
    let project = Project::new(&[("a.py", SHAPES), ("b.txt", "")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py", "b.txt"]);
    editor.act([fix(0)]);
    editor.hold("workspace/applyEdit");
    let undos: Vec<u64> = (0..50).map(|_| editor.send("emendo/undo", json!({}))).collect();
    let undoing = editor.held();

    editor.type_at("b.txt", 0, "typed meanwhile\n");
    project.reply([read("b.txt")]);
    project.reply([held(say("A long answer"), 6)]);
    let started = editor.begin(json!({}));
    project.model.wait_at("held");
    assert_has(project.last_told("tool"), "typed meanwhile");
    assert_eq!(editor.cancel(&started).outcome(), "cancelled");

    editor.serve(&undoing);
    for undo in undos {
        assert_eq!(editor.response(undo)["result"]["conflicts"], json!([]));
    }
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn a_cancelled_request_is_not_left_half_done() {
    let project = Project::new(&[("a.py", SHAPES), ("b.txt", "one\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py", "b.txt"]);
    editor.act([fix(0), edit("b.txt", "one", "two")]);
    editor.hold("workspace/applyEdit");
    let undo = editor.send("emendo/undo", json!({}));
    let first = editor.held();
    editor.notify("$/cancelRequest", json!({"id": undo}));
    assert_eq!(editor.response(undo)["error"]["code"], -32800);
    editor.serve(&first);
    editor.until_message("emendo/event", |event| event["path"] == "b.txt" && event["hunks"] == json!([]));
    assert_eq!([editor.text("a.py"), editor.text("b.txt")], [SHAPES, "one\n"]);
}

#[test]
fn bad_requests_get_errors_and_the_server_lives() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let inline = |uri: &str| json!({"uri": uri, "range": lines(0, 1), "instruction": "fix"});
    for (method, params, cause) in [
        ("emendo/chat", json!({}), "text"),
        ("emendo/chat", json!({"text": 7}), "string"),
        ("emendo/chat", json!({"text": " \n"}), "empty"),
        ("emendo/chat", json!({"text": "x".repeat(5 << 20)}), "4 MiB"),
        ("emendo/chat", json!({"text": "hi", "mode": "boss"}), "boss"),
        ("emendo/chat", json!({"text": "hi", "sessionId": "gone"}), "no session gone"),
        ("emendo/changes", json!({"sessionId": "gone"}), "no session gone"),
        ("emendo/history", json!({"sessionId": "gone"}), "no session gone"),
        ("emendo/rewind", json!({"sessionId": "gone", "turnId": "t"}), "no session gone"),
        ("emendo/undo", json!({"hunkIds": ["9-9"]}), "no hunk 9-9"),
        ("emendo/keep", json!({"uri": "git:/a.py"}), "not a file"),
        ("emendo/edit", inline("untitled:Untitled-1"), "Save it"),
        ("emendo/edit", inline(&project.uri("none.py")), "none.py does not exist"),
        ("emendo/edit", inline(&project.uri("")), "folder"),
        ("emendo/apply", json!({"code": "x = 1"}), "Open the file"),
        ("emendo/answer", json!({"id": "old", "choice": "allow"}), "no longer waiting"),
        ("emendo/nothing", json!({}), "not found"),
        ("workspace/executeCommand", json!({"command": "emendo.nothing"}), "emendo.nothing"),
        ("workspace/executeCommand", json!({"command": "emendo.edit", "arguments": [7]}), "invalid"),
    ] {
        assert_has(editor.refusal(method, params), cause);
    }
    let scratch = json!({"uri": "untitled:Untitled-1", "languageId": "text", "version": 1, "text": "x"});
    editor.notify("textDocument/didOpen", json!({"textDocument": scratch}));
    for uri in ["untitled:Untitled-1".into(), project.uri("closed.py")] {
        let change = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"range": lines(9, 2), "text": "y"}]});
        editor.notify("textDocument/didChange", change);
    }
    editor.notify("textDocument/didChange", json!({"textDocument": 3}));
    assert!(actions(&editor, "untitled:Untitled-1", lines(0, 1), Value::Null).is_empty());
    assert!(project.model.requests().is_empty());

    editor.act([fix(0)]);
    assert_eq!(editor.text("a.py"), fixed(&[0]));
}

#[test]
fn a_filter_that_is_not_understood_does_not_choose_everything() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0), fix(1)]);
    editor.refusal("emendo/undo", json!({"hunkId": editor.hunks(&turn)[0]["id"]}));
    assert_eq!(editor.text("a.py"), fixed(&[0, 1]));
}

#[test]
fn exit_ends_the_server_though_its_input_stays_open() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.send_bare("shutdown", Some(99));
    assert_eq!(editor.response(99).get("result"), Some(&Value::Null));
    editor.send_bare("exit", None);
    assert!(editor.exit_status().success());
}

#[test]
fn the_end_of_input_ends_the_server_mid_reply() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([held(say("Half a reply"), 6)]);
    editor.begin(json!({}));
    project.model.wait_at("held");
    editor.hang_up();
    assert!(editor.exit_status().success());
}

#[test]
fn the_end_of_input_ends_the_server_while_it_waits_for_the_editor() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.act([fix(0)]);
    editor.hold("workspace/applyEdit");
    editor.send("emendo/undo", json!({}));
    editor.held();
    editor.hang_up();
    assert!(editor.exit_status().success());
}

#[test]
fn an_extension_is_offered_edit_chat_and_plan_on_a_selection_and_slash_commands_when_it_asks() {
    let project = Project::new(&[("a.py", SHAPES), ("design.md", "# Areas\n\nAdd a triangle.\n")]);
    let (editor, uri) = (Editor::start(&project, Kind::Extension, &["a.py", "design.md"]), project.uri("a.py"));
    let offered = |uri: &str, range: Value, context: Value| -> Vec<String> {
        let context = with(json!({"diagnostics": []}), context);
        let params = json!({"textDocument": {"uri": uri}, "range": range, "context": context});
        let name = |action: &Value| {
            let Value::Object(command) = &action["command"] else { panic!("{action}") };
            string(command["arguments"][0].get("text").unwrap_or(&command["command"]))
        };
        list(&editor.request("textDocument/codeAction", params)).iter().map(name).collect()
    };
    let selected = offered(&uri, lines(3, 5), json!({"triggerKind": 2}));
    assert_eq!(selected, ["emendo.edit", "emendo.chat", "emendo.plan", "/explain", "/tests", "/doc"]);
    assert_eq!(offered(&uri, lines(3, 3), json!({"triggerKind": 1})), selected[3..]);
    assert!(offered(&uri, lines(3, 3), json!({"triggerKind": 2})).is_empty());
    assert!(offered(&uri, lines(3, 5), json!({"only": ["source.organizeImports"]})).is_empty());
    let problem = json!({"triggerKind": 2, "diagnostics": [{"range": lines(4, 5), "message": "bad sum"}]});
    assert_eq!(offered(&uri, lines(4, 4), problem), ["/fix “bad sum”"]);
    assert_eq!(offered(&project.uri(".git/COMMIT_EDITMSG"), lines(0, 0), json!({})), ["/commit"]);
    assert!(offered(&project.uri("design.md"), lines(2, 2), json!({})).contains(&"/implement".into()));
}

#[test]
fn a_hunk_is_reviewed_through_its_code_actions() {
    let project = Project::shapes();
    let (editor, uri) = (Editor::start(&project, Kind::Extension, &["a.py"]), project.uri("a.py"));
    let offered = |line| actions(&editor, &uri, lines(line, line), json!(["quickfix"]));
    project.reply([fix(0), fix(1), fix(2)]);
    let turn = editor.chat(json!({"review": "before"}));
    for (choice, line) in [4, 8, 12].into_iter().enumerate() {
        assert_eq!(names(&offered(line)), ["emendo.keep", "emendo.undo", "emendo.apply"]);
        editor.request("workspace/executeCommand", offered(line)[choice].clone());
        assert_has(&editor.until_message("window/showMessage", |_| true)["message"], "1 hunk in a.py");
    }
    assert_eq!(editor.states(&turn), ["kept", "undone", "applied"]);
    assert_eq!(editor.text("a.py"), fixed(&[0, 2]));
    assert!(offered(4).is_empty());
    assert_eq!(names(&offered(12)), ["emendo.keep", "emendo.undo"]);
}

#[test]
fn a_message_over_the_limit_stops_the_server_at_its_header() {
    use std::io::Write;
    let project = Project::new(&[]);
    let mut server = project.command(&["lsp"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    input.write_all(b"Content-Length: 9000000000\r\n\r\n{").unwrap();
    let ran = Ran::of(server).exits(1);
    assert_has(&ran.stderr, "over 512 MiB");
    assert!(ran.stdout.contains("window/showMessage") && ran.stdout.contains("over 512 MiB"), "{}", ran.stdout);
}
