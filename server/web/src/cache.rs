use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

pub const LIFETIME: Duration = Duration::from_secs(15 * 60);
const MAX_ENTRIES: usize = 64;

/// Forgets the oldest entries first, and never the newest for its size.
pub struct Cache<T> {
    max_bytes: usize,
    entries: Mutex<VecDeque<Entry<T>>>,
}

struct Entry<T> {
    key: String,
    value: Arc<T>,
    bytes: usize,
    stored: Instant,
}

impl<T> Cache<T> {
    pub fn new(max_bytes: usize) -> Cache<T> {
        Cache { max_bytes, entries: Mutex::default() }
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.stored.elapsed() < LIFETIME);
        entries.iter().find(|entry| entry.key == key).map(|entry| entry.value.clone())
    }

    #[cfg(test)]
    pub fn values(&self) -> Vec<Arc<T>> {
        self.entries.lock().iter().map(|entry| entry.value.clone()).collect()
    }

    pub fn remove(&self, key: &str) {
        self.entries.lock().retain(|entry| entry.key != key);
    }

    pub fn put(&self, key: &str, value: Arc<T>, bytes: usize) {
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.key != key);
        let mut total = bytes + entries.iter().map(|entry| entry.bytes).sum::<usize>();
        while (total > self.max_bytes || entries.len() >= MAX_ENTRIES)
            && let Some(oldest) = entries.pop_front()
        {
            total -= oldest.bytes;
        }
        entries.push_back(Entry { key: key.to_owned(), value, bytes, stored: Instant::now() });
    }
}
