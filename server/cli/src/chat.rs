//! The interactive chat.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use emendo_protocol::{
    ChatParams, HunkFilter, Mode, RedoParams, Request, Response, RewindParams, Rewound, SessionParams,
};

use crate::input::as_choice;
use crate::review::{apply, paint_file};
use crate::style::{self, DIM, ERROR, PLAIN};
use crate::terminal::Terminal;

const HELP: &str = "\
/changes              show the hunks that await review
/keep [HUNK...]       keep them all, or those named
/undo [HUNK...]       undo the last turn, or those named
/apply HUNK...        apply undone hunks again
/redo                 take back the last undo or rewind
/rewind               go back to an earlier message
/permissions [ID...]  list what you have allowed, or take those back
/ask /plan /agent     change mode; only agent mode can write
/new                  start a new session
/quit                 leave (or Ctrl+D); Ctrl+C stops a reply or clears the line";

struct Chat {
    session: Option<String>,
    mode: Mode,
}

impl Terminal {
    pub async fn chat(&mut self, session: Option<String>) -> Result<ExitCode> {
        let mut chat = Chat { session, mode: Mode::Agent };
        if let Some(session_id) = chat.session.clone() {
            self.request(Request::History(SessionParams { session_id })).await?;
        }
        style::say(DIM, &format!("Emendo in {}. /help lists the commands.", self.agent.workspace().root().display()));
        while let Some(line) = self.next_line(&chat).await {
            if matches!(line.as_str(), "/quit" | "/exit") {
                break;
            }
            self.input.remember(&line);
            if let Err(error) = self.take_line(line, &mut chat).await {
                style::say(ERROR, &error.to_string());
            }
        }
        if let Some(session) = chat.session {
            style::say(DIM, &format!("To go on: emendo --session {session}"));
        }
        Ok(if self.input.signals.is_ending { ExitCode::from(crate::INTERRUPTED) } else { ExitCode::SUCCESS })
    }

    async fn next_line(&mut self, chat: &Chat) -> Option<String> {
        self.catch_up();
        let status = if self.status.is_empty() { String::new() } else { format!(" ({})", self.status) };
        self.input.ask(&format!("{:?}{status}>", chat.mode).to_lowercase()).await
    }

    async fn take_line(&mut self, line: String, chat: &mut Chat) -> Result<()> {
        let mut words = line.split_whitespace();
        let Some(first) = words.next() else { return Ok(()) };
        let named = HunkFilter {
            hunk_ids: Some(words.map(String::from).collect::<Vec<_>>()).filter(|ids| !ids.is_empty()),
            ..HunkFilter::default()
        };
        match first {
            "/help" => style::say(PLAIN, HELP),
            "/changes" => self.show_changes(named).await?,
            "/keep" => drop(self.review(Request::Keep(named)).await?),
            "/apply" => drop(self.review(apply(named)).await?),
            "/undo" => drop(
                self.review(Request::Undo(HunkFilter { last_turn: Some(named.hunk_ids.is_none()), ..named })).await?,
            ),
            "/redo" => drop(self.review(Request::Redo(RedoParams::default())).await?),
            "/rewind" => self.rewind(chat.session.clone().context("There are no messages yet.")?).await?,
            "/new" => (chat.session, self.status) = (None, String::new()),
            "/permissions" => drop(self.permissions(chat.session.clone(), named.hunk_ids.unwrap_or_default()).await?),
            "/ask" | "/plan" | "/agent" => {
                chat.mode = serde_json::from_value(first[1..].into())?;
                self.send(line[first.len()..].trim(), chat).await?;
            }
            // A path starts with a slash too.
            _ if first.strip_prefix('/').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic())) => {
                bail!("There is no command {first}. /help lists them.");
            }
            _ => self.send(&line, chat).await?,
        }
        Ok(())
    }

    async fn send(&mut self, text: &str, chat: &mut Chat) -> Result<()> {
        if !text.is_empty() {
            let params = ChatParams {
                text: text.into(),
                session_id: chat.session.clone(),
                mode: Some(chat.mode),
                ..ChatParams::default()
            };
            chat.session = Some(self.turn(Request::Chat(params)).await?.turn.session_id);
        }
        Ok(())
    }

    async fn rewind(&mut self, session_id: String) -> Result<()> {
        let history = self.request(Request::History(SessionParams { session_id: session_id.clone() })).await?;
        let Response::History(history) = history else { bail!("No history came back.") };
        for (number, turn) in (1..).zip(&history.turns) {
            style::say(PLAIN, &format!("{number:3}  {}", turn.text.lines().next().unwrap_or_default()));
        }
        let Some(answer) = self.input.ask("Go back to before which message?").await.filter(|answer| !answer.is_empty())
        else {
            return Ok(());
        };
        let turn =
            as_choice(&answer).parse::<usize>().ok().and_then(|number| history.turns.get(number.checked_sub(1)?));
        let turn_id = turn.context("That is not one of the numbers, so nothing was changed.")?.turn_id.clone();
        let params = RewindParams { session_id, turn_id, files: Some(true), preview: Some(true) };

        let preview = self.rewound(params.clone()).await?;
        preview.files.iter().try_for_each(|file| style::print(&paint_file(file)))?;
        style::say(PLAIN, &preview.message);
        let answer =
            self.input.ask("Rewind the [c]hat alone, [b]oth chat and files, or [N]either?").await.unwrap_or_default();
        if let Some(files) =
            [("c", false), ("b", true)].iter().find(|choice| as_choice(&answer) == choice.0).map(|choice| choice.1)
        {
            style::say(
                PLAIN,
                &self.rewound(RewindParams { files: Some(files), preview: None, ..params }).await?.message,
            );
        }
        Ok(())
    }

    async fn rewound(&self, params: RewindParams) -> Result<Rewound> {
        let Response::Rewound(rewound) = self.request(Request::Rewind(params)).await? else {
            bail!("Nothing was rewound.")
        };
        Ok(rewound)
    }
}
