//! Finding the mentions in a message, and writing one.

use std::ops::Range;

use emendo_tools::clip;

use super::place::{Lines, Part, Place};

pub(super) const MAX_MENTIONS: usize = 20;
pub(crate) const SIGNS: [char; 2] = ['@', '＠'];
/// Longer than any path that someone would type.
const MAX_PATH_BYTES: usize = 400;
const MAX_URL_BYTES: usize = 4000;
/// These say what follows, for those who like to.
const KINDS: [&str; 5] = ["file:", "folder:", "symbol:", "url:", "url "];
/// What a line under a decorator or an annotation starts with.
const DECLARATIONS: &str = "abstract async class data def export final fun func function internal override private protected public static val var";

#[derive(Debug, PartialEq)]
pub(super) enum Target<'a> {
    Place(Place),
    Url(&'a str),
    /// With what follows its colon, up to a space.
    Keyword(&'a str, &'a str),
    /// A symbol, a file in some folder, a slip or only text. It runs up to a space.
    Name(&'a str),
}

pub(super) struct Mention<'a> {
    /// As far as it is known to reach.
    pub span: Range<usize>,
    pub target: Target<'a>,
}

/// Each once.
pub(super) fn mentions<'a>(text: &'a str, exists: impl Fn(&str) -> bool, keywords: &[&str]) -> Vec<Mention<'a>> {
    let mut found: Vec<Mention> = Vec::new();
    let signs = prose(text).flat_map(|line| {
        text[line.clone()].match_indices(SIGNS).map(move |(at, sign)| (line.start + at, line.start + at + sign.len()))
    });
    // A pasted log can hold thousands, and each costs a look at the disk.
    for (at, start) in signs.filter(|&(at, _)| !text[..at].ends_with(is_joined)).take(MAX_MENTIONS * 10) {
        let rest = without_kind(&text[start..]);
        let Some((target, length)) = target(rest, &exists, keywords) else { continue };
        let could_be_code = match &target {
            Target::Place(place) => !place.name.contains(['.', '/', '\\']),
            target => matches!(target, Target::Name(_)),
        };
        let is_known = |known: &Mention| known.target == target || known.span.contains(&at);
        if !(found.iter().any(is_known) || (could_be_code && is_code(&text[..at], rest))) {
            found.push(Mention { span: at..text.len() - rest.len() + length, target });
        }
    }
    found
}

/// After one of these, an `@` is part of an e-mail address or of a path.
pub(crate) fn is_joined(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-+%/\\@".contains(c)
}

pub(crate) fn without_kind(text: &str) -> &str {
    KINDS.iter().find_map(|kind| text.strip_prefix(kind)).unwrap_or(text)
}

/// The lines outside code blocks.
fn prose(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut end, mut is_fenced) = (0, false);
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        is_fenced ^= line.trim_start().starts_with("```") && line.matches("```").count() % 2 == 1;
        (!is_fenced).then(|| end - line.len()..end)
    })
}

/// Whether the `@` between these texts begins a decorator or an annotation.
fn is_code(before: &str, after: &str) -> bool {
    let mut lines = clip(after, MAX_URL_BYTES).lines().map(str::trim).filter(|line| !line.is_empty());
    let own = lines.next().unwrap_or_default();
    let after_name = own.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
    let is_statement = |line: &str| line.ends_with(['{', ';']) || line.ends_with("):");
    let is_declaration = |line: &str| {
        is_statement(line) || line.split_once(' ').is_some_and(|(word, _)| DECLARATIONS.split(' ').any(|it| it == word))
    };
    let starts_line = before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
    let stands_alone = starts_line && matches!(after_name, "" | "()");
    before.ends_with('`')
        || (after_name.starts_with('(') && !after_name.starts_with("()"))
        || is_statement(own)
        || (stands_alone && lines.find(|line| !line.starts_with('@')).is_some_and(is_declaration))
}

/// What `text` starts with, and how long that is.
fn target<'a>(text: &'a str, exists: impl Fn(&str) -> bool, keywords: &[&str]) -> Option<(Target<'a>, usize)> {
    if let Some(url) = url(text) {
        return Some((Target::Url(url), url.len()));
    }
    let (word, place) = (word(text), place(text, exists));
    let keyword = starts(word).find(|start| keywords.contains(start));
    match (keyword, place) {
        (Some(keyword), place) if place.as_ref().is_none_or(|(place, _)| place.name.len() <= keyword.len()) => {
            let argument = word[keyword.len()..].strip_prefix(':').unwrap_or_default();
            Some((Target::Keyword(keyword, argument), keyword.len()))
        }
        (_, Some((place, length))) => Some((Target::Place(place), length)),
        _ => {
            let name = quoted(text).unwrap_or(word);
            let is_name =
                name.trim_start_matches(['.', '/', '\\', '~']).starts_with(|c: char| c.is_alphanumeric() || c == '_');
            (is_name && !name.starts_with(['/', '\\'])).then_some((Target::Name(name), 0))
        }
    }
}

