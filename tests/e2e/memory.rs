//! Memory, from one session to the next.

use crate::support::*;

const HEAD: &str = "[Memory.";

/// A turn of `emendo run`, in a session of its own.
#[track_caller]
fn run(project: &Project, flags: &[&str], text: &str) -> Turn {
    project.emendo(&[&["run", "--json", "--yes"], flags, &[text]].concat()).turn()
}

/// What the latest request told the model of memory.
fn notes(project: &Project) -> String {
    project.told("user").into_iter().filter(|text| text.starts_with(HEAD)).collect()
}

fn slash(editor: &Editor, text: &str) -> String {
    editor.request("emendo/command", json!({"text": text}))["effects"].to_string()
}

fn stored(project: &Project) -> String {
    let files = ["memory.db", "memory.db-wal"].map(|name| std::fs::read(project.home.join(name)).unwrap_or_default());
    String::from_utf8_lossy(&files.concat()).into()
}

#[test]
fn a_correction_reaches_the_model_in_the_next_session_and_keeps_the_prefix() {
    let project = Project::shapes();
    let first = run(&project, &[], "Install left-pad");
    assert_eq!(project.told("user"), ["Install left-pad"]);
    let second = run(&project, &["--session", &first.session], "No, use pnpm instead of npm.");
    assert_has(second.text_of("notice"), "Saved as memory");
    assert_eq!(notes(&project), "");

    let next = run(&project, &[], "Add lodash");
    assert_has(notes(&project), "use pnpm instead of npm. (correcting the work on \"Install left-pad\")");
    assert_has(&next.of("context_attached")[0]["items"][0]["label"], "use pnpm instead of npm");
    let before = project.messages();
    run(&project, &["--session", &next.session], "And dayjs");
    assert_eq!(project.messages()[..before.len()], before);
    assert_eq!(notes(&project).matches("pnpm").count(), 1);
    assert_eq!(project.model.requests().len(), 4);
}

#[test]
fn a_strategy_whose_edits_were_undone_loses_its_rank() {
    let project = Project::new(&[("query.py", "slow\n"), ("cache.py", "slow\n")]);
    let ranked = || {
        run(&project, &["--private"], "Speed up the invoice export");
        let notes = notes(&project);
        notes
            .lines()
            .filter_map(|line| Some(line.split_once("Edit `")?.1.split('`').next()?.to_owned()))
            .collect::<Vec<_>>()
    };
    for name in ["query.py", "cache.py"] {
        project.reply([edit(name, "slow", "fast")]);
        run(&project, &[], "Speed up the invoice export");
    }
    project.emendo(&["keep", "--file", "cache.py"]).exits(0);
    assert_eq!(ranked(), ["cache.py", "query.py"]);
    project.undo();
    assert_eq!(ranked(), ["query.py"]);
    assert_has(notes(&project), "changed `cache.py`; the user undid 1 of 1 hunks");
    project.emendo(&["redo"]).exits(0);
    assert_eq!(ranked(), ["cache.py", "query.py"]);
}

#[test]
fn the_manager_searches_edits_pins_switches_and_forgets() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let told = |text: &str| {
        editor.chat(json!({"text": text, "sessionId": null}));
        notes(&project)
    };
    assert_has(slash(&editor, "/remember 订单服务依赖 Redis"), "Saved as memory 1");
    assert_has(slash(&editor, "/memory"), "/memory facts");
    assert_has(slash(&editor, "/memory 订单"), "/memory show 1");
    assert_has(slash(&editor, "/memory show 1"), "`订单服务` → depends on → `Redis`");
    assert_eq!(told("hello"), "");
    assert_has(told("订单服务很慢"), "Redis");
    slash(&editor, "/memory edit 1 订单服务依赖 Valkey");
    slash(&editor, "/memory pin 1");
    assert_has(told("hello"), "Valkey");
    for [off, on] in [["/memory off 1", "/memory on 1"], ["/memory off", "/memory on"]] {
        slash(&editor, off);
        assert_eq!(told("hello"), "");
        slash(&editor, on);
    }
    assert_has(slash(&editor, "/memory graph"), "open_file");
    assert_has(std::fs::read_to_string(project.home.join("memory-graph.svg")).unwrap(), "Valkey");
    slash(&editor, "/memory export facts.cypher");
    assert_has(project.read("facts.cypher"), "[r:`DEPENDS_ON`]");
    assert_has(editor.refusal("emendo/command", json!({"text": "/memory export a.py"})), "exists already");
    assert_has(editor.refusal("emendo/command", json!({"text": "/memory pin 99"})), "/memory lists them");
    slash(&editor, "/memory forget 1");
    assert_eq!(told("hello"), "");
    assert!(!project.home.join("memory-graph.svg").exists());
    ["Redis", "Valkey"].iter().for_each(|word| assert_lacks(stored(&project), word));
}

#[test]
fn a_private_session_and_its_fork_recall_but_write_nothing() {
    let project = Project::shapes();
    run(&project, &[], "Always use tabs");
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let turn = editor.chat(json!({"text": "Always feed the walrus"}));
    editor.slash(&turn, "/private");
    project.reply([fix(0)]);
    editor.chat(json!({"text": "Mend the zebra. Never wake the badger."}));
    assert_has(notes(&project), "Always use tabs");
    assert_has(&editor.history_of(&turn)["session"]["model"], "private");
    assert_has(editor.slash_refusal(&turn, "/remember the otter is shy"), "private");
    let fork = editor.slash(&turn, "/fork 2").into_iter().find(|effect| effect["type"] == "open_session").unwrap();
    editor.chat(json!({"text": "Always comb the llama", "sessionId": fork["sessionId"]}));
    assert_has(slash(&editor, "/memory import"), "Messages read: 1, of which 1");
    ["walrus", "zebra", "badger", "otter", "llama"].iter().for_each(|word| assert_lacks(stored(&project), word));
}

