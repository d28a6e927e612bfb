//! How a model wants its prompts written.
//!
//! A model carries a Jinja template, which Ollama cannot run. Ollama guesses a template of its own
//! from it, but never one with tools, and for many models none at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Value, json};

use crate::download::LocalFile;

/// A GGUF file's settings come first, and are mostly its vocabulary.
const GGUF_HEADER_BYTES: u64 = 64 << 20;

const CHATML: &str =
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";
const CHATML_WITH_TOOLS: &str = include_str!("chatml_with_tools.gotmpl");

/// The fields of Ollama's request to create a model that set its format. Empty leaves it to Ollama.
pub(crate) fn fields(files: &[LocalFile]) -> io::Result<Value> {
    let path = |wanted: fn(&str) -> bool| files.iter().find(|file| wanted(&file.name)).map(|file| &file.path);
    let jinja = if let Some(gguf) = path(|name| name.ends_with(".gguf")) {
        gguf_template(gguf)?
    } else if let Some(template) = path(|name| name == "chat_template.jinja") {
        fs::read_to_string(template)?
    } else if let Some(tokenizer) = path(|name| name == "tokenizer_config.json") {
        serde_json::from_slice::<Value>(&fs::read(tokenizer)?)?["chat_template"].to_string()
    } else {
        String::new()
    };
    Ok(fields_for(&jinja))
}

fn fields_for(jinja: &str) -> Value {
    if !jinja.contains("<|im_start|>") {
        return json!({});
    }
    let parameters = json!({"stop": ["<|im_start|>", "<|im_end|>"]});
    if jinja.contains("<function=") {
        let built_in = if jinja.contains("<think>") { "qwen3.5" } else { "qwen3-coder" };
        return json!({"renderer": built_in, "parser": built_in, "parameters": parameters});
    }
    let template = if jinja.contains("<tool_call>") { CHATML_WITH_TOOLS } else { CHATML };
    json!({"template": template, "parameters": parameters})
}

fn gguf_template(path: &Path) -> io::Result<String> {
    let mut header = Vec::new();
    File::open(path)?.take(GGUF_HEADER_BYTES).read_to_end(&mut header)?;
    // The key, then 8 for the type "string", a length of eight bytes and the text.
    let key = b"tokenizer.chat_template\x08\0\0\0";
    let text = memchr::memmem::find(&header, key).and_then(|at| {
        let (length, rest) = header[at + key.len()..].split_first_chunk()?;
        rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)
    });
    Ok(String::from_utf8_lossy(text.unwrap_or_default()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields_of_gguf(template: &str) -> Value {
        let file = tempfile::NamedTempFile::new().unwrap();
        let length = (template.len() as u64).to_le_bytes();
        let key = b"GGUF\x03\0\0\0<tool_call>tokenizer.chat_template\x08\0\0\0";
        fs::write(&file, [key, &length[..], template.as_bytes(), b"<function="].concat()).unwrap();
        fields(&[LocalFile { name: "m.gguf".into(), path: file.path().into(), size: 0, sha256: String::new() }])
            .unwrap()
    }

    #[test]
    fn the_format_follows_the_models_own_template_and_nothing_around_it() {
        assert_eq!(fields_of_gguf("<|im_start|>")["template"], CHATML);
        assert_eq!(fields_of_gguf("<|im_start|> <tool_call>")["template"], CHATML_WITH_TOOLS);
        assert_eq!(fields_of_gguf("<|im_start|> <tool_call> <function=")["parser"], "qwen3-coder");
        assert_eq!(fields_of_gguf("[INST]"), json!({}));
    }
}
