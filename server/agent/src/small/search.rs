//! Finds the files that a message names or is about, and ranks their parts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_permissions::Access;
use emendo_tools::Context;
use ignore::WalkBuilder;

use super::intent::asks_for_file;
use super::part::{Kind, Part, Source, is_code, is_test};
use super::words::{has_any, is_among, is_code as is_written_as_code, is_han, names, places, terms};

pub(super) const MAX_FILES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 512 << 10;
const MAX_TERMS: usize = 48;
/// Besides those that the message names.
const FILES_PARSED: usize = 16;
const DEFINERS: &str = "def fn func function class struct enum trait interface type const let var";
const NOT_SOURCE: &str = "lock map svg csv tsv log snap";

#[derive(Default)]
pub(super) struct Found {
    /// Of the files that matter, the named ones first.
    pub parts: Vec<Part>,
    pub named: Vec<Named>,
    /// Files that the message names, and that may not be read unasked.
    pub withheld: Vec<String>,
    /// Names that the message gives as paths, with their offsets, and that no file has.
    pub missing: Vec<(usize, String)>,
    /// The first files of the project, by name.
    pub files: Vec<String>,
    pub is_partial: bool,
    /// What a match on each term is worth: more, the rarer it is.
    weights: HashMap<String, f32>,
}

pub(super) struct Named {
    pub source: Arc<Source>,
    /// From a stack trace or a compiler's message, counted from 1.
    pub lines: Vec<usize>,
}

/// A part, and how well it matches.
pub(super) struct Hit {
    pub part: Part,
    pub score: f32,
    /// It shares more with the message than one word of its body.
    pub is_telling: bool,
}

/// A file as the session's model sees it. `None` if it has no text, or may not be read unasked.
pub(super) fn load(context: &Context, path: &Path) -> Option<Arc<Source>> {
    context.permissions.files().is_free(path, Access::Read).then_some(())?;
    let text = context.workspace.read_for(path, &context.author.origin.session).ok()??;
    Some(Source::new(path.to_owned(), context.workspace.name(path), text))
}

/// `words` add to those of `message`. The files `at_hand` are always among those that are found. It blocks.
pub(super) fn search(context: &Context, message: &str, words: &str, at_hand: &[PathBuf]) -> Found {
    let (workspace, mut found) = (&context.workspace, Found::default());
    let mut live = workspace.open_files();
    live.extend(workspace.undecided(&context.author.origin.session).unwrap_or_default());
    let paths = walk(context, &live);
    found.is_partial = paths.len() >= MAX_FILES;
    found.files = paths.iter().take(40).map(|path| workspace.name(path)).collect();
    found.note_named(context, message, &paths);

    let terms: Vec<String> = terms(words).into_iter().chain(terms(message)).take(MAX_TERMS).collect();
    let identifiers: BTreeSet<&str> = names(message)
        .filter(|&(at, word)| is_written_as_code(message, at, word))
        .map(|(_, word)| word)
        .take(MAX_TERMS)
        .collect();
    let mut counts = vec![0usize; terms.len()];
    let mut matched = Vec::new();
    for path in paths.iter().take_while(|_| !context.author.cancel.is_cancelled()) {
        let text = match live.contains(path) {
            true => workspace.read_for(path, &context.author.origin.session).ok().flatten(),
            false if path.metadata().is_ok_and(|file| file.len() <= MAX_FILE_BYTES) => {
                emendo_workspace::read_text(path)
            }
            false => None,
        };
        let Some(text) = text else { continue };
        let (name, lower) = (workspace.name(path), text.to_ascii_lowercase());
        let lower_name = name.to_ascii_lowercase();
        let strength = |term: &String| u8::from(lower.contains(term)) + u8::from(lower_name.contains(term));
        let strengths: Vec<u8> = terms.iter().map(strength).collect();
        counts.iter_mut().zip(&strengths).for_each(|(count, &strength)| *count += usize::from(strength > 0));
        let defined = identifiers.iter().filter(|name| defines(&text, name)).count();
        // A long file has most words by chance.
        let scale = standing(path, &name, message) / (1.0 + (text.len() as f32 / 8000.0).ln_1p() / 4.0);
        matched.push((path, strengths, defined, scale));
    }
    let weights: Vec<f32> = counts.iter().map(|&count| (matched.len() as f32 / count.max(1) as f32).ln_1p()).collect();
    let mut scored: Vec<(f32, &PathBuf)> = Vec::new();
    for (path, strengths, defined, scale) in matched {
        let shared: f32 = strengths.iter().zip(&weights).map(|(&strength, weight)| f32::from(strength) * weight).sum();
        scored.push(((shared + 100.0 * defined as f32) * scale, path));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut sources: Vec<Arc<Source>> = found.named.iter().map(|named| named.source.clone()).collect();
    for path in at_hand.iter().chain(scored.iter().take(FILES_PARSED).map(|(_, path)| *path)) {
        if sources.iter().all(|source| source.path != *path) {
            sources.extend(load(context, path));
        }
    }
    found.parts = sources.iter().flat_map(Source::parts).collect();
    found.weights = terms.into_iter().zip(weights).collect();
    found
}

/// The files that are not ignored, hidden or secret, the shallowest first.
fn walk(context: &Context, live: &[PathBuf]) -> Vec<PathBuf> {
    let (roots, files) = (context.workspace.roots(), context.permissions.files());
    let mut walk = WalkBuilder::new(&roots[0]);
    roots[1..].iter().for_each(|root| _ = walk.add(root));
    let entries = walk.require_git(false).filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
    let on_disk = entries.take_while(|_| !context.author.cancel.is_cancelled());
    let on_disk =
        on_disk.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).map(|entry| entry.into_path());
    let unsaved = live.iter().filter(|path| !path.exists()).cloned();
    let is_source = |path: &PathBuf| !is_among(NOT_SOURCE, &path.extension().unwrap_or_default().to_string_lossy());
    let readable = unsaved.chain(on_disk).filter(is_source).filter(|path| files.is_free(path, Access::Read));
    let mut paths: Vec<PathBuf> = readable.take(MAX_FILES).collect();
    paths.sort_by_cached_key(|path| (path.components().count(), path.clone()));
    paths.dedup();
    paths
}

