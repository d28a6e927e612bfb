//! Every command. A new one is a row here and a function.

use emendo_locale::Phrase;
use emendo_protocol::Mode;
use futures::future::BoxFuture;

use self::Handler::{Async, Blocking};
use super::{Call, Effects, chat, code, connect, docs, models, plans, review, sessions, tasks, transfer, usage};

pub(super) struct Command {
    pub name: &'static str,
    /// Empty if it takes none.
    pub arguments: Phrase,
    pub help: Phrase,
    pub completes: Completes,
    pub handler: Handler,
}

#[derive(Clone, Copy)]
pub(super) enum Handler {
    Blocking(fn(&Call) -> Effects),
    Async(fn(Call) -> BoxFuture<'static, Effects>),
}

/// What is offered for a command's first argument.
#[derive(Clone, Copy)]
pub(super) enum Completes {
    Mentions,
    Agents,
    Sessions,
    Models,
    Efforts,
    Formats,
}

pub(super) const NONE: Phrase = Phrase("", "");
const TEXT: Phrase = Phrase("[MESSAGE]", "[消息]");
const SESSION: Phrase = Phrase("[ID]", "[ID]");
const NUMBER: Phrase = Phrase("[NUMBER]", "[编号]");
const HUNKS: Phrase = Phrase("[HUNK...]", "[修改块...]");

pub(super) const fn command(name: &'static str, arguments: Phrase, help: Phrase, handler: Handler) -> Command {
    Command { name, arguments, help, completes: Completes::Mentions, handler }
}

impl Command {
    pub const fn completing(self, completes: Completes) -> Command {
        Command { completes, ..self }
    }

    pub fn synopsis(&self) -> String {
        format!("/{} {}", self.name, self.arguments).trim_end().to_owned()
    }
}

pub(super) fn commands() -> impl Iterator<Item = &'static Command> {
    [
        GENERAL,
        code::COMMANDS,
        docs::COMMANDS,
        plans::COMMANDS,
        tasks::COMMANDS,
        connect::COMMANDS,
        super::voice::COMMANDS,
        super::addons::COMMANDS,
        super::memory::COMMANDS,
    ]
    .into_iter()
    .flatten()
}

static GENERAL: &[Command] = &[
    command("help", NONE, Phrase("List the commands", "列出所有命令"), Blocking(chat::help)),
    command("new", NONE, Phrase("Start a new session", "开始新会话"), Blocking(sessions::new)),
    command(
        "sessions",
        Phrase("[WORDS]", "[关键词]"),
        Phrase("Pick a session, or search them all", "选择会话，或全文搜索"),
        Blocking(sessions::list),
    ),
    command(
        "resume",
        SESSION,
        Phrase("Open the latest session, or that one", "打开最近的会话或指定会话"),
        Blocking(sessions::resume),
    )
    .completing(Completes::Sessions),
    command(
        "rename",
        Phrase("[TITLE]", "[标题]"),
        Phrase("Rename this session", "重命名当前会话"),
        Blocking(sessions::rename),
    ),
    command(
        "delete",
        SESSION,
        Phrase("Delete this session, or that one", "删除当前会话或指定会话"),
        Blocking(sessions::delete),
    )
    .completing(Completes::Sessions),
    command(
        "fork",
        NUMBER,
        Phrase("Copy this session up to a message, and go on there", "复制当前会话到某条消息为止，并在副本中继续"),
        Blocking(sessions::fork),
    ),
    command(
        "export",
        Phrase("[markdown|training|json] [PATH]", "[markdown|training|json] [路径]"),
        Phrase("Write this session to a file", "把当前会话导出为文件"),
        Blocking(transfer::export),
    )
    .completing(Completes::Formats),
    command(
        "import",
        Phrase("PATH", "路径"),
        Phrase("Open a session exported as json", "导入以 json 格式导出的会话"),
        Blocking(transfer::import),
    ),
    command(
        "model",
        Phrase("[NAME|default] [--save]", "[名称|default] [--save]"),
        Phrase("Choose this session's model; --save makes it the default", "选择当前会话的模型；--save 将其设为默认"),
        Async(|call| Box::pin(models::model(call))),
    )
    .completing(Completes::Models),
    command(
        "think",
        Phrase("[off|low|medium|high|default]", "[off|low|medium|high|default]"),
        Phrase("Choose how hard the model thinks", "选择模型的思考强度"),
        Blocking(models::think),
    )
    .completing(Completes::Efforts),
    command(
        "test",
        NONE,
        Phrase("Test the connection to the model", "测试与模型的连接"),
        Async(|call| Box::pin(models::test(call))),
    ),
    command("usage", NONE, Phrase("Show tokens, time and cost", "显示 token 用量、耗时和费用"), Blocking(usage::usage)),
    command(
        "compact",
        Phrase("[FOCUS]", "[重点]"),
        Phrase("Summarise the conversation to free the window", "压缩对话，腾出上下文窗口"),
        Blocking(chat::compact),
    ),
    command("continue", NONE, Phrase("Go on after a stop", "从停下的地方继续"), Blocking(chat::go_on)),
    command(
        "ask",
        TEXT,
        Phrase("Ask mode: read and answer", "问答模式：只读取并回答"),
        Blocking(|call| chat::mode(call, Mode::Ask)),
    ),
    command(
        "plan",
        TEXT,
        Phrase("Plan mode: read and make a plan", "计划模式：只读取并制定计划"),
        Blocking(|call| chat::mode(call, Mode::Plan)),
    ),
    command(
        "agent",
        TEXT,
        Phrase("Agent mode: change files and run commands", "智能体模式：可修改文件、运行命令"),
        Blocking(|call| chat::mode(call, Mode::Agent)),
    ),
    command(
        "changes",
        HUNKS,
        Phrase("Show the hunks that await review", "显示待审阅的修改块"),
        Blocking(review::changes),
    ),
    command(
        "keep",
        HUNKS,
        Phrase("Keep them all, or those named", "保留全部或指定的修改块"),
        Async(|call| Box::pin(review::keep(call))),
    ),
    command(
        "undo",
        HUNKS,
        Phrase("Undo the last turn, or those named", "撤销上一轮或指定的修改块"),
        Async(|call| Box::pin(review::undo(call))),
    ),
    command(
        "apply",
        HUNKS,
        Phrase("Apply the proposed hunks, or those named", "应用提议的或指定的修改块"),
        Async(|call| Box::pin(review::apply(call))),
    ),
    command(
        "redo",
        NONE,
        Phrase("Take back the last undo or rewind", "重做上次撤销或回退的内容"),
        Async(|call| Box::pin(review::redo(call))),
    ),
    command(
        "rewind",
        NUMBER,
        Phrase("Go back to before a message", "回退到某条消息之前"),
        Async(|call| Box::pin(review::rewind(call))),
    ),
    command(
        "retry",
        NUMBER,
        Phrase("Take back the last message, or that one, and send it again", "收回上一条或指定的消息，并重新发送"),
        Async(|call| Box::pin(review::retry(call))),
    ),
    command(
        "permissions",
        Phrase("[ID...]", "[ID...]"),
        Phrase("List what you have allowed, or take it back", "查看或收回已授予的权限"),
        Blocking(chat::permissions),
    ),
    command("settings", NONE, Phrase("Open config.toml", "打开 config.toml"), Blocking(chat::settings)),
];
