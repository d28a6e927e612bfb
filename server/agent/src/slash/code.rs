//! Commands about the code that the user is looking at. Each sends a message with mentions, as the user could have.

use std::path::PathBuf;
use std::time::Duration;

use emendo_locale::{Phrase, tr};
use emendo_protocol::{Effect, Review, Selection};
use emendo_syntax::{Kind, Symbol};
use emendo_tools::{Diagnosis, Flaw, clip};
use emendo_workspace::{Secrets, path_of};

use super::table::Handler::{Async, Blocking};
use super::table::{Command, command};
use super::{Call, Effects, follow, option};
use crate::attach::place::{self, Lines, Part, Place};
use crate::attach::{keywords, notation};
use crate::chat::Task;
use crate::{Agent, Error, Result, refuse};

const TARGET: Phrase = Phrase("[SYMBOL|PATH[:LINE]] [WORDS]", "[符号|路径[:行]] [说明]");
const FLAWS_NAMED: usize = 10;
const MESSAGE_BYTES: usize = 300;
const OPTIONS: usize = 50;
const PROSE_EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "rst", "adoc", "org"];

pub(super) static COMMANDS: &[Command] = &[
    command(
        "explain",
        TARGET,
        Phrase("Explain the code at the cursor, or that code", "解释光标处或指定的代码"),
        Async(|call| Box::pin(run(call, Wish::Explain))),
    ),
    command(
        "fix",
        TARGET,
        Phrase("Fix the problem at the cursor, or those in the file", "修复光标处或文件中的问题"),
        Async(|call| Box::pin(run(call, Wish::Fix))),
    ),
    command(
        "tests",
        TARGET,
        Phrase("Write tests for the code at the cursor, or that code", "为光标处或指定的代码编写测试"),
        Async(|call| Box::pin(run(call, Wish::Tests))),
    ),
    command(
        "doc",
        TARGET,
        Phrase("Write the doc comment of the symbol at the cursor, or that one", "为光标处或指定的符号编写文档注释"),
        Async(|call| Box::pin(run(call, Wish::Doc))),
    ),
    command(
        "implement",
        Phrase("[PATH[#HEADING]] [WORDS]", "[路径[#标题]] [说明]"),
        Phrase("Implement a section of a design document", "实现设计文档中的一节"),
        Async(|call| Box::pin(run(call, Wish::Implement))),
    ),
    command(
        "commit",
        Phrase("[WORDS]", "[说明]"),
        Phrase("Draft a commit message, without committing", "起草提交说明，但不提交"),
        Blocking(super::commit::commit),
    ),
];

/// A slash command that an editor can offer at the cursor.
pub struct CodeAction {
    pub title: String,
    /// As LSP names it.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Explain,
    Fix,
    Tests,
    Doc,
    Implement,
}

/// The code or the section that a command is about.
struct Subject {
    name: String,
    path: PathBuf,
    /// `None` for a whole file or folder.
    lines: Option<Lines>,
    symbol: Option<Symbol>,
    /// The lines that the user pointed at, which `lines` may have grown from.
    pointed: Option<Lines>,
}

impl Agent {
    /// `diagnostic` is the message of one at the cursor. Editors ask at every move, so nothing is read or parsed.
    pub fn code_actions(&self, selection: &Selection, diagnostic: Option<&str>) -> Vec<CodeAction> {
        let Ok(path) = emendo_workspace::named_path(&selection.uri) else { return Vec::new() };
        let is_prose =
            path.extension().is_some_and(|it| PROSE_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        let wishes: &[_] = match () {
            () if is_prose => &[(Wish::Implement, Phrase("Implement this section", "实现这一节"))],
            () if emendo_syntax::language_name(&path).is_some() => &[
                (Wish::Explain, Phrase("Explain this code", "解释这段代码")),
                (Wish::Tests, Phrase("Write tests for this code", "为这段代码编写测试")),
                (Wish::Doc, Phrase("Document this symbol", "为此符号编写文档注释")),
            ],
            () => &[],
        };
        let fix = diagnostic.map(|message| CodeAction {
            title: tr!("Fix this problem", "修复此问题"),
            kind: "quickfix",
            // In quotes, so that its first word is not taken for a file or a symbol.
            text: format!("/fix “{}”", clip(message, MESSAGE_BYTES).trim()),
        });
        let action = |(wish, title): &(Wish, Phrase)| CodeAction {
            title: title.to_string(),
            kind: "refactor",
            text: format!("/{}", wish.command()),
        };
        fix.into_iter().chain(wishes.iter().map(action)).collect()
    }
}

impl Wish {
    fn command(self) -> &'static str {
        match self {
            Self::Explain => "explain",
            Self::Fix => "fix",
            Self::Tests => "tests",
            Self::Doc => "doc",
            Self::Implement => "implement",
        }
    }

