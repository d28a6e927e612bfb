//! What differs from a commit. Git says which files, and their texts are compared here, so that unsaved buffers,
//! encodings and secret files are treated as everywhere else.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use emendo_locale::tr;
use emendo_permissions::Access;
use emendo_process::git;
use emendo_tools::{Context, clip};
use emendo_workspace::{real_path, text_of, unified_diff};

pub(crate) const STAGED: &str = "staged";
/// Each costs a run of git.
const MAX_COMPARED: usize = 100;
const MAX_NAMED: usize = 50;
/// For the names of the files that do not fit, as a part of the room.
const NAMES_SHARE: usize = 8;

/// A file that differs, in one workspace folder.
pub(crate) struct Differing {
    /// Its name in the commit. `None` if git does not track it.
    old_name: Option<String>,
    /// How many lines are added and removed, or a guess.
    size: u64,
}

/// What a folder is compared with, and what differs there, by name.
pub(crate) struct Changes {
    base: String,
    is_staged: bool,
    pub files: BTreeMap<String, Differing>,
}

fn git_text(folder: &Path, arguments: &[&str]) -> Option<String> {
    Some(String::from_utf8_lossy(&git(folder, arguments)?).trim_end_matches(['\n', '\r']).to_owned())
}

impl Changes {
    /// `against` is [`STAGED`], or a branch or commit. The error is for the user, to follow a colon.
    pub fn of(root: &Path, against: Option<&str>) -> Result<Self, String> {
        let unreadable =
            || tr!("this folder is not in a repository that git can read.", "此文件夹不在 git 可读取的仓库中。");
        let ask = |arguments: &[&str]| git_text(root, arguments).ok_or_else(unreadable);
        let commit = |name: &str| {
            git_text(root, &["rev-parse", "-q", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
        };
        let is_staged = against == Some(STAGED);
        ask(&["rev-parse", "--show-toplevel"])?;
        let base = match against.filter(|_| !is_staged) {
            Some(name) => {
                let unknown = || tr!("git knows no branch or commit {name}.", "git 中没有名为 {name} 的分支或提交。");
                let named = commit(name).ok_or_else(unknown)?;
                // What that branch has gained since is no change of this one.
                git_text(root, &["merge-base", &named, "HEAD"]).unwrap_or(named)
            }
            // Before the first commit, the empty tree.
            None => commit("HEAD").map_or_else(|| ask(&["hash-object", "-t", "tree", "--stdin"]), Ok)?,
        };
        let cached = if is_staged { &["--cached"][..] } else { &[] };
        let listing = ask(&[&["diff", "--numstat", "-z", "-M", "--relative"], cached, &[&base, "--"]].concat())?;
        let (mut fields, mut files) = (listing.split_terminator('\0'), BTreeMap::new());
        while let Some(&[added, removed, name]) =
            fields.next().map(|it| it.splitn(3, '\t').collect::<Vec<_>>()).as_deref()
        {
            // The two names of a renamed file follow its counts.
            let [old, new] =
                if name.is_empty() { [(); 2].map(|()| fields.next().unwrap_or_default()) } else { [name; 2] };
            let size = [added, removed].iter().filter_map(|lines| lines.parse::<u64>().ok()).sum();
            files.insert(new.to_owned(), Differing { old_name: Some(old.to_owned()), size });
        }
        if !is_staged {
            for name in ask(&["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0') {
                let size = root.join(name).metadata().map_or(0, |metadata| metadata.len() / 30);
                files.entry(name.to_owned()).or_insert(Differing { old_name: None, size });
            }
        }
        Ok(Self { base, is_staged, files })
    }

    /// `None` if either side is not text.
    fn patch(&self, context: &Context, root: &Path, name: &str, old_name: Option<&str>) -> Option<String> {
        let stored = |at: &str, name: &str| match git(root, &["cat-file", "blob", &format!("{at}:./{name}")]) {
            Some(bytes) => text_of(&bytes).map(Some),
            None => Some(None),
        };
        let path = root.join(name);
        (!path.is_symlink() && !path.is_dir()).then_some(())?;
        let new = if self.is_staged { stored(":0", name)? } else { context.workspace.read(&real_path(&path)).ok()? };
        let old = old_name.map_or(Some(None), |old_name| stored(&self.base, old_name))?;
        let label = |text: &Option<String>, name: &str| match text {
            Some(_) => context.workspace.name(&root.join(name)),
            None => "/dev/null".into(),
        };
        let heading = format!("--- {}\n+++ {}\n", label(&old, old_name.unwrap_or(name)), label(&new, name));
        // Git may store other line endings than it checks out.
        let [old, new] = [old, new].map(|text| text.unwrap_or_default().replace("\r\n", "\n"));
        Some(heading + &unified_diff(&old, &new))
    }
}

/// In about `room` bytes. The smallest changes come first, so that a lock file does not crowd out the rest.
pub(super) fn text(context: &Context, against: Option<&str>, room: usize) -> Result<String, String> {
    let (workspace, permitted) = (&context.workspace, context.permissions.files());
    let (mut text, mut unshown, mut compared, mut fault) = (String::new(), Vec::new(), 0, None);
    let (mut is_read, room) = (false, room - room / NAMES_SHARE);
    for root in workspace.roots() {
        let Ok(mut changes) = Changes::of(&root, against).map_err(|error| fault.get_or_insert(error)) else { continue };
        is_read = true;
        for path in workspace.unsaved_files().iter().filter(|_| !changes.is_staged) {
            if let Ok(name) = path.strip_prefix(&root).map(|name| name.to_string_lossy().replace('\\', "/"))
                && git(&root, &["check-ignore", "-q", "--", &format!("./{name}")]).is_none()
            {
                changes.files.entry(name.clone()).or_insert(Differing { old_name: Some(name), size: 0 });
            }
        }
        let mut files: Vec<_> = changes.files.iter().collect();
        files.sort_by_key(|(_, file)| file.size);
        for (name, Differing { old_name, .. }) in files {
            // A folder on the way may have become a link.
            let is_free = |name: &String| {
                [real_path(&root.join(name)), root.join(name)].iter().all(|path| permitted.is_free(path, Access::Read))
            };
            let (left, shown_as) = (room.saturating_sub(text.len()), workspace.name(&root.join(name)));
            let why = if compared >= MAX_COMPARED || left == 0 {
                "no room"
            } else if !(is_free(name) && old_name.iter().all(is_free)) {
                "may hold secrets"
            } else {
                compared += 1;
                match changes.patch(context, &root, name, old_name.as_deref()) {
                    Some(patch) if patch.len() <= left => {
                        text += &patch;
                        continue;
                    }
                    Some(patch) => {
                        text += clip(&patch, left);
                        text += "\n";
                        "only its start"
                    }
                    None => "not text",
                }
            };
            unshown.push(format!("{shown_as} ({why})"));
        }
    }
    if !unshown.is_empty() {
        let more = if unshown.len() > MAX_NAMED { format!(", of {} files", unshown.len()) } else { String::new() };
        unshown.truncate(MAX_NAMED);
        let _ = write!(text, "Changed and not shown in full: {}{more}", unshown.join(", "));
    }
    match fault.filter(|_| !is_read) {
        Some(fault) => Err(fault),
        None if text.is_empty() => Err(tr!("there are no such changes.", "没有这样的修改。")),
        None => Ok(text),
    }
}
