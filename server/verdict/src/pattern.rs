//! Patterns such as `cargo test *`: reading, matching and suggesting them.

use crate::{Dialect, among, posix, powershell};

/// Programs whose arguments say what to work on, each with the subcommands of which that is so.
/// Only these are offered a wide pattern; the user may write any.
const WIDE: &[(&str, &str)] = &[
    ("cargo", "add bench build check clippy doc fetch fmt metadata nextest remove run test tree update"),
    ("git", "add cherry-pick commit merge mv revert switch tag"),
    ("go", "build doc fmt list mod test vet"),
    ("npm pnpm yarn bun", "audit build lint ls outdated test"),
    ("deno", "check fmt lint test"),
    ("dotnet swift zig mix flutter dart", "analyze build compile format restore test"),
    ("mvn gradle ./gradlew ./mvnw", "build check compile package test verify"),
    ("node", "--check --test"),
    ("ruff", "check format"),
    ("black ctest eslint gofmt jest mkdir mypy phpunit prettier pyright pytest rspec rustfmt touch tsc vitest", ""),
];
/// Words after which the next one names what is run.
const WIDE_AFTER_NAME: [&str; 6] = ["npm run", "pnpm run", "yarn run", "bun run", "make", "just"];
const WIDE_MODULES: &str = "black mypy pytest ruff unittest";

/// A simple command, as patterns see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// They start with the variables that are set for it, such as `CI=1`.
    pub words: Vec<String>,
    /// How many words a wide pattern must spell out, so that its `*` stands for no secret or outside file.
    pub spelled: usize,
    /// The words tell all: none came from a glob, and nothing is fed to its input.
    pub is_plain: bool,
}

pub struct Pattern {
    words: Vec<String>,
    /// It ends in `*`.
    is_wide: bool,
}

impl Pattern {
    /// `None` unless `text` is one command of literal words.
    pub fn parse(text: &str, dialect: Dialect) -> Option<Self> {
        let text = text.trim_matches(' ');
        let start = if text == "*" { Some("") } else { text.strip_suffix(" *") };
        let words = match dialect {
            Dialect::Posix => posix::literal_words(start.unwrap_or(text)),
            Dialect::PowerShell => powershell::literal_words(start.unwrap_or(text)),
        };
        Some(Self { words: words?, is_wide: start.is_some() })
    }

    pub fn covers(&self, command: &Command, dialect: Dialect) -> bool {
        let fits = if self.is_wide {
            (command.spelled..=command.words.len()).contains(&self.words.len())
                && self.may_stand_for(&command.words[self.words.len()..])
        } else {
            command.is_plain && command.words.len() == self.words.len()
        };
        let same = |(at, (ours, theirs)): (usize, (&String, &String))| {
            ours == theirs || (at == 0 && dialect == Dialect::PowerShell && ours.eq_ignore_ascii_case(theirs))
        };
        fits && self.words.iter().zip(&command.words).enumerate().all(same)
    }

    /// Other flags of node, such as `--import`, would run any code under the name of a check.
    fn may_stand_for(&self, rest: &[String]) -> bool {
        let mut flags = rest.iter().filter(|word| word.starts_with('-'));
        match &self.words[..] {
            [.., node, mode] if node == "node" && mode == "--check" => flags.next().is_none(),
            [.., node, mode] if node == "node" && mode == "--test" => flags.all(|flag| flag.starts_with("--test-")),
            _ => true,
        }
    }
}

/// The pattern that stands for this line and no other.
pub fn whole_line(line: &str, dialect: Dialect) -> String {
    // Approving `rm *` must not approve every `rm`.
    let looks_wide = Pattern::parse(line, dialect).is_some_and(|pattern| pattern.is_wide);
    if looks_wide { format!("{line} # exactly") } else { line.into() }
}

pub fn suggest(command: &Command, dialect: Dialect) -> Option<String> {
    let join = |words: &[String]| words.iter().map(|word| quote(word, dialect)).collect::<Vec<_>>().join(" ");
    let variables = command.words.iter().take_while(|word| word.contains('=')).count();
    let wide = wide_start(&command.words[variables..])
        .map(|length| format!("{} *", join(&command.words[..variables + length])));
    let covers = |text: &String| Pattern::parse(text, dialect).is_some_and(|pattern| pattern.covers(command, dialect));
    wide.into_iter().chain([join(&command.words)]).find(covers)
}

/// How many words go before the `*`.
fn wide_start(words: &[String]) -> Option<usize> {
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let is_name = |at| word(at).starts_with(char::is_alphanumeric) && !word(at).contains('=');
    let named = WIDE_AFTER_NAME.iter().find_map(|start| {
        let length = start.split(' ').count();
        (start.split(' ').eq((0..length).map(word)) && is_name(length)).then_some(length + 1)
    });
    let module = (among(word(0), "python python3 py") && word(1) == "-m" && among(word(2), WIDE_MODULES)).then_some(3);
    named.or(module).or_else(|| match WIDE.iter().find(|(programs, _)| among(word(0), programs))? {
        (_, "") => Some(1),
        (_, subcommands) => among(word(1), subcommands).then_some(2),
    })
}

fn quote(word: &str, dialect: Dialect) -> String {
    let (plain, apostrophe) = match dialect {
        Dialect::Posix => ("-_./:=+,@%", r"'\''"),
        Dialect::PowerShell => (r"-_./:=+\", "''"),
    };
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || plain.contains(c)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', apostrophe))
}
