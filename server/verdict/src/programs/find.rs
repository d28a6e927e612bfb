//! `find`, as long as it only lists.

use super::flags::{literal, runs_with};
use crate::among;
use crate::command::Word;
use crate::files::Place;
use crate::inquiry::Check;

const PLAIN: &str = "( ) ! , -a -and -o -or -not -depth -empty -executable -false -ls -print -print0 -prune -quit -readable -true -writable -xdev";
const WITH_VALUE: &str = "-amin -atime -cmin -ctime -group -iname -ipath -iregex -iwholename -links -lname -maxdepth \
                          -mindepth -mmin -mtime -name -newermt -path -perm -printf -regex -regextype -size -type -user -wholename";

pub fn check(words: &[Word], place: Place) -> Check {
    let roots = words.iter().take_while(|word| !word.text.starts_with('-') && !among(&word.text, "( !")).count();
    words[..roots].iter().try_for_each(|root| place.list(&root.text))?;
    let mut expression = words[roots..].iter().map(literal);
    while let Some(test) = expression.next().transpose()? {
        if test == "-newer" {
            place.list(expression.next().transpose()?.unwrap_or_default())?;
        } else if among(test, WITH_VALUE) {
            expression.next().transpose()?;
        } else if !among(test, PLAIN) {
            return Err(runs_with("find", test));
        }
    }
    Ok(())
}
