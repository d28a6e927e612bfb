//! What the requests of all wires share.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Message, Prompt, ToolCall, ToolSpec};

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(crate) struct FunctionTool<'a> {
    function: &'a ToolSpec,
}

impl<'a> Prompt<'a> {
    pub(crate) fn function_tools(&self) -> Vec<FunctionTool<'a>> {
        self.tools.iter().map(|function| FunctionTool { function }).collect()
    }

    /// The system prompt and the messages in a wire's spelling. Empty ones are left out, as servers refuse them.
    pub(crate) fn spell<T>(&self, system: impl Fn(&'a str) -> T, message: impl Fn(&'a Message) -> T) -> Vec<T> {
        let says_nothing = |message: &Message| matches!(message, Message::Assistant { text, calls, .. } if calls.is_empty() && text.trim().is_empty());
        let first = (!self.system.is_empty()).then(|| system(self.system));
        first.into_iter().chain(self.messages.iter().filter(|message| !says_nothing(message)).map(message)).collect()
    }
}

impl ToolCall {
    /// The arguments to replay. Servers parse them, so anything but a JSON object becomes an empty one.
    pub(crate) fn object(&self) -> &RawValue {
        let parsed = serde_json::from_str::<&RawValue>(&self.arguments).ok().filter(|raw| raw.get().starts_with('{'));
        parsed.unwrap_or_else(|| serde_json::from_str("{}").expect("valid JSON"))
    }
}

pub(crate) fn to_json(request: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(request).expect("a request is plain data")
}
