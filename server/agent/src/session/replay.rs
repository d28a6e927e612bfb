//! A session as the user saw it, for a door to draw again.

use std::collections::HashMap;

use emendo_locale::Phrase;
use emendo_model::{Image, Message};
use emendo_protocol::{Attachment, EventBody, PastTurn, StopReason, ToolEnd};
use emendo_store::{Claim, MessageKind};

use crate::{Agent, Result};

const CUT_OFF: Phrase = Phrase(
    "This turn was cut off before its end. Ask the model to go on, or retry it.",
    "此轮在结束前被中断。可以让模型继续，或重试。",
);

pub(crate) fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, image.data)
}

/// Whether the event leaves something to see that the messages do not hold. No other is replayed, whoever stored it.
fn is_kept(event: &EventBody) -> bool {
    use EventBody::*;
    event.ends_turn()
        || matches!(event, ContextAttached { .. } | ToolStatusEnd(_) | ToolStatusSummary { .. } | TodoUpdated { .. })
        || matches!(event, SecondOpinion { .. } | Card(_) | Notice { .. })
}

#[derive(Default)]
struct Replay {
    images: Vec<Image>,
    events: Vec<EventBody>,
    has_spoken: bool,
}

impl Replay {
    fn add(&mut self, kind: MessageKind, body: &str) -> Result<()> {
        if kind == MessageKind::Shown {
            self.events.extend(Some(serde_json::from_str(body)?).filter(is_kept));
            return Ok(());
        }
        match serde_json::from_str(body)? {
            Message::User { text, .. } if kind == MessageKind::Steering => {
                self.events.push(EventBody::Steered { text })
            }
            Message::User { images, .. } => self.images.extend(images),
            Message::Assistant { mut text, reasoning, .. } => {
                if !reasoning.is_empty() {
                    self.events.push(EventBody::AssistantReasoningDelta { text: reasoning });
                }
                if !text.is_empty() {
                    text.insert_str(0, if std::mem::replace(&mut self.has_spoken, true) { "\n\n" } else { "" });
                    self.events.push(EventBody::AssistantTextDelta { text });
                }
            }
            Message::Tool { .. } => {}
        }
        Ok(())
    }
}

impl Agent {
    pub(crate) fn keep_shown(&self, turn: &str, event: &EventBody) {
        let body = match event {
            _ if !is_kept(event) => return,
            // The arguments are in the model's own message.
            EventBody::ToolStatusEnd(ToolEnd { call, status, command_failed, output, diff, .. }) => {
                let (call, output, diff, arguments) = (call.clone(), output.clone(), diff.clone(), Default::default());
                serde_json::to_string(&EventBody::ToolStatusEnd(ToolEnd {
                    call,
                    arguments,
                    status: *status,
                    command_failed: *command_failed,
                    output,
                    diff,
                }))
            }
            _ => serde_json::to_string(event),
        };
        if let Ok(mut body) = body {
            self.store.hide_keys(&mut body);
            // A store that fails is reported by the next message, which matters more.
            let _ = self.store.add_message(turn, MessageKind::Shown, &body);
        }
    }

    /// Those that went with a turn's message, ready to be sent again.
    pub(crate) fn images_of(&self, session: &str, turn: &str) -> Result<Vec<Attachment>> {
        if let Some(images) = self.store.unsent_images(turn)? {
            return Ok(serde_json::from_str(&images)?);
        }
        let mut replay = Replay::default();
        for row in self.store.transcript(session)?.iter().filter(|row| row.turn == turn) {
            replay.add(row.kind, &row.body)?;
        }
        let attachment = |(image, number): (Image, u32)| Attachment {
            path: format!("image-{number}.{}", image.media_type.trim_start_matches("image/")),
            data: Some(image.data),
        };
        Ok(replay.images.into_iter().zip(1..).map(attachment).collect())
    }

    /// Each but one that is running here has a last event.
    pub(crate) fn past_turns(&self, session: &str) -> Result<Vec<PastTurn>> {
        let (running, was_claimed) = (self.running_turn(session), self.store.is_claimed(Claim::Session(session))?);
        let rows = self.chat_turns(session)?;
        let mut replays: HashMap<String, Replay> = HashMap::new();
        for row in self.store.transcript(session)? {
            replays.entry(row.turn).or_default().add(row.kind, &row.body)?;
        }
        // Asked before and after, since a turn can end or begin while the others are read.
        let is_claimed = was_claimed || self.store.is_claimed(Claim::Session(session))?;
        let maybe_running = rows.last().filter(|_| is_claimed).map(|turn| turn.id.clone());
        let turns = rows.into_iter().map(|turn| {
            let Replay { images, mut events, .. } = replays.remove(&turn.id).unwrap_or_default();
            let last = match events.iter().rposition(EventBody::ends_turn) {
                Some(index) => Some(events.remove(index)),
                None if running.as_ref() == Some(&turn.id) => None,
                None if maybe_running.as_ref() == Some(&turn.id) => {
                    Some(EventBody::AssistantDone { stop_reason: StopReason::End })
                }
                None => Some(EventBody::AssistantError { message: CUT_OFF.to_string() }),
            };
            events.extend(last);
            PastTurn { turn_id: turn.id, text: turn.text, images: images.iter().map(data_url).collect(), events }
        });
        Ok(turns.collect())
    }
}
