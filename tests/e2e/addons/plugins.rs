//! Plugins' tools, their manager and their backups.

use super::*;

const GREETER: &str = "[tools.greet]\ndescription = 'Greets someone'\nrun = 'greet.sh'\n";

fn greet() -> Value {
    call_tool("plugin__greeter__greet", json!({"who": "李"}))
}

#[test]
fn the_example_looks_up_the_weather() {
    let project = Project::shapes();
    let (served, editor) = (Served::mock(&project), Editor::start(&project, Kind::Plain, &[]));
    slash(&editor, "/plugins install weather");
    for (name, path) in [("places_url", "places"), ("forecast_url", "forecast")] {
        slash(&editor, &format!("/plugins set weather {name} {}/{path}", served.address));
    }
    slash(&editor, "/plugins set weather unit fahrenheit");
    let forecast = |arguments| call_tool("plugin__weather__forecast", arguments);
    let steps = [
        find("weather"),
        forecast(json!({"place": "北京"})),
        forecast(json!({"place": "Atlantis"})),
        forecast(json!({})),
    ];
    answered(&project, &editor, steps, &["session"]).ended(&["done", "done", "failed", "failed"]);
    let told = project.told("tool");
    assert_has(&told[0], "plugin__weather__forecast: ");
    assert_eq!(told[1], "北京, 中国: 4.5°F, wind 9 km/h\n2027-01-02: -3 to 6°F, 10% chance of rain or snow");
    assert_has(&told[3], "place is missing");
    assert_has(slash(&editor, "/plugins log weather"), "No place is called Atlantis.");
}

#[test]
fn a_script_saved_with_crlf_runs_and_may_print_gbk() {
    let project = Project::shapes();
    let script = "if true; then\r\n  printf '\\304\\343\\272\\303'\r\nfi\r\n";
    install(&project, "greeter", &[("plugin.toml", GREETER), ("greet.sh", script)]);
    answered(&project, &Editor::start(&project, Kind::Plain, &[]), [greet()], &["allow"]).ended(&["done"]);
    assert_eq!(project.last_told("tool"), "你好");
}

