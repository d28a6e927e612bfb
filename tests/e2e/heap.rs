//! What a server keeps in memory once the work is done.

use crate::support::*;

fn heap_at_rest(editor: &Editor) -> usize {
    std::thread::sleep(std::time::Duration::from_secs(1));
    editor.heap_kilobytes()
}

/// Each round differs from the last in 500 places.
fn text(round: usize) -> String {
    String::from_iter((0..500).map(|line| format!("line {line}\nround {round} of {line}\n")))
}

#[test]
fn a_large_message_leaves_nothing_behind() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.sync();
    let before = editor.heap_kilobytes();
    // The refusal repeats the name, so it is large both ways.
    let name = "x".repeat(8 << 20);
    for _ in 0..3 {
        assert!(editor.response(editor.send(&name, json!({})))["error"]["data"] == name);
    }
    editor.sync();
    let after = editor.heap_kilobytes();
    assert!(after < before + 1024, "{before} KiB, then {after} KiB");
}

#[test]
fn past_its_limit_of_hunks_an_open_file_takes_no_more() {
    let project = Project::new(&[("a.txt", &text(0))]);
    let editor = Editor::start(&project, Kind::Extension, &["a.txt"]);
    editor.act([read("a.txt")]).ended(&["done"]);
    let rewrite = |round| {
        let turn = editor.act([write("a.txt", &text(round))]).ended(&["done"]);
        assert_eq!(editor.hunks(&turn).len(), 500);
        editor.review("keep", json!({}));
        editor.forget_events();
    };
    (1..=8).for_each(rewrite);
    let at_limit = heap_at_rest(&editor);
    (9..=24).for_each(rewrite);
    assert_heap_falls_to(editor.server_id(), at_limit + 2048);
}

#[test]
fn what_a_request_frees_goes_back_without_a_turn() {
    let names = Vec::from_iter((0..8).map(|number| format!("{number}.txt")));
    let (project, [old, new]) = (Project::new(&[]), [text(0), text(1)]);
    names.iter().for_each(|name| project.write(name, &old));
    let editor = Editor::start(&project, Kind::Extension, &[]);
    editor.act(names.iter().map(|name| read(name))).ended(&["done"; 8]);
    let turn = editor.act(names.iter().map(|name| write(name, &new))).ended(&["done"; 8]);
    let before = heap_at_rest(&editor);
    assert_eq!(editor.hunks(&turn).len(), 4000);
    assert_heap_falls_to(editor.server_id(), before + 2048);
}
