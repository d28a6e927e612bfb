//! Files and definitions that the workspace once had.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use emendo_index::Role;
use emendo_syntax::Kind;
use emendo_workspace::whole_lines;

use super::suspects::{Subject, Suspect};
use crate::code::Code;
use crate::family::{Family, role};
use crate::place::Tails;
use crate::source::{Definition, Source, is_referable, symbols_of};
use crate::words::{has_word, listed, offset_in, trailing, words};

const DEFINERS: &str = "def class fn func fun function struct enum trait interface type const static mod module \
    namespace define record object protocol union";
/// These start a line as a field does, but define nothing.
const STATEMENTS: &str = "return yield raise throw pass break continue if elif else for while await assert";

#[derive(Default, Clone)]
pub struct Gone {
    pub files: Vec<PathBuf>,
    pub definitions: Vec<Definition>,
}

pub(super) struct Proof<'a> {
    paths: Tails,
    /// A path that is written in part is seldom one of a test's or a vendor's files.
    own_paths: Tails,
    definitions: HashMap<&'a str, Vec<&'a Definition>>,
}

/// Documents do not speak of what is here, so a name that they share with it is a coincidence.
pub(super) fn is_incidental(inside: &Path) -> bool {
    matches!(role(inside), Role::Test | Role::Example | Role::Vendored | Role::Generated)
}

impl Gone {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.definitions.is_empty()
    }

    /// A document that names any of it has one of these words.
    pub(super) fn words(&self, code: &Code) -> HashSet<String> {
        let paths = self.files.iter().flat_map(|file| file.ancestors().take_while(|path| !code.exists(path)));
        let names = paths.filter_map(Path::file_stem).map(|name| name.to_string_lossy().into_owned());
        // A link spells some characters with a percent sign.
        let names = names
            .map(|name| if name.is_ascii() { words(&name).next().unwrap_or_default().into() } else { String::new() });
        names.chain(self.definitions.iter().map(|it| it.symbol.short_name().to_owned())).collect()
    }

    pub(super) fn proof(&self, code: &Code) -> Proof<'_> {
        let mut definitions: HashMap<&str, Vec<_>> = HashMap::new();
        for definition in &self.definitions {
            definitions.entry(definition.symbol.short_name()).or_default().push(definition);
        }
        let own: Vec<_> = self.files.iter().filter(|path| !is_incidental(code.inside(path))).cloned().collect();
        let [paths, own_paths] = [&self.files, &own].map(|files| Tails::with_folders(files, code.workspace));
        Proof { paths, own_paths, definitions }
    }
}

impl Proof<'_> {
    pub fn convicts(&self, suspect: &Suspect) -> bool {
        let called = |name: &crate::name::Name| self.definitions.get(name.bare()).into_iter().flatten();
        match &suspect.subject {
            Subject::Path { whole, tail } => {
                whole.iter().any(|path| self.paths.ending_in(path).next().is_some())
                    || tail.as_ref().is_some_and(|tail| self.own_paths.ending_in(tail).next().is_some())
            }
            Subject::Symbol(name) => called(name).any(|Definition { path, symbol }| {
                let is_field = symbol.kind == Kind::Value && symbol.name.contains('.');
                name.fits(&symbol.name, path) && (name.looks_like_code() || !is_field)
            }),
            Subject::Cited { name, file } => called(name).any(|definition| definition.path == *file),
            Subject::Part => false,
        }
    }
}

/// The definitions that others could refer to.
pub(super) fn visible_definitions<'a>(source: &'a Source) -> impl Iterator<Item = Definition> {
    // Those that hide what is inside them, and have not ended.
    let mut hiding: Vec<&emendo_syntax::Symbol> = Vec::new();
    let is_visible = move |&symbol: &&'a emendo_syntax::Symbol| {
        hiding.retain(|holder| holder.range.contains(&symbol.range.start));
        let is_hidden = hiding.iter().any(|holder| holder.depth < symbol.depth);
        if symbol.kind == Kind::Function || symbol.short_name() == "tests" {
            hiding.push(symbol);
        }
        is_referable(symbol) && !is_hidden
    };
    source.symbols.iter().filter(is_visible).map(|symbol| source.definition(symbol))
}

