//! The protocol's requests and events, over LSP or HTTP.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::http::{STREAM, Server};
use crate::support::*;

enum Wire<'a> {
    Lsp(Editor<'a>),
    Http(Server, Receiver<Value>),
}

pub struct Api<'a> {
    wire: Wire<'a>,
    pub session: Option<String>,
    mode: Value,
}

impl<'a> Api<'a> {
    pub fn lsp(project: &'a Project) -> Self {
        Self { wire: Wire::Lsp(Editor::start(project, Kind::Extension, &[])), session: None, mode: Value::Null }
    }

    pub fn http(project: &Project) -> Self {
        let (server, (sender, events)) = (Server::start(project, &[]), mpsc::channel());
        let mut stream = server.send("GET /v1/events", STREAM, "");
        std::thread::spawn(move || std::iter::from_fn(|| stream.next_event()).try_for_each(|event| sender.send(event)));
        Self { wire: Wire::Http(server, events), session: None, mode: Value::Null }
    }

    pub fn server(&self) -> u32 {
        match &self.wire {
            Wire::Lsp(editor) => editor.server_id(),
            Wire::Http(server, _) => server.child.id(),
        }
    }

    pub fn editor(&self) -> &Editor<'a> {
        let Wire::Lsp(editor) = &self.wire else { panic!("only LSP has an editor") };
        editor
    }

    pub fn request(&self, method: &str, params: Value) -> Value {
        match &self.wire {
            Wire::Lsp(editor) => editor.request(method, params),
            Wire::Http(server, _) => {
                let name = method.trim_start_matches("emendo/");
                let query = if ["chat", "plan", "runPlan", "edit", "revise", "apply"].contains(&name) {
                    "?wait=false"
                } else {
                    ""
                };
                server.post(&format!("{name}{query}"), params)
            }
        }
    }

    /// A request about the current session.
    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.request(method, with(json!({"sessionId": self.session}), params))
    }

    /// The next event of this type. It approves what is asked meanwhile, and fails if a call or a turn does.
    pub fn until(&self, kind: &str) -> Value {
        loop {
            let event = match &self.wire {
                Wire::Lsp(editor) => editor.until_message("emendo/event", |_| true),
                Wire::Http(_, events) => events.recv_timeout(Duration::from_secs(60)).expect(kind),
            };
            assert!(event["type"] != "assistant_error" && event["status"] != "failed", "{:.1000}", event.to_string());
            if event["type"] == kind {
                return event;
            } else if event["type"] == "permission_request" {
                let can_last = list(&event["choices"]).iter().any(|choice| choice["id"] == "always");
                let choice = if can_last { "always" } else { "allow" };
                self.request("emendo/answer", json!({"id": event["id"], "choice": choice}));
            }
        }
    }

    pub fn finish_turn(&self) {
        self.until("assistant_done");
    }

    pub fn begin(&mut self, text: &str) {
        let started = self.ask("emendo/chat", json!({"text": text, "mode": self.mode}));
        self.session = Some(string(&started["sessionId"]));
    }

    pub fn say(&mut self, text: &str) {
        self.begin(text);
        self.finish_turn();
    }

    /// Carries out its effects as an editor would, to the end of any turn.
    pub fn slash(&mut self, text: &str) {
        for effect in list(&self.ask("emendo/command", json!({"text": text, "mode": self.mode}))["effects"]) {
            match effect["type"].as_str().unwrap() {
                "open_session" => {
                    self.session = effect["sessionId"].as_str().map(String::from);
                    self.session.iter().for_each(|_| drop(self.ask("emendo/history", json!({"limit": 20}))));
                }
                "set_mode" => self.mode = effect["mode"].clone(),
                "send" => self.say(&string(&effect["text"])),
                "turn" => self.finish_turn(),
                _ => {}
            }
        }
    }

    pub fn forget_events(&self) {
        match &self.wire {
            Wire::Lsp(editor) => editor.forget_events(),
            Wire::Http(_, events) => events.try_iter().for_each(drop),
        }
    }
}
