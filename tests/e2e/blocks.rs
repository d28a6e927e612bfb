//! Applying a code block from the chat.

use crate::support::*;

/// The text once all that the block proposed is kept.
#[track_caller]
fn merged(project: &Project, name: &str, code: &str) -> String {
    let before = project.tree();
    let editor = Editor::start(project, Kind::Plain, &[]);
    let turn = editor.finish(&editor.request("emendo/apply", json!({"uri": project.uri(name), "code": code})));
    assert_eq!(turn.outcome(), "end");
    assert_eq!(project.tree(), before, "a block is only proposed");
    editor.review("keep", json!({"turnId": turn.id}));
    project.read(name)
}

#[test]
fn definitions_are_merged_by_name_with_no_model() {
    let project = Project::shapes();
    let code =
        "def area(w, h):\n    return w * h\n\n# ... existing code ...\n\ndef circle(r):\n    return math.pi * r * r\n";
    assert_eq!(merged(&project, "a.py", code), fixed(&[0, 2]));
    assert!(project.model.requests().is_empty());
}

#[test]
fn a_gap_in_a_class_keeps_its_other_methods() {
    let class = "class Box {\r\n  open() {\r\n    return 1;\r\n  }\r\n\r\n  shut() {\r\n    return 2;\r\n  }\r\n}\r\n";
    let project = Project::new(&[("box.js", class)]);
    let code = "class Box {\n  // ...\n\n  shut() {\n    return 3;\n  }\n}";
    assert_eq!(merged(&project, "box.js", code), class.replace('2', "3"));
    assert!(project.model.requests().is_empty());
}

#[test]
fn a_block_for_a_missing_file_makes_it() {
    assert_eq!(merged(&Project::shapes(), "new/b.py", "x = 1"), "x = 1\n");
}

#[test]
fn the_model_places_a_block_that_structure_cannot() {
    let project = Project::shapes();
    project.reply([say(&format!("```python\n{}```", fixed(&[1])))]);
    assert_eq!(merged(&project, "a.py", "return x / 2"), fixed(&[1]));
    assert_has(project.last_told("user"), "return x / 2");
}

#[test]
fn in_a_long_file_the_model_places_a_block_with_edits_and_runs_nothing() {
    let padding: String = (0..400).map(|number| format!("\n\ndef f{number}():\n    return {number}\n")).collect();
    let project = Project::new(&[("a.py", &format!("{SHAPES}{padding}"))]);
    project.reply([shell("echo x > made"), fix(1)]);
    assert_eq!(merged(&project, "a.py", "return x / 2"), fixed(&[1]) + &padding);
}
