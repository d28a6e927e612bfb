//! A command's output, its ways of ending, scripts, and processes that go on running.

use crate::support::*;

fn process(arguments: Value) -> Value {
    call_tool("process", arguments)
}

fn process_id(project: &Project) -> String {
    project.last_told("tool").split("(process ").nth(1).unwrap().split(' ').next().unwrap().to_owned()
}

#[test]
fn output_reaches_the_user_while_the_command_runs() {
    let project = Project::new(&[]);
    let (gate, editor) = (Gate::new(&project), Editor::start(&project, Kind::Plain, &[]));
    project.reply([shell(&format!("echo 开始; {}", Gate::WAIT))]);
    let started = editor.begin(json!({}));
    editor.answer("allow");
    let waiting = gate.reached();
    assert_eq!(editor.until("tool_output")["text"], "开始\n");
    drop(waiting);
    editor.finish(&started).ended(&["done"]);
}

#[test]
fn the_model_can_read_the_middle_of_a_long_output_unasked() {
    let project = Project::new(&[]);
    let session = project.act([shell("seq 1 100000")]).session;
    let result = project.last_told("tool");
    assert_lacks(&result, "\n50000\n");
    let file = result.split("output is in ").nth(1).unwrap().trim_end().trim_end_matches(')');
    let middle = call("read", json!({"path": file, "offset": 50000, "limit": 1}));
    project.reply([middle.clone()]);
    project.run(&["--session", &session]).ended(&["done"]);
    assert_has(project.last_told("tool"), "50000\t50000");
    project.reply([middle]);
    project.run(&[]).ended(&["failed"]);
}

#[test]
fn no_pager_background_child_or_password_prompt_hangs_a_turn() {
    let project = Project::new(&[("long.txt", &"line\n".repeat(500))]);
    project.commit();
    let lines = ["git -c core.pager=less --paginate log -p", "echo ok; sleep 600 &", "printf 'Password: '; sleep 600"];
    let turn = project.act(lines.map(shell)).ended(&["done"; 3]);
    let told = project.told("tool");
    assert_eq!(told[0].matches("+line").count(), 500);
    assert_has(&told[1], "ok");
    assert_has(&told[2], "wants a password");
    assert_has(turn.text_of("notice"), "password");
}

#[test]
fn a_script_is_shown_run_kept_and_undone() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let code = "echo \"it's $((6 * 7)) 中\" > made\n";
    project.reply([call_tool("script", json!({"interpreter": "bash", "code": code}))]);
    let started = editor.begin(json!({}));
    assert_eq!(editor.answer("allow")["detail"], code);
    let turn = editor.finish(&started).ended(&["done"]);
    assert_eq!(project.read("made"), "it's 42 中\n");
    let told = project.last_told("tool");
    assert_eq!(project.read(told.split("kept as ").nth(1).unwrap().trim_end_matches(')')), code);
    editor.undo(&turn);
    assert!(project.tree().is_empty());
}

#[test]
fn a_process_lives_across_turns_and_typing_into_it_is_asked_about() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let turn = |session: Option<&str>, steps: Vec<Value>, answers: &[&str]| {
        project.reply(steps);
        let started = editor.begin(json!({"sessionId": session}));
        answers.iter().for_each(|choice| drop(editor.answer(choice)));
        editor.finish(&started)
    };
    let command = "echo ready; while read line; do echo \"$line\" >> log; echo \"got $line\"; done";
    let first = turn(None, vec![process(json!({"action": "start", "command": command, "wait": 30}))], &["allow"]);
    assert_has(project.last_told("tool"), "ready");
    let (id, session) = (process_id(&project), Some(first.session.as_str()));
    let write = |input: &str| process(json!({"action": "write", "id": id, "input": input, "wait": 30}));

    turn(None, vec![write("stranger\n")], &[]).ended(&["failed"]);
    turn(session, vec![write("no\n"), write("one\n"), write("two\n")], &["decline", "session"])
        .ended(&["failed", "done", "done"]);
    let steps = ["list", "stop", "read"].map(|action| process(json!({"action": action, "id": id})));
    turn(session, steps.into(), &[]).ended(&["done", "done", "failed"]);
    assert_has(project.told("tool").concat(), "got two");
    assert_eq!(project.read("log"), "one\ntwo\n");
}

#[test]
fn a_process_ends_with_emendo() {
    let project = Project::new(&[]);
    let gate = Gate::new(&project);
    project.reply([process(json!({"action": "start", "command": Gate::WAIT, "wait": 0}))]);
    project.reply([json!({"gate": "held"})]);
    let running = project.command(&["run", "--yes", "go"]).spawn().unwrap();
    let mut waiting = gate.reached();
    assert!(waiting.is_alive());
    project.model.open("held");
    Ran::of(running).exits(0);
    // A process takes a moment to go once it has been killed.
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !waiting.is_alive()
    }));
}

#[test]
fn the_environment_is_told_unasked_and_without_secrets() {
    let project = Project::new(&[]);
    project.reply([call_tool("environment", json!({}))]);
    project.run(&["--mode", "ask"]).ended(&["done"]);
    assert_has(project.last_told("tool"), "git");
    assert_lacks(project.all_sent(), "Emendo]");
}

#[test]
fn output_has_no_escape_codes() {
    let project = Project::new(&[]);
    let turn = project.act([shell(r"printf '\033[31mred\033[0m\a\n'")]);
    assert_eq!(turn.text_of("tool_output"), "red\n");
    assert_lacks(project.last_told("tool"), "[31m");
}

#[test]
fn saving_is_offered_once_before_an_unasked_command_that_would_see_stale_text() {
    let project = Project::new(&[("a.txt", "saved\n"), ("b.txt", "other\n")]);
    project.commit();
    project.configure("[permissions]\ncommands = ['mkdir *']");
    let editor = Editor::start(&project, Kind::Extension, &["a.txt"]);
    let turn = |lines: &[&str], answers: &[&str]| {
        project.reply(lines.iter().map(|line| shell(line)));
        let started = editor.begin(json!({}));
        answers.iter().for_each(|choice| assert_has(&editor.answer(choice)["title"], "a.txt. Save first?"));
        assert_eq!(editor.finish(&started).text_of("notice"), "");
        project.last_told("tool")
    };
    editor.retype("a.txt", "saved", "typed");
    turn(&["ls", "cat b.txt", "git log"], &[]);
    assert_has(turn(&["git diff"], &["saveAndAllow"]), "+typed");
    editor.retype("a.txt", "typed", "more");
    assert_has(turn(&["cat a.txt"], &["decline"]), "declined");
    turn(&["mkdir one", "mkdir two"], &["allow"]);
    editor.retype("a.txt", "more", "and more");
    assert!(turn(&["mkdir three", "cat a.txt"], &[]).starts_with("typed\n"));
}
