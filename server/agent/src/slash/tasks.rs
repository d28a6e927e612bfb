//! Commands for named agents, their tasks and a second opinion.

use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, Review, TurnKind};

use super::table::Handler::{Async, Blocking};
use super::table::{Command, Completes, command};
use super::{Call, Effects, ask, choose, follow, input, joined, marked, option, show};
use crate::persona::USUAL;
use crate::session::text::{code, escaped};
use crate::task::{Place, Rights, status_word};
use crate::turn::Turn;
use crate::{Result, refuse};

pub(super) const AUTOMATIC: &str = "auto";
pub(super) const ROUTED: Phrase =
    Phrase("Coder, writer or general, by the message", "按消息在 coder、writer、general 中选择");

pub(super) static COMMANDS: &[Command] = &[
    command(
        "agents",
        Phrase("[NAME|auto]", "[名称|auto]"),
        Phrase("Choose this session's agent", "选择当前会话的智能体"),
        Blocking(agents),
    )
    .completing(Completes::Agents),
    command(
        "task",
        Phrase("[AGENT] MESSAGE", "[智能体] 消息"),
        Phrase("Have a sub-agent do this in the background", "让子智能体在后台完成此事"),
        Async(|call| Box::pin(async move { task(&call) })),
    ),
    command(
        "tasks",
        Phrase("[show|direct|cancel ID]", "[show|direct|cancel 编号]"),
        Phrase("List the tasks, or read, direct or cancel one", "列出任务，或查看、指挥、取消其中一个"),
        Async(|call| Box::pin(tasks(call))),
    ),
    command(
        "review",
        Phrase("[FOCUS]", "[重点]"),
        Phrase("Have a second model criticise the last answer or change", "请第二个模型复核上一次的回答或修改"),
        Blocking(review),
    ),
];

fn agents(call: &Call) -> Effects {
    let (agent, name) = (&call.agent, input::keyword(&call.text));
    if name == AUTOMATIC || name == "default" {
        let said = tr!("Emendo picks the agent for each message.", "由 Emendo 为每条消息选择智能体。");
        return choose(call, said, |session| agent.store.set_agent(session, None));
    } else if !name.is_empty() {
        let name = agent.persona(&name)?.name;
        let said = tr!("This session's agent is {}.", "当前会话的智能体：{}。", code(&name));
        return choose(call, said, |session| agent.store.set_agent(session, Some(&name)));
    }
    let (personas, chosen) =
        (agent.personas(), call.session.as_ref().map(|_| call.current()).transpose()?.and_then(|row| row.agent));
    let automatic = marked(ROUTED, chosen.is_none());
    let named = personas.usable.iter().map(|persona| {
        option(
            &persona.name,
            marked(&persona.description, chosen.as_ref() == Some(&persona.name)),
            format!("/agents {}", persona.name),
        )
    });
    let options = [option(AUTOMATIC, automatic, format!("/agents {AUTOMATIC}"))].into_iter().chain(named).collect();
    let faults = personas.faulty.iter().map(|(_, why)| show(escaped(why)));
    Ok(faults
        .chain([Effect::Pick { title: tr!("The agent for this session", "选择此会话的智能体"), options }])
        .collect())
}

/// A turn for a task's hunks and usage to belong to, which leaves the session free for the chat.
fn patron(call: &Call, session: &str, text: &str) -> Result<(Turn, Rights)> {
    let mode = call.mode()?;
    let (turn, _) = call.agent.add_turn(session, emendo_store::new_id(), TurnKind::Task, mode, text.into())?;
    Ok((turn, Rights { mode, review: Review::After, approvals: call.approvals, tools: None, config: None }))
}

