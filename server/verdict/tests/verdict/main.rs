//! Nothing here runs a line, except those judged free, in a scratch folder.

mod fuzz;
mod git;
mod patterns;
mod properties;
mod scratch;
mod tables;

use emendo_verdict::{Dialect, Scope, Verdict, judge};

fn kind(line: &str, dialect: Dialect, scope: &dyn Scope) -> &'static str {
    match judge(line, dialect, scope) {
        Verdict::Free => "free",
        Verdict::Ask(_) => "ask",
        Verdict::Refuse(_) => "refuse",
    }
}

/// The lines of a table that stand under `[verdict]`. In them, `⏎` is a line break.
fn rows(table: &str, verdict: &str) -> Vec<String> {
    let heading = format!("[{verdict}]");
    let section = table.lines().skip_while(|line| *line != heading).skip(1);
    let lines = section.take_while(|line| !["[ask]", "[refuse]"].contains(line));
    let lines =
        lines.filter(|line| !line.is_empty() && !line.starts_with("## ") && (cfg!(unix) || !line.contains("links")));
    let rows: Vec<_> = lines.map(|line| line.replace('⏎', "\n")).collect();
    assert!(!rows.is_empty());
    rows
}

/// Each dialect that runs on this system or is judged alike on all, with its table.
const TABLES: &[(Dialect, &str)] = &[
    #[cfg(unix)]
    (Dialect::Posix, include_str!("posix.txt")),
    (Dialect::PowerShell, include_str!("powershell.txt")),
];
