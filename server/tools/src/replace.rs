//! `replace`: one replacement across many files, reviewed and undone as one change.

use std::fmt::Write;

use emendo_edit::{MOST_CHANGED, Refusal, Splice};
use emendo_locale::Phrase;
use emendo_workspace::Change;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::context::marked;
use crate::endings::by_lines;
use crate::search::{MAX_FILES, regex, search};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, clip, fail, parse};
use emendo_permissions::Access;

const REPORT_BYTES: usize = 6000;

pub struct Replace;

#[derive(Deserialize)]
struct Arguments {
    old: String,
    new: String,
    regex: Option<bool>,
    path: Option<String>,
    glob: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Replace {
    fn info(&self) -> &'static Info {
        &Info {
            name: "replace",
            description: "Replace every `old` with `new` across many files, as for a rename.",
            parameters: &[
                ("old", "string", ""),
                ("new", "string", ""),
                ("regex?", "boolean", "`old` is a regex, and `new` may use ${1}"),
                ("path?", "string", ""),
                ("glob?", "string", "e.g. *.py"),
            ],
            group: Group::Write,
            verb: Phrase("Replacing", "替换"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let arguments: Arguments = parse(arguments)?;
        let pattern = arguments.pattern()?;
        let wanted = pattern.clone();
        let matches =
            move |text: &str| Some(wanted.find_iter(text).take(MOST_CHANGED + 1).count()).filter(|&count| count > 0);
        let files = search(arguments.path.as_deref(), arguments.glob.as_deref(), context, matches).await?;
        if files.is_empty() {
            return fail("No file holds that text.");
        } else if files.len() > MAX_FILES {
            return fail(format!(
                "Over {MAX_FILES} files hold that text, so none was changed. Narrow it with `path` or `glob`."
            ));
        }
        files.iter().try_for_each(|(_, places)| Refusal::check_places(*places, &arguments.new))?;
        for (path, _) in &files {
            context
                .admit(path.clone(), &context.workspace.name(path), Access::Write, || {
                    format!("Everywhere:\n{}{}", marked('-', &arguments.old), marked('+', &arguments.new))
                })
                .await?;
        }
        let (mut output, mut faults) = (Output::default(), String::new());
        for (path, _) in files.iter().take_while(|_| !context.author.cancel.is_cancelled()) {
            let plan = |text: Option<&str>| {
                let splices = |text: &str| Ok::<_, emendo_workspace::Error>(arguments.splices(&pattern, text));
                by_lines(text.unwrap_or_default(), splices).map(Change::Splices)
            };
            match context.workspace.edit(path, &context.author, plan).await {
                Ok(edited) => context.report(&mut output, "Edited", path, &edited),
                Err(fault) => drop(writeln!(faults, "Not changed: {fault}")),
            }
        }
        output.text = format!("Files that match: {}.\n{}", files.len(), clip(&(faults + &output.text), REPORT_BYTES));
        if context.author.cancel.is_cancelled() {
            output.text += "(cancelled by the user part-way)";
            return Err(ToolError::Interrupted(output.into()));
        }
        if output.diff.is_none() { fail(output.text) } else { Ok(output) }
    }
}

impl Arguments {
    fn pattern(&self) -> Result<Regex, ToolError> {
        let literal = || regex::escape(&self.old.replace("\r\n", "\n")).replace('\n', r"\r?\n");
        let pattern = regex(&if self.regex == Some(true) { self.old.clone() } else { literal() })?;
        if self.old.is_empty() {
            return fail("`old` is empty.");
        }
        if self.regex != Some(true) {
            // It refuses a placeholder that would erase lines.
            emendo_edit::overwrite(&self.old, &self.new)?;
            return Ok(pattern);
        }
        // The library would put nothing in place of a group that does not exist.
        let references = regex(r"\$\$|\$\{([^}]*)\}|\$([0-9A-Za-z_]+)")?;
        for reference in references.captures_iter(&self.new) {
            let Some(name) = reference.get(1).or(reference.get(2)).map(|name| name.as_str()) else { continue };
            let is_numbered = name.parse().is_ok_and(|number: usize| number < pattern.captures_len());
            if !is_numbered && !pattern.capture_names().any(|known| known == Some(name)) {
                return fail(format!("`old` has no group {name}. Write ${{1}} for a group, and $$ for a dollar sign."));
            }
        }
        Ok(pattern)
    }

    fn splices(&self, pattern: &Regex, text: &str) -> Vec<Splice> {
        let lf = self.new.replace("\r\n", "\n");
        let crlf = lf.replace('\n', "\r\n");
        let newlines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let splice = |found: regex::Captures| {
            let range = found.get_match().range();
            let line_end = newlines.get(newlines.partition_point(|&at| at < range.start)).or(newlines.last());
            let new = if line_end.is_some_and(|&end| text[..end].ends_with('\r')) { &crlf } else { &lf };
            let mut text = String::new();
            if self.regex == Some(true) {
                found.expand(new, &mut text)
            } else {
                text += new
            }
            Splice { range, text }
        };
        pattern.captures_iter(text).map(splice).collect()
    }
}
