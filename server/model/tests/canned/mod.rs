//! A loopback server that answers with raw bytes, for what a well-behaved server would never send.
#![allow(dead_code, reason = "each test program uses a part")]

pub mod replies;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub struct Request {
    /// It asks for a reply, and not about a model.
    pub is_chat: bool,
    pub connection: usize,
    pub path: String,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

pub struct Canned {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

type Answer = dyn Fn(&Request) -> String + Send + Sync;

impl Canned {
    /// The connection is closed after an answer that has the header `connection: close`.
    pub fn start(answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> Canned {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let canned = Canned { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), Arc::clone(&canned.requests));
        thread::spawn(move || {
            for (number, stream) in listener.incoming().flatten().enumerate() {
                let (answer, requests) = (Arc::clone(&answer), Arc::clone(&requests));
                thread::spawn(move || serve(number, stream, &*answer, &requests));
            }
        });
        canned
    }

    /// Gives `answers` in order, and the last one ever after.
    pub fn playing(answers: Vec<String>) -> Canned {
        let next = in_order(answers);
        Canned::start(move |_| next())
    }

    /// Plays `answers` to those who ask for a reply, and knows nothing of its models.
    pub fn chatting(answers: Vec<String>) -> Canned {
        let next = in_order(answers);
        Canned::start(move |request| if request.is_chat { next() } else { response(404, "", "") })
    }

    /// Answers each listed path with its body, and any other with 404.
    pub fn serving(pages: &'static [(&str, &str)]) -> Canned {
        Canned::start(|request| match pages.iter().find(|(path, _)| *path == request.path) {
            Some((_, body)) => response(200, "", body),
            None => response(404, "", ""),
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn chats(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.is_chat).collect()
    }
}

fn in_order(answers: Vec<String>) -> impl Fn() -> String {
    let last = answers.last().unwrap().clone();
    let queue = Mutex::new(answers.into_iter());
    move || queue.lock().unwrap().next().unwrap_or_else(|| last.clone())
}

/// Each of `headers` ends with CRLF.
pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n{body}", body.len())
}

pub fn serve(
    connection: usize,
    stream: impl Read + Write,
    answer: &Answer,
    log: &Mutex<Vec<Request>>,
) -> io::Result<()> {
    let mut input = BufReader::new(stream);
    loop {
        let head: Vec<String> =
            (&mut input).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
        let headers = head[1..].join("\n").to_lowercase();
        let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let body = io::read_to_string((&mut input).take(length.unwrap_or(0)))?;
        let is_chat = head[0].starts_with("POST") && path != "/api/show";
        let request = Request { is_chat, connection, path: path.into(), headers, body };
        log.lock().unwrap().push(request.clone());
        let bytes = answer(&request);
        input.get_mut().write_all(bytes.as_bytes())?;
        input.get_mut().flush()?;
        if bytes.contains("connection: close") {
            return Ok(());
        }
    }
}
