//! The optional parts of a request, on which servers disagree.

use emendo_config::{ProviderName, Wire};

use crate::about::name::Family;
use crate::endpoint::Endpoint;
use crate::{Effort, Facts};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    pub tools: bool,
    pub images: bool,
    /// Whether the model takes `temperature`, and whether Emendo's own wish for one does it any good.
    pub temperature: bool,
    pub wished_temperature: bool,
    pub top_p: bool,
    pub stream_options: bool,
    /// The output cap is called `max_completion_tokens`, and not `max_tokens`.
    pub completion_tokens: bool,
    /// The server refused the output cap that a wire fills in.
    pub short_replies: bool,
    pub reasoning: Replay,
    pub switch: Switch,
    /// Which levels of [`Effort::ALL`] the model takes.
    pub efforts: [bool; 4],
    /// Asks for reasoning that can be read, and not just for its encrypted form.
    pub summary: bool,
    pub encrypted_reasoning: bool,
    /// Without this, GLM and Anthropic hold back a call's arguments.
    pub tool_stream: bool,
    /// Gemini refuses an earlier call that has neither its signature nor a waiver.
    pub signature_waiver: bool,
    pub cache_markers: bool,
    pub cache_key: bool,
    /// The chat template wants the user and the assistant to take turns.
    pub alternate: bool,
    /// Mistral takes only call ids of nine letters or digits.
    pub short_ids: bool,
}

/// When earlier reasoning is sent back as plain text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Replay {
    Never,
    /// Where there is some, in replies that called tools.
    WithCalls,
    /// On every reply, even if empty.
    Always,
}

/// How a server is told whether to think.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Switch {
    /// As its wire has it.
    Standard,
    /// llama.cpp and vLLM: through the chat template.
    Template,
    DeepSeek,
    Glm,
    OpenRouter,
    /// Alibaba's and SiliconFlow's `enable_thinking`.
    Flag,
}

const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "--jinja",
    "--enable-auto-tool-choice",
    "support tool use",
    "tools is not supported",
    "does not support function calling",
];
const NO_IMAGES: &[&str] = &[
    "unknown variant `image_url`",
    "image_url is only supported",
    "image input",
    "support image",
    "support vision",
    "multimodal",
    "not a vlm",
];
const NO_EFFORT: &[&str] =
    &["effort", "think", "'reasoning'", "chat_template_kwargs", "reasoning is mandatory", "思考"];

impl Dialect {
    pub fn of(vendor: &ProviderName, endpoint: &Endpoint, family: Family, facts: &Facts, is_local: bool) -> Dialect {
        use ProviderName::*;
        let (wire, host) = (endpoint.wire, endpoint.base.url().host_str().unwrap_or_default());
        let is_openai = matches!(vendor, OpenAi | Azure) && !is_local;
        let switch = match vendor {
            DeepSeek => Switch::DeepSeek,
            Glm => Switch::Glm,
            OpenRouter => Switch::OpenRouter,
            _ if is_local && wire != Wire::Ollama => Switch::Template,
            _ if host.starts_with("dashscope") || host.starts_with("api.siliconflow.") => Switch::Flag,
            _ => Switch::Standard,
        };
        let always_thinks = match family {
            Family::Claude(version) => version >= (5, 5),
            Family::Gemini(version) => version >= (3, 0),
            Family::Glm(version) => version >= (5, 3),
            Family::Gpt(version) => version == (5, 0) || version >= (6, 1),
            Family::O | Family::GptOss => true,
            Family::Other => false,
        };
        let thinks = facts.thinks != Some(false);
        Dialect {
            tools: facts.tools != Some(false),
            images: facts.images != Some(false),
            temperature: true,
            // Current hosted models refuse a temperature, ignore it or work worse with one.
            wished_temperature: is_local
                || !(family.is_hosted() || matches!(vendor, DeepSeek | Glm | Gemini) || is_openai),
            top_p: true,
            stream_options: true,
            completion_tokens: is_openai,
            short_replies: false,
            reasoning: match vendor {
                DeepSeek => Replay::Always,
                Gemini | OpenRouter => Replay::Never,
                _ if is_openai || (family.is_hosted() && !is_local) => Replay::Never,
                _ => Replay::WithCalls,
            },
            switch,
            efforts: [thinks && !always_thinks, thinks, thinks, thinks],
            summary: thinks,
            encrypted_reasoning: thinks,
            tool_stream: matches!((vendor, wire), (Glm, Wire::Chat) | (Anthropic, Wire::Messages)),
            signature_waiver: wire == Wire::Gemini || *vendor == Gemini,
            cache_markers: wire == Wire::Messages || (matches!(family, Family::Claude(_)) && !is_local),
            cache_key: wire == Wire::Responses || is_openai,
            alternate: false,
            short_ids: false,
        }
    }

