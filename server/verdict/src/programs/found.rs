//! The files that a `find` expression may act on. A test that is not understood may go either way.

use std::fs::FileType;

use emendo_locale::tr;

use crate::among;
use crate::files::{Place, everything_under};
use crate::inquiry::{Check, Doubt};
use crate::wildcard::Wildcard;

/// Bounds the depth of recursion, and the work for each file.
const MAX_TESTS: usize = 64;
const ACTIONS: &str = "-exec -ls -print -print0 -printf";

/// A test, action or operator, with its value if it takes one.
pub struct Test<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

pub struct Expression {
    root: Node,
    max_depth: Option<usize>,
}

enum Node {
    Or(Box<Node>, Box<Node>),
    And(Box<Node>, Box<Node>),
    Not(Box<Node>),
    Glob { wildcard: Wildcard, of_path: bool, folds_case: bool, is_exact: bool },
    Kind(fn(&FileType) -> bool),
    Action,
    True,
    Unknown,
}

struct Entry<'a> {
    /// As `find` prints it, if all versions agree on that.
    path: Option<&'a str>,
    name: Option<&'a str>,
    kind: Option<FileType>,
}

impl Expression {
    pub fn parse(tests: &[Test]) -> Option<Self> {
        if tests.len() > MAX_TESTS {
            return None;
        }
        let mut rest = tests;
        let mut root = if tests.is_empty() { Node::Unknown } else { alternatives(&mut rest)? };
        if !tests.iter().any(|test| among(test.name, ACTIONS)) {
            root = Node::And(root.into(), Node::Action.into());
        }
        let max_depth = tests.iter().rfind(|test| test.name == "-maxdepth").and_then(|test| test.value.parse().ok());
        rest.is_empty().then_some(Self { root, max_depth })
    }

    /// Written as `find` would print them.
    pub fn files(&self, root: &str, place: Place) -> Check<Vec<String>> {
        let unclear = || Doubt::Exposes(tr!("finds a name that cannot be checked", "会找到无法检查的文件名"));
        let folder = place.locate(root).ok_or_else(unclear)?;
        let mut files = Vec::new();
        // The root may be a symlink, and its name depends on how it was written.
        if self.acts_on(&Entry { path: None, name: None, kind: None }) {
            files.push(root.to_owned());
        }
        for entry in everything_under(&folder, false).max_depth(self.max_depth).build() {
            place.budget.spend(1)?;
            // What cannot be walked cannot be found either.
            let Some(entry) = entry.ok().filter(|entry| entry.depth() > 0) else { continue };
            let names = entry.path().strip_prefix(&folder).map_err(|_| unclear())?.iter().map(|name| name.to_str());
            let names = names.collect::<Option<Vec<_>>>().ok_or_else(unclear)?;
            let path = format!("{}/{}", root.trim_end_matches('/'), names.join("/"));
            let printed = (!root.ends_with('/')).then_some(path.as_str());
            if self.acts_on(&Entry { path: printed, name: names.last().copied(), kind: entry.file_type() }) {
                files.push(path);
            }
        }
        Ok(files)
    }

    fn acts_on(&self, entry: &Entry) -> bool {
        let mut acts = false;
        self.root.evaluate(entry, &mut acts);
        acts
    }
}

fn take(rest: &mut &[Test], names: &str) -> bool {
    rest.first().is_some_and(|test| among(test.name, names)) && rest.split_off_first().is_some()
}

fn alternatives(rest: &mut &[Test]) -> Option<Node> {
    let mut node = single(rest)?;
    while rest.first().is_some_and(|test| !among(test.name, ") -o -or")) {
        take(rest, "-a -and");
        node = Node::And(node.into(), single(rest)?.into());
    }
    Some(if take(rest, "-o -or") { Node::Or(node.into(), alternatives(rest)?.into()) } else { node })
}

fn single(rest: &mut &[Test]) -> Option<Node> {
    let &Test { name, value } = rest.split_off_first()?;
    Some(match (name, value) {
        ("!" | "-not", _) => Node::Not(single(rest)?.into()),
        ("(", _) => alternatives(rest).filter(|_| take(rest, ")"))?,
        (")" | "," | "-a" | "-and" | "-o" | "-or", _) => return None,
        ("-name" | "-path", _) if !value.contains('\\') => glob(name, value),
        ("-iname", _) if value.is_ascii() && !value.contains(['\\', '[']) => glob(name, &value.to_lowercase()),
        ("-type", "f") => Node::Kind(FileType::is_file),
        ("-type", "d") => Node::Kind(FileType::is_dir),
        ("-prune" | "-true", _) => Node::True,
        _ if among(name, ACTIONS) => Node::Action,
        _ => Node::Unknown,
    })
}

fn glob(test: &str, pattern: &str) -> Node {
    // A wildcard errs towards matching where it has these.
    let is_exact = !pattern.contains(['?', '[']);
    Node::Glob { wildcard: Wildcard::of(pattern), of_path: test == "-path", folds_case: test == "-iname", is_exact }
}

impl Node {
    /// `None` if it may be either true or false. Sets `acts` if an action may be reached.
    fn evaluate(&self, entry: &Entry, acts: &mut bool) -> Option<bool> {
        match self {
            Self::Or(left, right) | Self::And(left, right) => {
                let decisive = Some(matches!(self, Self::Or(..)));
                let left = left.evaluate(entry, acts);
                if left == decisive {
                    return left;
                }
                let right = right.evaluate(entry, acts);
                if right == decisive { right } else { left.and(right) }
            }
            Self::Not(inner) => inner.evaluate(entry, acts).map(|holds| !holds),
            Self::Glob { wildcard, of_path, folds_case, is_exact } => {
                let text = if *of_path { entry.path } else { entry.name }?;
                let matches = match folds_case {
                    true => wildcard.matches(&text.is_ascii().then(|| text.to_lowercase())?),
                    false => wildcard.matches(text),
                };
                (!matches || *is_exact).then_some(matches)
            }
            Self::Kind(is_kind) => entry.kind.as_ref().map(is_kind),
            Self::Action => {
                *acts = true;
                None
            }
            Self::True => Some(true),
            Self::Unknown => None,
        }
    }
}
