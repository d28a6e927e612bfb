//! Emendo's own format for a session, which `/export json` writes and `/import` reads.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use emendo_config::{Config, Effort};
use emendo_locale::{os_error, tr};
use emendo_model::Message;
use emendo_protocol::{EventBody, Mode, TurnKind};
use emendo_store::{MessageKind, RequestRow, SessionCopy, SessionRow, TurnCopy};
use serde::{Deserialize, Serialize};

use super::{TITLE_CHARACTERS, text};
use crate::turn::stored_name;
use crate::{Agent, Error, Result, refuse};

const FORMAT: &str = "emendo-session";
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 128 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Archive {
    format: String,
    version: u64,
    title: String,
    model: Option<String>,
    effort: Option<String>,
    /// It writes no memory, wherever it is imported.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    pub turns: Vec<Turn>,
}

/// What every version of the format has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Turn {
    pub kind: TurnKind,
    mode: Mode,
    pub text: String,
    started_at: i64,
    pub entries: Vec<Entry>,
    requests: Vec<Request>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Message(Message),
    Note(Message),
    Steering(Message),
    Checkpoint(Vec<Message>),
    Shown(Box<EventBody>),
}

#[derive(Serialize, Deserialize)]
struct Request(#[serde(with = "RequestFields")] RequestRow);

#[derive(Serialize, Deserialize)]
#[serde(remote = "RequestRow")]
struct RequestFields {
    #[serde(skip)]
    turn: String,
    model: String,
    input_tokens: u32,
    cached_tokens: u32,
    output_tokens: u32,
    reasoning_tokens: u32,
    cost: Option<f64>,
    latency_ms: u32,
    context_tokens: u32,
    context_window: u32,
}

impl Entry {
    fn read((kind, body): (MessageKind, String)) -> Result<Entry> {
        Ok(match kind {
            MessageKind::Message => Entry::Message(serde_json::from_str(&body)?),
            MessageKind::Note => Entry::Note(serde_json::from_str(&body)?),
            MessageKind::Steering => Entry::Steering(serde_json::from_str(&body)?),
            MessageKind::Checkpoint => Entry::Checkpoint(serde_json::from_str(&body)?),
            MessageKind::Shown => Entry::Shown(serde_json::from_str(&body)?),
        })
    }

    /// `None` for a checkpoint, which only stands for what was said before, and for an event.
    pub fn said(&self) -> Option<(MessageKind, &Message)> {
        match self {
            Entry::Message(message) => Some((MessageKind::Message, message)),
            Entry::Note(message) => Some((MessageKind::Note, message)),
            Entry::Steering(message) => Some((MessageKind::Steering, message)),
            Entry::Checkpoint(_) | Entry::Shown(_) => None,
        }
    }

    fn stored(&self) -> Result<(MessageKind, String)> {
        Ok(match self {
            Entry::Message(message) => (MessageKind::Message, serde_json::to_string(message)?),
            Entry::Note(message) => (MessageKind::Note, serde_json::to_string(message)?),
            Entry::Steering(message) => (MessageKind::Steering, serde_json::to_string(message)?),
            Entry::Checkpoint(messages) => (MessageKind::Checkpoint, serde_json::to_string(messages)?),
            Entry::Shown(event) => (MessageKind::Shown, serde_json::to_string(event)?),
        })
    }
}

impl Turn {
    fn read(turn: TurnCopy) -> Result<Turn> {
        Ok(Turn {
            kind: serde_json::from_value(turn.kind.into())?,
            mode: serde_json::from_value(turn.mode.into())?,
            text: turn.text,
            started_at: turn.started_at,
            entries: turn.messages.into_iter().map(Entry::read).collect::<Result<_>>()?,
            requests: turn.requests.into_iter().map(Request).collect(),
        })
    }

    fn stored(self) -> Result<TurnCopy> {
        Ok(TurnCopy {
            kind: stored_name(self.kind),
            mode: stored_name(self.mode),
            text: self.text,
            started_at: self.started_at,
            plan: None,
            messages: self.entries.iter().map(Entry::stored).collect::<Result<_>>()?,
            requests: self.requests.into_iter().map(|request| request.0).collect(),
        })
    }
}

impl Archive {
    /// The number of the first turn in which calls and results do not pair up. The last calls may still be open,
    /// as after a crash, since the next turn gives them results.
    fn unpaired_turn(&self) -> Option<usize> {
        let mut awaited = VecDeque::new();
        let faulty = self.turns.iter().position(|turn| {
            !turn.entries.iter().all(|entry| match entry {
                Entry::Message(message) => follows(message, &mut awaited),
                Entry::Note(message) | Entry::Steering(message) => {
                    matches!(message, Message::User { .. }) && awaited.is_empty()
                }
                Entry::Shown(_) => true,
                Entry::Checkpoint(messages) => {
                    awaited.is_empty() && messages.iter().all(|message| follows(message, &mut awaited))
                }
            })
        });
        faulty.map(|index| index + 1)
    }
}

fn follows<'a>(message: &'a Message, awaited: &mut VecDeque<&'a str>) -> bool {
    match message {
        Message::Tool { call_id, .. } => awaited.pop_front() == Some(call_id),
        _ if !awaited.is_empty() => false,
        Message::Assistant { calls, .. } => {
            awaited.extend(calls.iter().map(|call| call.id.as_str()));
            calls.iter().all(|call| !call.id.is_empty())
        }
        Message::User { .. } => true,
    }
}

