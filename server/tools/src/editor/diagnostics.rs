//! `diagnostics`: what the editor's language servers find wrong, or else tree-sitter.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use emendo_locale::Phrase;
use emendo_permissions::Access;
use emendo_protocol::DiagnosticsParams;
use emendo_workspace::{Workspace, path_of};
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, clip};

/// For the editor's answer, beyond what it was told to wait.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_LISTED: usize = 50;
const MESSAGE_BYTES: usize = 300;

pub struct Diagnostics;

/// An error or a warning.
#[derive(Debug, Clone)]
pub struct Flaw {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: usize,
    pub is_error: bool,
    pub message: String,
}

#[derive(Default)]
pub struct Diagnosis {
    /// In any file, the errors first.
    pub flaws: Vec<Flaw>,
    /// Those of the files asked about that a language server looks after.
    pub checked: Vec<PathBuf>,
}

impl Diagnosis {
    /// How long language servers are given to look at a file that has just changed or been loaded.
    pub const WAIT: Duration = Duration::from_millis(1500);

    /// Has the editor load `files` first. `None` if no editor answers.
    pub async fn by_editor(workspace: &Workspace, files: &[PathBuf], wait: Duration) -> Option<Self> {
        let wait = if files.is_empty() { Duration::ZERO } else { wait };
        let changed = files.iter().map(|path| workspace.uri(path)).collect();
        let answer = workspace.editor()?.diagnostics(DiagnosticsParams { changed, wait_ms: wait.as_millis() as u32 });
        let answer = tokio::time::timeout(wait + PATIENCE, answer).await.ok()??;
        // Each costs a look at the disk, and one file can have thousands.
        let mut paths = HashMap::new();
        let all = [(answer.errors, true), (answer.warnings, false)].into_iter();
        let all = all.flat_map(|(list, is_error)| list.into_iter().map(move |found| (found, is_error)));
        let flaws = all.filter_map(|(found, is_error)| {
            let path = paths.entry(found.uri).or_insert_with_key(|uri| path_of(uri).ok()).clone()?;
            Some(Flaw { path, line: found.line as usize + 1, is_error, message: found.message })
        });
        let checked = answer.checked.iter().filter_map(|uri| path_of(uri).ok()).collect();
        Some(Self { flaws: flaws.collect(), checked })
    }

    /// Lets tree-sitter stand in, unless a language server looks after the file.
    pub fn add_syntax(&mut self, path: &Path, text: &str) {
        if !self.checked.iter().any(|checked| checked == path) {
            self.flaws.splice(..0, Flaw::in_syntax(path, "", text));
        }
    }
}

impl Flaw {
    /// Those that `now` has and `before` did not.
    pub fn in_syntax(path: &Path, before: &str, now: &str) -> Vec<Self> {
        let errors = emendo_syntax::new_errors(path, before, now).into_iter();
        errors
            .map(|error| Self { path: path.into(), line: error.line, is_error: true, message: error.message })
            .collect()
    }

    /// A line for each of the first `most`.
    pub fn list(flaws: &[Self], workspace: &Workspace, most: usize) -> String {
        let mut text = String::new();
        for Self { path, line, is_error, message } in flaws.iter().take(most) {
            let words: Vec<&str> = clip(message, MESSAGE_BYTES).split_whitespace().collect();
            let kind = if *is_error { "" } else { "warning: " };
            let _ = writeln!(text, "{}:{line}: {kind}{}", workspace.name(path), words.join(" "));
        }
        if flaws.len() > most {
            let _ = writeln!(text, "(and {} more)", flaws.len() - most);
        }
        text
    }
}

#[async_trait::async_trait]
impl Tool for Diagnostics {
    fn info(&self) -> &'static Info {
        &Info {
            name: "diagnostics",
            description: "List the errors and warnings (problems, lint) that the editor's language servers report.",
            parameters: &[("path?", "string", "only this file or folder")],
            group: Group::Read,
            verb: Phrase("Reading diagnostics", "读取诊断"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let workspace = &context.workspace;
        let within = match arguments["path"].as_str().filter(|name| !name.is_empty()) {
            Some(name) => Some(context.readable(name).await?),
            None => None,
        };
        let file = within.clone().filter(|path| !path.is_dir());
        if let Some(file) = &file
            && workspace.read_for(file, context.session())?.is_none()
        {
            return crate::read::missing(file, context);
        }
        let answer =
            context.unless_cancelled(Diagnosis::by_editor(workspace, file.as_slice(), Diagnosis::WAIT)).await?;
        let is_checked = answer.as_ref().is_some_and(|answer| file.iter().all(|file| answer.checked.contains(file)));
        let (mut diagnosis, files) = (answer.unwrap_or_default(), context.permissions.files());
        let is_wanted = |path: &PathBuf| {
            within.iter().all(|within| path.starts_with(within))
                && (file.as_ref() == Some(path) || files.is_free(path, Access::Read))
        };
        let mut parsed = BTreeSet::new();
        if !is_checked {
            parsed.extend(workspace.open_files().into_iter().chain(file.clone()));
            parsed.extend(context.changed.lock().originals.keys().cloned());
            parsed.retain(|path| is_wanted(path) && emendo_syntax::language_name(path).is_some());
        }
        parsed.retain(|path| {
            let text = workspace.read_for(path, context.session()).ok().flatten();
            let text = text.filter(|text| emendo_syntax::is_checked_code(path, text));
            text.inspect(|text| diagnosis.add_syntax(path, text)).is_some()
        });
        let mut wanted = HashMap::new();
        diagnosis.flaws.retain(|flaw| *wanted.entry(flaw.path.clone()).or_insert_with_key(is_wanted));
        let mut text = Flaw::list(&diagnosis.flaws, workspace, MAX_LISTED);
        if !is_checked {
            let looked = match workspace.names(&Vec::from_iter(parsed), 5) {
                names if names.is_empty() => "Nothing was checked".into(),
                names => format!("Only the syntax of {names} was checked"),
            };
            let _ = write!(text, "({looked}, as no language server answers. Run the project's compiler or linter.)");
        } else if text.is_empty() {
            text += "No errors or warnings are reported.";
            text += if file.is_none() { " Some language servers look only at open files." } else { "" };
        }
        Ok(text.into())
    }
}
