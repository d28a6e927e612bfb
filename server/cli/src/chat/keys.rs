//! What each key does in the chat.

use anyhow::Result;
use crossterm::event::KeyCode;
use emendo_locale::{SLASHES, tr};
use emendo_protocol::{Completion, Completions, Mode, Request, WithdrawParams};
use tokio::time::Instant;

use super::effects::Dialog;
use super::keyboard::Key;
use super::live::{Live, Purpose, Stage};
use super::menu::{Item, Menu};
use super::{is_own, is_quit};
use crate::style::{DIM, WARNING};

impl Live<'_, '_> {
    pub async fn press(&mut self, key: Key) -> Result<()> {
        use KeyCode::{BackTab, Enter, Esc, Tab, Up};
        let was_warned = std::mem::take(&mut self.was_warned);
        if let Some(Dialog::Review(walk)) = self.chat.dialog.take_if(|dialog| matches!(dialog, Dialog::Review(_))) {
            let typed = match &key {
                Key::Text(letter) if letter.chars().count() == 1 => letter,
                Key::Named(Esc) | Key::Ctrl('c' | 'd') => "q",
                _ => "",
            };
            return self.chat.walk_on(walk, typed).await;
        } else if self.press_in_completions(&key) || self.press_in_pick(&key) {
            return Ok(());
        }
        let (is_asking, is_empty) = (self.is_asking(), self.chat.draft.is_empty());
        let waiting_in =
            self.chat.session().filter(|session| !session.waiting.is_empty()).and(self.chat.current.clone());
        match (key, waiting_in) {
            (Key::Named(Enter), _) => self.submit(false).await?,
            (Key::Ctrl('s'), _) if !is_asking => self.submit(true).await?,
            (Key::Named(Esc) | Key::Ctrl('c'), _) if self.chat.dialog.is_some() => self.close_dialog(),
            (Key::Named(Esc), _) => self.turn_to_question(),
            (Key::Ctrl('c'), _) if is_asking => self.chat.terminal.cancel(&self.questions[0].session).await?,
            (Key::Ctrl('c'), _) if self.chat.is_running() => {
                self.chat.terminal.cancel(self.chat.current.as_deref().unwrap_or_default()).await?
            }
            (Key::Ctrl('c' | 'd'), _) if is_empty => self.leave(was_warned)?,
            (Key::Ctrl('c'), _) => self.chat.draft.clear(),
            (Key::Named(Up), Some(session_id)) if is_empty && !is_asking => {
                self.chat.terminal.request(Request::Withdraw(WithdrawParams { session_id, id: None })).await?;
            }
            (Key::Named(Tab), _) if !is_asking => self
                .start(Request::Complete(self.chat.input(self.chat.draft.before_cursor().into())), Purpose::Completion),
            (Key::Named(BackTab), _) if !is_asking => {
                self.chat.mode = match self.chat.mode {
                    Mode::Agent => Mode::Ask,
                    Mode::Ask => Mode::Plan,
                    Mode::Plan => Mode::Agent,
                };
                if let Some(session) = &self.chat.current {
                    self.chat.terminal.agent.choose_mode(session, self.chat.mode)?;
                }
            }
            (Key::Ctrl('o'), _) if !is_asking => self.chat.start_walk().await?,
            (Key::Ctrl('r'), _) if !is_asking => self.chat.recall(),
            (Key::Ctrl('g'), _) if !is_asking => self.chat.edit_draft().await?,
            (Key::Ctrl('l'), _) => self.chat.terminal.renderer.frame.get_or_insert_default().clear_screen(),
            #[cfg(unix)]
            (Key::Ctrl('z'), _) => {
                use rustix::process::{Signal, kill_current_process_group};
                self.chat.lend_terminal(async { kill_current_process_group(Signal::TSTP) }).await??
            }
            (key, _) => self.chat.draft.edit(&key),
        }
        self.chat.catch_up();
        Ok(())
    }

    /// One completion is inserted, and more are listed.
    pub fn offer(&mut self, Completions { replaces, items }: Completions) {
        let item = |Completion { label, detail, insert }| Item { label, detail, value: insert };
        let items: Vec<Item> = items.into_iter().map(item).collect();
        match &items[..] {
            [] if replaces.is_empty() => self.chat.draft.replace(0, "\t"),
            [] => {}
            [only, others @ ..] => {
                self.chat.draft.replace(replaces.len(), &only.value);
                let (length, has_more) = (only.value.len(), !others.is_empty());
                self.completions = has_more.then_some((Menu { items, selected: Some(0) }, length));
            }
        }
    }

    /// Whether the key was theirs. Any other closes the list.
    fn press_in_completions(&mut self, key: &Key) -> bool {
        let Some((mut menu, length)) = self.completions.take() else { return false };
        let Some(forward) = direction(key) else { return matches!(key, Key::Named(KeyCode::Enter | KeyCode::Esc)) };
        menu.step("", forward);
        let text = menu.chosen("").map(|item| item.value.clone()).unwrap_or_default();
        self.chat.draft.replace(length, &text);
        self.completions = Some((menu, text.len()));
        true
    }

