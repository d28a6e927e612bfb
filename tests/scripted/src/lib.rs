//! A Chat Completions server on loopback that plays a script.
//!
//! Each `POST /v1/chat/completions` gets the next reply, streamed; with none left it gets "ok".
//! A request for a session's title gets [`TITLE`], and is not counted.
//! Nor is one for reflection, which finds nothing unless a reply has `{"when": "Episodes:"}`.
//! A reply is a JSON array of steps. The finish reason and the usage are added at its end.
//!
//! | Step | Does |
//! | --- | --- |
//! | `{"text": "..."}`, `{"reasoning": "..."}` | Streams text |
//! | `{"call": "edit", "arguments": {...}}` | Streams a tool call |
//! | `{"gate": "name"}` | Waits until the gate is opened, 60 s at most |
//! | `{"finish": "length"}` | Sets the finish reason |
//! | `{"status": 401, "body": "..."}` | Answers with an HTTP error. Only gates may come before it |
//! | `{"drop": true}` | Closes the connection mid-stream |
//! | `{"raw": "..."}` | Puts this in the stream as it is. An empty one ends the body |
//! | `{"when": "..."}` | Keeps the reply for a request whose last message holds this, as tasks ask in any order |
//!
//! Text, reasoning and calls take `"step": N` (characters per delta; by default all at once) and
//! `"delayMs"` (between deltas). With `"holdAt": N, "gate": "name"` they wait at that gate after
//! N characters. With `"burst": true` many deltas go out in one write, as from a relay.
//!
//! Arguments stream as a model writes them: compact, `path` first, `new` and `content` last.
//! `arguments` given as a string is sent as it is, so it can be cut off or in any other order.
//!
//! The binary prints its base URL and runs until its standard input closes. It is steered over
//! HTTP, at the root:
//!
//! | Request | Does |
//! | --- | --- |
//! | `POST /script` | Replaces the queue with an array of replies, shuts all gates, and drops replies held at one |
//! | `POST /open/NAME` | Opens a gate, which then stays open |
//! | `GET /requests` | Lists the bodies of all completion requests so far |

mod http;
mod reply;
mod stage;

use std::io::{self, BufReader};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use serde_json::Value;

use crate::http::{Request, respond};
use crate::reply::Reply;
use crate::stage::Stage;

pub const TITLE: &str = "A scripted title";

/// A running server. Dropping it stops it.
pub struct ScriptedModel {
    address: SocketAddr,
    stage: Arc<Stage>,
}

impl ScriptedModel {
    pub fn start() -> ScriptedModel {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free loopback port");
        let address = listener.local_addr().expect("a bound address");
        let stage = Arc::new(Stage::default());
        let running = Arc::clone(&stage);
        thread::spawn(move || {
            for connection in listener.incoming().flatten().take_while(|_| !running.is_closed()) {
                let stage = Arc::clone(&running);
                // An error only means that the client left or the script dropped it.
                thread::spawn(move || serve(connection, &stage));
            }
        });
        ScriptedModel { address, stage }
    }

    /// The base URL, ending in `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Queues a reply. Panics if it is malformed.
    #[track_caller]
    pub fn push(&self, reply: Value) {
        self.stage.push(serde_json::from_value(reply).expect("a valid reply"));
    }

    /// Has `reply` answer each request from now on, in place of the queue. Those requests are not kept.
    pub fn improvise(&self, reply: impl FnMut(&Value) -> Value + Send + 'static) {
        self.stage.improvise(Box::new(reply));
    }

    /// How many titles have been asked for.
    pub fn titles(&self) -> usize {
        self.stage.titles()
    }

    pub fn open(&self, gate: &str) {
        self.stage.open(gate);
    }

    /// Blocks until a reply has reached `gate`. Panics if none does in 60 s.
    #[track_caller]
    pub fn wait_at(&self, gate: &str) {
        assert!(self.stage.wait_until_reached(gate), "no reply reached the gate {gate:?}");
    }

    /// The bodies of all completion requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.stage.requests()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.stage.close();
        // Wakes the listener, so that it sees the stage closed.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut connection: TcpStream, stage: &Stage) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut input = BufReader::new(connection.try_clone()?);
    loop {
        let Request { method, path, body } = Request::read(&mut input)?;
        match (method.as_str(), path.as_str()) {
            ("POST", "/v1/chat/completions") => match serde_json::from_slice(&body) {
                Ok(request) => stage.take_reply(request).play(&mut connection, stage, body.len())?,
                Err(error) => respond(&mut connection, 400, &error.to_string())?,
            },
            ("POST", "/script") => match serde_json::from_slice::<Vec<Reply>>(&body) {
                Ok(replies) => {
                    stage.replace_script(replies);
                    respond(&mut connection, 200, "null")?;
                }
                Err(error) => respond(&mut connection, 400, &error.to_string())?,
            },
            ("POST", path) if let Some(gate) = path.strip_prefix("/open/") => {
                stage.open(gate);
                respond(&mut connection, 200, "null")?;
            }
            ("GET", "/requests") => respond(&mut connection, 200, &Value::from(stage.requests()).to_string())?,
            _ => respond(&mut connection, 404, "null")?,
        }
    }
}
