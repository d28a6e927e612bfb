//! Takes steps to their end: one in the conversation, or several as tasks, and then their checks.

use std::fmt::Write;
use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{HunkFilter, Mode, Review, StepStatus, StopReason, TaskStatus, ToolStatus};
use emendo_tools::{Context, Fault, clip};

use super::Plan;
use super::draft::Step;
use crate::chat::{Desk, Task, is_small};
use crate::persona::USUAL;
use crate::session::text::line;
use crate::task::Place;
use crate::turn::Turn;
use crate::{Result, refuse};

/// How often a failing check goes back to the model.
const RETRIES: usize = 3;
const CHECK_SECONDS: u32 = 1800;
const RESULT_BYTES: usize = 1500;
const NOTE_CHARACTERS: usize = 200;
const NAMES_SHOWN: usize = 5;

/// What is to be done once a step's model has replied, and its check has run.
enum Verdict {
    /// It is done or has failed, and the plan says so.
    Over,
    /// The model is told this, and goes on.
    Again(String),
    /// The plan cannot go on now.
    Halt(StopReason),
}

impl Plan {
    /// What a model is told of its step.
    fn briefing(&self, step: &Step) -> String {
        let mut text = format!("[Now do step {}, and no other: {}]", step.id, step.title);
        for (before, part, after) in [
            ("", step.detail.clone(), ""),
            ("Its files: ", step.files.0.join(", "), ""),
            ("When you reply without a call, Emendo runs its check: `", step.check.clone(), "`"),
        ] {
            if !part.is_empty() {
                let _ = write!(text, "\n{before}{part}{after}");
            }
        }
        if self.progress(&step.id).was_begun {
            text += "\nThis step was begun before, so look at how its files stand first.";
        }
        text + "\nEnd by saying in a line or two what you did."
    }

    /// A sub-agent has not seen the conversation.
    fn full_briefing(&self, step: &Step) -> String {
        let mut text = format!("This is the plan:\n{}{}\n", self.overview(), self.draft.summary);
        for earlier in &step.after.0 {
            let _ = writeln!(text, "Step {earlier} reported: {}", self.progress(earlier).result);
        }
        format!("{text}\n{}", self.briefing(step))
    }
}

fn for_step(context: &Context, step: &Step) -> Context {
    let mut context = context.clone();
    (context.author.origin.step, context.changed) = (Some(step.id.clone()), Arc::default());
    context
}

impl Turn {
    /// Returns why the plan must stop, if it must.
    pub(super) async fn take_step(
        &self,
        plan: &Plan,
        step: &Step,
        mut notes: Vec<String>,
        desk: &mut Desk<'_>,
    ) -> Result<Option<StopReason>> {
        let mut context = for_step(&desk.context, step);
        // The project's own check need not pass half-way through.
        if plan.draft.steps.iter().any(|other| other.id != step.id && !plan.is_over(&other.id)) {
            Arc::make_mut(&mut context.config).agent.check = None;
        }
        let outer = std::mem::replace(&mut desk.context, context);
        self.course.lock().standing[1] = plan.briefing(step);
        notes.push(plan.briefing(step));
        let halted = self.see_through(step, notes.join("\n\n"), desk).await;
        self.course.lock().standing[1].clear();
        self.todos.lock().clear();
        desk.context = outer;
        halted
    }

    async fn see_through(&self, step: &Step, mut note: String, desk: &mut Desk<'_>) -> Result<Option<StopReason>> {
        let wish = format!("{}\n{}\n{}", step.title, step.detail, step.files.0.join(" ")).trim().to_owned();
        let mut task = Task::new(wish.clone(), Mode::Agent, Review::After, self.course.lock().approvals);
        for failures in 0.. {
            desk.conversation.note(&note)?;
            let stopped = self.answer(&task, desk).await?;
            if stopped != StopReason::End {
                return Ok(Some(stopped));
            }
            let result = desk.conversation.last_reply().to_owned();
            // Such a model can only rewrite code, and its reply is Emendo's own account of why it did not.
            if is_small(&desk.model) && step.check.is_empty() && desk.context.changed.lock().count == 0 {
                self.fail(step, line(&result, NOTE_CHARACTERS))?;
                break;
            }
            note = match self.judge(step, &result, failures, desk).await? {
                Verdict::Over => break,
                Verdict::Again(failure) => failure,
                Verdict::Halt(reason) => return Ok(Some(reason)),
            };
            task.text = format!("{wish}\n\n{note}");
        }
        Ok(None)
    }

