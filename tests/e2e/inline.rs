//! Inline edits: a selection, an instruction and a rewrite.

use crate::support::*;

fn begin(editor: &Editor, project: &Project, name: &str, range: Value) -> Value {
    editor.request("emendo/edit", json!({"uri": project.uri(name), "range": range, "instruction": "Mend it"}))
}

/// The turn, and the text once all that it proposed is kept.
fn rewritten(project: &Project, name: &str, range: Value, reply: &str) -> (Turn, String) {
    let editor = Editor::start(project, Kind::Plain, &[name]);
    project.reply([json!({"text": reply, "step": 2})]);
    let turn = editor.finish(&begin(&editor, project, name, range));
    assert_eq!(editor.text(name), project.read(name), "an inline edit is only proposed");
    editor.review("keep", json!({}));
    (turn, editor.text(name))
}

#[test]
fn the_model_gets_the_imports_and_the_enclosing_definition() {
    let project = Project::shapes();
    let (turn, text) = rewritten(&project, "a.py", range_of(SHAPES, "pi * r"), "```\n    return math.pi * r * r\n```");
    assert_eq!(text, fixed(&[2]));
    assert_eq!(turn.events[0]["kind"], "edit");
    let request = project.last_told("user");
    ["import math", "def circle(r):", "    return math.pi * r", "Mend it"]
        .iter()
        .for_each(|part| assert_has(&request, part));
    assert_lacks(request, "def half");
    assert!(project.model.requests()[0].get("tools").is_none());
}

#[test]
fn only_the_code_of_a_reply_is_taken() {
    for reply in [
        "Sure! Here it is:\n\n```python\ndef area(w, h):\n    return w * h\n```\n\nNow it multiplies:\n```\narea(2, 3)\n```",
        "````py\ndef area(w, h):\n    return w * h\n````\n",
        "```python\r\ndef area(w, h):\r\n    return w * h\r\n```\r\n",
        "```python\ndef area(w, h):\n    return w * h\n",
        "```python\ndef area(w, h):\n    return w * h```",
        "def area(w, h):\n    return w * h",
        "<think>It must multiply.</think>\n```python\ndef area(w, h):\n    return w * h\n```",
        "~~~python\ndef area(w, h):\n    return w * h\n~~~\n",
    ] {
        let (turn, text) = rewritten(&Project::shapes(), "a.py", lines(3, 5), reply);
        assert_eq!(text, fixed(&[0]), "{reply:?}: {}", turn.outcome());
    }
}

#[test]
fn context_that_the_model_echoes_is_not_doubled() {
    for reply in ["```python\nimport math\n\ndef area(w, h):\n    return w * h\n```", AREA, "```\nreturn w * h\n```"] {
        assert_eq!(rewritten(&Project::shapes(), "a.py", lines(4, 5), reply).1, fixed(&[0]), "{reply:?}");
    }
}

#[test]
fn prose_never_replaces_code() {
    for (name, code) in
        [("a.py", "x = 1\n"), ("a.rs", "fn a() {}\n"), ("a.rb", "def a\n  1\nend\n"), ("a.sh", "ls -l\n")]
    {
        let project = Project::new(&[(name, code)]);
        let (turn, text) = rewritten(&project, name, lines(0, 9), "I am sorry, but I cannot tell what you want.");
        assert_eq!(text, code);
        assert_has(turn.outcome(), "cannot tell what you want");
    }
}

#[test]
fn a_lazy_rewrite_is_refused() {
    let reply = "```python\nimport math\n\n# ... rest of the code unchanged ...\n\ndef circle(r):\n    return 1\n```";
    let (turn, text) = rewritten(&Project::shapes(), "a.py", lines(0, 13), reply);
    assert_eq!(text, SHAPES);
    assert_has(turn.outcome(), "nothing was changed");
}