    fn request(self, what: &str) -> String {
        match self {
            Self::Explain => tr!("Explain {what}", "解释 {what}"),
            Self::Fix => tr!("Fix {what}", "修复 {what}"),
            Self::Tests => tr!("Write a test for each behaviour of {what}", "为 {what} 的各项行为添加测试"),
            Self::Doc => tr!("Document {what}", "添加文档注释：{what}"),
            Self::Implement => tr!("Implement {what}", "实现 {what}"),
        }
    }

    fn guidance(self) -> &'static str {
        match self {
            Self::Explain => {
                "[Say what it is for and how it works, and point out anything surprising. Look up what it calls \
                 rather than guess, and cite places as path:line.]"
            }
            Self::Fix => {
                "[Mend the cause with the smallest change, and do not silence the message. If no problem is named, \
                 find it by reading, or with the project's compiler, linter or tests.]"
            }
            Self::Tests => {
                "[Follow the project's own tests in framework, place and style. Cover the usual case, the edges and \
                 the errors, and run what you add. If a test shows a bug, say so and leave the code under test alone.]"
            }
            Self::Doc => {
                "[Write or correct its doc comment, in the convention and the language of the project's others. Say \
                 what a caller needs and the signature does not tell. Change no code.]"
            }
            Self::Implement => {
                "[Read the rest of the document where this depends on it, and see what exists already. Build all that \
                 it asks for and no more, with tests if the project has them. Say what it left open and how you \
                 decided. Leave the document as it is.]"
            }
        }
    }
}

async fn run(call: Call, wish: Wish) -> Effects {
    let (mut places, words) = call.places().await?;
    if places.len() > 1 {
        return Ok(vec![call.pick(wish, &places, words)]);
    }
    let subject = match places.pop() {
        Some(place) => Some(call.subject(place, wish)?),
        None => call.at_cursor(wish)?,
    };
    let mut text = match &subject {
        Some(subject) if wish == Wish::Fix => call.fix_request(subject).await,
        Some(subject) => wish.request(&subject.written(&call.agent)),
        None if words.is_empty() => {
            let name = wish.command();
            let example = if wish == Wish::Implement { "docs/design.md#storage" } else { "src/app.py:12" };
            return refuse(tr!(
                "Say what /{name} is for: put the cursor there in an editor, or name it, as in /{name} {example}",
                "请指明 /{name} 的对象：在编辑器中把光标放到那里，或直接写明，如 /{name} {example}"
            ));
        }
        None => wish.request(words),
    };
    if subject.is_some() && !words.is_empty() {
        text = format!("{text}\n{words}");
    }
    // A small model takes its aim from the selection.
    let selection = subject.filter(|subject| !call.is_guarded(subject)).map(|Subject { path, lines, .. }| Selection {
        uri: call.agent.workspace.uri(&path),
        range: lines.map(Lines::range).unwrap_or_default(),
    });
    call.start(text, wish.guidance().into(), selection, wish != Wish::Explain)
}

