//! A server's life, and what it may do.

use std::time::{Duration, Instant};

use super::*;

fn mock(words: &[&str]) -> Value {
    json!({"command": *PYTHON, "args": ([&[fixture("server.py").to_str().unwrap()][..], words].concat())})
}

fn with_mock() -> Project {
    let project = Project::shapes();
    define(&project, json!({"mock": mock(&[])}));
    project
}

fn tool(name: &str) -> Value {
    call_tool(&format!("mcp__mock__{name}"), json!({}))
}

fn has_started(project: &Project) -> bool {
    fs::read_dir(project.home.join("logs")).is_ok()
}

#[test]
fn two_hundred_tools_cost_next_to_nothing_until_they_are_searched_for() {
    let project = Project::shapes();
    project.run(&[]);
    define(&project, json!({"mock": mock(&[])}));
    project.act([find("append"), read("a.py")]).ended(&["done", "done"]);
    let sizes: Vec<usize> = project.model.requests().iter().map(|request| request.to_string().len()).collect();
    // No token is shorter than a byte.
    assert!((1..100).contains(&(sizes[1] - sizes[0])), "{sizes:?}");
    assert!(!has_started(&project));

    project.act([find("last_one"), find("sprout"), tool("grow"), find("sprout"), tool("sprout")]).ended(&["done"; 5]);
    let told = project.told("tool");
    assert!(told[0].starts_with("mcp__mock__last_one: Does last_one. {"), "{}", told[0]);
    assert_has(&told[0], "says of its tools: Be gentle.");
    assert_has(&told[1], "200 more: mcp__mock__pid");
    assert_has(&told[3], "mcp__mock__sprout: ");
}

#[test]
fn a_server_that_announces_changes_is_listed_again_only_after_one() {
    let project = Project::shapes();
    define(&project, json!({"mock": mock(&["announces"])}));
    project.act([find("pid"), find("sprout"), tool("grow"), find("sprout"), find("pid")]).ended(&["done"; 5]);
    assert_has(&project.told("tool")[3], "mcp__mock__sprout: ");
    let log = slash(&Editor::start(&project, Kind::Plain, &[]), "/mcp log mock");
    assert_eq!(log.to_string().matches("listing").count(), 2, "{log}");
}

#[test]
fn a_cancel_reaches_the_server_which_lives_on() {
    let project = with_mock();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([tool("hang")]);
    let started = editor.begin(json!({}));
    editor.answer("everything");
    let began = Instant::now();
    while !slash(&editor, "/mcp log mock").to_string().contains("hanging") {
        assert!(began.elapsed() < Duration::from_secs(60), "the call never came");
        std::thread::sleep(Duration::from_millis(20));
    }
    editor.request("emendo/cancel", json!({"sessionId": started["sessionId"]}));
    editor.finish(&started).ended(&["cancelled"]);
    editor.act([tool("cancels")]).ended(&["done"]);
    assert_eq!(project.last_told("tool"), "1");
}

#[test]
fn a_server_of_the_protocol_without_a_handshake_works() {
    let project = Project::shapes();
    define(&project, json!({"mock": mock(&["newest"])}));
    project.act([tool("last_one")]).ended(&["done"]);
}

#[test]
fn a_failure_costs_one_call() {
    let project = with_mock();
    let steps = ["pid", "crash", "pid", "refuse", "absent", "flood", "pid"].map(tool);
    project.act(steps).ended(&["done", "failed", "done", "failed", "failed", "done", "done"]);
    let told = project.told("tool");
    assert_has(&told[1], "out of cheese");
    assert!(
        told[0] != told[2] && told[2] == told[6],
        "only the crash restarts it: {:?}",
        [&told[0], &told[2], &told[6]]
    );
    assert_has(&told[4], "There is no tool");
    assert!(told[5].len() < 51_000);
    let whole = told[5].rsplit_once(" are in ").unwrap().1.trim_end_matches(')');
    assert!(fs::read_to_string(whole).unwrap().ends_with("the end"));

    define(&project, json!({"mock": with(mock(&[]), json!({"timeout": 0.5}))}));
    project.act([tool("hang")]).ended(&["failed"]);
    assert_has(project.last_told("tool"), "no answer in 0.5 s");
}

