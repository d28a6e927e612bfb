//! Fetching and searching, against servers on loopback.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use crate::support::*;

struct Site {
    url: String,
    requests: Receiver<String>,
}

impl Site {
    /// Gives every request the same answer. `head` is the status and any headers.
    fn start(head: String, body: &'static str) -> Self {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let url = format!("http://{}/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                let mut request = [0; 4096];
                let length = connection.read(&mut request).unwrap();
                let _ = sender.send(String::from_utf8_lossy(&request[..length]).into_owned());
                let _ = write!(
                    connection,
                    "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                    body.len()
                );
                let _ = connection.read(&mut request);
            }
        });
        Self { url, requests }
    }

    fn page() -> Self {
        Self::start(
            "200 OK\r\nContent-Type: text/html".into(),
            "<h1>指南</h1><script>evil()</script><p>Use <b>make</b>.</p>",
        )
    }

    fn hits(&self) -> usize {
        self.requests.try_iter().count()
    }
}

fn fetch(url: &str) -> Value {
    call_tool("fetch", json!({"url": url}))
}

#[test]
fn a_host_is_asked_about_once_and_a_redirect_elsewhere_again() {
    let (project, page) = (Project::new(&[]), Site::page());
    let redirect = Site::start(format!("302 Found\r\nLocation: {}", page.url), "");
    project.reply([fetch(&redirect.url)]);
    project.run(&[]).ended(&["failed"]);
    assert_eq!(redirect.hits(), 0);

    let editor = Editor::start(&project, Kind::Plain, &[]);
    project.reply([fetch(&redirect.url), fetch(&redirect.url), fetch(&page.url)]);
    let started = editor.begin(json!({}));
    assert_eq!(editor.answer("session")["detail"], format!("GET {}", redirect.url));
    assert_has(&editor.answer("decline")["detail"], &page.url);
    assert_eq!(page.hits(), 0);
    editor.answer("session");
    editor.finish(&started).ended(&["failed", "done", "done"]);
    assert_has(project.last_told("tool"), "# 指南\n\nUse **make**.");
}

#[test]
fn only_agent_mode_sends_data() {
    let (project, page) = (Project::new(&[]), Site::page());
    let post = call_tool("fetch", json!({"url": page.url, "method": "post", "body": {"a": 1}}));
    project.reply([post.clone()]);
    project.run(&["--yes", "--mode", "ask"]).ended(&["failed"]);
    assert_eq!(page.hits(), 0);
    project.act([post]).ended(&["done"]);
    assert!(page.requests.recv().unwrap().starts_with("POST / "));
}

#[test]
fn with_the_network_off_only_plain_loopback_is_reached() {
    let (project, page) = (Project::new(&[]), Site::page());
    // To the switch this is some other host, yet it leads only to the test's own server.
    let other = page.url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    project.reply([fetch(&other), fetch(&page.url)]);
    project.run(&["--yes", "--offline"]).ended(&["failed", "done"]);
    project.configure("[permissions]\nnetwork = false");
    project.act([fetch(&other)]).ended(&["failed"]);
    assert_has(project.last_told("tool"), "switched the network off");
    assert_eq!(page.hits(), 1);
}

#[test]
fn search_falls_to_the_next_engine_and_caches() {
    let (project, broken) = (Project::new(&[]), Site::start("500 Oops".into(), ""));
    let results =
        r#"{"results": [{"title": "Ropes", "url": "https://example.org/ropes", "content": "All about ropes"}]}"#;
    let searxng = Site::start("200 OK\r\nContent-Type: application/json".into(), results);
    project.configure(&format!(
        "[web]\nsearch = ['duckduckgo', 'searxng']\nduckduckgo_url = '{}'\nsearxng_url = '{}'",
        broken.url, searxng.url
    ));
    let search = call_tool("web_search", json!({"query": "rope"}));
    project.reply([search.clone()]);
    project.run(&[]).ended(&["failed"]);
    project.act([search.clone(), search]).ended(&["done"; 2]);
    assert_has(project.last_told("tool"), "https://example.org/ropes");
    assert_eq!((broken.hits(), searxng.hits()), (1, 1));
}

#[cfg(target_os = "linux")]
#[test]
fn a_keychain_that_fails_is_reported_and_the_next_engine_answers() {
    let project = Project::new(&[("../home/keys/brave", "https://api.search.brave.com")]);
    let searxng = Site::start("200 OK".into(), r#"{"results": [{"title": "Ropes", "url": "https://example.org/"}]}"#);
    project.configure(&format!("[web]\nsearch = ['brave', 'searxng']\nsearxng_url = '{}'", searxng.url));
    project.reply([call_tool("web_search", json!({"query": "rope"}))]);
    let mut command = project.command(&["run", "--yes", "--json", "go"]);
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", project.home.join("no-bus").display()));
    assert_has(Ran::of(command.spawn().unwrap()).turn().ended(&["done"]).text_of("notice"), "keychain");
    assert_has(project.last_told("tool"), "Ropes");
}
