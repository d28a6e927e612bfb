//! The processes that go on running between calls, and what ends them: idleness, or a file that makes something run.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use emendo_permissions::{Clearance, Tripwire};
use emendo_process::Terminal;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::{Context, ToolError, fail};

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// A watch rests this many times as long as it looks, so that a large workspace costs no more.
const REST: u32 = 50;

/// By id.
#[derive(Default)]
pub struct Processes(Mutex<BTreeMap<String, Arc<Running>>>);

pub(super) struct Running {
    session: String,
    pub command: String,
    pub clearance: Clearance,
    pub terminal: Terminal,
    watch: Mutex<Watch>,
}

/// Over a process in the `auto` sandbox.
struct Watch {
    tripwire: Option<Tripwire>,
    pauses: usize,
    /// Tells the model what was set aside.
    note: String,
}

/// While a command runs, what changes is that command's doing.
#[derive(Default)]
pub(crate) struct Paused(Vec<Arc<Running>>);

impl Running {
    pub fn new(
        session: &str,
        command: &str,
        clearance: Clearance,
        terminal: Terminal,
        tripwire: Option<Tripwire>,
    ) -> Arc<Self> {
        let watch = Mutex::new(Watch { tripwire, pauses: 0, note: String::new() });
        Arc::new(Self { session: session.into(), command: command.into(), clearance, terminal, watch })
    }

    /// Whether there is more to watch. Blocks.
    fn look(&self) -> bool {
        let mut watch = self.watch.lock();
        let is_due = |tripwire: &Tripwire| self.terminal.has_ended() || tripwire.is_tripped();
        if watch.pauses == 0 && watch.tripwire.as_ref().is_some_and(is_due) {
            self.end(&mut watch);
        }
        watch.tripwire.is_some()
    }

    /// Stops it first, or it could write the file again. Blocks.
    fn end(&self, watch: &mut Watch) {
        self.terminal.stop();
        watch.note.extend(watch.tripwire.take().map(Tripwire::set_aside));
    }
}

impl Paused {
    /// For a command that the user allowed.
    pub async fn accept_changes(self) {
        let accept = move || {
            for running in &self.0 {
                running.watch.lock().tripwire.iter_mut().for_each(Tripwire::accept);
            }
        };
        let _ = spawn_blocking(accept).await;
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        self.0.iter().for_each(|running| running.watch.lock().pauses -= 1);
    }
}

async fn watch(running: Weak<Running>) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        tokio::time::sleep(pause).await;
        let (running, start) = (running.clone(), Instant::now());
        if !spawn_blocking(move || running.upgrade().is_some_and(|it| it.look())).await.unwrap_or(false) {
            return;
        }
        pause = SHORTEST_PAUSE.max(start.elapsed() * REST);
    }
}

async fn end_when_idle(processes: Weak<Processes>, id: String, limit: Duration) {
    let mut wait = limit;
    loop {
        tokio::time::sleep(wait).await;
        let Some(processes) = processes.upgrade() else { return };
        let Some(idle) = processes.0.lock().get(&id).map(|running| running.terminal.idle_for()) else { return };
        wait = limit.saturating_sub(idle);
        if wait.is_zero() {
            processes.end(&id).await;
            return;
        }
    }
}

impl Processes {
    pub fn stop_all(&self) {
        self.stop_where(|_| true);
    }

    pub fn stop_session(&self, session: &str) {
        self.stop_where(|running| running.session == session);
    }

    fn stop_where(&self, is_meant: impl Fn(&Running) -> bool) {
        let meant: Vec<_> = self.0.lock().extract_if(.., |_, running| is_meant(running)).collect();
        meant.iter().for_each(|(_, running)| running.end(&mut running.watch.lock()));
    }

    /// Returns its id, which is never used twice, since leave to type into a process outlasts it.
    pub(super) fn add(self: &Arc<Self>, running: Arc<Running>) -> String {
        let id = format!("p{}", &emendo_store::new_id()[..6]);
        tokio::spawn(watch(Arc::downgrade(&running)));
        tokio::spawn(end_when_idle(Arc::downgrade(self), id.clone(), IDLE_LIMIT));
        self.0.lock().insert(id.clone(), running);
        id
    }

    /// Returns a note for the model about the files that were set aside.
    pub(super) async fn end(&self, id: &str) -> String {
        let Some(running) = self.0.lock().remove(id) else { return String::new() };
        let end = move || {
            let mut watch = running.watch.lock();
            running.end(&mut watch);
            std::mem::take(&mut watch.note)
        };
        spawn_blocking(end).await.unwrap_or_default()
    }

    /// Takes a last look, so that nothing from before the pause is put down to the command.
    pub(crate) async fn pause_watches(&self) -> Paused {
        let mut watched: Vec<_> = self.0.lock().values().cloned().collect();
        let pause = move || {
            watched.retain(|running| running.look());
            watched.iter().for_each(|running| running.watch.lock().pauses += 1);
            Paused(watched)
        };
        spawn_blocking(pause).await.unwrap_or_default()
    }

    pub(super) fn count_running(&self) -> usize {
        self.0.lock().values().filter(|running| !running.terminal.has_ended()).count()
    }

    pub(super) fn find(&self, id: &str, context: &Context) -> Result<Arc<Running>, ToolError> {
        let found = self.0.lock().get(id).filter(|running| running.session == context.session()).cloned();
        found.map_or_else(
            || fail(format!("There is no process {id}: it has ended, or was idle too long.\n{}", self.list(context))),
            Ok,
        )
    }

    pub(super) fn list(&self, context: &Context) -> String {
        let all = self.0.lock();
        let own = all.iter().filter(|(_, running)| running.session == context.session());
        let lines = own.map(|(id, running)| {
            format!("{id}: {}{}\n", running.command, if running.terminal.has_ended() { " (ended)" } else { "" })
        });
        Some(lines.collect::<String>())
            .filter(|lines| !lines.is_empty())
            .unwrap_or_else(|| "This session has no processes.".into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use emendo_process::Confinement;

    use super::*;

    #[tokio::test]
    async fn a_process_is_ended_once_it_has_been_idle_since_its_last_use() {
        let (processes, limit) = (Arc::new(Processes::default()), Duration::from_millis(200));
        let clearance = Clearance { confinement: Confinement::None, writes: true, warned: true };
        let terminal = Terminal::start("exec sleep 600", &std::env::temp_dir(), &[], &clearance.confinement).unwrap();
        let running = Running::new("session", "sleep", clearance, terminal, None);
        let id = processes.add(running.clone());
        let use_it = async {
            tokio::time::sleep(limit / 2).await;
            let used_at = Instant::now();
            running.terminal.read(Duration::ZERO).await;
            used_at
        };
        let (used_at, ()) = tokio::join!(biased; use_it, end_when_idle(Arc::downgrade(&processes), id, limit));
        assert!(used_at.elapsed() >= limit && processes.0.lock().is_empty());
        assert_eq!(running.terminal.read(Duration::from_secs(60)).await.ending, Some(emendo_process::Ending::Killed));
    }
}
