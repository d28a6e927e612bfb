//! Writes events into the conversation.

use emendo_agent::door::markdown::{self, aside, block, closed, escaped, inline, line};
use emendo_locale::{Phrase, count, tr};
use emendo_protocol::{
    Choice, Event, EventBody, History, StopReason, TaskInfo, TaskStatus, Todo, TodoStatus, ToolStatus, TurnKind,
    Waiting,
};
use tower_lsp_server::gen_lsp_types::MessageType;

use super::page::Page;
use super::{Asked, Chat, Followed, State};
use crate::progress::Progress;

const THINKING: Phrase = Phrase("Thinking", "思考中");

impl Chat {
    pub fn hear(&self, Event { session_id: session, body, .. }: &Event, progress: &mut Progress) {
        {
            let state = &mut *self.state.lock();
            if let EventBody::ChangesUpdated(file) = body {
                state.pending.insert(file.uri.clone(), (file.path.clone(), file.hunks.len()));
                state.pending.retain(|_, (_, hunks)| *hunks > 0);
            }
            if !state.followed.contains_key(session) {
                return;
            }
        }
        let (is_asking, is_working, to_review) = self.update(|state, page| {
            let to_review = state.to_review(session);
            state.write(page, session, body);
            (state.asked.iter().any(|asked| asked.session == *session), state.followed[session].is_working, to_review)
        });
        match body {
            EventBody::PermissionRequest { title, .. } | EventBody::Question { title, .. } => {
                let message = tr!("Answer in emendo.md: {title}", "请在 emendo.md 中回答：{title}");
                progress.end(session, Some((MessageType::Warning, message)));
            }
            EventBody::AssistantDone { stop_reason } => {
                let done = to_review.or_else(|| stopped(*stop_reason));
                let message =
                    done.unwrap_or_else(|| tr!("Emendo has replied in emendo.md.", "Emendo 已在 emendo.md 中回复。"));
                progress.end(session, Some((MessageType::Info, message)));
            }
            EventBody::AssistantError { message } => progress.end(session, Some((MessageType::Error, message.clone()))),
            // Progress would take the question off the status line.
            _ if is_asking || !is_working => {}
            EventBody::ToolStatusStart(call) | EventBody::ToolStatusUpdate(call) => {
                progress.report(session, &call.label, None)
            }
            EventBody::AssistantTextDelta { .. } | EventBody::EditPreview { .. } => {
                progress.report(session, Phrase("Writing", "正在输出").get(), None);
            }
            EventBody::PermissionResolved { .. } => progress.report(session, Phrase("Working", "运行中").get(), None),
            EventBody::TurnStarted { .. } | EventBody::ToolStatusEnd(_) => {
                progress.report(session, THINKING.get(), None)
            }
            _ => {}
        }
    }

    pub(super) fn open_session(&self, opened: Option<(String, History)>) {
        self.update(|state, page| {
            (state.session, state.plan, state.tasks, state.waiting) = (None, None, Vec::new(), Vec::new());
            let Some((session, history)) = opened else { return page.add(&tr!("# New session", "# 新会话")) };
            let title = Some(history.session.title).filter(|title| !title.is_empty());
            page.add(&format!("# {}", escaped(&title.unwrap_or_else(|| tr!("Session {session}", "会话 {session}")))));
            (state.session, state.mode) = (Some(session.clone()), history.mode.unwrap_or(state.mode));
            state.followed.insert(session.clone(), Followed::default());
            for turn in history.turns {
                let started = EventBody::TurnStarted { turn_id: turn.turn_id, kind: TurnKind::Chat, text: turn.text };
                [started].iter().chain(&turn.events).for_each(|event| state.write(page, &session, event));
            }
            history
                .plan
                .inspect(|plan| state.write(page, &session, &EventBody::PlanUpdated { plan: plan.clone().into() }));
            (state.tasks, state.waiting) = (history.tasks, history.waiting);
            state.followed.entry(session).or_default().is_working = history.running;
        });
    }
}

impl State {
    fn to_review(&self, session: &str) -> Option<String> {
        (self.followed[session].has_changed_files && !self.pending.is_empty()).then(|| {
            let hunks = count(self.pending.values().map(|(_, hunks)| hunks).sum(), Phrase("hunk", "个修改块"));
            let mut names: Vec<&str> = self.pending.values().take(3).map(|(name, _)| name.as_str()).collect();
            names.extend((self.pending.len() > names.len()).then_some("…"));
            tr!("To review: {hunks} in {}", "待审阅：{hunks}（{}）", names.join(", "))
        })
    }

