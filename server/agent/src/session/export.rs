//! Writing a session to a file.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use emendo_config::Config;
use emendo_locale::{Phrase, os_error, tr};
use emendo_model::{Message, ToolCall};
use emendo_protocol::{EventBody, TurnKind};
use emendo_store::{MessageKind, SessionRow};
use emendo_tools::Registry;
use serde_json::{Map, Value, json};

use super::archive::{Archive, Entry};
use super::replay::data_url;
use super::text;
use crate::{Agent, Result, prompt, refuse};

pub(crate) struct Format {
    pub name: &'static str,
    pub extension: &'static str,
    pub about: Phrase,
    write: fn(&Agent, &SessionRow, &Archive) -> Result<String>,
}

pub(crate) static FORMATS: [Format; 3] = [
    Format {
        name: "markdown", extension: "md", about: Phrase("To read and share", "便于阅读和分享"), write: markdown
    },
    Format {
        name: "training",
        extension: "jsonl",
        about: Phrase("JSONL for fine-tuning a chat model", "用于微调对话模型的 JSONL"),
        write: training,
    },
    Format {
        name: "json",
        extension: "json",
        about: Phrase("Everything, for /import", "完整内容，可用 /import 导入"),
        write: |_, _, archive| Ok(serde_json::to_string_pretty(archive)?),
    },
];

pub(crate) enum Destination {
    File(PathBuf),
    Folder(PathBuf),
    /// Outside the project, so that a conversation is not committed by accident.
    Default,
}

impl Agent {
    /// Returns the file, which did not exist before.
    pub(crate) fn export(&self, session: &SessionRow, format: &Format, to: Destination) -> Result<PathBuf> {
        // A key may have been set since it was said.
        self.store.keep_out(Config::load()?.key_values());
        let mut content = (format.write)(self, session, &self.archive(session)?)? + "\n";
        let mut name = self.session_name(session)?;
        [&mut content, &mut name].into_iter().for_each(|text| self.store.hide_keys(text));
        let unused_in = |folder: PathBuf| {
            let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let stem: String = format!("emendo-{}", words.join("-")).chars().take(50).collect();
            unused_path(&folder, stem.trim_end_matches('-'), format.extension)
        };
        let path = match to {
            Destination::File(path) => path,
            Destination::Folder(folder) => unused_in(folder),
            Destination::Default => unused_in(self.store.folder().join("exports")),
        };
        write_export(&path, &content).map(|()| path)
    }
}

pub(crate) fn unused_path(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
    let mut paths = numbers.map(|number| folder.join(format!("{stem}{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// It replaces no file.
pub(crate) fn write_export(path: &Path, content: &str) -> Result<()> {
    let name = path.display();
    match write_new(path, content) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => refuse(tr!(
            "{name} exists already, and was left as it is. Give another name.",
            "{name} 已存在，未作改动。请换一个文件名。"
        )),
        Err(error) => refuse(tr!(
            "Cannot write {name}: {}. Give another path.",
            "无法写入 {name}：{}。请换一个路径。",
            os_error(&error)
        )),
    }
}

/// All or nothing, and for its owner's eyes only.
fn write_new(path: &Path, content: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content.as_bytes())?;
    Ok(draft.into_temp_path().persist_noclobber(path)?)
}

fn markdown(agent: &Agent, session: &SessionRow, archive: &Archive) -> Result<String> {
    let mut parts = vec![format!("# {}", text::escaped(&agent.session_name(session)?))];
    let chats = archive.turns.iter().filter(|turn| turn.kind == TurnKind::Chat);
    for (turn, seen) in chats.zip(agent.past_turns(&session.id)?) {
        parts.extend([tr!("## You", "## 你"), text::quoted(&turn.text), "## Emendo".into()]);
        for (kind, message) in turn.entries.iter().filter_map(Entry::said) {
            parts.extend(shown(kind, message));
            if let Message::Assistant { calls, .. } = message
                && !calls.is_empty()
            {
                parts.push(calls.iter().map(list_item).collect::<Vec<_>>().join("\n"));
            }
        }
        if let Some(EventBody::AssistantError { message }) = seen.events.last() {
            parts.push(format!("*{}*", text::escaped(message)));
        }
    }
    Ok(parts.join("\n\n"))
}

/// What the user sees of a message within a turn's reply.
fn shown(kind: MessageKind, message: &Message) -> Option<String> {
    match (kind, message) {
        (MessageKind::Message, Message::Assistant { text, .. }) if !text.is_empty() => Some(text::closed(text)),
        (MessageKind::Steering, Message::User { text, .. }) => Some(text::quoted(text)),
        _ => None,
    }
}

fn list_item(call: &ToolCall) -> String {
    let arguments = serde_json::from_str(&call.arguments).unwrap_or_default();
    format!("- {}", text::escaped(&Registry::describe_whole(&call.id, &call.name, &arguments).label))
}

/// One example, as the Chat Completions wire spells a conversation.
fn training(agent: &Agent, _: &SessionRow, archive: &Archive) -> Result<String> {
    let entries = archive.turns.iter().flat_map(|turn| &turn.entries);
    let said: Vec<&Message> = entries.filter_map(|entry| Some(entry.said()?.1)).collect();
    // An example ends with the reply that it teaches.
    let Some(last) = said.iter().rposition(|message| matches!(message, Message::Assistant { .. })) else {
        return refuse(tr!("This session has no reply to train on yet.", "此会话还没有可用于训练的回复。"));
    };
    let system = json!({"role": "system", "content": prompt::system(&agent.workspace)});
    let messages: Vec<Value> = std::iter::once(system).chain(said[..=last].iter().copied().map(example)).collect();
    let tools: Vec<Value> = prompt::tools().iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    Ok(json!({"messages": messages, "tools": tools}).to_string())
}

fn example(message: &Message) -> Value {
    match message {
        Message::User { text, images } if images.is_empty() => json!({"role": "user", "content": text}),
        Message::User { text, images } => {
            let images = images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}}));
            let parts: Vec<Value> = std::iter::once(json!({"type": "text", "text": text})).chain(images).collect();
            json!({"role": "user", "content": parts})
        }
        Message::Assistant { text, calls, .. } if calls.is_empty() => json!({"role": "assistant", "content": text}),
        Message::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(|ToolCall { id, name, arguments }| {
                let is_whole = serde_json::from_str::<Map<_, _>>(arguments).is_ok();
                let arguments = if is_whole { arguments } else { "{}" };
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
            });
            let content = Some(text).filter(|text| !text.is_empty());
            json!({"role": "assistant", "content": content, "tool_calls": Value::from_iter(calls)})
        }
        Message::Tool { call_id, text, .. } => json!({"role": "tool", "tool_call_id": call_id, "content": text}),
    }
}
