//! Getting a model ready.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::providers::canned::{Canned, replies, response};
use crate::support::*;

const GOOD: &str = "sk-good-0123456789abcdef";

/// Takes only [`GOOD`] if it `wants_key`, and repeats any other in its complaint.
fn relay(wants_key: bool) -> Canned {
    Canned::start(move |request| match &*request.path {
        _ if wants_key && !request.headers.contains(GOOD) => {
            response(401, "", &json!({"error": format!("Wrong key in {}", request.headers)}).to_string())
        }
        "/v1/models" => response(200, "", r#"{"data":[{"id":"big-70b"},{"id":"text-embedding-3-small"}]}"#),
        "/v1/chat/completions" if request.body.contains("big-70b") => response(200, "", &replies::saying("chat")),
        _ => response(404, "", "no such model"),
    })
}

/// The last effect of a command.
fn run(editor: &Editor, text: &str) -> Value {
    list(&editor.request("emendo/command", json!({"text": text}))["effects"]).pop().unwrap()
}

fn command_of(pick: &Value, label: &str) -> String {
    let option = list(&pick["options"]).into_iter().find(|option| string(&option["label"]).starts_with(label));
    string(&option.unwrap_or_else(|| panic!("no {label} in {pick}"))["command"])
}

fn choose(editor: &Editor, pick: &Value, label: &str) -> Value {
    run(editor, &command_of(pick, label))
}

fn answered(ask: &Value, text: &str) -> String {
    format!("{} {text}", string(&ask["command"]))
}

fn settings(project: &Project) -> String {
    fs::read_to_string(project.home.join("config.toml")).unwrap()
}

/// The terminal chat of someone with no model and no keychain. Gives all that it printed.
fn newcomer(project: &Project, lines: &[&str], variables: &[(&str, &str)]) -> String {
    let mut chat = project.command(&[]);
    for name in ["EMENDO_MODEL", "EMENDO_BASE_URL", "EMENDO_API_KEY"] {
        chat.env_remove(name);
    }
    chat.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", project.home.join("no-bus").display()));
    let mut chat = chat.envs(variables.iter().copied()).stdin(Stdio::piped()).spawn().unwrap();
    writeln!(chat.stdin.take().unwrap(), "{}", lines.join("\n")).unwrap();
    let Ran { stdout, stderr, .. } = Ran::of(chat);
    stdout + &stderr
}

#[cfg(target_os = "linux")]
#[test]
fn a_newcomer_with_no_keychain_gets_a_relay_working_and_the_key_is_never_written_or_shown() {
    const BAD: &str = "sk-bad-0123456789abcdef";
    let (project, server) = (Project::new(&[]), relay(true));
    assert_has(newcomer(&project, &["hello"], &[]), "/connect");
    let lines = ["/connect url", &server.url, "1", BAD, "1", GOOD, "1", &format!("hello {GOOD}")];
    let printed = newcomer(&project, &lines, &[]);
    for part in ["refused the API key", "is now the default", "lasts only until", "EMENDO_KEY_127_0_0_1"] {
        assert_has(&printed, part);
    }
    assert!(server.chats().iter().any(|request| request.body.contains("hello")));
    let everywhere = format!("{printed}{:?}", project.tree_of(&project.home));
    assert!(!everywhere.contains(GOOD) && !everywhere.contains(BAD), "{printed}");

    let variable = settings(&project).split('"').find(|part| part.starts_with("EMENDO_KEY")).unwrap().to_owned();
    assert_has(newcomer(&project, &["/connect status"], &[]), &format!("{variable} is not set"));
    assert_has(newcomer(&project, &["/test"], &[(&variable, GOOD)]), "answered in");
}

#[test]
fn a_running_server_is_found_and_becomes_the_default() {
    let (project, server) = (Project::new(&[]), relay(false));
    assert_has(newcomer(&project, &["/connect running"], &[]), "No server with a model");
    fs::write(project.home.join("config.toml"), format!("local.servers = ['{}']", server.url)).unwrap();
    assert_has(newcomer(&project, &["/connect running", "1"], &[]), "is now the default");
    assert_has(settings(&project), r#"model = "compatible/big-70b""#);
    assert_has(newcomer(&project, &["/connect status"], &[]), "compatible/big-70b");
}

#[test]
fn nothing_is_saved_until_a_model_answers_and_then_the_session_uses_it() {
    let (project, server) = (Project::new(&[]), relay(false));
    let (editor, before) = (Editor::start(&project, Kind::Extension, &[]), settings(&project));
    let address = choose(&editor, &run(&editor, "/connect"), "A relay");
    assert_eq!(run(&editor, &answered(&address, "no address")), address);
    let models = choose(&editor, &run(&editor, &answered(&address, &server.url)), "It needs no key");
    assert_eq!(list(&models["options"]).len(), 2, "{models}");
    let setback = run(&editor, &answered(&choose(&editor, &models, "Type"), "misspelt"));
    assert_eq!(settings(&project), before);

    let chosen = command_of(&choose(&editor, &setback, "Choose another"), "big-70b");
    let effects = editor.request("emendo/command", json!({"text": chosen}))["effects"].clone();
    assert_has(string(&effects[1]["text"]), "`EMENDO_MODEL` comes first");
    editor.chat(json!({"sessionId": effects[0]["sessionId"], "text": "marmalade"}));
    assert!(server.chats().iter().any(|request| request.body.contains("marmalade")));
    assert!(server.requests().iter().all(|request| !request.headers.contains(KEY)));
}

#[test]
fn a_key_goes_only_to_the_server_that_it_was_asked_for() {
    let (project, servers) = (Project::new(&[]), [relay(true), relay(true)]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let [first, second] = servers
        .each_ref()
        .map(|server| choose(&editor, &run(&editor, &format!("/connect url {}", server.url)), "Enter"));
    assert_eq!(first["secret"], true);
    for text in [answered(&first, GOOD), format!("/connect {GOOD}"), format!("/connect provider {GOOD}")] {
        assert!(!editor.refusal("emendo/command", json!({"text": text})).contains(GOOD));
    }
    assert_eq!(run(&editor, &answered(&second, "两个 words")), second);
    assert!(servers.iter().all(|server| server.requests().is_empty()));
    let name = choose(&editor, &run(&editor, &answered(&second, GOOD)), "Type");
    assert_eq!(run(&editor, &answered(&name, GOOD)), name);
}

#[test]
fn a_step_shows_progress_and_can_be_cancelled() {
    let project = Project::new(&[]);
    let (editor, before) = (Editor::start(&project, Kind::Extension, &[]), settings(&project));
    let key = run(&editor, &format!("/connect url {}", project.model.url()));
    let name = choose(&editor, &choose(&editor, &key, "It needs no key"), "Type");
    project.reply([json!({"gate": "never"}), json!({"status": 500, "body": ""})]);
    editor.forget_events();
    let testing = editor.send("emendo/command", json!({"text": answered(&name, "m")}));
    project.model.wait_at("never");
    editor.until_message("emendo/event", |event| event["text"] == "Testing the connection");
    assert_has(editor.refusal("emendo/command", json!({"text": "/connect running"})), "still running");
    editor.request("emendo/command", json!({"text": "/connect cancel"}));
    assert_has(string(&editor.response(testing)["result"]["effects"][0]["text"]), "Stopped");
    editor.until_message("emendo/event", |event| event["id"] == "connect" && event["percent"] == 100);
    assert_eq!(settings(&project), before);
}

#[test]
fn the_size_of_the_local_model_is_stated_before_anything_is_installed() {
    let listing = json!([{"path": "m-Q4_K_M.gguf", "size": 2_500_000_000u64}]).to_string();
    let (project, hub) = (Project::new(&[]), Canned::playing(vec![response(200, "", &listing)]));
    let variables = [("HF_ENDPOINT", &*hub.url), ("MAMBA_EXE", env!("CARGO_BIN_EXE_emendo"))];
    assert_has(newcomer(&project, &["/connect local"], &variables), "2.5 GB");
    assert!(hub.requests().len() == 1 && !project.home.join("local").exists());
}

#[test]
fn setup_nvim_writes_the_runtime_files_and_replaces_only_its_own() {
    let project = Project::new(&[("mine/init.lua", "-- mine")]);
    let setup = |arguments: &[&str]| {
        let mut command = project.command(&[&["setup", "nvim"], arguments].concat());
        Ran::of(command.env("XDG_DATA_HOME", project.path("data")).env("NVIM_APPNAME", "work").spawn().unwrap())
    };
    setup(&[]).exits(0);
    let plugin = format!("data/work{}/site/pack/emendo/start/emendo", if cfg!(windows) { "-data" } else { "" });
    let at = |name: &str| format!("{plugin}/{name}");
    let names = |folder: &std::path::Path| {
        let all = project.tree_of(folder).into_keys().filter(|name| name.contains('/') && !name.contains("/."));
        Vec::from_iter(all.filter(|name| !["tests/", "embed/", "."].iter().any(|not| name.starts_with(not))))
    };
    assert_eq!(names(&project.path(&plugin)), names(concat!(env!("CARGO_MANIFEST_DIR"), "/editors/nvim").as_ref()));
    assert!(!project.exists(&at("tests")));
    assert_has(project.read(&at("doc/tags")), "emendo.txt\temendo.txt\t/*emendo.txt*\n");

    let (fresh, list) = (project.read(&at("plugin/emendo.lua")), project.read(&at(".emendo-files")));
    ["plugin/emendo.lua", "plugin/old.lua", "notes.md", "../other"]
        .iter()
        .for_each(|name| project.write(&at(name), "earlier"));
    project.write(&at(".emendo-files"), list + "plugin/old.lua\n../other\n");
    setup(&[]).exits(0);
    assert_eq!(project.read(&at("plugin/emendo.lua")), fresh);
    assert_eq!(["plugin/old.lua", "notes.md", "../other"].map(|name| project.exists(&at(name))), [false, true, true]);

    assert_has(setup(&["--dir", "mine"]).exits(1).stderr, "left alone");
    assert_eq!(project.tree_of(&project.path("mine")).len(), 1);
    setup(&["--dir", "new"]).exits(0);
    assert_eq!(project.read("new/plugin/emendo.lua"), fresh);
}

#[test]
fn faults_of_syntax_and_of_the_system_are_in_the_chosen_language() {
    let project = Project::new(&[]);
    project.configure("language = 'zh'\nmodel = “ollama/a”");
    assert_has(project.emendo(&["doctor"]).exits(1).stdout, "config.toml:2: model: 文本须用英文引号括起");
    project.configure("language = 'zh'");
    assert_has(project.emendo(&["setup", "--gguf", "none.gguf"]).exits(1).stderr, "没有这个文件或文件夹");
}

#[test]
fn an_editor_is_told_the_default_model() {
    let project = Project::new(&[]);
    let editor = Editor::start(&project, Kind::Extension, &[]);
    let model = string(&editor.request("emendo/model", json!({}))["model"]);
    editor.chat(json!({}));
    assert_eq!(model, format!("compatible/{}", string(&project.model.requests()[0]["model"])));
}