    fn write(&mut self, page: &mut Page, session: &str, event: &EventBody) {
        let is_last = event.ends_turn();
        let to_review = is_last.then(|| self.to_review(session)).flatten();
        let (is_current, followed) =
            (self.session.as_deref() == Some(session), self.followed.entry(session.into()).or_default());
        let mut is_shown = is_current || followed.is_edit;
        followed.is_working &= !is_last;
        let block = match event {
            EventBody::TurnStarted { kind, text, .. } => {
                *followed = Followed { is_edit: followed.is_edit, is_working: true, ..Followed::default() };
                followed.has_heading = *kind == TurnKind::Edit;
                let heading = if followed.is_edit { String::new() } else { tr!("## You", "## 你") };
                if is_shown {
                    page.add(&format!("{heading}\n\n{}", closed(text)));
                }
                return;
            }
            EventBody::AssistantTextDelta { text } => return followed.reply.push_str(text),
            EventBody::AssistantRetracted { text, .. } => {
                return followed.reply.truncate(followed.reply.strip_suffix(text).map_or(0, str::len));
            }
            EventBody::ChangesUpdated(_) => return followed.has_changed_files = true,
            EventBody::PermissionResolved { id } => return self.asked.retain(|asked| asked.id != *id),
            EventBody::QueueUpdated { messages } if is_current => {
                let known = std::mem::replace(&mut self.waiting, messages.clone());
                let added = messages.iter().filter(|message| !known.contains(message));
                return added.for_each(|Waiting { text, .. }| {
                    page.add(&aside(&tr!("Waiting: {}", "等待发送：{}", line(text, 80))))
                });
            }
            EventBody::MessageReturned { text } => return page.give_back(text),
            EventBody::PermissionRequest { id, title, detail, choices }
            | EventBody::Question { id, title, detail, choices } => {
                self.asked.push(Asked { id: id.clone(), session: session.into(), choices: choices.clone() });
                is_shown = true;
                Some(question(title, detail, choices))
            }
            EventBody::Steered { text } => Some(aside(&tr!("You: {text}", "你：{text}"))),
            EventBody::ToolStatusEnd(end) => {
                (end.status == ToolStatus::Failed).then(|| aside(&format!("✗ {}", end.call.label)))
            }
            EventBody::ToolStatusSummary { text, .. } => Some(aside(text)),
            EventBody::TodoUpdated { items } => Some(items.iter().map(todo).collect::<Vec<_>>().join("\n")),
            EventBody::PlanUpdated { plan } if is_current => {
                markdown::plan_news(self.plan.replace((**plan).clone()).as_ref(), plan)
            }
            EventBody::TasksUpdated { tasks } if is_current => {
                task_news(&std::mem::replace(&mut self.tasks, tasks.clone()), tasks)
            }
            EventBody::AssistantDone { stop_reason } => stopped(*stop_reason).map(|text| aside(&text)),
            EventBody::AssistantError { message } => Some(aside(&format!("✗ {message}"))),
            other => match markdown::remark(other) {
                None => return,
                remark => remark,
            },
        };
        let reply = Some(std::mem::take(&mut followed.reply)).filter(|reply| !reply.trim().is_empty());
        for block in [reply.map(|reply| closed(&reply)), block, to_review.map(|text| aside(&text))] {
            let Some(block) = block.filter(|_| is_shown) else { continue };
            if !std::mem::replace(&mut followed.has_heading, true) {
                page.add("## Emendo");
            }
            page.add(&block);
        }
    }
}

fn stopped(reason: StopReason) -> Option<String> {
    match reason {
        StopReason::End => None,
        StopReason::Cancelled => Some(tr!("Stopped.", "已停止。")),
        StopReason::Limit => {
            Some(tr!("Stopped at a limit. /continue goes on.", "已达到上限而停止。可用 /continue 继续。"))
        }
    }
}

fn question(title: &str, detail: &str, choices: &[Choice]) -> String {
    let choice = |choice: &Choice| {
        let remark = if choice.recommended == Some(true) { Phrase(" (recommended)", "（推荐）").get() } else { "" };
        format!("- {}{remark}", inline(&choice.label))
    };
    let detail = if detail.is_empty() { String::new() } else { block("", detail) + "\n\n" };
    format!("**{}**\n\n{detail}{}", inline(title), choices.iter().map(choice).collect::<Vec<_>>().join("\n"))
}

fn todo(Todo { text, status }: &Todo) -> String {
    match status {
        TodoStatus::Open => format!("- [ ] {}", escaped(text)),
        TodoStatus::Doing => format!("- [ ] **{}**", escaped(text)),
        TodoStatus::Done => format!("- [x] {}", escaped(text)),
    }
}

fn task_news(known: &[TaskInfo], tasks: &[TaskInfo]) -> Option<String> {
    let is_news = |task: &&TaskInfo| !known.iter().any(|was| was.id == task.id && was.status == task.status);
    let line = |TaskInfo { id, title, status, activity, .. }: &TaskInfo| match status {
        TaskStatus::Running => tr!("Task {id} started: {title}", "任务 {id} 已开始：{title}"),
        _ => tr!("Task {id} ended: {title} · {activity}", "任务 {id} 已结束：{title} · {activity}"),
    };
    let news: Vec<String> = tasks.iter().filter(is_news).map(line).collect();
    (!news.is_empty()).then(|| aside(&news.join("\n")))
}
