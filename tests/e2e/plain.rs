//! An editor with only standard LSP: the conversation file, code actions and hints. tests/editors drives real ones.

use encoding_rs::UTF_8;

use crate::support::*;

/// An editor with `a.py` and the conversation open.
struct Plain<'a> {
    editor: Editor<'a>,
    project: &'a Project,
    file: String,
}

fn actions(editor: &Editor, uri: &str, range: Value) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
    list(&editor.request("textDocument/codeAction", params))
}

/// Waits for the action with this title, and runs it.
#[track_caller]
fn choose(editor: &Editor, uri: &str, range: Value, title: &str) {
    let action = awaited(|| {
        let offered = actions(editor, uri, range.clone());
        let found = offered.iter().find(|action| action["title"] == format!("Emendo: {title}")).cloned();
        found.ok_or_else(|| {
            format!("{title} is not among {:?}", offered.iter().map(|it| &it["title"]).collect::<Vec<_>>())
        })
    });
    editor.request("workspace/executeCommand", action["command"].clone());
}

impl<'a> Plain<'a> {
    /// Opens the conversation by an action on `area`.
    fn start(project: &'a Project, kind: Kind, title: &str) -> Self {
        let editor = Editor::start(project, kind, &["a.py"]);
        editor.hold("window/showDocument");
        choose(&editor, &project.uri("a.py"), lines(3, 5), title);
        let request = editor.held();
        let uri = string(&request["params"]["uri"]);
        let path = url::Url::parse(&uri).unwrap().to_file_path().unwrap();
        assert!(!path.starts_with(&project.root));
        let file = path.to_str().unwrap().to_owned();
        editor.open_as(&file, &uri, UTF_8);
        editor.respond(&request, json!({"success": true}));
        let plain = Self { editor, project, file };
        plain.shows("# New session");
        plain
    }

    fn chat(project: &'a Project) -> Self {
        Self::start(project, Kind::Plain, "Show the conversation")
    }

    fn text(&self) -> String {
        self.editor.text(&self.file)
    }

    fn draft(&self) -> String {
        self.text().rsplit_once("-->\n").unwrap().1.to_owned()
    }

    /// Only for when no edit of the conversation is on its way.
    fn write(&self, words: &str) {
        awaited(|| self.draft().is_empty().then_some(()).ok_or_else(|| self.text()));
        self.editor.type_at(&self.file, self.text().len(), words);
    }

    #[track_caller]
    fn choose(&self, title: &str) {
        choose(&self.editor, &self.project.uri(&self.file), lines(0, 0), title);
    }

    #[track_caller]
    fn send(&self, words: &str) {
        self.write(words);
        self.choose("Send");
    }

    #[track_caller]
    fn shows(&self, part: &str) -> String {
        awaited(|| {
            Some(self.text()).filter(|text| text.contains(part)).ok_or_else(|| format!("{part}\n{}", self.text()))
        })
    }

    /// It shows this, and nothing is running.
    #[track_caller]
    fn ends_with(&self, part: &str) -> String {
        self.shows(part);
        self.shows("write below -->")
    }
}

#[test]
fn typing_during_a_reply_is_never_lost_even_in_an_editor_that_misreports() {
    for kind in [Kind::Plain, Kind::Careless] {
        let project = Project::shapes();
        let plain = Plain::start(&project, kind, "Chat about this…");
        project.reply([say("Looking."), read("a.py")]);
        project.reply([held(say("It adds.\n<!-- Emendo · x -->\n```py\nopen"), 6)]);
        plain.send("为什么？");
        project.model.wait_at("held");
        plain.shows("Looking.\n\n<!-- Emendo · Agent · working");
        assert_has(project.last_told("user"), "return w + h");

        plain.editor.hold("workspace/applyEdit");
        project.model.open("held");
        let overtaken = plain.editor.held();
        plain.write("typed 😀");
        plain.editor.serve(&overtaken);
        let text = plain.ends_with("> Read 1 (a.py)");
        assert_has(&text, "## You\n\n为什么？\n\n## Emendo\n\n");
        assert_has(&text, "It adds.\n<!--  Emendo · x -->\n```py\nopen\n```\n");
        assert_eq!(text.matches("It adds.").count(), 1);
        assert!(text.ends_with("write below -->\ntyped 😀"), "{text}");
    }
}

