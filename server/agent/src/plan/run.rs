//! Runs a plan: hands out the steps that are ready until none is left, whatever the model says.

use std::path::PathBuf;
use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::{Mode, PlanStatus, Review, RunPlanParams, StepStatus, StopReason, TurnKind, TurnStarted};

use super::draft::Step;
use super::{Plan, no_plan};
use crate::chat::{Desk, Task, is_small};
use crate::review::sentences;
use crate::turn::{NewTurn, Turn};
use crate::{Agent, Approvals, Result, refuse};

impl Plan {
    fn check_runnable(&self, shown: u32) -> Result<()> {
        match self.status {
            PlanStatus::Running => refuse(tr!("The plan is running already.", "计划已在运行。")),
            PlanStatus::Done => refuse(tr!("The plan is done.", "计划已完成。")),
            PlanStatus::Rejected => refuse(tr!(
                "You rejected the plan. Edit it, or ask for another with /plan.",
                "你已拒绝此计划。可编辑它，或用 /plan 重新制定。"
            )),
            _ if self.revision != shown => refuse(tr!(
                "The plan has changed since it was shown. Look at it again, and approve it as it is now.",
                "计划在显示之后又有改动。请重新查看后再批准。"
            )),
            _ if self.ready().is_empty() => {
                let stuck = tr!("No step is ready to run.", "没有可运行的步骤。");
                refuse(sentences([stuck].into_iter().chain(self.needs()).map(Some)))
            }
            _ => Ok(()),
        }
    }
}

impl Agent {
    pub(crate) fn run_plan(self: &Arc<Self>, params: RunPlanParams, approvals: Approvals) -> Result<TurnStarted> {
        let RunPlanParams { session_id: session, revision, stepwise } = params;
        self.own_session(&session)?;
        let known = self.plan(&session)?.ok_or_else(no_plan)?;
        let plan = self.edited_plan(&session)?;
        // An edit that no door has shown yet can run unseen only if it brings no new command.
        let has_new_check = plan.draft.checks().any(|check| known.draft.checks().all(|old| old != check));
        let shown = revision.unwrap_or(if has_new_check { known.revision } else { plan.revision });
        plan.check_runnable(shown)?;
        if approvals == Approvals::Decline && !plan.is_approved() {
            return refuse(tr!(
                "The plan has check commands, and nobody is here to approve them. Look at them, and run it with --yes.",
                "计划中有检查命令，但无人可以批准。请查看后加上 --yes 运行。"
            ));
        } else if let Some(persona) =
            self.chosen_persona(&session)?.filter(|persona| persona.narrow(Mode::Agent) != Mode::Agent)
        {
            return refuse(tr!(
                "The agent {} cannot change files. Choose another with /agents to run the plan.",
                "智能体 {} 不能修改文件。请先用 /agents 换一个，再运行计划。",
                persona.name
            ));
        }
        let title = &plan.draft.title;
        let text = match plan.runs.is_empty() {
            true => tr!("Run the plan: {title}", "运行计划：{title}"),
            false => tr!("Go on with the plan: {title}", "继续计划：{title}"),
        };
        let task = Task::new(text.clone(), Mode::Agent, Review::After, approvals);
        self.start_turn(
            NewTurn { session: Some(session.clone()), kind: TurnKind::Chat, mode: Mode::Agent, text },
            |turn| {
                let begun = self.change_plan(&session, |plan| {
                    plan.check_runnable(shown)?;
                    plan.approved = plan.draft.checks().cloned().collect();
                    plan.runs.push(turn.origin.turn.to_string());
                    (plan.status, plan.stepwise, plan.is_replanning) =
                        (PlanStatus::Running, stepwise == Some(true), false);
                    Ok(())
                });
                async move {
                    begun?;
                    let stopped = turn.run_steps(task).await;
                    let plan = turn.change_plan(Plan::halt)?;
                    if plan.status != PlanStatus::Done && !plan.needs().is_empty() {
                        turn.notice(plan.message());
                    }
                    stopped
                }
            },
        )
    }
}

impl Turn {
    pub(super) fn change_plan(&self, change: impl FnOnce(&mut Plan)) -> Result<Plan> {
        self.agent.change_plan(&self.origin.session, |plan| {
            change(plan);
            Ok(())
        })
    }

    async fn run_steps(&self, mut task: Task) -> Result<StopReason> {
        let Some(mut desk) = self.open_desk(&mut task).await? else { return Ok(StopReason::Cancelled) };
        task.notes.extend(self.persona_note(None, &desk));
        self.begin_episode(Default::default(), &desk.context);
        let stopped = self.hand_out(task, &mut desk).await;
        self.close_desk(desk)?;
        stopped
    }

    async fn hand_out(&self, mut task: Task, desk: &mut Desk<'_>) -> Result<StopReason> {
        let (mut told, mut has_begun) = (None, false);
        loop {
            let plan = self.agent.edited_plan(&self.origin.session)?;
            let steps = self.next_steps(&plan, desk);
            if self.cancel.is_cancelled() {
                return Ok(StopReason::Cancelled);
            } else if steps.is_empty() || plan.is_pausing || !plan.is_approved() || (plan.stepwise && has_begun) {
                return Ok(StopReason::End);
            }
            if told.replace(plan.revision) != Some(plan.revision) {
                task.notes.push(format!(
                    "[The user approved this plan. Emendo hands you its steps one at a time:]\n{}",
                    plan.overview()
                ));
            }
            self.change_plan(|plan| {
                steps.iter().for_each(|step| plan.set(&step.id, StepStatus::Running, String::new()))
            })?;
            self.meter.lock().rounds = 0;
            let notes = std::mem::take(&mut task.notes);
            let halted = match steps[..] {
                [step] => self.take_step(&plan, step, notes, desk).await?,
                _ => self.share_out(&plan, &steps, notes, desk).await?,
            };
            if let Some(reason) = halted {
                return Ok(reason);
            }
            has_begun = true;
        }
    }

    /// The first that is ready, and with it those that name only files that no other of them does.
    fn next_steps<'a>(&self, plan: &'a Plan, desk: &Desk<'_>) -> Vec<&'a Step> {
        let is_alone = plan.stepwise || is_small(&desk.model);
        let most = if is_alone { 1 } else { desk.context.config.agent.max_parallel.get() as usize };
        let place = |name: &String| {
            // Some file systems ignore letter case.
            PathBuf::from(self.agent.workspace.resolve(name).to_string_lossy().to_lowercase())
        };
        let (mut steps, mut taken) = (Vec::new(), Vec::<PathBuf>::new());
        for step in plan.ready() {
            let files: Vec<PathBuf> = step.files.0.iter().map(place).collect();
            let is_known = !files.is_empty() && !step.files.0.iter().any(|name| name.contains(['*', '?']));
            let overlaps =
                files.iter().any(|file| taken.iter().any(|other| file.starts_with(other) || other.starts_with(file)));
            if steps.is_empty() && !is_known {
                return vec![step];
            } else if is_known && !overlaps && steps.len() < most {
                steps.push(step);
                taken.extend(files);
            }
        }
        steps
    }
}
