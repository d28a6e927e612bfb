//! Every server here is opened by the test on loopback, and no name is really looked up.

mod addresses;
mod fetching;
mod gating;
mod markdown;
mod searching;

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use url::Url;

use crate::address::{Network, Resolved};
use crate::{FetchRequest, Gate, Hop, Web};

type Log = Arc<Mutex<Vec<String>>>;

struct Server {
    port: u16,
    requests: Log,
}

impl Server {
    /// `answer` is given the request's target.
    async fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Server { port: listener.local_addr().unwrap().port(), requests: Log::default() };
        let requests = server.requests.clone();
        tokio::spawn(async move {
            loop {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let mut request = String::new();
                while stream.read_line(&mut request).await.unwrap() > 2 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                (&mut stream).take(length.unwrap_or(0)).read_to_string(&mut request).await.unwrap();
                let reply = answer(request.split(' ').nth(1).unwrap());
                requests.lock().push(request);
                // The client hangs up on a reply that is too long.
                let _ = stream.write_all(&reply).await;
            }
        });
        server
    }

    async fn saying(reply: Vec<u8>) -> Server {
        Server::start(move |_| reply.clone()).await
    }

    fn url(&self, path: &str) -> String {
        self.named("127.0.0.1", path)
    }

    fn named(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().clone()
    }
}

fn reply(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let (headers, body) = (headers.iter().map(|line| format!("{line}\r\n")).collect::<String>(), body.as_ref());
    [format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

fn plain(body: impl AsRef<[u8]>) -> Vec<u8> {
    reply(200, &["content-type: text/plain"], body)
}

fn redirect(status: u16, to: &str) -> Vec<u8> {
    reply(status, &[&format!("location: {to}")], "")
}

/// Leads to loopback, which it calls public for `public.test`. It knows no `unknown.test`.
struct Names(Log);

#[async_trait]
impl Network for Names {
    async fn resolve(&self, name: &str) -> io::Result<Resolved> {
        self.0.lock().push(format!("lookup {name}"));
        let resolved = Resolved::judge(vec![([127, 0, 0, 1], 0).into()]);
        match name {
            "unknown.test" => Err(io::Error::other("no such name")),
            "public.test" => Ok(Resolved { private: false, ..resolved }),
            _ => Ok(resolved),
        }
    }

    fn has_proxy_for(&self, _: &Url) -> bool {
        false
    }
}

/// A `Web` and its gate, with one log of lookups and questions.
struct Rig {
    web: Web,
    log: Log,
    hops: Log,
    refuses: fn(&Hop) -> bool,
}

impl Rig {
    fn new() -> Rig {
        Rig::refusing(|_| false)
    }

    fn refusing(refuses: fn(&Hop) -> bool) -> Rig {
        let log = Log::default();
        Rig { web: Web { network: Box::new(Names(log.clone())), ..Web::default() }, log, hops: Log::default(), refuses }
    }

    async fn fetch(&self, request: FetchRequest) -> Result<String, String> {
        self.web.fetch(request, self).await.map_err(|error| error.to_string())
    }

    fn log(&self) -> Vec<String> {
        self.log.lock().clone()
    }
}

#[async_trait]
impl Gate for Rig {
    async fn admit(&self, hop: &Hop<'_>) -> Result<(), String> {
        let kind = if hop.private { "private" } else { "public" };
        self.log.lock().push(format!("{} {kind} {}{}", hop.method, hop.url.host_str().unwrap(), hop.url.path()));
        self.hops.lock().push(format!("{hop:?}"));
        if (self.refuses)(hop) { Err("Declined.".into()) } else { Ok(()) }
    }
}

fn get(url: impl Into<String>) -> FetchRequest {
    FetchRequest { url: url.into(), ..FetchRequest::default() }
}

fn post(url: impl Into<String>, body: &str) -> FetchRequest {
    FetchRequest { body: Some(body.into()), ..get(url) }
}

fn with_header(request: FetchRequest, name: &str, value: &str) -> FetchRequest {
    FetchRequest { headers: vec![(name.into(), value.into())], ..request }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {:?}", &text[..text.floor_char_boundary(2000)]);
}

async fn skip(time: std::time::Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}
