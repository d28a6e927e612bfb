//! `rename_symbol`, `format` and `organize_imports`. A language server works the edits out, and they land as hunks.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use emendo_analysis::{Code, Named, locate_name};
use emendo_edit::Splice;
use emendo_locale::{Phrase, tr};
use emendo_permissions::Access;
use emendo_protocol::{FileEdits, Position, RefactorKind, RefactorParams, TextEdit};
use emendo_workspace::{Change, Edited, Problem, named_path, path_of, rebase, unified_diff};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::splices::{self, is_in_name};
use crate::report::proviso;
use crate::search::MAX_FILES;
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail, fail_as, parse};

const EDITOR_PATIENCE: Duration = Duration::from_secs(60);
/// The editor's answer can overtake the changes that it sent first.
const SYNC_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// How often the editor is asked, if the user keeps typing.
const ATTEMPTS: usize = 3;
const REPORT_BYTES: usize = 6000;
const DIFF_BYTES: usize = 3000;

pub struct RenameSymbol;
pub struct Format;
pub struct OrganizeImports;

#[derive(Deserialize)]
struct Rename {
    symbol: String,
    new_name: String,
    line: Option<u32>,
}

#[derive(Deserialize)]
struct Target {
    path: String,
}

struct Job<'a> {
    context: &'a Context,
    kind: RefactorKind,
    rename: Option<Rename>,
}

/// The change to one file.
struct Planned {
    path: PathBuf,
    /// By which the editor reached it, which may be a link's.
    name: String,
    /// The text that the server saw.
    base: String,
    splices: Vec<Splice>,
}

#[async_trait::async_trait]
impl Tool for RenameSymbol {
    fn info(&self) -> &'static Info {
        &Info {
            name: "rename_symbol",
            description: "Rename a function, type or variable wherever it is used, with the editor's language server.",
            parameters: &[
                ("symbol", "string", "e.g. Class.method"),
                ("new_name", "string", ""),
                ("path", "string", "a file that defines or uses it"),
                ("line?", "integer", "where, if it is not defined there or has namesakes"),
            ],
            group: Group::Write,
            verb: Phrase("Renaming", "重命名"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let mut rename: Rename = parse(arguments.clone())?;
        rename.new_name = last_name(&rename.new_name).to_owned();
        if [last_name(&rename.symbol), &rename.new_name].iter().any(|name| !name.contains(is_in_name)) {
            return fail_as(Fault::Arguments, "`symbol` and `new_name` must be names.");
        }
        Job { context, kind: RefactorKind::Rename, rename: Some(rename) }.run(arguments).await
    }
}

#[async_trait::async_trait]
impl Tool for Format {
    fn info(&self) -> &'static Info {
        &Info {
            name: "format",
            description: "Format a file with the editor's formatter.",
            parameters: &[("path", "string", "")],
            group: Group::Write,
            verb: Phrase("Formatting", "格式化"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        Job { context, kind: RefactorKind::Format, rename: None }.run(arguments).await
    }
}

#[async_trait::async_trait]
impl Tool for OrganizeImports {
    fn info(&self) -> &'static Info {
        &Info {
            name: "organize_imports",
            description: "Sort and tidy (organise) a file's imports with the editor's language server.",
            parameters: &[("path", "string", "")],
            group: Group::Write,
            verb: Phrase("Organising imports in", "整理导入"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        Job { context, kind: RefactorKind::OrganizeImports, rename: None }.run(arguments).await
    }
}

fn last_name(symbol: &str) -> &str {
    symbol.trim().trim_end_matches("()").rsplit(['.', ':', '#']).next().unwrap_or_default()
}

impl Rename {
    /// Where the name stands, and the text in which it does.
    async fn locate(&self, path: &Path, context: &Context) -> Result<(Position, String), ToolError> {
        let view = match context.shared.index.at_hand() {
            Some(view) => view,
            None => context.shared.index.fresh().await?,
        };
        let named = Named { symbol: &self.symbol, path: Some(path), line: self.line };
        let located = locate_name(&Code::new(view, &context.workspace), named)?;
        if located.symbol.is_none() && self.line.is_none() {
            return fail_as(
                Fault::Arguments,
                "The file has no such definition, so give the `line` of the one you mean.",
            );
        }
        Ok((located.position(), located.source.text.to_string()))
    }
}

impl Job<'_> {
    async fn run(&self, arguments: Value) -> Result<Output, ToolError> {
        let (context, Target { path }) = (self.context, parse(arguments)?);
        let path = context.readable(&path).await?;
        for _ in 0..ATTEMPTS {
            if let Some(files) = context.unless_cancelled(self.plan(&path)).await?? {
                return self.land(&path, files).await;
            }
        }
        fail_as(Fault::Stale, "Not changed: the user kept typing while the language server worked. Try again later.")
    }

