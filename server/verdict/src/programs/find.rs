//! `find`, as long as it only lists, or hands what it finds to a program that only reads.

use emendo_locale::tr;

use super::flags::{literal, runs_with};
use super::found::{Expression, Test};
use crate::among;
use crate::command::{Call, Input, Origin, Word};
use crate::files::Place;
use crate::inquiry::{Check, Doubt, quoted, runs};

const PLAIN: &str = "( ) ! , -a -and -o -or -not -depth -empty -executable -false -ls -print -print0 -prune -quit -readable -true -writable -xdev";
const WITH_VALUE: &str = "-amin -atime -cmin -ctime -group -iname -ipath -iregex -iwholename -links -lname -maxdepth \
                          -mindepth -mmin -mtime -name -newermt -path -perm -printf -regex -regextype -size -type -user -wholename";
/// Programs that do the same to each of any number of files.
const READERS: &str = "cat egrep fgrep grep head tail wc";

struct Search<'a> {
    roots: Vec<&'a str>,
    tests: Vec<Test<'a>>,
    /// The command of each `-exec`, without its `{}`.
    readers: Vec<&'a [Word]>,
}

pub fn check(call: Call, place: Place) -> Check {
    let search = Search::parse(&call.words[1..], place)?;
    if search.readers.is_empty() {
        return Ok(());
    }
    let files = search.files(place)?;
    search.readers.iter().try_for_each(|reader| read(Call { words: reader, ..call }, &files, place))
}

/// `xargs`, straight after a `find` in a pipeline.
pub fn xargs(call: Call, place: Place) -> Check {
    let unchecked = || runs("xargs");
    let Input::Found { find, folder } = call.input else { return Err(unchecked()) };
    let flags = call.words[1..].iter().take_while(|word| among(&word.text, "-0 --null -r --no-run-if-empty")).count();
    let (flags, reader) = call.words[1..].split_at(flags);
    if folder != call.folder || !is_reader(reader) {
        return Err(unchecked());
    }
    super::check(Call { words: find, ..call }, place)?;
    let search = Search::parse(&find[1..], place)?;
    let has = |names| search.tests.iter().any(|test| among(test.name, names));
    let splits_at_null = flags.iter().any(|flag| among(&flag.text, "-0 --null"));
    if has("-exec -ls -printf") || has("-print0") != splits_at_null || (splits_at_null && has("-print")) {
        return Err(unchecked());
    }
    let files = search.files(place)?;
    let is_split = |file: &&String| file.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c));
    if let Some(file) = files.iter().find(is_split).filter(|_| !splits_at_null) {
        return Err(Doubt::Exposes(tr!(
            "gives `xargs` the name {}, which it would misread",
            "会把文件名 {} 交给 `xargs`，而它会误解该名称",
            quoted(file)
        )));
    }
    // If nothing is found, it runs the command without files.
    read(Call { words: reader, ..call }, &[], place)?;
    read(Call { words: reader, ..call }, &files, place)
}

fn is_reader(words: &[Word]) -> bool {
    words.first().is_some_and(|program| among(&program.text, READERS))
        && words.iter().all(|word| word.origin == Origin::Literal && !word.text.contains("{}"))
}

/// Like a glob's matches, `files` are not certain in order or number.
fn read(reader: Call, files: &[String], place: Place) -> Check {
    let files = files.iter().map(|file| Word { text: file.clone(), origin: Origin::Glob("{}".into()) });
    let words: Vec<_> = reader.words.iter().cloned().chain(files).collect();
    super::check(Call { words: &words, input: &Input::Nothing, ..reader }, place)
}

impl<'a> Search<'a> {
    fn parse(words: &'a [Word], place: Place) -> Check<Self> {
        let roots = words.iter().take_while(|word| !word.text.starts_with('-') && !among(&word.text, "( !")).count();
        let (roots, mut rest) = words.split_at(roots);
        let roots: Vec<_> = roots.iter().map(|root| root.text.as_str()).collect();
        roots.iter().try_for_each(|root| place.list(root))?;
        let (mut tests, mut readers) = (Vec::new(), Vec::new());
        while let Some(name) = rest.split_off_first().map(literal).transpose()? {
            let mut value = "";
            if name == "-newer" || among(name, WITH_VALUE) {
                value = rest.split_off_first().map(literal).transpose()?.unwrap_or_default();
            } else if name == "-exec" {
                let end = rest.iter().position(|word| among(&word.text, "; +"));
                match end.and_then(|end| rest.split_off(..=end)) {
                    Some([reader @ .., file, _]) if *file == Word::literal("{}") && is_reader(reader) => {
                        readers.push(reader);
                    }
                    _ => return Err(runs_with("find", name)),
                }
            } else if !among(name, PLAIN) {
                return Err(runs_with("find", name));
            }
            if name == "-newer" {
                place.list(value)?;
            }
            tests.push(Test { name, value });
        }
        Ok(Self { roots, tests, readers })
    }

    fn files(&self, place: Place) -> Check<Vec<String>> {
        let unclear =
            || Doubt::Exposes(tr!("runs `find` with tests that cannot be checked", "会用无法检查的条件运行 `find`"));
        let expression = Expression::parse(&self.tests).ok_or_else(unclear)?;
        let roots = if self.roots.is_empty() { &["."] } else { &self.roots[..] };
        let files: Check<Vec<_>> = roots.iter().map(|root| expression.files(root, place)).collect();
        Ok(files?.concat())
    }
}
