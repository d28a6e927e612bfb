//! `compare`: which definitions differ between two git revisions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use emendo_locale::Phrase;
use emendo_permissions::Access;
use emendo_syntax::{Difference, MOST_BYTES, Place, Version};
use emendo_workspace::{real_path, text_of};
use serde::Deserialize;
use serde_json::Value;

use super::in_background;
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail, fail_as, parse};

/// Each is parsed at both revisions.
const MAX_FILES: usize = 500;

pub struct Compare;

#[derive(Deserialize)]
struct Arguments {
    from: Option<String>,
    to: Option<String>,
    path: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Compare {
    fn info(&self) -> &'static Info {
        &Info {
            name: "compare",
            description: "Diff two git revisions by symbol: the definitions and sections that were added, removed, changed, moved or renamed.",
            parameters: &[
                ("from", "string", "a revision; `main...` is where this branch left main"),
                ("to?", "string", "default: the working tree"),
                ("path?", "string", ""),
            ],
            group: Group::Read,
            verb: Phrase("Comparing with", "比较"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { from, to, path } = parse(arguments)?;
        let [from, to, path] = [from, to, path].map(crate::given);
        let path = context.readable(path.as_deref().unwrap_or(".")).await?;
        in_background(context, move |context| {
            let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path).to_owned();
            let scope = Scope { context, path, folder };
            let (from, to) = scope.commits(from.as_deref().unwrap_or("HEAD").trim(), to.as_deref())?;
            Ok(scope.compare(&from, to.as_deref())?.into())
        })
        .await
    }
}

/// What is compared. Git runs in `folder`, and names files from there.
struct Scope<'a> {
    context: &'a Context,
    path: PathBuf,
    folder: PathBuf,
}

/// Each file's text, unless it is a symlink, a submodule, binary or too large.
type Tree = HashMap<String, Option<String>>;

