//! Memory in a real database, with a clock that the tests turn.

mod graph;
mod importing;
mod learning;
mod outcomes;
mod safety;

use std::cell::Cell;
use std::path::Path;

use emendo_memory::*;
use emendo_protocol::{StatsPeriod, StatsPreference, StatsTrait};
use tempfile::TempDir;

struct Mind {
    memory: Memory,
    home: TempDir,
    turns: Cell<u32>,
}

impl std::ops::Deref for Mind {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl Mind {
    fn new() -> Mind {
        let home = TempDir::new().unwrap();
        Mind { memory: Memory::open(home.path(), Path::new("/shop")).unwrap(), home, turns: Cell::new(0) }
    }

    fn other_project(&self) -> Memory {
        Memory::open(self.home.path(), Path::new("/blog")).unwrap()
    }

    fn origin(&self) -> Origin {
        self.turns.update(|turns| turns + 1);
        Origin { session: "old".into(), turn: format!("turn{}", self.turns.get()) }
    }

    /// What is learnt from a message that follows some work.
    fn say(&self, message: &str) -> Vec<Learnt> {
        self.hear(message, &self.origin(), Moment::After("Done."), &|_| false).unwrap().learnt
    }

    /// A whole turn, whose commands pass unless they end in "!". Returns its id.
    fn work(&self, request: &str, changed: &[&str], commands: &[&str]) -> String {
        let origin = &self.origin();
        let heard = &self.hear(request, origin, Moment::Opening, &|_| false).unwrap();
        let call = |line: &&str| Call {
            command: Some(line.trim_end_matches('!').into()),
            has_failed: line.ends_with('!'),
            was_declined: false,
        };
        let (calls, changed): (Vec<_>, Vec<_>) =
            (commands.iter().map(call).collect(), changed.iter().map(|name| name.to_string()).collect());
        self.record(&Episode { origin, heard, calls: &calls, changed: &changed, check: None, ending: Ending::Done })
            .unwrap();
        origin.turn.clone()
    }

    fn review(&self, turn: &str, kept: u32, undone: u32) {
        self.settle(&[(turn.into(), Hunks { all: 2, kept, undone })], None).unwrap();
    }

    fn texts(&self, kind: Kind) -> Vec<String> {
        self.list(kind, 100).unwrap().into_iter().map(|entry| entry.text).collect()
    }

    fn keep(&self, text: &str) -> Entry {
        self.remember(text, false).expect(text).unwrap().entry
    }

    /// Whether any of its files holds the text.
    fn holds(&self, text: &str) -> bool {
        let files = self.home.path().read_dir().unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
        files.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}

fn recalled(memory: &Memory, text: &str) -> Vec<Recalled> {
    memory.recall(&Question { text, session: "new", near: &[], bytes: 1400, is_known: &|_| false }).unwrap()
}

/// What a new session's model is told.
fn told(memory: &Memory, text: &str) -> String {
    note(&recalled(memory, text))
}
