//! What the code actions do.

use std::sync::Arc;

use emendo_agent::door::markdown::{self, aside, escaped};
use emendo_agent::{Approvals, Error};
use emendo_locale::tr;
use emendo_protocol::{
    AnswerParams, ChatParams, EditParams, Effect, HunkFilter, InputParams, Mode, Request, Response, Review, Selection,
    SessionParams,
};
use emendo_workspace::{byte_range, path_of};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tower_lsp_server::gen_lsp_types::MessageType;
use tower_lsp_server::jsonrpc;

use super::{Aim, Chat, Followed, Place};
use crate::anchor::Anchor;
use crate::methods::ShowDocument;
use crate::server::{failed, from_json};

pub(crate) const COMMANDS: [&str; 12] = [
    "emendo.edit",
    "emendo.chat",
    "emendo.plan",
    "emendo.command",
    "emendo.apply",
    "emendo.keep",
    "emendo.undo",
    "emendo.conversation",
    "emendo.send",
    "emendo.answer",
    "emendo.cancel",
    "emendo.forget",
];

type Outcome<T = ()> = emendo_agent::Result<T>;

impl Chat {
    /// Starts the command. Emacs stands still until it has its answer, so only a review is given back to wait for.
    pub fn execute(self: &Arc<Self>, command: &str, argument: Value) -> jsonrpc::Result<Option<JoinHandle<()>>> {
        let chat = self.clone();
        match command {
            "emendo.apply" | "emendo.keep" | "emendo.undo" => {
                let request = from_json(json!({"method": command.replace('.', "/"), "params": argument}))?;
                return Ok(Some(tokio::spawn(chat.review(request))));
            }
            "emendo.edit" | "emendo.chat" | "emendo.plan" => {
                let (_, place) = self.place(from_json(argument)?).map_err(failed)?;
                let advice = tr!(
                    "Write your message about {} in emendo.md.",
                    "请在 emendo.md 中输入关于 {} 的消息。",
                    place.name
                );
                self.update(|state, _| {
                    state.aim = Some(if command == "emendo.edit" { Aim::Edit(place) } else { Aim::Chat(place) });
                    state.mode = if command == "emendo.plan" { Mode::Plan } else { state.mode };
                });
                self.reveal(Some(advice));
            }
            "emendo.command" => {
                let InputParams { text, selection, .. } = from_json(argument)?;
                let selection = selection.map(|selection| self.place(selection)).transpose().map_err(failed)?;
                self.reveal(None);
                self.update(|state, _| state.options.clear());
                self.spawn(None, async move { chat.command(text, selection.map(|found| found.0), false).await });
            }
            "emendo.conversation" => self.show(),
            "emendo.send" => self.send(argument["steer"] == true),
            "emendo.answer" => self.answer(from_json(argument)?),
            "emendo.cancel" => {
                let state = self.state.lock();
                for (session, _) in state.followed.iter().filter(|(_, followed)| followed.is_working) {
                    drop(self.request(Request::Cancel(SessionParams { session_id: session.clone() })));
                }
            }
            "emendo.forget" => self.update(|state, _| state.aim = None),
            _ => {
                let message = tr!("Emendo has no command {command}.", "Emendo 没有 {command} 这条命令。");
                return Err(jsonrpc::Error::invalid_params(message));
            }
        }
        Ok(None)
    }

    pub(super) fn request(&self, request: Request) -> impl Future<Output = Outcome<Response>> + use<> {
        self.agent.handle(request, Approvals::Ask)
    }

    fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    /// Helix shows no error of a command, so a failure is told and written. The `draft` then goes back.
    fn spawn(self: &Arc<Self>, draft: Option<String>, work: impl Future<Output = Outcome> + Send + 'static) {
        let chat = self.clone();
        tokio::spawn(async move {
            let Err(error) = work.await else { return };
            chat.update(|_, page| {
                page.add(&aside(&error.to_string()));
                draft.inspect(|draft| page.give_back(draft));
            });
            chat.tell(MessageType::Error, error.to_string());
        });
    }

    fn show(self: &Arc<Self>) {
        let chat = self.clone();
        tokio::spawn(async move {
            if let Err(advice) = chat.file.show(chat.agent.workspace()).await {
                chat.tell(MessageType::Warning, advice);
            }
        });
    }

