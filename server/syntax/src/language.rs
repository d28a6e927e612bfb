//! The languages, and parsing within limits.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Query, Tree};
use tree_sitter_language::LanguageFn;

pub const MOST_BYTES: usize = 2 << 20;
pub const MOST_TIME: Duration = Duration::from_secs(1);

/// The first column is also the language's folder in `queries`. A `.h` file may be C or C++, and C++ reads both.
static LANGUAGES: [Language; 10] = [
    Language::new("c", tree_sitter_c::LANGUAGE, "c"),
    Language::new("cpp", tree_sitter_cpp::LANGUAGE, "cc cpp cxx c++ h hh hpp hxx"),
    Language::new("go", tree_sitter_go::LANGUAGE, "go"),
    Language::new("java", tree_sitter_java::LANGUAGE, "java"),
    Language::new("javascript", tree_sitter_javascript::LANGUAGE, "js jsx mjs cjs"),
    Language::new("lua", tree_sitter_lua::LANGUAGE, "lua"),
    Language::new("python", tree_sitter_python::LANGUAGE, "py pyi pyw"),
    Language::new("rust", tree_sitter_rust::LANGUAGE, "rs"),
    Language::new("tsx", tree_sitter_typescript::LANGUAGE_TSX, "tsx"),
    Language::new("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ts mts cts"),
];

pub struct Language {
    pub name: &'static str,
    grammar: LanguageFn,
    extensions: &'static str,
    outline: OnceLock<Query>,
}

impl Language {
    const fn new(name: &'static str, grammar: LanguageFn, extensions: &'static str) -> Self {
        Self { name, grammar, extensions, outline: OnceLock::new() }
    }

    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        LANGUAGES
            .iter()
            .find(|language| language.extensions.split(' ').any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// Compiled on first use, which takes milliseconds.
    pub fn outline(&self) -> &Query {
        self.outline.get_or_init(|| {
            let source = emendo_queries::source(self.name, "outline").expect("every language has an outline query");
            Query::new(&self.grammar.into(), &source).expect("the fixture tests compile every query")
        })
    }

    pub fn parse(&self, text: &str) -> Option<Tree> {
        if text.len() > MOST_BYTES {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&self.grammar.into()).ok()?;
        let deadline = Instant::now() + MOST_TIME;
        let mut on_time =
            |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut on_time)))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A fixture is `fixtures/<language>.<extension>`, and `<language>.outline` has the outline that it should give.
    #[test]
    fn every_language_outlines_its_fixture() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        for language in &LANGUAGES {
            let path = folder.join(language.name).with_extension(language.extensions.split(' ').next().unwrap());
            let expected = fs::read_to_string(path.with_extension("outline")).unwrap();
            let plain = fs::read_to_string(&path).unwrap();
            for text in [format!("\u{feff}{}", plain.trim_end().replace('\n', "\r\n")), plain] {
                assert_eq!(crate::new_errors(&path, "", &text), [], "{}", language.name);
                let parsed = crate::parse(&path, &text).unwrap();
                let imports = parsed.imports().into_iter().map(|range| ("(import)".to_owned(), range));
                let rows = imports.chain(parsed.definitions().into_iter().map(|found| (found.name, found.range)));
                let rows = rows.map(|(name, range)| {
                    let first = text[..range.start].matches('\n').count() + 1;
                    format!("{first}-{} {name}\n", text[..range.end].lines().count())
                });
                assert_eq!(rows.collect::<String>(), expected, "{}", language.name);
            }
        }
    }
}
