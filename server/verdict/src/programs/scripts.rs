//! sed, awk and jq, whose scripts can themselves open files and run commands.

use super::flags::{Arguments, runs_with};
use crate::command::Word;
use crate::files::Place;
use crate::inquiry::Check;

pub fn sed(words: &[Word], place: Place) -> Check {
    let mut arguments =
        Arguments::parse(words, &["-E -n -r -s -z -e= --expression= --quiet --regexp-extended"], place)?;
    let mut scripts: Vec<_> = arguments.values("-e --expression").collect();
    if scripts.is_empty() {
        scripts.push(arguments.take_text()?);
    }
    finish("sed", &arguments, scripts.into_iter().find(|script| sed_only_prints(script).is_none()), place)
}

pub fn awk(words: &[Word], place: Place) -> Check {
    let mut arguments = Arguments::parse(words, &["-F="], place)?;
    let script = arguments.take_text()?;
    // Before the first action, `>` and `|` can only compare.
    let actions = script.find('{').map_or("", |at| &script[at..]);
    let reaches_out = ["system", "getline", "ENVIRON", "ARG", "SYMTAB", "PROCINFO", "extension", "@", "\\\n"];
    // Flags end at the script, so what follows it is read.
    words.iter().skip_while(|word| word.text != script).skip(1).try_for_each(|word| place.read(&word.text))?;
    let assigns = arguments.operands.iter().any(|word| word.text.contains('='));
    let is_unsafe = assigns || actions.contains(['>', '|']) || reaches_out.iter().any(|word| script.contains(word));
    finish("awk", &arguments, is_unsafe.then_some(script), place)
}

pub fn jq(words: &[Word], place: Place) -> Check {
    let flags = "-c -e -j -M -n -r -R -s -S --compact-output --raw-output --slurp --sort-keys --tab";
    let mut arguments = Arguments::parse(words, &[flags], place)?;
    let script = arguments.take_text()?;
    let reaches_out = ["env", "ENV", "import", "include", "modulemeta"].iter().any(|word| script.contains(word));
    finish("jq", &arguments, reaches_out.then_some(script), place)
}

fn finish(program: &str, arguments: &Arguments, unsafe_script: Option<&str>, place: Place) -> Check {
    arguments.each(|name| place.read(name))?;
    arguments.all_known(program)?;
    unsafe_script.map_or(Ok(()), |script| Err(runs_with(program, script)))
}

/// `Some` if the script is made of addresses, and of commands that print, delete or substitute.
fn sed_only_prints(mut script: &str) -> Option<()> {
    loop {
        script = script.trim_start_matches(|c: char| c.is_ascii_digit() || " \n;,$+~!{}=pdqnNPDgGhHxl".contains(c));
        let mut chars = script.chars();
        script = match chars.next() {
            None => return Some(()),
            Some('/') => after_delimiter(chars.as_str(), '/', true)?,
            Some('s') => {
                let delimiter = chars.next().filter(|c| "/|#,@:!%_~".contains(*c))?;
                let replacement = after_delimiter(chars.as_str(), delimiter, true)?;
                after_delimiter(replacement, delimiter, false)?.trim_start_matches(['g', 'p', 'i', 'I'])
            }
            Some(_) => return None,
        };
    }
}

/// `None` where versions of sed would disagree on the end, as with a delimiter in brackets.
fn after_delimiter(text: &str, delimiter: char, is_regex: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next().filter(|&c| c != '\n')? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()?),
            '[' if is_regex => {
                let set = chars.as_str().strip_prefix('^').unwrap_or(chars.as_str());
                let mut rest = set;
                while !rest.starts_with(']') {
                    let class = rest.strip_prefix("[:").map(|name| name.trim_start_matches(char::is_alphabetic));
                    rest = match class {
                        Some(end) => end.strip_prefix(":]")?,
                        None => rest.strip_prefix(|c| c != '[' && c != '\n')?,
                    };
                }
                let inside = &set[..set.len() - rest.len()];
                if inside.is_empty() || inside.contains(delimiter) || inside.ends_with('\\') {
                    return None;
                }
                chars = rest[1..].chars();
            }
            _ => {}
        }
    }
}