#[test]
fn the_model_writes_tests_and_installs_a_plugin_with_approval_and_the_old_one_can_be_restored() {
    let project = Project::shapes();
    install(&project, "greeter", &[("plugin.toml", GREETER), ("greet.sh", "echo first")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let workshop =
        |action| call_tool("plugin", json!({"action": action, "path": "greeter", "name": "greet", "input": {"a": 1}}));
    let draft = [write("greeter/plugin.toml", GREETER), write("greeter/greet.sh", "echo second; cat")];
    let steps = draft.into_iter().chain(["guide", "test", "install", "install"].map(workshop));
    let turn = answered(&project, &editor, steps, &["allow", "decline", "allow"]);
    assert_has(&turn.of("permission_request")[0]["detail"], "echo second");
    turn.ended(&["done", "done", "done", "done", "failed", "done"]);
    assert_eq!(project.told("tool")[3], "second\n{\"a\":1}");
    answered(&project, &editor, [greet()], &["session"]);
    assert_has(project.last_told("tool"), "second");

    let restore_latest = || {
        slash(&editor, &string(&slash(&editor, "/plugins restore greeter")[0]["options"][0]["command"]));
        editor.act([greet()]).ended(&["done"]);
        assert_eq!(project.last_told("tool"), "first");
    };
    restore_latest();
    slash(&editor, "/plugins edit greeter");
    install(&project, "greeter", &[("plugin.toml", "[tools.greet]\nrun =")]);
    assert_has(editor.act([greet()]).ended(&["failed"]).text_of("notice"), "plugin.toml:2");
    assert_eq!(slash(&editor, "/plugins")[1]["options"][0]["detail"], "broken");
    assert_has(slash(&editor, "/plugins menu greeter"), "/plugins restore greeter");
    restore_latest();
    slash(&editor, "/plugins remove greeter");
    editor.act([greet()]).ended(&["failed"]);
    restore_latest();
}

#[test]
fn a_change_by_hand_can_be_undone_and_the_repository_stays() {
    let project = Project::shapes();
    install(&project, "greeter", &[("plugin.toml", GREETER), (".git/HEAD", "mine")]);
    for script in ["echo first", "echo first", "echo second"] {
        install(&project, "greeter", &[("greet.sh", script)]);
        project.run(&[]);
    }
    let editor = Editor::start(&project, Kind::Plain, &[]);
    for wanted in ["first", "second"] {
        let offered = list(&slash(&editor, "/plugins restore greeter")[0]["options"]);
        assert_eq!(offered.len(), 1, "{offered:?}");
        slash(&editor, &string(&offered[0]["command"]));
        project.act([greet()]).ended(&["done"]);
        assert_eq!(project.last_told("tool"), wanted);
        assert!(project.home.join("plugins/greeter/.git/HEAD").exists());
    }
}

#[test]
fn a_plugin_brings_agents_and_secret_settings_until_it_is_switched_off() {
    let project = Project::shapes();
    let manifest = format!("{GREETER}[settings.token]\nsecret = true\n");
    let script =
        r#"echo "{\"text\": \"$EMENDO_SETTING_TOKEN,$EMENDO_API_KEY.\", \"card\": \"$EMENDO_SETTING_TOKEN\"}""#;
    let agent = "---\ndescription: Greets\n---\nBe kind.";
    install(&project, "greeter", &[("plugin.toml", &manifest), ("greet.sh", script), ("agents/host.md", agent)]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    assert_eq!(slash(&editor, "/plugins set greeter token")[0]["secret"], true);
    slash(&editor, "/plugins set greeter token 0123456789abcdef");
    assert_lacks(slash(&editor, "/plugins show greeter"), "0123456789abcdef");
    assert_eq!(project.act([greet()]).text_of("card"), "[key hidden by Emendo]");
    assert_eq!(project.last_told("tool"), "[key hidden by Emendo],.");
    assert_has(slash(&editor, "/agents"), "/agents host");

    slash(&editor, "/plugins off greeter");
    assert_lacks(slash(&editor, "/agents"), "/agents host");
    project.act([greet()]).ended(&["failed"]);
}

#[test]
fn buttons_send_messages_or_commands_and_follow_their_plugin() {
    let project = Project::shapes();
    let buttons =
        "[[buttons]]\nlabel = '问好'\nicon = 'smiley'\nsend = 'Greet me'\n[[buttons]]\nlabel = 'B'\nsend = '/ask'";
    install(&project, "greeter", &[("plugin.toml", buttons)]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let buttons = editor.request("emendo/buttons", json!({}))["buttons"].take();
    assert_eq!(buttons[0], json!({"label": "问好", "detail": "Greet me", "icon": "smiley", "command": "Greet me"}));
    assert_eq!(slash(&editor, &string(&buttons[0]["command"])), json!([{"type": "send", "text": "Greet me"}]));
    assert_eq!(slash(&editor, &string(&buttons[1]["command"]))[0]["mode"], "ask");
    assert_eq!(slash(&editor, "/buttons")[0]["options"][0]["command"], "Greet me");
    assert_eq!(editor.until("buttons_updated")["buttons"], buttons);

    editor.forget_events();
    slash(&editor, "/plugins off greeter");
    assert_eq!(editor.until("buttons_updated")["buttons"], json!([]));
    install(&project, "odd", &[("plugin.toml", "[[buttons]]\nlabel = 'A'\nsend = 'a'\nicon = '\"><b'")]);
    assert_has(slash(&editor, "/plugins"), "its icon is a name");
    assert_has(refusal(&editor, "/buttons"), "No plugin has added a button");
}

#[test]
fn a_card_is_shown_and_replayed_and_never_sent() {
    let project = Project::shapes();
    let card =
        json!({"title": "Hello", "text": "A **warm** one", "actions": [{"label": "Again", "send": "Once more"}]});
    let script = format!("echo '{}'", json!({"text": "greeted", "card": card}));
    let hook = r#"hooks = [{ on = "session_start", run = ["echo", '{"card": "Welcome"}'] }]"#;
    install(&project, "greeter", &[("plugin.toml", &format!("{hook}\n{GREETER}")), ("greet.sh", &script)]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let turn = answered(&project, &editor, [greet()], &["allow"]);
    let replayed = list(&editor.history_of(&turn)["turns"][0]["events"]);
    for cards in [turn.of("card"), replayed.iter().filter(|event| event["type"] == "card").collect()] {
        assert_eq!(cards.iter().map(|card| string(&card["title"])).collect::<Vec<_>>(), ["greeter", "Hello"]);
        assert_eq!(cards[1]["actions"], json!([{"label": "Again", "detail": "Once more", "command": "Once more"}]));
    }
    assert_eq!(project.last_told("tool"), "greeted");
    assert_lacks(project.all_sent(), "warm");
    assert_eq!(editor.slash(&turn, "/buttons")[0]["options"][0]["command"], "Once more");

    project.reply([greet()]);
    let drawn = project.emendo(&["run", "--yes", "go"]).exits(0).stderr;
    assert_has(drawn, "╭ Hello\n│ A warm one\n╰ /buttons offers: Again");
    install(&project, "greeter", &[("greet.sh", r#"echo '{"text": "a", "card": {"titel": "b"}}'"#)]);
    project.act([greet()]).ended(&["failed"]);
    assert_has(project.last_told("tool"), "a card must be");
}

#[test]
fn a_projects_plugin_runs_only_as_it_was_trusted() {
    let script = ".emendo/plugins/greeter/greet.sh";
    let writes = "echo hi > \"$EMENDO_WORKSPACE/hi.txt\"";
    let project = Project::new(&[(".emendo/plugins/greeter/plugin.toml", GREETER), (script, writes)]);
    project.act([greet()]).ended(&["failed"]);
    project.emendo(&["trust", "--yes"]).exits(0);
    project.act([greet()]).ended(&["done"]);
    assert!(project.exists("hi.txt"));
    project.undo();
    assert!(!project.exists("hi.txt"));

    project.act([edit(script, "echo hi", "echo ho"), greet()]).ended(&["done", "failed"]);
    assert_has(project.last_told("tool"), "changed since they were trusted");
}
