//! The tools that change text: `edit`, `write`, `append` and `replace`.

use crate::support::*;

#[test]
fn the_edits_of_one_reply_land_in_any_order() {
    // The first makes a second copy of what the next one quotes.
    let edits = [edit("a.py", "w + h", "x / 3"), fix(1), fix(2)];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let project = Project::shapes();
        project.act(order.map(|index| edits[index].clone())).ended(&["done"; 3]);
        assert_eq!(project.read("a.py"), fixed(&[1, 2]).replace("w + h", "x / 3"), "{order:?}");
        project.undo();
        assert_eq!(project.read("a.py"), SHAPES);
    }
}

#[test]
fn edits_that_quote_each_others_lines_as_context_both_land() {
    let edits = [edit("n.txt", "one\ntwo\n", "ONE\ntwo\n"), edit("n.txt", "one\ntwo\nthree\n", "one\ntwo\nTHREE\n")];
    for order in [[0, 1], [1, 0]] {
        let project = Project::new(&[("n.txt", "one\ntwo\nthree\n")]);
        project.act(order.map(|index| edits[index].clone())).ended(&["done"; 2]);
        assert_eq!(project.read("n.txt"), "ONE\ntwo\nTHREE\n");
    }
}

#[test]
fn a_refused_edit_writes_nothing_and_says_why() {
    let project = Project::shapes();
    let before = project.tree();
    for (step, cause) in [
        (edit("a.py", "def area(w, h):\n    check(w)\n    return w - h\n", "x"), "def area"),
        (edit("a.py", "    return", "    yield"), "13"),
        (edit("a.py", "", "x"), "`old`"),
        (edit("A.pyy", "w", "x"), "a.py"),
        (call("edit", json!({"path": "a.py", "old": "w + h"})), "new"),
        (call("edit", json!({"path": "a.py", "symbol": "volume", "new": "x"})), "volume"),
        (json!({"call": "edit", "arguments": "{\"path\": \"a.py\" \"old\"}"}), "JSON"),
        (write("a.py/b.py", "x"), "a.py/b.py"),
    ] {
        project.act([step]).ended(&["failed"]);
        assert_has(project.last_told("tool"), cause);
        assert_eq!(project.tree(), before);
    }
    assert_has(project.emendo(&["undo"]).stdout, "nothing to undo");
}

#[test]
fn an_imperfect_quote_lands_with_the_files_own_indentation_and_endings() {
    let project = Project::new(&[("a.py", "class A:\r\n\tdef f(self):\r\n\t\tone = 'a'\r\n\t\treturn one")]);
    project.act([edit("a.py", "def f(self):\n    one = 'a'\n", "def f(self):\n    one = '$&'\n    two = 2\n")]);
    assert_eq!(project.read("a.py"), "class A:\r\n\tdef f(self):\r\n\t\tone = '$&'\r\n\t\ttwo = 2\r\n\t\treturn one");
}

#[test]
fn all_replaces_every_match() {
    let project = Project::shapes();
    project.act([call("edit", json!({"path": "a.py", "old": "return", "new": "yield", "all": "true"}))]);
    assert_eq!(project.read("a.py"), SHAPES.replace("return", "yield"));
}

#[test]
fn a_symbol_names_one_method_among_namesakes() {
    let text = "class A:\n    def run(self):\n        return 1\n\n\nclass B:\n    def run(self):\n        return 2\n";
    let project = Project::new(&[("a.py", text)]);
    let by_symbol =
        |symbol| call("edit", json!({"path": "a.py", "symbol": symbol, "new": "def run(self):\n    return 3"}));
    project.act([by_symbol("run"), by_symbol("B.run")]).ended(&["failed", "done"]);
    assert_has(&project.told("tool")[0], "A.run");
    assert_eq!(project.read("a.py"), text.replace('2', "3"));
}