    /// The effort to ask for in place of `wish`. A model that must think is asked to think little.
    pub fn effort(&self, wish: Effort) -> Option<Effort> {
        let choices = if wish == Effort::Off { &[Effort::Off, Effort::Low][..] } else { &[wish] };
        choices.iter().copied().find(|&effort| self.efforts[effort as usize])
    }

    pub fn without(mut self, effort: Effort) -> Dialect {
        self.efforts[effort as usize] = false;
        self
    }

    /// The dialect that a server's complaint asks for, after a request with `effort`. No change is ever taken back.
    pub fn mended(mut self, complaint: &str, effort: Option<Effort>) -> Dialect {
        let (before, complaint) = (self, complaint.to_lowercase());
        let mentions = |markers: &[&str]| markers.iter().any(|marker| complaint.contains(marker));
        self.tools &= !mentions(NO_TOOLS);
        self.images &= !mentions(NO_IMAGES);
        // Of a server that takes either but not both, the temperature is kept.
        if self.top_p && mentions(&["top_p", "topp"]) {
            self.top_p = false;
        } else {
            self.temperature &= !mentions(&["temperature"]);
        }
        self.stream_options &= !mentions(&["stream_options"]);
        self.completion_tokens |= mentions(&["max_tokens"]) && mentions(&["max_completion_tokens"]);
        self.short_replies |= mentions(&["max_tokens"]) && mentions(&["maximum", "range", "less than", "too large"]);
        self.tool_stream &= !mentions(&["tool_stream", "eager_input_streaming"]);
        self.signature_waiver |= mentions(&["thought_signature"]);
        self.summary &= !mentions(&["reasoning.summary", "reasoning summaries", ".display", "includethoughts"]);
        self.encrypted_reasoning &= !mentions(&["encrypted content is not supported", "'include'"]);
        self.cache_markers &= !mentions(&["cache_control"]);
        self.cache_key &= !mentions(&["prompt_cache_key"]);
        self.alternate |= mentions(&["must alternate", "after role 'tool'", "successive user"]);
        self.short_ids |= mentions(&["length of 9", "alphanumeric strings with length 9"]);
        if mentions(&["reasoning_content"]) {
            if self.reasoning == Replay::WithCalls {
                self.reasoning = if mentions(&["passed back", "missing"]) { Replay::Always } else { Replay::Never };
            }
        } else if self == before && mentions(NO_EFFORT) {
            match effort {
                Some(effort) => self = self.without(effort),
                None => self.summary = false,
            }
        }
        self
    }
}

/// Whether a server's complaint is about sealed reasoning that was sent back.
pub(crate) fn blames_seals(complaint: &str) -> bool {
    let complaint = complaint.to_lowercase();
    let markers = [
        "signature",
        "different conversation",
        "encrypted",
        "of type 'reasoning'",
        "item with id",
        "thinking` block",
        "start with a thinking block",
    ];
    markers.iter().any(|marker| complaint.contains(marker)) && !complaint.contains("is not supported")
}
