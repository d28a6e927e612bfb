//! How long an approval lasts, what it covers, and what no approval allows.

use crate::support::*;

fn questions(turn: &Turn) -> Vec<String> {
    turn.of("permission_request").iter().map(|asked| string(&asked["detail"])).collect()
}

/// A turn in which the user gives these answers, and is asked nothing else.
fn answering(project: &Project, editor: &Editor, session: Option<&Turn>, steps: &[Value], answers: &[&str]) -> Turn {
    project.reply(steps.to_vec());
    let started = editor.begin(json!({"sessionId": session.map(|turn| &turn.session)}));
    answers.iter().for_each(|choice| drop(editor.answer(choice)));
    let turn = editor.finish(&started);
    assert_eq!(questions(&turn).len(), answers.len());
    turn
}

#[test]
fn read_only_commands_are_never_asked_about() {
    let project = Project::shapes();
    project.commit();
    project
        .reply(["ls", "cat a.py | head -3", "git status --short && git log --oneline", "grep -rn area ."].map(shell));
    project.run(&[]).ended(&["done"; 4]);
    assert_has(project.last_told("tool"), "def area");
}

#[test]
fn once_is_once_a_session_is_that_session_and_always_is_that_project() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let steps = [shell("touch a"), shell("touch a"), shell("touch a")];
    let first = answering(&project, &editor, None, &steps, &["allow", "session"]).ended(&["done"; 3]);
    answering(&project, &editor, Some(&first), &steps[..1], &[]).ended(&["done"]);
    answering(&project, &editor, None, &steps, &["always"]).ended(&["done"; 3]);
    project.reply([shell("touch a")]);
    project.run(&[]).ended(&["done"]);

    project.write("../other/keep", "");
    project.reply([shell("touch a")]);
    let mut elsewhere = project.command(&["run", "--json", "go"]);
    Ran::of(elsewhere.current_dir(project.path("../other")).spawn().unwrap()).turn().ended(&["failed"]);

    let listed = project.emendo(&["permissions"]).exits(0).stdout;
    let id = listed.lines().find(|line| line.contains("touch")).unwrap().split_whitespace().next().unwrap();
    project.emendo(&["permissions", "--revoke", id]).exits(0);
    project.emendo(&["permissions", "--revoke", id]).exits(1);
    project.reply([shell("touch a")]);
    project.run(&[]).ended(&["failed"]);
}

#[test]
fn an_allowed_command_carries_no_chain_redirection_or_prefix() {
    let project = Project::new(&[("notes.txt", "mine\n")]);
    project.configure("[permissions]\ncommands = ['mkdir *']");
    let lines = ["mkdir a", "mkdir b && touch x", "mkdir c > notes.txt", "CI=true mkdir d", "mkdir $(touch y)e"];
    project.reply(lines.map(shell));
    project.run(&[]).ended(&["done", "failed", "failed", "failed", "failed"]);
    assert_eq!(Vec::from_iter(project.tree().keys()), ["a", "notes.txt"]);
    assert_eq!(project.read("notes.txt"), "mine\n");
}

#[test]
fn allowing_everything_is_shown_can_be_taken_back_and_stops_short_of_destruction() {
    let project = Project::new(&[(".env", "PORT=80\n")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    // The test's home is its own scratch folder.
    let steps = [shell("touch a"), read(".env"), shell("rm -rf ~")];
    let turn = answering(&project, &editor, None, &steps, &["everything"]).ended(&["done", "done", "failed"]);
    assert!(project.exists("a"));
    assert_eq!(turn.text_of("permission_status"), "everything allowed");
    assert_eq!(
        answering(&project, &editor, Some(&turn), &[say("hi")], &[]).text_of("permission_status"),
        "everything allowed"
    );

    let listed = editor.request("emendo/permissions", json!({"sessionId": turn.session}));
    editor.request("emendo/permissions", json!({"sessionId": turn.session, "revoke": [listed["items"][0]["id"]]}));
    answering(&project, &editor, Some(&turn), &steps[..1], &["decline"]).ended(&["failed"]);
    project
        .act([shell("rm -rf ~"), call_tool("script", json!({"interpreter": "bash", "code": "cd\nrm -rf ~/"}))])
        .ended(&["failed"; 2]);
    assert!(project.exists("a"));
}

#[test]
fn the_model_hears_why_it_was_declined() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("touch a")]);
    let (started, asked) = (editor.begin(json!({})), editor.until("permission_request"));
    editor.request("emendo/answer", json!({"id": asked["id"], "choice": "explain", "text": "请用 make"}));
    editor.finish(&started).ended(&["failed"]);
    assert_has(project.last_told("tool"), "请用 make");
}

