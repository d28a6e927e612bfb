//! A mind map, as a flowchart that grows to the right.

use super::flowchart::{Flowchart, Link, Node};
use super::scanner::plain_text;
use super::shape::Shape;
use crate::{Result, refuse};

/// `outline` is what follows the word `mindmap`.
pub(super) fn read(title: String, outline: &str) -> Result<Flowchart> {
    let mut chart = Flowchart { title, direction: dagre::RankDir::LR, ..Flowchart::default() };
    // The indents and nodes on the way from the root.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for line in outline.lines() {
        let (text, index) = (line.trim(), chart.nodes.len());
        if text.is_empty() || text.starts_with("%%") || text.starts_with("::") {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        path.retain(|(outer, _)| *outer < indent);
        match path.last() {
            Some(&(_, from)) => chart.links.push(Link { from, to: index, ..Link::default() }),
            None if index > 0 => refuse!("A mind map has one root. Indent this under it: {text}"),
            None => {}
        }
        let shape = if index == 0 { Shape::Stadium } else { Shape::Rounded };
        chart.nodes.push(Node { text: plain_text(without_brackets(text)), shape, ..Node::default() });
        path.push((indent, index));
        super::check_size(chart.nodes.len(), 0)?;
    }
    if chart.nodes.is_empty() { Err("The mind map has no nodes.".into()) } else { Ok(chart) }
}

/// The text of `id((text))` and the like.
fn without_brackets(line: &str) -> &str {
    let pairs = [("((", "))"), ("))", "(("), ("{{", "}}"), ("[", "]"), ("(", ")"), (")", "(")];
    let rest = line.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    pairs.iter().find_map(|(open, close)| rest.strip_prefix(open)?.strip_suffix(close)).unwrap_or(line)
}
