//! Going back to an earlier message.

use crate::support::*;

/// Three turns that each make one fix. Also gives the request that rewinds to before the second.
fn three_turns(project: &Project) -> (Editor<'_>, Value) {
    let editor = Editor::start(project, Kind::Extension, &["a.py"]);
    let turns = [0, 1, 2].map(|index| {
        project.reply([fix(index)]);
        editor.chat(json!({"text": format!("message {index}")}))
    });
    (editor, json!({"sessionId": turns[1].session, "turnId": turns[1].id}))
}

fn history(editor: &Editor, rewind: &Value) -> Vec<String> {
    let history = editor.request("emendo/history", json!({"sessionId": rewind["sessionId"]}));
    list(&history["turns"]).iter().map(|turn| string(&turn["text"])).collect()
}

#[test]
fn rewinding_the_chat_changes_no_file() {
    let project = Project::shapes();
    let (editor, rewind) = three_turns(&project);
    editor.type_at("a.py", 0, "# mine\n");
    editor.save("a.py");
    assert_eq!(editor.request("emendo/rewind", rewind.clone())["text"], "message 1");
    assert_eq!(project.read("a.py"), format!("# mine\n{}", fixed(&[0, 1, 2])));
    assert_eq!(history(&editor, &rewind), ["message 0"]);
    editor.chat(json!({"text": "instead"}));
    assert_eq!(project.told("user").len(), 2);
    assert_lacks(Value::from(project.messages()), "message 1");
}

#[test]
fn a_preview_says_what_the_rewind_then_does() {
    let project = Project::shapes();
    let (editor, rewind) = three_turns(&project);
    editor.retype("a.py", "r * r", "r ** 2");
    let typed = editor.text("a.py");
    let preview = editor.request("emendo/rewind", with(rewind.clone(), json!({"files": true, "preview": true})));
    assert_has(string(&preview["files"][0]["diff"]), "-    return x / 2\n+    return x / 3\n");
    assert_has(&preview["message"], "2 messages and undoes 1 hunk in 1 file");
    assert_eq!((editor.text("a.py"), history(&editor, &rewind).len()), (typed.clone(), 3));

    let done = editor.request("emendo/rewind", with(rewind, json!({"files": true})));
    assert_eq!((&done["conflicts"], list(&done["conflicts"]).len()), (&preview["conflicts"], 1));
    assert_eq!(editor.text("a.py"), typed.replace("x / 2", "x / 3"));
}

#[test]
fn redo_takes_a_rewind_back() {
    let project = Project::shapes();
    let (editor, rewind) = three_turns(&project);
    editor.request("emendo/rewind", with(rewind.clone(), json!({"files": true})));
    assert_eq!(project.read("a.py"), fixed(&[0]));
    editor.review("redo", json!({}));
    assert_eq!((project.read("a.py"), history(&editor, &rewind).len()), (fixed(&[0, 1, 2]), 3));
    editor.chat(json!({}));
    assert_eq!(project.told("tool").len(), 3);
}

#[test]
fn redo_does_not_splice_old_messages_into_a_chat_that_has_gone_on() {
    let project = Project::shapes();
    let (editor, rewind) = three_turns(&project);
    editor.request("emendo/rewind", with(rewind.clone(), json!({"files": true})));
    editor.chat(json!({"text": "instead"}));
    assert_has(&editor.request("emendo/redo", json!({}))["message"], "gone on");
    assert_eq!(history(&editor, &rewind), ["message 0", "instead"]);
    assert_eq!(project.read("a.py"), fixed(&[0, 1, 2]));
}

#[test]
fn what_the_model_read_in_a_rewound_turn_no_longer_lets_it_overwrite() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let turn = editor.act([read("a.py")]);
    editor.request("emendo/rewind", json!({"sessionId": turn.session, "turnId": turn.id}));
    editor.act([write("a.py", "x = 1\n")]).ended(&["failed"]);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_running_session_is_not_rewound() {
    let project = Project::shapes();
    let (editor, rewind) = three_turns(&project);
    project.reply([json!({"gate": "held"})]);
    editor.begin(json!({}));
    assert_has(editor.refusal("emendo/rewind", with(rewind, json!({"files": true}))), "still working");
    assert_eq!(project.read("a.py"), fixed(&[0, 1, 2]));
}
