//! grep, ripgrep and diff: each folder is walked as the program would walk it.

use std::env;
use std::path::Path;

use emendo_locale::tr;
use ignore::gitignore::Gitignore;
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use ignore::{DirEntry, WalkBuilder};

use super::flags::Arguments;
use crate::among;
use crate::command::{Input, Word};
use crate::files::{Place, everything_under, resolved};
use crate::inquiry::{Check, Doubt};
use crate::wildcard::Wildcard;

/// Shared by grep, ripgrep and `git grep`.
pub const MATCHING: &str = "-a -c -F -h -H -i -I -l -n -o -P -q -v -w -A= -B= -C= -e= -m= --after-context= --before-context= \
                            --context= --count --files-with-matches --files-without-match --fixed-strings --ignore-case \
                            --invert-match --line-number --max-count= --only-matching --quiet --text --word-regexp";
const GREP: &str = "-# -b -E -G -L -r -R -s -x -z -f< --binary-files= --color? --colour? --dereference-recursive --exclude= \
                    --exclude-dir= --extended-regexp --file< --include= --line-buffered --line-regexp --no-filename \
                    --no-messages --null --perl-regexp --recursive --regexp= --with-filename";
const RIPGREP: &str = "-. -0 -b -L -N -p -s -S -u -U -x -d= -E= -f< -g= -j= -M= -r= -t= -T= --case-sensitive --color= --column \
                       --count-matches --encoding= --file< --files --follow --glob= --heading --hidden --json --line-regexp \
                       --max-columns= --max-columns-preview --max-depth= --max-filesize= --multiline --multiline-dotall \
                       --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null \
                       --pcre2 --pretty --regexp= --replace= --smart-case --sort= --sortr= --stats --trim --type= --type-not= \
                       --vimgrep --with-filename";
const DIFF: &str = "-a -b -B -c -i -N -p -q -r -s -u -w -y -U= -W= -x= --brief --color? --exclude= --ignore-all-space \
                    --new-file --recursive --side-by-side --strip-trailing-cr --suppress-common-lines --unified?";

pub fn grep(words: &[Word], place: Place) -> Check {
    let mut arguments = Arguments::parse(words, &[MATCHING, GREP], place)?;
    if !arguments.has("-e -f --regexp --file") {
        arguments.take_text()?;
    }
    arguments.each(|name| place.read(name))?;
    if arguments.has("-r -R --recursive --dereference-recursive") {
        let included: Vec<_> =
            arguments.values("--include").map(|glob| Wildcard::of(&glob.replace('\\', "*"))).collect();
        let excluded = exclusions(arguments.values("--exclude"));
        // A file that no filter matches is searched, unless the first filter is an inclusion.
        let first_filter = arguments.flags.iter().find(|(name, _)| among(name, "--include --exclude"));
        let by_default = first_filter.is_none_or(|(name, _)| *name == "--exclude");
        let opens = |path: &Path| {
            let name = file_name(path);
            // BSD grep tries the whole path too.
            let is_included = |glob: &Wildcard| glob.matches(&name) || glob.matches(&path.to_string_lossy());
            included.iter().any(is_included) || (by_default && !excluded.iter().any(|glob| glob.matches(&name)))
        };
        for folder in roots(&arguments).iter().filter_map(|name| place.as_folder(name)) {
            let mut walk = everything_under(&folder, arguments.has("-R --dereference-recursive"));
            let skipped = exclusions(arguments.values("--exclude-dir"));
            walk.filter_entry(move |entry| {
                let name = file_name(entry.path());
                // Git's objects are compressed, so a search by lines gets no text out of them.
                let is_packed = entry.depth() > 0 && entry.path().ends_with(".git/objects");
                !(is_folder(entry) && (is_packed || skipped.iter().any(|glob| glob.matches(&name))))
            });
            place.read_tree(&walk, opens)?;
        }
    }
    arguments.all_known("grep")
}

pub fn diff(words: &[Word], place: Place) -> Check {
    let arguments = Arguments::parse(words, &[DIFF], place)?;
    arguments.each(|name| place.read(name))?;
    let folders: Vec<_> = arguments.operands.iter().filter_map(|word| place.as_folder(&word.text)).collect();
    let are_folders = folders.len() == arguments.operands.len();
    let is_recursive = arguments.has("-r --recursive");
    for folder in folders {
        let mut walk = everything_under(&folder, true);
        let skipped = exclusions(arguments.values("-x --exclude").filter(|_| is_recursive));
        walk.max_depth((!is_recursive).then_some(1));
        walk.filter_entry(move |entry| {
            !(are_folders && skipped.iter().any(|glob| glob.matches(&file_name(entry.path()))))
        });
        place.read_tree(&walk, |_| true)?;
    }
    arguments.all_known("diff")
}

