//! `emendo lsp` and a client, as a test drives them.

#[allow(dead_code, reason = "it serves the stress run")]
mod endurance;
mod servers;

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::{fs, thread};

use encoding_rs::{Encoding, UTF_8};

use self::servers::Servers;
use super::client::{Buffer, Client, Kind, read_message};
use super::text::find_once;
use super::turn::is_last;
use super::{PATIENCE, Project, Turn, Value, json, list, string, with};

pub struct Editor<'a> {
    project: &'a Project,
    server: Child,
    shared: Arc<(Mutex<Client>, Condvar)>,
    servers: Arc<Mutex<Servers>>,
}

/// The connection.
impl<'a> Editor<'a> {
    pub fn start(project: &'a Project, kind: Kind, open: &[&str]) -> Self {
        Self::start_with(project, kind, open, |_| {})
    }

    pub fn start_with(project: &'a Project, kind: Kind, open: &[&str], adjust: impl FnOnce(&mut Command)) -> Self {
        let mut command = project.command(&["lsp"]);
        adjust(&mut command);
        let mut server = command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut stdin, mut stdout) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (output, outbox) = mpsc::channel::<Value>();
        thread::spawn(move || {
            let mut bodies = outbox.iter().map(|message| message.to_string());
            bodies.try_for_each(|body| {
                stdin.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            })
        });
        let client = Client {
            kind,
            output: Some(output),
            buffers: HashMap::new(),
            formatter: None,
            received: Vec::new(),
            passed: 0,
            requests: 0,
            holds: None,
            held: None,
            errors: Vec::new(),
            session: None,
            server_left: false,
        };
        let shared = Arc::new((Mutex::new(client), Condvar::new()));
        let editor = Self { project, server, shared, servers: Arc::default() };
        let (shared, servers) = (editor.shared.clone(), editor.servers.clone());
        thread::spawn(move || {
            while let Some(message) = read_message(&mut stdout) {
                let mut client = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                let is_held = client.holds.is_some_and(|held| message["method"] == held);
                match (!is_held).then(|| servers.lock().unwrap().answer(&mut client, &message)).flatten() {
                    Some(result) => {
                        client.send(json!({"id": message["id"], "result": result}));
                        client.received.push(message);
                    }
                    None => client.receive(message),
                }
                shared.1.notify_all();
            }
            shared.0.lock().unwrap_or_else(PoisonError::into_inner).server_left = true;
            shared.1.notify_all();
        });
        let capabilities = json!({
            "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}},
            "experimental": {"emendo": if kind == Kind::Extension { json!({"mentions": ["terminal"]}) } else { json!(false) }},
        });
        editor.request(
            "initialize",
            json!({"processId": null, "rootUri": project.uri(""), "capabilities": capabilities}),
        );
        editor.notify("initialized", json!({}));
        open.iter().for_each(|name| editor.open(name));
        editor
    }

    fn client(&self) -> MutexGuard<'_, Client> {
        self.shared.0.lock().unwrap()
    }

    pub fn servers(&self) -> MutexGuard<'_, Servers> {
        self.servers.lock().unwrap()
    }

    #[track_caller]
    fn wait<T>(&self, what: &str, mut look: impl FnMut(&mut Client) -> Option<T>) -> T {
        let mut found = None;
        let waiting = |client: &mut Client| {
            found = look(client);
            found.is_none() && !client.server_left
        };
        let (client, _) = self.shared.1.wait_timeout_while(self.client(), PATIENCE, waiting).unwrap();
        if let Some(found) = found {
            return found;
        }
        let latest = Value::from_iter(client.received.iter().rev().take(6).rev().cloned());
        drop(client);
        panic!("no {what} came. The last messages: {:.4000}", latest.to_string())
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.client().notify(method, params);
    }

    pub fn change_folders(&self, added: &[&str], removed: &[&str]) {
        let folder = |name: &&str| json!({"uri": self.project.uri(name), "name": name});
        let [added, removed] = [added, removed].map(|names| Value::from_iter(names.iter().map(folder)));
        self.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": removed}}));
    }

    /// A notification with no parameters, or a request if `id` is given.
    pub fn send_bare(&self, method: &str, id: Option<u64>) {
        self.client().send(id.map_or(json!({"method": method}), |id| json!({"method": method, "id": id})));
    }

    pub fn send(&self, method: &str, params: Value) -> u64 {
        let mut client = self.client();
        client.requests += 1;
        client.send(json!({"id": client.requests, "method": method, "params": params}));
        client.requests
    }

    /// The whole response, with its `result` or `error`.
    #[track_caller]
    pub fn response(&self, id: u64) -> Value {
        let answers = |message: &&Value| message["id"] == id && message.get("method").is_none();
        self.wait("response", |client| client.received.iter().rfind(answers).cloned())
    }

    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        let response = self.response(self.send(method, params));
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].clone()
    }

    /// The message of a request that must fail.
    #[track_caller]
    pub fn refusal(&self, method: &str, params: Value) -> String {
        let response = self.response(self.send(method, params));
        assert!(response.get("error").is_some(), "{method} was not refused: {response}");
        string(&response["error"]["message"])
    }

    /// Returns once the server has taken in all that was sent.
    pub fn sync(&self) {
        self.request("emendo/cancel", json!({"sessionId": "none"}));
    }

    /// The parameters of the next message of this method that passes `wanted`.
    #[track_caller]
    pub fn until_message(&self, method: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        self.wait(method, |client| {
            let is_it = |message: &Value| message["method"] == method && wanted(&message["params"]);
            client.passed += client.received[client.passed..].iter().position(is_it)? + 1;
            Some(client.received[client.passed - 1]["params"].clone())
        })
    }

    #[track_caller]
    pub fn until(&self, kind: &str) -> Value {
        self.until_message("emendo/event", |event| event["type"] == kind)
    }

    /// Makes the editor late with the next request of this method. See [`Self::held`].
    pub fn hold(&self, method: &'static str) {
        self.client().holds = Some(method);
    }

    #[track_caller]
    pub fn held(&self) -> Value {
        self.wait("request to hold", |client| client.held.take())
    }

    pub fn perform(&self, request: &Value) -> Value {
        let mut client = self.client();
        self.servers().answer(&mut client, request).unwrap_or_else(|| client.perform(request))
    }

    pub fn respond(&self, request: &Value, result: Value) {
        self.client().send(json!({"id": request["id"], "result": result}));
    }

    pub fn serve(&self, request: &Value) {
        self.respond(request, self.perform(request));
    }

    /// Keeps a long test quick.
    pub fn forget_events(&self) {
        let mut client = self.client();
        (client.received, client.passed) = (Vec::new(), 0);
    }

    #[cfg(target_os = "linux")]
    pub fn server_id(&self) -> u32 {
        self.server.id()
    }

    #[cfg(target_os = "linux")]
    pub fn heap_kilobytes(&self) -> usize {
        super::process_figure(self.server_id(), "RssAnon")
    }

    pub fn hang_up(&self) {
        self.client().output = None;
    }

    #[track_caller]
    pub fn exit_status(mut self) -> ExitStatus {
        self.wait("exit", |client| client.server_left.then_some(()));
        self.server.wait().unwrap()
    }
}