impl Subject {
    fn written(&self, agent: &Agent) -> String {
        let mention = notation::written(&self.name, &keywords::reserved(&agent.workspace));
        let mention = self.lines.map_or(mention.clone(), |lines| format!("{mention}:{}-{}", lines.first, lines.last));
        match &self.symbol {
            Some(Symbol { name, kind: Kind::Section, .. }) => {
                tr!("the section “{name}” in {mention}", "{mention} 中的“{name}”一节")
            }
            Some(Symbol { name, .. }) => tr!("`{name}` in {mention}", "{mention} 中的 `{name}`"),
            None => mention,
        }
    }
}

impl Call {
    /// All that the argument's start can mean, and the words after it.
    async fn places(&self) -> Result<(Vec<Place>, &str)> {
        let marked = self.text.strip_prefix(notation::SIGNS);
        let text = notation::without_kind(marked.unwrap_or(&self.text));
        let exists = |name: &str| place::exists(&self.agent.workspace, name);
        let word = notation::word(text);
        let is_keyword = notation::starts(word).any(|it| keywords::reserved(&self.agent.workspace).contains(&it));
        // Among other words, a plain one such as "test" is only a word.
        let is_meant = marked.is_some()
            || word == text
            || word.chars().skip(1).any(|c| c.is_ascii_uppercase() || "._/\\:#".contains(c))
            || word.starts_with('"');
        if text.is_empty() || text.starts_with('“') || !is_meant || word.contains("://") {
            return Ok((Vec::new(), &self.text));
        }
        if let Some((place, length)) =
            notation::place(text, exists).filter(|it| !is_keyword || it.0.name.contains(['.', '/']))
        {
            let named = if matches!(place.part, Part::Named(_)) { notation::word(&text[length..]).len() } else { 0 };
            return Ok((vec![place], text[length + named..].trim()));
        } else if is_keyword && marked.is_some() {
            return Ok((Vec::new(), &self.text));
        }
        let current = self.selection.as_ref().and_then(|selection| path_of(&selection.uri).ok());
        match (self.agent.look_up(word, &mut None, current.as_deref()).await, notation::meant_as_path(word, exists)) {
            (Some((name, places)), _) => {
                let end = if text[name.len()..].starts_with([':', '#', '(']) { word.len() } else { name.len() };
                Ok((places, text[end..].trim()))
            }
            (None, Some(name)) if word == text => {
                refuse(tr!("No file, folder or symbol is called {name}.", "没有名为 {name} 的文件、文件夹或符号。"))
            }
            (None, _) => Ok((Vec::new(), &self.text)),
        }
    }

    fn pick(&self, wish: Wish, places: &[Place], words: &str) -> Effect {
        let options = places.iter().take(OPTIONS).map(|Place { name, part }| {
            let (label, part) = match part {
                Part::Whole => (name.as_str(), String::new()),
                Part::Named(symbol) => (symbol.as_str(), format!("#{symbol}")),
                Part::Line(line) => (name.as_str(), format!(":{line}")),
                Part::Lines(lines) => (name.as_str(), format!(":{lines}")),
            };
            let command = format!("/{} {}{part} {words}", wish.command(), notation::written(name, &[]));
            option(label, if label == name { "" } else { name }, command.trim_end().into())
        });
        Effect::Pick { title: tr!("Which one do you mean?", "你指的是哪一个？"), options: options.collect() }
    }

    fn at_cursor(&self, wish: Wish) -> Result<Option<Subject>> {
        let Some(Selection { uri, range }) = &self.selection else { return Ok(None) };
        let part = match Lines::selected(*range) {
            // A word or two that is selected, as a diagnostic's range is, points at what holds it.
            Some(lines) if lines.count() > 1 || (wish == Wish::Explain && range.start.character == 0) => {
                Part::Lines(lines)
            }
            _ => Part::Line(range.start.line as usize + 1),
        };
        let name = self.agent.workspace.name(&emendo_workspace::named_path(uri)?);
        self.subject(Place { name, part }, wish).map(Some)
    }

