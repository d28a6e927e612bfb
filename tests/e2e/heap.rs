//! What a server keeps in memory once the work is done.

use crate::support::*;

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
    let text = |round: usize| String::from_iter((0..500).map(|line| format!("line {line}\nround {round} of {line}\n")));
    let project = Project::new(&[("a.txt", &text(0))]);
    let editor = Editor::start(&project, Kind::Extension, &["a.txt"]);
    editor.act([read("a.txt")]).ended(&["done"]);
    let mut rounds = 1..;
    let mut heap_after = |more: usize| {
        for round in rounds.by_ref().take(more) {
            let turn = editor.act([write("a.txt", &text(round))]).ended(&["done"]);
            assert_eq!(editor.hunks(&turn).len(), 500);
            editor.review("keep", json!({}));
            editor.forget_events();
        }
        editor.heap_kilobytes()
    };
    let (at_limit, far_past) = (heap_after(8), heap_after(16));
    eprintln!("{at_limit} KiB, then {far_past} KiB");
    assert!(far_past < at_limit + 2048, "{at_limit} KiB, then {far_past} KiB");
}
