//! `/steps`: shows the session's plan, and runs and steers it.

use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, HunkFilter, Mode, PickOption, PlanStatus, Review, RunPlanParams, StepStatus};
use emendo_workspace::Action;

use super::review::reviewed;
use super::table::Handler::Async;
use super::table::{Command, command};
use super::{Call, Effects, ask, follow, input, option, show};
use crate::chat::Task;
use crate::plan::{Plan, no_plan};
use crate::session::text::{block, code, escaped};
use crate::{Result, refuse};

pub(super) static COMMANDS: &[Command] = &[command(
    "steps",
    Phrase("[ACTION]", "[操作]"),
    Phrase("Show the plan, or run or steer it", "查看计划，或运行、调整它"),
    Async(|call| Box::pin(steps(call))),
)];

fn session(call: &Call) -> Result<String> {
    call.session.as_ref().ok_or_else(no_plan)?;
    Ok(call.current()?.id)
}

async fn steps(call: Call) -> Effects {
    let ((verb, rest), session, agent) = (input::first_word(&call.text), session(&call)?, &call.agent);
    let change = |change: &dyn Fn(&mut Plan) -> Result<()>| agent.change_plan(&session, change).map(|_| Vec::new());
    match &*verb {
        "" => Ok(overview(&agent.edited_plan(&session)?)),
        "run" | "resume" | "approve" => run(&call, rest),
        "edit" => Ok(vec![Effect::OpenFile { uri: agent.workspace.uri(&agent.plan_document(&session)?) }]),
        "change" | "replan" => revise(&call, &session, &verb, rest),
        "pause" => change(&|plan| {
            if plan.status != PlanStatus::Running {
                return refuse(tr!("The plan is not running.", "计划未在运行。"));
            }
            plan.is_pausing = true;
            Ok(())
        }),
        "reject" => change(&|plan| {
            check_at_rest(plan)?;
            (plan.status, plan.is_replanning) = (PlanStatus::Rejected, false);
            Ok(())
        }),
        "skip" | "retry" | "diff" | "undo" => on_step(&call, &session, &verb, rest).await,
        _ => refuse(tr!(
            "/steps takes run, pause, edit, change, replan or reject, or skip, retry, diff or undo with a step.",
            "/steps 的参数为 run、pause、edit、change、replan、reject，或 skip、retry、diff、undo 加步骤编号。"
        )),
    }
}

fn check_at_rest(plan: &Plan) -> Result<()> {
    match plan.status {
        PlanStatus::Running => {
            refuse(tr!("The plan is running. Pause or stop it first.", "计划正在运行。请先暂停或停止。"))
        }
        _ => Ok(()),
    }
}

fn overview(plan: &Plan) -> Vec<Effect> {
    let plan = plan.shown();
    let checks = plan.steps.iter().filter_map(|step| {
        Some(tr!("- Check of {}: {}\n", "- {} 的检查命令：{}\n", escaped(&step.id), code(step.check.as_ref()?)))
    });
    let parts = [
        format!("**{}**", escaped(&plan.title)),
        block("", &plan.lines.join("\n")),
        checks.collect(),
        escaped(&plan.message),
    ];
    let text =
        parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    let of_steps = plan.steps.into_iter().flat_map(|step| {
        step.actions
            .into_iter()
            .map(move |action| PickOption { detail: format!("{}: {}", step.id, step.title), ..action })
    });
    let options: Vec<_> = plan.actions.into_iter().chain(of_steps).collect();
    [show(text)]
        .into_iter()
        .chain((!options.is_empty()).then_some(Effect::Pick { title: plan.title, options }))
        .collect()
}

/// `words` may hold the revision that was shown, and `stepwise`.
pub(super) fn run(call: &Call, words: &str) -> Effects {
    let mut params = RunPlanParams { session_id: session(call)?, ..RunPlanParams::default() };
    for word in words.split_whitespace().map(input::keyword) {
        match word.parse() {
            Ok(revision) => params.revision = Some(revision),
            Err(_) if word == "stepwise" => params.stepwise = Some(true),
            Err(_) => {
                return refuse(tr!("/steps run takes only stepwise after it.", "/steps run 之后只能跟 stepwise。"));
            }
        }
    }
    Ok(vec![follow(call.agent.run_plan(params, call.approvals)?), Effect::SetMode { mode: Mode::Agent }])
}

