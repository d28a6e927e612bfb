//! Keeping, undoing and redoing hunks, and how they follow the user.

use crate::support::*;

fn only(hunk: &Value) -> Value {
    json!({"hunkIds": [hunk["id"]]})
}

#[test]
fn hunks_are_undone_and_applied_in_any_order() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let news = ["w * h\n    # one\n    # two", "x / 2\n    # three", "0"];
    let turn = editor.act((0..3).map(|index| edit("a.py", FIXES[index].0, news[index])));
    let (hunks, mut applied, mut random) = (editor.hunks(&turn), [true; 3], fastrand::Rng::with_seed(2));
    for index in (0..40).map(|_| random.usize(..3)) {
        editor.review(if applied[index] { "undo" } else { "apply" }, only(&hunks[index]));
        applied[index] ^= true;
        let on = (0..3).filter(|&index| applied[index]);
        let wanted = on.fold(SHAPES.to_owned(), |text, index| text.replace(FIXES[index].0, news[index]));
        assert_eq!([editor.text("a.py"), project.read("a.py")], [wanted.as_str(); 2]);
        for (hunk, first) in editor.hunks(&turn).iter().zip(&hunks) {
            let shown = &hunk[if hunk["state"] == "applied" { "newText" } else { "oldText" }];
            assert_eq!((&hunk["id"], &hunk["range"]), (&first["id"], &range_of(&wanted, &string(shown))));
        }
    }
}

#[test]
fn review_goes_by_file_turn_and_session_also_after_a_restart() {
    let project = Project::new(&[("a.py", SHAPES), ("b.txt", "one\n")]);
    let before = project.tree();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let first = editor.act([fix(0), edit("b.txt", "one", "two")]);
    let second = editor.act([fix(1), write("new/c.txt", "made\n")]);
    let third = editor.act([fix(2)]);
    let hunks = editor.hunks(&first);
    drop(editor);

    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    assert_eq!(list(&editor.until("changes_updated")["hunks"]).len(), 3);
    assert_eq!(editor.hunks(&first), hunks);
    editor.undo(&second);
    assert_eq!((editor.text("a.py"), project.exists("new")), (fixed(&[0, 2]), false));
    editor.review("keep", json!({"turnId": third.id}));
    editor.review("undo", json!({"uri": project.uri("a.py")}));
    assert_eq!([editor.text("a.py"), project.read("b.txt")], [&fixed(&[2]), "two\n"]);
    editor.review("undo", json!({"sessionId": first.session}));
    assert_eq!(project.tree(), before);
    editor.review("apply", json!({"sessionId": first.session}));
    assert_eq!([editor.text("a.py"), project.read("new/c.txt")], [&fixed(&[0, 1, 2]), "made\n"]);
}

#[test]
fn keeping_everything_does_not_bring_back_what_was_undone() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0), fix(1)]);
    editor.review("undo", only(&editor.hunks(&turn)[0]));
    editor.review("keep", json!({"sessionId": turn.session}));
    assert_eq!((editor.states(&turn), editor.text("a.py")), (vec!["undone".into(), "kept".into()], fixed(&[1])));
    assert_eq!(editor.request("emendo/changes", json!({}))["files"], json!([]));
}

#[test]
fn redo_takes_undos_back_one_by_one_to_their_old_states() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let turn = editor.act([fix(0), fix(1)]);
    let hunks = editor.hunks(&turn);
    editor.review("keep", only(&hunks[0]));
    hunks.iter().for_each(|hunk| editor.review("undo", only(hunk)));
    drop(editor);

    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.type_at("a.py", 0, "# mine\n");
    editor.review("redo", json!({}));
    assert_eq!(editor.states(&turn), ["undone", "applied"]);
    editor.review("redo", json!({"sessionId": turn.session}));
    assert_eq!(editor.states(&turn), ["kept", "applied"]);
    assert_has(&editor.request("emendo/redo", json!({}))["message"], "nothing to redo");
    assert_eq!(editor.text("a.py"), format!("# mine\n{}", fixed(&[0, 1])));
}

#[test]
fn a_hunk_that_the_user_rewrote_is_a_conflict_and_is_left_alone() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0), fix(1)]);
    editor.retype("a.py", "w * h", "w * h * 2");
    let answer = editor.request("emendo/undo", json!({}));
    assert_eq!(answer["conflicts"], json!([editor.hunks(&turn)[0]["id"]]));
    assert_has(&answer["message"], "Left alone");
    assert_eq!(editor.text("a.py"), SHAPES.replace("w + h", "w * h * 2"));

    editor.retype("a.py", "x / 3", "x / 9");
    assert_eq!(list(&editor.request("emendo/redo", json!({}))["conflicts"]).len(), 1);
    assert_has(editor.text("a.py"), "x / 9");
}

