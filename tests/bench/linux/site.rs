//! Web sites on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use super::samples::repeated;
use crate::support::*;

/// `respond` gets a request's path, and gives the whole response.
pub fn serve(respond: impl Fn(&str) -> String + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let response = respond(head.collect::<String>().split(' ').nth(1).unwrap_or_default());
            let _ = stream.write_all(response.as_bytes());
        }
    });
    address
}

pub fn found(kind: &str, body: &str) -> String {
    format!("HTTP/1.0 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// A page and a SearXNG instance.
pub fn start(scale: usize) -> SocketAddr {
    let page = repeated(500 * scale, |number| {
        format!("<h2>Topic {number}</h2><p>Some <b>words</b> about it, with <a href='/{number}'>a link</a>.</p>")
    });
    let hit = |number| json!({"url": format!("https://example.com/{number}"), "title": "A hit", "content": "Words"});
    let hits = json!({"results": Value::from_iter((0..10 * scale).map(hit))}).to_string();
    serve(move |path| match path.starts_with("/search") {
        true => found("application/json", &hits),
        false => found("text/html", &page),
    })
}

/// Lets the model use the site unasked, and search there alone.
pub fn settings(site: SocketAddr) -> String {
    format!("[web]\nsearch = ['searxng']\nsearxng_url = 'http://{site}'\n[permissions]\nhosts = ['{site}']\n")
}
