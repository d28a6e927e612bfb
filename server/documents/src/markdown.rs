//! Writing Markdown, in which a document's text stays text.

/// The first row is the heading. Short rows are filled up.
pub fn table<S: AsRef<str>>(rows: &[Vec<S>]) -> String {
    let (width, mut table) = (rows.iter().map(Vec::len).max().unwrap_or(0), String::new());
    for (index, row) in rows.iter().enumerate().filter(|_| width > 0) {
        for column in 0..width {
            table.extend(["| ", &cell(row.get(column).map_or("", AsRef::as_ref)), " "]);
        }
        table += "|\n";
        if index == 0 {
            table.extend([&"|---".repeat(width), "|\n"]);
        }
    }
    table
}

pub fn cell(text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("<br>").replace('|', "\\|")
}

/// Keeps its lines from reading as headings or fences, which would spoil the outline.
pub fn plain(text: &str) -> String {
    let line = |line: &str| {
        let is_rule = !line.is_empty() && ['-', '='].iter().any(|&mark| line.chars().all(|c| c == mark));
        let is_markup = is_rule || ["#", "```", "~~~", "<"].iter().any(|mark| line.starts_with(mark));
        format!("{}{line}", if is_markup { "\\" } else { "" })
    };
    text.trim().lines().map(str::trim).map(line).collect::<Vec<_>>().join("\n")
}

/// `text` between two marks, with its outer spaces left outside them.
pub fn wrapped(text: &str, before: &str, after: &str) -> String {
    let core = text.trim();
    if core.is_empty() { text.into() } else { text.replacen(core, &format!("{before}{core}{after}"), 1) }
}
