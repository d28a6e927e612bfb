//! Just enough HTTP/1.1 to decide when each byte is sent.

use std::io::{self, BufRead, Write};

pub const STREAM_HEAD: &[u8] =
    b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

pub struct Request {
    pub method: String,
    pub path: String,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(input: &mut impl BufRead) -> io::Result<Request> {
        let head = read_through(input, b"\r\n\r\n")?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let header = |name| parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));

        let mut body = Vec::new();
        if let Some(length) = header("content-length") {
            body.resize(String::from_utf8_lossy(length.value).parse().map_err(io::Error::other)?, 0);
            input.read_exact(&mut body)?;
        } else if header("transfer-encoding").is_some() {
            body = read_chunks(input)?;
        }
        Ok(Request {
            method: parsed.method.unwrap_or_default().into(),
            path: parsed.path.unwrap_or_default().into(),
            body,
        })
    }
}

pub fn respond(output: &mut impl Write, status: u16, body: &str) -> io::Result<()> {
    let head = format!("HTTP/1.1 {status} \r\ncontent-type: application/json\r\ncontent-length: {}", body.len());
    output.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}

/// An empty chunk ends the body.
pub fn write_chunk(output: &mut impl Write, chunk: &str) -> io::Result<()> {
    output.write_all(format!("{:x}\r\n{chunk}\r\n", chunk.len()).as_bytes())
}

fn read_chunks(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&read_through(input, b"\r\n")?)
        else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let start = body.len();
        body.resize(start + size as usize, 0);
        input.read_exact(&mut body[start..])?;
        read_through(input, b"\r\n")?;
        if size == 0 {
            return Ok(body);
        }
    }
}

fn read_through(input: &mut impl BufRead, end: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end) {
        if input.read_until(b'\n', &mut bytes)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(bytes)
}
