//! The notice of a new release, from a mock feed.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::*;

/// Answers nothing until the test does.
struct Feed(TcpListener);

impl Feed {
    fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    fn setting(&self) -> String {
        format!("updates.feed = 'http://{}/releases/latest'", self.0.local_addr().unwrap())
    }

    /// Waits for a request, and gives its head.
    fn answer(&self, tag: &str) -> String {
        let (mut connection, _) = self.0.accept().unwrap();
        let lines = BufReader::new(&connection).lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
        let body = json!({"tag_name": tag, "html_url": "https://example.com/new"}).to_string();
        write!(connection, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        head
    }

    fn assert_unasked(self) {
        self.0.set_nonblocking(true).unwrap();
        assert!(self.0.accept().is_err(), "the feed was asked");
    }
}

const NOTICE: &str = "Emendo 99.0.0 is out: https://example.com/new";

#[test]
fn an_editor_works_while_the_feed_is_silent_and_the_next_does_not_ask_again() {
    let (project, feed) = (Project::shapes(), Feed::start());
    project.configure(&feed.setting());
    let chat = |editor: &Editor| {
        editor.request("emendo/chat", json!({"text": "go"}));
        editor.until("assistant_done");
    };
    let editor = Editor::start(&project, Kind::Extension, &[]);
    chat(&editor);
    assert_lacks(feed.answer("v99.0.0"), KEY);
    assert_eq!(editor.until_message("window/showMessage", |_| true), json!({"type": 3, "message": NOTICE}));
    drop(editor);

    let editor = Editor::start(&project, Kind::Extension, &[]);
    chat(&editor);
    feed.assert_unasked();
}

#[cfg(unix)]
#[test]
fn the_chat_in_a_terminal_tells_of_a_release_and_a_script_never_asks() {
    let (project, feed) = (Project::shapes(), Feed::start());
    project.configure(&feed.setting());
    let mut screen = Screen::start(&project, &[]);
    screen.until("agent>");
    feed.answer("v99.0.0");
    screen.until(NOTICE);
    drop(screen);

    std::fs::remove_file(project.home.join("cache/release.json")).unwrap();
    project.emendo(&["run", "go"]).exits(0);
    feed.assert_unasked();
}

#[test]
fn doctor_asks_the_feed_each_time() {
    let (project, feed) = (Project::shapes(), Feed::start());
    project.configure(&feed.setting());
    for (tag, words) in [("v99.0.0", NOTICE), ("v0.0.1", "no newer one"), ("nightly", "Check feed")] {
        let doctor = project.command(&["doctor"]).spawn().unwrap();
        feed.answer(tag);
        assert_has(Ran::of(doctor).stdout, words);
    }
}

#[test]
fn the_feed_is_not_asked_offline_or_for_a_project() {
    let (project, feed) = (Project::shapes(), Feed::start());
    project.configure(&feed.setting());
    assert_has(project.emendo(&["doctor", "--offline"]).stdout, "network is switched off");
    project.configure(&format!("permissions.network = false\n{}", feed.setting()));
    assert_has(project.emendo(&["doctor"]).stdout, "network is switched off");

    project.configure("");
    project.write(".emendo/config.toml", feed.setting());
    project.emendo(&["trust", "--yes"]);
    assert_has(project.emendo(&["doctor"]).stdout, "To hear of newer ones");
    feed.assert_unasked();
}
