//! Tool calls that a model wrote out as text, in the forms that servers fail to parse.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::ToolSpec;

/// What comes before a call, and after it: Hermes' and Qwen's tags, LM Studio's, and Qwen3-Coder's without the outer.
pub(crate) const TAGS: [(&str, &str); 3] =
    [("<tool_call>", "</tool_call>"), ("[TOOL_REQUEST]", "[END_TOOL_REQUEST]"), (FUNCTION, "</tool_call>")];
const FUNCTION: &str = "<function=";

pub(crate) struct WrittenCall {
    pub name: String,
    pub arguments: String,
}

/// The calls in `text` and the prose between them, if each is whole and names an offered tool.
pub(crate) fn calls(text: &str, tools: &[ToolSpec]) -> Option<(Vec<WrittenCall>, String)> {
    let (mut calls, mut prose, mut rest) = (Vec::new(), String::new(), text);
    // With no tags, it is a call only if the reply holds nothing else.
    while rest.trim_start().starts_with('{') {
        let (call, after) = as_json(rest, tools)?;
        calls.push(call);
        rest = after;
    }
    if !calls.is_empty() {
        return rest.trim().is_empty().then_some((calls, prose));
    }
    while let Some((at, open, close)) = next_tag(rest) {
        prose.push_str(&rest[..at]);
        let body = if open == FUNCTION { &rest[at..] } else { rest[at + open.len()..].trim_start() };
        let (call, after) = if body.starts_with(FUNCTION) { as_xml(body, tools) } else { as_json(body, tools) }?;
        calls.push(call);
        // The closing tag can be the token at which the server stops.
        let after = after.trim_start();
        rest = after.strip_prefix(close).or((after.is_empty() || open == FUNCTION).then_some(after))?;
    }
    Some((calls, prose + rest))
}

fn next_tag(text: &str) -> Option<(usize, &'static str, &'static str)> {
    let mut starts = memchr::memchr2_iter(b'<', b'[', text.as_bytes());
    starts.find_map(|at| {
        TAGS.iter().find(|(open, _)| text[at..].starts_with(open)).map(|&(open, close)| (at, open, close))
    })
}

/// The JSON decides where a call ends, since its strings may hold the tags.
fn as_json<'a>(text: &'a str, tools: &[ToolSpec]) -> Option<(WrittenCall, &'a str)> {
    #[derive(Deserialize)]
    struct Written {
        name: String,
        #[serde(alias = "parameters")]
        arguments: Box<RawValue>,
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Written>();
    let Written { name, arguments } =
        values.next()?.ok().filter(|call| tools.iter().any(|tool| tool.name == call.name))?;
    let arguments = serde_json::from_str(arguments.get()).unwrap_or_else(|_| arguments.get().into());
    Some((WrittenCall { name, arguments }, &text[values.byte_offset()..]))
}

/// `<function=NAME><parameter=KEY>VALUE</parameter></function>`, in which only the schema tells a number from a text.
fn as_xml<'a>(text: &'a str, tools: &[ToolSpec]) -> Option<(WrittenCall, &'a str)> {
    let (name, mut rest) = text.strip_prefix(FUNCTION)?.split_once('>')?;
    let tool = tools.iter().find(|tool| tool.name == name)?;
    let mut fields = Vec::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, after) = parameter.split_once('>')?;
        let (value, after) = after.split_once("</parameter>")?;
        // One line break on each side belongs to the tags. Any other space may be indentation.
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        let typed = match tool.parameters["properties"][key]["type"].as_str() {
            None | Some("string") => None,
            Some("boolean") => value.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
            Some(_) => serde_json::from_str(value).ok(),
        };
        fields.push(format!("{}:{}", Value::from(key), typed.unwrap_or_else(|| value.into())));
        rest = after;
    }
    let call = WrittenCall { name: name.into(), arguments: format!("{{{}}}", fields.join(",")) };
    Some((call, rest.trim_start().strip_prefix("</function>")?))
}
