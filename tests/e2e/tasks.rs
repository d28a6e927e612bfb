//! Named agents, their tasks, and a second opinion.

use crate::support::*;

fn task(prompt: &str, more: Value) -> Value {
    call_tool("task", with(json!({"prompt": prompt}), more))
}

fn background(prompt: &str) -> Value {
    task(prompt, json!({"background": true}))
}

fn tasks(action: &str, id: &str, text: &str) -> Value {
    call_tool("tasks", json!({"action": action, "id": id, "text": text}))
}

fn add_agent(project: &Project, name: &str, text: &str) {
    project.write(&format!("../home/agents/{name}.md"), text);
}

/// The requests of the conversation whose first message holds `text`.
fn requests_of(project: &Project, text: &str) -> Vec<Value> {
    let mut requests = project.model.requests();
    requests.retain(|request| string(&request["messages"][1]["content"]).contains(text));
    requests
}

#[track_caller]
fn statuses(editor: &Editor, turn: &Turn) -> Vec<String> {
    list(&editor.history_of(turn)["tasks"]).iter().map(|task| string(&task["status"])).collect()
}

/// The turn that a finished task starts.
#[track_caller]
fn woken(editor: &Editor) -> Turn {
    let is_waking = |event: &Value| event["type"] == "turn_started" && string(&event["text"]).starts_with("Task ");
    editor.finish(&editor.until_message("emendo/event", is_waking))
}

#[test]
fn two_tasks_edit_one_file_at_once_and_their_hunks_join_the_turn() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    project.reply([task("Mend area", json!({})), task("Mend half", json!({}))]);
    project.reply([when("Mend area"), gate("one"), fix(0)]);
    project.reply([when("Mend half"), gate("two"), fix(1)]);
    let started = editor.begin(json!({"text": "a private remark"}));
    ["one", "two"].iter().for_each(|name| project.model.wait_at(name));
    editor.type_at("a.py", 0, "# typed\n");
    ["one", "two"].iter().for_each(|name| project.model.open(name));
    let turn = editor.finish(&started).ended(&["done", "done"]);
    assert_eq!(editor.text("a.py"), format!("# typed\n{}", fixed(&[0, 1])));
    assert_has(project.last_told("tool"), "[Task t2 (coder: Mend half) is done.");
    assert_has(project.last_told("tool"), "It changed a.py");
    assert_lacks(Value::from(requests_of(&project, "Mend half")), "private remark");
    assert_eq!(turn.of("usage").pop().unwrap()["session"]["requests"], 6);
    assert_eq!(project.emendo(&["sessions"]).stdout.lines().count(), 1);
    assert_eq!(editor.states(&turn), ["applied", "applied"]);
    editor.undo(&turn);
    assert_eq!(editor.text("a.py"), format!("# typed\n{SHAPES}"));
}

#[test]
fn tasks_that_start_together_all_get_the_rules_as_they_are_then() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.write("../home/AGENTS.md", "Use tabs.");
    project.reply([task("First job", json!({})), task("First job", json!({}))]);
    project.reply([
        when("(coder: First job)"),
        gate("later"),
        task("Next job", json!({})),
        task("Next job", json!({})),
    ]);
    let started = editor.begin(json!({}));
    project.model.wait_at("later");
    project.write("../home/AGENTS.md", "Use spaces.");
    project.model.open("later");
    editor.finish(&started).ended(&["done"; 4]);
    for (job, rule) in [("First job", "Use tabs."), ("Next job", "Use spaces.")] {
        let requests = requests_of(&project, job);
        assert_eq!(requests.iter().filter(|request| request.to_string().contains(rule)).count(), 2, "{job}");
    }
}

#[test]
fn eight_tasks_run_at_once_and_more_wait_their_turn() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply((0..9).map(|_| task("Same job", json!({}))));
    (0..9).for_each(|number| project.reply([gate(&format!("at-{number}")), gate("go"), say("fine")]));
    let started = editor.begin(json!({}));
    (0..8).for_each(|number| project.model.wait_at(&format!("at-{number}")));
    let listed = editor.request("emendo/history", json!({"sessionId": started["sessionId"]}))["tasks"].to_string();
    assert_eq!((listed.matches("Waiting for a free place").count(), project.model.requests().len()), (1, 9));
    (0..9).for_each(|number| project.model.open(&format!("at-{number}")));
    project.model.open("go");
    editor.finish(&started).ended(&["done"; 9]);
}

