//! Managing sessions, and slash commands.

mod commands;
mod completions;
mod transfer;

use crate::support::*;

/// A chat as a door holds it: it sends commands, and follows them to other sessions.
struct Chat<'a> {
    editor: Editor<'a>,
    session: Value,
}

impl<'a> Chat<'a> {
    /// Sessions are named by their first words.
    fn start(project: &'a Project) -> Self {
        project.configure("[agent]\ntitles = false\n[memory]\nreflect_every = 0");
        Self::as_configured(project)
    }

    fn as_configured(project: &'a Project) -> Self {
        Self { editor: Editor::start(project, Kind::Extension, &[]), session: Value::Null }
    }

    #[track_caller]
    fn send(&mut self, text: &str) -> Turn {
        let turn = self.editor.chat(self.input(text));
        self.session = json!(turn.session);
        if self.history()["session"]["title"] == "" {
            let is_title = |event: &Value| event["sessionId"] == self.session && event["title"].as_str() > Some("");
            self.editor.until_message("emendo/event", is_title);
        }
        turn
    }

    fn input(&self, text: &str) -> Value {
        json!({"text": text, "sessionId": self.session})
    }

    #[track_caller]
    fn run(&mut self, command: &str) -> Vec<Value> {
        let effects = list(&self.editor.request("emendo/command", self.input(command))["effects"]);
        if let Some(open) = effects.iter().rfind(|effect| effect["type"] == "open_session") {
            self.session = open["sessionId"].clone();
        }
        effects
    }

    #[track_caller]
    fn effect(&mut self, command: &str, kind: &str) -> Value {
        let effects = self.run(command);
        let found = effects.iter().find(|effect| effect["type"] == kind);
        found.unwrap_or_else(|| panic!("no {kind} in {effects:?}")).clone()
    }

    #[track_caller]
    fn shown(&mut self, command: &str) -> String {
        string(&self.effect(command, "show")["text"])
    }

    /// The labels of its picker, if it shows one.
    #[track_caller]
    fn labels(&mut self, command: &str) -> Vec<String> {
        let options = self.run(command).into_iter().filter_map(|effect| effect["options"].as_array().cloned());
        options.flatten().map(|option| string(&option["label"])).collect()
    }

    /// The command behind an option of its picker.
    #[track_caller]
    fn option(&mut self, command: &str, label: &str) -> String {
        let options = list(&self.effect(command, "pick")["options"]);
        let found = options.iter().find(|option| option["label"] == label);
        string(&found.unwrap_or_else(|| panic!("no {label} in {options:?}"))["command"])
    }

    #[track_caller]
    fn choose(&mut self, command: &str, label: &str) -> Vec<Value> {
        let chosen = self.option(command, label);
        self.run(&chosen)
    }

    #[track_caller]
    fn refusal(&self, command: &str) -> String {
        self.editor.refusal("emendo/command", self.input(command))
    }

    fn history(&self) -> Value {
        self.editor.request("emendo/history", json!({"sessionId": self.session}))
    }

    fn messages(&self) -> Vec<String> {
        list(&self.history()["turns"]).iter().map(|turn| string(&turn["text"])).collect()
    }
}

#[test]
fn two_sessions_work_at_once_and_a_working_one_is_not_deleted() {
    let project = Project::shapes();
    let (mut chat, other_window) = (Chat::start(&project), Chat::start(&project));
    project.reply([held(say("a slow answer"), 3)]);
    let slow = chat.editor.begin(chat.input("slow question"));
    project.model.wait_at("held");
    assert_eq!(chat.send("quick question").outcome(), "end");
    assert_lacks(Value::from(project.messages()), "slow question");

    let options = chat.effect("/sessions", "pick")["options"].clone();
    assert_eq!([&options[0]["label"], &options[1]["label"]], ["quick question", "slow question"]);
    assert_has(&options[0]["detail"], "current · ");
    assert_has(&options[1]["detail"], "working · ");
    assert_has(&options[1]["detail"], " · 1 message");
    let delete = format!("/delete {} yes", string(&slow["sessionId"]));
    assert_has(chat.refusal(&delete), "still working");
    assert_has(other_window.refusal(&delete), "another window");

    project.model.open("held");
    chat.editor.finish(&slow);
    chat.run("/resume");
    assert_eq!(chat.history()["turns"][0]["events"][0]["text"], "a slow answer");
    chat.choose("/sessions", "quick question");
    assert_eq!(chat.messages(), ["quick question"]);
}