#[test]
fn a_rewrite_that_is_cut_off_or_cancelled_changes_nothing() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    for ending in [json!({"finish": "length"}), json!({"gate": "held"})] {
        project.reply([say("```python\ndef area(w, h):\n    return w\n"), ending.clone()]);
        let started = begin(&editor, &project, "a.py", lines(3, 5));
        let turn = if ending.get("gate").is_some() {
            project.model.wait_at("held");
            editor.cancel(&started)
        } else {
            editor.finish(&started)
        };
        assert_ne!(turn.outcome(), "end");
        assert!(editor.hunks(&turn).is_empty());
    }
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn nothing_is_kept_of_a_reply_that_broke_off() {
    let project = Project::shapes();
    project.reply([say("```python\ndef area(w, h):\n    return w\n```\n"), json!({"drop": true})]);
    let (turn, text) = rewritten(&project, "a.py", lines(3, 5), AREA);
    assert_eq!((text, turn.of("edit_preview_end").len()), (fixed(&[0]), 2));
}

fn typing_meanwhile(old: &str, new: &str, check: impl FnOnce(&Editor, Turn)) {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([held(say(AREA), 30)]);
    let started = begin(&editor, &project, "a.py", lines(3, 5));
    let preview = editor.until_message("emendo/event", |event| event["type"] == "edit_preview" && event["text"] != "");
    assert_eq!(preview["range"], lines(3, 5));
    editor.retype("a.py", old, new);
    editor.sync();
    project.model.open("held");
    let turn = editor.finish(&started);
    assert_eq!(turn.text_of("edit_preview"), "def area(w, h):\n    return w * h\n");
    check(&editor, turn);
}

#[test]
fn a_rewrite_follows_typing_elsewhere() {
    typing_meanwhile("import math\n", "import os\nimport math\n", |editor, turn| {
        assert_eq!(editor.hunks(&turn)[0]["range"], lines(5, 6));
        editor.review("keep", json!({}));
        assert_eq!(editor.text("a.py"), format!("import os\n{}", fixed(&[0])));
    });
}

#[test]
fn typing_on_the_same_line_wins_over_a_rewrite() {
    typing_meanwhile("w + h", "h * w  # mine", |editor, turn| {
        assert_has(turn.text_of("notice"), "conflict");
        assert_eq!(list(&editor.request("emendo/apply", json!({"turnId": turn.id}))["conflicts"]).len(), 1);
        assert_eq!(editor.text("a.py"), SHAPES.replace("w + h", "h * w  # mine"));
    });
}

#[test]
fn an_empty_range_means_the_definition_around_it_or_new_code() {
    let project = Project::shapes();
    assert_eq!(rewritten(&project, "a.py", lines(4, 4), AREA).1, fixed(&[0]));
    assert_has(project.last_told("user"), "rewrite:\n```python\ndef area(w, h):\n    return w + h\n```");

    let project = Project::new(&[("new.py", "")]);
    assert_eq!(rewritten(&project, "new.py", lines(0, 0), AREA).1.trim_end(), "def area(w, h):\n    return w * h");
}

#[test]
fn a_rewrite_keeps_crlf_and_a_missing_final_newline() {
    let crlf = |text: &str| text.trim_end().replace('\n', "\r\n");
    let project = Project::new(&[("a.py", &crlf(SHAPES))]);
    let (_, text) = rewritten(&project, "a.py", lines(11, 13), "```\ndef circle(r):\n    s = r * r\n    return s\n```");
    assert_eq!(text, crlf(&SHAPES.replace("return math.pi * r", "s = r * r\n    return s")));
    assert_lacks(project.last_told("user"), "\r");
}

#[test]
fn a_rewrite_that_changes_nothing_or_breaks_the_syntax_says_so() {
    let notice = |reply| rewritten(&Project::shapes(), "a.py", lines(4, 5), reply).0.text_of("notice");
    assert_has(notice("```\n    return w + h\n```"), "Nothing changed");
    assert_has(notice("```\n    return (w * h\n```"), "syntax error");
}

#[test]
fn lines_around_a_selection_in_a_secret_file_are_not_sent() {
    let project = Project::new(&[(".env", "TOKEN=hunter2\nPORT=80\n")]);
    assert_eq!(rewritten(&project, ".env", lines(1, 2), "```\nPORT=81\n```").1, "TOKEN=hunter2\nPORT=81\n");
    assert_lacks(project.all_sent(), "hunter2");
}
