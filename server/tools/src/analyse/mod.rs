//! Tools that answer questions about how the code hangs together.

mod calls;
mod dependencies;
mod lookup;
mod unused;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use emendo_analysis::{Code, Definition, Located, Named, Unlocated, Use, at_definition, locate_name, sole};
use emendo_index::View;
use emendo_permissions::Access;
use serde::Deserialize;

use crate::{Context, Fault, Tool, ToolError, fail};

pub(crate) const TOOLS: &[&dyn Tool] =
    &[&lookup::Lookup, &calls::Callers, &calls::Callees, &dependencies::Dependencies, &unused::Unused];

const PAGE_ROWS: usize = 100;
const SYMBOL: (&str, &str, &str) = ("symbol", "string", "e.g. Class.method");
const PATH: (&str, &str, &str) = ("path?", "string", "a file that defines or uses it");
const LINE: (&str, &str, &str) = ("line?", "integer", "");
const OFFSET: (&str, &str, &str) = ("offset?", "integer", "");
const BY_NAME: &str = "By name alone, so these may mean something else:";

/// The symbol that a call is about.
#[derive(Deserialize)]
struct Subject {
    symbol: String,
    path: Option<String>,
    line: Option<u32>,
}

/// A [`Subject`] whose file may be read.
#[derive(Clone)]
struct Admitted {
    symbol: String,
    path: Option<PathBuf>,
    line: Option<u32>,
}

/// One line of a result. Its headings are said only when they change.
#[derive(Default)]
struct Row {
    section: String,
    file: String,
    text: String,
}

impl Context {
    /// Works on the code as this session's model sees it, without the files that need approval.
    pub async fn analyse<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Code) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        self.analyse_with(None, work).await
    }

    /// `approved` may be read too.
    async fn analyse_with<T: Send + 'static>(
        &self,
        approved: Option<PathBuf>,
        work: impl FnOnce(&Code) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        self.analyse_in(self.fresh_view().await?, approved, work).await
    }

    /// It costs a look at every file.
    pub async fn fresh_view(&self) -> Result<View, ToolError> {
        Ok(self.unless_cancelled(self.shared.index.fresh()).await??)
    }

    /// For many questions about one state of the index.
    pub async fn analyse_in<T: Send + 'static>(
        &self,
        view: View,
        approved: Option<PathBuf>,
        work: impl FnOnce(&Code) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        let context = self.clone();
        let run = move || {
            let files = context.permissions.files();
            // With nothing left to read, cancelled work soon ends.
            let may_read = |path: &Path| {
                !context.author.cancel.is_cancelled()
                    && (approved.as_deref() == Some(path) || files.is_free(path, Access::Read))
            };
            work(&Code::new(view, &context.workspace).as_seen_by(context.session()).limited_to(&may_read))
        };
        let done = self.unless_cancelled(tokio::task::spawn_blocking(run)).await?;
        if self.author.cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        done.or_else(|_| fail("Emendo failed while analysing the code."))
    }

    /// The file or folder that the model names, if it names one. It must exist.
    async fn scope(&self, name: Option<&str>) -> Result<Option<PathBuf>, ToolError> {
        let Some(name) = name.filter(|name| !name.trim().is_empty()) else { return Ok(None) };
        let path = self.readable(name).await?;
        if !path.exists() && self.workspace.read_for(&path, self.session())?.is_none() {
            return crate::read::missing(&path, self);
        }
        Ok(Some(path))
    }
}

impl Subject {
    async fn admit(self, context: &Context) -> Result<Admitted, ToolError> {
        let path = context.scope(self.path.as_deref()).await?;
        Ok(Admitted { symbol: self.symbol, path, line: self.line.filter(|&line| line > 0) })
    }
}

impl Admitted {
    /// Any one of several overloads stands for them all.
    fn locate(&self, code: &Code) -> Result<Located, Unlocated> {
        let located = locate_name(code, Named { symbol: &self.symbol, path: self.path.as_deref(), line: self.line });
        located.or_else(|error| sole(&error.rivals).and_then(|first| at_definition(code, first)).ok_or(error))
    }
}

fn unlocated(error: Unlocated) -> ToolError {
    ToolError::Failed(Fault::Other, error.to_string())
}

/// The one definition that the name there can mean. `None` if it can mean none.
fn definition_at(code: &Code, located: &Located) -> Result<Option<Definition>, ToolError> {
    let (found, _) = emendo_analysis::definitions_at(code, located);
    if found.is_empty() || sole(&found).is_some() {
        return Ok(found.into_iter().max_by_key(|found| found.symbol.range.len()));
    }
    fail(format!("There it can mean any of these. Name one, by its path and line: {}", listing(code, &found, 20)))
}

/// "Shape.area (a.py:3)".
fn described(code: &Code, Definition { path, symbol }: &Definition) -> String {
    format!("{} ({}:{})", symbol.name, code.workspace.name(path), symbol.line)
}

fn listing(code: &Code, definitions: &[Definition], most: usize) -> String {
    let mut names: Vec<String> = definitions.iter().take(most).map(|found| described(code, found)).collect();
    names.extend(definitions.len().checked_sub(most + 1).map(|more| format!("{} more", more + 1)));
    names.join(", ")
}

/// `section` heads the sure ones.
fn use_row(code: &Code, found: &Use, section: &str) -> Row {
    let holder = found.holder.as_ref().map(|holder| format!("[{}] ", holder.symbol.name)).unwrap_or_default();
    Row {
        section: if found.is_sure { section.into() } else { format!("{section} {BY_NAME}").trim_start().into() },
        file: code.workspace.name(&found.path),
        text: format!("{}\t{holder}{}", found.line, found.text),
    }
}

fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// As many rows from `offset` on as fit in `room` bytes, under `head`.
fn page(head: &str, rows: &[Row], offset: Option<usize>, room: usize) -> String {
    let (mut text, mut last, mut next) = (format!("{head}\n"), &Row::default(), offset.unwrap_or(0));
    for row in rows.iter().skip(next).take(PAGE_ROWS) {
        let is_new_section = row.section != last.section;
        for (heading, is_new) in [(&row.section, is_new_section), (&row.file, is_new_section || row.file != last.file)]
        {
            if is_new && !heading.is_empty() {
                let _ = writeln!(text, "{heading}");
            }
        }
        let _ = writeln!(text, "{}", row.text);
        (last, next) = (row, next + 1);
        if text.len() > room {
            break;
        }
    }
    if next < rows.len() {
        let _ = writeln!(text, "({} more of {}: call again with offset {next}.)", rows.len() - next, rows.len());
    } else if offset.is_some_and(|offset| offset > 0 && offset >= rows.len()) {
        let _ = writeln!(text, "(The offset is past the last of {}.)", rows.len());
    }
    text
}