impl Scope<'_> {
    fn git(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        emendo_process::git(&self.folder, arguments)
    }

    fn fields(&self, arguments: &[&str]) -> Result<Vec<String>, ToolError> {
        let Some(output) = self.git(arguments) else { return fail(format!("`git {}` failed.", arguments[0])) };
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8(self.git(arguments)?).ok()?.trim().to_owned())
    }

    /// From here on only ids reach git, so nothing that the model wrote can be an option.
    fn commit(&self, revision: &str) -> Result<String, ToolError> {
        let name = format!("{}^{{commit}}", revision.trim());
        let id = (!name.starts_with('-')).then(|| self.line(&["rev-parse", "--verify", "--quiet", &name])).flatten();
        match id.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            Some(id) => Ok(id),
            None if self.git(&["rev-parse", "--git-dir"]).is_none() => {
                fail("This is not a git repository, or git is not installed.")
            }
            None => {
                fail_as(Fault::Arguments, format!("{:?} is not a revision of this repository.", clip(revision, 100)))
            }
        }
    }

    /// `from` may be a range, `a..b` or `a...b`. No second commit stands for the working tree.
    fn commits(&self, from: &str, to: Option<&str>) -> Result<(String, Option<String>), ToolError> {
        let (start, end) = from.split_once("..").unwrap_or((from, ""));
        let to = to.or(Some(end.trim_start_matches('.')).filter(|end| !end.is_empty()));
        let (start, to) = (self.commit(start)?, to.map(|to| self.commit(to)).transpose()?);
        if !end.starts_with('.') {
            return Ok((start, to));
        }
        match self.line(&["merge-base", &start, to.as_deref().unwrap_or("HEAD")]) {
            Some(base) => Ok((base, to)),
            None => fail("The two revisions have no common ancestor. Give them without `...`."),
        }
    }

    fn changed_files(&self, from: &str, to: Option<&str>) -> Result<BTreeSet<String>, ToolError> {
        let diff =
            ["diff", "--name-only", "-z", "--no-renames", "--relative", from].into_iter().chain(to).chain(["--"]);
        let mut names = BTreeSet::from_iter(self.fields(&diff.collect::<Vec<_>>())?);
        if to.is_none() {
            names.extend(self.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?);
            let unsaved = self.context.workspace.unsaved_files();
            let inside = unsaved.iter().filter_map(|path| path.strip_prefix(&self.folder).ok()?.to_str());
            names.extend(inside.map(|name| name.replace(std::path::MAIN_SEPARATOR, "/")));
        }
        names.retain(|name| self.folder.join(name).starts_with(&self.path));
        Ok(names)
    }

    /// What a commit has of these files.
    fn tree(&self, commit: &str, names: &HashSet<&str>) -> Result<Tree, ToolError> {
        let listing = self.fields(&["ls-tree", "-r", "-z", commit])?;
        let entries = listing.iter().filter_map(|entry| {
            let (about, name) = entry.split_once('\t').filter(|(_, name)| names.contains(name))?;
            Some((name, about.rsplit(' ').next().filter(|_| about.starts_with("100"))))
        });
        let entries: Vec<_> = entries.collect();
        let ids: Vec<&str> = entries.iter().filter_map(|(_, id)| *id).collect();
        let Some(blobs) = emendo_process::git_blobs(&self.folder, &ids, MOST_BYTES) else {
            return fail("`git cat-file` failed.");
        };
        let text = |id: &str| text_of(blobs.get(id)?);
        Ok(entries.into_iter().map(|(name, id)| (name.to_owned(), id.and_then(text))).collect())
    }

    /// A file in a tree, or else in the working tree. `Err` if it is there, but has no outline.
    fn version(&self, name: &str, tree: Option<&mut Tree>) -> Result<Option<Version>, ()> {
        let (path, workspace) = (self.folder.join(name), &self.context.workspace);
        let text = match tree.map(|tree| tree.remove(name)) {
            _ if !emendo_syntax::may_have_tags(&path) => return Err(()),
            Some(None) => None,
            Some(Some(text)) => Some(text.ok_or(())?),
            None if path.is_symlink() => return Err(()),
            None => workspace.read_for(&real_path(&path), self.context.session()).map_err(drop)?,
        };
        let Some(text) = text.map(|text| emendo_syntax::with_line_feeds(text).into_owned()) else { return Ok(None) };
        let symbols = emendo_syntax::tags(Path::new(name), &text).ok_or(())?.symbols;
        Ok(Some(Version { file: workspace.name(&path), text, symbols }))
    }

    fn compare(&self, from: &str, to: Option<&str>) -> Result<String, ToolError> {
        let names = self.changed_files(from, to)?;
        if names.len() > MAX_FILES {
            return fail(format!("{} files differ, and at most {MAX_FILES} are compared. Give a `path`.", names.len()));
        }
        let files = self.context.permissions.files();
        let is_covered = |path: &Path| files.is_covered_by(&self.path, path, Access::Read);
        let may_read =
            |name: &&str| is_covered(&self.folder.join(name)) && is_covered(&real_path(&self.folder.join(name)));
        let readable: HashSet<&str> = names.iter().map(String::as_str).filter(may_read).collect();
        let wanted = readable.iter().copied().filter(|name| emendo_syntax::may_have_tags(Path::new(name))).collect();
        let (mut old_tree, mut new_tree) =
            (self.tree(from, &wanted)?, to.map(|to| self.tree(to, &wanted)).transpose()?);
        let (mut before, mut after, mut notes) = (Vec::new(), Vec::new(), String::new());
        for name in &names {
            if self.context.author.cancel.is_cancelled() {
                return Err(ToolError::Cancelled);
            }
            let path = self.folder.join(name);
            let versions = || Ok((self.version(name, Some(&mut old_tree))?, self.version(name, new_tree.as_mut())?));
            let note = match readable.contains(name.as_str()).then(versions) {
                None => "differs, but is not read without approval",
                Some(Err(())) => "differs, and has no outline",
                Some(Ok((old, new))) => {
                    let note = match (&old, &new) {
                        (None, Some(_)) => "is new",
                        (Some(_), None) => "is deleted",
                        _ => "",
                    };
                    before.extend(old);
                    after.extend(new);
                    note
                }
            };
            if !note.is_empty() {
                let _ = writeln!(notes, "{} {note}", self.context.workspace.name(&path));
            }
        }
        let report = listed(emendo_syntax::compare(&before, &after)) + &notes;
        Ok(match clip(&report, self.context.room).rfind('\n') {
            None => "No differences, apart from any in blank lines, line endings or order.".into(),
            Some(end) if end + 1 < report.len() => format!("{}\n(there is more: give a `path`)", &report[..end]),
            Some(_) => report,
        })
    }
}

/// Under each file's name. Lines are those of the later revision, except for what was removed.
fn listed(differences: Vec<Difference>) -> String {
    let at = |place: Place| format!("{} {}-{}", place.symbol.name, place.symbol.line, place.symbol.last_line);
    let origin = |from: Place, to: Place| match from.file == to.file {
        true => from.symbol.name.clone(),
        false => format!("{} in {}", from.symbol.name, from.file),
    };
    let rows = differences.into_iter().map(|difference| match difference {
        Difference::Added(place) => (place.file, format!("added {}", at(place))),
        Difference::Removed(place) => (place.file, format!("removed {}", at(place))),
        Difference::Changed(place) => (place.file, format!("changed {}", at(place))),
        Difference::Renamed { from, to } => (to.file, format!("renamed {}, from {}", at(to), origin(from, to))),
        Difference::Moved { from, to, is_changed } => {
            let verb = if is_changed { "moved and changed" } else { "moved" };
            (to.file, format!("{verb} {}, from {}", at(to), origin(from, to)))
        }
        Difference::Outside(file) => (file, "changed lines outside definitions".to_owned()),
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| row.0);
    let file =
        |rows: &[(&str, String)]| rows.iter().fold(format!("{}\n", rows[0].0), |all, row| all + "  " + &row.1 + "\n");
    let mut text: String = rows.chunk_by(|a, b| a.0 == b.0).map(file).collect();
    if rows.iter().any(|(_, row)| row.starts_with("moved") || row.starts_with("renamed")) {
        text += "(moves and renames are inferred from names and like text)\n";
    }
    text
}