#[test]
fn only_new_syntax_errors_are_reported() {
    let project = Project::new(&[("a.py", &format!("{SHAPES}\n\ndef broken(:\n    pass\n"))]);
    project.act([fix(1), edit("a.py", "w + h", "w * h)")]).ended(&["done"; 2]);
    let results = project.told("tool");
    assert_lacks(&results[0], "syntax");
    assert_has(&results[1], "syntax error at line 5");
}

#[test]
fn a_placeholder_never_displaces_code() {
    for gap in ["# ... existing code ...", "# 其余代码保持不变", "# rest of the file unchanged"] {
        let project = Project::shapes();
        let lazy = format!("{gap}\n\ndef half(x):\n    return x / 2\n\n{gap}\n");
        project.reply([read("a.py")]);
        project.act([write("a.py", &lazy), edit("a.py", SHAPES, &lazy)]).ended(&["done", "failed", "failed"]);
        assert_eq!(project.read("a.py"), SHAPES, "{gap}");
    }
}

#[test]
fn write_replaces_only_what_the_model_has_seen_in_full() {
    let project = Project::shapes();
    let part = |offset| call("read", json!({"path": "a.py", "offset": offset, "limit": 7}));
    let overwrite = || write("a.py", &fixed(&[0, 2]));
    project.reply([overwrite(), part(1)]);
    project.reply([overwrite(), part(8)]);
    let turn = project.act([overwrite()]).ended(&["failed", "done", "failed", "done", "done"]);
    assert_eq!(project.read("a.py"), fixed(&[0, 2]));
    assert_eq!(list(&turn.of("changes_updated").last().unwrap()["hunks"]).len(), 2, "hunks are the lines that differ");
}

#[test]
fn what_the_user_types_while_a_reply_streams_is_not_overwritten() {
    let by_symbol =
        call("edit", json!({"path": "a.py", "symbol": "area", "new": "def area(w, h):\n    return w * h\n"}));
    let loosely = edit("a.py", "def area(w, h):\n    return w + h\n", "def area(w, h):\n    return w * h\n");
    for step in [write("a.py", &fixed(&[0])), by_symbol, loosely] {
        let project = Project::shapes();
        let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
        project.reply([read("a.py")]);
        project.reply([held(step.clone(), 20)]);
        let started = editor.begin(json!({}));
        project.model.wait_at("held");
        editor.retype("a.py", "def area(w, h):\n", "def area(w, h):\n    # mine\n");
        editor.sync();
        project.model.open("held");
        editor.finish(&started);
        assert!(editor.text("a.py").contains("# mine"), "{step}");
        assert!(editor.text("a.py").contains("w * h") || project.last_told("tool").contains("# mine"), "{step}");
    }
}

#[test]
fn an_exact_edit_does_not_make_the_users_other_lines_fair_game() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([read("a.py")]);
    let by_symbol = call("edit", json!({"path": "a.py", "symbol": "half", "new": "def half(x):\n    return x / 2\n"}));
    project.reply([json!({"gate": "held"}), fix(0), by_symbol]);
    let started = editor.begin(json!({}));
    project.model.wait_at("held");
    editor.retype("a.py", "def half(x):\n", "def half(x):\n    # mine\n");
    editor.sync();
    project.model.open("held");
    editor.finish(&started);
    assert_has(editor.text("a.py"), "# mine");
}

#[test]
fn a_refusal_does_not_clear_the_way_for_the_next_call_of_the_same_reply() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let by_symbol =
        |name: &str| call("edit", json!({"path": "a.py", "symbol": name, "new": format!("def {name}():\n    pass\n")}));
    project.reply([read("a.py")]);
    project.reply([json!({"gate": "held"}), by_symbol("area"), by_symbol("half")]);
    let started = editor.begin(json!({}));
    project.model.wait_at("held");
    editor.retype("a.py", "w + h", "w + h  # mine");
    editor.retype("a.py", "x / 3", "x / 3  # mine");
    editor.sync();
    project.model.open("held");
    editor.finish(&started);
    assert_eq!(editor.text("a.py").matches("# mine").count(), 2, "{}", editor.text("a.py"));
}