/// The file or folder that `text` starts with, and how long that is without the name of any part.
pub(crate) fn place(text: &str, exists: impl Fn(&str) -> bool) -> Option<(Place, usize)> {
    let spelt = |name: &str| spelt(name, &exists);
    let (name, end) = match quoted(text) {
        Some(name) => {
            let marks = text.chars().take(1).chain(text.chars().nth(name.chars().count() + 1));
            (spelt(name)?, name.len() + marks.map(char::len_utf8).sum::<usize>())
        }
        None => {
            // In "src/设计.md", what follows the folder is a file's name, and no sentence.
            let is_cut = |name: &str| name.ends_with(['/', '\\']) && has_extension(&word(text)[name.len()..]);
            starts(word(text)).filter(|name| !is_cut(name)).find_map(|name| Some((spelt(name)?, name.len())))?
        }
    };
    let (part, length) = part(word(&text[end..]));
    Some((Place { name, part }, end + length))
}

/// The name under which a path exists. One that was written on Windows means the same on any system.
pub(super) fn spelt(name: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    let plain = name.contains('\\').then(|| name.replace('\\', "/"));
    std::iter::once(name.to_owned()).chain(plain).find(|name| exists(name))
}

/// `:10`, `:10-20`, `#L10-L20`, `#Class.method` or `#heading`.
pub(super) fn part(text: &str) -> (Part, usize) {
    let Some(rest) = text.strip_prefix([':', '：', '#']) else { return (Part::Whole, 0) };
    fn number(text: &str) -> Option<(usize, &str)> {
        let digits = text.strip_prefix('L').unwrap_or(text);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        Some((digits[..digits.len() - rest.len()].parse::<u32>().ok()?.max(1) as usize, rest))
    }
    let first = number(rest).map(|(first, after)| (first, after, after.strip_prefix(['-', '–', '~']).and_then(number)));
    match first {
        Some((first, _, Some((last, after)))) => {
            (Part::Lines(Lines { first: first.min(last), last: first.max(last) }), text.len() - after.len())
        }
        // A heading can start with a number too.
        Some((line, after, None)) if !(text.starts_with('#') && after.starts_with('-')) => {
            (Part::Line(line), text.len() - after.len())
        }
        // A colon before Chinese is punctuation.
        _ if rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || text.starts_with('#')) => {
            (Part::Named(rest.into()), 0)
        }
        _ => (Part::Whole, 0),
    }
}

fn quoted(text: &str) -> Option<&str> {
    let (name, _) = clip(text, MAX_PATH_BYTES).strip_prefix(['"', '“'])?.split_once(['"', '”'])?;
    (!name.is_empty() && !name.contains('\n')).then_some(name)
}

pub(crate) fn word(text: &str) -> &str {
    clip(text, MAX_PATH_BYTES).split(char::is_whitespace).next().unwrap_or_default()
}

/// Punctuation or Chinese may follow a name with no space, so these are all that a word could mean, the longest first.
pub(crate) fn starts(word: &str) -> impl Iterator<Item = &str> {
    let stops = word.char_indices().rev().filter(|&(at, c)| match c {
        '.' => !word[at + 1..].starts_with(|c: char| c.is_alphanumeric() || c == '_'),
        _ => !c.is_ascii() || ",:;!?()]}'\"`#@".contains(c),
    });
    let names = std::iter::once(word).chain(stops.map(|(end, _)| &word[..end]));
    // `src/.` exists, and on Windows so does `a.py.`, but that is a full stop.
    names.filter(|name| name.contains(char::is_alphanumeric) && !name.ends_with('.'))
}

/// The start of a word that is meant as a path or a qualified name, if it is: not `john` or `types/node`.
pub(crate) fn meant_as_path(word: &str, exists: impl Fn(&str) -> bool) -> Option<&str> {
    let name = starts(word).filter(|name| has_extension(name)).last().or_else(|| starts(word).last())?;
    let in_a_folder = name.split_once(['/', '\\']).is_some_and(|(folder, _)| exists(folder));
    (has_extension(name) || in_a_folder).then_some(name)
}

