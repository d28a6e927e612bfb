//! Messages that are sent while a turn runs.

use crate::support::*;

/// Starts a turn that reads a file, and waits at the gate "busy" before that call runs.
fn busy(project: &Project, editor: &Editor) -> Value {
    project.reply([read("a.py"), json!({"gate": "busy"})]);
    let started = editor.begin(json!({"text": "first"}));
    project.model.wait_at("busy");
    started
}

fn waiting(editor: &Editor) -> Vec<String> {
    list(&editor.until("queue_updated")["messages"]).iter().map(|message| string(&message["text"])).collect()
}

#[test]
fn queued_messages_become_turns_in_order() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let first = busy(&project, &editor);
    let [second, third] = ["second", "third"].map(|text| editor.begin(json!({"text": text})));
    assert_eq!([waiting(&editor), waiting(&editor)], [&["second"][..], &["second", "third"]]);
    let history = editor.request("emendo/history", json!({"sessionId": first["sessionId"]}));
    assert_eq!((&history["running"], list(&history["waiting"]).len()), (&json!(true), 2));

    project.model.open("busy");
    for started in [first, second, third] {
        assert_eq!(editor.finish(&started).outcome(), "end");
    }
    assert_eq!(project.told("user"), ["first", "second", "third"]);
    assert_eq!(project.told("assistant"), ["", "ok", "ok"]);
}

#[test]
fn steering_joins_the_turn_after_the_results_of_its_calls() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let started = busy(&project, &editor);
    assert_eq!(editor.begin(json!({"text": "用乘法", "steer": true})), started);
    project.model.open("busy");
    assert_eq!(editor.finish(&started).text_of("steered"), "用乘法");
    let roles: Vec<_> = project.messages().iter().map(|message| string(&message["role"])).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "user"]);
    assert_eq!((project.last_told("user").as_str(), project.model.requests().len()), ("用乘法", 2));
}

#[test]
fn steering_during_the_last_reply_keeps_the_turn_going() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([say("Done."), json!({"gate": "last"})]);
    let started = editor.begin(json!({}));
    project.model.wait_at("last");
    editor.begin(json!({"text": "one more thing", "steer": true}));
    project.model.open("last");
    assert_eq!(editor.finish(&started).text_of("assistant_text_delta"), "Done.\n\nok");
    assert_eq!(project.last_told("user"), "one more thing");
}

#[test]
fn a_message_for_another_mode_does_not_steer() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    busy(&project, &editor);
    let asking = editor.begin(json!({"text": "only look", "steer": true, "mode": "ask"}));
    project.reply([say("Read it.")]);
    project.reply([fix(0)]);
    project.model.open("busy");
    editor.finish(&asking).ended(&["failed"]);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn a_message_that_is_withdrawn_or_stopped_comes_back_and_is_never_sent() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let started = busy(&project, &editor);
    let [one, ..] = ["uno", "dos", "tres", "cuatro"].map(|text| editor.begin(json!({"text": text})));
    let session = json!({"sessionId": started["sessionId"]});
    for (id, text) in [(Value::Null, "cuatro"), (one["turnId"].clone(), "uno")] {
        editor.request("emendo/withdraw", with(session.clone(), json!({"id": id})));
        assert_eq!(editor.until("message_returned")["text"], text);
    }
    let turn = editor.cancel(&started);
    assert_eq!(turn.of("message_returned")[2]["text"], "dos\n\ntres");
    assert_eq!(turn.of("queue_updated").last().unwrap()["messages"], json!([]));
    assert_has(editor.refusal("emendo/withdraw", session), "No such message");
    editor.chat(json!({}));
    assert_eq!(project.told("user"), ["first", "go"]);
}

#[test]
fn no_message_is_lost_or_sent_twice_as_turns_end() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let texts: Vec<String> = (0..40).map(|number| format!("<{number}>")).collect();
    for (number, text) in texts.iter().enumerate() {
        editor.begin(json!({"text": text, "steer": number % 3 == 0}));
    }
    editor.chat(json!({"text": "last"}));
    let heard = project.told("user").concat();
    texts.iter().for_each(|text| assert_eq!(heard.matches(text).count(), 1, "{text} in {heard}"));
}

#[test]
fn a_message_that_never_reaches_the_conversation_comes_back() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.chat(json!({"text": "first", "mode": "plan"}));
    project.configure("bogus = 1");
    let turn = editor.chat(json!({"text": "rename total"}));
    assert_has(turn.outcome(), "bogus");
    assert_eq!(turn.text_of("message_returned"), "rename total");
    let history = editor.request("emendo/history", json!({"sessionId": turn.session}));
    assert_eq!((list(&history["turns"]).len(), &history["mode"]), (1, &json!("plan")));
}

#[test]
fn steering_that_cannot_be_sent_comes_back_and_leaves_no_trace() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([say("Done."), json!({"gate": "last"})]);
    let started = editor.begin(json!({}));
    project.model.wait_at("last");
    editor.begin(json!({"text": "see @a.py", "images": [{"path": "none.png"}], "steer": true}));
    project.model.open("last");
    assert_eq!(editor.finish(&started).text_of("message_returned"), "see @a.py");
    assert_eq!(project.model.requests().len(), 1);
    editor.act([write("a.py", "gone\n")]).ended(&["failed"]);
}

