//! Putting other people's text into a label or into Markdown, where it must stay text.

pub use emendo_locale::short_line as line;

/// For use within a line. Escapes no more than it must, since some doors show Markdown as it is.
pub fn escaped(text: &str) -> String {
    let characters: Vec<char> = line(text, usize::MAX).chars().collect();
    let mut markdown = String::new();
    for (index, &c) in characters.iter().enumerate() {
        let is_word = |index: usize| characters.get(index).is_some_and(|c| c.is_alphanumeric());
        let is_markup = match c {
            '_' => !(is_word(index.wrapping_sub(1)) && is_word(index + 1)),
            '#' | '>' | '-' | '+' => index == 0,
            _ => "\\`*[]<|&~$".contains(c),
        };
        markdown.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    markdown
}

/// More backticks than any run in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub(crate) fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let (ticks, gap) = (ticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

pub fn block(language: &str, text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

pub(crate) fn quoted(markdown: &str) -> String {
    markdown
        .replace("\r\n", "\n")
        .trim_end()
        .split(['\n', '\r'])
        .map(|line| format!("> {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The fence of the code block that is open after `line`, given the one that was open before it.
pub(crate) fn fence_after<'a>(open: Option<&'a str>, line: &'a str) -> Option<&'a str> {
    let Some(mark) = line.chars().next().filter(|c| "`~".contains(*c)) else { return open };
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    match open {
        None => Some(fence).filter(|fence| fence.len() >= 3 && !rest.contains('`')),
        Some(opening) => open.filter(|_| !(fence.starts_with(opening) && rest.trim().is_empty())),
    }
}

/// A reply that was cut off inside a code block must not swallow what follows it.
pub fn closed(markdown: &str) -> String {
    markdown.lines().fold(None, fence_after).map_or_else(|| markdown.to_owned(), |fence| format!("{markdown}\n{fence}"))
}

/// The cells are Markdown already.
pub(crate) fn table(head: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = [head.to_vec(), vec!["---".into(); head.len()]].into_iter().chain(rows);
    rows.map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_become_markup() {
        assert_eq!(escaped("# ![a](b)\n<i>__x__ a_b.py"), r"\# !\[a\](b) \<i>\_\_x\_\_ a_b.py");
        assert_eq!(code("`a``\n"), "``` `a``  ```");
        assert_eq!(block("diff", "+```\n"), "````diff\n+```\n````");
        assert_eq!(quoted("a\r\n\rb\n"), "> a\n> \n> b");
    }

    #[test]
    fn only_an_open_code_block_is_closed() {
        assert_eq!(closed("````md\n```\nx"), "````md\n```\nx\n````");
        for whole in ["```py\nx\n```", "```x``` y", "~~~\n```\n~~~~\nz"] {
            assert_eq!(closed(whole), whole);
        }
    }
}
