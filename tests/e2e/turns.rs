//! The turn loop: events, previews, modes, cancelling, and replies that go wrong.

use crate::support::*;

#[test]
fn a_turn_tells_its_story_in_order() {
    let project = Project::shapes();
    project.reply([json!({"reasoning": "Let me look.", "step": 2}), read("a.py"), read("none.py")]);
    project.reply([fix(0), call("teleport", json!({}))]);
    project.reply([json!({"text": "Fixed 面积.", "step": 1})]);
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let turn = editor.chat(json!({"text": "Fix it"})).ended(&["done", "failed", "done", "failed"]);

    assert_eq!((&turn.events[0]["kind"], &turn.events[0]["text"]), (&json!("chat"), &json!("Fix it")));
    assert_eq!(turn.text_of("assistant_reasoning_delta"), "Let me look.");
    assert_eq!(turn.text_of("assistant_text_delta"), "Fixed 面积.");
    assert_eq!(turn.of("usage").iter().filter(|usage| usage["inputTokens"].as_u64() > Some(0)).count(), 3);
    let edited = turn.of("tool_status_end")[2];
    assert_eq!([&edited["name"], &edited["target"], &edited["label"]], ["edit", "a.py", "Editing a.py"]);
    assert_eq!(edited["arguments"], fix(0)["arguments"]);
    assert_has(string(&edited["diff"]), "-    return w + h\n+    return w * h\n");
    assert_eq!(turn.of("changes_updated").last().unwrap()["hunks"][0]["range"], lines(4, 5));
    // A file's hunks can be told again at any moment.
    let summary = turn.events.iter().rev().filter(|event| event["type"] != "changes_updated").nth(1).unwrap();
    assert_eq!(summary["groups"][0], json!({"group": "Read", "count": 2, "failed": 1, "targets": ["a.py", "none.py"]}));
    assert_eq!(turn.outcome(), "end");
    assert_has(project.last_told("tool"), "no tool \"teleport\"");
}

#[test]
fn previews_grow_in_place_before_the_call_ends() {
    let body = "w * h  # 宽 × 高 😀 \"quoted\" and then some more words";
    let definition = format!("def area(w, h):\n    return {body}\n");
    let by_symbol = call("edit", json!({"path": "a.py", "symbol": "area", "new": definition}));
    for (step, name, range, shown) in [
        (edit("a.py", "w + h", body), "a.py", lines(4, 5), format!("    return {body}\n")),
        (by_symbol, "a.py", lines(3, 5), definition.clone()),
        (write("new.py", &definition), "new.py", lines(0, 0), definition.clone()),
    ] {
        let project = Project::shapes();
        let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
        let length = step["arguments"].to_string().chars().count();
        project.reply([held(step, length - 12)]);
        let started = editor.begin(json!({}));
        editor.until("tool_status_start");
        let preview = editor.until("edit_preview");
        assert_eq!((string(&preview["uri"]), &preview["range"]), (project.uri(name), &range));
        assert_eq!((editor.text("a.py"), project.exists("new.py")), (SHAPES.into(), false));
        project.model.open("held");
        assert_eq!(editor.finish(&started).ended(&["done"]).text_of("edit_preview"), shown);
    }
}

#[test]
fn a_write_streamed_one_character_at_a_time_arrives_whole() {
    let project = Project::shapes();
    let arguments = r#"{"path":"b.txt","content":"\u4e2d文\ud83d\ude00\\n\t$& $1\n"}"#;
    let turn = project.act([json!({"call": "write", "arguments": arguments, "step": 1})]);
    assert_eq!([project.read("b.txt"), turn.text_of("edit_preview")], ["中文😀\\n\t$& $1\n"; 2]);
}

#[test]
fn cancelling_mid_call_runs_nothing_and_the_session_goes_on() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([say("Here goes."), fix(0), held(write("b.py", &"x = 1\n".repeat(20)), 60)]);
    let started = editor.begin(json!({}));
    editor.until_message("emendo/event", |event| event["type"] == "edit_preview" && event["path"] == "b.py");
    assert_eq!(editor.cancel(&started).ended(&["cancelled"; 2]).outcome(), "cancelled");
    assert_eq!((editor.text("a.py"), project.exists("b.py")), (SHAPES.into(), false));

    assert_eq!(editor.chat(json!({})).outcome(), "end");
    assert_eq!(project.told("assistant"), ["Here goes."]);
    project.told("tool").iter().for_each(|result| assert_has(result, "Not run"));
}