fn revise(call: &Call, session: &str, verb: &str, wish: &str) -> Effects {
    let plan = call.agent.edited_plan(session)?;
    check_at_rest(&plan)?;
    if wish.is_empty() && verb == "change" {
        let prompt = tr!("What should change in the plan?", "计划需要怎样修改？");
        return Ok(vec![ask(prompt, "/steps change")]);
    }
    let plan = call.agent.change_plan(session, |plan| {
        plan.is_replanning = !plan.runs.is_empty();
        Ok(())
    })?;
    let text =
        if wish.is_empty() { tr!("Re-plan what is left.", "重新规划剩余的步骤。") } else { wish.into() };
    let task = Task { notes: vec![plan.revision_note()], ..Task::new(text, Mode::Plan, Review::After, call.approvals) };
    Ok(vec![follow(call.agent.send(Some(session.into()), task, false)?), Effect::SetMode { mode: Mode::Plan }])
}

async fn on_step(call: &Call, session: &str, verb: &str, words: &str) -> Effects {
    let (agent, (id, how)) = (&call.agent, input::first_word(words));
    let plan = agent.plan(session)?.ok_or_else(no_plan)?;
    if id.is_empty() {
        let steps =
            plan.draft.steps.iter().map(|step| option(&step.id, &step.title, format!("/steps {verb} {}", step.id)));
        return Ok(vec![Effect::Pick { title: tr!("Which step?", "哪个步骤？"), options: steps.collect() }]);
    }
    // As typed, for an id that is not ASCII.
    let id = plan.step(words.split_whitespace().next().unwrap_or_default()).or_else(|_| plan.step(&id))?.id.clone();
    let set = |status| {
        agent.change_plan(session, |plan| match plan.status_of(&id) {
            StepStatus::Running => {
                refuse(tr!("Step {id} is running. Stop the plan first.", "步骤 {id} 正在运行。请先停止计划。"))
            }
            StepStatus::Done if status == StepStatus::Skipped => {
                refuse(tr!("Step {id} is done already.", "步骤 {id} 已经完成。"))
            }
            _ => {
                plan.set(&id, status, String::new());
                Ok(())
            }
        })
    };
    match verb {
        "diff" => Ok(vec![Effect::ShowStep { step_id: id }]),
        "skip" => set(StepStatus::Skipped).map(|_| Vec::new()),
        "retry" => match set(StepStatus::Pending)? {
            plan if plan.status == PlanStatus::Paused => run(call, if plan.stepwise { "stepwise" } else { "" }),
            _ => Ok(Vec::new()),
        },
        _ => undo(call, session, &plan, &id, &input::keyword(how)).await,
    }
}

async fn undo(call: &Call, session: &str, plan: &Plan, id: &str, how: &str) -> Effects {
    let mut steps = call.agent.building_on(session, plan, id)?;
    match how {
        "no" => return Ok(Vec::new()),
        "alone" => steps.clear(),
        "all" => {}
        _ if steps.is_empty() => {}
        _ => {
            let later = steps.join(", ");
            let choice = |label: String, how: &str| option(label, "", format!("/steps undo {id} {how}"));
            let options = vec![
                choice(tr!("Undo them too", "一并撤销"), "all"),
                choice(tr!("Undo only {id}", "只撤销 {id}"), "alone"),
                choice(tr!("Cancel", "取消"), "no"),
            ];
            let title =
                tr!("These later steps build on step {id}: {later}", "以下后续步骤建立在步骤 {id} 之上：{later}");
            return Ok(vec![Effect::Pick { title, options }]);
        }
    }
    steps.push(id);
    let hunk_ids = Some(call.agent.step_hunks(session, plan, &steps)?);
    reviewed(call.agent.review(HunkFilter { hunk_ids, ..HunkFilter::default() }, Action::Undo).await?)
}
