//! An editor's buffers, and its answers to the server's requests.

use std::collections::HashMap;
use std::fs;
use std::io::BufRead;
use std::path::PathBuf;
use std::sync::mpsc;

use encoding_rs::Encoding;

use super::text::{byte_range, lsp_range};
use super::{Value, json, list, string, with};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Standard LSP alone. It turns a stale edit down.
    Plain,
    /// Emendo's extension, which also saves and reloads when asked.
    Extension,
    /// Skips a stale edit, and still answers `applied: true`.
    Careless,
}

pub(super) struct Buffer {
    pub path: PathBuf,
    pub text: String,
    pub version: i64,
    pub encoding: &'static Encoding,
    pub unsaved: bool,
    pub was_on_disk: bool,
}

pub(super) struct Client {
    pub kind: Kind,
    pub output: Option<mpsc::Sender<Value>>,
    pub buffers: HashMap<String, Buffer>,
    pub formatter: Option<fn(&str) -> String>,
    /// Everything that the server has sent.
    pub received: Vec<Value>,
    /// How much of that `Editor::until` has passed.
    pub passed: usize,
    pub requests: u64,
    /// The next request of this method is left for the test to answer.
    pub holds: Option<&'static str>,
    pub held: Option<Value>,
    /// What its other language servers report.
    pub errors: Vec<Value>,
    pub session: Option<String>,
    pub server_left: bool,
}

impl Client {
    pub fn send(&self, message: Value) {
        self.output.as_ref().map(|output| output.send(with(message, json!({"jsonrpc": "2.0"}))));
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn splice(&mut self, uri: &str, mut edits: Vec<(std::ops::Range<usize>, String)>) {
        let buffer = self.buffers.get_mut(uri).expect("an open buffer");
        edits.sort_by_key(|(range, _)| range.start);
        let mut changes = Vec::new();
        for (range, text) in edits.into_iter().rev() {
            changes.push(json!({"range": lsp_range(&buffer.text, range.clone()), "text": text}));
            buffer.text.replace_range(range, &text);
        }
        (buffer.version, buffer.unsaved) = (buffer.version + 1, true);
        let document = json!({"uri": uri, "version": buffer.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    fn set_text(&mut self, uri: &str, text: String) {
        if self.buffers[uri].text != text {
            self.splice(uri, vec![(0..self.buffers[uri].text.len(), text)]);
        }
    }

    pub fn save(&mut self, uri: &str) {
        if let Some(format) = self.formatter {
            self.set_text(uri, format(&self.buffers[uri].text));
        }
        let buffer = self.buffers.get_mut(uri).unwrap();
        fs::write(&buffer.path, buffer.encoding.encode(&buffer.text).0).unwrap();
        (buffer.unsaved, buffer.was_on_disk) = (false, true);
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
    }

    pub fn close(&mut self, uri: &str) {
        self.buffers.remove(uri);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn reload(&mut self, uri: &str) {
        let Some(buffer) = self.buffers.get(uri).filter(|buffer| !buffer.unsaved) else { return };
        if let Ok(bytes) = fs::read(&buffer.path) {
            self.set_text(uri, buffer.encoding.decode(&bytes).0.into_owned());
            let buffer = self.buffers.get_mut(uri).unwrap();
            (buffer.unsaved, buffer.was_on_disk) = (false, true);
        } else if buffer.was_on_disk {
            self.close(uri);
        }
    }

    fn apply(&mut self, change: &Value) -> bool {
        let (uri, version) = (string(&change["textDocument"]["uri"]), &change["textDocument"]["version"]);
        let Some(buffer) = self.buffers.get(&uri).filter(|buffer| *version == buffer.version) else {
            return self.kind == Kind::Careless;
        };
        let splice = |edit: &Value| {
            let range = byte_range(&buffer.text, &edit["range"]);
            assert_eq!(edit["expectedText"], buffer.text[range.clone()], "the server is out of step");
            (range, string(&edit["newText"]))
        };
        self.splice(&uri, list(&change["edits"]).iter().map(splice).collect());
        true
    }

    pub fn perform(&mut self, request: &Value) -> Value {
        let params = &request["params"];
        match (request["method"].as_str().unwrap(), self.kind) {
            ("workspace/applyEdit", _) => json!({"applied": self.apply(&params["edit"]["documentChanges"][0])}),
            ("emendo/save", Kind::Extension) => {
                let uri = string(&params["uri"]);
                let has_version = |buffer: &Buffer| params["version"].as_i64().is_none_or(|v| v == buffer.version);
                let is_current = self.buffers.get(&uri).is_some_and(has_version);
                if is_current {
                    self.save(&uri);
                }
                json!({"saved": is_current})
            }
            ("emendo/reload", Kind::Extension) => {
                self.reload(&string(&params["uri"]));
                Value::Null
            }
            ("emendo/diagnostics", Kind::Extension) => json!({"errors": self.errors}),
            _ => panic!("this editor did not offer to answer {request}"),
        }
    }

    pub fn receive(&mut self, message: Value) {
        if let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) {
            if self.holds.take_if(|held| *held == method).is_some() {
                self.held = Some(message.clone());
            } else {
                let result = self.perform(&message);
                self.send(json!({"id": id, "result": result}));
            }
        }
        self.received.push(message);
    }

    pub fn events(&self) -> impl Iterator<Item = &Value> {
        self.received.iter().filter(|message| message["method"] == "emendo/event").map(|message| &message["params"])
    }
}

pub(super) fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut headers = input.lines().map_while(Result::ok);
    let first = headers.next()?;
    let length = first.strip_prefix("Content-Length: ").expect("only LSP on standard output").parse().unwrap();
    headers.find(String::is_empty)?;
    let mut body = vec![0; length];
    input.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
