//! Keeps the user's API keys out of whatever is stored.

use crate::Store;

/// Stands where a key was.
pub const HIDDEN_KEY: &str = concat!("[key hidden", " by Emendo]");
/// Anything shorter is a dummy for a local server, such as "ollama", and an everyday word.
const SHORTEST_KEY: usize = 16;

impl Store {
    pub fn keep_out(&self, keys: Vec<String>) {
        let mut known = self.keys.lock();
        let new: Vec<String> =
            keys.into_iter().filter(|key| key.len() >= SHORTEST_KEY && !known.contains(key)).collect();
        known.extend(new);
    }

    pub fn holds_key(&self, text: &str) -> bool {
        self.keys.lock().iter().any(|key| text.contains(key))
    }

    pub fn hide_keys(&self, text: &mut String) {
        for key in self.keys.lock().iter() {
            if text.contains(key) {
                *text = text.replace(key, HIDDEN_KEY);
            }
        }
    }
}
