//! Indenting lines that were sent with no indentation at all. Where their text does not settle it, there is no guess.

use std::collections::HashMap;

use similar::DiffTag;

use crate::code::{depth, first_word, is_comment, is_word, likeness, split_comment};
use crate::lines::{self, Line, width};
use crate::locate::Site;
use crate::quote::Quote;
use crate::shape::{Style, closes, continues, opens, toggles_string};

/// Whether all of `new` could be at the one level that the quoted lines have.
pub fn is_level(site: &Site, quote: &Quote) -> bool {
    let (habits, new) = (Habits::new(site, quote), filled(&quote.new));
    let has_apart = |lines: &[Line]| lines.iter().any(|line| is_apart(line.body));
    new.windows(2).all(|pair| habits.step(pair[0].body, pair[1].body) == Some(Step::Level))
        && (has_apart(&quote.old) || !has_apart(&new))
}

/// Whether an edit at the margin leaves the inside of a block there too, which nothing near it in the file does.
pub fn lacks_indentation(text: &str, site: &Site, quote: &Quote, style: Style) -> bool {
    let is_flush = |pair: &[Line]| {
        let (code, word) = (split_comment(pair[0].body).0, first_word(pair[0].body));
        let is_header = ["def", "class", "if", "for", "while", "with", "try"].contains(&word) && code.ends_with(':');
        let is_bracket =
            code.ends_with(['{', '(', '[']) && !code.contains("namespace") && !code.starts_with("extern \"");
        pair[0].indent() == pair[1].indent()
            && match step(pair[0].body, pair[1].body) {
                Some(Step::In) => is_header || is_bracket,
                step => step == Some(Step::IntoComment),
            }
    };
    let has_flush = |lines: &[Line]| filled(lines).windows(2).any(is_flush);
    has_flush(&quote.new)
        && style.level().is_some()
        && !quote.new.iter().any(|line| toggles_string(line.body))
        && !has_flush(&lines::split(lines::neighbourhood(text, site.range.start)))
}

fn filled<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    lines.iter().filter(|line| !line.is_blank()).copied().collect()
}

/// The indent of each line that the edit brings, or `None` if one is in doubt.
pub fn indents(text: &str, site: &Site, quote: &Quote, style: Style) -> Option<Vec<String>> {
    let quoted: Vec<_> = site.quoted(quote).collect();
    let real = |row: usize| quoted.get(row).map(|(.., real)| *real);
    let before = lines::each(&text[..site.range.start]).rev().find(|line| !line.is_blank());
    let after = lines::line_below(text, site.range.end);
    let (habits, level) = (Habits::new(site, quote), style.level());
    let mut indents = vec![String::new(); quote.new.len()];
    for op in quote.ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
        let removed = op.old_range();
        let [from, to] = [removed.start, removed.end].map(|bound| quoted.partition_point(|(i, ..)| *i < bound));
        let replaced: Vec<_> = (from..to).filter_map(real).collect();
        let rows: Vec<_> = op.new_range().filter(|&k| !quote.new[k].is_blank()).collect();
        let added: Vec<_> = rows.iter().map(|&k| quote.new[k].body).collect();
        let (above, below) = (from.checked_sub(1).map_or(before, real), real(to).or(after));
        let laid = match added.is_empty() {
            true => is_whole(&replaced, below).then(Vec::new),
            false => as_replaced(&added, &replaced),
        };
        let laid = laid.or_else(|| by_blocks(&added, [above, below], &replaced, &habits, level.as_deref()))?;
        rows.into_iter().zip(laid).for_each(|(k, indent)| indents[k] = indent);
    }
    Some(indents)
}

/// Whether these lines can go without leaving what is `below` them too far in or out.
fn is_whole(removed: &[Line], below: Option<Line>) -> bool {
    let Some(first) = removed.first() else { return true };
    let level = width(first.indent());
    removed.iter().map(|line| depth(line.body)).sum::<isize>() == 0
        && removed.iter().all(|line| width(line.indent()) >= level)
        && !closes(first.body)
        && below.is_none_or(|below| width(below.indent()) <= level)
}

/// The indents of the lines that these are new versions of, one for one.
fn as_replaced(added: &[&str], replaced: &[Line]) -> Option<Vec<String>> {
    let form = |line: &str| (opens(line), closes(line), depth(line), is_apart(line), is_comment(line));
    let is_version = |(new, old): (&&str, &Line)| form(new) == form(old.body) && likeness(new, old.body) >= 0.5;
    (added.len() == replaced.len() && added.iter().zip(replaced).all(is_version))
        .then(|| replaced.iter().map(|line| line.indent().into()).collect())
}

