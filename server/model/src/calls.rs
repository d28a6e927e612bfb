//! Tool calls out of their fragments, as servers and relays really send them.

use std::mem;

use emendo_locale::tr;
use serde_json::Value;

use crate::error::{ErrorKind, Failure};
use crate::{Delta, Message};

/// A piece of a call. What the server left out is empty.
#[derive(Default)]
pub(crate) struct Fragment<'a> {
    pub slot: Option<i64>,
    pub id: &'a str,
    pub name: &'a str,
    pub arguments: &'a str,
}

pub(crate) struct Calls<'a> {
    history: &'a [Message],
    calls: Vec<Call>,
    /// The ids passed on, in order.
    announced: Vec<String>,
}

#[derive(Default)]
struct Call {
    slot: Option<i64>,
    /// The server's id, which may be empty or used twice.
    id: String,
    name: String,
    /// Its place among the announced calls, once the name is known.
    index: Option<usize>,
    arguments: String,
    /// How many bytes of the arguments were passed on.
    sent: usize,
    nesting: Nesting,
    /// What came after the arguments were whole.
    surplus: String,
}

impl<'a> Calls<'a> {
    pub fn new(history: &'a [Message]) -> Calls<'a> {
        Calls { history, calls: Vec::new(), announced: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Gives the index of the fragment's call, once that has a name.
    pub fn push(&mut self, fragment: &Fragment<'_>, on: &mut dyn FnMut(Delta)) -> Option<usize> {
        let at = self.continued_by(fragment).unwrap_or_else(|| {
            self.calls.push(Call { slot: fragment.slot, ..Call::default() });
            self.calls.len() - 1
        });
        self.extend(at, fragment, on)
    }

    /// Adds a call that came in one piece.
    pub fn push_whole(&mut self, call: &Fragment<'_>, on: &mut dyn FnMut(Delta)) -> Option<usize> {
        self.calls.push(Call::default());
        self.extend(self.calls.len() - 1, call, on)
    }

    /// Completes the calls. `cut` says that the reply was cut short, perhaps within its last call.
    pub fn finish(&mut self, cut: bool, on: &mut dyn FnMut(Delta)) -> Result<(), Failure> {
        let count = self.calls.len();
        for (at, call) in self.calls.iter_mut().enumerate() {
            let (cut, blank) = (cut && at + 1 == count, call.arguments.trim().is_empty());
            let Some(index) = call.index else {
                if cut || blank {
                    continue;
                }
                return Err(Failure::new(
                    ErrorKind::Malformed,
                    tr!("a tool call has no name", "有一个工具调用没有名称"),
                ));
            };
            if blank && !cut {
                on(Delta::CallArguments { index, text: "{}".into() });
            } else if !call.surplus.trim().is_empty() && !same_json(&call.arguments, &call.surplus) {
                // Which object was meant is unknown. Together they do not parse, so the call never runs.
                on(Delta::CallArguments { index, text: mem::take(&mut call.surplus) });
            }
        }
        Ok(())
    }

    /// The call that `fragment` belongs to, unless it starts one.
    fn continued_by(&self, fragment: &Fragment<'_>) -> Option<usize> {
        let in_slot = |call: &Call| fragment.slot.is_none() || call.slot.is_none() || call.slot == fragment.slot;
        let by_id = self.calls.iter().rposition(|call| in_slot(call) && !call.id.is_empty() && call.id == fragment.id);
        let at = by_id.or_else(|| self.calls.iter().rposition(in_slot))?;
        let call = &self.calls[at];
        if fragment.name.is_empty() || call.name.is_empty() {
            return Some(at);
        }
        let other_id = !fragment.id.is_empty() && !call.id.is_empty() && fragment.id != call.id;
        let other_arguments = call.nesting.closed
            && fragment.arguments.trim_start().starts_with('{')
            && !same_json(&call.arguments, fragment.arguments);
        (!other_id && !other_arguments && fragment.name == call.name).then_some(at)
    }

    fn extend(&mut self, at: usize, fragment: &Fragment<'_>, on: &mut dyn FnMut(Delta)) -> Option<usize> {
        if self.calls[at].id.is_empty() {
            self.calls[at].id = fragment.id.into();
        }
        if self.calls[at].name.is_empty() && !fragment.name.is_empty() {
            let id = self.unused_id(&self.calls[at].id);
            self.calls[at].name = fragment.name.into();
            self.calls[at].index = Some(self.announced.len());
            self.announced.push(id.clone());
            on(Delta::CallStart { id, name: fragment.name.into() });
        }
        let call = &mut self.calls[at];
        let (inside, after) = fragment.arguments.split_at(call.nesting.scan(fragment.arguments));
        call.arguments.push_str(inside);
        call.surplus.push_str(after);
        if let Some(index) = call.index.filter(|_| call.sent < call.arguments.len()) {
            on(Delta::CallArguments { index, text: call.arguments[call.sent..].into() });
            call.sent = call.arguments.len();
        }
        call.index
    }

    fn unused_id(&self, given: &str) -> String {
        let earlier = self.history.iter().flat_map(|message| match message {
            Message::Assistant { calls, .. } => calls.as_slice(),
            _ => &[],
        });
        let used: Vec<&String> = earlier.map(|call| &call.id).chain(&self.announced).collect();
        let invented = (used.len()..).map(|number| format!("call_{number}"));
        let mut candidates = std::iter::once(given.to_owned()).chain(invented);
        candidates.find(|id| !id.is_empty() && !used.contains(&id)).expect("numbers do not run out")
    }
}

pub(crate) fn same_json(a: &str, b: &str) -> bool {
    matches!((serde_json::from_str::<Value>(a), serde_json::from_str::<Value>(b)), (Ok(a), Ok(b)) if a == b)
}

/// Follows streamed JSON just enough to see where its object closes.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
    closed: bool,
}

impl Nesting {
    /// How many bytes of `text` still belong to the object.
    fn scan(&mut self, text: &str) -> usize {
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                _ if self.closed => return at,
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string && self.depth > 0 => {
                    self.depth -= 1;
                    self.closed = self.depth == 0;
                }
                _ => {}
            }
        }
        text.len()
    }
}
