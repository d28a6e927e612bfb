//! A waiting message is stored, so that the history has it should Emendo end before its turn.

use emendo_locale::tr;
use emendo_protocol::EventBody;
use emendo_store::WaitingRow;

use crate::chat::Task;
use crate::turn::stored_name;
use crate::{Agent, Result};

impl Agent {
    pub(crate) fn store_waiting(&self, session: &str, id: &str, task: &Task) -> Result<()> {
        let images = serde_json::to_string(&task.images)?;
        let mut row = WaitingRow { id: id.into(), mode: stored_name(task.mode), text: task.text.clone(), images };
        self.store.hide_keys(&mut row.text);
        Ok(self.store.add_waiting(session, &row)?)
    }

    /// For one that has joined a turn, or gone back to a user who is still there to take it.
    pub(crate) fn forget_waiting(&self, id: &str) {
        // After a fault it is only shown once more.
        let _ = self.store.end_waiting(id);
    }

    /// Each message that an ended process left waiting becomes a turn that failed. The model is not sent it.
    pub(crate) fn recover_unsent(&self, session: &str) -> Result<()> {
        for turn in self.store.adopt_waiting(session)? {
            let message = tr!(
                "Emendo stopped while this message was waiting, so it was not sent. Retry it to send it.",
                "此消息等待期间 Emendo 已停止，因此未发出。重试即可发送。"
            );
            self.keep_shown(&turn, &EventBody::AssistantError { message });
        }
        Ok(())
    }
}