#[test]
fn a_question_about_a_file_shows_the_change_and_a_folder_does_not_cover_its_secrets() {
    let project = Project::new(&[("../lib/a.txt", "a\n"), ("../lib/b.txt", "b\n"), ("../lib/.env", "hunter2\n")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let steps = [
        read("../lib/a.txt"),
        read("../lib/b.txt"),
        shell("cat ../lib/b.txt"),
        read("../lib/.env"),
        edit("../lib/a.txt", "a", "z"),
    ];
    let turn = answering(&project, &editor, None, &steps, &["session", "decline", "decline"]);
    assert_has(&questions(&turn)[2], "a.txt\n-a\n+z");
    turn.ended(&["done", "done", "done", "failed", "failed"]);
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn added_roots_and_installed_dependencies_are_free() {
    let source = "../.cargo/registry/src/index/dep-1.0.0/lib.rs";
    let project =
        Project::new(&[("../notes/a.txt", "a\n"), (source, "fn dep() {}\n"), ("../.cargo/credentials.toml", "")]);
    project.configure("[permissions]\nroots = ['~/notes']");
    project.reply([edit("../notes/a.txt", "a", "b"), read(source)]);
    project.run(&[]).ended(&["done", "failed"]);
    project.write("Cargo.toml", "");
    project.reply([read(source), edit(source, "dep", "x"), read("../.cargo/credentials.toml")]);
    project.run(&[]).ended(&["done", "failed", "failed"]);
}

#[test]
fn what_emendoignore_lists_is_secret_and_its_undo_copy_stays_out_of_the_database() {
    let project =
        Project::new(&[(".emendoignore", "客户/\r\n"), ("客户/list.txt", "hunter2\n"), (".env", "A=hunter2\n")]);
    let unasked = [
        read("客户/list.txt"),
        shell("cat 客户/*"),
        shell("grep -r hunter ."),
        write(".emendoignore", ""),
        grep("hunter"),
    ];
    project.reply(unasked);
    project.run(&[]).ended(&["failed", "failed", "failed", "failed", "done"]);
    let editor = Editor::start(&project, Kind::Plain, &["客户/list.txt"]);
    editor.chat(json!({"selection": {"uri": project.uri("客户/list.txt"), "range": lines(0, 1)}}));
    drop(editor);

    let before = project.tree();
    let turn = project.act([shell("rm .env; echo x > 客户/list.txt")]).ended(&["done"]);
    assert_lacks(project.all_sent() + &Value::from(turn.events).to_string(), "hunter2");
    let stored = project.tree_of(&project.home);
    let copies: Vec<_> = stored.iter().filter(|(_, content)| content.contains("hunter2")).collect();
    assert!(
        !copies.is_empty() && copies.iter().all(|(name, about)| !name.contains(".db") && about.contains("0o100600")),
        "{copies:?}"
    );
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_key_in_a_file_or_a_message_is_hidden_and_cannot_be_overwritten_by_its_stand_in() {
    let project = Project::new(&[("a.py", &format!("key = '{KEY}'\nport = 80\n"))]);
    project.reply([read("a.py"), edit("a.py", "80", "81")]);
    let turn = project.emendo(&["run", "--json", &format!("is {KEY} right?")]).turn().ended(&["done"; 2]);
    let shown = project.told("tool")[0].replace("1\t", "").replace("2\t", "");
    assert_lacks(project.all_sent() + &Value::from(turn.events).to_string(), KEY);
    project.reply([read("a.py")]);
    project.act([write("a.py", &shown)]).ended(&["done", "failed"]);
    assert_eq!(project.read("a.py"), format!("key = '{KEY}'\nport = 81\n"));
    let stored = project.tree_of(&project.home);
    assert!(stored.iter().all(|(name, content)| !name.contains(".db") || !content.contains(KEY)));
}

#[test]
fn secrets_stay_secret_from_a_subfolder_and_behind_a_link() {
    let project =
        Project::new(&[("../.emendoignore", "*.csv\n"), ("pay.csv", "hunter2\n"), ("../shared", "hunter2\n")]);
    std::os::unix::fs::symlink("../shared", project.path(".env.local")).unwrap();
    project.reply([write(".emendoignore", "!*"), read("pay.csv"), grep("hunter"), write("~/x.txt", "x")]);
    project.run(&[]).ended(&["failed", "failed", "done", "failed"]);
    assert!(!project.exists("~"));
    let editor = Editor::start(&project, Kind::Plain, &[".env.local"]);
    editor.chat(json!({"selection": {"uri": project.uri(".env.local"), "range": lines(0, 1)}}));
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn the_same_script_is_not_asked_about_twice_and_another_is() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let steps =
        ["exit 3", "exit 3", "exit 4"].map(|code| call_tool("script", json!({"interpreter": "bash", "code": code})));
    let turn = answering(&project, &editor, None, &steps, &["session", "decline"]).ended(&["done", "done", "failed"]);
    assert_has(&turn.of("tool_status_end")[0]["label"], "(exit status 3)");
}
