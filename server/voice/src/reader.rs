//! Reads the reply of the latest chat turn aloud while it streams.

use std::sync::Arc;
use std::time::Duration;

use emendo_config::Config;
use emendo_locale::tr;
use emendo_model::AudioModel;
use emendo_protocol::{EventBody, StopReason, TurnKind};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::device::Device;
use crate::sentences::Sentences;
use crate::sign::{Activity, Sign};
use crate::{Notify, Result};

/// The sign does not blink for a shorter pause between sentences.
const PAUSE: Duration = Duration::from_secs(1);

/// Does nothing until it is switched on.
#[derive(Default)]
pub struct Reader(Mutex<Option<Reading>>);

struct Reading {
    speaker: Arc<Speaker>,
    runtime: Handle,
    session: Option<String>,
    /// `None` once silenced, until the next message is taken up.
    reply: Option<Reply>,
}

struct Speaker {
    model: AudioModel,
    voice: String,
    player: Device,
    sign: Arc<Sign>,
    notify: Notify,
}

/// Dropping it stops the request and the player.
struct Reply {
    sentences: Sentences,
    queue: mpsc::UnboundedSender<String>,
    task: JoinHandle<()>,
}

impl Reader {
    pub fn is_on(&self) -> bool {
        self.0.lock().is_some()
    }

    pub async fn switch_on(&self, config: &Config, sign: Arc<Sign>, notify: Notify) -> Result<()> {
        let model = crate::open(config, config.voice.speech_model.as_ref(), "speech_model", "openai/tts-1").await?;
        let voice = config.voice.voice.clone().unwrap_or_else(|| "alloy".into());
        let speaker = Arc::new(Speaker { model, voice, player: Device::player(config)?, sign, notify });
        *self.0.lock() = Some(Reading { speaker, runtime: Handle::current(), session: None, reply: None });
        Ok(())
    }

    pub fn switch_off(&self) {
        *self.0.lock() = None;
    }

    /// The rest of this reply is not read.
    pub fn silence(&self) {
        if let Some(reading) = &mut *self.0.lock() {
            reading.reply = None;
        }
    }

    pub fn hear(&self, session: &str, event: &EventBody) {
        let Some(reading) = &mut *self.0.lock() else { return };
        match event {
            EventBody::TurnStarted { kind: TurnKind::Chat, .. } => reading.begin(session),
            _ if reading.session.as_deref() != Some(session) => {}
            // What has been queued is still read.
            EventBody::TurnStarted { .. } => reading.session = None,
            EventBody::Steered { .. } => reading.begin(session),
            EventBody::AssistantRetracted { text, .. } if !text.is_empty() && reading.reply.is_some() => {
                reading.begin(session);
            }
            EventBody::AssistantDone { stop_reason: StopReason::Cancelled } => reading.reply = None,
            EventBody::AssistantTextDelta { text } => reading.say(|sentences| sentences.push(text)),
            EventBody::ToolStatusStart(_) | EventBody::AssistantDone { .. } | EventBody::AssistantError { .. } => {
                reading.say(Sentences::finish);
            }
            _ => {}
        }
    }
}

impl Reading {
    fn begin(&mut self, session: &str) {
        let (queue, waiting) = mpsc::unbounded_channel();
        let task = self.runtime.spawn(self.speaker.clone().read(session.into(), waiting));
        self.session = Some(session.into());
        self.reply = Some(Reply { sentences: Sentences::default(), queue, task });
    }

    fn say(&mut self, cut: impl FnOnce(&mut Sentences) -> Vec<String>) {
        let Some(reply) = &mut self.reply else { return };
        for sentence in cut(&mut reply.sentences) {
            // After a failure, which has been reported, the rest of the reply is dropped.
            let _ = reply.queue.send(sentence);
        }
    }
}

impl Speaker {
    /// The next sentence is fetched while one plays, and no more, since a silenced one would be paid for.
    async fn read(self: Arc<Self>, session: String, mut waiting: mpsc::UnboundedReceiver<String>) {
        let (speaker, (sounds, mut ready)) = (&*self, mpsc::channel(1));
        let fetch = async move {
            while let Some(sentence) = waiting.recv().await
                && let Ok(place) = sounds.reserve().await
            {
                place.send(speaker.model.speak(&sentence, &speaker.voice).await.map_err(|error| error.to_string())?);
            }
            Result::Ok(())
        };
        let play = async move {
            while let Some(first) = ready.recv().await {
                let (mut next, _lit): (Option<Vec<u8>>, _) = (Some(first), speaker.sign.light(Activity::Speaking));
                while let Some(sound) = next {
                    speaker.player.play(&sound).await?;
                    next = timeout(PAUSE, ready.recv()).await.unwrap_or_default();
                }
            }
            Result::Ok(())
        };
        if let Err(error) = tokio::try_join!(fetch, play) {
            (self.notify)(&session, tr!("This reply is not read aloud. {error}", "无法朗读这条回复。{error}"));
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.task.abort();
    }
}