/// Indents lines by the blocks that they open and close. The result must lead from the line above to the one below.
fn by_blocks(
    added: &[&str],
    around: [Option<Line>; 2],
    replaced: &[Line],
    habits: &Habits,
    level: Option<&str>,
) -> Option<Vec<String>> {
    let [above, below] = around.map(|line| line.unwrap_or(Line { body: "", ending: "" }));
    let walk = |lines: &[&str]| {
        let (mut indents, mut last) = (vec![above.indent().to_owned()], above.body);
        for &line in lines.iter().chain([&below.body]) {
            let indent = &indents[indents.len() - 1];
            indents.push(match habits.step(last, line)? {
                Step::Level => indent.clone(),
                Step::In => indent.clone() + level?,
                Step::Out => indent.strip_suffix(level?)?.into(),
                Step::IntoComment => format!("{indent} "),
                Step::OutOfComment => indent.strip_suffix(' ')?.into(),
            });
            last = line;
        }
        (indents.pop()? == below.indent()).then(|| indents.split_off(1))
    };
    // The same reasoning must give the lines that are there the indents that they have.
    let present: Vec<_> = replaced.iter().map(|line| line.body).collect();
    let is_sound = walk(&present)?.iter().eq(replaced.iter().map(Line::indent));
    // Only indentation would show where a block with no closing line ends.
    let has_colon = |line: &&str| split_comment(line).0.ends_with(':');
    let has_open_end = added.iter().rev().skip(1).any(has_colon)
        || present.last().is_some_and(has_colon) != added.last().is_some_and(has_colon);
    walk(added).filter(|_| is_sound && !has_open_end)
}

/// What the lines at the site show about the layout of others like them.
struct Habits<'a> {
    ends_statements: bool,
    /// For each kind of line and the next, whether they are always level.
    level: HashMap<[Kind<'a>; 2], bool>,
}

/// A line's first word if it is a directive or a label, or else the mark that it starts with; and the mark at its end.
type Kind<'a> = (&'a str, Option<char>, isize);

fn kind(line: &str) -> Kind<'_> {
    let code = split_comment(line).0;
    let lead =
        if is_apart(code) { code.split([' ', ':']).next() } else { code.split(|c| is_word(c) || c == ' ').next() };
    (lead.unwrap_or_default(), code.chars().next_back().filter(|&c| !is_word(c)), depth(code))
}

impl<'a> Habits<'a> {
    fn new(site: &Site<'a>, quote: &Quote) -> Self {
        let mut level = HashMap::new();
        for pair in filled(&site.lines).windows(2) {
            let key = [kind(pair[0].body), (kind(pair[1].body).0, None, 0)];
            *level.entry(key).or_insert(true) &= pair[0].indent() == pair[1].indent();
        }
        Self { ends_statements: quote.old.iter().chain(&quote.new).any(|line| line.body.ends_with(';')), level }
    }

    fn step(&self, above: &str, line: &str) -> Option<Step> {
        let code = split_comment(above).0;
        let is_unfinished = self.ends_statements
            && code.ends_with(|c| is_word(c) || ")>?".contains(c))
            && !code.starts_with(['@', '#', '<'])
            && !opens(above)
            && !closes(line)
            && line.trim() != "{";
        let precedent = || self.level.get(&[kind(above), (kind(line).0, None, 0)]);
        step(above, line).filter(|_| !is_unfinished).or_else(|| (precedent() == Some(&true)).then_some(Step::Level))
    }
}

#[derive(PartialEq)]
enum Step {
    Level,
    In,
    Out,
    IntoComment,
    OutOfComment,
}

/// Where `line` stands against the one `above`, if every style agrees on that.
fn step(above: &str, line: &str) -> Option<Step> {
    let (above, line) = (above.trim(), line.trim());
    let is_starred = |line: &str| line == "*" || line.starts_with("* ") || line.starts_with("*/");
    if above.starts_with("/*") && !above.contains("*/") {
        return is_starred(line).then_some(Step::IntoComment);
    }
    if is_starred(above) {
        return match above.ends_with("*/") {
            true => (!closes(line) && !is_apart(line)).then_some(Step::OutOfComment),
            false => is_starred(line).then_some(Step::Level),
        };
    }
    let ends_statement = depth(above) < 0 && !closes(above);
    if continues(above, line) || ends_statement || toggles_string(above) || is_apart(above) || is_apart(line) {
        return None;
    }
    Some(match (opens(above), closes(line)) {
        (true, false) => Step::In,
        (false, true) => Step::Out,
        _ => Step::Level,
    })
}

/// Whether styles differ on where a line goes: a directive, a label or a case.
fn is_apart(line: &str) -> bool {
    let (line, word) = (line.trim(), first_word(line));
    let directives = ["if", "ifdef", "ifndef", "else", "elif", "endif", "define", "undef", "pragma", "include"];
    let is_directive = |rest: &str| directives.contains(&first_word(rest)) && !rest.starts_with(" if ");
    let is_label = line.strip_prefix(word) == Some(":") && !["else", "try", "finally", "except"].contains(&word);
    line.strip_prefix('#').is_some_and(is_directive) || is_label || word == "case"
}
