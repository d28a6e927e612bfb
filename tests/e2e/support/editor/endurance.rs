//! An editor that outlives its server, and never waits for it.

use std::mem::take;
use std::ops::Range;
use std::time::Duration;

use super::super::{Value, json};
use super::{Client, Editor, Kind};

impl Editor<'_> {
    /// Silence for this long is a hang, however busy the machine is.
    pub const HANG: Duration = Duration::from_secs(120);

    /// Kills the server, and takes in what it had sent.
    pub fn kill_server(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
        self.wait("end of the output", |client| client.server_left.then_some(()));
    }

    /// Starts another server, and gives it the buffers as they are.
    pub fn restart_server(&mut self, kind: Kind) {
        let buffers = take(&mut self.client().buffers);
        *self = Self::start(self.project, kind, &[]);
        let mut client = self.client();
        for (uri, buffer) in buffers {
            let document =
                json!({"uri": uri, "languageId": "plaintext", "version": buffer.version, "text": buffer.text});
            client.notify("textDocument/didOpen", json!({"textDocument": document}));
            client.buffers.insert(uri, buffer);
        }
    }

    pub fn has_server(&self) -> bool {
        !self.client().server_left
    }

    /// What the server has sent since the last call.
    pub fn take_messages(&self) -> Vec<Value> {
        let mut client = self.client();
        client.passed = 0;
        take(&mut client.received)
    }

    pub fn take_held(&self) -> Option<Value> {
        self.client().held.take()
    }

    pub fn stop_holding(&self) {
        self.client().holds = None;
    }

    /// As `request`, for an answer that can be slow and large. It is not kept.
    pub fn ask(&self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let place =
            |client: &Client| client.received.iter().rposition(|it| it["id"] == id && it.get("method").is_none());
        let is_owed = |client: &mut Client| place(client).is_none() && !client.server_left;
        let (mut client, _) = self.shared.1.wait_timeout_while(self.client(), Self::HANG, is_owed).unwrap();
        let answer = place(&client).map(|place| client.received.remove(place));
        drop(client);
        let mut answer = answer.unwrap_or_else(|| panic!("the server hangs: {method} has no answer"));
        assert!(answer.get("error").is_none(), "{method}: {answer}");
        answer["result"].take()
    }

    /// Makes the change that `choose` works out from the text. No edit of the server's comes between the two.
    pub fn change(&self, name: &str, choose: impl FnOnce(&str) -> (Range<usize>, String)) {
        let (uri, mut client) = (self.project.uri(name), self.client());
        let change = choose(&client.buffers[&uri].text);
        client.splice(&uri, vec![change]);
    }

    /// Sends a request whose parameters, if there are any, are worked out from the text in the same way.
    pub fn send_about(&self, name: &str, method: &str, params: impl FnOnce(&str) -> Option<Value>) -> Option<u64> {
        let mut client = self.client();
        let params = params(&client.buffers[&self.project.uri(name)].text)?;
        client.requests += 1;
        client.send(json!({"id": client.requests, "method": method, "params": params}));
        Some(client.requests)
    }

    /// Saves a buffer, and perhaps closes it. The file is empty for as long as the save `takes`.
    pub fn save_now(&self, name: &str, takes: Duration, closes: bool) {
        let (uri, mut client) = (self.project.uri(name), self.client());
        self.project.write(name, "");
        std::thread::sleep(takes);
        client.save(&uri);
        if closes {
            client.close(&uri);
        }
    }
}
