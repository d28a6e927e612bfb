//! A simple command's assignments, redirections and change of folder.

use std::env;
use std::path::{Path, PathBuf};

use brush_parser::ast::{
    self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target, IoRedirect,
};

use emendo_locale::tr;

use super::{Outcome, Shell, UNCLEAR, prefix};
use crate::command::{self, Call, Input, Origin, Word};
use crate::files::{SOMEWHERE, lexical, resolved};
use crate::inquiry::{Concern, UNKNOWN_FOLDER, quoted};
use crate::{Dialect, among, destructive};

impl Shell<'_, '_> {
    pub(super) fn simple(&mut self, simple: &ast::SimpleCommand, folder: &Path) -> Outcome {
        let (mut words, mut is_redirected, mut after_both) = (Vec::new(), false, false);
        let name = simple.word_or_name.clone().map(Item::Word);
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let before_name = if name.is_some() { prefix.clone().count() } else { 0 };
        // Each mode that is set, with the place of its concern.
        let mut modes = Vec::new();
        let mut keeps_output = true;
        for (at, item) in prefix.chain(&name).chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)).enumerate() {
            match item {
                Item::IoRedirect(redirect) => {
                    is_redirected = true;
                    keeps_output &= discards_errors(redirect);
                    after_both |= matches!(redirect, IoRedirect::OutputAndError(..));
                    self.redirect(redirect, folder);
                }
                Item::AssignmentWord(_, word) if at < before_name && prefix::is_locale(&word.value) => {}
                Item::AssignmentWord(assignment, word) if words.is_empty() => {
                    match prefix::mode(&word.value).filter(|_| at < before_name) {
                        Some(name) => {
                            modes.push((self.inquiry.concerns.len(), word.value.clone()));
                            self.inquiry.ask(tr!("sets {}", "会设置 {}", quoted(name)));
                        }
                        None => self.assign(assignment, folder),
                    }
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    // To a plain `sh`, `&>` ends the command and starts another.
                    if after_both {
                        self.inquiry.ask(UNCLEAR);
                    }
                    words.extend(self.expand(&word.value, folder));
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.substitute_process(subshell, folder);
                    words.push(Word { text: "/dev/stdin".into(), origin: Origin::Pipe });
                }
            }
        }
        let mut outcome = Outcome::staying_in(&[folder.into()]);
        let _ = self.inquiry.budget.spend(4 + words.len() / 4);
        let Some((program, arguments)) = words.split_first() else { return outcome };
        if self.is_forked && self.functions.contains(&program.text) {
            self.inquiry
                .refuse(Some(tr!("start processes without end (a fork bomb)", "无休止地创建进程（fork 炸弹）")));
        }
        let call = Call { words: &words, input: &self.input.clone(), folder, dialect: Dialect::Posix };
        match (program.text.as_str(), arguments) {
            ("cd", _) if program.origin == Origin::Literal => {
                return self.change_folder(arguments, is_redirected, folder);
            }
            ("builtin" | "command", [cd, arguments @ ..]) if cd.text == "cd" => {
                outcome = self.change_folder(arguments, true, folder);
            }
            ("pushd", _) => outcome = self.change_folder(arguments, true, folder),
            ("popd", _) => outcome.success = vec![self.lose_track()],
            ("echo" | "printf", _) => outcome.output = Some(call.arguments().join(" ").replace(r"\n", "\n")),
            ("find", _) if keeps_output => {
                outcome.found = Some(Input::Found { find: words.clone(), folder: folder.into() });
            }
            ("cat", []) => {
                if let Input::Pipe(text) | Input::Other(text) = call.input {
                    outcome.output = text.clone();
                }
            }
            _ => {}
        }
        let before = self.inquiry.concerns.len();
        command::judge(self.inquiry, call);
        self.join_modes(&modes, before);
        outcome
    }

    /// Makes `modes` part of the command whose concern is at `at`, so that only a pattern with both covers either.
    fn join_modes(&mut self, modes: &[(usize, String)], at: usize) {
        let (earlier, own) = self.inquiry.concerns.split_at_mut(at);
        let ([_, ..], [Concern { command: Some(command), .. }]) = (modes, own) else { return };
        command.words.splice(..0, modes.iter().map(|(_, written)| written.clone()));
        command.spelled = command.spelled.max(1).saturating_add(modes.len());
        for &(at, _) in modes {
            earlier[at].command = Some(command.clone());
        }
    }

    fn assign(&mut self, assignment: &ast::Assignment, folder: &Path) {
        let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) = &assignment.name;
        self.inquiry.ask(tr!("sets {}", "会设置 {}", quoted(name)));
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => self.text(&word.value, folder),
            AssignmentValue::Array(items) => {
                items.iter().for_each(|(_, word)| drop(self.text(&word.value, folder)));
                None
            }
        };
        // The real home stays protected under its usual name.
        if name != "HOME" {
            self.variables.insert(name.clone(), value.filter(|_| !assignment.append));
        }
    }

    fn change_folder(&mut self, arguments: &[Word], may_fail: bool, folder: &Path) -> Outcome {
        let arguments =
            if arguments.first().is_some_and(|first| first.text == "--") { &arguments[1..] } else { arguments };
        let name = match arguments {
            [] => self.variable("HOME", folder),
            [word] if word.origin == Origin::Literal && !word.text.starts_with(['-', '+']) => Some(word.text.clone()),
            _ => None,
        };
        let Some(name) = name else {
            return Outcome { success: vec![self.lose_track()], failure: vec![folder.into()], ..Outcome::default() };
        };
        let place = self.inquiry.place(folder, Dialect::Posix);
        let target = lexical(&folder.join(&name));
        // Whether `..` undoes a symlink depends on how the shell got here.
        let is_ambiguous =
            name.contains("..") && place.locate(&name).is_none_or(|real| resolved(&real) != resolved(&target));
        let is_searched = env::var_os("CDPATH").is_some_and(|path| !path.is_empty()) && !name.starts_with(['/', '.']);
        let check = place.list(&name);
        let is_certain = !may_fail && !self.inquiry.may_change_files_unasked() && folder.join(&name).join(".").is_dir();
        self.inquiry.require(check);
        if is_ambiguous || is_searched {
            self.lose_track();
        }
        Outcome {
            success: vec![target],
            failure: if is_certain { Vec::new() } else { vec![folder.into()] },
            ..Outcome::default()
        }
    }

    fn lose_track(&mut self) -> PathBuf {
        self.inquiry.ask(UNKNOWN_FOLDER);
        SOMEWHERE.into()
    }

    fn substitute_process(&mut self, subshell: &ast::SubshellCommand, folder: &Path) {
        if self.inquiry.descend() {
            let outer = std::mem::replace(&mut self.input, Input::Other(None));
            self.list(&subshell.list, vec![folder.into()]);
            // It may have read part of a name.
            self.input = if matches!(outer, Input::Found { .. }) { Input::Other(None) } else { outer };
            self.inquiry.ascend();
        }
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, folder: &Path) {
        match redirect {
            IoRedirect::File(descriptor, kind, target) => {
                if *descriptor == Some(0) || matches!(kind, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput) {
                    self.input = Input::Other(None);
                }
                match target {
                    Target::Duplicate(word) if among(&word.value, "0 1 2 -") => {}
                    Target::Filename(word) | Target::Duplicate(word) => {
                        self.open(word, matches!(kind, Kind::Read), folder)
                    }
                    Target::ProcessSubstitution(_, subshell) => self.substitute_process(subshell, folder),
                    Target::Fd(_) => self.inquiry.ask(UNCLEAR),
                }
            }
            IoRedirect::OutputAndError(word, _) => self.open(word, false, folder),
            IoRedirect::HereString(_, word) => self.input = Input::Other(self.text(&word.value, folder)),
            IoRedirect::HereDocument(_, document) => {
                let body = &document.doc.value;
                let mut text = None;
                if document.requires_expansion {
                    // Joined lines can spell the end tag, or a substitution.
                    if body.contains("\\\n") {
                        self.inquiry.ask(UNCLEAR);
                    }
                    text = self.document(body, folder);
                }
                self.input = Input::Other(text.or_else(|| Some(body.clone())));
            }
        }
    }

    fn open(&mut self, word: &ast::Word, only_reads: bool, folder: &Path) {
        for Word { text, origin } in self.expand(&word.value, folder) {
            let place = self.inquiry.place(folder, Dialect::Posix);
            if only_reads && origin != Origin::Unknown {
                self.inquiry.require(place.read(&text));
            } else if only_reads {
                self.inquiry.ask(tr!("reads {}", "会读取 {}", quoted(&text)));
            } else if !among(&text, "/dev/null /dev/stdout /dev/stderr") {
                self.inquiry.refuse(destructive::overwriting(&text, place));
                self.inquiry.ask(tr!("writes {}", "会写入 {}", quoted(&text)));
            }
        }
    }
}

fn discards_errors(redirect: &IoRedirect) -> bool {
    matches!(redirect, IoRedirect::File(Some(2), Kind::Write, Target::Filename(word)) if word.value == "/dev/null")
}