#[test]
fn a_directive_reaches_a_running_task_whose_end_wakes_its_parent() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([background("Survey it")]);
    project.reply([when("Survey it"), gate("held"), read("a.py")]);
    let turn = editor.chat(json!({})).ended(&["done"]);
    project.model.wait_at("held");
    editor.act([tasks("direct", "t1", "Only area"), tasks("list", "", "")]).ended(&["done", "done"]);
    assert_has(project.last_told("tool"), "t1 (coder: Survey it) is running");
    editor.slash(&turn, "/tasks direct 1 And be Brief");
    assert_has(editor.refusal("emendo/rewind", json!({"sessionId": turn.session, "turnId": turn.id})), "still working");

    project.reply([when("And be Brief"), say("It adds.")]);
    project.reply([when("It adds."), say("So it is wrong.")]);
    project.model.open("held");
    assert_eq!(woken(&editor).text_of("assistant_text_delta"), "So it is wrong.");
    let timeline = string(&editor.slash(&turn, "/tasks show t1")[0]["text"]);
    assert_eq!(
        timeline,
        "**t1** · coder · done\n\n> Survey it\n\n- ✓ Reading a.py\n\n> Only area\n\n> And be Brief\n\nIt adds."
    );

    // One that has ended goes on from where it was.
    editor.slash(&turn, "/tasks direct t1 Now half");
    woken(&editor);
    assert_has(requests_of(&project, "Survey it").pop().unwrap(), "It adds.");
}

#[test]
fn a_report_joins_the_turn_that_is_running() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([background("Count")]);
    project.reply([when("has started"), gate("parent"), say("Waiting.")]);
    project.reply([when("Count"), gate("child"), say("Seven.")]);
    let started = editor.begin(json!({}));
    project.model.wait_at("parent");
    project.model.open("child");
    editor.until_message("emendo/event", |event| event["tasks"][0]["status"] == "done");
    project.model.open("parent");
    let turn = editor.finish(&started);
    assert_has(project.last_told("user"), "Seven.");
    assert_eq!(list(&editor.history_of(&turn)["turns"]).len(), 1);
}

#[test]
fn a_script_waits_for_its_background_tasks() {
    let project = Project::new(&[]);
    project.reply([background("Make it")]);
    project.reply([when("has started"), say("Started.")]);
    project.reply([when("Make it"), with(write("made.txt", "slowly\n"), json!({"step": 4, "delayMs": 20}))]);
    project.reply([when("is done. What follows"), say("All made.")]);
    assert_has(project.emendo(&["run", "go"]).exits(0).stdout, "All made.");
    assert_eq!(project.read("made.txt"), "slowly\n");
}

#[test]
fn a_woken_turn_keeps_to_a_mode_that_was_chosen_with_no_message() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([background("Behind")]);
    project.reply([when("Behind"), gate("held"), say("Found it.")]);
    let turn = editor.chat(json!({}));
    project.model.wait_at("held");
    editor.slash(&turn, "/ask");
    project.reply([when("Found it."), write("a.txt", "text\n")]);
    project.model.open("held");
    woken(&editor).ended(&["failed"]);
    assert!(project.tree().is_empty());
}

#[test]
fn a_chosen_mode_outlives_a_restart_and_gives_way_to_the_next_messages() {
    let project = Project::new(&[]);
    let first = Editor::start(&project, Kind::Extension, &[]);
    let turn = first.chat(json!({}));
    first.slash(&turn, "/ask");
    drop(first);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let mode = || editor.request("emendo/history", json!({"sessionId": turn.session}))["mode"].take();
    assert_eq!(mode(), "ask");
    editor.chat(json!({"sessionId": turn.session, "mode": "plan"}));
    assert_eq!(mode(), "plan");
}

#[test]
fn a_task_is_cancelled_with_the_turn_that_waits_for_it_or_by_itself_and_wakes_nobody() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([background("Behind"), task("In front", json!({}))]);
    project.reply([when("Behind"), gate("behind")]);
    project.reply([when("In front"), gate("front")]);
    let started = editor.begin(json!({}));
    ["behind", "front"].iter().for_each(|name| project.model.wait_at(name));
    let turn = editor.cancel(&started).ended(&["done", "cancelled"]);
    assert_eq!(statuses(&editor, &turn), ["running", "cancelled"]);
    editor.slash(&turn, "/tasks cancel t1");
    assert_eq!(editor.history_of(&turn)["running"], false);
    editor.chat(json!({}));
    assert_has(project.last_told("user"), "t1 (coder: Behind) is cancelled");
}

