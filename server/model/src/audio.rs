//! Speech to text and text to speech, as OpenAI's audio endpoints spell them.

use std::time::Duration;

use emendo_config::{Config, ModelName, Wire};
use emendo_locale::tr;
use reqwest::RequestBuilder;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::{Value, json};

use crate::endpoint::{self, Endpoint};
use crate::error::Failure;
use crate::retry::Patience;
use crate::{ErrorKind, ModelError, Server};

const MAX_ANSWER_BYTES: usize = 32 << 20;
/// A chat can be cancelled, but a transcription is waited for.
const LOCAL_STALL: Duration = Duration::from_secs(300);

/// A model named under `[voice]`.
pub struct AudioModel {
    endpoint: Endpoint,
    patience: Patience,
}

impl AudioModel {
    /// Sends nothing.
    pub async fn open(config: &Config, name: &ModelName) -> Result<AudioModel, ModelError> {
        let endpoint = Endpoint::open(config, name, &Server::Configured).await?;
        if !matches!(endpoint.wire, Wire::Chat | Wire::Responses) {
            let cause = tr!("{name} has no OpenAI-compatible audio endpoint.", "{name} 没有兼容 OpenAI 的音频接口。");
            return Err(ModelError::new(ErrorKind::Settings, cause, check_settings()));
        }
        let settings = config.model_settings(name);
        let mut patience = Patience::at(&endpoint, &settings);
        if settings.stall_timeout.is_none() {
            patience.stall = patience.stall.min(LOCAL_STALL);
        }
        Ok(AudioModel { endpoint, patience })
    }

    /// Servers tell the format by `extension`, such as `wav`.
    pub async fn transcribe(
        &self,
        sound: &[u8],
        extension: &'static str,
        language: Option<&str>,
    ) -> Result<String, ModelError> {
        let boundary = format!("emendo{:032x}", fastrand::u128(..));
        let mut form = String::new();
        for (name, value) in [("model", Some(&*self.endpoint.model)), ("language", language)] {
            if let Some(value) = value {
                form += &format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
            }
        }
        form += &format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"sound.{extension}\"\r\n\
             Content-Type: application/octet-stream\r\n\r\n"
        );
        let end = format!("\r\n--{boundary}--\r\n");
        let kind = HeaderValue::try_from(format!("multipart/form-data; boundary={boundary}")).expect("it is ASCII");
        let request = || {
            let body = [form.as_bytes(), sound, end.as_bytes()].concat();
            let headers = HeaderMap::from_iter([(CONTENT_TYPE, kind.clone())]);
            self.endpoint.post("/audio/transcriptions", &[], body).headers(headers)
        };
        let body = self.ask(request).await?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        answer["text"].as_str().map(String::from).ok_or_else(|| self.unexpected(&body))
    }

    /// A WAV file.
    pub async fn speak(&self, text: &str, voice: &str) -> Result<Vec<u8>, ModelError> {
        let body = json!({"model": self.endpoint.model, "input": text, "voice": voice, "response_format": "wav"});
        let sound = self.ask(|| self.endpoint.post("/audio/speech", &[], body.to_string().into_bytes())).await?;
        if sound.starts_with(b"RIFF") { Ok(sound) } else { Err(self.unexpected(&sound)) }
    }

    async fn ask(&self, request: impl Fn() -> RequestBuilder) -> Result<Vec<u8>, ModelError> {
        let attempt = || endpoint::whole(request(), self.patience.stall, MAX_ANSWER_BYTES);
        self.patience.persist(&self.endpoint, attempt).await.map_err(|failure| self.explain(&failure))
    }

    /// whisper.cpp and relays report a failure with status 200.
    fn unexpected(&self, body: &[u8]) -> ModelError {
        self.explain(&match serde_json::from_slice::<Value>(body) {
            Ok(answer) => Failure::of_event(&answer),
            Err(_) => Failure::new(ErrorKind::Malformed, tr!("it is in another format", "格式不符")),
        })
    }

    fn explain(&self, failure: &Failure) -> ModelError {
        let error = self.endpoint.explain(failure);
        match failure.kind {
            ErrorKind::NotFound | ErrorKind::Rejected | ErrorKind::Overflow | ErrorKind::Malformed => {
                ModelError { remedy: check_settings(), ..error }
            }
            _ => error,
        }
    }
}

fn check_settings() -> String {
    tr!(
        "Check the models under [voice] in config.toml, and that their base URL serves /audio/transcriptions or \
         /audio/speech.",
        "请检查 config.toml 中 [voice] 下的模型，并确认其 base URL 提供 /audio/transcriptions 或 /audio/speech。"
    )
}