#[test]
fn cancelling_at_a_permission_gives_every_call_a_result() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([fix(0), shell("echo made > made"), fix(1)]);
    let started = editor.begin(json!({}));
    let asked = editor.until("permission_request");
    assert_eq!(editor.cancel(&started).ended(&["done", "cancelled", "cancelled"]).outcome(), "cancelled");
    editor.refusal("emendo/answer", json!({"id": asked["id"], "choice": "allow"}));

    assert_eq!(editor.chat(json!({})).outcome(), "end");
    assert_has(&project.told("tool")[1], "Cancelled");
    assert_eq!((project.read("a.py"), project.exists("made")), (fixed(&[0]), false));
}

#[test]
fn each_request_extends_the_last_across_turns_modes_and_processes() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    let session = editor.act([json!({"reasoning": "Hm."}), say("Reading."), read("a.py"), fix(0)]).session;
    editor.type_at("a.py", 0, "# mine\n");
    editor.chat(json!({"mode": "ask", "selection": {"uri": project.uri("a.py"), "range": lines(0, 1)}}));
    editor.finish(&editor.request("emendo/plan", json!({"text": "plan", "sessionId": session})));
    editor.act([call("find_tools", json!({"query": "move"})), json!({"call": "read", "arguments": "{oops"})]);
    assert_has(project.last_told("user"), "Agent mode");
    drop(editor);
    project.run(&["--session", &session]);

    let requests = project.model.requests();
    assert_eq!(requests.len(), 7);
    for pair in requests.windows(2) {
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
        assert!(list(&pair[1]["messages"]).starts_with(&list(&pair[0]["messages"])), "{pair:#?}");
    }
}

