//! Changing a file whose lines end in carriage returns alone. The model is shown line feeds, and writes them.

use std::borrow::Cow;

use emendo_edit::Splice;
use emendo_syntax::with_line_feeds;

/// What `plan` makes of the text as the model sees it, with the file's own line endings.
pub fn by_lines<E>(text: &str, plan: impl FnOnce(&str) -> Result<Vec<Splice>, E>) -> Result<Vec<Splice>, E> {
    let Cow::Owned(lines) = with_line_feeds(text) else { return plan(text) };
    let mut splices = plan(&lines)?;
    splices.iter_mut().for_each(|splice| splice.text = splice.text.replace("\r\n", "\r").replace('\n', "\r"));
    Ok(splices)
}