#[test]
fn a_task_that_a_kill_interrupted_says_so_and_is_deleted_with_its_session() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let turn = editor.chat(json!({}));
    project.reply([gate("held")]);
    editor.slash(&turn, "/task explorer Find 榅桲");
    project.model.wait_at("held");
    drop(editor);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let task = &editor.history_of(&turn)["tasks"][0];
    assert_eq!((&task["agent"], &task["status"]), (&json!("explorer"), &json!("failed")));
    editor.slash(&turn, &format!("/delete {} yes", turn.session));
    let stored = [project.bytes("../home/emendo.db"), project.bytes("../home/emendo.db-wal")].concat();
    assert_lacks(String::from_utf8_lossy(&stored), "榅桲");
}

#[test]
fn a_task_has_no_right_that_its_parent_or_its_agent_lacks() {
    let project = Project::shapes();
    add_agent(&project, "lead", "---\ntools: read, task, grep\n---\n");
    add_agent(&project, "hand", "---\ntools: [read, edit]\nmode: agent\n---\n");
    let attempt = |flags: &[&str], agent: &str, act: Value| {
        project.reply([task("Try it", json!({"agent": agent}))]);
        project.reply([act]);
        project.run(flags).ended(&["done"]);
        assert_eq!(project.tree()["a.py"], Project::shapes().tree()["a.py"]);
        string(&valid_messages(&requests_of(&project, "Try it").pop().unwrap()).pop().unwrap()["content"])
    };
    assert_has(attempt(&["--yes", "--mode", "ask"], "hand", fix(0)), "only reads");
    assert_has(attempt(&["--yes"], "explorer", fix(0)), "only reads");
    assert_has(attempt(&["--yes", "--agent", "lead"], "hand", fix(0)), "Its tools are: read.");
    assert_has(attempt(&["--yes"], "coder", task("Deeper", json!({}))), "cannot plan or delegate");
    assert_has(attempt(&[], "coder", shell("mkdir made")), "nobody is here");
}

#[test]
fn ask_mode_cannot_write_through_a_directive_or_a_task_of_the_users() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([background("Behind")]);
    project.reply([when("Behind"), gate("held")]);
    let turn = editor.chat(json!({}));
    project.model.wait_at("held");
    project.reply([tasks("direct", "t1", "Now edit")]);
    editor.chat(json!({"mode": "ask"})).ended(&["failed"]);
    editor.chat(json!({}));
    project.reply([when("Mend it"), fix(0)]);
    project.reply([when("is done. What follows"), fix(1)]);
    editor.slash_with(&turn, "/task Mend it", json!({"mode": "ask"}));
    woken(&editor).ended(&["failed"]);
    assert_eq!(project.read("a.py"), SHAPES);
}

#[cfg(unix)]
#[test]
fn a_task_asks_in_its_parents_session_and_stops_at_its_own_limit() {
    let project = Project::shapes();
    add_agent(&project, "brief", "---\nmax_rounds: 2\n---\n");
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([task("Make it", json!({"agent": "brief"}))]);
    project.reply([shell("mkdir made")]);
    project.reply([read("a.py")]);
    let started = editor.begin(json!({}));
    let asked = editor.answer("allow");
    assert_eq!(
        (&asked["sessionId"], &asked["title"]),
        (&started["sessionId"], &json!("Task t1 (brief): Run this command?"))
    );
    assert_eq!(editor.finish(&started).ended(&["failed"]).outcome(), "end");
    assert_has(project.last_told("tool"), "stopped at a limit");
    assert!(project.exists("made"));
}

#[test]
fn an_agents_file_sets_its_model_and_words_and_is_read_afresh() {
    let project = Project::new(&[]);
    let front = "---\ndescription: Counts beans\nmodel: compatible/other\ntemperature: 0.25\ntools: read\n---\n";
    add_agent(&project, "Counter", &format!("{front}You are {{{{ model }}}} on {{{{date}}}}. {{{{kept}}}}"));
    add_agent(&project, "broken", "---\nmode: fast\n---\n");
    let editor = Editor::start(&project, Kind::Extension, &[]);
    project.reply([
        call("find_tools", json!({"query": "delegate to a sub-agent"})),
        task("Count", json!({"agent": "counter"})),
    ]);
    let turn = editor.chat(json!({}));
    assert_has(&project.told("tool")[0], "- agent counter: Counts beans");
    let request = requests_of(&project, "Count").remove(0);
    assert_eq!((&request["model"], &request["temperature"]), (&json!("other"), &json!(0.25)));
    assert_has(&request["messages"][0], "You are compatible/other on 20");
    assert_has(&request["messages"][0], "{{kept}}");
    assert_lacks(&request["tools"], "\"shell\"");

    assert_has(&editor.slash(&turn, "/agents")[0]["text"], "mode must be ask, plan or agent");
    assert_has(editor.slash_refusal(&turn, "/agents nobody"), "coder, counter, explorer");
    editor.slash(&turn, "/agents counter");
    editor.act([write("a", "a")]).ended(&["failed"]);
    let request = project.model.requests().pop().unwrap();
    assert_eq!((&request["model"], &request["tools"]), (&json!("other"), &project.model.requests()[0]["tools"]));
    editor.chat(json!({}));
    assert_eq!(project.last_told("user"), "go");
    add_agent(&project, "Counter", "Count peas.");
    editor.chat(json!({}));
    assert_has(project.last_told("user"), "Count peas.");
}

