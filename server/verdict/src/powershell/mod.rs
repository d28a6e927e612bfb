//! Follows PowerShell through a line, as it runs on Windows.

mod cmdlets;
mod lex;

use std::path::{Path, PathBuf};

use cmdlets::Flow;

use emendo_locale::Phrase;

use crate::command::{self, Call, Input, Word};
use crate::files::{SOMEWHERE, has_drive, lexical};
use crate::inquiry::{Inquiry, MAX_FOLDERS, TOO_MANY_FOLDERS, UNKNOWN_FOLDER};
use crate::{Dialect, among, destructive};

const UNCLEAR: Phrase = Phrase("uses PowerShell syntax that cannot be checked", "使用了无法检查的 PowerShell 语法");
const MAX_BYTES: usize = 32 * 1024;
const MAX_COMMANDS: usize = 500;
const KEYWORDS: &str = "begin break catch class clean configuration continue data define do dynamicparam else elseif end enum \
                        exit filter finally for foreach from function if in inlinescript parallel param process return \
                        sequence switch throw trap try until using var while workflow";
const HOME_NAMES: [&str; 8] = [
    "~",
    "$home",
    "$env:userprofile",
    "$env:homedrive$env:homepath",
    "$env:homepath",
    "$env:home",
    "%userprofile%",
    "%homedrive%%homepath%",
];
const SYSTEM_NAMES: [(&str, &str); 2] = [("systemdrive homedrive", "C:"), ("systemroot windir", r"C:\Windows")];

pub fn judge(inquiry: &mut Inquiry, text: &str, folder: &Path) {
    let script = lex::script(&text[..text.floor_char_boundary(MAX_BYTES)]);
    if !script.is_literal || text.len() > MAX_BYTES || script.commands.len() > MAX_COMMANDS {
        inquiry.ask(UNCLEAR);
    }
    // Each folder that the shell may be in, with what comes down the pipeline there.
    let mut states = vec![(folder.to_owned(), Flow::Text)];
    let mut before: Vec<Word> = Vec::new();
    for (index, command) in script.commands.iter().enumerate().take(MAX_COMMANDS) {
        let mut words: Vec<_> = command.words.iter().map(|word| Word::literal(expand(&word.text, inquiry))).collect();
        // The dot runs what follows it, and so does an assignment.
        let start =
            if words.get(1).is_some_and(|word| word.text == "=") { 2 } else { usize::from(words[0].text == ".") };
        if start > 0 && start < words.len() {
            inquiry.ask(UNCLEAR);
            words.drain(..start);
            command::judge(
                inquiry,
                Call { words: &words, input: &Input::Nothing, folder: &states[0].0, dialect: Dialect::PowerShell },
            );
            continue;
        }
        let input =
            if command.is_piped { Input::Other(before.last().map(|word| word.text.clone())) } else { Input::Nothing };
        let name = words[0].text.to_lowercase();
        let mut next_states = Vec::new();
        for (folder, flow) in states {
            let call = Call { words: &words, input: &input, folder: &folder, dialect: Dialect::PowerShell };
            if among(&name, "cd chdir sl set-location pushd push-location") {
                let is_alone = !command.is_piped && !script.commands.get(index + 1).is_some_and(|next| next.is_piped);
                let may_be_skipped = command.is_conditional || !is_alone;
                let (target, is_certain) = change_folder(inquiry, call, command.is_piped);
                next_states.push((target, Flow::Text));
                next_states.extend((may_be_skipped || !is_certain).then_some((folder, Flow::Text)));
                continue;
            }
            if command.is_piped {
                refuse_piped(inquiry, call, &before);
            }
            let flow = run(inquiry, call, &command.words[1..], command.is_piped.then_some(flow));
            next_states.push((folder, flow));
        }
        states = next_states;
        let most = if inquiry.budget.spend(4 * states.len()).is_ok() { MAX_FOLDERS } else { 1 };
        if states.len() > most {
            states.truncate(most);
            inquiry.ask(TOO_MANY_FOLDERS);
        }
        before = words;
    }
}

/// Judges a command that leaves the folder as it is.
fn run(inquiry: &mut Inquiry, call: Call, arguments: &[lex::Word], piped: Option<Flow>) -> Flow {
    let name = call.words[0].text.to_lowercase();
    let concerns = inquiry.concerns.len();
    match cmdlets::check(&name, arguments, piped, inquiry.place(call.folder, Dialect::PowerShell)) {
        Some(Ok(flow)) => return flow,
        Some(Err(doubt)) => command::record(inquiry, call, Err(doubt)),
        None => {
            let moves = among(&name, r"popd pop-location cd.. cd\ cd~") || (has_drive(&name) && name.len() == 2);
            if moves || among(&name, KEYWORDS) || !passes_unchanged(&name, arguments) {
                inquiry.ask(UNCLEAR);
            }
            command::judge(inquiry, call);
        }
    }
    if inquiry.concerns.len() == concerns { Flow::Text } else { Flow::Unknown }
}

