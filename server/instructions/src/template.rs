//! Filling in a skill's or a command's text: its arguments, its folders and the commands whose output it wants.

use crate::{Allowed, Skill};

const ALL: &str = "ARGUMENTS";
const MAX_COMMANDS: usize = 10;
const MAX_WORDS: usize = 100;
/// Nothing more is filled in past this, so that a text full of placeholders cannot multiply a long argument.
const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub struct Filled {
    pub text: String,
    /// Leaves out those in which an argument could be taken for shell syntax.
    pub commands: Vec<String>,
    pub allowed: Vec<Allowed>,
}

struct Values<'a> {
    all: &'a str,
    words: Vec<String>,
    names: &'a [String],
    /// Assistants differ on whether `$1` is the first word. It is, unless the text has a `$0`.
    first: usize,
    variables: &'a [(&'a str, &'a str)],
    has_used: bool,
    added: usize,
}

impl Skill {
    /// Each of `variables` fills `${EMENDO_NAME}` and `${CLAUDE_NAME}`. What is filled in is never read again.
    pub fn fill(&self, arguments: &str, variables: &[(&str, &str)]) -> Filled {
        let first = usize::from(!self.text.split('$').skip(1).any(|rest| digit(rest) == Some(0)));
        let (all, names) = (arguments.trim(), &self.arguments);
        let mut values = Values { all, words: words(all), names, first, variables, has_used: false, added: 0 };
        let allowed = self.allowed.iter().map(|allowed| match allowed {
            Allowed::Command(pattern) => Allowed::Command(values.with_variables(pattern)),
            other => other.clone(),
        });
        let mut filled = Filled { text: String::new(), commands: Vec::new(), allowed: allowed.collect() };
        let mut rest = &*self.text;
        for _ in 0..MAX_COMMANDS {
            let Some((before, written, after)) = next_command(rest) else { break };
            filled.text += &values.fill(before).0;
            let (command, is_plain) = values.fill(written.trim());
            if is_plain {
                filled.text += &format!("(the output of `{command}`)");
                filled.commands.push(command);
            } else {
                filled.text += &format!("(the output of `{command}`, which you must quote properly and run)");
            }
            rest = after;
        }
        filled.text += &values.fill(rest).0;
        if !values.has_used && !all.is_empty() {
            filled.text += &format!("\n\n{ALL}: {all}");
        }
        filled
    }
}

/// What comes before the next ``!`command` `` or block fenced with ` ```! `, that command, and what follows it.
fn next_command(text: &str) -> Option<(&str, &str, &str)> {
    let find = |(open, close): (&str, &str)| {
        let begins_word = |at: &usize| text[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '：');
        let at = text.match_indices(open).map(|(at, _)| at).find(begins_word)?;
        let (command, after) = text[at + open.len()..].split_once(close)?;
        Some((&text[..at], command, after))
    };
    [("!`", "`"), ("```!\n", "\n```")].into_iter().filter_map(find).min_by_key(|(before, ..)| before.len())
}

impl Values<'_> {
    /// Also returns whether no argument in it means anything to a shell.
    fn fill(&mut self, text: &str) -> (String, bool) {
        let mut parts = text.split('$');
        let (mut filled, mut is_plain) = (parts.next().unwrap_or_default().to_owned(), true);
        for part in parts {
            if let Some(variable) = self.variable(part) {
                filled += &variable;
            } else if let Some((value, rest)) = self.argument(part).filter(|_| self.added < MAX_BYTES) {
                is_plain &= value.chars().all(|c| c.is_alphanumeric() || " _-./:=+,".contains(c));
                filled.extend([value, rest]);
                (self.added, self.has_used) = (self.added + value.len(), true);
            } else {
                filled.extend(["$", part]);
            }
        }
        (filled, is_plain)
    }

    /// Leaves the arguments out, since the model can choose them.
    fn with_variables(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |filled, part| filled + &self.variable(part).unwrap_or_else(|| format!("${part}")))
    }

    /// `part`, if it begins by naming a variable, with that filled in.
    fn variable(&self, part: &str) -> Option<String> {
        let named = part.strip_prefix("{CLAUDE_").or(part.strip_prefix("{EMENDO_"))?;
        self.variables
            .iter()
            .find_map(|(name, value)| Some([value, named.strip_prefix(name)?.strip_prefix('}')?].concat()))
    }

    /// The argument that `part` begins by naming, and the rest of it.
    fn argument<'p>(&self, part: &'p str) -> Option<(&str, &'p str)> {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let (name, word) = (&part[..part.len() - rest.len()], |index: usize| self.words.get(index).map(String::as_str));
        let indexed = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        match indexed.and_then(|(index, after)| Some((index.parse().ok()?, after))) {
            Some((index, after)) if name == ALL => Some((word(index).unwrap_or_default(), after)),
            _ if name == ALL => Some((self.all, rest)),
            _ => match self.names.iter().position(|known| known == name) {
                Some(index) => Some((word(index).unwrap_or_default(), rest)),
                // With no such word it stays, as in a line of awk.
                None => Some((word(digit(part)?.checked_sub(self.first)?)?, &part[1..])),
            },
        }
    }
}

/// The one digit that the text starts with, unless it begins a sum of money.
fn digit(text: &str) -> Option<usize> {
    let number = text.chars().next()?.to_digit(10)?;
    let rest = text[1..].strip_prefix('.').unwrap_or(&text[1..]);
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some(number as usize)
}

/// Quotes hold a word together. A backslash is no escape, since it is in every Windows path.
fn words(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while !text.is_empty() && words.len() < MAX_WORDS {
        let mut quotes = [('"', '"'), ('\'', '\''), ('“', '”')].into_iter();
        let quoted = quotes.find_map(|(open, close)| text.strip_prefix(open)?.split_once(close));
        let (word, rest) = quoted.or_else(|| text.split_once(char::is_whitespace)).unwrap_or((text, ""));
        words.push(word.into());
        text = rest.trim_start();
    }
    words
}