/// A guess that needs no parsing.
fn defines(text: &str, name: &str) -> bool {
    places(text, name).any(|at| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(20))..at];
        let line = emendo_tools::clip(&text[at..], 200).lines().next().unwrap_or_default();
        before.split_whitespace().next_back().is_some_and(|word| is_among(DEFINERS, word))
            || (line.trim_end().ends_with('{') && !before.ends_with('.'))
    })
}

/// Tests, prose and data repeat the words of the code that they are about.
fn standing(path: &Path, name: &str, message: &str) -> f32 {
    match (is_test(name) && !has_any(message, "test tests 测试"), is_code(path)) {
        (true, _) => 0.4,
        (false, false) => 0.7,
        (false, true) => 1.0,
    }
}

impl Found {
    fn note_named(&mut self, context: &Context, message: &str, paths: &[PathBuf]) {
        let workspace = &context.workspace;
        let message = message.replace('\\', "/");
        let lower = message.to_ascii_lowercase();
        // By where the mention ends. The file that it spells out furthest wins, and of equals, the one spelt whole.
        let mut mentions: HashMap<usize, ((usize, bool), Vec<PathBuf>)> = HashMap::new();
        for path in paths {
            let name = workspace.name(path).to_ascii_lowercase();
            let file = name.rsplit('/').next().unwrap_or_default();
            for at in places(&lower, file).filter(|&at| !lower[..at].ends_with(['-', '.'])) {
                let end = at + file.len();
                if file.contains('.') || lower[..at].ends_with(['@', '/']) || file.ends_with("file") {
                    let spelt = name.bytes().rev().zip(lower[..end].bytes().rev()).take_while(|(a, b)| a == b).count();
                    let rank = (spelt, spelt == name.len());
                    // `b/a.py` is not `lib/a.py`.
                    let given = lower[..end].rsplit(|c| !is_in_path(c)).next().unwrap_or_default();
                    let given = format!("/{}", given.trim_start_matches(['.', '/']));
                    let has_folder = lower[..at].ends_with('/');
                    if has_folder && !rank.1 && !format!("/{name}").ends_with(&given) {
                        continue;
                    }
                    let (best, paths) = mentions.entry(end).or_default();
                    if rank > *best {
                        (*best, *paths) = (rank, Vec::new());
                    }
                    paths.extend((rank == *best).then(|| path.clone()));
                }
            }
        }
        // What the walk passed over can still be named outright.
        for word in
            message.split(|c| !is_in_path(c)).map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.'))
        {
            let end = word.as_ptr() as usize - message.as_ptr() as usize + word.len();
            let at = name_start(&message, end - word.len());
            let (word, path) = (&message[at..end], workspace.resolve(&message[at..end]));
            if asks_for_file(&message[..at]) && word.contains('/') && !path.exists() {
                mentions.remove(&end);
            }
            if mentions.contains_key(&end) || workspace.inside(&path).is_none() {
                continue;
            }
            let is_free = |path: &Path| context.permissions.files().is_free(path, Access::Read);
            if !path.is_file() {
                self.missing.extend(looks_like_file(word).then(|| (at, word.to_owned())));
            } else if is_free(&path) && is_free(&workspace.resolve_entry(word)) {
                mentions.insert(end, (Default::default(), vec![path]));
            } else {
                self.withheld.push(word.into());
            }
        }
        let mut mentions: Vec<_> = mentions.into_iter().collect();
        mentions.sort_by_key(|(end, _)| *end);
        for (end, path) in
            mentions.into_iter().flat_map(|(end, (_, paths))| paths.into_iter().map(move |path| (end, path)))
        {
            if self.named.len() < FILES_PARSED && self.named.iter().all(|named| named.source.path != path) {
                self.named.extend(load(context, &path).map(|source| Named { source, lines: Vec::new() }));
            }
            if let Some(named) = self.named.iter_mut().find(|named| named.source.path == path) {
                named.lines.extend(line_number(&lower[end..]));
            }
        }
    }

