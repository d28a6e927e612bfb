//! An edit on its way into a buffer: editors that are late, careless or unwilling, saving, and formatters.

use crate::support::*;

const APPLY: &str = "workspace/applyEdit";

/// Starts a turn whose edit the editor has received and not yet made.
fn in_flight(project: &Project, editor: &Editor, step: Value) -> (Value, Value) {
    editor.hold(APPLY);
    project.reply([step]);
    (editor.begin(json!({})), editor.held())
}

#[test]
fn an_edit_overtaken_by_typing_is_located_again() {
    for kind in [Kind::Plain, Kind::Extension, Kind::Careless] {
        let project = Project::shapes();
        let editor = Editor::start(&project, kind, &["a.py"]);
        let (started, request) = in_flight(&project, &editor, fix(0));
        editor.type_at("a.py", 0, "# 我的\n");
        editor.serve(&request);
        let turn = editor.finish(&started).ended(&["done"]);
        assert_eq!(editor.text("a.py"), format!("# 我的\n{}", fixed(&[0])), "{kind:?}");
        assert_eq!(editor.states(&turn), ["applied"], "{kind:?}");
        assert_eq!(project.read("a.py"), SHAPES, "{kind:?} saved the user's work unasked");
        editor.undo(&turn);
        assert_eq!(editor.text("a.py"), format!("# 我的\n{SHAPES}"), "{kind:?}");
    }
}

#[test]
fn on_the_same_text_the_user_wins_and_the_model_is_told() {
    for kind in [Kind::Plain, Kind::Careless] {
        let project = Project::shapes();
        let editor = Editor::start(&project, kind, &["a.py"]);
        let (started, request) = in_flight(&project, &editor, edit("a.py", "    return w + h\n", "    return w * h\n"));
        editor.retype("a.py", "w + h", "w + h + 1");
        editor.serve(&request);
        let turn = editor.finish(&started).ended(&["failed"]);
        assert_eq!(editor.text("a.py"), SHAPES.replace("w + h", "w + h + 1"));
        assert_has(project.last_told("tool"), "w + h + 1");
        assert!(editor.hunks(&turn).is_empty());
    }
}

#[test]
fn an_answer_that_comes_before_the_change_does_not_double_it() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, edit("a.py", "import math\n", "import math\nimport os\n"));
    editor.respond(&request, json!({"applied": true}));
    editor.sync();
    editor.perform(&request);
    let turn = editor.finish(&started).ended(&["done"]);
    assert_eq!(editor.text("a.py"), SHAPES.replace("math\n", "math\nimport os\n"));
    assert_eq!(editor.states(&turn), ["applied"]);
}

#[test]
fn an_edit_that_shows_only_after_the_turn_can_still_be_undone() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, fix(0));
    editor.respond(&request, json!({"applied": true}));
    let turn = editor.finish(&started).ended(&["failed"]);
    editor.perform(&request);
    assert_eq!(editor.states(&turn), ["applied"]);
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn typing_between_an_edit_and_its_late_answer_is_kept_and_not_saved() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, fix(0));
    let result = editor.perform(&request);
    editor.type_at("a.py", 0, "# mine\n");
    editor.respond(&request, result);
    let turn = editor.finish(&started).ended(&["done"]);
    assert_lacks(project.read("a.py"), "mine");
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), format!("# mine\n{SHAPES}"));
}

#[test]
fn an_edit_that_the_editor_turns_down_is_not_made_on_disk() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, fix(0));
    editor.respond(&request, json!({"applied": false}));
    let turn = editor.finish(&started).ended(&["failed"]);
    assert_eq!([editor.text("a.py"), project.read("a.py")], [SHAPES; 2]);
    assert!(editor.hunks(&turn).is_empty());
}

#[test]
fn a_buffer_closed_under_an_edit_gets_it_on_disk() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, fix(0));
    editor.close("a.py");
    editor.serve(&request);
    assert_eq!(editor.states(&editor.finish(&started).ended(&["done"])), ["applied"]);
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn a_turn_can_be_cancelled_while_the_editor_sits_on_an_edit() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let (started, request) = in_flight(&project, &editor, fix(0));
    let turn = editor.cancel(&started);
    assert_eq!(turn.outcome(), "cancelled");
    editor.serve(&request);
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn an_undo_overtaken_by_typing_is_tried_again() {
    for kind in [Kind::Plain, Kind::Careless] {
        let project = Project::shapes();
        let editor = Editor::start(&project, kind, &["a.py"]);
        editor.act([fix(0), fix(2)]);
        editor.hold(APPLY);
        let undo = editor.send("emendo/undo", json!({}));
        let request = editor.held();
        editor.retype("a.py", "x / 3", "x / 4");
        editor.serve(&request);
        assert_eq!(editor.response(undo)["result"]["conflicts"], json!([]));
        assert_eq!(editor.text("a.py"), SHAPES.replace("x / 3", "x / 4"));
    }
}

#[test]
fn only_a_clean_buffer_is_saved() {
    let project = Project::new(&[("a.py", SHAPES), ("b.txt", "one\n")]);
    let editor = Editor::start(&project, Kind::Extension, &["a.py", "b.txt"]);
    editor.type_at("b.txt", 0, "mine\n");
    let turn = editor.act([fix(0), fix(1), edit("b.txt", "one", "two")]);
    assert_eq!([project.read("a.py"), project.read("b.txt")], [&fixed(&[0, 1]), "one\n"]);
    assert_eq!(editor.text("b.txt"), "mine\ntwo\n");
    editor.undo(&turn);
    assert_eq!([project.read("a.py"), project.read("b.txt")], [SHAPES, "one\n"]);
    assert_eq!(editor.text("b.txt"), "mine\none\n");
}

