//! Read-only git. Where a command shows the content of files, git is first asked which files those are.

use std::collections::HashSet;

use emendo_locale::tr;

use super::flags::{Arguments, literal, runs_with};
use super::repository::{Repository, unanswered};
use super::search::MATCHING;
use super::settings;
use crate::among;
use crate::command::Word;
use crate::files::{Place, exposes, lexical, resolved};
use crate::inquiry::{Check, Doubt, runs};

/// The most commits whose changes are checked.
const MAX_COMMITS: usize = 1000;

/// Flags that choose commits or the sides of a diff, and so are repeated in the question to git.
const CHOOSING: &str = "-# -n= -i -E -F --after= --all --all-match --ancestry-path --author= --before= --branches? --cached \
                        --committer= --date-order --first-parent --follow --grep= --invert-grep --max-count= --merge-base \
                        --merges --no-merges --remotes? --since= --skip= --staged --tags? --topo-order --until=";
/// Flags that show names in place of content.
const SUMMARY: &str = "-s --compact-summary --dirstat? --name-only --name-status --no-patch --numstat --quiet --raw --shortstat --stat? --summary";
/// Flags that show content, or tell what is in it.
const CONTENT: &str = "-p -u -U? -W -G= -S= --check --color-words? --function-context --patch --unified? --word-diff?";
const FORMAT: &str = "-b -M? -R -w -z --abbrev? --abbrev-commit --color? --count --date= --decorate? --diff-filter= --exit-code \
                      --find-renames? --format? --graph --histogram --ignore-all-space --ignore-blank-lines --ignore-cr-at-eol \
                      --ignore-space-at-eol --ignore-space-change --left-right --minimal --no-color --no-decorate --no-ext-diff \
                      --no-prefix --no-renames --no-textconv --oneline --parents --patience --pretty? --relative --reverse";
const BLAME: &str = "-b -c -e -f -l -n -p -s -t -w -L= --date= --line-porcelain --porcelain --show-email";
const GREP: &str =
    "-# -E -G -L -p -W --break --cached --color? --extended-regexp --full-name --heading --name-only --no-color";
const REFS: &str = "-a -i -l -r -v --all --color? --contains= --format= --list --merged? --no-color --no-contains= --no-merged? \
                    --points-at= --remotes --show-current --sort= --verbose";
const TAGS: &str = "-l -n? --contains= --list --merged? --points-at= --sort=";

/// Subcommands that show no content, whatever their operands.
const NAMES_ONLY: &[(&str, &str)] = &[
    (
        "status",
        "-b -s -u? -z --branch --ignored? --long --no-renames --porcelain? --short --show-stash --untracked-files?",
    ),
    (
        "ls-files",
        "-c -d -i -m -o -s -t -u -v -z --cached --deleted --directory --eol --error-unmatch --exclude-standard --full-name \
         --ignored --modified --others --stage --unmerged",
    ),
    ("ls-tree", "-d -l -r -t -z --full-name --full-tree --long --name-only"),
    (
        "rev-parse",
        "-q --abbrev-ref? --git-common-dir --git-dir --is-inside-work-tree --quiet --short? --show-cdup --show-prefix \
         --show-toplevel --symbolic-full-name --verify",
    ),
    ("describe", "--abbrev? --all --always --contains --exact-match --long --match= --tags"),
    ("merge-base", "-a --all --fork-point --is-ancestor"),
    ("check-ignore", "-n -q -v --no-index --verbose"),
    ("show-ref", "-d --heads --tags --verify"),
    ("shortlog", "-e -n -s --all --email --no-merges --numbered --since= --summary --until="),
];

