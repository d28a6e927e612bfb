//! How long to wait for a server, and when to ask it again.

use std::time::Duration;

use emendo_config::{ModelSettings, Wire};

use crate::endpoint::Endpoint;
use crate::error::{ErrorKind, Failure};
use crate::http;

const RETRIES: u8 = 5;
/// A server of one's own has no rate limit to wait out.
const LOCAL_RETRIES: u8 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(60);
const STALL: Duration = Duration::from_secs(5 * 60);
const OLLAMA_STALL: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// How long the server may be silent.
    pub stall: Duration,
    pub retries: u8,
}

impl Patience {
    /// A model on a CPU is silent while it reads the prompt, and Ollama while it writes a call.
    pub fn of(settings: &ModelSettings, is_local: bool, wire: Wire) -> Patience {
        let stall = match (settings.stall_timeout, wire) {
            (Some(seconds), _) => Duration::from_secs(seconds.get().into()),
            _ if is_local => Duration::MAX,
            (_, Wire::Ollama) => OLLAMA_STALL,
            _ => STALL,
        };
        Patience { stall, retries: settings.retries.unwrap_or(if is_local { LOCAL_RETRIES } else { RETRIES }) }
    }

    /// For a model of which only the settings and the address are known.
    pub fn at(endpoint: &Endpoint, settings: &ModelSettings) -> Patience {
        Patience::of(settings, settings.local.unwrap_or_else(|| http::is_nearby(&endpoint.base)), endpoint.wire)
    }

    /// Makes attempts at an answer that is not streamed, for as long as that is worth it.
    pub async fn persist<T, F>(self, endpoint: &Endpoint, attempt: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let mut retries = 0;
        loop {
            let failure = match attempt().await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            tokio::time::sleep(self.pause(endpoint, &failure, false, retries).ok_or(failure)?).await;
            retries += 1;
        }
    }

    /// How long to wait before asking again, if that is worth it. `begun` says that a part of the reply had come.
    pub fn pause(self, endpoint: &Endpoint, failure: &Failure, begun: bool, retries: u8) -> Option<Duration> {
        let may_pass = match failure.kind {
            _ if failure.is_final => false,
            ErrorKind::Busy | ErrorKind::Interrupted | ErrorKind::Stalled => true,
            // Otherwise it is no model's reply at all.
            ErrorKind::Malformed => begun,
            // On this machine it means that the server is not running.
            ErrorKind::Unreachable => !http::is_loopback(&endpoint.base),
            _ => false,
        };
        let wait = failure.wait.unwrap_or_else(|| backoff(retries));
        (may_pass && retries < self.retries && wait <= LONGEST_WAIT).then_some(wait)
    }
}

/// Up to a quarter is taken off at random, so that clients that failed together do not return together.
fn backoff(retries: u8) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(retries.into())).min(LONGEST_BACKOFF);
    full.mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn only_a_distant_models_silence_is_a_stall() {
        let stall = |is_local| Patience::of(&ModelSettings::default(), is_local, Wire::Chat).stall;
        assert!(stall(true) > Duration::from_secs(86_400));
        assert!(stall(false) < Duration::from_secs(600));
    }

    #[test]
    fn waits_grow_differ_and_have_a_bound() {
        assert!((0..5).all(|retries| backoff(retries) < backoff(retries + 1)));
        assert!((0..20).map(|_| backoff(3)).collect::<HashSet<_>>().len() > 1);
        assert!(backoff(u8::MAX) <= LONGEST_BACKOFF);
    }
}
