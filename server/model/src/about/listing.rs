//! What a server says of its models.

use std::time::Duration;

use emendo_config::{Amount, Prices, Wire};
use serde_json::{Value, json};

use super::{Facts, name};
use crate::endpoint::Endpoint;
use crate::error::{ErrorKind, Failure};

const MOST_PAGES: usize = 20;
/// Ollama's window unless the user or the model's own settings give one. It reserves memory for all of it.
pub(crate) const OLLAMA_WINDOW: u32 = 32_768;
/// Earlier versions of Ollama ignore `truncate` and `shift`.
const FIRST_SAFE_OLLAMA: [u32; 3] = [0, 12, 6];

/// A model that a server lists.
#[derive(Debug, Clone)]
pub struct Offer {
    pub model: String,
    pub facts: Facts,
    /// By this, servers give away what they are.
    pub(crate) owner: String,
}

/// Every model that can chat, from all pages.
pub(crate) async fn offers(endpoint: &Endpoint, patience: Duration) -> Result<Vec<Offer>, Failure> {
    let (path, size) = match endpoint.wire {
        Wire::Ollama => ("/api/tags", None),
        Wire::Messages => ("/models", Some(("limit", "1000"))),
        Wire::Gemini => ("/models", Some(("pageSize", "1000"))),
        Wire::Chat | Wire::Responses => ("/models", None),
    };
    let (mut offers, mut next) = (Vec::new(), None::<(&str, String)>);
    for _ in 0..MOST_PAGES {
        let query: Vec<_> = size.into_iter().chain(next.as_ref().map(|(name, value)| (*name, &**value))).collect();
        let page = endpoint.answer(endpoint.get(path, &query), patience).await?;
        let entries = [&page["data"], &page["models"], &page].into_iter().find_map(Value::as_array);
        let entries = entries.ok_or_else(|| Failure::new(ErrorKind::Malformed, page.to_string()))?;
        let following = match (page["nextPageToken"].as_str(), page["last_id"].as_str()) {
            (Some(token), _) if !token.is_empty() => Some(("pageToken", token.into())),
            (_, Some(id)) if page["has_more"] == true => {
                Some((if endpoint.wire == Wire::Messages { "after_id" } else { "after" }, id.into()))
            }
            _ => None,
        };
        // A server that ignores the query gives the same page again.
        if following.is_some() && following == next {
            break;
        }
        offers.extend(entries.iter().filter_map(|entry| offer(entry, &page)));
        next = following;
        if next.is_none() {
            break;
        }
    }
    Ok(offers)
}

fn offer(entry: &Value, page: &Value) -> Option<Offer> {
    let id = entry["id"].as_str().or(entry["name"].as_str())?;
    let model = id.strip_prefix("models/").filter(|rest| !rest.ends_with(".gguf")).unwrap_or(id);
    if has(&entry["supportedGenerationMethods"], "generateContent") == Some(false) || model.contains(char::is_control) {
        return None;
    }
    let windows = ["max_model_len", "context_length", "context_window", "max_input_tokens", "inputTokenLimit"];
    let mut windows = std::iter::once(&entry["meta"]["n_ctx"]).chain(windows.map(|name| &entry[name]));
    // llama.cpp says what a model can do in a second list, which imitates Ollama's.
    let twin = page["models"].as_array().and_then(|models| models.iter().find(|twin| twin["name"] == id));
    let price = |name: &str| {
        let each: f64 = entry["pricing"][name].as_str()?.parse().ok()?;
        (each >= 0.0 && each.is_finite()).then_some(Amount(each * 1e6))
    };
    let facts = Facts {
        window: windows.find_map(tokens),
        parameters: entry["meta"]["n_params"].as_u64().or_else(|| size(&entry["details"]["parameter_size"])),
        images: has(&entry["architecture"]["input_modalities"], "image")
            .or(entry["capabilities"]["image_input"]["supported"].as_bool())
            .or_else(|| has(&twin.filter(|_| entry["meta"].is_object())?["capabilities"], "multimodal")),
        tools: has(&entry["supported_parameters"], "tools"),
        thinks: None,
        runs_here: entry["meta"].is_object().then_some(true).or(entry["remote_host"].is_string().then_some(false)),
        prices: price("prompt").zip(price("completion")).map(|(input, output)| Prices {
            input,
            output,
            cache_read: price("input_cache_read"),
            cache_write: price("input_cache_write"),
        }),
    };
    // Only the real Ollama has digests.
    let is_ollama = entry["digest"].as_str().is_some_and(|digest| !digest.is_empty());
    let owner = if is_ollama { "library" } else { entry["owned_by"].as_str().unwrap_or_default() };
    Some(Offer { model: model.into(), facts, owner: owner.into() })
}