#[test]
fn an_open_file_is_never_written_behind_a_plain_editor() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.act([fix(0)]);
    assert_eq!(project.read("a.py"), SHAPES);
    editor.save("a.py");
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn a_buffer_that_is_behind_the_disk_catches_up_before_an_edit() {
    for kind in [Kind::Plain, Kind::Extension] {
        let project = Project::shapes();
        let editor = Editor::start(&project, kind, &["a.py"]);
        project.write("a.py", fixed(&[2]));
        editor.act([fix(0)]).ended(&["done"]);
        assert_eq!(editor.text("a.py"), fixed(&[0, 2]), "{kind:?}");
    }
}

#[test]
fn what_a_formatter_changes_joins_the_edit_and_the_model_is_told() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.format_on_save(|text| text.replace("w*h", "w * h"));
    project.reply([edit("a.py", "w + h", "w*h")]);
    let turn = editor.act([edit("a.py", "w * h", "w * h * 1")]).ended(&["done"; 2]);
    assert_has(&project.told("tool")[0], "-    return w*h\n+    return w * h\n");
    assert_eq!(editor.hunks(&turn).iter().filter(|hunk| string(&hunk["newText"]).contains("w*h")).count(), 0);
    editor.chat(json!({}));
    assert_eq!(project.last_told("user"), "go", "the formatter is not the user");
    editor.undo(&turn);
    assert_eq!([editor.text("a.py"), project.read("a.py")], [SHAPES; 2]);
}

#[test]
fn a_keystroke_during_a_save_is_not_taken_for_the_formatter() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.hold("emendo/save");
    project.reply([fix(0)]);
    let (started, request) = (editor.begin(json!({})), editor.held());
    let result = editor.perform(&request);
    editor.retype("a.py", "w * h\n", "w * h\n    # mine\n");
    editor.type_at("a.py", 0, "# mine too\n");
    editor.respond(&request, result);
    let turn = editor.finish(&started);
    editor.request("emendo/undo", json!({"turnId": turn.id}));
    assert_has(editor.text("a.py"), "    # mine\n");
    assert_has(editor.text("a.py"), "# mine too\n");
}

#[test]
fn a_command_after_a_failed_save_is_known_not_to_see_the_edit() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.hold("emendo/save");
    project.reply([fix(0)]);
    project.reply([shell("mkdir testing")]);
    let started = editor.begin(json!({}));
    editor.respond(&editor.held(), json!({"saved": false}));
    assert_has(&editor.answer("allow")["title"], "a.py");
    editor.finish(&started);
    assert_has(project.last_told("tool"), "unsaved changes in a.py");
}

#[test]
fn a_file_is_known_under_any_spelling_of_its_uri() {
    let project = Project::new(&[("文 档/a+b.py", SHAPES)]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let uri = project.uri("文 档/a+b.py").replace("%E6", "%e6").replace('+', "%2B");
    editor.open_as("文 档/a+b.py", &uri, encoding_rs::UTF_8);
    let turn = editor.act([edit("./文 档/../文 档/a+b.py", "w + h", "w * h")]);
    assert_eq!(turn.of("changes_updated")[0]["uri"], uri);
    assert_eq!([editor.text("文 档/a+b.py"), project.read("文 档/a+b.py")], [&fixed(&[0]), SHAPES]);
    editor.review("undo", json!({"uri": project.uri("文 档/a+b.py")}));
    assert_eq!(editor.text("文 档/a+b.py"), SHAPES);
}

#[test]
fn an_empty_buffer_whose_file_is_not_yet_on_disk_gets_what_is_written() {
    for kind in [Kind::Plain, Kind::Extension] {
        let project = Project::new(&[]);
        let editor = Editor::start(&project, kind, &["new.txt"]);
        let turn = editor.act([write("new.txt", "made\n")]).ended(&["done"]);
        assert_eq!(editor.text("new.txt"), "made\n", "{kind:?}");
        editor.type_at("new.txt", 0, "mine\n");
        editor.request("emendo/undo", json!({"turnId": turn.id}));
        assert_has(editor.text("new.txt"), "mine\n");
    }
}

#[test]
fn a_formatter_that_touches_other_lines_is_undone_with_the_edit() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.format_on_save(|text| if text.contains("w * h") { text.replace("x / 3", "x/3") } else { text.into() });
    let turn = editor.act([fix(0)]);
    assert_has(project.last_told("tool"), "+    return x/3");
    editor.undo(&turn);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn files_of_a_second_workspace_folder_need_no_approval() {
    let project = Project::new(&[("../second/b.txt", "one\n")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let added = json!([{"uri": project.uri("../second"), "name": "second"}]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": []}}));
    editor.act([edit("../second/b.txt", "one", "two"), grep("two")]).ended(&["done"; 2]);
    assert_has(project.last_told("tool"), "b.txt");
    editor.review("undo", json!({}));
    assert_eq!(project.read("../second/b.txt"), "one\n");
}

#[test]
fn a_keystroke_that_overtakes_the_request_to_save_is_neither_saved_nor_undone() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.hold("emendo/save");
    project.reply([fix(0)]);
    let (started, request) = (editor.begin(json!({})), editor.held());
    editor.type_at("a.py", 0, "# mine\n");
    editor.serve(&request);
    let turn = editor.finish(&started);
    let saved = project.read("a.py");
    editor.request("emendo/undo", json!({"turnId": turn.id}));
    assert_eq!(editor.text("a.py"), format!("# mine\n{SHAPES}"));
    assert_lacks(saved, "# mine");
}
