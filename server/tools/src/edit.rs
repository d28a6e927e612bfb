//! `edit`: replaces some text, or one definition.

use std::ops::Range;
use std::path::Path;

use emendo_edit::Splice;
use emendo_locale::Phrase;
use emendo_workspace::{Change, rebase};
use serde::Deserialize;
use serde_json::Value;

use crate::context::marked;
use crate::endings::by_lines;
use crate::{Context, Fault, Group, Info, Output, PartialArguments, Reach, Tool, ToolError, fail, fail_as, parse};

pub struct Edit;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    old: Option<String>,
    symbol: Option<String>,
    new: String,
    all: Option<bool>,
}

#[async_trait::async_trait]
impl Tool for Edit {
    fn info(&self) -> &'static Info {
        &Info {
            name: "edit",
            description: "Replace `old`, or the whole definition `symbol`, with `new`.",
            parameters: &[
                ("path", "string", ""),
                ("old?", "string", "text that occurs once in the file"),
                ("symbol?", "string", "e.g. Class.method"),
                ("new", "string", ""),
                ("all?", "boolean", "replace every `old`"),
            ],
            group: Group::Write,
            verb: Phrase("Editing", "编辑"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let arguments: Arguments = parse(arguments)?;
        let path = context.writable(&arguments.path, || arguments.describe()).await?;
        let plan = |text: Option<&str>| match text {
            Some(text) => arguments.locate(&path, text, context).map(Change::Splices),
            None => crate::read::missing(&path, context),
        };
        let edited = context.workspace.edit(&path, &context.author, plan).await?;
        if let Some(before) = &edited.before {
            context.before_reply.lock().entry(path.clone()).or_insert_with(|| before.clone());
        }
        Ok(context.reported("Edited", &path, &edited))
    }

    fn previewed(&self) -> Option<&'static str> {
        Some("new")
    }

    fn preview_range(&self, arguments: &PartialArguments, path: &Path, text: &str) -> Option<Range<usize>> {
        let text = &*emendo_syntax::with_line_feeds(text);
        match arguments.complete("old").filter(|old| !old.is_empty()) {
            Some(old) => emendo_edit::find(text, old),
            None => {
                let symbol = arguments.complete("symbol")?;
                emendo_syntax::parse(path, text)?.symbol(symbol, arguments.so_far("new")?).ok()
            }
        }
    }
}

impl Arguments {
    fn describe(&self) -> String {
        let old = self.old.as_deref().filter(|old| !old.is_empty()).map(|old| marked('-', old));
        let old = old.unwrap_or_else(|| format!("In place of {}:\n", self.symbol.as_deref().unwrap_or_default()));
        format!("{}{old}{}", if self.all == Some(true) { "Everywhere:\n" } else { "" }, marked('+', &self.new))
    }

    fn locate(&self, path: &Path, text: &str, context: &Context) -> Result<Vec<Splice>, ToolError> {
        context.seen.lock().glimpse(path, text);
        let given = |argument: &'_ Option<String>| argument.clone().filter(|text| !text.is_empty());
        let splices = match (given(&self.old), given(&self.symbol)) {
            (Some(old), _) => {
                self.check_still_there(&old, path, text, context)?;
                let splices = self.replace(&old, text, context.before_reply.lock().get(path))?;
                // A model that quotes the text exactly knows it, whoever wrote it.
                if text.contains(&old) {
                    return Ok(splices);
                }
                splices
            }
            (None, Some(symbol)) => by_lines(text, |text| {
                let Some(parsed) = emendo_syntax::parse(path, text) else {
                    return fail("Emendo cannot find definitions in this file. Give `old` instead of `symbol`.");
                };
                Ok(vec![emendo_edit::rewrite(text, parsed.symbol(&symbol, &self.new)?, &self.new)?])
            })?,
            (None, None) => {
                return fail_as(
                    Fault::Arguments,
                    "Give `old` or `symbol`. To insert, quote a line beside the place in both `old` and `new`.",
                );
            }
        };
        context.seen.lock().spare_users_lines(path, text, &splices)?;
        Ok(splices)
    }

    /// If the model quotes lines that it saw and that have changed since, it does not mean others that are like them.
    fn check_still_there(&self, old: &str, path: &Path, text: &str, context: &Context) -> Result<(), ToolError> {
        let mut seen = context.seen.lock();
        let known = seen.known_text(path).filter(|known| *known != text && !text.contains(old) && known.contains(old));
        let clashes = known.and_then(|known| {
            Some(rebase(known, &emendo_edit::replace(known, old, &self.new, false).ok()?, text).clashes)
        });
        if clashes.is_some_and(|clashes| !clashes.is_empty()) { seen.refuse_as_stale(path, text) } else { Ok(()) }
    }

    /// The edits of one reply were all written for the text before it, so their order must not matter.
    fn replace(&self, old: &str, text: &str, before_reply: Option<&String>) -> Result<Vec<Splice>, ToolError> {
        let plan = |text: &str| emendo_edit::replace(text, old, &self.new, self.all == Some(true));
        let replace = |text| if old.contains('\r') { plan(text) } else { by_lines(text, plan) };
        let rebased = before_reply
            .filter(|_| self.all != Some(true) && text.matches(old).take(2).count() != 1)
            .and_then(|base| {
                let rebased = rebase(base, &replace(base).ok()?, text);
                (rebased.clashes.is_empty() && !rebased.splices.is_empty()).then_some(rebased.splices)
            });
        Ok(rebased.map_or_else(|| replace(text), Ok)?)
    }
}