    /// Whether the key was the list's.
    fn press_in_pick(&mut self, key: &Key) -> bool {
        let Some(Dialog::Pick { menu, .. } | Dialog::Recall(menu)) = &mut self.chat.dialog else { return false };
        match direction(key) {
            Some(forward) => menu.step(self.chat.draft.text(), forward),
            None if *key == Key::Named(KeyCode::Enter) => {}
            None => menu.selected = Some(0),
        }
        direction(key).is_some()
    }

    async fn submit(&mut self, steer: bool) -> Result<()> {
        let text = self.chat.draft.text().trim().to_owned();
        if let Some(dialog) = &self.chat.dialog {
            if let Some(command) = dialog.command(&text) {
                let (shown, is_recalled) = (dialog.shown(&command), matches!(dialog, Dialog::Recall(_)));
                self.close_dialog();
                match is_recalled {
                    true => self.chat.draft.replace(0, &command),
                    false => self.start(Request::Command(self.chat.input(command)), Purpose::Chosen(shown)),
                }
            }
            return Ok(());
        }
        let typed = self.chat.draft.take();
        if self.answer_question(&text).await? || text.is_empty() {
            return Ok(());
        }
        self.chat.draft.remember(&text);
        if is_quit(&text) {
            self.is_over = true;
        } else if is_own(&text, &["hunks"]) {
            self.chat.start_walk().await?;
        } else if text.starts_with(SLASHES) {
            self.chat.terminal.renderer.line(DIM, &format!("\n› {text}"))?;
            self.start(Request::Command(self.chat.input(text.clone())), Purpose::Typed { text, steer });
        } else {
            // Pasted code keeps the indentation of its first line.
            self.chat.send(if text.contains('\n') { typed.trim_end().into() } else { text }, None, steer).await?;
        }
        Ok(())
    }

    fn close_dialog(&mut self) {
        self.chat.dialog = None;
        self.chat.draft.take_all();
    }

    /// Sets the message aside to answer, or goes back from the reason to the choices.
    fn turn_to_question(&mut self) {
        let Some(asked) = self.questions.front_mut() else { return };
        match std::mem::replace(&mut asked.stage, Stage::Choosing) {
            Stage::Waiting => self.chat.set_draft_aside(),
            _ => self.chat.draft.clear(),
        }
    }

    /// Whether the line was an answer. Any other is a message or a command, and leaves the question open.
    async fn answer_question(&mut self, text: &str) -> Result<bool> {
        let Some(asked) = self.questions.front_mut() else { return Ok(false) };
        let own_words = asked
            .question
            .in_own_words(text)
            .filter(|_| !text.starts_with(SLASHES))
            .and(asked.question.choices.last().cloned());
        let (choice, reason) = match (&asked.stage, asked.question.chosen(text).cloned()) {
            (Stage::Choosing, None) if let Some(choice) = own_words => (choice, Some(text.to_owned())),
            (Stage::Explaining(choice), _) => (choice.clone(), Some(text.to_owned())),
            (Stage::Choosing, Some(choice)) if choice.prompt.is_some() => {
                asked.stage = Stage::Explaining(choice);
                return Ok(true);
            }
            (Stage::Choosing, Some(choice)) => (choice, None),
            _ => {
                asked.stage = Stage::Waiting;
                return Ok(false);
            }
        };
        let said = reason.as_ref().unwrap_or(&choice.label);
        self.chat.terminal.renderer.line(DIM, &format!("  → {said}"))?;
        let answer = Request::Answer(asked.question.answer(Some(&choice), reason));
        self.questions.pop_front();
        // These keys were no message, so the next question need not wait.
        self.quiet_at = Instant::now();
        self.chat.terminal.request(answer).await.map(|_| true)
    }

    fn leave(&mut self, was_warned: bool) -> Result<()> {
        self.is_over =
            was_warned || !self.chat.sessions.0.values().any(|session| session.is_running || session.has_tasks);
        if !self.is_over {
            self.was_warned = true;
            let warning = tr!(
                "A session is still working. Press the key again to stop it and leave.",
                "还有会话在运行。再按一次将停止它并退出。"
            );
            self.chat.terminal.renderer.line(WARNING, &warning)?;
        }
        Ok(())
    }
}

/// Whether the key goes forward in a list, if it moves in one at all.
fn direction(key: &Key) -> Option<bool> {
    match key {
        Key::Named(KeyCode::Tab | KeyCode::Down) | Key::Ctrl('r') => Some(true),
        Key::Named(KeyCode::BackTab | KeyCode::Up) => Some(false),
        _ => None,
    }
}
