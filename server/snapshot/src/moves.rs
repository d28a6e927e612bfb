//! What git itself brought into a folder during a command: a switch, pull, merge, rebase or stash.
//!
//! Each is a move from one tree to another. Replaying the moves on a file's old content gives what git
//! left there, and only what differs from that is the command's own change.

use std::collections::HashMap;
use std::path::Path;

use bstr::ByteSlice;
use emendo_process::git;
use similar::TextMerge;

use crate::changes::Entry;
use crate::repository::{History, Repository, Visit, lines, name_in};

/// How reflog messages start. A commit, reset, revert or cherry-pick is the command's own work.
const BRINGING: [&str; 5] = ["checkout", "pull", "merge", "rebase", "clone"];
/// A merge has no time limit, so it has a size limit.
const MERGE_BYTES: usize = 1 << 20;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub struct Moves<'a> {
    top: &'a Path,
    moves: Vec<Move>,
}

struct Move {
    files: HashMap<Vec<u8>, [Option<Version>; 2]>,
    /// If not, the move is believed only where it explains a file completely.
    certain: bool,
}

struct Version {
    mode: u32,
    object: String,
}

/// Where the command's own change to a file starts.
pub enum Start {
    /// Nowhere: the file is as git left it.
    Final,
    From(Option<Entry>),
}

/// A file's bytes with LF line ends, since git may convert them. `None` if there is no file.
type Content = Option<Vec<u8>>;

impl<'a> Moves<'a> {
    pub fn between(before: Option<&History>, repository: &'a Repository) -> Moves<'a> {
        let nothing = History::default();
        let (before, after) = (before.unwrap_or(&nothing), &*repository.history);
        let mut moves = Moves { top: &repository.top, moves: Vec::new() };

        // A stash's parents are HEAD, the index and, if there is a third, the untracked files.
        for stash in after.stashes.iter().rev().filter(|stash| !before.stashes.contains(stash)) {
            let [head, index, untracked] = [1, 2, 3].map(|parent| format!("{stash}^{parent}"));
            // With `--keep-index`, files end at the first of these.
            moves.add(Some(stash), Some(&index), true);
            moves.add(Some(&index), Some(&head), true);
            moves.add(Some(&untracked), None, true);
        }
        for (from, to) in head_moves(&before.reflog, &after.reflog) {
            moves.add(from, Some(to), true);
        }
        // A merge that is not committed: it has conflicts, or it applied a stash.
        let merged = after.auto_merge.as_ref().filter(|_| after.auto_merge != before.auto_merge);
        if let Some((tree, _)) = merged {
            moves.add(Some("HEAD"), Some(tree), true);
        }
        // A stash that has gone was popped, or only dropped.
        let gone = before.stashes.iter().filter(|stash| !after.stashes.contains(stash));
        for stash in gone.chain(merged.and(after.stashes.first())) {
            moves.add(Some(&format!("{stash}^1")), Some(stash), false);
            moves.add(None, Some(&format!("{stash}^3")), false);
        }
        moves
    }

    pub fn touch(&self, path: &Path) -> bool {
        self.steps(path).any(|(_, certain)| certain)
    }

    /// `None` if git did not touch the file, or its part cannot be told apart.
    pub fn replay(&self, path: &Path, before: Option<&Entry>, after: Option<&Entry>) -> Option<Start> {
        let mut steps = self.steps(path).peekable();
        steps.peek()?;
        let [mut current, last] = [before, after].map(|entry| entry.map(|entry| with_lf(&entry.bytes)));
        let mut brought = None;
        for ([from, to], certain) in steps {
            let is_clean = holds(from, &current);
            if is_clean && holds(to, &last) {
                return Some(Start::Final);
            }
            let base = if is_clean { current.clone() } else { self.load(from)? };
            let theirs = self.load(to)?;
            // Such a file's content is not in git, so there is nothing to compare.
            if [&base, &theirs].into_iter().flatten().any(|bytes| bytes.starts_with(LFS_POINTER)) {
                return Some(Start::Final);
            }
            let next = merge(base, &current, theirs);
            if next.as_ref() == Some(&last) {
                return Some(Start::Final);
            }
            if certain {
                current = next?;
                brought = Some(to);
            }
        }
        let git_mode = brought?.as_ref().map(|version| version.mode);
        let symlink = git_mode == Some(0o120000);
        let sample = after.or(before).filter(|sample| !sample.symlink && !symlink);
        let uses_crlf = sample.is_some_and(|sample| with_lf(&sample.bytes) != sample.bytes);
        let mode = sample.map_or(0o644, |sample| sample.mode);
        Some(Start::From(current.map(|bytes| Entry {
            bytes: if uses_crlf { with_crlf(&bytes) } else { bytes },
            mode,
            symlink,
        })))
    }

    fn steps(&self, path: &Path) -> impl Iterator<Item = (&[Option<Version>; 2], bool)> {
        let name = name_in(self.top, path);
        self.moves.iter().filter_map(move |step| Some((step.files.get(&name)?, step.certain)))
    }

    /// `None` stands for the empty tree.
    fn add(&mut self, from: Option<&str>, to: Option<&str>, certain: bool) {
        let empty = || lines(self.top, &["hash-object", "-t", "tree", "--stdin"]).concat();
        let [from, to] = [from, to].map(|tree| tree.map_or_else(empty, String::from));
        let diff = git(self.top, &["diff-tree", "-r", "-z", "--no-renames", &from, &to, "--"]).unwrap_or_default();
        let fields: Vec<_> = diff.split(|byte| *byte == 0).collect();
        let files = fields.as_chunks().0.iter().filter_map(|[versions, name]| Some((name.to_vec(), parse(versions)?)));
        self.moves.push(Move { files: files.collect(), certain });
    }

    fn load(&self, version: &Option<Version>) -> Option<Content> {
        let Some(version) = version else { return Some(None) };
        Some(Some(with_lf(&git(self.top, &["cat-file", "blob", &version.object])?)))
    }
}

/// The runs of new reflog entries that brought files, oldest first.
fn head_moves<'a>(before: &[Visit], after: &'a [Visit]) -> Vec<(Option<&'a str>, &'a str)> {
    // The same entry can be written twice in one second, so look for a row of them.
    let known = &before[..before.len().min(20)];
    let new = if known.is_empty() { Some(after.len()) } else { after.windows(known.len()).position(|it| it == known) };
    let mut moves: Vec<(Option<&str>, &str)> = Vec::new();
    for index in (0..new.unwrap_or(0)).rev() {
        let (visit, from) = (&after[index], after.get(index + 1).map(|earlier| earlier.commit.as_str()));
        let is_new_worktree = from.is_none() && visit.reason.is_empty();
        if is_new_worktree || BRINGING.iter().any(|action| visit.reason.starts_with(action)) {
            match moves.last_mut() {
                Some((_, to)) if Some(*to) == from => *to = &visit.commit,
                _ => moves.push((from, &visit.commit)),
            }
        }
    }
    moves
}

