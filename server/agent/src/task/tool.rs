//! The `task` and `tasks` tools.

use emendo_protocol::TaskStatus;
use emendo_tools::{Context, Fault, Output, ToolError, clip, fail, fail_as};
use serde::Deserialize;

use super::{Place, Record, Rights};
use crate::persona::USUAL;
use crate::tool_calls::lenient;
use crate::turn::{Turn, stored_name};

#[derive(Deserialize)]
pub(crate) struct Delegation {
    prompt: String,
    #[serde(default, deserialize_with = "lenient")]
    agent: String,
    background: Option<bool>,
}

#[derive(Deserialize)]
pub(crate) struct Management {
    action: String,
    #[serde(default, deserialize_with = "lenient")]
    id: String,
    #[serde(default, deserialize_with = "lenient")]
    text: String,
}

impl Turn {
    pub(crate) async fn delegate(
        &self,
        Delegation { prompt, agent, background }: Delegation,
        context: &Context,
    ) -> Result<Output, ToolError> {
        let persona = self.open_batch().persona(&self.agent, if agent.is_empty() { USUAL } else { &agent })?;
        let place = if background == Some(true) { Place::Background } else { Place::Foreground };
        let job = self.as_author(context).start_task(persona, &prompt, prompt.clone(), self.rights(context), place)?;
        if place == Place::Background {
            return Ok(format!(
                "Task {} has started. You will be told when it ends, so do not poll it.",
                job.record().id
            )
            .into());
        }
        outcome(job.ended(context).await, context)
    }

    pub(crate) async fn manage_tasks(
        &self,
        Management { action, id, text }: Management,
        context: &Context,
    ) -> Result<Output, ToolError> {
        let (agent, session) = (&self.agent, &self.origin.session);
        let task = || agent.task(session, &id);
        let said = match action.trim().to_lowercase().as_str() {
            "list" => {
                let lines = agent.task_list(session)?.into_iter().map(|task| {
                    format!(
                        "{} ({}: {}) is {}: {}\n",
                        task.id,
                        task.agent,
                        task.title,
                        stored_name(task.status),
                        task.activity
                    )
                });
                Some(lines.collect::<String>())
                    .filter(|all| !all.is_empty())
                    .unwrap_or_else(|| "There are no tasks.".into())
            }
            "read" => {
                let task = task()?;
                agent.tasks.drop_report(session, &task);
                let timeline = agent.timeline(&task)?;
                timeline[timeline.ceil_char_boundary(timeline.len().saturating_sub(context.room))..].to_owned()
            }
            "direct" => {
                self.as_author(context).direct_task(task()?, text, self.rights(context), Place::Background).await?;
                "It has the directive. You will be told when it ends.".into()
            }
            "wait" => {
                context.unless_cancelled(agent.task_ended(&task()?)).await?;
                let task = task()?;
                agent.tasks.drop_report(session, &task);
                return outcome(task, context);
            }
            "cancel" => {
                let task = task()?;
                agent.cancel_task(&task).await?;
                agent.tasks.drop_report(session, &task);
                "It is cancelled. What it has changed stays.".into()
            }
            _ => return fail_as(Fault::Arguments, "The action is list, read, direct, wait or cancel."),
        };
        Ok(said.into())
    }

    pub(crate) fn rights(&self, context: &Context) -> Rights {
        Rights::of(context, self.course.lock().approvals)
    }

    /// This turn with the step that `context` is on, so that a task's hunks carry it.
    pub(crate) fn as_author(&self, context: &Context) -> Turn {
        let mut turn = self.clone();
        turn.origin = context.author.origin.clone();
        turn
    }
}

fn outcome(task: Record, context: &Context) -> Result<Output, ToolError> {
    let report = clip(&task.report(), context.room).to_owned();
    match task.status {
        TaskStatus::Done | TaskStatus::Running => Ok(Output { shown: Some(task.result), ..report.into() }),
        TaskStatus::Failed => fail(report),
        TaskStatus::Cancelled => Err(ToolError::Interrupted(Output::from(report).into())),
    }
}