impl Offer {
    pub fn is_ollamas(&self) -> bool {
        self.owner == "library"
    }

    pub(crate) fn is_lm_studios(&self) -> bool {
        self.owner == "organization_owner"
    }
}

/// What Ollama says of a model. `None` if the server is no Ollama.
pub(crate) async fn shown(root: &Endpoint, model: &str, patience: Duration) -> Result<Option<Facts>, Failure> {
    let body = json!({"model": model}).to_string().into_bytes();
    let shown = root.answer(root.post("/api/show", &[], body), patience).await?;
    let (info, can) = (&shown["model_info"], |what| has(&shown["capabilities"], what));
    let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
    let set = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok()).filter(|&set| set > 0);
    let trained =
        info["general.architecture"].as_str().and_then(|name| tokens(&info[format!("{name}.context_length")]));
    let is_cloud = shown["remote_host"].is_string() || model.ends_with("cloud");
    let usual = trained.filter(|_| is_cloud).unwrap_or(OLLAMA_WINDOW);
    Ok((info.is_object() || shown["parameters"].is_string()).then(|| Facts {
        window: Some(set.unwrap_or(usual).min(trained.unwrap_or(u32::MAX))),
        parameters: info["general.parameter_count"].as_u64().or_else(|| size(&shown["details"]["parameter_size"])),
        images: can("vision"),
        tools: can("tools"),
        thinks: can("thinking"),
        runs_here: Some(!is_cloud),
        prices: None,
    }))
}

/// Ollama's version, if it is one that cuts long prompts whatever it is told.
pub(crate) async fn outdated_ollama(root: &Endpoint, patience: Duration) -> Option<String> {
    let answer = root.answer(root.get("/api/version", &[]), patience).await.ok()?;
    let version = answer["version"].as_str()?;
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
    // A build from source calls itself 0.0.0.
    (numbers[..] > [0, 0, 0][..] && numbers[..] < FIRST_SAFE_OLLAMA[..]).then(|| root.quote(version))
}

/// LM Studio gives the window that a model was loaded with only in a listing of its own.
pub(crate) async fn in_lm_studio(root: &Endpoint, model: &str, patience: Duration) -> Option<Facts> {
    let listing = root.answer(root.get("/api/v1/models", &[]), patience).await.ok()?;
    let entry = listing["models"].as_array()?.iter().find(|entry| entry["key"] == model)?;
    Some(Facts {
        window: tokens(&entry["loaded_instances"][0]["config"]["context_length"]),
        parameters: size(&entry["params_string"]),
        images: entry["capabilities"]["vision"].as_bool(),
        runs_here: Some(true),
        ..Facts::default()
    })
}

fn has(list: &Value, word: &str) -> Option<bool> {
    Some(list.as_array().filter(|list| !list.is_empty())?.iter().any(|item| item == word))
}

fn tokens(count: &Value) -> Option<u32> {
    count.as_u64().filter(|&count| count > 0)?.try_into().ok()
}

fn size(text: &Value) -> Option<u64> {
    name::parameters(&text.as_str()?.to_lowercase())
}