fn has_extension(name: &str) -> bool {
    name.split('.').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn url(text: &str) -> Option<&str> {
    ["http://", "https://"].iter().find(|scheme| clip(text, scheme.len()).eq_ignore_ascii_case(scheme))?;
    let (text, mut previous) = (clip(text, MAX_URL_BYTES), ' ');
    // Chinese is part of the address where it begins a segment, and elsewhere goes on with the sentence.
    let end = text.find(|c: char| {
        let before = std::mem::replace(&mut previous, c);
        match c.is_ascii() {
            true => !c.is_ascii_graphic() || "\"<>`".contains(c),
            false => !c.is_alphanumeric() || (before.is_ascii() && !"/=#_-:".contains(before)),
        }
    });
    let mut url = &text[..end.unwrap_or(text.len())];
    let is_unopened = |url: &str| url.ends_with(')') && url.matches(')').count() > url.matches('(').count();
    while url.ends_with(['.', ',', ';', ':', '!', '?', '\'', ']']) || is_unopened(url) {
        url = &url[..url.len() - 1];
    }
    Some(url)
}

/// A mention of a file or folder, which [`mentions`] takes back.
pub(crate) fn written(name: &str, keywords: &[&str]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    if name.chars().all(is_plain) && !keywords.contains(&name) { format!("@{name}") } else { format!("@\"{name}\"") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exists(name: &str) -> bool {
        ["a.py", "src", "src/", "src/b.py", "说明.md", "my notes.txt", "/", ".", "test", "diff", "diff.py"]
            .contains(&name)
    }

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let shown = |mention: &Mention| match &mention.target {
            Target::Place(Place { name, part: Part::Whole }) => name.clone(),
            Target::Place(Place { name, part: Part::Lines(lines) }) => format!("{name} lines {lines}"),
            Target::Place(Place { name, part: Part::Line(line) }) => format!("{name} line {line}"),
            Target::Place(Place { name, part: Part::Named(part) }) => format!("{name} part {part}"),
            Target::Url(url) => url.to_string(),
            Target::Keyword(name, argument) => format!("<{name}>{argument}"),
            Target::Name(name) => format!("?{name}"),
        };
        assert_eq!(mentions(text, exists, &["diff", "docs"]).iter().map(shown).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn finds_paths_as_people_type_them() {
        check("see @a.py, then @src. And @a.py", &["a.py", "src"]);
        check("看看@a.py的问题和＠说明.md。@src/里有什么 @a.py：为什么", &["a.py", "说明.md", "src/"]);
        check("(@\"my notes.txt\":3) @file:a.py:12:5", &["my notes.txt line 3", "a.py line 12"]);
        check("看@“my notes.txt”：3", &["my notes.txt line 3"]);
        check("@a.py:20-10， @a.py#L1-L2 @a.py#area", &["a.py lines 10-20", "a.py lines 1-2", "a.py part area"]);
        check("@a.pyc @src/设计.md @Shape.area()", &["?a.pyc", "?src/设计.md", "?Shape.area()"]);
        check(
            r#"@src\b.py:3 @"src\b.py" @src\ @src\设计.md"#,
            &["src/b.py line 3", "src/b.py", "src/", "?src\\设计.md"],
        );
        check("me@a.py x.org/@src @ @/ @. @@ @/components/x", &[]);
    }

    #[test]
    fn a_keyword_gives_way_only_to_a_longer_or_quoted_path() {
        check("@diff里 @diff:main @diff.py @\"diff\" @docs.", &["<diff>", "<diff>main", "diff.py", "diff", "<docs>"]);
        for name in ["diff", "my notes.txt", "说明.md"] {
            check(&written(name, &["diff"]), &[name]);
        }
    }

    #[test]
    fn an_address_ends_where_the_sentence_goes_on() {
        check("(@https://a.org/x_(y)?q=@a.py).", &["https://a.org/x_(y)?q=@a.py"]);
        check("看@https://a.org/x的内容和@http://a.org/wiki/中文，", &["https://a.org/x", "http://a.org/wiki/中文"]);
        check("@url https://a.org", &["https://a.org"]);
    }

    #[test]
    fn pasted_code_stays_text() {
        check("why?\r\n  @test\r\n  @login_required\r\n  def view(request):\r\n", &[]);
        check("@app.route(\"/\")\n@Override public void run() {\nvoid f(@Nullable int x);\n`@test`", &[]);
        check("```\n@a.py @diff\n```\n@test\n@area\nWhat do these do?", &["test", "?area"]);
    }

    #[test]
    fn only_what_looks_like_a_path_is_taken_for_a_slip() {
        let meant = |word| meant_as_path(word, exists);
        assert_eq!(["b.py,", "设计.md的", "src/none?"].map(meant), ["b.py", "设计.md", "src/none"].map(Some));
        assert_eq!(["john.", "types/node", "1.5", "小明"].map(meant), [None; 4]);
    }

    #[test]
    fn fuzzed_mentions_lie_in_the_text() {
        let samples = [
            "See @src/a.py:10-20, @\"my 文件.md\"#标题 and ＠“a b”：L3。@diff:main @file:a.py#A.b me@a.com",
            "看@src/设计.md里的 @url https://a.test/中文_(x)). @Name\n```\n@skip\n```\n@override\nfun a() {",
        ];
        fuzzer::fuzz(500, &samples, |text, _| {
            let exists = |name: &str| name.len() % 3 != 1;
            for Mention { span, .. } in mentions(text, exists, &["diff"]) {
                assert!(text[span].starts_with(SIGNS));
            }
            assert!(meant_as_path(word(text), exists).is_none_or(|path| text.starts_with(path)));
        });
    }
}