#[test]
fn a_projects_agents_count_only_while_it_is_trusted() {
    let project = Project::new(&[(".emendo/agents/writer.md", "Write in rhyme.")]);
    let is_used = || {
        project.run(&["--agent", "writer"]);
        project.last_told("user").contains("rhyme")
    };
    assert!(!is_used());
    project.emendo(&["trust", "--yes"]).exits(0);
    assert!(is_used());
    project.write(".emendo/agents/writer.md", "Write in rhyme, loudly.");
    assert!(!is_used());
}

#[test]
fn a_rule_picks_the_agent_and_tells_the_model_only_of_a_change() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    for (text, agent) in [
        ("Fix the bug", None),
        ("润色这篇文档", Some("writer")),
        ("shorter", None),
        ("Now fix the test", Some("coder")),
    ] {
        editor.chat(json!({"text": text}));
        let told = project.last_told("user");
        assert_eq!(told.split_once("as the agent ").and_then(|(_, rest)| rest.split(' ').next()), agent, "{told}");
    }
}

#[test]
fn a_second_model_marks_lines_until_the_first_mends_them() {
    let project = Project::new(&[("a.py", SHAPES), (".env", "OLD=1\n")]);
    project.configure("[agent]\nreview_model = 'compatible/critic'");
    let editor = Editor::start(&project, Kind::Extension, &["a.py"]);
    project.reply([edit("a.py", "w + h", "w - h"), edit(".env", "OLD=1", "TOKEN=hush")]);
    let started = editor.begin(json!({"text": "mend area"}));
    editor.answer("allow");
    let turn = editor.finish(&started).ended(&["done", "done"]);
    project
        .reply([say("- a.py:5: It subtracts.\n- `a.py:9`: So is this.\n- a.py:99: No such line.\n- .env:1: Secret.")]);
    project.reply([edit("a.py", "    return w - h", "    # Width by height.\n    return w * h")]);
    let reviewed = editor.slash_turn(&turn, "/review the maths").ended(&["done"]);

    let request = requests_of(&project, "The programmer asked").remove(0);
    assert_eq!((&request["model"], request.get("tools")), (&json!("critic"), None));
    let material = string(&request["messages"][1]["content"]);
    assert_has(&material, "    4   def area(w, h):\n      -     return w + h\n    5 +     return w - h\n    6   \n");
    assert_has(&material, "above all at: the maths");
    assert_lacks(material, "hush");
    assert_eq!(reviewed.of("second_opinion")[0]["model"], "compatible/critic");
    assert_has(project.last_told("user"), "It subtracts.");
    let lines = |event: &&Value| {
        list(&event["findings"]).iter().map(|found| found["range"]["start"]["line"].clone()).collect::<Value>()
    };
    assert_eq!(reviewed.of("findings_updated").iter().map(lines).collect::<Value>(), json!([[4, 8], [9]]));
    let published =
        editor.until_message("textDocument/publishDiagnostics", |params| list(&params["diagnostics"]).len() == 1);
    assert_eq!(published["diagnostics"][0]["message"], "So is this.");
    assert_eq!(editor.chat(json!({})).of("findings_updated")[0]["findings"], json!([]));
}

#[test]
fn the_setting_gets_every_answer_a_second_opinion_and_only_a_fault_costs_another_request() {
    let project = Project::new(&[]);
    project.configure("[agent]\nsecond_opinion = true");
    ["Five.", "**LGTM.**", "Six.", "Two and two are four.", "Four, then."]
        .iter()
        .for_each(|text| project.reply([say(text)]));
    assert_eq!(project.run(&[]).text_of("second_opinion"), "It found no fault.");
    assert_has(project.last_told("user"), "The assistant answered:\nFive.");
    assert_eq!(project.run(&[]).text_of("assistant_text_delta"), "Six.\n\nFour, then.");
    assert_eq!(project.model.requests().len(), 5);
}
