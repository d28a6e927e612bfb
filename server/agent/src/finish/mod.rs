//! What is looked at when the model says that it is done: its checklist, new errors, and the project's check.

mod errors;

use std::collections::{HashMap, HashSet};

use emendo_locale::tr;
use emendo_protocol::{Mode, Review, Todo, TodoStatus, ToolStatus};
use emendo_tools::{Changed, Context, Fault, Session};
use parking_lot::Mutex;

use self::errors::Errors;
use crate::activity::Activity;
use crate::turn::Turn;

/// How often a failing check goes back to the model.
const CHECK_TRIES: usize = 3;

pub(crate) struct Finishing<'a> {
    turn: &'a Turn,
    context: &'a Context,
    errors: Errors<'a>,
    /// The model hears of each todo once, so that one it cannot do does not hold it for ever.
    mentioned: HashSet<String>,
    /// How many changes the turn had made when the check last ran.
    checked_at: usize,
    failed_checks: usize,
}

/// By session: the checklist and the changes of a turn that stopped at a limit, for the one that continues it.
pub(crate) type Unfinished = Mutex<HashMap<String, (Vec<Todo>, Changed)>>;

impl Turn {
    pub(crate) fn leave_unfinished(&self, context: &Context) {
        let left = (self.todos.lock().clone(), std::mem::take(&mut *context.changed.lock()));
        self.agent.unfinished.lock().insert(self.origin.session.to_string(), left);
    }

    pub(crate) fn take_up_unfinished(&self, context: &Context) {
        let mut unfinished = self.agent.unfinished.lock();
        if context.permissions.mode == Mode::Agent
            && let Some((todos, changed)) = unfinished.remove(&*self.origin.session)
        {
            *context.changed.lock() = changed;
            if !todos.is_empty() {
                self.set_todos(todos);
            }
        }
    }
}

impl<'a> Finishing<'a> {
    pub fn new(turn: &'a Turn, context: &'a Context) -> Self {
        Self { turn, context, errors: Errors::new(context), mentioned: HashSet::new(), checked_at: 0, failed_checks: 0 }
    }

    /// What the editor makes of the changes that a round of calls has made, for the model.
    pub async fn after_calls(&mut self) -> Option<String> {
        self.turn.cancel.run_until_cancelled(self.errors.news()).await?
    }

    /// Why the turn should not end yet, for the model.
    pub async fn objection(&mut self, activity: &mut Activity<'_>) -> Option<String> {
        if let Some(todos) = self.open_todos() {
            return Some(todos);
        } else if let Some(errors) = self.turn.cancel.run_until_cancelled(self.errors.left()).await? {
            self.turn.notice(tr!(
                "The changes have left new errors, so the model goes on.",
                "修改带来了新的错误，模型将继续。"
            ));
            return Some(errors);
        }
        self.failed_check(activity).await
    }

    fn open_todos(&mut self) -> Option<String> {
        let todos = self.turn.todos.lock();
        let open = todos.iter().filter(|todo| todo.status != TodoStatus::Done).map(|todo| format!("- {}\n", todo.text));
        let open: String = open.filter(|line| self.mentioned.insert(line.clone())).collect();
        (!open.is_empty() && self.context.permissions.mode == Mode::Agent).then(|| {
            self.turn.notice(tr!(
                "The checklist has open items, so the model goes on.",
                "清单中还有未完成的事项，模型将继续。"
            ));
            format!("[These todos are still open. Do them, tick them off, or tell the user why not:]\n{open}")
        })
    }

    async fn failed_check(&mut self, activity: &mut Activity<'_>) -> Option<String> {
        let context = self.context;
        // A command would wait for the review of proposed hunks.
        let command = context.config.agent.check.as_ref().filter(|_| context.author.review == Review::After)?;
        if context.changed.lock().count != self.checked_at {
            context.permissions.allow_check(command);
            let called = activity.run(command, None, context).await;
            self.checked_at = context.changed.lock().count;
            let has_failed = matches!(called.output.fault, Some(Fault::Command | Fault::Timeout));
            self.failed_checks =
                if called.status == ToolStatus::Done && has_failed { self.failed_checks + 1 } else { 0 };
            if (1..=CHECK_TRIES).contains(&self.failed_checks) {
                let output = called.output.text;
                return Some(format!(
                    "[The project's check, `{command}`, fails. Mend the cause, or tell the user why not:]\n{output}"
                ));
            }
        }
        if self.failed_checks > 0 {
            self.turn.notice(tr!("The check `{command}` still fails.", "检查命令 `{command}` 仍未通过。"));
        }
        None
    }
}
