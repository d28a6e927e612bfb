//! Inline edit: the model rewrites the selected lines. It needs no tool calls, so small models manage it.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_edit::Splice;
use emendo_local::Connection;
use emendo_locale::tr;
use emendo_model::{Delta, Effort, Finish, Message, Prompt};
use emendo_protocol::{EditParams, EventBody, Mode, Review, StopReason, TurnKind, TurnStarted};
use emendo_syntax::with_line_feeds;
use emendo_tools::{by_lines, clip};
use emendo_workspace::{Change, Problem, byte_range, lsp_range, path_of, whole_lines};

use crate::echo::{Surroundings, fitting, without_echoes, without_redefinitions};
use crate::fence::Unfencer;
use crate::prompt::fenced;
use crate::turn::{NewTurn, Turn};
use crate::{Agent, Error, Result, refuse};

const SYSTEM: &str = "You rewrite code as instructed. Reply with only the rewritten code, in full, in one code block.";
pub(crate) const MAX_SELECTION_BYTES: usize = 200_000;
/// On each side of the selection, within the definition that encloses it.
const CONTEXT_LINES: usize = 40;
/// On each side, where the language has no definitions to go by.
const PLAIN_CONTEXT_LINES: usize = 5;
const MAX_CONTEXT_BYTES: usize = 4000;
const PROSE: [&str; 6] = ["md", "markdown", "txt", "rst", "adoc", "tex"];

/// Lines to rewrite, in the text as it was when the user asked.
pub(crate) struct Rewrite {
    pub path: PathBuf,
    pub text: String,
    pub lines: Range<usize>,
    pub instruction: String,
    pub review: Review,
}

/// Where a reply's code is shown as it streams in.
pub(crate) struct Place<'a> {
    /// Of the next preview.
    pub id: String,
    pub path: &'a Path,
    pub range: emendo_protocol::Range,
    pub old: &'a str,
}

impl Agent {
    pub(crate) fn start_inline_edit(self: &Arc<Self>, params: EditParams) -> Result<TurnStarted> {
        let EditParams { uri, range, instruction, session_id, review } = params;
        let rewrite = self.rewrite_of(&uri, range, instruction.clone(), review.unwrap_or(Review::Before))?;
        let new = NewTurn { session: session_id, kind: TurnKind::Edit, mode: Mode::Agent, text: instruction };
        self.start_turn(new, |turn| async move { turn.rewrite(rewrite).await })
    }

    pub(crate) fn rewrite_of(
        &self,
        uri: &str,
        range: emendo_protocol::Range,
        instruction: String,
        review: Review,
    ) -> Result<Rewrite> {
        let path = path_of(uri)?;
        let whole = self.workspace.read(&path)?.ok_or_else(|| self.workspace.fault(&path, Problem::Missing))?;
        let text = with_line_feeds(&whole);
        let line_count = text.lines().count();
        if range.start.line as usize > line_count.max(lsp_range(&text, &(text.len()..text.len())).end.line as usize) {
            return refuse(tr!(
                "{} has only {line_count} lines.",
                "{} 只有 {line_count} 行。",
                self.workspace.name(&path)
            ));
        }
        let range = byte_range(&text, range);
        let around = range.is_empty().then(|| emendo_syntax::parse(&path, &text)?.enclosing(range.clone())).flatten();
        let lines = whole_lines(&text, around.map_or(range, |definition| definition.range));
        if lines.len() > MAX_SELECTION_BYTES {
            return refuse(tr!(
                "The selection is over {} KB. Select less, or ask in the chat.",
                "选中的内容超过 {} KB。请少选一些，或在对话中提出。",
                MAX_SELECTION_BYTES / 1000
            ));
        }
        Ok(Rewrite { path, text: whole, lines, instruction, review })
    }
}

