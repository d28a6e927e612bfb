//! Two editors and a terminal in one project.

use crate::support::*;

#[test]
fn a_file_unsaved_in_one_editor_is_refused_to_the_others_until_it_is_saved() {
    let project = Project::shapes();
    let [first, second] = [(); 2].map(|()| Editor::start(&project, Kind::Extension, &["a.py"]));
    first.type_at("a.py", 0, "# mine\n");
    first.sync();
    second.act([fix(0)]).ended(&["failed"]);
    project.act([fix(0), delete("a.py")]).ended(&["failed"; 2]);
    assert_has(project.last_told("tool"), "another editor");
    assert_eq!([project.read("a.py"), second.text("a.py")], [SHAPES; 2]);

    first.save("a.py");
    second.act([fix(0)]).ended(&["done"]);
    project.act([fix(1)]).ended(&["done"]);
    first.act([fix(2)]).ended(&["done"]);
    assert_eq!(first.text("a.py"), format!("# mine\n{}", fixed(&[0, 1, 2])));
    second.review("undo", json!({}));
    assert_eq!([project.read("a.py"), second.text("a.py")], [(); 2].map(|()| format!("# mine\n{SHAPES}")));
}

#[test]
fn the_terminal_does_not_undo_under_unsaved_work() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.act([fix(0)]);
    editor.type_at("a.py", 0, "# mine\n");
    editor.sync();
    assert_has(project.emendo(&["undo"]).exits(1).stderr, "unsaved work");
    assert_eq!(project.read("a.py"), fixed(&[0]));
    editor.close("a.py");
    project.undo();
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_killed_editor_frees_its_files_and_its_session() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.type_at("a.py", 0, "# mine\n");
    project.reply([json!({"gate": "held"})]);
    let session = string(&editor.begin(json!({}))["sessionId"]);
    project.model.wait_at("held");
    assert_has(project.emendo(&["run", "--session", &session, "go"]).exits(1).stderr, "another window");
    let other = Editor::start(&project, Kind::Plain, &[]);
    assert_has(other.refusal("emendo/chat", json!({"text": "go", "sessionId": session})), "another window");

    drop(editor);
    project.reply([fix(0)]);
    other.chat(json!({"sessionId": session})).ended(&["done"]);
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn terminals_that_edit_one_file_at_once_lose_no_edit() {
    let text: String = (0..20).map(|number| format!("old {number:02}\n\n")).collect();
    let project = Project::new(&[("a.txt", &text)]);
    let children = [0, 1, 2, 3].map(|writer| {
        let edits = (writer..20).step_by(4).map(|n| edit("a.txt", &format!("old {n:02}"), &format!("new {n:02}")));
        project.reply([json!({"gate": writer.to_string()}), json!({"gate": "go"})].into_iter().chain(edits));
        let child = project.command(&["run", "go"]).spawn().unwrap();
        project.model.wait_at(&writer.to_string());
        project.model.open(&writer.to_string());
        child
    });
    project.model.open("go");
    children.into_iter().for_each(|child| drop(Ran::of(child).exits(0)));
    assert_eq!(project.read("a.txt"), text.replace("old", "new"));
    project.emendo(&["undo", "--all"]).exits(0);
    assert_eq!(project.read("a.txt"), text);
}

#[test]
fn processes_that_start_together_share_a_new_home() {
    let project = Project::new(&[]);
    let children = [(); 6].map(|()| project.command(&["run", "go"]).spawn().unwrap());
    children.into_iter().for_each(|child| assert_eq!(Ran::of(child).exits(0).stdout, "ok\n"));
}

#[test]
fn another_project_has_neither_the_sessions_nor_the_undo_of_this_one() {
    let project = Project::new(&[("a.py", SHAPES), ("../my 项目2/b.txt", "")]);
    let session = project.act([fix(0)]).session;
    let elsewhere =
        |arguments| Ran::of(project.command(arguments).current_dir(project.path("../my 项目2")).spawn().unwrap());
    assert_has(elsewhere(&["undo"]).stdout, "nothing");
    assert_has(elsewhere(&["undo", "--all"]).stdout, "nothing");
    assert_has(elsewhere(&["run", "--session", &session, "go"]).exits(1).stderr, "belongs to");
    assert_eq!(project.read("a.py"), fixed(&[0]));
}