    fn subject(&self, Place { name, part }: Place, wish: Wish) -> Result<Subject> {
        let path = self.agent.workspace.resolve(&name);
        let mut subject = Subject { name, path, lines: None, symbol: None, pointed: None };
        if part == Part::Whole || subject.path.is_dir() {
            return Ok(subject);
        }
        let (name, path) = (&subject.name, &subject.path);
        let text = emendo_syntax::with_line_feeds(self.agent.workspace.read(path)?.unwrap_or_default());
        subject.pointed = match part {
            Part::Lines(lines) => Some(lines),
            Part::Line(line) => Some(Lines { first: line, last: line }),
            _ => None,
        };
        let total = text.lines().count();
        // The cursor can stand after the last line's end.
        if subject.pointed.is_some_and(|lines| lines.first > total + 1) {
            return refuse(tr!("{name} has only {total} lines.", "{name} 只有 {total} 行。"));
        }
        let symbol = match &part {
            Part::Named(word) => Some(place::named(path, &text, word).into_iter().next().ok_or_else(|| {
                Error::Refused(tr!("{name} has no symbol or heading {word}.", "{name} 中没有符号或标题 {word}。"))
            })?),
            Part::Line(line) => place::enclosing(path, &text, *line),
            _ => None,
        };
        subject.lines = match (&symbol, part) {
            (Some(symbol), _) => Some(Lines::of(symbol, &text)),
            (None, Part::Lines(lines)) => Some(lines),
            (None, Part::Line(line)) if matches!(wish, Wish::Fix | Wish::Implement) && total > 0 => {
                Some(Lines::around(line.min(total), &text))
            }
            _ => None,
        };
        // The message is sent before anything is asked, so it names nothing from a secret file.
        subject.symbol = symbol.filter(|_| !self.is_guarded(&subject));
        Ok(subject)
    }

    fn is_guarded(&self, Subject { name, path, .. }: &Subject) -> bool {
        let workspace = &self.agent.workspace;
        workspace.inside(path).is_none()
            || [path, &workspace.resolve_entry(name)].iter().any(|it| Secrets::default().include(it))
    }

    /// Names the problems where the user points, else those in the definition there, else those in the file.
    async fn fix_request(&self, subject: &Subject) -> String {
        let (workspace, path) = (&self.agent.workspace, &subject.path);
        let request = Wish::Fix.request(&subject.written(&self.agent));
        // A code action has brought its diagnostic along.
        if self.text.starts_with('“') || path.is_dir() || self.is_guarded(subject) {
            return request;
        }
        let wait = if workspace.open_files().contains(path) { Duration::ZERO } else { Diagnosis::WAIT };
        let mut diagnosis = Diagnosis::by_editor(workspace, std::slice::from_ref(path), wait).await.unwrap_or_default();
        diagnosis.add_syntax(path, &workspace.read(path).ok().flatten().unwrap_or_default());
        let within = |lines: Option<Lines>| -> Vec<Flaw> {
            let is_there = |flaw: &&Flaw| flaw.path == *path && lines.is_none_or(|lines| lines.contains(flaw.line));
            diagnosis.flaws.iter().filter(is_there).cloned().collect()
        };
        let places = subject.pointed.into_iter().chain(subject.lines).map(Some).chain([None]);
        match places.map(|lines| (lines, within(lines))).find(|(_, flaws)| !flaws.is_empty()) {
            Some((Some(_), flaws)) => format!("{request}\n{}", Flaw::list(&flaws, workspace, FLAWS_NAMED).trim_end()),
            // Words of the user's own say what is wrong, and errors elsewhere are another matter.
            Some((None, flaws)) if self.text.is_empty() || subject.lines.is_none() => {
                let file = notation::written(&subject.name, &keywords::reserved(workspace));
                format!("{}\n{}", Wish::Fix.request(&file), Flaw::list(&flaws, workspace, FLAWS_NAMED).trim_end())
            }
            _ => request,
        }
    }

    pub(super) fn start(&self, text: String, guidance: String, selection: Option<Selection>, writes: bool) -> Effects {
        let task = Task::new(text, self.mode()?, Review::After, self.approvals);
        let task = Task { notes: vec![guidance], selection, only_reads: !writes, ..task };
        Ok(vec![follow(self.agent.send(self.session.clone(), task, false)?)])
    }
}