/// What `before` defines and `after` does not. It parses only if a line that looks like a definition has lost a word.
pub fn removed_definitions(path: &Path, before: &str, after: &str) -> Vec<Definition> {
    let [before, after] = [before, after].map(emendo_syntax::with_line_feeds);
    let (before, after) = (&*before, &*after);
    if !Family::of(path).is_some_and(|family| may_remove(family, before, after)) {
        return Vec::new();
    }
    let kept: HashSet<String> = symbols_of(path, after).into_iter().map(|symbol| symbol.name).collect();
    let source = Source::parse(path, before.into());
    let mut spare: HashMap<&str, isize> = HashMap::new();
    after.lines().for_each(|line| *spare.entry(line.trim()).or_default() += 1);
    before.lines().for_each(|line| *spare.entry(line.trim()).or_default() -= 1);
    // A definition can also hide behind a syntax error.
    let is_removed = |it: &Definition| {
        spare.get(source.lines(it.symbol.line, it.symbol.line).trim()).is_some_and(|&count| count < 0)
            || it.owner().is_some_and(|owner| !has_word(after, owner))
    };
    visible_definitions(&source).filter(|it| !kept.contains(&it.symbol.name) && is_removed(it)).collect()
}

fn may_remove(family: Family, before: &str, after: &str) -> bool {
    let (old, new) = (before.as_bytes(), after.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [old, new] = [before, after].map(|text| {
        let changed = text.floor_char_boundary(start)..text.ceil_char_boundary((text.len() - end + 1).min(text.len()));
        &text[whole_lines(text, changed)]
    });
    let mut spare: HashMap<&str, isize> = HashMap::new();
    words(new).for_each(|word| *spare.entry(word).or_default() += 1);
    words(old).for_each(|word| *spare.entry(word).or_default() -= 1);
    let has_no_keyword = matches!(family, Family::C | Family::CSharp | Family::Jvm | Family::Script);
    let left_over = LazyCell::new(|| words(after).collect::<HashSet<_>>());
    old.lines().any(|line| {
        words(line).filter(|word| spare[word] < 0 && !word.starts_with(|c: char| c.is_ascii_digit())).any(|word| {
            let at = offset_in(line, word);
            let (left, right) = (line[..at].trim_end(), line[at + word.len()..].trim_start());
            let may_be_header = has_no_keyword || !line.starts_with([' ', '\t']);
            listed(DEFINERS, trailing(left))
                || (may_be_header && right.starts_with(['(', '=', ':', '<']) && !left.contains(['=', '(']))
                || (may_be_header && left.starts_with("func"))
                || (listed("pub ", left.trim()) && !listed(STATEMENTS, word) && !left_over.contains(word))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        "LIMIT = 1\n\n\nclass A:\n    def go(self):\n        return max(1, 2)\n\n\nclass B:\n    def go(self): ...\n";

    fn removed(old: &str, new: &str) -> Vec<String> {
        let found = removed_definitions(Path::new("a.py"), TEXT, &TEXT.replacen(old, new, 1));
        found.into_iter().map(|definition| definition.symbol.name).collect()
    }

    #[test]
    fn a_renamed_definition_is_found_though_its_name_stays_in_use() {
        assert_eq!(removed("def go", "def gone"), ["A.go"]);
        assert_eq!(removed("class B", "class C"), ["B", "B.go"]);
    }

    #[test]
    fn an_edit_inside_a_definition_is_not_parsed() {
        let statements = [("max(1, 2)", "min(3)"), ("return", "yield"), ("= 1", "= 2")];
        for (old, new) in statements.into_iter().chain([("go(self)", "go(self, x)"), ("\n\n", "\n# 注\n")]) {
            assert!(!may_remove(Family::Python, TEXT, &TEXT.replacen(old, new, 1)), "{old}");
        }
    }
}