#[test]
fn ask_and_plan_modes_change_nothing_whatever_is_approved() {
    for mode in ["ask", "plan"] {
        let project = Project::shapes();
        let before = project.tree();
        project.reply([
            read("a.py"),
            fix(0),
            write("b.py", "x\n"),
            call_tool("process", json!({"action": "start", "command": "echo x > c.py"})),
            call_tool("append", json!({"path": "a.py", "content": "x\n"})),
            call_tool("copy", json!({"path": "a.py", "to": "e.py"})),
            call_tool("replace", json!({"old": "w", "new": "v"})),
            rename("a.py", "f.py"),
            delete("a.py"),
        ]);
        let turn = project.run(&["--yes", "--mode", mode]).ended(&[&["done"][..], &["failed"; 8]].concat());
        assert!(turn.of("edit_preview").is_empty());
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_call_cut_off_by_the_length_limit_never_runs() {
    let project = Project::shapes();
    let cut = json!({"call": "write", "arguments": r#"{"path":"a.py","content":"import math\n"#});
    project.act([read("a.py"), fix(0), cut, json!({"finish": "length"})]).ended(&["done", "done", "failed"]);
    assert_eq!(project.read("a.py"), fixed(&[0]));
    assert_has(project.last_told("tool"), "append");
}

#[test]
fn a_write_that_is_always_cut_off_is_not_retried_for_ever() {
    let project = Project::shapes();
    for _ in 0..30 {
        project.reply([
            json!({"call": "write", "arguments": r#"{"path":"b.py","content":"x"#}),
            json!({"finish": "length"}),
        ]);
    }
    let turn = project.run(&[]);
    assert_eq!(turn.outcome(), "limit");
    assert_has(turn.text_of("notice"), "failed");
    assert!(project.model.requests().len() <= 10 && !project.exists("b.py"));
}

#[test]
fn a_reply_that_breaks_off_is_asked_for_again_and_none_of_it_runs() {
    let project = Project::shapes();
    project.reply([say("Half a thought"), fix(0), json!({"drop": true})]);
    let turn = project.act([say("Again."), fix(1)]).ended(&["cancelled", "done"]);
    assert_has(turn.text_of("notice"), "again");
    assert_eq!((project.read("a.py"), project.told("assistant")), (fixed(&[1]), vec!["Again.".into()]));
}

#[test]
fn a_reply_that_fails_for_good_runs_no_call_and_spoils_no_session() {
    let project = Project::shapes();
    project.configure("[providers.compatible]\nretries = 0");
    let turn = project.act([fix(0), json!({"drop": true})]);
    assert_has(turn.outcome(), "error");
    assert_eq!(project.read("a.py"), SHAPES);
    assert_eq!(project.run(&["--session", &turn.session]).outcome(), "end");
    assert_has(project.last_told("tool"), "Not run");
}

#[test]
fn the_user_hears_of_a_reply_that_is_empty_cut_short_or_filtered() {
    let project = Project::shapes();
    assert_has(project.act([]).text_of("notice"), "empty");
    assert_eq!(project.act([say("Firstly"), json!({"finish": "length"})]).outcome(), "limit");
    assert_has(project.act([fix(0), json!({"finish": "content_filter"})]).outcome(), "filter");
    assert_eq!(project.read("a.py"), SHAPES);
}

#[test]
fn two_sessions_run_at_once_and_are_cancelled_apart() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    let [first, second] = [0, 1].map(|index| {
        project.reply([fix(index), json!({"gate": index.to_string()})]);
        let started = editor.begin(json!({"sessionId": null}));
        project.model.wait_at(&index.to_string());
        started
    });
    assert_eq!(editor.cancel(&first).outcome(), "cancelled");
    project.model.open("1");
    assert_eq!(editor.finish(&second).outcome(), "end");
    assert_eq!(editor.text("a.py"), fixed(&[1]));
}

#[test]
fn a_silent_local_model_is_said_to_be_reading_and_is_waited_for() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([gate("held"), say("At last.")]);
    let started = editor.begin(json!({}));
    assert_has(&editor.until("notice")["text"], "The local model is reading the prompt");
    project.model.open("held");
    assert_eq!(editor.finish(&started).text_of("assistant_text_delta"), "At last.");
    assert_eq!(project.model.requests().len(), 1);
}

#[test]
fn a_reply_that_breaks_off_is_taken_back() {
    let project = Project::shapes();
    project.reply([say("First."), read("a.py")]);
    project.reply([json!({"reasoning": "So"}), say("Sec"), json!({"drop": true})]);
    let turn = project.act([say("Second.")]);
    let retracted = turn.of("assistant_retracted")[0];
    assert_eq!((&retracted["text"], &retracted["reasoning"]), (&json!("\n\nSec"), &json!("So")));
    assert_eq!(turn.text_of("assistant_text_delta"), "First.\n\nSec\n\nSecond.");
}

fn picture() -> Value {
    json!({"images": [{"path": "a.gif", "data": "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs="}]})
}

fn images_sent(project: &Project) -> usize {
    project.model.requests().pop().unwrap().to_string().matches("data:image/").count()
}

#[test]
fn steering_does_not_age_an_image() {
    let project = Project::shapes();
    project.configure("[providers.compatible]\nimages = true");
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([gate("held"), say("Looking.")]);
    let started = editor.begin(picture());
    project.model.wait_at("held");
    let selection = json!({"uri": project.uri("a.py"), "range": lines(0, 1)});
    (0..3).for_each(|_| drop(editor.begin(json!({"steer": true, "selection": selection}))));
    project.model.open("held");
    assert_eq!(editor.finish(&started).of("steered").len(), 3);
    let counts = [(); 3].map(|()| (editor.chat(json!({})), images_sent(&project)).1);
    assert_eq!(counts, [1, 1, 0]);
}

#[test]
fn a_model_that_turns_out_to_be_blind_is_refused_or_helped_and_the_session_goes_on() {
    for helper in ["", "[agent]\nvision_model = 'compatible/eyes'"] {
        let project = Project::new(&[]);
        project.configure(&format!("[providers.compatible]\nimages = true\n{helper}"));
        let editor = Editor::start(&project, Kind::Plain, &[]);
        project.reply([json!({"status": 400, "body": "image input is not supported"})]);
        project.reply([say("A black dot.")]);
        let turn = editor.chat(picture());
        if helper.is_empty() {
            assert_has(turn.outcome(), "cannot see images");
        } else {
            assert_has(project.last_told("user"), "another model describes:]\nA black dot.");
        }
        assert_eq!((editor.chat(json!({})).outcome(), images_sent(&project)), ("end".into(), 0));
    }
}
