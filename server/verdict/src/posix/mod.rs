//! Follows a POSIX shell through a script, keeping track of the folders that it may be in.

mod braces;
mod compound;
mod parse;
mod prefix;
mod simple;
mod word;

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};

use brush_parser::ast::{self, AndOr, Command, SeparatorOperator};
use brush_parser::{Token, unquote_str};

use emendo_locale::{Phrase, tr};

use crate::command::{self, Call, Input, Origin, Word};
use crate::inquiry::{Budget, Inquiry, MAX_FOLDERS, TOO_MANY_FOLDERS, quoted};
use crate::{Dialect, among};

const UNCLEAR: Phrase = Phrase("uses shell syntax that cannot be checked", "使用了无法检查的 shell 语法");

type Folders = Vec<PathBuf>;

/// Where the shell may be once a command has succeeded, and once it has failed.
#[derive(Default)]
struct Outcome {
    success: Folders,
    failure: Folders,
    /// What it seems to print, in case a shell reads that.
    output: Option<String>,
    /// The [`Input::Found`] that it would be to the next command of a pipeline.
    found: Option<Input>,
}

impl Outcome {
    fn staying_in(folders: &[PathBuf]) -> Self {
        Self { success: folders.into(), failure: folders.into(), ..Self::default() }
    }

    fn either(self) -> Folders {
        union(self.success, self.failure)
    }
}

fn union(mut folders: Folders, more: Folders) -> Folders {
    folders.extend(more);
    folders.sort();
    folders.dedup();
    folders
}

struct Shell<'i, 'a> {
    inquiry: &'i mut Inquiry<'a>,
    /// Those set by the line itself, with their values if known.
    variables: HashMap<String, Option<String>>,
    input: Input,
    /// The functions being defined.
    functions: Vec<String>,
    /// What is being judged runs beside its parent, in a pipeline or the background.
    is_forked: bool,
}

pub fn judge(inquiry: &mut Inquiry, text: &str, folder: &Path) {
    let input = Input::Nothing;
    Shell { inquiry, variables: HashMap::new(), input, functions: Vec::new(), is_forked: false }.script(text, folder);
}

/// The words of `text`, if it is one command in which nothing is expanded.
pub fn literal_words(text: &str) -> Option<Vec<String>> {
    let word = |token: &Token| match token {
        Token::Word(word, _) => word::literal(&parse::pieces(word, false, &Budget::default())?, false),
        Token::Operator(..) => None,
    };
    let tokens = parse::tokens(text)?;
    // What follows the last token is a comment, which marks a pattern for one whole line.
    let is_all =
        tokens.last().map_or(text.is_empty(), |last| last.location().end.index >= text.trim_end().chars().count());
    tokens.iter().map(word).collect::<Option<_>>().filter(|_| is_all)
}

impl Shell<'_, '_> {
    /// Judges a script that runs in a shell of its own.
    fn script(&mut self, text: &str, folder: &Path) {
        let Some(script) = parse::script(text) else { return self.unparsed(text, folder) };
        if !script.is_faithful {
            self.inquiry.ask(UNCLEAR);
        }
        let mut folders = vec![folder.to_owned()];
        for list in &script.program.complete_commands {
            folders = self.list(list, folders).either();
        }
    }

    /// A shell runs what comes before a syntax error, so harm is still looked for, in a rough cut of the text.
    fn unparsed(&mut self, text: &str, folder: &Path) {
        let before = self.inquiry.concerns.len();
        let home = self.variable("HOME", folder).unwrap_or_default();
        let commands = text.split("<<").next().unwrap_or_default().split([';', '&', '|', '\n', '(', ')', '`']);
        for command in commands {
            let word = |written: &str| {
                let text = unquote_str(written).replacen("$HOME", &home, 1);
                let text = text.strip_prefix('~').map_or(text.clone(), |rest| format!("{home}{rest}"));
                Word { origin: Origin::Glob(text.clone()), text }
            };
            let words: Vec<_> =
                command.split_whitespace().skip_while(|word| among(word, "{ ! do then else")).map(word).collect();
            if !words.is_empty() && self.inquiry.budget.spend(8 + words.len()).is_ok() {
                command::judge(
                    self.inquiry,
                    Call { words: &words, input: &Input::Nothing, folder, dialect: Dialect::Posix },
                );
            }
        }
        self.inquiry.concerns.truncate(before);
        self.inquiry.ask(tr!(
            "cannot be parsed, or is too long or too nested to check",
            "无法解析，或者过长、嵌套过深而无法检查"
        ));
    }

