//! Draws a turn's events. The reply goes to standard output, and everything else to standard error.

use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use emendo_protocol::{EventBody, StopReason, ToolStatus, TurnKind};

use crate::question;
use crate::style::{self, DIM, ERROR, GOOD, WARNING, inert, paint, paint_diff};

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Reply,
    Reasoning,
    Preview,
    Output,
}

pub struct Renderer {
    /// What is being streamed, and whether its last line is still open.
    streaming: Option<(Stream, bool)>,
    /// A live line is showing, to be wiped by what comes next.
    live: bool,
    on_screen: bool,
    reply_on_screen: bool,
    is_edit: bool,
}

impl Renderer {
    pub fn new() -> Self {
        let (on_screen, reply_on_screen) = (io::stderr().is_terminal(), io::stdout().is_terminal());
        Self { streaming: None, live: false, on_screen, reply_on_screen, is_edit: false }
    }

    pub fn draw(&mut self, event: &EventBody) -> io::Result<()> {
        match event {
            EventBody::TurnStarted { kind, .. } => self.is_edit = *kind == TurnKind::Edit,
            EventBody::AssistantTextDelta { text } => self.stream(Stream::Reply, text)?,
            EventBody::AssistantReasoningDelta { text } if self.on_screen => self.stream(Stream::Reasoning, text)?,
            EventBody::EditPreview { text, .. } if self.is_edit && !text.is_empty() => {
                self.stream(Stream::Preview, text)?
            }
            EventBody::EditPreview { path, .. } if self.is_edit => self.line(DIM, &format!("Rewriting {path}…"))?,
            EventBody::ToolStatusStart(call) | EventBody::ToolStatusUpdate(call) if self.on_screen => {
                self.settle()?;
                // Wrapping is off while it is drawn, so that it stays one line.
                write!(anstream::AutoStream::always(io::stderr()), "\x1b[?7l… {}\x1b[?7h", inert(&call.label))?;
                self.live = true;
            }
            EventBody::ToolOutput { text, .. } => {
                // The live line stays, as the heading of the output.
                if std::mem::take(&mut self.live) {
                    writeln!(io::stderr())?;
                }
                let lines = text.replace("\r\n", "\n").replace('\r', "\n");
                self.stream(Stream::Output, &anstream::adapter::strip_str(&lines).to_string())?;
            }
            EventBody::ToolStatusEnd(end) => {
                let (style, mark) = match end.status {
                    ToolStatus::Done => (GOOD, "✓"),
                    ToolStatus::Failed => (ERROR, "✗"),
                    ToolStatus::Cancelled => (WARNING, "–"),
                };
                self.settle()?;
                let why = end
                    .output
                    .lines()
                    .next()
                    .filter(|_| end.status != ToolStatus::Done)
                    .map(|why| format!(": {}", for_user(why)));
                let label = paint(DIM, &(end.call.label.clone() + &why.unwrap_or_default()));
                write!(
                    anstream::stderr(),
                    "{} {label}\n{}",
                    paint(style, mark),
                    paint_diff(end.diff.as_deref().unwrap_or_default())
                )?;
            }
            EventBody::PermissionRequest { title, detail, .. } => {
                self.line(WARNING, title)?;
                question::lines(detail).iter().for_each(|line| style::say(style::BOLD, line));
            }
            EventBody::Notice { text } => self.line(WARNING, text)?,
            EventBody::AssistantDone { stop_reason: StopReason::Cancelled } => self.line(WARNING, "Cancelled.")?,
            EventBody::AssistantDone { .. } | EventBody::AssistantError { .. } => self.settle()?,
            _ => {}
        }
        Ok(())
    }

    fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.settle()?;
        style::say(style, text);
        Ok(())
    }

    fn stream(&mut self, stream: Stream, mut text: &str) -> io::Result<()> {
        if self.streaming.is_none_or(|(current, _)| current != stream) {
            self.settle()?;
            // The break between two replies of a turn has been drawn in part already.
            if stream == Stream::Reply {
                text = text.strip_prefix('\n').unwrap_or(text);
            }
        }
        self.streaming = Some((stream, !text.ends_with('\n')));
        if stream != Stream::Reply {
            return write!(anstream::stderr(), "{}", paint(DIM, text));
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(if self.reply_on_screen { inert(text) } else { text.into() }.as_bytes())?;
        stdout.flush()
    }

    /// Leaves the cursor at the start of an empty line.
    fn settle(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.live) {
            write!(anstream::AutoStream::always(io::stderr()), "\r\x1b[2K")?;
        }
        match self.streaming.take() {
            Some((Stream::Reply, true)) => writeln!(io::stdout()),
            Some((_, true)) => writeln!(io::stderr()),
            _ => Ok(()),
        }
    }
}

/// After its first sentence, word of a declined call is advice for the model. Other failures go on to their cause.
fn for_user(text: &str) -> &str {
    let is_unquoted = |&end: &usize| text[..end].matches('"').count().is_multiple_of(2);
    let ends_sentence = |&end: &usize| text[..end].trim_end_matches('"').ends_with(['.', '?']);
    let end = text.match_indices(' ').map(|(end, _)| end).filter(ends_sentence).find(is_unquoted);
    end.map(|end| &text[..end]).filter(|first| first.to_lowercase().contains("declined")).unwrap_or(text)
}
