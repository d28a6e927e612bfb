//! Draws a turn's events. The reply goes to standard output, and everything else to standard error.

use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use emendo_locale::tr;
use emendo_protocol::{EventBody, SessionInfo, StopReason, Todo, TodoStatus, ToolEnd, ToolStatus, TurnKind};

use crate::frame::{Frame, fit, wrap};
use crate::style::{self, ACCENT, DIM, ERROR, GOOD, PLAIN, WARNING, inert, paint, paint_diff};

/// Of a line that is still growing, no more than this can be on any screen.
const OPEN_LINE_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Reply,
    Reasoning,
    Preview,
    Output,
}

impl Stream {
    fn style(self) -> Style {
        if self == Self::Reply { PLAIN } else { DIM }
    }
}

#[derive(Default)]
pub struct Renderer {
    /// In the chat, where the user types below the output. Without it, all is written at once.
    pub frame: Option<Frame>,
    pub info: SessionInfo,
    /// What is being streamed, and whether its last line is still open.
    streaming: Option<(Stream, bool)>,
    /// That line, which stays in the frame's rows until it is whole.
    open_line: String,
    /// What a tool is doing.
    live: Option<String>,
    todos: Vec<Todo>,
    /// The turn has made a request.
    has_used: bool,
    on_screen: bool,
    reply_on_screen: bool,
    is_edit: bool,
}

impl Renderer {
    pub fn new() -> Self {
        Self { on_screen: io::stderr().is_terminal(), reply_on_screen: io::stdout().is_terminal(), ..Self::default() }
    }

    pub fn draw(&mut self, event: &EventBody) -> io::Result<()> {
        match event {
            EventBody::TurnStarted { kind, text, .. } => {
                self.is_edit = *kind == TurnKind::Edit;
                match kind {
                    TurnKind::Compact => self.set_live(tr!("Compacting the conversation", "正在压缩对话"))?,
                    TurnKind::Chat if self.frame.is_some() => self.message(text)?,
                    _ => {}
                }
            }
            EventBody::Steered { text } => self.message(text)?,
            EventBody::AssistantTextDelta { text } => self.stream(Stream::Reply, text)?,
            EventBody::AssistantReasoningDelta { text } if self.on_screen => self.stream(Stream::Reasoning, text)?,
            EventBody::EditPreview { text, .. } if self.is_edit && !text.is_empty() => {
                self.stream(Stream::Preview, text)?
            }
            EventBody::EditPreview { path, .. } if self.is_edit => {
                self.line(DIM, &tr!("Rewriting {path}…", "正在改写 {path}…"))?
            }
            EventBody::ToolStatusStart(call) | EventBody::ToolStatusUpdate(call) => {
                self.set_live(call.label.clone())?
            }
            EventBody::ToolOutput { text, .. } => {
                // The live line stays, as the heading of the output.
                if let Some(label) = self.live.clone() {
                    self.line(PLAIN, &format!("… {label}"))?;
                }
                let lines = text.replace("\r\n", "\n").replace('\r', "\n");
                self.stream(Stream::Output, &lines)?;
            }
            EventBody::ToolStatusEnd(end) => {
                self.write(&paint_call(end))?;
                self.live = None;
            }
            EventBody::TodoUpdated { items } => {
                self.todos = items.clone();
                if self.frame.is_none() {
                    self.settle_todos()?;
                }
            }
            EventBody::Notice { text } => self.line(WARNING, text)?,
            EventBody::SessionUpdated(info) => self.info = info.clone(),
            EventBody::Usage(report) => (self.info.usage, self.has_used) = (report.text.clone(), true),
            EventBody::AssistantDone { stop_reason } => {
                self.settle_todos()?;
                if *stop_reason == StopReason::Cancelled {
                    self.line(WARNING, &tr!("Cancelled.", "已取消。"))?;
                }
                self.end_turn()?;
            }
            EventBody::AssistantError { message } => {
                self.settle_todos()?;
                self.line(ERROR, message)?;
                self.end_turn()?;
            }
            _ => {}
        }
        Ok(())
    }

    /// What the user said.
    pub fn message(&mut self, text: &str) -> io::Result<()> {
        self.write(&format!("\n{}\n\n", paint(ACCENT, &format!("▌ {}", text.replace('\n', "\n▌ ")))))
    }

