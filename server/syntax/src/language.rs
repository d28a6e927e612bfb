//! The languages, and parsing within limits.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};
use tree_sitter_language::LanguageFn;

use crate::guard::{self, Bound, Prepare};
use crate::memory::Meter;
use crate::query::Query;

pub const MOST_BYTES: usize = 2 << 20;
pub const MOST_TIME: Duration = Duration::from_secs(1);
/// The tree of 2 MiB of ordinary code takes about 80 MiB.
const MOST_MEMORY: usize = 100 << 20;

/// The first column is also the language's folder in `queries`. A `.h` file may be C or C++, and C++ reads both.
static LANGUAGES: [Language; 24] = [
    Language::new("bash", tree_sitter_bash::LANGUAGE, "sh bash")
        .named(".bashrc .bash_profile .bash_aliases .bash_logout .profile PKGBUILD")
        .run_by("sh bash dash ash")
        .reading(guard::as_ascii),
    Language::new("c", tree_sitter_c::LANGUAGE, "c").reading(guard::with_last_line_ended),
    Language::new("cpp", tree_sitter_cpp::LANGUAGE, "cc cpp cxx c++ h hh hpp hxx").reading(guard::with_last_line_ended),
    Language::new("csharp", tree_sitter_c_sharp::LANGUAGE, "cs csx"),
    Language::new("go", tree_sitter_go::LANGUAGE, "go"),
    Language::new("java", tree_sitter_java::LANGUAGE, "java"),
    Language::new("javascript", tree_sitter_javascript::LANGUAGE, "js jsx mjs cjs").run_by("node nodejs"),
    Language::new("kotlin", tree_sitter_kotlin_ng::LANGUAGE, "kt kts").reading(guard::with_last_line_ended),
    Language::new("lua", tree_sitter_lua::LANGUAGE, "lua").run_by("lua luajit"),
    Language::new("php", tree_sitter_php::LANGUAGE_PHP, "php phtml").run_by("php"),
    Language::new("python", tree_sitter_python::LANGUAGE, "py pyi pyw")
        .named("SConstruct SConscript")
        .run_by("python pypy uv")
        .bounded(1000),
    Language::new("ruby", tree_sitter_ruby::LANGUAGE, "rb rake gemspec podspec ru")
        .named("Gemfile Rakefile Podfile Vagrantfile Brewfile Fastfile Guardfile")
        .run_by("ruby")
        .reading(guard::as_ascii)
        .bounded(255),
    Language::new("rust", tree_sitter_rust::LANGUAGE, "rs"),
    Language::new("swift", tree_sitter_swift::LANGUAGE, "swift").reading(guard::with_plain_continuations),
    Language::new("tsx", tree_sitter_typescript::LANGUAGE_TSX, "tsx"),
    Language::new("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ts mts cts"),
    Language::new("css", tree_sitter_css::LANGUAGE, "css").role(Role::Markup),
    Language::new("html", tree_sitter_html::LANGUAGE, "html htm xhtml blade.php").role(Role::Markup),
    Language::new("markdown", tree_sitter_md::LANGUAGE, "md markdown mdx mdc")
        .role(Role::Markup)
        .reading(guard::with_last_line_ended)
        .bounded(1000),
    // Three levels of keys are listed.
    Language::new("json", tree_sitter_json::LANGUAGE, "json jsonc webmanifest code-workspace")
        .named(".babelrc .swcrc")
        .role(Role::Data { deepest: 6 })
        .reading(guard::as_plain_json),
    Language::new("json", tree_sitter_json::LANGUAGE, "")
        .named("package.json composer.json")
        .role(Role::Data { deepest: 6 }),
    Language::new("toml", tree_sitter_toml_ng::LANGUAGE, "toml").named("Pipfile").role(Role::Data { deepest: 2 }),
    Language::new("yaml", tree_sitter_yaml::LANGUAGE, "yaml yml")
        .named(".clang-format .clang-tidy")
        .role(Role::Data { deepest: 10 })
        .reading(guard::short_yaml)
        .bounded(1000),
    // A piece of PHP, as a model writes it.
    Language::new("php", tree_sitter_php::LANGUAGE_PHP_ONLY, ""),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Can be edited by name, and is checked for syntax errors.
    Code,
    /// Is checked for syntax errors, unless it is a template. Keys are listed down to this depth in the tree.
    Data { deepest: usize },
    /// Has so many dialects that an error means nothing.
    Markup,
}

pub struct Language {
    pub name: &'static str,
    pub role: Role,
    grammar: LanguageFn,
    extensions: &'static str,
    file_names: &'static str,
    interpreters: &'static str,
    prepare: Prepare,
    most_state: Option<usize>,
    loaded: OnceLock<(tree_sitter::Language, Option<Bound>)>,
    outline: OnceLock<Query>,
    references: OnceLock<Query>,
}

