//! Keeping a conversation inside the model's window.

use crate::support::*;

pub fn overflow() -> Value {
    json!({"status": 400, "body": json!({"error": {"code": "context_length_exceeded", "message": "too long"}}).to_string()})
}

pub fn is_summary(request: &Value) -> bool {
    request["tools"].is_null()
}

/// With files `0.txt` and so on, each some 900 tokens.
fn with_window(tokens: u32) -> Project {
    let project = Project::new(&[]);
    for file in 0..10 {
        let text: String = (0..100).map(|line| format!("file {file}, line {line}: mark-{file}-{line}\n")).collect();
        project.write(&format!("{file}.txt"), text);
    }
    project.configure(&format!("[providers.compatible]\ncontext_window = {tokens}"));
    project
}

fn read_files(project: &Project, count: usize) {
    (0..count).for_each(|file| project.reply([read(&format!("{file}.txt"))]));
}

fn summaries(project: &Project) -> Vec<Value> {
    project.model.requests().into_iter().filter(is_summary).collect()
}

/// A session of long replies, which only a summary can shorten.
fn talk(project: &Project, editor: &Editor, turns: usize) -> Turn {
    let turn = |number| {
        project.reply([say(&format!("Reply {number}. {}", "Many words here. ".repeat(200)))]);
        editor.chat(json!({"text": format!("第 {number} 条：never touch b.py"), "mode": "ask"}))
    };
    (0..turns).map(turn).collect::<Vec<_>>().pop().unwrap()
}

#[test]
fn old_results_are_shrunk_first_and_can_be_recalled() {
    let project = with_window(8000);
    read_files(&project, 9);
    project.reply([call_tool("recall", json!({"query": "MARK-0-50"}))]);
    project.reply([write("0.txt", "gone\n")]);
    project.reply([read("0.txt")]);
    let turn = project.run(&[]).ended(&[&["done"; 10][..], &["failed", "done"]].concat());
    assert_has(turn.text_of("notice"), "Compacted");
    assert!(summaries(&project).is_empty());
    assert!(turn.of("usage").iter().all(|usage| usage["inputTokens"].as_u64() < Some(8000)));
    let results = project.told("tool");
    assert_lacks(&results[0], "mark-0-50");
    assert_has(&results[9], "line 50: mark-0-50");
    assert_has(&results[10], "Read it first");
    assert_has(&results[11], "mark-0-50");
}

#[test]
fn recall_gives_the_best_and_latest_of_all_turns_and_a_whole_message_by_its_number() {
    let project = with_window(200_000);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let session = talk(&project, &editor, 1).session;
    let chat = |text: &str| editor.chat(json!({"text": text, "sessionId": session}));
    for number in 1..=10 {
        project.reply([say(&format!("Many, {number}."))]);
        chat("Go on");
    }
    let recall = |query: &str| {
        project.reply([call_tool("recall", json!({"query": query}))]);
        chat("Look it up");
        project.last_told("tool")
    };
    let found = recall("many words");
    let hits = Vec::from_iter(found.split("\n\n").filter(|hit| hit.starts_with('#')));
    assert_eq!(hits.len(), 8, "{found}");
    for (hit, part) in [(0, "Reply 0."), (1, "Many, 10."), (7, "Many, 4.")] {
        assert_has(hits[hit], part);
    }
    assert_eq!(recall(hits[0].split_once(':').unwrap().0).matches("Many words here.").count(), 200);
    assert_has(recall(hits[1].split_once(':').unwrap().0), "Many, 10.");
}

#[test]
fn old_rounds_are_summarised_and_the_users_words_kept() {
    let project = with_window(8000);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let mut turn = talk(&project, &editor, 6);
    assert!(summaries(&project).is_empty());
    project.model.improvise(|request| json!([say(if is_summary(request) { "THE GIST" } else { "Fine." })]));
    turn = editor.chat(json!({"text": "Then? ".repeat(1200), "sessionId": turn.session}));
    assert_has(turn.text_of("notice"), "Compacted");

    let (sender, requests) = std::sync::mpsc::channel();
    project.model.improvise(move |request| json!([say(sender.send(request.clone()).map_or("", |()| "ok"))]));
    drop(editor);
    project.run(&["--session", &turn.session]);
    let opening = string(&valid_messages(&requests.recv().unwrap())[1]["content"]);
    ["第 0 条：never touch b.py", "第 4 条", "THE GIST"].iter().for_each(|part| assert_has(&opening, part));
    assert_lacks(opening, "Many words");
}

