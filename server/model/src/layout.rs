//! The order of a reply's parts, and what the server attached to them. It is kept as the reply's seal.
//!
//! A stored part is `{"thought": BLOCK}`, `{"text": BYTES, "mark": MARK}` or `{"call": true, "mark": MARK}`.

use serde_json::{Value, json};

use crate::history::{Call, Piece};

#[derive(Default)]
pub(crate) struct Layout {
    parts: Vec<Part>,
    /// Where the calls are among the parts.
    calls: Vec<usize>,
}

enum Part {
    Thought(Value),
    Text { bytes: usize, mark: Value },
    Call { mark: Value },
}

impl Layout {
    /// Adds a block of reasoning, to go back as it is. Gives its place.
    pub fn add_thought(&mut self, block: Value) -> usize {
        self.parts.push(Part::Thought(block));
        self.parts.len() - 1
    }

    pub fn thought(&mut self, place: usize) -> Option<&mut Value> {
        match self.parts.get_mut(place) {
            Some(Part::Thought(block)) => Some(block),
            _ => None,
        }
    }

    pub fn start_text(&mut self) {
        self.parts.push(Part::Text { bytes: 0, mark: Value::Null });
    }

    pub fn add_text(&mut self, more: usize) {
        match self.parts.last_mut() {
            Some(Part::Text { bytes, .. }) => *bytes += more,
            _ => self.parts.push(Part::Text { bytes: more, mark: Value::Null }),
        }
    }

    /// Marks the latest text.
    pub fn mark_text(&mut self, new: Value) {
        if let Some(Part::Text { mark, .. }) = self.parts.iter_mut().rfind(|part| matches!(part, Part::Text { .. })) {
            *mark = new;
        }
    }

    /// Notes that the reply has the call with this index, and gives it `new` as its mark unless that is null.
    pub fn add_call(&mut self, index: usize, new: Value) {
        while self.calls.len() <= index {
            self.calls.push(self.parts.len());
            self.parts.push(Part::Call { mark: Value::Null });
        }
        if !new.is_null() {
            self.parts[self.calls[index]] = Part::Call { mark: new };
        }
    }

    /// The parts to store, unless the text and the calls say it all.
    pub fn into_stored(self) -> Option<Value> {
        let is_plain =
            |part: &Part| matches!(part, Part::Text { mark: Value::Null, .. } | Part::Call { mark: Value::Null });
        let stored = |part| match part {
            Part::Thought(block) => json!({"thought": block}),
            Part::Text { bytes, mark } => json!({"text": bytes, "mark": mark}),
            Part::Call { mark } => json!({"call": true, "mark": mark}),
        };
        (!self.parts.iter().all(is_plain)).then(|| self.parts.into_iter().map(stored).collect())
    }
}

/// Puts a stored reply's text and calls back among its sealed parts. What the parts do not account for comes last.
pub(crate) fn pieces<'a>(stored: &'a [Value], text: &'a str, calls: impl Iterator<Item = Call<'a>>) -> Vec<Piece<'a>> {
    let length = |part: &Value| part["text"].as_u64().and_then(|bytes| usize::try_from(bytes).ok());
    let is_intact = stored.iter().filter_map(length).fold(0, usize::saturating_add) == text.len();
    let (mut pieces, mut rest, mut calls) = (Vec::new(), text, calls);
    let mut add_text = |pieces: &mut Vec<Piece<'a>>, bytes: Option<usize>, mark: &'a Value| {
        let (text, after) = bytes.and_then(|bytes| rest.split_at_checked(bytes)).unwrap_or((rest, ""));
        rest = after;
        // Reasoning must be followed by the item that followed it, though that be blank.
        let is_needed = !text.trim().is_empty() || (!text.is_empty() && mark["id"].is_string());
        pieces.extend(is_needed.then(|| Piece::Text { text: text.into(), mark }));
    };
    for part in stored {
        if let Some(block) = part.get("thought") {
            pieces.push(Piece::Thought(block));
        } else if let Some(bytes) = length(part) {
            add_text(&mut pieces, is_intact.then_some(bytes), &part["mark"]);
        } else {
            pieces.extend(calls.next().map(|call| Piece::Call(Call { mark: &part["mark"], ..call })));
        }
    }
    add_text(&mut pieces, None, &Value::Null);
    pieces.extend(calls.map(Piece::Call));
    pieces
}
