//! Inline edits from the terminal.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_locale::tr;
use emendo_protocol::{ApplyParams, EditParams, HunkFilter, Position, Range, Request, StopReason};

use crate::input::is_attended;
use crate::review::{apply, paint_file};
use crate::style::{self, DIM};
use crate::terminal::Terminal;

impl Terminal {
    pub async fn edit(&mut self, place: &str, instruction: String) -> Result<ExitCode> {
        let (file, range) = parse_place(place)?;
        let params = EditParams { uri: self.uri(Path::new(file)), range, instruction, session_id: None, review: None };
        self.propose(Request::Edit(params)).await
    }

    pub async fn apply_block(&mut self, file: &Path) -> Result<ExitCode> {
        let code = crate::piped::read().await?;
        let filter = HunkFilter { uri: Some(self.uri(file)), ..HunkFilter::default() };
        self.propose(Request::Apply(ApplyParams { filter, code: Some(code) })).await
    }

    /// Runs a turn that proposes hunks, shows them, and applies them if the user agrees.
    async fn propose(&mut self, request: Request) -> Result<ExitCode> {
        let finished = self.turn(request).await?;
        let filter = HunkFilter { turn_id: Some(finished.turn.turn_id.clone()), ..HunkFilter::default() };
        let files = self.changes(filter.clone()).await?;
        if finished.stop != Some(StopReason::End) || files.is_empty() {
            return Ok(finished.status());
        }
        style::say(style::PLAIN, "");
        files.iter().try_for_each(|file| style::print(&paint_file(file)))?;
        if !self.yes && !is_attended() {
            let command = format!("emendo apply --turn {}", finished.turn.turn_id);
            style::say(DIM, &tr!("Not applied yet. To apply it: {command}", "尚未应用。要应用请运行：{command}"));
            return Ok(ExitCode::SUCCESS);
        }
        let answer = if self.yes { Some(true) } else { self.input.confirm(&tr!("Apply it?", "应用吗？")).await };
        if answer == Some(true) {
            return self.review(apply(filter)).await;
        }
        self.request(Request::Undo(filter)).await?;
        style::say(DIM, &tr!("Not applied.", "未应用。"));
        Ok(if answer.is_some() { ExitCode::SUCCESS } else { ExitCode::from(crate::INTERRUPTED) })
    }
}

/// `FILE`, `FILE:LINE` or `FILE:FIRST-LAST`, with lines counted from 1.
fn parse_place(place: &str) -> Result<(&str, Range)> {
    let at = |line: u32| Position { line, character: 0 };
    let is_lines =
        |(_, lines): &(&str, &str)| lines.starts_with(|c: char| c.is_ascii_digit()) && !Path::new(place).exists();
    let Some((file, lines)) = place.rsplit_once(':').filter(is_lines) else {
        return Ok((place, Range { start: at(0), end: at(u32::MAX) }));
    };
    let numbers: Option<Vec<u32>> =
        lines.split('-').map(|number| number.parse().ok().filter(|&line| line > 0)).collect();
    match numbers.as_deref() {
        Some(&[line]) => Ok((file, Range { start: at(line - 1), end: at(line - 1) })),
        Some(&[first, last]) if first <= last => Ok((file, Range { start: at(first - 1), end: at(last) })),
        _ => bail!(tr!(
            "{lines:?} is not a line or a range of lines. Write it as {file}:12 or {file}:12-30.",
            "{lines:?} 不是行号或行范围。请写成 {file}:12 或 {file}:12-30。"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_a_file_with_optional_lines() {
        let lines = |place| parse_place(place).map(|(file, range)| (file, range.start.line, range.end.line)).ok();
        assert_eq!(lines(r"C:\代码\a.py"), Some((r"C:\代码\a.py", 0, u32::MAX)));
        assert_eq!([lines("a.py:3"), lines("a.py:3-5")], [Some(("a.py", 2, 2)), Some(("a.py", 2, 5))]);
        assert_eq!([lines("a.py:0"), lines("a.py:5-3"), lines("a.py:3,5")], [None; 3]);
    }
}
