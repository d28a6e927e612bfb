//! A value that is slow to get, and is wanted at every keystroke.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, watch};

pub(super) struct Cached<T> {
    latest: watch::Sender<Option<Arc<T>>>,
    /// When the last renewal ended. Locked while one runs.
    renewed: Arc<Mutex<Option<Instant>>>,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self { latest: watch::Sender::new(None), renewed: Arc::default() }
    }
}

impl<T: Send + Sync + 'static> Cached<T> {
    /// The value as it is, which is renewed in the background if it is older than `fresh_for`.
    /// Only while there is none does this wait, and no longer than `patience`.
    pub async fn get(
        &self,
        fresh_for: Duration,
        patience: Duration,
        renew: impl Future<Output = Option<T>> + Send + 'static,
    ) -> Option<Arc<T>> {
        let mut latest = self.latest.subscribe();
        if let Ok(mut renewed) = self.renewed.clone().try_lock_owned()
            && (latest.borrow().is_none() || renewed.is_none_or(|time| time.elapsed() > fresh_for))
        {
            let sender = self.latest.clone();
            tokio::spawn(async move {
                if let Some(value) = renew.await {
                    sender.send_replace(Some(Arc::new(value)));
                }
                *renewed = Some(Instant::now());
            });
        }
        tokio::time::timeout(patience, latest.wait_for(Option::is_some)).await.ok()?.ok()?.clone()
    }

    pub fn set(&self, value: T) {
        self.latest.send_replace(Some(Arc::new(value)));
    }
}