#[test]
fn a_model_chosen_during_a_turn_takes_its_next_request() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let started = busy(&project, &editor);
    editor.request("emendo/command", json!({"text": "/model compatible/other", "sessionId": started["sessionId"]}));
    project.model.open("busy");
    editor.finish(&started);
    let models: Vec<_> = project.model.requests().iter().map(|request| string(&request["model"])).collect();
    assert_eq!(models, ["scripted", "other"]);
}

#[test]
fn messages_that_wait_when_the_server_ends_are_in_the_history_unsent() {
    for (is_killed, looks_first) in [(true, true), (true, false), (false, true)] {
        let project = Project::shapes();
        let mut editor = Editor::start(&project, Kind::Plain, &[]);
        let session = json!({"sessionId": busy(&project, &editor)["sessionId"]});
        for (text, steer) in [("第二", false), ("third", true), ("withdrawn", false)] {
            editor.begin(json!({"text": text, "steer": steer}));
        }
        editor.request("emendo/withdraw", session.clone());
        let other = Editor::start(&project, Kind::Plain, &[]);
        let turns = || list(&other.request("emendo/history", session.clone())["turns"]);
        assert_eq!(turns().len(), 1);
        if is_killed {
            editor.kill_server();
        } else {
            editor.hang_up();
            editor.exit_status();
        }
        project.model.open("busy");
        assert!(!looks_first || turns().len() == 3);
        other.chat(with(session.clone(), json!({"text": "later"})));
        let turns = turns();
        assert_eq!(Vec::from_iter(turns.iter().map(|turn| string(&turn["text"]))), ["first", "第二", "third", "later"]);
        assert_has(&turns[1]["events"][0]["message"], "not sent");
        assert_eq!(project.told("user"), ["first", "later"]);
    }
}

#[test]
fn messages_that_were_sent_or_returned_are_not_recovered() {
    let project = Project::shapes();
    let mut editor = Editor::start(&project, Kind::Plain, &[]);
    let first = busy(&project, &editor);
    let session = json!({"sessionId": first["sessionId"]});
    editor.begin(json!({"text": "steering", "steer": true}));
    project.reply([say("Done.")]);
    project.reply([gate("second")]);
    let second = editor.begin(json!({"text": "second"}));
    project.model.open("busy");
    project.model.wait_at("second");
    editor.begin(json!({"text": "returned"}));
    editor.request("emendo/cancel", session.clone());
    editor.finish(&second);
    editor.kill_server();
    editor.restart_server(Kind::Plain);
    assert_eq!(list(&editor.request("emendo/history", session)["turns"]).len(), 2);
}

#[test]
fn a_retry_spares_other_unsent_messages_and_an_export_marks_them() {
    let project = Project::shapes();
    let mut editor = Editor::start(&project, Kind::Plain, &[]);
    let session = json!({"sessionId": busy(&project, &editor)["sessionId"]});
    ["second", "third"].iter().for_each(|text| drop(editor.begin(json!({"text": text}))));
    editor.kill_server();
    editor.restart_server(Kind::Plain);
    let command = |text: &str| editor.request("emendo/command", with(session.clone(), json!({"text": text})));
    let texts = || {
        let turns = list(&editor.request("emendo/history", session.clone())["turns"]);
        Vec::from_iter(turns.iter().map(|turn| string(&turn["text"])))
    };
    assert_eq!(texts(), ["first", "second", "third"]);
    command("/export markdown chat.md");
    assert_eq!(project.read("chat.md").matches("not sent").count(), 2);
    assert_eq!(command("/retry 2")["effects"][1]["text"], "second");
    assert_eq!(texts(), ["first", "third"]);
    assert_eq!(command("/retry 1")["effects"][1]["text"], "first");
    assert_eq!(texts(), ["third"]);
}

#[test]
fn only_a_turn_whose_process_has_died_reads_as_cut_off() {
    let project = Project::shapes();
    let mut editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([say("Hello.")]);
    editor.chat(json!({"text": "whole"}));
    let session = json!({"sessionId": busy(&project, &editor)["sessionId"]});
    let other = Editor::start(&project, Kind::Plain, &[]);
    let ends = || {
        let turns = list(&other.request("emendo/history", session.clone())["turns"]);
        Vec::from_iter(turns.iter().map(|turn| list(&turn["events"]).pop().unwrap()))
    };
    let whole = json!({"type": "assistant_done", "stopReason": "end"});
    assert_eq!(ends(), [whole.clone(), whole.clone()]);
    editor.kill_server();
    project.model.open("busy");
    assert_has(&ends()[1]["message"], "cut off");
    other.request("emendo/command", with(session.clone(), json!({"text": "/export markdown chat.md"})));
    assert_eq!(project.read("chat.md").matches("cut off").count(), 1);
    project.reply([say("Going on.")]);
    other.chat(with(session.clone(), json!({"text": "go on"})));
    assert_eq!(Vec::from_iter(ends().iter().map(|end| *end == whole)), [true, false, true]);
}
