//! How long locating takes: `cargo bench -p emendo-edit`.

#![expect(clippy::print_stdout, reason = "the table is the benchmark's output")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use emendo_edit::{overwrite, replace};

/// Functions of ten lines that are much alike, as in real code.
fn source(lines: usize) -> String {
    let function = |n: usize| {
        format!(
            "    /// Returns the total of batch {n} for the current account.\n    \
             pub fn total_{n}(&self, account: &Account) -> Result<u64> {{\n        \
             let rows = self.store.rows(account.id, Batch::new({n}))?;\n        \
             if rows.is_empty() {{\n            return Ok(0);\n        }}\n        \
             let sum_{n} = rows.iter().map(|row| row.amount).sum(); // 合计\n        Ok(sum_{n})\n    }}\n\n"
        )
    };
    (0..lines / 10).map(function).collect()
}

/// The median of several runs, and whether the edit landed.
fn time<T, E>(run: impl Fn() -> Result<T, E>) -> String {
    let once = |_| {
        let start = Instant::now();
        black_box(run()).ok();
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..15).map(once).collect();
    times.sort();
    format!(
        "{:8.3} ms {:7}",
        times[times.len() / 2].as_secs_f64() * 1e3,
        if run().is_ok() { "landed" } else { "refused" }
    )
}

fn cases(lines: usize) -> Vec<(&'static str, String)> {
    let text = source(lines);
    let old: String = text.split_inclusive('\n').skip(lines * 9 / 10).take(8).collect();
    let edit = |text: &str, old: &str| {
        let new = old.replace("Ok(0)", "Ok(1)") + "        // Done.\n";
        time(|| replace(text, old, &new, false))
    };
    let dedented = old.replace("\n    ", "\n").trim_start().to_owned();
    let same = "    x += 1;\n".repeat(lines);
    let one_line = text.replace('\n', " ");
    vec![
        ("exact", edit(&text, &old)),
        ("exact, CRLF file", edit(&text.replace('\n', "\r\n"), &old)),
        ("dedented", edit(&text, &dedented)),
        ("misquoted context", edit(&text, &old.replace(" for the current account", ""))),
        ("escaped and misquoted", edit(&text, &old.replace(" for the current account", "").replace('\n', "\\n"))),
        ("line changed since", edit(&text, &old.replace("return Ok(0)", "return Ok(0).into()"))),
        ("absent", edit(&text, "nothing like_this(is, in);\nthe file at all\n")),
        ("many places", edit(&text, "if rows.is_empty() {\n    return Ok(0);\n")),
        ("identical lines", edit(&same, &("x += 1;\n".repeat(20) + "y();\n"))),
        ("one enormous line", edit(&one_line, "let rows = self.store.columns(account.id);")),
        ("`old` is the whole file", edit(&text, &text.replacen("total_7(", "sum_7(", 1))),
        ("the same, changed at its end", edit(&text, &(text.clone() + "fn gone() {}\n").replacen("\n\n", "\n", 1))),
        ("the same, changed midway", edit(&text, &text.replacen(&format!("total_{}(", lines / 20), "sum(", 1))),
        ("`all`, in every function", time(|| replace(&text, "return Ok(0);", "log();\nreturn Ok(0);", true))),
        ("`all`, on one line", time(|| replace(&one_line, "return  Ok(0);", "log();\nreturn Ok(0);", true))),
        ("`write`, a tenth changed", {
            let content = text.replace("Ok(0)", "Ok(1)");
            time(|| overwrite(&text, &content))
        }),
    ]
}

fn main() {
    println!("{:30}{:>19}{:>19}", "", "2,000 lines", "100,000 lines");
    for ((name, small), (_, large)) in cases(2_000).into_iter().zip(cases(100_000)) {
        println!("{name:30}{small}{large}");
    }
}