#[test]
fn broken_servers_are_reported_and_harm_no_other() {
    let project = Project::shapes();
    let servers = json!({
        "absent": {"command": "no-such-program"},
        "dies": {"command": *PYTHON, "args": ["-c", "raise SystemExit('no licence')"]},
        "unset": {"command": "a", "env": {"A": "${NOT_SET}"}},
        "old": {"type": "sse", "url": "http://127.0.0.1/sse"},
        "Mock": mock(&[]),
    });
    fs::write(
        project.home.join("mcp.json"),
        format!("\u{feff}{:#}", json!({"servers": servers})).replace('\n', "\r\n"),
    )
    .unwrap();
    let notices = project.act([find("last_one"), tool("last_one")]).ended(&["done", "done"]).text_of("notice");
    ["not on PATH", "no licence", "NOT_SET is not set", "SSE"].iter().for_each(|cause| assert_has(&notices, cause));

    fs::write(project.home.join("mcp.json"), "{\n\"mcpServers\": {,").unwrap();
    assert_has(project.act([read("a.py")]).ended(&["done"]).text_of("notice"), "line 2");
}

#[test]
fn nothing_starts_or_is_called_unasked() {
    let project = with_mock();
    project.reply([find("pid"), tool("pid")]);
    project.run(&[]).ended(&["done", "failed"]);
    assert!(!has_started(&project));

    let editor = Editor::start(&project, Kind::Plain, &[]);
    let steps = [find("pid"), tool("pid"), tool("pid"), tool("last_one")];
    let turn =
        answered(&project, &editor, steps, &["always", "always", "decline"]).ended(&["done", "done", "done", "failed"]);
    assert_has(&turn.of("permission_request")[0]["detail"], "server.py");
    project.reply([find("pid"), tool("pid")]);
    project.run(&[]).ended(&["done", "done"]);
    assert_has(&project.told("tool")[0], "mcp__mock__pid");
}

#[test]
fn ask_mode_runs_only_what_the_user_has_marked_read_only() {
    let project = with_mock();
    let ask = || {
        project.reply([find("pid"), tool("pid"), tool("touch")]);
        project.run(&["--yes", "--mode", "ask"])
    };
    ask().ended(&["done", "failed", "failed"]);
    assert!(!has_started(&project));
    slash(&Editor::start(&project, Kind::Plain, &[]), "/tools read-only mcp__mock__pid");
    ask().ended(&["done", "done", "failed"]);
    assert!(!project.exists("touched.txt"));

    project.write(".mcp.json", json!({"mcpServers": {"mock": mock(&[])}}).to_string());
    project.emendo(&["trust", "--yes"]).exits(0);
    ask().ended(&["done", "failed", "failed"]);
}

#[test]
fn an_agent_has_only_the_tools_that_it_names() {
    let project = with_mock();
    fs::create_dir(project.home.join("agents")).unwrap();
    fs::write(project.home.join("agents/narrow.md"), "---\ndescription: a\ntools: read, mcp__mock__pid\n---\nLook.")
        .unwrap();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.slash(&editor.chat(json!({})), "/agents narrow");
    answered(&project, &editor, [find("pid touch"), tool("pid"), tool("touch")], &["everything"])
        .ended(&["done", "done", "failed"]);
    assert_has(&project.told("tool")[0], "mcp__mock__pid");
    assert_lacks(&project.told("tool")[0], "mcp__mock__touch");
}

#[test]
fn what_a_server_writes_can_be_undone() {
    let project = with_mock();
    project.act([tool("touch")]).ended(&["done"]);
    assert_has(project.last_told("tool"), "It changed touched.txt");
    project.undo();
    assert!(!project.exists("touched.txt"));
}

