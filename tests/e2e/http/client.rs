//! A running `emendo serve`, and just enough HTTP to send it anything.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::Duration;

use crate::support::*;

pub const STREAM: &str = "Accept: text/event-stream\r\n";

pub struct Server {
    pub child: Child,
    pub address: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    body: BufReader<TcpStream>,
}

impl Server {
    pub fn start(project: &Project, flags: &[&str]) -> Self {
        Self::of(&mut project.command(&[&["serve", "--port", "0"], flags].concat()))
    }

    pub fn of(command: &mut Command) -> Self {
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let told: Value = serde_json::from_str(&line).unwrap();
        let address = string(&told["url"]).replace("http://", "");
        Self { child, address, token: told["token"].as_str().unwrap_or_default().into() }
    }

    /// In HTTP/1.0, so that a body is not chunked and ends with the connection.
    pub fn raw(&self, line: &str, headers: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(format!("{line} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes()).unwrap();
        let (mut body, mut head) = (BufReader::new(stream), String::new());
        while body.read_line(&mut head).unwrap() > 2 {}
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn credentials(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\n", self.address, self.token)
    }

    pub fn send(&self, line: &str, headers: &str, body: &str) -> Reply {
        self.raw(line, &format!("{}Content-Length: {}\r\n{headers}", self.credentials(), body.len()), body)
    }

    #[track_caller]
    pub fn post(&self, name: &str, body: Value) -> Value {
        self.send(&format!("POST /v1/{name}"), "", &body.to_string()).json(200)
    }

    #[track_caller]
    pub fn get(&self, name: &str) -> Value {
        self.send(&format!("GET /v1/{name}"), "", "").json(200)
    }

    pub fn chat_stream(&self, body: Value) -> Reply {
        self.send("POST /v1/chat", STREAM, &body.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    pub fn json(mut self, status: u16) -> Value {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        assert_eq!(self.status, status, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    /// Up to and with the first of this type, or all that come.
    pub fn events_until(&mut self, kind: &str) -> Vec<Value> {
        assert_eq!(self.status, 200);
        let mut events = Vec::<Value>::new();
        while events.last().is_none_or(|last| last["type"] != kind)
            && let Some(event) = self.next_event()
        {
            events.push(event);
        }
        events
    }

    pub fn next_event(&mut self) -> Option<Value> {
        let mut id = String::new();
        for line in (&mut self.body).lines().map(Result::unwrap) {
            match line.split_once(": ") {
                Some(("id", seq)) => id = seq.into(),
                Some(("data", data)) => {
                    let event: Value = serde_json::from_str(data).unwrap();
                    assert_eq!(event["seq"].to_string(), id, "{event}");
                    return Some(event);
                }
                _ => {}
            }
        }
        None
    }

    pub fn events(mut self) -> Vec<Value> {
        self.events_until("")
    }
}
