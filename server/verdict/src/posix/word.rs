//! Turns a word as written into the words that a program receives, judging the commands inside it.

use std::path::Path;

use brush_parser::word::{Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};

use emendo_locale::tr;

use super::{Shell, UNCLEAR, braces, parse};
use crate::command::{Origin, Word};
use crate::inquiry::quoted;
use crate::wildcard::{self, Letter, letters};
use crate::{Dialect, among, programs};

/// Any other variable may hold a key.
const HARMLESS_VARIABLES: &str =
    "PATH USER LOGNAME SHELL LANG LC_ALL TERM OSTYPE HOSTNAME TMPDIR EDITOR VIRTUAL_ENV GOPATH JAVA_HOME BASH_VERSION";
/// Marks where an unquoted value is split. No word holds it, since such a line is not parsed.
const BREAK: Letter = ('\0', true);
/// Marks a pair of quotes, which make a word even if they are empty.
const QUOTES: Letter = ('\0', false);

#[derive(Default)]
struct Value {
    letters: Vec<Letter>,
    is_unknown: bool,
}

impl Value {
    fn quoted(&mut self, text: &str) {
        self.letters.push(QUOTES);
        self.letters.extend(letters(text, false));
    }

    fn expanded(&mut self, text: Option<String>, is_quoted: bool) {
        match text {
            Some(text) if is_quoted => self.quoted(&text),
            Some(text) if !text.contains(['\\', '{', '}', ',']) => {
                self.letters.extend(text.chars().map(|c| if " \t\n".contains(c) { BREAK } else { (c, true) }));
            }
            _ => self.is_unknown = true,
        }
    }

    fn text(&self) -> Option<String> {
        let chars = self.letters.iter().filter(|&&letter| letter != QUOTES);
        (!self.is_unknown).then(|| chars.map(|&letter| if letter == BREAK { ' ' } else { letter.0 }).collect())
    }
}

impl Shell<'_, '_> {
    pub(super) fn expand(&mut self, written: &str, folder: &Path) -> Vec<Word> {
        let value = self.value(written, folder);
        let unknown = || vec![Word { text: written.into(), origin: Origin::Unknown }];
        if value.is_unknown {
            return unknown();
        }
        let Some(alternatives) = braces::expand(&value.letters, &self.inquiry.budget) else { return unknown() };
        let mut words = Vec::new();
        for field in alternatives.iter().flat_map(|letters| letters.split(|&letter| letter == BREAK)) {
            // A tilde is also expanded after braces, and in what looks like an assignment.
            let is_tilde = |pair: &[Letter]| matches!(pair, [('=' | ':', true), ('~', true)]);
            if field.first() == Some(&('~', true)) || field.windows(2).any(is_tilde) {
                self.inquiry.ask(tr!("may name a home folder in {}", "可能在 {} 中指向主目录", quoted(written)));
            }
            if !field.is_empty() {
                let field: Vec<_> = field.iter().copied().filter(|&letter| letter != QUOTES).collect();
                words.extend(self.glob(&field, folder));
            }
        }
        words
    }

    /// The text of a word that is neither split nor globbed.
    pub(super) fn text(&mut self, written: &str, folder: &Path) -> Option<String> {
        self.value(written, folder).text()
    }

    /// The text of a here-document, or of anything else in which quotes are not special.
    pub(super) fn document(&mut self, written: &str, folder: &Path) -> Option<String> {
        let mut value = Value::default();
        self.add_text(&mut value, written, true, folder);
        value.text()
    }

    fn glob(&mut self, field: &[Letter], folder: &Path) -> Vec<Word> {
        let pattern = wildcard::text(field);
        if !wildcard::is_pattern(field) {
            return vec![Word::literal(pattern)];
        }
        let names = wildcard::expand(field, self.inquiry.place(folder, Dialect::Posix)).unwrap_or_else(|doubt| {
            self.inquiry.doubt(doubt, None);
            vec![pattern.clone()]
        });
        if names.is_empty() {
            return vec![Word::literal(pattern)];
        }
        if let Some(name) = names.iter().find(|name| name.starts_with('-')) {
            self.inquiry.ask(tr!(
                "matches the file {}, which would be taken for a flag",
                "会匹配到文件 {}，而它会被当作选项",
                quoted(name)
            ));
        }
        names.into_iter().map(|text| Word { text, origin: Origin::Glob(pattern.clone()) }).collect()
    }