/// Kills the server, as a crash would.
impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// What the user does with buffers.
impl Editor<'_> {
    pub fn open(&self, name: &str) {
        self.open_as(name, &self.project.uri(name), UTF_8);
    }

    pub fn open_as(&self, name: &str, uri: &str, encoding: &'static Encoding) {
        let path = self.project.path(name);
        let text = encoding.decode(&fs::read(&path).unwrap_or_default()).0.into_owned();
        let document = json!({"uri": uri, "languageId": "plaintext", "version": 1, "text": text});
        let buffer = Buffer { was_on_disk: path.exists(), path, text, version: 1, encoding, unsaved: false };
        self.client().buffers.insert(uri.into(), buffer);
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.sync();
    }

    fn uri(&self, name: &str) -> Option<String> {
        let path = self.project.path(name);
        self.client().buffers.iter().find(|(_, buffer)| buffer.path == path).map(|(uri, _)| uri.clone())
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.uri(name).is_some()
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        let uri = self.uri(name).expect("an open buffer");
        self.client().buffers[&uri].text.clone()
    }

    pub fn type_at(&self, name: &str, offset: usize, text: &str) {
        let uri = self.uri(name).unwrap();
        self.client().splice(&uri, vec![(offset..offset, text.into())]);
    }

    #[track_caller]
    pub fn retype(&self, name: &str, old: &str, new: &str) {
        let (range, uri) = (find_once(&self.text(name), old), self.uri(name).unwrap());
        self.client().splice(&uri, vec![(range, new.into())]);
    }

    pub fn save(&self, name: &str) {
        let uri = self.uri(name).unwrap();
        self.client().save(&uri);
        self.sync();
    }

    pub fn reload(&self, name: &str) {
        let uri = self.uri(name).unwrap();
        self.client().reload(&uri);
    }

    pub fn close(&self, name: &str) {
        let uri = self.uri(name).unwrap();
        self.client().close(&uri);
        self.sync();
    }

    pub fn report_errors(&self, errors: &[(&str, &str)]) {
        let error =
            |(name, message): &(&str, &str)| json!({"uri": self.project.uri(name), "line": 4, "message": message});
        self.client().errors = errors.iter().map(error).collect();
    }

    pub fn format_on_save(&self, formatter: fn(&str) -> String) {
        self.client().formatter = Some(formatter);
    }
}