impl Turn {
    pub(crate) async fn rewrite(&self, mut rewrite: Rewrite) -> Result<StopReason> {
        let base = std::mem::take(&mut rewrite.text);
        rewrite.text = with_line_feeds(&base).into_owned();
        let Some(model) = self.connect().await? else { return Ok(StopReason::Cancelled) };
        let workspace = &self.agent.workspace;
        let Rewrite { path, text, lines, .. } = &rewrite;
        let around = if emendo_workspace::Secrets::default().include(path) {
            Surroundings::default()
        } else {
            rewrite.surroundings()
        };
        let messages = [Message::user(
            self.rules_for(Some(path), &model.model) + &rewrite.request(&workspace.name(path), &around),
        )];
        let effort = model.model.is_small.then_some(Effort::Off);
        let prompt = Prompt { system: SYSTEM, messages: &messages, effort, ..Prompt::default() };
        let mut place =
            Place { id: self.origin.turn.to_string(), path, range: lsp_range(text, lines), old: &text[lines.clone()] };
        let mut reply = match self.draft(&model, &prompt, &mut place).await? {
            None => return Ok(StopReason::Cancelled),
            Some((Finish::Stop, reply)) => reply,
            Some(_) => {
                return refuse(tr!(
                    "The rewrite was cut off, so nothing was changed. Select fewer lines.",
                    "改写结果被截断，因此未做任何修改。请少选几行。"
                ));
            }
        };
        let mut splice = rewrite.splice(&mut reply, &around)?;
        for name in without_redefinitions(path, text, &mut splice) {
            self.notice(tr!(
                "The model also rewrote {name}, which is outside the selection. That part was left out.",
                "模型还改写了选区之外的 {name}，这部分已略去。"
            ));
        }
        let splices = by_lines(&base, |_| Ok::<_, Error>(vec![splice]))?;
        self.propose(rewrite.path.clone(), base, splices, rewrite.review).await
    }

    /// One request for code. `None` if it is cancelled.
    pub(crate) async fn draft(
        &self,
        model: &Connection,
        prompt: &Prompt<'_>,
        place: &mut Place<'_>,
    ) -> Result<Option<(Finish, Unfencer)>> {
        let (uri, name) = (self.agent.workspace.uri(place.path), self.agent.workspace.name(place.path));
        let preview = |place: &Place, text: &str| {
            let (id, uri, path) = (place.id.clone(), uri.clone(), name.clone());
            self.emit(EventBody::EditPreview { id, uri, path, range: place.range, text: text.into() });
        };
        let end = |place: &mut Place| {
            self.emit(EventBody::EditPreviewEnd { id: std::mem::replace(&mut place.id, emendo_store::new_id()) });
        };
        let mut reply = Unfencer::for_code(place.old);
        // At once, since a local model can take a while over its first word.
        preview(place, "");
        let take = |delta| match delta {
            Delta::Text(text) => {
                _ = Some(reply.feed(&text)).filter(|code| !code.is_empty()).inspect(|code| preview(place, code))
            }
            Delta::Restart => {
                reply = Unfencer::for_code(place.old);
                end(place);
                preview(place, "");
            }
            _ => {}
        };
        let finish = self.request(model, prompt, take).await;
        end(place);
        Ok(finish?.map(|finish| (finish, reply)))
    }

    /// Makes hunks of edits to `base`, which the user may have typed in since.
    pub(crate) async fn propose(
        &self,
        path: PathBuf,
        base: String,
        splices: Vec<Splice>,
        review: Review,
    ) -> Result<StopReason> {
        let workspace = &self.agent.workspace;
        let changed = emendo_edit::apply(&base, &splices);
        let plan = |text: Option<&str>| match text {
            Some(_) => Ok(Change::Rebased { base: base.clone(), splices: splices.clone() }),
            None => Err(workspace.fault(&path, Problem::Missing)),
        };
        if changed == base {
            self.notice(tr!(
                "Nothing changed: the result is the same as the code that is there.",
                "没有变化：结果与现有代码相同。"
            ));
        } else if workspace.edit(&path, &self.author(review), plan).await?.conflicts > 0 {
            self.notice(tr!(
                "You changed some of the same lines meanwhile. Yours stay, and that part is shown as a conflict.",
                "你在此期间修改了其中几行。你的修改保持不变，该部分显示为冲突。"
            ));
        }
        if let Some(error) = emendo_syntax::new_errors(&path, &base, &changed).first() {
            self.notice(tr!(
                "The change has a syntax error at line {}: {}",
                "修改后第 {} 行有语法错误：{}",
                error.line,
                error.message
            ));
        }
        Ok(StopReason::End)
    }
}