#[test]
fn a_hunk_that_a_later_one_rewrote_is_undone_only_with_it() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let first = editor.act([fix(0)]);
    editor.act([edit("a.py", "w * h", "abs(w * h)")]);
    assert_eq!(list(&editor.request("emendo/undo", json!({"turnId": first.id}))["conflicts"]).len(), 1);
    assert_has(editor.text("a.py"), "abs(w * h)");
    editor.review("undo", json!({}));
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn undoing_a_new_file_spares_what_the_user_added_to_it_or_beside_it() {
    let project = Project::new(&[]);
    project.act([write("new/a.txt", "made\n"), write("other/b.txt", "made\n")]);
    project.write("new/a.txt", "made\nmine\n");
    project.write("other/mine.txt", "mine\n");
    project.emendo(&["undo"]);
    assert_has(project.read("new/a.txt"), "mine\n");
    assert_eq!((project.exists("other/b.txt"), project.exists("other/mine.txt")), (false, true));
}

#[test]
fn undoing_a_deletion_spares_a_file_that_the_user_has_made_since() {
    let project = Project::shapes();
    project.act([delete("a.py")]);
    project.write("a.py", "mine = 1\n");
    project.emendo(&["undo"]);
    assert_has(project.read("a.py"), "mine = 1\n");
}

#[test]
fn undo_spares_the_rest_of_a_monorepo() {
    let project = Project::new(&[("a.py", SHAPES), ("sibling/b.txt", "one\n")]);
    project.commit();
    project.act([fix(0), shell("echo checked")]);
    project.write("sibling/b.txt", "mine\n");
    project.write("sibling/new.txt", "mine\n");
    project.write("a.py", fixed(&[0, 2]));
    project.undo();
    assert_eq!(
        ["a.py", "sibling/b.txt", "sibling/new.txt"].map(|name| project.read(name)),
        [&fixed(&[2]), "mine\n", "mine\n"]
    );
}

#[test]
fn hunks_move_with_typing_and_the_editor_is_told() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    editor.act([fix(0)]);
    editor.type_at("a.py", 0, "# one\n# two\n");
    let moved = editor.until_message("emendo/event", |event| event["version"] == 3);
    assert_eq!(moved["hunks"][0]["range"], lines(6, 7));
}

#[test]
fn hunks_follow_the_editors_own_undo_and_redo() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0), edit("a.py", "import math\n", "import math\nimport os\n")]);
    editor.retype("a.py", "import os\n", "");
    editor.retype("a.py", "    return w * h\n", "    return w + h\n");
    assert_eq!(editor.states(&turn), ["undone"; 2]);
    editor.retype("a.py", "    return w + h\n", "    return w * h\n");
    assert_eq!(editor.states(&turn), ["undone", "applied"]);
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), SHAPES);
}

#[test]
fn closing_a_buffer_without_saving_undoes_its_hunks_and_they_can_come_back() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0)]);
    editor.close("a.py");
    assert_eq!(editor.states(&turn), ["undone"]);
    editor.review("apply", json!({"turnId": turn.id}));
    assert_eq!(project.read("a.py"), fixed(&[0]));
}

#[test]
fn hunks_go_with_a_renamed_file_or_folder() {
    for (old, new, file) in [("src/a.py", "src/新 b.py", "src/新 b.py"), ("src", "lib", "lib/a.py")] {
        let project = Project::new(&[("src/a.py", SHAPES)]);
        let editor = Editor::start(&project, Kind::Extension, &["src/a.py"]);
        let turn = editor.act([edit("src/a.py", "w + h", "w * h")]);
        std::fs::rename(project.path(old), project.path(new)).unwrap();
        editor.close("src/a.py");
        editor.open(file);
        editor.request("emendo/changes", json!({}));
        editor.notify(
            "workspace/didRenameFiles",
            json!({"files": [{"oldUri": project.uri(old), "newUri": project.uri(new)}]}),
        );
        assert_eq!(editor.states(&turn), ["applied"]);
        editor.undo(&turn);
        assert_eq!((project.read(file), project.exists(old)), (SHAPES.into(), false));
    }
}

