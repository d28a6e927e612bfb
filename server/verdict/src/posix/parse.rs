//! brush-parser, kept from input that would take it too long or too deep, and checked where it differs from bash.

use std::panic::catch_unwind;

use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, ast, parse_tokens, uncached_tokenize_str};

use crate::among;
use crate::inquiry::Budget;

const MAX_BYTES: usize = 64 * 1024;
const MAX_TOKENS: usize = 4096;
// These count all, not the nested only: to tell the depth is to parse.
const MAX_EXPANSIONS: usize = 64;
const MAX_KEYWORDS: usize = 32;
/// For parentheses and `case`, each of which can double the parser's time.
const MAX_DOUBLINGS: usize = 12;
const MAX_WORD_COST: usize = 1 << 20;

pub struct Script {
    pub program: ast::Program,
    /// The shell is sure to split the text into the same tokens.
    pub is_faithful: bool,
}

fn options() -> ParserOptions {
    ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() }
}

pub fn script(text: &str) -> Option<Script> {
    let tokens = tokens(text)?;
    let count = |list| tokens.iter().filter(|token| among(token.to_str(), list)).count();
    // Any word may be tried as an assignment to an array's element.
    let is_costly_index = |word: &str| {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        rest.len() < word.len() && rest.starts_with('[') && nested_cost(word) > MAX_WORD_COST / 64
    };
    if count("{ ! if while until for coproc") > MAX_KEYWORDS
        || count("( case") > MAX_DOUBLINGS
        || tokens.iter().any(|token| is_costly_index(token.to_str()))
    {
        return None;
    }
    // It panics on a number that is out of range.
    let program = catch_unwind(|| parse_tokens(&tokens, &options())).ok()?.ok()?;
    Some(Script { program, is_faithful: is_faithful(&tokens, text) && !text.ends_with('\\') })
}

pub fn tokens(text: &str) -> Option<Vec<Token>> {
    if text.len() > MAX_BYTES || text.contains('\0') || expansions(text) > MAX_EXPANSIONS {
        return None;
    }
    // It never returns if the text ends on the line that opens a here-document with an empty tag.
    let text = format!("{text}\n\n");
    let mut tokens = catch_unwind(|| uncached_tokenize_str(&text, &options().tokenizer_options())).ok()?.ok()?;
    while tokens.pop_if(|last| matches!(last, Token::Operator(operator, _) if operator == "\n")).is_some() {}
    (tokens.len() <= MAX_TOKENS).then_some(tokens)
}

/// The pieces of a word, or of the body of a here-document.
pub fn pieces(text: &str, is_document: bool, budget: &Budget) -> Option<Vec<WordPieceWithSource>> {
    let cost = if expansions(text) == 0 { text.len() } else { nested_cost(text) };
    if cost > MAX_WORD_COST || (budget.spend(cost / 64).is_err() && cost > 4096) {
        return None;
    }
    let parse = if is_document { word::parse_heredoc } else { word::parse };
    catch_unwind(|| parse(text, &options())).ok()?.ok()
}

fn expansions(text: &str) -> usize {
    text.as_bytes().windows(2).filter(|pair| matches!(pair, [b'$', b'(' | b'{' | b'['])).count()
}

/// The word parser backtracks, so each bracket may multiply its time.
fn nested_cost(text: &str) -> usize {
    let is_simple =
        |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').starts_with('}');
    let braces = text.split("${").skip(1).filter(|rest| !is_simple(rest)).count();
    let brackets = braces + text.matches('(').count() + 2 * text.matches('[').count();
    text.len().saturating_mul(4usize.saturating_pow(brackets.min(32) as u32))
}

fn is_faithful(tokens: &[Token], text: &str) -> bool {
    let chars: Vec<char> = text.chars().collect();
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        rest = after;
        match (token, after) {
            (Token::Operator(operator, _), [tag, _body, _end, after @ ..]) if among(operator, "<< <<-") => {
                let name = tag.to_str().trim_matches(['\'', '"', '\\']);
                if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
                    return false;
                }
                rest = after;
            }
            (Token::Operator(..), _) => {}
            // The tokenizer rebuilds a word that holds a substitution, and can lose part of it.
            (Token::Word(word, span), _) => {
                let written: String = chars.get(span.start.index..span.end.index).unwrap_or_default().iter().collect();
                // `{name}>file` sets a variable.
                let names_descriptor = word.starts_with('{') && matches!(chars.get(span.end.index), Some('<' | '>'));
                if names_descriptor || !written.trim_end_matches("\\\n").ends_with(word.as_str()) {
                    return false;
                }
            }
        }
    }
    true
}
