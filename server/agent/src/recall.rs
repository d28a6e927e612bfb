//! Searching all that was said in a conversation.

use std::collections::BTreeMap;
use std::fmt::Write;

use emendo_model::{Message, ToolCall};
use emendo_store::MessageRow;
use emendo_tools::{Registry, clip};

use crate::Result;
use crate::compact::transcribe;
use crate::turn::Turn;

const HITS: usize = 8;
const EXCERPT_BYTES: usize = 600;

impl Turn {
    pub(crate) fn search(&self, query: &str, bytes: usize) -> Result<String> {
        let wanted = query.strip_prefix('#').and_then(|number| number.parse::<usize>().ok());
        if let Some(wanted) = wanted
            && let Some((_, row)) = self.all_said()?.enumerate().find(|(number, row)| *number == wanted || row.is_err())
        {
            return Ok(transcribe(&serde_json::from_str(&row?.body)?, bytes));
        }
        let query = query.to_ascii_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let mut hits = BTreeMap::new();
        let mut searches = Vec::new();
        for (number, row) in self.all_said()?.enumerate() {
            let message: Message = serde_json::from_str(&row?.body)?;
            // A search would find itself, and earlier ones.
            match &message {
                Message::Assistant { calls, .. } if calls.iter().any(is_search) => {
                    searches.extend(calls.iter().filter(|call| is_search(call)).map(|call| call.id.clone()));
                    continue;
                }
                Message::Tool { call_id, .. } if searches.contains(call_id) => continue,
                _ => {}
            }
            let text = transcribe(&message, usize::MAX);
            let lower = text.to_ascii_lowercase();
            let found = words.iter().filter(|word| lower.contains(**word)).count();
            let longest = words.iter().filter_map(|word| Some((word.len(), lower.find(word)?))).max();
            let whole = lower.find(&query);
            if let Some(at) = whole.or(longest.map(|(_, at)| at)).filter(|_| found > 0) {
                let start = text.floor_char_boundary(at.saturating_sub(EXCERPT_BYTES / 3));
                hits.insert((whole.is_some(), found, number), clip(&text[start..], EXCERPT_BYTES).to_owned());
                if hits.len() > HITS.min(bytes / EXCERPT_BYTES + 1) {
                    hits.pop_first();
                }
            }
        }
        let mut text = String::new();
        for ((.., number), excerpt) in hits.iter().rev() {
            let _ = writeln!(text, "#{number}: {}\n", excerpt.trim());
        }
        text += &self.search_memory(&query);
        Ok(if text.is_empty() { "Nothing in this conversation has those words.".into() } else { text })
    }

    /// Read a turn at a time, since a session has no limit.
    fn all_said(&self) -> Result<impl Iterator<Item = emendo_store::Result<MessageRow>>> {
        let store = &self.agent.store;
        Ok(store.turns(&self.origin.session)?.into_iter().flat_map(|turn| match store.messages(&turn.id) {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }
}

fn is_search(call: &ToolCall) -> bool {
    Registry::unwrap(&call.name, &serde_json::from_str(&call.arguments).unwrap_or_default()).0 == "recall"
}
