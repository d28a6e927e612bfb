//! A file as it reads without some of its hunks, and with them.

use emendo_protocol::{HunkFilter, Sides};

use crate::listing::ends;
use crate::reform::Reform;
use crate::{Result, Workspace};

impl Workspace {
    /// Of the first file that the filter chooses. With no hunk chosen, both sides are the file as it is.
    pub fn sides(&self, filter: &HunkFilter) -> Result<Sides> {
        let choice = self.choose(filter)?;
        let Some(path) = choice.files.keys().next() else { return Ok(Sides::default()) };
        let state = &mut *self.state.lock();
        let entry = self.reviewable(state, path)?;
        let views = entry.weave.views(|id, state, origin| choice.takes(path, id, state, origin));
        let texts = match ends(&views) {
            Some(ends) => ends.map(str::to_owned),
            None => entry.weave.sides(&Vec::from_iter(views.iter().map(|view| view.id))),
        };
        let [mut before, mut after] = texts.map(|text| self.readable(&text));
        for [old, new] in views.iter().filter_map(|view| entry.reforms.get(&view.id)).map(Reform::texts) {
            before.insert_str(0, &old);
            after.insert_str(0, &new);
        }
        Ok(Sides { before, after })
    }
}
