//! What a server offers and answers, as plain types.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// That of a template has `{names}` to fill in.
    #[serde(alias = "uriTemplate")]
    pub uri: String,
    pub name: String,
    pub description: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub name: String,
    pub description: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Argument {
    pub name: String,
    pub description: String,
    pub required: bool,
}

#[derive(Default)]
pub struct Answer {
    /// What is not text is named here.
    pub text: String,
    /// In base64.
    pub images: Vec<String>,
    pub is_error: bool,
}

impl Answer {
    /// From the result of calling a tool, reading a resource or getting a prompt.
    pub(crate) fn of(result: &Value) -> Answer {
        let mut answer = Answer { is_error: result["isError"] == true, ..Answer::default() };
        let items = |name: &str| result[name].as_array().into_iter().flatten();
        let parts =
            items("content").chain(items("contents")).chain(items("messages").map(|message| &message["content"]));
        let mut lines: Vec<String> = parts.map(|part| answer.take(part)).collect();
        // A server should repeat its structured result as text, and not all do.
        if !result["structuredContent"].is_null() && !items("content").any(|part| part["type"] == "text") {
            lines.push(result["structuredContent"].to_string());
        }
        Answer { text: lines.join("\n"), ..answer }
    }

    fn take(&mut self, part: &Value) -> String {
        let part = if part["type"] == "resource" { &part["resource"] } else { part };
        let field = |name: &str| part[name].as_str().unwrap_or_default();
        if let Some(text) = part["text"].as_str() {
            return text.into();
        }
        let Some(data) = part["data"].as_str().or(part["blob"].as_str()) else {
            return format!("[The resource {}: {}]", field("uri"), field("name"));
        };
        let (kind, bytes) = (field("mimeType"), data.trim_end_matches('=').len() * 3 / 4);
        if kind.starts_with("image/") {
            self.images.push(data.into());
            format!("[An image: {kind}, {bytes} bytes]")
        } else {
            format!("[Not text, so left out: {kind}, {bytes} bytes]")
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_not_text_is_named() {
        let answer = Answer::of(&json!({"structuredContent": {"a": 1}, "content": [
            {"type": "audio", "mimeType": "audio/wav", "data": "AAA="},
            {"type": "resource", "resource": {"uri": "a:b", "mimeType": "image/png", "blob": "AAAA"}},
            {"type": "resource_link", "uri": "a:c", "name": "c"},
        ]}));
        let wanted = "[Not text, so left out: audio/wav, 2 bytes]\n[An image: image/png, 3 bytes]\n[The resource a:c: c]\n{\"a\":1}";
        assert_eq!((&*answer.text, answer.images), (wanted, vec!["AAAA".to_owned()]));
    }
}
