//! The programs that are known to be read-only, and with which arguments.

mod find;
mod flags;
mod found;
mod git;
mod repository;
mod scripts;
mod search;
mod settings;

use std::fs;

use emendo_locale::tr;
use flags::{Arguments, literal, runs_with};
pub use repository::top_folder;

use crate::command::{Call, Origin, Word};
use crate::files::Place;
use crate::inquiry::{Check, Doubt, quoted, runs};
use crate::{Dialect, among};

#[derive(Clone, Copy)]
enum Operands {
    None,
    Text,
    /// Files of which only names, sizes and the like are shown.
    Listed,
    Read,
    /// One file to read; a second would be written.
    ReadOne,
}

const SIMPLE: &[(&str, Operands, &str)] = &[
    ("pwd", Operands::None, "-L -P"),
    ("whoami nproc arch hostname uptime", Operands::None, ""),
    ("uname", Operands::None, "-a -m -n -o -p -r -s -v"),
    ("id", Operands::None, "-g -G -n -u"),
    ("true false : exit sleep", Operands::Text, ""),
    ("which type", Operands::Text, "-a -p -P -t"),
    ("basename dirname", Operands::Text, "-a -s="),
    ("seq", Operands::Text, "-w -s="),
    ("tr", Operands::Text, "-c -C -d -s"),
    (
        "ls",
        Operands::Listed,
        "-1 -a -A -b -B -c -C -d -f -F -g -G -h -i -k -l -m -n -o -p -q -Q -r -R -s -S -t -u -U -v -x -X --all \
         --almost-all --classify --color? --directory --full-time --group-directories-first --human-readable \
         --ignore= --recursive --reverse --size --sort= --time-style=",
    ),
    (
        "tree",
        Operands::Listed,
        "-a -C -d -D -f -F -h -i -n -p -s -I= -L= -P= --dirsfirst --gitignore --noreport --prune",
    ),
    ("du", Operands::Listed, "-a -b -c -h -k -m -s -x -d= --apparent-size --exclude= --max-depth= --summarize"),
    ("df", Operands::Listed, "-h -i -k -P"),
    ("stat", Operands::Listed, "-L -c= --format= --printf="),
    ("realpath readlink", Operands::Listed, "-e -f -m"),
    ("cat", Operands::Read, "-A -b -e -E -n -s -t -T -v --number --show-all"),
    ("head tail", Operands::Read, "-# -q -v -c= -n= --bytes= --lines= --quiet"),
    ("wc", Operands::Read, "-c -l -L -m -w --bytes --chars --lines --words"),
    (
        "sort",
        Operands::Read,
        "-b -c -d -f -g -h -M -n -r -s -u -V -z -k= -t= --field-separator= --human-numeric-sort --ignore-case \
         --key= --numeric-sort --reverse --stable --unique --version-sort",
    ),
    ("cut", Operands::Read, "-s -b= -c= -d= -f= --characters= --complement --delimiter= --fields= --output-delimiter="),
    ("nl", Operands::Read, "-b= -n= -s= -v= -w="),
    ("tac rev md5sum sha1sum sha256sum sha512sum cksum", Operands::Read, ""),
    ("shasum", Operands::Read, "-a="),
    ("paste", Operands::Read, "-s -d="),
    ("comm", Operands::Read, "-1 -2 -3"),
    ("cmp", Operands::Read, "-l -s"),
    ("column", Operands::Read, "-t -s="),
    ("fold", Operands::Read, "-s -w="),
    ("file", Operands::Read, "-b -i -L --brief --mime --mime-encoding --mime-type"),
    ("od", Operands::Read, "-a -b -c -v -x -A= -j= -N= -t="),
    ("hexdump", Operands::Read, "-c -C -v -n= -s="),
    ("uniq", Operands::ReadOne, "-c -d -i -u -f= -s= --count --ignore-case --repeated --unique"),
];

const BUILT_IN: &str = ": [ command echo exit false printf pwd set test true type";
/// Left out are those that start a version named by the project, such as yarn and gradle.
const VERSIONED: &str = "bash bun cargo cc clang cmake curl deno docker g++ gcc git grep java javac jq make node npm \
                         perl php pip pip3 python python3 rg ruby rustc rustup sed uv zig";
/// For any other program, the first argument is not part of its name.
const WITH_SUBCOMMANDS: &str = "apt apt-get brew bun bundle cargo composer conda dart deno docker dotnet flutter gem gh go \
                                gradle just kubectl make mix mvn npm npx pip pip3 pnpm poetry rustup swift systemctl uv yarn zig";

