//! `lookup`: a symbol's definition, references or hover, from the editor's language servers or else from tree-sitter.

use std::fmt::Write;
use std::time::Duration;

use emendo_analysis::{Code, Definition, Located, Uses, definitions_at, excerpt, locate_use, uses_by_name, uses_of};
use emendo_locale::Phrase;
use emendo_protocol::{Location, LookupKind, LookupParams};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Admitted, LINE, OFFSET, PATH, Row, SYMBOL, Subject, counted, definition_at, described, page, unlocated, use_row,
};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail_as, parse};

/// A language server that is still loading the project can take minutes.
const PATIENCE: Duration = Duration::from_secs(20);
const HOVER_BYTES: usize = 4000;
/// Of a definition, from the line with its name.
const HOVER_LINES: u32 = 12;

pub struct Lookup;

#[derive(Deserialize)]
struct Arguments {
    #[serde(flatten)]
    subject: Subject,
    want: Option<String>,
    offset: Option<usize>,
}

#[derive(Clone)]
struct Question {
    subject: Admitted,
    kind: LookupKind,
    offset: Option<usize>,
    room: usize,
}

#[async_trait::async_trait]
impl Tool for Lookup {
    fn info(&self) -> &'static Info {
        &Info {
            name: "lookup",
            description: "Go to a symbol's definition, find its references (usages), or hover for its type and docs. \
                Asks the editor's language server (LSP) first.",
            parameters: &[SYMBOL, ("want?", "string", "definition (default), references or hover"), PATH, LINE, OFFSET],
            group: Group::Search,
            verb: Phrase("Looking up", "查询"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { subject, want, offset } = parse(arguments)?;
        let kind = match want.unwrap_or_default().trim().to_lowercase().trim_end_matches('s') {
            "" | "definition" => LookupKind::Definition,
            "reference" | "usage" | "use" => LookupKind::References,
            "hover" | "type" => LookupKind::Hover,
            _ => return fail_as(Fault::Arguments, "`want` is definition, references or hover."),
        };
        let question = Question { subject: subject.admit(context).await?, kind, offset, room: context.room };
        let (answer, approved) = (question.ask_editor(context).await?, question.subject.path.clone());
        let respond = move |code: &Code| match answer {
            Some(answer) => Ok(question.relay(code, answer)),
            None => question.answer(code),
        };
        context.analyse_with(approved, respond).await?.map(Output::from)
    }
}

impl Question {
    fn locate(&self, code: &Code) -> Result<Located, emendo_analysis::Unlocated> {
        self.subject.locate(code).or_else(|error| {
            let is_undefined = error.rivals.is_empty() && self.subject.path.is_none();
            is_undefined.then(|| locate_use(code, &self.subject.symbol)).flatten().ok_or(error)
        })
    }

    /// `None` if no language server has an answer.
    async fn ask_editor(&self, context: &Context) -> Result<Option<emendo_protocol::Lookup>, ToolError> {
        let Some(editor) = context.workspace.editor().filter(|editor| editor.manages_files()) else { return Ok(None) };
        let question = self.clone();
        let place = move |code: &Code| {
            // The editor's text lacks the proposals, so a position would be off.
            let located = question.locate(code).ok().filter(|located| !code.has_proposals(&located.source.path))?;
            let uri = code.workspace.uri(&located.source.path);
            Some(LookupParams { kind: question.kind, uri, position: located.position() })
        };
        let Some(params) = context.analyse_with(self.subject.path.clone(), place).await? else { return Ok(None) };
        let answer = context.unless_cancelled(tokio::time::timeout(PATIENCE, editor.lookup(params))).await?;
        Ok(answer.ok().flatten().filter(|answer| match self.kind {
            LookupKind::Hover => !answer.text.trim().is_empty(),
            _ => !answer.locations.is_empty(),
        }))
    }

