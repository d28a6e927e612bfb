//! Definitions whose name is nowhere else. It goes by names, strings included, so it errs towards silence.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use emendo_syntax::{Kind, Symbol};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::code::Code;
use crate::family::{Family, extension, has_part, is_document, is_foreign, is_source, is_test};
use crate::lineage::Lineage;
use crate::source::{Definition, Source};
use crate::words::{has_word, is_word, listed, offset_in, words};

/// A runtime or a build tool calls these.
const ENTRY_POINTS: &str = "main Main WinMain wmain DllMain init deinit initialize constructor setup activate \
    deactivate handler lambda_handler finalize toString toJSON equals hashCode to_s to_str inspect method_missing \
    serialVersionUID readObject writeObject String Error Len Less Swap ServeHTTP MarshalJSON UnmarshalJSON _";
/// Decorators and attributes that do not hand a definition to anyone.
const PLAIN_MARKS: &str = "staticmethod classmethod property cached_property dataclass dataclasses functools \
    contextmanager contextlib derive inline cold must_use cfg cfg_attr doc repr non_exhaustive track_caller serde \
    Deprecated deprecated Nullable NonNull";
/// A framework finds what is in these by its place.
const CONVENTIONAL: &str = "migrations settings conf config locale examples example pages routes";
/// With more names than this, every file is read.
const FEW_NAMES: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disuse {
    Unused,
    OnlyInTests,
    /// Unused here, but exported or documented, so another project may use it.
    Exported,
}

/// Where a name was met.
#[derive(Default)]
struct Sightings {
    code: AtomicBool,
    tests: AtomicBool,
    documents: AtomicBool,
}

struct Met<'a> {
    /// Those of the definitions that are judged.
    names: HashMap<&'a str, Sightings>,
    /// Such as `visit_`, from which a name is put together at run time.
    prefixes: HashSet<String>,
}

/// By kind of disuse, path and line. With no path, in the whole workspace.
pub fn unused(code: &Code, within: Option<&Path>) -> Vec<(Disuse, Definition)> {
    let is_wanted = |path: &&PathBuf| {
        let inside = code.inside(path);
        let is_own = within.is_some_and(|within| is_foreign(&code.inside(within).join("any"))) || !is_foreign(inside);
        within.is_none_or(|within| path.starts_with(within))
            && is_source(path)
            && is_own
            && !is_test(inside)
            && !code.is_generated(path)
    };
    let in_file = |path: &PathBuf| (path.clone(), judged_in(code, path));
    let judged: Vec<(PathBuf, Vec<Symbol>)> = code.files().par_iter().filter(is_wanted).map(in_file).collect();
    let met = meet(code, judged.iter().flat_map(|(_, symbols)| symbols).map(Symbol::short_name));
    // Most names are used, so only now is it worth a look at how the rest are defined.
    let unused_in = |(path, symbols): &(PathBuf, Vec<Symbol>)| {
        let unmet: Vec<&Symbol> = symbols.iter().filter(|symbol| !met.is_in_code(symbol.short_name())).collect();
        let source = code.with_symbols(path, (!unmet.is_empty()).then(|| code.text(path))??);
        Some(unmet.into_iter().filter_map(|symbol| judge(code, &source, symbol, &met)).collect::<Vec<_>>())
    };
    let mut found: Vec<_> = judged.par_iter().filter_map(unused_in).flatten_iter().collect();
    found.dedup_by(|next, last| next.1.is_same_thing(&last.1));
    found.sort_by_key(|(disuse, _)| *disuse);
    found
}

/// The definitions that may be reported, as far as that can be told without the text.
fn judged_in(code: &Code, path: &Path) -> Vec<Symbol> {
    let (is_conventional, family) = (has_part(code.inside(path), CONVENTIONAL), Family::of(path));
    let mut symbols = code.symbols(path).unwrap_or_default();
    symbols.retain(|symbol| {
        let name = symbol.short_name();
        let is_counted = match symbol.kind {
            Kind::Function => true,
            Kind::Type => !is_conventional,
            // Fields and variants are often reached through serialisation or reflection.
            Kind::Value => {
                name == symbol.name && !is_conventional && (family != Some(Family::Python) || is_constant(name))
            }
            _ => false,
        };
        is_counted && !name.starts_with("__") && name.chars().all(is_word)
    });
    symbols
}

/// For a definition that no other code names.
fn judge(code: &Code, source: &Source, symbol: &Symbol, met: &Met) -> Option<(Disuse, Definition)> {
    let (name, definition, family) = (symbol.short_name(), source.definition(symbol), Family::of(&source.path)?);
    let header = source.text.get(symbol.range.start..source.name_of(symbol)?.start)?;
    let modifiers = header.rsplit('\n').next().unwrap_or_default();
    let is_called_for = listed(ENTRY_POINTS, name)
        || definition.is_constructor()
        || is_handed_over(header, family)
        || words(modifiers).any(|word| listed("override default extern operator native abstract virtual", word))
        || source.parent(symbol).is_some_and(|parent| holds_promises(source, parent))
        || is_in_test_module(source, symbol.range.start)
        || is_callback(source, &definition, family, modifiers);
    (!is_called_for).then_some(())?;
    let is_exported = match family {
        Family::Go => name.starts_with(char::is_uppercase),
        Family::Rust => modifiers.contains("pub ") || header.contains("macro_export"),
        Family::C => {
            extension(&source.path).starts_with('h') || (symbol.kind == Kind::Function && !has_word(header, "static"))
        }
        Family::Lua => definition.owner().is_some(),
        Family::Script => {
            let outermost = source.holders(symbol.range.start).last().unwrap_or(symbol);
            let is_private = has_word(modifiers, "private") || name.starts_with('_');
            !is_private
                && words(source.lines(outermost.line, outermost.line))
                    .any(|word| listed("export exports declare", word))
        }
        _ => words(modifiers).any(|word| listed("public protected open", word)),
    };
    let Sightings { tests, documents, .. } = &met.names[name];
    let disuse = match (tests.load(Relaxed), is_exported || documents.load(Relaxed)) {
        (true, true) => return None,
        (true, false) => Disuse::OnlyInTests,
        (false, true) => Disuse::Exported,
        (false, false) => Disuse::Unused,
    };
    (!may_override(code, source, symbol)).then_some((disuse, definition))
}

