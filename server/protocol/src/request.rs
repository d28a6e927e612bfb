//! Requests from a user, and their answers.

use crate::{
    Buttons, ButtonsParams, Completions, Effects, FileChanges, History, HistoryParams, InputParams, Items, KeysParams,
    Links, LinksParams, ModelParams, PermissionsParams, Range, ReadyModel, RunPlanParams, Selection, Sessions,
    SessionsParams, Stats, StatsParams, Tools, ToolsParams, Trust, TrustParams,
};

/// Every request, tagged with its method name.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(tag = "method", content = "params")]
pub enum Request {
    #[serde(rename = "emendo/chat")]
    Chat(ChatParams),
    #[serde(rename = "emendo/plan")]
    Plan(ChatParams),
    #[serde(rename = "emendo/runPlan")]
    RunPlan(RunPlanParams),
    #[serde(rename = "emendo/edit")]
    Edit(EditParams),
    #[serde(rename = "emendo/revise")]
    Revise(ReviseParams),
    #[serde(rename = "emendo/changes")]
    Changes(HunkFilter),
    #[serde(rename = "emendo/sides")]
    Sides(HunkFilter),
    #[serde(rename = "emendo/apply")]
    Apply(ApplyParams),
    #[serde(rename = "emendo/keep")]
    Keep(HunkFilter),
    #[serde(rename = "emendo/undo")]
    Undo(HunkFilter),
    #[serde(rename = "emendo/redo")]
    Redo(RedoParams),
    #[serde(rename = "emendo/history")]
    History(HistoryParams),
    #[serde(rename = "emendo/sessions")]
    Sessions(SessionsParams),
    #[serde(rename = "emendo/tools")]
    Tools(ToolsParams),
    #[serde(rename = "emendo/stats")]
    Stats(StatsParams),
    #[serde(rename = "emendo/rewind")]
    Rewind(RewindParams),
    #[serde(rename = "emendo/answer")]
    Answer(AnswerParams),
    #[serde(rename = "emendo/cancel")]
    Cancel(SessionParams),
    #[serde(rename = "emendo/permissions")]
    Permissions(PermissionsParams),
    #[serde(rename = "emendo/trust")]
    Trust(TrustParams),
    #[serde(rename = "emendo/keys")]
    Keys(KeysParams),
    #[serde(rename = "emendo/withdraw")]
    Withdraw(WithdrawParams),
    #[serde(rename = "emendo/command")]
    Command(InputParams),
    #[serde(rename = "emendo/complete")]
    Complete(InputParams),
    #[serde(rename = "emendo/links")]
    Links(LinksParams),
    #[serde(rename = "emendo/buttons")]
    Buttons(ButtonsParams),
    #[serde(rename = "emendo/model")]
    Model(ModelParams),
}

impl Request {
    pub const METHODS: [&str; 27] = [
        "emendo/chat",
        "emendo/plan",
        "emendo/runPlan",
        "emendo/edit",
        "emendo/revise",
        "emendo/changes",
        "emendo/sides",
        "emendo/apply",
        "emendo/keep",
        "emendo/undo",
        "emendo/redo",
        "emendo/history",
        "emendo/sessions",
        "emendo/tools",
        "emendo/stats",
        "emendo/rewind",
        "emendo/answer",
        "emendo/cancel",
        "emendo/permissions",
        "emendo/trust",
        "emendo/keys",
        "emendo/withdraw",
        "emendo/command",
        "emendo/complete",
        "emendo/links",
        "emendo/buttons",
        "emendo/model",
    ];
}

/// The answer to any request. On the wire it is the inner value alone.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(untagged)]
pub enum Response {
    Turn(TurnStarted),
    ForChat(ForChat),
    Changes(Changes),
    Sides(Sides),
    Reviewed(Reviewed),
    History(Box<History>),
    Sessions(Sessions),
    Tools(Tools),
    Stats(Stats),
    Rewound(Rewound),
    Items(Items),
    Trust(Trust),
    Effects(Effects),
    Completions(Completions),
    Links(Links),
    Buttons(Buttons),
    Model(ReadyModel),
    Done,
}

