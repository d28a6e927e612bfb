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

fn at_auto(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.configure("[permissions]\nlevel = 'auto'");
    project
}

fn process(arguments: Value) -> Value {
    call_tool("process", arguments)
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
    let project = at_auto(&[]);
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

#[test]
fn offline_commands_reach_a_server_that_they_start() {
    let serve = r#"perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1") or die;
        $c = IO::Socket::INET->new("127.0.0.1:" . $s->sockport) or die; print $c 6 * 7, "\n"; print scalar readline $s->accept'"#;
    let project = Project::new(&[]);
    project.reply([shell(serve), shell("tail -n +3 /proc/net/dev | cut -d: -f1; test -w ..")]);
    project.run(&["--yes", "--offline"]).ended(&["done"; 2]);
    assert_eq!(project.told("tool")[0], "42\n");
    assert_lacks(project.last_told("tool"), "exit status");
    assert_has(project.last_told("tool"), "lo\n");
    assert_lacks(project.last_told("tool"), "eth");
}

#[test]
fn auto_sets_aside_what_would_run_from_a_new_repository_or_an_ignored_folder() {
    let project = at_auto(&[(".gitignore", "build/\nnode_modules/\n"), ("node_modules/a/.vscode/tasks.json", "old")]);
    project.commit();
    project.reply(
        [
            "git init -q sub; git -C sub config core.fsmonitor true; echo x > sub/.git/hooks/pre-commit",
            "mkdir -p build/.vscode node_modules/b lib; echo x | tee build/.vscode/tasks.json node_modules/b/.nvim.lua",
            "echo 'gitdir: ../elsewhere' > lib/.git; ln -s ../lib build/.husky",
            "git init -q node_modules/c",
            "git -C node_modules/c config core.pager cat",
        ]
        .map(shell),
    );
    assert_has(project.run(&[]).ended(&["done"; 5]).text_of("notice"), "build/.vscode/tasks.json");
    let running = "sub/.git/config sub/.git/hooks/pre-commit build/.vscode/tasks.json node_modules/b/.nvim.lua lib/.git \
                   build/.husky node_modules/c/.git/config";
    for name in running.split(' ') {
        assert!(!project.exists(name) && project.exists(&format!("{name}.held")), "{name}");
    }
    assert_has(&project.told("tool")[0], ".held");
    assert_eq!(project.read("node_modules/a/.vscode/tasks.json"), "old");
}

#[test]
fn auto_leaves_plain_repositories_and_what_was_there_alone() {
    let project = at_auto(&[(".gitignore", "node_modules/\n"), ("node_modules/a/.vscode/tasks.json", "old")]);
    project.commit();
    let fixture = "git init -q one; git -C one commit -q --allow-empty -m a; git clone -q one two";
    project.reply([fixture, "mv node_modules/a node_modules/b"].map(shell));
    assert_eq!(project.run(&[]).ended(&["done"; 2]).text_of("notice"), "");
    assert!(project.exists("two/.git/config") && project.exists("node_modules/b/.vscode/tasks.json"));
}

#[test]
fn auto_keeps_a_command_from_hard_links_to_guarded_files() {
    let project = at_auto(&[(".env", "hunter2\n"), (".vscode/tasks.json", "{}")]);
    std::fs::hard_link(project.path(".env"), project.path("notes.txt")).unwrap();
    std::fs::hard_link(project.path(".vscode/tasks.json"), project.path("tasks.txt")).unwrap();
    project.reply([shell("cat notes.txt; echo x >> tasks.txt")]);
    project.run(&[]).ended(&["done"]);
    assert_lacks(project.all_sent(), "hunter2");
    assert_eq!(project.read(".vscode/tasks.json"), "{}");
}

#[test]
fn auto_starts_a_process_and_types_into_it_unasked_and_asks_to_leave_the_sandbox() {
    let project = at_auto(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let start = json!({"action": "start", "command": "echo ready; read name; touch $name; echo made; cat", "wait": 30});
    let turn = editor.act([process(start)]).ended(&["done"]);
    assert_has(&turn.of("tool_status_end")[0]["label"], "nothing can connect");
    let told = project.last_told("tool");
    assert_has(&told, "outside: true");
    let id = told.split("(process ").nth(1).unwrap().split(' ').next().unwrap();
    let typed = process(json!({"action": "write", "id": id, "input": "../outside\n", "wait": 30}));
    let turn = editor.act([typed, process(json!({"action": "stop", "id": id}))]).ended(&["done"; 2]);
    assert_eq!(turn.text_of("notice"), "");
    assert!(project.tree().is_empty() && !project.exists("../outside"));

    for (name, outside, title) in [("../a", true, "Start this process"), ("../b", false, "outside the sandbox")] {
        let command = format!("failure=$(touch {name} 2>&1) || {{ echo $failure; exit 1; }}");
        project.reply([process(json!({"action": "start", "command": command, "outside": outside, "wait": 30}))]);
        let started = editor.begin(json!({}));
        assert_has(&editor.answer("allow")["title"], title);
        editor.finish(&started).ended(&["done"]);
        assert!(project.exists(name));
    }
}

#[test]
fn a_process_at_auto_is_stopped_for_a_file_that_runs_but_not_for_an_approved_one() {
    let project = at_auto(&[]);
    let (gate, editor) = (Gate::new(&project), Editor::start(&project, Kind::Plain, &[]));
    let command = format!("{}; mkdir -p lib/.vscode; echo x > lib/.vscode/tasks.json; sleep 600", Gate::WAIT);
    editor.act([process(json!({"action": "start", "command": command, "wait": 0}))]).ended(&["done"]);
    let mut waiting = gate.reached();
    project.reply([write("a/.exrc", "x"), shell("mkdir b; touch ../outside && touch b/.exrc"), shell("mkdir c")]);
    let started = editor.begin(json!({}));
    ["allow"; 2].iter().for_each(|choice| drop(editor.answer(choice)));
    editor.finish(&started).ended(&["done"; 3]);
    assert!(waiting.is_alive());
    drop(waiting);
    assert_has(&editor.until("notice")["text"], "lib/.vscode/tasks.json");
    assert!(project.exists("lib/.vscode/tasks.json.held") && project.exists("a/.exrc") && project.exists("b/.exrc"));
}
