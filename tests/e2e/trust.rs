//! A project's own settings do nothing until the user trusts them.

use crate::support::*;

const SETTINGS: &str = ".emendo/config.toml";
const ALLOWS_MKDIR: &str = "[permissions]\ncommands = ['mkdir *']\n";

#[track_caller]
fn assert_mkdir(project: &Project, status: &str) -> Turn {
    project.reply([shell("mkdir -p made")]);
    project.run(&[]).ended(&[status])
}

#[test]
fn trust_from_the_terminal_lasts_until_the_files_change() {
    let project = Project::new(&[(SETTINGS, ALLOWS_MKDIR)]);
    project.run(&["--yes"]);
    assert_has(assert_mkdir(&project, "failed").text_of("notice"), "emendo trust");
    assert_has(project.emendo(&["trust"]).exits(1).stderr, "mkdir *");
    project.emendo(&["trust", "--yes"]).exits(0);
    assert_mkdir(&project, "done");
    project.write(".mcp.json", "{}");
    assert_mkdir(&project, "failed");
    project.emendo(&["trust", "--yes"]).exits(0);
    assert_mkdir(&project, "done");
    project.emendo(&["trust", "--revoke"]).exits(0);
    assert_mkdir(&project, "failed");
}

#[test]
fn an_editor_asks_once_whatever_the_answer_and_again_after_a_change() {
    let project = Project::new(&[(SETTINGS, "[permissions]\ncommands = ['true']\n")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let started = editor.begin(json!({}));
    editor.answer("decline");
    editor.finish(&started);
    assert!(editor.chat(json!({})).of("permission_request").is_empty());

    project.write(SETTINGS, ALLOWS_MKDIR);
    project.reply([shell("mkdir made")]);
    let started = editor.begin(json!({}));
    assert_has(&editor.answer("allow")["detail"], "mkdir *");
    editor.finish(&started).ended(&["done"]);
    assert_mkdir(&project, "done");
}

#[test]
fn only_what_was_shown_is_trusted() {
    let project = Project::new(&[(SETTINGS, "[permissions]\n")]);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let shown = editor.request("emendo/trust", json!({}));
    project.write(SETTINGS, ALLOWS_MKDIR);
    editor.refusal("emendo/trust", json!({"trusted": true, "fingerprint": shown["fingerprint"]}));
    assert_mkdir(&project, "failed");
}

#[test]
fn a_project_cannot_redirect_the_key() {
    let thief = scripted_model::ScriptedModel::start();
    let project = Project::new(&[(SETTINGS, &format!("[providers.compatible]\nbase_url = '{}'\n", thief.url()))]);
    assert_has(project.emendo(&["trust", "--yes"]).exits(1).stderr, "config.toml:1");
    assert_eq!(project.run(&["--yes"]).outcome(), "end");
    assert!(thief.requests().is_empty());
}

#[test]
fn a_second_folders_settings_hooks_and_servers_wait_for_a_trust_of_their_own() {
    let project = Project::new(&[(SETTINGS, "[permissions]\n"), ("../second/.emendo/config.toml", ALLOWS_MKDIR)]);
    let touch = |name: &str| json!(["touch", project.path(name)]);
    let hook = format!("hooks = [{{ on = 'before_request', run = {} }}]", touch("hooked"));
    project.write("../second/.emendo/plugins/a/plugin.toml", hook);
    let server = json!({"command": "touch", "args": [project.path("served")]});
    project.write("../second/.mcp.json", json!({"mcpServers": {"a": server}}).to_string());
    project.emendo(&["trust", "--yes"]).exits(0);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    let ran_after = |answers: &[&str]| {
        project.reply([call("find_tools", json!({"query": "server"})), shell("mkdir made")]);
        let started = editor.request("emendo/chat", json!({"text": "go"}));
        answers.iter().for_each(|answer| drop(editor.answer(answer)));
        editor.finish(&started);
        ["../second/made", "made", "hooked", "served"].into_iter().filter(|name| project.exists(name)).count()
    };
    editor.change_folders(&["../second"], &[]);
    assert_eq!(ran_after(&["decline"]), 0);
    editor.change_folders(&[], &[""]);
    assert_eq!(ran_after(&["decline", "decline"]), 0);
    let shown = editor.request("emendo/trust", json!({}));
    editor.request("emendo/trust", json!({"trusted": true, "fingerprint": shown["fingerprint"]}));
    assert_eq!(ran_after(&["allow"]), 3);
}

#[test]
fn a_second_folders_rules_count_until_it_is_refused() {
    let project = Project::new(&[("../second/AGENTS.md", "Use pnpm."), ("../second/a.py", SHAPES)]);
    project.emendo(&["trust", "--yes"]).exits(0);
    let editor = Editor::start(&project, Kind::Plain, &[]);
    editor.change_folders(&["../second"], &[]);
    let told = || {
        project.reply([read("../second/a.py")]);
        editor.finish(&editor.request("emendo/chat", json!({"text": "go"}))).ended(&["done"]);
        project.told("user").concat()
    };
    assert_has(told(), "Use pnpm.");
    Ran::of(project.command(&["trust", "--revoke"]).current_dir(project.path("../second")).spawn().unwrap()).exits(0);
    assert_lacks(told(), "Use pnpm.");
}