    fn value(&mut self, written: &str, folder: &Path) -> Value {
        let mut value = Value::default();
        match quoted_document(written) {
            Some(text) => {
                self.inquiry.require(self.inquiry.place(folder, Dialect::Posix).installed("cat"));
                value.quoted(text);
            }
            None => self.add_text(&mut value, written, false, folder),
        }
        value
    }

    fn add_text(&mut self, value: &mut Value, written: &str, is_document: bool, folder: &Path) {
        match parse::pieces(written, is_document, &self.inquiry.budget) {
            Some(pieces) if self.inquiry.descend() => {
                self.add_pieces(value, &pieces, written, is_document, folder);
                self.inquiry.ascend();
            }
            _ => {
                self.inquiry.ask(UNCLEAR);
                value.is_unknown = true;
            }
        }
    }

    fn add_pieces(
        &mut self,
        value: &mut Value,
        pieces: &[WordPieceWithSource],
        word: &str,
        is_quoted: bool,
        folder: &Path,
    ) {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let (written, after) = (&word[*start_index..*end_index], &word[*end_index..]);
            // An expansion that the parser took for text, or a quote that it may have ended elsewhere than bash.
            let mut is_clear = !(written == "$" && after.starts_with(['(', '{', '[', '\\']))
                && (is_quoted || !(written.ends_with('$') && after.starts_with('\'')));
            match piece {
                WordPiece::Text(text) => {
                    is_clear &= !text.contains(|c| c == '`' || (!is_quoted && " \t\n;&|<>()".contains(c)));
                    value.letters.extend(letters(text, !is_quoted));
                }
                WordPiece::SingleQuotedText(text) => value.quoted(text),
                WordPiece::EscapeSequence(text) => value.quoted(&text[1..]),
                WordPiece::AnsiCQuotedText(text) => {
                    let plain = text.replace(r"\t", "\t").replace(r"\n", "\n").replace(r"\r", "\r");
                    is_clear &= !plain.contains('\\');
                    value.quoted(&decode_numbers(&plain));
                }
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    is_clear &= !written.starts_with('$');
                    value.quoted("");
                    self.add_pieces(value, inner, word, true, folder);
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => value.expanded(self.variable("HOME", folder), true),
                WordPiece::TildeExpansion(other) => {
                    is_clear = false;
                    let home = if let TildeExpr::UserHome(user) = other { Some(format!("/home/{user}")) } else { None };
                    value.expanded(home, true);
                }
                WordPiece::ParameterExpansion(expression) => {
                    let text = self.parameter(expression, written, folder);
                    value.expanded(text, is_quoted);
                }
                WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                    // With any of these inside, shells and the parser disagree on where it ends or what it holds.
                    let is_disputed = ["#", "<<", "case"].iter().any(|mark| script.contains(mark))
                        || (written.starts_with('`') && written.contains('\\'));
                    is_clear &= !is_disputed && !script.trim().is_empty();
                    self.script(script, folder);
                    value.expanded(self.printed_folder(script, folder), is_quoted);
                }
                WordPiece::ArithmeticExpression(expression) => {
                    // A name in it is evaluated in its turn, which can run a command.
                    is_clear &= expression.value.chars().all(|c| c.is_ascii_digit() || " +-*/%()".contains(c));
                    self.document(&expression.value, folder);
                    value.is_unknown = true;
                }
            }
            if !is_clear {
                self.inquiry.ask(UNCLEAR);
            }
        }
    }

    /// What `script` prints, if it is a known way to name a folder. It must have been judged already.
    fn printed_folder(&self, script: &str, folder: &Path) -> Option<String> {
        match script {
            "pwd" => Some(folder.to_string_lossy().into()),
            // A command that is not free may have made or moved a repository.
            "git rev-parse --show-toplevel" if self.inquiry.concerns.is_empty() => {
                programs::top_folder(self.inquiry.place(folder, Dialect::Posix))
            }
            _ => None,
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr, written: &str, folder: &Path) -> Option<String> {
        use ParameterExpr::{IndicateErrorIfNullOrUnset, UseDefaultValues};
        match expression {
            ParameterExpr::Parameter { parameter: Parameter::Named(name), indirect: false } => {
                self.variable(name, folder)
            }
            ParameterExpr::Parameter {
                parameter: Parameter::Special(SpecialParameter::LastExitStatus),
                indirect: false,
            } => None,
            _ => {
                self.inquiry.ask(tr!("expands {}", "会展开 {}", quoted(written)));
                self.document(&written[1..], folder);
                match expression {
                    UseDefaultValues { parameter: Parameter::Named(name), .. }
                    | IndicateErrorIfNullOrUnset { parameter: Parameter::Named(name), .. } => {
                        self.variable(name, folder)
                    }
                    _ => None,
                }
            }
        }
    }

    pub(super) fn variable(&mut self, name: &str, folder: &Path) -> Option<String> {
        match (name, self.variables.get(name)) {
            (_, Some(value)) => value.clone().filter(|value| self.inquiry.budget.spend(1 + value.len() / 64).is_ok()),
            ("HOME", _) => self.inquiry.scope.home().map(|home| home.to_string_lossy().into()),
            ("PWD", _) => Some(folder.to_string_lossy().into()),
            _ if among(name, HARMLESS_VARIABLES) => None,
            _ => {
                self.inquiry.ask(tr!("uses the variable {}", "会使用变量 {}", quoted(&format!("${name}"))));
                None
            }
        }
    }
}