/// The words of `text`, if it is one command in which nothing is expanded.
pub fn literal_words(text: &str) -> Option<Vec<String>> {
    let script = lex::script(text);
    match &script.commands[..] {
        [] if text.is_empty() => Some(Vec::new()),
        [command] if script.is_literal && !command.is_redirected => {
            Some(command.words.iter().map(|word| word.text.clone()).collect())
        }
        _ => None,
    }
}

/// Spells out the home and system folders.
fn expand(text: &str, inquiry: &Inquiry) -> String {
    let (first, rest) = text.split_at(text.find(['/', '\\']).unwrap_or(text.len()));
    let first = first.to_lowercase();
    if HOME_NAMES.contains(&first.as_str()) {
        return format!("{}{rest}", inquiry.scope.home().unwrap_or(Path::new(r"C:\Users\Default")).display());
    }
    let variable = first.strip_prefix("$env:").or_else(|| first.strip_prefix('%')?.strip_suffix('%'));
    let folder = SYSTEM_NAMES.iter().find(|(names, _)| variable.is_some_and(|variable| among(variable, names)));
    folder.map_or(text.into(), |(_, folder)| format!("{folder}{rest}"))
}

/// Where it leads, and whether it is sure to get there.
fn change_folder(inquiry: &mut Inquiry, call: Call, is_piped: bool) -> (PathBuf, bool) {
    let mut names = call.arguments();
    names.retain(|name| !among(&name.to_lowercase(), "-path -literalpath /d"));
    let home = expand("~", inquiry);
    let name = names.first().copied().unwrap_or(&home);
    let place = inquiry.place(call.folder, Dialect::PowerShell);
    let is_plain = !is_piped
        && call.words.len() - names.len() <= 2
        && names.len() == 1
        && !name.starts_with(['-', '+', '~'])
        && !name.contains(['*', '?', '[', '`'])
        && !call.arguments().contains(&"/d");
    let is_there = !inquiry.may_change_files_unasked() && place.as_folder(name).is_some();
    let check = place.list(name);
    inquiry.require(check);
    if !is_plain {
        inquiry.ask(UNKNOWN_FOLDER);
    }
    // A folder that is not a plain path is never looked at, but harm done in it is still recognised.
    let name = name.replace('\\', "/");
    (lexical(&call.folder.join(if name.starts_with("//") { SOMEWHERE } else { &name })), is_there)
}

/// As in `Get-ChildItem C:\ | Remove-Item -Recurse`.
fn refuse_piped(inquiry: &mut Inquiry, call: Call, before: &[Word]) {
    let Some((source, arguments)) = before.split_first() else { return };
    let takes_all = |word: &Word| {
        !word.text.starts_with('-') || among(&word.text.to_lowercase(), "-path -literalpath -force -recurse")
    };
    let paths = arguments.iter().filter(|word| !word.text.starts_with('-')).count();
    if among(&source.text.to_lowercase(), "get-childitem gci ls dir get-item gi")
        && arguments.iter().all(takes_all)
        && paths <= 1
    {
        let here = (paths == 0).then(|| Word::literal("."));
        let words: Vec<_> = call.words.iter().chain(arguments).cloned().chain(here).collect();
        inquiry
            .refuse(destructive::harm(Call { words: &words, ..call }, inquiry.place(call.folder, Dialect::PowerShell)));
    }
}

/// Whether a program is sure to receive these words as they are.
fn passes_unchanged(name: &str, arguments: &[lex::Word]) -> bool {
    // Any other may be a batch file, whose arguments cmd parses again.
    let is_executable = among(name, "git rg cargo") || name.ends_with(".exe") || name.contains('-');
    arguments.iter().all(|lex::Word { text, continues_list, .. }| {
        // Windows PowerShell drops an empty argument, and does not escape quotes.
        let is_mangled =
            text.is_empty() || text.contains('"') || (text.contains(char::is_whitespace) && text.ends_with('\\'));
        !continues_list && !is_mangled && (is_executable || !text.contains(['&', '|', '<', '>', '^', '%', '\n']))
    })
}
