//! HTML in, Markdown out: `parse` builds a tree within limits, `clean` keeps what is worth reading, htmd writes it.

mod clean;
mod parse;
pub mod tree;

use std::sync::Arc;
use std::time::{Duration, Instant};

use emendo_locale::one_line;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use url::Url;

use crate::WebError;
pub use parse::{declared_encoding, parse};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Whether slow work is still wanted.
pub type GoOn<'a> = &'a dyn Fn() -> bool;

/// Runs `work` off the runtime's threads, and tells it to stop at the time limit or when the future is dropped.
pub async fn in_background<T: Send + 'static>(
    work: impl FnOnce(GoOn) -> Result<T, WebError> + Send + 'static,
) -> Result<T, WebError> {
    let waiting = Arc::new(());
    let (waiter, start) = (Arc::downgrade(&waiting), Instant::now());
    let task = tokio::task::spawn_blocking(move || work(&|| waiter.strong_count() > 0 && start.elapsed() < TIME_LIMIT));
    task.await.map_err(|_| WebError::TooComplex)?
}

/// A page that was saved to a file. `None` if it is too complex to convert.
pub fn html_as_markdown(html: &str) -> Option<String> {
    let start = Instant::now();
    to_markdown(html, &Url::parse("file:///").ok()?, &|| start.elapsed() < TIME_LIMIT).ok()
}

pub fn to_markdown(html: &str, url: &Url, go_on: GoOn) -> Result<String, WebError> {
    let content = clean::content(&parse(html, go_on)?, url);
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).add_handler(vec!["table"], table).build();
    converter.convert(&content).map_err(|_| WebError::TooComplex)
}

/// htmd's own handler loses the heading cells of rows, and pads every row to the longest.
fn table(handlers: &dyn Handlers, table: &Element) -> Option<HandlerResult> {
    let (mut caption, mut rows) = (String::new(), String::new());
    for row in table.node.children().iter() {
        if row.tag_name() != Some("tr") {
            caption += &handlers.walk_children_content(&row, table.context);
            continue;
        }
        let mut cells = Vec::new();
        for cell in row.children().iter().filter(|cell| cell.tag_name().is_some()) {
            cells.push(one_line(&handlers.walk_children_content(&cell, table.context)).replace('|', "\\|"));
        }
        let is_first = rows.is_empty();
        rows += &format!("| {} |\n", cells.join(" | "));
        if is_first {
            rows += &format!("|{}\n", "---|".repeat(cells.len()));
        }
    }
    Some(format!("\n\n{}\n\n", format!("{caption}\n\n{rows}").trim()).into())
}
