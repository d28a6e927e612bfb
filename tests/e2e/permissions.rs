//! What needs approval, and what stays out of the conversation.

use crate::support::*;

#[test]
fn a_command_runs_only_once_it_is_allowed() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("echo x > declined"), shell("echo one\necho x > allowed")]);
    let started = editor.begin(json!({}));
    editor.answer("decline");
    let asked = editor.until("permission_request");
    assert_eq!(asked["detail"], "echo one\necho x > allowed");
    let ids: Vec<String> = list(&asked["choices"]).iter().map(|choice| string(&choice["id"])).collect();
    assert_eq!(ids, ["allow", "session", "always", "everything", "decline", "explain"]);
    editor.refusal("emendo/answer", json!({"id": asked["id"], "choice": "perhaps"}));
    assert!(project.tree().is_empty());
    editor.request("emendo/answer", json!({"id": asked["id"], "choice": "allow"}));
    editor.finish(&started).ended(&["failed", "done"]);
    assert_has(&project.told("tool")[0], "declined");
    assert_eq!(Vec::from_iter(project.tree().keys()), ["allowed"]);
}

#[test]
fn with_nobody_to_ask_whatever_needs_approval_is_declined() {
    let secrets = [(".env", "hunter2\n"), ("conf/id_rsa", "hunter2\n"), ("../outside.txt", "hunter2\n")];
    let project = Project::new(&[&secrets[..], &[("a.py", SHAPES)]].concat());
    let before = project.tree();
    let copy = |path, to| call_tool("copy", json!({"path": path, "to": to}));
    let steps = [
        shell("echo x > made"),
        read(".env"),
        read("../outside.txt"),
        read(project.path("../outside.txt").to_str().unwrap()),
        call("grep", json!({"pattern": "hunter", "path": ".."})),
        call("grep", json!({"pattern": "hunter", "path": ".env"})),
        edit(".env", "hunter", "x"),
        copy(".env", "plain.txt"),
        copy("conf", "plain"),
        copy("a.py", "../made"),
        rename("a.py", ".git/hooks/pre-commit"),
        delete("conf"),
        write("../made", "x"),
        write(".vscode/tasks.json", "x"),
        write(".emendo/config.toml", "x"),
    ];
    project.reply(steps.clone());
    let turn = project.run(&[]).ended(&steps.map(|_| "failed"));
    project.told("tool").iter().for_each(|result| assert_has(result, "nobody is here"));
    assert_lacks(project.all_sent() + &Value::from(turn.events).to_string(), "hunter2");
    assert_eq!((project.tree(), project.exists("../made")), (before, false));
}

#[cfg(unix)]
#[test]
fn a_link_is_as_guarded_as_what_it_points_to() {
    let project = Project::new(&[(".env", "hunter2\n"), ("../outside/a.txt", "hunter2\n")]);
    for (target, link) in [(".env", "notes.txt"), ("../outside", "folder"), ("../made", "dangling")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.reply([read("notes.txt"), read("folder/a.txt"), write("dangling", "x"), grep("hunter")]);
    project.run(&[]).ended(&["failed", "failed", "failed", "done"]);
    assert_lacks(project.all_sent(), "hunter2");
    assert!(!project.exists("../made"));
}

#[test]
fn reading_a_secret_once_does_not_send_what_is_put_in_it_later() {
    let project = Project::new(&[(".env", "PORT=80\n")]);
    let session = project.act([read(".env")]).session;
    assert_has(project.last_told("tool"), "PORT=80");
    project.write(".env", "PORT=80\nTOKEN=hunter2\n");
    project.run(&["--session", &session]);
    assert_lacks(project.all_sent(), "hunter2");
}

#[cfg(unix)]
#[test]
fn keys_reach_no_command_event_or_stored_file() {
    let project = Project::shapes();
    project.reply([shell("env")]);
    project
        .reply([json!({"status": 401, "body": json!({"error": {"message": format!("Bad key {KEY}")}}).to_string()})]);
    let mut command = project.command(&["run", "--yes", "--json", "go"]);
    let ran = Ran::of(command.env("OPENAI_API_KEY", format!("{KEY}-other")).spawn().unwrap()).exits(1);
    assert_has(project.last_told("tool"), "PATH=");
    assert_has(ran.stderr.to_lowercase(), "key");
    assert_eq!(project.model.requests().len(), 2, "a refused key is not tried again");
    assert_lacks(format!("{ran:?} {} {:?}", project.all_sent(), project.tree_of(&project.home)), KEY);
}

#[cfg(unix)]
#[test]
fn a_hard_link_is_guarded_only_if_its_other_name_is() {
    let project = Project::new(&[
        (".env", "hunter2\n"),
        ("../.ssh/id_work", "hunter2\n"),
        (".vscode/tasks.json", "{}\n"),
        ("../store/1f", "hunter the package\n"),
    ]);
    let links =
        [(".env", "a.txt"), ("../.ssh/id_work", "b.txt"), (".vscode/tasks.json", "c.txt"), ("../store/1f", "d.js")];
    for (original, link) in links {
        std::fs::hard_link(project.path(original), project.path(link)).unwrap();
    }
    project.reply([read("a.txt"), read("b.txt"), shell("cat a.txt"), edit("c.txt", "{}", "x")]);
    project.run(&[]).ended(&["failed"; 4]);
    assert_has(&project.told("tool")[0], "hard link to .env");
    project.reply([read("c.txt"), read("d.js"), shell("cat d.js"), grep("hunter")]);
    project.run(&[]).ended(&["done"; 4]);
    assert_has(project.last_told("tool"), "the package");
    assert_lacks(project.all_sent(), "hunter2");
}

#[cfg(unix)]
#[test]
fn grep_keeps_a_file_that_is_secret_by_the_name_of_a_link() {
    let project = Project::new(&[
        (".emendoignore", "/shown/pay.csv\n"),
        ("conf/dev.txt", "hunter2\n"),
        ("data/pay.csv", "salary 9000\n"),
        ("data/open.csv", "salary bands\n"),
    ]);
    for (target, link) in [("conf/dev.txt", ".env"), ("data", "shown")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.reply([read("conf/dev.txt"), grep("hunter"), call("grep", json!({"pattern": "salary", "path": "shown"}))]);
    project.run(&[]).ended(&["failed", "done", "done"]);
    assert_has(project.last_told("tool"), "bands");
    assert_lacks(project.last_told("tool"), "9000");
    assert_lacks(project.all_sent(), "hunter2");
}

#[test]
fn a_list_of_secrets_that_cannot_be_used_is_named_as_the_cause() {
    let project = Project::new(&[(".emendoignore", "\0\0\0"), ("a.txt", "a\n")]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    editor.act([grep("a"), call("search", json!({"query": "a"}))]);
    project.told("tool").iter().for_each(|result| assert_has(result, ".emendoignore cannot be used"));
    project.reply([read("a.txt")]);
    editor.begin(json!({}));
    assert_has(&editor.until("permission_request")["title"], ".emendoignore cannot be used");
}
