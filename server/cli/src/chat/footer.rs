//! Lays out the rows below the conversation: the running turn, what waits, the input and a line of hints.

use anstyle::Style;
use emendo_locale::{Phrase, count, tr};

use super::effects::Dialog;
use super::live::{Asked, Live, Purpose, Stage};
use crate::flow::anywhere;
use crate::frame::{self, Rows, columns, fit};
use crate::style::{self, BOLD, DIM, PLAIN, WARNING, inert, paint};
use crate::walk::Walk;

impl Live<'_, '_> {
    pub fn rows(&self) -> Rows {
        let (chat, width) = (&self.chat, frame::size().0);
        let mut painted = Vec::new();
        let add =
            |painted: &mut Vec<String>, style: Style, text: &str| painted.extend(anywhere(&paint(style, text), width));
        let asked = self.questions.front();
        if chat.is_running() && asked.is_none_or(|asked| Some(&asked.session) != chat.current.as_ref()) {
            painted = chat.terminal.renderer.live_rows(width);
        }
        painted.extend(chat.terminal.renderer.work.rows(width));
        if let Some(asked) = asked {
            self.reminder(asked).inspect(|reminder| add(&mut painted, WARNING, reminder));
            add(&mut painted, if asked.stage == Stage::Choosing { PLAIN } else { DIM }, &asked.question.menu());
        }
        if let Some(Purpose::Typed { text: command, .. } | Purpose::Chosen(command)) =
            self.pending.as_ref().map(|pending| &pending.purpose)
        {
            painted.push(fit(&format!("… {command}"), width));
        }
        painted.push(String::new());
        for waiting in chat.session().iter().flat_map(|session| &session.waiting) {
            let kind = if waiting.steer { Phrase("steering", "插话") } else { Phrase("queued", "排队") };
            painted.push(paint(DIM, &fit(&format!("↳ {kind} · {}", waiting.text), width)));
        }
        if !chat.piped.is_empty() {
            let lines = count(chat.piped.lines().count(), Phrase("line", "行"));
            let note = tr!(
                "↳ Your message will go with the piped text ({lines})",
                "↳ 管道传入的文本（{lines}）将随消息一起发送"
            );
            painted.push(paint(DIM, &fit(&note, width)));
        }
        if let Some(Dialog::Pick { title, .. }) = &chat.dialog {
            add(&mut painted, BOLD, title);
        }

        let input = self.input_rows(width);
        let cursor = (painted.len() + input.cursor.0, input.cursor.1);
        painted.extend(input.painted);
        if let Some(Dialog::Pick { menu, .. }) = &chat.dialog {
            painted.extend(menu.rows(chat.draft.text(), true, width));
        } else if let Some(Dialog::Recall(menu)) = &chat.dialog {
            painted.extend(menu.rows(chat.draft.text(), false, width));
        } else if let Some((menu, _)) = &self.completions {
            painted.extend(menu.rows("", false, width));
        }
        painted.push(paint(DIM, &fit(&self.hints(), width)));
        Rows { painted, cursor }
    }

    /// What is asked, if it may be out of sight.
    fn reminder(&self, Asked { question, shown_at, .. }: &Asked) -> Option<String> {
        let is_last = *shown_at == self.chat.terminal.renderer.frame.as_ref().map(|frame| frame.additions);
        question.reminder().or_else(|| (!is_last).then(|| format!("{}\n  {}", question.title, question.detail.trim())))
    }

    fn input_rows(&self, width: usize) -> Rows {
        let (style, prompt) = match self.stage() {
            Some(Stage::Choosing) => (WARNING.bold(), self.questions[0].question.prompt().into()),
            Some(Stage::Explaining(choice)) => (WARNING.bold(), choice.prompt.clone().unwrap_or_default()),
            _ => (BOLD, self.chat.prompt()),
        };
        let prompt = fit(&prompt, width * 2 / 3);
        let is_secret = matches!(self.chat.dialog, Some(Dialog::Ask { secret: true, .. }));
        let shown = |text: &str| if is_secret { "*".repeat(text.chars().count()) } else { inert(text).into() };
        // The last column is left for the cursor.
        let (indent, room) = (columns(&prompt) + 1, width.saturating_sub(columns(&prompt) + 2));
        let before = anywhere(&shown(self.chat.draft.before_cursor()), room);
        let cursor = (before.len() - 1, indent + before.last().map_or(0, |row| columns(row)));
        let starts = [paint(style, &prompt) + " "].into_iter().chain(std::iter::repeat(" ".repeat(indent)));
        Rows {
            painted: starts
                .zip(anywhere(&shown(self.chat.draft.text()), room))
                .map(|(start, row)| start + &row)
                .collect(),
            cursor,
        }
    }

    fn hints(&self) -> String {
        let chat = &self.chat;
        match (&chat.dialog, self.stage()) {
            (Some(Dialog::Review(_)), _) => Walk::keys(),
            (Some(Dialog::Pick { .. } | Dialog::Recall(_)), _) => {
                tr!(
                    "↑↓ move · type to filter · Enter choose · Esc cancel",
                    "↑↓ 移动 · 输入以筛选 · Enter 选择 · Esc 取消"
                )
            }
            (Some(_), _) | (_, Some(Stage::Explaining(_))) => tr!("Enter confirm · Esc back", "Enter 确认 · Esc 返回"),
            _ if self.completions.is_some() => tr!("Tab next · Enter accept", "Tab 下一项 · Enter 采用"),
            (_, Some(Stage::Choosing)) => self.questions[0].question.hint(),
            (_, Some(Stage::Waiting)) => tr!("Esc sets your message aside to answer", "按 Esc 暂存消息，先回答请求"),
            _ if chat.is_running() => {
                let has_waiting = chat.session().is_some_and(|session| !session.waiting.is_empty());
                let withdraw = if has_waiting { tr!("↑ take back", "↑ 撤回") } else { String::new() };
                let keys = tr!("Enter queue · Ctrl+S steer · Ctrl+C stop", "Enter 排队 · Ctrl+S 插话 · Ctrl+C 停止");
                style::dotted([&withdraw, &keys, &self.elsewhere()])
            }
            _ => {
                let info = &chat.terminal.renderer.info;
                let keys = tr!(
                    "Tab completes / and @ · Ctrl+J new line · Shift+Tab mode",
                    "Tab 补全 / 和 @ · Ctrl+J 换行 · Shift+Tab 切换模式"
                );
                let review = match chat.pending_hunks.values().sum() {
                    0 => String::new(),
                    hunks => tr!("Ctrl+O reviews {}", "Ctrl+O 审阅 {}", count(hunks, Phrase("hunk", "个修改块"))),
                };
                match info.title.is_empty() {
                    true => style::dotted([&review, &self.elsewhere(), &info.model, &keys]),
                    false => style::dotted([&review, &self.elsewhere(), &info.title, &info.model]),
                }
            }
        }
    }

    fn elsewhere(&self) -> String {
        let others = self.chat.sessions.0.iter().filter(|(id, _)| self.chat.current.as_ref() != Some(id));
        match others.filter(|(_, session)| session.is_running).count() {
            0 => String::new(),
            1 => tr!("1 other session is working", "另有 1 个会话在运行"),
            count => tr!("{count} other sessions are working", "另有 {count} 个会话在运行"),
        }
    }
}