    fn relay(&self, code: &Code, answer: emendo_protocol::Lookup) -> String {
        if self.kind == LookupKind::Hover {
            return format!("From the language server:\n{}", clip(answer.text.trim(), HOVER_BYTES));
        }
        let place =
            |Location { uri, range }: Location| (emendo_workspace::path_of(&uri).map_err(|_| uri), range.start.line);
        let mut places: Vec<_> = answer.locations.into_iter().map(place).collect();
        places.sort();
        places.dedup();
        let shown = self.offset.unwrap_or(0)..self.offset.unwrap_or(0).saturating_add(super::PAGE_ROWS);
        let row = |(index, (path, line)): (usize, (Result<std::path::PathBuf, String>, u32))| {
            let line = line.saturating_add(1);
            // A file that needs approval is only named.
            let source = path.as_ref().ok().filter(|_| shown.contains(&index)).and_then(|path| code.source(path));
            let text = source.filter(|source| !code.has_proposals(&source.path));
            let text = text.as_ref().map_or("", |source| excerpt(source, line, 0));
            let file = path.map_or_else(|uri| uri, |path| code.workspace.name(&path));
            Row { file, text: format!("{line}\t{text}"), ..Row::default() }
        };
        let rows: Vec<Row> = places.into_iter().enumerate().map(row).collect();
        let noun = if self.kind == LookupKind::References { "reference" } else { "definition" };
        page(&format!("{}, from the language server:", counted(rows.len(), noun)), &rows, self.offset, self.room)
    }

    fn answer(&self, code: &Code) -> Result<String, ToolError> {
        let (found, is_sure) = match self.locate(code) {
            Ok(located) if self.kind == LookupKind::References => return self.references(code, &located),
            Ok(located) => definitions_at(code, &located),
            Err(error) if self.kind == LookupKind::Definition && !error.rivals.is_empty() => (error.rivals, false),
            Err(error) => return Err(unlocated(error)),
        };
        let origin = format!("from tree-sitter{}", if is_sure { "" } else { ", by name alone" });
        if let Some(Definition { path, symbol }) =
            emendo_analysis::sole(&found).filter(|_| self.kind == LookupKind::Hover)
            && let Some(source) = code.source(path)
        {
            let last = symbol.last_line.min(symbol.line + HOVER_LINES);
            let text = clip(source.lines(source.line_at(symbol.range.start), last), HOVER_BYTES).trim_end();
            let rest = if last < symbol.last_line {
                format!("\n(It goes on to line {}.)", symbol.last_line)
            } else {
                String::new()
            };
            return Ok(format!("{}, {origin}, so no type is inferred:\n{text}{rest}", described(code, &found[0])));
        }
        let row = |Definition { path, symbol }: &Definition| {
            let header =
                code.source(path).map(|source| excerpt(&source, symbol.line, 0).to_owned()).unwrap_or_default();
            let text = format!("{}-{}\t[{}] {header}", symbol.line, symbol.last_line, symbol.name);
            Row { file: code.workspace.name(path), text, ..Row::default() }
        };
        let head = match found.len() {
            0 => format!("Tree-sitter finds no definition of {}: it is local, or from a library.", self.subject.symbol),
            count => format!("{}, {origin}:", counted(count, "definition")),
        };
        Ok(page(&head, &found.iter().map(row).collect::<Vec<_>>(), self.offset, self.room))
    }

    fn references(&self, code: &Code, located: &Located) -> Result<String, ToolError> {
        let (name, Uses { uses, others }) = match definition_at(code, located)? {
            Some(definition) => (described(code, &definition), uses_of(code, &definition)),
            None => (self.subject.symbol.clone(), uses_by_name(code, located)),
        };
        let files: std::collections::HashSet<_> = uses.iter().map(|found| &found.path).collect();
        let mut head = format!(
            "{name}: {} in {}, from tree-sitter, which skips comments and strings.",
            counted(uses.len(), "reference"),
            counted(files.len(), "file")
        );
        if others > 0 {
            let _ = write!(head, " Left out: {} of the name for something else.", counted(others, "use"));
        }
        Ok(page(&head, &uses.iter().map(|found| use_row(code, found, "")).collect::<Vec<_>>(), self.offset, self.room))
    }
}
