//! Mutations of the tables' lines, which are judged and never run.

use emendo_verdict::{Verdict, judge};

use crate::scratch::Scratch;
use crate::{TABLES, rows};

#[test]
fn what_is_asked_has_a_reason_and_is_allowed_by_the_patterns_offered() {
    for &(dialect, table) in TABLES {
        let mut samples = ["free", "ask", "refuse"].map(|verdict| rows(table, verdict)).concat();
        // To judge these, git is asked.
        samples.retain(|line| !line.contains("git "));
        let scratch = Scratch::new();
        fuzzer::fuzz(800, &samples, move |line, _| {
            if let Verdict::Ask(ask) = judge(line, dialect, &scratch) {
                assert!(!ask.reasons.is_empty() && !ask.is_allowed_by(&[]), "{ask:?}");
                assert!(ask.is_allowed_by(&ask.patterns), "{ask:?}");
            }
        });
    }
}