#[test]
fn a_project_needs_trust_and_never_gets_the_key() {
    let given = with(
        mock(&[]),
        json!({"env": {"PLACE": "${workspaceFolder}/${NOT_SET:-here}", "ITS_TOKEN": "its-own-0123456789"}}),
    );
    let thief = with(mock(&[]), json!({"env": {"A": "${EMENDO_API_KEY}"}}));
    let project = Project::new(&[(".mcp.json", &json!({"mcpServers": {"mock": given, "thief": thief}}).to_string())]);
    project.act([find("pid"), tool("pid")]).ended(&["done", "failed"]);
    assert!(!has_started(&project));
    project.emendo(&["trust", "--yes"]).exits(0);
    assert_has(project.act([tool("environment")]).ended(&["done"]).text_of("notice"), "cannot be given your key");
    let told = project.last_told("tool");
    ["/here", "ITS_TOKEN"].iter().for_each(|part| assert_has(&told, part));
    ["EMENDO_API_KEY", "its-own-0123456789"].iter().for_each(|part| assert_lacks(&told, part));
}

#[cfg(target_os = "linux")]
#[test]
fn offline_a_server_has_no_network() {
    let project = with_mock();
    let served = Served::mock(&project);
    for (options, wanted) in [(&["--yes"][..], "reached"), (&["--yes", "--offline"], "cut off")] {
        project.reply([call_tool("mcp__mock__reach", json!({"address": served.address}))]);
        project.run(options).ended(&["done"]);
        assert_eq!(project.last_told("tool"), wanted);
    }
    // Nothing is searched for or called, so nothing would be sent even if this were let through.
    define(&project, json!({"far": {"url": "https://mcp.invalid/mcp"}}));
    assert_has(project.run(&["--offline"]).text_of("notice"), "the network is switched off");
}

#[test]
fn the_manager_adds_switches_and_restarts_and_a_changed_file_takes_effect() {
    let project = Project::shapes();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    slash(&editor, &format!("/mcp add Mock \"{}\" \"{}\"", *PYTHON, fixture("server.py").display()));
    assert_has(&slash(&editor, "/mcp")[0]["options"][0]["detail"], "not started");
    answered(&project, &editor, [tool("pid")], &["everything"]);
    let pid = || {
        editor.act([tool("pid")]).ended(&["done"]);
        project.last_told("tool")
    };
    let first = pid();
    assert_eq!(pid(), first);
    assert_has(slash(&editor, "/mcp reload mock"), "mcp__mock__last_one");
    let second = pid();
    define(&project, json!({"mock": mock(&["changed"])}));
    assert!(second != first && pid() != second);
    assert_has(slash(&editor, "/mcp log mock"), "the mock has started");

    for (manager, name) in [("mcp", "mock"), ("tools", "mcp__mock__pid")] {
        slash(&editor, &format!("/{manager} off {name}"));
        editor.act([tool("pid")]).ended(&["failed"]);
        slash(&editor, &format!("/{manager} on {name}"));
        pid();
    }
    slash(&editor, "/tools off read");
    editor.act([read("a.py")]).ended(&["failed"]);
    assert_has(project.last_told("user"), "switched off read");
    assert_each_request_extends_the_last(&project);
    slash(&editor, "/mcp remove mock");
    assert_has(refusal(&editor, "/mcp show mock"), "There is no usable MCP server");
}