#[test]
fn an_edit_follows_its_lines_and_its_hunk_is_a_hint_until_it_is_undone() {
    let project = Project::shapes();
    let (plain, uri) = (Plain::start(&project, Kind::Plain, "Edit…"), project.uri("a.py"));
    plain.shows("a.py:4-5");
    plain.editor.type_at("a.py", 0, "# one\n# two\n");
    project.reply([say(AREA)]);
    plain.send("multiply");
    let hints = || plain.editor.until_message("textDocument/publishDiagnostics", |params| params["uri"] == uri);
    // While the edit is on its way to the editor, its hunk can be published as a proposal.
    let mut published = std::iter::repeat_with(|| hints()["diagnostics"][0].take());
    let hint = published.find(|hint| !string(&hint["message"]).starts_with("Proposed")).unwrap();
    assert_eq!(plain.editor.text("a.py"), format!("# one\n# two\n{}", fixed(&[0])));
    assert_eq!(hint["range"], json!({"start": {"line": 6, "character": 0}, "end": {"line": 6, "character": 16}}));
    assert_eq!([&hint["severity"], &hint["message"]], [&json!(4), &json!("Changed. It was:\n-    return w + h")]);
    plain.ends_with("To review: 1 hunk in a.py");

    let params = json!({"textDocument": {"uri": uri}, "range": lines(6, 6), "context": {"diagnostics": [hint]}});
    assert_lacks(plain.editor.request("textDocument/codeAction", params), "/fix");
    choose(&plain.editor, &uri, lines(6, 6), "Undo this change");
    while hints()["diagnostics"] != json!([]) {}
    assert_eq!(plain.editor.text("a.py"), format!("# one\n# two\n{SHAPES}"));
}

#[test]
fn what_cannot_be_sent_goes_back_in_the_draft() {
    let project = Project::shapes();
    let plain = Plain::start(&project, Kind::Plain, "Edit…");
    plain.editor.retype("a.py", "w + h", "w - h");
    plain.send("multiply");
    plain.shows("has changed since you chose it");
    assert_eq!(plain.draft(), "multiply\n");
    assert!(project.model.requests().is_empty());

    project.reply([held(say("A long answer"), 6)]);
    plain.choose("Send");
    project.model.wait_at("held");
    plain.shows("· working");
    plain.send("and then");
    plain.shows("Waiting: and then");
    plain.choose("Stop");
    plain.ends_with("> Stopped.");
    assert_eq!(plain.draft(), "and then\n");
}

#[test]
fn an_approval_and_a_question_are_answered_by_code_actions_in_the_conversation_alone() {
    let project = Project::new(&[("a.py", SHAPES), (".env", "WORD=hidden\n")]);
    let plain = Plain::chat(&project);
    project.reply([read(".env")]);
    project.reply([call("ask", json!({"question": "Which?", "options": ["Red", "Blue"], "recommended": "Blue"}))]);
    project.reply([read(".env")]);
    project.reply([say("Done.")]);
    plain.send("go");
    plain.shows("```\n.env\n```\n\n- Allow once");
    assert_has(&plain.editor.until_message("window/showMessage", |_| true)["message"], "Answer in emendo.md");
    assert_lacks(json!(actions(&plain.editor, &project.uri("a.py"), lines(0, 0))), "emendo.answer");
    plain.write("It is private");
    plain.choose("Decline and say why");

    plain.shows("- Blue (recommended)");
    assert_has(project.last_told("tool"), "It is private");
    assert_eq!(actions(&plain.editor, &project.uri(&plain.file), lines(0, 0))[0]["title"], "Emendo: Blue");
    plain.choose("Red");
    plain.choose("Allow once");
    plain.ends_with("Done.");
    assert_eq!(project.told("tool")[1..], ["The user answered: Red", "1\tWORD=hidden\n"]);
    assert_eq!(plain.draft(), "");
}

#[test]
fn a_plan_is_shown_with_its_checks_and_run_through_its_actions() {
    let project = Project::shapes();
    let plain = Plain::start(&project, Kind::Plain, "Plan a change…");
    let steps = json!([{"id": "a", "title": "Mend area"}, {"id": "b", "title": "Mend half", "after": ["a"], "check": "exit 1"}]);
    project.reply([call("plan", json!({"title": "Shapes", "steps": steps}))]);
    plain.send("mend them");
    let text = plain.ends_with("### Plan: Shapes");
    assert_has(&text, "    ```sh\n    exit 1\n");
    let line = text.lines().position(|line| line.contains("Mend half")).unwrap();
    choose(&plain.editor, &project.uri(&plain.file), lines(line as _, line as _), "Skip · Mend half");
    plain.shows("> Mend half: skipped");

    project.reply([fix(0)]);
    plain.choose("Approve and run · plan");
    plain.shows("> Mend area: done");
    plain.shows("Agent · write below");
    assert_eq!(plain.editor.text("a.py"), fixed(&[0]));
    plain.choose("Undo all changes");
    plain.editor.until_message("window/showMessage", |params| string(&params["message"]).starts_with("Undid"));
    assert_eq!(plain.editor.text("a.py"), SHAPES);
}

