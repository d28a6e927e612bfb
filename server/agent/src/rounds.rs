//! The loop: ask the model, run its calls, and go round until it has nothing more to call.

use std::sync::Arc;

use emendo_config::AgentSettings;
use emendo_local::Connection;
use emendo_locale::{Phrase, count, tr};
use emendo_model::{ErrorKind, Finish, Prompt};
use emendo_protocol::StopReason;
use emendo_tools::Context;

use crate::chat::{Desk, Task, is_small};
use crate::coach::Coach;
use crate::compact::Budget;
use crate::docs::Outdated;
use crate::finish::Finishing;
use crate::history::Conversation;
use crate::reply::Reply;
use crate::small::Wish;
use crate::turn::Turn;
use crate::{Error, Result, prompt, refuse, task, usage};

impl Turn {
    /// Has the model answer the conversation as it stands. A small one is given only the task.
    pub(crate) async fn answer(&self, task: &Task, desk: &mut Desk<'_>) -> Result<StopReason> {
        if is_small(&desk.model) { self.small_rounds(task, desk).await } else { self.rounds(desk).await }
    }

    async fn rounds(&self, desk: &mut Desk<'_>) -> Result<StopReason> {
        let Desk { model, context, conversation, activity, has_spoken } = desk;
        let (context, session) = (&*context, &self.origin.session);
        let (mut system, mut tools) = (prompt::system(&context.workspace), prompt::tools());
        let persona = self.course.lock().persona.clone();
        if let Some(persona) = persona.as_ref().filter(|_| self.job.is_some()) {
            task::equip(&mut system, &mut tools, &persona.instructions_for(&self.agent, model), context);
        }
        let temperature = persona.and_then(|persona| persona.temperature);
        let frame = Prompt { system: &system, tools: &tools, cache_key: session, temperature, ..Prompt::default() };
        let budget_of = |model: &Arc<Connection>, conversation: &mut Conversation<'_>| {
            let budget = Budget::new(self, model.clone(), &frame, context.permissions.mode, &context.seen);
            let budget = budget.scaled_by(&conversation.messages);
            budget.drop_old_images(conversation).map(|()| budget)
        };
        let mut budget = budget_of(model, conversation)?;
        let (mut coach, mut finishing) = (Coach::new(self), Finishing::new(self, context));
        let (mut outdated, mut is_done) = (Outdated::default(), false);
        loop {
            if self.follow_choice()? {
                let Some(chosen) = self.connect().await? else { return Ok(StopReason::Cancelled) };
                (budget, *model) = (budget_of(&chosen, conversation)?, chosen);
            }
            let said = conversation.messages.len();
            self.take_steering(model, conversation, context).await?;
            if is_done && said == conversation.messages.len() {
                match finishing.objection(activity).await {
                    Some(objection) => conversation.note(&objection)?,
                    None if self.cancel.is_cancelled() => return Ok(StopReason::Cancelled),
                    None => return Ok(StopReason::End),
                }
            }
            if self.cancel.is_cancelled() {
                return Ok(StopReason::Cancelled);
            } else if let Some(why) = coach.reason_to_stop().or_else(|| self.limit_reached(&context.config.agent)) {
                return self.stop_at_limit(why, context);
            }
            is_done = false;
            self.show_attached(self.instruct(conversation, context, budget.window).await?);
            self.before_request(conversation, context).await?;
            context.begin_reply();
            budget.fit(conversation).await?;
            let mut reply = Reply::new(self, context, *has_spoken);
            let prompt = Prompt { messages: &conversation.messages, ..frame };
            let finish = self.request_reply(model, &prompt, &mut reply, context).await;
            match &finish {
                Err(Error::Model(error)) if error.kind == ErrorKind::Overflow => {
                    reply.discard();
                    budget.recover(conversation, error).await?;
                    continue;
                }
                Err(Error::Model(error)) if error.kind == ErrorKind::Blind => {
                    reply.discard();
                    let (words, images) = conversation.unanswered_images();
                    // First, so that the session goes on even if nothing can describe them.
                    budget.drop_old_images(conversation)?;
                    let seen = self.describe(images, &words, model, context).await?;
                    conversation
                        .note(&format!("[The user attached images, which another model describes:]\n{seen}"))?;
                    continue;
                }
                _ => {}
            }
            *has_spoken |= !reply.text.is_empty();
            budget.calibrate(&conversation.messages, &finish);
            reply.message().map_or(Ok(()), |message| conversation.add(message))?;
            let ending = finish.as_ref().ok().copied().flatten();
            self.run_calls(&mut reply, ending, conversation, context, activity, &mut coach).await?;
            let goes_on = ending.is_some() && self.after_reply(&mut reply, model, conversation, context).await?;
            if !reply.calls.is_empty() {
                let notes = [finishing.after_calls().await, outdated.note(context).await];
                notes.iter().flatten().try_for_each(|note| conversation.note(note))?;
            }

            match finish? {
                None => return Ok(StopReason::Cancelled),
                Some(Finish::Filtered) => {
                    return refuse(tr!(
                        "The provider's content filter stopped the reply. Take the message back with /rewind, and try other words.",
                        "服务商的内容过滤中止了回复。请用 /rewind 收回这条消息，再换一种说法。"
                    ));
                }
                Some(Finish::Length) if reply.calls.is_empty() => {
                    return self.stop_at_limit(
                        tr!("The reply reached the model's limit on length.", "回复已达到模型的长度上限。"),
                        context,
                    );
                }
                Some(_) if self.course.lock().has_proposed => return Ok(StopReason::End),
                Some(_) => is_done = reply.calls.is_empty() && !goes_on,
            }
            if is_done && !*has_spoken && activity.is_empty() {
                self.notice(tr!(
                    "The model gave an empty reply. Try again, or try another model.",
                    "模型的回复为空。请重试，或换一个模型。"
                ));
            }
        }
    }

    /// A small model is given each objection as a new wish, since it cannot follow a conversation.
    async fn small_rounds(&self, task: &Task, desk: &mut Desk<'_>) -> Result<StopReason> {
        let Desk { model, context, conversation, activity, .. } = desk;
        let (mut finishing, mut text) = (Finishing::new(self, context), task.text.clone());
        loop {
            self.before_request(conversation, context).await?;
            let wish = Wish { text: &text, selection: task.selection.as_ref() };
            let stopped = self.work_small(wish, model, conversation, context, activity).await?;
            if stopped != StopReason::End {
                return Ok(stopped);
            }
            let Some(objection) = finishing.objection(activity).await else {
                return Ok(if self.cancel.is_cancelled() { StopReason::Cancelled } else { stopped });
            };
            conversation.note(&objection)?;
            text = format!("{}\n\n{objection}", task.text);
            if let Some(why) = self.limit_reached(&context.config.agent) {
                return self.stop_at_limit(why, context);
            }
        }
    }

    pub(crate) fn limit_reached(&self, limits: &AgentSettings) -> Option<String> {
        let meter = self.meter.lock();
        let used = &meter.turn;
        let tokens = used.input_tokens.saturating_sub(used.cached_tokens) + used.output_tokens;
        if limits.max_cost.is_some() && used.cost.is_none() && meter.rounds == 1 {
            self.notice(tr!(
                "max_cost cannot hold, since this model's price is unknown. Set its prices in config.toml.",
                "此模型的价格未知，max_cost 无法生效。请在 config.toml 中设置它的 prices。"
            ));
        }
        if meter.rounds >= limits.max_rounds.get() {
            Some(tr!(
                "Stopped after {} to the model.",
                "已向模型发出 {}，暂时停止。",
                count(meter.rounds as usize, Phrase("request", "次请求"))
            ))
        } else if limits.max_tokens.is_some_and(|most| tokens >= most.get()) {
            let tokens = usage::tokens(tokens);
            Some(tr!(
                "Stopped after {tokens} tokens, the limit for a turn.",
                "已用 {tokens} token，达到每轮上限，暂时停止。"
            ))
        } else {
            let cost =
                usage::dollars(Some(meter.spent).filter(|&cost| limits.max_cost.is_some_and(|most| cost >= most))?);
            Some(tr!("Stopped at {cost}, the limit for a turn.", "已花费 {cost}，达到每轮上限，暂时停止。"))
        }
    }

    fn stop_at_limit(&self, why: String, context: &Context) -> Result<StopReason> {
        // A plan or a task has its own way to go on.
        let is_chat = self.job.is_none() && context.author.origin.step.is_none();
        self.notice(if is_chat {
            tr!("{why} Say \"continue\" to go on.", "{why}发送“继续”即可接着做。")
        } else {
            why
        });
        Ok(StopReason::Limit)
    }
}
