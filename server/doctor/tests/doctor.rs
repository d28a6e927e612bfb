use std::fs;
use std::path::Path;

use emendo_config::{Config, Project};
use emendo_doctor::{Finding, Status, check_in};
use scripted_model::ScriptedModel;
use serde_json::{Value, json};
use tempfile::tempdir;

/// The finding for `area` on a machine whose home folder, project and whole PATH are `home`.
async fn finding(area: &str, home: &Path, variables: &[(&str, &str)]) -> Finding {
    let settings = home.join("config.toml");
    if !settings.exists() {
        fs::write(settings, "local.servers = []").unwrap();
    }
    let folders = ["EMENDO_HOME", "HOME", "USERPROFILE", "PATH"].map(|name| (name, home.to_str().unwrap()));
    let findings = check_in(variables.iter().copied().chain(folders).collect(), home, false).await;
    findings.into_iter().find(|finding| finding.area == area).unwrap_or_else(|| panic!("nothing on {area}"))
}

#[track_caller]
fn assert_finds(finding: &Finding, status: Status, words: &str) {
    assert!(finding.status == status && format!("{finding:?}").contains(words), "{finding:?}");
    assert_eq!(finding.remedy.is_some(), status != Status::Ok, "{finding:?}");
}

#[tokio::test]
async fn a_bare_machine_is_told_what_it_lacks() {
    let home = tempdir().unwrap();
    for (area, status, words) in [
        ("Version", Status::Ok, "[updates]"),
        ("Settings", Status::Ok, "is valid"),
        ("Data", Status::Ok, "writable"),
        ("Project", Status::Ok, "no settings of its own"),
        ("Keys", Status::Ok, "emendo key"),
        ("Model", Status::Problem, "emendo setup"),
        ("Editors", Status::Warning, "Neither"),
        ("PATH", Status::Warning, "serverPath"),
    ] {
        assert_finds(&finding(area, home.path(), &[]).await, status, words);
    }
    fs::write(home.path().join("config.toml"), "\nmodle = 1").unwrap();
    assert_finds(&finding("Settings", home.path(), &[]).await, Status::Problem, "config.toml:2");
}

#[tokio::test]
async fn the_model_is_really_asked() {
    let refusal = |status: u16, error: &str| json!([{"status": status, "body": json!({"error": error}).to_string()}]);
    let cases: [(Value, _, _); 4] = [
        (json!([{"text": "OK, and on", "holdAt": 2, "gate": "never"}]), Status::Ok, "compatible/m answered"),
        (refusal(401, "wrong"), Status::Problem, "EMENDO_API_KEY"),
        (refusal(404, "model 'm' not found"), Status::Problem, "model's name"),
        (refusal(400, "m does not support tools"), Status::Warning, "cannot call tools"),
    ];
    for (reply, status, words) in cases {
        let server = ScriptedModel::start();
        server.push(reply);
        let variables = [("EMENDO_MODEL", "compatible/m"), ("EMENDO_BASE_URL", &server.url()), ("EMENDO_API_KEY", "k")];
        assert_finds(&finding("Model", tempdir().unwrap().path(), &variables).await, status, words);
    }
}

#[tokio::test]
async fn each_kind_of_vs_code_is_checked_for_the_extension() {
    let home = tempdir().unwrap();
    let own = env!("CARGO_PKG_VERSION");
    for (folder, id, version) in
        [(".vscode", "Emendo.emendo", own), (".vscode-oss", "emendo.emendo", "0.0.9"), (".cursor", "other.one", own)]
    {
        let extensions = home.path().join(folder).join("extensions");
        fs::create_dir_all(extensions.join("emendo.emendo-0.0.1")).unwrap();
        let list = json!([{"identifier": {"id": id}, "version": version}]);
        fs::write(extensions.join("extensions.json"), list.to_string()).unwrap();
    }
    assert_finds(&finding("VS Code", home.path(), &[]).await, Status::Ok, own);
    assert_finds(&finding("VSCodium", home.path(), &[]).await, Status::Warning, "version 0.0.9");
    assert_finds(&finding("Cursor", home.path(), &[]).await, Status::Warning, "cursor --install-extension");
}

fn config(home: &Path) -> Config {
    Config::load_in([("EMENDO_HOME", home)].into_iter().collect()).unwrap()
}

#[tokio::test]
async fn a_project_is_checked_for_trust_and_for_faults() {
    let folder = tempdir().unwrap();
    let home = folder.path();
    let write = |text| fs::write(home.join(".emendo/config.toml"), text).unwrap();
    let decide = |trusted| Project::read(home).unwrap().decide(&config(home).paths, trusted).unwrap();
    fs::create_dir(home.join(".emendo")).unwrap();
    write("permissions.level = 'auto'");
    assert_finds(&finding("Project", home, &[]).await, Status::Warning, "emendo trust");
    assert!(!finding("Sandbox", home, &[]).await.message.contains("auto"));
    decide(false);
    assert_finds(&finding("Project", home, &[]).await, Status::Ok, "chose not to trust");
    decide(true);
    assert_finds(&finding("Project", home, &[]).await, Status::Ok, "is trusted");
    assert!(finding("Sandbox", home, &[]).await.message.contains("auto"));
    write("permissions.level = 'ask'");
    assert_finds(&finding("Project", home, &[]).await, Status::Warning, "changed");
    write("\nmodel = 'openai/x'");
    assert_finds(&finding("Project", home, &[]).await, Status::Warning, "config.toml:2");
    decide(true);
    assert_finds(&finding("Project", home, &[]).await, Status::Problem, "config.toml:2");
}

#[tokio::test]
async fn a_list_of_secrets_that_cannot_be_used_is_a_problem() {
    let home = tempdir().unwrap();
    fs::write(home.path().join(".emendoignore"), b"\x89PNG\0\0\0\r\0").unwrap();
    let found = finding("Secrets", home.path(), &[]).await;
    assert!(found.status == Status::Problem && found.message.contains(".emendoignore cannot be used"), "{found:?}");
}

#[tokio::test]
async fn keys_are_named_by_source_and_a_lost_one_is_reported() {
    let folder = tempdir().unwrap();
    let home = folder.path();
    keyring_core::set_default_store(keyring_core::mock::Store::new().unwrap());
    config(home).set_key("brave", "SECRET").unwrap();
    let server = ScriptedModel::start();
    server.push(json!([{"text": "OK"}]));
    let variables =
        [("EMENDO_MODEL", "compatible/m"), ("EMENDO_BASE_URL", &server.url()), ("EMENDO_API_KEY", "SECRET")];
    let found = finding("Keys", home, &variables).await;
    assert_eq!(found.message, "compatible: from EMENDO_API_KEY; brave: in the keychain.");
    keyring_core::set_default_store(keyring_core::mock::Store::new().unwrap());
    assert_finds(&finding("Keys", home, &[]).await, Status::Warning, "emendo key brave");
}