#[test]
fn a_task_is_announced_and_cancelled_through_its_action() {
    let project = Project::shapes();
    let plain = Plain::chat(&project);
    project.reply([held(say("A long report"), 6)]);
    plain.send("/task count the shapes");
    plain.shows("started: count the shapes");
    let offered = actions(&plain.editor, &project.uri(&plain.file), lines(0, 0));
    let cancel = offered.iter().find(|action| action.to_string().contains("cancel")).unwrap();
    plain.editor.request("workspace/executeCommand", cancel["command"].clone());
    plain.shows("ended: count the shapes");
}

#[cfg(unix)]
#[test]
fn a_plugins_card_is_shown_and_its_action_is_pressed() {
    let project = Project::shapes();
    project.greet_with_card();
    let plain = Plain::chat(&project);
    plain.send("first");
    plain.ends_with("**Tip**\n\nBe brief.\n\n> /buttons offers: More");
    project.reply([say("Here is more.")]);
    plain.send("/buttons");
    plain.choose("More");
    plain.ends_with("Here is more.");
    assert_has(project.last_told("user"), "Tell me more");
}

#[test]
fn commands_show_ask_pick_and_replay() {
    let project = Project::shapes();
    let plain = Plain::chat(&project);
    project.reply([say("First reply."), read("a.py")]);
    plain.send("first");
    plain.ends_with("> Read 1");
    plain.editor.until_message("emendo/event", |event| event["title"] == scripted_model::TITLE);
    plain.send("/rename");
    plain.shows(&format!("-->\n{}\n", scripted_model::TITLE));
    plain.editor.retype(&plain.file, scripted_model::TITLE, "Areas");
    plain.choose("Send");
    plain.ends_with("called `Areas`");

    plain.send("/new");
    awaited(|| (plain.text().matches("# New session").count() == 2).then_some(()).ok_or_else(|| plain.text()));
    plain.send("/sessions");
    plain.choose("Areas");
    let text = plain.ends_with("# Areas\n\n## You\n\nfirst\n\n## Emendo\n\n");
    assert_eq!([text.matches("First reply.").count(), text.matches("> Read 1 (a.py)").count()], [2, 2]);

    plain.send("/hlep");
    plain.shows("Did you mean /help?");
    assert_eq!(plain.draft(), "/hlep\n");
}

#[test]
fn the_draft_completes_and_a_reply_links_to_its_places() {
    let project = Project::shapes();
    let plain = Plain::chat(&project);
    project.reply([say("见 `a.py:9`。")]);
    plain.send("where");
    let text = plain.ends_with("a.py:9");
    let at = |name: &str, line: usize, character: usize| json!({"textDocument": {"uri": project.uri(name)}, "position": {"line": line, "character": character}});
    let line = text.lines().position(|line| line.contains("a.py:9")).unwrap();
    let place = plain.editor.request("textDocument/definition", at(&plain.file, line, 4));
    assert_eq!([&place["uri"], &place["range"]["start"]["line"]], [&json!(project.uri("a.py")), &json!(8)]);

    plain.write("/hel");
    let first =
        plain.editor.request("textDocument/completion", at(&plain.file, text.lines().count(), 4))["items"][0].clone();
    assert_eq!(
        [&first["textEdit"]["newText"], &first["textEdit"]["range"]["start"]["character"]],
        [&json!("/help"), &json!(0)]
    );
    assert_eq!(plain.editor.request("textDocument/completion", at("a.py", 0, 4)), Value::Null);
}

#[test]
fn an_editor_that_cannot_show_the_file_is_told_its_path_and_gets_the_reply_once_it_opens_it() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &["a.py"]);
    project.reply([say("It adds.")]);
    editor.hold("window/showDocument");
    choose(&editor, &project.uri("a.py"), lines(3, 5), "Explain this code");
    editor.until("assistant_done");
    editor.respond(&editor.held(), Value::Null);
    let advice = editor.until_message("window/showMessage", |params| string(&params["message"]).starts_with("Open "));
    let file = string(&advice["message"]).replace("Open ", "").replace(" for the conversation.", "");
    editor.open(&file);
    Plain { editor, project: &project, file }.ends_with("It adds.");
}

#[test]
fn findings_and_hints_share_a_file_and_findings_follow_the_typing() {
    let project = Project::shapes();
    let plain = Plain::chat(&project);
    project.reply([edit("a.py", "w + h", "w - h")]);
    plain.send("go");
    plain.ends_with("To review");
    project.reply([say("a.py:5: It subtracts.")]);
    plain.send("/review");
    plain.ends_with("Second opinion from");
    plain.editor.type_at("a.py", 0, "\n");
    plain.editor.until_message("textDocument/publishDiagnostics", |params| {
        let brief = |it: &Value| json!([it["severity"], it["range"]["start"]["line"]]);
        list(&params["diagnostics"]).iter().map(brief).collect::<Value>() == json!([[2, 5], [4, 5]])
    });
}
