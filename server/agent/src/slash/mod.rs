//! Slash commands and completions.

use std::sync::Arc;

use emendo_protocol::{Completions, Effect, InputParams};

use crate::{Agent, Approvals, Result};

impl Agent {
    pub(crate) async fn command(self: Arc<Self>, input: InputParams, _approvals: Approvals) -> Result<Vec<Effect>> {
        Ok(vec![Effect::Send { text: input.text }])
    }

    pub(crate) async fn complete(self: Arc<Self>, _input: InputParams) -> Result<Completions> {
        Ok(Completions::default())
    }
}