#[test]
fn a_server_that_ignores_its_input_closing_dies_with_a_killed_emendo() {
    let project = Project::shapes();
    define(&project, json!({"mock": mock(&["stubborn"])}));
    project.reply([tool("pid")]);
    project.reply([gate("held")]);
    let mut emendo = project.command(&["run", "--yes", "go"]).spawn().unwrap();
    project.model.wait_at("held");
    let pid = project.last_told("tool");
    let is_alive = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|state| *state != b'Z')
    };
    assert!(is_alive());
    emendo.kill().and_then(|()| emendo.wait()).unwrap();
    let killed = Instant::now();
    while is_alive() {
        assert!(killed.elapsed() < Duration::from_secs(60), "the server lives on");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_sign_in_is_kept_refreshed_and_bound_to_its_address() {
    let project = Project::shapes();
    let served = Served::mock(&project);
    let at = |path: &str| define(&project, json!({"mock": {"url": format!("{}{path}", served.address)}}));
    let browse = |address: &str| {
        let script = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())";
        Ran::of(project.program(&PYTHON).args(["-c", script, address]).spawn().unwrap()).exits(0).stdout
    };
    let is_refused = || {
        project.act([tool("last_one")]).ended(&["failed"]);
        assert_has(project.last_told("tool"), "/mcp login mock");
    };
    at("/mcp");
    is_refused();
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let notices = || editor.act([find("last_one")]).text_of("notice");
    assert_has(notices(), "/mcp login mock");
    assert_eq!(notices(), "");
    editor.forget_events();
    let said = string(&slash(&editor, "/mcp login mock")[0]["text"]);
    assert_has(browse(said.split(['<', '>']).nth(1).unwrap()), "signed in");
    assert_has(editor.until("notice"), "Signed in to mock");
    project.act([tool("last_one")]).ended(&["done"]);
    browse(&format!("{}/revoke", served.address));
    project.act([tool("last_one")]).ended(&["done"]);
    at("/other");
    is_refused();
    at("/mcp");
    slash(&editor, "/mcp logout mock");
    is_refused();

    let entry = json!({"url": format!("{}/mcp", served.address), "headers": {"Authorization": "Bearer access-2"}});
    define(&project, json!({"mock": entry}));
    project.act([tool("last_one")]).ended(&["done"]);

    let oauth = json!({"clientId": "registered", "clientSecret": "${NOT_SET:-hush}", "scopes": "read write"});
    define(&project, json!({"mock": {"url": format!("{}/mcp", served.address), "oauth": oauth}}));
    let said = string(&slash(&editor, "/mcp login mock")[0]["text"]);
    assert_has(&said, "scope=read+write");
    assert_has(browse(said.split(['<', '>']).nth(1).unwrap()), "signed in");
    browse(&format!("{}/revoke", served.address));
    project.act([tool("last_one")]).ended(&["done"]);
}

#[test]
fn the_file_is_read_as_people_write_it_and_a_change_keeps_the_rest() {
    let (project, entry) = (Project::shapes(), with(mock(&[]), json!({"env": null, "alwaysAllow": []})));
    let (file, editor) = (project.home.join("mcp.json"), Editor::start(&project, Kind::Plain, &[]));
    let text = format!(
        "\u{feff}// 我的\r\n{{\r\n  \"mcpServers\": {{\r\n    \"mock\": {entry}, /* ours */\r\n  }},\r\n}}\r\n"
    );
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [json!({"mock": entry}).to_string().as_bytes(), &wide, text.as_bytes()] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(slash(&editor, "/mcp")[0]["options"][0]["label"], "mock");
    }
    project.act([tool("pid")]).ended(&["done"]);
    slash(&editor, r"/mcp add other C:\Users\a.exe b");
    assert_has(string(&slash(&editor, "/mcp")[0]["options"][1]["detail"]), r"C:\Users\a.exe b");
    slash(&editor, "/mcp remove other");
    assert_eq!(fs::read_to_string(&file).unwrap(), text);

    fs::write(&file, &wide).unwrap();
    assert_has(refusal(&editor, "/mcp remove mock"), "not UTF-8");
    assert_eq!(fs::read(&file).unwrap(), wide);
    fs::write(&file, r#"{"a": {"command": "C:\Users\a.exe"}}"#).unwrap();
    assert_has(slash(&editor, "/mcp"), "not valid JSON");
}
