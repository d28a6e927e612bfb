//! What the server tells every door, in order.

use crate::{Buttons, Card, FileChanges, Location, Plan, Range, SessionInfo, TaskInfo, Todo, UsageReport, Waiting};

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum EventBody {
    /// A turn's first event. It can arrive before the answer to the request that started the turn.
    TurnStarted {
        turn_id: String,
        kind: TurnKind,
        text: String,
    },
    AssistantTextDelta {
        text: String,
    },
    AssistantReasoningDelta {
        text: String,
    },
    /// A reply broke off and is asked for again. These are the ends of its text and its reasoning, to be taken away.
    AssistantRetracted {
        text: String,
        reasoning: String,
    },
    /// What went to the model with the user's latest message.
    ContextAttached {
        items: Vec<Attached>,
    },
    ToolStatusStart(ToolCall),
    ToolStatusUpdate(ToolCall),
    /// More of what a running command has printed.
    ToolOutput {
        id: String,
        text: String,
    },
    ToolStatusEnd(ToolEnd),
    ToolStatusSummary {
        groups: Vec<ToolGroup>,
        text: String,
    },
    /// More of an edit that is still arriving: `text` adds to what will replace `range`.
    EditPreview {
        id: String,
        uri: String,
        path: String,
        range: Range,
        text: String,
    },
    EditPreviewEnd {
        id: String,
    },
    /// All the hunks that await review in one file, from any session. It replaces the last list for that file.
    ChangesUpdated(FileChanges),
    PermissionRequest {
        id: String,
        title: String,
        detail: String,
        choices: Vec<Choice>,
    },
    /// The model asks the user something. It is answered and withdrawn as a permission request is.
    Question {
        id: String,
        title: String,
        detail: String,
        choices: Vec<Choice>,
    },
    PermissionResolved {
        id: String,
    },
    /// What a status line should show while this session is the current one. Empty when approvals are as usual.
    PermissionStatus {
        text: String,
    },
    /// Something that the user should know, such as a retry or a model that is starting.
    Notice {
        text: String,
    },
    /// All the messages that wait for the running turn.
    QueueUpdated {
        messages: Vec<Waiting>,
    },
    /// A waiting message has joined the running turn.
    Steered {
        text: String,
    },
    /// Waiting messages that will not be sent. They go back in the input, above whatever is there.
    MessageReturned {
        text: String,
    },
    /// The whole checklist of the running turn.
    TodoUpdated {
        items: Vec<Todo>,
    },
    PlanUpdated {
        plan: Box<Plan>,
    },
    /// All the session's tasks.
    TasksUpdated {
        tasks: Vec<TaskInfo>,
    },
    /// What a second model makes of the answer or the changes, in Markdown.
    SecondOpinion {
        model: String,
        text: String,
    },
    /// What a plugin shows the user. The model does not see it.
    Card(Card),
    /// All the plugins' buttons, when they have changed. It belongs to no session.
    ButtonsUpdated(Buttons),
    /// The microphone or the speakers have started or stopped. It belongs to no session.
    VoiceUpdated {
        recording: bool,
        speaking: bool,
        /// The sign to show until the next. Empty if both are off.
        text: String,
    },
    /// All that a second model has found in one file. It replaces the last list for that file.
    FindingsUpdated {
        uri: String,
        findings: Vec<Finding>,
    },
    /// Of work that belongs to no turn, such as indexing. `percent` is 100 once, at its end.
    Progress {
        id: String,
        text: String,
        percent: Option<u8>,
    },
    SessionUpdated(SessionInfo),
    Usage(UsageReport),
    AssistantDone {
        stop_reason: StopReason,
    },
    AssistantError {
        message: String,
    },
}

wire! {
    pub struct Event {
        pub session_id: String,
        /// Rises with each event of one server process.
        #[cfg_attr(test, ts(type = "number"))]
        pub seq: u64,
        #[serde(flatten)]
        pub body: EventBody,
    }

    #[derive(Copy, Eq)]
    pub enum TurnKind {
        Chat,
        /// An inline edit or an applied code block: it yields hunks, and is no part of a conversation.
        Edit,
        /// The conversation is being shortened, because the user asked.
        Compact,
        /// The user has handed work to a sub-agent. It has no events, and only names the hunks.
        Task,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct Attached {
        /// Short: "src/app.ts:10-24".
        pub label: String,
        /// Why it was sent, and how large it is.
        pub detail: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub location: Option<Location>,
    }

    pub struct Finding {
        pub range: Range,
        pub message: String,
    }

    pub struct ToolCall {
        pub id: String,
        pub name: String,
        /// What is happening, ready to show: "Reading src/app.ts".
        pub label: String,
        pub target: String,
        pub group: String,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct ToolEnd {
        #[serde(flatten)]
        pub call: ToolCall,
        /// Null if they were cut off or are not JSON.
        pub arguments: serde_json::Value,
        pub status: ToolStatus,
        /// The call is done, but the command that it ran failed or was stopped.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub command_failed: Option<bool>,
        /// The start of what the model was told.
        pub output: String,
        /// What the call changed, as a unified diff.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub diff: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum ToolStatus {
        Done,
        Failed,
        Cancelled,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct ToolGroup {
        pub group: String,
        pub count: u32,
        pub failed: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cancelled: Option<u32>,
        /// The first few.
        pub targets: Vec<String>,
        /// How many other targets there are.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub more: Option<u32>,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Choice {
        pub id: String,
        pub label: String,
        /// Ask the user this, and send their words with the answer.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub prompt: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub recommended: Option<bool>,
    }

    #[derive(Copy, Eq)]
    pub enum StopReason {
        End,
        Cancelled,
        Limit,
    }
}

impl EventBody {
    pub fn ends_turn(&self) -> bool {
        matches!(self, Self::AssistantDone { .. } | Self::AssistantError { .. })
    }
}
