//! What the doors need that have no chat of Emendo's own to draw in: plain LSP, ACP and HTTP.

pub mod markdown;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::Arc;

use emendo_config::Paths;
use emendo_locale::tr;
use emendo_protocol::{Attachment, ListedSession, Mode, Review, TurnStarted};

use crate::chat::Task;
use crate::turn::check_text;
use crate::{Agent, Approvals, Result, session};

/// Of one message over LSP or ACP. An editor's largest are a 32 MiB file with every character escaped, or a few images.
pub const MAX_MESSAGE_BYTES: usize = 512 << 20;
const RECENT_SESSIONS: usize = 50;
/// A longer message holds a pasted or piped file, which nobody means to send again.
const RECALLED_BYTES: usize = 8 << 10;

/// What an editor sends along with a message.
#[derive(Default)]
pub struct Enclosed {
    /// Each with its name.
    pub texts: Vec<(String, String)>,
    pub images: Vec<Attachment>,
}

/// A door stops at such a message. Passing over one could leave Emendo with other text than the editor has.
pub fn message_too_large() -> String {
    let most = MAX_MESSAGE_BYTES >> 20;
    tr!(
        "Emendo has stopped, because the editor sent a message of over {most} MiB. Close any huge file, or attach less, and start it again.",
        "编辑器发来的消息超过 {most} MiB，Emendo 已停止。请关闭过大的文件或减少附件，然后重新启动。"
    )
}

impl Agent {
    /// For a door that must know the id before the first event. It is not listed until it has a message.
    pub fn new_session(&self) -> Result<String> {
        Ok(self.store.add_session(&self.workspace.root())?)
    }

    /// Fails unless the session exists, and belongs to this workspace.
    pub fn check_own_session(&self, session: &str) -> Result<()> {
        self.own_session(session).map(drop)
    }

    /// The MCP servers that an editor passes for a session: each name, with the fields of `mcp.json`.
    pub fn give_servers(&self, session: &str, entries: Vec<(String, serde_json::Value)>) {
        self.tools.servers.give(session, entries);
    }

    /// Keeps a door's own secret out of what is stored, shown and sent to the model.
    pub fn keep_secret(&self, secret: String) {
        self.store.keep_out(vec![secret]);
    }

    /// Whether a turn or a task of the session is running in this process.
    pub fn is_working(&self, session: &str) -> bool {
        self.is_running(session) || self.tasks.are_running(Some(session))
    }

    /// Frees what a session at rest still holds. It stays in the store, and can go on later. Blocks.
    pub fn release_session(&self, session: &str) {
        self.tools.processes.stop_session(session);
        self.clear_findings(session);
        emendo_process::release_memory_soon();
    }

    /// The latest first.
    pub fn list_sessions(&self, most: usize) -> Result<Vec<ListedSession>> {
        let found = self.store.find_sessions(&self.workspace.root(), &[], most)?.into_iter();
        let listed = found.map(|found| {
            let title = session::name(&found.title, &found.opening);
            ListedSession { id: found.id, title, updated_at: found.updated_at }
        });
        Ok(listed.collect())
    }

    /// What the user has sent in this workspace's latest sessions, the oldest first. Keys are hidden in it already.
    pub fn recent_messages(&self, most: usize) -> Result<Vec<String>> {
        let mut messages = Vec::new();
        for session in self.store.find_sessions(&self.workspace.root(), &[], RECENT_SESSIONS)? {
            let texts = self.chat_turns(&session.id)?.into_iter().rev().map(|turn| turn.text);
            messages.extend(texts.filter(|text| text.len() <= RECALLED_BYTES).take(most - messages.len()));
        }
        messages.reverse();
        Ok(messages)
    }

    /// As `emendo/chat`. The texts are no part of the message, so an `@` in one mentions nothing.
    pub fn chat_with(
        self: &Arc<Self>,
        session: &str,
        text: String,
        mode: Mode,
        Enclosed { texts, images }: Enclosed,
    ) -> Result<TurnStarted> {
        let note = |(name, text): &(String, String)| {
            format!("[{name}, which the user attached:]\n{}", markdown::block("", text))
        };
        let notes: Vec<String> = texts.iter().map(note).collect();
        check_text(&(notes.concat() + &text))?;
        let task = Task { notes, images, ..Task::new(text, mode, Review::After, Approvals::Ask) };
        self.send(Some(session.to_owned()), task, false)
    }

    /// The Markdown file that stands in for a chat in this workspace. Nothing is made.
    pub fn conversation_file(&self) -> Result<PathBuf> {
        let workspace = BuildHasherDefault::<DefaultHasher>::new().hash_one(self.workspace.root());
        Ok(Paths::locate()?.cache_dir.join("conversations").join(format!("{:08x}", workspace as u32)).join("emendo.md"))
    }
}
