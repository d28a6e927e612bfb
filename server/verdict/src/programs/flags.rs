//! Splits arguments into flags and operands, by a list of the flags that are known to be harmless.
//!
//! In a list, `-n=` takes a value, `--color?` may have one attached, `-f<` takes a file to read,
//! and `-#` stands for a count such as `-20`.

use emendo_locale::tr;

use crate::among;
use crate::command::{Origin, Word};
use crate::files::Place;
use crate::inquiry::{Check, Doubt, quoted};

#[derive(Default)]
pub struct Arguments<'a> {
    pub flags: Vec<(&'static str, Option<&'a str>)>,
    pub operands: Vec<&'a Word>,
    /// How many operands come before `--`, if it is there.
    pub before_dashes: Option<usize>,
    unknown: Option<&'a str>,
}

impl<'a> Arguments<'a> {
    pub fn parse(words: &'a [Word], lists: &[&'static str], place: Place) -> Check<Self> {
        let find = |name: &str| {
            let mut known = lists.iter().flat_map(|list| list.split_ascii_whitespace());
            known.find_map(|entry| {
                let kind = entry.strip_prefix(name).filter(|kind| matches!(*kind, "" | "=" | "?" | "<"))?;
                Some((&entry[..name.len()], kind))
            })
        };
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if parsed.before_dashes.is_some() || text == "-" || !text.starts_with('-') {
                parsed.operands.push(word);
                continue;
            }
            if text == "--" {
                parsed.before_dashes = Some(parsed.operands.len());
                continue;
            }
            if text[1..].bytes().all(|byte| byte.is_ascii_digit()) && find("-#").is_some() {
                parsed.flags.push(("-#", Some(&text[1..])));
                continue;
            }
            // Each name, with the text attached to it.
            let names: Vec<(String, Option<&str>)> = match text.split_once('=') {
                Some((name, value)) if text.starts_with("--") => vec![(name.into(), Some(value))],
                _ if text.starts_with("--") => vec![(text.into(), None)],
                _ => {
                    let rest = |from: usize| Some(&text[from..]).filter(|rest| !rest.is_empty());
                    text.char_indices().skip(1).map(|(at, c)| (format!("-{c}"), rest(at + c.len_utf8()))).collect()
                }
            };
            for (name, mut value) in names {
                let Some((name, kind)) = find(&name).filter(|(name, _)| *name != "-#") else {
                    parsed.unknown.get_or_insert(text);
                    continue;
                };
                if kind.is_empty() {
                    if name.starts_with("--") && value.is_some() {
                        parsed.unknown.get_or_insert(text);
                    }
                    parsed.flags.push((name, None));
                    continue;
                }
                if value.is_none() && kind != "?" {
                    value = words.next().map(literal).transpose()?;
                    // After an operand, a BSD program takes a flag and its value for more files.
                    let is_file = |name: &&str| place.locate(name).is_some_and(|path| path.is_file());
                    if let Some(name) =
                        value.filter(|_| cfg!(target_os = "macos") && !parsed.operands.is_empty()).filter(is_file)
                    {
                        place.read(name)?;
                    }
                }
                if let (Some(file), "<") = (value, kind) {
                    place.read(file)?;
                }
                parsed.flags.push((name, value));
                break;
            }
        }
        Ok(parsed)
    }

    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|(name, _)| among(name, names))
    }

    pub fn values(&self, names: &'static str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |(name, _)| among(name, names)).filter_map(|(_, value)| *value)
    }

    /// Takes the first operand, which is a pattern or a script.
    pub fn take_text(&mut self) -> Check<&'a str> {
        if self.operands.is_empty() {
            return Ok("");
        }
        self.before_dashes = self.before_dashes.map(|count| count.saturating_sub(1));
        literal(self.operands.remove(0))
    }

    pub fn each(&self, check: impl Fn(&str) -> Check) -> Check {
        self.operands.iter().try_for_each(|word| check(&word.text))
    }

    /// Fails if a flag is not on the list. It comes last, since what a command exposes weighs more.
    pub fn all_known(&self, program: &str) -> Check {
        self.unknown.map_or(Ok(()), |flag| Err(runs_with(program, flag)))
    }
}

pub fn runs_with(program: &str, argument: &str) -> Doubt {
    Doubt::Acts(tr!("runs {} with {}", "会运行 {} 并带上 {}", quoted(program), quoted(argument)))
}

/// The order and number of a glob's matches are not certain, so they will only do as files.
pub fn literal(word: &Word) -> Check<&str> {
    match &word.origin {
        Origin::Glob(pattern) => Err(Doubt::Exposes(tr!(
            "expands {} where no file is meant",
            "会在不该是文件的位置展开 {}",
            quoted(pattern)
        ))),
        _ => Ok(&word.text),
    }
}