#[test]
fn hunks_survive_a_visit_to_another_branch() {
    // The server may or may not look at the file between two git commands.
    for looks in [[false, false], [true, false], [false, true], [true, true]] {
        let project = Project::shapes();
        project.commit();
        let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
        let turn = editor.act([fix(0)]);
        // The other branch's last commit is newer than the hunk, as after a fetch.
        project.git("worktree add -qb other ../other");
        project.write("../other/a.py", "def elsewhere():\n    pass\n");
        project.git("-C ../other -c maintenance.auto=false commit -qam theirs");
        project.git("worktree remove ../other");
        let visit = |first, look, second| {
            project.git(first);
            if look {
                editor.hunks(&turn);
            }
            project.git(second);
            editor.reload("a.py");
        };

        visit("stash -q", looks[0], "switch -q other");
        editor.request("emendo/undo", json!({"turnId": turn.id}));
        assert_eq!([editor.text("a.py"), project.read("a.py")], ["def elsewhere():\n    pass\n"; 2]);
        visit("switch -q main", looks[1], "stash pop -q");
        assert_eq!(editor.states(&turn), ["applied"], "{looks:?}");
        editor.undo(&turn);
        assert_eq!(project.read("a.py"), SHAPES, "{looks:?}");
    }
}

#[test]
fn committed_hunks_count_as_kept() {
    let project = Project::shapes();
    project.commit();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let first = editor.act([fix(0), write("b.txt", "new\n")]);
    project.commit();
    let second = editor.act([fix(1)]);
    let repository = project.tree_of(&project.path(".git"));
    editor.review("undo", json!({}));
    assert_eq!([editor.states(&first), editor.states(&second)].concat(), ["kept", "kept", "undone"]);
    assert_eq!([project.read("a.py"), project.read("b.txt")], [&fixed(&[0]), "new\n"]);
    assert_eq!(project.tree_of(&project.path(".git")), repository);
}

#[test]
fn the_model_is_told_once_what_the_user_changed_or_undid() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.act([fix(0), write("b.txt", "new\n")]);
    editor.undo(&turn);
    editor.retype("a.py", "def half", "def third");
    editor.chat(json!({}));
    let news = project.last_told("user");
    ["-    return w * h\n+    return w + h\n", "+def third(x):", "b.txt:\n(deleted)"]
        .iter()
        .for_each(|part| assert_has(&news, part));
    editor.chat(json!({}));
    assert_eq!(project.last_told("user"), "go");
}

#[test]
fn a_change_undone_by_hand_does_not_come_back_with_the_next() {
    let project = Project::new(&[("n.txt", "1\n2\n3\n")]);
    let editor = Editor::start(&project, Kind::Extension, &["n.txt"]);
    editor.act([edit("n.txt", "2", "4")]);
    editor.review("keep", json!({}));
    editor.retype("n.txt", "4", "2");
    editor.act([edit("n.txt", "3", "1")]);
    assert_eq!(editor.text("n.txt"), "1\n2\n1\n");
}

#[test]
fn proposals_are_seen_by_their_model_alone_until_they_are_applied() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let before = project.tree();
    project.reply([fix(0), write("b.py", "w * h\n")]);
    project.reply([edit("a.py", "w * h", "abs(w * h)"), read("a.py"), grep(r"w \* h")]);
    let turn = editor.chat(json!({"review": "before"})).ended(&["done"; 5]);
    let results = project.told("tool");
    assert_has(&results[3], "abs(w * h)");
    assert_eq!(results[4], "a.py\n5\t    return abs(w * h)\nb.py\n1\tw * h\n");
    assert_eq!((project.tree(), editor.text("a.py")), (before, SHAPES.into()));
    assert_eq!(editor.states(&turn), ["proposed"; 2]);
    project.act([read("a.py")]);
    assert_has(project.last_told("tool"), "w + h");

    editor.review("keep", json!({}));
    assert_eq!([project.read("a.py"), project.read("b.py")], [&SHAPES.replace("w + h", "abs(w * h)"), "w * h\n"]);
}

#[test]
fn the_model_is_told_that_a_move_is_only_proposed() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([rename("a.py", "b.py")]);
    editor.chat(json!({"review": "before"})).ended(&["done"]);
    assert_eq!((project.exists("a.py"), project.exists("b.py")), (true, false));
    assert_has(project.last_told("tool"), "proposal");
}

#[test]
fn typing_during_a_turn_is_news_at_the_next_even_in_a_file_that_was_edited_after() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([read("a.py")]);
    project.reply([json!({"gate": "held"}), fix(0)]);
    let started = editor.begin(json!({}));
    project.model.wait_at("held");
    editor.retype("a.py", "def half", "def third");
    editor.sync();
    project.model.open("held");
    editor.finish(&started).ended(&["done", "done"]);
    editor.chat(json!({}));
    assert_has(Value::from(project.messages()), "def third");
}