    pub fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.write(&(paint(style, text) + "\n"))
    }

    /// Whole lines, already painted.
    pub fn write(&mut self, painted: &str) -> io::Result<()> {
        self.settle()?;
        match &mut self.frame {
            Some(frame) => frame.add(painted),
            None => anstream::stderr().write_all(painted.as_bytes())?,
        }
        Ok(())
    }

    /// As [`Self::write`], for a command's result.
    pub fn print(&mut self, painted: &str) -> io::Result<()> {
        self.settle()?;
        if self.reply_on_screen { self.write(painted) } else { style::print(painted) }
    }

    /// Drops what belongs to the session that was shown.
    pub fn leave_session(&mut self) -> io::Result<()> {
        self.settle()?;
        (self.info, self.todos, self.has_used, self.live) = Default::default();
        Ok(())
    }

    /// The frame's rows for a turn that is running.
    pub fn live_rows(&self, width: usize) -> Vec<String> {
        let mut rows = match self.streaming {
            Some((_, false)) => Vec::new(),
            Some((stream, true)) => {
                let start = self.open_line.floor_char_boundary(self.open_line.len().saturating_sub(OPEN_LINE_BYTES));
                wrap(&self.open_line[start..], width).iter().map(|row| paint(stream.style(), row)).collect()
            }
            None => {
                let label = self.live.clone().unwrap_or_else(|| tr!("Working", "正在处理"));
                vec![fit(&format!("… {label}"), width)]
            }
        };
        rows.extend(self.todos.first().map(|_| String::new()));
        rows.extend(self.todos.iter().map(todo_line).map(|(style, line)| paint(style, &fit(&line, width))));
        rows
    }

    fn set_live(&mut self, label: String) -> io::Result<()> {
        if self.on_screen {
            self.settle()?;
            if self.frame.is_none() {
                // Wrapping is off while it is drawn, so that it stays one line.
                write!(anstream::AutoStream::always(io::stderr()), "\x1b[?7l… {}\x1b[?7h", inert(&label))?;
            }
            self.live = Some(label);
        }
        Ok(())
    }

    fn settle_todos(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.todos).iter().map(todo_line).try_for_each(|(style, line)| self.line(style, &line))
    }

    fn end_turn(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.has_used) && self.on_screen {
            self.line(DIM, &style::dotted([&self.info.model, &self.info.usage]))?;
        }
        self.settle()?;
        self.live = None;
        Ok(())
    }

    fn stream(&mut self, stream: Stream, mut text: &str) -> io::Result<()> {
        if self.streaming.is_none_or(|(current, _)| current != stream) {
            self.settle()?;
            self.live = None;
            // The break between two replies of a turn has been drawn in part already.
            if stream == Stream::Reply {
                text = text.strip_prefix('\n').unwrap_or(text);
            }
        }
        if text.is_empty() {
            return Ok(());
        }
        self.streaming = Some((stream, !text.ends_with('\n')));
        self.put(stream, text)
    }

    fn put(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        let is_redirected = stream == Stream::Reply && !self.reply_on_screen;
        if let Some(frame) = self.frame.as_mut().filter(|_| !is_redirected) {
            let (whole, open) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
            if !whole.is_empty() {
                frame.add(&paint(stream.style(), &(std::mem::take(&mut self.open_line) + whole)));
            }
            self.open_line += open;
            Ok(())
        } else if stream == Stream::Reply {
            let mut stdout = io::stdout().lock();
            stdout.write_all(if is_redirected { text.into() } else { inert(text) }.as_bytes())?;
            stdout.flush()
        } else {
            write!(anstream::stderr(), "{}", paint(stream.style(), text))
        }
    }

    /// Leaves the cursor at the start of an empty line. In the frame, the live line is in nothing's way.
    pub fn settle(&mut self) -> io::Result<()> {
        if self.frame.is_none() && self.live.take().is_some() {
            write!(anstream::AutoStream::always(io::stderr()), "\r\x1b[2K")?;
        }
        match self.streaming.take() {
            Some((stream, true)) => self.put(stream, "\n"),
            _ => Ok(()),
        }
    }
}

fn paint_call(end: &ToolEnd) -> String {
    let (style, mark) = match end.status {
        ToolStatus::Done => (GOOD, "✓"),
        ToolStatus::Failed => (ERROR, "✗"),
        ToolStatus::Cancelled => (WARNING, "–"),
    };
    let label = match end.output.lines().next().filter(|_| end.status == ToolStatus::Failed) {
        Some(why) => tr!("{}: {why}", "{}：{why}", end.call.label),
        None => end.call.label.clone(),
    };
    format!("{} {}\n{}", paint(style, mark), paint(DIM, &label), paint_diff(end.diff.as_deref().unwrap_or_default()))
}

fn todo_line(todo: &Todo) -> (Style, String) {
    let (style, mark) = match todo.status {
        TodoStatus::Open => (PLAIN, ' '),
        TodoStatus::Doing => (style::BOLD, '>'),
        TodoStatus::Done => (DIM, 'x'),
    };
    (style, format!("[{mark}] {}", todo.text))
}
