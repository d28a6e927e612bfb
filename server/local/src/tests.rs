//! All that needs no real Ollama. Every address here is a port that the test opened.

use std::fs;
use std::path::Path;

use emendo_config::Config;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::canned::{Canned, response};
use crate::hub::Hub;
use crate::*;

const WEIGHTS: &str = "hello world";
const WEIGHTS_SHA256: &str = "b94d27b9934d3e08a52e52d7da7dabfac484efe37a5380ee9088f7ace2efcde9";

fn config(home: &Path, servers: &[&Canned], rest: &str, variables: &[(&str, &str)]) -> Config {
    let servers: Vec<&String> = servers.iter().map(|server| &server.url).collect();
    fs::write(home.join("config.toml"), format!("[local]\nservers = {servers:?}\n{rest}")).unwrap();
    Config::load_in(variables.iter().copied().chain([("EMENDO_HOME", home.to_str().unwrap())]).collect()).unwrap()
}

async fn chosen(servers: &[&Canned], rest: &str, variables: &[(&str, &str)]) -> Result<(String, u32), Error> {
    let model = connect(&config(tempdir().unwrap().path(), servers, rest, variables), &drop).await?.model;
    Ok((model.name, model.context_window))
}

#[tokio::test]
async fn a_choice_comes_before_a_key_a_key_before_setup_and_setup_before_a_search() {
    let server = Canned::serving(&[("/v1/models", r#"{"data":[{"id":"m"}]}"#)]);
    let key = ("DEEPSEEK_API_KEY", "k");
    let choice = [key, ("EMENDO_MODEL", "compatible/mine"), ("EMENDO_BASE_URL", &server.url)];
    assert_eq!(chosen(&[&server], "model = 'set-up'", &choice).await.unwrap(), ("compatible/mine".into(), 128_000));
    assert_eq!(chosen(&[&server], "model = 'set-up'", &[key]).await.unwrap().0, "deepseek/deepseek-v4-pro");
    let error = chosen(&[&server], "model = 'set-up'", &[]).await.unwrap_err();
    assert!(error.to_string().contains("set-up is not installed"), "{error}");
    assert_eq!(server.requests().len(), 1, "only the chosen model's server is asked");
}

#[tokio::test]
async fn every_provider_is_listed_at_once_and_each_name_can_be_chosen() {
    let relay = Canned::serving(&[(
        "/models",
        r#"{"data":[{"id":"a/b","context_length":1048576,"pricing":{"prompt":"0.0000003","completion":"0.000015"}}]}"#,
    )]);
    let refusing = Canned::playing(vec![response(401, "", "")]);
    let ollama = Canned::serving(&[("/api/tags", r#"{"models":[{"name":"o:1b","digest":"1"},{"name":"embed"}]}"#)]);
    let llama = Canned::serving(&[("/v1/models", r#"{"data":[{"id":"l","meta":{"n_ctx":4096}}]}"#)]);
    let tables = format!(
        "[providers.work]\nbase_url = '{}'\n[providers.shut]\nbase_url = '{}'\nlocal = false\nmodels.mine = {{}}",
        relay.url, refusing.url
    );
    let home = tempdir().unwrap();
    let config = config(home.path(), &[&ollama, &llama], &tables, &[]);
    let (listed, failures) = models(&config).await;
    let lines: Vec<_> = listed.iter().map(|Listed { name, detail }| format!("{name}: {detail}")).collect();
    let priced = "work/a/b: 1M window · $0.3 in, $15 out per million tokens";
    assert_eq!(lines, ["shut/mine: price unknown", priced, "ollama/o:1b: local", "compatible/l: 4k window · local"]);
    assert!(
        matches!(&failures[..], [only] if only.starts_with("shut: ") && only.contains("emendo key shut")),
        "{failures:?}"
    );
    for Listed { name, .. } in listed {
        assert_eq!(connect(&config.with_model(&name).unwrap(), &drop).await.unwrap().model.name, name);
    }
    assert!(ollama.requests().iter().any(|request| request.path == "/api/show"));
}

#[tokio::test]
async fn a_running_server_is_found_and_gets_no_key() {
    let website = Canned::playing(vec![response(200, "", "<html>")]);
    let ollama = Canned::serving(&[
        (
            "/api/tags",
            r#"{"models":[{"name":"code-embed","digest":"1"},{"name":"coder:cloud","remote_host":"h"},{"name":"chat","digest":"2"},{"name":"Coder","digest":"3"}]}"#,
        ),
        ("/api/show", r#"{"parameters":"stop \"x\"\nnum_ctx    65536"}"#),
    ]);
    let llama = Canned::serving(&[
        ("/api/tags", r#"{"models":[{"name":"a.gguf","digest":""}]}"#),
        ("/v1/models", r#"{"data":[{"id":"a.gguf","meta":{"n_ctx":4096}}]}"#),
    ]);
    let key = [("EMENDO_API_KEY", "k")];
    assert_eq!(chosen(&[&website, &ollama, &llama], "", &key).await.unwrap(), ("ollama/Coder".into(), 65536));
    assert_eq!(chosen(&[&llama, &ollama], "", &key).await.unwrap(), ("compatible/a.gguf".into(), 4096));
    assert!(chosen(&[&website], "", &key).await.unwrap_err().is_no_model());
    assert!(
        ollama.requests().iter().chain(&llama.requests()).all(|request| !request.headers.contains("authorization"))
    );
}

fn listing(names: &[&str]) -> String {
    let entry = |name: &&str| match name.ends_with(".json") {
        true => json!({"path": name, "size": 11, "oid": "95d09f2b10159347eece71399a7e2e907ea3df4f"}),
        false => json!({"path": name, "size": 11, "lfs": {"oid": WEIGHTS_SHA256}}),
    };
    response(200, "", &names.iter().map(entry).collect::<Value>().to_string())
}

/// Downloads from a hub that lists `names` and then gives `answers`. Gives the names fetched and the ranges asked for.
async fn fetch(names: &[&str], on_disk: &str, answers: &[&str]) -> Result<(Vec<String>, Vec<String>), Error> {
    let server =
        Canned::playing([listing(names)].into_iter().chain(answers.iter().map(|&answer| answer.into())).collect());
    let home = tempdir().unwrap();
    fs::write(home.path().join("m.gguf"), on_disk).unwrap();
    let hub = Hub::new(&config(home.path(), &[], "", &[("HF_ENDPOINT", &server.url)]))?;
    let (package, mut last) = (hub.package("a/b").await?, 0);
    let files = download::download(&hub, &package, home.path(), &mut |done| last = done).await?;
    assert_eq!(last, package.bytes());
    assert!(files.iter().all(|file| fs::read_to_string(&file.path).unwrap() == WEIGHTS));
    let range =
        |headers: &str| headers.lines().find_map(|line| line.strip_prefix("range: bytes=")).unwrap_or("all").into();
    let ranges = server.requests()[1..].iter().map(|request| range(&request.headers)).collect();
    Ok((files.into_iter().map(|file| file.name).collect(), ranges))
}

#[tokio::test]
async fn a_download_resumes_and_mends_itself() {
    let (whole, rest) = (&*response(200, "", WEIGHTS), &*response(206, "", " world"));
    let cut = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 11\r\n\r\nhello";
    for (on_disk, answers, ranges) in [
        ("", &[cut, rest][..], &["all", "5-"][..]),
        ("hello", &[rest], &["5-"]),
        ("hello", &[whole], &["5-"]),
        ("HELLO", &[rest, whole], &["5-", "all"]),
        ("far too long a file", &[whole], &["all"]),
        (WEIGHTS, &[], &[]),
    ] {
        assert_eq!(fetch(&["m.gguf"], on_disk, answers).await.unwrap().1, ranges, "{on_disk}");
    }
    for names in [&["m.gguf"][..], &["config.json", "model.safetensors"]] {
        let error = fetch(names, "", &[&response(200, "", "hello WORLD")]).await.unwrap_err().to_string();
        assert!(error.starts_with(names[0]) && error.contains("damaged"), "{error}");
    }
    assert!(matches!(fetch(&["m.gguf"], "", &[&response(403, "", "")]).await, Err(Error::Refused { status: 403, .. })));
}

#[tokio::test]
async fn only_the_files_of_one_model_are_fetched() {
    let whole = response(200, "", WEIGHTS);
    for (listed, fetched) in [
        (&["a-Q8_0.gguf", "mmproj-Q4_K_M.gguf", "a-Q4_K_M.gguf", "model.safetensors"][..], &["a-Q4_K_M.gguf"][..]),
        (
            &["../up.json", "a-00001-of-00002.gguf", "config.json", "model.safetensors", "x.bin"],
            &["config.json", "model.safetensors"],
        ),
    ] {
        assert_eq!(fetch(listed, "", &[&whole]).await.unwrap().0, fetched);
    }
    assert!(fetch(&["config.json"], "", &[]).await.unwrap_err().to_string().contains("no safetensors"));
}

#[derive(Default)]
struct Decliner(Vec<String>);

impl SetupUi for Decliner {
    fn confirm(&mut self, question: &str) -> bool {
        self.0.push(question.into());
        false
    }

    fn step(&mut self, _: &str) {}

    fn progress(&mut self, _: &str, _: u64, _: u64) {
        panic!("downloading without consent");
    }
}

#[tokio::test]
async fn setup_moves_down_the_list_and_asks_before_it_installs() {
    let hub = Canned::start(|request| match request.path.contains("SmolLM2-1.7B") {
        true => listing(&["model.safetensors"]),
        false => response(403, "", ""),
    });
    let (home, mut ui) = (tempdir().unwrap(), Decliner::default());
    let manager = std::env::current_exe().unwrap();
    let config = config(home.path(), &[], "", &[("HF_ENDPOINT", &hub.url), ("MAMBA_EXE", manager.to_str().unwrap())]);
    assert!(matches!(setup(&config, SetupOptions::default(), &mut ui).await, Err(Error::Declined)));
    assert!(
        matches!(&ui.0[..], [question] if question.contains("download HuggingFaceTB/SmolLM2-1.7B-Instruct (1 MB)"))
    );
    assert_eq!(fs::read_dir(&home).unwrap().count(), 1, "only config.toml");

    for (options, words) in [
        (SetupOptions { model: Some("a/b".into()), gguf: None }, "refused (HTTP 403)"),
        (SetupOptions { model: Some("../b".into()), gguf: None }, "owner/name"),
        (SetupOptions { model: None, gguf: Some(config.paths.config_file.clone()) }, "not a GGUF file"),
    ] {
        let error = setup(&config, options, &mut ui).await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn an_ollama_in_a_workspace_is_passed_over() {
    use std::os::unix::fs::PermissionsExt;

    let [home, project, system] = [(); 3].map(|()| tempdir().unwrap());
    let programs = [&project, &system].map(|folder| folder.path().join("ollama"));
    for program in &programs {
        fs::write(program, "").unwrap();
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    emendo_process::avoid_programs_in(project.path());
    let path = format!("{}:{}", project.path().display(), system.path().display());
    let found = install::find_ollama(&config(home.path(), &[], "", &[("PATH", &path)]));
    assert_eq!(found.as_ref(), Some(&programs[1]));
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_runs_until_its_last_lease_ends() {
    use std::process::Stdio;

    use emendo_process::Lease;

    let folder = tempdir().unwrap();
    assert!(Lease::join(folder.path()).is_err());
    let (first, mut child) = Lease::spawn(folder.path(), Path::new("/bin/sh"), |command| {
        command.args(["-c", "sleep 600 & sleep 0.3; echo alive; wait"]).stdout(Stdio::piped());
    })
    .unwrap();
    let second = Lease::join(folder.path()).unwrap();
    drop(first);
    let mut output = tokio::io::BufReader::new(child.stdout.take().unwrap());
    let mut lines = tokio::io::AsyncBufReadExt::lines(&mut output);
    assert_eq!(lines.next_line().await.unwrap().as_deref(), Some("alive"));
    drop(second);
    // The output ends only once the server's own child is gone too.
    assert_eq!(lines.next_line().await.unwrap(), None);
    assert!(!child.wait().await.unwrap().success());
    assert!(Lease::join(folder.path()).is_err());
}

#[cfg(unix)]
#[tokio::test]
async fn ollama_gets_no_keys_and_its_failure_is_reported() {
    let home = tempdir().unwrap();
    let bin = home.path().join("local/runtime/bin");
    fs::create_dir_all(&bin).unwrap();
    // Run as `sh serve`, in the server's folder.
    std::os::unix::fs::symlink("/bin/sh", bin.join("ollama")).unwrap();
    fs::write(home.path().join("local/serve"), r#"echo "[$OPENAI_API_KEY|$OTHER|$OLLAMA_NO_CLOUD|$HOME]""#).unwrap();
    let config = config(home.path(), &[], "", &[("OPENAI_API_KEY", "k"), ("OTHER", "kept")]);
    let error = server::Server::acquire(&config).await.err().unwrap().to_string();
    assert!(error.contains(&format!("[|kept|1|{}/local]", home.path().display())), "{error}");
}