#[test]
fn a_proposal_follows_typing_and_a_restart_and_yields_to_a_rewrite() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    project.reply([fix(0), fix(1)]);
    let turn = editor.chat(json!({"review": "before"}));
    editor.type_at("a.py", 0, "# mine\n");
    editor.retype("a.py", "x / 3", "x >> 1");
    editor.save("a.py");
    let typed = editor.text("a.py");
    drop(editor);

    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    assert_eq!(editor.states(&turn), ["proposed", "proposed!"]);
    assert_eq!(list(&editor.request("emendo/keep", json!({}))["conflicts"]).len(), 1);
    assert_eq!(project.read("a.py"), typed.replace("w + h", "w * h"));
    editor.review("undo", json!({}));
    assert_eq!(editor.request("emendo/changes", json!({}))["files"], json!([]));
}

#[test]
fn undoing_a_move_does_not_drop_what_the_user_wrote_at_the_new_place() {
    let project = Project::shapes();
    project.act([rename("a.py", "b.py")]);
    project.write("b.py", fixed(&[1]));
    project.emendo(&["undo"]).exits(1);
    assert_eq!([project.read("a.py"), project.read("b.py")], [SHAPES, &fixed(&[1])]);
}

#[test]
fn undo_does_not_take_the_original_for_a_copy_that_is_gone() {
    let project = Project::shapes();
    project.act([call_tool("copy", json!({"path": "a.py", "to": "b.py"}))]);
    std::fs::remove_file(project.path("b.py")).unwrap();
    project.write("a.py", SHAPES);
    project.undo();
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn hunks_follow_a_rename_that_no_editor_reports() {
    let project = Project::shapes();
    project.act([fix(0)]);
    std::fs::rename(project.path("a.py"), project.path("b.py")).unwrap();
    project.undo();
    assert_eq!((project.read("b.py"), project.exists("a.py")), (SHAPES.into(), false));
}

#[test]
fn hunks_outlive_their_session() {
    let project = Project::shapes();
    let turns = [0, 1].map(|index| project.act([fix(index)]));
    let database = rusqlite::Connection::open(project.home.join("emendo.db")).unwrap();
    database
        .execute_batch("PRAGMA foreign_keys = OFF; DELETE FROM messages; DELETE FROM turns; DELETE FROM sessions")
        .unwrap();
    project.undo();
    assert_eq!(project.read("a.py"), fixed(&[0]));
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.review("redo", json!({}));
    editor.undo(&turns[0]);
    assert_eq!(project.read("a.py"), fixed(&[1]));
}

#[test]
fn a_file_that_is_opened_under_a_new_name_shows_its_hunks() {
    let project = Project::shapes();
    project.act([fix(0)]);
    std::fs::rename(project.path("a.py"), project.path("b.py")).unwrap();
    let editor = Editor::start(&project, Kind::Extension, &["b.py"]);
    assert_eq!(editor.until("changes_updated")["path"], "b.py");
}

#[test]
fn a_redo_waits_for_the_undo_before_it() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    editor.act([fix(0)]);
    editor.hold("emendo/save");
    let undo = editor.send("emendo/undo", json!({"lastTurn": true}));
    let save = editor.held();
    let redo = editor.send("emendo/redo", json!({}));
    editor.sync();
    editor.serve(&save);
    assert_eq!([undo, redo].map(|id| editor.response(id)["result"]["moved"].clone()), [1, 1]);
    assert_eq!(editor.text("a.py"), fixed(&[0]));
}

#[test]
fn hunks_outlive_a_kill_while_the_editor_sits_on_an_edit() {
    for is_made in [false, true] {
        let project = Project::new(&[("a.txt", "top\nbottom\n")]);
        let mut editor = Editor::start(&project, Kind::Extension, &["a.txt"]);
        let first = editor.act([edit("a.txt", "top", "top\nfirst")]);
        for (old, new) in [("first", "second"), ("top", "top\nabove")] {
            project.reply([edit("a.txt", old, new)]);
            editor.chat(json!({"review": "before"})).ended(&["done"]);
        }
        editor.type_at("a.txt", 0, "early\n");
        editor.hold("workspace/applyEdit");
        editor.send("emendo/keep", json!({}));
        let held = awaited(|| editor.take_held().ok_or_else(String::new));
        editor.kill_server();
        if is_made {
            editor.serve(&held);
        }
        editor.change("a.txt", |text| (text.len()..text.len(), "late\n".into()));
        editor.restart_server(Kind::Extension);
        editor.review("undo", json!({"sessionId": first.session}));
        assert_eq!(editor.text("a.txt"), "early\ntop\nbottom\nlate\n");
        assert!(editor.hunks(&first).iter().all(|hunk| hunk["state"] == "undone"), "{is_made}");
    }
}