    /// Checks wait until all have replied, so that none fails on another step's half-made change.
    pub(super) async fn share_out(
        &self,
        plan: &Plan,
        steps: &[&Step],
        mut notes: Vec<String>,
        desk: &mut Desk<'_>,
    ) -> Result<Option<StopReason>> {
        let (rights, mut halted, mut error) = (self.rights(&desk.context), None, None);
        let persona = self.course.lock().persona.clone().map_or_else(|| self.agent.persona(USUAL), Ok)?;
        let mut working = Vec::new();
        for &step in steps {
            let (parent, title) =
                (self.as_author(&for_step(&desk.context, step)), format!("{}: {}", step.id, step.title));
            let job =
                parent.start_task(persona.clone(), &title, plan.full_briefing(step), rights.clone(), Place::Foreground);
            // Those that have started must not outlive the turn.
            working.push((step, job.inspect_err(|_| self.cancel.cancel())?));
        }
        for failures in 0.. {
            let ended = futures::future::join_all(working.iter().map(|(_, job)| job.ended(&desk.context))).await;
            let mut again = Vec::new();
            for ((step, job), task) in working.drain(..).zip(ended) {
                let verdict = match task.status {
                    TaskStatus::Done => self.judge(step, &task.result, failures, desk).await?,
                    _ if self.cancel.is_cancelled() => Verdict::Halt(StopReason::Cancelled),
                    TaskStatus::Cancelled => self.fail(step, tr!("Its task was cancelled.", "它的任务已被取消。"))?,
                    // An error or a limit is no fault of the step's, so resuming takes it up again.
                    _ => {
                        let why = error.insert(line(&task.result, NOTE_CHARACTERS)).clone();
                        self.change_plan(|plan| plan.set(&step.id, StepStatus::Pending, why))?;
                        Verdict::Halt(StopReason::End)
                    }
                };
                match verdict {
                    Verdict::Again(failure) => again.push((step, job, task, failure)),
                    Verdict::Over => notes.push(task.report()),
                    Verdict::Halt(reason) => halted = Some(reason),
                }
            }
            if again.is_empty() || halted.is_some() {
                break;
            }
            for (step, job, task, failure) in again {
                let job = job.parent.direct_task(task, failure, rights.clone(), Place::Foreground).await;
                working.push((step, job.inspect_err(|_| self.cancel.cancel())?));
            }
        }
        if !notes.is_empty() {
            desk.conversation.note(&notes.join("\n\n"))?;
        }
        error.map_or(Ok(halted), refuse)
    }

    /// Runs the step's check, of which so many `failures` have gone back already.
    async fn judge(&self, step: &Step, result: &str, failures: usize, desk: &mut Desk<'_>) -> Result<Verdict> {
        let check = &step.check;
        if !check.is_empty() {
            let mut context = for_step(&desk.context, step);
            context.tools = None;
            context.permissions.allow_check(check);
            let called = desk.activity.run(check, Some(CHECK_SECONDS), &context).await;
            let output = called.output.text.trim_end();
            if called.status == ToolStatus::Cancelled {
                return Ok(Verdict::Halt(StopReason::Cancelled));
            } else if let Some(names) = self.unsaved_work(step)? {
                let note = tr!(
                    "Its check cannot see its changes in {names}. Save, and resume.",
                    "检查命令看不到它在 {names} 中的修改。请保存后继续。"
                );
                self.change_plan(|plan| plan.set(&step.id, StepStatus::Pending, note))?;
                return Ok(Verdict::Halt(StopReason::End));
            } else if called.status == ToolStatus::Failed {
                let why = line(called.output.shown.as_deref().unwrap_or(output), NOTE_CHARACTERS);
                return self.fail(
                    step,
                    tr!("Its check `{check}` was not run. {why}", "它的检查命令 `{check}` 未能运行。{why}"),
                );
            } else if matches!(called.output.fault, Some(Fault::Command | Fault::Timeout)) {
                if failures < RETRIES {
                    return Ok(Verdict::Again(format!(
                        "[Step {} is not done: its check, `{check}`, fails. Mend the cause:]\n{output}",
                        step.id
                    )));
                }
                let end = line(
                    &output[output.ceil_char_boundary(output.len().saturating_sub(NOTE_CHARACTERS))..],
                    NOTE_CHARACTERS,
                );
                return self.fail(
                    step,
                    tr!("Its check `{check}` still fails: {end}", "它的检查命令 `{check}` 仍未通过：{end}"),
                );
            }
        }
        self.change_plan(|plan| {
            // A check that the user has changed meanwhile has not passed.
            let is_same = plan.draft.step(&step.id).is_some_and(|now| now.check == *check);
            plan.set(&step.id, if is_same { StepStatus::Done } else { StepStatus::Pending }, String::new());
            plan.progress
                .entry(step.id.clone())
                .and_modify(|progress| progress.result = clip(result, RESULT_BYTES).into());
        })?;
        Ok(Verdict::Over)
    }

    fn fail(&self, step: &Step, why: String) -> Result<Verdict> {
        self.change_plan(|plan| plan.set(&step.id, StepStatus::Failed, why)).map(|_| Verdict::Over)
    }

    /// The names of the files that the step has changed and that are not saved.
    fn unsaved_work(&self, step: &Step) -> Result<Option<String>> {
        let (agent, workspace) = (&self.agent, &self.agent.workspace);
        let mut unsaved = workspace.unsaved_files();
        if !unsaved.is_empty() {
            let (session_id, step_id) = (Some(self.origin.session.to_string()), Some(step.id.clone()));
            // The user may have taken the step out of the plan.
            let filter = agent.within_plan(HunkFilter { session_id, step_id, ..HunkFilter::default() });
            let changed = filter.ok().map(|filter| workspace.changes(&filter)).transpose()?.unwrap_or_default();
            unsaved.retain(|path| changed.iter().any(|file| file.uri == workspace.uri(path)));
        }
        Ok((!unsaved.is_empty()).then(|| workspace.names(&unsaved, NAMES_SHOWN)))
    }
}