impl Language {
    const fn new(name: &'static str, grammar: LanguageFn, extensions: &'static str) -> Self {
        Self {
            name,
            role: Role::Code,
            grammar,
            extensions,
            file_names: "",
            interpreters: "",
            prepare: guard::unchanged,
            most_state: None,
            loaded: OnceLock::new(),
            outline: OnceLock::new(),
            references: OnceLock::new(),
        }
    }

    const fn named(mut self, file_names: &'static str) -> Self {
        self.file_names = file_names;
        self
    }

    const fn run_by(mut self, interpreters: &'static str) -> Self {
        self.interpreters = interpreters;
        self
    }

    const fn role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    const fn reading(mut self, prepare: Prepare) -> Self {
        self.prepare = prepare;
        self
    }

    const fn bounded(mut self, most_state: usize) -> Self {
        self.most_state = Some(most_state);
        self
    }

    /// By the file's whole name, or else by its longest known ending.
    pub fn by_name(path: &Path) -> Option<&'static Self> {
        static FILE_NAMES: LazyLock<Table> = LazyLock::new(|| table(|language| language.file_names));
        static EXTENSIONS: LazyLock<Table> = LazyLock::new(|| table(|language| language.extensions));
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let mut endings = name.match_indices('.').map(|(at, _)| &name[at + 1..]);
        FILE_NAMES.get(&name).or_else(|| endings.find_map(|ending| EXTENSIONS.get(ending))).copied()
    }

    /// A `#!` line names the language of a file that has no extension, and tells other shells from Bash.
    pub fn of(path: &Path, text: &str) -> Option<&'static Self> {
        let text = text.trim_start_matches('\u{feff}');
        match (Self::by_name(path), text.strip_prefix("#!")) {
            (None, Some(line)) if path.extension().is_none() => Self::by_interpreter(line),
            (Some(language), Some(line)) if language.name == "bash" => Self::by_interpreter(line),
            (Some(language), _) if language.name == "php" && is_bare_php(text) => LANGUAGES.last(),
            (language, _) => language,
        }
    }

    fn by_interpreter(line: &str) -> Option<&'static Self> {
        let mut words =
            line.lines().next()?.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
        let program = words.find_map(|word| word.rsplit('/').next().filter(|program| *program != "env"))?;
        let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        table(|language| language.interpreters).get(&program.to_ascii_lowercase()).copied()
    }

    pub fn outline(&self) -> &Query {
        self.outline.get_or_init(|| self.query("outline"))
    }

    pub fn references(&self) -> &Query {
        self.references.get_or_init(|| self.query("references"))
    }

    fn query(&self, purpose: &str) -> Query {
        let source = emendo_queries::source(self.name, purpose).unwrap_or_default();
        Query::new(&self.grammar.into(), &source).expect("the fixture tests compile every query")
    }

    pub fn parse(&self, text: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::default());
        // To the grammars, and to line numbers, a lone carriage return ends no line.
        if text.len() > MOST_BYTES || text.split('\n').next().is_some_and(|line| line.trim_end().contains('\r')) {
            return None;
        }
        let (bytes, meter) = ((self.prepare)(text)?, Meter::start());
        let (grammar, bound) = self.loaded.get_or_init(|| match self.most_state {
            Some(most_bytes) => {
                let (grammar, bound) = Bound::around(self.grammar.into(), most_bytes);
                (grammar, Some(bound))
            }
            None => (self.grammar.into(), None),
        });
        let is_too_deep = || bound.is_some_and(Bound::is_exceeded);
        let deadline = Instant::now() + MOST_TIME;
        let mut go_on =
            |_: &ParseState| match Instant::now() < deadline && meter.bytes() < MOST_MEMORY && !is_too_deep() {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            };
        let mut read = |at: usize, _| bytes.get(at..).unwrap_or_default();
        let tree = PARSER.with_borrow_mut(|parser| {
            parser.set_language(grammar).ok()?;
            bound.iter().for_each(|bound| bound.begin());
            let tree =
                parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut go_on)));
            if tree.is_none() {
                // It would hold on to the unfinished tree, and to stacks as deep as that.
                *parser = Parser::new();
            }
            tree
        });
        tree.filter(|_| !is_too_deep())
    }
}

/// By words in lower case.
type Table = HashMap<String, &'static Language>;

fn table(list: fn(&Language) -> &'static str) -> Table {
    let entries = |language| list(language).split_ascii_whitespace().map(move |it| (it.to_ascii_lowercase(), language));
    LANGUAGES.iter().flat_map(entries).collect()
}

