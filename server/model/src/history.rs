//! A conversation made fit for one server, whichever models wrote it. An entry never depends on a later one.

use std::borrow::Cow;

use emendo_config::Wire;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::dialect::Dialect;
use crate::request::fingerprint;
use crate::{Image, Message, Seal, ToolCall, layout};

/// OpenAI's limits.
const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;
/// Servers refuse an empty text.
const NOTHING: &str = "(empty)";
const UNSEEN: &str = "(An image was attached, but you cannot see images.)";
/// For servers that want the user to speak first, or the two to take turns.
const FILLER: &str = "(continued)";

pub(crate) enum Entry<'a> {
    /// The text is empty only beside images.
    User {
        text: Cow<'a, str>,
        images: &'a [Image],
    },
    /// Has a text or a call.
    Assistant {
        reasoning: &'a str,
        pieces: Vec<Piece<'a>>,
    },
    Tool {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
        text: &'a str,
    },
}

/// A mark is what the server attached to a piece, or null.
pub(crate) enum Piece<'a> {
    Thought(&'a Value),
    Text { text: Cow<'a, str>, mark: &'a Value },
    Call(Call<'a>),
}

pub(crate) struct Call<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// A JSON object, in the model's own order.
    pub arguments: &'a RawValue,
    pub mark: &'a Value,
}

/// `own_seal` gives the parts of a seal that may go to this server.
pub(crate) fn entries<'a>(
    messages: &'a [Message],
    dialect: Dialect,
    wire: Wire,
    own_seal: impl Fn(&'a Seal) -> Option<&'a [Value]>,
) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(messages.len());
    for message in messages {
        let entry = match message {
            Message::User { text, images } => user(text, images, dialect),
            Message::Assistant { text, calls, .. } if calls.is_empty() && text.trim().is_empty() => continue,
            // A template without tools would drop calls and results, or fail on them.
            Message::Assistant { text, calls, .. } if !dialect.tools && !calls.is_empty() => {
                let told: String =
                    calls.iter().map(|call| format!("\n(Called {} {})", call.name, call.arguments)).collect();
                said(format!("{text}{told}").trim_start().to_owned().into())
            }
            Message::Tool { name, text, .. } if !dialect.tools => {
                Entry::User { text: format!("(Result of {name})\n{text}").into(), images: &[] }
            }
            Message::Assistant { text, reasoning, calls, seal } => {
                let calls = calls.iter().map(|call| Call {
                    id: id(&call.id, dialect, wire),
                    name: name(&call.name),
                    arguments: object(call),
                    mark: &Value::Null,
                });
                let stored = seal.as_ref().and_then(&own_seal).unwrap_or_default();
                Entry::Assistant { reasoning, pieces: layout::pieces(stored, text, calls) }
            }
            Message::Tool { call_id, name: called, text } => Entry::Tool {
                id: id(call_id, dialect, wire),
                name: name(called),
                text: if text.trim().is_empty() { NOTHING } else { text },
            },
        };
        let filler = || Entry::User { text: FILLER.into(), images: &[] };
        match (entries.last(), &entry) {
            (None, Entry::Assistant { .. }) => entries.push(filler()),
            (Some(Entry::Assistant { .. }), Entry::Assistant { .. }) if dialect.alternate => entries.push(filler()),
            (Some(Entry::User { .. } | Entry::Tool { .. }), Entry::User { .. }) if dialect.alternate => {
                entries.push(said(FILLER.into()));
            }
            _ => {}
        }
        entries.push(entry);
    }
    entries
}

impl<'a> Piece<'a> {
    pub fn text_of(pieces: &'a [Piece<'a>]) -> Cow<'a, str> {
        let texts = pieces.iter().filter_map(|piece| match piece {
            Piece::Text { text, .. } => Some(Cow::Borrowed(&**text)),
            _ => None,
        });
        texts.reduce(|all, text| all + text).unwrap_or_default()
    }

    pub fn calls_of(pieces: &'a [Piece<'a>]) -> impl Iterator<Item = &'a Call<'a>> {
        pieces.iter().filter_map(|piece| match piece {
            Piece::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn thoughts_of(pieces: &'a [Piece<'a>]) -> impl Iterator<Item = &'a Value> {
        pieces.iter().filter_map(|piece| match piece {
            Piece::Thought(block) => Some(*block),
            _ => None,
        })
    }

    /// Without reasoning that nothing follows, which servers that keep the order refuse.
    pub fn concluded(pieces: &'a [Piece<'a>]) -> &'a [Piece<'a>] {
        &pieces[..pieces.iter().rposition(|piece| !matches!(piece, Piece::Thought(_))).map_or(0, |last| last + 1)]
    }
}

fn user<'a>(text: &'a str, images: &'a [Image], dialect: Dialect) -> Entry<'a> {
    match (text.trim().is_empty(), images.is_empty()) {
        (_, false) if !dialect.images => Entry::User { text: format!("{text}\n{UNSEEN}").into(), images: &[] },
        (true, true) => Entry::User { text: NOTHING.into(), images },
        (true, false) => Entry::User { text: "".into(), images },
        (false, _) => Entry::User { text: text.into(), images },
    }
}

fn said(text: Cow<'_, str>) -> Entry<'_> {
    Entry::Assistant { reasoning: "", pieces: vec![Piece::Text { text, mark: &Value::Null }] }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn id(id: &str, dialect: Dialect, wire: Wire) -> Cow<'_, str> {
    if dialect.short_ids {
        let fits = id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        return if fits { id.into() } else { format!("{:09x}", fingerprint(id) >> 28).into() };
    }
    // Kimi needs its own `functions.read:0` back, which only Chat Completions servers take.
    let fits = (1..=LONGEST_ID).contains(&id.len()) && (wire == Wire::Chat || id.chars().all(is_plain));
    if fits { id.into() } else { format!("call_{:016x}", fingerprint(id)).into() }
}

/// A model can invent a name that servers refuse to be reminded of.
fn name(name: &str) -> Cow<'_, str> {
    if (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_plain) {
        return name.into();
    }
    let plain = name.chars().map(|c| if is_plain(c) { c } else { '_' });
    plain.chain(name.is_empty().then_some('_')).take(LONGEST_NAME).collect()
}

/// Servers parse the arguments, so anything but a JSON object becomes an empty one.
fn object(call: &ToolCall) -> &RawValue {
    let parsed = serde_json::from_str::<&RawValue>(&call.arguments).ok().filter(|raw| raw.get().starts_with('{'));
    parsed.unwrap_or_else(|| serde_json::from_str("{}").expect("valid JSON"))
}
