//! Hunks made again, and a file's two sides.

use crate::support::*;

fn pending(editor: &Editor) -> Vec<Value> {
    list(&editor.request("emendo/changes", json!({}))["files"][0]["hunks"])
}

fn revise(editor: &Editor, project: &Project, reply: Value) -> Turn {
    let ids = Vec::from_iter(pending(editor).iter().map(|hunk| hunk["id"].clone()));
    project.reply([reply]);
    editor.finish(&editor.request("emendo/revise", json!({"hunkIds": ids, "instruction": "Again"})))
}

#[test]
fn an_applied_hunk_is_rewritten_in_place_and_each_turn_keeps_its_own_sides() {
    let project = Project::new(&[("a.txt", "top\nfirst\nend\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.txt"]);
    let first = editor.act([edit("a.txt", "first", "second")]);
    let second = revise(&editor, &project, say("```\nthird\n```"));
    assert_has(project.last_told("user"), "the code was:\n```\nfirst\n```");
    assert_eq!(editor.text("a.txt"), "top\nthird\nend\n");
    for (filter, [before, after]) in [
        (json!({}), ["first", "third"]),
        (json!({"turnId": first.id}), ["first", "second"]),
        (json!({"turnId": second.id}), ["second", "third"]),
    ] {
        let sides = editor.request("emendo/sides", with(filter, json!({"uri": project.uri("a.txt")})));
        assert_eq!(sides, json!({"before": format!("top\n{before}\nend\n"), "after": format!("top\n{after}\nend\n")}));
    }
    assert_has(editor.refusal("emendo/sides", json!({})), "uri");
}

#[test]
fn proposals_give_way_only_to_another() {
    let project = Project::new(&[("a.txt", "top\r\none\r\n-\r\n-\r\ntwo\r\nend\r\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.txt"]);
    project.reply([edit("a.txt", "one", "ONE"), edit("a.txt", "two", "TWO")]);
    let first = editor.chat(json!({"review": "before"}));
    revise(&editor, &project, json!({"status": 401, "body": "bad key"}));
    assert_eq!(editor.states(&first), ["proposed", "proposed"]);
    revise(&editor, &project, say("```\n1\n-\n-\n2\n```"));
    assert_has(project.last_told("user"), "proposed for the code:\n```\nONE\n-\n-\nTWO\n```");
    assert!(editor.hunks(&first).iter().all(|hunk| hunk["state"] == "undone"));
    editor.review("keep", json!({}));
    assert_eq!(editor.text("a.txt"), "top\r\n1\r\n-\r\n-\r\n2\r\nend\r\n");
    let gone = json!({"hunkIds": [editor.hunks(&first)[0]["id"]], "instruction": "Again"});
    assert_has(editor.refusal("emendo/revise", gone), "no longer awaits review");
}

#[test]
fn what_cannot_be_rewritten_in_place_is_handed_to_the_chat() {
    let project = Project::new(&[("a.txt", "one\n"), ("b.txt", "two\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.txt"]);
    assert_has(editor.refusal("emendo/revise", json!({"instruction": "Less"})), "no changes to revise");
    editor.act([edit("a.txt", "one", "1"), edit("b.txt", "two", "2")]);
    for (filter, names) in
        [(json!({"lastTurn": true}), "`a.txt`, `b.txt`"), (json!({"uri": project.uri("a.txt")}), "`a.txt`")]
    {
        let answer = editor.request("emendo/revise", with(filter, json!({"instruction": "Less"})));
        assert_eq!(answer, json!({"command": format!("/agent Revise your changes to {names}: Less")}));
    }
    assert_has(editor.refusal("emendo/revise", json!({"hunkId": "1-1", "instruction": "Less"})), "hunkId");
}

#[test]
fn a_hunk_of_an_open_file_names_the_words_that_differ_until_the_user_rewrites_it() {
    let project = Project::new(&[("a.txt", "top\r\nlet 数 = old(1);\r\n")]);
    let editor = Editor::start(&project, Kind::Plain, &["a.txt"]);
    editor.act([edit("a.txt", "old", "newer")]);
    assert_eq!(pending(&editor)[0]["words"], json!({"old": [[0, 8, 11]], "new": [[0, 8, 13]]}));
    editor.retype("a.txt", "newer", "mine");
    assert_eq!(pending(&editor)[0].get("words"), None);
}
