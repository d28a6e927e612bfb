//! What the user has allowed beyond once. It is stored with Emendo's data, where no project can add to it.

use std::path::PathBuf;
use std::sync::Arc;

use emendo_locale::{Phrase, tr};
use emendo_protocol::Item;
use emendo_store::{GrantRow, Result, Store};
use parking_lot::Mutex;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Everything,
    Command,
    /// A command, but only in the read-only sandbox.
    ReadOnlyCommand,
    /// Typing into one running process.
    Input,
    Read,
    Write,
    Host,
    /// Any method, and not only those that fetch.
    HostWithData,
    PrivateHost,
    /// A tool of an MCP server or a plugin.
    Tool,
    /// Starting an MCP server.
    Server,
    /// Reading from a database server.
    Database,
    /// Having outside programs open documents with no sandbox.
    Document,
    /// Running commands while a file has unsaved changes. It grants nothing, so it is not listed.
    Unsaved,
}

/// Each kind's stored name, and the words that go before its pattern.
const KINDS: [(Kind, &str, Phrase); 14] = [
    (Kind::Everything, "everything", Phrase("everything", "所有操作")),
    (Kind::Command, "command", Phrase("", "运行 ")),
    (Kind::ReadOnlyCommand, "read-only command", Phrase("read-only ", "只读运行 ")),
    (Kind::Input, "input", Phrase("typing into process ", "输入到进程 ")),
    (Kind::Read, "read", Phrase("reading ", "读取 ")),
    (Kind::Write, "write", Phrase("changing ", "修改 ")),
    (Kind::Host, "host", Phrase("fetching from ", "访问 ")),
    (Kind::HostWithData, "host with data", Phrase("sending to ", "发送数据到 ")),
    (Kind::PrivateHost, "private host", Phrase("requests to ", "请求 ")),
    (Kind::Tool, "tool", Phrase("calling ", "调用 ")),
    (Kind::Server, "server", Phrase("starting ", "启动 ")),
    (Kind::Database, "database", Phrase("querying ", "查询 ")),
    (Kind::Document, "document", Phrase("opening documents with no sandbox", "不用沙箱打开文档")),
    (Kind::Unsaved, "unsaved", Phrase("", "")),
];

/// Of a pattern in a list. A whole script can be one.
const SHOWN_CHARS: usize = 200;

pub struct Grants {
    store: Arc<Store>,
    project: PathBuf,
    session: Option<String>,
    /// Those that end with the turn, and so are not stored.
    lent: Mutex<Vec<(Kind, String)>>,
}

impl Kind {
    fn entry(self) -> &'static (Kind, &'static str, Phrase) {
        KINDS.iter().find(|entry| entry.0 == self).expect("every kind is listed")
    }

    pub(crate) fn describe(self, patterns: &[String]) -> String {
        let quoted: Vec<String> =
            patterns.iter().filter(|pattern| !pattern.is_empty()).map(|pattern| format!("`{pattern}`")).collect();
        self.entry().2.to_string() + &quoted.join(Phrase(", ", "、").get())
    }
}

impl Grants {
    pub fn new(store: Arc<Store>, project: PathBuf, session: Option<String>) -> Self {
        Self { store, project, session, lent: Mutex::default() }
    }

    /// Read each time, so that what another window allows or takes back holds at once.
    fn rows(&self) -> Result<Vec<GrantRow>> {
        self.store.grants(&self.project, self.session.as_deref())
    }

    pub(crate) fn patterns(&self, kinds: &[Kind]) -> Result<Vec<String>> {
        let is_wanted = |row: &GrantRow| kinds.iter().any(|kind| kind.entry().1 == row.kind);
        let mut patterns: Vec<String> = self.rows()?.into_iter().filter(is_wanted).map(|row| row.pattern).collect();
        patterns.extend(self.lent.lock().iter().filter(|lent| kinds.contains(&lent.0)).map(|lent| lent.1.clone()));
        Ok(patterns)
    }

    pub(crate) fn lend(&self, kind: Kind, pattern: String) {
        self.lent.lock().push((kind, pattern));
    }

    pub(crate) fn add(&self, kind: Kind, patterns: &[String], always: bool) -> Result<()> {
        let session = self.session.as_deref().filter(|_| !always);
        patterns.iter().try_for_each(|pattern| self.store.add_grant(&self.project, session, kind.entry().1, pattern))
    }

    pub fn allow_everything(&self) -> Result<bool> {
        Ok(!self.patterns(&[Kind::Everything])?.is_empty())
    }

    /// For a status line.
    pub fn status(&self) -> Result<String> {
        Ok(if self.allow_everything()? { tr!("everything allowed", "已全部允许") } else { String::new() })
    }

    pub fn items(&self) -> Result<Vec<Item>> {
        let item = |row: GrantRow| {
            let kind = KINDS.iter().find(|entry| entry.1 == row.kind && entry.0 != Kind::Unsaved)?.0;
            let detail = if row.for_session {
                tr!("this session", "本次会话")
            } else {
                tr!("always in this project", "此项目中始终允许")
            };
            Some(Item {
                id: row.number.to_string(),
                label: tr!("Allow {}", "允许{}", kind.describe(&[row.pattern.chars().take(SHOWN_CHARS).collect()])),
                detail,
            })
        };
        Ok(self.rows()?.into_iter().filter_map(item).collect())
    }

    /// Whether there was such a grant.
    pub fn revoke(&self, id: &str) -> Result<bool> {
        let row = self.rows()?.into_iter().find(|row| row.number.to_string() == id);
        row.map(|row| self.store.remove_grant(row.number)).transpose().map(|removed| removed.is_some())
    }
}
