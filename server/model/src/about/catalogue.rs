//! The prices and windows of hosted models: the part of genai-prices' data that is in `catalogue.txt`.
//!
//! All of that data would take 30 ms and 18 MB to decode. Here, only the seller who is asked about is decoded.

use std::sync::OnceLock;

use emendo_config::{BaseUrl, ProviderName};
use genai_prices::{Calculator, PriceRequest, Usage};

use super::name::Family;

/// A line for each model: its seller, a space, and its JSON.
const LINES: &str = include_str!("catalogue.txt");
/// The part of their window that OpenAI's reasoning models keep for the reply.
const OPENAI_REPLY: u64 = 128_000;

/// Each seller's id, its hosts, and how the names of the models that it makes start.
const SELLERS: [(&str, &[&str], &[&str]); 11] = [
    ("anthropic", &["api.anthropic.com"], &["claude"]),
    ("deepseek", &["api.deepseek.com"], &["deepseek"]),
    ("google", &["generativelanguage.googleapis.com"], &["gemini"]),
    ("groq", &["api.groq.com"], &[]),
    ("minimax", &["api.minimax.io", "api.minimaxi.com"], &["minimax"]),
    ("mistral", &["api.mistral.ai"], &["mistral", "codestral", "devstral", "magistral"]),
    ("moonshotai", &["api.moonshot.ai", "api.moonshot.cn"], &["kimi"]),
    ("openai", &["api.openai.com"], &["gpt", "o1", "o3", "o4"]),
    ("x-ai", &["api.x.ai"], &["grok"]),
    ("zai", &["api.z.ai"], &["glm"]),
    ("zhipuai", &["open.bigmodel.cn"], &["glm"]),
];

/// A model in the catalogue.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    /// Its place in [`SELLERS`].
    seller: usize,
    model: String,
}

/// The model as this provider sells it. A relay has prices of its own, and so no entry.
pub(crate) fn sold_by(provider: &ProviderName, base: &BaseUrl, model: &str) -> Option<Entry> {
    let at = |base: &BaseUrl| {
        SELLERS.iter().position(|(_, hosts, _)| base.url().host_str().is_some_and(|host| hosts.contains(&host)))
    };
    // Azure sells OpenAI's models at OpenAI's prices.
    let vendor = if *provider == ProviderName::Azure { &ProviderName::OpenAi } else { provider };
    let entry = Entry { seller: at(base).or_else(|| at(&vendor.default_url()?))?, model: model.into() };
    entry.cost(&Usage::new()).map(|_| entry)
}

/// How many tokens a prompt may have, as the model's maker says.
pub(crate) fn window_by_name(model: &str) -> Option<u32> {
    let model = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    let mut makers =
        (0..SELLERS.len()).filter(|&seller| SELLERS[seller].2.iter().any(|start| model.starts_with(start)));
    makers.find_map(|seller| Entry { seller, model: model.clone() }.own_window())
}

impl Entry {
    pub fn window(&self) -> Option<u32> {
        self.own_window().or_else(|| window_by_name(&self.model))
    }

    /// In US dollars, at this hour's prices.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        self.calculate(usage).map(|price| price.total_price)
    }

    fn own_window(&self) -> Option<u32> {
        let id = self.calculate(&Usage::new())?.model_id;
        let window = self.calculator().providers().next()?.models().find(|model| model.id() == id)?.context_window()?;
        let is_shared = matches!(Family::of(&self.model), Family::Gpt((5.., _))) && window > 2 * OPENAI_REPLY;
        (if is_shared { window - OPENAI_REPLY } else { window }).try_into().ok()
    }

    fn calculate(&self, usage: &Usage) -> Option<genai_prices::PriceCalculation> {
        self.calculator()
            .calculate(&PriceRequest::new(&self.model, usage).with_provider_id(SELLERS[self.seller].0))
            .ok()
    }

    fn calculator(&self) -> &'static Calculator {
        static DECODED: [OnceLock<Calculator>; SELLERS.len()] = [const { OnceLock::new() }; SELLERS.len()];
        DECODED[self.seller].get_or_init(|| {
            let id = SELLERS[self.seller].0;
            let models: Vec<_> = LINES.lines().filter_map(|line| line.strip_prefix(id)?.strip_prefix(' ')).collect();
            let json =
                format!(r#"[{{"id":"{id}","name":"{id}","api_pattern":"{id}","models":[{}]}}]"#, models.join(","));
            Calculator::from_json(json).expect("a test decodes every seller")
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    use serde_json::Value;

    use super::*;

    fn library_folder() -> PathBuf {
        let arguments = ["metadata", "--locked", "--format-version", "1", "--filter-platform", "host-tuple"];
        let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
        let library = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "genai-prices");
        Path::new(library.unwrap()["manifest_path"].as_str().unwrap()).parent().unwrap().into()
    }

    #[test]
    fn the_catalogue_is_current() {
        let read = |name| fs::read_to_string(library_folder().join(name)).unwrap();
        let notice = format!("Generated from https://github.com/pydantic/genai-prices.\n\n{}", read("LICENSE"));
        let mut wanted: String = notice.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
        let sellers: Vec<Value> = serde_json::from_str(&read("data/prices.json")).unwrap();
        for (id, ..) in SELLERS {
            for model in sellers.iter().find(|seller| seller["id"] == id).unwrap()["models"].as_array().unwrap() {
                let mut fields = model.as_object().unwrap().clone();
                fields.retain(|name, _| ["id", "match", "context_window", "prices"].contains(&&**name));
                wanted += &format!("{id} {}\n", Value::from(fields));
            }
        }
        if env::var_os("UPDATE_GENERATED").is_some() {
            return fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/about/catalogue.txt"), wanted).unwrap();
        }
        assert!(
            LINES.lines().eq(wanted.lines()),
            "catalogue.txt is out of date: run `UPDATE_GENERATED=1 cargo test -p emendo-model`"
        );
    }

    #[test]
    fn every_seller_decodes_and_names_find_their_makers() {
        for seller in 0..SELLERS.len() {
            assert!(
                Entry { seller, model: String::new() }
                    .calculator()
                    .providers()
                    .all(|seller| seller.models().count() > 0)
            );
        }
        let windows = ["anthropic/claude-haiku-4-5-20251001", "GLM-4.7", "mine"].map(window_by_name);
        assert_eq!(windows, [Some(200_000), Some(200_000), None]);
    }
}
