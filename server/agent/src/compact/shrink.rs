//! Makes messages smaller without a model. None is removed, so every call keeps its result.

use emendo_model::Message;
use emendo_tools::clip;
use serde_json::{Map, Value};

use super::size;
use crate::calls::UNCHANGED;

/// Of an old result, so much stays: enough to tell how the call went.
const OLD_RESULT_BYTES: usize = 200;
const OLD_ARGUMENT_BYTES: usize = 500;
const GAP: &str = "\n[Cut to save room. Ask again, or use the recall tool, for the rest.]\n";
const IMAGE_GONE: &str = "[An image was here. You can no longer see it.]\n";

/// Where the latest messages begin that take no more than `tokens`. It never parts a call from its result.
/// The last exchange is always among them.
pub(super) fn recent_start(messages: &[Message], tokens: usize) -> usize {
    let (mut start, mut taken) = (None, 0);
    for (index, message) in messages.iter().enumerate().rev() {
        taken += size::of_message(message);
        if taken > tokens && start.is_some() {
            break;
        } else if !matches!(message, Message::Tool { .. }) {
            start = Some(index);
        }
    }
    start.unwrap_or_default()
}

/// Drops the bulk of results and arguments, and all reasoning.
pub(super) fn shrink_old(messages: &mut [Message]) {
    for message in messages {
        match message {
            Message::Tool { text, .. } => shorten(text, OLD_RESULT_BYTES),
            Message::Assistant { reasoning, calls, .. } => {
                reasoning.clear();
                for call in calls.iter_mut().filter(|call| call.arguments.len() > OLD_ARGUMENT_BYTES) {
                    let mut arguments: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
                    drop_long_texts(&mut arguments);
                    call.arguments = Value::Object(arguments).to_string();
                }
            }
            Message::User { .. } => {}
        }
    }
}

/// They are left out and not cut short, since a model that copied a cut-off `write` would destroy a file.
fn drop_long_texts(arguments: &mut Map<String, Value>) {
    arguments.values_mut().filter_map(Value::as_object_mut).for_each(drop_long_texts);
    arguments.retain(|_, value| value.is_object() || value.to_string().len() <= OLD_ARGUMENT_BYTES);
}

/// What a brief answer pointed to may be gone.
pub(super) fn drop_pointers(messages: &mut [Message]) {
    for message in messages {
        if let Message::Tool { text, .. } = message
            && text == UNCHANGED
        {
            *text = GAP.trim().into();
        }
    }
}

/// Cuts the latest results, which the model has yet to read, no more than it takes to fit them in `tokens`.
pub(super) fn squeeze(messages: &mut [Message], tokens: usize) {
    let results = messages.iter().filter(|message| matches!(message, Message::Tool { .. })).count();
    let bytes = (size::bytes(tokens) / results.max(1)).max(OLD_RESULT_BYTES);
    for message in messages {
        match message {
            Message::Tool { text, .. } => shorten(text, bytes),
            other => shrink_old(std::slice::from_mut(other)),
        }
    }
}

pub(super) fn drop_images(messages: &mut [Message]) {
    for message in messages {
        if let Message::User { text, images } = message
            && !std::mem::take(images).is_empty()
        {
            text.insert_str(0, IMAGE_GONE);
        }
    }
}

fn shorten(text: &mut String, bytes: usize) {
    if let Some(shorter) = shortened(text, bytes) {
        *text = shorter;
    }
}

/// The start and the end, in about `bytes`. `None` if that would gain little, as with a text that was cut before.
pub(super) fn shortened(text: &str, bytes: usize) -> Option<String> {
    (text.len() > bytes.saturating_add(2 * GAP.len())).then(|| {
        let end = &text[text.ceil_char_boundary(text.len() - bytes / 3)..];
        format!("{}{GAP}{end}", clip(text, bytes * 2 / 3))
    })
}
