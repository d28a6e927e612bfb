//! Sends the agent's events to the editor.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::Poll;

use emendo_agent::Events;
use emendo_protocol::{Event, EventBody, Response};
use parking_lot::Mutex;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{LspNotificationMethod, MessageDirection, MessageType, Notification};

enum EventNotification {}

impl Notification for EventNotification {
    type Params = Event;
    const METHOD: LspNotificationMethod<'static> = LspNotificationMethod::Custom("emendo/event");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

/// The replies, by session, of turns that a command started. Nothing draws those, so each is shown as a message.
#[derive(Default)]
pub(crate) struct Replies(Mutex<HashMap<String, String>>);

impl Replies {
    /// Makes a request, and gathers the reply if it starts a turn.
    pub async fn expecting<F>(&self, request: impl FnOnce() -> F) -> F::Output
    where
        F: Future<Output = emendo_agent::Result<Response>>,
    {
        let (mut request, mut answer) = (Some(request), None);
        // A turn's answer is ready at the first poll, so the lock holds its events back until it is known.
        std::future::poll_fn(|context| {
            let mut replies = self.0.lock();
            let answer = answer.get_or_insert_with(|| Box::pin(request.take().expect("made once")()));
            let poll = answer.as_mut().poll(context);
            if let Poll::Ready(Ok(Response::Turn(turn))) = &poll {
                replies.insert(turn.session_id.clone(), String::new());
            }
            poll
        })
        .await
    }

    fn message_for(&self, event: &Event) -> Option<(MessageType, String)> {
        let mut replies = self.0.lock();
        let reply = replies.get_mut(&event.session_id)?;
        match &event.body {
            EventBody::AssistantTextDelta { text } => reply.push_str(text),
            EventBody::Notice { text } => return Some((MessageType::Info, text.clone())),
            EventBody::AssistantDone { .. } => {
                return replies
                    .remove(&event.session_id)
                    .filter(|reply| !reply.is_empty())
                    .map(|reply| (MessageType::Info, reply));
            }
            EventBody::AssistantError { message } => {
                return replies.remove(&event.session_id).map(|_| (MessageType::Error, message.clone()));
            }
            _ => {}
        }
        None
    }
}

pub(crate) async fn forward(mut events: Events, client: Client, replies: Arc<Replies>) {
    while let Some(batch) = Some(events.next_batch().await).filter(|batch| !batch.is_empty()) {
        for event in batch {
            if let Some((kind, message)) = replies.message_for(&event) {
                client.show_message(kind, message).await;
            }
            client.send_notification::<EventNotification>(event).await;
        }
    }
}
