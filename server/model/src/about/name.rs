//! What a model's name gives away.

use super::Facts;

/// Major and minor. A name without one, such as `gemini-flash-latest`, counts as the newest.
pub(crate) type Version = (u32, u32);

const NEWEST: Version = (u32::MAX, 0);
/// A smaller number before an "m" is a context window, as in `qwen2.5-14b-instruct-1m`.
const FEWEST_MILLIONS: f64 = 50.0;
const SEES: &[&str] = &["vl", "vision", "llava", "omni"];
const BLIND: &[&str] =
    &["gpt-oss", "o1-mini", "o3-mini", "coder", "deepseek-chat", "deepseek-r", "deepseek-v3", "deepseek-v4-pro"];
const NOT_FOR_CHAT: &[&str] = &[
    "embed",
    "rerank",
    "minilm",
    "bge-",
    "-base",
    "whisper",
    "tts",
    "transcribe",
    "realtime",
    "-audio",
    "moderation",
    "dall-e",
    "-image",
    "sora",
    "babbage",
    "davinci",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Claude(Version),
    Gemini(Version),
    Glm(Version),
    Gpt(Version),
    /// OpenAI's o1, o3 and o4.
    O,
    GptOss,
    Other,
}

impl Family {
    pub fn of(model: &str) -> Family {
        let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
        let version = |word| name.strip_prefix(word).map(version_in);
        match name.as_bytes() {
            _ if name.contains("gpt-oss") => Family::GptOss,
            [b'o', b'1'..=b'9'] | [b'o', b'1'..=b'9', b'-', ..] => Family::O,
            // Clouds put a region and a vendor first, as in `us.anthropic.claude-opus-5`.
            _ if let Some(version) = version("claude-") => Family::Claude(version),
            _ if let Some((_, rest)) = name.split_once("anthropic.claude-") => Family::Claude(version_in(rest)),
            _ if let Some(version) = version("gemini-") => Family::Gemini(version),
            _ if let Some(version) = version("glm-") => Family::Glm(version),
            // Azure writes 3.5 as 35.
            _ if let Some(version) = version("gpt-") => Family::Gpt(if version.0 == 35 { (3, 5) } else { version }),
            _ => Family::Other,
        }
    }

    /// Nobody but its vendor can run it, so a nearby server that has it is a relay.
    pub fn is_hosted(self) -> bool {
        matches!(self, Family::Claude(_) | Family::Gemini(_) | Family::Gpt(_) | Family::O)
    }

    pub fn is_openai_reasoner(self) -> bool {
        matches!(self, Family::Gpt((5.., _)) | Family::O)
    }
}

pub(crate) fn facts(model: &str) -> Facts {
    let (family, name) = (Family::of(model), model.to_lowercase());
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let images = match family {
        _ if has(SEES) => Some(true),
        _ if has(BLIND) => Some(false),
        Family::Gpt(version) => Some(version >= (4, 0)),
        Family::Claude(_) | Family::Gemini(_) | Family::O => Some(true),
        Family::Glm(_) if !has(&["flash"]) => Some(name.split('-').any(|word| word.ends_with('v'))),
        _ => None,
    };
    let window = match family {
        Family::Claude(_) => Some(200_000),
        Family::Gemini(_) => Some(1_000_000),
        _ => None,
    };
    let thinks = match family {
        Family::Gpt(version) => Some(version >= (5, 0) && !has(&["-chat"])),
        Family::Claude(version) => Some(version >= (3, 7)),
        Family::Gemini(version) => Some(version >= (2, 5)),
        _ => None,
    };
    Facts { window, images, thinks, parameters: parameters(&name), ..Facts::default() }
}

/// Whether a listed model is one to chat with.
pub(crate) fn can_chat(model: &str) -> bool {
    let name = model.to_lowercase();
    !NOT_FOR_CHAT.iter().any(|word| name.contains(word))
}

fn version_in(text: &str) -> Version {
    let number = |word: &str| word.parse::<u32>().ok().filter(|_| word.len() <= 2);
    let mut words = text.split(['-', '.', ':', '@']).skip_while(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    let mut next = || number(words.next()?.trim_end_matches(['o', 'v']));
    next().map_or(NEWEST, |major| (major, next().unwrap_or(0)))
}

/// The size in a lower-case name, such as `1.7b`, `135m` or `8x7b`. Of experts, all count and not just the active.
pub(super) fn parameters(name: &str) -> Option<u64> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    // A dot is part of a number, or else comes before `q4_0` or `gguf`.
    let sizes = words.filter_map(|word| {
        let end = word.find(['b', 'm']).filter(|&at| word[at + 1..].is_empty() || word[at + 1..].starts_with('.'))?;
        // Gemma writes its effective size as `e4b`.
        let factors = word[..end].trim_start_matches('e').split('x').map(|factor| factor.parse::<f64>().ok());
        match (factors.product::<Option<f64>>()?, word.as_bytes()[end]) {
            (count, b'b') => Some(count * 1e9),
            (count, _) => (count >= FEWEST_MILLIONS).then_some(count * 1e6),
        }
    });
    sizes.map(|size| size.round() as u64).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_from_names() {
        for (name, millions) in [
            ("HuggingFaceTB/SmolLM2-135M-Instruct", Some(135)),
            ("qwen3:1.7B", Some(1_700)),
            ("llama-3.2-3b.Q4_K_M.gguf", Some(3_000)),
            ("Qwen3-Coder-30B-A3B-Instruct", Some(30_000)),
            ("mixtral:8x7b", Some(56_000)),
            ("gemma3n:e4b", Some(4_000)),
            ("qwen2.5-14b-instruct-1m", Some(14_000)),
            ("hunyuan-a13b", None),
            ("claude-sonnet-4-1m", None),
            ("minimax-m2-4bit", None),
            ("m", None),
        ] {
            assert_eq!(facts(name).parameters, millions.map(|millions| millions * 1_000_000), "{name}");
        }
    }

    #[test]
    fn families_are_read_from_names() {
        for (name, family) in [
            ("claude-sonnet-4-20250514", Family::Claude((4, 0))),
            ("anthropic/claude-opus-4.6", Family::Claude((4, 6))),
            ("us.anthropic.claude-3-7-sonnet", Family::Claude((3, 7))),
            ("gemini-flash-latest", Family::Gemini(NEWEST)),
            ("GLM-4.5V", Family::Glm((4, 5))),
            ("gpt-4o-mini", Family::Gpt((4, 0))),
            ("gpt-5-2025-08-07", Family::Gpt((5, 0))),
            ("openai/gpt-oss-20b", Family::GptOss),
            ("o4-mini", Family::O),
            ("qwen3-8b-claude-4-distill", Family::Other),
        ] {
            assert_eq!(Family::of(name), family, "{name}");
        }
    }
}