    /// An editor does not say which buffers are in sight, and Helix would open one more split each time.
    fn reveal(self: &Arc<Self>, advice: Option<String>) {
        match advice {
            _ if !self.file.is_open() => self.show(),
            Some(advice) => self.tell(MessageType::Info, advice),
            None => {}
        }
    }

    fn text_of(&self, uri: &str) -> Outcome<String> {
        Ok(self.agent.workspace().read(&path_of(uri)?)?.unwrap_or_default())
    }

    /// With nothing selected, Helix gives the character at the cursor and Emacs the word.
    fn place(&self, Selection { uri, mut range }: Selection) -> Outcome<(Selection, Place)> {
        let text = self.text_of(&uri)?;
        let selected = &text[byte_range(&text, range)];
        if selected.len() == 1 || selected == "\r\n" || !selected.contains(char::is_whitespace) {
            range.end = range.start;
        }
        let (first, last) = (range.start.line + 1, range.end.line + u32::from(range.end.character > 0));
        let file = self.agent.workspace().name(&path_of(&uri)?);
        let name = if last > first { format!("{file}:{first}-{last}") } else { format!("{file}:{first}") };
        Ok((Selection { uri: uri.clone(), range }, Place { uri, anchor: Anchor::new(&text, range), name }))
    }

    fn find(&self, Place { uri, anchor, name }: &Place) -> Outcome<Selection> {
        let range = anchor.find(&self.text_of(uri)?).ok_or_else(|| {
            Error::Refused(tr!(
                "{name} has changed since you chose it, so nothing was sent. Choose it again.",
                "{name} 在选定之后已有改动，因此消息未发送。请重新选择。"
            ))
        })?;
        Ok(Selection { uri: uri.clone(), range })
    }

    async fn review(self: Arc<Self>, request: Request) {
        match self.request(request).await {
            Ok(Response::Reviewed(done)) if done.conflicts.is_empty() => self.tell(MessageType::Info, done.message),
            Ok(Response::Reviewed(done)) => self.tell(MessageType::Warning, done.message),
            Ok(_) => {}
            Err(error) => self.tell(MessageType::Error, error.to_string()),
        }
    }

    fn send(self: &Arc<Self>, steer: bool) {
        let taken = self.update(|state, page| {
            let draft = Some(page.take_draft()).filter(|draft| !draft.is_empty())?;
            state.options.clear();
            Some((draft, state.aim.take()))
        });
        let Some((text, aim)) = taken else {
            let advice = tr!("Write your message below Emendo's marker first.", "请先在 Emendo 的标记下方输入消息。");
            return self.tell(MessageType::Warning, advice);
        };
        let chat = self.clone();
        self.spawn(Some(text.clone()), async move {
            match aim {
                Some(Aim::Edit(place)) => chat.edit(place, text).await,
                Some(Aim::Chat(place)) => chat.command(text, Some(chat.find(&place)?), steer).await,
                Some(Aim::Line { command, .. }) => chat.command(format!("{command} {text}"), None, steer).await,
                None => chat.command(text, None, steer).await,
            }
        });
    }

    fn answer(self: &Arc<Self>, mut answer: AnswerParams) {
        let choice = {
            let state = self.state.lock();
            let choices = state.asked.iter().filter(|asked| asked.id == answer.id).flat_map(|asked| &asked.choices);
            choices.into_iter().find(|choice| choice.id == answer.choice).cloned().unwrap_or_default()
        };
        if let Some(prompt) = choice.prompt {
            answer.text = Some(self.file.page().take_draft()).filter(|words| !words.is_empty());
            if answer.text.is_none() {
                let advice = tr!(
                    "{prompt} · Write it below the marker, and choose this again.",
                    "{prompt} · 请先写在标记下方，再选择此项。"
                );
                return self.tell(MessageType::Warning, advice);
            }
        }
        // Written first, so that it stands above what comes of it.
        if !choice.label.is_empty() {
            self.file.page().add(&aside(&format!("→ {}", answer.text.as_ref().unwrap_or(&choice.label))));
        }
        let (words, answered) = (answer.text.clone(), self.request(Request::Answer(answer)));
        self.spawn(words, async { answered.await.map(drop) });
    }

