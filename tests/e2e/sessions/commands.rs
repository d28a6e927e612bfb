//! Reading commands, and those that do not manage sessions.

use super::*;

#[test]
fn commands_are_told_from_messages_however_they_are_typed() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    for text in ["/usr/bin/x is missing", "/ask/me.py", "// a comment", "/ 2 is wrong", "/文档/a.txt", "/help.md"] {
        assert_eq!(chat.run(text), [json!({"type": "send", "text": text})]);
    }
    for text in ["/ask 为什么？", "／ＡＳＫ　为什么？", "、ask为什么？", " /Ask\n为什么？\n"] {
        let effects = [json!({"type": "set_mode", "mode": "ask"}), json!({"type": "send", "text": "为什么？"})];
        assert_eq!(chat.run(text), effects, "{text}");
    }
    assert_eq!(chat.run("/plan"), [json!({"type": "set_mode", "mode": "plan"})]);
    assert_has(chat.refusal("/modle x"), "Did you mean /model?");
    assert_lacks(chat.refusal("/frobnicate"), "Did you mean");
    assert_has(chat.refusal("/new things are needed"), "takes nothing");
    assert_has(chat.refusal("/continue"), "no messages yet");
    chat.send("hello");
    assert_eq!(chat.effect("/continue", "send")["text"], "Continue.");
}

#[test]
fn the_manual_has_every_command_as_help_gives_it() {
    let project = Project::shapes();
    let (help, manual) = (Chat::start(&project).shown("/help"), include_str!("../../../docs/sessions.md"));
    let synopses: Vec<&str> = help.lines().filter_map(|line| line.strip_prefix("- `")?.split('`').next()).collect();
    assert_eq!(synopses.len(), manual.matches("\n| `/").count());
    for synopsis in synopses {
        assert_has(manual, &format!("\n| `{}` |", synopsis.replace('|', "\\|")));
    }
}

#[test]
fn commands_answer_in_chinese() {
    let project = Project::shapes();
    project.configure("language = \"zh\"\n[agent]\ntitles = false");
    let mut chat = Chat::as_configured(&project);
    project.reply([fix(0)]);
    chat.send("修一下");
    assert_has(chat.shown("/help"), "`/sessions [关键词]` 选择会话");
    assert_has(chat.refusal("/modle"), "你是想用 /model 吗？");
    assert_has(&chat.effect("/sessions", "pick")["options"][0]["detail"], "1 条消息");
    assert_eq!(chat.shown("/undo"), "已撤销 1 个修改块（a.py）。");
    assert_has(chat.shown("/usage"), "| **整个会话** | 2 |");
}

#[test]
fn a_session_has_its_own_model_which_can_become_the_default() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    assert_has(chat.refusal("/model nonsense"), "provider/model");
    assert_has(chat.refusal("/think hard"), "off, low, medium, high or default");
    assert_has(chat.shown("/model Compatible/Other"), "`compatible/Other`");
    chat.choose("/think", "low");
    chat.editor.until_message("emendo/event", |event| event["model"] == "compatible/Other (low)");
    let asked = |chat: &mut Chat| {
        chat.send("hello");
        project.model.requests().pop().unwrap()["model"].clone()
    };
    assert_eq!(asked(&mut chat), "Other");
    assert_has(chat.shown("/test"), "compatible/Other");

    let saved = chat.choose("/model", "Make this session's model the default");
    assert_has(&saved[0]["text"], "`EMENDO_MODEL` comes first");
    assert_has(std::fs::read_to_string(project.home.join("config.toml")).unwrap(), "model = \"compatible/Other\"");
    chat.run("/think default");
    chat.run("/model default");
    assert_eq!(asked(&mut chat), "scripted");
    assert_eq!(chat.history()["session"]["model"], "compatible/scripted");
}

#[test]
fn usage_adds_up_and_stays_short() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    assert_has(chat.shown("/usage"), "no request yet");
    (1..=18).for_each(|number| drop(chat.send(&format!("a|b {number}"))));
    chat.run("/rewind 18 chat");
    let usage = chat.shown("/usage");
    for part in ["| Earlier turns | 3 |", "| 17. a\\|b 17 | 1 |", "| (rewound) | 1 |", "| **Session** | 18 |"] {
        assert_has(&usage, part);
    }
    assert_eq!(usage.matches("| compatible/scripted |").count(), 15);
}

#[test]
fn changes_are_shown_kept_undone_and_rewound() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    let turns = [0, 1].map(|index| {
        project.reply([fix(index)]);
        chat.send(&format!("fix {index}"))
    });
    let (changes, second) = (chat.shown("/changes"), string(&chat.editor.hunks(&turns[1])[0]["id"]));
    assert_has(&changes, "`a.py`\n\n```diff\n");
    assert_has(&changes, "-    return x / 3\n+    return x / 2\n");
    assert_has(&changes, &format!("- hunk {second} at line 9: applied"));
    assert_eq!(chat.shown("/undo"), "Undid 1 hunk in a.py.");
    assert_eq!(project.read("a.py"), fixed(&[0]));
    chat.run(&format!("/apply {second}"));
    assert_eq!(chat.shown("/keep"), "Kept 2 hunks in a.py.");
    assert_has(chat.shown("/changes"), "no changes");

    let rewind = chat.option("/rewind", "fix 1");
    assert_has(chat.shown(&rewind), "+    return x / 3\n");
    assert!(chat.choose(&rewind, "Cancel").is_empty());
    assert_eq!(chat.choose(&rewind, "Both chat and files").pop().unwrap(), json!({"type": "draft", "text": "fix 1"}));
    assert_eq!((project.read("a.py"), chat.messages().len()), (fixed(&[0]), 1));
    chat.effect("/redo", "open_session");
    assert_eq!((project.read("a.py"), chat.messages().len()), (fixed(&[0, 1]), 2));
}

#[test]
fn a_permission_is_taken_back_from_the_list() {
    let project = Project::new(&[("../outside.txt", "text")]);
    let mut chat = Chat::start(&project);
    project.reply([read("../outside.txt")]);
    let started = chat.editor.begin(chat.input("read it"));
    chat.editor.answer("session");
    chat.session = json!(chat.editor.finish(&started).session);
    let label = chat.labels("/permissions").remove(0);
    chat.choose("/permissions", &label);
    assert_has(chat.shown("/permissions"), "allowed nothing");
}

#[test]
fn settings_open_even_when_they_are_faulty_or_missing() {
    let project = Project::shapes();
    let (mut chat, file) = (Chat::start(&project), project.home.join("config.toml"));
    std::fs::write(&file, "not toml").unwrap();
    assert_has(&chat.effect("/settings", "open_file")["uri"], "/home/config.toml");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "not toml");
    std::fs::remove_file(&file).unwrap();
    chat.run("/settings");
    assert!(file.is_file());
}