/// Outside `<?php`, a file holds only text to print.
fn is_bare_php(text: &str) -> bool {
    !text.contains("<?") && !text.trim_start().starts_with('<') && text.contains(['$', '(', ';', '{'])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::PathBuf;

    use tree_sitter::{QueryCursor, StreamingIterator};

    use super::*;

    fn fixture(language: &Language) -> (PathBuf, String) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(language.name);
        let first = LANGUAGES.iter().find(|first| first.name == language.name).unwrap();
        let path = path.with_extension(first.extensions.split(' ').next().unwrap());
        let text = fs::read_to_string(&path).unwrap();
        (path, text)
    }

    fn describe(path: &Path, text: &str) -> String {
        let line = |at: usize| text[..at].matches('\n').count() + 1;
        let lines =
            |range: std::ops::Range<usize>| format!("{}-{}", line(range.start), text[..range.end].lines().count());
        let mut rows = Vec::new();
        if let Some(parsed) = crate::parse(path, text) {
            rows.extend(parsed.imports().into_iter().map(|range| format!("{} (import)", lines(range))));
            rows.extend(parsed.definitions().into_iter().map(|found| format!("{} {}", lines(found.range), found.name)));
        }
        let tags = crate::tags(path, text).unwrap();
        rows.push("-- symbols".to_owned());
        for crate::Symbol { name, kind, depth, range, line, last_line } in tags.symbols {
            assert_eq!(last_line as usize, text[..range.end].lines().count());
            rows.push(format!("{}{} {kind:?} {name} :{line}", "  ".repeat(depth.into()), lines(range)));
        }
        rows.push(format!("-- imports\n{}\n-- references", tags.imports.join(" ")));
        for found in crate::references(path, text).unwrap().chunk_by(|a, b| line(a.range.start) == line(b.range.start))
        {
            let names =
                found.iter().map(|one| format!(" {}{}", &text[one.range.clone()], if one.is_call { "()" } else { "" }));
            rows.push(format!("{}:{}", line(found[0].range.start), names.collect::<String>()));
        }
        rows.join("\n") + "\n"
    }

    /// A fixture is `fixtures/<language>.<extension>`. `<language>.outline` has what it should give: what can be
    /// edited by name, then its symbols, imports and references. `UPDATE_FIXTURES=1` writes that file.
    #[test]
    fn every_language_outlines_its_fixture() {
        for language in &LANGUAGES {
            let (path, plain) = fixture(language);
            if std::env::var_os("UPDATE_FIXTURES").is_some() {
                fs::write(path.with_extension("outline"), describe(&path, &plain)).unwrap();
            }
            let expected = fs::read_to_string(path.with_extension("outline")).unwrap();
            for text in [format!("\u{feff}{}", plain.trim_end().replace('\n', "\r\n")), plain] {
                assert_eq!(crate::new_errors(&path, "", &text), [], "{}", language.name);
                assert_eq!(describe(&path, &text), expected, "{}", language.name);
            }
        }
    }

    #[test]
    fn a_tree_that_outgrows_its_memory_is_given_up_and_freed() {
        let (language, meter) = (Language::by_name(Path::new("a.js")).unwrap(), Meter::start());
        let tree = language.parse(&"[1, 2];\n".repeat(2000)).unwrap();
        assert!(meter.bytes() > 500 << 10, "a tree is counted");
        drop(tree);
        assert!(language.parse(&"[[[[[[[\n".repeat(MOST_BYTES / 16)).is_none());
        assert!(meter.bytes() < 100 << 10, "{} bytes are still held", meter.bytes());
        assert!(language.parse("f();\n").is_some());
    }

    #[test]
    fn queries_capture_what_they_do_in_tree_sitters_own_engine() {
        for (language, purpose) in
            LANGUAGES.iter().flat_map(|language| [(language, "outline"), (language, "references")])
        {
            let Some(source) = emendo_queries::source(language.name, purpose) else { continue };
            let (grammar, source) = (language.grammar.into(), source.replace("@opaque", "@searched"));
            let text = fixture(language).1;
            let tree = language.parse(&text).unwrap();
            let (mut ours, mut theirs) = (BTreeSet::new(), BTreeSet::new());
            Query::new(&grammar, &source).unwrap().run(&tree, &text, usize::MAX, |matched| {
                ours.extend(
                    matched.0.iter().map(|(name, node)| (name.to_string(), node.start_byte(), node.end_byte())),
                );
            });
            let query =
                tree_sitter::Query::new(&grammar, &source).unwrap_or_else(|error| panic!("{}: {error}", language.name));
            QueryCursor::new().matches(&query, tree.root_node(), text.as_bytes()).for_each(|matched| {
                for (index, name) in query.capture_names().iter().enumerate() {
                    let nodes = matched.nodes_for_capture_index(index as u32);
                    theirs.extend(nodes.map(|node| (name.to_string(), node.start_byte(), node.end_byte())));
                }
            });
            let different: Vec<_> = ours.symmetric_difference(&theirs).collect();
            assert!(different.is_empty(), "{} {purpose}: {different:?}", language.name);
        }
    }
}