impl Rewrite {
    fn surroundings(&self) -> Surroundings<'_> {
        let Self { text, lines, .. } = self;
        let parsed = emendo_syntax::parse(&self.path, text);
        let (scope, reach) = match &parsed {
            Some(parsed) => {
                let encloses =
                    |range: &Range<usize>| range.start <= lines.start && lines.end <= range.end && range != lines;
                let enclosing = parsed.definitions().into_iter().map(|definition| definition.range).filter(encloses);
                (enclosing.min_by_key(Range::len).unwrap_or(lines.clone()), CONTEXT_LINES)
            }
            None => (0..text.len(), PLAIN_CONTEXT_LINES),
        };
        let start = lines.start
            - fitting(text[scope.start..lines.start].split_inclusive('\n').rev().take(reach), MAX_CONTEXT_BYTES);
        let end = lines.end + fitting(text[lines.end..scope.end].split_inclusive('\n').take(reach), MAX_CONTEXT_BYTES);
        let imports = parsed.iter().flat_map(|parsed| parsed.imports()).filter(|import| import.end <= start);
        let mut imports: String = imports.map(|import| format!("{}\n", text[import].trim_end())).collect();
        imports.truncate(clip(&imports, MAX_CONTEXT_BYTES).rfind('\n').map_or(0, |end| end + 1));
        // In a long definition, its first line is out of reach and says the most.
        if parsed.is_some() && scope.start < start {
            imports += clip(&text[whole_lines(text, scope.start..scope.start)], MAX_CONTEXT_BYTES);
        }
        Surroundings { imports, before: &text[start..lines.start], after: &text[lines.end..end] }
    }

    fn request(&self, name: &str, around: &Surroundings) -> String {
        let mut request = format!("File: {name}\n\n");
        let before = format!("{}{}", around.imports, around.before);
        for (side, code) in [("before", before.as_str()), ("after", around.after)] {
            if !code.trim().is_empty() {
                let _ = write!(request, "Code {side} it, for context only:\n{}\n\n", fenced(&self.path, code));
            }
        }
        let selected = &self.text[self.lines.clone()];
        if selected.trim().is_empty() {
            return request + "Write new code to go at the cursor.\n\nInstruction: " + &self.instruction;
        }
        request + "Code to rewrite:\n" + &fenced(&self.path, selected) + "\n\nInstruction: " + &self.instruction
    }

    /// Whether a reply with no code block is the new text, and not talk about it.
    fn could_be_the_text(&self, reply: &str) -> bool {
        let words = |text| {
            str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<HashSet<_>>()
        };
        let (selected, written) = (words(&self.text[self.lines.clone()]), words(reply));
        let is_prose =
            self.path.extension().is_some_and(|ending| PROSE.iter().any(|prose| ending.eq_ignore_ascii_case(prose)));
        // Talk can name much of the code, but is mostly other words.
        let shared = selected.intersection(&written).count();
        let is_like = if emendo_syntax::language_name(&self.path).is_some() {
            2 * shared >= selected.len()
        } else {
            2 * shared >= selected.len().max(written.len())
        };
        !written.is_empty() && (is_prose || is_like)
    }

    pub fn splice(&self, reply: &mut Unfencer, around: &Surroundings) -> Result<Splice> {
        let block = reply.code().map(str::to_owned);
        let selected = &self.text[self.lines.clone()];
        let attempt = |code: &str| {
            let splice = emendo_edit::rewrite(&self.text, self.lines.clone(), code);
            let splice = splice.map_err(|why| {
                Error::Refused(tr!(
                    "The rewrite was refused, and nothing was changed. {why}",
                    "改写结果被拒绝，未做任何修改。{why}"
                ))
            })?;
            let changed = emendo_edit::apply(&self.text, std::slice::from_ref(&splice));
            Ok((emendo_syntax::new_errors(&self.path, &self.text, &changed).is_empty(), splice))
        };
        let readings = without_echoes(block.as_deref().unwrap_or(&reply.reply), selected, around);
        let mut attempts: Vec<Result<(bool, Splice)>> = readings.into_iter().map(attempt).collect();
        let best = attempts.iter().position(|attempt| matches!(attempt, Ok((true, _)))).unwrap_or(0);
        let (parses, splice) = attempts.swap_remove(best)?;
        if block.is_none() && !(parses && self.could_be_the_text(&reply.reply)) {
            return refuse(tr!(
                "The model gave no code, so nothing was changed. It said: {}",
                "模型没有给出代码，因此未做任何修改。它的回复是：{}",
                clip(reply.reply.trim(), 500)
            ));
        }
        Ok(splice)
    }
}
