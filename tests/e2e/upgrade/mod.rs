//! What an earlier version stored opens whole. Each folder here has a version's data, and what that version made of it.

mod relocate;
mod work;

use std::fs;
use std::path::Path;

use self::relocate::{Place, copy_data, relocate};
use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/upgrade");
/// These are worded or worked out afresh each time, so a later version may differ.
const UNSTORED: [&str; 8] = ["lines", "actions", "usage", "message", "updatedAt", "model", "markdown", "diff"];

fn project() -> Project {
    let project = Project::new(&[]);
    project.configure("[providers.compatible]\nimages = true");
    project
}

fn files(project: &Project) -> Value {
    let names = project.tree().into_keys().filter(|name| project.path(name).is_file());
    Value::Object(names.map(|name| (name.clone(), project.read(&name).into())).collect())
}

/// Reads all that is stored, as a user can, and then goes on working with it.
fn observe(project: &Project) -> Value {
    let editor = Editor::start(project, Kind::Extension, &[]);
    let sessions = list(&editor.request("emendo/sessions", json!({}))["sessions"]);
    let about = |session: &Value| {
        let answers = ["emendo/history", "emendo/changes", "emendo/permissions"];
        Value::from_iter(answers.map(|method| editor.request(method, json!({"sessionId": session["id"]}))))
    };
    let mut seen = json!({"files": files(project), "sessions": Value::from_iter(sessions.iter().map(about))});
    let slash = |text: &str| editor.request("emendo/command", json!({"text": text})).to_string();
    let found = slash("/sessions 圆的面积");
    seen["found"] = sessions.iter().map(|session| found.contains(&string(&session["id"]))).collect();
    for (command, remembered) in work::REMEMBERED {
        assert_has(slash(command), remembered);
    }

    editor.review("redo", json!({}));
    seen["redone"] = files(project);
    let planned = sessions.iter().find(|session| session["title"] == work::PLANNED).unwrap();
    let ran = editor.finish(&editor.request("emendo/runPlan", json!({"sessionId": planned["id"]})));
    assert_eq!(editor.history_of(&ran)["plan"]["status"], "done");
    for session in &sessions {
        let of_session = json!({"sessionId": session["id"]});
        editor.chat(of_session.clone());
        let said =
            project.messages().into_iter().filter(|message| message["role"] != "system" && message["role"] != "user");
        seen[format!("sent in {}", string(&session["id"]))] =
            said.filter(|message| message["content"] != "ok").collect();
        editor.review("undo", of_session);
    }
    seen["undone"] = files(project);
    let rewind_unsent = |session: &Value| {
        let turns = list(&editor.request("emendo/history", json!({"sessionId": session["id"]}))["turns"]);
        let unsent = turns.into_iter().find(|turn| turn["text"] == work::UNSENT)?;
        Some(editor.request("emendo/rewind", json!({"sessionId": session["id"], "turnId": unsent["turnId"]})))
    };
    assert_eq!(sessions.iter().find_map(rewind_unsent).unwrap()["images"][0]["data"], work::GIF);
    seen
}

fn without_unstored(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_unstored),
        Value::Object(fields) => {
            fields.retain(|name, _| !UNSTORED.contains(&&**name));
            fields.values_mut().for_each(without_unstored);
        }
        _ => {}
    }
}

/// A later version may add fields.
fn assert_holds(found: &Value, expected: &Value, at: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(name, field)| assert_holds(&found[name], field, &format!("{at}/{name}")));
        }
        (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
            (0..items.len()).for_each(|index| assert_holds(&found[index], &items[index], &format!("{at}/{index}")));
        }
        _ => assert_eq!(found, expected, "{at}"),
    }
}

fn make_fixture(folder: &Path) {
    let project = project();
    work::do_some_of_everything(&project);
    let _ = fs::remove_dir_all(folder);
    copy_data(&project.home, folder);
    relocate(folder, &Place::of(&project), &Place::nowhere());
    let mut seen = observe(&project);
    without_unstored(&mut seen);
    fs::write(folder.join("seen.json"), Place::of(&project).replace(&format!("{seen:#}\n"), &Place::nowhere()))
        .unwrap();
}

#[test]
fn the_data_of_every_version_opens_whole() {
    let current = Path::new(FIXTURES).join(env!("CARGO_PKG_VERSION"));
    if std::env::var_os("UPDATE_FIXTURE").is_some() {
        make_fixture(&current);
    }
    assert!(current.exists(), "this version has no fixture: run this test with UPDATE_FIXTURE=1");
    for folder in fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let project = project();
        let seen =
            Place::nowhere().replace(&fs::read_to_string(folder.join("seen.json")).unwrap(), &Place::of(&project));
        let expected: Value = serde_json::from_str(&seen).unwrap();
        expected["files"].as_object().unwrap().iter().for_each(|(name, text)| project.write(name, string(text)));
        copy_data(&folder, &project.home);
        relocate(&project.home, &Place::nowhere(), &Place::of(&project));
        let found = observe(&project);
        assert_holds(&found, &expected, &folder.to_string_lossy());
        assert_eq!(found["undone"], expected["undone"]);
    }
}