/// Windows tools save as UTF-16, or put a byte order mark first.
pub(crate) fn read_text(path: &Path) -> std::result::Result<String, String> {
    let metadata = path.metadata().map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => tr!("there is no such file", "没有这个文件"),
        _ => os_error(&error),
    })?;
    if !metadata.is_file() {
        return Err(tr!("it is not a file", "它不是文件"));
    } else if metadata.len() > MAX_BYTES {
        return Err(tr!("it is over {} MiB", "文件超过 {} MiB", MAX_BYTES >> 20));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(|error| os_error(&error))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(tr!("it is not UTF-8 text", "它不是 UTF-8 文本")),
    }
}

fn parse(json: &str) -> std::result::Result<Archive, String> {
    let damaged = |error: serde_json::Error| {
        let error = text::line(&error.to_string(), 200);
        tr!("it is damaged ({error})", "文件已损坏（{error}）")
    };
    match serde_json::from_str(json) {
        Ok(Header { format, version }) if format == FORMAT && version > VERSION => {
            return Err(tr!(
                "a newer Emendo wrote it, so upgrade Emendo",
                "它由更新版本的 Emendo 写出，请先升级 Emendo"
            ));
        }
        Ok(Header { format, version: VERSION }) if format == FORMAT => {}
        Err(error) if !error.is_data() && json.contains(FORMAT) => return Err(damaged(error)),
        _ => return Err(tr!("it was not written by /export json", "它不是由 /export json 导出的文件")),
    }
    let archive: Archive = serde_json::from_str(json).map_err(damaged)?;
    if archive.effort.as_ref().is_some_and(|effort| !Effort::ALL.iter().any(|known| known.as_str() == effort)) {
        return Err(tr!("its effort is not off, low, medium or high", "其中的 effort 不是 off、low、medium 或 high"));
    }
    match archive.unpaired_turn() {
        Some(turn) => Err(tr!("the calls and results of turn {turn} do not pair up", "第 {turn} 轮的调用与结果不配对")),
        None => Ok(archive),
    }
}

impl Agent {
    pub(crate) fn archive(&self, session: &SessionRow) -> Result<Archive> {
        let SessionCopy { title, model, effort, is_private: private, turns, .. } = self.store.copy_of(session, None)?;
        let turns = turns.into_iter().map(Turn::read).collect::<Result<_>>()?;
        Ok(Archive { format: FORMAT.into(), version: VERSION, title, model, effort, private, turns })
    }

    /// Returns the new session. The format has no place for grants, trust or an approved plan.
    pub(crate) fn import(&self, path: &Path) -> Result<String> {
        let config = Config::load()?;
        self.store.keep_out(config.key_values());
        let read = read_text(path).and_then(|mut json| {
            self.store.hide_keys(&mut json);
            parse(&json)
        });
        let Archive { title, model, effort, private, turns, .. } = read.or_else(|why| {
            let name = self.workspace.name(path);
            refuse(tr!("{name} was not imported: {why}.", "未导入 {name}：{why}。"))
        })?;
        let copy = SessionCopy {
            title: text::line(&title, TITLE_CHARACTERS),
            // It may name an endpoint that only its author has.
            model: model.filter(|model| config.with_model(model).is_ok()),
            effort,
            agent: None,
            is_private: private,
            turns: turns.into_iter().map(Turn::stored).collect::<Result<_>>()?,
        };
        self.store.add_copy(&self.workspace.root(), &copy).map_err(Error::from)
    }
}
