//! Finds the files whose live text matches a pattern, for `grep` and `replace`.

use std::path::{Path, PathBuf};

use ignore::WalkState;
use ignore::overrides::{Override, OverrideBuilder};
use parking_lot::Mutex;
use regex::{Regex, RegexBuilder};

use crate::{Context, ToolError, fail};

/// The search stops once more files than this have matched.
pub(crate) const MAX_FILES: usize = 1000;

pub(crate) fn regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build()
}

/// A backslash parts folders, as on Windows, unless it escapes a bracket, as in `\[id\].tsx`.
fn with_slashes(globs: &str) -> String {
    let is_separator = |at: usize| !globs[at + 1..].starts_with(['[', ']', '{', '}', '(', ')']);
    globs.char_indices().map(|(at, c)| if c == '\\' && is_separator(at) { '/' } else { c }).collect()
}

/// Which files a list of globs leaves in.
struct Globs {
    /// Each from every folder that a model may mean them from.
    wanted: Vec<Override>,
    unwanted: Vec<Override>,
}

impl Globs {
    /// Takes `./lib/*.js`, `*.{js,ts},*.md` and `!tests` as they are meant.
    fn new(folders: [&Path; 2], list: &str) -> Result<Self, ignore::Error> {
        let (list, mut depth) = (with_slashes(list), 0);
        let parts = move |c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth == 0
        };
        let all = list.split(parts).map(str::trim).filter(|glob| !glob.is_empty());
        let (unwanted, wanted): (Vec<_>, Vec<_>) = all.partition(|glob| glob.starts_with('!'));
        let from_each = |globs: Vec<&str>| {
            let from = |folder: &Path| {
                let mut builder = OverrideBuilder::new(folder);
                for glob in globs.iter().map(|glob| glob.trim_start_matches('!')) {
                    builder.add(glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob))?;
                }
                builder.build()
            };
            folders.into_iter().filter(|_| !globs.is_empty()).map(from).collect::<Result<Vec<_>, _>>()
        };
        Ok(Self { wanted: from_each(wanted)?, unwanted: from_each(unwanted)? })
    }

    /// `starts` are the folders that are searched. A `!` leaves out all of a folder below those.
    fn leave_in(&self, file: &Path, starts: &[PathBuf]) -> bool {
        let names = |all: &[Override], path: &Path| all.iter().any(|it| it.matched(path, path != file).is_whitelist());
        let mut way = file.ancestors().take_while(|path| starts.iter().all(|start| start != path));
        (self.wanted.is_empty() || names(&self.wanted, file))
            && (self.unwanted.is_empty() || !way.any(|path| names(&self.unwanted, path)))
    }
}

/// What `look` finds in each text file under `within`, by path. Ignored and secret files are left out.
pub(crate) async fn search<T: Send + 'static>(
    within: Option<&str>,
    glob: Option<&str>,
    context: &Context,
    look: impl Fn(&str) -> Option<T> + Send + Sync + 'static,
) -> Result<Vec<(PathBuf, T)>, ToolError> {
    let (workspace, session, cancel) =
        (context.workspace.clone(), context.session().to_owned(), context.author.cancel.clone());
    let starts = match within.filter(|name| !name.is_empty()) {
        Some(name) => vec![context.readable(name).await?],
        None => workspace.roots(),
    };
    // A model may mean a glob from the project's folder, or from the one that it searches.
    let globs = Globs::new([&workspace.root(), &starts[0]], glob.unwrap_or_default())?;
    let (open, proposed) = (workspace.open_files(), workspace.undecided(&session)?);
    let not_on_disk: Vec<PathBuf> = open.iter().chain(&proposed).filter(|path| !path.exists()).cloned().collect();
    if !starts[0].exists() && !not_on_disk.iter().any(|path| path.starts_with(&starts[0])) {
        return crate::read::missing(&starts[0], context);
    }
    let permissions = context.permissions.clone();
    // Where that is a symlink, the files under it have a second path, which may be the secret one.
    let named = within.filter(|name| !name.is_empty()).map(|name| workspace.resolve_entry(name));
    let walk = move || {
        let files = permissions.files();
        let is_approved = named.as_ref().is_some_and(|named| files.is_secret(named) || files.is_secret(&starts[0]));
        let link = named.filter(|named| *named != starts[0]);
        let found = Mutex::new(Vec::new());
        let visit = |path: &Path| {
            let was_named = starts.iter().any(|start| start == path);
            let is_cleared = was_named || (is_approved && path.starts_with(&starts[0]));
            let through_link = link.as_ref().and_then(|link| Some(link.join(path.strip_prefix(&starts[0]).ok()?)));
            let is_withheld = !is_cleared
                && through_link.as_deref().into_iter().chain([path]).any(|path| files.has_secret_path(path));
            if !was_named && (is_withheld || !globs.leave_in(path, &starts)) {
                return;
            }
            let is_live = open.iter().chain(&proposed).any(|live| live == path);
            let text = if is_live {
                workspace.read_for(path, &session).ok().flatten()
            } else {
                emendo_workspace::read_text(path)
            };
            let text = text.map(emendo_syntax::with_line_feeds);
            // Only the few files that match are worth a look for hard links.
            if let Some(finding) = text.and_then(|text| look(&text)).filter(|_| is_cleared || !files.is_secret(path)) {
                found.lock().push((path.to_owned(), finding));
            }
        };
        let mut walk = emendo_index::walk(&starts[0]);
        for start in &starts[1..] {
            walk.add(start);
        }
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                if let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
                    visit(entry.path());
                }
                if cancel.is_cancelled() || found.lock().len() > MAX_FILES {
                    WalkState::Quit
                } else {
                    WalkState::Continue
                }
            })
        });
        not_on_disk
            .iter()
            .filter(|path| starts.iter().any(|start| path.starts_with(start)))
            .for_each(|path| visit(path));
        let mut found = found.into_inner();
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.dedup_by(|a, b| a.0 == b.0);
        found
    };
    let found = context.unless_cancelled(tokio::task::spawn_blocking(walk)).await?;
    if context.author.cancel.is_cancelled() {
        return Err(ToolError::Cancelled);
    }
    found.or_else(|_| fail("Emendo failed while searching."))
}
