//! MCP servers: where they are defined, and talking to them. Nothing starts until it is asked something.

mod connection;
mod content;
mod definition;
mod file;
mod lists;
mod oauth;
mod server;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use emendo_config::{Choices, Config, Owner, Switch};
use parking_lot::Mutex;
use serde_json::Value;

use crate::definition::Definition;

pub use content::{Answer, Prompt, Resource, Tool};
pub use file::{add, remove, user_file};
pub use oauth::SignIn;
pub use server::{Server, State};

/// Begins the name of each server's tools: `mcp__SERVER__TOOL`.
pub const PREFIX: &str = "mcp__";

/// Each error is worded for the user.
pub type Result<T> = std::result::Result<T, String>;

/// The servers of one workspace. They keep running from one turn to the next.
#[derive(Default)]
pub struct Servers {
    defined: Mutex<Known>,
    /// By session.
    given: Mutex<HashMap<String, Given>>,
}

type Known = BTreeMap<String, Arc<Server>>;

/// The servers that an editor has passed for one session.
#[derive(Default)]
struct Given {
    entries: Vec<(String, Value)>,
    known: Known,
}

/// A file of servers that a plugin brings.
pub struct Bundle<'a> {
    pub owner: &'a Owner,
    pub plugin_folder: &'a Path,
    pub file: &'a Path,
    pub text: &'a str,
}

#[derive(Default)]
pub struct Listing {
    pub on: Vec<Arc<Server>>,
    pub off: Vec<Arc<Server>>,
    /// Why a file or one of its entries cannot be used.
    pub faults: Vec<String>,
}

impl Servers {
    /// Reads the definitions again. A server that has changed, gone or been switched off ends with its last use.
    /// One that was given for `session` replaces any other of its name.
    pub fn refresh(
        &self,
        config: &Config,
        root: &Path,
        choices: &Choices,
        bundles: &[Bundle],
        session: &str,
    ) -> Listing {
        let mut listing = Listing::default();
        listing.take_in(definition::read(config, root, bundles), &mut self.defined.lock(), choices);
        if let Some(Given { entries, known }) = self.given.lock().get_mut(session) {
            listing.take_in(definition::given(config, root, entries), known, choices);
        }
        listing
    }

    /// Sets a session's own servers. Each entry has its name, and the fields of `mcp.json`.
    pub fn give(&self, session: &str, entries: Vec<(String, Value)>) {
        let mut given = self.given.lock();
        if entries.is_empty() {
            given.remove(session);
        } else {
            given.entry(session.into()).or_default().entries = entries;
        }
    }

    pub async fn stop_all(&self) {
        let mut servers: Vec<_> = self.defined.lock().values().cloned().collect();
        servers.extend(self.given.lock().values().flat_map(|given| given.known.values().cloned()));
        futures::future::join_all(servers.iter().map(|server| server.stop())).await;
    }
}

impl Listing {
    fn take_in(&mut self, (definitions, faults): (Vec<Definition>, Vec<String>), known: &mut Known, choices: &Choices) {
        let mut earlier = std::mem::take(known);
        self.faults.extend(faults);
        for definition in definitions {
            self.on.retain(|server| server.name() != definition.name);
            self.off.retain(|server| server.name() != definition.name);
            if definition.is_disabled || choices.is(Switch::Off, &definition.key()) {
                self.off.push(Arc::new(Server::new(definition)));
                continue;
            }
            let same = earlier.remove(&definition.name).filter(|server| server.definition == definition);
            let server = same.unwrap_or_else(|| Arc::new(Server::new(definition)));
            known.insert(server.name().into(), server.clone());
            self.on.push(server);
        }
    }
}
