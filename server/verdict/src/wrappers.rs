//! Commands that run other commands.

use crate::command::{Call, Input, Origin, Word};
use crate::files::Place;
use crate::{Dialect, among};

/// Programs whose arguments are a command, each with its flags that take a value.
const RUNNERS: &[(&str, &str)] = &[
    ("sudo doas pkexec gsudo", "-u -g -h -p -C -D -R -T -U --user --group --chdir"),
    ("env", "-u -C -P --unset --chdir"),
    ("xargs", "-a -d -E -I -L -n -P -s"),
    ("timeout", "-k -s --kill-after --signal"),
    ("nice ionice stdbuf time exec", "-a -c -e -f -i -n -o"),
    ("wsl", "-d -u --distribution --user"),
    ("builtin busybox caffeinate chrt command nohup setsid strace taskset toybox unbuffer", ""),
];
const SHELLS: &str = "ash bash dash fish ksh sh su zsh";

pub enum Inner<'a> {
    Words(&'a [Word]),
    Script(String, Dialect),
}

/// The command after a wrapper that changes nothing about what it may do.
pub fn see_through<'a>(call: Call<'a>, place: Place) -> Option<&'a [Word]> {
    let is_amount = |text: &str| text.trim_end_matches(['s', 'm', 'h']).parse::<f32>().is_ok_and(f32::is_sign_positive);
    let start: Vec<_> = call.words.iter().take(4).map(|word| word.text.as_str()).collect();
    let length = match start[..] {
        ["timeout", time, _, ..] if is_amount(time) => 2,
        ["nice", "-n", level, _] if is_amount(level) => 3,
        ["nice", _, ..] => 1,
        _ => return None,
    };
    let (wrapper, inner) = call.words.split_at(length);
    let is_plain = wrapper.iter().all(|word| word.origin == Origin::Literal) && !inner[0].text.starts_with('-');
    (call.dialect == Dialect::Posix && is_plain && place.installed(start[0]).is_ok()).then_some(inner)
}

/// What `call` appears to run in its turn. This only ever makes a verdict stricter, so it may guess.
pub fn inner(call: Call<'_>) -> Vec<Inner<'_>> {
    let program = call.program();
    let arguments = call.arguments();
    let words = &call.words[1..];
    let after = |is_flag: &dyn Fn(&str) -> bool| {
        let at = arguments.iter().position(|argument| is_flag(&argument.to_lowercase()))?;
        Some(&arguments[at + 1..])
    };
    let operands = || arguments.iter().copied().skip_while(|argument| argument.starts_with('-')).collect::<Vec<_>>();
    let fed = || match call.input {
        Input::Pipe(text) | Input::Other(text) => text.clone(),
        Input::Nothing | Input::Found { .. } => None,
    };
    let (script, dialect) = match program.as_str() {
        "command" if arguments.first().is_some_and(|flag| among(flag, "-v -V")) => return Vec::new(),
        "find" => {
            let actions = words.split(|word| among(&word.text, "-exec -execdir -ok -okdir")).skip(1);
            return actions
                .filter_map(|action| action.split(|word| among(&word.text, "; +")).next())
                .map(Inner::Words)
                .collect();
        }
        "eval" | "watch" => (Some(operands().join(" ")), Dialect::Posix),
        "trap" => (operands().first().map(|&script| script.into()), Dialect::Posix),
        "env" if arguments.first() == Some(&"-S") => (Some(operands().join(" ")), Dialect::Posix),
        shell if among(shell, SHELLS) => {
            let rest = after(&|flag| {
                flag == "--command" || (flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c'))
            });
            let script = rest.and_then(|rest| rest.iter().find(|argument| !argument.starts_with('-')));
            (script.map(|&script| script.into()).or_else(fed), Dialect::Posix)
        }
        // Of the syntax of cmd, what matters here reads the same in PowerShell.
        "cmd" => (
            after(&|flag| among(flag, "/c /k /r //c")).map(|rest| rest.join(" ").replace('^', "")),
            Dialect::PowerShell,
        ),
        "powershell" | "pwsh" | "iex" | "invoke-expression" => {
            let rest = after(&|flag| flag.len() > 1 && "-command".starts_with(flag)).map_or_else(operands, Vec::from);
            (Some(rest.join(" ")).filter(|script| !script.is_empty()).or_else(fed), Dialect::PowerShell)
        }
        "start-process" | "start" | "saps" => {
            let is_own = |argument: &&str| among(&argument.to_lowercase(), "-filepath -argumentlist -args");
            let rest: Vec<_> = arguments.iter().copied().filter(|argument| !is_own(argument)).collect();
            (Some(rest.join(" ")), Dialect::PowerShell)
        }
        runner => {
            let flags = RUNNERS.iter().find(|(programs, _)| among(runner, programs));
            return flags.map(|(_, with_value)| Inner::Words(past_options(words, with_value))).into_iter().collect();
        }
    };
    script.map(|script| Inner::Script(script, dialect)).into_iter().collect()
}

fn past_options<'a>(mut words: &'a [Word], with_value: &str) -> &'a [Word] {
    while let [Word { text, .. }, rest @ ..] = words {
        words = match rest {
            [_, rest @ ..] if among(text, with_value) => rest,
            _ if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || text.contains('=') => rest,
            _ => break,
        };
    }
    words
}