pub fn check(words: &[Word], place: Place) -> Check {
    let mut folder = place.folder.to_owned();
    let mut words = words;
    let (subcommand, words) = loop {
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        words = match (literal(first)?, rest) {
            ("--no-pager" | "-P" | "--no-optional-locks", _) => rest,
            ("-C", [name, rest @ ..]) => {
                let here = Place { folder: &folder, ..place };
                here.list(literal(name)?)?;
                folder = here.locate(&name.text).unwrap_or_default();
                rest
            }
            (subcommand, _) => break (subcommand, rest),
        };
    };
    let place = Place { folder: &folder, ..place };
    let program = format!("git {subcommand}");
    let start = words.first().map(|word| word.text.as_str());
    let (words, lists): (_, &[&str]) = match (subcommand, start) {
        ("log" | "show" | "diff" | "rev-list", _) => (words, &[CHOOSING, SUMMARY, CONTENT, FORMAT]),
        ("blame", _) => (words, &[BLAME]),
        ("grep", _) => (words, &[MATCHING, GREP]),
        ("branch", _) => (words, &[REFS]),
        ("tag", _) => (words, &[TAGS]),
        ("stash", Some("list")) | ("worktree", Some("list")) | ("reflog", Some("show")) => {
            (&words[1..], &["-# -n= --oneline"])
        }
        ("reflog", _) => (words, &["-# -n= --date= --oneline"]),
        ("config", _) => return settings::config(words, place),
        ("remote", Some("-v" | "--verbose")) if words.len() == 1 => return settings::addresses(place),
        ("remote", _) => (words, &[]),
        _ => match NAMES_ONLY.iter().find(|(name, _)| *name == subcommand) {
            Some((_, flags)) => (words, std::slice::from_ref(flags)),
            None => return Err(runs(&program)),
        },
    };
    let mut arguments = Arguments::parse(words, lists, place)?;
    // These list only as long as they are given nothing to act on.
    let lists_refs = arguments.has("-l --list --merged --no-merged");
    if let Some(operand) =
        arguments.operands.first().filter(|_| among(subcommand, "branch tag reflog remote") && !lists_refs)
    {
        arguments.all_known(&program)?;
        return Err(runs_with(&program, &operand.text));
    }
    let repository = Repository::open(place)?;
    if among(subcommand, "status diff ls-files") {
        repository.check_submodules()?;
    }
    if among(subcommand, "status diff")
        && let Ok(top) = repository.top()
    {
        place.scope.note_read(top);
    }
    match subcommand {
        "blame" => arguments.each(|name| place.read(name))?,
        "grep" => grep(&mut arguments, &repository)?,
        "log" | "show" | "diff" => changes(subcommand, &arguments, &repository)?,
        _ => {}
    }
    arguments.all_known(&program)
}

/// The operands that may be revisions, and those that can only be paths.
fn split_operands<'a>(arguments: &Arguments<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let mut before: Vec<_> = arguments.operands.iter().map(|word| word.text.as_str()).collect();
    let after = before.split_off(arguments.before_dashes.unwrap_or(before.len()));
    (before, after)
}

fn grep(arguments: &mut Arguments, repository: &Repository) -> Check {
    if !arguments.has("-e") {
        arguments.take_text()?;
    }
    let (operands, paths) = split_operands(arguments);
    if repository.enters_submodules || !objects(&operands, repository)?.is_empty() {
        return Err(Doubt::Exposes(tr!("searches files that are not in this work tree", "会搜索此工作树之外的文件")));
    }
    let files = repository.ask(&[&["ls-files", "--full-name", "-z", "--"], &operands[..], &paths].concat())?;
    files.split_terminator('\0').try_for_each(|file| repository.read(file))
}

/// The ids of those operands that are not paths.
fn objects(operands: &[&str], repository: &Repository) -> Check<Vec<String>> {
    if operands.is_empty() {
        return Ok(Vec::new());
    }
    let ids = repository.ask(&[&["rev-parse", "--revs-only"], operands].concat())?;
    Ok(ids.lines().map(|id| id.trim_start_matches('^').into()).collect())
}

