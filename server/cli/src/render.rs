//! Draws a turn's events. The reply goes to standard output, and everything else to standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use anstyle::Style;
use emendo_locale::tr;
use emendo_protocol::{
    EventBody, Plan, PlanStatus, SessionInfo, StopReason, TaskInfo, Todo, TodoStatus, ToolEnd, ToolStatus, TurnKind,
};

use crate::diff::paint_numbered;
use crate::flow;
use crate::frame::{self, Frame, Rows, fit};
use crate::markdown::{Streamed, paint_markdown, paint_within};
use crate::screen::{self, mark};
use crate::style::{self, ACCENT, BOLD, DIM, ERROR, GOOD, PLAIN, WARNING, inert, paint, paint_diff};
use crate::thought::{self, Closing};
use crate::work::Work;

/// Of a line that is still growing, no more than this can be on any screen.
const OPEN_LINE_BYTES: usize = 1 << 16;

/// Of a call's diff. Review shows all of it.
const DIFF_ROWS: usize = 60;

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
    /// On a terminal that can draw again. Without it, all is written at once.
    pub frame: Option<Frame>,
    /// The user types below the output.
    pub is_chat: bool,
    pub info: SessionInfo,
    /// What is being streamed, and whether its last line is still open.
    streaming: Option<(Stream, bool)>,
    /// That line, which stays in the frame's rows until it is whole.
    open_line: String,
    /// The reply, while it is painted as Markdown.
    reply: Option<Streamed>,
    /// A reply's last line is above, with no empty one below it.
    follows_reply: bool,
    closing: Closing,
    /// What a tool is doing.
    live: Option<String>,
    /// When the turn or its latest call began or ended.
    since: Option<Instant>,
    /// The turn's calls in one line, if there are several.
    summary: Option<String>,
    todos: Vec<Todo>,
    pub work: Work,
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
        if matches!(event, EventBody::TurnStarted { .. } | EventBody::ToolStatusStart(_) | EventBody::ToolStatusEnd(_))
        {
            self.since = Some(Instant::now());
        }
        match event {
            EventBody::TurnStarted { kind, text, .. } => {
                self.is_edit = *kind == TurnKind::Edit;
                self.expect_reasoning();
                match kind {
                    TurnKind::Compact => self.set_live(tr!("Compacting the conversation", "正在压缩对话"))?,
                    TurnKind::Chat if self.is_chat => self.message(text)?,
                    _ => {}
                }
            }
            EventBody::Steered { text } => self.message(text)?,
            EventBody::AssistantTextDelta { text } => {
                let mut closing = std::mem::take(&mut self.closing);
                self.stream(Stream::Reply, &closing.pass(text))?;
                self.closing = closing;
            }
            EventBody::AssistantReasoningDelta { text } => {
                self.closing.holds_all = false;
                if self.on_screen {
                    self.stream(Stream::Reasoning, text)?
                }
            }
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
                    self.line(PLAIN, &format!("{} {label}", mark("…", "...")))?;
                }
                let lines = text.replace("\r\n", "\n").replace('\r', "\n");
                self.stream(Stream::Output, &lines)?;
            }
            EventBody::ToolStatusEnd(end) => {
                self.write(&paint_call(end, self.frame.is_some()))?;
                self.live = None;
                self.expect_reasoning();
            }
            EventBody::ToolStatusSummary { groups, text } => {
                self.summary = (groups.iter().map(|group| group.count).sum::<u32>() > 1).then(|| text.clone())
            }
            EventBody::TodoUpdated { items } => {
                self.todos = items.clone();
                if self.frame.is_none() {
                    self.settle_todos()?;
                }
            }
            EventBody::AssistantRetracted { text, .. } if !text.is_empty() => self.retract(text)?,
            EventBody::ContextAttached { items } if self.on_screen && !items.is_empty() => {
                let labels = items.iter().map(|item| &*item.label).collect::<Vec<_>>().join(", ");
                self.line(DIM, &tr!("Attached: {labels}", "已附上：{labels}"))?
            }
            EventBody::SecondOpinion { model, text } => {
                let heading = paint(BOLD, &tr!("Second opinion, from {model}", "来自 {model} 的复核意见"));
                self.write(&format!("\n{heading}\n{}\n", paint_markdown(text)))?
            }
            EventBody::Card(card) => {
                let body = paint_within(&card.text, 2);
                let body: String = body.lines().map(|line| format!("{} {line}\n", mark("│", "|"))).collect();
                self.write(&format!("{} {}\n{body}", mark("╭", "+"), paint(BOLD, &card.title)))?;
                let labels = style::dotted(card.actions.iter().map(|action| &action.label));
                let offer = if labels.is_empty() {
                    labels
                } else {
                    tr!("/buttons offers: {labels}", "/buttons 可选：{labels}")
                };
                self.write(&format!("{} {}\n", mark("╰", "+"), paint(DIM, &offer)))?
            }
            EventBody::PlanUpdated { plan } => self.show_plan(plan)?,
            EventBody::TasksUpdated { tasks } => {
                let lines = self.work.set_tasks(tasks);
                self.write_any(&lines)?
            }
            EventBody::VoiceUpdated { text, .. } => self.work.voice = text.clone(),
            EventBody::Progress { text, percent, .. } => {
                let share = percent.map(|percent| format!(" {percent}%")).unwrap_or_default();
                self.work.progress = (*percent != Some(100)).then(|| format!("… {text}{share}"));
            }
            EventBody::Notice { text } => self.line(WARNING, text)?,
            EventBody::SessionUpdated(info) => {
                let is_new_model = self.info.model != info.model;
                self.info = info.clone();
                if is_new_model {
                    self.expect_reasoning();
                }
            }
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
        let width = if self.frame.is_some() { frame::size().0.saturating_sub(2) } else { usize::MAX };
        let rows = flow::by_words(&inert(text), width);
        let rows: String = rows.iter().map(|row| paint(ACCENT, &format!("{} {row}", mark("▌", ">"))) + "\n").collect();
        self.settle()?;
        self.follows_reply = false;
        self.write(&format!("\n{rows}\n"))
    }

    /// Only what is still in the frame's rows, or was held back, can be taken back.
    fn retract(&mut self, text: &str) -> io::Result<()> {
        let was_held = self.closing.take().contains(text.trim());
        let is_unseen = self.reply.take_if(|reply| !reply.has_shown()).is_some();
        if is_unseen {
            self.streaming = None;
        }
        let was_reasoning = thought::was_reasoning(text);
        if was_reasoning {
            self.closing.holds_all = false;
            thought::remember(&self.info.model);
        }
        match (is_unseen || was_held, was_reasoning) {
            (true, _) => Ok(()),
            (_, true) => self.line(DIM, &tr!("(That was the model's reasoning.)", "（以上是模型的思考过程。）")),
            _ => self
                .line(DIM, &tr!("(The reply above broke off, and does not count.)", "（上面的回复已中断，不作数。）")),
        }
    }

    /// Before each request. What a pipe or a file has been given cannot be taken back.
    fn expect_reasoning(&mut self) {
        self.closing.holds_all = !self.reply_on_screen && thought::is_usual_for(&self.info.model);
    }

    /// Outside the chat: draws a running turn's rows, on a terminal that can.
    pub fn redraw(&mut self) -> io::Result<()> {
        if self.frame.is_none() {
            return Ok(());
        }
        let width = frame::size().0;
        let painted = [self.live_rows(width), self.work.rows(width), vec![String::new()]].concat();
        let cursor = (painted.len() - 1, 0);
        self.frame.get_or_insert_default().draw(Rows { painted, cursor })
    }

    /// Leaves only what stays, with the cursor below it.
    pub fn close_frame(&mut self) -> io::Result<()> {
        self.settle()?;
        self.live = None;
        self.frame.take().map_or(Ok(()), |mut frame| frame.draw(Rows::default()))
    }

    /// When the seconds in the live line next change.
    pub fn next_tick(&self) -> Option<tokio::time::Instant> {
        let since = self.since.filter(|_| self.frame.is_some())?;
        Some((since + std::time::Duration::from_secs(since.elapsed().as_secs() + 1)).into())
    }

    pub fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.write(&(paint(style, text) + "\n"))
    }

    /// Whole lines, already painted.
    pub fn write(&mut self, painted: &str) -> io::Result<()> {
        self.settle()?;
        let gap = if std::mem::take(&mut self.follows_reply) && !painted.starts_with('\n') { "\n" } else { "" };
        match &mut self.frame {
            Some(frame) => frame.add(&format!("{gap}{painted}")),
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
        (self.info, self.todos, self.has_used, self.live, self.since) = Default::default();
        (self.work.plan, self.work.tasks) = Default::default();
        Ok(())
    }

    /// Shows what is unfinished in a session that has just been opened.
    pub fn take_up(&mut self, plan: Option<Plan>, tasks: Vec<TaskInfo>) -> io::Result<()> {
        self.work.tasks = tasks;
        plan.filter(|plan| !matches!(plan.status, PlanStatus::Done | PlanStatus::Rejected))
            .map_or(Ok(()), |plan| self.show_plan(&plan))
    }

    /// As [`Self::write`], if there are any.
    fn write_any(&mut self, painted: &str) -> io::Result<()> {
        if painted.is_empty() { Ok(()) } else { self.write(painted) }
    }

    fn show_plan(&mut self, plan: &Plan) -> io::Result<()> {
        let lines = self.work.set_plan(plan, self.is_chat);
        self.write_any(&lines)
    }

    /// The frame's rows for a turn that is running.
    pub fn live_rows(&self, width: usize) -> Vec<String> {
        let mut rows = match self.streaming {
            _ if let Some(reply) = &self.reply => match reply.growing(width).strip_suffix('\n') {
                Some(lines) => flow::anywhere(lines, width),
                None => Vec::new(),
            },
            Some((stream, true)) => {
                let start = self.open_line.floor_char_boundary(self.open_line.len().saturating_sub(OPEN_LINE_BYTES));
                flow::anywhere(&paint(stream.style(), &self.open_line[start..]), width)
            }
            _ => {
                let label = self.live.clone().unwrap_or_else(|| tr!("Working", "正在处理"));
                let seconds = self.since.map(|since| since.elapsed().as_secs()).filter(|seconds| *seconds > 0);
                let time = seconds.map(|seconds| format!(" {seconds}s")).unwrap_or_default();
                let row = fit(&format!("… {label}"), width.saturating_sub(time.len())) + &paint(DIM, &time);
                self.follows_reply.then(String::new).into_iter().chain([row]).collect()
            }
        };
        rows.extend(self.todos.first().map(|_| String::new()));
        rows.extend(self.todos.iter().map(todo_line).map(|(style, line)| paint(style, &fit(&line, width))));
        rows
    }

    fn set_live(&mut self, label: String) -> io::Result<()> {
        if self.on_screen {
            self.settle()?;
            if self.frame.is_none() && !screen::is_plain() {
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
        self.since = None;
        if let Some(summary) = self.summary.take().filter(|_| self.on_screen) {
            self.line(DIM, &summary)?;
        }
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
            if stream != Stream::Reply && self.follows_reply {
                self.write("")?;
            }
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
        if let Some(frame) = self.frame.as_mut().filter(|_| stream == Stream::Reply && !is_redirected) {
            let reply = self.reply.get_or_insert_with(|| {
                frame.part();
                Streamed::new(!screen::is_coloured())
            });
            let lines = reply.push(text, frame::size().0);
            if !lines.is_empty() {
                frame.add(&lines);
            }
            Ok(())
        } else if let Some(frame) = self.frame.as_mut().filter(|_| !is_redirected) {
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
        let held = self.closing.take();
        if !held.is_empty() {
            self.stream(Stream::Reply, &held)?;
        }
        if let Some((reply, frame)) = self.reply.take().zip(self.frame.as_mut()) {
            frame.add(&reply.rest(frame::size().0));
            (self.streaming, self.follows_reply) = (None, true);
        }
        if self.frame.is_none() && self.live.take().is_some() && !screen::is_plain() {
            write!(anstream::AutoStream::always(io::stderr()), "\r\x1b[2K")?;
        }
        match self.streaming.take() {
            Some((stream, true)) => self.put(stream, "\n"),
            _ => Ok(()),
        }
    }
}

fn paint_call(end: &ToolEnd, is_framed: bool) -> String {
    let (style, mark) = match end.status {
        ToolStatus::Done if end.command_failed.is_none() => (GOOD, mark("✓", "+")),
        ToolStatus::Done | ToolStatus::Failed => (ERROR, mark("✗", "!")),
        ToolStatus::Cancelled => (WARNING, mark("–", "-")),
    };
    let label = match end.output.lines().next().filter(|_| end.status == ToolStatus::Failed) {
        Some(why) => tr!("{}: {why}", "{}：{why}", end.call.label),
        None => end.call.label.clone(),
    };
    let diff = end.diff.as_deref().unwrap_or_default();
    let diff = if is_framed { paint_numbered(diff, &end.call.target, DIFF_ROWS) } else { paint_diff(diff) };
    format!("{} {}\n{diff}", paint(style, mark), paint(PLAIN, &label))
}

fn todo_line(todo: &Todo) -> (Style, String) {
    let (style, mark) = match todo.status {
        TodoStatus::Open => (PLAIN, ' '),
        TodoStatus::Doing => (BOLD, '>'),
        TodoStatus::Done => (DIM, 'x'),
    };
    (style, format!("[{mark}] {}", todo.text))
}