/// The text in `"$(cat <<'EOF' … EOF)"`, which is how a commit message is usually passed.
fn quoted_document(written: &str) -> Option<&str> {
    let (tag, rest) =
        written.strip_prefix("\"$(cat <<")?.trim_start_matches(' ').strip_prefix('\'')?.split_once("'\n")?;
    let body = rest.strip_suffix(")\"")?.trim_end_matches(' ').strip_suffix(&format!("\n{tag}\n"))?;
    let is_one_document =
        tag.chars().all(|c| c.is_ascii_alphabetic()) && !body.lines().any(|line| line.starts_with(tag));
    // The bash of macOS ends the substitution at a parenthesis in the text.
    (is_one_document && !(cfg!(target_os = "macos") && body.contains(')'))).then_some(body)
}

/// Decodes `\x72` and `\162`, well enough to recognise a command by.
fn decode_numbers(text: &str) -> String {
    let decode = |part: &str| {
        let (digits, radix) = part.strip_prefix('x').map_or((part.get(..3), 8), |hex| (hex.get(..2), 16));
        let code = u8::from_str_radix(digits?, radix).ok().filter(|&code| code != 0)?;
        Some(format!("{}{}", char::from(code), &part[3..]))
    };
    let mut parts = text.split('\\');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |decoded, part| decoded + &decode(part).unwrap_or_else(|| part.into()))
}

/// The text of `pieces`, if nothing in them is expanded.
pub fn literal(pieces: &[WordPieceWithSource], is_quoted: bool) -> Option<String> {
    let is_expanded = |text: &str| text.contains('{') || wildcard::is_pattern(&letters(text, true).collect::<Vec<_>>());
    let text = |piece: &WordPieceWithSource| match &piece.piece {
        WordPiece::Text(text) if !is_quoted && is_expanded(text) => None,
        WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => Some(text.clone()),
        WordPiece::EscapeSequence(text) => Some(text[1..].into()),
        WordPiece::DoubleQuotedSequence(inner) => literal(inner, true),
        _ => None,
    };
    pieces.iter().map(text).collect()
}
