//! `move`, `copy` and `delete`, for a file or for all the files in a folder.

use std::path::{Path, PathBuf};

use emendo_locale::Phrase;
use emendo_workspace::{Edited, Problem};
use serde::Deserialize;
use serde_json::Value;

use crate::report::proviso;
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};
use emendo_permissions::Access;

const MAX_FILES: usize = 1000;

pub struct Move;
pub struct Copy;
pub struct Delete;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    to: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Move {
    fn info(&self) -> &'static Info {
        &Info {
            name: "move",
            description: "Move or rename a file or folder. Never overwrites.",
            parameters: &[("path", "string", ""), ("to", "string", "the whole new path")],
            group: Group::Write,
            verb: Phrase("Moving", "移动"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        transfer(parse(arguments)?, "Moved", true, true, context).await
    }
}

#[async_trait::async_trait]
impl Tool for Copy {
    fn info(&self) -> &'static Info {
        &Info {
            name: "copy",
            description: "Copy a file or folder. Never overwrites.",
            parameters: &[("path", "string", ""), ("to", "string", "the whole new path")],
            group: Group::Write,
            verb: Phrase("Copying", "复制"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        transfer(parse(arguments)?, "Copied", true, false, context).await
    }
}

#[async_trait::async_trait]
impl Tool for Delete {
    fn info(&self) -> &'static Info {
        &Info {
            name: "delete",
            description: "Delete (remove) a file or folder.",
            parameters: &[("path", "string", "")],
            group: Group::Write,
            verb: Phrase("Deleting", "删除"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        transfer(parse(arguments)?, "Deleted", false, true, context).await
    }
}

/// Copies each file, deletes it, or both. All that can be checked is checked before any file changes.
async fn transfer(
    arguments: Arguments,
    done: &str,
    copies: bool,
    deletes: bool,
    context: &Context,
) -> Result<Output, ToolError> {
    let (workspace, author) = (&context.workspace, &context.author);
    let access = if deletes { Access::Write } else { Access::Read };
    let change = || match &arguments.to {
        Some(to) if copies => format!("{} is to be {} to {to}.", arguments.path, done.to_lowercase()),
        _ => format!("{} is to be deleted.", arguments.path),
    };
    let source = context.admit(workspace.resolve_entry(&arguments.path), &arguments.path, access, change).await?;
    let target = match (copies, &arguments.to) {
        (true, Some(to)) => Some(context.writable(to, change).await?),
        (true, None) => return fail("Give the new path as `to`."),
        (false, _) => None,
    };
    let mut pairs = Vec::new();
    let rules = context.permissions.files();
    for from in files_under(&source)? {
        let to = target.as_ref().map(|target| {
            workspace.resolve(target.iter().chain(from.iter().skip(source.iter().count())).collect::<PathBuf>())
        });
        let inner = [(Some(&from), &source, access), (to.as_ref(), target.as_ref().unwrap_or(&source), Access::Write)];
        for (path, admitted, access) in inner {
            if let Some(path) = path.filter(|path| !rules.is_covered_by(admitted, path, access)) {
                context.admit(path.clone(), &workspace.name(path), access, change).await?;
            }
        }
        if let Some(to) = to.as_ref().filter(|to| to.symlink_metadata().is_ok()) {
            return Err(workspace.fault(to, Problem::Exists).into());
        }
        if deletes {
            workspace.check_deletable(&from)?;
        }
        pairs.push((from, to));
    }
    let (mut output, mut proposed) = (Output::default(), false);
    let mut show = |path: &Path, edited: Edited| {
        proposed |= edited.proposed;
        context.seen.lock().advance(path, &edited, false);
        context.add_diff(&mut output, path, &edited);
    };
    for (count, (from, to)) in pairs.iter().enumerate() {
        let stopped = |error| {
            ToolError::Failed(crate::Fault::Other, format!("Stopped with {count} of {} done: {error}", pairs.len()))
        };
        if let Some(to) = to {
            show(to, workspace.copy(from, to, author).await.map_err(stopped)?);
        }
        if deletes {
            show(from, workspace.delete(from, author).await.map_err(stopped)?);
            workspace.remove_emptied_folders(from, &source);
        }
    }
    let to = target.map(|target| format!(" to {}", workspace.name(&target))).unwrap_or_default();
    output.text = format!("{done} {}{to}{}.", workspace.name(&source), proviso(proposed));
    if deletes && !proposed && source.is_dir() {
        output.text += " Folders that held no file are still there.";
    }
    Ok(output)
}

fn files_under(path: &Path) -> Result<Vec<PathBuf>, ToolError> {
    if path.is_symlink() || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let entry = entry?;
        if entry.file_name() == ".git" || files.len() == MAX_FILES {
            return fail(format!("The folder holds a repository or over {MAX_FILES} files. Use shell for it."));
        }
        files.extend(entry.file_type().is_some_and(|kind| !kind.is_dir()).then(|| entry.into_path()));
    }
    Ok(files)
}
