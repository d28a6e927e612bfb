//! Shares the agent's one channel of events among all clients, and releases the sessions that they have left.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emendo_agent::{Agent, Approvals, Events};
use emendo_protocol::{Event, Request, Response, SessionParams};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};

use crate::log::Log;

const KEPT_BYTES: usize = 32 << 20;
const SWEEP_PAUSE: Duration = Duration::from_secs(30);
/// For streams to send their last events, and then for those to be written.
const LAST_WORDS: [Duration; 2] = [Duration::from_secs(1), Duration::from_millis(50)];

pub struct Hub {
    pub agent: Arc<Agent>,
    pub log: Mutex<Log>,
    /// Changes with the log. True once the server is ending.
    pub news: watch::Sender<bool>,
    pub started: Instant,
    flushes: mpsc::UnboundedSender<oneshot::Sender<()>>,
}

impl Hub {
    pub fn start(agent: Arc<Agent>, mut events: Events, idle: Duration) -> Arc<Self> {
        let (flushes, mut wanted) = mpsc::unbounded_channel();
        let (log, news) = (Mutex::new(Log::new(KEPT_BYTES)), watch::Sender::new(false));
        let hub = Arc::new(Self { agent, log, news, started: Instant::now(), flushes });
        let running = hub.clone();
        tokio::spawn(async move {
            let mut sweep = pin!(tokio::time::sleep(idle));
            loop {
                tokio::select! {
                    batch = events.next_batch() => running.add(batch),
                    Some(done) = wanted.recv() => {
                        running.add(events.waiting());
                        let _ = done.send(());
                    }
                    () = &mut sweep => {
                        running.release(idle);
                        sweep.set(tokio::time::sleep(running.until_next_sweep(idle)));
                    }
                }
            }
        });
        hub
    }

    /// By the time of the answer, the log has all that the request has caused so far.
    pub async fn handle(&self, request: Request, approvals: Approvals) -> emendo_agent::Result<Response> {
        let question = if let Request::Answer(answer) = &request { Some(answer.id.clone()) } else { None };
        let response = self.agent.handle(request, approvals).await?;
        self.flush().await;
        // Its event comes only when the turn wakes, and the client may ask what waits before that.
        question.inspect(|id| self.log.lock().resolve(id));
        Ok(response)
    }

    /// Returns once the log has every event that was sent before.
    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.flushes.send(done);
        let _ = flushed.await;
    }

    /// Ends every stream, after its last event.
    pub async fn close(&self) {
        self.flush().await;
        let has_streams = self.news.receiver_count() > 0;
        self.news.send_replace(true);
        if has_streams {
            let _ = tokio::time::timeout(LAST_WORDS[0], self.news.closed()).await;
            tokio::time::sleep(LAST_WORDS[1]).await;
        }
    }

    fn add(&self, events: Vec<Event>) {
        if !events.is_empty() {
            let mut log = self.log.lock();
            events.into_iter().for_each(|event| log.add(event));
            drop(log);
            self.news.send_modify(|_| ());
        }
    }

    /// No session can become idle sooner, so a server at rest sleeps until then.
    fn until_next_sweep(&self, idle: Duration) -> Duration {
        let log = self.log.lock();
        let unused_for = log.sessions.iter().filter(|(id, _)| !id.is_empty()).map(|(_, state)| state.used_at.elapsed());
        idle.saturating_sub(unused_for.max().unwrap_or_default()).max(SWEEP_PAUSE.min(idle / 4))
    }

    /// A turn that works on is left alone. One that waits for an answer that nobody gives is cancelled.
    fn release(&self, idle: Duration) {
        let mut log = self.log.lock();
        let unused = log.sessions.iter().filter(|(_, state)| state.followers == 0 && state.used_at.elapsed() >= idle);
        let unused: Vec<Arc<str>> = unused.map(|(id, _)| id.clone()).filter(|id| !id.is_empty()).collect();
        for session in unused {
            if !self.agent.is_working(&session) {
                log.forget(&session);
                let agent = self.agent.clone();
                tokio::task::spawn_blocking(move || agent.release_session(&session));
            } else if !log.questions(Some(&session)).is_empty() {
                let cancel = Request::Cancel(SessionParams { session_id: session.to_string() });
                drop(self.agent.handle(cancel, Approvals::Decline));
            }
        }
    }
}