/// It is put on an object that some other code calls it through.
fn is_callback(source: &Source, Definition { symbol, .. }: &Definition, family: Family, modifiers: &str) -> bool {
    let is_local = source.holders(symbol.range.start).any(|it| it.depth < symbol.depth && it.kind == Kind::Function);
    let is_assigned = modifiers.ends_with('.') && !words(modifiers).any(|word| listed("prototype exports", word));
    (is_local && matches!(family, Family::Script | Family::Lua | Family::Jvm))
        || (is_assigned && family == Family::Script)
}

fn is_constant(name: &str) -> bool {
    name.starts_with('_') || !name.contains(char::is_lowercase)
}

/// A decorator or an attribute registers it somewhere: as a route, a test, or for another language to call.
fn is_handed_over(header: &str, family: Family) -> bool {
    header.lines().map(str::trim_start).any(|line| {
        let is_mark =
            line.starts_with('@') || line.starts_with("#[") || (family == Family::CSharp && line.starts_with('['));
        line.starts_with("//export") || (is_mark && !words(line).next().is_some_and(|mark| listed(PLAIN_MARKS, mark)))
    })
}

/// Its members are there because an interface wants them.
fn holds_promises(source: &Source, parent: &Symbol) -> bool {
    let header = source.lines(parent.line, parent.line);
    match parent.kind {
        Kind::Implementation => has_word(&parent.name, "for") || has_word(header, "for") || header.contains(": "),
        Kind::Type => words(header).any(|word| listed("trait interface protocol Protocol", word)),
        Kind::Value => true,
        _ => false,
    }
}

fn is_in_test_module(source: &Source, at: usize) -> bool {
    source.holders(at).any(|holder| holder.kind == Kind::Module && listed("test tests", holder.short_name()))
}

/// An ancestor from outside the workspace may call it, or a framework may look for heirs of that ancestor.
fn may_override(code: &Code, source: &Source, symbol: &Symbol) -> bool {
    let types = source.holders(symbol.range.start).filter(|holder| holder.kind == Kind::Type);
    let is_private = has_word(source.lines(symbol.line, symbol.line), "private");
    !is_private && Lineage::of(code, types.map(|holder| source.definition(holder)).collect()).has_outsider
}

fn meet<'a>(code: &Code, names: impl Iterator<Item = &'a str>) -> Met<'a> {
    let met = Met { names: names.map(|name| (name, Sightings::default())).collect(), prefixes: HashSet::default() };
    let holders = (met.names.len() <= FEW_NAMES).then(|| {
        let prefixes = met.names.keys().flat_map(|name| prefixes_of(name)).filter(|prefix| prefix.len() > 2);
        let wanted: HashSet<&str> = prefixes.chain(met.names.keys().copied()).collect();
        Vec::from_iter(wanted.into_iter().flat_map(|word| code.files_with(word)).collect::<HashSet<_>>())
    });
    let may_use = |path: &&PathBuf| !listed("po pot lock map", &extension(path));
    let read = |path: &PathBuf| {
        let (text, inside) = (code.text(path)?, code.inside(path));
        if is_document(inside) {
            words(&text).filter_map(|word| met.names.get(word)).for_each(|it| it.documents.store(true, Relaxed));
            return None;
        }
        Some(met.read(&code.with_symbols(path, text), is_test(inside)))
    };
    let files = holders.as_deref().unwrap_or_else(|| code.files());
    let prefixes = files.par_iter().filter(may_use).filter_map(read).flatten_iter().collect();
    Met { prefixes, ..met }
}

fn prefixes_of(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('_').map(|(at, _)| &name[..=at])
}

impl Met<'_> {
    fn is_in_code(&self, name: &str) -> bool {
        self.names[name].code.load(Relaxed) || prefixes_of(name).any(|prefix| self.prefixes.contains(prefix))
    }

    /// Notes the names that a file has, and returns its prefixes.
    fn read(&self, source: &Source, is_test: bool) -> Vec<String> {
        let (text, family, mut prefixes) = (&source.text, Family::of(&source.path), Vec::new());
        // A definition does not use itself, even if it recurs.
        let is_own = |word: &str, at: usize| {
            source.holders(at).filter(|symbol| family.is_some() && symbol.short_name() == word).any(|symbol| {
                let is_member = symbol.name.contains('.') && symbol.kind == Kind::Function;
                !is_member || source.name_of(symbol).is_some_and(|name| name.contains(&at))
            })
        };
        for word in text.lines().filter(|line| !family.is_some_and(|it| it.is_comment(line))).flat_map(words) {
            let at = offset_in(text, word);
            if word.ends_with('_')
                && word.len() > 2
                && text[at + word.len()..].starts_with(['"', '\'', '{', '%', '$', '#'])
            {
                prefixes.extend((!is_test).then(|| word.to_owned()));
            }
            if let Some(seen) = self.names.get(word).filter(|it| !it.code.load(Relaxed) && !is_own(word, at)) {
                let is_test = is_test || (family == Some(Family::Rust) && is_in_test_module(source, at));
                if is_test { &seen.tests } else { &seen.code }.store(true, Relaxed);
            }
        }
        prefixes
    }
}
