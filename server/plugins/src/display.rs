//! Buttons and cards, as a plugin writes them.

use emendo_locale::short_line;
use emendo_protocol::PickOption;
use serde::Deserialize;

const LABEL_CHARS: usize = 60;
const DETAIL_CHARS: usize = 200;
const CARD_CHARS: usize = 20_000;
const MAX_ACTIONS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Button {
    pub(crate) label: String,
    pub(crate) icon: Option<String>,
    /// A message or a slash command.
    pub(crate) send: String,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a card must be a text, or an object with text, title? and actions? (each with label and send)"
)]
pub(crate) enum Card {
    Text(String),
    Whole {
        title: Option<String>,
        text: String,
        #[serde(default)]
        actions: Vec<Button>,
    },
}

impl Button {
    pub(crate) fn is_sound(&self) -> bool {
        let is_icon = |icon: &String| icon.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-');
        !self.label.trim().is_empty() && !self.send.trim().is_empty() && self.icon.iter().all(is_icon)
    }

    /// Its detail says what a press sends, whatever the label claims.
    pub fn shown(&self) -> emendo_protocol::Button {
        emendo_protocol::Button {
            label: short_line(&self.label, LABEL_CHARS),
            detail: short_line(&self.send, DETAIL_CHARS),
            icon: self.icon.clone().filter(|icon| !icon.is_empty()),
            command: self.send.trim().into(),
        }
    }
}

impl Card {
    pub(crate) fn shown(self, plugin: &str) -> emendo_protocol::Card {
        let (title, text, actions) = match self {
            Self::Text(text) => (None, text, Vec::new()),
            Self::Whole { title, text, actions } => (title, text, actions),
        };
        let action = |button: &Button| {
            let emendo_protocol::Button { label, detail, command, .. } = button.shown();
            PickOption { label, detail, command }
        };
        emendo_protocol::Card {
            title: short_line(title.as_deref().unwrap_or(plugin), DETAIL_CHARS),
            text: cut(&text, CARD_CHARS),
            actions: actions.iter().filter(|button| button.is_sound()).take(MAX_ACTIONS).map(action).collect(),
        }
    }
}

fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
