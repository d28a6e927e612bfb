//! A file that is met in the middle of its save.

use std::time::{Duration, Instant};

use crate::support::*;

/// Undoes a hunk while the file holds `written` bytes, or is moved away. False if the save was too slow to count.
fn undo_during_a_save(kind: Kind, open: &[&str], written: Option<usize>) -> bool {
    let project = Project::shapes();
    let editor = Editor::start(&project, kind, open);
    let turn = editor.act([fix(0), fix(1)]);
    open.iter().for_each(|name| editor.save(name));
    let (first, whole, began) = (editor.hunks(&turn)[0]["id"].clone(), project.read("a.py"), Instant::now());
    match written {
        Some(length) => project.write("a.py", &whole[..length]),
        None => std::fs::rename(project.path("a.py"), project.path("a.py~")).unwrap(),
    }
    editor.send("emendo/changes", json!({}));
    let undo = editor.send("emendo/undo", json!({"hunkIds": [first]}));
    std::thread::sleep(Duration::from_millis(30));
    project.write("a.py", whole);
    if began.elapsed() > Duration::from_millis(200) {
        return false;
    }
    let case = format!("{kind:?} {open:?} {written:?}");
    assert_eq!(editor.response(undo)["result"]["conflicts"], json!([]), "{case}");
    assert_eq!(if open.is_empty() { project.read("a.py") } else { editor.text("a.py") }, fixed(&[1]), "{case}");
    assert_eq!(editor.states(&turn), ["undone", "applied"], "{case}");
    true
}

#[test]
fn review_waits_for_a_save_that_is_under_way() {
    for (kind, open) in [(Kind::Plain, &["a.py"][..]), (Kind::Extension, &["a.py"]), (Kind::Extension, &[])] {
        for written in [Some(0), Some(20), None] {
            assert!((0..20).any(|_| undo_during_a_save(kind, open, written)), "no save was quick enough");
        }
    }
}

#[test]
fn hunks_outlive_a_look_at_a_file_that_is_being_saved() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let turn = editor.act([fix(0), fix(1)]);
    project.write("a.py", "");
    editor.hunks(&turn);
    editor.type_at("a.py", 0, "# mine\n");
    editor.save("a.py");
    assert_eq!(editor.states(&turn), ["applied"; 2]);
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), format!("# mine\n{SHAPES}"));
}
