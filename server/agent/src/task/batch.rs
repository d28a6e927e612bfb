//! What the tasks that are started together read only once.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use emendo_tools::Addons;
use parking_lot::Mutex;

use crate::instructions::Book;
use crate::persona::Persona;
use crate::turn::Turn;
use crate::{Agent, Result};

#[derive(Default)]
pub(crate) struct Batch {
    pub addons: OnceLock<Arc<Addons>>,
    /// As it was opened.
    pub book: Mutex<Option<Book>>,
    personas: Mutex<HashMap<String, Persona>>,
}

impl Batch {
    pub(super) fn persona(&self, agent: &Agent, name: &str) -> Result<Persona> {
        let mut known = self.personas.lock();
        let persona = known.get(name).cloned().map_or_else(|| agent.persona(name), Ok)?;
        Ok(known.entry(name.into()).or_insert(persona).clone())
    }
}

impl Turn {
    /// The one that a task joins if it is started now.
    pub(super) fn open_batch(&self) -> Arc<Batch> {
        self.course.lock().batch.clone().unwrap_or_default()
    }

    /// The one that this turn is in. A turn that is no task's is alone in it.
    pub(crate) fn own_batch(&self) -> Arc<Batch> {
        self.job.as_ref().map(|job| job.batch.clone()).unwrap_or_default()
    }
}