#[test]
fn an_overflow_error_is_answered_by_compacting() {
    let project = with_window(100_000);
    read_files(&project, 8);
    project.reply([overflow()]);
    let turn = project.run(&[]).ended(&["done"; 8]);
    assert_eq!(turn.outcome(), "end");
    let sizes: Vec<usize> = project.model.requests().iter().map(|request| request.to_string().len()).collect();
    assert!(sizes[9] < sizes[8] / 2, "{sizes:?}");
    assert_has(project.last_told("tool"), "mark-7-50");
}

#[test]
fn nothing_is_spent_on_a_compaction_that_cannot_help() {
    let project = with_window(500);
    assert_eq!(project.act([grep("mark-1-11")]).outcome(), "end");
    project.reply([overflow()]);
    assert_has(project.run(&[]).outcome(), "Compacting cannot make it fit");
    assert_eq!(project.model.requests().len(), 3);
}

#[test]
fn a_message_that_was_too_long_does_not_spoil_the_session() {
    let project = with_window(4000);
    project
        .model
        .improvise(|request| json!([if request.to_string().len() > 16_000 { overflow() } else { say("Fine.") }]));
    let editor = Editor::start(&project, Kind::Plain, &[]);
    assert_has(editor.chat(json!({"text": "日志 log ".repeat(20_000)})).outcome(), "cannot make it fit");
    assert_eq!(editor.chat(json!({})).text_of("assistant_text_delta"), "Fine.");
}

#[test]
fn one_read_keeps_to_a_part_of_a_small_window() {
    let project = with_window(4000);
    project.write("long.txt", "some line of text\n".repeat(1500));
    project.act([read("long.txt")]);
    let result = project.last_told("tool");
    assert!(result.len() < 4200, "{}", result.len());
    assert_has(result, "go on with offset");
}

#[test]
fn compacting_by_hand_takes_a_focus_and_a_failed_summary_changes_nothing() {
    let project = with_window(100_000);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let last = talk(&project, &editor, 3);
    let compact = |reply: Value| {
        project.reply([reply]);
        let answer = editor.request("emendo/command", json!({"text": "/compact the API", "sessionId": last.session}));
        editor.finish(&answer["effects"][0])
    };
    assert_has(compact(json!({"status": 400, "body": "no"})).outcome(), "error");
    editor.chat(json!({"text": "again"}));
    assert_has(&project.told("assistant")[0], "Reply 0");

    assert_has(compact(say("THE GIST")).text_of("notice"), "Compacted");
    assert_has(&summaries(&project)[1], "the API");
    editor.chat(json!({}));
    assert_has(&project.told("user")[0], "THE GIST");
    assert_lacks(project.told("assistant").concat(), "Reply");

    editor.request("emendo/rewind", json!({"sessionId": last.session, "turnId": last.id}));
    editor.chat(json!({}));
    assert_eq!(project.told("assistant").len(), 2, "a rewind takes a later compaction back too");
}

#[test]
fn a_model_that_writes_no_summary_does_not_block_the_session() {
    let project = with_window(8000);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    talk(&project, &editor, 6);
    project.model.improvise(|request| if is_summary(request) { json!([]) } else { json!([say("Fine.")]) });
    let turn = editor.chat(json!({"text": "Then? ".repeat(1200)}));
    assert_has(turn.text_of("notice"), "no summary");
    assert_eq!(turn.text_of("assistant_text_delta"), "Fine.");
}

#[test]
fn after_a_compaction_and_a_crash_a_file_must_be_read_again() {
    let project = with_window(8000);
    let session = project.act([read("9.txt")]).session;
    read_files(&project, 8);
    project.reply([json!({"gate": "crash"})]);
    let mut run = project.command(&["run", "--session", &session, "go"]).spawn().unwrap();
    project.model.wait_at("crash");
    run.kill().unwrap();
    run.wait().unwrap();
    assert_lacks(project.told("tool").concat(), "mark-9-50");
    project.reply([write("9.txt", "gone\n")]);
    project.run(&["--session", &session]).ended(&["failed"]);
}