fn changes(subcommand: &str, arguments: &Arguments, repository: &Repository) -> Check {
    let is_in =
        |flag: &str, list: &str| list.split_whitespace().any(|entry| entry.trim_end_matches(['=', '?']) == flag);
    let has = |list| arguments.flags.iter().any(|(flag, _)| is_in(flag, list));
    let shows_content = has(CONTENT) || (subcommand != "log" && !has(SUMMARY));
    if subcommand == "log" && !shows_content {
        return Ok(());
    }
    let (operands, paths) = split_operands(arguments);
    let (files, operands): (Vec<_>, Vec<_>) =
        operands.into_iter().partition(|operand| subcommand == "show" && operand.contains(':'));
    files.iter().try_for_each(|file| stored_file(file, repository))?;
    only_commits(&operands, repository)?;
    if subcommand == "diff" {
        // Given a path outside the work tree, it compares any two files or folders.
        let top = resolved(repository.top()?);
        for name in operands.iter().chain(&paths) {
            if !repository.place.locate(name).is_some_and(|path| resolved(&path).starts_with(&top))
                && !name.starts_with(':')
            {
                return Err(exposes(name));
            }
        }
    }
    if !shows_content || (operands.is_empty() && !files.is_empty()) {
        return Ok(());
    }
    if repository.enters_submodules && repository.top()?.join(".gitmodules").exists() {
        return Err(Doubt::Exposes(tr!("may show files in submodules", "可能显示子模块中的文件")));
    }

    // With these, a count is of the commits that are left, so it says nothing of how far git looks.
    let is_filtered = arguments.has("-S -G --diff-filter");
    let mut question: Vec<String> = [subcommand, "--name-status", "-z", "--no-relative"].map(Into::into).into();
    let mut count = MAX_COMMITS + 1;
    let mut walks = subcommand == "log"
        || operands.iter().any(|operand| operand.contains("..") || operand.contains("^-") || operand.starts_with('^'));
    for &(flag, value) in &arguments.flags {
        match (flag, value) {
            ("-#" | "-n" | "--max-count", value) => {
                walks = true;
                count = value
                    .and_then(|count| count.parse().ok())
                    .filter(|_| !is_filtered)
                    .unwrap_or(usize::MAX)
                    .min(MAX_COMMITS + 1);
            }
            ("--graph", _) if !arguments.has("--date-order") => question.push("--topo-order".into()),
            ("--skip", _) if is_filtered => {}
            (_, Some(value)) if is_in(flag, CHOOSING) => question.push(format!("{flag}={value}")),
            _ if is_in(flag, CHOOSING) => question.push(flag.into()),
            _ => {}
        }
    }
    if subcommand != "diff" {
        question.extend(["--format=%x01".into(), "--diff-merges=separate".into()]);
        question.extend(walks.then(|| format!("--max-count={count}")));
    }
    let dashes = arguments.before_dashes.map(|_| "--");
    let question: Vec<_> = question.iter().map(String::as_str).chain(operands).chain(dashes).chain(paths).collect();
    read_changed(&repository.ask(&question)?, repository)
}

/// Checks the paths in the output of `--name-status -z`.
fn read_changed(output: &str, repository: &Repository) -> Check {
    let mut fields = output.split_terminator('\0');
    let (mut commits, mut seen) = (0, HashSet::new());
    while let Some(field) = fields.next() {
        // A tag's message comes before the mark of its commit.
        commits += usize::from(field.ends_with('\x01'));
        let paths = match field.trim_start_matches('\n').trim_end_matches(|c: char| c.is_ascii_digit()) {
            _ if field.ends_with('\x01') => 0,
            "R" | "C" => 2,
            "A" | "D" | "M" | "T" | "U" => 1,
            _ => return Err(unanswered()),
        };
        fields.by_ref().take(paths).filter(|path| seen.insert(*path)).try_for_each(|path| repository.read(path))?;
    }
    if commits > MAX_COMMITS {
        return Err(Doubt::Exposes(tr!(
            "shows the changes of more than {MAX_COMMITS} commits",
            "会显示超过 {MAX_COMMITS} 个提交的修改"
        )));
    }
    Ok(())
}

/// Checks `REVISION:PATH`.
fn stored_file(operand: &str, repository: &Repository) -> Check {
    let (revision, path) = operand.split_once(':').unwrap_or_default();
    if revision.contains('{') && !revision.ends_with('}') || path.contains(':') || path.starts_with('/') {
        return Err(exposes(operand));
    }
    if path.starts_with("./") || path.starts_with("../") {
        repository.place.read_path(&lexical(&resolved(repository.place.folder).join(path)))?;
    } else {
        repository.read(path)?;
    }
    if revision.is_empty() { Ok(()) } else { only_commits(&[revision], repository) }
}

/// A blob or a tree has no path to judge it by.
fn only_commits(operands: &[&str], repository: &Repository) -> Check {
    let is_head = |operand: &&str| {
        operand.strip_prefix("HEAD").is_some_and(|rest| rest.chars().all(|c| "~^0123456789".contains(c)))
    };
    if operands.iter().all(is_head) {
        return Ok(());
    }
    let commits: Vec<_> = objects(operands, repository)?.iter().map(|id| format!("{id}^{{commit}}")).collect();
    let question: Vec<_> = ["rev-parse"].into_iter().chain(commits.iter().map(String::as_str)).collect();
    if commits.is_empty() || repository.ask(&question).is_ok() {
        return Ok(());
    }
    Err(Doubt::Exposes(tr!("shows a git object that may be any file", "会显示一个可能是任意文件的 git 对象")))
}
