//! A session as the user saw it, for a door to draw again.

use emendo_locale::{Phrase, tr};
use emendo_model::{Image, Message};
use emendo_protocol::{Attachment, Card, EventBody, PastTurn, StopReason, ToolEnd};
use emendo_store::{Claim, MessageKind};

use crate::{Agent, Result, refuse};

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

    fn replay(&self, turn: &str) -> Result<Replay> {
        let mut replay = Replay::default();
        self.store.transcript(turn)?.iter().try_for_each(|row| replay.add(row.kind, &row.body))?;
        Ok(replay)
    }

    /// The latest that has any actions.
    pub(crate) fn latest_card(&self, session: &str) -> Result<Option<Card>> {
        for turn in self.chat_turns(session)?.iter().rev() {
            for event in self.replay(&turn.id)?.events.into_iter().rev() {
                if let EventBody::Card(card) = event
                    && !card.actions.is_empty()
                {
                    return Ok(Some(card));
                }
            }
        }
        Ok(None)
    }

    /// Those that went with a turn's message, ready to be sent again.
    pub(crate) fn images_of(&self, turn: &str) -> Result<Vec<Attachment>> {
        if let Some(images) = self.store.unsent_images(turn)? {
            return Ok(serde_json::from_str(&images)?);
        }
        let attachment = |(image, number): (Image, u32)| Attachment {
            path: format!("image-{number}.{}", image.media_type.trim_start_matches("image/")),
            data: Some(image.data),
        };
        Ok(self.replay(turn)?.images.into_iter().zip(1..).map(attachment).collect())
    }

    pub(crate) fn past_turns(&self, session: &str) -> Result<Vec<PastTurn>> {
        Ok(self.page_of_turns(session, None, None)?.1)
    }

    /// How many turns come before the page, and the page. Each but one that is running here has a last event.
    pub(super) fn page_of_turns(
        &self,
        session: &str,
        before: Option<&str>,
        limit: Option<u32>,
    ) -> Result<(usize, Vec<PastTurn>)> {
        let (running, was_claimed) = (self.running_turn(session), self.store.is_claimed(Claim::Session(session))?);
        let mut rows = self.chat_turns(session)?;
        let Some(end) = before.map_or(Some(rows.len()), |before| rows.iter().position(|turn| turn.id == before)) else {
            return refuse(tr!("That message is not in this conversation.", "这条消息不在当前对话中。"));
        };
        let earlier = limit.map_or(0, |limit| end.saturating_sub(limit as usize));
        let replays = rows[earlier..end].iter().map(|turn| self.replay(&turn.id)).collect::<Result<Vec<_>>>()?;
        // Asked before and after, since a turn can end or begin while the others are read.
        let is_claimed = was_claimed || self.store.is_claimed(Claim::Session(session))?;
        let maybe_running = rows.last().filter(|_| is_claimed).map(|turn| turn.id.clone());
        let turns = rows.drain(earlier..end).zip(replays).map(|(turn, Replay { images, mut events, .. })| {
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
        Ok((earlier, turns.collect()))
    }
}