pub fn check(call: Call, place: Place) -> Check {
    let (program, words) = (&call.words[0], &call.words[1..]);
    let name = match call.dialect {
        Dialect::Posix => program.text.clone(),
        Dialect::PowerShell => program.text.to_lowercase().trim_end_matches(".exe").into(),
    };
    let name = name.as_str();
    let arguments = call.arguments();
    let not_read_only = || {
        let is_name = |word: &&&str| {
            among(name, WITH_SUBCOMMANDS) && word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', ' '])
        };
        let subcommand = arguments.first().filter(is_name).map_or(String::new(), |word| format!(" {word}"));
        Err(runs(&format!("{}{subcommand}", program.text)))
    };
    if program.origin != Origin::Literal {
        return not_read_only();
    }
    if let Some(word) = words.iter().find(|word| word.origin == Origin::Unknown && name != "echo") {
        return Err(Doubt::Acts(tr!(
            "runs {} with {}, which is only known when it runs",
            "会运行 {}，其参数 {} 要到运行时才能确定",
            quoted(name),
            quoted(&word.text)
        )));
    }
    // Before anything else, since judging git runs it.
    let may_be_free = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    if may_be_free && !among(name, BUILT_IN) {
        place.installed(name)?;
    }
    match (name, &arguments[..]) {
        ("cargo" | "rustc" | "rustup", ["--version" | "-V"]) => rust_toolchain(place),
        (_, ["--version"]) if among(name, VERSIONED) => Ok(()),
        ("python" | "python3", ["-V"]) | ("node" | "npm" | "ruby", ["-v"]) | ("java", ["-version"]) => Ok(()),
        ("go" | "git" | "zig", ["version"]) => Ok(()),
        ("git", _) => git::check(words, place),
        ("rg", _) => search::ripgrep(words, call.input, place),
        // On Windows, the other names belong to other programs.
        _ if call.dialect == Dialect::PowerShell => not_read_only(),
        ("echo", _) | ("command", ["-v" | "-V", ..]) => Ok(()),
        ("printf", [format, ..]) if literal(&words[0]).is_ok() && only_prints(format) => Ok(()),
        ("set", [_, ..])
            if arguments.iter().all(|flag| among(flag, "-e -u -x -eu -ex -eux -o -eo -euo -euxo pipefail")) =>
        {
            Ok(())
        }
        ("date", _) if arguments.iter().all(|word| word.starts_with('+') || among(word, "-u -R -I -Iseconds")) => {
            Ok(())
        }
        ("test", _) => test(words, place),
        ("[", [.., "]"]) => test(&words[..words.len() - 1], place),
        ("find", _) => find::check(call, place),
        ("xargs", _) => find::xargs(call, place),
        ("xxd", _) => xxd(words, place),
        ("grep" | "egrep" | "fgrep", _) => search::grep(words, place),
        ("diff", _) => search::diff(words, place),
        ("sed", _) => scripts::sed(words, place),
        ("awk", _) => scripts::awk(words, place),
        ("jq", _) => scripts::jq(words, place),
        _ => match SIMPLE.iter().find(|(names, ..)| among(name, names)) {
            Some(&(_, operands, flags)) => simple(name, words, operands, flags, place),
            None => not_read_only(),
        },
    }
}

fn simple(name: &str, words: &[Word], operands: Operands, flags: &'static str, place: Place) -> Check {
    let arguments = Arguments::parse(words, &[flags], place)?;
    let most = match operands {
        Operands::None => 0,
        Operands::ReadOne => 1,
        _ => usize::MAX,
    };
    match operands {
        Operands::None | Operands::Text => {}
        Operands::Listed => arguments.each(|name| place.list(name))?,
        Operands::Read | Operands::ReadOne => arguments.each(|name| place.read(name))?,
    }
    arguments.all_known(name)?;
    arguments.operands.get(most).map_or(Ok(()), |extra| Err(runs_with(name, &extra.text)))
}

/// It does not bundle flags, and takes any word after its file for a file to write.
fn xxd(words: &[Word], place: Place) -> Check {
    let words = words.iter().map(literal).collect::<Check<Vec<_>>>()?;
    let mut rest = &words[..];
    loop {
        rest = match rest {
            [] => return Ok(()),
            ["-a" | "-b" | "-e" | "-i" | "-p" | "-ps" | "-u", rest @ ..]
            | ["-c" | "-g" | "-l" | "-s", _, rest @ ..] => rest,
            [flag, ..] if flag.starts_with('-') => return Err(runs_with("xxd", flag)),
            [file] => return place.read(file),
            [_, output, ..] => return Err(runs_with("xxd", output)),
        };
    }
}

/// `printf -v` and `%n` set variables.
fn only_prints(format: &str) -> bool {
    let converts = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.".contains(c))
            .starts_with(['s', 'd', 'f', 'x', 'b', 'q'])
    };
    !format.starts_with('-') && format.replace("%%", "").split('%').skip(1).all(converts)
}

/// Only the plain forms: `test -v` evaluates an index, which can run a command.
fn test(words: &[Word], place: Place) -> Check {
    match words.iter().map(literal).collect::<Check<Vec<_>>>()?[..] {
        [flag, name] | ["!", flag, name] if among(flag, "-d -e -f -h -L -r -s -w -x") => place.list(name),
        ["-n" | "-z", _] => Ok(()),
        [_, operator, _] if among(operator, "= == != -eq -ne -lt -le -gt -ge") => Ok(()),
        _ => Err(runs("test")),
    }
}

/// A toolchain file can point rustup at programs in any folder.
fn rust_toolchain(place: Place) -> Check {
    let mut files = place
        .folder
        .ancestors()
        .flat_map(|folder| ["rust-toolchain", "rust-toolchain.toml"].map(|name| folder.join(name)));
    let names_folder =
        |text: String| text.contains("path") || text.contains('\\') || text.trim_start().starts_with('/');
    if files.any(|file| file.is_file() && fs::read_to_string(file).is_ok_and(names_folder)) {
        return Err(Doubt::Acts(tr!("may run a toolchain that the project names", "可能运行项目指定的工具链")));
    }
    Ok(())
}
