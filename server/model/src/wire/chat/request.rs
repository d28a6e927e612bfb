//! A prompt as a Chat Completions request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use crate::about::name::Family;
use crate::dialect::{Dialect, Replay, Switch};
use crate::history::{Entry, Piece};
use crate::request::{CacheMarker, Request};
use crate::wire::gemini::WAIVER;
use crate::{Effort, Image};

pub(in crate::wire) fn body(request: &Request<'_>) -> Vec<u8> {
    let dialect = request.dialect;
    let mut options = json!({
        "model": request.model,
        "stream": true,
        "stream_options": {"include_usage": dialect.stream_options.then_some(true)},
        "temperature": request.temperature,
        "top_p": request.top_p,
        "tool_stream": (dialect.tool_stream && !request.tools.is_empty()).then_some(true),
        "prompt_cache_key": request.cache_key(),
    });
    options[if dialect.completion_tokens { "max_completion_tokens" } else { "max_tokens" }] = request.max_output.into();
    add_effort(&mut options, request);

    let marker = request.cache_marker();
    let system = request.system().map(|text| Message::System { content: Content::of(text, &[], marker) });
    let mut messages: Vec<_> =
        system.into_iter().chain(request.history.iter().map(|entry| message(entry, request))).collect();
    if let Some(Message::System { content }) = messages.first_mut() {
        content.mark(marker);
    }
    if let Some(Message::User { content } | Message::Tool { content, .. }) = messages.last_mut() {
        content.mark(marker);
    }
    request.body(options, &request.function_tools(), "messages", &messages)
}

fn add_effort(options: &mut Value, request: &Request<'_>) {
    let thinks = request.effort.map(|effort| effort != Effort::Off);
    let (word, state) = (request.effort_word(), thinks.map(|thinks| if thinks { "enabled" } else { "disabled" }));
    match request.dialect.switch {
        Switch::Standard | Switch::Template => options["reasoning_effort"] = word.into(),
        Switch::OpenRouter => options["reasoning"] = json!({"effort": word}),
        Switch::Flag => options["enable_thinking"] = thinks.into(),
        Switch::DeepSeek => {
            options["thinking"] = json!({"type": state});
            options["reasoning_effort"] = word.filter(|_| thinks == Some(true)).into();
        }
        Switch::Glm => {
            // Unless told to keep it, GLM throws earlier reasoning away, and the cache with it.
            let keep = (thinks != Some(false) && request.dialect.summary).then_some(false);
            options["thinking"] = json!({"type": state.or(keep.map(|_| "enabled")), "clear_thinking": keep});
            let level =
                match request.effort.filter(|_| !matches!(request.family, Family::Glm(version) if version < (5, 2))) {
                    None | Some(Effort::Off) => None,
                    Some(Effort::Low) => Some("low"),
                    Some(Effort::Medium) => Some("high"),
                    Some(Effort::High) => Some("max"),
                };
            options["reasoning_effort"] = level.into();
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System {
        content: Content<'a>,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<Cow<'a, str>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        reasoning_details: Vec<&'a Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Content<'a>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMarker>,
    },
    ImageUrl {
        image_url: Value,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Cow<'a, Value>>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

impl<'a> Content<'a> {
    /// Where cache markers are used, every text is a part, so that nothing but the marker moves.
    fn of(text: &'a str, images: &[Image], marker: Option<CacheMarker>) -> Content<'a> {
        if images.is_empty() && marker.is_none() {
            return Content::Text(text);
        }
        let images = images.iter().map(|image| Part::ImageUrl { image_url: json!({"url": image.data_url()}) });
        Content::Parts(images.chain((!text.is_empty()).then_some(Part::Text { text, cache_control: None })).collect())
    }

    fn mark(&mut self, marker: Option<CacheMarker>) {
        if let Content::Parts(parts) = self
            && let Some(Part::Text { cache_control, .. }) = parts.last_mut()
        {
            *cache_control = marker;
        }
    }
}

fn message<'a>(entry: &'a Entry<'a>, request: &Request<'_>) -> Message<'a> {
    let marker = request.cache_marker();
    match entry {
        Entry::User { text, images } => Message::User { content: Content::of(text, images, marker) },
        Entry::Tool { id, text, .. } => Message::Tool { tool_call_id: id, content: Content::of(text, &[], marker) },
        Entry::Assistant { reasoning, pieces } => {
            let (tool_calls, reasoning_details) =
                (calls(pieces, request.dialect), Piece::thoughts_of(pieces).collect::<Vec<_>>());
            let replay = match request.dialect.reasoning {
                Replay::Never => false,
                Replay::WithCalls => !tool_calls.is_empty() && !reasoning.is_empty() && reasoning_details.is_empty(),
                Replay::Always => true,
            };
            Message::Assistant {
                content: Some(Piece::text_of(pieces)).filter(|text| !text.is_empty()),
                reasoning_content: replay.then_some(reasoning),
                reasoning_details,
                tool_calls,
            }
        }
    }
}

fn calls<'a>(pieces: &'a [Piece<'a>], dialect: Dialect) -> Vec<Call<'a>> {
    let calls = Piece::calls_of(pieces).enumerate().map(|(index, call)| {
        // Of calls made together, only the first is signed.
        let waiver = (dialect.signature_waiver && index == 0).then(|| json!({"google": {"thought_signature": WAIVER}}));
        Call {
            id: &call.id,
            function: Function { name: &call.name, arguments: call.arguments.get() },
            extra_content: if call.mark.is_null() { waiver.map(Cow::Owned) } else { Some(Cow::Borrowed(call.mark)) },
        }
    });
    calls.collect()
}