wire! {
    #[derive(Copy, Default, Eq)]
    pub enum Mode {
        Ask,
        Plan,
        #[default]
        Agent,
    }

    /// Whether the user reviews a hunk before or after it reaches the file.
    #[derive(Copy, Eq)]
    pub enum Review {
        Before,
        After,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct ChatParams {
        pub text: String,
        /// Left out to start a new session.
        pub session_id: Option<String>,
        pub mode: Option<Mode>,
        pub review: Option<Review>,
        /// Code to talk about. An empty range only names the file.
        pub selection: Option<Selection>,
        pub images: Option<Vec<Attachment>>,
        /// If the session is working, join that turn at its next request instead of waiting for its end.
        pub steer: Option<bool>,
    }

    /// A PNG, JPEG, GIF or WebP image.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Attachment {
        /// The file to read, or only a name if there is `data`.
        pub path: String,
        /// The file's bytes in Base64.
        pub data: Option<String>,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct WithdrawParams {
        pub session_id: String,
        /// Left out for the latest waiting message.
        pub id: Option<String>,
    }

    /// An inline edit. The range grows to whole lines; an empty one means the definition around it.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct EditParams {
        pub uri: String,
        pub range: Range,
        pub instruction: String,
        pub session_id: Option<String>,
        pub review: Option<Review>,
    }

    /// Has hunks made again: by an inline edit of their lines, or else in the chat.
    #[serde(deny_unknown_fields)]
    pub struct ReviseParams {
        #[serde(flatten)]
        pub filter: HunkFilter,
        pub instruction: String,
    }

    /// Nothing has started. The client runs this command in its chat.
    pub struct ForChat {
        pub command: String,
    }

    /// Chooses hunks. Each field that is given narrows the choice, so an unknown one is refused.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    #[serde(deny_unknown_fields)]
    pub struct HunkFilter {
        pub session_id: Option<String>,
        pub hunk_ids: Option<Vec<String>>,
        pub uri: Option<String>,
        pub turn_id: Option<String>,
        pub step_id: Option<String>,
        /// Chooses the latest turn that changed the workspace and is not undone.
        pub last_turn: Option<bool>,
        /// Only hunks that await review. Implied when no session, turn or hunk is named.
        pub pending: Option<bool>,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    #[serde(deny_unknown_fields)]
    pub struct ApplyParams {
        #[serde(flatten)]
        pub filter: HunkFilter,
        /// A code block to merge into `uri`, as proposed hunks. This starts a turn.
        pub code: Option<String>,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct RedoParams {
        /// Left out for the latest undo in the workspace.
        pub session_id: Option<String>,
    }

    pub struct SessionParams {
        pub session_id: String,
    }

    /// Takes the conversation back to just before a turn.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct RewindParams {
        pub session_id: String,
        pub turn_id: String,
        /// Also undo the hunks of that turn and the later ones.
        pub files: Option<bool>,
        /// Change nothing, and only say what would change.
        pub preview: Option<bool>,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct AnswerParams {
        pub id: String,
        pub choice: String,
        /// What the user wrote, for a choice that has a `prompt`.
        pub text: Option<String>,
    }

    pub struct TurnStarted {
        pub session_id: String,
        pub turn_id: String,
    }

    pub struct Changes {
        pub files: Vec<FileChanges>,
    }

    /// A file's text without some of its hunks, and with them.
    #[derive(Default)]
    pub struct Sides {
        pub before: String,
        pub after: String,
    }

    #[derive(Default)]
    pub struct Reviewed {
        /// How many hunks changed their state.
        pub moved: u32,
        /// Hunks that were left alone.
        pub conflicts: Vec<String>,
        /// What happened, in a sentence for the user.
        pub message: String,
    }

    pub struct Rewound {
        /// The message that began the turn, for the user to edit and send again.
        pub text: String,
        /// Those that went with it. A preview has none.
        pub images: Vec<Attachment>,
        /// The hunks that are, or would be, undone.
        pub files: Vec<FileChanges>,
        pub conflicts: Vec<String>,
        pub message: String,
    }
}