#[test]
fn a_read_in_the_same_reply_does_not_vouch_for_a_write_made_blind() {
    let project = Project::shapes();
    project.act([read("a.py"), write("a.py", "x = 1\n")]).ended(&["done", "failed"]);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_long_file_is_written_in_parts_with_tools_that_are_found() {
    let project = Project::new(&[]);
    project.reply([write("a.txt", "one\r\n"), call("find_tools", json!({"query": "append"}))]);
    let append = |content| call_tool("append", json!({"path": "a.txt", "content": content}));
    let quoted = json!({"name": "append", "arguments": r#"{"path": "a.txt", "content": "four\n"}"#});
    let turn = project.act([append("two\nthree\n"), call("call_tool", quoted)]).ended(&["done"; 4]);
    assert_has(&project.told("tool")[1], "\"content\"");
    assert_eq!(turn.of("tool_status_end")[2]["label"], "Adding to a.txt");
    assert_eq!(project.read("a.txt"), "one\r\ntwo\r\nthree\r\nfour\r\n");
    project.undo();
    assert!(project.tree().is_empty());
}

#[test]
fn replace_is_one_change_across_buffers_and_files() {
    let untouched = [(".gitignore", "out\n"), ("out/c.py", "cost\n"), (".env", "cost\n"), ("d.md", "cost\n")];
    let project =
        Project::new(&[&[("a.py", "cost = 1\n"), ("sub/b.py", "x\r\ncost(cost)\r\n")], &untouched[..]].concat());
    let before = project.tree();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.type_at("a.py", 0, "print(cost)\n");
    let turn = editor.act([call_tool("replace", json!({"old": "cost", "new": "$price", "glob": "!*.md"}))]);
    assert_eq!(
        [editor.text("a.py"), project.read("sub/b.py")],
        ["print($price)\n$price = 1\n", "x\r\n$price($price)\r\n"]
    );
    untouched.iter().for_each(|(name, text)| assert_eq!(project.read(name), *text));
    editor.undo(&turn);
    assert_eq!((editor.text("a.py"), project.tree()), ("print(cost)\ncost = 1\n".into(), before));
}

#[test]
fn replace_takes_a_regex_and_refuses_a_group_that_it_lacks() {
    let project = Project::shapes();
    let replace = |new| call_tool("replace", json!({"old": r"def (\w+)\(", "new": new, "regex": true}));
    project.act([replace("def $1_of("), replace("def ${1}_of(")]).ended(&["failed", "done"]);
    assert_eq!(project.read("a.py"), SHAPES.replace('(', "_of("));
}

#[test]
fn an_edit_of_a_block_that_the_user_deleted_does_not_land_in_its_twin() {
    let block = |what: &str| {
        format!("    # Write the {what} to the output\n    out = open(path)\n    out.write(text)\n    out.close()\n")
    };
    let (gone, twin) = (block("hunk"), block("diff"));
    let project = Project::new(&[("a.py", &format!("def one():\n{gone}    return 1\n\n\ndef two():\n{twin}"))]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([read("a.py")]);
    project.reply([json!({"gate": "typing"}), edit("a.py", &gone, &gone.replace("(text)", "(text.strip())"))]);
    let started = editor.begin(json!({}));
    project.model.wait_at("typing");
    editor.retype("a.py", &gone, "");
    editor.sync();
    project.model.open("typing");
    editor.finish(&started).ended(&["done", "failed"]);
    assert_lacks(editor.text("a.py"), "strip");
}

#[test]
fn replace_refuses_a_placeholder() {
    let project = Project::shapes();
    let old = &SHAPES[SHAPES.find("def area").unwrap()..];
    let new = "def area(w, h):\n    return w * h\n\n\n# ... rest unchanged ...\n";
    project.act([call_tool("replace", json!({"old": old, "new": new}))]).ended(&["failed"]);
    assert_eq!(project.read("a.py"), SHAPES);
}
