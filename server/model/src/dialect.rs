//! The optional parts of a request, on which servers disagree.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    pub tools: bool,
    pub temperature: bool,
    pub stream_options: bool,
    /// The output cap is called `max_completion_tokens`, and not `max_tokens`.
    pub completion_tokens: bool,
    pub reasoning: Replay,
    /// Without `tool_stream`, GLM holds back a call until it is whole.
    pub tool_stream: bool,
    /// Gemini refuses an earlier call that has neither its signature nor a waiver.
    pub signature_waiver: bool,
}

/// When earlier reasoning is sent back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Replay {
    Never,
    /// Where there is some, in replies that called tools.
    WithCalls,
    /// On every reply, even if empty.
    Always,
}

const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "--jinja",
    "--enable-auto-tool-choice",
    "support tool use",
    "tools is not supported",
    "does not support function calling",
];

impl Dialect {
    pub const COMMON: Dialect = Dialect {
        tools: true,
        temperature: true,
        stream_options: true,
        completion_tokens: false,
        reasoning: Replay::WithCalls,
        tool_stream: false,
        signature_waiver: false,
    };

    /// The dialect that a server's complaint asks for. Each part changes at most once, so retrying ends.
    pub fn mended(mut self, complaint: &str) -> Dialect {
        let complaint = complaint.to_lowercase();
        let mentions = |markers: &[&str]| markers.iter().any(|marker| complaint.contains(marker));
        self.tools &= !mentions(NO_TOOLS);
        self.temperature &= !mentions(&["temperature"]);
        self.stream_options &= !mentions(&["stream_options"]);
        self.completion_tokens |= mentions(&["max_tokens"]) && mentions(&["max_completion_tokens"]);
        self.signature_waiver |= mentions(&["thought_signature"]);
        if self.reasoning == Replay::WithCalls && mentions(&["reasoning_content"]) {
            self.reasoning = if mentions(&["passed back", "missing"]) { Replay::Always } else { Replay::Never };
        }
        self
    }
}
