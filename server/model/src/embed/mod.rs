//! Texts as vectors, for search by meaning.

mod limits;
mod wire;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use emendo_config::{Config, ProviderName};
use emendo_locale::tr;

use self::limits::Limits;
use crate::endpoint::{self, Endpoint};
use crate::error::Failure;
use crate::open::vendor_at;
use crate::retry::Patience;
use crate::{ErrorKind, ModelError, Server};

/// Every model takes a text of so many bytes, so one that is refused is not refused for its length.
const ALWAYS_FITS: usize = 128;
const MAX_ANSWER_BYTES: usize = 64 << 20;
/// Servers refuse an empty text.
const NOTHING: &str = "(empty)";

type Vectors = Vec<Vec<f32>>;

/// The model named by `embedding_model` under `[index]`.
pub struct Embedder {
    name: String,
    endpoint: Endpoint,
    patience: Patience,
    limits: Limits,
    /// Shrinks once a server has shown that it takes fewer texts in a request.
    most_texts: AtomicUsize,
    /// The length of the shortest text that was refused. One as long is sent alone, so that it fails no batch.
    risky_bytes: AtomicUsize,
}

impl Embedder {
    /// `None` if no model is set. Sends nothing.
    pub async fn open(config: &Config) -> Result<Option<Embedder>, ModelError> {
        let Some(name) = &config.index.embedding_model else { return Ok(None) };
        let base = config.provider(&name.provider).base_url;
        let vendor = base.as_ref().map_or_else(|| name.provider.clone(), |base| vendor_at(&name.provider, base));
        let is_own = base.is_some_and(|base| vendor.owns(&base));
        if vendor == ProviderName::Local
            || (is_own && matches!(vendor, ProviderName::Anthropic | ProviderName::DeepSeek))
        {
            let provider = name.provider.as_str();
            let cause = tr!("The provider {provider} has no embedding models.", "服务商 {provider} 没有嵌入模型。");
            return Err(ModelError::new(ErrorKind::Settings, cause, choose_another()));
        }
        let endpoint = Endpoint::open(config, name, &Server::Configured).await?;
        let (settings, limits) = (config.model_settings(name), Limits::of(&vendor, is_own, &name.model));
        Ok(Some(Embedder {
            name: name.to_string(),
            patience: Patience::at(&endpoint, &settings),
            endpoint,
            most_texts: limits.texts.into(),
            risky_bytes: usize::MAX.into(),
            limits,
        }))
    }

    /// `provider/model`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A vector of length 1 for each text, in order. Of a text that is too long for the model, the start counts.
    pub async fn embed(&self, texts: &[String]) -> Result<Vectors, ModelError> {
        let texts: Vec<&str> = texts.iter().map(|text| start_of(text, self.limits.text_bytes)).collect();
        let mut vectors = Vectors::with_capacity(texts.len());
        while vectors.len() < texts.len() {
            let rest = &texts[vectors.len()..];
            let batch = &rest[..self.batch_length(rest)];
            self.embed_batch(batch, &mut vectors).await.map_err(|failure| self.explain(&failure))?;
        }
        if vectors.windows(2).any(|pair| pair[0].len() != pair[1].len()) {
            let detail = tr!("its vectors differ in length", "各向量的维数不一致");
            return Err(self.explain(&Failure::new(ErrorKind::Malformed, detail)));
        }
        Ok(vectors)
    }

    /// How many of `texts` go in the next request.
    fn batch_length(&self, texts: &[&str]) -> usize {
        let (risky, mut bytes) = (self.risky_bytes.load(Relaxed), 0);
        let fitting = texts.iter().take(self.most_texts.load(Relaxed)).take_while(|text| {
            bytes += text.len();
            text.len() < risky && bytes <= self.limits.request_bytes
        });
        fitting.count().max(1)
    }

    /// Servers word their limits in many ways, so whatever one turns down is halved. True if it took one request.
    async fn embed_batch(&self, texts: &[&str], vectors: &mut Vectors) -> Result<bool, Failure> {
        let failure = match self.patience.persist(&self.endpoint, || self.attempt(texts)).await {
            Ok(answer) => {
                vectors.extend(answer);
                return Ok(true);
            }
            Err(failure) if matches!(failure.kind, ErrorKind::Overflow | ErrorKind::Rejected) => failure,
            Err(failure) => return Err(failure),
        };
        match texts {
            [text] if text.len() <= ALWAYS_FITS => return Err(failure),
            [text] => {
                Box::pin(self.embed_batch(&[start_of(text, text.len() / 2)], vectors)).await?;
                self.risky_bytes.fetch_min(text.len(), Relaxed);
            }
            _ => {
                let (first, second) = texts.split_at(texts.len().div_ceil(2));
                let first_fits = Box::pin(self.embed_batch(first, vectors)).await?;
                if Box::pin(self.embed_batch(second, vectors)).await? && first_fits {
                    self.most_texts.fetch_min(first.len(), Relaxed);
                }
            }
        }
        Ok(false)
    }

    async fn attempt(&self, texts: &[&str]) -> Result<Vectors, Failure> {
        let body = endpoint::whole(wire::post(&self.endpoint, texts), self.patience.stall, MAX_ANSWER_BYTES).await?;
        wire::read(&body, texts.len())
    }

    fn explain(&self, failure: &Failure) -> ModelError {
        let (error, name) = (self.endpoint.explain(failure), &self.name);
        let remedy = match failure.kind {
            ErrorKind::NotFound if self.endpoint.wire == emendo_config::Wire::Ollama => error.remedy,
            ErrorKind::NotFound | ErrorKind::Rejected | ErrorKind::Overflow | ErrorKind::Malformed => choose_another(),
            _ => error.remedy,
        };
        let cause = tr!("{name} gave no embeddings. {}", "{name} 未能生成嵌入向量。{}", error.cause);
        ModelError::new(error.kind, cause, remedy)
    }
}

fn start_of(text: &str, bytes: usize) -> &str {
    let text = text.trim();
    if text.is_empty() { NOTHING } else { &text[..text.floor_char_boundary(bytes)] }
}

fn choose_another() -> String {
    tr!(
        "Set embedding_model under [index] in config.toml to a model made for embeddings, such as \
         openai/text-embedding-3-small or ollama/nomic-embed-text, or remove it.",
        "请把 config.toml 中 [index] 下的 embedding_model 设为嵌入模型（如 openai/text-embedding-3-small 或 ollama/nomic-embed-text），或删除该项。"
    )
}
