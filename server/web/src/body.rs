//! Reads a reply and turns its bytes into text.

use std::borrow::Cow;
use std::io::Read;

use emendo_locale::{guess_encoding, tr};
use emendo_model::http::reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName};
use emendo_model::http::reqwest::{Response, StatusCode};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use crate::hop::Clock;
use crate::{WebError, html};

pub const MAX_BYTES: usize = 5 << 20;
const SNIFFED_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Size,
    Time,
    Broken,
}

impl Cut {
    pub fn reason(self) -> String {
        match self {
            Cut::Size => tr!("it is over the limit of {} MB", "超过了 {} MB 的上限", MAX_BYTES >> 20),
            Cut::Time => tr!("the time limit passed", "已超时"),
            Cut::Broken => tr!("it broke off", "传输中断"),
        }
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Why there is only the start of the body.
    pub cut: Option<Cut>,
    bytes: Vec<u8>,
}

impl Reply {
    pub async fn read(mut response: Response, clock: &mut Clock) -> Reply {
        let mut bytes = Vec::new();
        let cut = loop {
            match clock.run(response.chunk()).await {
                Some(Ok(Some(chunk))) => bytes.extend_from_slice(&chunk),
                Some(Ok(None)) => break None,
                Some(Err(_)) => break Some(Cut::Broken),
                None => break Some(Cut::Time),
            }
            if bytes.len() > MAX_BYTES {
                break Some(Cut::Size);
            }
        };
        Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), cut, bytes }
    }

    pub fn media_type(&self) -> String {
        let content_type = header(&self.headers, CONTENT_TYPE).unwrap_or_default();
        content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    pub fn is_html(&self) -> bool {
        match self.media_type().as_str() {
            "text/html" | "application/xhtml+xml" => true,
            "" => ["<!doctype html", "<html"].iter().any(|mark| {
                let start = self.bytes.trim_ascii_start().get(..mark.len());
                start.is_some_and(|start| start.eq_ignore_ascii_case(mark.as_bytes()))
            }),
            _ => false,
        }
    }

    pub fn text(&mut self) -> Result<String, WebError> {
        self.decompress()?;
        let start = &self.bytes[..self.bytes.len().min(SNIFFED_BYTES)];
        let declared = self.declared_encoding().or_else(|| self.is_html().then(|| html::declared_encoding(start))?);
        let encoding = declared.unwrap_or_else(|| guess_encoding(if start.contains(&0) { start } else { &self.bytes }));
        let (text, ..) = encoding.decode(&self.bytes);
        // The type is a poor guide: servers call TypeScript a video, and source code an octet stream.
        if text.starts_with("%PDF-") || text.bytes().take(SNIFFED_BYTES).any(|byte| byte == 0) {
            return Err(self.not_text(tr!("binary data of type {:?}", "类型为 {:?} 的二进制数据", self.media_type())));
        }
        Ok(text.into_owned())
    }

    fn declared_encoding(&self) -> Option<&'static Encoding> {
        let content_type = header(&self.headers, CONTENT_TYPE)?.to_ascii_lowercase();
        let label = content_type.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="))?;
        Encoding::for_label_no_replacement(label.trim_matches(['"', '\'']).as_bytes())
    }

    fn decompress(&mut self) -> Result<(), WebError> {
        match header(&self.headers, CONTENT_ENCODING).unwrap_or_default().to_ascii_lowercase().as_str() {
            _ if self.bytes.is_empty() => {}
            "gzip" | "x-gzip" => {
                let mut plain = Vec::new();
                if MultiGzDecoder::new(&self.bytes[..]).take(MAX_BYTES as u64 + 1).read_to_end(&mut plain).is_err() {
                    self.cut.get_or_insert(Cut::Broken);
                }
                self.bytes = plain;
            }
            other @ ("br" | "zstd" | "deflate" | "compress") => {
                return Err(self.not_text(tr!("compressed with {other}", "用 {other} 压缩的数据")));
            }
            _ => {}
        }
        if self.bytes.len() > MAX_BYTES {
            self.bytes.truncate(MAX_BYTES);
            self.cut = Some(Cut::Size);
        }
        Ok(())
    }

    fn not_text(&self, what: String) -> WebError {
        WebError::NotText { status: self.status.to_string(), what }
    }
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<Cow<'_, str>> {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()))
}
