//! Showing hunks, and keeping and undoing them.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_protocol::{ApplyParams, FileChanges, HunkFilter, Request, Response};

use crate::args::Hunks;
use crate::style::{self, BOLD, DIM, paint, paint_diff};
use crate::terminal::Terminal;

pub fn apply(filter: HunkFilter) -> Request {
    Request::Apply(ApplyParams { filter, code: None })
}

pub fn paint_file(file: &FileChanges) -> String {
    let diff = file.diff.as_deref().filter(|diff| !diff.is_empty()).unwrap_or(style::EMPTY_FILE);
    format!("{}\n{}", paint(BOLD, &file.path), paint_diff(diff))
}

impl Terminal {
    pub fn uri(&self, file: &Path) -> String {
        let workspace = self.agent.workspace();
        workspace.uri(&workspace.resolve(file))
    }

    pub fn filter(&self, Hunks { ids, file, turn, session }: Hunks) -> HunkFilter {
        let (hunk_ids, uri) = (Some(ids).filter(|ids| !ids.is_empty()), file.map(|file| self.uri(&file)));
        HunkFilter { session_id: session, turn_id: turn, hunk_ids, uri, ..HunkFilter::default() }
    }

    pub async fn changes(&self, filter: HunkFilter) -> Result<Vec<FileChanges>> {
        let Response::Changes(changes) = self.request(Request::Changes(filter)).await? else {
            bail!("No changes came back.")
        };
        Ok(changes.files)
    }

    pub async fn show_changes(&self, filter: HunkFilter) -> Result<()> {
        let files = self.changes(filter).await?;
        if files.is_empty() {
            style::say(DIM, "There are no changes to review.");
            self.name_workspace();
        }
        for file in &files {
            style::print(&paint_file(file))?;
            for hunk in &file.hunks {
                let (state, line) = (format!("{:?}", hunk.state).to_lowercase(), hunk.range.start.line + 1);
                let conflict = if hunk.conflict { ", since rewritten" } else { "" };
                let about = format!("hunk {} at line {line}: {state}{conflict} (turn {})\n", hunk.id, hunk.turn_id);
                style::print(&paint(DIM, &about))?;
            }
        }
        Ok(())
    }

    /// Fails if any hunk had to be left alone.
    pub async fn review(&self, request: Request) -> Result<ExitCode> {
        let Response::Reviewed(reviewed) = self.request(request).await? else { bail!("That request reviews nothing.") };
        if !reviewed.conflicts.is_empty() {
            bail!("{} (Hunks: {})", reviewed.message, reviewed.conflicts.join(", "));
        }
        style::print(&paint(style::PLAIN, &format!("{}\n", reviewed.message)))?;
        if reviewed.message.starts_with("There is nothing") {
            self.name_workspace();
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Finding nothing often means that the command was run in a subfolder.
    fn name_workspace(&self) {
        let root = self.agent.workspace().root();
        style::say(DIM, &format!("The workspace is the current folder: {}", root.display()));
    }
}