    fn refuse<T>(&self, why: &str) -> Result<T, ToolError> {
        let instead = match self.kind {
            RefactorKind::Rename => "Find the uses with grep, and change them with edit or replace.",
            RefactorKind::Format => "Run the project's formatter with shell.",
            RefactorKind::OrganizeImports => "Run the project's tool for that with shell, or use edit.",
        };
        fail(format!("Not changed: {}. {instead}", why.trim_end_matches('.')))
    }

    /// `None` if the user has typed meanwhile, so that the edits are for a text that is gone.
    async fn plan(&self, path: &Path) -> Result<Option<Vec<Planned>>, ToolError> {
        let workspace = &self.context.workspace;
        let Some(editor) = workspace.editor().filter(|editor| editor.manages_files()) else {
            return self.refuse("this needs an editor with Emendo's extension, and none is connected");
        };
        let Some(text) = workspace.read(path)? else { return crate::read::missing(path, self.context) };
        let (position, text) = match &self.rename {
            Some(rename) => rename.locate(path, self.context).await.map(|(position, text)| (Some(position), text))?,
            None => (None, text),
        };
        let params = RefactorParams {
            kind: self.kind,
            uri: workspace.uri(path),
            position,
            new_name: self.rename.as_ref().map(|rename| rename.new_name.clone()),
        };
        let Ok(Some(answer)) = timeout(EDITOR_PATIENCE, editor.refactor(params)).await else {
            return self.refuse("the editor gave no answer");
        };
        if let Some(refusal) = answer.refusal {
            return self.refuse(clip(&refusal, REPORT_BYTES));
        } else if answer.files.len() > MAX_FILES {
            return self.refuse(&format!("it would change over {MAX_FILES} files"));
        }
        let mut files = BTreeMap::<PathBuf, (String, String, Vec<TextEdit>)>::new();
        for FileEdits { uri, version, edits } in answer.files {
            let file = path_of(&uri)?;
            let Some(base) = self.text_at(&file, version).await? else { return Ok(None) };
            if file == path && base.lines().ne(text.lines()) {
                return Ok(None);
            }
            // A file that is reached by two names has each edit twice.
            let (.., all) = files.entry(file).or_insert((workspace.name(&named_path(&uri)?), base, Vec::new()));
            let more: Vec<TextEdit> = edits.into_iter().filter(|edit| !all.contains(edit)).collect();
            all.extend(more);
        }
        let planned = files.into_iter().map(|(path, (name, base, edits))| {
            let is_as_asked = |splices: &Vec<Splice>| {
                self.rename.iter().all(|to| splices::only_rename(&base, splices, last_name(&to.symbol), &to.new_name))
            };
            match splices::of_edits(&base, &edits).filter(is_as_asked) {
                Some(splices) => Ok(Planned { path, name, base, splices }),
                None => self.refuse(&format!(
                    "the language server's edits do not fit {name}, of which it may have an old copy"
                )),
            }
        });
        let mut planned = planned.collect::<Result<Vec<_>, _>>()?;
        planned.retain(|file| !file.splices.is_empty());
        Ok(Some(planned))
    }

    /// The text of the buffer at `version`, or with none, of the disk.
    async fn text_at(&self, path: &Path, version: Option<i32>) -> Result<Option<String>, ToolError> {
        let workspace = &self.context.workspace;
        let Some(version) = version else {
            let unreadable = || workspace.fault(path, if path.exists() { Problem::Binary } else { Problem::Missing });
            return Ok(Some(
                path.is_file().then(|| emendo_workspace::read_text(path)).flatten().ok_or_else(unreadable)?,
            ));
        };
        let caught_up = async {
            loop {
                match workspace.buffer(path).filter(|(now, _)| *now >= version) {
                    Some((now, text)) => return (now == version).then_some(text),
                    None => sleep(POLL).await,
                }
            }
        };
        Ok(timeout(SYNC_PATIENCE, caught_up).await.ok().flatten())
    }