/// What the user asks of Emendo. Chats go on in one session.
impl Editor<'_> {
    #[track_caller]
    pub fn begin(&self, params: Value) -> Value {
        let session = self.client().session.clone();
        let started = self.request("emendo/chat", with(json!({"text": "go", "sessionId": session}), params));
        self.client().session = Some(string(&started["sessionId"]));
        started
    }

    #[track_caller]
    pub fn finish(&self, started: &Value) -> Turn {
        Turn::new(self.wait("end of the turn", |client| {
            let own = client.events().filter(|event| event["sessionId"] == started["sessionId"]);
            let events: Vec<_> = own.skip_while(|event| event["turnId"] != started["turnId"]).collect();
            let last = events.iter().position(|event| is_last(event))?;
            Some(events.into_iter().take(last + 1).cloned().collect())
        }))
    }

    #[track_caller]
    pub fn chat(&self, params: Value) -> Turn {
        self.finish(&self.begin(params))
    }

    /// A turn in which the model makes these calls.
    #[track_caller]
    pub fn act(&self, steps: impl IntoIterator<Item = Value>) -> Turn {
        self.project.reply(steps);
        self.chat(json!({}))
    }

    /// Answers the next permission request, and returns it.
    #[track_caller]
    pub fn answer(&self, choice: &str) -> Value {
        let asked = self.until("permission_request");
        self.request("emendo/answer", json!({"id": asked["id"], "choice": choice}));
        asked
    }

    pub fn cancel(&self, started: &Value) -> Turn {
        self.request("emendo/cancel", json!({"sessionId": started["sessionId"]}));
        self.finish(started)
    }

    #[track_caller]
    pub fn hunks(&self, turn: &Turn) -> Vec<Value> {
        let files = list(&self.request("emendo/changes", json!({"turnId": turn.id}))["files"]);
        files.iter().flat_map(|file| list(&file["hunks"])).collect()
    }

    /// A conflict is marked with a `!`.
    #[track_caller]
    pub fn states(&self, turn: &Turn) -> Vec<String> {
        let state = |hunk: &Value| string(&hunk["state"]) + if hunk["conflict"] == true { "!" } else { "" };
        self.hunks(turn).iter().map(state).collect()
    }

    /// Keeps, undoes, applies or redoes, with no conflict.
    #[track_caller]
    pub fn review(&self, action: &str, filter: Value) {
        let answer = self.request(&format!("emendo/{action}"), filter);
        assert_eq!(answer["conflicts"], json!([]), "{answer}");
    }

    #[track_caller]
    pub fn undo(&self, turn: &Turn) {
        self.review("undo", json!({"turnId": turn.id}));
    }
}