fn task(call: &Call) -> Effects {
    let (agent, (name, rest)) = (&call.agent, input::first_word(&call.text));
    let personas = agent.personas();
    let is_named = personas
        .usable
        .iter()
        .map(|persona| &persona.name)
        .chain(personas.faulty.iter().map(|(name, _)| name))
        .any(|known| *known == name);
    let (name, text) = if is_named { (&*name, rest) } else { (USUAL, &*call.text) };
    let persona = agent.persona(name)?;
    if text.is_empty() {
        let prompt = tr!("What should {name} do?", "要让 {name} 做什么？");
        return Ok(vec![ask(prompt, format!("/task {name}"))]);
    }
    let note = call.selection.as_ref().map(|selection| crate::prompt::selection_note(&agent.workspace, selection));
    let prompt = note.transpose()?.flatten().into_iter().chain([text.to_owned()]).collect::<Vec<_>>().join("\n\n");
    let (session, opening) = call.current_or_new()?;
    let (turn, rights) = patron(call, &session, text)?;
    let id = turn.start_task(persona, text, prompt, rights, Place::Background)?.record().id;
    let said =
        tr!("Task {id} has started. `/tasks` shows how it is going.", "任务 {id} 已开始。可用 `/tasks` 查看进展。");
    Ok(opening.into_iter().chain([show(said)]).collect())
}

async fn tasks(call: Call) -> Effects {
    let (agent, (verb, rest)) = (&call.agent, input::first_word(&call.text));
    let (id, text) = input::first_word(rest);
    let session = call.session.as_ref().map(|_| call.current()).transpose()?.map(|row| row.id).unwrap_or_default();
    match &*verb {
        _ if verb.is_empty() || (id.is_empty() && ["show", "direct", "cancel"].contains(&&*verb)) => {
            list(&call, &session, &verb)
        }
        "show" => Ok(vec![show(agent.timeline(&agent.task(&session, &id)?)?)]),
        "cancel" => {
            let task = agent.task(&session, &id)?;
            agent.cancel_task(&task).await?;
            Ok(vec![show(tr!(
                "Task {} is cancelled. What it has changed stays, for you to review.",
                "任务 {} 已取消。它已做的修改仍在，供你审阅。",
                task.id
            ))])
        }
        "direct" => {
            let task = agent.task(&session, &id)?;
            let id = task.id.clone();
            if text.is_empty() {
                let prompt = tr!("Your directive for task {id}", "给任务 {id} 的指令");
                return Ok(vec![ask(prompt, format!("/tasks direct {id}"))]);
            }
            let (turn, rights) = patron(&call, &session, text)?;
            turn.direct_task(task, text.into(), rights, Place::Background).await?;
            Ok(vec![show(tr!("Task {id} has your directive.", "指令已发给任务 {id}。"))])
        }
        _ if id.is_empty() => {
            let task = agent.task_info(agent.task(&session, &verb)?);
            Ok(vec![Effect::Pick { title: format!("{}: {}", task.id, task.title), options: task.actions }])
        }
        _ => refuse(tr!(
            "/tasks takes show, direct or cancel, and a task's id.",
            "/tasks 的参数为 show、direct 或 cancel，加上任务编号。"
        )),
    }
}

fn list(call: &Call, session: &str, verb: &str) -> Effects {
    let options = call.agent.task_list(session)?.into_iter().rev().map(|task| {
        let detail = joined([task.agent, status_word(task.status).to_string(), task.activity]);
        option(
            format!("{}: {}", task.id, task.title),
            detail,
            format!("/tasks {}", format!("{verb} {}", task.id).trim_start()),
        )
    });
    Ok(vec![match options.collect::<Vec<_>>() {
        none if none.is_empty() => {
            show(tr!("This session has no tasks. `/task` starts one.", "此会话没有任务。可用 `/task` 创建。"))
        }
        options => Effect::Pick { title: tr!("Choose a task", "选择任务"), options },
    }])
}

fn review(call: &Call) -> Effects {
    Ok(vec![follow(call.agent.start_review(call.conversation()?.0.id, &call.text, call.mode()?, call.approvals)?)])
}
