//! Takes out of a rewrite the code that the model copied from outside the selection.

use std::path::Path;

use emendo_edit::Splice;
use emendo_syntax::Definition;
use emendo_workspace::whole_lines;

/// What the model is shown besides the selection.
#[derive(Default)]
pub(crate) struct Surroundings<'a> {
    pub imports: String,
    pub before: &'a str,
    pub after: &'a str,
}

/// The length of as many of the first lines as fit in `bytes`.
pub(crate) fn fitting<'a>(lines: impl Iterator<Item = &'a str>, bytes: usize) -> usize {
    let totals = lines.scan(0, |total, line| {
        *total += line.len();
        Some(*total)
    });
    totals.take_while(|&total| total <= bytes).last().unwrap_or(0)
}

/// Small models repeat the context that they were shown. Gives the readings of `code`, the likeliest first.
pub(crate) fn without_echoes<'a>(code: &'a str, selected: &str, around: &Surroundings) -> Vec<&'a str> {
    fn filled(text: &str) -> Vec<&str> {
        text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
    }
    let (reply, own, imports, before, after) =
        (filled(code), filled(selected), filled(&around.imports), filled(around.before), filled(around.after));
    let is_import = |line: &&&str| imports.contains(line) && !own.contains(line);
    let mut head = reply.iter().take_while(is_import).count();
    let echoed_before = |&count: &usize| {
        reply[head..].starts_with(&before[before.len() - count..]) && !own.starts_with(&before[before.len() - count..])
    };
    head += (1..=before.len()).rev().find(echoed_before).unwrap_or(0);
    let echoed_after = |&count: &usize| reply[head..].ends_with(&after[..count]) && !own.ends_with(&after[..count]);
    let tail = (1..=after.len()).rev().find(echoed_after).unwrap_or(0);

    let offset = |line: &str| line.as_ptr() as usize - code.as_ptr() as usize;
    let line_of = |index: usize| whole_lines(code, offset(reply[index])..offset(reply[index]));
    let cut = |head: usize, tail: usize| {
        if head + tail == reply.len() {
            return "";
        }
        let start = if head > 0 { line_of(head).start } else { 0 };
        let end = if tail > 0 { line_of(reply.len() - tail - 1).end } else { code.len() };
        &code[start..end]
    };
    // A closing bracket alone is as likely the rewrite's own as an echo.
    let tail_is_telling = head > 0 || after[..tail].iter().any(|line| line.contains(char::is_alphanumeric));
    let mut readings =
        if tail_is_telling { vec![cut(head, tail), cut(head, 0), code] } else { vec![code, cut(0, tail)] };
    readings.dedup();
    readings
}

/// Removes definitions that the file already has elsewhere, and returns their names.
/// An overload starts differently, and stays.
pub(crate) fn without_redefinitions(path: &Path, text: &str, splice: &mut Splice) -> Vec<String> {
    let definitions = |text| emendo_syntax::parse(path, text).map(|parsed| parsed.definitions()).unwrap_or_default();
    let key = |text: &str, definition: &Definition| {
        (definition.name.clone(), text[definition.range.clone()].lines().next().map(|line| line.trim().to_owned()))
    };
    let overlaps = |definition: &Definition| {
        definition.range.start < splice.range.end && splice.range.start < definition.range.end
    };
    let (selected, outside): (Vec<_>, Vec<_>) = definitions(text).into_iter().partition(overlaps);
    let changed = emendo_edit::apply(text, std::slice::from_ref(splice));
    let (start, mut limit) = (splice.range.start, splice.range.start + splice.text.len());
    let mut written = definitions(&changed);
    // From the end, and the outer of two that end together first.
    written.sort_by_key(|definition| (std::cmp::Reverse(definition.range.end), definition.range.start));
    let mut removed = Vec::new();
    for definition in written {
        let is_twin = |other: &Definition| key(text, other) == key(&changed, &definition);
        let std::ops::Range { start: first, end } = definition.range;
        if start <= first
            && end <= limit
            && outside.iter().any(is_twin)
            && !selected.iter().any(|own| own.name == definition.name)
        {
            splice.text.replace_range(first - start..end - start, "");
            let (head, tail) = splice.text.split_at(first - start);
            let blank_lines = tail.split_inclusive('\n').take_while(|line| line.trim().is_empty());
            let tail = &tail[blank_lines.map(str::len).sum()..];
            let blank_lines =
                head.split_inclusive('\n').rev().take_while(|line| tail.is_empty() && line.trim().is_empty());
            let head = &head[..head.len() - blank_lines.map(str::len).sum::<usize>()];
            limit = start + head.len();
            splice.text = [head, tail].concat();
            removed.push(definition.name);
        }
    }
    removed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_from_elsewhere_in_the_file_is_not_made_twice() {
        let (item, total) = ("class Item:\n    price: int\n\n\n", "def total(items):\n    return 0\n");
        let (text, wanted) =
            (format!("{item}{total}"), "def total(items):\n    return helper()\n\ndef helper():\n    pass\n");
        for reply in [format!("class Item:\n    count: int\n\n{wanted}"), format!("{wanted}\nclass Item:\n    pass\n")]
        {
            let mut splice = Splice { range: item.len()..text.len(), text: reply };
            assert_eq!(without_redefinitions(Path::new("a.py"), &text, &mut splice), ["Item"]);
            assert_eq!(splice.text, wanted);
        }
    }
}
