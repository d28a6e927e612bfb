//! The one ordered channel from the agent to a door.

use std::sync::Arc;

use emendo_protocol::{Event, EventBody};
use parking_lot::Mutex;
use tokio::sync::mpsc;

const BATCH: usize = 4096;

pub(crate) struct Emitter {
    /// Locked while sending, so that `seq` rises in the order of arrival.
    last_seq: Mutex<u64>,
    sender: mpsc::UnboundedSender<Event>,
}

pub struct Events(mpsc::UnboundedReceiver<Event>);

pub(crate) fn channel() -> (Arc<Emitter>, Events) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Arc::new(Emitter { last_seq: Mutex::new(0), sender }), Events(receiver))
}

impl Emitter {
    pub fn emit(&self, session: &str, body: EventBody) {
        let mut seq = self.last_seq.lock();
        *seq += 1;
        // A door that has stopped listening is on its way out.
        let _ = self.sender.send(Event { session_id: session.to_owned(), seq: *seq, body });
    }
}

impl Events {
    /// The events that have arrived already.
    pub fn waiting(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.0.try_recv().ok()).collect()
    }

    /// The events that are waiting, with runs of deltas joined, so that a slow door never falls behind.
    /// Empty once the agent is gone.
    pub async fn next_batch(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.0.recv_many(&mut events, BATCH).await;
        events.dedup_by(|next, kept| {
            use EventBody::{AssistantReasoningDelta as Reasoning, AssistantTextDelta as Text, EditPreview};
            match (&mut kept.body, &next.body) {
                _ if kept.session_id != next.session_id => return false,
                (Text { text }, Text { text: more }) | (Reasoning { text }, Reasoning { text: more }) => *text += more,
                (EditPreview { id, text, .. }, EditPreview { id: same, text: more, .. }) if id == same => *text += more,
                _ => return false,
            }
            kept.seq = next.seq;
            true
        });
        events
    }
}
