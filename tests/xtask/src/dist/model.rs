//! Steers the scripted model's program.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub struct Model {
    pub url: String,
    /// It ends when its standard input is dropped.
    _child: Child,
}

impl Model {
    pub fn start(program: &Path, replies: &Value) -> io::Result<Model> {
        let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let url = first_line(child.stdout.take().expect("a pipe"))?;
        let mut connection = TcpStream::connect(url.split('/').nth(2).unwrap_or_default())?;
        let script = replies.to_string();
        write!(connection, "POST /script HTTP/1.1\r\ncontent-length: {}\r\n\r\n{script}", script.len())?;
        match first_line(connection)? {
            status if status.contains(" 200") => Ok(Model { url, _child: child }),
            status => Err(io::Error::other(format!("the script got {status}"))),
        }
    }
}

fn first_line(input: impl io::Read) -> io::Result<String> {
    BufReader::new(input).lines().next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}
