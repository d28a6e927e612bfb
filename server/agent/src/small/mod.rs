//! Agent mode for a model that is too small to be trusted with tool calls.

use emendo_local::Connection;
use emendo_protocol::{Selection, StopReason};
use emendo_tools::Context;

use crate::Result;
use crate::activity::Activity;
use crate::history::Conversation;
use crate::turn::Turn;

/// What the user asked. It has been added to the conversation already.
pub(crate) struct Wish<'a> {
    pub text: &'a str,
    pub selection: Option<&'a Selection>,
}

impl Turn {
    pub(crate) async fn work_small(
        &self,
        _wish: Wish<'_>,
        model: &Connection,
        conversation: &mut Conversation<'_>,
        context: &Context,
        activity: &mut Activity<'_>,
    ) -> Result<StopReason> {
        self.rounds(model, conversation, context, activity).await
    }
}