    /// The best first. Those that match nothing come last.
    pub fn ranked(&self, message: &str) -> Vec<Hit> {
        let weigh = |text: &str| -> (usize, f32) {
            let weights: Vec<f32> = terms(text).iter().filter_map(|term| self.weights.get(term).copied()).collect();
            (weights.len(), weights.iter().sum())
        };
        let hit = |part: &Part| {
            let Source { path, name: file, .. } = &*part.source;
            let own = if part.kind == Kind::Passage { "" } else { part.short_name() };
            let (name, body, place) = (weigh(own), weigh(part.commented()), weigh(&format!("{file} {}", part.name)));
            let brevity = 1.0 / (1.0 + (part.range.len() as f32 / 1000.0).ln_1p());
            let is_preamble = part.kind == Kind::Passage && is_code(path);
            let standing =
                standing(path, &format!("{file} {}", part.name), message) * if is_preamble { 0.5 } else { 1.0 };
            let score = (2.0 * name.1 + body.1 * brevity + place.1 / 2.0) * standing;
            Hit { part: part.clone(), score, is_telling: place.0 > 0 || body.0 > 1 }
        };
        let mut hits: Vec<Hit> = self.parts.iter().filter(|part| part.kind != Kind::Owner).map(hit).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    pub fn names_file_of(&self, part: &Part) -> bool {
        self.named.iter().any(|named| named.source.path == part.source.path)
    }
}

fn is_in_path(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-./".contains(c)
}

/// Where a path starts whose part in ASCII starts at `at`. A bare ending has a Chinese name before it.
fn name_start(message: &str, at: usize) -> usize {
    if !message[at..].starts_with('.') || !message[..at].ends_with(is_han) {
        return at;
    }
    let start = message[..at].trim_end_matches(|c| is_han(c) || is_in_path(c)).len();
    let after = |word: &str| Some(start + message[start..at].rfind(word)? + word.len());
    ["新建", "创建", "一个", "修改", "在", "把"].into_iter().filter_map(after).max().unwrap_or(start)
}

/// Unlike `Job.run` and "e.g".
fn looks_like_file(word: &str) -> bool {
    let ending = word.rsplit('.').next().unwrap_or_default();
    let is_known =
        is_code(Path::new(word)) || is_among("sh ps1 bat md txt toml yaml yml html css sql rb php cs kt vue", ending);
    (is_known || word == ".gitignore") && !is_among("node.js vue.js next.js", word)
}

/// From what follows a path: `:12`, `", line 12` or `(12,3)`.
fn line_number(after: &str) -> Option<usize> {
    let marks = ["\", line ", ": line ", " line ", " 第 ", "第", ":", "(", "#l"];
    let digits = marks.iter().find_map(|mark| after.strip_prefix(mark))?;
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