    /// Half a rename breaks the code, so all that can stop one is tried before any file is changed.
    async fn land(&self, target: &Path, files: Vec<Planned>) -> Result<Output, ToolError> {
        let (context, workspace) = (self.context, &self.context.workspace);
        for Planned { path, name, base, splices } in &files {
            let diff = || unified_diff(base, &emendo_edit::apply(base, splices));
            context.admit(path.clone(), name, Access::Write, diff).await?;
        }
        for file in &files {
            if file.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(workspace.fault(&file.path, Problem::ReadOnly).into());
            }
            file.change(workspace.read_for(&file.path, context.session())?.as_deref())?;
        }
        let unseen = workspace.undecided(context.session())?;
        let (mut output, mut left) = (Output::default(), String::new());
        for file in &files {
            let edited = match context.author.cancel.is_cancelled() {
                true => Err(ToolError::Cancelled),
                false => workspace.edit(&file.path, &context.author, |text| file.change(text)).await,
            };
            match edited {
                Ok(edited) if self.rename.is_some() => context.report(&mut output, "Edited", &file.path, &edited),
                Ok(edited) => self.report_diff(&mut output, &file.path, &edited),
                Err(ToolError::Failed(_, why)) => drop(writeln!(left, "{why}")),
                Err(_) => drop(writeln!(left, "{}: cancelled by the user.", file.name)),
            }
        }
        if output.text.len() > REPORT_BYTES {
            output.text = format!("{}\n({} files in all)\n", clip(&output.text, REPORT_BYTES), files.len());
        }
        if files.is_empty() && self.rename.is_some() {
            return self.refuse("the language server found nothing to rename there");
        } else if files.is_empty() {
            output.text = format!("{} was already like that.\n", workspace.name(target));
        } else if output.diff.is_none() && !left.is_empty() && !context.author.cancel.is_cancelled() {
            return fail(left);
        } else if !left.is_empty() {
            output.text = format!("Only partly done. These files are left as they were:\n{left}Done:\n{}", output.text);
            (output.remark, output.fault) = (Some(tr!("partly done", "部分完成")), Some(Fault::Other));
        }
        if !unseen.is_empty() {
            let names = workspace.names(&unseen, 10);
            let _ = writeln!(output.text, "(The server did not see your proposed changes in {names}. Check those.)");
        }
        if context.author.cancel.is_cancelled() { Err(ToolError::Interrupted(output.into())) } else { Ok(output) }
    }

    /// The model cannot tell what a formatter will do, so it knows the new text only if it is shown the change.
    fn report_diff(&self, output: &mut Output, path: &Path, edited: &Edited) {
        let (context, diff) = (self.context, edited.diff());
        let (name, in_full) = (context.workspace.name(path), diff.len() <= DIFF_BYTES);
        let more = if in_full { "" } else { "\n(and more: read the file)\n" };
        let _ = write!(output.text, "Edited {name}{}:\n{}{more}", proviso(edited.proposed), clip(&diff, DIFF_BYTES));
        if let (Some(before), Some(after)) = (&edited.before, edited.formatted.as_ref().or(edited.after.as_ref())) {
            let mut seen = context.seen.lock();
            seen.glimpse(path, before);
            seen.show_formatting(path, before, after, in_full);
        }
        context.add_diff(output, path, edited);
    }
}

impl Planned {
    /// For the text as it is now, which may have the user's typing or the model's proposals in it.
    fn change(&self, text: Option<&str>) -> Result<Change, ToolError> {
        let splices = match text {
            Some(text) if text == self.base => Some(self.splices.clone()),
            Some(text) => {
                Some(rebase(&self.base, &self.splices, text)).filter(|it| it.clashes.is_empty()).map(|it| it.splices)
            }
            None => None,
        };
        let why = "differs from what the language server saw, in the same lines, through typing or a proposed change";
        splices.map_or_else(
            || fail_as(Fault::Stale, format!("Not changed: {} {why}.", self.name)),
            |it| Ok(Change::Splices(it)),
        )
    }
}