#[test]
fn search_finds_chinese_short_words_and_punctuation() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    let long = format!("{}问题出在缓存过期。{}", "先看看。".repeat(50), "再说说。".repeat(50));
    for (text, reply) in [("修复登录页面", &*long), ("Port to C++", "Use parseConfig -> \"OR\" 100%")] {
        project.reply([say(reply)]);
        chat.run("/new");
        chat.send(text);
    }
    chat.send("taken back");
    chat.run("/rewind 2 chat");
    for words in ["登录", "面", "缓存过期", "登录　过期"] {
        assert_eq!(chat.labels(&format!("/sessions {words}")), ["修复登录页面"], "{words}");
    }
    for words in ["c++", "CONFIG", "->", "%", "\"OR\"", "to use"] {
        assert_eq!(chat.labels(&format!("/sessions {words}")), ["Port to C++"], "{words}");
    }
    for words in ["登页", "登录 c++", "taken", "_", "a*", "NEAR(", "x\"y'z"] {
        assert_has(chat.shown(&format!("/sessions {words}")), "No session");
    }
    let detail = string(&chat.effect("/sessions 缓存", "pick")["options"][0]["detail"]);
    assert!(detail.contains("问题出在缓存过期") && detail.chars().count() < 120, "{detail}");
    chat.run("/rename 移植");
    assert_eq!(chat.labels("/sessions 移植 parse"), ["移植"]);
}

#[test]
fn a_title_is_asked_for_announced_and_shown_as_text() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    assert_has(chat.refusal("/rename x"), "no messages yet");
    chat.send("hello");
    assert_eq!(chat.effect("/rename", "ask")["command"], "/rename");
    assert_has(chat.shown("/rename ![a](b)\n`c`"), "`` ![a](b) `c` ``");
    chat.editor.until_message("emendo/event", |event| event["title"] == "![a](b) `c`");
    assert_eq!(chat.effect("/rename", "ask")["value"], "![a](b) `c`");
}

#[test]
fn a_session_of_another_workspace_is_out_of_reach() {
    let project = Project::new(&[("other/a.txt", "")]);
    let run = project.command(&["run", "--json", "elsewhere"]).current_dir(project.path("other")).spawn();
    let session = Ran::of(run.unwrap()).turn().session;
    let mut chat = Chat::start(&project);
    assert_has(chat.shown("/sessions"), "no sessions yet");
    assert_has(chat.refusal("/resume"), "no earlier session");
    assert_has(chat.refusal(&format!("/resume {session}")), "belongs to");
    assert_has(chat.refusal(&format!("/delete {session} yes")), "belongs to");
}

#[test]
fn deleting_erases_the_text_and_leaves_the_hunks() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    chat.send("another session");
    chat.run("/new");
    project.reply([say("the zebra reply"), fix(0), fix(1)]);
    let turn = chat.send("the zebra 斑马线 question");
    chat.send("a zebra to take back");
    chat.run("/rewind 2 chat");
    chat.run("/rename zebra title");
    let outputs = project.home.join("cache/commands").join(&turn.session);
    std::fs::create_dir_all(&outputs).unwrap();
    std::fs::write(outputs.join("1.log"), "zebra output").unwrap();

    assert!(chat.choose("/delete", "Cancel").is_empty());
    assert_eq!(chat.messages().len(), 1);
    chat.choose("/delete", "Delete");
    assert_eq!((chat.session.clone(), chat.labels("/sessions")), (Value::Null, vec!["another session".into()]));
    assert!(chat.labels("/sessions zebra").is_empty());
    let database = ["emendo.db", "emendo.db-wal"].map(|name| std::fs::read(project.home.join(name)).unwrap()).concat();
    let stored = String::from_utf8_lossy(&database);
    assert_eq!(["another session", "zebra", "斑马线"].map(|text| stored.contains(text)), [true, false, false]);
    // The index holds each three characters, less the bytes that they share with the entry before.
    assert_lacks(&stored, "马线");
    assert_eq!(chat.labels("/sessions another"), ["another session"]);
    assert!(!outputs.exists());
    assert_has(chat.editor.refusal("emendo/chat", json!({"text": "hi", "sessionId": turn.session})), "no session");

    chat.run("/redo");
    assert_eq!(chat.editor.states(&turn), ["applied", "applied"]);
    chat.editor.review("undo", json!({"sessionId": turn.session}));
    assert_eq!(project.read("a.py"), SHAPES);
    chat.run("/redo");
    assert_has(chat.shown("/keep"), "Kept 2 hunks");
    assert_eq!(project.read("a.py"), fixed(&[0, 1]));
}

#[test]
fn a_fork_goes_on_from_its_message_and_leaves_the_original() {
    let project = Project::shapes();
    let mut chat = Chat::start(&project);
    chat.run("/model compatible/chosen");
    chat.run("/think high");
    for text in ["first", "second", "third"] {
        project.reply([read("a.py")]);
        chat.send(text);
    }
    let (original, before) = (string(&chat.session), chat.history());
    assert_has(chat.refusal("/fork 4"), "has 3 messages");
    assert_eq!(chat.labels("/fork"), ["third", "second", "first"]);
    chat.choose("/fork", "second");
    assert_eq!(
        chat.history()["session"],
        json!({"title": "first (fork)", "model": "compatible/chosen (high)", "agent": "", "usage": ""})
    );
    chat.send("instead");
    assert_eq!(
        (chat.messages(), project.told("tool").len()),
        (["first", "second", "instead"].map(String::from).into(), 2)
    );
    assert_lacks(Value::from(project.messages()), "third");
    chat.run("/fork １");
    assert_eq!(chat.messages(), ["first"]);
    chat.run(&format!("/resume {original}"));
    assert_eq!(chat.history(), before);
}
