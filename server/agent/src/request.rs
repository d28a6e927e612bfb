//! One request to a model, and the account of what it used.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use emendo_local::Connection;
use emendo_locale::tr;
use emendo_model::{Delta, Effort, ErrorKind, Finish, Model, Prompt};
use emendo_protocol::{EventBody, Totals, Usage, UsageReport};
use emendo_store::{RequestRow, Store};
use emendo_workspace::Origin;

use crate::compact::size;
use crate::turn::Turn;
use crate::usage::Account;
use crate::{Result, usage};

/// After so long without a word from a local model, the user is told why.
const LOCAL_SILENCE: Duration = Duration::from_secs(8);
/// A shorter one is read in seconds even on a CPU, so it does not explain a silence.
const LONG_PROMPT_TOKENS: usize = 500;

/// The model and effort that the user has chosen for a session.
#[derive(Default, PartialEq)]
struct Choice(Option<String>, Option<Effort>);

impl Choice {
    fn of(store: &Store, session: &str) -> Result<Self> {
        let row = store.session(session)?;
        Ok(row.map(|row| Self(row.model, row.effort.and_then(|effort| effort.parse().ok()))).unwrap_or_default())
    }
}

/// What a turn and its session have used, and what the user has chosen for the session.
#[derive(Default)]
pub(crate) struct Meter {
    pub turn: Totals,
    pub session: Account,
    /// How many requests the turn has made itself, or its step has.
    pub rounds: u32,
    /// The turn's cost, leaving out requests whose own is unknown.
    pub spent: f64,
    choice: Choice,
    has_explained_silence: bool,
}

impl Meter {
    pub fn new(store: &Store, origin: &Origin) -> Result<Self> {
        let (choice, session) = (Choice::of(store, &origin.session)?, Account::of(store, &origin.session)?);
        Ok(Self { choice, session, ..Self::default() })
    }

    /// Tasks and later turns add requests to the session too.
    fn catch_up(&mut self, store: &Store, origin: &Origin) -> Result<()> {
        let mut own = Vec::new();
        self.session.catch_up(store, &origin.session, |request| {
            own.extend((request.turn == origin.turn).then(|| request.clone()));
        })?;
        own.iter().for_each(|request| self.count(request));
        Ok(())
    }

    fn count(&mut self, request: &RequestRow) {
        self.spent += request.cost.unwrap_or_default();
        usage::add(&mut self.turn, request);
    }
}

impl Turn {
    /// Takes up the user's latest choice of model and effort. Returns whether it is a new one.
    pub fn follow_choice(&self) -> Result<bool> {
        let choice = Choice::of(&self.agent.store, &self.origin.session)?;
        let mut meter = self.meter.lock();
        Ok(std::mem::replace(&mut meter.choice, choice) != meter.choice)
    }

    /// Reasoning, usage and notices reach the user from here. `None` if it is cancelled.
    pub async fn request(
        &self,
        model: &Connection,
        prompt: &Prompt<'_>,
        mut on: impl FnMut(Delta) + Send,
    ) -> Result<Option<Finish>> {
        let prompt = Prompt { effort: prompt.effort.or(self.meter.lock().choice.1), ..*prompt };
        let (started, has_begun, mut used) = (Instant::now(), AtomicBool::new(false), Vec::new());
        let mut written = 0;
        let mut relay = |delta| {
            has_begun.store(true, Ordering::Relaxed);
            if let Delta::Text(text) | Delta::Reasoning(text) | Delta::CallArguments { text, .. } = &delta {
                written += text.len();
            }
            match delta {
                Delta::Usage(usage) => used.push(usage),
                Delta::Notice(text) => self.notice(text),
                Delta::Reasoning(ref text) => {
                    self.emit(EventBody::AssistantReasoningDelta { text: text.clone() });
                    on(delta);
                }
                _ => on(delta),
            }
        };
        let finish = {
            let mut reply =
                std::pin::pin!(self.cancel.run_until_cancelled(model.model.provider.stream(&prompt, &mut relay)));
            match tokio::time::timeout(LOCAL_SILENCE, &mut reply).await {
                Ok(finish) => finish,
                Err(_) => {
                    if model.model.is_local && !has_begun.load(Ordering::Relaxed) {
                        self.explain_silence(&prompt);
                    }
                    reply.await
                }
            }
        };
        if finish.is_none() && written > 0 {
            used.push(self.guess_usage(&model.model, &prompt, written));
        }
        for usage in used {
            self.emit(EventBody::Usage(self.record(&model.model, &prompt, usage, started)?));
        }
        if matches!(&finish, Some(Err(error)) if !matches!(error.kind, ErrorKind::Overflow | ErrorKind::Blind)) {
            self.agent.connections.forget(model);
        }
        Ok(finish.transpose()?)
    }

