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
