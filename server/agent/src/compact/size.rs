//! Guesses at token counts, which a provider's own counts then correct.

use emendo_model::{Message, Prompt};

/// About what providers charge for an image that has been scaled down.
pub(super) const IMAGE_TOKENS: usize = 1500;
/// For the marks around a message or a call.
const FRAME_TOKENS: usize = 5;

/// Code takes a token for every three or four bytes, and Chinese one for each character, which is three bytes.
pub(crate) fn of_text(text: &str) -> usize {
    of_bytes(text.len())
}

pub(crate) fn of_bytes(bytes: usize) -> usize {
    bytes * 2 / 7
}

/// How many bytes make about so many tokens.
pub(crate) fn bytes(tokens: usize) -> usize {
    tokens * 7 / 2
}

pub(crate) fn of_message(message: &Message) -> usize {
    let content = match message {
        Message::User { text, images } => of_text(text) + images.len() * IMAGE_TOKENS,
        Message::Assistant { text, reasoning, calls, .. } => {
            let calls: usize = calls.iter().map(|call| of_text(&call.arguments) + 2 * FRAME_TOKENS).sum();
            of_text(text) + of_text(reasoning) + calls
        }
        Message::Tool { text, .. } => of_text(text),
    };
    content + FRAME_TOKENS
}

pub(crate) fn of_messages(messages: &[Message]) -> usize {
    messages.iter().map(of_message).sum()
}

pub(crate) fn of_prompt(prompt: &Prompt<'_>) -> usize {
    let tools = serde_json::to_string(prompt.tools).unwrap_or_default();
    of_text(prompt.system) + of_text(&tools) + of_messages(prompt.messages)
}
