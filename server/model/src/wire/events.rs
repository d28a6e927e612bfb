//! Server-sent events, as servers and relays really frame them.

use std::mem;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{ErrorKind, Failure};
use crate::lines::append;
use crate::reply::{Reader, Reply, unreadable};

/// What one wire makes of its events.
pub(super) trait Listener: Default + Send {
    type Event: DeserializeOwned;

    fn hear(&mut self, event: Self::Event, reply: &mut Reply<'_>) -> Result<(), Failure>;

    /// The events that stand for a whole reply, from a server that does not stream. Empty if `body` is no reply.
    fn of_whole(body: &Value) -> Vec<Value>;

    /// Whether an event of this name is the wire's own, and so must be readable.
    fn owns(_name: &[u8]) -> bool {
        false
    }
}

#[derive(Default)]
pub(super) struct Events<L> {
    listener: L,
    /// The data so far of an event that spans lines.
    data: Vec<u8>,
    kind: Kind,
    seen_event: bool,
    /// A body that is not made of events: a whole reply, an error or a web page.
    plain: Vec<u8>,
}

#[derive(Default, PartialEq)]
enum Kind {
    #[default]
    Message,
    Error,
    Other,
}

impl<L: Listener> Reader for Events<L> {
    fn line(&mut self, line: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if reply.over {
            Ok(())
        } else if let Some(data) = line.strip_prefix(b"data:") {
            self.seen_event = true;
            self.data_line(data.trim_ascii(), reply)
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.kind = match name.trim_ascii() {
                b"" | b"message" => Kind::Message,
                b"error" => Kind::Error,
                name if L::owns(name) => Kind::Message,
                _ => Kind::Other,
            };
            Ok(())
        } else if line.is_empty() {
            self.end_event(reply)
        } else if line.starts_with(b":") || (self.seen_event && self.plain.is_empty() && !line.starts_with(b"{")) {
            Ok(())
        } else {
            append(&mut self.plain, line)
        }
    }

    fn end(&mut self, reply: &mut Reply<'_>) -> Result<(), Failure> {
        self.end_event(reply)?;
        if self.plain.is_empty() {
            return Ok(());
        }
        let body: Value = serde_json::from_slice(&self.plain).map_err(|error| match error.is_eof() {
            true => unreadable(&error),
            false => Failure::new(ErrorKind::Malformed, String::from_utf8_lossy(&self.plain)),
        })?;
        let events = L::of_whole(&body);
        if events.is_empty() {
            return Err(Failure::of_event(&body));
        }
        events.iter().try_for_each(|event| {
            self.listener.hear(serde_json::from_str(&event.to_string()).map_err(|error| unreadable(&error))?, reply)
        })
    }
}

impl<L: Listener> Events<L> {
    fn data_line(&mut self, data: &[u8], reply: &mut Reply<'_>) -> Result<(), Failure> {
        if data == b"[DONE]" {
            reply.over = true;
            return self.end_event(reply);
        }
        // A whole event is read at once, since some relays send no blank line after it.
        if self.data.is_empty()
            && self.kind != Kind::Error
            && let Ok(Ok(event)) = str::from_utf8(data).map(serde_json::from_str)
        {
            return self.listener.hear(event, reply);
        }
        append(&mut self.data, data)
    }

    fn end_event(&mut self, reply: &mut Reply<'_>) -> Result<(), Failure> {
        let (data, kind) = (mem::take(&mut self.data), mem::take(&mut self.kind));
        if kind == Kind::Error {
            let error = serde_json::from_slice(&data).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(&data)));
            return Err(Failure::of_event(&error));
        }
        if data.is_empty() {
            return Ok(());
        }
        match serde_json::from_slice(&data) {
            Ok(event) => self.listener.hear(event, reply),
            // Skipping a broken event could drop part of an edit, so only foreign ones are skipped.
            Err(_) if kind == Kind::Other => Ok(()),
            Err(error) => Err(unreadable(&error)),
        }
    }
}
