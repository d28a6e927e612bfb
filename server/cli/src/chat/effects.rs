//! Carries out what a slash command asks for.

use std::path::Path;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use emendo_locale::tr;
use emendo_protocol::{Effect, HunkFilter, PickOption};

use super::Chat;
use super::menu::{Item, Menu};
use crate::args::Start;
use crate::frame::Rows;
use crate::markdown::paint_markdown;
use crate::style::{BOLD, DIM, paint};
use crate::walk::Walk;

pub enum Dialog {
    Pick {
        title: String,
        menu: Menu,
    },
    Ask {
        prompt: String,
        command: String,
        secret: bool,
    },
    /// Of earlier messages, one of which goes in the input.
    Recall(Menu),
    Review(Walk),
}

impl Dialog {
    pub fn prompt(&self) -> String {
        match self {
            Self::Pick { .. } => tr!("choose>", "选择>"),
            Self::Ask { prompt, .. } => format!("{prompt}>"),
            Self::Recall(_) => tr!("history>", "历史>"),
            Self::Review(walk) => walk.prompt(),
        }
    }

    /// The command as the screen may show it.
    pub fn shown(&self, whole: &str) -> String {
        if let Self::Ask { command, secret: true, .. } = self { command.clone() } else { whole.into() }
    }

    /// The command that an answer runs, if any.
    pub fn command(&self, typed: &str) -> Option<String> {
        match self {
            Self::Review(_) => None,
            Self::Pick { menu, .. } | Self::Recall(menu) => menu.chosen(typed).map(|item| item.value.clone()),
            Self::Ask { command, .. } => (!typed.is_empty()).then(|| format!("{command} {typed}")),
        }
    }
}

impl Chat<'_> {
    pub(super) async fn carry_out(&mut self, effects: Vec<Effect>, steer: bool) -> Result<()> {
        for effect in effects {
            match effect {
                Effect::Show { text } => self.terminal.renderer.print(&paint_markdown(&text))?,
                Effect::Pick { title, options } => self.pick(title, options)?,
                Effect::Ask { prompt, value, command, secret } => {
                    self.begin(Dialog::Ask { prompt, command, secret });
                    if self.keyboard.is_some() {
                        self.draft.put_above(&value);
                    }
                }
                Effect::OpenSession { session_id: None } if self.is_private => {
                    let session = self.terminal.prepare(Start { private: true, ..Start::default() }).await?;
                    self.open_session(session).await?
                }
                Effect::OpenSession { session_id } => self.open_session(session_id).await?,
                Effect::SetMode { mode } => self.mode = mode,
                Effect::Draft { text, .. } => self.give_back(text)?,
                Effect::Send { text, images } => self.send(text, images, steer).await?,
                // An editor would show a picture's source, and the chat has its path.
                Effect::OpenFile { uri } if uri.ends_with(".svg") => {}
                Effect::OpenFile { uri } => self.open_file(&uri).await?,
                Effect::ShowStep { step_id } => self.show_step(step_id).await?,
                Effect::Turn { session_id, .. } => self.current = Some(session_id),
            }
        }
        Ok(())
    }

    async fn show_step(&mut self, step: String) -> Result<()> {
        let filter = HunkFilter { session_id: self.current.clone(), step_id: Some(step), ..HunkFilter::default() };
        let files = self.terminal.changes(filter).await?;
        if files.is_empty() {
            self.terminal.renderer.line(DIM, &tr!("That step has changed no file.", "该步骤没有修改任何文件。"))?;
        }
        Ok(files.iter().try_for_each(|file| self.terminal.renderer.print(&crate::review::paint_file(file)))?)
    }

    fn pick(&mut self, title: String, options: Vec<PickOption>) -> Result<()> {
        let item = |PickOption { label, detail, command }| Item { label, detail, value: command };
        let menu = Menu { items: options.into_iter().map(item).collect(), selected: self.keyboard.as_ref().map(|_| 0) };
        if self.keyboard.is_none() {
            self.terminal.renderer.write(&format!("{}\n{}", paint(BOLD, &title), menu.listing()))?;
        }
        self.begin(Dialog::Pick { title, menu });
        Ok(())
    }

    pub(super) fn recall(&mut self) {
        let item = |text: &String| Item { label: text.clone(), detail: String::new(), value: text.clone() };
        let items = self.draft.history().iter().rev().map(item).collect();
        self.begin(Dialog::Recall(Menu { items, selected: Some(0) }));
    }

    /// Lets the user write the message in their editor.
    pub(super) async fn edit_draft(&mut self) -> Result<()> {
        let editor = editor()
            .with_context(|| tr!("Set EDITOR to write a message there.", "请先设置 EDITOR，再用它编写消息。"))?;
        let path = tempfile::Builder::new().prefix("emendo-").suffix(".md").tempfile()?.into_temp_path();
        std::fs::write(&path, self.draft.text())?;
        if self.run_editor(&editor, &path).await?.success()
            && let Some(text) = emendo_workspace::text_of(&std::fs::read(&path)?)
        {
            self.draft.clear();
            self.draft.replace(0, text.replace("\r\n", "\n").trim_end());
        }
        Ok(())
    }

    pub(super) fn begin(&mut self, dialog: Dialog) {
        self.set_draft_aside();
        self.dialog = Some(dialog);
    }

    pub(super) fn set_draft_aside(&mut self) {
        self.set_aside.extend(self.draft.take_all());
    }

    /// Opens the file in the user's editor, or names it if they have set none.
    async fn open_file(&mut self, uri: &str) -> Result<()> {
        let path = emendo_workspace::named_path(uri)?;
        let Some(editor) = editor().filter(|_| self.keyboard.is_some()) else {
            let said = tr!(
                "Open {}, or set EDITOR to have it opened.",
                "请打开 {}，或设置 EDITOR 以自动打开。",
                path.display()
            );
            return Ok(self.terminal.renderer.line(DIM, &said)?);
        };
        let status = self.run_editor(&editor, &path).await;
        self.terminal.agent.did_save(uri);
        status.map(drop)
    }

    async fn run_editor(&mut self, editor: &str, path: &Path) -> Result<ExitStatus> {
        let mut words = if Path::new(editor).is_file() { vec![editor] } else { editor.split(' ').collect() };
        let mut command = tokio::process::Command::new(words.remove(0));
        command.args(words).arg(path);
        let status = self.lend_terminal(async { command.status().await }).await?;
        status.with_context(|| tr!("Cannot start your editor, {editor}.", "无法启动编辑器 {editor}。"))
    }

    /// Leaves the screen and the keyboard to another program while `work` runs.
    pub(super) async fn lend_terminal<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        self.terminal.renderer.frame.iter_mut().try_for_each(|frame| frame.draw(Rows::default()))?;
        self.keyboard.iter_mut().for_each(|keyboard| keyboard.release());
        let outcome = work.await;
        self.keyboard.iter_mut().try_for_each(|keyboard| keyboard.take())?;
        Ok(outcome)
    }
}

fn editor() -> Option<String> {
    ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|set| !set.is_empty()))
}