/// Reads `:MODE MODE OBJECT OBJECT STATUS`.
fn parse(raw: &[u8]) -> Option<[Option<Version>; 2]> {
    let fields: Vec<_> = str::from_utf8(raw).ok()?.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old, new, _] = fields[..] else { return None };
    Some([(old_mode, old), (new_mode, new)].map(|(mode, object)| {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Version { mode, object: object.into() })
    }))
}

/// Spares two runs of git for each file of a large switch.
fn holds(version: &Option<Version>, content: &Content) -> bool {
    let (Some(version), Some(content)) = (version, content) else { return version.is_none() && content.is_none() };
    let is_named = |bytes: &[u8]| {
        let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
        hash.update(bytes);
        hash.digest().to_string() == version.object
    };
    is_named(content) || is_named(&with_crlf(content))
}

/// `None` on a conflict.
fn merge(base: Content, ours: &Content, theirs: Content) -> Option<Content> {
    if *ours == base || *ours == theirs {
        return Some(theirs);
    }
    let sides = [base.as_deref()?, ours.as_deref()?, theirs.as_deref()?];
    if sides.iter().any(|side| side.len() > MERGE_BYTES || is_binary(side)) {
        return None;
    }
    let merge = TextMerge::from_lines(sides[0], sides[1], sides[2]);
    let mut merged = Vec::new();
    merge.to_writer(&mut merged).ok()?;
    (!merge.is_conflicted()).then_some(Some(merged))
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

fn with_lf(bytes: &[u8]) -> Vec<u8> {
    if is_binary(bytes) { bytes.into() } else { bytes.replace("\r\n", "\n") }
}

fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    if is_binary(bytes) { bytes.into() } else { bytes.replace("\n", "\r\n") }
}
