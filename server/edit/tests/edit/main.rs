mod fuzz;
mod indenting;
mod landing;
mod laws;
mod placeholders;
mod refusing;
mod rewriting;

use emendo_edit::{Refusal, apply, replace};

fn edit(text: &str, old: &str, new: &str) -> Result<String, Refusal> {
    replace(text, old, new, false).map(|splices| apply(text, &splices))
}

#[track_caller]
fn lands(text: &str, old: &str, new: &str, expected: &str) {
    assert_eq!(edit(text, old, new).as_deref(), Ok(expected));
}

/// Checks that the model is told each of `told`.
#[track_caller]
fn refused(text: &str, old: &str, new: &str, told: &[&str]) {
    let message = edit(text, old, new).expect_err("the edit should be refused").to_string();
    assert!(told.iter().all(|part| message.contains(part)), "{message}");
}
