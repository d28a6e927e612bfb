//! A session's state: its history, model, usage, waiting messages and checklist.

use crate::{EventBody, Mode, Plan, TaskInfo};

wire! {
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct HistoryParams {
        pub session_id: String,
        /// Only the latest so many turns. Left out for all.
        pub limit: Option<u32>,
        /// Only turns before the one with this id: the first of the page that was read last.
        pub before: Option<String>,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct SessionsParams {
        /// At most so many. By default, 50.
        pub limit: Option<u32>,
    }

    pub struct Sessions {
        /// Those of this workspace, the latest first.
        pub sessions: Vec<ListedSession>,
    }

    pub struct ListedSession {
        pub id: String,
        pub title: String,
        /// Milliseconds since 1970.
        #[cfg_attr(test, ts(type = "number"))]
        pub updated_at: i64,
    }

    pub struct History {
        pub session: SessionInfo,
        /// The oldest first.
        pub turns: Vec<PastTurn>,
        /// How many turns come before these.
        pub earlier: u32,
        /// Of the latest turn. A client that opens the session takes it up.
        pub mode: Option<Mode>,
        /// A turn is running in this server, so its events will follow.
        pub running: bool,
        pub waiting: Vec<Waiting>,
        pub plan: Option<Plan>,
        pub tasks: Vec<TaskInfo>,
    }

    pub struct PastTurn {
        pub turn_id: String,
        pub text: String,
        /// Those sent with the message, as `data:` URLs.
        pub images: Vec<String>,
        /// Draws the reply again: the turn's events that leave something to see, with deltas joined.
        pub events: Vec<EventBody>,
    }

    #[derive(Default)]
    pub struct SessionInfo {
        /// Empty until the session has one.
        pub title: String,
        /// With the level of reasoning, if one is chosen. Empty until it is known.
        pub model: String,
        /// The agent that the user chose. Empty if Emendo chooses.
        pub agent: String,
        /// As the `text` of the latest `usage` event.
        pub usage: String,
    }

    pub struct ModelParams {}

    pub struct ReadyModel {
        /// The one that a new session starts with, as `provider/model`.
        pub model: String,
    }

    /// A message sent during a turn, which the model has not had yet.
    pub struct Waiting {
        pub id: String,
        pub text: String,
        pub steer: bool,
    }

    pub struct Todo {
        pub text: String,
        pub status: TodoStatus,
    }

    #[derive(Copy, Eq)]
    pub enum TodoStatus {
        Open,
        Doing,
        Done,
    }

    /// Of one request.
    #[derive(Default)]
    pub struct Usage {
        /// Cached tokens included.
        pub input_tokens: u32,
        pub cached_tokens: u32,
        /// Reasoning included.
        pub output_tokens: u32,
        pub reasoning_tokens: u32,
        /// In US dollars, or null if the price is unknown.
        pub cost: Option<f64>,
    }

    #[derive(Default)]
    pub struct UsageReport {
        #[serde(flatten)]
        pub request: Usage,
        pub latency_ms: u32,
        /// How many tokens of the window the conversation fills.
        pub context_tokens: u32,
        pub context_window: u32,
        pub turn: Totals,
        pub session: Totals,
        /// The session's tokens, cost and share of the window, ready for a status line.
        pub text: String,
    }

    /// Of several requests.
    #[derive(Default)]
    pub struct Totals {
        pub requests: u32,
        #[cfg_attr(test, ts(type = "number"))]
        pub input_tokens: u64,
        #[cfg_attr(test, ts(type = "number"))]
        pub cached_tokens: u64,
        #[cfg_attr(test, ts(type = "number"))]
        pub output_tokens: u64,
        #[cfg_attr(test, ts(type = "number"))]
        pub reasoning_tokens: u64,
        #[cfg_attr(test, ts(type = "number"))]
        pub latency_ms: u64,
        /// In US dollars, or null if the price of any request is unknown.
        pub cost: Option<f64>,
    }
}

impl HistoryParams {
    pub fn whole(session_id: String) -> Self {
        Self { session_id, ..Self::default() }
    }
}