pub fn ripgrep(words: &[Word], input: &Input, place: Place) -> Check {
    let mut arguments = Arguments::parse(words, &[MATCHING, RIPGREP], place)?;
    if env::var_os("RIPGREP_CONFIG_PATH").is_some_and(|path| !path.is_empty()) && !arguments.has("--no-config") {
        return Err(Doubt::Acts(tr!(
            "runs `rg` with flags from `RIPGREP_CONFIG_PATH`",
            "会用 `RIPGREP_CONFIG_PATH` 中的选项运行 `rg`"
        )));
    }
    if arguments.has("--files") && !arguments.has("-L --follow") {
        arguments.each(|name| place.list(name))?;
        return arguments.all_known("rg");
    }
    if !arguments.has("-e -f --regexp --file --files") {
        arguments.take_text()?;
    }
    arguments.each(|name| place.read(name))?;
    let searches_input = arguments.operands.is_empty()
        && matches!(input, Input::Pipe(_) | Input::Found { .. })
        && !arguments.has("-f --file --files");
    for name in roots(&arguments).into_iter().filter(|_| !searches_input) {
        if let Some(folder) = place.as_folder(name) {
            let unclear = || {
                Doubt::Exposes(tr!("runs `rg` with filters that cannot be checked", "会用无法检查的过滤条件运行 `rg`"))
            };
            let mut walk = ripgrep_walk(&arguments, name, &folder, place).ok_or_else(unclear)?;
            place.read_tree(&walk, |_| true)?;
            if keep_only_name_rules(&mut walk, &folder) {
                place.read_tree(&walk, |_| true)?;
            }
        }
    }
    arguments.all_known("rg")
}

fn ripgrep_walk(arguments: &Arguments, name: &str, folder: &Path, place: Place) -> Option<WalkBuilder> {
    let (mut globs, mut types) = (OverrideBuilder::new(place.folder), TypesBuilder::new());
    for glob in arguments.values("-g --glob") {
        // Such a glob is matched against the path as written, which is not the one walked here.
        if glob.contains('/') && name.contains("..") {
            return None;
        }
        globs.add(glob).ok()?;
    }
    for (flag, kind) in arguments.flags.iter().filter(|(flag, _)| among(flag, "-t --type -T --type-not")) {
        if types.definitions().is_empty() {
            types.add_defaults();
        }
        if among(flag, "-t --type") {
            types.select((*kind)?)
        } else {
            types.negate((*kind)?)
        };
    }
    let unrestricted = arguments.flags.iter().filter(|(name, _)| *name == "-u").count();
    let ignores = unrestricted == 0 && !arguments.has("--no-ignore");
    let git_ignores = ignores && !arguments.has("--no-ignore-vcs");
    let mut walk = WalkBuilder::new(folder);
    walk.current_dir(place.folder).overrides(globs.build().ok()?).types(types.build().ok()?);
    walk.hidden(unrestricted < 2 && !arguments.has("-. --hidden")).follow_links(arguments.has("-L --follow"));
    walk.parents(ignores).ignore(ignores).git_ignore(git_ignores).git_global(git_ignores).git_exclude(git_ignores);
    walk.max_depth(arguments.values("-d --max-depth").last().and_then(|depth| depth.parse().ok()));
    if ignores {
        walk.add_custom_ignore_filename(".rgignore");
    }
    Some(walk)
}

/// Some versions of ripgrep miss a rule such as `/a/b` in an ignore file above the folder that they search.
/// Makes `walk` do so too, and tells whether there is such a file.
fn keep_only_name_rules(walk: &mut WalkBuilder, folder: &Path) -> bool {
    let folder = resolved(folder);
    let files = folder
        .ancestors()
        .skip(1)
        .flat_map(|above| [".gitignore", ".ignore", ".rgignore"].map(|name| above.join(name)));
    let rules: Vec<_> = files.filter(|file| file.is_file()).map(|file| Gitignore::new(file).0).collect();
    let has_rules = !rules.is_empty();
    walk.parents(false).filter_entry(move |entry| {
        let anywhere = Path::new("…/…").join(entry.file_name());
        !rules.iter().any(|rules| rules.matched(&anywhere, is_folder(entry)).is_ignore())
    });
    has_rules
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn roots<'a>(arguments: &Arguments<'a>) -> Vec<&'a str> {
    if arguments.operands.is_empty() {
        vec!["."]
    } else {
        arguments.operands.iter().map(|word| word.text.as_str()).collect()
    }
}

/// A [`Wildcard`] errs towards matching, so only those that it matches exactly may leave a file out.
fn exclusions<'a>(globs: impl Iterator<Item = &'a str>) -> Vec<Wildcard> {
    globs.filter(|glob| !glob.contains(['?', '[', '\\'])).map(Wildcard::of).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