    fn list(&mut self, list: &ast::CompoundList, folders: Folders) -> Outcome {
        let mut outcome = Outcome::staying_in(&folders);
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let folders = outcome.either();
            outcome = match separator {
                SeparatorOperator::Sequence => self.chain(chain, folders),
                SeparatorOperator::Async => {
                    let was_forked = mem::replace(&mut self.is_forked, true);
                    self.chain(chain, folders.clone());
                    self.is_forked = was_forked;
                    Outcome::staying_in(&folders)
                }
            };
        }
        outcome
    }

    fn chain(&mut self, chain: &ast::AndOrList, folders: Folders) -> Outcome {
        let mut so_far = self.pipeline(&chain.first, folders);
        for link in &chain.additional {
            so_far = match link {
                AndOr::And(next) => {
                    let next = self.pipeline(next, reached(so_far.success, &so_far.failure));
                    Outcome { failure: union(so_far.failure, next.failure), ..next }
                }
                AndOr::Or(next) => {
                    let next = self.pipeline(next, reached(so_far.failure, &so_far.success));
                    Outcome { success: union(so_far.success, next.success), ..next }
                }
            };
        }
        so_far
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, mut folders: Folders) -> Outcome {
        let most = if self.inquiry.budget.is_spent() { 1 } else { MAX_FOLDERS };
        if folders.len() > most {
            folders.truncate(most);
            self.inquiry.ask(TOO_MANY_FOLDERS);
        }
        if let [command] = &pipeline.seq[..] {
            let mut outcome = self.command(command, folders, None);
            if pipeline.bang {
                mem::swap(&mut outcome.success, &mut outcome.failure);
            }
            return outcome;
        }
        let was_forked = mem::replace(&mut self.is_forked, true);
        let mut piped = None;
        for command in &pipeline.seq {
            let Outcome { output, found, .. } = self.command(command, folders.clone(), piped);
            // A group may print more than its last command does.
            piped = found.filter(|_| matches!(command, Command::Simple(_))).or(Some(Input::Pipe(output)));
        }
        self.is_forked = was_forked;
        Outcome::staying_in(&folders)
    }

    fn command(&mut self, command: &Command, folders: Folders, piped: Option<Input>) -> Outcome {
        let inherited = match self.input.clone() {
            Input::Pipe(text) => Input::Other(text),
            Input::Found { .. } => Input::Other(None),
            input => input,
        };
        let input = piped.unwrap_or(inherited);
        let outer = mem::replace(&mut self.input, input.clone());
        let mut outcome = Outcome::default();
        match command {
            Command::Simple(simple) => {
                for folder in &folders {
                    self.input = input.clone();
                    let one = self.simple(simple, folder);
                    outcome = Outcome {
                        success: union(outcome.success, one.success),
                        failure: union(outcome.failure, one.failure),
                        ..one
                    };
                }
            }
            Command::Compound(compound, redirects) => outcome = self.redirected(compound, redirects, folders),
            Command::Function(ast::FunctionDefinition { fname, body }) => {
                self.inquiry.ask(tr!("defines the function {}", "会定义函数 {}", quoted(&fname.value)));
                self.functions.push(fname.value.clone());
                let was_forked = mem::replace(&mut self.is_forked, false);
                self.redirected(&body.0, &body.1, folders.clone());
                self.is_forked = was_forked;
                self.functions.pop();
                outcome = Outcome::staying_in(&folders);
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects, &folders);
                folders.iter().for_each(|folder| self.test(&test.expr, folder));
                outcome = Outcome::staying_in(&folders);
            }
        }
        self.input = outer;
        outcome
    }

    fn redirects(&mut self, redirects: &Option<ast::RedirectList>, folders: &[PathBuf]) {
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            folders.iter().for_each(|folder| self.redirect(redirect, folder));
        }
    }
}

/// A command that seems never to be reached is judged all the same.
fn reached(folders: Folders, otherwise: &[PathBuf]) -> Folders {
    if folders.is_empty() { otherwise.into() } else { folders }
}
