//! The life of a turn of any kind: one at a time in a session, and always with a last event.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use emendo_config::Config;
use emendo_local::Connection;
use emendo_model::{Delta, Finish, Prompt};
use emendo_protocol::{EventBody, Mode, Review, StopReason, TurnKind, TurnStarted};
use emendo_store::{Claim, TurnRow};
use emendo_workspace::{Author, Origin};
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::{Agent, Error, Result, refuse};

const MAX_TEXT_BYTES: usize = 4 << 20;

pub(crate) struct Turn {
    pub agent: Arc<Agent>,
    pub origin: Origin,
    pub cancel: CancellationToken,
}

pub(crate) struct NewTurn {
    pub session: Option<String>,
    pub kind: TurnKind,
    pub mode: Mode,
    pub text: String,
}

/// The sole right to add to a session, among all processes.
pub(crate) struct SessionLock {
    agent: Arc<Agent>,
    session: String,
    cancel: CancellationToken,
}

impl Drop for SessionLock {
    fn drop(&mut self) {
        // A claim that cannot be released still ends with this process.
        let _ = self.agent.store.release(Claim::Session(&self.session));
        self.agent.running.lock().remove(&self.session);
        self.agent.turn_ended.notify_waiters();
    }
}

/// An enum's name on the wire, which is also its name in the store.
pub(crate) fn stored_name(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

impl Agent {
    pub(crate) fn start_turn<F>(self: &Arc<Self>, new: NewTurn, work: impl FnOnce(Turn) -> F) -> Result<TurnStarted>
    where
        F: Future<Output = Result<StopReason>> + Send + 'static,
    {
        if new.text.trim().is_empty() {
            return refuse("The message is empty. Say what you would like.");
        } else if new.text.len() > MAX_TEXT_BYTES {
            return refuse(format!(
                "The message is over {} MiB. Put it in a file, and name that.",
                MAX_TEXT_BYTES >> 20
            ));
        }
        let session = new.session.map_or_else(|| self.store.add_session(&self.workspace.root()), Ok)?;
        let lock = self.lock_session(&session)?;
        let id = emendo_store::new_id();
        let mut row =
            TurnRow { id: id.clone(), kind: stored_name(new.kind), mode: stored_name(new.mode), text: new.text };
        self.store.hide_keys(&mut row.text);
        self.store.add_turn(&session, &row)?;
        self.emitter.emit(&session, EventBody::TurnStarted { turn_id: id.clone(), kind: new.kind, text: row.text });

        let origin = Origin { session: session.clone(), turn: id.clone(), time: emendo_store::now() / 1000 };
        let work = work(Turn { agent: self.clone(), origin, cancel: lock.cancel.clone() });
        let (agent, started) = (self.clone(), TurnStarted { session_id: session.clone(), turn_id: id });
        tokio::spawn(async move {
            let last = match AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(Error::Panicked)) {
                Ok(stop_reason) => EventBody::AssistantDone { stop_reason },
                Err(error) => EventBody::AssistantError { message: error.to_string() },
            };
            if let Err(error) = agent.workspace.tidy() {
                agent
                    .emitter
                    .emit(&session, EventBody::Notice { text: format!("Old undo history was not cleared: {error}") });
            }
            // Released first, so that a door can start the next turn as soon as it hears.
            drop(lock);
            agent.emitter.emit(&session, last);
        });
        Ok(started)
    }

    /// Whether this process is running a turn of the session.
    pub(crate) fn is_running(&self, session: &str) -> bool {
        self.running.lock().contains_key(session)
    }

    pub(crate) fn waiting(&self, _session: &str) -> Vec<emendo_protocol::Waiting> {
        Vec::new()
    }

    pub(crate) fn check_session(&self, session: Option<&str>) -> Result<()> {
        session.map_or(Ok(()), |session| self.session_folder(session).map(drop))
    }

    fn session_folder(&self, session: &str) -> Result<PathBuf> {
        match self.store.session_workspace(session)? {
            Some(folder) => Ok(folder),
            None => refuse(format!("There is no session {session}. Leave it out to start a new one.")),
        }
    }

    pub(crate) fn lock_session(self: &Arc<Self>, session: &str) -> Result<SessionLock> {
        let folder = self.session_folder(session)?;
        if folder != self.workspace.root() {
            return refuse(format!("Session {session} belongs to {}. Continue it from there.", folder.display()));
        }
        let cancel = CancellationToken::new();
        match self.running.lock().entry(session.to_owned()) {
            std::collections::hash_map::Entry::Vacant(place) => place.insert(cancel.clone()),
            _ => return refuse("This session is still working. Wait for it, or stop it."),
        };
        let lock = SessionLock { agent: self.clone(), session: session.to_owned(), cancel };
        self.store.claim(Claim::Session(session))?;
        if self.store.claimed_elsewhere(Claim::Session(session))? {
            return refuse("This session is running in another window or terminal. Wait for it, or stop it there.");
        }
        Ok(lock)
    }
}

impl Turn {
    pub fn author(&self, review: Review) -> Author {
        Author { origin: self.origin.clone(), review, cancel: self.cancel.clone() }
    }

    pub fn emit(&self, body: EventBody) {
        self.agent.emitter.emit(&self.origin.session, body);
    }

    pub fn notice(&self, text: impl Into<String>) {
        self.emit(EventBody::Notice { text: text.into() });
    }

    /// `None` if the turn is cancelled first.
    pub async fn connect(&self) -> Result<Option<Arc<Connection>>> {
        let connect = async {
            let mut cached = self.agent.connection.lock().await;
            if let Some(connected) = &*cached {
                return Ok(connected.clone());
            }
            let config = Config::load()?;
            let connection = emendo_local::connect(&config, &|text| self.notice(text)).await?;
            self.agent.store.keep_out(config.key_values());
            Ok(cached.insert(Arc::new(connection)).clone())
        };
        self.cancel.run_until_cancelled(connect).await.transpose()
    }

    /// One request to the model. Reasoning, usage and notices reach the user from here. `None` if it is cancelled.
    pub async fn request(
        &self,
        model: &Connection,
        prompt: &Prompt<'_>,
        mut on: impl FnMut(Delta) + Send,
    ) -> Result<Option<Finish>> {
        let mut relay = |delta| match delta {
            Delta::Usage(usage) => {
                self.emit(EventBody::Usage(emendo_protocol::UsageReport { request: usage, ..Default::default() }))
            }
            Delta::Notice(text) => self.notice(text),
            Delta::Reasoning(ref text) => {
                self.emit(EventBody::AssistantReasoningDelta { text: text.clone() });
                on(delta);
            }
            _ => on(delta),
        };
        let finish = self.cancel.run_until_cancelled(model.model.provider.stream(prompt, &mut relay)).await;
        if matches!(finish, Some(Err(_))) {
            self.agent.connection.lock().await.take();
        }
        Ok(finish.transpose()?)
    }
}