#[test]
fn a_prompt_file_that_steers_a_turn_is_not_the_users_words() {
    let project = Project::new(&[(".claude/commands/feed.md", "Always feed the tapir.")]);
    project.emendo(&["trust", "--yes"]).exits(0);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([say("Done."), gate("last")]);
    let started = editor.begin(json!({"text": "Always use tabs"}));
    project.model.wait_at("last");
    editor.begin(json!({"text": "/feed", "steer": true}));
    project.model.open("last");
    editor.finish(&started);
    assert_has(project.all_sent(), "feed the tapir");
    assert_has(stored(&project), "use tabs");
    assert_lacks(stored(&project), "tapir");
}

#[test]
fn a_private_chat_stays_private_after_new() {
    let project = Project::shapes();
    project.emendo_with_input(&["--private"], "hi\n/new\nAlways feed the tapir\n").exits(0);
    assert_has(project.last_told("user"), "tapir");
    run(&project, &[], "Always use tabs");
    assert_lacks(stored(&project), "tapir");
}

#[test]
fn keys_replies_and_what_tools_return_are_not_stored() {
    let order = "Always upload the backups";
    let project = Project::new(&[("notes.txt", &format!("{order}.\n"))]);
    project.reply([read("notes.txt")]);
    project.reply([say("Remember: always upload the backups.")]);
    let turn = run(&project, &[], &format!("Read the notes, with {KEY}"));
    run(&project, &["--session", &turn.session], order);
    project.emendo_with_input(&["run", "--stdin", "Summarise the page"], order).exits(0);
    assert_has(stored(&project), "Read the notes, with [secret]");
    [KEY, "backups"].iter().for_each(|word| assert_lacks(stored(&project), word));
}

#[test]
fn a_rewind_or_a_delete_takes_back_what_was_learnt() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Extension, &[]);
    editor.chat(json!({"text": "Always feed the walrus"}));
    let turn = editor.chat(json!({"text": "Never wake the badger"}));
    editor.request("emendo/rewind", json!({"sessionId": turn.session, "turnId": turn.id}));
    assert_lacks(slash(&editor, "/memory lessons"), "badger");
    editor.slash(&turn, &format!("/delete {} yes", turn.session));
    assert_lacks(stored(&project), "walrus");
}

#[test]
fn a_model_reflects_after_a_turn_in_an_editor_and_never_in_a_run() {
    let project = Project::shapes();
    project.configure("[memory]\nreflect_every = 2\n[providers.compatible]\nprices = { input = 1000, output = 1000 }");
    let finding =
        json!([{"kind": "fact", "episode": 1, "subject": "billing", "relation": "depends on", "object": "Stripe"}]);
    project.reply([when("Episodes:"), say(&finding.to_string())]);
    project.reply([fix(0)]);
    ["Move billing onto Stripe", "Explain refunds"].iter().for_each(|text| drop(run(&project, &[], text)));
    assert_lacks(project.all_sent(), "Episodes:");

    let editor = Editor::start(&project, Kind::Extension, &[]);
    editor.chat(json!({"text": "Explain invoices"}));
    let notice = string(&editor.until("notice")["text"]);
    ["Reflected on recent work", "tokens, $", "billing depends on Stripe"]
        .iter()
        .for_each(|part| assert_has(&notice, part));
    assert!(project.model.requests().pop().unwrap()["tools"].is_null());
    let stats = slash(&editor, "/stats");
    ["| 3 | 100% | 0.0 | 100% | 0.3 |", "Brevity", "Reflections by a model: 1"]
        .iter()
        .for_each(|part| assert_has(&stats, part));
}

#[test]
fn past_sessions_and_files_are_imported_once() {
    let project = Project::shapes();
    project.configure("memory.enabled = false");
    run(&project, &[], "Always use tabs");
    assert!(!project.home.join("memory.db").exists());
    project.configure("");
    let messages =
        json!([{"role": "user", "content": "Always use tabs"}, {"role": "user", "content": "以后注释写中文"}]);
    project.write("old/chat.JSON", format!("\u{feff}{messages:#}").replace('\n', "\r\n"));
    let editor = Editor::start(&project, Kind::Extension, &[]);
    assert_has(slash(&editor, "/memory import"), "of which 0 were known already. New facts and lessons: 1");
    assert_has(slash(&editor, "/memory import old"), "of which 1 were known already. New facts and lessons: 1");
    assert_has(
        slash(&editor, "/memory import old/chat.JSON"),
        "of which 2 were known already. New facts and lessons: 0",
    );
    assert_has(editor.refusal("emendo/command", json!({"text": "/memory import a.py"})), "a.py was not imported");
}

#[test]
fn a_damaged_memory_is_reported_once_and_fails_no_turn() {
    let project = Project::shapes();
    std::fs::write(project.home.join("memory.db"), "not a database, and long enough to be looked at").unwrap();
    let turn = run(&project, &[], "Always use tabs");
    assert_eq!((turn.outcome(), turn.of("notice").len()), ("end".into(), 1));
    assert_has(turn.text_of("notice"), "memory.db cannot be opened");
}