    /// The whole reply to a request that is no part of the conversation. `None` if it is cancelled.
    pub async fn ask(&self, model: &Connection, prompt: &Prompt<'_>) -> Result<Option<String>> {
        let mut text = String::new();
        let finish = self.request(model, prompt, |delta| gather(&mut text, delta)).await?;
        Ok(finish.map(|finish| if finish == Finish::Filtered { String::new() } else { text.trim().to_owned() }))
    }

    /// A cancelled request is paid for, but the provider never says how much.
    fn guess_usage(&self, model: &Model, prompt: &Prompt<'_>, written: usize) -> Usage {
        let input_tokens = size::of_prompt(prompt) as u32;
        let cached_tokens =
            self.meter.lock().session.latest.as_ref().map_or(0, |latest| latest.cached_tokens.min(input_tokens));
        let usage =
            Usage { input_tokens, cached_tokens, output_tokens: size::of_bytes(written) as u32, ..Usage::default() };
        Usage { cost: model.provider.cost(&usage), ..usage }
    }

    fn explain_silence(&self, prompt: &Prompt<'_>) {
        if !std::mem::replace(&mut self.meter.lock().has_explained_silence, true) {
            let tokens = size::of_prompt(prompt);
            if tokens < LONG_PROMPT_TOKENS {
                return self.notice(tr!(
                    "The local model is slow to start. It may be loading, or the CPU may be busy.",
                    "本地模型启动较慢：可能正在加载，或 CPU 正忙。"
                ));
            }
            let tokens = usage::tokens(tokens as u64);
            self.notice(tr!(
                "The local model is reading the prompt, about {tokens} tokens. On a CPU this can take minutes.",
                "本地模型正在读取提示词（约 {tokens} token）。在 CPU 上可能需要几分钟。"
            ));
        }
    }

    pub fn record(&self, model: &Model, prompt: &Prompt<'_>, request: Usage, started: Instant) -> Result<UsageReport> {
        let mut meter = self.meter.lock();
        meter.catch_up(&self.agent.store, &self.origin)?;
        meter.rounds += 1;
        let (context_tokens, context_window) = match &meter.session.latest {
            // A request on the side leaves the conversation as full as it was.
            Some(latest) if prompt.cache_key.is_empty() => (latest.context_tokens, latest.context_window),
            // Some servers report nothing.
            _ if request.input_tokens == 0 => (size::of_prompt(prompt) as u32, model.context_window),
            _ => (request.input_tokens.saturating_add(request.output_tokens), model.context_window),
        };
        let row = RequestRow {
            turn: self.origin.turn.to_string(),
            model: model.name.clone(),
            input_tokens: request.input_tokens,
            cached_tokens: request.cached_tokens,
            output_tokens: request.output_tokens,
            reasoning_tokens: request.reasoning_tokens,
            cost: request.cost,
            latency_ms: started.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
            context_tokens,
            context_window,
        };
        // The session that started a task pays for it.
        let Some(parent) = self.job.as_ref().map(|job| &job.parent) else {
            drop(meter);
            return self.charge(row, request);
        };
        meter.count(&row);
        meter.session.count(row.clone(), true);
        drop(meter);
        parent.charge(
            RequestRow { turn: parent.origin.turn.to_string(), context_tokens: 0, context_window: 0, ..row },
            request,
        )
    }

    fn charge(&self, row: RequestRow, request: Usage) -> Result<UsageReport> {
        let mut meter = self.meter.lock();
        self.agent.store.add_request(&row)?;
        meter.catch_up(&self.agent.store, &self.origin)?;
        let latest = meter.session.latest.as_ref().unwrap_or(&row);
        Ok(UsageReport {
            request,
            latency_ms: row.latency_ms,
            context_tokens: latest.context_tokens,
            context_window: latest.context_window,
            turn: meter.turn.clone(),
            session: meter.session.totals.clone(),
            text: usage::status(&meter.session.totals, latest),
        })
    }
}

/// Adds a delta to a reply of which only the text is wanted.
pub(crate) fn gather(text: &mut String, delta: Delta) {
    match delta {
        Delta::Text(more) => *text += &more,
        Delta::Restart => text.clear(),
        _ => {}
    }
}
