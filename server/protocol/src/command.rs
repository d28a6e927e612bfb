//! Slash commands and completions. The server decides everything, so a new command needs no code in any door.

use crate::{Attachment, Mode, Selection};

/// One thing for a door to do after a command.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Effect {
    /// Show this Markdown in the chat. The model does not see it.
    Show {
        text: String,
    },
    /// Let the user choose, and run that option's command.
    Pick {
        title: String,
        options: Vec<PickOption>,
    },
    /// Ask for a line that starts as `value`, and run `command`, a space and the answer.
    Ask {
        prompt: String,
        value: String,
        command: String,
        /// The answer is a key: hide it as it is typed, and keep it out of any history.
        secret: bool,
    },
    /// Make this session the current one and show its history. Null starts an empty chat.
    OpenSession {
        session_id: Option<String>,
    },
    SetMode {
        mode: Mode,
    },
    /// Put this in the input, above whatever is there.
    Draft {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        images: Option<Vec<Attachment>>,
    },
    /// Send this as a chat message.
    Send {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        images: Option<Vec<Attachment>>,
    },
    OpenFile {
        uri: String,
    },
    /// Show the hunks of this step of the current session's plan, as `emendo/changes` gives them.
    ShowStep {
        step_id: String,
    },
    /// A turn has started in this session, which becomes the current one if there is none.
    Turn {
        session_id: String,
        turn_id: String,
    },
}

impl Effect {
    pub fn draft(text: String) -> Self {
        Self::Draft { text, images: None }
    }

    pub fn send(text: String) -> Self {
        Self::Send { text, images: None }
    }
}

wire! {
    /// The user's input: all of it for a command, and up to the cursor for a completion.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct InputParams {
        pub text: String,
        pub session_id: Option<String>,
        /// Where the user is in the editor, for commands such as `/explain`.
        pub selection: Option<Selection>,
        /// The one that the user has chosen. By default, that of the latest turn.
        pub mode: Option<Mode>,
    }

    pub struct Effects {
        /// To be carried out in order.
        pub effects: Vec<Effect>,
    }

    pub struct PickOption {
        pub label: String,
        pub detail: String,
        pub command: String,
    }

    #[derive(Default)]
    pub struct Completions {
        /// The end of the input, which an item's `insert` replaces.
        pub replaces: String,
        /// Best first. They are filtered already.
        pub items: Vec<Completion>,
    }

    pub struct Completion {
        pub label: String,
        pub detail: String,
        pub insert: String,
    }
}
