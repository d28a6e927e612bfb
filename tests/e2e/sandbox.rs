//! The sandboxes, against real writes and a real connection. The `auto` level needs bubblewrap on the PATH.

use std::net::TcpListener;

use crate::support::*;

/// A listener, and a command that connects to it.
fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let command = format!("echo hi > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    (listener, command)
}

#[test]
fn ask_and_plan_modes_neither_write_nor_connect_whatever_is_approved() {
    let (project, (listener, connect)) = (Project::shapes(), listener());
    let before = project.tree();
    for mode in ["ask", "plan"] {
        let script = call_tool("script", json!({"interpreter": "bash", "code": "echo ran; rm a.py; chmod 0 a.py"}));
        project.reply([shell("echo x > made; echo y >> a.py"), shell(&connect), script]);
        project.run(&["--yes", "--mode", mode]).ended(&["done"; 3]);
        assert_has(project.last_told("tool"), "ran\n");
        assert_has(project.last_told("tool"), "sandbox");
    }
    assert_eq!(project.tree(), before);
    assert!(listener.accept().is_err());
    project.act([shell(&connect)]);
    assert!(listener.accept().is_ok());
}

#[test]
fn leave_to_run_read_only_is_not_leave_to_write() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("touch made")]);
    let started = editor.begin(json!({"mode": "ask"}));
    editor.answer("always");
    editor.finish(&started);
    project.reply([shell("touch made")]);
    project.run(&[]).ended(&["failed"]);
    assert!(project.tree().is_empty());
}

#[test]
fn auto_runs_anything_unasked_but_only_inside_the_workspace() {
    let (project, (listener, connect)) =
        (Project::new(&[(".env", "hunter2\n"), ("sub/.vscode/tasks.json", "{}")]), listener());
    project.commit();
    project.configure("[permissions]\nlevel = 'auto'");
    let wanted = project.tree();
    let escapes = [
        "touch ../outside",
        "echo x > .git/hooks/pre-commit",
        "echo x > .mcp.json",
        "echo x > sub/.vscode/tasks.json",
        "cat .env",
        &connect,
    ];
    project.reply(escapes.map(shell));
    project.run(&[]).ended(&["done"; 6]);
    assert_has(&project.told("tool")[0], "nobody is here");
    assert_lacks(project.all_sent(), "hunter2");
    assert!(listener.accept().is_err() && !project.exists("../outside"));
    assert_eq!(project.tree(), wanted);

    project.reply([shell("echo x > made")]);
    project.run(&[]).ended(&["done"]);
    assert_eq!(project.read("made"), "x\n");
    project.undo();
    assert_eq!(project.tree(), wanted);
}

#[test]
fn a_command_that_auto_stopped_can_be_run_again_outside() {
    let project = Project::new(&[]);
    project.configure("[permissions]\nlevel = 'auto'");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([shell("touch ../outside")]);
    let started = editor.begin(json!({}));
    let asked = editor.until("permission_request");
    assert_has(&asked["title"], "outside the sandbox");
    assert!(!project.exists("../outside"));
    editor.request("emendo/answer", json!({"id": asked["id"], "choice": "allow"}));
    editor.finish(&started).ended(&["done"]);
    assert!(project.exists("../outside"));
}

#[test]
fn without_bubblewrap_auto_asks_and_doctor_says_so() {
    let project = Project::new(&[("../bin/keep", "")]);
    project.configure("[permissions]\nlevel = 'auto'");
    std::os::unix::fs::symlink("/bin/sh", project.path("../bin/sh")).unwrap();
    let run =
        |arguments: &[&str]| Ran::of(project.command(arguments).env("PATH", project.path("../bin")).spawn().unwrap());
    project.reply([shell("echo x > made")]);
    run(&["run", "--json", "go"]).turn().ended(&["failed"]);
    assert!(project.tree().is_empty());
    assert_has(run(&["doctor"]).stdout, "bubblewrap");
}

#[test]
fn offline_commands_write_but_do_not_connect() {
    let (project, (listener, connect)) = (Project::new(&[]), listener());
    project.reply([shell(&format!("touch made ../outside; {connect}"))]);
    project.run(&["--yes", "--offline"]).ended(&["done"]);
    assert!(project.exists("made") && project.exists("../outside") && listener.accept().is_err());
    assert_has(project.last_told("tool"), "network off");
}

#[test]
fn auto_leaves_no_new_file_that_runs_and_shows_no_token() {
    let project = Project::new(&[("lib/a.txt", ""), ("../.netrc", "hunter2\n")]);
    project.commit();
    project.git("remote add origin https://li:hunter2@example.org/a.git");
    project.configure("[permissions]\nlevel = 'auto'");
    let before = project.tree();
    project.reply(
        ["mkdir lib/.vscode; echo x > lib/.vscode/tasks.json; echo x > a.code-workspace", "cat .git/config ~/.netrc"]
            .map(shell),
    );
    assert_has(project.run(&[]).ended(&["done"; 2]).text_of("notice"), "undone");
    assert_eq!(project.tree(), before);
    assert_lacks(project.all_sent(), "hunter2");
}