    /// It has a session of its own, so that it need not wait for the chat's.
    async fn edit(&self, place: Place, instruction: String) -> Outcome {
        let (Selection { uri, range }, session) = (self.find(&place)?, self.agent.new_session()?);
        self.update(|state, page| {
            state.followed.insert(session.clone(), Followed { is_edit: true, ..Followed::default() });
            page.add(&tr!("## Edit {}", "## 修改 {}", escaped(&place.name)));
        });
        // Such an editor cannot draw a proposal, so the edit is made and can be undone.
        let params = EditParams { uri, range, instruction, session_id: Some(session), review: Some(Review::After) };
        self.request(Request::Edit(params)).await.map(drop)
    }

    /// The current session and mode. Events are only followed once the session is known, so it is made first.
    fn current(&self) -> Outcome<(Option<String>, Mode)> {
        let mut state = self.state.lock();
        if state.session.is_none() {
            let session = self.agent.new_session()?;
            state.followed.insert(session.clone(), Followed::default());
            state.session = Some(session);
        }
        Ok((state.session.clone(), state.mode))
    }

    /// Any input: the agent tells a command from a message.
    async fn command(&self, text: String, selection: Option<Selection>, steer: bool) -> Outcome {
        let (session_id, mode) = self.current()?;
        let input = InputParams { text, session_id, selection: selection.clone(), mode: Some(mode) };
        let Response::Effects(answer) = self.request(Request::Command(input)).await? else { return Ok(()) };
        for effect in answer.effects {
            self.carry_out(effect, &selection, steer).await?;
        }
        Ok(())
    }

    async fn carry_out(&self, effect: Effect, selection: &Option<Selection>, steer: bool) -> Outcome {
        match effect {
            Effect::Show { text } => self.file.page().add(&markdown::closed(&text)),
            Effect::Pick { title, options } => self.update(|state, page| {
                let how = tr!("Choose with a code action.", "请用代码操作选择。");
                page.add(&format!("**{}**\n\n{}\n\n{}", escaped(&title), markdown::numbered(&options), aside(&how)));
                state.options = options;
            }),
            Effect::Ask { command, secret: true, .. } => self.file.page().add(&markdown::key_elsewhere(&command)),
            Effect::Ask { prompt, value, command, .. } => self.update(|state, page| {
                page.add(&format!("**{}**", escaped(&prompt)));
                if !value.is_empty() {
                    page.give_back(&value);
                }
                state.aim = Some(Aim::Line { prompt, command });
            }),
            Effect::OpenSession { session_id: None } => self.open_session(None),
            Effect::OpenSession { session_id: Some(session_id) } => {
                let params = emendo_protocol::HistoryParams::whole(session_id.clone());
                if let Response::History(history) = self.request(Request::History(params)).await? {
                    self.open_session(Some((session_id, *history)));
                }
            }
            Effect::SetMode { mode } => self.update(|state, _| state.mode = mode),
            Effect::Draft { text, .. } => self.file.page().give_back(&text),
            Effect::Send { text, images } => {
                let ((session_id, mode), selection) = (self.current()?, selection.clone());
                let params = ChatParams {
                    text,
                    session_id,
                    mode: Some(mode),
                    selection,
                    images,
                    steer: Some(steer),
                    ..ChatParams::default()
                };
                self.request(Request::Chat(params)).await?;
            }
            Effect::OpenFile { uri } => {
                let shown = self.client.send_request::<ShowDocument>(json!({"uri": uri})).await;
                if !shown.is_ok_and(|answer| answer["success"] == true) {
                    self.file.page().add(&aside(&tr!("Open {}.", "请打开 {}。", path_of(&uri)?.display())));
                }
            }
            Effect::ShowStep { step_id } => {
                let filter =
                    HunkFilter { session_id: self.current()?.0, step_id: Some(step_id), ..HunkFilter::default() };
                if let Response::Changes(changes) = self.request(Request::Changes(filter)).await? {
                    self.file.page().add(&markdown::changes(&changes.files));
                }
            }
            Effect::Turn { .. } => {}
        }
        Ok(())
    }
}
