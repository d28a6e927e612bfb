//! Lays out a permission request so that no part of it can scroll away unnoticed.

/// One line of up to this many characters stays in view above the choices.
const SHORT: usize = 120;
const EXCERPT: usize = 60;

/// The lines to show, with each run of blank ones as a count.
pub fn lines(detail: &str) -> Vec<String> {
    let is_blank = |line: &str| line.trim().is_empty();
    let lines: Vec<&str> = detail.lines().collect();
    let runs = lines.chunk_by(|one, next| is_blank(one) && is_blank(next));
    runs.map(|run| if let [line] = run { format!("  {line}") } else { format!("⋮ {} blank lines", run.len()) })
        .collect()
}

/// For just above the prompt, unless the detail is short: what is asked, its size, and how it starts.
pub fn reminder(title: &str, detail: &str) -> Option<String> {
    let size = match (detail.lines().count(), detail.chars().count()) {
        (..=1, ..=SHORT) => return None,
        (..=1, characters) => format!("{characters} characters"),
        (lines, characters) => format!("{lines} lines, {characters} characters"),
    };
    let first = detail.trim_start().lines().next().unwrap_or_default();
    Some(format!("{} ({size} in all)\nIt starts: {}", excerpt(title), excerpt(first)))
}

fn excerpt(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    }
}
