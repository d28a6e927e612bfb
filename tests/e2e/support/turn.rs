//! The events of one finished turn.

use super::{Value, string};

pub struct Turn {
    pub session: String,
    pub id: String,
    pub events: Vec<Value>,
}

pub(super) fn is_last(event: &Value) -> bool {
    event["type"] == "assistant_done" || event["type"] == "assistant_error"
}

impl Turn {
    /// Checks what the protocol promises of every turn.
    #[track_caller]
    pub fn new(events: Vec<Value>) -> Self {
        let turn = Self { session: string(&events[0]["sessionId"]), id: string(&events[0]["turnId"]), events };
        let events = &turn.events;
        assert!(events.is_sorted_by(|a, b| a["seq"].as_u64() < b["seq"].as_u64()), "seq must rise: {events:?}");
        assert_eq!(events.iter().position(is_last), Some(events.len() - 1), "{events:?}");
        for (index, event) in events.iter().enumerate() {
            let ending = match event["type"].as_str().unwrap() {
                "tool_status_start" | "tool_status_update" => "tool_status_end",
                "edit_preview" => "edit_preview_end",
                "permission_request" => "permission_resolved",
                _ => continue,
            };
            let ends = events[index..].iter().filter(|later| later["type"] == ending && later["id"] == event["id"]);
            assert_eq!(ends.count(), 1, "{event} needs one {ending}");
        }
        turn
    }

    pub fn of(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["type"] == kind).collect()
    }

    pub fn text_of(&self, kind: &str) -> String {
        self.of(kind).iter().map(|event| string(&event["text"])).collect()
    }

    /// Fails with the calls' outputs, which say why.
    #[track_caller]
    pub fn ended(self, statuses: &[&str]) -> Self {
        let ends = self.of("tool_status_end");
        let outputs: Vec<_> = ends.iter().map(|end| &end["output"]).collect();
        let found: Vec<_> = ends.iter().map(|end| string(&end["status"])).collect();
        assert_eq!(found, statuses, "{outputs:?} {}", self.events.last().unwrap());
        self
    }

    /// The reason for stopping, or the error.
    pub fn outcome(&self) -> String {
        let last = self.events.last().unwrap();
        last["stopReason"].as_str().map_or_else(|| format!("error: {}", string(&last["message"])), String::from)
    }
}
