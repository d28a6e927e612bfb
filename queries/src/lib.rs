//! Emendo's tree-sitter queries, which are the files `<language>/<purpose>.scm`.
//!
//! An `outline` query has these captures:
//!
//! | Capture | Marks |
//! | --- | --- |
//! | `@definition` | Something with a name, given by `@name`, or by a C `@declarator` that holds it |
//! | `@owner` | The type that a definition belongs to, where it is not written inside that type |
//! | `@implementation` | A block of members for the type `@name`, perhaps of a `@trait` |
//! | `@import` | An import statement |
//! | `@attribute`, `@comment` | What belongs to the definition below it |

/// Language, purpose and source.
const QUERIES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/queries.rs"));

/// The source of a query. One that starts with `; inherits: LANGUAGE` has that language's patterns too.
pub fn source(language: &str, purpose: &str) -> Option<String> {
    let (.., own) = QUERIES.iter().find(|query| (query.0, query.1) == (language, purpose))?;
    match own.lines().next().and_then(|line| line.strip_prefix("; inherits: ")) {
        Some(parent) => Some(source(parent, purpose)? + own),
        None => Some((*own).to_owned()),
    }
}
